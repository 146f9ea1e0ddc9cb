//! Collects a build's inputs, and runs it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use symbols_source::layout::{ImageAccess, Type};
use symbols_source::{Diagnostic, Hidden, Options, Request, Source, translate};

use super::probe::Prober;
use super::{Built, Program};
use crate::symbol::{Place, registry};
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
    headers: Vec<Source>,
    options: Result<Options, Diagnostic>,
    /// `None` for all of them.
    symbols: Option<Vec<Place>>,
    types: Vec<Type>,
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
        Self { runtime, source, headers: Vec::new(), options: Ok(Options::default()), symbols: None, types: Vec::new() }
    }

    pub(crate) fn from_text(runtime: &'a Runtime, text: &str) -> Self {
        Self::new(runtime, Ok(Source::new("<source>", text)))
    }

    pub(crate) fn from_file(runtime: &'a Runtime, path: &Path) -> Self {
        let unreadable = |cause| Error::new(ErrorKind::Io, format!("cannot read `{}`: {cause}", path.display()));
        Self::new(runtime, Source::read(path).map_err(unreadable))
    }

    /// Adds OpenCL build options. Quotes group words, and a backslash escapes only a quote or a space.
    pub fn options(mut self, text: &str) -> Self {
        self.options = self.options.and_then(|options| options.with(text));
        self
    }

    /// Defines a macro, as `-D name=value` does, with nothing to quote.
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.options.iter_mut().for_each(|options| options.define(name, &value.to_string()));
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
        self.symbols.get_or_insert_default().extend(symbols.iter().map(|symbol| symbol.any_place().clone()));
        self
    }

    /// Lets the program name the struct `T` although [`symbols`](Self::symbols) leaves it out, or although another
    /// struct that is in no symbol has the same name.
    pub fn with_type<T: DeviceType>(mut self) -> Self {
        self.types.push(T::device_type());
        self
    }

    /// Builds the program. If the environment variable `SYMBOLS_DUMP` names a directory, the text that the driver is
    /// given is also written there.
    pub fn build(mut self) -> Result<Program> {
        let (runtime, registry) = (self.runtime, registry());
        let symbols = self.visible_symbols()?;
        if self.symbols.is_none() {
            let chosen: Vec<_> = self.types.iter().map(|ty| ty.innermost().to_string()).collect();
            self.types.extend(registry.types.iter().filter(|ty| !chosen.contains(&ty.to_string())).cloned());
        }
        let (source, mut options) = (self.source?, self.options.map_err(|error| Error::build(vec![error]))?);
        let attempt = |options: &Options| {
            let (headers, types, device) = (&self.headers, &self.types, &runtime.device().1);
            let request = Request {
                source: &source,
                headers,
                options,
                catalog: &registry.catalog,
                symbols: &symbols,
                types,
                device,
            };
            let mut prober = Prober::new(runtime, options.for_driver());
            translate(&request, &mut prober)
                .map_err(|errors| prober.failure.take().unwrap_or_else(|| Error::build(errors)))
        };
        let mut translation = attempt(&options)?;
        let is_read_write = |hidden: &Hidden| matches!(hidden, Hidden::Image(_, ImageAccess::ReadWrite));
        if options.standard().is_none() && translation.kernels.iter().flat_map(|plan| &plan.hidden).any(is_read_write) {
            // The default language has no `read_write` images. The choice changes the driver's macros.
            let is_version_2 = runtime.context().device.version.starts_with("OpenCL 2.");
            options = options
                .with(if is_version_2 { "-cl-std=CL2.0" } else { "-cl-std=CL3.0" })
                .map_err(|error| Error::build(vec![error]))?;
            translation = attempt(&options)?;
        }
        dump(&translation.text)?;

        let (text, map, mut warnings) = (translation.text, translation.map, translation.warnings);
        let build = runtime.context().build(&text, &options.for_driver())?;
        let Some(program) = build.program else { return Err(Error::build(map.errors(&text, &build.log))) };
        warnings.extend(map.diagnostics(&text, &build.log));
        let kernels = translation.kernels.into_iter().map(|plan| (plan, OnceLock::new())).collect();
        Ok(Program(Arc::new(Built { kernels, program, text, warnings, runtime: runtime.clone() })))
    }

    /// Indices into the catalog's symbols.
    fn visible_symbols(&self) -> Result<Vec<usize>> {
        let all = &registry().catalog.symbols;
        let Some(places) = &self.symbols else { return Ok((0..all.len()).collect()) };
        let index =
            |place: &Place| place.slot().map(|(slot, _)| all.partition_point(|symbol| symbol.slots.end <= slot));
        let indices: std::collections::BTreeSet<_> = places.iter().map(index).collect::<Result<_>>()?;
        Ok(indices.into_iter().collect())
    }
}

fn dump(text: &str) -> Result<()> {
    let Some(dir) = std::env::var_os("SYMBOLS_DUMP").filter(|dir| !dir.is_empty()) else { return Ok(()) };
    let path = Path::new(&dir).join(format!("{:016x}.cl", xxhash_rust::xxh3::xxh3_64(text.as_bytes())));
    log::info!("writing the generated source to {}", path.display());
    std::fs::create_dir_all(&dir)
        .and_then(|()| std::fs::write(&path, text))
        .map_err(|cause| Error::new(ErrorKind::Io, format!("SYMBOLS_DUMP: cannot write `{}`: {cause}", path.display())))
}
