//! Checked builds: what they report, and that a bad access is not made.

use std::ptr::null;

use opencl3::memory::ClMem;
use support::*;
use symbols_runtime::ErrorKind::KernelFault;
use symbols_runtime::{
    Buffer, Grid, Image2d, Int4, Kernel, Local, Null, PerItem, Program, Ptr, Ragged, Runtime,
    device_symbol,
};

const CHECK: &str = "-symbols-check";

/// What the elements on either side of a kernel's slice hold.
const FENCE: i32 = -7;

/// Runs each `CASE` of a file of `checks/`. `run` launches one, given a buffer, its line and an index.
fn try_cases(rt: &Runtime, program: &Program, file: &str, run: impl Fn(&Buffer<i32>, i32, i32)) {
    let path = kernel_path("checks").join(file);
    let text = std::fs::read_to_string(&path).unwrap();
    let cases = (1..).zip(text.lines());
    let cases = Vec::from_iter(cases.filter(|(_, case)| case.trim().starts_with("CASE")));
    assert!(cases.len() > 3);
    let whole = rt.zeros::<i32>(12).unwrap();
    let out = whole.slice(4..8).unwrap();
    let mut fenced = [FENCE; 12];
    fenced[4..8].fill(0);
    let table = program.symbol::<[i32; 4]>("table").unwrap();
    for (line, case) in cases {
        let _note = on_failure(case.to_owned());
        let (_, comment) = case.split_once("// ").unwrap();
        let in_helper = comment.split_once(": ");
        let in_helper = in_helper.and_then(|(line, rest)| Some((line.parse().ok()?, rest)));
        let (reported_line, message) = in_helper.unwrap_or((line, comment));
        rt.upload_at(&whole, 0, &fenced).unwrap();
        rt.memcpy_to_symbol(&table, &[0; 4]).unwrap();
        run(&out, line, 4);
        let place = format!("{}:{reported_line}: ", path.display());
        let end = format!("{message}, in the kernel `k`, block [0, 0, 0], thread [0, 0, 0]");
        assert_error(rt.synchronize(), KernelFault, &[&place, &end]);
        assert_eq!(rt.download(&whole).unwrap(), fenced);
        assert_eq!(rt.memcpy_from_symbol(&table).unwrap(), [0; 4]);
        run(&out, line, 3);
        rt.synchronize().unwrap();
    }
    // The host would answer from its own copy.
    launch(program, "neighbours", 1, &out);
    assert_eq!(rt.download(&out).unwrap()[0], 0);
}

fn built(rt: &Runtime, file: &str) -> Program {
    let builder = rt.program_file(kernel_path("checks").join(file));
    builder.options(CHECK).build().unwrap()
}

#[test]
fn each_form_of_access_in_opencl_c_is_checked() {
    let rt = runtime();
    let (program, given) = (built(&rt, "forms.cl"), rt.zeros::<i32>(4).unwrap());
    try_cases(&rt, &program, "forms.cl", |out, line, index| {
        let args = (out, Local::<i32>::new(4), &given, line, index);
        launch(&program, "k", 1, args);
    });
}

#[test]
fn each_form_of_access_in_cuda_is_checked() {
    let rt = runtime();
    let program = built(&rt, "forms.cu");
    try_cases(&rt, &program, "forms.cu", |out, line, index| {
        let args = (out, line, index, Local::<i32>::new(4));
        launch(&program, "k", Grid::groups(1, 1), args);
    });
}

#[test]
fn each_form_of_access_in_c_is_checked() {
    let rt = runtime();
    let caller = "void f(int *, int, int); extern int before, after;
        kernel void k(global int *out, int which, int i) { f(out, which, i); }
        kernel void neighbours(global int *out) { *out = before | after; }";
    let builder = rt.program(caller).link_file(kernel_path("checks/forms.c"));
    let program = builder.options(CHECK).build().unwrap();
    try_cases(&rt, &program, "forms.c", |out, line, index| {
        launch(&program, "k", 1, (out, line, index));
    });
}

#[test]
fn a_group_goes_on_together_and_every_loop_ends() {
    let rt = runtime();
    let program = built(&rt, "groups.cu");
    let input = rt.upload(&[1; 63]).unwrap();
    for (kernel, threads, result) in [
        ("sum", 64, 63),
        ("shuffle", 64, 63),
        ("search", 2, 2),
        ("search_together", 2, 2),
    ] {
        let _note = on_failure(kernel.to_owned());
        let out = rt.zeros::<i32>(1).unwrap();
        launch(&program, kernel, Grid::groups(1, threads), (&input, &out));
        let words = ["index 63 of `in`, whose length is 63", kernel];
        assert_error(rt.synchronize(), KernelFault, &words);
        assert_eq!(rt.download(&out).unwrap(), [result]);
    }
}

