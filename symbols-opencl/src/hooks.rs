//! The OpenCL functions that the layer stands in for.
//!
//! Each is exported under its own name, for an application that is linked to this library, and is also in the table that a
//! loader gets. A hook only guards the boundary and passes its arguments on.
#![allow(non_snake_case)]

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100, CL_LAYER_NAME};
use opencl_sys::{CL_INVALID_VALUE, CL_SUCCESS, cl_bool, cl_int, cl_map_flags, cl_uint};

use crate::driver::{Answer, Raw, give};
use crate::error::{Result, fail, guard};
use crate::program::Notify;
use crate::{device, events, extensions, faults, kernel, loader, program};

/// Defines the hooks, and the table of them. There are three forms: those that return a status, those that answer a query
/// through three last parameters, and those that return an object and give their status through a last parameter.
macro_rules! hooks {
    (
        statuses { $($status:ident($($a:ident: $A:ty),*) = $of_status:path;)* }
        queries { $($query:ident($($b:ident: $B:ty),*) = $of_query:path;)* }
        objects { $($object:ident($($c:ident: $C:ty),*) = $of_object:path;)* }
        others { $($other:ident)* }
    ) => {
        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $status($($a: $A),*) -> cl_int {
                // SAFETY: the application keeps OpenCL's rules.
                guard(|| unsafe { $of_status($($a),*) })
            }
        )*
        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $query($($b: $B,)* size_bytes: usize, out: *mut c_void, needed: *mut usize) -> cl_int {
                // SAFETY: the application keeps OpenCL's rules.
                guard(|| unsafe { $of_query($($b,)* Answer::new(size_bytes, out, needed)) })
            }
        )*
        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $object($($c: $C,)* status: *mut cl_int) -> Raw {
                let mut object = null_mut();
                // SAFETY: the application keeps OpenCL's rules.
                unsafe { give(status, guard(|| $of_object($($c),*).map(|made| object = made))) };
                object
            }
        )*

        /// The loader fills the other entries with those of the layer below.
        static TABLE: LazyLock<cl_icd_dispatch> = LazyLock::new(|| cl_icd_dispatch {
            $($status: Some($status),)*
            $($query: Some($query),)*
            $($object: Some($object),)*
            $($other: Some($other),)*
            ..loader::empty_table()
        });
    };
}

hooks! {
    statuses {
        clRetainProgram(program: Raw) = program::retain;
        clReleaseProgram(program: Raw) = program::release;
        clBuildProgram(
            program: Raw, count: cl_uint, devices: *const Raw, options: *const c_char, notify: Notify, data: *mut c_void
        ) = program::build;
        clCompileProgram(
            program: Raw, count: cl_uint, devices: *const Raw, options: *const c_char,
            header_count: cl_uint, headers: *const Raw, header_names: *mut *const c_char, notify: Notify, data: *mut c_void
        ) = program::compile;
        clCreateKernelsInProgram(program: Raw, capacity: cl_uint, kernels: *mut Raw, count: *mut cl_uint) = kernel::create_all;
        clRetainKernel(kernel: Raw) = kernel::retain;
        clReleaseKernel(kernel: Raw) = kernel::release;
        clSetKernelArg(kernel: Raw, index: cl_uint, size_bytes: usize, value: *const c_void) = kernel::set_argument;
        clSetKernelArgSVMPointer(kernel: Raw, index: cl_uint, address: *const c_void) = kernel::set_shared_pointer;
        clSetKernelExecInfo(kernel: Raw, name: cl_uint, size_bytes: usize, value: *const c_void) = kernel::set_execution_info;
        clEnqueueNDRangeKernel(
            queue: Raw, kernel: Raw, dimensions: cl_uint, offset: *const usize, global: *const usize, local: *const usize,
            count: cl_uint, after: *const Raw, event: *mut Raw
        ) = kernel::enqueue_range;
        clEnqueueTask(queue: Raw, kernel: Raw, count: cl_uint, after: *const Raw, event: *mut Raw) = kernel::enqueue_task;
        clFinish(queue: Raw) = faults::finish;
        clWaitForEvents(count: cl_uint, events: *const Raw) = faults::wait_for_events;
        clEnqueueReadBuffer(
            queue: Raw, buffer: Raw, blocking: cl_bool, offset_bytes: usize, size_bytes: usize, to: *mut c_void,
            count: cl_uint, after: *const Raw, event: *mut Raw
        ) = faults::read_buffer;
        clEnqueueReadBufferRect(
            queue: Raw, buffer: Raw, blocking: cl_bool, origin: *const usize, host_origin: *const usize, size: *const usize,
            row_bytes: usize, slice_bytes: usize, host_row_bytes: usize, host_slice_bytes: usize, to: *mut c_void,
            count: cl_uint, after: *const Raw, event: *mut Raw
        ) = faults::read_block;
        clEnqueueReadImage(
            queue: Raw, image: Raw, blocking: cl_bool, origin: *const usize, size: *const usize,
            row_bytes: usize, slice_bytes: usize, to: *mut c_void, count: cl_uint, after: *const Raw, event: *mut Raw
        ) = faults::read_image;
        clRetainEvent(event: Raw) = events::retain;
        clReleaseEvent(event: Raw) = events::release;
        clSetUserEventStatus(event: Raw, status: cl_int) = events::set_user_event;
    }
    queries {
        clGetDeviceInfo(device: Raw, name: cl_uint) = device::info;
        clGetProgramInfo(program: Raw, name: cl_uint) = program::info;
        clGetProgramBuildInfo(program: Raw, device: Raw, name: cl_uint) = program::build_info;
        clGetKernelInfo(kernel: Raw, name: cl_uint) = kernel::info;
        clGetKernelArgInfo(kernel: Raw, index: cl_uint, name: cl_uint) = kernel::argument_info;
        clGetKernelWorkGroupInfo(kernel: Raw, device: Raw, name: cl_uint) = kernel::group_info;
        clGetKernelSubGroupInfo(
            kernel: Raw, device: Raw, name: cl_uint, input_bytes: usize, input: *const c_void
        ) = kernel::sub_group_info;
        clGetEventInfo(event: Raw, name: cl_uint) = events::info;
    }
    objects {
        clCreateProgramWithSource(
            context: Raw, count: cl_uint, texts: *mut *const c_char, lengths: *const usize
        ) = program::from_source;
        clCreateProgramWithBinary(
            context: Raw, count: cl_uint, devices: *const Raw, lengths: *const usize, binaries: *mut *const u8,
            statuses: *mut cl_int
        ) = program::from_binaries;
        clCreateKernel(program: Raw, name: *const c_char) = kernel::create;
        clCloneKernel(kernel: Raw) = kernel::clone;
        clEnqueueMapBuffer(
            queue: Raw, buffer: Raw, blocking: cl_bool, flags: cl_map_flags, offset_bytes: usize, size_bytes: usize,
            count: cl_uint, after: *const Raw, event: *mut Raw
        ) = faults::map_buffer;
        clEnqueueMapImage(
            queue: Raw, image: Raw, blocking: cl_bool, flags: cl_map_flags, origin: *const usize, size: *const usize,
            row_bytes: *mut usize, slice_bytes: *mut usize, count: cl_uint, after: *const Raw, event: *mut Raw
        ) = faults::map_image;
        clCreateUserEvent(context: Raw) = events::create_user_event;
    }
    others { clLinkProgram clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform }
}

