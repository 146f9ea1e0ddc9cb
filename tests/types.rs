//! Every kind of value has the same layout on both sides.

mod common;

use common::*;
use symbols_runtime::{DeviceType, ErrorKind, Half, Half4, device_symbol};

/// Declares a symbol of each type. One kernel counts in them, and another doubles what it left.
macro_rules! numbers {
    ($($test:ident $(needs $extension:literal)?: $scalar:ident $symbol:ident, $($vector:ident)*;)*) => {$(
        #[test]
        fn $test() {
            #[device_symbol]
            static $symbol: $scalar;
            $(#[device_symbol] static $vector: symbols_runtime::$vector;)*

            let rt = runtime();
            let names = [stringify!($symbol), $(stringify!($vector)),*];
            let each = |operation: &str| names.map(|name| format!("{name} = {name} {operation};")).concat();
            let built = rt.build(&format!("kernel void add() {{ {} }} kernel void twice() {{ {} }}", each("+ (char)3"), each("* (char)2")));
            $(if !rt.device().has_extension($extension) {
                assert_error(built, ErrorKind::Build, &["double"]);
                return;
            })?
            let program = built.unwrap();
            assert_eq!(rt.memcpy_from_symbol(&$symbol).unwrap(), 0 as $scalar);
            $(
                let mut value = rt.memcpy_from_symbol(&$vector).unwrap();
                assert_eq!(value, Default::default());
                (0..value.to_array().len()).for_each(|lane| value[lane] = lane as $scalar);
                rt.memcpy_to_symbol(&$vector, &value).unwrap();
            )*
            launch(&program, "add", 1, ());
            launch(&program, "twice", 1, ());
            assert_eq!(rt.memcpy_from_symbol(&$symbol).unwrap(), 6 as $scalar);
            $(
                let lanes = rt.memcpy_from_symbol(&$vector).unwrap().to_array();
                assert_eq!(lanes, std::array::from_fn(|lane| (2 * lane + 6) as $scalar));
            )*
        }
    )*};
}

numbers! {
    chars: i8 CHAR, Char2 Char3 Char4 Char8 Char16;
    uchars: u8 UCHAR, UChar2 UChar3 UChar4 UChar8 UChar16;
    shorts: i16 SHORT, Short2 Short3 Short4 Short8 Short16;
    ushorts: u16 USHORT, UShort2 UShort3 UShort4 UShort8 UShort16;
    signed_ints: i32 INT, Int2 Int3 Int4 Int8 Int16;
    uints: u32 UINT, UInt2 UInt3 UInt4 UInt8 UInt16;
    longs: i64 LONG, Long2 Long3 Long4 Long8 Long16;
    ulongs: u64 ULONG, ULong2 ULong3 ULong4 ULong8 ULong16;
    floats: f32 FLOAT, Float2 Float3 Float4 Float8 Float16;
    doubles needs "cl_khr_fp64": f64 DOUBLE, Double2 Double3 Double4 Double8 Double16;
}

#[test]
fn halves_are_storage_on_any_device() {
    #[device_symbol]
    static ONE: Half = Half::from_f32(1.5);
    #[device_symbol]
    static MANY: [half::f16; 3];
    #[device_symbol]
    static FOUR: Half4 = Half4::splat(Half::from_f32(0.25));

    let rt = runtime();
    let source =
        "kernel void k() { vstore_half(2 * vload_half(0, &ONE) + vloada_half4(0, (global half *)&FOUR).w, 1, MANY); }";
    launch(&rt.build(source).unwrap(), "k", 1, ());
    assert_eq!(rt.memcpy_from_symbol(&MANY).unwrap().map(f32::from), [0.0, 3.25, 0.0]);
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Padded {
    before: i32,
    middle: symbols_runtime::Float3,
    after: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Nest {
    step: u8,
    items: [Padded; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Pair(i32, f32);

const PADDED: Padded = Padded { before: 1, middle: symbols_runtime::Float3::new(2.0, 3.0, 4.0), after: 5 };

#[device_symbol]
static NEST: Nest = Nest { step: 9, items: [PADDED; 2] };

#[test]
fn kernels_name_structs_without_declaring_them() {
    let source = "
        int total(Padded p) { return p.before + (int)p.middle.z + p.after; }
        kernel void k(global int *out) {
            global struct Padded *second = &NEST.items[1];
            Pair pair = { 7, 0.5f };
            second->after = NEST.step;
            out[0] = sizeof(Padded); out[1] = total(*second); out[2] = pair._0;
        }";
    let rt = runtime();
    assert_eq!(ints(&rt, source, 3), [48, 14, 7]);
    assert_eq!(rt.memcpy_from_symbol(&NEST).unwrap().items, [PADDED, Padded { after: 9, ..PADDED }]);
}

#[test]
fn the_source_may_define_the_same_struct_or_reuse_its_name() {
    let rt = runtime();
    let body = "kernel void k(global int *out) { Padded p = NEST.items[0]; *out = p.after; }";
    for definition in [
        "typedef struct { int before; float3 middle; int after; } Padded;",
        "typedef struct Padded Padded; struct Padded { int before; float3 middle; int after; };",
        "typedef struct padded_s { int before; float3 middle; int after; } Padded;",
    ] {
        assert_eq!(ints(&rt, &format!("{definition}\n{body}"), 1), [5], "{definition}");
    }
    let other = "typedef struct Padded { char c; } Padded; int Nest(void) { return NEST.items[1].after; }
        kernel void k(global int *out) { out[0] = sizeof(Padded); out[1] = Nest(); }";
    assert_eq!(ints(&rt, other, 2), [1, 5]);
}

#[test]
fn structs_that_share_a_name_are_told_apart() {
    mod other {
        #[derive(Clone, Copy, symbols_runtime::DeviceType)]
        #[repr(C)]
        pub struct Twin(pub u8);
    }
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Twin(u64);

    let (rt, source) = (runtime(), "kernel void k(global int *out) { *out = sizeof(Twin); }");
    assert_error(rt.build(source), ErrorKind::Build, &["types::other::Twin", "types::Twin"]);
    let chosen = rt.program(source).with_type::<other::Twin>().build().unwrap();
    assert_eq!(output::<i32>(&rt, &chosen, "k", 1), [1]);
}

#[test]
fn padding_reaches_the_device_as_zeros() {
    let mut dirty = std::mem::MaybeUninit::<Padded>::uninit();
    // SAFETY: the pointer is to one `Padded`, and any bits are one.
    let dirty = unsafe {
        dirty.as_mut_ptr().write_bytes(0xff, 1);
        dirty.assume_init_mut()
    };
    (dirty.before, dirty.middle, dirty.after) = (1, symbols_runtime::Float3::splat(0.0), 2);
    let rt = runtime();
    let words = rt.upload(std::slice::from_ref(dirty)).unwrap().cast::<i32>().unwrap();
    assert_eq!(rt.download(&words).unwrap(), [1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0]);
}

#[test]
fn structs_go_through_buffers_and_arguments() {
    let rt = runtime();
    let program =
        rt.build("kernel void k(global Pair *pairs, Padded p) { pairs[get_global_id(0)]._1 += p.middle.y; }").unwrap();
    let pairs = rt.upload(&[Pair(1, 0.5), Pair(2, 1.5)]).unwrap();
    launch(&program, "k", 2, (&pairs, PADDED));
    assert_eq!(rt.download(&pairs).unwrap(), [Pair(1, 3.5), Pair(2, 4.5)]);
}
