//! The names of functions' specialisations, and the hidden parameters and arguments.

use rustc_hash::FxHashSet;

use super::expressions::Changes;
use super::pointers::{region_arguments, region_parameters};
use super::prelude::internal;
use super::types::TypePrinter;
use super::{Lowering, Scope};
use crate::analysis::Specialisation;
use crate::builtins::is_builtin_function;
use crate::check::{Argument, resolve};
use crate::interface::launch::Hidden;
use crate::output::emit::Edits;
use crate::plan::{Input, short_name, trailing};
use crate::syntax::{
    At, ExprId, ExprKind, Family, Function, Id, Parameters, Span, Table, TypeKind,
};
use crate::text::diagnostic::Result;

pub struct FunctionNames {
    /// Whether its overloads get a name each. The driver would choose differently among their new types, or find two
    /// the same.
    is_split: Table<Family, bool>,
}

impl FunctionNames {
    pub fn new(Input { module, facts, .. }: Input<'_>, printer: &TypePrinter<'_>) -> Self {
        let is_inferred = |&function: &Id<Function>| {
            module.parameters(function).iter().any(|&id| {
                let (ty, mut specialisations) = (
                    module.declarators[id].ty,
                    facts.spaces.specialisations(function).iter(),
                );
                specialisations.any(|&specialisation| {
                    printer.is_inferred(ty, &facts.spaces.of_declarator(Some(specialisation), id))
                })
            })
        };
        // Whether some take `constant` memory in a place where others take other memory.
        let may_collide = |functions: &[Id<Function>]| {
            let prototypes = functions.iter().filter_map(|&id| module.prototype(id));
            let places: FxHashSet<_> = prototypes
                .flat_map(|prototype| prototype.parameters.iter().enumerate())
                .filter(|&(_, &ty)| module.types.is_pointer(ty))
                .map(|(index, &ty)| (index, printer.differs(ty, &[])))
                .collect();
            places
                .iter()
                .any(|&(index, moves)| places.contains(&(index, !moves)))
        };
        let is_split = module.families.map(|_, family| {
            family.functions.len() > 1
                && !family.is_kernel
                && !is_builtin_function(module.spelling(family.name))
                && (family.functions.iter().any(is_inferred) || may_collide(&family.functions))
        });
        Self { is_split }
    }
}

/// The name of a specialisation, unless it keeps the function's.
pub fn new_name(
    Lowering {
        input: input @ Input { module, facts, .. },
        plan,
        spelling,
        names,
        ..
    }: &Lowering<'_>,
    specialisation: Id<Specialisation>,
) -> Option<String> {
    let &Specialisation {
        function, number, ..
    } = facts.spaces.specialisation(specialisation);
    let (family, name) = (
        module.functions[function].family,
        module.function_name(function),
    );
    if let Some(short) = short_name(*input, family) {
        return Some(short);
    }
    let position = module.families[family]
        .functions
        .iter()
        .position(|&other| other == function)
        .filter(|_| names.is_split[family]);
    match position {
        Some(position) => Some(format!(
            "{}overload{position}x{number}_{name}",
            spelling.prefix
        )),
        // The name of an overload is mangled, and so cannot be one of the C library's.
        None if plan.is_exported[family] && !module.families[family].is_overloadable => {
            Some(format!("{}exported{number}_{name}", spelling.prefix))
        }
        // An overload of a built-in keeps its name, by which the driver finds it.
        None => (number > 0 && !is_builtin_function(name))
            .then(|| format!("{}instance{number}_{name}", spelling.prefix)),
    }
}

/// What goes before a helper's own specifiers.
pub fn added_specifiers(
    Lowering { input, plan, .. }: &Lowering<'_>,
    function: Id<Function>,
) -> String {
    let (family, mut added) = (input.module.family_of(function), String::new());
    let needs = &plan.signatures.needs[input.module.functions[function].family];
    if plan.is_inlined[input.module.functions[function].family] {
        added += "__attribute__((always_inline)) ";
    }
    let mut own = input
        .module
        .prototype(function)
        .into_iter()
        .flat_map(|it| &it.parameters);
    let takes_sampler = needs
        .iter()
        .any(|hidden| matches!(hidden, Hidden::Sampler(_)))
        || own.any(|&ty| input.module.types.kind(ty) == TypeKind::Sampler);
    // rusticl aborts on a sampler parameter of a function that others could link to. On PoCL, `static` does harm.
    if !family.is_kernel
        && !family.has_linkage
        && !input.environment.device.shares_local_variables
        && takes_sampler
    {
        added = format!("{added}{} ", internal(input.options.version()));
    }
    added
}

