//! The symbol types that are not plain values.

use std::marker::PhantomData;
use std::sync::Arc;

use symbols_source::layout::Type;
use symbols_source::{Part, Storage};

use crate::driver::Format;
use crate::place::Place;
use crate::store::Object;
use crate::{
    Buffer, DeviceType, Error, ErrorKind, Image, ImageArray, Pixel, Ragged, Result, Sampler,
    Settable, Stream, Symbol, SymbolType,
};

/// Scratch memory of which each work-group has its own `T`. In a kernel, the symbol's name means this group's.
///
/// It is sized from the grid at each launch, which must give a local size. The memory is reused, so a launch over
/// the same grid finds what the last one left; after any other, it finds garbage.
///
/// `T` can be a slice such as `[f32]`, whose length [`resize_symbol`](Stream::resize_symbol) sets.
pub struct PerGroup<T: ?Sized>(PhantomData<T>);

/// Scratch memory of which each work-item has its own `T`. In a kernel, the symbol's name means this item's.
///
/// It is sized and reused as [`PerGroup`] is. On a GPU, an array that a program only ever subscripts is interleaved
/// between work-items, so that accesses coalesce.
pub struct PerItem<T: ?Sized>(PhantomData<T>);

/// Implements [`SymbolType`] from rows of the form `[generics] Type => its storage, its type to kernels;`.
macro_rules! kinds {
    ($([$($generics:tt)*] $ty:ty $(as $fields:ty)? => $storage:expr, $device_type:expr;)*) => {$(
        impl<$($generics)*> SymbolType for $ty {
            kinds!(@fields $($fields)?);

            fn device_type() -> Type {
                $device_type
            }

            fn parts() -> Vec<Part> {
                Part::only(Self::device_type(), Some($storage))
            }
        }
    )*};
    (@fields) => {
        type Fields = ();

        fn fields(_: &Place) {}
    };
    // The handle then dereferences to one that `resize_symbol` takes.
    (@fields $fields:ty) => {
        type Fields = Symbol<$fields>;

        fn fields(place: &Place) -> Self::Fields {
            Symbol::new(place.clone())
        }
    };
}

fn image_storage<P: Pixel>() -> Storage {
    Storage::Image {
        suffix: P::FORMAT.suffix(),
        format: [P::FORMAT.order, P::FORMAT.channel],
    }
}

kinds! {
    [T: DeviceType] [T] => Storage::Slice, Type::Array(T::device_type().into(), None);
    [T: DeviceType] Ragged<T> => Storage::Ragged, Type::Array(<[T]>::device_type().into(), None);
    [T: DeviceType] Buffer<T> => Storage::Buffer { is_optional: false }, <[T]>::device_type();
    [T: DeviceType] Option<Buffer<T>> => Storage::Buffer { is_optional: true }, <[T]>::device_type();
    [P: Pixel, const D: usize] Image<P, D> => image_storage::<P>(), Type::Image(Some(Self::DIMENSIONS));
    [P: Pixel, const D: usize] ImageArray<P, D> => image_storage::<P>(), Type::Image(Some(Self::DIMENSIONS));
    [] Sampler => Storage::Sampler, Type::Sampler;
    [T: DeviceType] PerGroup<T> => Storage::PerGroup, T::device_type();
    [T: DeviceType] PerItem<T> => Storage::PerItem, T::device_type();
    [T: DeviceType] PerGroup<[T]> as [T] => Storage::PerGroup, <[T]>::device_type();
    [T: DeviceType] PerItem<[T]> as [T] => Storage::PerItem, <[T]>::device_type();
}

/// What a symbol can be bound to: a [`Buffer`], an [`Image`], an [`ImageArray`] or a [`Sampler`].
///
/// A symbol of type `Option<Buffer<T>>` may stay unbound. Kernels then find that it is null, and has no elements.
pub trait Bindable: Settable {
    #[doc(hidden)]
    fn from_object(stream: &Stream, object: Option<Object>) -> Option<Self>
    where
        Self: Sized;
}

fn check_object(object: &Object, stream: &Stream, place: &Place) -> Result<()> {
    let checked = match (object, &place.slot()?.1.ty) {
        (Object::Image(image), &Type::Image(Some(wanted))) if image.dimensions != wanted => {
            Err(Error::invalid(format!(
                "it takes an `{}`, and not an `{}`",
                wanted.rust_name(),
                image.dimensions.rust_name()
            )))
        }
        _ => object.check_context(stream.context()),
    };
    checked.map_err(|error| error.context(format_args!("cannot bind `{}`", place.name())))
}

/// Implements [`Bindable`] from rows that give two conversions: to the stored [`Object`], and back from it.
macro_rules! bindable {
    ($([$($generics:tt)*] $ty:ty: |$this:ident| $object:expr, |$stream:pat_param, $bound:pat_param| $back:expr;)*) => {$(
        impl<$($generics)*> Bindable for $ty {
            fn from_object($stream: &Stream, object: Option<Object>) -> Option<Self> {
                #[allow(irrefutable_let_patterns)]
                if let $bound = object { Some($back) } else { None }
            }
        }

        impl<$($generics)*> Settable for $ty {
            const IS_COMPOSITE: bool = false;

            fn check(&self, stream: &Stream, place: &Place) -> Result<()> {
                let $this = self;
                $object.map_or(Ok(()), |object| check_object(&object, stream, place))
            }

            fn set(&self, stream: &Stream, place: &Place) -> Result<()> {
                self.check(stream, place)?;
                let $this = self;
                stream.ordered(|storage, _| storage.bind(place, $object))
            }
        }
    )*};
}

