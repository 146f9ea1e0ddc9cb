//! A part of a buffer works wherever a buffer does.

use support::*;
use symbols_runtime::ErrorKind::{InvalidArgument, OutOfBounds};
use symbols_runtime::{Buffer, Float4, device_symbol};

#[device_symbol]
static WINDOW: Buffer<i32>;
#[device_symbol]
static WINDOW_COPY: [i32; 2];

#[test]
fn copies_reach_just_its_elements() {
    let rt = runtime();
    let whole = rt.upload(&[0, 1, 2, 3, 4, 5, 6, 7]).unwrap();
    let part = whole.slice(1..).unwrap().slice(2..=5).unwrap();
    assert_eq!(
        (part.len(), rt.download(&part).unwrap()),
        (4, vec![3, 4, 5, 6])
    );
    rt.upload_at(&part, 1, &[40]).unwrap();
    rt.upload_async(&part, 3, vec![60]).unwrap().wait().unwrap();
    rt.memcpy_buffer_to_buffer(&whole.slice(2..).unwrap(), 0, &part, 0..2)
        .unwrap();
    rt.memcpy_buffer_to_symbol(&WINDOW_COPY, &part, 2).unwrap();
    rt.memcpy_symbol_to_buffer(&whole.slice(..2).unwrap(), 0, &WINDOW_COPY)
        .unwrap();
    rt.memset_buffer(&part.slice(2..3).unwrap(), 0).unwrap();
    assert_eq!(rt.download(&whole).unwrap(), [5, 60, 3, 40, 40, 0, 60, 7]);
    assert_eq!(
        rt.download_async(&part).unwrap().wait().unwrap(),
        [40, 40, 0, 60]
    );
    assert_eq!(rt.download(&whole.slice(8..).unwrap()).unwrap(), []);
    assert_error(rt.upload_at(&part, 4, &[0]), OutOfBounds, &["has 4"]);
    assert_error(part.slice(3..5), OutOfBounds, &["has 4"]);
    assert_error(
        part.cast::<i64>(),
        InvalidArgument,
        &["byte 12", "multiple of 8"],
    );
}

#[test]
fn an_empty_one_gets_no_advice_about_symbols() {
    let rt = runtime();
    let empty = rt.zeros::<i32>(4).unwrap().slice(2..2).unwrap();
    let message = rt.upload_at(&empty, 0, &[1]).unwrap_err().to_string();
    assert_eq!(
        message,
        "the buffer has 0, so there is no room for 1 element from index 0"
    );
}

#[test]
fn kernels_take_it_at_any_offset() {
    let rt = runtime();
    let source = "
        kernel void inner(global uchar *const to, constant int *terms);
        kernel void k(global uchar to[], constant int *terms) { inner(to + 1, terms); to[0] = WINDOW[0] + symbol_len(WINDOW); }
        kernel void inner(global uchar *const to, constant int *terms) { *to = terms[0] + terms[1]; }";
    let (bytes, large) = (
        rt.zeros::<u8>(6).unwrap(),
        rt.upload(&(0..40_000).collect::<Vec<i32>>()).unwrap(),
    );
    for (mode, start) in MODES.into_iter().zip([0, 3, 1]) {
        let program = rt.program(source).options(mode.options).build().unwrap();
        rt.bind(&WINDOW, &large.slice(start..start + 10).unwrap())
            .unwrap();
        launch(
            &program,
            "k",
            1,
            (
                &bytes.slice(start..).unwrap(),
                &large.slice(start + 20..start + 22).unwrap(),
            ),
        );
        assert_eq!(
            rt.download(&bytes).unwrap()[start..][..2],
            [start as u8 + 10, 2 * start as u8 + 41]
        );
        // The kernel that takes offsets also takes none.
        rt.bind(&WINDOW, &large.slice(..1).unwrap()).unwrap();
        launch(&program, "k", 1, (&bytes, &rt.upload(&[2, 3]).unwrap()));
        assert_eq!(rt.download(&bytes).unwrap()[..2], [1, 5]);
    }
}

#[test]
fn one_that_is_not_aligned_for_its_parameter_is_refused() {
    let rt = runtime();
    let (program, floats) = (
        rt.build("kernel void k(global float4 *v) { *v += 1; }")
            .unwrap(),
        rt.zeros::<f32>(8).unwrap(),
    );
    assert_error(
        try_launch(&program, "k", 1, &floats.slice(1..5).unwrap()),
        InvalidArgument,
        &["multiple of 16"],
    );
    launch(&program, "k", 1, &floats.slice(4..).unwrap());
    assert_eq!(
        rt.download(&floats.cast::<Float4>().unwrap()).unwrap(),
        [Float4::splat(0.0), Float4::splat(1.0)]
    );
}

#[test]
fn opencl3_gets_a_sub_buffer() {
    let rt = runtime();
    let whole = rt.upload(&(0..4096).collect::<Vec<i32>>()).unwrap();
    let theirs = whole.slice(1024..1026).unwrap().to_opencl3().unwrap();
    // SAFETY: the object is alive, and is only read.
    let adopted = unsafe { rt.adopt_buffer::<i32>(&theirs) }.unwrap();
    assert_eq!(rt.download(&adopted).unwrap(), [1024, 1025]);
}
