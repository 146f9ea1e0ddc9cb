//! Each version of OpenCL C, with every kind of symbol.

use support::*;
use symbols_runtime::{
    Buffer, DeviceState, Float4, Grid, Image2d, PerGroup, PerItem, Ragged, Sampler, SamplerOptions,
    device_symbol,
};

#[derive(DeviceState)]
struct Era {
    year: i32,
    events: Buffer<i32>,
}

#[device_symbol]
static OLD_VALUE: i32 = 1;
#[device_symbol(constant)]
static OLD_CONSTANT: [i32; 2] = [0, 2];
#[device_symbol]
static OLD_LARGE: [i32; 20_000];
#[device_symbol]
static OLD_SLICE: [i32];
#[device_symbol]
static OLD_ROWS: Ragged<i32>;
#[device_symbol]
static OLD_STATE: Era;
#[device_symbol]
static OLD_IMAGE: Image2d<Float4>;
#[device_symbol]
static OLD_SAMPLER: Sampler;
#[device_symbol(scratch)]
static OLD_GROUP: PerGroup<i32>;
#[device_symbol(scratch)]
static OLD_ITEM: PerItem<[i32; 2]>;
#[device_symbol]
static LOCKED_COUNT: u32;

const EVERY_KIND: &str = "
    __device__ int own = 8;
    static const int table[] = { 9 };
    constant int big[20000] = { 10 };
    constant int *constant rows[] = { big };
    int sample(void) { return read_imagef(OLD_IMAGE, OLD_SAMPLER, (int2)(0, 0)).x; }
    int first(const int *p) { static int calls; return *p + calls++; }
    kernel void k(global int *out) {
        OLD_GROUP = 11; OLD_ITEM[1] = 12;
        out[0] = OLD_VALUE; out[1] = OLD_CONSTANT[1]; out[2] = OLD_LARGE[5] + 3; out[3] = OLD_SLICE[symbol_len(OLD_SLICE) - 1];
        out[4] = OLD_ROWS[1][symbol_len(OLD_ROWS[1]) - 1]; out[5] = OLD_STATE.year + OLD_STATE.events[0]; out[6] = sample();
        out[7] = own; out[8] = first(table); out[9] = *rows[out[12]]; out[10] = OLD_GROUP; out[11] = OLD_ITEM[1];
    }";

#[test]
fn opencl_c_1_1_has_every_kind_of_symbol() {
    skip_on(&runtime(), Quirk::NO_IMAGES_IN_VERSION_1_1);
    let rt = runtime();
    rt.memcpy_to_symbol(&OLD_SLICE, &[0, 4][..]).unwrap();
    rt.memcpy_to_symbol(&OLD_ROWS, &[vec![], vec![0, 5]].into_iter().collect())
        .unwrap();
    rt.memcpy_to_symbol(
        &OLD_STATE,
        &Era {
            year: 2,
            events: rt.upload(&[4]).unwrap(),
        },
    )
    .unwrap();
    rt.bind(
        &OLD_IMAGE,
        &rt.upload_image([1, 1], &[Float4::splat(7.0)]).unwrap(),
    )
    .unwrap();
    rt.bind(
        &OLD_SAMPLER,
        &rt.sampler(SamplerOptions::default()).unwrap(),
    )
    .unwrap();
    for mode in MODES {
        let program = rt
            .program(EVERY_KIND)
            .options("-cl-std=CL1.1")
            .options(mode.options)
            .build()
            .unwrap();
        let out = rt.zeros::<i32>(13).unwrap();
        launch(&program, "k", Grid::groups(1, 1), &out);
        assert_eq!(
            rt.download(&out).unwrap()[..12],
            [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
            "{}",
            mode.name
        );
    }
}

#[test]
fn a_lock_of_atomics_guards_a_symbol() {
    let rt = runtime();
    skip_on(&rt, Quirk::INTERPRETS);
    let build = |source: &str| rt.program(source).options("-cl-std=CL3.0").build();
    if build("kernel void k(global atomic_flag *lock) { atomic_flag_clear(lock); }").is_err() {
        skip("the device has no sequentially consistent atomics");
    }
    let turn =
        "while (atomic_flag_test_and_set(lock)) {} LOCKED_COUNT += 1; atomic_flag_clear(lock);";
    let source = format!(
        "kernel void k(global atomic_flag *lock) {{ for (int i = 0; i < 25000; i++) {{ {turn} {turn} }} }}"
    );
    launch(
        &build(&source).unwrap(),
        "k",
        Grid::groups(4, 1),
        &rt.zeros::<i32>(1).unwrap(),
    );
    assert_eq!(rt.memcpy_from_symbol(&LOCKED_COUNT).unwrap(), 200_000);
}
