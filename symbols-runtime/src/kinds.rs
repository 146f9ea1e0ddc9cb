//! The symbol types that are not plain values.

use std::marker::PhantomData;

use symbols_source::layout::Type;
use symbols_source::{Part, Storage};

use crate::store::Object;
use crate::symbol::Place;
use crate::{Buffer, DeviceType, Image, Pixel, Ragged, Result, Sampler, Settable, Stream, Symbol, SymbolType};

/// Scratch memory of which each work-group has its own `T`. In a kernel, the symbol's name means this group's.
///
/// It is sized from the grid at each launch, which must give a local size. The memory is reused, so a launch over
/// the same grid finds what the last one left; after any other, it finds garbage.
pub struct PerGroup<T>(PhantomData<T>);

/// Scratch memory of which each work-item has its own `T`. In a kernel, the symbol's name means this item's.
///
/// It is sized and reused as [`PerGroup`] is. On a GPU, an array that a program only ever subscripts is interleaved
/// between work-items, so that accesses coalesce.
pub struct PerItem<T>(PhantomData<T>);

macro_rules! kinds {
    ($([$($generics:tt)*] $ty:ty => $storage:expr, $device_type:expr;)*) => {$(
        impl<$($generics)*> SymbolType for $ty {
            type Fields = ();

            fn fields(_: &Place) {}

            fn device_type() -> Type {
                $device_type
            }

            fn parts() -> Vec<Part> {
                Part::only(Self::device_type(), Some($storage))
            }
        }
    )*};
}

kinds! {
    [T: DeviceType] [T] => Storage::Slice, Type::Array(T::device_type().into(), None);
    [T: DeviceType] Ragged<T> => Storage::Ragged, Type::Array(<[T]>::device_type().into(), None);
    [T: DeviceType] Buffer<T> => Storage::Buffer, <[T]>::device_type();
    [P: Pixel, const D: usize] Image<P, D> => Storage::Image(P::FORMAT.suffix), Type::Image(Some(Self::DIMENSIONS));
    [] Sampler => Storage::Sampler, Type::Sampler;
    [T: DeviceType] PerGroup<T> => Storage::PerGroup, T::device_type();
    [T: DeviceType] PerItem<T> => Storage::PerItem, T::device_type();
}

/// An object that a symbol can be bound to: a [`Buffer`], an [`Image`] or a [`Sampler`].
pub trait Bindable: Settable {}

macro_rules! bindable {
    ($([$($generics:tt)*] $ty:ty => |$this:ident| $object:expr;)*) => {$(
        impl<$($generics)*> Bindable for $ty {}

        impl<$($generics)*> Settable for $ty {
            const IS_COMPOSITE: bool = false;

            fn check(&self, stream: &Stream, place: &Place) -> Result<()> {
                let $this = self;
                $object.check_context(stream.context()).map_err(|error| error.context(format_args!("cannot bind `{}`", place.name())))
            }

            fn set(&self, stream: &Stream, place: &Place) -> Result<()> {
                self.check(stream, place)?;
                let $this = self;
                stream.ordered(|storage, _| storage.bind(place, Some($object)))
            }
        }
    )*};
}

bindable! {
    [T: DeviceType] Buffer<T> => |buffer| Object::Buffer(buffer.view.clone());
    [P: Pixel, const D: usize] Image<P, D> => |image| Object::Image(image.memory.clone());
    [] Sampler => |sampler| Object::Sampler(sampler.0.clone());
}

/// # Bound objects
impl Stream {
    /// Makes a symbol stand for a buffer, an image or a sampler in later launches. The runtime keeps the object until
    /// it is replaced and all work that uses it has ended.
    pub fn bind<T: Bindable>(&self, symbol: &Symbol<T>, object: &T) -> Result<()> {
        self.memcpy_to_symbol(symbol, object)
    }

    /// Lets go of a symbol's object. Launching a kernel that uses the symbol is an error until it is bound again.
    pub fn unbind<T: Bindable>(&self, symbol: &Symbol<T>) -> Result<()> {
        self.ordered(|storage, _| storage.bind(symbol.place(), None))
    }
}
