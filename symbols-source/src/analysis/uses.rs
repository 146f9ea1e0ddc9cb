//! Finds each use of a Rust symbol or of a static variable, and checks it.

use super::access::{Access, Effect};
use crate::interface::catalog::{Catalog, Storage};
use crate::syntax::{Class, Exporter, ExprId, ExprKind, Id, Length, Module, TypeKind, Variable};
use crate::text::diagnostic::Fault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    /// One of the catalog's slots.
    Slot(usize),
    Variable(Id<Variable>),
}

pub struct Use {
    pub object: Object,
    pub name: ExprId,
    pub access: Access,
}

/// In the order of the source. An element that is selected at run time is a use of each that it could be.
pub fn uses(module: &Module, catalog: &Catalog, faults: &mut Vec<Fault>) -> Vec<Use> {
    let mut uses = Vec::new();
    for (name, expression) in module.expressions.iter() {
        let object = match expression.kind {
            ExprKind::Slot(slot) => Object::Slot(slot),
            ExprKind::Variable(variable, _) if module.variables[variable].class.is_static() => {
                Object::Variable(variable)
            }
            _ => {
                faults.extend(
                    misuse(module, catalog, name).map(|message| module.fault(name, message)),
                );
                continue;
            }
        };
        let mut used = Use {
            object,
            name,
            access: Access::of(module, name),
        };
        let is_unsized = matches!(
            module.types.kind(module[used.access.whole].ty),
            TypeKind::Array(_, Length::Missing)
        );
        if matches!(object, Object::Slot(_))
            && is_unsized
            && used.access.length_call.is_some()
            && !expression.context.is_unevaluated
        {
            used.access.effect = Effect::Read;
        }
        faults.extend(
            mistake(module, catalog, &used, is_unsized).map(|message| module.fault(name, message)),
        );
        if let (Object::Slot(first), Some(selection)) = (object, module.selections.get(&name)) {
            let element = |slot| Use {
                object: Object::Slot(slot),
                name,
                access: used.access.clone(),
            };
            uses.extend((first..first + selection.count).map(element));
        } else {
            uses.push(used);
        }
    }
    uses
}

/// What is wrong with an expression that is no use of an object.
fn misuse(module: &Module, catalog: &Catalog, id: ExprId) -> Option<String> {
    match module[id].kind {
        ExprKind::State { slot, name_bytes } => {
            let above = module[module.outer(id)]
                .parent
                .map(|parent| module[parent].kind);
            let (name, path) = catalog.slots[slot].name.split_at(name_bytes.into());
            if path.starts_with('[') {
                return (!matches!(above, Some(ExprKind::Slot(_) | ExprKind::Length(_)))).then(|| {
                    format!("the elements of `{name}` are stored apart, so it has no value or address of its own; use one, as `{name}[i]`")
                });
            }
            (!matches!(above, Some(ExprKind::State { .. } | ExprKind::Slot(_)))).then(|| {
                format!(
                    "`{name}` is program state, whose fields are stored apart, so it has no value or address of its \
                     own; use a field, such as `{name}.{}`",
                    path.split('.').nth(1).unwrap_or_default()
                )
            })
        }
        ExprKind::Length(operand) => {
            let (types, ty) = (&module.types, module[operand].ty);
            let is_state = matches!(module[module.inner(operand)].kind, ExprKind::State { .. });
            let advice = if types.is_pointer(ty) {
                "; a pointer has no length"
            } else {
                ""
            };
            (!types.is_array(ty) && !is_state).then(|| {
                let (text, ty) = (module.text.spell(module[operand].span), Exporter::describe(module, ty));
                format!("`symbol_len` takes an array or buffer symbol, or a row of one, but `{text}` is `{ty}`{advice}")
            })
        }
        ExprKind::Driver(name) if module.spelling(name) == "symbol_len" => module[id]
            .parent
            .map(|_| "`symbol_len` takes one array or buffer symbol, or a row of one".to_owned()),
        _ => None,
    }
}

fn mistake(
    module: &Module,
    catalog: &Catalog,
    Use { object, access, .. }: &Use,
    is_unsized: bool,
) -> Option<String> {
    let (text, is_constant, storage) = match *object {
        Object::Slot(slot) => (
            catalog.slots[slot].name.as_str(),
            catalog.slots[slot].is_constant,
            Some(&catalog.slots[slot].storage),
        ),
        Object::Variable(id) => (
            module.variable_name(id),
            module.variables[id].class == Class::Constant,
            None,
        ),
    };
    let is_measured = module[access.whole]
        .parent
        .is_some_and(|parent| matches!(module[parent].kind, ExprKind::Query { .. }));
    match (access.effect, *object) {
        _ if access.length_call.is_some() => None,
        _ if storage == Some(&Storage::Ragged) && access.subscripts.is_empty() => Some(format!(
            "`{text}` has rows of different lengths; name one, as `{text}[row]`"
        )),
        (_, Object::Slot(_)) if is_unsized && is_measured => Some(format!(
            "the size of `{text}` is only known at run time; use `symbol_len`, which counts elements"
        )),
        (Effect::Write, _) if is_constant => Some(format!(
            "cannot write to `{text}`: it is a `constant` device symbol, which only the host can set"
        )),
        (Effect::Write, Object::Variable(id)) if module.variables[id].class.is_table() => Some(
            format!("cannot write to `{text}`: it is a `constant` table"),
        ),
        _ => None,
    }
}
