//! Memory that only kernels see.

use support::*;
use symbols_runtime::__private::pretend;
use symbols_runtime::ErrorKind::{DeviceLimit, InvalidArgument};
use symbols_runtime::{Grid, PerGroup, PerItem, device_symbol};

#[device_symbol(scratch)]
static NOTES: [i32; 4];
#[device_symbol(scratch)]
static SIZED: [i32];
#[device_symbol(scratch)]
static WORK: PerGroup<[i32; 100_000]>;
#[device_symbol]
static OWN: PerItem<[[i32; 3]; 2]>;
#[device_symbol]
static COUNTER: PerItem<i32>;

const INDEX: &str = "
    #define ALONG(d) (get_global_id(d) - get_global_offset(d))
    #define ME (ALONG(0) + get_global_size(0) * (ALONG(1) + get_global_size(1) * ALONG(2)))\n";

fn grids() -> [(Grid, usize); 3] {
    [
        (Grid::new(8).local(4).offset(3), 8),
        (Grid::new([4, 6]).local([2, 2]).offset([1, 100]), 24),
        (Grid::new([2, 2, 4]).local([1, 2, 2]).offset([5, 0, 2]), 16),
    ]
}

#[test]
fn scratch_carries_between_kernels_but_never_to_the_host() {
    let rt = runtime();
    let source = "kernel void k(global int *out) { *out = ++NOTES[3] + (SIZED[symbol_len(SIZED) - 1] += 10); }";
    rt.resize_symbol(&SIZED, 50).unwrap();
    assert_eq!([ints(&rt, source, 1), ints(&rt, source, 1)], [[11], [22]]);
    assert_error(
        rt.memcpy_from_symbol(&NOTES),
        InvalidArgument,
        &["`NOTES`", "scratch"],
    );
    assert_error(
        rt.memcpy_to_symbol(&SIZED, &[1]),
        InvalidArgument,
        &["`SIZED`", "scratch"],
    );
    rt.memset_symbol(&NOTES, 0).unwrap();
    assert_eq!(ints(&rt, source, 1), [31]);
}

#[test]
fn each_group_has_its_own() {
    let rt = runtime();
    let source = "size_t mine(void) { return 99999 - get_local_id(0) - 4 * get_local_id(1) - 16 * get_local_id(2); }
        kernel void put() { WORK[mine()] = ME; }
        kernel void get(global int *out) { out[ME] = WORK[mine()] + sizeof WORK - 400000; }";
    let program = rt.build(&[INDEX, source].concat()).unwrap();
    assert_error(
        try_launch(&program, "put", 8, ()),
        InvalidArgument,
        &["`put`", "`WORK`", "local size"],
    );
    assert_error(
        try_launch(&program, "put", Grid::new(1 << 30).local(1), ()),
        DeviceLimit,
        &["`put`", "`WORK`", "allocation"],
    );
    for (grid, items) in grids() {
        let out = rt.zeros::<i32>(items).unwrap();
        launch(&program, "put", grid, ());
        launch(&program, "get", grid, &out);
        assert!(
            rt.download(&out).unwrap().into_iter().eq(0..items as i32),
            "{grid:?}"
        );
    }
}

/// One program only subscripts the array, and the other takes a pointer into it, so on a GPU they lay it out
/// differently.
#[test]
fn each_item_has_its_own_in_either_layout() {
    let subscripts =
        "kernel void put() { COUNTER = ME; for (int i = 0; i < 6; i++) OWN[i / 3][i % 3] = 10 * COUNTER + i; }
        kernel void get(global int *out) { out[ME] = OWN[1][OWN[0][2] % 10] + symbol_len(OWN[0]); }";
    let pointers =
        "void add(global int *row) { row[2] += 1000; } kernel void change() { add(OWN[1]); }";
    for is_gpu in [false, true] {
        let rt = pretend(runtime().device(), |device| device.is_gpu = is_gpu).unwrap();
        let (first, second) = (
            rt.build(&[INDEX, subscripts].concat()).unwrap(),
            rt.build(pointers).unwrap(),
        );
        assert_eq!(
            first.expanded_source().contains("items() * ("),
            is_gpu && is_optimizing()
        );
        for (grid, items) in grids() {
            let out = rt.zeros::<i32>(items).unwrap();
            launch(&first, "put", grid, ());
            launch(&second, "change", grid, ());
            launch(&first, "get", grid, &out);
            assert!(
                rt.download(&out)
                    .unwrap()
                    .into_iter()
                    .eq((0..items as i32).map(|me| 10 * me + 1008)),
                "{grid:?}"
            );
        }
    }
}

#[device_symbol]
static ITEM_STACK: PerItem<[i32]>;
#[device_symbol]
static GROUP_TALLIES: PerGroup<[i32]>;

#[test]
fn scratch_memory_can_be_sized_at_run_time() {
    let rt = runtime();
    let source = "
        kernel void k(global int *out) {
            int id = get_global_id(0), sum = 0;
            for (int i = 0; i < symbol_len(ITEM_STACK); i++) ITEM_STACK[i] = id + i;
            GROUP_TALLIES[symbol_len(GROUP_TALLIES) - 1 - get_local_id(0)] = 100 * id;
            barrier(CLK_GLOBAL_MEM_FENCE);
            for (int i = 0; i < symbol_len(ITEM_STACK); i++) sum += ITEM_STACK[i];
            out[id] = sum + GROUP_TALLIES[symbol_len(GROUP_TALLIES) - 2];
        }";
    let (program, out) = (rt.build(source).unwrap(), rt.zeros::<i32>(4).unwrap());
    assert_error(
        try_launch(&program, "k", Grid::new(4).local(2), &out),
        symbols_runtime::ErrorKind::Unbound,
        &["resize_symbol"],
    );
    for (length, expected) in [(2, [101, 103, 305, 307]), (5, [110, 115, 320, 325])] {
        rt.resize_symbol(&ITEM_STACK, length).unwrap();
        rt.resize_symbol(&GROUP_TALLIES, length).unwrap();
        launch(&program, "k", Grid::new(4).local(2), &out);
        assert_eq!(rt.download(&out).unwrap(), expected);
    }
}
