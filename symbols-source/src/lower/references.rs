//! The text that stands for each use of a symbol or a lifted table.
//!
//! | Storage | Source | Becomes |
//! |---|---|---|
//! | member | `N` | `symbols->N` |
//! | by value | `N`, `TAPS` | `value`, `(&value)->value` |
//! | the source's | `cells` | `(*(__global cells_type *)(variables + 16))` |
//! | own buffer | `BIG` | `(*data)` |
//! | slice or bound buffer | `INPUT` | `data` |
//! | ragged | `ROWS[r]` | `row(data, (r))` |
//! | per group or item | `WORK` | `data[group()]` |
//! | the same, sized at run time | `WORK` | `(data + group() * length)` |
//! | interleaved | `WORK[i]` | `((T *)data + item())[items() * (i)]` |

use super::Lowering;
use super::changes::Changes;
use super::types::TypePrinter;
use crate::interface::catalog::Storage;
use crate::interface::launch::Hidden;
use crate::layout::Type;
use crate::plan::{Form, Reference, is_aggregate};
use crate::syntax::{Exporter, ExprKind, Length, Module, Span, TypeKind, Value};

pub fn lower(lowering: &Lowering<'_>, reference: &Reference<'_>, changes: &mut Changes) {
    let module = lowering.input.module;
    let spelling = lowering.spelling;
    let name = reference.used.name;
    let span = module[name].span;
    let (Some(slot), Some(hidden)) = (reference.slot, reference.hidden(spelling.slots)) else {
        if let Form::Literal(value) = reference.form {
            let ty = Exporter::describe(module, module[name].ty);
            changes.replace(name, span, format!("(({ty}){})", literal(value)));
        }
        return;
    };
    let declared = &spelling.slots[slot];
    let base = argument(lowering, reference, hidden);
    if let Hidden::Length(_) = hidden
        && let Some(call) = reference.used.access.length_call
    {
        return changes.replace(call, module[call].span, format!("((size_t){base})"));
    }
    let text = match (reference.form, module[name].kind) {
        (Form::Value, _) if is_aggregate(&declared.ty) => format!("({base})->value"),
        (Form::Value, _) => base,
        (Form::Table, _) => format!("{base}->value"),
        (_, ExprKind::Variable(variable, declarator)) => {
            let offset_bytes =
                lowering.plan.placement.homes[variable].map_or(0, |it| it.offset_bytes);
            let ty = spelling.variable_type(module, declarator);
            let is_record = module.types.record(module[name].ty).is_some();
            let avoids_cast = is_record && lowering.device().misreads_cast_pointers;
            let integer = if avoids_cast { "(uintptr_t)" } else { "" };
            format!("(*(__global {ty} *)({integer}{base} + {offset_bytes}))")
        }
        (Form::Interleaved, _) => {
            return interleaved(lowering, reference, &declared.ty, &base, changes);
        }
        _ if declared.storage == Storage::Ragged => {
            return ragged(lowering, reference, slot, &base, changes);
        }
        _ => rust_symbol(lowering, reference, slot, base),
    };
    changes.replace(name, span, text);
}

/// A hidden parameter, as the function that has the reference names it.
fn argument(lowering: &Lowering<'_>, reference: &Reference<'_>, hidden: Hidden) -> String {
    let families = &lowering.input.module.families;
    let caller = reference.caller.map(|id| &families[id]);
    lowering.spelling.argument(hidden, caller, false)
}

/// The text for a slot of Rust's that is reached through the hidden pointer `base`.
fn rust_symbol(
    lowering: &Lowering<'_>,
    reference: &Reference<'_>,
    slot: usize,
    base: String,
) -> String {
    let spelling = lowering.spelling;
    let prefix = &spelling.prefix;
    let declared = &spelling.slots[slot];
    let is_sized_at_run_time = matches!(declared.ty, Type::Array(_, None));
    let part_of = |owner: &str| {
        let pointer = spelling.pointer_type(slot);
        let length = argument(lowering, reference, Hidden::Length(slot));
        format!("(({pointer}){base} + {prefix}{owner}() * {length})")
    };
    match declared.storage {
        Storage::Member(_) => format!("{base}->{}", spelling.member(slot)),
        Storage::Own => format!("(*{base})"),
        Storage::PerGroup if is_sized_at_run_time => part_of("group"),
        Storage::PerItem if is_sized_at_run_time => part_of("item"),
        Storage::PerGroup => format!("{base}[{prefix}group()]"),
        Storage::PerItem => {
            let ty = spelling.hidden("type", slot);
            format!("((__global {ty} *){base})[{prefix}item()]")
        }
        _ => base,
    }
}

