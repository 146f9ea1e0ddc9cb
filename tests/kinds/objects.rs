//! Symbols that stand for buffers, images and samplers, alone and in program state.

use support::*;
use symbols_runtime::__private::pretend;
use symbols_runtime::ErrorKind::{Build, DeviceLimit, InvalidArgument, OutOfBounds, Unbound};
use symbols_runtime::*;

#[device_symbol]
static POS: Buffer<f32>;
#[device_symbol(constant)]
static FIXED: Buffer<f32>;
#[device_symbol]
static PICTURE: Image2d<Float4>;
#[device_symbol(constant)]
static LINE: Image1d<Int4>;
#[device_symbol]
static VOLUME: Image3d<UChar4>;
#[device_symbol]
static BLEND: Sampler;

#[derive(DeviceState)]
struct Inner {
    field: Image2d<Normalized<UChar4>>,
    kick: [f32; 2],
}

#[derive(DeviceState)]
struct State {
    dt: f32,
    inner: Inner,
    positions: Buffer<f32>,
    steps: u32,
}

#[device_symbol]
static STATE: State;

fn setup() -> (Runtime, Program) {
    let rt = runtime();
    let program = build(&rt, "objects.cl");
    (rt, program)
}

#[test]
fn rebinding_affects_only_later_launches() {
    let (rt, program) = setup();
    let outs = [(); 2].map(|()| rt.zeros::<f32>(2).unwrap());
    for (out, positions) in outs.iter().zip([&[1.0, 2.0][..], &[10.0, 20.0, 30.0]]) {
        rt.bind(&POS, &rt.upload(positions).unwrap()).unwrap();
        launch(&program, "read_positions", 2, out);
    }
    rt.unbind(&POS).unwrap();
    assert_eq!(
        outs.map(|out| rt.download(&out).unwrap()),
        [[4.0, 6.0], [23.0, 43.0]]
    );
}

#[test]
fn a_buffer_can_be_bound_and_passed_at_once() {
    let (rt, program) = setup();
    let buffer = rt.upload(&[1.0, 10.0]).unwrap();
    rt.bind(&POS, &buffer).unwrap();
    launch(&program, "bump_both", 1, &buffer);
    assert_eq!(rt.download(&buffer).unwrap(), [2.0, 12.0]);
}

#[test]
fn only_kernels_that_reach_a_symbol_need_it_bound() {
    let (rt, program) = setup();
    let out = rt.zeros::<f32>(1).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "unrelated", 1), [4]);
    assert_error(
        try_launch(&program, "read_positions", 1, &out),
        Unbound,
        &["`read_positions`", "`POS`"],
    );
    assert_error(
        rt.bind(&POS, &runtime().zeros(1).unwrap()),
        InvalidArgument,
        &["`POS`", "context"],
    );
    rt.bind(&POS, &rt.upload(&[3.0]).unwrap()).unwrap();
    assert_eq!(output::<f32>(&rt, &program, "read_positions", 1), [7.0]);
    rt.reset().unwrap();
    assert_error(
        try_launch(&program, "read_positions", 1, &out),
        Unbound,
        &["`POS`"],
    );
}

#[test]
fn one_kernel_writes_an_image_and_the_next_reads_it() {
    let (rt, program) = setup();
    let (picture, out) = (rt.zero_image([3, 1]).unwrap(), rt.zeros::<f32>(2).unwrap());
    rt.bind(&PICTURE, &picture).unwrap();
    rt.bind(
        &BLEND,
        &rt.sampler(SamplerOptions::default().filter(Filter::Linear))
            .unwrap(),
    )
    .unwrap();
    launch(&program, "paint", 3, ());
    launch(&program, "sample", 1, &out);
    rt.unbind(&BLEND).unwrap();
    assert_eq!(rt.download(&out).unwrap(), [1.5, 3.0]);
    assert_eq!(
        rt.download_image(&picture).unwrap(),
        [0.0, 3.0, 6.0].map(Float4::splat)
    );

    rt.upload_to_image(&picture, &[Float4::new(1.0, 2.0, 3.0, 4.0); 3])
        .unwrap();
    launch(
        &program,
        "sample_arguments",
        1,
        (
            &out,
            &picture,
            &rt.sampler(SamplerOptions::default()).unwrap(),
        ),
    );
    assert_eq!(rt.download(&out).unwrap()[0], 2.0);
    assert_error(
        try_launch(&program, "sample_arguments", 1, (&out, &out, 0_u64)),
        InvalidArgument,
        &["`&Image2d`"],
    );
    assert_error(
        try_launch(&program, "sample_arguments", 1, (&out, &picture, 0_u64)),
        InvalidArgument,
        &["`&Sampler`"],
    );
}

