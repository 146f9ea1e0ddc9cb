//! C++'s arithmetic types.

use crate::layout::Scalar;

/// The types are in the order of their conversion rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Number {
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Float,
    Double,
}

impl Number {
    /// The type of OpenCL C that holds it.
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Char | Self::SChar => Scalar::Char,
            Self::Bool | Self::UChar => Scalar::UChar,
            Self::Short => Scalar::Short,
            Self::UShort => Scalar::UShort,
            Self::Int => Scalar::Int,
            Self::UInt => Scalar::UInt,
            Self::Long | Self::LongLong => Scalar::Long,
            Self::ULong | Self::ULongLong => Scalar::ULong,
            Self::Float => Scalar::Float,
            Self::Double => Scalar::Double,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::SChar => "signed char",
            Self::UChar => "unsigned char",
            Self::Short => "short",
            Self::UShort => "unsigned short",
            Self::Int => "int",
            Self::UInt => "unsigned",
            Self::Long => "long",
            Self::ULong => "unsigned long",
            Self::LongLong => "long long",
            Self::ULongLong => "unsigned long long",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    pub fn of(scalar: Scalar) -> Option<Self> {
        use Number::*;
        [
            SChar, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double,
        ]
        .into_iter()
        .find(|it| it.scalar() == scalar)
    }

    pub fn is_integer(self) -> bool {
        self < Self::Float
    }

    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The type that the usual arithmetic conversions give to two operands.
    pub fn common_with(self, other: Self) -> Self {
        match (self.min(other), self.max(other).promoted()) {
            (Self::ULong, Self::LongLong) => Self::ULongLong,
            (_, higher) => higher,
        }
    }
}
