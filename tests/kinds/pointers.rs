//! Pointers in symbols, structs and buffers, and as arguments.

use support::*;
use symbols_runtime::ErrorKind::{DeviceLimit, InvalidArgument};
use symbols_runtime::{
    Buffer, DeviceType, Grid, Passing, PerGroup, PerItem, Ptr, Ragged, Runtime, device_symbol,
};

#[derive(Clone, Copy, Debug, DeviceType, PartialEq)]
#[repr(C)]
struct Strip {
    data: Ptr<i32>,
    length: i32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct ChainLink {
    value: i32,
    next: Ptr<ChainLink>,
}

#[device_symbol]
static AIM: Ptr<i32>;
#[device_symbol(constant)]
static FIXED_AIM: Ptr<i32>;
#[device_symbol]
static AIMS: [Ptr<i32>; 3];
#[device_symbol]
static AIM_AT_AIM: Ptr<Ptr<i32>>;
#[device_symbol]
static ONE_STRIP: Strip;
#[device_symbol]
static STRIPS: [Strip];
#[device_symbol]
static CHAIN: Ptr<ChainLink>;
#[device_symbol]
static AIMED_SMALL: [i32; 4] = [1, 2, 3, 4];
#[device_symbol]
static AIMED_LARGE: [i32; 20_000] = [9; 20_000];
#[device_symbol]
static AIMED_SLICE: [i32];
#[device_symbol]
static AIMED_BUFFER: Buffer<i32>;
#[device_symbol(constant)]
static AIMED_CONSTANT: i32 = 5;

fn strip(buffer: &Buffer<i32>) -> Strip {
    Strip {
        data: buffer.ptr().unwrap(),
        length: buffer.len() as i32,
    }
}

const INCREMENT: &str = "kernel void k(global int *out) { *out = ++*AIM; }";

#[test]
fn the_host_sets_pointers_of_every_form() {
    let rt = runtime();
    let (a, b) = (rt.upload(&[10, 11, 12]).unwrap(), rt.upload(&[20]).unwrap());
    rt.memcpy_to_symbol(&AIM, &a.ptr().unwrap().offset(2))
        .unwrap();
    rt.memcpy_to_symbol(&FIXED_AIM, &b.ptr().unwrap()).unwrap();
    rt.memcpy_to_symbol(
        &AIMS,
        &[
            Ptr::null(),
            a.ptr().unwrap().offset(-1),
            a.slice(1..).unwrap().ptr().unwrap(),
        ],
    )
    .unwrap();
    rt.memcpy_to_symbol(
        &AIM_AT_AIM,
        &rt.symbol_address(&AIMS.at(2).unwrap()).unwrap(),
    )
    .unwrap();
    rt.memcpy_to_symbol(&ONE_STRIP, &strip(&a)).unwrap();
    let source = "
        int sum(Strip strip) { int total = 0; for (int *p = strip.data; p < strip.data + strip.length; p++) total += *p; return total; }
        kernel void k(global int *out) {
            out[0] = *AIM; out[1] = ++*FIXED_AIM; out[2] = !AIMS[0]; out[3] = AIMS[1][1]; out[4] = **AIM_AT_AIM;
            out[5] = sum(ONE_STRIP); out[6] = AIM - AIMS[2]; AIMS[0] = AIM--;
        }";
    assert_eq!(ints(&rt, source, 7), [12, 21, 1, 10, 11, 33, 1]);
    assert_eq!(rt.download(&b).unwrap(), [21]);
    assert_eq!(
        rt.memcpy_from_symbol(&AIMS).unwrap()[0],
        a.ptr().unwrap().offset(2)
    );
    assert_eq!(
        rt.memcpy_from_symbol(&AIM).unwrap(),
        a.ptr().unwrap().offset(1)
    );
}

#[test]
fn a_write_through_a_pointer_is_seen_by_every_reader_of_a_symbol() {
    let rt = runtime();
    rt.memcpy_to_symbol(&AIMED_SLICE, &[7][..]).unwrap();
    let increment = rt.build(INCREMENT).unwrap();
    let reader = rt.build("__device__ int own = 30; kernel void k(global int *out) {
        out[0] = AIMED_SMALL[0]; out[1] = AIMED_LARGE[0]; out[2] = AIMED_SLICE[0]; out[3] = AIMED_CONSTANT; out[4] = own; }").unwrap();
    assert_eq!(output::<i32>(&rt, &reader, "k", 5), [1, 9, 7, 5, 30]);
    let firsts = [
        AIMED_SMALL.at(0),
        AIMED_LARGE.at(0),
        AIMED_SLICE.at(0),
        AIMED_CONSTANT.at(0),
        reader.symbol("own"),
    ]
    .map(Result::unwrap);
    for (first, value) in firsts.iter().zip(100..) {
        rt.memcpy_to_symbol(&AIM, &rt.symbol_address(first).unwrap())
            .unwrap();
        rt.memcpy_to_symbol(first, &value).unwrap();
        assert_eq!(
            output::<i32>(&rt, &increment, "k", 1),
            [value + 1],
            "{first:?}"
        );
        assert_eq!(
            rt.memcpy_from_symbol(first).unwrap(),
            value + 1,
            "{first:?}"
        );
        launch(&increment, "k", 1, &rt.zeros::<i32>(1).unwrap());
    }
    assert_eq!(
        output::<i32>(&rt, &reader, "k", 5),
        [102, 103, 104, 105, 106]
    );
}

#[test]
fn a_kernel_that_writes_through_pointers_takes_nothing_by_value() {
    let rt = runtime();
    let program = rt
        .build(
            "kernel void writes(global int *out) { *AIM = 8; *out = AIMED_CONSTANT; }
        kernel void reads(global int *out) { *out = *AIM + AIMED_CONSTANT; }",
        )
        .unwrap();
    rt.memcpy_to_symbol(&AIM, &rt.symbol_address(&AIMED_CONSTANT).unwrap())
        .unwrap();
    assert_eq!(
        ["reads", "writes", "reads"].map(|name| output::<i32>(&rt, &program, name, 1)[0]),
        [10, 8, 16]
    );
    let is_by_value = |name| {
        program
            .kernel(name)
            .unwrap()
            .symbol_uses()
            .iter()
            .any(|it| it.passing == Passing::Value)
    };
    assert_eq!(
        (is_by_value("writes"), is_by_value("reads")),
        (false, is_optimizing())
    );
}

#[test]
fn a_kernel_stores_whatever_it_is_given_or_names() {
    let rt = runtime();
    let (buffer, bound) = (rt.upload(&[40, 50]).unwrap(), rt.upload(&[60, 70]).unwrap());
    rt.bind(&AIMED_BUFFER, &bound.slice(1..).unwrap()).unwrap();
    let program = rt.build("kernel void given(global int *p) { AIM = p; }
        kernel void named(int which) { AIM = which == 0 ? AIMED_SMALL + 3 : which == 1 ? AIMED_LARGE + 7 : AIMED_BUFFER; }").unwrap();
    let increment = rt.build(INCREMENT).unwrap();
    let next = || output::<i32>(&rt, &increment, "k", 1)[0];
    launch(&program, "given", 1, &buffer.slice(1..).unwrap());
    assert_eq!(
        (next(), rt.memcpy_from_symbol(&AIM).unwrap()),
        (51, buffer.ptr().unwrap().offset(1))
    );
    launch(&program, "given", 1, &AIMED_SMALL);
    assert_eq!(next(), 2);
    launch(&program, "given", 1, buffer.ptr().unwrap());
    assert_eq!(next(), 41);
    for (which, value) in [(0, 5), (1, 10), (2, 71)] {
        launch(&program, "named", 1, which);
        assert_eq!(next(), value);
    }
    assert_eq!(
        [&buffer, &bound].map(|it| rt.download(it).unwrap()),
        [[41, 51], [60, 71]]
    );
    assert_eq!(rt.memcpy_from_symbol(&AIMED_SMALL).unwrap(), [2, 2, 3, 5]);
}

#[test]
fn arguments_hold_pointers() {
    let rt = runtime();
    let (a, b) = (rt.upload(&[1, 2]).unwrap(), rt.upload(&[30]).unwrap());
    let source = "
        typedef struct { const int *start; int count; } Own;
        kernel void k(Strip one, global Own *many, int **rows, const Own last, global int *out) {
            out[0] = one.data[1]; out[1] = many[1].start[0]; out[2] = rows[1][0]; out[3] = last.start[last.count - 1];
            rows[0] = one.data + 1;
        }";
    let (strips, rows) = (
        rt.upload(&[strip(&a), strip(&b)]).unwrap(),
        rt.upload(&[Ptr::null(), a.ptr().unwrap()]).unwrap(),
    );
    for mode in MODES {
        let (program, out) = (
            rt.program(source).options(mode.options).build().unwrap(),
            rt.zeros::<i32>(4).unwrap(),
        );
        launch(
            &program,
            "k",
            1,
            (strip(&a), &strips, &rows, strip(&b), &out),
        );
        assert_eq!(rt.download(&out).unwrap(), [2, 30, 1, 30]);
        assert_eq!(rt.download(&rows).unwrap()[0], a.ptr().unwrap().offset(1));
        assert_eq!(program.warnings(), []);
    }
}

#[test]
fn a_struct_can_point_to_its_own_kind() {
    let rt = runtime();
    let links = rt.zeros::<ChainLink>(2).unwrap();
    let last = rt
        .upload(&[ChainLink {
            value: 3,
            next: Ptr::null(),
        }])
        .unwrap();
    let chain = [
        (1, links.ptr().unwrap().offset(1)),
        (2, last.ptr().unwrap()),
    ];
    rt.upload_at(
        &links,
        0,
        &chain.map(|(value, next)| ChainLink { value, next }),
    )
    .unwrap();
    rt.memcpy_to_symbol(&CHAIN, &links.ptr().unwrap()).unwrap();
    let walk = "kernel void k(global int *out) { for (ChainLink *at = CHAIN; at; at = at->next) *out = *out * 10 + at->value; }";
    assert_eq!(ints(&rt, walk, 1), [123]);
    let own = "typedef struct ChainLink { int value; struct ChainLink *next; } ChainLink;";
    assert_eq!(ints(&rt, &format!("{own} {walk}"), 1), [123]);
}

#[test]
fn the_sources_pointers_have_handles_and_outlive_a_reset() {
    let rt = runtime();
    let program = rt
        .build(
            "typedef struct { int *at; int count; } Span; __device__ int cells[2] = { 1, 2 };
        __constant__ Span span = { cells + 1, 1 }; __device__ int *large = AIMED_LARGE + 5;
        kernel void k(global int *out) { out[0] = ++*span.at; out[1] = ++*large; out[2] = AIM ? ++*AIM : 0; }",
        )
        .unwrap();
    let (span, cells) = (
        program.symbol::<Strip>("span").unwrap(),
        program.symbol::<[i32]>("cells").unwrap(),
    );
    let address = rt.symbol_address(&cells).unwrap();
    assert_eq!(
        rt.memcpy_from_symbol(&span).unwrap(),
        Strip {
            data: address.offset(1),
            length: 1
        }
    );
    assert_error(
        program.symbol::<Ptr<f32>>("large"),
        InvalidArgument,
        &["`Ptr<i32>`", "`Ptr<f32>`"],
    );
    assert_eq!(output::<i32>(&rt, &program, "k", 3), [3, 10, 0]);
    rt.reset().unwrap();
    rt.memcpy_to_symbol(&AIM, &address).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 3), [3, 10, 2]);
    assert_eq!(rt.memcpy_from_symbol(&cells).unwrap(), [2, 3]);
}

