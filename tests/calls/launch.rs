//! Launches, and the checks on their arguments and grids.

use support::*;
use symbols_runtime::ErrorKind::{DeviceLimit, InvalidArgument, NotFound};
use symbols_runtime::{
    ArgList, Buffer, DeviceType, Error, Float4, Grid, Kernel, Local, Null, Program, Runtime,
    device_symbol,
};

#[device_symbol]
static TOTAL: i32;

fn setup() -> (Runtime, Program, Buffer<f32>, Buffer<i32>) {
    let rt = runtime();
    let (program, floats, ints) = (
        build(&rt, "arguments.cl"),
        rt.upload(&[1.0, 2.0, 3.0, 4.0]),
        rt.upload(&[1, 2, 3, 4]),
    );
    (rt, program, floats.unwrap(), ints.unwrap())
}

#[test]
fn a_wrong_argument_names_its_parameter_and_runs_nothing() {
    let (rt, program, floats, ints) = setup();
    let foreign = runtime().upload(&[0.0_f32; 4]).unwrap();
    let refused = |args: &ArgList<'_>, parts: &[&str]| {
        assert_error(
            try_launch(&program, "scale", 4, args),
            InvalidArgument,
            parts,
        )
    };
    launch(&program, "scale", 4, (&floats, 2.0_f32));
    refused(
        ArgList::new().push(&floats).push(2.0_f64),
        &["`scale`", "argument 2 (`real factor`)", "`f32`", "`f64`"],
    );
    refused(ArgList::new().push(&floats).push(2), &["factor", "`i32`"]);
    refused(
        ArgList::new().push(&floats).push(&floats),
        &["factor", "`&Buffer<f32>`"],
    );
    refused(ArgList::new().push(&floats).push(Null), &["factor", "null"]);
    refused(
        ArgList::new().push(&ints).push(2.0_f32),
        &["argument 1 (`global float *data`)", "`&Buffer<i32>`"],
    );
    refused(ArgList::new().push(7_u64).push(2.0_f32), &["data", "`u64`"]);
    refused(
        ArgList::new().push(Local::<f32>::new(4)).push(2.0_f32),
        &["data", "`Local<f32>`"],
    );
    refused(
        ArgList::new().push(&floats),
        &["takes 2 arguments", "given 1", "`real factor` is missing"],
    );
    refused(
        ArgList::new().push(&floats).push(2.0_f32).push(1),
        &["takes 2 arguments", "given 3"],
    );
    refused(
        ArgList::new().push(&foreign).push(2.0_f32),
        &["data", "another runtime"],
    );
    assert_error(
        try_launch(&program, "reverse", 4, (&ints, &ints)),
        InvalidArgument,
        &["shared", "`Local<i32>`"],
    );
    assert_error(
        try_launch(&program, "reverse", 4, (&ints, Null)),
        InvalidArgument,
        &["shared"],
    );
    assert_error(
        try_launch(&program, "reverse", 4, (&ints, Local::<f32>::new(4))),
        InvalidArgument,
        &["shared"],
    );
    launch(&program, "scale", 4, (&floats, 0.25_f32));
    assert_eq!(rt.download(&floats).unwrap(), [0.5, 1.0, 1.5, 2.0]);
}

#[test]
fn ordinary_opencl_is_not_refused() {
    let (rt, program, floats, ints) = setup();
    let (out, wide) = (
        rt.zeros::<f32>(1).unwrap(),
        rt.upload(&[Float4::splat(10.0)]).unwrap(),
    );
    launch(&program, "first", 1, (&out, &wide, &ints, &floats));
    assert_eq!(rt.download(&out).unwrap(), [14.0]);
    launch(
        &program,
        "first",
        1,
        (&out, None::<&Buffer<f32>>, Null, Null),
    );
    assert_eq!(rt.download(&out).unwrap(), [-1.0]);
    launch(
        &program,
        "scale",
        4,
        (&ints.cast::<f32>().unwrap(), 0.0_f32),
    );
    assert_eq!(rt.download(&ints).unwrap(), [0; 4]);
}

