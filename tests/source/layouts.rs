//! Where the host's idea of some bytes is not the kernel's, it is told so.

use support::*;
use symbols_runtime::ErrorKind::{Build, InvalidArgument};
use symbols_runtime::{DeviceType, Float3, Program, ULong2, device_symbol};

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C)]
struct Segment {
    from: [f32; 3],
    to: [f32; 3],
    time: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Extent {
    width: i32,
    height: i32,
}

#[device_symbol]
static SEGMENTS: [Segment; 4] = [Segment {
    from: [1.0; 3],
    to: [2.0; 3],
    time: 3.0,
}; 4];
#[device_symbol]
static EXTENT: Extent = Extent {
    width: 4,
    height: 5,
};

#[test]
fn a_struct_that_only_shares_rusts_name_cannot_be_used_as_it() {
    let (rt, own) = (
        runtime(),
        "typedef struct { float3 from, to; float time; } Segment;",
    );
    for statement in [
        "*out = time_of(&SEGMENTS[1])",
        "*out = any_time(SEGMENTS + 1)",
        "global Segment *s = SEGMENTS",
        "*out = ((global Segment *)SEGMENTS)[1].time",
        "Segment s = SEGMENTS[1]",
        "Segment s; SEGMENTS[1] = s",
    ] {
        let source = format!(
            "{own} float time_of(global Segment *s) {{ return s->time; }} float any_time(Segment *s) {{ return s->time; }}
            kernel void k(global int *out) {{ {statement}; }}"
        );
        assert_error(
            rt.build(&source),
            Build,
            &[
                "<source>:2:",
                "float3 from at 0",
                "48 bytes",
                "[f32; 3] from at 0",
                "28 bytes",
            ],
        );
    }
    let apart = format!(
        "{own} kernel void k(global int *out) {{ Segment s = {{ .time = 4 }}; *out = s.time + SEGMENTS[1].time; }}"
    );
    assert_eq!(ints(&rt, &apart, 1), [7]);
}

#[test]
fn the_same_fields_in_another_order_are_refused() {
    let (rt, swapped) = (runtime(), "typedef struct { int height, width; } Extent;");
    let shown = ["`height` is at offset 0 in the source, and at 4 in Rust"];
    assert_error(
        rt.build(&format!(
            "{swapped} int f(void) {{ global Extent *e = &EXTENT; return e->width; }}"
        )),
        Build,
        &shown,
    );

    let kernels = "__device__ Extent own; kernel void value(Extent e) {} kernel void buffer(global Extent *e) {}";
    let (program, extent) = (
        rt.build(&format!("{swapped} {kernels}")).unwrap(),
        Extent {
            width: 1,
            height: 2,
        },
    );
    assert_error(program.symbol::<Extent>("own"), InvalidArgument, &shown);
    assert_error(
        try_launch(&program, "value", 1, extent),
        InvalidArgument,
        &shown,
    );
    assert_error(
        try_launch(&program, "buffer", 1, &rt.upload(&[extent]).unwrap()),
        InvalidArgument,
        &shown,
    );

    let renamed = rt
        .build("__device__ struct { int w, h; } own = { 1, 2 }; kernel void k() {}")
        .unwrap();
    assert_eq!(
        rt.memcpy_from_symbol(&renamed.symbol::<Extent>("own").unwrap())
            .unwrap(),
        extent
    );
}

#[test]
fn elements_of_another_size_are_refused() {
    skip_on(&runtime(), Quirk::NO_LONG_LONG);
    let rt = runtime();
    let program = rt.build(
        "kernel void points(global const float3 *p, global int *out) { *out = p[1].x; }
        kernel void rows(global const float (*p)[3]) {}
        kernel void wide(global long long *p) {}",
    );
    let (program, out) = (program.unwrap(), rt.zeros::<i32>(1).unwrap());
    let packed = rt
        .upload(&[[1_f32, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]])
        .unwrap();
    assert_error(
        try_launch(&program, "points", 1, (&packed, &out)),
        InvalidArgument,
        &["`float3` has 16 bytes", "has 12"],
    );
    assert_error(
        try_launch(&program, "rows", 1, &rt.zeros::<Float3>(2).unwrap()),
        InvalidArgument,
        &["12 bytes", "has 16"],
    );
    assert_error(
        try_launch(&program, "wide", 1, &rt.zeros::<i64>(2).unwrap()),
        InvalidArgument,
        &["`long long` has 16 bytes", "has 8"],
    );
    launch(&program, "wide", 1, &rt.zeros::<ULong2>(1).unwrap());

    launch(
        &program,
        "points",
        1,
        (
            &rt.upload(&[[1_f32, 2.0, 3.0, 0.0], [4.0, 5.0, 6.0, 0.0]])
                .unwrap(),
            &out,
        ),
    );
    assert_eq!(rt.download(&out).unwrap(), [4]);
}

#[test]
fn any_source_symbol_can_be_copied_as_bytes() {
    let rt = runtime();
    let source = "typedef struct __attribute__((packed)) { char c; int v; } P; __constant__ P w = { 1, 2 }; __device__ short n = 3;
        kernel void k(global int *out) { *out = w.v + n; }";
    let program = rt.build(source).unwrap();
    let (packed, number) = (
        program.symbol::<[u8]>("w").unwrap(),
        program.symbol::<[u8; 2]>("n").unwrap(),
    );
    assert_eq!(rt.memcpy_from_symbol(&packed).unwrap(), [1, 2, 0, 0, 0]);
    rt.memcpy_to_symbol_at(&packed, 2, &[1]).unwrap();
    rt.memcpy_to_symbol(&number, &[0, 2]).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [258 + 512]);
    assert_error(
        program.symbol::<[u8; 4]>("w"),
        InvalidArgument,
        &["`[u8; 4]`"],
    );
}

