//! Pinned memory, and the chunks of it that large copies go through.

use support::*;
use symbols_runtime::{Double16, ErrorKind, device_symbol};

/// It ends in the middle of a chunk.
const LENGTH: usize = (5 << 18) + 77;

#[device_symbol]
static CHUNKED: [u32; LENGTH];
#[device_symbol]
static FROM_PINNED: [u32];

fn series(seed: u32) -> Vec<u32> {
    (0..LENGTH as u32)
        .map(|index| index.wrapping_mul(2_654_435_761) ^ seed)
        .collect()
}

#[test]
fn every_copy_takes_pinned_memory() {
    let rt = runtime();
    let (mut host, buffer) = (
        rt.pinned::<u32>(100_000).unwrap(),
        rt.zeros::<u32>(100_001).unwrap(),
    );
    assert!(host.iter().all(|&value| value == 0));
    let values = &series(1)[..host.len()];
    host.copy_from_slice(values);
    rt.memcpy_to_symbol(&FROM_PINNED, &host).unwrap();
    host.fill(0);
    rt.memcpy_from_symbol_into(&FROM_PINNED, 1, &mut host[2..5])
        .unwrap();
    assert_eq!(host[1..6], [0, values[1], values[2], values[3], 0]);

    let host = rt
        .memcpy_from_symbol_pinned_async(&FROM_PINNED, host)
        .unwrap()
        .wait()
        .unwrap();
    let host = block_on(rt.upload_pinned_async(&buffer, 1, host).unwrap()).unwrap();
    let host = rt
        .download_pinned_async(&buffer, 0, host)
        .unwrap()
        .wait()
        .unwrap();
    drop(
        rt.memcpy_to_symbol_pinned_async(&FROM_PINNED, host)
            .unwrap(),
    );
    assert!(rt.memcpy_from_symbol(&FROM_PINNED).unwrap() == [&[0], &values[..99_999]].concat());
    let short = rt.memcpy_from_symbol_pinned_async(&FROM_PINNED, rt.pinned(3).unwrap());
    assert_error(
        short,
        ErrorKind::OutOfBounds,
        &["100000 elements", "given 3"],
    );
}

#[test]
fn pinned_memory_is_aligned_and_outlives_its_runtime() {
    let rt = runtime();
    let (mut wide, empty) = (
        rt.pinned::<Double16>(3).unwrap(),
        rt.pinned::<u8>(0).unwrap(),
    );
    assert_error(
        rt.pinned::<u32>(usize::MAX),
        ErrorKind::DeviceLimit,
        &["cannot pin"],
    );
    drop(rt);
    wide[2].sf = 1.5;
    assert_eq!(
        (wide.as_ptr().addr() % 128, wide[2].sf, empty.len()),
        (0, 1.5, 0)
    );
}

#[test]
fn large_copies_keep_their_bytes_and_their_order() {
    let rt = like_nvidia();
    let program = rt
        .build("kernel void k(global uint *out) { *out = CHUNKED[symbol_len(CHUNKED) - 1]++; }")
        .unwrap();
    let (stream, out, last) = (
        rt.stream().unwrap(),
        rt.zeros::<u32>(1).unwrap(),
        LENGTH - 1,
    );
    for (seed, writer, reader) in [(1, &*rt, &stream), (2, &stream, &*rt)] {
        let mut values = series(seed);
        launch(&program, "k", 1, &out);
        writer.memcpy_to_symbol_at(&CHUNKED, 0, &values).unwrap();
        launch(&program, "k", 1, &out);
        assert_eq!(rt.download(&out).unwrap(), [values[last]]);
        values[last] += 1;
        assert!(reader.memcpy_from_symbol_to_vec(&CHUNKED).unwrap() == values);

        let buffer = writer.upload(&values).unwrap();
        reader.upload_at(&buffer, 3, &values[..LENGTH - 4]).unwrap();
        values.copy_within(..LENGTH - 4, 3);
        assert!(writer.download(&buffer.slice(1..).unwrap()).unwrap() == values[1..]);
    }
}

#[test]
fn a_large_copy_behind_a_failed_event_moves_nothing() {
    let rt = like_nvidia();
    let (buffer, gate) = (rt.zeros::<u32>(LENGTH).unwrap(), Gate::failing(&rt));
    rt.wait_for(&[&gate.1]).unwrap();
    drop(gate);
    assert_error(
        rt.upload_at(&buffer, 0, &series(1)),
        ErrorKind::Driver,
        &["CL_OUT_OF_RESOURCES"],
    );
    assert_error(
        rt.download(&buffer),
        ErrorKind::Driver,
        &["CL_OUT_OF_RESOURCES"],
    );
    assert_error(rt.synchronize(), ErrorKind::Driver, &[]);
    assert!(rt.download(&buffer).unwrap() == vec![0; LENGTH]);
}
