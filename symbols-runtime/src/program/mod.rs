//! Built programs.

mod assemble;
mod builder;
mod cached;
pub mod command;
mod globals;
mod initializer;
mod job;
pub mod layer;
mod probe;
mod progress;
mod target;
mod templates;
mod typed;
mod warnings;

use std::fmt;
use std::sync::{Arc, OnceLock};

use symbols_source::{Diagnostic, KernelPlan, Parameter};

pub use self::builder::{AnySymbol, ProgramBuilder};
pub use self::globals::SymbolInfo;
pub use self::progress::Progress;
use self::templates::{Templates, is_kernel_named, is_template_named};
pub use self::typed::{Expected, TypedProgram};
use self::warnings::Warnings;
use crate::error::not_found;
use crate::launch::Code;
use crate::place::Globals;
use crate::{Error, Kernel, Result, Runtime};

/// A program that has been built for a [`Runtime`]. A clone is another handle to the same program.
#[derive(Clone)]
pub struct Program(Arc<Built>);

struct Built {
    kernels: Vec<Entry>,
    /// The names of `kernels`, and then those of the instantiations that host code launches.
    kernel_names: Vec<String>,
    templates: Option<Templates>,
    code: Arc<Code>,
    globals: Arc<Globals>,
    /// The slots that are symbols of the program.
    visible_slots: Vec<usize>,
    /// Those slots by the last part of their names, once a handle has been asked for.
    directory: OnceLock<symbols_source::Directory>,
    table_names: Vec<String>,
    warnings: Warnings,
    /// What the error for a missing name ends with.
    skipped_headers: String,
    runtime: Runtime,
}

struct Entry {
    /// What the source calls the kernel.
    title: String,
    plan: KernelPlan,
    /// The kernel is made when it is first asked for.
    kernel: OnceLock<Kernel>,
}

impl Program {
    /// The kernel called `name`. It stays usable after the program is dropped.
    ///
    /// In CUDA, the name has any namespaces, as in `filters::blur`. An overload's has its parameters' types, as in
    /// `fill(int*, int)`. A template's has its arguments, as in `scale<float, 4>`, which are looked up from the kernel's
    /// namespace. The first call for each instantiation builds it.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let context =
            |error: Error| error.context(format_args!("cannot create the kernel `{name}`"));
        let Some((number, Entry { plan, kernel, .. })) = self.entry(name) else {
            let templates = self.templates_for(name)?;
            templates.build(&self.0, &[name]).map_err(context)?;
            let instantiation = templates.known(name).expect("it has just been built");
            return Ok(instantiation.kernel);
        };
        if let Some(kernel) = kernel.get() {
            return Ok(kernel.clone());
        }
        let made = Kernel::new(&self.0.runtime, &self.0.code, number, plan, &self.0.globals)
            .map_err(context)?;
        Ok(kernel.get_or_init(|| made).clone())
    }

    /// Several kernels, in the order of their names. All the instantiations of templates among them take one build.
    ///
    /// ```
    /// # let rt = symbols_runtime::Runtime::new()?;
    /// let source = "template <class T> __global__ void clear(T *out) { *out = 0; }";
    /// let program = rt.program(source).options("-x cuda").build()?;
    /// let kernels = program.kernels(["clear<int>", "clear<float>"])?;
    /// assert_eq!(kernels[1].name(), "clear<float>");
    /// # Ok::<(), symbols_runtime::Error>(())
    /// ```
    pub fn kernels(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Kernel>> {
        let names: Vec<_> = names.into_iter().collect();
        let names = names.iter().map(AsRef::as_ref);
        let instantiations: Vec<_> = names
            .clone()
            .filter(|it| self.entry(it).is_none())
            .collect();
        let mut templates = None;
        for name in &instantiations {
            templates = Some(self.templates_for(name)?);
        }
        if let Some(templates) = templates {
            templates.build(&self.0, &instantiations).map_err(|error| {
                error.context(format_args!(
                    "cannot create `{}`",
                    instantiations.join("`, `")
                ))
            })?;
        }
        names.map(|name| self.kernel(name)).collect()
    }

    /// The kernel of this name that the first build has, with its position.
    fn entry(&self, name: &str) -> Option<(usize, &Entry)> {
        let mut entries = self.0.kernels.iter().enumerate();
        entries.find(|(_, it)| is_kernel_named(&it.title, name) || it.plan.name == name)
    }

    /// The program's templates, if `name` is that of one. Otherwise it gives the error for a missing kernel.
    fn templates_for(&self, name: &str) -> Result<&Templates> {
        let templates = self.0.templates.as_ref();
        let own = templates.filter(|it| is_template_named(&it.names, name));
        let known = self.kernel_names().chain(self.template_names());
        own.ok_or_else(|| self.with_skipped_headers(not_found("kernel", name, known)))
    }

    /// The parameters of a kernel that has been built.
    fn parameters(&self, name: &str) -> Option<Arc<[Parameter]>> {
        match self.entry(name) {
            Some((_, entry)) => Some(entry.plan.parameters.as_slice().into()),
            None => Some(self.0.templates.as_ref()?.known(name)?.parameters),
        }
    }

    fn with_skipped_headers(&self, missing: Error) -> Error {
        Error::new(
            missing.kind(),
            format!("{missing}{}", self.0.skipped_headers),
        )
    }

    /// The names of its kernels, in the order of the source. After them come the instantiations of CUDA's templates that its
    /// host code launches with constant arguments, which are built when they are first asked for.
    pub fn kernel_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.kernel_names.iter().map(String::as_str)
    }

    /// The names of its kernel templates, without arguments.
    pub fn template_names(&self) -> impl Iterator<Item = &str> + Clone {
        let names = self.0.templates.iter().flat_map(|it| &it.names);
        names.map(String::as_str)
    }

    /// The text that the driver was given: preprocessed, and with the hidden parameters.
    pub fn expanded_source(&self) -> &str {
        &self.0.code.text.text
    }

    /// What the preprocessor and the driver warned of, at the lines of the user's files. Those of a template's instantiation are
    /// added when that is built.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.0.warnings.all()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("kernels", &self.kernel_names().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