/// The text for the start and the end of a list. If `is_empty`, the start is all of it.
fn additions(
    lowering: &Lowering<'_>,
    id: Id<Family>,
    is_empty: bool,
    spell: impl Fn(Hidden) -> String,
) -> (String, String) {
    let family = &lowering.input.module.families[id];
    let (first, last) = (
        (family.is_kernel && lowering.plan.signatures.has_struct).then(|| spell(Hidden::Struct)),
        trailing(family, &lowering.plan.signatures.needs[id]).map(&spell),
    );
    match is_empty {
        true => (
            first.into_iter().chain(last).collect::<Vec<_>>().join(", "),
            String::new(),
        ),
        false => (
            first.map(|first| first + ", ").unwrap_or_default(),
            last.map(|text| format!(", {text}")).collect(),
        ),
    }
}

pub fn add_parameters(
    lowering: &Lowering<'_>,
    function: Id<Function>,
    list: &Parameters,
    edits: &mut Edits,
) {
    let &Lowering {
        input: Input { module, .. },
        plan,
        spelling,
        ..
    } = lowering;
    let (family, close) = (
        module.functions[function].family,
        module.text.partner(list.open),
    );
    if !plan.signatures.is_changed(module, family) {
        return;
    }
    let declare = |hidden| match hidden {
        Hidden::Regions if module.families[family].is_kernel => region_parameters(&spelling.prefix),
        _ => spelling.parameter(
            hidden,
            module.families[family].is_kernel,
            plan.signatures.qualifiers(family, hidden, spelling.slots),
        ),
    };
    let (first, last) = additions(lowering, family, list.declarators.is_empty(), declare);
    edits.replace(
        Span::new(
            list.open,
            if list.declarators.is_empty() {
                close
            } else {
                list.open + 1
            },
        ),
        format!("({first}"),
    );
    edits.insert_before(close, last);
}

/// Gives a call of the source's `family` its specialisation and its hidden arguments.
pub fn call(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    id: ExprId,
    family: Id<Family>,
    changes: &mut Changes,
) -> Result<()> {
    let &Lowering {
        input: Input { module, facts, .. },
        plan,
        spelling,
        ref names,
        ..
    } = lowering;
    let ExprKind::Call {
        callee,
        arguments,
        mut function,
    } = module[id].kind
    else {
        return Ok(());
    };
    if function.is_none() && names.is_split[family] {
        let argument = |&value: &ExprId| Argument {
            value,
            space: facts.spaces.of_target(module, scope.specialisation, value),
        };
        function = resolve(
            module,
            family,
            &module.lists[arguments]
                .iter()
                .map(argument)
                .collect::<Vec<_>>(),
        );
        let name = module.family_name(family);
        function.ok_or_else(|| {
            module.fault(
                id,
                format!(
                    "cannot tell which overload of `{name}` this calls; cast its arguments to the parameters' types"
                ),
            )
        })?;
    }
    if let Some(name) = function.and_then(|function| {
        new_name(
            lowering,
            facts.spaces.callee(scope.specialisation, id, function),
        )
    }) {
        changes.replace(id, module[module.inner(callee)].span, name);
    }
    if plan.signatures.is_changed(module, family) {
        let (caller, is_kernel) = (
            module.caller(id).map(|caller| &module.families[caller]),
            module.families[family].is_kernel,
        );
        let (first, last) =
            additions(
                lowering,
                family,
                arguments.ids().len() == 0,
                |hidden| match hidden {
                    Hidden::Regions if is_kernel => region_arguments(&spelling.prefix),
                    Hidden::Caller => super::bounds::caller_argument(lowering, id),
                    // The table tells of the caller's arguments, and not of this kernel's.
                    Hidden::Extents if is_kernel => "0".to_owned(),
                    _ => spelling.argument(hidden, caller, is_kernel),
                },
            );
        let (open, close): (At, At) = (module[callee].span.end, module[id].span.end - 1);
        changes.replace(id, Span::of(open), format!("({first}"));
        changes.replace(id, Span::of(close), format!("{last})"));
    }
    Ok(())
}
