//! The kernels of translated programs.
//!
//! One kernel of the application's can be several of the driver's: each device has a program of its own, and may have a
//! second form with copies of constants. These are its *twins*. The application holds the first, and each argument that it
//! sets is set on all.

mod arguments;
mod create;
mod info;
mod launch;
mod limits;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use opencl_sys::*;
use parking_lot::ReentrantMutex;

use self::arguments::{Given, GivenCell};
pub use self::arguments::{set_address, set_argument, set_execution_info, set_shared_pointer};
pub use self::create::{clone, create, create_all};
pub use self::info::{argument_info, group_info, info, sub_group_info};
pub use self::launch::{enqueue_range, enqueue_task, record};
use self::limits::Limits;
pub use self::limits::Range;
use crate::driver::{Id, Owned, Raw, call, position_of};
use crate::error::{Result, fail};
use crate::plan::KernelPlan;
use crate::program::{self, Code, Executable, Program};
use crate::registry::Registry;

static KERNELS: Registry<Kernel> = Registry::new();

struct Kernel {
    /// The twins for each device that the program was built for, of which there is at least one.
    devices: Vec<OnDevice>,
    /// What each of the application's arguments has been given.
    given: Vec<GivenCell>,
    /// Whether the application has named further memory that the kernel uses, as it must for pointers in shared memory.
    has_indirect_memory: AtomicBool,
    /// The references to all twins but the first, whose references are the application's.
    _twins: Vec<Owned>,
    program: Attachment,
}

/// A kernel's twins on one device.
struct OnDevice {
    plain: Twin,
    /// The form that takes copies of constants, if there is one.
    copying: Option<Twin>,
    limits: Limits,
    executable: Arc<Executable>,
}

/// One of the driver's kernels that stand behind a kernel of the application's.
struct Twin {
    handle: Id,
    plan: Arc<KernelPlan>,
    /// The version of the store that its hidden arguments were last set from.
    version: ReentrantMutex<Cell<u64>>,
    /// Intel's runtime does not let a program be reached through its kernel once it has been released.
    code: Arc<Code>,
}

/// A kernel's reference to the application's program.
struct Attachment(Arc<Program>);

impl Attachment {
    fn new(program: &Arc<Program>) -> Result<Self> {
        // SAFETY: the application, or another kernel, has a reference to the program.
        unsafe { program::retain(program.handle.raw()) }?;
        program.kernel_count.fetch_add(1, Ordering::AcqRel);
        Ok(Self(program.clone()))
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.0.kernel_count.fetch_sub(1, Ordering::AcqRel);
        // SAFETY: this is the reference that `new` took.
        let _ = unsafe { program::release(self.0.handle.raw()) };
    }
}

impl OnDevice {
    fn twins(&self) -> impl Iterator<Item = &Twin> {
        std::iter::once(&self.plain).chain(&self.copying)
    }
}

impl Kernel {
    fn plan(&self) -> &KernelPlan {
        &self.devices[0].plain.plan
    }

    fn twins(&self) -> impl Iterator<Item = &Twin> {
        self.devices.iter().flat_map(OnDevice::twins)
    }

    /// The twins for a device, if the program was built for it.
    unsafe fn on(&self, device: Raw) -> Option<&OnDevice> {
        let devices = self.devices.iter().map(|it| it.executable.store.device);
        // SAFETY: the device is null or alive.
        Some(&self.devices[unsafe { position_of(devices, device) }?])
    }

    /// Refuses any index after the parameters, since the hidden arguments are out of the application's reach.
    fn check_index(&self, index: cl_uint) -> Result<usize> {
        let KernelPlan {
            title, parameters, ..
        } = self.plan();
        if index as usize >= parameters.len() {
            fail!(
                CL_INVALID_ARG_INDEX,
                "the kernel `{title}` has {} arguments",
                parameters.len()
            );
        }
        Ok(index as usize)
    }
}

/// `clRetainKernel`.
pub unsafe fn retain(handle: Raw) -> Result {
    // SAFETY: the argument is the application's.
    unsafe { call!(clRetainKernel(handle)) }?;
    KERNELS.retain(handle);
    Ok(())
}

/// `clReleaseKernel`.
pub unsafe fn release(handle: Raw) -> Result {
    let last = KERNELS.release(handle);
    // SAFETY: the argument is the application's.
    let outcome = unsafe { call!(clReleaseKernel(handle)) };
    drop(last);
    outcome
}
