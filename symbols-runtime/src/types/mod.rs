//! The Rust types that can live on the device.

mod bfloat;
mod bytes;
mod derived;
#[cfg(any(feature = "glam", feature = "mint", feature = "num-complex"))]
mod foreign;
mod pointer;
mod reading;
mod scalar;
pub mod vector;

use symbols_source::Part;
use symbols_source::layout::Type;

pub use self::bfloat::{BFloat16, BFloat162};
pub(crate) use self::bytes::with_bytes;
pub use self::bytes::{FileFits, FileHoldsElements, Holds, bytes_of, bytes_of_slice, write_value};
pub use self::derived::{FieldLayout, generic_name, most, variants_agree, write_field};
pub use self::pointer::Ptr;
pub(crate) use self::reading::{Blank, Subject, check, read_into, read_value, read_vec};
pub use self::scalar::Half;
use crate::place::Place;

/// A type that a [`device_symbol`](crate::device_symbol) can have.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored on the device",
    note = "use a fixed-size number such as `i32` or `f32`, a vector such as `Float4`, an array, or a `#[repr(C)]` \
            struct with `#[derive(Clone, Copy, DeviceType)]`"
)]
pub trait SymbolType: 'static {
    /// What a handle dereferences to: a handle for each field.
    #[doc(hidden)]
    type Fields: Send + Sync;

    #[doc(hidden)]
    fn fields(place: &Place) -> Self::Fields;

    #[doc(hidden)]
    fn device_type() -> Type;

    /// How `device_type` is displayed. A type that can be behind a pointer in its own fields finds that without them.
    #[doc(hidden)]
    fn device_name() -> String {
        Self::device_type().to_string()
    }

    /// The number of parts that are stored apart.
    #[doc(hidden)]
    const PARTS: usize = 1;

    #[doc(hidden)]
    fn parts() -> Vec<Part> {
        Part::only(Self::device_type(), None)
    }
}

/// A symbol type that is plain data, and so can be copied in parts: a [`DeviceType`], or a slice of one.
pub trait Plain: SymbolType {
    /// What indices and lengths count: an array's element, or else the type itself.
    type Element: DeviceType;
}

/// A value that the host and the device lay out alike: a number, a `bool`, a vector, an array, or a struct or enum of
/// these.
///
/// Implement it with [`#[derive(DeviceType)]`](derive@crate::DeviceType).
///
/// # Safety
///
/// Only the derive may implement it. It guarantees that:
///
/// - every pattern of bits is a valid value, but for those of its `bool`s and enums, which every read checks;
/// - the type has no interior mutability;
/// - if it claims to have no padding, every byte of every value is initialised.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored on the device",
    note = "use a fixed-size number such as `i32` or `f32`, a vector such as `Float4`, an array, or a `#[repr(C)]` \
            struct with `#[derive(Clone, Copy, DeviceType)]`"
)]
pub unsafe trait DeviceType: Plain + Copy + Send + Sync {
    /// The device's alignment, which on some 32-bit hosts is more than Rust's.
    #[doc(hidden)]
    const ALIGN_BYTES: usize = size_of::<Self>();

    #[doc(hidden)]
    const HAS_PADDING: bool = false;

    /// Whether some bytes are no value of it. `device_type` then says which.
    #[doc(hidden)]
    const IS_CHECKED: bool = false;

    /// Writes each field at its offset, and leaves the padding alone. Only called if there is padding.
    #[doc(hidden)]
    fn write_fields(&self, _out: &mut [u8]) {}
}

impl<T: DeviceType, const N: usize> SymbolType for [T; N] {
    type Fields = ();

    fn fields(_: &Place) {}

    fn device_type() -> Type {
        const {
            assert!(
                N > 0,
                "OpenCL C has no empty arrays; give the array at least one element"
            )
        };
        Type::array(T::device_type(), N)
    }

    fn device_name() -> String {
        let mut name = T::device_name();
        // The new length goes ahead of the element's own lengths, but after those of an array that it points to.
        let last_star = name.rfind('*').unwrap_or(0);
        let position = name[last_star..]
            .find('[')
            .map_or(name.len(), |at| last_star + at);
        name.insert_str(position, &format!("[{N}]"));
        name
    }
}

impl<T: DeviceType, const N: usize> Plain for [T; N] {
    type Element = T;
}

// SAFETY: an array is its elements, with nothing between them.
unsafe impl<T: DeviceType, const N: usize> DeviceType for [T; N] {
    const ALIGN_BYTES: usize = T::ALIGN_BYTES;
    const HAS_PADDING: bool = T::HAS_PADDING;
    const IS_CHECKED: bool = T::IS_CHECKED;

    fn write_fields(&self, out: &mut [u8]) {
        for (element, out) in self.iter().zip(out.chunks_exact_mut(size_of::<T>())) {
            element.write_fields(out);
        }
    }
}

impl<T: DeviceType> Plain for [T] {
    type Element = T;
}

/// Implements the traits for a type that has no fields for kernels. Without further items, it must be made of numbers
/// alone, and have no padding.
macro_rules! leaf_type {
    ($rust:ty, $device:expr $(, { $($layout:tt)* })?) => {
        impl $crate::SymbolType for $rust {
            type Fields = ();

            fn fields(_: &$crate::place::Place) {}

            fn device_type() -> Type {
                $device
            }
        }

        impl $crate::Plain for $rust {
            type Element = Self;
        }

        // SAFETY: any bits are a number, and the items say where the type is more than numbers.
        unsafe impl $crate::DeviceType for $rust { $($($layout)*)? }
    };
}
use leaf_type;
