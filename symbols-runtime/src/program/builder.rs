//! Collects a build's inputs, and runs it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use symbols_source::ahead::Embedded;
use symbols_source::layout::Type;
use symbols_source::{Diagnostic, Options, Passing, Source};

use super::job::{Inputs, Job, with_option};
use super::progress::{Progress, Reporter};
use super::target::Target;
use super::{Program, assemble};
use crate::pages::file_buffer;
use crate::place::{Place, registry};
use crate::store::Address;
use crate::{DeviceType, Error, ErrorKind, Result, Runtime, Symbol, SymbolType};

/// A build with more settings. [`Runtime::program`] and [`Runtime::program_file`] start one.
///
/// ```
/// # let rt = symbols_runtime::Runtime::new()?;
/// let program = rt
///     .program("#include \"math.h\"\nkernel void k(global int *out) { *out = SQUARE(SIDE); }")
///     .header("math.h", "#define SQUARE(v) ((v) * (v))")
///     .define("SIDE", 12)
///     .options("-cl-mad-enable")
///     .build()?;
/// # Ok::<(), symbols_runtime::Error>(())
/// ```
#[must_use]
pub struct ProgramBuilder<'a> {
    runtime: &'a Runtime,
    source: Result<Source>,
    linked: Vec<Result<Source>>,
    headers: Vec<Source>,
    options: Result<Options, Diagnostic>,
    /// The symbols that the program may see, or `None` for all of them.
    symbols: Option<Vec<Place>>,
    types: Vec<Type>,
    /// What the `Descriptor::home` of each preferred crate starts with, up to a space.
    preferred_homes: Vec<String>,
    reporter: Reporter<'a>,
}

/// # Building programs
impl Runtime {
    /// Builds a program from OpenCL C source, in which every symbol can be used by name.
    pub fn build(&self, source: &str) -> Result<Program> {
        self.program(source).build()
    }

    /// Builds a program from a file, with an ordinary OpenCL option string such as `-D N=4 -I "my headers"`.
    pub fn build_file(&self, path: impl AsRef<Path>, options: &str) -> Result<Program> {
        self.program_file(path).options(options).build()
    }

    /// Starts a build that needs more than [`build`](Self::build) offers.
    pub fn program(&self, source: &str) -> ProgramBuilder<'_> {
        ProgramBuilder::from_text(self, source)
    }

    /// Starts a build that needs more than [`build_file`](Self::build_file) offers.
    pub fn program_file(&self, path: impl AsRef<Path>) -> ProgramBuilder<'_> {
        ProgramBuilder::from_file(self, path.as_ref())
    }
}

/// A [`Symbol`] of any type.
pub trait AnySymbol {
    #[doc(hidden)]
    fn any_place(&self) -> &Place;
}

impl<T: SymbolType + ?Sized> AnySymbol for Symbol<T> {
    fn any_place(&self) -> &Place {
        self.place()
    }
}

impl<'a> ProgramBuilder<'a> {
    fn new(runtime: &'a Runtime, source: Result<Source>) -> Self {
        Self {
            runtime,
            source,
            linked: Vec::new(),
            headers: Vec::new(),
            options: Ok(Options::default()),
            symbols: None,
            types: Vec::new(),
            preferred_homes: Vec::new(),
            reporter: Reporter::default(),
        }
    }

    fn from_text(runtime: &'a Runtime, text: &str) -> Self {
        Self::new(runtime, Ok(Source::new("<source>", text)))
    }

    fn from_file(runtime: &'a Runtime, path: &Path) -> Self {
        Self::new(runtime, read(path))
    }

    pub(crate) fn from_embedded(runtime: &'a Runtime, embedded: &Embedded, home: &str) -> Self {
        let (main, linked) = embedded.sources();
        Self {
            options: embedded.options(),
            preferred_homes: vec![format!("{home} ")],
            linked: linked.into_iter().map(Ok).collect(),
            ..Self::new(runtime, Ok(main))
        }
    }

    /// Adds a translation unit: OpenCL C if its name ends with `.cl`, C if with `.c`, and CUDA if with `.cu`.
    ///
    /// Each unit has its own macros and `static` names, and all get the build's options and headers. They are joined by
    /// `extern` functions and variables. Only what a kernel reaches is compiled, so a C file can also hold code that no
    /// device could run.
    pub fn link_file(mut self, path: impl AsRef<Path>) -> Self {
        self.linked.push(read(path.as_ref()));
        self
    }

    /// Adds OpenCL build options. Quotes group words, and a backslash escapes only a quote or a space.
    pub fn options(mut self, text: &str) -> Self {
        self.options = self.options.and_then(|options| options.with(text));
        self
    }

    pub(super) fn with_words(mut self, words: Vec<String>) -> Self {
        self.options = self.options.and_then(|options| options.with_words(words));
        self
    }

