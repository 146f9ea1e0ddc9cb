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
    let program = rt.build(
        "kernel void k() { RIGHT = 3 * LEFT; AFTER[0] = BEFORE[0] + 1; BACK[0] = 2 * FRONT[0]; }",
    );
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
    assert_eq!(
        [&LEFT, &RIGHT].map(|symbol| rt.memcpy_from_symbol(symbol).unwrap()),
        [27, 9]
    );
    assert_eq!(
        [&BEFORE, &AFTER].map(|symbol| rt.memcpy_from_symbol(symbol).unwrap()),
        [vec![13, 5], vec![12]]
    );
    assert_eq!(rt.download(&rt.bound(&FRONT).unwrap()).unwrap(), [8]);
}

#[test]
fn a_pointer_stays_with_its_symbol() {
    let rt = runtime();
    rt.memcpy_to_symbol(&BEFORE, &[1]).unwrap();
    rt.memcpy_to_symbol(&AFTER, &[2]).unwrap();
    let (address, out) = (
        rt.symbol_address(&BEFORE).unwrap(),
        rt.zeros::<i32>(1).unwrap(),
    );
    rt.swap_symbols(&BEFORE, &AFTER).unwrap();
    launch(
        &rt.build("kernel void k(global int *out, global int *p) { *out = *p; }")
            .unwrap(),
        "k",
        1,
        (&out, address),
    );
    assert_eq!(rt.download(&out).unwrap(), [2]);
}

#[test]
fn parts_swap_unless_they_overlap() {
    let rt = runtime();
    rt.memcpy_to_symbol(&BEFORE, &[1, 2, 3, 4]).unwrap();
    let part = |range: std::ops::Range<usize>| BEFORE.slice(range).unwrap();
    rt.swap_symbols(&part(0..2), &part(2..4)).unwrap();
    rt.swap_symbols(&BEFORE, &BEFORE).unwrap();
    assert_error(
        rt.swap_symbols(&part(0..2), &part(1..3)),
        InvalidArgument,
        &["BEFORE", "overlap"],
    );
    assert_eq!(rt.memcpy_from_symbol(&BEFORE).unwrap(), [3, 4, 1, 2]);
}

#[derive(DeviceState)]
struct Graph {
    edges: Ragged<i32>,
}

#[device_symbol]
static OLD_GRAPH: Graph;
#[device_symbol]
static NEW_GRAPH: Graph;
#[device_symbol]
static OLD_LEVELS: [Buffer<i32>; 1];
#[device_symbol]
static NEW_LEVELS: [Buffer<i32>; 1];
#[device_symbol]
static FIRST_EDGE: Ptr<i32>;

#[test]
fn an_array_of_one_object_swaps() {
    let rt = runtime();
    rt.memcpy_to_symbol(&OLD_LEVELS, &[rt.upload(&[5]).unwrap()])
        .unwrap();
    rt.swap_symbols(&OLD_LEVELS, &NEW_LEVELS).unwrap();
    assert_eq!(
        ints(
            &rt,
            "kernel void k(global int *out) { *out = NEW_LEVELS[0][0]; }",
            1
        ),
        [5]
    );
}

#[test]
fn tables_of_one_size_swap_their_rows_too() {
    let tables: [Ragged<i32>; 2] =
        [&[vec![1, 2, 3]][..], &[vec![4], vec![]]].map(|rows| rows.iter().collect());
    for is_pointed_to in [false, true] {
        let rt = runtime();
        rt.memcpy_to_symbol(&OLD_GRAPH.edges, &tables[0]).unwrap();
        rt.memcpy_to_symbol(&NEW_GRAPH.edges, &tables[1]).unwrap();
        if is_pointed_to {
            launch(
                &rt.build("kernel void k() { FIRST_EDGE = OLD_GRAPH.edges[0]; }")
                    .unwrap(),
                "k",
                1,
                (),
            );
        }
        rt.swap_symbols(&OLD_GRAPH, &NEW_GRAPH).unwrap();
        assert_eq!(
            [&NEW_GRAPH, &OLD_GRAPH].map(|graph| rt.memcpy_from_symbol(&graph.edges).unwrap()),
            tables
        );
    }
}

#[test]
fn a_bool_of_the_source_swaps_only_with_a_bool() {
    let rt = runtime();
    let source = "
        __device__ struct { bool is_on; uchar count; } a = { 1, 7 }, b = { 0, 9 };
        __device__ uchar plain = 3;
        kernel void k() { a.count++; b.count++; }";
    let program = rt.build(source).unwrap();
    launch(&program, "k", 1, ());
    let [a, b, plain] = ["a", "b", "plain"].map(|name| program.symbol::<[u8]>(name).unwrap());
    let byte = |symbol: &Symbol<[u8]>, index| symbol.at(index).unwrap();
    assert_error(
        rt.swap_symbols(&byte(&a, 0), &byte(&b, 1)),
        InvalidArgument,
        &["`a`", "`bool`"],
    );
    assert_error(
        rt.swap_symbols(&byte(&plain, 0), &byte(&b, 0)),
        InvalidArgument,
        &["`b`", "`bool`"],
    );
    rt.swap_symbols(&byte(&a, 1), &byte(&plain, 0)).unwrap();
    rt.swap_symbols(&a, &b).unwrap();
    assert_eq!(
        [a, b, plain].map(|it| rt.memcpy_from_symbol(&it).unwrap()),
        [vec![0, 10], vec![1, 3], vec![8]]
    );
}

#[test]
fn a_fill_takes_an_element_of_any_size_at_any_place() {
    let rt = runtime();
    rt.fill_symbol(&TRIPLES.slice(1..49_999).unwrap(), [1, 2, 3])
        .unwrap();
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
