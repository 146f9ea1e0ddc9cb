//! The types of single numbers.

use serde::{Deserialize, Serialize};

/// OpenCL C's number types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Scalar {
    /// Every scalar. Each unsigned integer follows its signed one.
    pub const ALL: [Self; 11] = {
        use Scalar::*;
        [
            Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double,
        ]
    };

    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        [
            "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
            "double",
        ][self as usize]
    }

    /// Its name in Rust.
    pub fn rust_name(self) -> &'static str {
        [
            "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "Half", "f32", "f64",
        ][self as usize]
    }

    /// Its size, which is also its alignment.
    pub fn size_bytes(self) -> usize {
        [1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8][self as usize]
    }

    /// The integer whose little-endian bytes these start with.
    pub fn integer(self, bytes: &[u8]) -> i128 {
        let unused_bits = 128 - 8 * self.size_bytes();
        let mut wide = [0; 16];
        wide[..self.size_bytes()].copy_from_slice(&bytes[..self.size_bytes()]);
        let high = u128::from_le_bytes(wide) << unused_bits;
        if self.is_unsigned() {
            (high >> unused_bits) as i128
        } else {
            high as i128 >> unused_bits
        }
    }

    /// Whether it is an integer.
    pub fn is_integer(self) -> bool {
        !matches!(self, Self::Half | Self::Float | Self::Double)
    }

    /// Whether it is an unsigned integer.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::UChar | Self::UShort | Self::UInt | Self::ULong)
    }

    /// The unsigned integer of the same size, or itself if it is no integer.
    pub fn unsigned(self) -> Self {
        if self.is_integer() {
            Self::ALL[self as usize | 1]
        } else {
            self
        }
    }
}
