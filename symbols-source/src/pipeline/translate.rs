//! Runs the phases in order.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::analysis::{Effect, Storing, analyze};
use crate::builtins::is_likely_macro;
use crate::check::Environment;
use crate::interface::catalog::{Catalog, Slot};
use crate::interface::extras::{Extras, SurfaceParameter};
use crate::interface::launch::{KernelPlan, LaunchBounds, ProgramSlot};
use crate::layout::StructSet;
use crate::lower::{Lowered, lower, lower_template};
use crate::output::freeze::Template;
use crate::output::log::SourceMap;
use crate::pipeline::objects;
use crate::pipeline::read::{Reader, errors};
use crate::pipeline::request::Request;
use crate::plan::{Fate, Input, Plan, choose_lifting, plan, shared_statics};
use crate::preprocess::{Driver, Files, Question, ask};
use crate::settings::options::{Host, Options};
use crate::settings::stage::Stage;
use crate::syntax::{Declared, ExprKind, Id, Module, Variable};
use crate::text::diagnostic::{Diagnostic, Fault, Severity, locate};
use crate::text::names::as_written;
use crate::text::sources::{Recording, Sources};

/// A translated program.
#[derive(Serialize, Deserialize)]
pub struct Translation {
    /// The text for the driver.
    pub text: String,
    /// The kernels that it defines.
    pub kernels: Vec<KernelPlan>,
    /// What their variants are made from, if any has a symbol that is frozen.
    pub template: Option<Template>,
    /// The slots that the source declares.
    pub slots: Vec<ProgramSlot>,
    /// The kernel that writes the values of their patches to its one argument, if they have any.
    pub initializer: String,
    /// The catalog's slots that the program uses or declares `extern`.
    pub rust_slots: BTreeSet<usize>,
    /// The names of its `constant` tables.
    pub table_names: Vec<String>,
    /// Whether tables were lifted that the driver could also keep.
    pub is_lifted_by_choice: bool,
    /// Whether its kernels can follow pointers that the host or other programs have stored.
    pub has_regions: bool,
    /// Whether a pointer in memory is reached other than through its own type, and so may be copied as bytes.
    pub hides_pointers: bool,
    /// What every hidden name starts with.
    pub prefix: String,
    /// The preprocessor's warnings.
    pub warnings: Vec<Diagnostic>,
    /// What to add to the error for a name that it lacks: the headers that were skipped, if any were.
    pub skipped_headers: String,
    /// Leads from `text` back to the user's files. It is empty in a translation that has been stored.
    #[serde(skip)]
    pub map: SourceMap,
    /// Whether any of it is CUDA or C, whose compilers round the division and the square root of a `float` correctly.
    pub divides_exactly: bool,
    /// Whether it has CUDA's `__threadfence` in a form that needs OpenCL C 2.0 or later.
    pub has_device_fence: bool,
    /// The names of its kernel templates, if it has any, and the files that it takes to translate it again for one.
    pub templates: Option<(Vec<String>, Recording)>,
    /// The names of their instantiations that its host code launches.
    pub launched: Vec<String>,
    /// The name of each kernel that [`Options::with_instantiations`](crate::Options::with_instantiations) has added, as [`as_written`]
    /// gives it. It is `None` if no unit has that template.
    pub requested: Vec<Option<String>>,
}

/// Preprocesses and rewrites a program. On failure, returns the errors of the first phase that had any.
pub fn translate(
    request: &Request<'_>,
    driver: &mut dyn Driver,
) -> Result<Translation, Vec<Diagnostic>> {
    let mut macros = Vec::new();
    let errors = match translate_once(request, driver, &mut macros) {
        Err(errors) if !macros.is_empty() && ask(driver, &macros).is_ok() => errors,
        outcome => return outcome,
    };
    // The host may have needed one of the driver's macros, as for an array's length, so it is given them.
    let mut options = request.options.clone();
    for name in &macros {
        driver
            .macros()
            .get(name)
            .into_iter()
            .flatten()
            .for_each(|value| options.define(name, value));
    }
    translate_once(
        &Request {
            options: &options,
            ..*request
        },
        driver,
        &mut Vec::new(),
    )
    .map_err(|_| errors)
}

/// The symbols that the source can name without defining them.
struct Scope<'a> {
    catalog: Cow<'a, Catalog>,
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

