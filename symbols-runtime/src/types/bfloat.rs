//! CUDA's `__nv_bfloat16` and its pair. OpenCL C has no such number, so on the device each is a struct.

use symbols_source::layout::{Scalar, Struct, Type};

use super::leaf_type;

/// CUDA's `__nv_bfloat16`, as storage: the upper half of an `f32`.
///
/// Two are equal if their bits are. With the `half` feature, `half::bf16` is a device type too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct BFloat16(u16);

impl BFloat16 {
    /// The number with these bits.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// Its bits.
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The nearest one.
    #[cfg(feature = "half")]
    pub const fn from_f32(value: f32) -> Self {
        Self(half::bf16::from_f32_const(value).to_bits())
    }

    /// The same number as an `f32`.
    pub const fn to_f32(self) -> f32 {
        f32::from_bits((self.0 as u32) << 16)
    }
}

/// CUDA's `__nv_bfloat162`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, align(4))]
pub struct BFloat162 {
    /// The low lane.
    pub x: BFloat16,
    /// The high lane.
    pub y: BFloat16,
}

fn single() -> Type {
    let fields = vec![("__x", Type::Scalar(Scalar::UShort))];
    Struct::from_rust(
        "symbols_runtime::BFloat16",
        ["__nv_bfloat16"; 2],
        fields,
        align_of::<BFloat16>(),
    )
}

fn pair() -> Type {
    let fields = vec![("x", single()), ("y", single())];
    Struct::from_rust(
        "symbols_runtime::BFloat162",
        ["__nv_bfloat162"; 2],
        fields,
        align_of::<BFloat162>(),
    )
}

leaf_type!(BFloat16, single());
leaf_type!(BFloat162, pair());
#[cfg(feature = "half")]
leaf_type!(half::bf16, single());

// SAFETY: it is a `u16`.
unsafe impl bytemuck::Zeroable for BFloat16 {}
// SAFETY: it is a `u16`.
unsafe impl bytemuck::Pod for BFloat16 {}
// SAFETY: it is two `u16`s, which fill it.
unsafe impl bytemuck::Zeroable for BFloat162 {}
// SAFETY: it is two `u16`s, which fill it.
unsafe impl bytemuck::Pod for BFloat162 {}