#[test]
fn structs_point_to_two_thousand_buffers() {
    let rt = runtime();
    let program =
        rt.build("kernel void k() { Strip own = STRIPS[get_global_id(0)]; own.data[own.length - 1] += 1; }").unwrap();
    let mut buffers = Vec::new();
    // The second round makes their region grow.
    for round in 0..2 {
        buffers.extend(
            (0..1000).map(|index| rt.upload(&vec![index; 1 + round * index as usize]).unwrap()),
        );
        rt.memcpy_to_symbol(&STRIPS, &buffers.iter().map(strip).collect::<Vec<_>>())
            .unwrap();
        launch(&program, "k", buffers.len(), ());
    }
    for (index, buffer) in (0..).zip(&buffers) {
        assert_eq!(
            rt.download(buffer).unwrap().last(),
            Some(&(index % 1000 + 2 - index / 1000))
        );
    }
}

#[test]
fn freed_memory_is_used_again() {
    let rt = runtime();
    let (program, kept) = (rt.build(INCREMENT).unwrap(), rt.zeros::<i32>(1).unwrap());
    let mut addresses = std::collections::HashSet::from([kept.ptr().unwrap()]);
    for round in 0..100 {
        let buffer = rt.upload(&vec![round; 100_000]).unwrap();
        addresses.insert(buffer.ptr().unwrap());
        rt.memcpy_to_symbol(&AIM, &buffer.ptr().unwrap()).unwrap();
        launch(&program, "k", 1, &kept);
        assert_eq!(rt.download(&kept).unwrap(), [round + 1]);
    }
    assert!(addresses.len() < 10, "{addresses:?}");
}

