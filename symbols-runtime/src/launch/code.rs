//! A program's text and what the driver has made of it, with and without offsets for its pointers, and with
//! values compiled in.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use symbols_source::{KernelPlan, Template};

use super::grid::Grid;
use super::parameters::FIRST_USER_ARGUMENT;
use super::variant::{StoredVariant, Text, Variant};
use crate::driver::{Context, KernelLimits, NdRange};
use crate::queue::Bindings;
use crate::{Error, ErrorKind, Result, Runtime};

pub struct Code {
    /// That of `first`.
    pub text: Text,
    first: Variant,
    /// Built when a launch needs it, if `first` takes no offsets.
    shifted: OnceLock<Variant>,
    template: Option<Template>,
}

/// Its form in the cache.
#[derive(Serialize, Deserialize)]
pub struct StoredCode {
    first: StoredVariant,
    template: Option<Template>,
}

/// One build's kernel, with what the last launch left, so that the next need not check or set it again.
pub struct Instance {
    pub bindings: Bindings,
    pub limits: KernelLimits,
    pub grid: Option<(Grid, NdRange)>,
}

impl Code {
    pub fn new(text: Text, first: Variant, template: Option<Template>) -> Self {
        Self {
            text,
            first,
            shifted: OnceLock::new(),
            template,
        }
    }

    pub fn stored(&self, context: &Context, may_have_binary: bool) -> StoredCode {
        StoredCode {
            first: StoredVariant::new(&self.first, self.text.clone(), context, may_have_binary),
            template: self.template.clone(),
        }
    }

    /// It is `None` if the driver refuses what it once accepted.
    pub fn restore(stored: StoredCode, context: &Context) -> Result<Option<Self>> {
        let first = stored.first.restore(context)?;
        Ok(first.map(|first| Self::new(stored.first.text, first, stored.template)))
    }

    pub fn first(&self) -> &Variant {
        &self.first
    }

    /// The build that takes offsets. This may compile, so no lock may be held.
    pub fn shifted(&self, runtime: &Runtime) -> Result<&Variant> {
        if let Some(variant) = self
            .first
            .offsets
            .as_ref()
            .map(|_| &self.first)
            .or(self.shifted.get())
        {
            return Ok(variant);
        }
        let variant = self.text.variant(runtime, true)?.map_err(|log| {
            let message = format!(
                "the driver cannot build it with an offset for each buffer, which a slice or a pointer needs: {log}"
            );
            Error::new(ErrorKind::Build, message)
        })?;
        Ok(self.shifted.get_or_init(|| variant))
    }

    /// Builds the kernel number `kernel` alone, with these parts of symbols compiled in. `None` if the driver refuses it.
    pub fn frozen(
        &self,
        runtime: &Runtime,
        kernel: usize,
        values: &[(usize, &[u8])],
        has_offsets: bool,
    ) -> Result<Option<Variant>> {
        let Some(template) = &self.template else {
            return Ok(None);
        };
        let text = Text {
            text: template.variant(kernel, values),
            prefix: self.text.prefix.clone(),
            options: self.text.options.clone(),
            registers: self.text.registers.clone(),
        };
        let variant = text.variant(runtime, has_offsets)?;
        if let Err(log) = &variant {
            log::warn!("the driver refuses a kernel with values compiled in: {log}");
        }
        Ok(variant.ok())
    }
}

impl Variant {
    /// `count` is the number of its arguments without offsets.
    pub fn kernel(&self, runtime: &Runtime, name: &str, count: usize) -> Result<Instance> {
        let kernel = self.program.kernel(name)?;
        let limits = kernel.limits(runtime.context())?;
        let bindings = match self.offsets.as_ref().and_then(|offsets| offsets.get(name)) {
            Some(shifted) => Bindings::with_offsets(kernel, count, shifted),
            None => Bindings::new(kernel, count),
        };
        Ok(Instance {
            bindings,
            limits,
            grid: None,
        })
    }
}

pub fn argument_count(plan: &KernelPlan) -> usize {
    FIRST_USER_ARGUMENT
        + plan.parameters.len()
        + plan
            .hidden
            .iter()
            .map(|hidden| hidden.argument_count())
            .sum::<usize>()
}
