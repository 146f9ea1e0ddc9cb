//! Arrays sized at run time, large arrays, ragged tables and files.

use support::*;
use symbols_runtime::ErrorKind::{Build, DeviceLimit, Io, OutOfBounds, Unbound};
use symbols_runtime::{Float3, Ragged, device_symbol};

#[device_symbol]
static INPUT: [i32];
#[device_symbol(constant)]
static PRIMES: [i32] = [2, 3, 5];
#[device_symbol]
static GRID: [[i32; 3]; 2];
#[device_symbol]
static BIG: [u32; 5_000_000];
#[device_symbol(constant)]
static SEVENS: [[u16; 3]; 100_001] = [[7, 8, 9]; 100_001];
#[device_symbol]
static ENORMOUS: [[u8; 1 << 20]; 1 << 20];
#[device_symbol]
static TABLES: Ragged<i32>;
#[device_symbol]
static POINTS: Ragged<Float3>;
#[device_symbol(constant, file = "../../kernels/squares.bin")]
static SQUARES: [u32; 4];
#[device_symbol(file = "kernels/squares.bin")]
static SQUARE_PAIRS: [[u32; 2]];

#[test]
fn the_address_of_a_slice_or_a_row_is_that_of_its_first_element() {
    let rt = runtime();
    skip_on(&rt, Quirk::REPORTS_OPEN_ARRAYS);
    let source = "int first(const void *array) { return *(const int *)array; }
        kernel void k(global int *out) {
            out[0] = first(&PRIMES), out[1] = (*&PRIMES)[1], out[2] = (size_t)&(PRIMES) == (size_t)PRIMES;
            out[3] = first(&TABLES[1]);
        }";
    rt.memcpy_to_symbol(&TABLES, &[vec![1], vec![7, 8]].into_iter().collect())
        .unwrap();
    assert_eq!(
        output::<i32>(&rt, &rt.build(source).unwrap(), "k", 4),
        [2, 3, 1, 7]
    );
}

#[test]
fn a_slice_takes_the_length_of_what_it_is_given() {
    let rt = runtime();
    let source =
        "int sum(void) { int s = 0; for (size_t i = 0; i < symbol_len(INPUT); i++) s += INPUT[i]++; return s; }
        kernel void k(global int *out) { out[0] = symbol_len(INPUT); out[1] = sum(); }";
    let program = rt.build(source).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 2), [0, 0]);
    for length in [3, 2, 20_000, 0, 5] {
        rt.memcpy_to_symbol(&INPUT, &vec![2; length as usize])
            .unwrap();
        assert_eq!(output::<i32>(&rt, &program, "k", 2), [length, 2 * length]);
        assert_eq!(
            rt.memcpy_from_symbol(&INPUT).unwrap(),
            vec![3; length as usize]
        );
    }
    rt.memcpy_to_symbol_at(&INPUT, 4, &[9]).unwrap();
    assert_error(
        rt.memcpy_to_symbol_at(&INPUT, 5, &[9]),
        OutOfBounds,
        &["`INPUT`", "has 5"],
    );
    assert_error(
        rt.memcpy_from_symbol(&INPUT.at(5).unwrap()),
        OutOfBounds,
        &["`INPUT[5]`"],
    );
    assert_error(
        rt.resize_symbol(&INPUT, usize::MAX),
        DeviceLimit,
        &["`INPUT`", "allocation"],
    );
    assert_eq!(
        rt.memcpy_from_symbol(&INPUT.slice(3..).unwrap()).unwrap(),
        [3, 9]
    );

    rt.memcpy_symbol_to_symbol(&INPUT, &PRIMES).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 2), [3, 10]);
    rt.memcpy_buffer_to_symbol(&INPUT, &rt.upload(&[1, 2, 3]).unwrap(), 1)
        .unwrap();
    assert_eq!(rt.memcpy_from_symbol(&INPUT).unwrap(), [2, 3]);
    rt.resize_symbol(&INPUT, 3).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&INPUT).unwrap(), [0; 3]);
    rt.reset().unwrap();
    assert_eq!(rt.symbol_size(&INPUT).unwrap(), 0);
    assert_error(
        rt.memcpy_to_symbol_at(&INPUT, 0, &[1]),
        OutOfBounds,
        &["1 element ", "`resize_symbol`"],
    );
    let blind = rt
        .build("kernel void k(int count) { if (count) INPUT[0] = 1; }")
        .unwrap();
    assert_error(
        try_launch(&blind, "k", 1, 0),
        Unbound,
        &["`k`", "`INPUT`", "`resize_symbol`"],
    );
    rt.memcpy_to_symbol(&INPUT, &[]).unwrap();
    launch(&blind, "k", 1, 0);
}

#[test]
fn symbol_len_works_on_every_array() {
    let rt = runtime();
    let source = "constant int own[5][6] = { 0 };
        enum { ROWS = symbol_len(GRID) };
        kernel void k(global int *out) {
            int lengths[] = { ROWS, symbol_len(GRID[1]), symbol_len((PRIMES)), symbol_len(BIG), symbol_len(SEVENS[0]),
                              symbol_len(SQUARE_PAIRS), symbol_len(SQUARE_PAIRS[9]), symbol_len(own[GRID[0][0]]) };
            for (int i = 0; i < symbol_len(lengths); i++) out[i] = lengths[i];
        }";
    assert_eq!(ints(&rt, source, 8), [2, 3, 3, 5_000_000, 3, 2, 2, 6]);
    for (operand, cause) in [
        ("GRID[0][0]", "is `int`"),
        ("out", "a pointer has no length"),
        ("INPUT + 1", "a pointer has no length"),
    ] {
        assert_error(
            rt.build(&format!(
                "kernel void k(global int *out) {{ *out = symbol_len({operand}); }}"
            )),
            Build,
            &[cause],
        );
    }
}

