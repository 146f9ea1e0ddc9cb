//! Runs the phases in order.

use std::collections::BTreeSet;

use crate::analysis::{Effect, Storing, analyze};
use crate::builtins::is_likely_macro;
use crate::catalog::{Catalog, StructSet};
use crate::check::Environment;
use crate::device::Device;
use crate::diagnostic::{Diagnostic, Fault, Severity, locate};
use crate::emit::{Edits, Output};
use crate::launch::{KernelPlan, ProgramSlot};
use crate::layout::{Space, Type};
use crate::limits;
use crate::log::SourceMap;
use crate::lower::{Lowered, lower};
use crate::options::{Options, Version};
use crate::parse::parse;
use crate::plan::{Fate, Input, Plan, choose_lifting, plan};
use crate::preprocess::{Driver, Files, Outcome, Preprocessed, Probe, Question, preprocess};
use crate::sources::{Source, Sources, too_much_source};
use crate::stage::Stage;
use crate::syntax::{Declared, ExprKind, Id, Language, Module, Span, Text, Variable};

/// A program to translate.
#[derive(Clone, Copy)]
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
    /// Whether its kernels can follow pointers that the host or other programs have stored.
    pub has_regions: bool,
    /// What every hidden name starts with.
    pub prefix: String,
    /// The preprocessor's warnings.
    pub warnings: Vec<Diagnostic>,
    /// Leads from `text` back to the user's files.
    pub map: SourceMap,
}

/// Preprocesses and rewrites a program. On failure, returns the errors of the first phase that had any.
pub fn translate(request: &Request<'_>, driver: &mut dyn Driver) -> Result<Translation, Vec<Diagnostic>> {
    let mut macros = Vec::new();
    let errors = match translate_once(request, driver, &mut macros) {
        Err(errors) if !macros.is_empty() && ask(driver, &macros).is_ok() => errors,
        outcome => return outcome,
    };
    // The host may have needed one of the driver's macros, as for an array's length, so it is given them.
    let mut options = request.options.clone();
    for name in &macros {
        driver.macros().get(name).into_iter().flatten().for_each(|value| options.define(name, value));
    }
    translate_once(&Request { options: &options, ..*request }, driver, &mut Vec::new()).map_err(|_| errors)
}

/// If there is no plan, `macros` gets those of the driver's that the source uses.
fn translate_once(
    request: &Request<'_>,
    driver: &mut dyn Driver,
    macros: &mut Vec<Question>,
) -> Result<Translation, Vec<Diagnostic>> {
    let (mut preprocessed, sources) = run_preprocessor(request.source, request.headers, request.options, driver)?;
    let (Request { catalog, options, .. }, mut warnings) = (*request, std::mem::take(&mut preprocessed.warnings));
    let structs = request.structs();
    let environment = request.environment(&structs, driver).map_err(|error| vec![error])?;
    driver.progress(Stage::Parsing, 0.0);
    let module = parse(preprocessed, &environment).map_err(|faults| errors(faults, &sources))?;
    let facts = analyze(&module, &environment, options).map_err(|faults| errors(faults, &sources))?;
    let input = Input { module: &module, facts: &facts, environment: &environment, options };
    let (plan, Lowered { output, prefix, initializer }) = plan_and_lower(input, driver)
        .inspect_err(|_| *macros = driver_macros(&module))
        .map_err(|faults| errors(faults, &sources))?;

    warnings.extend(module.warnings.iter().filter(|_| !options.has("-w")).cloned());
    let externs = module.declarators.iter().filter_map(|(_, declarator)| match declarator.declares {
        Declared::Symbol(index) => Some(catalog.symbols[index].slots.start),
        _ => None,
    });
    let used = plan.references.iter().filter_map(|reference| reference.slot).filter(|&slot| slot < catalog.slots.len());
    let is_table = |id: Id<Variable>| {
        module.variables[id].class.is_table() || matches!(plan.lifting.fates[id], Fate::Folded | Fate::Lifted)
    };
    let is_symbol = |slot| Some(slot) != plan.placement.tables;
    let addressed = plan.references.iter().filter(|it| it.effect == Effect::Escape && it.slot.is_some_and(is_symbol));
    let uses = addressed
        .map(|it| module[it.used.name].span)
        .map(|span| (module.text.pos(span.start), module.text.spell(span)))
        .collect();
    let symbols = request.symbols.iter().map(|&index| catalog.symbols[index].name.to_owned()).collect();
    Ok(Translation {
        text: output.text,
        initializer,
        rust_slots: used.chain(externs).collect::<BTreeSet<_>>().into_iter().collect(),
        table_names: module
            .variables
            .iter()
            .filter(|&(id, _)| is_table(id))
            .map(|(id, _)| module.variable_name(id).to_owned())
            .collect(),
        is_lifted_by_choice: plan.lifting.is_by_choice,
        has_regions: plan.lifting.has_regions,
        prefix: prefix.clone(),
        warnings: locate(&warnings, Severity::Warning, &sources),
        map: SourceMap { sources, marks: output.marks, prefix, symbols, uses },
        kernels: plan.kernels,
        slots: plan.placement.slots,
    })
}