    /// Defines a macro, as `-D name=value` does, with nothing to quote.
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        if let Ok(options) = &mut self.options {
            options.define(name, &value.to_string());
        }
        self
    }

    /// Searches a directory for headers, as `-I dir` does, with nothing to quote.
    pub fn include_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        if let Ok(options) = &mut self.options {
            options.include_dir(dir.into());
        }
        self
    }

    /// Supplies the text of a header, for `#include "name"` and `#include <name>`.
    pub fn header(mut self, name: &str, text: &str) -> Self {
        self.headers.push(Source::new(name, text));
        self
    }

    /// Lets the program see only these symbols and the structs in them, and not all that the executable has. This
    /// chooses between symbols or structs that share a name.
    pub fn symbols(mut self, symbols: &[&dyn AnySymbol]) -> Self {
        self.symbols
            .get_or_insert_default()
            .extend(symbols.iter().map(|symbol| symbol.any_place().clone()));
        self
    }

    /// Makes one crate's symbols and types hide any others of their names, so that no other crate of the executable can
    /// break the program. A library gives `module_path!()`. [`kernels!`](crate::kernels) does this by itself.
    pub fn prefer_crate(mut self, path: &str) -> Self {
        let name = path.split("::").next().unwrap_or_default();
        self.preferred_homes
            .push(format!("{} ", name.replace('-', "_")));
        self
    }

    /// Lets the program name the struct or enum `T`. That is needed if `T` is generic and no symbol holds it, if
    /// [`symbols`](Self::symbols) leaves it out, or if another type has the same name.
    pub fn with_type<T: DeviceType>(mut self) -> Self {
        self.types.push(T::device_type());
        self
    }

    /// Overrides how the symbol that kernels call `name` is passed. [`Passing::Value`] is granted wherever it is
    /// correct: the symbol is `constant`, no pointer to it is made, and it fits. [`Passing::Frozen`] is granted to each
    /// kernel that only reads the symbol, and any other choice keeps `-symbols-freeze` from picking it.
    /// [`Kernel::symbol_uses`](crate::Kernel::symbol_uses) shows the outcome.
    pub fn passing(mut self, name: &str, passing: Passing) -> Self {
        if let Ok(options) = &mut self.options {
            options.pass(name, passing);
        }
        self
    }

    /// Calls `callback` as the build goes on, on the calling thread. A build that succeeds ends with [`Stage::Done`](crate::Stage).
    pub fn progress(self, callback: impl FnMut(Progress) + 'a) -> Self {
        Self {
            reporter: Reporter::new(Box::new(callback)),
            ..self
        }
    }

    /// Builds the program. If the environment variable `SYMBOLS_DUMP` names a directory, the text that the driver is
    /// given is also written there.
    pub fn build(mut self) -> Result<Program> {
        let runtime = self.runtime;
        let reporter = std::mem::take(&mut self.reporter);
        let (inputs, options) = self.into_inputs()?;
        assemble::build(runtime, inputs, options, reporter)
    }

    /// Translates the program for this device, and builds nothing. Tests use it to see whether an option changes the text.
    #[doc(hidden)]
    pub fn translated_text(self) -> Result<String> {
        let target = Target::of(self.runtime);
        let (inputs, options) = self.into_inputs()?;
        let job = Job {
            target,
            inputs: &inputs,
            reporter: &Reporter::default(),
        };
        Ok(job.translate(&job.options_for_sources(options))?.text)
    }

    /// Reports the first error of the calls so far, and chooses the symbols and types that the program sees.
    fn into_inputs(self) -> Result<(Inputs, Options)> {
        let symbols = self.visible_symbols();
        let derived = self.derived_types();
        let is_preferred = |home: &str| {
            let home = format!("{home} ");
            self.preferred_homes
                .iter()
                .any(|start| home.starts_with(start))
        };
        let mut preferred_types = self.types;
        for (home, ty) in &derived {
            if is_preferred(home) {
                preferred_types.push(ty.clone());
            }
        }

        let source = self.source?;
        let linked = self.linked.into_iter().collect::<Result<_>>()?;
        let symbols = symbols?;
        let mut preferred_symbols = symbols.clone();
        preferred_symbols.retain(|&index| is_preferred(registry().descriptors[index].home));
        let inputs = Inputs {
            source,
            linked,
            apart: Vec::new(),
            headers: self.headers,
            symbols,
            types: derived.iter().map(|(_, ty)| ty.clone()).collect(),
            preferred_symbols,
            preferred_types,
        };

        let mut options = self.options.map_err(|error| Error::build(vec![error]))?;
        if !self.runtime.shared.is_optimized {
            options = with_option(options, Options::NO_OPTIMIZE)?;
        }
        Ok((inputs, options))
    }

    /// The executable's derived types that the program sees unasked, each with its home. A type from
    /// [`with_type`](Self::with_type) hides its namesakes, and a list of [`symbols`](Self::symbols) hides them all.
    fn derived_types(&self) -> Vec<&'static (&'static str, Type)> {
        if self.symbols.is_some() {
            return Vec::new();
        }
        let chosen: Vec<_> = self
            .types
            .iter()
            .map(|ty| ty.innermost().to_string())
            .collect();
        let all = registry().types.iter();
        all.filter(|(_, ty)| !chosen.contains(&ty.to_string()))
            .collect()
    }

    /// The symbols that the program may see, as indices into the catalog's.
    fn visible_symbols(&self) -> Result<Vec<usize>> {
        let all = &registry().catalog.symbols;
        let Some(places) = &self.symbols else {
            return Ok((0..all.len()).collect());
        };
        let index = |place: &Place| match place.slot()?.0 {
            Address {
                program: None,
                index,
                ..
            } => Ok(all.partition_point(|symbol| symbol.slots.end <= index)),
            _ => Err(Error::invalid(format!(
                "`{}` belongs to another program, and only Rust's symbols are shared",
                place.name()
            ))),
        };
        let indices: BTreeSet<_> = places.iter().map(index).collect::<Result<_>>()?;
        Ok(indices.into_iter().collect())
    }
}

fn read(path: &Path) -> Result<Source> {
    Source::read_into(path, file_buffer).map_err(|cause| {
        Error::new(
            ErrorKind::Io,
            format!("cannot read `{}`: {cause}", path.display()),
        )
    })
}
