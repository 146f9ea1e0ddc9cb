//! `-symbols-freeze` also compiles in arguments and the size of a group, and no result changes.

use std::sync::OnceLock;

use support::shim::Shim;
use support::*;
use symbols_runtime::{DeviceType, ErrorKind, Grid, Int2, Program, Ptr, Runtime};

use crate::frozen::{assert_says, builds, frozen};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct CountedSpan {
    count: i32,
    scale: f32,
    unused: i32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct SizedBox {
    tag: i16,
    sizes: [u32; 3],
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct CellMatrix {
    width: i32,
    is_negated: bool,
    cells: Ptr<i32>,
}

fn build_with(rt: &Runtime, options: &str) -> Program {
    if !is_optimizing() {
        skip("nothing is frozen without optimisations");
    }
    let builder = rt.program_file(kernel_path("frozen_arguments.cl"));
    let builder = builder.link_file(kernel_path("frozen_arguments.c"));
    builder.options(options).build().unwrap()
}

/// Tests that share this launch different kernels.
fn shared() -> &'static (Runtime, Program) {
    static SHARED: OnceLock<(Runtime, Program)> = OnceLock::new();
    SHARED.get_or_init(|| {
        let rt = runtime();
        let program = build_with(&rt, "-symbols-freeze -Werror");
        (rt, program)
    })
}

fn span(count: i32) -> CountedSpan {
    CountedSpan {
        count,
        scale: 2.0,
        unused: 0,
    }
}

#[test]
fn it_picks_what_decides_a_loop_a_divisor_or_a_stride() {
    let (rt, program) = shared();
    let run = |rounds: i32, divisor: u32, pitch: i64| {
        let out = rt.zeros::<i32>(4).unwrap();
        let args = (&out, rounds, divisor, pitch, 2, 100, 1, Int2::new(0, 5));
        launch(program, "roles", 3, args);
        rt.download(&out).unwrap()
    };
    assert_eq!(run(3, 7, 1), [1120, 1120, 0, 0]);
    assert_eq!(run(4, 71, 3), [1114, 0, 0, 1115]);
    assert_eq!(
        frozen(program, "roles"),
        ["divisor", "pitch", "rounds", "tile"]
    );
    for (name, what) in [
        ("rounds", "a loop's length"),
        ("divisor", "a divisor"),
        ("pitch", "a stride"),
    ] {
        let line = format!("{name} (given by the launch): frozen, because it decides {what}");
        assert_says(program, "roles", &line);
    }
    assert_eq!(frozen(program, "plain"), [""; 0]);
    assert_eq!(frozen(&build_with(rt, ""), "roles"), [""; 0]);
}

#[test]
fn a_frozen_argument_keeps_its_type_and_its_bits() {
    let (rt, program) = shared();
    let out = rt.zeros::<i64>(2).unwrap();
    launch(program, "narrow", 1, (&out, -128_i8, 1_u64 << 63));
    assert_eq!(rt.download(&out).unwrap(), [-2, 1]);
    assert_eq!(frozen(program, "narrow"), ["large", "small"]);
}

#[test]
fn a_kernel_can_change_a_frozen_parameter() {
    let (rt, program) = shared();
    let out = rt.zeros::<i32>(5).unwrap();
    launch(program, "changed", 1, (&out, 3, 20, span(2)));
    assert_eq!(rt.download(&out).unwrap(), [3, -1, 4, 1, 12]);
    assert_eq!(
        frozen(program, "changed"),
        ["counted", "pointed_to", "span.count"]
    );
}

#[test]
fn a_frozen_divisor_of_zero_spoils_only_its_quotient() {
    let (rt, program) = shared();
    let out = rt.zeros::<i32>(32).unwrap();
    launch(program, "by_zero", 32, (&out, 0, Int2::new(1, 0), 0));
    assert_eq!(rt.download(&out).unwrap(), [7; 32]);
    assert_eq!(frozen(program, "by_zero"), ["tile", "width"]);
}

#[test]
fn a_long_frozen_loop_is_not_unrolled_whole() {
    let (rt, program) = shared();
    skip_on(rt, Quirk::ENDS_LONG_LOOPS);
    skip_on(rt, Quirk::INTERPRETS);
    let (out, count) = (rt.zeros::<u32>(1).unwrap(), 1_000_000_u32);
    launch(program, "unrolled", 1, (&out, count));
    let expected = (0..count).fold(0_u32, |it, i| it.wrapping_mul(it).wrapping_add(i));
    assert_eq!(rt.download(&out).unwrap(), [expected]);
    assert_eq!(frozen(program, "unrolled"), ["count"]);
}

#[test]
fn each_work_item_changes_its_own_copy_of_a_struct_argument() {
    let (rt, program) = shared();
    for program in [program, &build_with(rt, "")] {
        let out = rt.zeros::<i32>(8).unwrap();
        let args = (&out, span(1), span(5));
        launch(program, "own_copies", Grid::groups(2, 4), args);
        assert_eq!(rt.download(&out).unwrap(), [105, 306, 607, 105].repeat(2));
    }
}

#[test]
fn members_of_a_struct_argument_are_frozen_one_by_one() {
    let (rt, program) = shared();
    skip_on(rt, Quirk::NO_INDEXED_ARGUMENTS);
    let out = rt.zeros::<i32>(3).unwrap();
    let sized = SizedBox {
        tag: 100,
        sizes: [2, 3, 5],
    };
    launch(program, "members", 1, (&out, span(4), sized, sized));
    assert_eq!(rt.download(&out).unwrap(), [20, 62, 115]);
    assert_eq!(frozen(program, "members"), ["box.sizes", "span.count"]);
}

#[test]
fn a_kernel_that_is_called_takes_its_callers_argument() {
    let (rt, program) = shared();
    let out = rt.zeros::<i32>(2).unwrap();
    launch(program, "inner", 1, (&out, 3));
    // A slice needs the variant that takes offsets.
    launch(program, "outer", 1, (&out.slice(1..).unwrap(), 3));
    assert_eq!(rt.download(&out).unwrap(), [6, 10]);
    assert_eq!(frozen(program, "outer"), ["count"]);
}

#[test]
fn a_templates_instantiation_has_its_block_size_and_its_sizes_frozen() {
    if !is_optimizing() {
        skip("nothing is frozen without optimisations");
    }
    let cache = tempfile::tempdir().unwrap();
    if !in_child_process(&[("SYMBOLS_CACHE_DIR", cache.path().as_os_str())]) {
        return;
    }
    let rt = runtime();
    let cells = rt.upload(&Vec::from_iter(0..16)).unwrap();
    // The second program, its instantiation and their variants come from the cache.
    for _ in 0..2 {
        let program = rt.build_file(kernel_path("frozen_arguments.cu"), "-symbols-freeze");
        let (program, out) = (program.unwrap(), rt.zeros::<i32>(2).unwrap());
        for (width, threads, expected) in [(8, 8, [84, 276]), (3, 2, [3, 21])] {
            let matrix = CellMatrix {
                width,
                is_negated: false,
                cells: cells.ptr().unwrap(),
            };
            let grid = Grid::groups(2, threads);
            launch(&program, "sum_rows<3>", grid, (&out, matrix));
            assert_eq!(rt.download(&out).unwrap(), expected);
        }
        let names = frozen(&program, "sum_rows<3>");
        for name in ["blockDim.x", "matrix.width"] {
            assert!(names.iter().any(|it| it == name), "{names:?}");
        }
    }
}

#[test]
fn an_argument_that_keeps_changing_thaws_and_the_groups_size_stays() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = runtime();
    let program = build_with(&rt, "-symbols-freeze");
    let kernel = program.kernel("strided").unwrap();
    let out = rt.zeros::<i32>(32).unwrap();
    let run = |grid: Grid, count: usize, items: i32| {
        launch(&program, "strided", grid, (&out, count as i32));
        assert_eq!(rt.download(&out).unwrap()[..count], vec![items; count]);
    };
    let four = Grid::groups(1, 4);

    // Nothing is built for a launch that runs nothing.
    let idle = || {
        kernel.prepare().unwrap();
        launch(&program, "strided", Grid::groups(0, 4), (&out, 9));
        let mistyped = try_launch(&program, "strided", four, (&out, 1.5_f32));
        assert_error(mistyped, ErrorKind::InvalidArgument, &["count"]);
        let short = try_launch(&program, "strided", four, &out);
        assert_error(short, ErrorKind::InvalidArgument, &["missing"]);
    };
    assert_eq!(builds(shim, idle), 0);
    let prepare = || kernel.prepare_for(four, (&out, 5)).unwrap();
    assert_eq!(builds(shim, prepare), 1);
    assert_eq!(builds(shim, || run(four, 5, 4)), 0);
    assert_eq!(frozen(&program, "strided"), ["count", "get_local_size(0)"]);

    let sweep = || (6..20).for_each(|count| run(four, count, 4));
    assert_eq!(builds(shim, sweep), 4);
    assert_eq!(frozen(&program, "strided"), ["get_local_size(0)"]);
    let line = "count (given by the launch): by value, because it kept changing";
    assert_says(&program, "strided", line);

    assert_eq!(builds(shim, || run(Grid::groups(1, 2), 7, 2)), 1);
    // Where the driver chooses the size, the launch has none compiled in.
    let mixed = || {
        run(Grid::new(1), 3, 1);
        run(four, 3, 4);
    };
    assert_eq!(builds(shim, mixed), 0);
}
