//! Copies to and from symbols.

use support::*;
use symbols_runtime::{DeviceType, ErrorKind, Float16, Runtime, Symbol, device_symbol};

use crate::conformance::ROW;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Settings {
    mode: u8,
    gain: f32,
    counts: [i32; 2],
}

#[device_symbol(constant)]
static OTHER: [i32; 4] = [9; 4];
#[device_symbol]
static MATRIX: [[i32; 2]; 3];
#[device_symbol(name = "settings")]
static SETTINGS: Settings = Settings {
    mode: 1,
    gain: 0.5,
    counts: [0, 0],
};

#[test]
fn copies_need_no_program() {
    let rt = runtime();
    assert_eq!(rt.memcpy_from_symbol(&OTHER).unwrap(), [9; 4]);
    rt.memcpy_to_symbol_at(&ROW, 1, &[20, 30]).unwrap();
    let mut tail = [0; 3];
    rt.memcpy_from_symbol_into(&ROW, 1, &mut tail).unwrap();
    assert_eq!(tail, [20, 30, 4]);
    rt.memcpy_to_symbol_at(&MATRIX, 2, &[[5, 6]]).unwrap();
    rt.memcpy_to_symbol_at(&MATRIX.at(0).unwrap(), 1, &[7])
        .unwrap();
    assert_eq!(
        rt.memcpy_from_symbol_to_vec(&MATRIX).unwrap(),
        [[0, 7], [0, 0], [5, 6]]
    );
    assert_eq!(
        [
            rt.symbol_size(&MATRIX).unwrap(),
            rt.symbol_size(&SETTINGS).unwrap()
        ],
        [24, 16]
    );
}

#[test]
fn handles_to_parts_have_bounds_of_their_own() {
    let rt = runtime();
    assert_error(ROW.at(4), ErrorKind::OutOfBounds, &["`ROW`"]);
    assert_error(
        ROW.slice(2..=usize::MAX),
        ErrorKind::OutOfBounds,
        &["`ROW`"],
    );
    assert_error(
        rt.memcpy_to_symbol(&ROW.slice(1..).unwrap(), &[0; 2]),
        ErrorKind::OutOfBounds,
        &["`ROW[1..]` has 3"],
    );
    assert_error(
        rt.memcpy_to_symbol_at(&SETTINGS.counts, 1, &[0; 2]),
        ErrorKind::OutOfBounds,
        &["`settings.counts`"],
    );
    assert_eq!(rt.memcpy_from_symbol(&ROW).unwrap(), [1, 2, 3, 4]);
}

#[test]
fn writing_fields_keeps_what_a_kernel_put_between_them() {
    let rt = runtime();
    let program = rt
        .build("kernel void k() { settings.gain *= 2; settings.counts[0] += settings.mode; }")
        .unwrap();
    launch(&program, "k", 1, ());
    rt.memcpy_to_symbol(&SETTINGS.mode, &10).unwrap();
    rt.memcpy_to_symbol_at(&SETTINGS.counts, 1, &[77]).unwrap();
    launch(&program, "k", 1, ());
    assert_eq!(rt.memcpy_from_symbol(&SETTINGS.gain).unwrap(), 2.0);
    assert_eq!(
        rt.memcpy_from_symbol(&SETTINGS).unwrap(),
        Settings {
            mode: 10,
            gain: 2.0,
            counts: [11, 77]
        }
    );
}

#[test]
fn values_survive_builds_and_belong_to_one_runtime() {
    let (rt, other) = (runtime(), runtime());
    let source = "kernel void k(global int *out) { *out = ++ROW[0]; }";
    assert_eq!(
        [
            ints(&rt, source, 1),
            ints(&rt, source, 1),
            ints(&other, source, 1)
        ],
        [[2], [3], [2]]
    );
    rt.memcpy_to_symbol(&OTHER, &[0; 4]).unwrap();
    rt.reset().unwrap();
    assert_eq!(
        ints(
            &rt,
            "kernel void k(global int *out) { *out = ROW[0] + OTHER[3]; }",
            1
        ),
        [10]
    );
    assert_eq!(other.memcpy_from_symbol(&ROW).unwrap(), [2, 2, 3, 4]);
}

#[test]
fn memset_sets_bytes() {
    let rt = runtime();
    rt.memset_symbol(&ROW.slice(1..3).unwrap(), 1).unwrap();
    assert_eq!(
        ints(
            &rt,
            "kernel void k(global int *out) { vstore4(vload4(0, ROW), 0, out); }",
            4
        ),
        [1, 0x0101_0101, 0x0101_0101, 4]
    );
}