#[test]
fn images_have_one_to_three_dimensions() {
    let (rt, program) = setup();
    let voxels: Vec<_> = (0..8).map(UChar4::splat).collect();
    let volume = rt.upload_image([2, 2, 2], &voxels).unwrap();
    rt.bind(
        &LINE,
        &rt.upload_image([3], &[-1, -2, -3].map(Int4::splat))
            .unwrap(),
    )
    .unwrap();
    rt.bind(&VOLUME, &volume).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "other_dimensions", 2), [-3, 5]);
    assert_eq!(rt.download_image(&volume).unwrap(), voxels);

    assert_error(
        rt.upload_image([3, 3], &voxels),
        OutOfBounds,
        &["[3, 3]", "8 pixels"],
    );
    assert_error(rt.zero_image::<Float4, 2>([0, 4]), OutOfBounds, &["empty"]);
    assert_error(
        rt.zero_image::<Float4, 2>([usize::MAX; 2]),
        DeviceLimit,
        &["largest"],
    );
    assert_error(
        rt.sampler(SamplerOptions::default().addressing(Addressing::Repeat)),
        InvalidArgument,
        &["normalized"],
    );
}

const READS_AND_WRITES: &str = "float4 get(void) { return read_imagef(PICTURE, (int2)(0, 0)); }
    kernel void twice() { write_imagef(PICTURE, (int2)(0, 0), 2 * get()); }
    kernel void look(global float *out) { *out = get().z; }";

#[test]
fn reading_and_writing_in_one_kernel_is_refused_where_it_cannot_work() {
    let (rt, parts) = (runtime(), ["`twice`", "`PICTURE`", "both reads and writes"]);
    let without = pretend(rt.device(), |device| device.most_images[2] = 0).unwrap();
    assert_error(without.build(READS_AND_WRITES), Build, &parts);
    assert_error(
        rt.program(READS_AND_WRITES)
            .options("-cl-std=CL1.2")
            .build(),
        Build,
        &parts,
    );
}

#[test]
fn reading_and_writing_in_one_kernel_works_where_the_device_allows() {
    let mut is_allowed = false;
    let rt = pretend(runtime().device(), |device| {
        is_allowed = device.most_images[2] > 0
    })
    .unwrap();
    if !is_allowed {
        skip("the device has no `read_write` images");
    }
    let program = rt.build(READS_AND_WRITES).unwrap();
    rt.bind(
        &PICTURE,
        &rt.upload_image([1, 1], &[Float4::splat(4.0)]).unwrap(),
    )
    .unwrap();
    launch(&program, "twice", 1, ());
    assert_eq!(output::<f32>(&rt, &program, "look", 1), [8.0]);
}