#[test]
fn a_large_symbol_starts_as_zeros_and_is_shared_by_programs() {
    let rt = runtime();
    let source =
        "kernel void k(global int *out) { out[0] = BIG[4999999]++ + BIG[1]; out[1] = sizeof BIG; }";
    assert_eq!(ints(&rt, source, 2), [0, 20_000_000]);
    rt.memcpy_to_symbol_at(&BIG, 1, &[10]).unwrap();
    assert_eq!(ints(&rt, source, 2)[0], 11);
    let mut values = rt.memcpy_from_symbol_to_vec(&BIG).unwrap();
    assert_eq!(
        (values.len(), values.iter().sum::<u32>(), values[4_999_999]),
        (5_000_000, 12, 2)
    );
    values.reverse();
    rt.memcpy_to_symbol_at(&BIG, 0, &values).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&BIG.at(0).unwrap()).unwrap(), 2);
    rt.reset().unwrap();
    assert_eq!(rt.memcpy_from_symbol(&BIG.at(0).unwrap()).unwrap(), 0);
    assert!(rt.memcpy_from_symbol_to_vec(&SEVENS).unwrap() == [[7, 8, 9]].repeat(100_001));
}

#[test]
fn a_symbol_above_the_allocation_limit_harms_only_its_users() {
    let rt = runtime();
    let program = rt
        .build("kernel void greedy() { ENORMOUS[0][0] = 1; } kernel void k(global int *out) { *out = PRIMES[2]; }")
        .unwrap();
    assert_error(
        try_launch(&program, "greedy", 1, ()),
        DeviceLimit,
        &["`greedy`", "`ENORMOUS`", "1099511627776"],
    );
    assert_error(rt.memset_symbol(&ENORMOUS, 0), DeviceLimit, &["`ENORMOUS`"]);
    assert_eq!(output::<i32>(&rt, &program, "k", 1), [5]);
}

#[test]
fn ragged_rows_have_their_own_lengths() {
    let rt = runtime();
    let source = "int last(global const int *row, size_t length) { return length ? row[length - 1] : -1; }
        kernel void k(global int *out) {
            for (int row = 0; row < symbol_len(TABLES); row++) out[row] = last((TABLES)[row], symbol_len(TABLES[row]));
            int row = 0;
            out[3] = symbol_len(TABLES[row++]);
            out[4] = row + TABLES[TABLES[0][1]][0]++ + POINTS[1][0].z;
        }";
    assert!(rt.memcpy_from_symbol(&TABLES).unwrap().is_empty());
    rt.memcpy_to_symbol(
        &TABLES,
        &[&[1, 2][..], &[], &[30, 40, 50]].into_iter().collect(),
    )
    .unwrap();
    rt.memcpy_to_symbol(
        &POINTS,
        &[[Float3::splat(0.0)], [Float3::new(0.0, 0.0, 100.0)]]
            .into_iter()
            .collect(),
    )
    .unwrap();
    assert_eq!(ints(&rt, source, 5), [2, -1, 50, 2, 131]);
    assert_eq!(
        rt.memcpy_from_symbol(&TABLES)
            .unwrap()
            .rows()
            .collect::<Vec<_>>(),
        [&[1, 2][..], &[], &[31, 40, 50]]
    );
    assert_error(
        rt.build("kernel void k() { **TABLES = 0; }"),
        Build,
        &["`TABLES[row]`"],
    );
}

#[test]
fn tables_come_from_files() {
    let (rt, path) = (runtime(), std::path::Path::new("kernels/squares.bin"));
    assert_eq!(
        ints(
            &rt,
            "kernel void k(global int *out) { *out = SQUARES[3] + SQUARE_PAIRS[1][0]; }",
            1
        ),
        [13]
    );
    rt.memcpy_file_to_symbol(&INPUT, path).unwrap();
    assert_eq!(rt.memcpy_from_symbol(&INPUT).unwrap(), [0, 1, 4, 9]);
    rt.memcpy_file_to_symbol(&BIG.slice(1..5).unwrap(), path)
        .unwrap();
    assert_eq!(rt.memcpy_from_symbol(&BIG.at(4).unwrap()).unwrap(), 9);

    assert_error(
        rt.memcpy_file_to_symbol(&BIG, path),
        OutOfBounds,
        &["16 bytes", "`BIG` has 20000000"],
    );
    let odd = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&odd, [0; 7]).unwrap();
    assert_error(
        rt.memcpy_file_to_symbol(&INPUT, &odd),
        OutOfBounds,
        &["7 bytes", "elements of 4"],
    );
    assert_error(
        rt.memcpy_file_to_symbol(&INPUT, "absent.bin"),
        Io,
        &["absent.bin"],
    );
    assert_eq!(rt.symbol_size(&INPUT).unwrap(), 16);
}
