//! The vectors of glam, mint and num-complex.

use glam::{Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec4};
use num_complex::Complex;
use support::*;
use symbols_runtime::*;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Pose {
    transform: Mat4,
    normals: Mat3A,
    position: Vec3A,
    offset: Vec2,
    phase: Complex<f32>,
}

#[device_symbol]
static POSE: Pose;

#[test]
fn a_type_whose_layout_matches_is_a_device_type() {
    let rt = runtime();
    let pose = Pose {
        transform: Mat4::from_translation(Vec3::new(1.0, 2.0, 3.0)),
        normals: Mat3A::from_diagonal(Vec3::new(4.0, 5.0, 6.0)),
        position: Vec3A::new(7.0, 8.0, 9.0),
        offset: Vec2::new(10.0, 11.0),
        phase: Complex::new(12.0, 13.0),
    };
    rt.memcpy_to_symbol(&POSE, &pose).unwrap();
    let source = "
        kernel void k(global float4 *out, float2 point) {
            out[0] = POSE.transform[3];
            out[1] = (float4)(POSE.normals[2] + POSE.position, point.y);
            POSE.phase = POSE.offset.yx;
        }";
    let out = rt.zeros::<Vec4>(2).unwrap();
    launch(
        &rt.build(source).unwrap(),
        "k",
        1,
        (
            &out,
            mint::Point2 {
                x: 14.0_f32,
                y: 15.0,
            },
        ),
    );
    assert_eq!(
        rt.download(&out).unwrap(),
        [
            Vec4::new(1.0, 2.0, 3.0, 1.0),
            Vec4::new(7.0, 8.0, 15.0, 15.0)
        ]
    );
    assert_eq!(
        rt.memcpy_from_symbol(&POSE).unwrap(),
        Pose {
            phase: Complex::new(11.0, 10.0),
            ..pose
        }
    );
}

#[test]
fn the_others_convert() {
    let ours = Float3::new(1.0, 2.0, 3.0);
    assert_eq!(
        (Vec3::from(ours), Float3::from(Vec3::new(1.0, 2.0, 3.0))),
        (Vec3::new(1.0, 2.0, 3.0), ours)
    );
    assert_eq!(
        mint::Vector3::from(ours),
        mint::Vector3 {
            x: 1.0,
            y: 2.0,
            z: 3.0
        }
    );
    assert_eq!(
        Float4::from(mint::Quaternion {
            v: ours.into(),
            s: 4.0
        }),
        Float4::new(1.0, 2.0, 3.0, 4.0)
    );
}

#[test]
fn normalized_pixels_are_pod() {
    assert_eq!(
        bytemuck::cast_slice::<_, u8>(&[Normalized(UChar4::new(1, 2, 3, 4))]),
        [1, 2, 3, 4]
    );
}
