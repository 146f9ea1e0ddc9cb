//! The edits to the expressions of one item.

use super::changes::Changes;
use super::types::TypePrinter;
use super::{
    Edition, Lowering, Scope, aliasing, borders, bounds, caches, calls, cleared_pointers,
    conversions, disguises, faults, functions, hosts, maxima, nulls, positions, printing,
    private_alignment, references, selections, template, threads, workarounds,
};
use crate::analysis::Access;
use crate::check::is_null;
use crate::layout::Space;
use crate::output::emit::Edits;
use crate::plan::{Input, Reference};
use crate::syntax::{
    Declaration, ExprId, ExprKind, Id, Item, Length, Site, Span, Target, TypeKind, Types,
};
use crate::text::diagnostic::{Fault, Result};
use crate::text::literal::quote;
use crate::text::names::{Name, n};

/// Of two changes to one expression, the one that is made later here goes around the other.
pub fn lower(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    errors: &mut Vec<Fault>,
) -> Edits {
    let module = lowering.input.module;
    let item = scope.item;
    let mut changes = Changes::default();
    let uses = references_in(lowering, item);
    let plain_uses = || {
        uses.iter()
            .filter(|it| !selections::is_selection(module, it))
    };
    for reference in plain_uses() {
        references::lower(lowering, reference, &mut changes);
    }
    aliasing::lower(lowering, scope, &mut changes);
    bounds::expressions(lowering, scope, printer, &mut changes);
    for reference in plain_uses() {
        references::restore_variety(module, reference, printer, &mut changes);
        references::take_address(module, reference, printer, &mut changes);
    }
    for id in item.expressions.ids() {
        errors.extend(expression(lowering, scope, id, &mut changes).err());
        threads::expression(lowering, id, &mut changes);
        borders::expression(lowering, id, &mut changes);
        caches::expression(lowering, scope, id, &mut changes);
        positions::expression(lowering, id, &mut changes);
        maxima::expression(lowering, id, printer, &mut changes);
        private_alignment::expression(lowering, scope, id, &mut changes);
        cleared_pointers::expression(lowering, scope, id, &mut changes);
        errors.extend(nulls::expression(lowering, scope, id, &mut changes).err());
        workarounds::expression(lowering, id, &mut changes);
        printing::supply_result(lowering, id, &mut changes);
        calls::copy_struct(lowering, scope, id, printer, &mut changes);
        disguises::arguments(lowering, scope, id, printer, &mut changes);
    }
    calls::hide_results(lowering, scope, printer, &mut changes);
    faults::expressions(lowering, scope, printer, &mut changes);
    for group in selections::groups(module, uses) {
        selections::lower(lowering, group, &mut changes);
    }
    if lowering.edition == Edition::Template {
        template::choices(lowering, item, printer, &mut changes);
        template::guard_divisors(lowering, item, printer, &mut changes);
    }
    conversions::expressions(lowering, scope, printer, &mut changes);
    printing::redirect_formats(lowering, item, &mut changes);
    bounds::end_conditions(lowering, scope, &mut changes);

    let mut edits = Edits::default();
    hosts::replace_mentions(lowering, item, &mut edits);
    changes.apply(module, &mut edits);
    edits
}

/// The uses of symbols and lifted tables in an item.
fn references_in<'a>(lowering: &Lowering<'a>, item: &Item) -> &'a [Reference<'a>] {
    let all = &lowering.plan.references;
    let rest = &all[all.partition_point(|it| it.used.name < item.expressions.start)..];
    &rest[..rest.partition_point(|it| item.expressions.contains(it.used.name))]
}

/// Makes the changes that follow from an expression's own kind.
#[inline]
fn expression(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    id: ExprId,
    changes: &mut Changes,
) -> Result<()> {
    let Input { module, facts, .. } = lowering.input;
    let plan = lowering.plan;
    let span = module[id].span;
    // Where the driver sees other types than the user wrote, it must not be the one to compare them. NVIDIA's, which has
    // generic pointers in every language, even takes `int` in `_Generic` for another type than that of `1`.
    let is_unreliable = module.language.driver_space != module.language.default_space;
    let changes_types = plan.lifting.moves || facts.spaces.infers || is_unreliable;
    match module[id].kind {
        ExprKind::Call { callee, .. } => {
            if let Some(family) = module.family(callee) {
                functions::call(lowering, scope, id, family, changes)?;
            } else if let Some(print) = plan.printing.prints.get(&id) {
                printing::lower(lowering, id, print, changes);
            }
        }
        ExprKind::String | ExprKind::FunctionName(_) => text(lowering, scope, id, changes),
        ExprKind::Length(array) => length(lowering, id, array, changes),
        ExprKind::Choice {
            chosen: Some(chosen),
            ..
        } if changes_types => changes.keep_only(id, span, module[chosen].span, "(".to_owned(), ")"),
        ExprKind::Choice { .. }
            if plan.lifting.moves && names_pointer_type(lowering, scope, span) =>
        {
            return Err(module.fault(
                id,
                "cannot tell which branch this selects, and lifting the tables could change it; cast what decides it",
            ));
        }
        ExprKind::Query {
            value: Some(value), ..
        } if changes_types && module[id].ty == Types::INT => {
            changes.replace(id, span, value.to_string())
        }
        ExprKind::Binary(operator, a, b) if facts.spaces.infers && operator.is_comparison() => {
            compare(lowering, scope, id, operator, [a, b], changes)
        }
        _ => {}
    }
    Ok(())
}

