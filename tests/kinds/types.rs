//! Every kind of value has the same layout on both sides.

use support::*;
use symbols_runtime::{DeviceType, ErrorKind, Half, Half4, device_symbol};

#[test]
fn halves_are_storage_on_any_device() {
    #[device_symbol]
    static ONE: Half = Half::from_f32(1.5);
    #[device_symbol]
    static MANY: [half::f16; 3];
    #[device_symbol]
    static FOUR: Half4 = Half4::splat(Half::from_f32(0.25));

    let rt = runtime();
    let source = "kernel void k() { vstore_half(2 * vload_half(0, &ONE) + vloada_half4(0, (global half *)&FOUR).w, 1, MANY); }";
    launch(&rt.build(source).unwrap(), "k", 1, ());
    assert_eq!(
        rt.memcpy_from_symbol(&MANY).unwrap().map(f32::from),
        [0.0, 3.25, 0.0]
    );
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

const PADDED: Padded = Padded {
    before: 1,
    middle: symbols_runtime::Float3::new(2.0, 3.0, 4.0),
    after: 5,
};

#[device_symbol]
static NEST: Nest = Nest {
    step: 9,
    items: [PADDED; 2],
};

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
    assert_eq!(
        rt.memcpy_from_symbol(&NEST).unwrap().items,
        [PADDED, Padded { after: 9, ..PADDED }]
    );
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
        assert_eq!(
            ints(&rt, &format!("{definition}\n{body}"), 1),
            [5],
            "{definition}"
        );
    }
    let other =
        "typedef struct Padded { char c; } Padded; int Nest(void) { return NEST.items[1].after; }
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

    let (rt, source) = (
        runtime(),
        "kernel void k(global int *out) { *out = sizeof(Twin); }",
    );
    assert_error(
        rt.build(source),
        ErrorKind::Build,
        &["types::other::Twin", "types::Twin"],
    );
    let chosen = rt
        .program(source)
        .with_type::<other::Twin>()
        .build()
        .unwrap();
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
    let words = rt
        .upload(std::slice::from_ref(dirty))
        .unwrap()
        .cast::<i32>()
        .unwrap();
    assert_eq!(
        rt.download(&words).unwrap(),
        [1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0]
    );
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