#[test]
fn copies_on_the_device() {
    let rt = runtime();
    let buffer = rt.upload(&[10, 11, 12, 13, 14, 15]).unwrap();
    rt.memcpy_buffer_to_symbol(&OTHER, &buffer, 2).unwrap();
    rt.memcpy_to_symbol_at(&OTHER, 0, &[-1]).unwrap();
    rt.memcpy_symbol_to_buffer(&buffer, 1, &ROW).unwrap();
    rt.memcpy_symbol_to_symbol(&ROW, &OTHER).unwrap();
    rt.memcpy_symbol_to_symbol(&ROW.slice(1..).unwrap(), &ROW.slice(..3).unwrap())
        .unwrap();
    assert_eq!(rt.download(&buffer).unwrap(), [10, 1, 2, 3, 4, 15]);
    assert_eq!(rt.memcpy_from_symbol(&ROW).unwrap(), [-1, -1, 13, 14]);

    assert_error(
        rt.memcpy_buffer_to_symbol(&ROW, &buffer, 3),
        ErrorKind::OutOfBounds,
        &["`ROW`", "has 6"],
    );
    assert_error(
        rt.memcpy_symbol_to_buffer(&buffer, 3, &ROW),
        ErrorKind::OutOfBounds,
        &["`ROW`", "has 6"],
    );
    assert_error(
        rt.memcpy_symbol_to_symbol(&ROW, &SETTINGS.counts),
        ErrorKind::OutOfBounds,
        &["`ROW` has 4", "given 2"],
    );
    assert_error(
        runtime().memcpy_buffer_to_symbol(&ROW, &buffer, 0),
        ErrorKind::InvalidArgument,
        &["another runtime"],
    );
}

#[test]
fn buffers_can_be_empty_large_or_partly_copied() {
    let rt = runtime();
    assert_eq!(rt.download(&rt.upload::<f32>(&[]).unwrap()).unwrap(), []);
    let buffer = rt.zeros::<u32>(100_000).unwrap();
    let data: Vec<u32> = (0..99_998).collect();
    rt.upload_at(&buffer, 1, &data).unwrap();
    assert_eq!(
        rt.download(&buffer).unwrap(),
        [&[0], &data[..], &[0]].concat()
    );
    rt.memcpy_buffer_to_buffer(&buffer, 0, &buffer, 2..5)
        .unwrap();
    assert_eq!(rt.download(&buffer).unwrap()[..5], [1, 2, 3, 2, 3]);
    assert_error(
        rt.memcpy_buffer_to_buffer(&buffer, 100_000, &buffer, 0..1),
        ErrorKind::OutOfBounds,
        &["not bytes"],
    );
    rt.memset_buffer(&buffer, 0xff).unwrap();
    assert!(rt.download(&buffer).unwrap() == vec![u32::MAX; 100_000]);
    assert_error(
        rt.upload_at(&buffer, 3, &data),
        ErrorKind::OutOfBounds,
        &["has 100000"],
    );
    assert_error(
        rt.zeros::<u32>(usize::MAX / 8),
        ErrorKind::DeviceLimit,
        &["one allocation"],
    );
    assert_error(
        rt.zeros::<u32>(usize::MAX),
        ErrorKind::DeviceLimit,
        &["larger"],
    );
    assert_error(
        buffer.cast::<[u8; 7]>(),
        ErrorKind::OutOfBounds,
        &["400000"],
    );
}

#[test]
fn each_launch_sees_its_own_write_when_the_host_runs_far_ahead() {
    let (rt, steps) = (runtime(), 20_000);
    let (program, seen) = (
        rt.build("kernel void k(global int *seen) { seen[ROW[0]] = ROW[0] + OTHER[3]; }")
            .unwrap(),
        rt.zeros::<i32>(steps).unwrap(),
    );
    for step in 0..steps as i32 {
        rt.memcpy_to_symbol_at(&ROW, 0, &[step]).unwrap();
        rt.memcpy_to_symbol_at(&OTHER, 3, &[2 * step]).unwrap();
        launch(&program, "k", 1, &seen);
    }
    assert!(
        rt.download(&seen)
            .unwrap()
            .into_iter()
            .eq((0..steps as i32).map(|step| 3 * step))
    );
}

