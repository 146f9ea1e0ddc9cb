//! Arrays of buffers and images, and buffers that may be unbound.

use support::*;
use symbols_runtime::ErrorKind::{OutOfBounds, Unbound};
use symbols_runtime::*;

#[device_symbol]
static LEVELS: [Buffer<i32>; 3];
#[device_symbol]
static SHEETS: [Image2d<Int4>; 2];
#[device_symbol]
static MASK: Option<Buffer<i32>>;

#[derive(DeviceState)]
struct Pyramid {
    depth: i32,
    levels: [Buffer<i32>; 2],
}

#[device_symbol]
static PYRAMID: Pyramid;

#[test]
fn buffers_are_chosen_at_run_time() {
    let source = "
        int last(int level) { return LEVELS[level][symbol_len(LEVELS[level]) - 1]; }
        kernel void k(global int *out) {
            int level = 0;
            for (int i = 0; i < 3; i++) out[i] = last(i);
            LEVELS[level++][0] += 100;
            out[3] = level + 10 * symbol_len(LEVELS);
        }";
    for mode in MODES {
        let rt = runtime();
        let program = rt.program(source).options(mode.options).build().unwrap();
        let whole = rt.upload(&[1, 2, 3, 4, 5]).unwrap();
        let levels = [
            rt.upload(&[7, 8]).unwrap(),
            whole.slice(1..4).unwrap(),
            whole,
        ];
        rt.bind(&LEVELS.at(0).unwrap(), &levels[0]).unwrap();
        assert_error(
            try_launch(&program, "k", 1, &levels[2]),
            Unbound,
            &["LEVELS[1]"],
        );
        rt.memcpy_to_symbol(&LEVELS, &levels).unwrap();
        assert_eq!(output::<i32>(&rt, &program, "k", 4), [8, 4, 5, 31]);
        assert_eq!(rt.download(&levels[0]).unwrap(), [107, 8]);
    }
    assert_error(LEVELS.at(3), OutOfBounds, &["LEVELS"]);
}

#[test]
fn program_state_holds_arrays_of_buffers() {
    let rt = runtime();
    let levels = [rt.upload(&[1]).unwrap(), rt.upload(&[2]).unwrap()];
    rt.memcpy_to_symbol(&PYRAMID, &Pyramid { depth: 1, levels })
        .unwrap();
    let source = "kernel void k(global int *out) { *out = PYRAMID.levels[PYRAMID.depth][0]; }";
    assert_eq!(ints(&rt, source, 1), [2]);
    rt.bind(&PYRAMID.levels.at(1).unwrap(), &rt.upload(&[3]).unwrap())
        .unwrap();
    assert_eq!(ints(&rt, source, 1), [3]);
}

#[test]
fn images_are_chosen_at_run_time() {
    let rt = runtime();
    let sheets = [1, 2].map(|width| {
        rt.upload_image(
            [width, 1],
            &vec![Int4::new(5 * width as i32, 0, 0, 0); width],
        )
    });
    rt.memcpy_to_symbol(&SHEETS, &sheets.map(Result::unwrap))
        .unwrap();
    let source = "
        int corner(read_only image2d_t sheet) { return read_imagei(sheet, (int2)0).x; }
        kernel void k(global int *out) {
            for (int i = 0; i < 2;) {
                out[i] = get_image_width(SHEETS[i]);
                int sum = corner(SHEETS[i++]);
                out[i + 1] = sum + read_imagei(SHEETS[i - 1], (int2)0).x;
            }
        }";
    assert_eq!(ints(&rt, source, 4), [1, 2, 10, 20]);
}

#[test]
fn an_optional_buffer_is_null_while_it_is_unbound() {
    let rt = runtime();
    let source = "kernel void k(global int *out) { out[0] = MASK ? MASK[0] : -1; out[1] = symbol_len(MASK); }";
    let program = rt.build(source).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 2), [-1, 0]);
    rt.bind(
        &MASK,
        &Some(rt.upload(&[4, 5, 6]).unwrap().slice(1..).unwrap()),
    )
    .unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 2), [5, 2]);
    rt.unbind(&MASK).unwrap();
    assert_eq!(output::<i32>(&rt, &program, "k", 2), [-1, 0]);
    assert!(rt.bound(&MASK).unwrap().is_none());
}