#[test]
fn signedness_may_differ_while_the_value_fits() {
    let (rt, program, ..) = setup();
    let out = rt.zeros::<i64>(1).unwrap();
    launch(&program, "integers", 1, (&out, 40, 1, 1_u8));
    assert_eq!(rt.download(&out).unwrap(), [42]);
    assert_error(
        try_launch(&program, "integers", 1, (&out, -1, 1, 1_u8)),
        InvalidArgument,
        &["count", "range"],
    );
    assert_error(
        try_launch(&program, "integers", 1, (&out, 1, 1, 200_u8)),
        InvalidArgument,
        &["small", "range"],
    );
    assert_error(
        try_launch(&program, "integers", 1, (&out, 1_u64, 1, 1_i8)),
        InvalidArgument,
        &["count", "`u64`"],
    );
}

#[test]
fn structs_are_compared_by_layout() {
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Same(i32, f32);
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Swapped(f32, i32);

    let (rt, program, out, _) = setup();
    let (same, swapped) = (
        rt.upload(&[Same(1, 0.5); 2]).unwrap(),
        rt.upload(&[Swapped(0.5, 1); 2]).unwrap(),
    );
    launch(&program, "weigh", 1, (&out, &same, Same(0, 2.0)));
    assert_eq!(rt.download(&out).unwrap()[0], 2.5);
    assert_error(
        try_launch(&program, "weigh", 1, (&out, &swapped, Same(0, 2.0))),
        InvalidArgument,
        &["items", "int id at 0, float weight at 4"],
    );
    assert_error(
        try_launch(&program, "weigh", 1, (&out, &same, Swapped(2.0, 0))),
        InvalidArgument,
        &["extra"],
    );
}

#[test]
fn local_memory_is_sized_by_the_argument() {
    let (rt, program, _, ints) = setup();
    launch(
        &program,
        "reverse",
        Grid::new(4).local(2),
        (&ints, Local::<i32>::new(2)),
    );
    assert_eq!(rt.download(&ints).unwrap(), [2, 1, 4, 3]);
    for length in [1 << 28, usize::MAX] {
        assert_error(
            try_launch(&program, "reverse", 4, (&ints, Local::<i32>::new(length))),
            DeviceLimit,
            &["shared", "local memory"],
        );
    }
}

#[test]
fn grids_have_offsets_and_may_be_empty() {
    let (rt, program, ..) = setup();
    let out = rt.zeros::<i32>(4).unwrap();
    launch(
        &program,
        "ids",
        Grid::new([2, 2, 2]).offset([5, 6, 7]),
        &out,
    );
    assert_eq!(rt.download(&out).unwrap(), [5, 6, 7, 3]);
    rt.upload_at(&out, 0, &[0; 4]).unwrap();
    launch(&program, "ids", 0, &out);
    launch(&program, "ids", Grid::new([4, 0]).local([2, 2]), &out);
    assert_eq!(rt.download(&out).unwrap(), [0; 4]);
    assert_error(
        try_launch(&program, "ids", 0, ()),
        InvalidArgument,
        &["takes 1 argument"],
    );
    launch(&program, "fixed", 4, &out);
    assert_eq!(rt.download(&out).unwrap(), [4; 4]);
}

#[test]
fn a_wrong_grid_says_why() {
    let (_rt, program, _, out) = setup();
    for (kernel, grid, kind, cause) in [
        (
            "ids",
            Grid::new(10).local(4),
            InvalidArgument,
            "does not divide",
        ),
        (
            "ids",
            Grid::new(4).local(0),
            InvalidArgument,
            "does not divide",
        ),
        (
            "ids",
            Grid::new([4, 4]).local(4),
            InvalidArgument,
            "dimensions",
        ),
        (
            "ids",
            Grid::new(4).offset([1, 1]),
            InvalidArgument,
            "dimensions",
        ),
        (
            "ids",
            Grid::new(1 << 20).local(1 << 20),
            DeviceLimit,
            "limit",
        ),
        (
            "ids",
            Grid::new(2).offset(usize::MAX),
            DeviceLimit,
            "too large",
        ),
        ("ids", Grid::new([usize::MAX, 2]), DeviceLimit, "too large"),
        ("fixed", Grid::new(4).local(2), InvalidArgument, "requires"),
    ] {
        assert_error(
            try_launch(&program, kernel, grid, &out),
            kind,
            &[kernel, cause],
        );
    }
    assert_error(
        program.kernel("revrese"),
        NotFound,
        &["did you mean `reverse`?"],
    );
    assert_error(
        program.kernel("nothing\0like it"),
        NotFound,
        &["`scale`, `first`"],
    );
}