#[test]
fn program_state_is_set_whole_or_by_field() {
    let (rt, program) = setup();
    let field = rt
        .upload_image(
            [2, 1],
            &[255, 0].map(|level| Normalized(UChar4::splat(level))),
        )
        .unwrap();
    let positions = rt.upload(&[1.0, 2.0]).unwrap();
    assert_error(
        try_launch(&program, "advance", 2, ()),
        Unbound,
        &["`advance`", "`STATE.positions`"],
    );
    let state = State {
        dt: 0.5,
        inner: Inner {
            field,
            kick: [0.0, 0.0],
        },
        positions: positions.clone(),
        steps: 10,
    };
    rt.memcpy_to_symbol(&STATE, &state).unwrap();
    launch(&program, "advance", 2, ());
    rt.memcpy_to_symbol(&STATE.dt, &4.0).unwrap();
    rt.memcpy_to_symbol_at(&STATE.inner.kick, 1, &[100.0])
        .unwrap();
    launch(&program, "advance", 2, ());
    assert_eq!(rt.download(&positions).unwrap(), [105.5, 102.0]);

    let foreign = State {
        positions: runtime().zeros(2).unwrap(),
        ..state
    };
    assert_error(
        rt.memcpy_to_symbol(&STATE, &foreign),
        InvalidArgument,
        &["`STATE.positions`"],
    );
    assert_eq!(
        (
            rt.memcpy_from_symbol(&STATE.dt).unwrap(),
            rt.memcpy_from_symbol(&STATE.steps).unwrap()
        ),
        (4.0, 14)
    );
}

#[test]
fn misuse_is_refused_at_its_line() {
    let rt = runtime();
    for (statement, cause) in [
        ("STATE.position[0] = 1", "did you mean `positions`?"),
        ("(void)&STATE", "such as `STATE.dt`"),
        ("FIXED[0] = 1", "cannot write to `FIXED`"),
        ("write_imagei(LINE, 0, (int4)(0))", "cannot write to `LINE`"),
        ("read_imagef(LINE, 0)", "use `read_imagei`"),
        ("(void)PICTURE", "can only be passed"),
        ("(void)sizeof(POS)", "use `symbol_len`"),
        ("POS = 0", "POS"),
    ] {
        let error = assert_error(
            rt.build(&format!("kernel void k() {{\n{statement};\n}}")),
            Build,
            &["<source>:2:", cause],
        );
        assert!(!error.to_string().contains("__sym"), "{error}");
    }
}

#[test]
fn too_many_hidden_arguments_name_the_kernel_and_a_symbol() {
    // A kernel that has no room for the arguments of its checks is left to the driver.
    if !is_without_checks() {
        return;
    }
    let device = runtime().device().clone();
    let source = "kernel void greedy(global float *out) {
        *out = POS[0] + FIXED[0] + read_imagef(PICTURE, BLEND, (int2)(0)).x + read_imagei(LINE, 0).x; }";
    for (change, limit) in [
        (
            (|device| device.most_argument_bytes = 24) as fn(&mut symbols_source::Device),
            "`POS` is over the device's limit of 24 bytes",
        ),
        (
            |device| device.most_images[0] = 1,
            "`PICTURE` is over the device's limit of 1 images",
        ),
        (
            |device| device.most_samplers = 0,
            "`BLEND` is over the device's limit of 0 samplers",
        ),
    ] {
        let rt = pretend(&device, change).unwrap();
        assert_error(rt.build(source), Build, &["`greedy`", limit]);
        assert_eq!(
            ints(
                &rt,
                "kernel void k(global int *out) { *out = STATE.steps + 1; }",
                1
            ),
            [1]
        );
    }
}

#[test]
fn the_border_is_opaque_only_if_pixels_have_no_alpha() {
    let rt = runtime();
    let source = "kernel void k(global float *out, read_only image2d_t image, sampler_t sampler) {
        vstore4(read_imagef(image, sampler, (int2)(-5, 0)), 0, out);
    }";
    let (program, out) = (rt.build(source).unwrap(), rt.zeros::<f32>(4).unwrap());
    let border = rt
        .sampler(SamplerOptions::default().addressing(Addressing::Border))
        .unwrap();
    launch(
        &program,
        "k",
        1,
        (
            &out,
            &rt.upload_image([1, 1], &[Float4::splat(2.0)]).unwrap(),
            &border,
        ),
    );
    assert_eq!(rt.download(&out).unwrap(), [0.0; 4]);
    launch(
        &program,
        "k",
        1,
        (&out, &rt.upload_image([1, 1], &[2.0_f32]).unwrap(), &border),
    );
    assert_eq!(rt.download(&out).unwrap(), [0.0, 0.0, 0.0, 1.0]);
}
