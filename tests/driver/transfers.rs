//! What reaches the driver, as a shim in front of it counts.

use support::shim::{Kind, Shim, Traffic};
use support::*;
use symbols_runtime::__private::{beside, with_profile};
use symbols_runtime::{
    Buffer, ErrorKind, Grid, PerGroup, PerItem, Runtime, SamplerOptions, UChar4, device_symbol,
};

const LENGTH: usize = 5_000_000;
const SIZE_BYTES: u64 = 4 * LENGTH as u64;

#[device_symbol(constant)]
static TABLE: [u32; LENGTH];
#[device_symbol]
static ZEROED: [u32; LENGTH] = [0; LENGTH];
#[device_symbol(scratch)]
static NOTES: [u32; 1000];
#[device_symbol]
static OF_GROUP: PerGroup<[u32; 1000]>;
#[device_symbol]
static OF_ITEM: PerItem<[u32; 1000]>;
#[device_symbol]
static BOUND: Buffer<u32>;

macro_rules! small_symbols {
    ($($name:ident)*) => {
        $(#[device_symbol(constant)] static $name: u32;)*
        static SMALL: [&symbols_runtime::Symbol<u32>; 8] = [$(&$name),*];
    };
}
small_symbols!(A B C D E F G H);

/// A runtime like `rt` that makes a large copy one transfer.
fn without_chunks(rt: &Runtime) -> Runtime {
    beside(
        rt,
        &with_profile(rt.device(), |profile| profile.copying_threads = 0),
    )
    .unwrap()
}

#[test]
fn a_table_is_transferred_once_for_all_programs_and_launches() {
    let Some(shim) = Shim::without_checks() else {
        return;
    };
    let rt = without_chunks(&runtime());
    let source = |index| format!("kernel void k(global uint *out) {{ *out += TABLE[{index}]; }}");
    let programs = [1, 1000, LENGTH - 1].map(|index| rt.build(&source(index)).unwrap());
    let (values, out) = (
        (0..LENGTH as u32).collect::<Vec<_>>(),
        rt.zeros::<u32>(1).unwrap(),
    );
    // The first launch sends the small symbols' initial values.
    launch(&rt.build("kernel void k() {}").unwrap(), "k", 1, ());
    let traffic = shim.during(|| {
        rt.memcpy_to_symbol_at(&TABLE, 0, &values).unwrap();
        programs
            .iter()
            .cycle()
            .take(100)
            .for_each(|program| launch(program, "k", 1, &out));
        rt.synchronize().unwrap();
    });
    assert_eq!(
        (
            traffic.written_bytes,
            traffic.read_bytes,
            traffic.allocated_bytes
        ),
        (SIZE_BYTES, 0, SIZE_BYTES)
    );
    let calls = ["WriteBuffer", "FillBuffer", "CopyBuffer", "NDRangeKernel"];
    assert_eq!(
        calls.map(|name| traffic.calls_of(&format!("clEnqueue{name}"))),
        [1, 0, 0, 100]
    );
    assert_eq!(rt.download(&out).unwrap(), [34 + 33 * (1000 + 4_999_999)]);
}

#[test]
fn scratch_and_zeroed_symbols_transfer_nothing() {
    let Some(shim) = Shim::without_checks() else {
        return;
    };
    let rt = runtime();
    let source = "kernel void first() {}
        kernel void k(global uint *out) {
            *out = TABLE[4999999] + ++ZEROED[4999999] + ++NOTES[999] + (OF_GROUP[999] = 10) + (OF_ITEM[999] = 100);
        }";
    let (program, out) = (rt.build(source).unwrap(), rt.zeros::<u32>(1).unwrap());
    launch(&program, "first", 1, ());
    let traffic = shim.during(|| {
        (0..2).for_each(|_| launch(&program, "k", Grid::new(1).local(1), &out));
        rt.synchronize().unwrap();
    });
    assert_eq!(
        (
            traffic.written_bytes,
            traffic.read_bytes,
            traffic.allocated_bytes
        ),
        (0, 0, 2 * SIZE_BYTES + 12_000)
    );
    assert_eq!(rt.download(&out).unwrap(), [114]);
}

#[test]
fn an_unused_large_symbol_allocates_nothing() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = runtime();
    let source = "kernel void unused() { ZEROED[0] = TABLE[0]; } kernel void k(global int *out) { *out = A + 1; }";
    assert_eq!(ints(&rt, source, 1), [1]);
    assert_eq!(rt.symbol_size(&TABLE).unwrap() as u64, SIZE_BYTES);
    rt.reset().unwrap();
    // On NVIDIA's driver a small read has 8 KiB of pinned memory.
    assert!(
        (1..10_000).contains(&shim.traffic().allocated_bytes),
        "{:?}",
        shim.traffic()
    );
}

