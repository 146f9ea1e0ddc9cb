//! Runs the phases in order.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::analysis::{Storing, analyze};
use crate::builtins::is_likely_macro;
use crate::check::Environment;
use crate::interface::catalog::{Catalog, Slot};
use crate::layout::StructSet;
use crate::lower::{Lowered, lower, lower_template};
use crate::pipeline::objects;
use crate::pipeline::read::{Reader, errors};
use crate::pipeline::request::Request;
use crate::pipeline::translation::{Findings, Translation};
use crate::plan::{Input, Plan, choose_lifting, plan};
use crate::preprocess::{Driver, Question, ask};
use crate::settings::stage::Stage;
use crate::syntax::{ExprKind, Module};
use crate::text::diagnostic::{Diagnostic, Fault};
use crate::text::sources::Sources;

/// Preprocesses and rewrites a program. On failure, returns the errors of the first phase that had any.
///
/// The driver's macros are left for the driver to expand. But a plan can fail for want of one, as for an array's length. The
/// program is then translated once more, with their values.
pub fn translate(
    request: &Request<'_>,
    driver: &mut dyn Driver,
) -> Result<Translation, Vec<Diagnostic>> {
    let failure = match translate_once(request, driver) {
        Ok(translation) => return Ok(translation),
        Err(failure) => failure,
    };
    if failure.driver_macros.is_empty() || ask(driver, &failure.driver_macros).is_err() {
        return Err(failure.errors);
    }
    let mut options = request.options.clone();
    for name in &failure.driver_macros {
        if let Some(Some(value)) = driver.macros().get(name) {
            options.define(name, value);
        }
    }
    let request = Request {
        options: &options,
        ..*request
    };
    translate_once(&request, driver).map_err(|_| failure.errors)
}

struct Failure {
    errors: Vec<Diagnostic>,
    /// The driver's macros that the source uses, if knowing them might help.
    driver_macros: Vec<Question>,
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(errors: Vec<Diagnostic>) -> Self {
        Self {
            errors,
            driver_macros: Vec::new(),
        }
    }
}

fn translate_once(request: &Request<'_>, driver: &mut dyn Driver) -> Result<Translation, Failure> {
    let structs = request.structs();
    let environment = request
        .environment(&structs, driver)
        .map_err(|error| vec![error])?;
    let Parsed {
        module,
        scope,
        findings,
    } = parse_program(request, &environment, driver)?;
    let environment = scope.environment(&environment);
    let sources = &findings.files.sources;
    let located = |faults| errors(faults, sources);

    let facts = analyze(&module, &environment, request.options).map_err(located)?;
    let input = Input {
        module: &module,
        facts: &facts,
        environment: &environment,
        options: request.options,
    };
    let (plan, lowered) = plan_and_lower(input, sources, driver).map_err(|faults| Failure {
        errors: located(faults),
        driver_macros: driver_macros(&module),
    })?;
    let template = lower_template(input, sources, &plan).map_err(located)?;
    Ok(Translation::new(
        request, input, findings, plan, lowered, template,
    ))
}

/// A program's tree, with the symbols that it was parsed with.
struct Parsed<'a> {
    module: Module,
    scope: Scope<'a>,
    findings: Findings,
}

fn parse_program<'a>(
    request: &Request<'a>,
    environment: &Environment<'_>,
    driver: &mut dyn Driver,
) -> Result<Parsed<'a>, Vec<Diagnostic>> {
    let mut reader = Reader::new(request.headers, driver);
    let units = reader.units(request, environment)?;
    let mut extras = std::mem::take(&mut reader.extras);
    let mut bound = std::mem::take(&mut extras.textures);
    let mut scope = Scope::new(request, &bound);
    let mut module = reader.program(units, request.options, &scope.environment(environment))?;
    if let Some(mut objects) = objects::find(&module).map_err(|faults| reader.errors(faults))? {
        let tokens = objects.edit(module.text);
        bound.extend(objects.slots);
        scope = Scope::new(request, &bound);
        module = reader.parse(tokens, &scope.environment(environment))?;
    }
    let warnings = std::mem::take(&mut reader.warnings);
    let findings = Findings {
        bound,
        extras,
        warnings,
        files: reader.into_files(),
    };
    Ok(Parsed {
        module,
        scope,
        findings,
    })
}

/// The symbols that the source can name without defining them.
struct Scope<'a> {
    catalog: Cow<'a, Catalog>,
    /// Indices into the catalog's symbols.
    visible: Vec<usize>,
    structs: StructSet,
}

impl<'a> Scope<'a> {
    /// `bound` are the source's textures, images and samplers. The later phases take them for symbols of the catalog,
    /// and they come first among the program's own slots.
    fn new(request: &Request<'a>, bound: &[Slot]) -> Self {
        let catalog = match bound {
            [] => Cow::Borrowed(request.catalog),
            _ => Cow::Owned(request.catalog.with_objects(bound)),
        };
        let added = request.catalog.symbols.len()..catalog.symbols.len();
        let mut structs = request.structs();
        for slot in bound {
            structs.add(&slot.ty);
        }
        Self {
            visible: request.symbols.iter().copied().chain(added).collect(),
            catalog,
            structs,
        }
    }

    fn environment<'s>(&'s self, outer: &Environment<'s>) -> Environment<'s> {
        Environment {
            catalog: &self.catalog,
            symbols: &self.visible,
            structs: &self.structs,
            ..*outer
        }
    }
}

/// The words of the source that nothing declares, and that look like macros of the driver's.
fn driver_macros(module: &Module) -> Vec<Question> {
    let mut names = BTreeSet::new();
    for (_, expression) in module.expressions.iter() {
        if !matches!(expression.kind, ExprKind::Driver(_) | ExprKind::String) {
            continue;
        }
        for at in expression.span.start..expression.span.end {
            let word = module.text.spelling(at);
            if is_likely_macro(word) && word != "NULL" {
                names.insert(word);
            }
        }
    }
    names.into_iter().map(str::to_owned).collect()
}

/// Tries the best way to lift tables and store pointers. If that fails and the program could do with less, it tries that too.
fn plan_and_lower<'a>(
    input: Input<'a>,
    sources: &Sources,
    driver: &dyn Driver,
) -> Result<(Plan<'a>, Lowered), Vec<Fault>> {
    let progress = |fraction| driver.progress(Stage::Tables, fraction);
    let attempt = |lifting| {
        let plan = plan(input, sources, lifting, &progress)?;
        let lowered = lower(input, sources, &plan)?;
        Ok((plan, lowered))
    };
    if let Ok(lifting) = choose_lifting(input, true) {
        let could_do_with_less =
            lifting.is_by_choice || input.facts.spaces.memory.storing == Storing::InBuffers;
        let outcome = attempt(lifting);
        if outcome.is_ok() || !could_do_with_less {
            return outcome;
        }
    }
    attempt(choose_lifting(input, false)?)
}
