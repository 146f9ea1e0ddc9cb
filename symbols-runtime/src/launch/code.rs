//! A program's text and what the driver has made of it, with and without offsets for its pointers, and with
//! values compiled in.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use symbols_source::{KernelPlan, Shifted, Template, shift};

use super::grid::Grid;
use super::parameters::FIRST_USER_ARGUMENT;
use crate::driver::{self, Build, Context, KernelLimits, NdRange, RegisterLimits};
use crate::queue::Bindings;
use crate::{Error, ErrorKind, Result, Runtime};

/// What it takes to build a translation.
pub struct Text {
    pub text: String,
    /// What its hidden names start with.
    pub prefix: String,
    /// As the driver is given them.
    pub options: String,
    pub registers: RegisterLimits,
}

impl Text {
    /// Builds its own text, or one that is made from that.
    pub fn build(&self, context: &Context, text: &str) -> Result<Build> {
        context.build_limited(text, &self.options, &self.registers)
    }

    pub fn shifted(&self, runtime: &Runtime) -> Result<Shifted> {
        shift(&self.text, &self.prefix, &self.options, &runtime.device().1).map_err(Error::build)
    }
}

/// A build, with the arguments of each kernel that have an offset, if it is one that takes offsets.
pub struct Variant {
    pub program: driver::Program,
    pub offsets: Option<HashMap<String, Vec<usize>>>,
}

pub struct Code {
    /// That of `first`.
    pub text: Text,
    first: Variant,
    /// Built when a launch needs it, if `first` takes no offsets.
    shifted: OnceLock<Variant>,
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
        let Shifted { text, kernels } = self.text.shifted(runtime)?;
        let build = self.text.build(runtime.context(), &text)?;
        let refused = || {
            let message = format!(
                "the driver cannot build it with an offset for each buffer, which a slice or a pointer needs: {}",
                build.log
            );
            Error::new(ErrorKind::Build, message)
        };
        let program = build.program.ok_or_else(refused)?;
        Ok(self.shifted.get_or_init(|| Variant {
            program,
            offsets: Some(kernels),
        }))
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
        let (prefix, options) = (self.text.prefix.clone(), self.text.options.clone());
        let whole = Text {
            text: template.variant(kernel, values),
            prefix,
            options,
            registers: RegisterLimits::default(),
        };
        let (text, offsets) = match has_offsets.then(|| whole.shifted(runtime)).transpose()? {
            Some(Shifted { text, kernels }) => (text, Some(kernels)),
            None => (whole.text, None),
        };
        dump(&text)?;
        let build = self.text.build(runtime.context(), &text)?;
        if build.program.is_none() {
            log::warn!(
                "the driver refuses a kernel with values compiled in: {}",
                build.log
            );
        }
        Ok(build.program.map(|program| Variant { program, offsets }))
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

/// Writes the text where `SYMBOLS_DUMP` says, if that is set.
pub fn dump(text: &str) -> Result<()> {
    let Some(dir) = std::env::var_os("SYMBOLS_DUMP").filter(|dir| !dir.is_empty()) else {
        return Ok(());
    };
    let path = Path::new(&dir).join(format!(
        "{:016x}.cl",
        xxhash_rust::xxh3::xxh3_64(text.as_bytes())
    ));
    log::info!("writing the generated source to {}", path.display());
    std::fs::create_dir_all(&dir)
        .and_then(|()| std::fs::write(&path, text))
        .map_err(|cause| {
            Error::new(
                ErrorKind::Io,
                format!("SYMBOLS_DUMP: cannot write `{}`: {cause}", path.display()),
            )
        })
}
