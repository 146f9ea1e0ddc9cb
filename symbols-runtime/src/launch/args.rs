//! What can be passed to a kernel.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use symbols_source::layout::Type;

use crate::heap::View;
use crate::place::Place;
use crate::queue::ImageObject;
use crate::types::write_value;
use crate::{Buffer, DeviceType, Image, ImageArray, Pixel, Plain, Sampler, Symbol};

/// One argument of a kernel: a [`DeviceType`] value, a `&Buffer<T>`, an `&Image`, a `&Sampler`, a [`Local`], or [`Null`].
/// `Option<&Buffer<T>>` is a buffer or null. A pointer parameter also takes a [`Ptr`](crate::Ptr), or a `&`[`Symbol`],
/// which stands for its first element.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    note = "pass a fixed-size number such as `n as u32`, a vector, a `#[derive(DeviceType)]` struct, `&buffer`, \
            `Local::<T>::new(length)` or `Null`"
)]
pub trait Arg {
    #[doc(hidden)]
    fn erase(&self) -> Erased<'_>;
}

/// All the arguments of a kernel: a tuple of up to 24 [`Arg`]s, one by itself, or an [`ArgList`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of kernel arguments",
    note = "pass a tuple such as `(&buffer, 1.5_f32)`, `()` for none, or an `&ArgList`",
    note = "a buffer goes by reference, and a number needs a fixed size: write `n as u32` for a `usize`"
)]
pub trait Args {
    #[doc(hidden)]
    fn count(&self) -> usize;

    #[doc(hidden)]
    fn get(&self, index: usize) -> Erased<'_>;
}

/// An argument without its Rust type.
pub struct Erased<'a>(pub(crate) Argument<'a>);

#[derive(Clone, Copy)]
pub(crate) enum Argument<'a> {
    Value(&'a dyn Value, HostType),
    Buffer(&'a View, HostType),
    /// A symbol, with the type of its elements.
    Symbol(&'a Place, HostType),
    Image(&'a ImageObject),
    Sampler(&'a Sampler),
    /// Local memory, with its number of elements.
    Local(usize, HostType),
    Null,
}

/// A device type, in a form that costs nothing to make or compare.
#[derive(Clone, Copy)]
pub(crate) struct HostType {
    pub id: TypeId,
    pub size_bytes: usize,
    pub device_type: fn() -> Type,
}

impl HostType {
    pub fn of<T: DeviceType>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            size_bytes: size_of::<T>(),
            device_type: T::device_type,
        }
    }
}

pub(crate) trait Value {
    fn write(&self, out: &mut [u8]);
}

impl<T: DeviceType> Value for T {
    fn write(&self, out: &mut [u8]) {
        write_value(self, out);
    }
}

/// The null pointer, for a `global` or `constant` pointer parameter.
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// Memory for a `local T *` parameter. Each work-group gets its own, which starts as garbage.
#[derive(Clone, Copy, Debug)]
pub struct Local<T> {
    length: usize,
    element: PhantomData<T>,
}

impl<T: DeviceType> Local<T> {
    /// Room for `length` elements.
    pub const fn new(length: usize) -> Self {
        Self {
            length,
            element: PhantomData,
        }
    }
}

impl<T: DeviceType> Arg for T {
    fn erase(&self) -> Erased<'_> {
        Erased(Argument::Value(self, HostType::of::<T>()))
    }
}

impl<T: DeviceType> Arg for &Buffer<T> {
    fn erase(&self) -> Erased<'_> {
        Erased(Argument::Buffer(&self.view, HostType::of::<T>()))
    }
}

impl<T: Plain + ?Sized> Arg for &Symbol<T> {
    fn erase(&self) -> Erased<'_> {
        Erased(Argument::Symbol(self.place(), HostType::of::<T::Element>()))
    }
}

impl<T: DeviceType> Arg for Option<&Buffer<T>> {
    fn erase(&self) -> Erased<'_> {
        self.as_ref().map_or(Erased(Argument::Null), Arg::erase)
    }
}

impl<T: DeviceType> Arg for Local<T> {
    fn erase(&self) -> Erased<'_> {
        Erased(Argument::Local(self.length, HostType::of::<T>()))
    }
}

impl<P: Pixel, const D: usize> Arg for &Image<P, D> {
    fn erase(&self) -> Erased<'_> {
        Erased(Argument::Image(&self.object))
    }
}

impl<P: Pixel, const D: usize> Arg for &ImageArray<P, D> {
    fn erase(&self) -> Erased<'_> {
        Erased(Argument::Image(&self.object))
    }
}

impl Arg for &Sampler {
    fn erase(&self) -> Erased<'_> {
        Erased(Argument::Sampler(self))
    }
}

impl Arg for Null {
    fn erase(&self) -> Erased<'_> {
        Erased(Argument::Null)
    }
}

impl<A: Arg> Args for A {
    fn count(&self) -> usize {
        1
    }

    fn get(&self, _: usize) -> Erased<'_> {
        self.erase()
    }
}

macro_rules! tuples {
    ([$($index:tt $ty:ident)*] $($rest:tt)*) => {
        impl<$($ty: Arg),*> Args for ($($ty,)*) {
            fn count(&self) -> usize {
                <[usize]>::len(&[$($index),*])
            }

            #[allow(clippy::match_single_binding)]
            fn get(&self, index: usize) -> Erased<'_> {
                match index {
                    $($index => self.$index.erase(),)*
                    _ => Erased(Argument::Null),
                }
            }
        }
        tuples!(@next [$($index $ty)*] $($rest)*);
    };
    (@next [$($done:tt)*] $index:tt $ty:ident $($rest:tt)*) => { tuples!([$($done)* $index $ty] $($rest)*); };
    (@next [$($done:tt)*]) => {};
}

tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L 12 M 13 N 14 O 15 P 16 Q 17 R 18 S 19 T 20 U 21 V 22 W 23 X);

/// A list of arguments that is put together at run time. Pass it by reference.
///
/// ```
/// # use symbols_runtime::{ArgList, Runtime};
/// # let rt = Runtime::new()?;
/// let out = rt.zeros::<i32>(1)?;
/// let mut args = ArgList::new();
/// args.push(&out);
/// for term in [40, 2] {
///     args.push(term);
/// }
/// let add = rt.build("kernel void add(global int *out, int a, int b) { *out = a + b; }")?.kernel("add")?;
/// // SAFETY: one work-item writes the one element.
/// unsafe { add.launch(1, &args)? };
/// assert_eq!(rt.download(&out)?, [42]);
/// # Ok::<(), symbols_runtime::Error>(())
/// ```
#[derive(Default)]
pub struct ArgList<'a>(Vec<Box<dyn Arg + Send + Sync + 'a>>);

impl<'a> ArgList<'a> {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends an argument.
    pub fn push(&mut self, arg: impl Arg + Send + Sync + 'a) -> &mut Self {
        self.0.push(Box::new(arg));
        self
    }
}

impl Args for &ArgList<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn get(&self, index: usize) -> Erased<'_> {
        self.0[index].erase()
    }
}

impl fmt::Debug for ArgList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ArgList({} arguments)", self.0.len())
    }
}