#[test]
fn large_symbols_add_nothing_to_the_executable() {
    // Debug information makes the file's size a poor measure. Either symbol would be a long run of zeros in it.
    let executable = std::fs::read(std::env::current_exe().unwrap()).unwrap();
    let block = vec![0; 1 << 20];
    assert!(!executable.chunks(block.len()).any(|chunk| chunk == block));
    let rt = runtime();
    assert_eq!(
        [&TABLE, &ZEROED].map(|symbol| rt.symbol_size(symbol).unwrap() as u64),
        [SIZE_BYTES; 2]
    );
}

#[test]
fn small_writes_go_together_at_the_launch() {
    let Some(shim) = Shim::without_checks() else {
        return;
    };
    let rt = runtime();
    // The pointers keep the values in the device's memory.
    let source = "kernel void k(global uint *out) {
        global const uint *all[] = { &A, &B, &C, &D, &E, &F, &G, &H };
        for (int i = 0; i < 8; i++) out[i] = *all[i];
    }";
    let (program, out) = (rt.build(source).unwrap(), rt.zeros::<u32>(8).unwrap());
    launch(&program, "k", 1, &out);
    let write = || {
        SMALL
            .iter()
            .zip(1..)
            .for_each(|(symbol, value)| rt.memcpy_to_symbol(symbol, &value).unwrap())
    };
    assert_eq!(shim.during(write), Traffic::default());
    let traffic = shim.during(|| launch(&program, "k", 1, &out));
    assert_eq!(
        (
            traffic.calls_of("clEnqueueWriteBuffer"),
            traffic.written_bytes
        ),
        (1, 32)
    );
    assert_eq!(
        shim.during(|| launch(&program, "k", 1, &out)).written_bytes,
        0
    );
    assert_eq!(rt.download(&out).unwrap(), [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn a_bound_buffer_is_kept_until_it_is_replaced() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = runtime();
    let program = rt
        .build("kernel void k(global uint *out) { *out += BOUND[0]; }")
        .unwrap();
    let out = rt.zeros::<u32>(1).unwrap();
    let live_after_using = |value| {
        rt.bind(&BOUND, &rt.upload(&[value]).unwrap()).unwrap();
        launch(&program, "k", 1, &out);
        rt.synchronize().unwrap();
        shim.references(Kind::Mem)
    };
    let live = live_after_using(1);
    assert_eq!([10, 100].map(live_after_using), [live; 2]);
    rt.unbind(&BOUND).unwrap();
    assert_eq!(shim.references(Kind::Mem), live - 1);
    assert_eq!(rt.download(&out).unwrap(), [111]);
}

#[test]
fn every_object_is_released_with_its_owner() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    {
        let rt = runtime();
        let program = rt.build("kernel void k() { NOTES[0] = A; }").unwrap();
        let kernel = program.kernel("k").unwrap();
        // SAFETY: one work-item touches only symbols.
        unsafe { kernel.launch(1, ()).unwrap() };
        let _sampler = rt.sampler(SamplerOptions::default()).unwrap();
        let traffic = shim.during(|| {
            rt.download_image(&rt.upload_image([3, 2], &[UChar4::splat(1); 6]).unwrap())
                .unwrap();
        });
        assert_eq!(
            (
                traffic.written_bytes,
                traffic.read_bytes,
                traffic.allocated_bytes
            ),
            (24, 24, 24)
        );
        for kind in Kind::ALL.into_iter().filter(|&kind| kind != Kind::Event) {
            assert!(shim.references(kind) > 0, "{kind:?}");
        }
    }
    runtime().record().unwrap().wait().unwrap();
    assert!(shim.traffic().calls_of("clReleaseEvent") > 0);
    assert_eq!(Kind::ALL.map(|kind| shim.references(kind)), [0; 7]);
}