#[test]
fn an_argument_that_leads_nowhere_is_refused() {
    let rt = runtime();
    let program = rt
        .build("kernel void k(global int *p, global int *out) { *out = p ? p[-1] : -1; }")
        .unwrap();
    let (buffer, out, other) = (
        rt.upload(&[3, 4]).unwrap(),
        rt.zeros::<i32>(1).unwrap(),
        runtime(),
    );
    let (start, foreign) = (buffer.ptr().unwrap(), other.zeros::<i32>(2).unwrap());
    for (pointer, value) in [
        (start.offset(1), 3),
        (start.offset(2), 4),
        (Ptr::null(), -1),
    ] {
        launch(&program, "k", 1, (pointer, &out));
        assert_eq!(rt.download(&out).unwrap(), [value]);
    }
    let dropped = rt.zeros::<i32>(2).unwrap().ptr().unwrap();
    let between = rt.symbol_address(&AIMED_SMALL).unwrap().offset(5);
    for pointer in [
        dropped,
        start.offset(3),
        start.offset(-1),
        foreign.ptr().unwrap(),
        Ptr::null().offset(1),
        between,
    ] {
        assert_error(
            try_launch(&program, "k", 1, (pointer, &out)),
            InvalidArgument,
            &["argument 1", "no live memory"],
        );
    }
    assert_error(
        try_launch(&program, "k", 1, (start.cast::<f32>(), &out)),
        InvalidArgument,
        &["`Ptr<f32>`"],
    );
}