#[test]
fn the_message_has_the_block_and_the_thread() {
    let rt = runtime();
    let source = "kernel void k(global int *out) { \
        if (get_global_id(0) == 9 && get_global_id(1) == 14 && get_global_id(2) == 3) out[1] = 1; }";
    let program = rt
        .program(source)
        .options(CHECK)
        .options("-Werror")
        .build()
        .unwrap();
    launch(
        &program,
        "k",
        Grid::groups([3, 4, 2], [4, 4, 2]),
        &rt.zeros::<i32>(1).unwrap(),
    );
    assert_error(
        rt.synchronize(),
        KernelFault,
        &["block [2, 3, 1], thread [1, 2, 1]"],
    );
}

#[test]
fn only_the_access_is_skipped() {
    let rt = runtime();
    let source = "
        typedef struct { int a, b; } Two;
        Two meet(int *count) { barrier(CLK_LOCAL_MEM_FENCE); ++*count; return (Two){ 1, 2 }; }
        kernel void k(global int *out, global Two *twos) {
            int count = 0, more = 0, t = get_local_id(0);
            twos[t] = meet(&count);
            twos[t + more++].a = meet(&count).b;
            atomic_add(&twos[t].b, ++count);
            out[t] = count + more;
        }
        kernel void copy(global int *out, int count) {
            local int tile[4];
            tile[get_local_id(0)] = 5;
            barrier(CLK_LOCAL_MEM_FENCE);
            event_t done = async_work_group_strided_copy(out, tile, count, 2, 0);
            wait_group_events(1, &done);
        }";
    let program = rt.program(source).options(CHECK).build().unwrap();
    let (out, twos) = (
        rt.zeros::<i32>(4).unwrap(),
        rt.zeros::<[i32; 2]>(3).unwrap(),
    );
    launch(&program, "k", Grid::groups(1, 4), (&out, &twos));
    assert_error(
        rt.synchronize(),
        KernelFault,
        &["<source>:6: ", "thread [3, 0, 0]"],
    );
    assert_eq!(rt.download(&out).unwrap(), [4; 4]);
    assert_eq!(rt.download(&twos).unwrap(), [[2, 5]; 3]);
    launch(&program, "copy", Grid::groups(1, 4), (&out, 3));
    assert_error(rt.synchronize(), KernelFault, &["index 4 of `out`"]);
    launch(&program, "copy", Grid::groups(1, 4), (&out, 2));
    assert_eq!(rt.download(&out).unwrap(), [5, 4, 5, 4]);
}

