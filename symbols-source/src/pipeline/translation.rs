//! The result of a translation, and how it is put together from those of the phases.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::analysis::Effect;
use crate::interface::catalog::Slot;
use crate::interface::extras::{Extras, SurfaceParameter};
use crate::interface::launch::{KernelPlan, LaunchBounds, ProgramSlot};
use crate::lower::Lowered;
use crate::output::freeze::Template;
use crate::output::log::SourceMap;
use crate::output::shift::Shift;
use crate::pipeline::request::Request;
use crate::plan::{Fate, Input, Plan, shared_statics};
use crate::preprocess::Files;
use crate::settings::options::{Host, Options};
use crate::syntax::{Declared, Module};
use crate::text::diagnostic::{Diagnostic, Fault, Severity, locate};
use crate::text::names::as_written;
use crate::text::sources::{Pos, Recording};

/// A translated program.
#[derive(Serialize, Deserialize)]
pub struct Translation {
    /// The text for the driver.
    pub text: String,
    /// What turns `text` into the form whose kernels take an offset for each buffer.
    pub shift: Shift,
    /// The kernels that it defines.
    pub kernels: Vec<KernelPlan>,
    /// What the kernels' variants are made from, if any kernel has a frozen value.
    pub template: Option<Template>,
    /// The slots that the source declares.
    pub slots: Vec<ProgramSlot>,
    /// The name of the kernel that writes the values of the slots' patches to its one argument, if they have any.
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

/// What reading a program has found besides its tree.
pub(super) struct Findings {
    /// The source's textures, images and samplers, which the host binds.
    pub bound: Vec<Slot>,
    pub extras: Extras,
    pub warnings: Vec<Fault>,
    pub files: Files,
}

impl Translation {
    pub(super) fn new(
        request: &Request<'_>,
        input: Input<'_>,
        findings: Findings,
        mut plan: Plan<'_>,
        lowered: Lowered,
        template: Option<Template>,
    ) -> Self {
        let Input {
            module,
            facts,
            options,
            ..
        } = input;
        let Findings {
            bound,
            extras,
            mut warnings,
            files,
        } = findings;
        add_surface_formats(&mut plan.kernels, &extras.surfaces);
        add_bounds(
            &mut plan.kernels,
            extras.bounds,
            options.nvcc().most_registers,
        );
        if !options.has(Options::NO_WARNINGS) {
            warnings.extend(module.warnings.iter().cloned());
            warnings.extend(shared_statics(input, &plan.lifting));
        }
        let symbol_name = |&index: &usize| request.catalog.symbols[index].name.clone();
        let map = SourceMap {
            sources: files.sources,
            marks: lowered.output.marks,
            prefix: lowered.prefix,
            symbols: request.symbols.iter().map(symbol_name).collect(),
            ambiguous: ambiguous_names(module),
            addressed: addressed_symbols(module, &plan),
            is_for_rust: options.host == Host::Runtime,
        };
        let bound = bound.into_iter().map(ProgramSlot::bound);
        let has_templates = !extras.templates.is_empty();
        Self {
            text: lowered.output.text,
            shift: lowered.shift,
            template,
            initializer: lowered.initializer,
            rust_slots: rust_slots(input, &plan, request.catalog.slots.len()),
            table_names: table_names(module, &plan),
            is_lifted_by_choice: plan.lifting.is_by_choice,
            has_regions: plan.lifting.has_regions,
            hides_pointers: facts.spaces.found.hides_pointers,
            warnings: locate(&warnings, Severity::Warning, &map.sources),
            skipped_headers: skipped_headers(&files.skipped),
            map,
            kernels: plan.kernels,
            slots: bound.chain(plan.placement.slots).collect(),
            divides_exactly: extras.divides_exactly,
            has_device_fence: extras.has_device_fence,
            templates: has_templates.then_some((extras.templates, files.recording)),
            launched: extras.launched,
            requested: extras.requested,
        }
    }
}

/// The slots that the program uses or declares `extern`, of the `count` that Rust declares.
fn rust_slots(input: Input<'_>, plan: &Plan<'_>, count: usize) -> BTreeSet<usize> {
    let used = plan.references.iter().filter_map(|it| it.slot);
    let mut slots: BTreeSet<_> = used.filter(|&slot| slot < count).collect();
    for (_, declarator) in input.module.declarators.iter() {
        if let Declared::Symbol(index) = declarator.declares {
            slots.insert(input.environment.catalog.symbols[index].slots.start);
        }
    }
    slots
}

fn table_names(module: &Module, plan: &Plan<'_>) -> Vec<String> {
    let mut names = Vec::new();
    for (id, variable) in module.variables.iter() {
        let is_taken = matches!(plan.lifting.fates[id], Fate::Folded | Fate::Lifted);
        if variable.class.is_table() || is_taken {
            names.push(as_written(module.variable_name(id)));
        }
    }
    names
}

fn ambiguous_names(module: &Module) -> Vec<(String, String)> {
    let names = module.ambiguous_names.iter();
    names
        .map(|(name, note)| (module.spelling(*name).to_owned(), note.clone()))
        .collect()
}

/// Each place where a pointer to a symbol is made, with the symbol's name.
fn addressed_symbols(module: &Module, plan: &Plan<'_>) -> Vec<(Pos, String)> {
    let mut places = Vec::new();
    for reference in &plan.references {
        let is_symbol = reference.slot.is_some() && reference.slot != plan.placement.tables;
        if is_symbol && reference.effect == Effect::Escape {
            let span = module[reference.used.name].span;
            places.push((module.text.pos(span.start), module.text.spell(span)));
        }
    }
    places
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

/// Gives each CUDA kernel its launch bounds. `most_registers` is for the kernels that set no such limit of their own.
fn add_bounds(
    kernels: &mut [KernelPlan],
    bounds: Vec<(String, LaunchBounds)>,
    most_registers: Option<usize>,
) {
    let bounds = FxHashMap::from_iter(bounds);
    for kernel in kernels {
        if let Some(&own) = bounds.get(&kernel.name) {
            kernel.bounds = own;
            kernel.bounds.most_registers = own.most_registers.or(most_registers);
        }
    }
}
