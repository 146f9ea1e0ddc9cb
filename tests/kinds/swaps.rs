//! Swapping and filling.

use support::*;
use symbols_runtime::ErrorKind::InvalidArgument;
use symbols_runtime::*;

#[device_symbol]
static LEFT: i32 = 1;
#[device_symbol]
static RIGHT: i32 = 2;
#[device_symbol]
static BEFORE: [i32];
#[device_symbol]
static AFTER: [i32];
#[device_symbol]
static FRONT: Buffer<i32>;
#[device_symbol]
static BACK: Buffer<i32>;
#[device_symbol]
static TRIPLES: [[u8; 3]; 50_000];

#[test]
fn a_swap_takes_its_place_among_launches() {
    let rt = runtime();
    let program = rt.build("kernel void k() { RIGHT = 3 * LEFT; AFTER[0] = BEFORE[0] + 1; BACK[0] = 2 * FRONT[0]; }");
    let program = program.unwrap();
    rt.memcpy_to_symbol(&BEFORE, &[10]).unwrap();
    rt.memcpy_to_symbol(&AFTER, &[0, 5]).unwrap();
    rt.bind(&FRONT, &rt.upload(&[1]).unwrap()).unwrap();
    rt.bind(&BACK, &rt.zeros(1).unwrap()).unwrap();
    for _ in 0..3 {
        launch(&program, "k", 1, ());
        rt.swap_symbols(&LEFT, &RIGHT).unwrap();
        rt.swap_symbols(&BEFORE, &AFTER).unwrap();
        rt.swap_symbols(&FRONT, &BACK).unwrap();
    }
    assert_eq!([&LEFT, &RIGHT].map(|symbol| rt.memcpy_from_symbol(symbol).unwrap()), [27, 9]);
    assert_eq!([&BEFORE, &AFTER].map(|symbol| rt.memcpy_from_symbol(symbol).unwrap()), [vec![13, 5], vec![12]]);
    assert_eq!(rt.download(&rt.bound(&FRONT).unwrap()).unwrap(), [8]);
}

#[test]
fn a_pointer_stays_with_its_symbol() {
    let rt = runtime();
    rt.memcpy_to_symbol(&BEFORE, &[1]).unwrap();
    rt.memcpy_to_symbol(&AFTER, &[2]).unwrap();
    let (address, out) = (rt.symbol_address(&BEFORE).unwrap(), rt.zeros::<i32>(1).unwrap());
    rt.swap_symbols(&BEFORE, &AFTER).unwrap();
    launch(&rt.build("kernel void k(global int *out, global int *p) { *out = *p; }").unwrap(), "k", 1, (&out, address));
    assert_eq!(rt.download(&out).unwrap(), [2]);
}

#[test]
fn parts_swap_unless_they_overlap() {
    let rt = runtime();
    rt.memcpy_to_symbol(&BEFORE, &[1, 2, 3, 4]).unwrap();
    let part = |range: std::ops::Range<usize>| BEFORE.slice(range).unwrap();
    rt.swap_symbols(&part(0..2), &part(2..4)).unwrap();
    rt.swap_symbols(&BEFORE, &BEFORE).unwrap();
    assert_error(rt.swap_symbols(&part(0..2), &part(1..3)), InvalidArgument, &["BEFORE", "overlap"]);
    assert_eq!(rt.memcpy_from_symbol(&BEFORE).unwrap(), [3, 4, 1, 2]);
}

#[test]
fn a_fill_takes_an_element_of_any_size_at_any_place() {
    let rt = runtime();
    rt.fill_symbol(&TRIPLES.slice(1..49_999).unwrap(), [1, 2, 3]).unwrap();
    let mut expected = vec![[1, 2, 3]; 50_000];
    (expected[0], expected[49_999]) = ([0; 3], [0; 3]);
    assert!(rt.memcpy_from_symbol_to_vec(&TRIPLES).unwrap() == expected);
    rt.fill_symbol(&LEFT, -7).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&LEFT).unwrap(), -7);

    let buffer = rt.zeros::<[i32; 40]>(4).unwrap();
    let row = std::array::from_fn(|index| index as i32);
    rt.fill_buffer(&buffer.slice(1..).unwrap(), row).unwrap();
    assert_eq!(rt.download(&buffer).unwrap(), [[0; 40], row, row, row]);
    let floats = rt.zeros::<f32>(3).unwrap();
    rt.fill_buffer(&floats.slice(1..2).unwrap(), 1.5).unwrap();
    assert_eq!(rt.download(&floats).unwrap(), [0.0, 1.5, 0.0]);
}
