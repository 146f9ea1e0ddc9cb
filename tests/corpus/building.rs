//! Builds through the runtime, with the bare driver as the judge of what should build.

use opencl3::context::Context;
use opencl3::program::Program;
use support::bare::Bare;
use support::corpus::PLAIN_ZERO;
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
        Self {
            bare: Bare::on(chosen).unwrap().context,
            runtime,
        }
    }

    /// Counts the kernels. The bare driver's verdict matters only when we fail, so only then is it asked.
    pub fn check(&self, source: &str, options: &str) -> Verdict {
        let error = match self.kernels(source, options) {
            Ok(count) => return Verdict::Passed(count),
            Err(error) => error,
        };
        match Program::create_and_build_from_source(
            &self.bare,
            &format!("{PLAIN_ZERO}{source}"),
            options,
        ) {
            Ok(_) => Verdict::Failed(error.to_string()),
            Err(_) => Verdict::Refused,
        }
    }

    fn kernels(&self, source: &str, options: &str) -> Result<usize> {
        let program = self.runtime.program(source).options(options).build()?;
        program
            .kernel_names()
            .try_for_each(|name| program.kernel(name).map(drop))?;
        Ok(program.kernel_names().len())
    }
}
