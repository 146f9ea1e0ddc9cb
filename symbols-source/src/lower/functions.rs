//! The names of functions' specialisations, and the hidden parameters and arguments.

use rustc_hash::FxHashSet;

use super::changes::Changes;
use super::pointers::{region_arguments, region_parameters};
use super::prelude::internal;
use super::types::TypePrinter;
use super::{Lowering, Scope, bounds, offsets};
use crate::analysis::Specialisation;
use crate::builtins::is_builtin_function;
use crate::check::{Argument, resolve};
use crate::interface::launch::Hidden;
use crate::output::emit::Edits;
use crate::plan::{Input, short_name, trailing};
use crate::syntax::{
    ExprId, ExprKind, Family, Function, Id, Module, Parameters, Span, Table, TypeKind,
};
use crate::text::diagnostic::Result;

pub struct FunctionNames {
    /// Whether a family's overloads get a name each. The driver would choose differently among their new types, or find
    /// two the same.
    is_split: Table<Family, bool>,
}

impl FunctionNames {
    pub fn new(input: Input<'_>, printer: &TypePrinter<'_>) -> Self {
        let module = input.module;
        let is_split = module.families.map(|_, family| {
            let functions = &family.functions;
            let is_inferred = |&function| has_inferred_parameter(input, printer, function);
            functions.len() > 1
                && !family.is_kernel
                && !is_builtin_function(module.spelling(family.name))
                && (functions.iter().any(is_inferred) || may_collide(module, printer, functions))
        });
        Self { is_split }
    }
}

/// Whether some specialisation of the function gives a parameter an address space that the driver would not give it.
fn has_inferred_parameter(
    input: Input<'_>,
    printer: &TypePrinter<'_>,
    function: Id<Function>,
) -> bool {
    let spaces = &input.facts.spaces;
    input.module.parameters(function).iter().any(|&id| {
        let ty = input.module.declarators[id].ty;
        let mut specialisations = spaces.specialisations(function).iter();
        specialisations.any(|&it| printer.is_inferred(ty, &spaces.of_declarator(Some(it), id)))
    })
}

/// Whether some of these overloads take `constant` memory that is moved, in a place where others take other memory.
fn may_collide(module: &Module, printer: &TypePrinter<'_>, overloads: &[Id<Function>]) -> bool {
    let mut moved = FxHashSet::default();
    let mut unmoved = FxHashSet::default();
    for prototype in overloads.iter().filter_map(|&id| module.prototype(id)) {
        for (position, &ty) in prototype.parameters.iter().enumerate() {
            if !module.types.is_pointer(ty) {
                continue;
            }
            if printer.differs(ty, &[]) {
                moved.insert(position);
            } else {
                unmoved.insert(position);
            }
        }
    }
    !moved.is_disjoint(&unmoved)
}

/// The name of a specialisation, unless it keeps the function's.
pub fn new_name(lowering: &Lowering<'_>, specialisation: Id<Specialisation>) -> Option<String> {
    let Input { module, facts, .. } = lowering.input;
    let prefix = &lowering.spelling.prefix;
    let &Specialisation {
        function, number, ..
    } = facts.spaces.specialisation(specialisation);
    let family = module.functions[function].family;
    let name = module.function_name(function);
    if let Some(short) = short_name(lowering.input, family) {
        return Some(short);
    }
    let overloads = &module.families[family].functions;
    if lowering.names.is_split[family]
        && let Some(position) = overloads.iter().position(|&other| other == function)
    {
        return Some(format!("{prefix}overload{position}x{number}_{name}"));
    }
    // The name of an overload is mangled, and so cannot be one of the C library's.
    if lowering.plan.is_exported[family] && !module.families[family].is_overloadable {
        return Some(format!("{prefix}exported{number}_{name}"));
    }
    // An overload of a built-in keeps its name, by which the driver finds it.
    if number == 0 || is_builtin_function(name) {
        return None;
    }
    Some(format!("{prefix}instance{number}_{name}"))
}

/// What goes before a helper's own specifiers.
pub fn added_specifiers(lowering: &Lowering<'_>, function: Id<Function>) -> String {
    let module = lowering.input.module;
    let family = module.family_of(function);
    let mut added = String::new();
    if lowering.plan.is_inlined[module.functions[function].family] {
        added += "__attribute__((always_inline)) ";
    }
    // rusticl aborts on a sampler parameter of a function that others could link to. On PoCL, `static` does harm.
    if !family.is_kernel
        && !family.has_linkage
        && !lowering.device().shares_local_variables
        && takes_sampler(lowering, function)
    {
        added += internal(lowering.input.options.version());
        added.push(' ');
    }
    added
}

fn takes_sampler(lowering: &Lowering<'_>, function: Id<Function>) -> bool {
    let module = lowering.input.module;
    let needs = &lowering.plan.signatures.needs[module.functions[function].family];
    let is_sampler = |&ty| module.types.kind(ty) == TypeKind::Sampler;
    needs
        .iter()
        .any(|hidden| matches!(hidden, Hidden::Sampler(_)))
        || module
            .prototype(function)
            .is_some_and(|it| it.parameters.iter().any(is_sampler))
}

/// The hidden entries of a list of parameters or arguments, with their commas.
pub struct Additions {
    /// The text after the `(`. If the user's list is empty, this is all of it.
    pub first: String,
    /// The text before the `)`.
    pub last: String,
}