/// A link that fails still gives a program, which has the log.
#[unsafe(no_mangle)]
unsafe extern "C" fn clLinkProgram(
    context: Raw,
    count: cl_uint,
    devices: *const Raw,
    options: *const c_char,
    input_count: cl_uint,
    inputs: *const Raw,
    notify: Notify,
    data: *mut c_void,
    status: *mut cl_int,
) -> Raw {
    let mut linked = null_mut();
    // SAFETY: the application keeps OpenCL's rules.
    unsafe {
        let code = guard(|| {
            program::link(
                context,
                count,
                devices,
                options,
                input_count,
                inputs,
                notify,
                data,
                &mut linked,
            )
        });
        give(status, code);
    }
    linked
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    let mut address = null_mut();
    // SAFETY: the application keeps OpenCL's rules.
    guard(|| unsafe { extensions::address(None, name) }.map(|found| address = found));
    address
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(
    platform: Raw,
    name: *const c_char,
) -> *mut c_void {
    let mut address = null_mut();
    // SAFETY: the application keeps OpenCL's rules.
    guard(|| unsafe { extensions::address(Some(platform), name) }.map(|found| address = found));
    address
}

fn layer_info(name: cl_uint, answer: Answer) -> Result {
    match name {
        CL_LAYER_API_VERSION => answer.value(CL_LAYER_API_VERSION_100),
        CL_LAYER_NAME => answer.text("symbols-opencl"),
        _ => fail!(CL_INVALID_VALUE, "a layer has no property {name:#x}"),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    name: cl_uint,
    size_bytes: usize,
    out: *mut c_void,
    needed: *mut usize,
) -> cl_int {
    // SAFETY: the loader gives room for the answer, as an application does.
    guard(|| layer_info(name, unsafe { Answer::new(size_bytes, out, needed) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    count: cl_uint,
    target: *const cl_icd_dispatch,
    own_count: *mut cl_uint,
    own_table: *mut *const cl_icd_dispatch,
) -> cl_int {
    // SAFETY: the loader gives a table of `count` entries, and room for the answers.
    guard(|| unsafe { loader::start_layer(&TABLE, count, target, own_count, own_table) })
}

/// The newest loaders skip a layer that lacks this function and the next.
#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayerWithProperties(
    count: cl_uint,
    target: *const cl_icd_dispatch,
    own_count: *mut cl_uint,
    own_table: *mut *const cl_icd_dispatch,
    _properties: *const c_void,
) -> cl_int {
    // SAFETY: the arguments are the same.
    unsafe { clInitLayer(count, target, own_count, own_table) }
}

/// Another loader may still use the layer, so nothing is undone.
#[unsafe(no_mangle)]
extern "C" fn clDeinitLayer() -> cl_int {
    CL_SUCCESS
}
