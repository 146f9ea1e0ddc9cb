//! `bool` and enums: types that not all bits are a value of.

use support::*;
use symbols_runtime::ErrorKind::{InvalidArgument, InvalidData};
use symbols_runtime::*;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(u8)]
enum Gear {
    Low,
    High = 200,
    Top,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(i64)]
enum Extreme {
    Least = i64::MIN,
    Minus = -1,
    Most = i64::MAX,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C, u32)]
enum Finish {
    Plain,
    Metal { tint: Float3, fuzz: f32 },
    Glass(f32, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Car {
    is_running: bool,
    gear: Gear,
    finish: Finish,
}

#[device_symbol]
static IS_LIT: bool = true;
#[device_symbol]
static GEAR: Gear = Gear::High;
#[device_symbol]
static GEARS: [Gear];
#[device_symbol]
static EXTREME: Extreme = Extreme::Minus;
#[device_symbol]
static CARS: [Car; 2];
#[device_symbol(constant, frozen)]
static FROZEN_FINISH: Finish = Finish::Glass(1.5, true);

const METAL: Finish = Finish::Metal {
    tint: Float3::new(1.0, 2.0, 3.0),
    fuzz: 4.0,
};

#[test]
fn kernels_name_variants_wherever_a_constant_can_stand() {
    let source = "
        constant int table[Gear_Top - Gear_High + 1] = { Gear_Low, Gear_Top };
        Gear next(Gear gear) { switch (gear) { case Gear_Low: return Gear_High; default: return Gear_Top; } }
        kernel void k(global int *out) {
            GEAR = next(GEAR);
            IS_LIT = !IS_LIT;
            out[0] = table[1];
            out[1] = sizeof(Gear) + 10 * sizeof(Extreme);
            out[2] = EXTREME == Extreme_Minus && Extreme_Least < 0 && Extreme_Most > INT_MAX;
            EXTREME = Extreme_Least;
        }";
    for mode in MODES {
        let rt = runtime();
        let program = rt.program(source).options(mode.options).build().unwrap();
        assert_eq!(output::<i32>(&rt, &program, "k", 3), [201, 81, 1]);
        assert_eq!(rt.memcpy_from_symbol(&GEAR).unwrap(), Gear::Top);
        assert_eq!(rt.memcpy_from_symbol(&EXTREME).unwrap(), Extreme::Least);
        assert!(!rt.memcpy_from_symbol(&IS_LIT).unwrap());
    }
}

#[test]
fn an_enum_with_data_is_a_tag_and_a_union() {
    let rt = runtime();
    let first = Car {
        is_running: true,
        gear: Gear::Top,
        finish: METAL,
    };
    assert_eq!(
        rt.memcpy_from_symbol(&CARS).unwrap()[0].finish,
        Finish::Plain
    );
    rt.memcpy_to_symbol_at(&CARS, 0, &[first]).unwrap();
    let source = "
        kernel void k(global int *out) {
            Finish finish = CARS[0].finish;
            out[0] = finish.tag == Finish_Metal ? finish.Metal.tint.z + 10 * finish.Metal.fuzz : -1;
            out[1] = sizeof(Car);
            out[2] = FROZEN_FINISH.tag == Finish_Glass && FROZEN_FINISH.Glass._1 ? 2 * FROZEN_FINISH.Glass._0 : -1;
            CARS[1].is_running = 256;
            CARS[1].finish = (Finish){ .tag = Finish_Glass, .Glass = { 0.5f, true } };
        }";
    assert_eq!(ints(&rt, source, 3), [43, size_of::<Car>() as i32, 3]);
    let second = Car {
        is_running: true,
        gear: Gear::Low,
        finish: Finish::Glass(0.5, true),
    };
    assert_eq!(rt.memcpy_from_symbol(&CARS).unwrap(), [first, second]);
}

#[test]
fn they_are_arguments_and_elements_of_buffers() {
    let rt = runtime();
    let source = "
        kernel void k(bool flag, Gear gear, Finish finish, global bool *flags, global Car *cars) {
            flags[1] = flag;
            cars[0] = (Car){ flags[0], gear, finish };
        }";
    let (program, flags, cars) = (
        rt.build(source).unwrap(),
        rt.upload(&[true, false]).unwrap(),
        rt.zeros(1).unwrap(),
    );
    launch(&program, "k", 1, (true, Gear::High, METAL, &flags, &cars));
    assert_eq!(rt.download(&flags).unwrap(), [true, true]);
    assert_eq!(
        rt.download::<Car>(&cars).unwrap(),
        [Car {
            is_running: true,
            gear: Gear::High,
            finish: METAL
        }]
    );
    let swapped = try_launch(&program, "k", 1, (Gear::High, true, METAL, &flags, &cars));
    assert_error(swapped, InvalidArgument, &["flag"]);
}

#[test]
fn every_read_of_an_invalid_value_is_an_error_that_names_it() {
    let rt = runtime();
    rt.resize_symbol(&GEARS, 3).unwrap();
    let source = "
        kernel void k(global uchar *out) {
            GEAR = GEARS[2] = out[1] = 7;
            *(global uchar *)&IS_LIT = 2;
            CARS[1].finish.tag = 3;
            CARS[0].finish.tag = Finish_Glass;
            *(global uchar *)&CARS[0].finish.Glass._1 = 9;
        }";
    let out = rt.zeros::<u8>(2).unwrap();
    launch(&rt.build(source).unwrap(), "k", 1, &out);
    assert_error(
        rt.memcpy_from_symbol(&GEAR),
        InvalidData,
        &["GEAR", "7", "Gear"],
    );
    assert_error(
        rt.memcpy_from_symbol(&IS_LIT),
        InvalidData,
        &["IS_LIT", "2"],
    );
    assert_error(rt.memcpy_from_symbol(&GEARS), InvalidData, &["GEARS[2]"]);
    assert_error(rt.memcpy_from_symbol(&CARS), InvalidData, &["CARS[0]", "9"]);
    assert_error(
        rt.memcpy_from_symbol(&CARS.at(1).unwrap()),
        InvalidData,
        &["CARS[1]", "3"],
    );
    assert_error(
        rt.memcpy_from_symbol_async(&GEARS).unwrap().wait(),
        InvalidData,
        &["GEARS[2]"],
    );
    assert_error(
        rt.download(&out.cast::<Gear>().unwrap()),
        InvalidData,
        &["7"],
    );

    let mut gears = [Gear::Top; 3];
    assert_error(
        rt.memcpy_from_symbol_into(&GEARS, 0, &mut gears),
        InvalidData,
        &["GEARS[2]"],
    );
    assert_eq!(gears, [Gear::Top; 3]);
    rt.memcpy_from_symbol_into(&GEARS, 0, &mut gears[..2])
        .unwrap();
    assert_eq!(gears, [Gear::Low, Gear::Low, Gear::Top]);
}

#[test]
fn zeros_need_not_be_a_variant() {
    let rt = runtime();
    let zeros = rt.zeros::<Extreme>(2).unwrap();
    assert_error(rt.download(&zeros), InvalidData, &["Extreme"]);
    rt.fill_buffer(&zeros, Extreme::Most).unwrap();
    assert_eq!(rt.download(&zeros).unwrap(), [Extreme::Most; 2]);
}

#[test]
fn the_sources_own_names_win() {
    let source = "
        enum Gear { Gear_Low = 5 };
        kernel void k(global int *out) { int Gear_Top = 6; out[0] = Gear_Low; out[1] = Gear_Top; out[2] = GEAR; }";
    assert_eq!(ints(&runtime(), source, 3), [5, 6, 200]);
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C, u8)]
#[allow(dead_code)]
enum Markup {
    Text,
    Tag(i32),
}

#[device_symbol]
static MARKUP: Markup = Markup::Tag(4);

#[test]
fn a_variant_can_be_called_tag() {
    let source =
        "kernel void k(global int *out) { *out = MARKUP.tag == Markup_Tag ? MARKUP.Tag._0 : 0; }";
    assert_eq!(ints(&runtime(), source, 1), [4]);
}
