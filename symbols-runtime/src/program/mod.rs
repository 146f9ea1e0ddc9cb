//! Built programs.

mod builder;
mod globals;
mod job;
pub mod layer;
mod probe;
mod progress;
mod templates;
mod typed;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use symbols_source::{Diagnostic, KernelPlan};

pub use self::builder::{AnySymbol, ProgramBuilder};
pub use self::globals::SymbolInfo;
pub use self::progress::Progress;
use self::templates::{Templates, is_kernel_named, is_template_named};
pub use self::typed::TypedProgram;
use crate::error::not_found;
use crate::launch::Code;
use crate::symbol::Globals;
use crate::{Error, Kernel, Result, Runtime};

/// A program that has been built for a [`Runtime`]. A clone is another handle to the same program.
#[derive(Clone)]
pub struct Program(Arc<Built>);

struct Built {
    kernels: Vec<Entry>,
    templates: Option<Templates>,
    code: Arc<Code>,
    globals: Arc<Globals>,
    /// The slots that are symbols of the program.
    visible_slots: Vec<usize>,
    /// Those slots by the last part of their names, once a handle has been asked for.
    slots_by_name: OnceLock<HashMap<String, Vec<usize>>>,
    table_names: Vec<String>,
    warnings: Vec<Diagnostic>,
    /// What the error for a missing name ends with.
    skipped_headers: String,
    runtime: Runtime,
}

struct Entry {
    /// What the source calls it.
    title: String,
    plan: KernelPlan,
    /// It is made when it is first asked for.
    kernel: OnceLock<Kernel>,
}

impl Program {
    /// The kernel called `name`. It stays usable after the program is dropped.
    ///
    /// In CUDA, the name has any namespaces, as in `filters::blur`. A template's has its arguments, as in `scale<float, 4>`,
    /// and the first call for each instance builds it. An overload's has its parameters' types, as in `fill(int*, int)`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let context =
            |error: crate::Error| error.context(format_args!("cannot create the kernel `{name}`"));
        let Some((number, Entry { plan, kernel, .. })) = self
            .0
            .kernels
            .iter()
            .enumerate()
            .find(|(_, it)| is_kernel_named(&it.title, name) || it.plan.name == name)
        else {
            let templates = self
                .0
                .templates
                .iter()
                .flat_map(|it| &it.names)
                .map(String::as_str);
            return match self
                .0
                .templates
                .as_ref()
                .filter(|templates| is_template_named(&templates.names, name))
            {
                Some(templates) => templates.instance(&self.0, name).map_err(context),
                None => Err(self.with_skipped_headers(not_found(
                    "kernel",
                    name,
                    self.kernel_names().chain(templates),
                ))),
            };
        };
        if let Some(kernel) = kernel.get() {
            return Ok(kernel.clone());
        }
        let made = Kernel::new(&self.0.runtime, &self.0.code, number, plan, &self.0.globals)
            .map_err(context)?;
        Ok(kernel.get_or_init(|| made).clone())
    }

    fn with_skipped_headers(&self, missing: Error) -> Error {
        Error::new(
            missing.kind(),
            format!("{missing}{}", self.0.skipped_headers),
        )
    }

    /// The names of its kernels, in the order of the source. Templates are not among them.
    pub fn kernel_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.kernels.iter().map(|it| it.title.as_str())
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
        f.debug_struct("Program")
            .field("kernels", &self.kernel_names().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