#[test]
fn a_symbol_is_an_argument_although_the_kernel_also_names_it() {
    let rt = runtime();
    let program = rt.build("kernel void k(global int *p, global int *out) {
        AIMED_SMALL[1] = 0; AIMED_LARGE[0] = 0; *p = 7; out[0] = AIMED_SMALL[1]; out[1] = AIMED_LARGE[0]; out[2] = AIMED_CONSTANT; }").unwrap();
    let out = rt.zeros::<i32>(3).unwrap();
    launch(&program, "k", 1, (&AIMED_LARGE, &out));
    assert_eq!(rt.download(&out).unwrap(), [0, 7, 5]);
    launch(&program, "k", 1, (&AIMED_SMALL.slice(1..).unwrap(), &out));
    assert_eq!(rt.download(&out).unwrap(), [7, 0, 5]);
    launch(
        &program,
        "k",
        1,
        (rt.symbol_address(&AIMED_SMALL).unwrap().offset(2), &out),
    );
    assert_eq!(rt.memcpy_from_symbol(&AIMED_SMALL).unwrap(), [1, 0, 7, 4]);
    if is_optimizing() {
        assert_error(
            try_launch(&program, "k", 1, (&AIMED_CONSTANT, &out)),
            InvalidArgument,
            &["`AIMED_CONSTANT`", "`const`"],
        );
    }
}