bindable! {
    [T: DeviceType] Buffer<T>: |buffer| Some(Object::Buffer(buffer.view.clone())),
        |stream, Some(Object::Buffer(view))| Self::of(view, Arc::downgrade(&stream.shared));
    [T: DeviceType] Option<Buffer<T>>: |buffer| buffer.as_ref().map(|buffer| Object::Buffer(buffer.view.clone())),
        |stream, object| Buffer::from_object(stream, object);
    [P: Pixel, const D: usize] Image<P, D>: |image| Some(Object::Image(image.object.clone())),
        |_, Some(Object::Image(object))| Self::new(object);
    [P: Pixel, const D: usize] ImageArray<P, D>: |image| Some(Object::Image(image.object.clone())),
        |_, Some(Object::Image(object))| Self(Image::new(object));
    [] Sampler: |sampler| Some(Object::Sampler(sampler.0.clone())), |_, Some(Object::Sampler(sampler))| Self(sampler);
}

/// Makes arrays of objects symbol types. Each element of such an array is a slot of its own.
macro_rules! arrays {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*, const N: usize> SymbolType for [$ty; N] {
            type Fields = ();
            const PARTS: usize = N;

            fn fields(_: &Place) {}

            fn device_type() -> Type {
                Type::array(<$ty>::device_type(), N)
            }

            fn parts() -> Vec<Part> {
                const { assert!(N > 0, "OpenCL C has no empty arrays; give the array at least one element") };
                Part::of_elements(N, <$ty>::parts)
            }
        }

        impl<$($generics)*, const N: usize> Settable for [$ty; N] {
            fn check(&self, stream: &Stream, place: &Place) -> Result<()> {
                (0..N).try_for_each(|index| self[index].check(stream, &place.nth_part(index)?))
            }

            fn set(&self, stream: &Stream, place: &Place) -> Result<()> {
                self.check(stream, place)?;
                (0..N).try_for_each(|index| self[index].set(stream, &place.nth_part(index)?))
            }
        }

        impl<$($generics)*, const N: usize> Symbol<[$ty; N]> {
            /// A handle to one element of an array of objects.
            pub fn at(&self, index: usize) -> Result<Symbol<$ty>> {
                if index >= N {
                    return Err(Error::out_of_bounds(format!("`{}` has {N} elements, and so no index {index}", self.name())));
                }
                self.place().nth_part(index).map(Symbol::new)
            }
        }
    )*};
}

arrays! {
    [T: DeviceType] Buffer<T>;
    [T: DeviceType] Option<Buffer<T>>;
    [P: Pixel, const D: usize] Image<P, D>;
    [P: Pixel, const D: usize] ImageArray<P, D>;
}

/// The format of `T`'s pixels, if it is an image.
fn pixel_format<T: SymbolType>() -> Option<Format> {
    match T::parts().pop()?.storage? {
        Storage::Image {
            format: [order, channel],
            ..
        } => Some(Format { order, channel }),
        _ => None,
    }
}

/// # Bound objects
impl Stream {
    /// Makes a symbol stand for a buffer, an image or a sampler in later launches. The runtime keeps the object until
    /// it is replaced and all work that uses it has ended.
    /// For an array of objects, bind each [element](Symbol::at), or give them all to
    /// [`memcpy_to_symbol`](Self::memcpy_to_symbol).
    pub fn bind<T: Bindable>(&self, symbol: &Symbol<T>, object: &T) -> Result<()> {
        self.memcpy_to_symbol(symbol, object)
    }

    /// Lets go of a symbol's object. Launching a kernel that uses the symbol is an error until it is bound again, unless
    /// it is an `Option`.
    pub fn unbind<T: Bindable>(&self, symbol: &Symbol<T>) -> Result<()> {
        self.ordered(|storage, _| storage.bind(symbol.place(), None))
    }

    /// The object that a symbol is bound to, which a swap or a restore may have changed.
    pub fn bound<T: Bindable>(&self, symbol: &Symbol<T>) -> Result<T> {
        let object = self.ordered(|storage, _| storage.bound(symbol.place()))?;
        // The handles of a CUDA texture can be of several types.
        if let Some(Object::Image(image)) = &object
            && let Some(wanted) = pixel_format::<T>()
            && wanted.in_order(image.format.order) != Some(image.format)
        {
            return Err(Error::invalid(format!(
                "the image that is bound to `{}` has pixels of another type",
                symbol.name()
            )));
        }
        T::from_object(self, object).ok_or_else(|| {
            Error::new(
                ErrorKind::Unbound,
                format!("nothing is bound to `{}`", symbol.name()),
            )
        })
    }
}