#[test]
fn a_failed_transfer_leaves_the_table_usable() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let values = vec![7; LENGTH];
    for rt in [runtime(), like_nvidia()].map(|rt| without_chunks(&rt)) {
        for (nth, entry_point) in [(1, "clCreateBuffer"), (2, "clEnqueueWriteBuffer")] {
            let before = shim.traffic().written_bytes;
            shim.fail_call(nth);
            assert_eq!(shim.failed_call(), None);
            let result = rt.memcpy_to_symbol_at(&TABLE, 0, &values);
            assert_error(
                result,
                ErrorKind::Driver,
                &[entry_point, "CL_OUT_OF_RESOURCES"],
            );
            assert_eq!(shim.failed_call(), Some(entry_point));
            assert_eq!(
                (shim.traffic().written_bytes, shim.references(Kind::Mem)),
                (before, 0)
            );
        }
        rt.memcpy_to_symbol_at(&TABLE, 0, &values).unwrap();
        assert_eq!(
            rt.memcpy_from_symbol(&TABLE.at(LENGTH - 1).unwrap())
                .unwrap(),
            7
        );
    }
}

#[test]
fn one_read_refreshes_the_other_results() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = runtime();
    let source = "__device__ int a, b, c, set; __device__ int many[10000];
        kernel void k() { a += 1; b += 2; c += 3; set = 4; many[9999] += 5; }";
    let program = rt.build(source).unwrap();
    let symbol = |name| program.symbol::<i32>(name).unwrap();
    for round in 1..3 {
        launch(&program, "k", 1, ());
        rt.memcpy_to_symbol(&symbol("set"), &-round).unwrap();
        let read = |name| rt.memcpy_from_symbol(&symbol(name)).unwrap();
        let traffic = shim.during(|| {
            assert_eq!(
                ["b", "a", "set", "c"].map(read),
                [2, 1, -1, 3].map(|step| step * round)
            )
        });
        assert!(
            traffic.calls_of("clEnqueueReadBuffer") == 1 && traffic.read_bytes <= 4100,
            "{traffic:?}"
        );
    }
    assert_eq!(
        rt.memcpy_from_symbol_to_vec(&program.symbol::<[i32]>("many").unwrap())
            .unwrap()[9999],
        10
    );
}

#[test]
fn only_ordinary_memory_goes_through_chunks_and_those_are_bounded() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = like_nvidia();
    let (pinned, ordinary) = (rt.pinned::<u32>(LENGTH).unwrap(), vec![7; LENGTH]);
    let write = |values: &[u32]| shim.during(|| rt.memcpy_to_symbol_at(&TABLE, 0, values).unwrap());
    assert_eq!(write(&pinned).calls_of("clEnqueueWriteBuffer"), 1);
    let (first, second) = (write(&ordinary), write(&ordinary));
    assert!(first.allocated_bytes <= 16 << 20 && second.allocated_bytes == 0);
    assert_eq!(
        (
            second.calls_of("clEnqueueWriteBuffer"),
            second.written_bytes
        ),
        (SIZE_BYTES.div_ceil(1 << 20), SIZE_BYTES)
    );

    // A piece that is lost must not pass for written.
    shim.lose_next("clEnqueueWriteBuffer");
    assert_error(
        rt.memcpy_to_symbol_at(&TABLE, 0, &ordinary),
        ErrorKind::Driver,
        &[],
    );
    assert_error(
        rt.memcpy_from_symbol(&TABLE.at(0).unwrap()),
        ErrorKind::Driver,
        &["set it again"],
    );
    write(&ordinary);
    assert!(rt.memcpy_from_symbol_to_vec(&TABLE).unwrap() == ordinary);
    drop((rt, pinned));
    assert_eq!(shim.references(Kind::Mem), 0);
}

#[test]
fn a_small_read_goes_through_pinned_memory_where_that_is_faster() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let rt = like_nvidia();
    let values = Vec::from_iter(0..3000_u32);
    let buffer = rt.upload(&values).unwrap();
    let mut allocated_bytes = 0;
    for (length, finishes) in [(1, 1), (2048, 1), (2049, 0), (3, 1)] {
        let mut out = vec![0; length];
        let traffic = shim.during(|| rt.download_into(&buffer, 7, &mut out).unwrap());
        assert_eq!(out, values[7..][..length]);
        assert_eq!(traffic.calls_of("clFinish"), finishes);
        allocated_bytes += traffic.allocated_bytes;
    }
    assert_eq!(allocated_bytes, 8 << 10);
}