impl Additions {
    /// `own_count` is the length of the user's list.
    pub fn new(
        lowering: &Lowering<'_>,
        id: Id<Family>,
        own_count: usize,
        spell: impl Fn(Hidden) -> String,
    ) -> Self {
        let family = &lowering.input.module.families[id];
        let signatures = &lowering.plan.signatures;
        let leading = (family.is_kernel && signatures.has_struct).then(|| spell(Hidden::Struct));
        let trailing = trailing(family, &signatures.needs[id]).map(&spell);
        if own_count == 0 {
            let all: Vec<_> = leading.into_iter().chain(trailing).collect();
            return Self {
                first: all.join(", "),
                last: String::new(),
            };
        }
        Self {
            first: leading.map(|text| text + ", ").unwrap_or_default(),
            last: trailing.map(|text| format!(", {text}")).collect(),
        }
    }
}

/// The declaration of a hidden parameter of this family's functions.
pub fn hidden_parameter(lowering: &Lowering<'_>, family: Id<Family>, hidden: Hidden) -> String {
    let spelling = lowering.spelling;
    let is_kernel = lowering.input.module.families[family].is_kernel;
    if hidden == Hidden::Regions && is_kernel {
        return region_parameters(&spelling.prefix);
    }
    let qualifiers = lowering
        .plan
        .signatures
        .qualifiers(family, hidden, spelling.slots);
    spelling.declaration(hidden, &spelling.name(hidden), is_kernel, qualifiers)
}

pub fn add_parameters(
    lowering: &Lowering<'_>,
    function: Id<Function>,
    list: &Parameters,
    edits: &mut Edits,
) {
    let module = lowering.input.module;
    let family = module.functions[function].family;
    if !lowering.plan.signatures.is_changed(module, family) {
        return;
    }
    let declare = |hidden| hidden_parameter(lowering, family, hidden);
    let Additions { first, last } =
        Additions::new(lowering, family, list.declarators.len(), declare);
    let close = module.text.partner(list.open);
    // An empty list may say `void`, which has to go.
    let opening_end = if list.declarators.is_empty() {
        close
    } else {
        list.open + 1
    };
    edits.replace(Span::new(list.open, opening_end), format!("({first}"));
    edits.respell(Span::of(close), format!("{last})"));
}

/// Gives a call of the source's `family` its specialisation and its hidden arguments.
pub fn call(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    id: ExprId,
    family: Id<Family>,
    changes: &mut Changes,
) -> Result<()> {
    let Input { module, facts, .. } = lowering.input;
    let ExprKind::Call {
        callee,
        arguments,
        mut function,
    } = module[id].kind
    else {
        return Ok(());
    };
    let arguments = &module.lists[arguments];
    if function.is_none() && lowering.names.is_split[family] {
        function = Some(choose_overload(lowering, scope, id, family, arguments)?);
    }
    if let Some(function) = function {
        let specialisation = facts.spaces.callee(scope.specialisation, id, function);
        if let Some(name) = new_name(lowering, specialisation) {
            changes.replace(id, module[module.inner(callee)].span, name);
        }
    }
    let pass = |hidden| hidden_argument(lowering, id, family, hidden);
    let Additions { first, last } = Additions::new(lowering, family, arguments.len(), pass);
    let close = module[id].span.end - 1;
    if lowering.plan.signatures.is_changed(module, family) {
        changes.replace(id, Span::of(module[callee].span.end), format!("({first}"));
        changes.replace(id, Span::of(close), format!("{last})"));
    }
    if module.families[family].is_kernel {
        let kernel = function.unwrap_or(module.families[family].functions[0]);
        let offsets = offsets::arguments(lowering, kernel);
        changes.respell_if_shifted(id, close, format!("{last}{offsets})"));
    }
    Ok(())
}

/// Resolves a call that the parser has left open, now that its arguments' address spaces are known.
fn choose_overload(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    call: ExprId,
    family: Id<Family>,
    arguments: &[ExprId],
) -> Result<Id<Function>> {
    let Input { module, facts, .. } = lowering.input;
    let argument = |&value| Argument {
        value,
        space: facts.spaces.of_target(module, scope.specialisation, value),
    };
    let arguments: Vec<_> = arguments.iter().map(argument).collect();
    resolve(module, family, &arguments).ok_or_else(|| {
        let name = module.family_name(family);
        let message = format!(
            "cannot tell which overload of `{name}` this calls; cast its arguments to the parameters' types"
        );
        module.fault(call, message)
    })
}

/// What a call passes for a hidden parameter of `callee`.
fn hidden_argument(
    lowering: &Lowering<'_>,
    call: ExprId,
    callee: Id<Family>,
    hidden: Hidden,
) -> String {
    let module = lowering.input.module;
    let calls_kernel = module.families[callee].is_kernel;
    match hidden {
        Hidden::Regions if calls_kernel => region_arguments(&lowering.spelling.prefix),
        Hidden::Caller => bounds::caller_argument(lowering, call),
        // The table tells of the caller's arguments, and not of this kernel's.
        Hidden::Extents if calls_kernel => "0".to_owned(),
        _ => {
            let caller = module.caller(call).map(|id| &module.families[id]);
            lowering.spelling.argument(hidden, caller, calls_kernel)
        }
    }
}