/// If there is no plan, `macros` gets those of the driver's that the source uses.
fn translate_once(
    request: &Request<'_>,
    driver: &mut dyn Driver,
    macros: &mut Vec<Question>,
) -> Result<Translation, Vec<Diagnostic>> {
    let Request {
        catalog, options, ..
    } = *request;
    let structs = request.structs();
    let environment = request
        .environment(&structs, driver)
        .map_err(|error| vec![error])?;
    let mut reader = Reader::new(request.headers, driver);
    let units = reader.units(request, &environment)?;
    let Extras {
        divides_exactly,
        has_device_fence,
        textures,
        surfaces,
        bounds,
        templates,
        launched,
        requested,
        ..
    } = std::mem::take(&mut reader.extras);
    let rust_slot_count = catalog.slots.len();
    let mut bound = textures;
    let mut scope = Scope::new(request, &bound);
    let mut module = reader.program(units, options, &scope.environment(&environment))?;
    if let Some(mut objects) = objects::find(&module).map_err(|faults| reader.errors(faults))? {
        let tokens = objects.edit(module.text);
        bound.extend(objects.slots);
        scope = Scope::new(request, &bound);
        module = reader.parse(tokens, &scope.environment(&environment))?;
    }
    let environment = scope.environment(&environment);
    let catalog = environment.catalog;
    let (
        mut warnings,
        Files {
            sources,
            recording,
            skipped,
            ..
        },
    ) = (std::mem::take(&mut reader.warnings), reader.into_files());
    let facts =
        analyze(&module, &environment, options).map_err(|faults| errors(faults, &sources))?;
    let input = Input {
        module: &module,
        facts: &facts,
        environment: &environment,
        options,
    };
    let (
        mut plan,
        Lowered {
            output,
            prefix,
            initializer,
            ..
        },
    ) = plan_and_lower(input, &sources, driver)
        .inspect_err(|_| *macros = driver_macros(&module))
        .map_err(|faults| errors(faults, &sources))?;
    let template =
        lower_template(input, &sources, &plan).map_err(|faults| errors(faults, &sources))?;
    add_surface_formats(&mut plan.kernels, &surfaces);
    add_bounds(&mut plan.kernels, bounds, options.nvcc().most_registers);

    if !options.has(Options::NO_WARNINGS) {
        warnings.extend(module.warnings.iter().cloned());
        warnings.extend(shared_statics(input, &plan.lifting));
    }
    let externs =
        module
            .declarators
            .iter()
            .filter_map(|(_, declarator)| match declarator.declares {
                Declared::Symbol(index) => Some(catalog.symbols[index].slots.start),
                _ => None,
            });
    let used = plan
        .references
        .iter()
        .filter_map(|reference| reference.slot)
        .filter(|&slot| slot < rust_slot_count);
    let is_table = |id: Id<Variable>| {
        module.variables[id].class.is_table()
            || matches!(plan.lifting.fates[id], Fate::Folded | Fate::Lifted)
    };
    let is_symbol = |slot| Some(slot) != plan.placement.tables;
    let addressed = plan
        .references
        .iter()
        .filter(|it| it.effect == Effect::Escape && it.slot.is_some_and(is_symbol));
    let uses = addressed
        .map(|it| module[it.used.name].span)
        .map(|span| (module.text.pos(span.start), module.text.spell(span)))
        .collect();
    let symbols = request
        .symbols
        .iter()
        .map(|&index| catalog.symbols[index].name.to_owned())
        .collect();
    let ambiguous = module
        .ambiguous_names
        .iter()
        .map(|(name, note)| (module.spelling(*name).to_owned(), note.clone()))
        .collect();
    Ok(Translation {
        text: output.text,
        template,
        initializer,
        rust_slots: used.chain(externs).collect(),
        table_names: module
            .variables
            .iter()
            .filter(|&(id, _)| is_table(id))
            .map(|(id, _)| as_written(module.variable_name(id)))
            .collect(),
        is_lifted_by_choice: plan.lifting.is_by_choice,
        has_regions: plan.lifting.has_regions,
        hides_pointers: facts.spaces.found.hides_pointers,
        prefix: prefix.clone(),
        warnings: locate(&warnings, Severity::Warning, &sources),
        skipped_headers: skipped_headers(&skipped),
        map: SourceMap {
            sources,
            marks: output.marks,
            prefix,
            symbols,
            ambiguous,
            uses,
            is_for_rust: options.host == Host::Runtime,
        },
        kernels: plan.kernels,
        slots: bound
            .into_iter()
            .map(ProgramSlot::bound)
            .chain(plan.placement.slots)
            .collect(),
        divides_exactly,
        has_device_fence,
        templates: (!templates.is_empty()).then_some((templates, recording)),
        launched,
        requested,
    })
}

fn skipped_headers(names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    format!(
        "\nit may be in a header that was not found and was skipped, whose directory `-I` must name: {}",
        names.join(", ")
    )
}

fn add_surface_formats(kernels: &mut [KernelPlan], surfaces: &[SurfaceParameter]) {
    for surface in surfaces {
        let own = kernels.iter_mut().filter(|it| it.name == surface.kernel);
        for parameter in own.flat_map(|kernel| &mut kernel.parameters) {
            if parameter.name.as_ref() == Some(&surface.name) {
                parameter.surface_format = Some(surface.format);
            }
        }
    }
}

/// `most_registers` is for the kernels that do not say.
fn add_bounds(
    kernels: &mut [KernelPlan],
    bounds: Vec<(String, LaunchBounds)>,
    most_registers: Option<usize>,
) {
    let bounds = rustc_hash::FxHashMap::from_iter(bounds);
    for kernel in kernels {
        if let Some(&own) = bounds.get(&kernel.name) {
            kernel.bounds = own;
            kernel.bounds.most_registers = own.most_registers.or(most_registers);
        }
    }
}

fn driver_macros(module: &Module) -> Vec<Question> {
    let words = module
        .expressions
        .iter()
        .filter(|(_, it)| matches!(it.kind, ExprKind::Driver(_) | ExprKind::String));
    let words = words
        .flat_map(|(_, it)| it.span.start..it.span.end)
        .map(|at| module.text.spelling(at));
    let names = BTreeSet::from_iter(words.filter(|&word| is_likely_macro(word) && word != "NULL"));
    names.into_iter().map(str::to_owned).collect()
}

fn plan_and_lower<'a>(
    input: Input<'a>,
    sources: &Sources,
    driver: &dyn Driver,
) -> Result<(Plan<'a>, Lowered), Vec<Fault>> {
    let attempt = |lifting| {
        let plan = plan(input, sources, lifting, &|fraction| {
            driver.progress(Stage::Tables, fraction)
        })?;
        lower(input, sources, &plan).map(|lowered| (plan, lowered))
    };
    match choose_lifting(input, true) {
        Ok(lifting)
            if !lifting.is_by_choice && input.facts.spaces.memory.storing != Storing::InBuffers =>
        {
            attempt(lifting)
        }
        // What the program could do without must not be what stops the build.
        chosen => chosen
            .and_then(attempt)
            .or_else(|_| attempt(choose_lifting(input, false)?)),
    }
}
