//! Asks the driver about its macros, by building and running a probe program.

use std::cell::OnceCell;
use std::sync::Arc;

use symbols_source::{Driver, DriverMacros, PROBE_KERNEL, Probe, Stage};

use super::progress::Reporter;
use super::target::Target;
use crate::queue::{Memory, run_alone};
use crate::{Error, Result};

pub struct Prober<'a, 'b> {
    target: Target<'a>,
    reporter: &'a Reporter<'b>,
    options: String,
    /// The answers so far. They are loaded only if a conditional needs one.
    macros: OnceCell<Arc<DriverMacros>>,
    /// Why the last probe failed, if the driver is to blame and not the source.
    pub failure: Option<Error>,
}

impl<'a, 'b> Prober<'a, 'b> {
    pub fn new(target: Target<'a>, reporter: &'a Reporter<'b>, options: String) -> Self {
        Self {
            target,
            reporter,
            options,
            macros: OnceCell::new(),
            failure: None,
        }
    }

    /// Returns the probe's output. If the probe does not build, the inner error is its log.
    fn run(&self, source: &str) -> Result<Result<String, String>> {
        let context = self.target.context;
        let build = context.build(source, &self.options)?;
        let Some(program) = build.program else {
            return Ok(Err(build.log));
        };
        let mut kernel = program.kernel(PROBE_KERNEL)?;
        let size = Memory::allocate(context, size_of::<u32>())?;
        let mut capacity_bytes = source.len() as u32;
        // If the output does not fit, the probe says how much room it needs, and runs again.
        loop {
            let text = Memory::allocate(context, capacity_bytes as usize)?;
            kernel.set_mem(0, Some(&size.mem))?;
            kernel.set_mem(1, Some(&text.mem))?;
            // SAFETY: the third parameter is a `uint`. One work-item writes `size`, and `text` up to `capacity_bytes`.
            let [needed_bytes, bytes] = unsafe {
                kernel.set_value(2, &capacity_bytes.to_ne_bytes())?;
                run_alone(context, &kernel, [&size, &text])?
            };
            let needed_bytes: u32 = bytemuck::pod_read_unaligned(&needed_bytes);
            if let Some(bytes) = bytes.get(..needed_bytes as usize) {
                return Ok(Ok(String::from_utf8_lossy(bytes).into_owned()));
            }
            capacity_bytes = needed_bytes;
        }
    }
}

impl Driver for Prober<'_, '_> {
    fn progress(&self, stage: Stage, fraction: f32) {
        self.reporter.report(stage, fraction);
    }

    fn macros(&self) -> &DriverMacros {
        self.macros.get_or_init(|| {
            self.target
                .macros
                .get(&self.target.context.device, &self.options)
        })
    }

    fn ask(&mut self, probe: Probe<'_>) -> Result<(), String> {
        log::debug!("probing the driver for {:?}", probe.0);
        let output = self.run(&probe.source());
        self.failure = output.as_ref().err().cloned();
        let output = output.map_err(|error| error.to_string())??;
        let answers = probe
            .answers(&output)
            .ok_or_else(|| format!("the probe gave {output:?}"))?;
        let device = &self.target.context.device;
        let known = self.target.macros.add(device, &self.options, answers);
        self.macros = known.into();
        Ok(())
    }
}