fn names_pointer_type(lowering: &Lowering<'_>, scope: Scope<'_>, span: Span) -> bool {
    let module = lowering.input.module;
    let is_type_name =
        |declaration: Id<Declaration>| module.declarations[declaration].site == Site::TypeName;
    module.declarators[scope.item.declarators].iter().any(|it| {
        span.contains(it.span) && is_type_name(it.declaration) && module.types.is_pointer(it.ty)
    })
}

/// Points a lifted string into the tables, and keeps `__func__` what it was in a function that gets another name.
fn text(lowering: &Lowering<'_>, scope: Scope<'_>, id: ExprId, changes: &mut Changes) {
    let module = lowering.input.module;
    let span = module[id].span;
    if let Some(offset_bytes) = lowering.plan.placement.offsets_bytes.get(&Target::Text(id)) {
        let size_bytes = module.types.size_bytes(module[id].ty).unwrap_or(1);
        let tables = lowering.tables_pointer(id);
        let array =
            format!("(*(__global const char (*)[{size_bytes}])({tables} + {offset_bytes}))");
        changes.replace(id, span, array);
    } else if let ExprKind::FunctionName(name) = module[id].kind
        && let Some(specialisation) = scope.specialisation
        && functions::new_name(lowering, specialisation).is_some()
    {
        changes.replace(id, span, quote(module.spelling(name)));
    }
}

/// Writes `symbol_len` of an array whose length is fixed. A length that is set at run time is a use of its symbol.
fn length(lowering: &Lowering<'_>, call: ExprId, array: ExprId, changes: &mut Changes) {
    let module = lowering.input.module;
    let is_symbol = || {
        module.subtree(array).ids().any(|id| {
            matches!(module[id].kind, ExprKind::Slot(_)) && Access::of(module, id).whole == array
        })
    };
    match module.types.kind(module[array].ty) {
        TypeKind::Array(_, Length::Known(length)) => {
            changes.replace(call, module[call].span, format!("((size_t){length})"))
        }
        TypeKind::Array(element, _) if !is_symbol() => {
            let divisor = module.types.size_bytes(element).map_or_else(
                || format!("sizeof({}[0])", module.text.spell(module[array].span)),
                |bytes| bytes.to_string(),
            );
            changes.keep_only(
                call,
                module[call].span,
                module[array].span,
                "(sizeof(".to_owned(),
                &format!(") / {divisor})"),
            );
        }
        _ => {}
    }
}

/// Pointers into different memory are equal only if both are null. Their order is up to the implementation.
fn compare(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    id: ExprId,
    operator: Name,
    operands: [ExprId; 2],
    changes: &mut Changes,
) {
    let Input { module, facts, .. } = lowering.input;
    let space = |operand| {
        let own = facts
            .spaces
            .of_target(module, scope.specialisation, operand)?;
        Some(lowering.plan.lifting.lowered(own))
    };
    let [Some(a), Some(b)] = operands.map(space) else {
        return;
    };
    let is_inside = |outer, inner| outer == Space::Generic && inner != Space::Constant;
    if a == b
        || is_inside(a, b)
        || is_inside(b, a)
        || operands.iter().any(|&operand| is_null(module, operand))
    {
        return;
    }
    let (before, between, after) = match operator {
        n::EQ => ("(!(", ") & !(".to_owned(), "))"),
        n::NE => ("(!!(", ") | !!(".to_owned(), "))"),
        _ => (
            "((uintptr_t)(",
            format!(") {} (uintptr_t)(", module.spelling(operator)),
            "))",
        ),
    };
    changes.replace(id, Span::of(module[operands[0]].span.end), between);
    changes.wrap(id, module[id].span, before.to_owned(), after.to_owned());
}
