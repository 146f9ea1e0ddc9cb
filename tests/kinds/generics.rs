//! Generic structs, and names that start with an underscore.

use support::*;
use symbols_runtime::ErrorKind::Build;
use symbols_runtime::*;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Ring<T, const N: usize> {
    head: u8,
    items: [T; N],
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Span<T>(T, T);

#[device_symbol]
static FLOAT_RING: Ring<f32, 4> = Ring {
    head: 2,
    items: [1.0, 2.0, 3.0, 4.0],
};
#[device_symbol]
static SPAN_RING: Ring<Span<i16>, 2>;
#[device_symbol]
static _UNDERSCORED: i32 = 5;
#[device_symbol(constant)]
static _lower_case: [i32; 2] = [6, 7];

#[test]
fn each_instantiation_is_a_type_of_its_own() {
    let rt = runtime();
    let source = "
        float newest(Ring_float_4 ring) { return ring.items[ring.head]; }
        kernel void k(global int *out) {
            out[0] = newest(FLOAT_RING);
            out[1] = sizeof SPAN_RING;
            Span span = { -1, 9 };
            SPAN_RING.items[SPAN_RING.head = 1] = span;
        }";
    assert_eq!(ints(&rt, source, 2), [3, 10]);
    assert_eq!(
        rt.memcpy_from_symbol(&SPAN_RING).unwrap(),
        Ring {
            head: 1,
            items: [Span(0, 0), Span(-1, 9)]
        }
    );
    assert_eq!(rt.memcpy_from_symbol(&FLOAT_RING.head).unwrap(), 2);
    assert_error(
        rt.build("kernel void k(global Ring *ring) {}"),
        Build,
        &["Ring_float_4"],
    );
}

#[test]
fn an_instantiation_that_no_symbol_has_is_named_to_the_builder() {
    let rt = runtime();
    let source = "kernel void k(Span_long span, global long *out) { *out = span._1 - span._0; }";
    let (program, out) = (
        rt.program(source).with_type::<Span<i64>>().build().unwrap(),
        rt.zeros::<i64>(1).unwrap(),
    );
    launch(&program, "k", 1, (Span(1_i64, 1 << 40), &out));
    assert_eq!(rt.download(&out).unwrap(), [(1 << 40) - 1]);
}

#[test]
fn a_name_can_start_with_an_underscore() {
    let rt = runtime();
    assert_eq!(
        ints(
            &rt,
            "kernel void k(global int *out) { *out = _UNDERSCORED++ * _lower_case[1]; }",
            1
        ),
        [35]
    );
    assert_eq!(rt.memcpy_from_symbol(&_UNDERSCORED).unwrap(), 6);
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C, u32)]
#[allow(dead_code)]
enum Perhaps<T> {
    Absent,
    Present(T),
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Bead {
    weight: i32,
    next: Perhaps<Ptr<Bead>>,
    forks: Ptr<Perhaps<[[Bead; 2]; 3]>>,
    rows: Perhaps<[Ptr<[Float4; 2]>; 3]>,
}

#[device_symbol]
static BEADS: [Bead; 2];

#[test]
fn an_argument_can_point_to_the_struct_that_holds_it() {
    let source = "
        kernel void k(global int *out) {
            Perhaps_Bead_ptr next = { Perhaps_Present, {{ &BEADS[1] }} };
            BEADS[0].next = next;
            BEADS[1].weight = 7;
            out[0] = BEADS[0].next.Present._0->weight;
            out[1] = sizeof(Perhaps_Bead_3_2) / sizeof(Bead);
            out[2] = sizeof(Perhaps_float4_2_ptr_3);
        }";
    assert_eq!(ints(&runtime(), source, 3), [7, 6, 32]);
}

mod by_rows {
    #[derive(Clone, Copy, symbols_runtime::DeviceType)]
    #[repr(C)]
    pub struct Square {
        pub row: i32,
        pub column: i32,
    }
}

mod by_columns {
    #[derive(Clone, Copy, symbols_runtime::DeviceType)]
    #[repr(C)]
    pub struct Square {
        pub column: i32,
        pub row: i32,
    }
}

#[device_symbol]
static BY_ROWS: Ring<Ptr<by_rows::Square>, 1>;
#[device_symbol]
static BY_COLUMNS: Ring<Ptr<by_columns::Square>, 1>;

#[test]
fn structs_that_point_to_different_namesakes_are_different() {
    let rt = runtime();
    let first = rt.upload(&[by_rows::Square { row: 1, column: 2 }]).unwrap();
    let second = rt
        .upload(&[by_columns::Square { row: 3, column: 4 }])
        .unwrap();
    rt.memcpy_to_symbol(&BY_ROWS.items, &[first.ptr().unwrap()])
        .unwrap();
    rt.memcpy_to_symbol(&BY_COLUMNS.items, &[second.ptr().unwrap()])
        .unwrap();
    let source = "
        kernel void k(global int *out) { out[0] = BY_ROWS.items[0]->row; out[1] = BY_COLUMNS.items[0]->row; }";
    assert_eq!(ints(&rt, source, 2), [1, 3]);
}