fn driver_macros(module: &Module) -> Vec<Question> {
    let words = module.expressions.iter().filter(|(_, it)| matches!(it.kind, ExprKind::Driver(_) | ExprKind::String));
    let words = words.flat_map(|(_, it)| it.span.start..it.span.end).map(|at| module.text.spelling(at));
    let names: BTreeSet<_> = words.filter(|&word| is_likely_macro(word) && word != "NULL").collect();
    names.into_iter().map(str::to_owned).collect()
}

fn plan_and_lower<'a>(input: Input<'a>, driver: &dyn Driver) -> Result<(Plan<'a>, Lowered), Vec<Fault>> {
    let attempt = |lifting| {
        let plan = plan(input, lifting, &|fraction| driver.progress(Stage::Tables, fraction))?;
        lower(input, &plan).map(|lowered| (plan, lowered))
    };
    match choose_lifting(input, true) {
        Ok(lifting) if !lifting.is_by_choice && input.facts.spaces.memory.storing != Storing::InBuffers => {
            attempt(lifting)
        }
        // What the program could do without must not be what stops the build.
        chosen => chosen.and_then(attempt).or_else(|_| attempt(choose_lifting(input, false)?)),
    }
}

impl<'a> Request<'a> {
    /// The Rust structs that the program can name.
    pub(crate) fn structs(&self) -> StructSet {
        let mut structs = StructSet::default();
        let slots =
            self.symbols.iter().flat_map(|&index| &self.catalog.slots[self.catalog.symbols[index].slots.clone()]);
        slots.map(|slot| &slot.ty).chain(self.types).for_each(|ty| structs.add(ty));
        structs
    }

    pub(crate) fn environment(
        &self,
        structs: &'a StructSet,
        driver: &mut dyn Driver,
    ) -> Result<Environment<'a>, Diagnostic> {
        const GENERIC: &str = "__opencl_c_generic_address_space";
        let Self { catalog, symbols, device, options, .. } = *self;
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
        Ok(Environment { catalog, symbols, structs, device, version, language })
    }
}

/// Only preprocesses a program.
pub fn expand(
    source: &Source,
    headers: &[Source],
    options: &Options,
    driver: &mut dyn Driver,
) -> Result<String, Vec<Diagnostic>> {
    let (Preprocessed { tokens, names, directives, .. }, _) = run_preprocessor(source, headers, options, driver)?;
    let (text, mut output) =
        (Text { tokens, names, directives, partners: Vec::new(), c_spans: Vec::new() }, Output::new(String::new()));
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
            Outcome::Failed(faults) => return Err(locate(&faults, Severity::Error, &files.sources)),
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
