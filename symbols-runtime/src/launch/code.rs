//! A program's text and what the driver has made of it, with and without offsets for its pointers, and with
//! values compiled in.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use symbols_source::{KernelPlan, Template, VariantText};

use super::grid::Grid;
use super::parameters::FIRST_USER_ARGUMENT;
use super::variant::{Built, StoredVariant, Text, Variant};
use crate::driver::{Context, KernelLimits, NdRange};
use crate::queue::Bindings;
use crate::{Error, ErrorKind, Result, Runtime};

pub struct Code {
    /// The text that `first` was built from.
    pub text: Text,
    first: Variant,
    /// The build that takes offsets. It is made when a launch needs it, if `first` takes none.
    shifted: OnceLock<Variant>,
    /// What frozen variants are made from.
    template: Option<Template>,
}

/// A [`Code`] in the cache.
#[derive(Serialize, Deserialize)]
pub struct StoredCode {
    first: StoredVariant,
    template: Option<Template>,
}

/// One build's kernel, with what the last launch left, so that the next need not check or set it again.
pub struct DriverKernel {
    pub bindings: Bindings,
    pub limits: KernelLimits,
    /// The last grid that was checked, and the driver's form of it.
    pub last_grid: Option<(Grid, NdRange)>,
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

    /// Returns `None` if the driver refuses what it once accepted.
    pub fn restore(stored: StoredCode, context: &Context) -> Result<Option<Self>> {
        let first = stored.first.restore(context)?;
        Ok(first.map(|first| Self::new(stored.first.text, first, stored.template)))
    }

    pub fn first(&self) -> &Variant {
        &self.first
    }

    /// The build that takes offsets. This may compile, so no lock may be held.
    pub fn shifted(&self, runtime: &Runtime) -> Result<&Variant> {
        if self.first.offsets.is_some() {
            return Ok(&self.first);
        }
        if let Some(variant) = self.shifted.get() {
            return Ok(variant);
        }
        let Built { variant, log } = self.text.build_cached(runtime, true)?;
        let Some(variant) = variant else {
            let message = format!(
                "the driver cannot build it with an offset for each buffer, which a slice or a pointer needs: {log}"
            );
            return Err(Error::new(ErrorKind::Build, message));
        };
        Ok(self.shifted.get_or_init(|| variant))
    }

    /// Builds the kernel number `kernel` alone, with the values of these parts compiled in. Returns `None` if the driver
    /// refuses it.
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
        let VariantText { text, shift } = template.variant(kernel, values);
        let text = self.text.with_text(text, shift);
        let Built { variant, log } = text.build_cached(runtime, has_offsets)?;
        if variant.is_none() {
            log::warn!("the driver refuses a kernel with values compiled in: {log}");
        }
        Ok(variant)
    }
}

impl Variant {
    /// Creates the kernel `name`. `count` is the number of its arguments without offsets.
    pub fn kernel(&self, runtime: &Runtime, name: &str, count: usize) -> Result<DriverKernel> {
        let kernel = self.program.kernel(name)?;
        let limits = kernel.limits(runtime.context())?;
        let bindings = match self.offsets.as_ref().and_then(|offsets| offsets.get(name)) {
            Some(shifted) => Bindings::with_offsets(kernel, count, shifted),
            None => Bindings::new(kernel, count),
        };
        Ok(DriverKernel {
            bindings,
            limits,
            last_grid: None,
        })
    }
}

pub fn argument_count(plan: &KernelPlan) -> usize {
    let hidden: usize = plan.hidden.iter().map(|it| it.argument_count()).sum();
    FIRST_USER_ARGUMENT + plan.parameters.len() + hidden
}