#[test]
fn a_null_pointer_to_private_or_constant_memory_is_not_followed() {
    let rt = runtime();
    let source = "
        constant char *constant names[2] = { \"ab\", \"cd\" };
        void put(int *optional, int at) { optional[at] = 7; }
        kernel void k(global int *out, int row, int name, int has_cells, int at) {
            int a[2] = { 1, 2 }, b[2] = { 3, 4 }, *rows[2] = { a, b };
            rows[row][at] += 10;
            put(has_cells ? a : 0, at);
            *out = a[1] + b[1] + names[name][at];
        }";
    let program = rt.program(source).options(CHECK).build().unwrap();
    let out = rt.zeros::<i32>(1).unwrap();
    let run = |row: i32, name: i32, has_cells: i32| {
        launch(&program, "k", 1, (&out, row, name, has_cells, 1));
        rt.download(&out)
    };
    assert_eq!(run(1, 1, 1).unwrap(), [7 + 14 + i32::from(b'd')]);
    assert_error(run(2, 1, 1), KernelFault, &["index 2 of `rows`"]);
    assert_error(run(1, 2, 1), KernelFault, &["index 2 of `names`"]);
    skip_on(&rt, Quirk::LOW_PRIVATE_ADDRESSES);
    assert_error(run(1, 1, 0), KernelFault, &["the null pointer `optional`"]);
}

#[test]
fn stored_pointers_must_lead_to_live_memory() {
    let rt = runtime();
    let source = "__device__ int *data, target[2], neighbour[2];
        __global__ void put(int i) { data[i] = 1; }
        __global__ void given(int *p, int i) { p[i] = 2; }
        __global__ void add(int *p, int i) { atomicAdd((float *)p + i, 1.0f); }";
    let program = rt
        .program(source)
        .options("-x cuda")
        .options(CHECK)
        .build()
        .unwrap();
    let data = program.symbol::<Ptr<i32>>("data").unwrap();
    let put = |index: i32| {
        launch(&program, "put", 1, index);
        rt.synchronize()
    };
    assert_error(
        put(0),
        KernelFault,
        &["<source>:2: write through the null pointer `data`"],
    );

    let buffers = [(); 5].map(|()| rt.zeros::<i32>(4).unwrap());
    let pointers = buffers.each_ref().map(|buffer| buffer.ptr().unwrap());
    for (buffer, pointer) in buffers.iter().zip(pointers) {
        rt.memcpy_to_symbol(&data, &pointer.offset(1)).unwrap();
        put(-1).and_then(|()| put(2)).unwrap();
        assert_error(
            put(3),
            KernelFault,
            &["index 4 of a buffer whose length is 4"],
        );
        assert_eq!(rt.download(buffer).unwrap(), [1, 0, 0, 1]);
    }

    launch(&program, "given", 1, (pointers[0].offset(2), -2));
    rt.synchronize().unwrap();
    launch(&program, "given", 1, (pointers[0].offset(2), 2));
    assert_error(rt.synchronize(), KernelFault, &["index 4 of `p`"]);
    launch(&program, "add", 1, (&buffers[1], 1));
    assert_eq!(rt.download(&buffers[1]).unwrap()[1], 0x3f80_0000);
    launch(&program, "given", 1, (Null, 1 << 20));
    assert_error(rt.synchronize(), KernelFault, &["the null pointer `p`"]);

    let [first, others @ ..] = buffers;
    drop(others);
    assert_error(put(0), KernelFault, &["dangling"]);
    drop(first);
    assert_error(put(0), KernelFault, &["dangling"]);

    let target = program.symbol::<[i32; 2]>("target").unwrap();
    let address = rt.symbol_address(&target).unwrap();
    rt.memcpy_to_symbol(&data, &address.cast()).unwrap();
    put(1).unwrap();
    assert_error(put(2), KernelFault, &["index 2 of"]);
}

#[device_symbol]
static CHECKED_SLICE: [i32];

#[device_symbol]
static CHECKED_ROWS: Ragged<i32>;

#[device_symbol]
static CHECKED_WORK: PerItem<[i32]>;

#[device_symbol]
static CHECKED_LAYERS: [Buffer<i32>; 2];

#[test]
fn lengths_that_the_host_sets_are_checked() {
    let rt = runtime();
    let source = "kernel void k(global int *out, int which, int i, int j) {
        if (which == 0) *out = CHECKED_SLICE[i];
        if (which == 1) *out = CHECKED_ROWS[i][j];
        if (which == 2) *out = symbol_len(CHECKED_ROWS[i]);
        if (which == 3) *out = CHECKED_WORK[i] = 6;
        if (which == 4) *out = CHECKED_LAYERS[i][j];
    }";
    let program = rt.program(source).options(CHECK).build().unwrap();
    assert_eq!(program.warnings(), []);
    rt.memcpy_to_symbol(&CHECKED_SLICE, &[1, 2, 3]).unwrap();
    rt.memcpy_to_symbol(&CHECKED_ROWS, &Ragged::from_iter([vec![4], vec![5, 6]]))
        .unwrap();
    rt.resize_symbol(&CHECKED_WORK, 5).unwrap();
    for (index, values) in [&[7][..], &[8, 9]].into_iter().enumerate() {
        rt.bind(
            &CHECKED_LAYERS.at(index).unwrap(),
            &rt.upload(values).unwrap(),
        )
        .unwrap();
    }
    let out = rt.zeros::<i32>(1).unwrap();
    let run = |[which, i, j]: [i32; 3]| {
        launch(&program, "k", 1, (&out, which, i, j));
        rt.download(&out)
    };
    for (good, value, bad, message) in [
        (
            [0, 2, 0],
            3,
            [0, 3, 0],
            "index 3 of `CHECKED_SLICE`, whose length is 3",
        ),
        (
            [1, 1, 1],
            6,
            [1, 0, 1],
            "index 1 of `CHECKED_ROWS[...]`, whose length is 1",
        ),
        (
            [1, 0, 0],
            4,
            [1, 2, 0],
            "index 2 of `CHECKED_ROWS`, whose length is 2",
        ),
        (
            [2, 1, 0],
            2,
            [2, 2, 0],
            "index 2 of `CHECKED_ROWS`, whose length is 2",
        ),
        (
            [3, 4, 0],
            6,
            [3, 5, 0],
            "index 5 of `CHECKED_WORK`, whose length is 5",
        ),
        (
            [4, 1, 1],
            9,
            [4, 2, 0],
            "index 2 of `CHECKED_LAYERS`, whose length is 2",
        ),
        (
            [4, 0, 0],
            7,
            [4, 0, 1],
            "index 1 of `CHECKED_LAYERS[0]`, whose length is 1",
        ),
    ] {
        assert_error(run(bad), KernelFault, &[message]);
        assert_eq!(run(good).unwrap(), [value]);
    }
}

