//! Reaching the source's structs by the names of their parts, and what is said of a mirror that differs.

use support::*;
use symbols_runtime::ErrorKind::{Build, InvalidArgument, NotFound, OutOfBounds};
use symbols_runtime::{DeviceType, Float3, Float4, device_symbol};

#[device_symbol]
static PARTED_ROWS: [[i32; 2]];

#[test]
fn a_name_reaches_any_part_of_a_symbol() {
    let rt = runtime();
    let source = "
        typedef struct __attribute__((packed)) { char c; int v; } Tight;
        __constant__ struct { bool on; float4 at[3]; union { int i; float f; }; Tight tight; int8 wide; } cfg;
        __device__ struct { int n; short grid[300][300]; } large;
        kernel void k(global int *out) {
            out[0] = cfg.at[2].y + cfg.i + cfg.tight.v + cfg.wide.s6 + cfg.on;
            out[1] = large.grid[299][1];
            large.n = PARTED_ROWS[1][1];
        }";
    let program = rt.build(source).unwrap();
    let set = |name, value: i32| rt.memcpy_to_symbol(&program.symbol::<i32>(name)?, &value);
    let lane = program.symbol::<f32>("cfg.at[2].y").unwrap();
    assert_eq!(lane.name(), "cfg.at[2].y");
    rt.memcpy_to_symbol(&lane, &2.0).unwrap();
    rt.memcpy_to_symbol(&PARTED_ROWS, &[[0; 2]; 2]).unwrap();
    for (name, value) in [
        ("cfg.i", 10),
        ("cfg.tight.v", 300),
        ("cfg.wide.s6", 4000),
        ("PARTED_ROWS[1][1]", 7),
    ] {
        set(name, value).unwrap();
    }
    let row = program.symbol::<[i16]>("large.grid[299]").unwrap();
    rt.memcpy_to_symbol_at(&row, 1, &[5]).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 2), [4312, 5]);
    let (count, vector) = (
        program.symbol::<i32>("large.n").unwrap(),
        program.symbol::<Float4>("cfg.at[2]").unwrap(),
    );
    assert_eq!(rt.memcpy_from_symbol(&count).unwrap(), 7);
    assert_eq!(rt.memcpy_from_symbol(&vector).unwrap().y, 2.0);
    let bytes = program.symbol::<[u8]>("cfg.tight").unwrap();
    assert_eq!(rt.memcpy_from_symbol(&bytes).unwrap(), [0, 44, 1, 0, 0]);

    assert_error(
        rt.memcpy_to_symbol_at(&row, 300, &[5]),
        OutOfBounds,
        &["300"],
    );
    assert_error(set("PARTED_ROWS[2][0]", 1), OutOfBounds, &["[2][0]"]);
    let flag = program.symbol::<u8>("cfg.on").unwrap();
    assert_error(rt.memcpy_to_symbol(&flag, &2), InvalidArgument, &["0 or 1"]);
    assert_error(set("cfg.at[2].y", 1), InvalidArgument, &["`f32`"]);
    for (name, cause) in [
        (
            "cfg.at[3].y",
            "`cfg.at`, of the type `float4[3]`, has no element 3",
        ),
        ("cfg.at[-1]", "no element -1"),
        ("cfg.tigth.v", "did you mean `tight`?"),
        ("lagre.n", "did you mean `large`?"),
        ("cfg.", "no member ``"),
        ("cfg.at[1", "such as"),
        ("PARTED_ROWS[18446744073709551615]", "no element"),
    ] {
        assert_error(set(name, 1), NotFound, &[cause]);
    }
}

macro_rules! mirrors {
    ($($name:ident $fields:tt)*) => { $(#[derive(Clone, Copy, Debug, DeviceType)] #[repr(C)] struct $name $fields)* };
}

mirrors! {
    Grouped { n: [i32; 3], u: f32 }
    Regrouped { n: [i32; 2], rest: [f32; 2] }
    Gapped { c: i8, _padding: [u8; 7], n: i32, m: i32 }
    Overfull { c: i8, d: [u8; 7], n: i32, m: i32 }
    Placed { at: Float3 }
    Holder { inner: Regrouped }
}

#[device_symbol]
static GROUPED: Grouped;

#[test]
fn a_mirror_needs_only_the_same_numbers_at_the_same_offsets() {
    let rt = runtime();
    let source = "
        struct __align__(16) Flat { int x, y, z; float u; };
        struct Gap { char c; alignas(8) int n; int m; };
        struct Placed { float3 at; };
        struct Regrouped { int n[2]; int rest[2]; };
        struct Holder { Regrouped inner; };
        __device__ Flat flat[2];
        __device__ Gap gap;
        __device__ Placed placed;
        __device__ Holder holder;
        __device__ int table[2][3];
        __device__ float3 point;
        __global__ void k(Flat *all, Flat one) { all[1].z = one.y + one.u; }
        __global__ void points(float3 *all) {}";
    let program = rt.program(source).options("-x cuda").build().unwrap();
    let (all, one) = (
        rt.zeros::<Grouped>(2).unwrap(),
        Grouped {
            n: [1, 2, 3],
            u: 40.0,
        },
    );
    launch(&program, "k", 1, (&all, one));
    assert_eq!(rt.download(&all).unwrap()[1].n, [0, 0, 42]);
    program.symbol::<[Grouped; 2]>("flat").unwrap();
    program.symbol::<Gapped>("gap").unwrap();
    program.symbol::<[i32; 6]>("table").unwrap();

    let refused = |result, parts: &[&str]| assert_error(result, InvalidArgument, parts);
    refused(
        program.symbol::<Regrouped>("flat[0]").map(drop),
        &["int z at 8"],
    );
    refused(program.symbol::<Overfull>("gap").map(drop), &["d at 1"]);
    refused(
        program.symbol::<[[i32; 2]; 3]>("table").map(drop),
        &["`[[i32; 3]; 2]`"],
    );
    refused(
        program.symbol::<Float3>("point").map(drop),
        &["`[f32; 3]` in Rust"],
    );
    refused(
        program.symbol::<Placed>("placed").map(drop),
        &["float3 at at 0", "Float3 at at 0", "`at` needs `[f32; 3]`"],
    );
    refused(
        program.symbol::<Holder>("holder").map(drop),
        &["in `inner`", "int[2] rest at 8", "[f32; 2] rest at 8"],
    );
    let error = refused(
        try_launch(&program, "points", 1, &rt.zeros::<Float3>(1).unwrap()),
        &["takes `&Buffer<[f32; 3]>`"],
    );
    assert!(!error.to_string().contains("cast"), "{error}");
}

#[test]
fn rusts_symbol_is_not_taken_for_a_struct_that_is_aligned_more() {
    let own = "typedef struct __attribute__((aligned(16))) { int n[3]; float u; } Grouped;";
    for code in [
        "extern Grouped GROUPED;",
        "float f(void) { global Grouped *g = &GROUPED; return g->u; }",
    ] {
        assert_error(
            runtime().build(&format!("{own} {code}")),
            Build,
            &["aligned to 16 bytes and Rust's to 4", "align(16)"],
        );
    }
}
