//! Runs the phases in order.

use crate::catalog::{Catalog, collect_structs};
use crate::cuda::rename_markers;
use crate::diagnostic::{Diagnostic, Fault, Severity};
use crate::emit::{Edits, emit};
use crate::layout::Type;
use crate::log::SourceMap;
use crate::options::Options;
use crate::parse::{Environment, parse};
use crate::plan::{INITIALIZER_KERNEL, KernelPlan, ProgramSlot, Stage};
use crate::preprocess::{DriverMacros, Files, Outcome, Preprocessed, Probe, Question, preprocess};
use crate::rewrite::{Input, rewrite};
use crate::sources::{Source, Sources, too_much_source};

/// What the translation needs to know of the device.
#[derive(Clone, Debug)]
pub struct Device {
    /// The size of a pointer and of `size_t`.
    pub pointer_size_bytes: usize,
    /// Whether it supports `double`.
    pub has_doubles: bool,
    /// Whether neighbouring work-items run in step, so that they do best to touch neighbouring addresses.
    pub is_gpu: bool,
    /// The size of its constant memory.
    pub most_constant_bytes: usize,
    /// The size of its largest buffer.
    pub most_allocation_bytes: usize,
    /// The bytes that a kernel's arguments may take.
    pub most_argument_bytes: usize,
    /// The size up to which an array or struct is faster to read from among the arguments.
    pub most_value_bytes: usize,
    /// The `read_only`, `write_only` and `read_write` images that a kernel may have.
    pub most_images: [usize; 3],
    /// The samplers that a kernel may have.
    pub most_samplers: usize,
    /// Whether kernels can write to 3D images.
    pub writes_3d_images: bool,
}

impl Default for Device {
    fn default() -> Self {
        Self {
            pointer_size_bytes: 8,
            has_doubles: true,
            is_gpu: false,
            most_constant_bytes: 64 << 10,
            most_allocation_bytes: 128 << 20,
            most_argument_bytes: 1024,
            most_value_bytes: 0,
            most_images: [128, 8, 0],
            most_samplers: 16,
            writes_3d_images: false,
        }
    }
}

/// The driver's preprocessor, and whoever waits for the translation.
pub trait Driver {
    /// The answers so far, for this build's options.
    fn macros(&self) -> &DriverMacros;

    /// Runs the probe, and adds its answers to [`Driver::macros`]. An error says why it could not.
    fn ask(&mut self, probe: Probe<'_>) -> Result<(), String>;

    /// Hears how much of a stage is done, from 0 to 1.
    fn progress(&self, _stage: Stage, _fraction: f32) {}
}

/// A table of macros serves as a driver that defines no others.
impl Driver for DriverMacros {
    fn macros(&self) -> &DriverMacros {
        self
    }

    fn ask(&mut self, probe: Probe<'_>) -> Result<(), String> {
        self.extend(probe.0.iter().map(|question| (question.clone(), None)));
        Ok(())
    }
}

/// A program to translate.
pub struct Request<'a> {
    /// The main file.
    pub source: &'a Source,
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
    /// The device.
    pub device: &'a Device,
}

/// A translated program.
pub struct Translation {
    /// The text for the driver.
    pub text: String,
    /// The kernels that it defines.
    pub kernels: Vec<KernelPlan>,
    /// The slots that the source declares.
    pub slots: Vec<ProgramSlot>,
    /// The kernel that writes the values of their patches to its one argument, if they have any.
    pub initializer: String,
    /// The catalog's slots that the program uses or declares `extern`, in order.
    pub rust_slots: Vec<usize>,
    /// The names of its `constant` tables.
    pub table_names: Vec<String>,
    /// Whether tables were lifted that the driver could also keep.
    pub is_lifted_by_choice: bool,
    /// The preprocessor's warnings.
    pub warnings: Vec<Diagnostic>,
    /// Leads from `text` back to the user's files.
    pub map: SourceMap,
}

