//! OpenCL's scalars.

use symbols_source::layout::{Scalar, Type};

use super::leaf_type;

leaf_type!(bool, Type::Bool, {
    const IS_CHECKED: bool = true;
});
leaf_type!(i8, Type::Scalar(Scalar::Char));
leaf_type!(u8, Type::Scalar(Scalar::UChar));
leaf_type!(i16, Type::Scalar(Scalar::Short));
leaf_type!(u16, Type::Scalar(Scalar::UShort));
leaf_type!(i32, Type::Scalar(Scalar::Int));
leaf_type!(u32, Type::Scalar(Scalar::UInt));
leaf_type!(i64, Type::Scalar(Scalar::Long));
leaf_type!(u64, Type::Scalar(Scalar::ULong));
leaf_type!(f32, Type::Scalar(Scalar::Float));
leaf_type!(f64, Type::Scalar(Scalar::Double));
leaf_type!(Half, Type::Scalar(Scalar::Half));
#[cfg(feature = "half")]
leaf_type!(half::f16, Type::Scalar(Scalar::Half));

/// OpenCL's `half`, as storage. Kernels read it with `vload_half` and write it with `vstore_half` on any device.
///
/// Two are equal if their bits are. With the `half` feature, `half::f16` is a device type too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Half(u16);

impl Half {
    /// The number with these IEEE 754 bits.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// Its IEEE 754 bits.
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The nearest `half`.
    #[cfg(feature = "half")]
    pub const fn from_f32(value: f32) -> Self {
        Self(half::f16::from_f32_const(value).to_bits())
    }

    /// The same number as an `f32`.
    #[cfg(feature = "half")]
    pub const fn to_f32(self) -> f32 {
        half::f16::from_bits(self.0).to_f32_const()
    }
}

// SAFETY: it is a `u16`.
unsafe impl bytemuck::Zeroable for Half {}
// SAFETY: it is a `u16`.
unsafe impl bytemuck::Pod for Half {}
