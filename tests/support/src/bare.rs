//! The driver without the library, to compare the library with.

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::platform::get_platforms;
use opencl3::program::Program;

use crate::bench::Result;

/// A context and a queue that the library has no part in.
pub struct Bare {
    pub queue: CommandQueue,
    pub context: Context,
}

impl Bare {
    /// On the device that has the same name and platform.
    pub fn on(device: &symbols_runtime::Device) -> Result<Self> {
        for platform in get_platforms()? {
            if platform.name()?.trim() != device.platform() {
                continue;
            }
            for candidate in platform
                .get_devices(CL_DEVICE_TYPE_ALL)?
                .into_iter()
                .map(Device::new)
            {
                if candidate.name()?.trim() == device.name() {
                    let context = Context::from_device(&candidate)?;
                    return Ok(Self {
                        queue: CommandQueue::create_default(&context, 0)?,
                        context,
                    });
                }
            }
        }
        Err(format!("opencl3 does not find {device}").into())
    }

    /// A buffer that holds garbage.
    pub fn buffer<T>(&self, length: usize) -> opencl3::Result<Buffer<T>> {
        // SAFETY: there is no host pointer.
        unsafe {
            Buffer::create(
                &self.context,
                CL_MEM_READ_WRITE,
                length,
                std::ptr::null_mut(),
            )
        }
    }

    pub fn kernel(&self, source: &str, name: &str) -> Result<Kernel> {
        Ok(Kernel::create(
            &Program::create_and_build_from_source(&self.context, source, "")?,
            name,
        )?)
    }
}