#[test]
fn the_largest_value_that_can_be_read_fits_a_threads_stack() {
    #[device_symbol]
    static MEBIBYTE: [u8; 1 << 20] = [7; 1 << 20];
    #[device_symbol]
    static HALF_OF_IT: [u32; 128 << 10] = [9; 128 << 10];
    #[device_symbol]
    static LARGEST_SMALL: [u8; 64 << 10];

    let rt = runtime();
    let on_a_thread = |read: &(dyn Fn() -> bool + Sync)| {
        let thread = std::thread::Builder::new().stack_size(2_000_000);
        std::thread::scope(|scope| thread.spawn_scoped(scope, read).unwrap().join().unwrap())
    };
    assert!(on_a_thread(
        &|| matches!(&rt.memcpy_from_symbol(&MEBIBYTE), Ok(bytes) if bytes.iter().all(|&byte| byte == 7))
    ));
    assert!(on_a_thread(&|| rt
        .memcpy_from_symbol(&HALF_OF_IT)
        .unwrap()
        .iter()
        .all(|&word| word == 9)));
    assert!(on_a_thread(&|| rt
        .memcpy_from_symbol(&LARGEST_SMALL)
        .unwrap()
        .iter()
        .all(|&byte| byte == 0)));
}

#[test]
fn a_large_value_of_any_layout_is_read_without_starting_a_thread() {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
    #[repr(C)]
    struct Switch {
        level: u8,
        is_on: bool,
    }
    const ON: Switch = Switch {
        level: 0,
        is_on: true,
    };
    const WIDE: Float16 = Float16::splat(1.5);

    // A `Result` of each has another layout: a tag of its own, padding behind that, and a tag that hides in a `bool`.
    #[device_symbol]
    static ODD_BYTES: [u8; 70_001] = [3; 70_001];
    #[device_symbol]
    static WIDE_VECTORS: [Float16; 1100] = [WIDE; 1100];
    #[device_symbol]
    static EVEN_SWITCHES: [Switch; 36_000] = [ON; 36_000];
    #[device_symbol]
    static ODD_SWITCHES: [Switch; 36_001] = [ON; 36_001];

    fn assert_reads<T: DeviceType + PartialEq, const N: usize>(
        rt: &Runtime,
        symbol: &Symbol<[T; N]>,
        element: T,
    ) {
        let value = rt.memcpy_from_symbol(symbol).unwrap();
        assert!(value.iter().all(|it| *it == element), "{}", symbol.name());
    }

    // Rust numbers its threads in turn, so the test needs a process to itself.
    if !in_child_process(&[]) {
        return;
    }
    let start_thread = || -> u64 {
        let id = std::thread::spawn(|| {}).thread().id();
        let number = format!("{id:?}").replace(|c: char| !c.is_ascii_digit(), "");
        number.parse().unwrap()
    };
    let rt = runtime();
    let before = start_thread();
    assert_reads(&rt, &ODD_BYTES, 3);
    assert_reads(&rt, &WIDE_VECTORS, WIDE);
    assert_reads(&rt, &EVEN_SWITCHES, ON);
    assert_reads(&rt, &ODD_SWITCHES, ON);
    assert_eq!(start_thread(), before + 1);
}

#[test]
fn a_refused_read_leaves_the_slice_as_it_was() {
    #[device_symbol]
    static BOTH_SETTINGS: [Settings; 2];

    // The struct has padding, which has to be given a value before bytes can be read into it.
    let (rt, before) = (
        runtime(),
        [Settings {
            mode: 3,
            gain: 1.5,
            counts: [4, 5],
        }; 2],
    );
    let (mut out, buffer) = (before, rt.zeros::<Settings>(2).unwrap());
    assert_error(
        rt.memcpy_from_symbol_into(&BOTH_SETTINGS, 1, &mut out),
        ErrorKind::OutOfBounds,
        &["`BOTH_SETTINGS`"],
    );
    let gate = Gate::failing(&rt);
    rt.wait_for(&[&gate.1]).unwrap();
    drop(gate);
    assert_error(
        rt.download_into(&buffer, 0, &mut out),
        ErrorKind::Driver,
        &["waited for"],
    );
    assert_eq!(out, before);
    rt.memcpy_from_symbol_into(&BOTH_SETTINGS, 0, &mut out)
        .unwrap();
    assert_eq!(
        out,
        [Settings {
            mode: 0,
            gain: 0.0,
            counts: [0, 0]
        }; 2]
    );
}
