//! Values as bytes. Padding is never read: a padded value is written field by field, with zeros between.

use std::borrow::Cow;

use bytemuck::{NoUninit, TransparentWrapper};

use super::DeviceType;

/// Lets bytemuck handle a device type without taking its traits away from the user's own derives.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Unpadded<T>(T);

// SAFETY: the wrapper is `repr(transparent)`, and only `unpadded` uses this, having checked its invariant.
unsafe impl<T> TransparentWrapper<T> for Unpadded<T> {}
// SAFETY: `unpadded` makes one only if `T` has no padding.
unsafe impl<T: DeviceType> NoUninit for Unpadded<T> {}

fn unpadded<T: DeviceType>(values: &[T]) -> Option<&[u8]> {
    (!T::HAS_PADDING).then(|| bytemuck::cast_slice(Unpadded::wrap_slice(values)))
}

fn write_slice<T: DeviceType>(values: &[T], out: &mut [u8]) {
    if let Some(bytes) = unpadded(values) {
        out[..bytes.len()].copy_from_slice(bytes);
        return;
    }
    for (value, out) in values.iter().zip(out.chunks_exact_mut(size_of::<T>())) {
        value.write_fields(out);
    }
}

/// Writes `value` at the start of `out`.
pub fn write_value<T: DeviceType>(value: &T, out: &mut [u8]) {
    write_slice(std::slice::from_ref(value), out);
}

/// The bytes that the device is given for `values`.
pub fn bytes_of_slice<T: DeviceType>(values: &[T]) -> Cow<'_, [u8]> {
    if let Some(bytes) = unpadded(values) {
        return Cow::Borrowed(bytes);
    }
    let mut bytes = vec![0; size_of_val(values)];
    write_slice(values, &mut bytes);
    Cow::Owned(bytes)
}

/// Like [`bytes_of_slice`], but a few padded values need no allocation.
#[inline]
pub fn with_bytes<T: DeviceType, R>(values: &[T], read: impl FnOnce(&[u8]) -> R) -> R {
    let mut small = [0; 256];
    if T::HAS_PADDING
        && let Some(bytes) = small.get_mut(..size_of_val(values))
    {
        write_slice(values, bytes);
        read(bytes)
    } else {
        read(&bytes_of_slice(values))
    }
}

/// The bytes that the device is given for `value`.
pub fn bytes_of<T: DeviceType>(value: &T) -> Cow<'_, [u8]> {
    bytes_of_slice(std::slice::from_ref(value))
}

/// A fact about an embedded file. Stating it as a trait bound lets rustc's message show the numbers.
pub struct Holds<const IS_TRUE: bool>;

/// Holds if a file is as large as its symbol.
#[diagnostic::on_unimplemented(
    message = "the file has {FILE_BYTES} bytes, but the symbol has {BYTES}",
    label = "wrong size"
)]
pub trait FileFits<const FILE_BYTES: usize, const BYTES: usize> {
    /// Generated code names this constant, which compiles only if the trait is implemented.
    const CHECK: () = ();
}

/// Holds if a file is a whole number of its symbol's elements.
#[diagnostic::on_unimplemented(
    message = "the file has {FILE_BYTES} bytes, but the symbol has elements of {BYTES}",
    label = "wrong size"
)]
pub trait FileHoldsElements<const FILE_BYTES: usize, const BYTES: usize> {
    /// Generated code names this constant, which compiles only if the trait is implemented.
    const CHECK: () = ();
}

#[diagnostic::do_not_recommend]
impl<const FILE_BYTES: usize, const BYTES: usize> FileFits<FILE_BYTES, BYTES> for Holds<true> {}
#[diagnostic::do_not_recommend]
impl<const FILE_BYTES: usize, const BYTES: usize> FileHoldsElements<FILE_BYTES, BYTES>
    for Holds<true>
{
}
