//! The functions that an application finds by name.
//!
//! Those are the layer's own, and the drivers' extensions that set a kernel's arguments or record its launch. The
//! application calls a driver's extension directly, so the layer hands out a wrapper in its place.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use opencl_sys::*;

use crate::driver::{Raw, entry, get};
use crate::error::{Result, check, fail, guard};
use crate::{kernel, symbols, vendor};

const RECORD: &CStr = c"clCommandNDRangeKernelKHR";

/// The extensions that set an argument from one word, as `clSetKernelArgSVMPointer` does.
const SETTERS: [&CStr; 3] = [
    c"clSetKernelArgMemPointerINTEL",
    c"clSetKernelArgSVMPointerARM",
    c"clSetKernelArgDevicePointerEXT",
];

/// The driver's own function of this name, for the platform of a kernel. Fails if the platform has none.
unsafe fn for_kernel(kernel: Raw, name: &'static CStr) -> Result<*mut c_void> {
    // SAFETY: the kernel is null, which the driver refuses, or alive with its context.
    let address =
        unsafe { vendor::function(get!(clGetKernelInfo(kernel, CL_KERNEL_CONTEXT))?, name) }?;
    if address.is_null() {
        fail!(
            CL_INVALID_OPERATION,
            "the kernel's platform has no {name:?}"
        );
    }
    Ok(address)
}

unsafe extern "C" fn set_pointer<const WHICH: usize>(
    kernel: Raw,
    index: cl_uint,
    address: *const c_void,
) -> cl_int {
    type Setter = unsafe extern "C" fn(Raw, cl_uint, *const c_void) -> cl_int;
    // SAFETY: the driver's function has this type, and gets the application's arguments, or a twin of its kernel.
    guard(|| unsafe {
        let set = std::mem::transmute::<*mut c_void, Setter>(for_kernel(kernel, SETTERS[WHICH])?);
        kernel::set_address(kernel, index, |kernel| {
            check("setting a pointer argument", set(kernel, index, address))
        })
    })
}

unsafe extern "C" fn record_launch(
    commands: Raw,
    queue: Raw,
    properties: Raw,
    kernel: Raw,
    dimensions: cl_uint,
    offset: Raw,
    global: *const usize,
    local: *const usize,
    count: cl_uint,
    after: Raw,
    sync_point: Raw,
    handle: Raw,
) -> cl_int {
    type Record = unsafe extern "C" fn(
        Raw,
        Raw,
        Raw,
        Raw,
        cl_uint,
        Raw,
        *const usize,
        *const usize,
        cl_uint,
        Raw,
        Raw,
        Raw,
    ) -> cl_int;
    // SAFETY: the driver's function has this type, and gets the application's arguments.
    guard(|| unsafe {
        let record = std::mem::transmute::<*mut c_void, Record>(for_kernel(kernel, RECORD)?);
        let range = kernel::Range {
            dimensions,
            global,
            local,
        };
        kernel::record(kernel, range, |local| {
            let status = record(
                commands, queue, properties, kernel, dimensions, offset, global, local, count,
                after, sync_point, handle,
            );
            check("clCommandNDRangeKernelKHR", status)
        })
    })
}

/// `clGetExtensionFunctionAddressForPlatform`, or `clGetExtensionFunctionAddress` if there is no platform.
pub unsafe fn address(platform: Option<Raw>, name: *const c_char) -> Result<*mut c_void> {
    if name.is_null() || platform.is_some_and(<*mut c_void>::is_null) {
        return Ok(null_mut());
    }
    // SAFETY: the application's name ends with a NUL.
    let wanted = unsafe { CStr::from_ptr(name) };
    if let Some(own) = symbols::function(wanted) {
        return Ok(own);
    }
    // SAFETY: the arguments are the application's.
    let found = unsafe {
        match platform {
            Some(platform) => entry!(clGetExtensionFunctionAddressForPlatform)?(platform, name),
            None => entry!(clGetExtensionFunctionAddress)?(name),
        }
    };
    let wrappers = [
        (RECORD, record_launch as *mut c_void),
        (SETTERS[0], set_pointer::<0> as *mut c_void),
        (SETTERS[1], set_pointer::<1> as *mut c_void),
        (SETTERS[2], set_pointer::<2> as *mut c_void),
    ];
    match wrappers.into_iter().find(|&(own, _)| own == wanted) {
        Some((_, wrapper)) if !found.is_null() => Ok(wrapper),
        _ => Ok(found),
    }
}
