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
use super::expressions::Changes;
use super::types::TypePrinter;
use crate::interface::catalog::Storage;
use crate::interface::launch::Hidden;
use crate::layout::Type;
use crate::plan::{Form, Reference, is_aggregate};
use crate::syntax::{Exporter, ExprId, ExprKind, Length, Module, Span, TypeKind, Value};

pub fn lower(lowering: &Lowering<'_>, reference: &Reference<'_>, changes: &mut Changes) {
    let &Lowering {
        input,
        plan,
        spelling,
        ..
    } = lowering;
    let (module, name, access) = (input.module, reference.used.name, &reference.used.access);
    let span = module[name].span;
    let (Some(slot), Some(hidden)) = (reference.slot, reference.hidden(spelling.slots)) else {
        if let Form::Literal(value) = reference.form {
            changes.replace(
                name,
                span,
                format!(
                    "(({}){})",
                    Exporter::describe(module, module[name].ty),
                    literal(value)
                ),
            );
        }
        return;
    };
    let (prefix, declared) = (&spelling.prefix, &spelling.slots[slot]);
    let base = spelling.argument(
        hidden,
        reference.caller.map(|caller| &module.families[caller]),
        false,
    );
    let text = match (
        reference.form,
        module[name].kind,
        &declared.storage,
        access.length_call,
    ) {
        (.., Some(call)) if matches!(hidden, Hidden::Length(_)) => {
            return changes.replace(call, module[call].span, format!("((size_t){base})"));
        }
        (Form::Value, ..) if is_aggregate(&declared.ty) => format!("({base})->value"),
        (Form::Table, ..) => format!("{base}->value"),
        (Form::Value, ..) => base,
        (_, ExprKind::Variable(variable, declarator), ..) => {
            let offset_bytes = plan.placement.homes[variable].map_or(0, |home| home.offset_bytes);
            let avoids_cast = input.environment.device.misreads_cast_pointers
                && module.types.record(module[name].ty).is_some();
            let integer = if avoids_cast { "(uintptr_t)" } else { "" };
            format!(
                "(*(__global {} *)({integer}{base} + {offset_bytes}))",
                spelling.variable_type(module, declarator)
            )
        }
        (Form::Interleaved, ..) => {
            return interleaved(lowering, reference, &declared.ty, &base, changes);
        }
        (.., Storage::Ragged, length_call) => {
            let &[row, ref inner @ ..] = &access.subscripts[..] else {
                return;
            };
            let function = match length_call
                .filter(|_| inner.is_empty() && access.whole == module.outer(row))
            {
                Some(call) => {
                    changes.replace(call, Span::of(module[call].span.start), String::new());
                    format!("{prefix}rowlength")
                }
                None => spelling.hidden("row", slot),
            };
            return around_index(
                lowering,
                row,
                format!("{function}({base}, ("),
                "))",
                changes,
            );
        }
        (.., Storage::Member(_), _) => format!("{base}->{}", spelling.member(slot)),
        (.., Storage::Own, _) => format!("(*{base})"),
        (.., storage, _)
            if storage.is_per_launch() && matches!(declared.ty, Type::Array(_, None)) =>
        {
            let (caller, owner) = (
                reference.caller.map(|id| &module.families[id]),
                if *storage == Storage::PerGroup {
                    "group"
                } else {
                    "item"
                },
            );
            let length = spelling.argument(Hidden::Length(slot), caller, false);
            format!(
                "(({}){base} + {prefix}{owner}() * {length})",
                spelling.pointer_type(slot)
            )
        }
        (.., Storage::PerGroup, _) => format!("{base}[{prefix}group()]"),
        (.., Storage::PerItem, _) => format!(
            "((__global {} *){base})[{prefix}item()]",
            spelling.hidden("type", slot)
        ),
        _ => base,
    };
    changes.replace(name, span, text);
}

/// A copy or a literal is of a plain type, which an overload could tell from the variable's own.
pub fn restore_variety(
    module: &Module,
    reference: &Reference<'_>,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let (read, types) = (reference.used.access.whole, &module.types);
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
    if let Some(address) = module[array]
        .parent
        .filter(|&id| matches!(module[id].kind, ExprKind::AddressOf(_)))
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
        let cast = format!(
            "(({})",
            printer
                .name(module[address].ty, &[])
                .replacen("[]", "[1]", 1)
        );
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

/// Replaces all of a subscript but its index.
fn around_index(
    lowering: &Lowering<'_>,
    subscript: ExprId,
    before: String,
    after: &str,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let ExprKind::Index { index, .. } = module[subscript].kind else {
        return;
    };
    changes.keep_only(
        subscript,
        module[subscript].span,
        module[index].span,
        before,
        after,
    );
}

fn interleaved(
    lowering: &Lowering<'_>,
    reference: &Reference<'_>,
    mut ty: &Type,
    base: &str,
    changes: &mut Changes,
) {
    let (module, prefix) = (lowering.input.module, &lowering.spelling.prefix);
    let element = lowering.spelling.declare(ty.innermost(), "*");
    let mut text = format!("((__global {element}){base} + {prefix}item())[{prefix}items() * ((");
    let (mut start, mut last) = (module[reference.used.name].span.start, reference.used.name);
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
        (text, start, last, ty) = (
            format!(") * (size_t){stride} + ("),
            module[index].span.end,
            subscript,
            row,
        );
    }
    changes.replace(last, Span::of(start), "))]".to_owned());
}
