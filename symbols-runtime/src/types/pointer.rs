//! A pointer to device memory, as a value.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use symbols_source::layout::Type;
use symbols_source::pointer::{Stored, moved};

use super::{DeviceType, Plain, SymbolType};
use crate::place::Place;

/// A pointer to a `T` in device memory, which kernels see as a `T *`. Symbols, structs and buffers can hold one, and it
/// can be a kernel's argument.
///
/// [`Buffer::ptr`](crate::Buffer::ptr) and [`symbol_address`](crate::Stream::symbol_address) make them, and so do
/// kernels. One stays valid between launches, in the runtime that made it, for as long as what it points to lives. It
/// owns nothing, so keep the buffer.
///
/// ```
/// use symbols_runtime::{Ptr, Runtime, device_symbol};
///
/// #[device_symbol]
/// static WEIGHTS: Ptr<f32>;
///
/// let rt = Runtime::new()?;
/// let weights = rt.upload(&[1.0, 2.0, 3.0])?;
/// rt.memcpy_to_symbol(&WEIGHTS, &weights.ptr()?.offset(1))?;
/// let double = rt.build("kernel void k() { WEIGHTS[get_global_id(0)] *= 2; }")?.kernel("k")?;
/// // SAFETY: there are two elements from the pointer on, and `weights` is alive.
/// unsafe { double.launch(2, ())? };
/// assert_eq!(rt.download(&weights)?, [1.0, 4.0, 6.0]);
/// # Ok::<(), symbols_runtime::Error>(())
/// ```
#[repr(transparent)]
pub struct Ptr<T> {
    bits: u64,
    target: PhantomData<fn() -> T>,
}

impl<T> Ptr<T> {
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self {
            bits,
            target: PhantomData,
        }
    }

    /// The null pointer, which is all zeros.
    pub const fn null() -> Self {
        Self::from_bits(0)
    }

    /// Whether it is the null pointer.
    pub const fn is_null(self) -> bool {
        self.bits == 0
    }

    /// The pointer this many elements further on, or back. It may lie outside its array, if it is not followed there.
    #[must_use]
    pub const fn offset(self, elements: isize) -> Self {
        let by_bytes = (elements as i64).saturating_mul(size_of::<T>() as i64);
        Self::from_bits(moved(self.bits, by_bytes))
    }

    /// The same address, as a pointer to another type.
    pub const fn cast<U>(self) -> Ptr<U> {
        Ptr::from_bits(self.bits)
    }
}

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ptr<T> {}

impl<T> Default for Ptr<T> {
    fn default() -> Self {
        Self::null()
    }
}

impl<T> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.bits == other.bits
    }
}

impl<T> Eq for Ptr<T> {}

impl<T> Hash for Ptr<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits.hash(state);
    }
}

impl<T> fmt::Debug for Ptr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Stored::from_bits(self.bits) {
            Some(Stored {
                region,
                offset_bytes,
                ..
            }) => write!(f, "Ptr(byte {offset_bytes} of region {region})"),
            None if self.is_null() => f.write_str("Ptr(null)"),
            None => write!(f, "Ptr({:#x})", self.bits),
        }
    }
}

impl<T: DeviceType> SymbolType for Ptr<T> {
    type Fields = ();

    fn fields(_: &Place) {}

    fn device_type() -> Type {
        Type::pointer_to(T::device_type)
    }

    fn device_name() -> String {
        format!("{} *", T::device_name())
    }
}

impl<T: DeviceType> Plain for Ptr<T> {
    type Element = Self;
}

// SAFETY: it is one `u64`, and the host never follows it.
unsafe impl<T: DeviceType> DeviceType for Ptr<T> {}
// SAFETY: as above.
unsafe impl<T> bytemuck::Zeroable for Ptr<T> {}
// SAFETY: as above.
unsafe impl<T: 'static> bytemuck::Pod for Ptr<T> {}
