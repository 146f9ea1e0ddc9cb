//! The types and the handles that `kernels!` declares for `types = module`.

use support::{assert_error, runtime};
use symbols_runtime::ErrorKind::{InvalidArgument, NotFound};
use symbols_runtime::{Float4, kernels};

kernels! {
    struct Plain = "kernels/tests/typed/mirrored.cl", link = ["kernels/tests/typed/mirrored.c"],
        options = "-D POINTS=3", types = cl;
    struct Cuda = "kernels/tests/typed/mirrored.cu", types = cu;
    #[cfg(any())]
    struct Cuda = "kernels/tests/typed/mirrored.cl", options = "-D POINTS=1", types = cu;
}

#[test]
fn the_sources_structs_and_enums_are_rusts() {
    let rt = runtime();
    let plain = Plain::new(&rt).unwrap();
    let mut config = cl::config_tag {
        on: true,
        mode: cl::Mode::FAST,
        wide: 10,
        r#type: -1,
        self_: 200,
        tight: cl::Tight([0, 4, 0, 0, 0]),
        ..Default::default()
    };
    config.at[2].y = 3000.0;
    config.union1.0 = 40000_i32.to_le_bytes();
    config.inner[1].row[39] = 500000;
    assert_eq!(
        rt.memcpy_from_symbol(&plain.cfg).unwrap(),
        cl::Config::default()
    );
    rt.memcpy_to_symbol(&plain.cfg, &config).unwrap();
    rt.memcpy_to_symbol(&plain.cfg.wide, &20).unwrap();
    let out = rt.zeros(1).unwrap();
    // SAFETY: one work-item writes one element.
    unsafe { plain.sum(1, &out, cl::Mode::EXACT, cl::Number([2, 0, 0, 0])) }.unwrap();
    let (value, mode) = (543227, cl::Mode::EXACT);
    assert_eq!(rt.download(&out).unwrap(), [cl::Sample { value, mode }]);
    let modes = rt.memcpy_from_symbol(&plain.modes).unwrap();
    assert_eq!(format!("{modes:?}"), "[Mode(0), EXACT]");
    assert_eq!(rt.memcpy_from_symbol(&plain.calls).unwrap(), 1);
    assert!(
        rt.memcpy_from_symbol(&plain.owner.first)
            .unwrap()
            .next
            .is_null()
    );

    assert_eq!(
        (cl::LIMIT, cl::f, cl::state::ALSO_ON),
        (7, -1, cl::state::ON)
    );
    let sizes = [
        size_of::<cl::Vec>(),
        size_of::<cl::Unused>(),
        size_of::<cl::Number>(),
    ];
    assert_eq!(sizes, [4, 16, 4]);

    rt.memcpy_to_symbol(&plain.view.gain, &2.0).unwrap();
    let picture = rt.upload_image([1, 1], &[Float4::splat(21.0)]).unwrap();
    rt.bind(&plain.view_picture().unwrap(), &picture).unwrap();
    let out = rt.zeros(1).unwrap();
    // SAFETY: as above.
    unsafe { plain.look(1, &out) }.unwrap();
    assert_eq!(rt.download(&out).unwrap(), [42.0]);
}

#[test]
fn a_build_with_other_layouts_is_refused_and_one_with_fewer_symbols_is_not() {
    let rt = runtime();
    let longer = Plain::with(&rt, |builder| builder.options("-U POINTS -D POINTS=4"));
    assert_error(longer, InvalidArgument, &["`cfg`", "float3[4] at"]);
    let small = Plain::with(&rt, |builder| builder.define("SMALL", 1)).unwrap();
    assert_error(
        rt.memcpy_to_symbol(&small.extra, &1),
        NotFound,
        &["`extra`"],
    );
}

#[test]
fn cudas_classes_are_rusts() {
    let rt = runtime();
    let cuda = Cuda::new(&rt).unwrap();
    let heights = rt.upload(&[0.0, 600000.0]).unwrap();
    let scene = cu::Scene {
        base: cu::app_Base { id: 10 },
        kind: cu::Kind::Outdoor,
        shading: [cu::Shading::Flat, cu::Shading::Smooth],
        lights: [[0.0; 3], [0.0, 0.0, 300.0]],
        plane: [0, 0, 0, 4000],
        local: cu::Row_short_3 { cells: [0, 0, 20] },
        heights: heights.ptr().unwrap(),
        ..Default::default()
    };
    assert_eq!(align_of::<cu::Scene>(), 32);
    rt.memcpy_to_symbol(&cuda.scene, &scene).unwrap();
    rt.bind(&cuda.samples, &rt.upload(&[0.0, 7.0]).unwrap())
        .unwrap();
    let (out, other) = (rt.zeros(1).unwrap(), rt.zeros(1).unwrap());
    // SAFETY: one thread writes one element, and reads the second of the heights and the samples.
    unsafe {
        cuda.draw(1, &out, cu::Shading::Smooth).unwrap();
        cuda.first_Base_(1, &other).unwrap();
    }
    assert_eq!(
        rt.download(&out).unwrap(),
        [cu::Pair { cells: [604331, 7] }]
    );
    assert_eq!(rt.download(&other).unwrap(), [cu::Base { other: 5.0 }]);
    assert_eq!(
        rt.memcpy_from_symbol(&cuda.chosen).unwrap(),
        cu::Shading::Smooth
    );
}
