//! Asks the driver about its macros, by building and running a probe program.

use std::cell::OnceCell;
use std::sync::Arc;

use symbols_source::{Driver, DriverMacros, PROBE_KERNEL, Probe, Stage};

use super::progress::Reporter;
use crate::driver::NdRange;
use crate::memory::Memory;
use crate::stream::Lane;
use crate::{Error, Result, Runtime};

pub struct Prober<'a, 'b> {
    runtime: &'a Runtime,
    reporter: &'a Reporter<'b>,
    options: String,
    /// Loaded only if a conditional needs it.
    macros: OnceCell<Arc<DriverMacros>>,
    /// Why the last probe failed, if the driver is to blame and not the source.
    pub failure: Option<Error>,
}

impl<'a, 'b> Prober<'a, 'b> {
    pub fn new(runtime: &'a Runtime, reporter: &'a Reporter<'b>, options: String) -> Self {
        Self { runtime, reporter, options, macros: OnceCell::new(), failure: None }
    }

    /// The probe's output, or else its build log.
    fn run(&self, source: &str) -> Result<Result<String, String>> {
        let context = self.runtime.context();
        let build = context.build(source, &self.options)?;
        let Some(program) = build.program else { return Ok(Err(build.log)) };
        let mut kernel = program.kernel(PROBE_KERNEL)?;
        // A queue of its own keeps the build from waiting for the user's kernels.
        let mut lane = Lane::new(context)?;
        let size = Memory::allocate(context, size_of::<u32>())?;
        let mut capacity = source.len() as u32;
        loop {
            let text = Memory::allocate(context, capacity as usize)?;
            kernel.set_mem(0, Some(&size.mem))?;
            kernel.set_mem(1, Some(&text.mem))?;
            // SAFETY: the third parameter is a `uint`. One work-item writes `size`, and `text` up to `capacity`.
            unsafe {
                kernel.set_value(2, &capacity.to_ne_bytes())?;
                lane.launch(&kernel, &NdRange::linear(1), std::iter::empty(), &[])?;
            }
            let mut needed = [0; size_of::<u32>()];
            lane.read(&size, 0, &mut needed)?.wait()?;
            let needed = u32::from_ne_bytes(needed);
            if needed <= capacity {
                let mut bytes = vec![0; needed as usize];
                lane.read(&text, 0, &mut bytes)?.wait()?;
                return Ok(Ok(String::from_utf8_lossy(&bytes).into_owned()));
            }
            capacity = needed;
        }
    }
}

impl Driver for Prober<'_, '_> {
    fn progress(&self, stage: Stage, fraction: f32) {
        self.reporter.report(stage, fraction);
    }

    fn macros(&self) -> &DriverMacros {
        self.macros.get_or_init(|| self.runtime.shared.macros.get(&self.runtime.context().device, &self.options))
    }

    fn ask(&mut self, probe: Probe<'_>) -> Result<(), String> {
        log::debug!("probing the driver for {:?}", probe.0);
        let output = self.run(&probe.source());
        self.failure = output.as_ref().err().cloned();
        let output = output.map_err(|error| error.to_string())??;
        let answers = probe.answers(&output).ok_or_else(|| format!("the probe gave {output:?}"))?;
        self.macros = self.runtime.shared.macros.add(&self.runtime.context().device, &self.options, answers).into();
        Ok(())
    }
}
