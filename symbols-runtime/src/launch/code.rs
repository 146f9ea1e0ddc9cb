//! A program's text and what the driver has made of it, with and without offsets for its pointers.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use symbols_source::{KernelPlan, Shifted, shift};

use super::parameters::FIRST_USER_ARGUMENT;
use crate::driver::{self, KernelLimits};
use crate::queue::Bindings;
use crate::{Error, ErrorKind, Result, Runtime};

/// What it takes to build a translation.
pub struct Text {
    pub text: String,
    /// What its hidden names start with.
    pub prefix: String,
    /// As the driver is given them.
    pub options: String,
}

impl Text {
    pub fn shifted(&self, runtime: &Runtime) -> Result<Shifted> {
        shift(&self.text, &self.prefix, &self.options, &runtime.device().1).map_err(Error::build)
    }
}

/// A build, with the arguments of each kernel that have an offset, if it is one that takes offsets.
pub struct Variant {
    pub program: driver::Program,
    pub offsets: Option<BTreeMap<String, Vec<usize>>>,
}

pub struct Code {
    /// That of `first`.
    pub text: Text,
    first: Variant,
    /// Built when a launch needs it, if `first` takes no offsets.
    shifted: OnceLock<Variant>,
}

impl Code {
    pub fn new(text: Text, first: Variant) -> Self {
        Self { text, first, shifted: OnceLock::new() }
    }

    pub fn first(&self) -> &Variant {
        &self.first
    }

    /// The build that takes offsets. This may compile, so no lock may be held.
    pub fn shifted(&self, runtime: &Runtime) -> Result<&Variant> {
        if let Some(variant) = self.first.offsets.as_ref().map(|_| &self.first).or(self.shifted.get()) {
            return Ok(variant);
        }
        let Shifted { text, kernels } = self.text.shifted(runtime)?;
        let build = runtime.context().build(&text, &self.text.options)?;
        let refused = || {
            let message = format!(
                "the driver cannot build it with an offset for each buffer, which a slice or a pointer needs: {}",
                build.log
            );
            Error::new(ErrorKind::Build, message)
        };
        let program = build.program.ok_or_else(refused)?;
        Ok(self.shifted.get_or_init(|| Variant { program, offsets: Some(kernels) }))
    }
}

impl Variant {
    /// `count` is the number of its arguments without offsets.
    pub fn kernel(&self, runtime: &Runtime, name: &str, count: usize) -> Result<(Bindings, KernelLimits)> {
        let kernel = self.program.kernel(name)?;
        let limits = kernel.limits(runtime.context())?;
        let bindings = match self.offsets.as_ref().and_then(|offsets| offsets.get(name)) {
            Some(shifted) => Bindings::with_offsets(kernel, count, shifted),
            None => Bindings::new(kernel, count),
        };
        Ok((bindings, limits))
    }
}

pub fn argument_count(plan: &KernelPlan) -> usize {
    FIRST_USER_ARGUMENT
        + plan.parameters.len()
        + plan.hidden.iter().map(|hidden| hidden.argument_count()).sum::<usize>()
}