#[test]
fn a_bool_holds_only_zero_or_one() {
    let rt = runtime();
    let source =
        "__constant__ bool flag; __device__ struct { uchar n; bool on; } parts[40000]; __device__ uchar two = 2;
        kernel void k(global int *out) { out[0] = flag; out[1] = !flag; out[2] = parts[1].n + parts[1].on; }";
    let program: Program = rt.build(source).unwrap();
    let (flag, parts) = (
        program.symbol::<u8>("flag").unwrap(),
        program.symbol::<[u8]>("parts").unwrap(),
    );
    let refused = |result| _ = assert_error(result, InvalidArgument, &["can only be 0 or 1"]);
    refused(rt.memcpy_to_symbol(&flag, &2));
    refused(rt.memset_symbol(&flag, 0xff));
    refused(rt.memcpy_to_symbol_async(&flag, vec![2]).map(drop));
    refused(rt.memcpy_buffer_to_symbol(&flag, &rt.upload(&[2_u8]).unwrap(), 0));
    refused(rt.memcpy_symbol_to_symbol(&flag, &program.symbol::<u8>("two").unwrap()));
    refused(rt.memcpy_to_symbol_at(&parts, 2, &[9, 9]));
    refused(rt.memcpy_to_symbol(&parts.at(79_999).unwrap(), &2));
    assert_eq!(output::<i32>(&rt, &program, "k", 3), [0, 1, 0]);

    rt.memcpy_buffer_to_symbol(&flag, &rt.upload(&[7_u8, 1]).unwrap(), 1)
        .unwrap();
    rt.memcpy_to_symbol_at(&parts, 2, &[9, 1]).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 3), [1, 0, 10]);
}

#[test]
fn the_driver_confirms_each_offset() {
    // The host does not know this pragma, which moves `v` and leaves the size as it is.
    let source =
        "#pragma options align=packed\nstruct __attribute__((aligned(8))) S { char c; int v; };
        __device__ struct S s = { 1, 2 }; kernel void k(global int *out) { *out = s.v; }";
    assert_error(
        runtime().build(source),
        Build,
        &["<source>:2:", "layout_of_S_differs_from_the_host"],
    );
}

#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C)]
struct Switch {
    is_on: u8,
    count: u8,
}

#[device_symbol]
static SWITCH: Switch = Switch { is_on: 1, count: 7 };

#[test]
fn a_bool_stays_one_where_rusts_twin_has_a_byte() {
    let source = "typedef struct { bool is_on; uchar count; } Switch;
        kernel void k(global int *out) { Switch s = SWITCH; s.is_on = out[0] + 256; out[0] = s.is_on; out[1] = s.count; }";
    let rt = runtime();
    let out = rt.zeros::<i32>(2).unwrap();
    launch(&rt.build(source).unwrap(), "k", 1, &out);
    assert_eq!(rt.download(&out).unwrap(), [1, 7]);
}

#[test]
fn padding_and_anonymous_members_do_not_hide_a_difference() {
    let rt = runtime();
    let build = |members: &str| {
        rt.build(&format!(
            "struct S {members}; kernel void k(global struct S *p) {{}}"
        ))
        .unwrap()
    };
    let triples = rt.zeros::<[f32; 3]>(4).unwrap();
    for members in [
        "{ float3 v; }",
        "{ float x, y, z; } __attribute__((aligned(16)))",
    ] {
        assert_error(
            try_launch(&build(members), "k", 1, &triples),
            InvalidArgument,
            &["16 bytes", "12"],
        );
    }
    let (program, extents) = (
        build("{ struct { int height, width; }; }"),
        rt.zeros::<Extent>(1).unwrap(),
    );
    assert_error(
        try_launch(&program, "k", 1, &extents),
        InvalidArgument,
        &["`height` is at offset 0"],
    );
}

#[test]
fn a_null_private_pointer_in_a_table_is_null_or_refused() {
    let source = "struct S { private int *p; int n; }; constant struct S table[] = { { 0, 5 } };
        kernel void k(global int *out) { out[0] = table[out[0]].p ? 1 : table[0].n; }";
    let rt = runtime();
    let (built, out) = (
        rt.program(source)
            .options("-symbols-global-constants")
            .build(),
        rt.zeros::<i32>(1).unwrap(),
    );
    if Quirk::NULL_IS_NOT_ZERO.affects(&rt) {
        assert_error(built, Build, &["not even a null one"]);
    } else {
        launch(&built.unwrap(), "k", 1, &out);
        assert_eq!(rt.download(&out).unwrap(), [5]);
    }
}

#[test]
fn a_lifted_table_has_room_for_its_flexible_member() {
    let source = "struct F { int n; int v[]; }; constant struct F f = { 3, { 1, 2, 3, 4, 5, 6, 7, 8 } };
        constant int next[100] = { 9 };
        kernel void k(global int *out) { constant struct F *p = &f; out[0] = p->v[3]; out[1] = next[out[1]]; }";
    let rt = runtime();
    skip_on(&rt, Quirk::NO_EMPTY_ARRAYS);
    skip_on(&rt, Quirk::REPORTS_OPEN_ARRAYS);
    let out = rt.zeros::<i32>(2).unwrap();
    launch(
        &rt.program(source)
            .options("-symbols-global-constants")
            .build()
            .unwrap(),
        "k",
        1,
        &out,
    );
    assert_eq!(rt.download(&out).unwrap(), [4, 9]);
}