/// A copy or a literal is of a plain type, which an overload could tell from the variable's own.
pub fn restore_variety(
    module: &Module,
    reference: &Reference<'_>,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let read = reference.used.access.whole;
    let types = &module.types;
    if matches!(reference.form, Form::Literal(_) | Form::Value | Form::Table)
        && types.get(module[read].ty).variety.is_some()
    {
        changes.wrap(
            read,
            module[read].span,
            format!("(({})", printer.name(types.bare(module[read].ty), &[])),
            ")".to_owned(),
        );
    }
}

/// An array whose length is set at run time becomes a pointer to its first element, which is its address already.
pub fn take_address(
    module: &Module,
    reference: &Reference<'_>,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let array = module.outer(reference.used.access.whole);
    if let Some(address) = module[array].parent
        && matches!(module[address].kind, ExprKind::AddressOf(_))
        && matches!(
            module[reference.used.name].kind,
            ExprKind::Slot(_) | ExprKind::State { .. }
        )
        && matches!(
            module.types.kind(module[array].ty),
            TypeKind::Array(_, Length::Missing)
        )
    {
        // rusticl ends the process on an array of no length.
        let pointer = printer.name(module[address].ty, &[]);
        let cast = format!("(({})", pointer.replacen("[]", "[1]", 1));
        changes.keep_only(address, module[address].span, module[array].span, cast, ")");
    }
}

fn literal(value: Value) -> String {
    match value {
        Value::Integer(value, _) => format!("{:#x}UL", value as u64),
        Value::Float(value) if value.is_finite() => format!("{value:e}f"),
        Value::Double(value) if value.is_finite() => format!("{value:e}"),
        Value::Float(..0.0) | Value::Double(..0.0) => "-INFINITY".to_owned(),
        Value::Float(_) | Value::Double(_) => "INFINITY".to_owned(),
    }
}

/// Turns the first subscript of a ragged array into a call that finds the row, or its length if that is what is asked for.
fn ragged(
    lowering: &Lowering<'_>,
    reference: &Reference<'_>,
    slot: usize,
    base: &str,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let access = &reference.used.access;
    let Some(&row) = access.subscripts.first() else {
        return;
    };
    let is_whole_row = access.subscripts.len() == 1 && access.whole == module.outer(row);
    let function = match access.length_call {
        Some(call) if is_whole_row => {
            // The word `symbol_len` goes, and its parentheses stay.
            changes.replace(call, Span::of(module[call].span.start), String::new());
            format!("{}rowlength", lowering.spelling.prefix)
        }
        _ => lowering.spelling.hidden("row", slot),
    };
    if let ExprKind::Index { index, .. } = module[row].kind {
        let before = format!("{function}({base}, (");
        changes.keep_only(row, module[row].span, module[index].span, before, "))");
    }
}

/// Joins all the subscripts of an interleaved array into one. The indices stay in place, and what is between them is replaced.
fn interleaved(
    lowering: &Lowering<'_>,
    reference: &Reference<'_>,
    mut ty: &Type,
    base: &str,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let element = lowering.spelling.declare(ty.innermost(), "*");
    let mut text = format!("((__global {element}){base} + {prefix}item())[{prefix}items() * ((");
    let mut start = module[reference.used.name].span.start;
    let mut last = reference.used.name;
    for &subscript in &reference.used.access.subscripts {
        let (Type::Array(row, _), ExprKind::Index { index, .. }) = (ty, module[subscript].kind)
        else {
            break;
        };
        changes.replace(subscript, Span::new(start, module[index].span.start), text);
        let stride = row
            .size_bytes()
            .zip(row.innermost().size_bytes())
            .map_or(1, |(row, element)| row / element);
        text = format!(") * (size_t){stride} + (");
        start = module[index].span.end;
        last = subscript;
        ty = row;
    }
    changes.replace(last, Span::of(start), "))]".to_owned());
}