#[test]
fn pointers_are_refused_where_the_kernel_would_take_them_for_addresses() {
    let rt = runtime();
    let program = rt
        .build("kernel void k(global void *rows) { **(global int *global *)rows = 1; }")
        .unwrap();
    let rows = rt.upload(&[Ptr::<i32>::null()]).unwrap();
    assert_error(
        try_launch(&program, "k", 1, &rows),
        InvalidArgument,
        &["does not follow stored pointers"],
    );
}

#[test]
fn a_shared_buffer_stays_where_it_is_and_takes_a_region() {
    let rt = runtime();
    let (program, out) = (rt.build(INCREMENT).unwrap(), rt.zeros::<i32>(1).unwrap());
    let share = |value| {
        let buffer = rt.upload(&[value]).unwrap();
        (buffer.to_opencl3().unwrap(), buffer)
    };
    let mut shared: Vec<_> = (0..7).map(share).collect();
    for (value, (theirs, ours)) in (1..).zip(&shared) {
        rt.memcpy_to_symbol(&AIM, &ours.ptr().unwrap()).unwrap();
        launch(&program, "k", 1, &out);
        assert_eq!(read_with_opencl3(&rt, theirs), value);
    }
    assert_error(share(0).1.ptr(), DeviceLimit, &["7 regions", "opencl3"]);
    shared.pop();
    out.ptr().unwrap();
}

#[test]
fn a_buffer_can_be_shared_after_its_address_was_taken() {
    let rt = runtime();
    let (program, out) = (rt.build(INCREMENT).unwrap(), rt.zeros::<i32>(1).unwrap());
    let buffer = rt.upload(&[4]).unwrap();
    rt.memcpy_to_symbol(&AIM, &buffer.ptr().unwrap()).unwrap();
    let (theirs, more) = (
        buffer.to_opencl3().unwrap(),
        rt.zeros::<i32>(1 << 20).unwrap(),
    );
    more.ptr().unwrap();
    launch(&program, "k", 1, &out);
    assert_eq!(read_with_opencl3(&rt, &theirs), 5);
}

fn read_with_opencl3(rt: &Runtime, buffer: &opencl3::memory::Buffer<i32>) -> i32 {
    let mut value = [0];
    rt.synchronize().unwrap();
    // SAFETY: the read blocks, and nothing else uses the buffer meanwhile.
    unsafe {
        rt.opencl3_queue()
            .unwrap()
            .enqueue_read_buffer(buffer, 1, 0, &mut value, &[])
    }
    .unwrap();
    value[0]
}

#[test]
fn a_pointer_that_is_moved_far_never_comes_to_other_memory() {
    let rt = runtime();
    let (kernel, buffer) = (
        rt.build("kernel void k(global int *a) { *a = 1; }")
            .unwrap()
            .kernel("k")
            .unwrap(),
        rt.upload(&[0]).unwrap(),
    );
    for elements in [1 << 38, 1 << 40, 1 << 62, -1 << 38, isize::MIN] {
        // SAFETY: nothing is launched.
        let launched = unsafe { kernel.launch(1, buffer.ptr().unwrap().offset(elements)) };
        assert_error(launched, InvalidArgument, &["no live memory"]);
    }
}

