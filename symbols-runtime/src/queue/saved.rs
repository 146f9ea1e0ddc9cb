//! A kernel with a copy of its arguments, for a launch that is sent after its call has returned.

use std::sync::Arc;

use cl3::error_codes::CL_OUT_OF_RESOURCES;
use parking_lot::Mutex;
use symbols_source::Options;

use super::fetch::Fetch;
use super::memory::{Memory, SamplerObject};
use crate::{Error, Result, driver};

pub enum Argument {
    Memory(Option<Arc<Memory>>),
    Sampler(Arc<SamplerObject>),
    Local(usize),
    Value(Vec<u8>),
    Awaited(Fetch),
}

pub struct SavedKernel {
    pub kernel: Arc<Mutex<driver::Kernel>>,
    pub arguments: Vec<Argument>,
    pub constant: ConstantMemory,
}

impl SavedKernel {
    /// The reads of the values that the host did not have when the launch was made.
    pub fn awaited(&self) -> impl Iterator<Item = &Fetch> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Awaited(fetch) => Some(fetch),
            _ => None,
        })
    }

    /// Gives `launch` the kernel with these arguments.
    ///
    /// # Safety
    ///
    /// The reads of the awaited values must have ended.
    pub unsafe fn with_kernel<T>(
        &self,
        launch: impl FnOnce(&driver::Kernel) -> Result<T>,
    ) -> Result<T> {
        let mut kernel = self.kernel.lock();
        for (index, argument) in self.arguments.iter().enumerate() {
            match argument {
                Argument::Memory(memory) => {
                    kernel.set_mem(index, memory.as_ref().map(|memory| &memory.mem))
                }
                Argument::Sampler(sampler) => kernel.set_sampler(index, &sampler.handle),
                Argument::Local(size_bytes) => kernel.set_local(index, *size_bytes),
                // SAFETY: whoever set the argument vouched that the parameter is a plain value.
                Argument::Value(bytes) => unsafe { kernel.set_value(index, bytes) },
                // SAFETY: as above, and the caller's promise.
                Argument::Awaited(fetch) => unsafe { kernel.set_value(index, fetch.value()) },
            }?;
        }
        launch(&kernel)
    }
}

/// What a launch's `constant` arguments take together. Some drivers limit that, and others only each one.
#[derive(Clone, Copy, Default)]
pub struct ConstantMemory {
    used_bytes: usize,
    most_bytes: usize,
}

impl ConstantMemory {
    /// Notes one more argument. `most_bytes` is the size of the device's constant memory.
    pub fn add(&mut self, size_bytes: usize, most_bytes: usize) {
        self.used_bytes = self.used_bytes.saturating_add(size_bytes);
        self.most_bytes = most_bytes;
    }

    /// Names the cause of a launch's refusal, if that is this limit.
    #[cold]
    pub fn explain(self, error: Error) -> Error {
        let Self {
            used_bytes,
            most_bytes,
        } = self;
        if used_bytes <= most_bytes || error.driver_code() != Some(CL_OUT_OF_RESOURCES) {
            return error;
        }
        let message = format!(
            "its `constant` arguments have {used_bytes} bytes together, but the device's constant memory has \
             {most_bytes}; build with `{}` to move them to global memory ({error})",
            Options::GLOBAL_CONSTANTS
        );
        Error::limit(message).with_code(CL_OUT_OF_RESOURCES)
    }
}