#[test]
fn eight_threads_launch_one_kernel() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Runtime, Program, Kernel, Buffer<i32>, Error)>();

    let (rt, program, ..) = setup();
    let (rt, tally) = (&rt, &program.kernel("tally").unwrap());
    drop(program);
    std::thread::scope(|scope| {
        for amount in 1..=8 {
            scope.spawn(move || {
                let out = rt.zeros::<i32>(1).unwrap();
                for _ in 0..200 {
                    // SAFETY: one work-item writes the one element.
                    unsafe { tally.launch(1, (&out, amount)) }.unwrap();
                }
                assert_eq!(rt.download(&out).unwrap(), [200 * amount]);
            });
        }
    });
    assert_eq!(rt.memcpy_from_symbol(&TOTAL).unwrap(), 200 * 36);
}

#[test]
fn constant_arguments_that_are_too_large_together_work_or_say_so() {
    let rt = runtime();
    let (threes, out) = (
        [(); 2].map(|()| rt.upload(&[3; 10240]).unwrap()),
        rt.zeros::<i32>(1).unwrap(),
    );
    let source = "kernel void k(global int *out, constant int *a, constant int *b) { *out += a[10239] + b[10239]; }";
    let run = |options| {
        try_launch(
            &rt.program(source).options(options).build()?,
            "k",
            1,
            (&out, &threes[0], &threes[1]),
        )
    };
    let outcome = run("");
    if Quirk::LIMITS_ALL_CONSTANTS.affects(&rt) {
        assert_error(
            outcome,
            DeviceLimit,
            &[
                "`k`",
                "81920 bytes together",
                "65536",
                "-symbols-global-constants",
            ],
        );
        run("-symbols-global-constants").unwrap();
    }
    assert_eq!(rt.download(&out).unwrap(), [6]);
}

#[test]
fn limits_are_those_that_launches_are_held_to() {
    let rt = runtime();
    let source = "
        kernel void loose(global int *out) { *out = 1; }
        __attribute__((reqd_work_group_size(2, 3, 1))) kernel void fixed(global int *out) {
            local int cells[100];
            cells[out[0]] = 1;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[1] = cells[out[2]];
        }";
    let (program, device, out) = (
        rt.build(source).unwrap(),
        rt.device().limits(),
        rt.zeros::<i32>(3).unwrap(),
    );
    let [any, fixed] = ["loose", "fixed"].map(|name| program.kernel(name).unwrap().limits());
    assert_eq!(
        (any.required_group_size, fixed.required_group_size),
        (None, Some([2, 3, 1]))
    );
    assert!(
        (400..=device.most_local_bytes).contains(&fixed.local_bytes),
        "{fixed:?}"
    );
    assert!(
        (1..=any.most_group_items).contains(&any.preferred_group_multiple),
        "{any:?}"
    );
    let too_many = 2 * device.most_group_items.max(any.most_group_items);
    assert!(try_launch(&program, "loose", Grid::new(too_many).local(too_many), &out).is_err());
    assert_error(
        rt.zeros::<u8>(device.most_allocation_bytes + 1),
        symbols_runtime::ErrorKind::DeviceLimit,
        &[],
    );
}

#[derive(Clone, Copy, symbols_runtime::DeviceType)]
#[repr(C, align(16))]
struct Spacious([i32; 8]);

#[derive(Clone, Copy, symbols_runtime::DeviceType)]
#[repr(C)]
struct Slight(i32);

#[symbols_runtime::device_symbol(constant)]
static SPACIOUS: Spacious = Spacious([10, 20, 30, 40, 50, 60, 70, 80]);

#[test]
fn an_aligned_struct_arrives_whole_after_a_small_one() {
    let rt = runtime();
    let source = "
        kernel void k(global int *out, Slight a, Spacious b, Slight c) {
            vstore4((int4)(a._0, b._0[1], c._0, SPACIOUS._0[2]), 0, out);
        }
        kernel void caller(global int *out, Slight a, Spacious b, Slight c) { k(out, a, b, c); }";
    let program = rt
        .program(source)
        .passing("SPACIOUS", symbols_runtime::Passing::Value)
        .build()
        .unwrap();
    for kernel in ["k", "caller"] {
        let out = rt.zeros::<i32>(4).unwrap();
        launch(
            &program,
            kernel,
            1,
            (
                &out,
                Slight(-1),
                Spacious([1, 2, 3, 4, 5, 6, 7, 8]),
                Slight(-2),
            ),
        );
        assert_eq!(rt.download(&out).unwrap(), [-1, 2, -2, 30]);
    }
}
