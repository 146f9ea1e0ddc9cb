//! Drivers that are not installed, as the shim imitates them from their sources.

use cl3::platform::CL_PLATFORM_NAME;
use opencl3::device::{CL_DEVICE_EXTENSIONS, CL_DEVICE_MAX_WORK_GROUP_SIZE, CL_DEVICE_PROFILE};
use opencl3::kernel::CL_KERNEL_WORK_GROUP_SIZE;
use support::shim::Shim;
use support::*;
use symbols_runtime::ErrorKind::{DeviceLimit, NoDevice};
use symbols_runtime::{Char4, Device, Grid, Normalized, Runtime};

/// The device under test, on a platform of another name.
fn renamed(shim: Shim, platform: &str) -> Runtime {
    let name = runtime().device().name().to_owned();
    shim.answer(CL_PLATFORM_NAME, platform.as_bytes());
    Runtime::on(&name).unwrap()
}

#[test]
fn an_unknown_driver_is_given_no_null_buffer() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let source = "__device__ int own = 2; kernel void k(global int *out) { *out = 7; } kernel void other() { own++; }";
    assert_eq!(
        (ints(&runtime(), source, 1), shim.null_arguments()),
        (vec![7], 1)
    );
    assert_eq!(
        (
            ints(&renamed(shim, "clvk"), source, 1),
            shim.null_arguments()
        ),
        (vec![7], 1)
    );
}

#[test]
fn a_group_is_limited_by_the_kernel_and_not_by_the_device() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    shim.answer(CL_DEVICE_MAX_WORK_GROUP_SIZE, &4_usize.to_ne_bytes());
    shim.answer(CL_KERNEL_WORK_GROUP_SIZE, &16_usize.to_ne_bytes());
    let rt = renamed(shim, "AMD Accelerated Parallel Processing");
    let program =
        rt.build("kernel void k(global int *out) { if (get_global_id(0) == 0) *out = get_local_size(0); }").unwrap();
    let out = rt.zeros::<i32>(1).unwrap();
    launch(&program, "k", Grid::groups(1, 16), &out);
    assert_eq!(rt.download(&out).unwrap(), [16]);
    assert_error(
        try_launch(&program, "k", Grid::groups(1, 32), &out),
        DeviceLimit,
        &["[32]", "16 in all"],
    );
}

#[test]
fn a_device_without_64_bit_integers_is_refused() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    shim.answer(CL_DEVICE_PROFILE, b"EMBEDDED_PROFILE");
    shim.answer(CL_DEVICE_EXTENSIONS, b"cl_khr_icd");
    assert_error(Runtime::new(), NoDevice, &["no 64-bit integers"]);
    assert!(Device::all().unwrap().is_empty());
    shim.answer(CL_DEVICE_EXTENSIONS, b"cl_khr_icd cles_khr_int64");
    Runtime::new().unwrap();
}

#[test]
fn a_missing_image_format_is_named_as_rust_spells_it() {
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    shim.hide_image_formats();
    let rt = runtime();
    assert_error(
        rt.zero_image::<Normalized<Char4>, 2>([1, 1]),
        DeviceLimit,
        &["`Normalized<Char4>`", "requires no signed"],
    );
    assert_error(
        rt.zero_image::<f32, 2>([1, 1]),
        DeviceLimit,
        &["`f32`", "four channels"],
    );
}
