//! Parts of images, copies between images and buffers, and image arrays.

use support::*;
use symbols_runtime::ErrorKind::{InvalidArgument, OutOfBounds};
use symbols_runtime::*;

#[device_symbol]
static STACK: Image2dArray<Int4>;

fn pixels<const N: usize>(values: [i32; N]) -> [Int4; N] {
    values.map(|value| Int4::new(value, 0, 0, -value))
}

#[test]
fn a_part_is_written_read_and_copied() {
    let rt = runtime();
    let image = rt.zero_image([3, 3]).unwrap();
    rt.upload_to_image_part(&image, [1, 1], [2, 2], &pixels([1, 2, 3, 4]))
        .unwrap();
    assert_eq!(
        rt.download_image_part(&image, [2, 0], [1, 3]).unwrap(),
        pixels([0, 2, 4])
    );

    let buffer = rt.upload(&pixels([7, 8, 9])).unwrap();
    rt.memcpy_image_to_buffer(&buffer.slice(2..).unwrap(), &image, [1, 2], [1, 1])
        .unwrap();
    rt.memcpy_buffer_to_image(&image, [0, 0], [1, 2], &buffer.slice(1..).unwrap())
        .unwrap();
    assert_eq!(
        rt.download_image(&image).unwrap(),
        pixels([8, 0, 0, 3, 1, 2, 0, 3, 4])
    );

    assert_eq!(rt.download_image_part(&image, [3, 0], [0, 3]).unwrap(), []);
    assert_error(
        rt.download_image_part(&image, [2, 0], [2, 1]),
        OutOfBounds,
        &["[3, 3]", "[2, 1]"],
    );
    assert_error(
        rt.upload_to_image_part(&image, [0, 0], [2, 1], &pixels([1])),
        OutOfBounds,
        &["1 pixels"],
    );
    assert_error(
        rt.memcpy_image_to_buffer(&buffer, &image, [0, 0], [2, 2]),
        OutOfBounds,
        &["3"],
    );
}

#[test]
fn an_image_array_is_a_symbol_and_an_argument() {
    let rt = runtime();
    let source = "
        kernel void k(write_only image1d_array_t rows) {
            int layer = get_global_id(0);
            write_imagei(rows, (int2)(1, layer), read_imagei(STACK, (int4)(1, 0, layer, 0)));
        }";
    let (program, rows) = (
        rt.build(source).unwrap(),
        rt.zero_image_array::<Int4, 2>([2, 3]).unwrap(),
    );
    let stack = rt
        .upload_image_array([2, 1, 3], &pixels([1, 2, 3, 4, 5, 6]))
        .unwrap();
    rt.upload_to_image_part(&stack, [1, 0, 2], [1, 1, 1], &pixels([9]))
        .unwrap();
    rt.bind(&STACK, &stack).unwrap();
    launch(&program, "k", 3, &rows);
    assert_eq!(
        rt.download_image(&rows).unwrap(),
        pixels([0, 2, 0, 4, 0, 9])
    );
    assert_eq!(
        rt.download_image_part(&rows, [1, 1], [1, 2]).unwrap(),
        pixels([4, 9])
    );
    let flat = rt.zero_image::<Int4, 2>([2, 3]).unwrap();
    assert_error(
        try_launch(&program, "k", 3, &flat),
        InvalidArgument,
        &["image1d_array_t"],
    );
}
