//! Refuses the launches that would crash a driver for the CPU: those with too much `local` memory, or with groups whose
//! private arrays overflow its stack. It also refuses the blocks that CUDA would.

use opencl_sys::*;
use symbols_runtime::__layer::GroupLimit;

use super::{Given, Kernel, Twin};
use crate::driver::get;
use crate::error::{Error, Result, fail};
use crate::plan::Takes;
use crate::program::Executable;

/// The sizes of a launch, as the application gives them.
#[derive(Clone, Copy)]
pub struct Range {
    pub dimensions: cl_uint,
    pub global: *const usize,
    pub local: *const usize,
}

impl Range {
    /// The range of `clEnqueueTask`.
    pub const ONE_ITEM: Self = Self {
        dimensions: 1,
        global: &1,
        local: &1,
    };

    /// One of its lists, with 1 for each axis that it lacks. Returns `None` if the list is null or the driver will refuse it.
    #[inline]
    unsafe fn sizes(self, list: *const usize) -> Option<[usize; 3]> {
        let count = self.dimensions as usize;
        if list.is_null() || count > 3 {
            return None;
        }
        // SAFETY: the application's list has a size for each dimension.
        let given = unsafe { std::slice::from_raw_parts(list, count) };
        Some([0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1)))
    }

    /// The list to give the driver for a local size.
    pub fn local_or(self, chosen: &Option<[usize; 3]>) -> *const usize {
        chosen.as_ref().map_or(self.local, |sizes| sizes.as_ptr())
    }
}

/// What one kernel allows on one device.
#[derive(Clone, Copy)]
pub struct Limits {
    pub groups: GroupLimit,
    /// The size that `reqd_work_group_size` demands.
    required_group: Option<[usize; 3]>,
    /// What its own `local` variables take.
    own_local_bytes: usize,
    /// The device's `local` memory, if a launch could exceed that and the driver may not check.
    most_local_bytes: Option<usize>,
}

impl Limits {
    /// The twin must have no `local` argument yet, since the driver would count that as its own.
    pub fn of_new(twin: &Twin, executable: &Executable) -> Result<Self> {
        let Executable { device, store, .. } = executable;
        let kernel = twin.handle.raw();
        let id = store.device.raw();
        // SAFETY: the twin and its device are alive.
        let required: [usize; 3] = unsafe {
            get!(clGetKernelWorkGroupInfo(
                kernel,
                id,
                CL_KERNEL_COMPILE_WORK_GROUP_SIZE
            ))
        }?;
        // SAFETY: as above.
        let reported_bytes: u64 = unsafe {
            get!(clGetKernelWorkGroupInfo(
                kernel,
                id,
                CL_KERNEL_LOCAL_MEM_SIZE
            ))
        }?;
        let own_local_bytes = store.profile.local_bytes(reported_bytes as usize);
        let most_local_bytes = device.limits().most_local_bytes;
        let takes_local = twin
            .plan
            .parameters
            .iter()
            .any(|it| it.takes == Takes::Local);
        let could_exceed = takes_local || own_local_bytes > most_local_bytes;
        Ok(Self {
            groups: GroupLimit::new(device, twin.plan.private_bytes, twin.plan.block_bounds),
            required_group: (!required.contains(&0)).then_some(required),
            own_local_bytes,
            most_local_bytes: (could_exceed && !device.is_gpu()).then_some(most_local_bytes),
        })
    }

    /// Checks a launch of the kernel. Returns a local size for it, if the driver must not be left to choose one.
    #[inline]
    pub unsafe fn check(&self, kernel: &Kernel, range: Range) -> Result<Option<[usize; 3]>> {
        if let Some(most_bytes) = self.most_local_bytes {
            self.check_local(kernel, most_bytes)?;
        }
        // SAFETY: the lists are the application's.
        let Some(global) = (unsafe { range.sizes(range.global) }) else {
            return Ok(None);
        };
        // SAFETY: as above.
        let local = unsafe { range.sizes(range.local) }.or(self.required_group);
        let applied = self.groups.apply(global, local).map_err(|error| {
            let message = format!("cannot launch `{}`: {error}", kernel.plan().title);
            Error::new(CL_INVALID_WORK_GROUP_SIZE, message)
        })?;
        Ok(if local.is_none() { applied } else { None })
    }

    fn check_local(&self, kernel: &Kernel, most_bytes: usize) -> Result {
        let mut total_bytes = self.own_local_bytes;
        for given in &kernel.given {
            if let Given::Local { size_bytes } = given.get() {
                total_bytes = total_bytes.saturating_add(size_bytes);
            }
        }
        if total_bytes > most_bytes {
            fail!(
                CL_OUT_OF_RESOURCES,
                "cannot launch `{}`: it needs {total_bytes} bytes of local memory, and the device has {most_bytes}",
                kernel.plan().title
            );
        }
        Ok(())
    }
}
