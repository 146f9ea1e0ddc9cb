//! The formats of pixels.

use cl3::memory::*;

use crate::driver::Format;
use crate::place::Place;
use crate::types::vector::*;
use crate::{DeviceType, Half, Plain, SymbolType};

/// What an [`Image`](crate::Image) holds: a number, or a vector of two or four, for the channels R, RG or RGBA.
///
/// | Channels | Kernels use |
/// |---|---|
/// | `f32`, [`Half`], [`Normalized`] 8- and 16-bit integers | `read_imagef`, `write_imagef` |
/// | `i8`, `i16`, `i32` | `read_imagei`, `write_imagei` |
/// | `u8`, `u16`, `u32` | `read_imageui`, `write_imageui` |
///
/// Every device with images has the four-channel formats, except for the signed [`Normalized`] ones.
pub trait Pixel: DeviceType {
    #[doc(hidden)]
    const FORMAT: Format;

    /// How Rust spells it.
    #[doc(hidden)]
    const NAME: &'static str = "Pixel";
}

/// Integer channels that kernels see as floats: from 0 to 1 if unsigned, and from -1 to 1 if signed.
/// `Normalized<UChar4>` is the usual 8-bit RGBA.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub struct Normalized<T>(pub T);

impl<T: DeviceType> SymbolType for Normalized<T> {
    type Fields = ();

    fn fields(_: &Place) {}

    fn device_type() -> symbols_source::layout::Type {
        T::device_type()
    }
}

impl<T: DeviceType> Plain for Normalized<T> {
    type Element = Self;
}

// SAFETY: it is a transparent wrapper of a device type.
unsafe impl<T: DeviceType> DeviceType for Normalized<T> {
    const ALIGN_BYTES: usize = T::ALIGN_BYTES;
    const HAS_PADDING: bool = T::HAS_PADDING;
    const IS_CHECKED: bool = T::IS_CHECKED;

    fn write_fields(&self, out: &mut [u8]) {
        self.0.write_fields(out);
    }
}

// SAFETY: it is a transparent wrapper.
unsafe impl<T: bytemuck::Zeroable> bytemuck::Zeroable for Normalized<T> {}
// SAFETY: as above.
unsafe impl<T: bytemuck::Pod> bytemuck::Pod for Normalized<T> {}

macro_rules! pixels {
    ($($r:ty, $rg:ty, $rgba:ty: $channel:ident;)*) => {$(
        pixels!(@one $r, CL_R $channel);
        pixels!(@one $rg, CL_RG $channel);
        pixels!(@one $rgba, CL_RGBA $channel);
    )*};
    (@one $ty:ty, $order:ident $channel:ident) => {
        impl Pixel for $ty {
            const FORMAT: Format = Format { order: $order, channel: $channel };
            const NAME: &'static str = stringify!($ty);
        }
    };
}

pixels! {
    f32, Float2, Float4: CL_FLOAT;
    Half, Half2, Half4: CL_HALF_FLOAT;
    i8, Char2, Char4: CL_SIGNED_INT8;
    i16, Short2, Short4: CL_SIGNED_INT16;
    i32, Int2, Int4: CL_SIGNED_INT32;
    u8, UChar2, UChar4: CL_UNSIGNED_INT8;
    u16, UShort2, UShort4: CL_UNSIGNED_INT16;
    u32, UInt2, UInt4: CL_UNSIGNED_INT32;
    Normalized<u8>, Normalized<UChar2>, Normalized<UChar4>: CL_UNORM_INT8;
    Normalized<u16>, Normalized<UShort2>, Normalized<UShort4>: CL_UNORM_INT16;
    Normalized<i8>, Normalized<Char2>, Normalized<Char4>: CL_SNORM_INT8;
    Normalized<i16>, Normalized<Short2>, Normalized<Short4>: CL_SNORM_INT16;
}
