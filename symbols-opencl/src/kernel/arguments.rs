//! The arguments that the application sets. Each is checked, given to every twin, and noted if a launch must know of it.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};

use opencl_sys::*;

use super::{KERNELS, Kernel};
use crate::driver::{Id, Raw, call};
use crate::error::{Error, Result, fail};
use crate::objects;
use crate::plan::Takes;

/// What a parameter has been given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Given {
    /// Nothing yet, or nothing that a launch or a clone must know of.
    Other,
    NullBuffer,
    Buffer(Id),
    /// A pointer to shared virtual memory, or the like.
    Address,
    Local {
        size_bytes: usize,
    },
}

/// Holds a [`Given`] without a lock. OpenCL lets no other thread use a kernel while an argument is being set, so the two
/// halves need not change at once.
#[derive(Default)]
pub struct GivenCell {
    variant: AtomicU8,
    number: AtomicUsize,
}

impl GivenCell {
    pub fn new(given: Given) -> Self {
        let cell = Self::default();
        cell.set(given);
        cell
    }

    pub fn set(&self, given: Given) {
        let (variant, number) = match given {
            Given::Other => (0, 0),
            Given::NullBuffer => (1, 0),
            Given::Buffer(buffer) => (2, buffer.raw() as usize),
            Given::Address => (3, 0),
            Given::Local { size_bytes } => (4, size_bytes),
        };
        self.variant.store(variant, Ordering::Relaxed);
        self.number.store(number, Ordering::Relaxed);
    }

    pub fn get(&self) -> Given {
        let number = self.number.load(Ordering::Relaxed);
        match self.variant.load(Ordering::Relaxed) {
            1 => Given::NullBuffer,
            2 => Given::Buffer(Id::of(number as Raw)),
            3 => Given::Address,
            4 => Given::Local { size_bytes: number },
            _ => Given::Other,
        }
    }
}

impl Kernel {
    /// Says what the application's argument is, and refuses one that would give a wrong result.
    unsafe fn examine(
        &self,
        index: usize,
        size_bytes: usize,
        value: *const c_void,
    ) -> Result<Given> {
        let is_handle = size_bytes == size_of::<Raw>();
        let handle = if is_handle && !value.is_null() {
            // SAFETY: the application says that the value has this size.
            unsafe { value.cast::<Raw>().read_unaligned() }
        } else {
            null_mut()
        };
        match &self.plan().parameters[index].takes {
            Takes::Local => Ok(Given::Local { size_bytes }),
            Takes::Buffer if is_handle && handle.is_null() => Ok(Given::NullBuffer),
            Takes::Buffer if is_handle => {
                // SAFETY: the application's buffer is alive.
                unsafe { self.check_not_hidden(Id::of(handle)) }?;
                Ok(Given::Buffer(Id::of(handle)))
            }
            Takes::Texture(wanted) if is_handle => {
                // SAFETY: the application's image is null or alive.
                unsafe { objects::check_image(handle, self.program.0.context, wanted) }?;
                Ok(Given::Other)
            }
            &Takes::Value { size_bytes: wanted } if wanted != size_bytes => {
                fail!(
                    CL_INVALID_ARG_SIZE,
                    "its size is {wanted}, and that of the argument is {size_bytes}"
                )
            }
            _ => Ok(Given::Other),
        }
    }

    /// Refuses a live buffer that the kernel also gets as a hidden argument.
    unsafe fn check_not_hidden(&self, buffer: Id) -> Result {
        for device in &self.devices {
            let store = &device.executable.store;
            // SAFETY: the application's buffer is alive.
            if unsafe { store.is_hidden_in(&device.plain.plan, buffer) }? {
                fail!(
                    CL_INVALID_ARG_VALUE,
                    "the buffer holds symbols that the kernel uses by name, so the kernel cannot also take it as an argument"
                );
            }
        }
        Ok(())
    }

    /// Has `set` give an argument to each twin.
    fn set(&self, index: usize, given: Given, set: impl Fn(Raw) -> Result) -> Result {
        self.twins().try_for_each(|twin| set(twin.handle.raw()))?;
        self.given[index].set(given);
        Ok(())
    }

    /// Adds the names of the parameter and the kernel to an error.
    #[cold]
    fn blame(&self, index: usize, error: Error) -> Error {
        let plan = self.plan();
        let kernel = &plan.title;
        let parameter = &plan.parameters[index].name;
        let message = format!(
            "cannot set `{parameter}` of the kernel `{kernel}`: {}",
            error.message
        );
        Error::new(error.code, message)
    }
}

/// `clSetKernelArg`.
#[inline]
pub unsafe fn set_argument(
    handle: Raw,
    index: cl_uint,
    size_bytes: usize,
    value: *const c_void,
) -> Result {
    // SAFETY: the arguments are the application's, and a twin has the same parameters.
    let set = |kernel| unsafe { call!(clSetKernelArg(kernel, index, size_bytes, value)) };
    // SAFETY: the application has a reference to its kernel throughout the call.
    let Some(kernel) = (unsafe { KERNELS.borrow(handle) }) else {
        return set(handle);
    };
    let index = kernel.check_index(index)?;
    // SAFETY: the arguments are the application's.
    unsafe { kernel.examine(index, size_bytes, value) }
        .and_then(|given| kernel.set(index, given, set))
        .map_err(|error| kernel.blame(index, error))
}

/// Has `set` give an argument an address of the application's. It is called with each twin.
pub fn set_address(handle: Raw, index: cl_uint, set: impl Fn(Raw) -> Result) -> Result {
    match KERNELS.get(handle) {
        Some(kernel) => kernel.set(kernel.check_index(index)?, Given::Address, set),
        None => set(handle),
    }
}

/// `clSetKernelArgSVMPointer`.
pub unsafe fn set_shared_pointer(handle: Raw, index: cl_uint, address: *const c_void) -> Result {
    // SAFETY: the arguments are the application's, and a twin has the same parameters.
    set_address(handle, index, |kernel| unsafe {
        call!(clSetKernelArgSVMPointer(kernel, index, address))
    })
}

/// `clSetKernelExecInfo`.
pub unsafe fn set_execution_info(
    handle: Raw,
    name: cl_uint,
    size_bytes: usize,
    value: *const c_void,
) -> Result {
    // SAFETY: the arguments are the application's.
    let set = |kernel| unsafe { call!(clSetKernelExecInfo(kernel, name, size_bytes, value)) };
    match KERNELS.get(handle) {
        Some(kernel) => {
            kernel.has_indirect_memory.store(true, Ordering::Relaxed);
            kernel.twins().try_for_each(|twin| set(twin.handle.raw()))
        }
        None => set(handle),
    }
}
