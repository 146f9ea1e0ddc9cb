//! What a kernel of a translated program says of itself. The driver answers whatever the translation leaves as it was.

use std::ffi::c_void;

use opencl_sys::*;

use super::{KERNELS, Limits};
use crate::driver::{Answer, Raw, forward, get, list, text};
use crate::error::{Result, fail};

/// `clGetKernelInfo`.
pub unsafe fn info(handle: Raw, name: cl_uint, answer: Answer) -> Result {
    match (KERNELS.get(handle), name) {
        (Some(kernel), CL_KERNEL_FUNCTION_NAME) => answer.text(&kernel.plan().title),
        (Some(kernel), CL_KERNEL_NUM_ARGS) => {
            answer.value(kernel.plan().parameters.len() as cl_uint)
        }
        (Some(kernel), CL_KERNEL_PROGRAM) => answer.value(kernel.program.0.handle),
        // SAFETY: the arguments are the application's.
        _ => unsafe { forward!(clGetKernelInfo(handle, name), answer) },
    }
}

/// `clGetKernelArgInfo`.
pub unsafe fn argument_info(handle: Raw, index: cl_uint, name: cl_uint, answer: Answer) -> Result {
    // SAFETY: the arguments are the application's.
    let by_driver =
        |answer: Answer| unsafe { forward!(clGetKernelArgInfo(handle, index, name), answer) };
    let Some(kernel) = KERNELS.get(handle) else {
        return by_driver(answer);
    };
    let parameter = &kernel.plan().parameters[kernel.check_index(index)?];
    // This also fails if the driver has kept no information, as it would for the source itself.
    // SAFETY: the kernel is alive.
    let own_name = text(unsafe { list!(clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_NAME)) }?);
    // A parameter that drivers refuse has been given another name and another type.
    let is_renamed = own_name != parameter.name;
    match (name, parameter.space) {
        (CL_KERNEL_ARG_NAME, _) => answer.text(&parameter.name),
        (CL_KERNEL_ARG_ADDRESS_QUALIFIER, Some(space)) => answer.value(space),
        (CL_KERNEL_ARG_TYPE_NAME, _) => {
            // SAFETY: the kernel is alive.
            let own = text(unsafe { list!(clGetKernelArgInfo(handle, index, name)) }?);
            // The names of the types that the translation adds have two underscores.
            answer.text(if is_renamed || own.contains("__") {
                &parameter.type_name
            } else {
                &own
            })
        }
        (CL_KERNEL_ARG_TYPE_QUALIFIER, _) if is_renamed && !parameter.points_to_const => {
            // SAFETY: the kernel is alive.
            let own: cl_bitfield = unsafe { get!(clGetKernelArgInfo(handle, index, name)) }?;
            answer.value(own & !cl_bitfield::from(CL_KERNEL_ARG_TYPE_CONST))
        }
        _ => by_driver(answer),
    }
}

/// What the driver is asked about, when the application asks about a kernel on a device.
struct Subject {
    twin: Raw,
    device: Raw,
    /// The layer's own limits, if the kernel is translated.
    limits: Option<Limits>,
}

/// Finds the twin that answers for a device. A null device stands for the only one.
unsafe fn subject_of(handle: Raw, device: Raw) -> Result<Subject> {
    let Some(kernel) = KERNELS.get(handle) else {
        return Ok(Subject {
            twin: handle,
            device,
            limits: None,
        });
    };
    if device.is_null()
        && let [only] = &kernel.devices[..]
    {
        return Ok(Subject {
            twin: handle,
            device: only.executable.store.device.raw(),
            limits: Some(only.limits),
        });
    }
    // SAFETY: the application's device is null or alive.
    match unsafe { kernel.on(device) } {
        Some(twins) => Ok(Subject {
            twin: twins.plain.handle.raw(),
            device,
            limits: Some(twins.limits),
        }),
        None => fail!(
            CL_INVALID_DEVICE,
            "the kernel's program has not been built for the device"
        ),
    }
}

/// `clGetKernelWorkGroupInfo`.
pub unsafe fn group_info(handle: Raw, device: Raw, name: cl_uint, answer: Answer) -> Result {
    // SAFETY: the arguments are the application's, and its kernel keeps the twins alive.
    unsafe {
        let Subject {
            twin,
            device,
            limits,
        } = subject_of(handle, device)?;
        if let (CL_KERNEL_WORK_GROUP_SIZE, Some(limits)) = (name, limits) {
            let own: usize = get!(clGetKernelWorkGroupInfo(twin, device, name))?;
            return answer.value(own.min(limits.groups.sure_items().max(1)));
        }
        forward!(clGetKernelWorkGroupInfo(twin, device, name), answer)
    }
}

/// `clGetKernelSubGroupInfo`.
pub unsafe fn sub_group_info(
    handle: Raw,
    device: Raw,
    name: cl_uint,
    input_bytes: usize,
    input: *const c_void,
    answer: Answer,
) -> Result {
    // SAFETY: the arguments are the application's, and its kernel keeps the twins alive.
    unsafe {
        let Subject { twin, device, .. } = subject_of(handle, device)?;
        forward!(
            clGetKernelSubGroupInfo(twin, device, name, input_bytes, input),
            answer
        )
    }
}
