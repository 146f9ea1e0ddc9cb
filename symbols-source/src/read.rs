//! From a program's files to its tree.

use std::path::Path;

use crate::catalog::{Catalog, StructSet};
use crate::check::Environment;
use crate::device::Device;
use crate::diagnostic::{Diagnostic, Fault, Severity, locate};
use crate::emit::{Edits, Output};
use crate::layout::{Space, Type};
use crate::link::{Unit, from_c, link};
use crate::names::Names;
use crate::options::{Options, Version};
use crate::parse::parse;
use crate::preprocess::{Driver, Files, Outcome, Preprocessed, Probe, Question, preprocess};
use crate::sources::{Dialect, Source, Sources, too_much_source};
use crate::stage::Stage;
use crate::syntax::{Language, Module, Span, Text};
use crate::{limits, standard};

/// A program to translate.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The main file.
    pub source: &'a Source,
    /// Further units, each in the language that its name ends with.
    pub linked: &'a [Source],
    /// In-memory headers.
    pub headers: &'a [Source],
    /// The build options.
    pub options: &'a Options,
    /// All Rust symbols.
    pub catalog: &'a Catalog,
    /// The indices of those that the program can see.
    pub symbols: &'a [usize],
    /// The Rust structs that the program can name, besides those in its symbols.
    pub types: &'a [Type],
    /// Those among its symbols and types that hide any others of their names.
    pub preferred: Preferred<'a>,
    /// The device.
    pub device: &'a Device,
}

/// What a program's own crate declares.
#[derive(Clone, Copy, Default)]
pub struct Preferred<'a> {
    /// Indices into the catalog's symbols, in order.
    pub symbols: &'a [usize],
    /// Besides those in the symbols.
    pub types: &'a [Type],
}

impl<'a> Request<'a> {
    /// The Rust structs that the program can name.
    pub(crate) fn structs(&self) -> StructSet {
        let mut structs = StructSet::default();
        let add = |structs: &mut StructSet, symbols: &[usize], types: &[Type]| {
            let slots =
                symbols.iter().flat_map(|&index| &self.catalog.slots[self.catalog.symbols[index].slots.clone()]);
            slots.map(|slot| &slot.ty).chain(types).for_each(|ty| structs.add(ty));
        };
        add(&mut structs, self.preferred.symbols, self.preferred.types);
        structs.prefer_these();
        add(&mut structs, self.symbols, self.types);
        structs
    }

    pub(crate) fn environment(
        &self,
        structs: &'a StructSet,
        driver: &mut dyn Driver,
    ) -> Result<Environment<'a>, Diagnostic> {
        const GENERIC: &str = "__opencl_c_generic_address_space";
        let Self { catalog, symbols, device, options, preferred: Preferred { symbols: preferred_symbols, .. }, .. } =
            *self;
        let version = options.version();
        if version >= Version::V3_0 && !driver.macros().contains_key(GENERIC) {
            ask(driver, &[GENERIC.to_owned()])?;
        }
        let has_generic = version == Version::V2_0
            || (version >= Version::V3_0 && matches!(driver.macros().get(GENERIC), Some(Some(_))));
        let language = Language {
            default_space: if has_generic { Space::Generic } else { Space::Private },
            driver_space: if has_generic || device.has_generic_default { Space::Generic } else { Space::Private },
            has_double_literals: device.has_doubles && !options.has("-cl-single-precision-constant"),
        };
        let rounds_literals = !device.has_doubles && !options.has("-cl-single-precision-constant");
        Ok(Environment {
            catalog,
            symbols,
            preferred_symbols,
            structs,
            device,
            version,
            language,
            rounds_literals,
            is_for_linking: false,
        })
    }
}

/// Reads the files of one program.
pub(crate) struct Reader<'a> {
    files: Files,
    driver: &'a mut dyn Driver,
    /// The preprocessor's.
    pub warnings: Vec<Fault>,
}

type Read<T> = Result<T, Vec<Diagnostic>>;

impl<'a> Reader<'a> {
    pub fn new(headers: &[Source], driver: &'a mut dyn Driver) -> Self {
        Self { files: Files::new(headers), driver, warnings: Vec::new() }
    }

    pub fn into_sources(self) -> Sources {
        self.files.sources
    }

