//! Finds the entry points below the layer.
//!
//! A loader that has layers hands them over when it starts this one. A library that is linked or preloaded is called
//! before any loader has started, so it starts the loader itself. If that does not start the layer in turn, the loader's
//! own exported functions are the ones below. Either way there is one table, and a call passes through here once.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_INVALID_VALUE, cl_uint};

use crate::error::{Result, fail};

const ENTRIES: usize = size_of::<cl_icd_dispatch>() / size_of::<usize>();

static BELOW: OnceLock<cl_icd_dispatch> = OnceLock::new();

#[inline]
pub fn below() -> &'static cl_icd_dispatch {
    BELOW.get().unwrap_or_else(start_loader)
}

pub fn empty_table() -> cl_icd_dispatch {
    // SAFETY: each entry is an optional function pointer or an integer, for which zero is a value.
    unsafe { std::mem::zeroed() }
}

/// Stores the table, unless there is one already. Two loaders in one process reach the same drivers,
/// through the handles themselves.
fn keep(table: cl_icd_dispatch) -> &'static cl_icd_dispatch {
    let kept = BELOW.get_or_init(|| table);
    symbols_runtime::__layer::call_through(kept);
    kept
}

/// Fills a table with the loader's functions of these names. They are all that the layer and the build call.
macro_rules! exported_by_loader {
    ($($name:ident)*) => {{
        let mut table = empty_table();
        $(
            let address = find(CStr::from_bytes_with_nul(concat!(stringify!($name), "\0").as_bytes()).unwrap_or_default());
            // SAFETY: the address is null, or that of OpenCL's function of this name, whose type the entry has.
            unsafe { (&raw mut table.$name).cast::<*mut c_void>().write(address) };
        )*
        table
    }};
}

#[cold]
fn start_loader() -> &'static cl_icd_dispatch {
    let table = exported_by_loader! {
        clGetPlatformIDs clGetPlatformInfo clGetDeviceInfo clGetContextInfo clRetainContext clReleaseContext
        clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform
        clCreateCommandQueue clRetainCommandQueue clReleaseCommandQueue clGetCommandQueueInfo clFlush clFinish
        clCreateBuffer clRetainMemObject clReleaseMemObject clGetMemObjectInfo clGetImageInfo
        clRetainSampler clReleaseSampler clGetSamplerInfo
        clCreateProgramWithSource clCreateProgramWithBinary clRetainProgram clReleaseProgram
        clBuildProgram clCompileProgram clLinkProgram clGetProgramInfo clGetProgramBuildInfo
        clCreateKernel clCreateKernelsInProgram clCloneKernel clRetainKernel clReleaseKernel
        clSetKernelArg clSetKernelArgSVMPointer clSetKernelExecInfo
        clGetKernelInfo clGetKernelArgInfo clGetKernelWorkGroupInfo clGetKernelSubGroupInfo
        clEnqueueNDRangeKernel clEnqueueTask clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueFillBuffer
        clEnqueueReadBufferRect clEnqueueReadImage clEnqueueMapBuffer clEnqueueMapImage clEnqueueMarkerWithWaitList
        clCreateUserEvent clSetUserEventStatus clRetainEvent clReleaseEvent clGetEventInfo clWaitForEvents
        clSetEventCallback
    };
    if let Some(list_platforms) = table.clGetPlatformIDs {
        let mut count = 0;
        // SAFETY: the call only counts the platforms. A loader starts its layers in it.
        unsafe { list_platforms(0, null_mut(), &raw mut count) };
    }
    keep(table)
}

/// The function of this name in the next library that has one, or else in the system's loader.
fn find(name: &CStr) -> *mut c_void {
    // SAFETY: both names end with a NUL, and the library is never closed.
    unsafe {
        let next = libc::dlsym(libc::RTLD_NEXT, name.as_ptr());
        if !next.is_null() {
            return next;
        }
        let loader = libc::dlopen(c"libOpenCL.so.1".as_ptr(), libc::RTLD_NOW);
        if loader.is_null() {
            return null_mut();
        }
        libc::dlsym(loader, name.as_ptr())
    }
}

/// Keeps the library that has this function loaded, since the table below points into it.
fn pin(function: *const c_void) {
    // SAFETY: the structure is plain data that `dladdr` fills in, and its name is then a library's that is loaded.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(function, &raw mut found) != 0 {
            libc::dlopen(found.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        }
    }
}

/// `clInitLayer`, which gives the loader `own`. Loaders' tables differ in length.
pub unsafe fn start_layer(
    own: &'static cl_icd_dispatch,
    count: cl_uint,
    target: *const cl_icd_dispatch,
    own_count: *mut cl_uint,
    own_table: *mut *const cl_icd_dispatch,
) -> Result {
    if target.is_null() || own_count.is_null() || own_table.is_null() {
        fail!(CL_INVALID_VALUE, "the loader gave the layer a null pointer");
    }
    let count = ENTRIES.min(count as usize);
    let mut table = empty_table();
    // SAFETY: both tables have at least `count` entries of one word each, and the loader has room for the answers.
    unsafe {
        let to = (&raw mut table).cast::<usize>();
        to.copy_from_nonoverlapping(target.cast(), count);
        own_count.write(count as cl_uint);
        own_table.write(own);
    }
    if let Some(function) = keep(table).clGetPlatformIDs {
        pin(function as *const c_void);
    }
    Ok(())
}
