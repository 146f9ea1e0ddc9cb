//! Choosing a device, and having none.

use opencl3::memory::ClMem;
use support::shim::Shim;
use support::*;
use symbols_runtime::{ErrorKind, Runtime};

#[test]
fn part_of_either_name_picks_a_device_in_any_case() {
    let device = runtime().device().clone();
    let _note = on_failure(format!("testing on {device}"));
    for text in [
        device.name()[1..].to_uppercase(),
        device.platform().to_lowercase(),
        device.to_string(),
    ] {
        assert_eq!(
            Runtime::on(&text).unwrap().device().platform(),
            device.platform()
        );
    }
    assert_error(
        Runtime::on("abacus"),
        ErrorKind::NoDevice,
        &["\"abacus\"", device.name(), device.platform()],
    );
}

#[test]
fn the_environment_picks_a_device() {
    if in_child_process(&[("SYMBOLS_DEVICE", "abacus".as_ref())]) {
        assert_error(
            Runtime::new(),
            ErrorKind::NoDevice,
            &["SYMBOLS_DEVICE", "\"abacus\"", "The devices are"],
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_the_error_says_what_to_install() {
    let empty = tempfile::tempdir().unwrap();
    let none = "".as_ref();
    if in_child_process(&[
        ("OCL_ICD_VENDORS", empty.path().as_os_str()),
        ("OCL_ICD_FILENAMES", none),
        ("OPENCL_DYLIB_PATH", "/absent".as_ref()),
    ]) {
        let error = assert_error(Runtime::new(), ErrorKind::NoDriver, &["pocl-opencl-icd"]);
        assert_eq!(format!("{error:?}"), error.to_string());
    }
}

#[test]
fn a_device_that_cuts_loops_short_is_only_chosen_by_name() {
    let rt = runtime();
    match Runtime::on("") {
        Ok(chosen) => assert!(!Quirk::ENDS_LONG_LOOPS.affects(&chosen)),
        Err(error) => {
            assert!(Quirk::ENDS_LONG_LOOPS.affects(&rt), "{error}");
            assert!(error.to_string().contains("65,535 rounds"), "{error}");
        }
    }
}

#[test]
fn buffers_that_share_a_region_start_where_the_device_allows_a_sub_buffer() {
    const CL_DEVICE_MEM_BASE_ADDR_ALIGN: u32 = 0x1019;
    const ALIGN_BYTES: usize = 8192;
    let Some(shim) = Shim::in_child_process() else {
        return;
    };
    let bits = 8 * ALIGN_BYTES as u32;
    shim.answer(CL_DEVICE_MEM_BASE_ADDR_ALIGN, &bits.to_ne_bytes());
    let rt = Runtime::new().unwrap();
    let buffers = [1_i32, 2, 3].map(|value| rt.upload(&[value; 700]).unwrap());
    let pointers = Vec::from_iter(buffers.iter().map(|buffer| buffer.ptr().unwrap()));
    let program = rt.build("kernel void k(int **rows) { *rows[2] += *rows[0] + *rows[1]; }");
    launch(&program.unwrap(), "k", 1, &rt.upload(&pointers).unwrap());
    for (buffer, first) in buffers.iter().zip([1_i32, 2, 6]) {
        let part = buffer.to_opencl3().unwrap();
        let offset_bytes = part.offset().unwrap();
        assert!(
            offset_bytes > 0 && offset_bytes % ALIGN_BYTES == 0,
            "{offset_bytes}"
        );
        // SAFETY: the object is alive, and is only read.
        let adopted = unsafe { rt.adopt_buffer::<i32>(&part) }.unwrap();
        assert_eq!(rt.download(&adopted).unwrap()[0], first);
    }
}