#[device_symbol]
static CHECKED_SHEETS: [Image2d<Int4>; 2];

#[test]
fn a_bad_index_chooses_no_image_buffer_or_row() {
    let rt = runtime();
    let source = "
        typedef struct { int width, corner; } Summary;
        Summary sum_up(read_only image2d_t sheet) { return (Summary){ get_image_width(sheet), 1 }; }
        kernel void paint(global int *out, int which, int i) { write_imagei(CHECKED_SHEETS[i], (int2)0, (int4)99); }
        kernel void k(global int *out, int which, int i) {
            if (which == 0) *out = read_imagei(CHECKED_SHEETS[i], (int2)0).x;
            if (which == 1) *out = sum_up(CHECKED_SHEETS[i]).width;
            if (which == 2) { global int *layer = CHECKED_LAYERS[i]; *out = layer[0]++; }
            if (which == 3) *out = symbol_len(CHECKED_LAYERS[i]);
            if (which == 4) { global const int *row = CHECKED_ROWS[i]; *out = *row; }
            if (which == 5) *out = symbol_len(CHECKED_ROWS[i]);
        }";
    let program = rt.program(source).options(CHECK).build().unwrap();
    assert_eq!(program.warnings(), []);
    let sheets = [5, 6].map(|value| rt.upload_image([1, 1], &[Int4::new(value, 0, 0, 0)]));
    rt.memcpy_to_symbol(&CHECKED_SHEETS, &sheets.map(Result::unwrap))
        .unwrap();
    let layers = [7, 8].map(|value| rt.upload(&[value]).unwrap());
    rt.memcpy_to_symbol(&CHECKED_LAYERS, &layers).unwrap();
    rt.memcpy_to_symbol(&CHECKED_ROWS, &Ragged::from_iter([vec![3, 4], vec![9]]))
        .unwrap();
    let out = rt.zeros::<i32>(1).unwrap();
    launch(&program, "paint", 1, (&out, 0, 2));
    assert_error(rt.synchronize(), KernelFault, &["2 of `CHECKED_SHEETS`"]);
    for (which, values) in (0..).zip([[5, 6], [1, 1], [7, 8], [1, 1], [3, 9], [2, 1]]) {
        let _note = on_failure(format!("case {which}"));
        launch(&program, "k", 1, (&out, which, 3));
        assert_error(rt.synchronize(), KernelFault, &["index 3 of `CHECKED_"]);
        assert_eq!(rt.download(&out).unwrap(), [0]);
        for (index, value) in (0..).zip(values) {
            launch(&program, "k", 1, (&out, which, index));
            assert_eq!(rt.download(&out).unwrap(), [value]);
        }
    }
}

#[test]
fn a_bad_reference_is_dropped_beside_memory_of_unknown_size() {
    let rt = runtime();
    let source = "struct Row { int cells[4]; };
        __global__ void k(Row *row, int i) { int &cell = row->cells[i]; cell = 99; }";
    let program = rt.program(source).options("-x cuda").options(CHECK);
    let kernel = program.build().unwrap().kernel("k").unwrap();
    let out = rt.zeros::<i32>(5).unwrap();
    let theirs = out.to_opencl3().unwrap();
    // SAFETY: the buffer holds a `Row`, and the index into that is checked.
    unsafe {
        kernel.launch_by_hand(&rt, 1, |kernel, queue| {
            kernel.set_arg(Kernel::FIRST_ARGUMENT, &ClMem::get(&theirs))?;
            kernel.set_arg(Kernel::FIRST_ARGUMENT + 1, &4)?;
            queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &1, &1, &[])
        })
    }
    .unwrap();
    assert_error(rt.synchronize(), KernelFault, &["index 4 of `row->cells`"]);
    assert_eq!(rt.download(&out).unwrap(), [0; 5]);
}

#[test]
fn the_environment_turns_checks_on() {
    if !in_child_process(&[("SYMBOLS_CHECK", "1".as_ref())]) {
        return;
    }
    let rt = runtime();
    let source = "template <int N> __global__ void put(int *out) { out[N] = 1; }";
    let program = rt.program(source).options("-x cuda").build().unwrap();
    launch(&program, "put<2>", 1, &rt.zeros::<i32>(2).unwrap());
    assert_error(
        rt.synchronize(),
        KernelFault,
        &["index 2 of `out`", "`put<2>`"],
    );
}
