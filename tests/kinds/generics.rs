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
static FLOAT_RING: Ring<f32, 4> = Ring { head: 2, items: [1.0, 2.0, 3.0, 4.0] };
#[device_symbol]
static SPAN_RING: Ring<Span<i16>, 2>;
#[device_symbol]
static _UNDERSCORED: i32 = 5;
#[device_symbol(constant)]
static _lower_case: [i32; 2] = [6, 7];

#[test]
fn each_instance_is_a_type_of_its_own() {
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
    assert_eq!(rt.memcpy_from_symbol(&SPAN_RING).unwrap(), Ring { head: 1, items: [Span(0, 0), Span(-1, 9)] });
    assert_eq!(rt.memcpy_from_symbol(&FLOAT_RING.head).unwrap(), 2);
    assert_error(rt.build("kernel void k(global Ring *ring) {}"), Build, &["Ring_float_4"]);
}

#[test]
fn an_instance_that_no_symbol_has_is_named_to_the_builder() {
    let rt = runtime();
    let source = "kernel void k(Span_long span, global long *out) { *out = span._1 - span._0; }";
    let (program, out) = (rt.program(source).with_type::<Span<i64>>().build().unwrap(), rt.zeros::<i64>(1).unwrap());
    launch(&program, "k", 1, (Span(1_i64, 1 << 40), &out));
    assert_eq!(rt.download(&out).unwrap(), [(1 << 40) - 1]);
}

#[test]
fn a_name_can_start_with_an_underscore() {
    let rt = runtime();
    assert_eq!(ints(&rt, "kernel void k(global int *out) { *out = _UNDERSCORED++ * _lower_case[1]; }", 1), [35]);
    assert_eq!(rt.memcpy_from_symbol(&_UNDERSCORED).unwrap(), 6);
}
