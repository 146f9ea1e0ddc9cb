//! Finds each use of a Rust symbol or of a static variable, and checks it.

use super::access::{Access, Effect};
use super::parent_kind;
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
    /// The expression that names the object.
    pub name: ExprId,
    pub access: Access,
}

/// Lists the uses in the order of the source. An element that is selected at run time is a use of each that it could be.
pub fn uses(module: &Module, catalog: &Catalog, faults: &mut Vec<Fault>) -> Vec<Use> {
    let mut uses = Vec::new();
    for (name, expression) in module.expressions.iter() {
        let object = match expression.kind {
            ExprKind::Slot(slot) => Object::Slot(slot),
            ExprKind::Variable(variable, _) if module.variables[variable].class.is_static() => {
                Object::Variable(variable)
            }
            _ => {
                if let Some(message) = misuse(module, catalog, name) {
                    faults.push(module.fault(name, message));
                }
                continue;
            }
        };
        let mut access = Access::of(module, name);
        // The length of a bound buffer is no constant, so `symbol_len` reads it.
        if matches!(object, Object::Slot(_))
            && is_unsized(module, &access)
            && access.length_call.is_some()
            && !expression.context.is_unevaluated
        {
            access.effect = Effect::Read;
        }
        if let Some(message) = mistake(module, catalog, object, &access) {
            faults.push(module.fault(name, message));
        }
        if let Object::Slot(first) = object
            && let Some(selection) = module.selections.get(&name)
        {
            for slot in first..first + selection.count {
                uses.push(Use {
                    object: Object::Slot(slot),
                    name,
                    access: access.clone(),
                });
            }
        } else {
            uses.push(Use {
                object,
                name,
                access,
            });
        }
    }
    uses
}

fn is_unsized(module: &Module, access: &Access) -> bool {
    let kind = module.types.kind(module[access.whole].ty);
    matches!(kind, TypeKind::Array(_, Length::Missing))
}

/// What is wrong with an expression that is no use of an object.
fn misuse(module: &Module, catalog: &Catalog, id: ExprId) -> Option<String> {
    match module[id].kind {
        ExprKind::State { slot, name_bytes } => {
            let (name, path) = catalog.slots[slot].name.split_at(name_bytes.into());
            misused_state(name, path, parent_kind(module, module.outer(id)))
        }
        ExprKind::Length(operand) => misused_length(module, operand),
        ExprKind::Driver(name)
            if module.spelling(name) == "symbol_len" && module[id].parent.is_some() =>
        {
            Some("`symbol_len` takes one array or buffer symbol, or a row of one".to_owned())
        }
        _ => None,
    }
}

/// The symbol `name` exists only as its parts, so the expression `above` it must select one. `path` leads to one of them.
fn misused_state(name: &str, path: &str, above: Option<ExprKind>) -> Option<String> {
    let is_array = path.starts_with('[');
    match above {
        Some(ExprKind::Slot(_)) => None,
        Some(ExprKind::Length(_)) if is_array => None,
        Some(ExprKind::State { .. }) if !is_array => None,
        _ if is_array => Some(format!(
            "the elements of `{name}` are stored apart, so it has no value or address of its own; use one, as `{name}[i]`"
        )),
        _ => Some(format!(
            "`{name}` is program state, whose fields are stored apart, so it has no value or address of its \
             own; use a field, such as `{name}.{}`",
            path.split('.').nth(1).unwrap_or_default()
        )),
    }
}

/// What is wrong with the operand of `symbol_len`.
fn misused_length(module: &Module, operand: ExprId) -> Option<String> {
    let ty = module[operand].ty;
    let is_state = matches!(module[module.inner(operand)].kind, ExprKind::State { .. });
    if module.types.is_array(ty) || is_state {
        return None;
    }
    let advice = if module.types.is_pointer(ty) {
        "; a pointer has no length"
    } else {
        ""
    };
    let text = module.text.spell(module[operand].span);
    let ty = Exporter::describe(module, ty);
    Some(format!(
        "`symbol_len` takes an array or buffer symbol, or a row of one, but `{text}` is `{ty}`{advice}"
    ))
}

/// What is wrong with a use of an object.
fn mistake(module: &Module, catalog: &Catalog, object: Object, access: &Access) -> Option<String> {
    let text = match object {
        Object::Slot(slot) => catalog.slots[slot].name.as_str(),
        Object::Variable(id) => module.variable_name(id),
    };
    let is_constant = match object {
        Object::Slot(slot) => catalog.slots[slot].is_constant,
        Object::Variable(id) => module.variables[id].class == Class::Constant,
    };
    let is_ragged =
        matches!(object, Object::Slot(slot) if catalog.slots[slot].storage == Storage::Ragged);
    let is_measured = matches!(
        parent_kind(module, access.whole),
        Some(ExprKind::Query { .. })
    );
    match (access.effect, object) {
        _ if access.length_call.is_some() => None,
        _ if is_ragged && access.subscripts.is_empty() => Some(format!(
            "`{text}` has rows of different lengths; name one, as `{text}[row]`"
        )),
        (_, Object::Slot(_)) if is_measured && is_unsized(module, access) => Some(format!(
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
