//! Builds through the runtime, with the bare driver as the judge of what should build.

use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use symbols_runtime::{Result, Runtime, device_symbol};

use crate::Verdict;

#[device_symbol]
static ZERO: i32;

pub struct Builder {
    runtime: Runtime,
    bare: Context,
}

impl Builder {
    pub fn new() -> Self {
        let runtime = Runtime::new().unwrap();
        let chosen = runtime.device();
        println!("building on {chosen}");
        let platforms = get_platforms().unwrap().into_iter();
        let device = platforms
            .filter(|platform| platform.name().unwrap().trim() == chosen.platform())
            .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default())
            .map(Device::new)
            .find(|device| device.name().unwrap().trim() == chosen.name());
        Self { bare: Context::from_device(&device.unwrap()).unwrap(), runtime }
    }

    /// Counts the kernels. The bare driver's verdict matters only when we fail, so only then is it asked.
    pub fn check(&self, source: &str, options: &str) -> Verdict {
        let error = match self.kernels(source, options) {
            Ok(count) => return Verdict::Passed(count),
            Err(error) => error,
        };
        match Program::create_and_build_from_source(&self.bare, &format!("constant int ZERO = 0;\n{source}"), options) {
            Ok(_) => Verdict::Failed(error.to_string()),
            Err(_) => Verdict::Refused,
        }
    }

    fn kernels(&self, source: &str, options: &str) -> Result<usize> {
        let program = self.runtime.program(source).options(options).build()?;
        program.kernel_names().try_for_each(|name| program.kernel(name).map(drop))?;
        Ok(program.kernel_names().len())
    }
}
