//! OpenCL's vectors, with OpenCL's size and alignment. One of three lanes takes the room of four.
//!
//! Each is also at the crate's root, as `symbols_runtime::Float4`.

use std::fmt;
use std::ops::{Index, IndexMut};

use symbols_source::layout::{Scalar, Type};

use super::{Half, leaf_type};

macro_rules! vector {
    ($name:ident, $element:ty, $scalar:ident, $lanes:literal, $align:literal, [$($lane:ident)*] $($spare:ident)?) => {
        #[doc = concat!("OpenCL's vector of ", $lanes, " `", stringify!($element), "`s, ", $align, " bytes in size and alignment.")]
        #[derive(Clone, Copy, Default)]
        #[repr(C, align($align))]
        pub struct $name {
            $(#[doc = concat!("The lane `.", stringify!($lane), "`.")] pub $lane: $element,)*
            $($spare: [u8; size_of::<$element>()],)?
        }

        impl $name {
            /// The vector with these lanes.
            #[allow(clippy::too_many_arguments)]
            pub const fn new($($lane: $element),*) -> Self {
                Self { $($lane,)* $($spare: [0; size_of::<$element>()],)? }
            }

            /// The vector with `value` in every lane.
            pub const fn splat(value: $element) -> Self {
                Self::from_array([value; $lanes])
            }

            /// Like [`new`](Self::new), from an array.
            pub const fn from_array([$($lane),*]: [$element; $lanes]) -> Self {
                Self::new($($lane),*)
            }

            /// Its lanes.
            pub const fn to_array(self) -> [$element; $lanes] {
                [$(self.$lane),*]
            }
        }

        impl From<[$element; $lanes]> for $name {
            fn from(lanes: [$element; $lanes]) -> Self {
                Self::from_array(lanes)
            }
        }

        impl From<$name> for [$element; $lanes] {
            fn from(vector: $name) -> Self {
                vector.to_array()
            }
        }

        impl Index<usize> for $name {
            type Output = $element;

            fn index(&self, lane: usize) -> &$element {
                [$(&self.$lane),*][lane]
            }
        }

        impl IndexMut<usize> for $name {
            fn index_mut(&mut self, lane: usize) -> &mut $element {
                &mut bytemuck::cast_slice_mut(std::slice::from_mut(self))[..$lanes][lane]
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.to_array() == other.to_array()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name))$(.field(&self.$lane))*.finish()
            }
        }

        const _: () = assert!(size_of::<$name>() == size_of::<$element>() * usize::next_power_of_two($lanes));
        // SAFETY: it is made of numbers alone.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: it is made of numbers alone, and by the assertion above they fill it.
        unsafe impl bytemuck::Pod for $name {}
        leaf_type!($name, Type::Vector(Scalar::$scalar, $lanes));
    };
}

/// Each name is followed by its alignment in bytes.
macro_rules! vectors {
    ($element:ty, $scalar:ident: $v2:ident $a2:literal, $v3:ident $v4:ident $a4:literal, $v8:ident $a8:literal, $v16:ident $a16:literal) => {
        vector!($v2, $element, $scalar, 2, $a2, [x y]);
        vector!($v3, $element, $scalar, 3, $a4, [x y z] spare);
        vector!($v4, $element, $scalar, 4, $a4, [x y z w]);
        vector!($v8, $element, $scalar, 8, $a8, [s0 s1 s2 s3 s4 s5 s6 s7]);
        vector!($v16, $element, $scalar, 16, $a16, [s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf]);
    };
}

vectors!(i8, Char: Char2 2, Char3 Char4 4, Char8 8, Char16 16);
vectors!(u8, UChar: UChar2 2, UChar3 UChar4 4, UChar8 8, UChar16 16);
vectors!(i16, Short: Short2 4, Short3 Short4 8, Short8 16, Short16 32);
vectors!(u16, UShort: UShort2 4, UShort3 UShort4 8, UShort8 16, UShort16 32);
vectors!(i32, Int: Int2 8, Int3 Int4 16, Int8 32, Int16 64);
vectors!(u32, UInt: UInt2 8, UInt3 UInt4 16, UInt8 32, UInt16 64);
vectors!(i64, Long: Long2 16, Long3 Long4 32, Long8 64, Long16 128);
vectors!(u64, ULong: ULong2 16, ULong3 ULong4 32, ULong8 64, ULong16 128);
vectors!(Half, Half: Half2 4, Half3 Half4 8, Half8 16, Half16 32);
vectors!(f32, Float: Float2 8, Float3 Float4 16, Float8 32, Float16 64);
vectors!(f64, Double: Double2 16, Double3 Double4 32, Double8 64, Double16 128);
