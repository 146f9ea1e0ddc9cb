//! Built programs.

mod builder;
mod globals;
mod job;
mod probe;
mod progress;
mod typed;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use symbols_source::{Diagnostic, KernelPlan};

pub use self::builder::{AnySymbol, ProgramBuilder};
pub use self::globals::SymbolInfo;
pub use self::progress::Progress;
pub use self::typed::TypedProgram;
use crate::error::not_found;
use crate::launch::Code;
use crate::symbol::Globals;
use crate::{Kernel, Result, Runtime};

/// A program that has been built for a [`Runtime`]. A clone is another handle to the same program.
#[derive(Clone)]
pub struct Program(Arc<Built>);

struct Built {
    /// Each is made when it is first asked for.
    kernels: Vec<(KernelPlan, OnceLock<Kernel>)>,
    code: Arc<Code>,
    globals: Arc<Globals>,
    /// The slots that are symbols of the program.
    visible_slots: Vec<usize>,
    /// Those slots by the last part of their names, once a handle has been asked for.
    slots_by_name: OnceLock<HashMap<String, Vec<usize>>>,
    table_names: Vec<String>,
    warnings: Vec<Diagnostic>,
    runtime: Runtime,
}

impl Program {
    /// The kernel called `name`. It stays usable after the program is dropped.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let found = self.0.kernels.iter().enumerate().find(|(_, (plan, _))| plan.name == name);
        let (number, (plan, kernel)) = found.ok_or_else(|| not_found("kernel", name, self.kernel_names()))?;
        if let Some(kernel) = kernel.get() {
            return Ok(kernel.clone());
        }
        let made = Kernel::new(&self.0.runtime, &self.0.code, number, plan, &self.0.globals)
            .map_err(|error| error.context(format_args!("cannot create the kernel `{name}`")))?;
        Ok(kernel.get_or_init(|| made).clone())
    }

    /// The names of its kernels, in the order of the source.
    pub fn kernel_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.kernels.iter().map(|(plan, _)| plan.name.as_str())
    }

    /// The text that the driver was given: preprocessed, and with the hidden parameters.
    pub fn expanded_source(&self) -> &str {
        &self.0.code.text.text
    }

    /// What the preprocessor and the driver warned of, at the lines of the user's files.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("kernels", &self.kernel_names().collect::<Vec<_>>()).finish_non_exhaustive()
    }
}