/// Preprocesses and rewrites a program. On failure, returns the errors of the first phase that had any.
pub fn translate(request: &Request<'_>, driver: &mut dyn Driver) -> Result<Translation, Vec<Diagnostic>> {
    let (mut preprocessed, sources) = run_preprocessor(request.source, request.headers, request.options, driver)?;
    let warnings = locate(std::mem::take(&mut preprocessed.warnings), Severity::Warning, &sources);

    let mut structs = Vec::new();
    let visible = || request.symbols.iter().map(|&index| &request.catalog.symbols[index]);
    let slots = visible().flat_map(|symbol| &request.catalog.slots[symbol.slots.clone()]);
    for ty in slots.map(|slot| &slot.ty).chain(request.types) {
        collect_structs(ty, &mut structs);
    }
    let environment = Environment {
        catalog: request.catalog,
        symbols: request.symbols,
        structs: &structs,
        device: request.device,
        has_double_literals: request.device.has_doubles && !request.options.has("-cl-single-precision-constant"),
    };
    let markers = rename_markers(&mut preprocessed);
    driver.progress(Stage::Parsing, 0.0);
    let unit = parse(preprocessed, &environment).map_err(|fault| locate(vec![fault], Severity::Error, &sources))?;
    let input = Input { options: request.options, markers: &markers, driver };
    let rewritten = rewrite(&unit, &environment, &input).map_err(|faults| locate(faults, Severity::Error, &sources))?;
    let output = emit(&unit.tokens, &unit.names, &unit.directives, &rewritten.edits, rewritten.prelude);
    let symbols = visible().map(|symbol| symbol.name.to_owned()).collect();
    let initializer = [&rewritten.prefix, INITIALIZER_KERNEL].concat();
    let map = SourceMap { sources, marks: output.marks, prefix: rewritten.prefix, symbols, uses: rewritten.uses };
    Ok(Translation {
        text: output.text,
        kernels: rewritten.kernels,
        slots: rewritten.globals.slots,
        initializer,
        rust_slots: rewritten.rust_slots,
        table_names: rewritten.globals.table_names,
        is_lifted_by_choice: rewritten.is_lifted_by_choice,
        warnings,
        map,
    })
}

/// Only preprocesses a program.
pub fn expand(
    source: &Source,
    headers: &[Source],
    options: &Options,
    driver: &mut dyn Driver,
) -> Result<String, Vec<Diagnostic>> {
    let (Preprocessed { tokens, names, directives, .. }, _) = run_preprocessor(source, headers, options, driver)?;
    Ok(emit(&tokens, &names, &directives, &Edits::default(), String::new()).text)
}

pub(crate) fn run_preprocessor(
    source: &Source,
    headers: &[Source],
    options: &Options,
    driver: &mut dyn Driver,
) -> Result<(Preprocessed, Sources), Vec<Diagnostic>> {
    let mut files = Files::new(headers);
    let main = files.main(source).ok_or_else(|| vec![Diagnostic::error(too_much_source())])?;
    loop {
        match preprocess(&main, &mut files, options, driver) {
            Outcome::Done(preprocessed) => return Ok((preprocessed, files.sources)),
            Outcome::Failed(faults) => return Err(locate(faults, Severity::Error, &files.sources)),
            Outcome::Ask(questions) => ask(driver, &questions).map_err(|error| vec![error])?,
        }
    }
}

fn ask(driver: &mut dyn Driver, questions: &[Question]) -> Result<(), Diagnostic> {
    // A call that was only reached by a wrong guess can be malformed, and break the probe for all the questions.
    let mut result = driver.ask(Probe(questions));
    if result.is_err() && questions.len() > 1 {
        result = driver.ask(Probe(&questions[..1]));
    }
    result.map_err(|cause| {
        Diagnostic::error(format!("cannot ask the driver for the value of `{}`: {cause}", questions[0]))
    })
}

pub(crate) fn locate(faults: Vec<Fault>, severity: Severity, sources: &Sources) -> Vec<Diagnostic> {
    faults.into_iter().map(|fault| fault.locate(severity, sources)).collect()
}