#[test]
fn the_end_of_a_symbol_that_is_passed_by_value_cannot_be_written_through() {
    let rt = runtime();
    let source = "kernel void k(global int *end) { end[-1] += AIMED_CONSTANT; }";
    let kernel = rt
        .program(source)
        .passing("AIMED_CONSTANT", Passing::Value)
        .build()
        .unwrap()
        .kernel("k")
        .unwrap();
    if !is_optimizing() {
        skip("nothing is passed by value");
    }
    // SAFETY: nothing is launched.
    let launched =
        unsafe { kernel.launch(1, rt.symbol_address(&AIMED_CONSTANT).unwrap().offset(1)) };
    assert_error(launched, InvalidArgument, &["AIMED_CONSTANT", "a copy"]);
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Corner {
    height: i32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Terrain {
    triangles: Ptr<[Corner; 3]>,
}

#[device_symbol]
static TERRAIN: Terrain;

#[test]
fn a_field_points_to_arrays_of_a_struct_that_nothing_else_holds() {
    let rt = runtime();
    let triangles = rt
        .upload(&[[1, 2, 3], [4, 5, 6]].map(|row| row.map(|height| Corner { height })))
        .unwrap();
    rt.memcpy_to_symbol(&TERRAIN.triangles, &triangles.ptr().unwrap())
        .unwrap();
    assert_eq!(
        ints(
            &rt,
            "kernel void k(global int *out) { *out = TERRAIN.triangles[1][1].height; }",
            1
        ),
        [5]
    );
}

#[device_symbol]
static BOUND_POINTERS: Buffer<Ptr<i32>>;
#[device_symbol]
static CHOSEN_POINTERS: [Buffer<Ptr<i32>>; 2];
#[device_symbol(constant)]
static SIZED_POINTERS: [Ptr<i32>];
#[device_symbol]
static RAGGED_POINTERS: Ragged<Ptr<i32>>;
#[device_symbol(scratch)]
static SCRATCH_POINTER: Ptr<i32>;
#[device_symbol(scratch)]
static GROUP_POINTER: PerGroup<Ptr<i32>>;
#[device_symbol(scratch)]
static ITEM_POINTERS: PerItem<[Ptr<i32>]>;

/// OpenCL C 1.2 does not let a kernel take a pointer to a pointer.
#[test]
fn symbols_with_buffers_of_their_own_hold_pointers() {
    let source = "
        int first(int which) { return *CHOSEN_POINTERS[which][0] + *SIZED_POINTERS[0]; }
        kernel void k(global int *out) {
            SCRATCH_POINTER = BOUND_POINTERS[0] + 1;
            GROUP_POINTER = RAGGED_POINTERS[1][0] + 2;
            ITEM_POINTERS[1] = SIZED_POINTERS[0];
            out[0] = *SCRATCH_POINTER + *GROUP_POINTER + *ITEM_POINTERS[1];
            out[1] = first(get_global_id(0) + 1);
            out[2] = sizeof BOUND_POINTERS[0] + symbol_len(RAGGED_POINTERS[1]);
        }";
    let rt = runtime();
    let (numbers, out) = (
        rt.upload(&[1, 20, 300]).unwrap(),
        rt.zeros::<i32>(3).unwrap(),
    );
    let start = numbers.ptr().unwrap();
    rt.bind(&BOUND_POINTERS, &rt.upload(&[start]).unwrap())
        .unwrap();
    rt.memcpy_to_symbol(
        &CHOSEN_POINTERS,
        &[0, 1].map(|at| rt.upload(&[start.offset(at)]).unwrap()),
    )
    .unwrap();
    rt.memcpy_to_symbol(&SIZED_POINTERS, &[start]).unwrap();
    rt.memcpy_to_symbol(
        &RAGGED_POINTERS,
        &[vec![], vec![start]].into_iter().collect(),
    )
    .unwrap();
    rt.resize_symbol(&ITEM_POINTERS, 2).unwrap();
    for mode in MODES {
        launch(
            &rt.program(source).options(mode.options).build().unwrap(),
            "k",
            Grid::new(1).local(1),
            &out,
        );
        assert_eq!(rt.download(&out).unwrap(), [321, 21, 9]);
    }
}
