//! Other crates' vectors. One that has the size of OpenCL's is a device type, and all convert with `From`.
//!
//! Rust may align one less strictly than the device does. The derive then refuses a struct in which that would show.

use symbols_source::layout::Type;

use super::leaf_type;
use super::vector::*;

/// Conversions both ways, between types that have the same lanes.
macro_rules! convert {
    ($foreign:ty, $ours:ident, |$value:ident| $to_array:expr, |$lanes:ident| $from_array:expr) => {
        impl From<$foreign> for $ours {
            fn from($value: $foreign) -> Self {
                Self::from_array($to_array)
            }
        }

        impl From<$ours> for $foreign {
            fn from(vector: $ours) -> Self {
                let $lanes = vector.to_array();
                $from_array
            }
        }
    };
}

/// Makes a type that is nothing but the lanes of `$ours` a device type.
macro_rules! same_layout {
    ($foreign:ty, $ours:ident) => {
        const _: () = assert!(
            size_of::<$foreign>() == size_of::<$ours>()
                && align_of::<$foreign>() <= align_of::<$ours>()
        );
        leaf_type!($foreign, <$ours as crate::SymbolType>::device_type());
    };
}

#[cfg(feature = "glam")]
mod of_glam {
    use glam::*;
    use symbols_source::layout::Scalar;

    use super::*;

    macro_rules! vectors {
        ($($two:ident $three:ident $four:ident: $our_two:ident $our_three:ident $our_four:ident;)*) => {$(
            convert!($two, $our_two, |value| value.to_array(), |lanes| Self::from_array(lanes));
            convert!($three, $our_three, |value| value.to_array(), |lanes| Self::from_array(lanes));
            convert!($four, $our_four, |value| value.to_array(), |lanes| Self::from_array(lanes));
            same_layout!($two, $our_two);
            same_layout!($four, $our_four);
        )*};
    }

    vectors! {
        Vec2 Vec3 Vec4: Float2 Float3 Float4;
        DVec2 DVec3 DVec4: Double2 Double3 Double4;
        IVec2 IVec3 IVec4: Int2 Int3 Int4;
        UVec2 UVec3 UVec4: UInt2 UInt3 UInt4;
    }

    convert!(Quat, Float4, |value| value.to_array(), |lanes| {
        Self::from_array(lanes)
    });
    same_layout!(Quat, Float4);
    convert!(Mat2, Float4, |value| value.to_cols_array(), |lanes| {
        Self::from_cols_array(&lanes)
    });
    same_layout!(Mat2, Float4);
    convert!(Mat4, Float16, |value| value.to_cols_array(), |lanes| {
        Self::from_cols_array(&lanes)
    });
    leaf_type!(Mat4, Type::array(Type::Vector(Scalar::Float, 4), 4), {
        const ALIGN_BYTES: usize = 16;
    });

    // Without SIMD, the fourth lane is padding.
    convert!(Vec3A, Float3, |value| value.to_array(), |lanes| {
        Self::from_array(lanes)
    });
    leaf_type!(Vec3A, Type::Vector(Scalar::Float, 3), {
        const HAS_PADDING: bool = true;

        fn write_fields(&self, out: &mut [u8]) {
            crate::types::write_value(&self.to_array(), out);
        }
    });
    leaf_type!(Mat3A, Type::array(Type::Vector(Scalar::Float, 3), 3), {
        const ALIGN_BYTES: usize = 16;
        const HAS_PADDING: bool = true;

        fn write_fields(&self, out: &mut [u8]) {
            crate::types::write_value(&[self.x_axis, self.y_axis, self.z_axis], out);
        }
    });
    const _: () =
        assert!(size_of::<Vec3A>() == 16 && size_of::<Mat3A>() == 48 && size_of::<Mat4>() == 64);
}

#[cfg(feature = "mint")]
mod of_mint {
    use mint::*;

    use super::*;

    macro_rules! vectors {
        ($($element:ty: $two:ident $three:ident $four:ident;)*) => {$(
            convert!(Vector2<$element>, $two, |value| value.into(), |lanes| lanes.into());
            convert!(Point2<$element>, $two, |value| value.into(), |lanes| lanes.into());
            convert!(Vector3<$element>, $three, |value| value.into(), |lanes| lanes.into());
            convert!(Point3<$element>, $three, |value| value.into(), |lanes| lanes.into());
            convert!(Vector4<$element>, $four, |value| value.into(), |lanes| lanes.into());
            convert!(Quaternion<$element>, $four, |value| value.into(), |lanes| lanes.into());
            same_layout!(Vector2<$element>, $two);
            same_layout!(Point2<$element>, $two);
            same_layout!(Vector4<$element>, $four);
            same_layout!(Quaternion<$element>, $four);
        )*};
    }

    vectors! {
        f32: Float2 Float3 Float4;
        f64: Double2 Double3 Double4;
        i32: Int2 Int3 Int4;
        u32: UInt2 UInt3 UInt4;
    }
}

#[cfg(feature = "num-complex")]
mod of_num_complex {
    use num_complex::Complex;

    use super::*;

    convert!(
        Complex<f32>,
        Float2,
        |value| [value.re, value.im],
        |lanes| Self::new(lanes[0], lanes[1])
    );
    convert!(
        Complex<f64>,
        Double2,
        |value| [value.re, value.im],
        |lanes| Self::new(lanes[0], lanes[1])
    );
    same_layout!(Complex<f32>, Float2);
    same_layout!(Complex<f64>, Double2);
}