    /// Gives a unit's tokens their meaning in OpenCL C. `names` are those of the units before it.
    pub fn preprocess(
        &mut self,
        source: &Source,
        dialect: Dialect,
        options: &Options,
        mut names: Names,
    ) -> Read<Preprocessed> {
        let main = self.files.main(source).ok_or_else(|| vec![Diagnostic::error(too_much_source())])?;
        loop {
            match preprocess(&main, dialect, names, &mut self.files, options, self.driver) {
                Outcome::Done(mut preprocessed) => {
                    self.warnings.append(&mut preprocessed.warnings);
                    if dialect == Dialect::C {
                        from_c(&mut preprocessed);
                    }
                    return Ok(preprocessed);
                }
                Outcome::Failed(faults) => return Err(locate(&faults, Severity::Error, &self.files.sources)),
                Outcome::Ask(questions, so_far) => {
                    ask(self.driver, &questions).map_err(|error| vec![error])?;
                    names = so_far;
                }
            }
        }
    }

    pub fn parse(&self, preprocessed: Preprocessed, environment: &Environment<'_>) -> Read<Module> {
        parse(preprocessed, environment).map_err(|faults| errors(faults, &self.files.sources))
    }

    /// The tree of the whole program.
    pub fn program(&mut self, request: &Request<'_>, environment: &Environment<'_>) -> Read<Module> {
        let Request { source, linked, options, .. } = *request;
        let mut main = self.preprocess(source, options.dialect, options, Names::new())?;
        if main.needs_library || !linked.is_empty() {
            let environment = Environment { is_for_linking: true, ..*environment };
            let (first, mut names) = self.unit(source, options.dialect, main, &environment)?;
            let mut units = vec![first];
            let (library, none) = (standard::library(), Options::default());
            for (source, options) in linked.iter().map(|source| (source, options)).chain([(&library, &none)]) {
                let dialect = source.dialect().map_err(|message| vec![Diagnostic::error(message)])?;
                let preprocessed = self.preprocess(source, dialect, options, names)?;
                let unit;
                (unit, names) = self.unit(source, dialect, preprocessed, &environment)?;
                units.push(unit);
            }
            units.rotate_right(1);
            main = link(units, names).map_err(|faults| errors(faults, &self.files.sources))?;
        }
        self.driver.progress(Stage::Parsing, 0.0);
        self.parse(main, environment)
    }

    fn unit(
        &self,
        source: &Source,
        dialect: Dialect,
        preprocessed: Preprocessed,
        environment: &Environment<'_>,
    ) -> Read<(Unit, Names)> {
        let name = Path::new(&source.name).file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Unit::new(name, dialect, self.parse(preprocessed, environment)?, environment))
    }
}

/// Only preprocesses a program.
pub fn expand(
    source: &Source,
    headers: &[Source],
    options: &Options,
    driver: &mut dyn Driver,
) -> Result<String, Vec<Diagnostic>> {
    let Preprocessed { tokens, names, directives, units, .. } =
        Reader::new(headers, driver).preprocess(source, options.dialect, options, Names::new())?;
    let (text, mut output) =
        (Text { tokens, names, directives, partners: Vec::new(), units }, Output::new(String::new()));
    output.directives(&text, 0);
    output.span(&text, Span::new(0, text.tokens.len() as u32), &Edits::default());
    output.end_line();
    Ok(output.text)
}

/// The first errors of a phase, in the order of the source.
pub(crate) fn errors(mut faults: Vec<Fault>, sources: &Sources) -> Vec<Diagnostic> {
    faults.sort_by_key(|fault| fault.pos.0);
    // Each instance of a function makes the same mistakes.
    faults.dedup_by(|a, b| (a.pos, &a.message) == (b.pos, &b.message));
    let mut diagnostics = locate(&faults[..faults.len().min(limits::ERRORS)], Severity::Error, sources);
    diagnostics.truncate(limits::ERRORS);
    diagnostics
}

pub(crate) fn ask(driver: &mut dyn Driver, questions: &[Question]) -> Result<(), Diagnostic> {
    // A call that was only reached by a wrong guess can be malformed, and break the probe for all the questions.
    let mut result = driver.ask(Probe(questions));
    if result.is_err() && questions.len() > 1 {
        result = driver.ask(Probe(&questions[..1]));
    }
    result.map_err(|cause| {
        Diagnostic::error(format!("cannot ask the driver for the value of `{}`: {cause}", questions[0]))
    })
}
