//! What an expression does to the object that it names.
//!
//! The name is followed up through subscripts, members and parentheses to the whole lvalue, and the operator above
//! that decides. Only the operators that are known to read count as reading.

use super::parent_kind;
use crate::syntax::{ExprId, ExprKind, Module, Table, TypeKind, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The object is only the operand of `sizeof` or the like.
    None,
    Read,
    /// The object is the target of an assignment, `++` or `--`.
    Write,
    /// A pointer to the object is made, and anything may happen through that.
    Escape,
}

#[derive(Clone)]
pub struct Access {
    /// The whole lvalue.
    pub whole: ExprId,
    /// Each [`ExprKind::Index`] on the way, innermost first.
    pub subscripts: Vec<ExprId>,
    pub effect: Effect,
    /// The call of `symbol_len`, if the lvalue is the operand of one.
    pub length_call: Option<ExprId>,
}

impl Access {
    pub fn of(module: &Module, name: ExprId) -> Self {
        let mut whole = name;
        let mut subscripts = Vec::new();
        while let Some(parent) = module[whole].parent {
            let is_aggregate = matches!(
                module.types.kind(module[whole].ty),
                TypeKind::Array(..) | TypeKind::Vector(..)
            );
            match module[parent].kind {
                ExprKind::Paren(_)
                | ExprKind::Member {
                    is_arrow: false, ..
                } => {}
                ExprKind::Choice { chosen, .. } if chosen == Some(whole) => {}
                ExprKind::Index { base, .. } if base == whole && is_aggregate => {
                    subscripts.push(parent)
                }
                _ => break,
            }
            whole = parent;
        }
        let length_call = module[whole]
            .parent
            .filter(|&parent| matches!(module[parent].kind, ExprKind::Length(_)));
        let effect = if module[name].context.is_unevaluated {
            Effect::None
        } else {
            effect(module, whole)
        };
        Self {
            whole,
            subscripts,
            effect,
            length_call,
        }
    }
}

/// Whether a pointer is made to each variable, or to a part of it.
pub fn addressed(module: &Module) -> Table<Variable, bool> {
    let mut is_addressed: Table<Variable, bool> = module.variables.blank();
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Variable(variable, _) = expression.kind {
            is_addressed[variable] |= Access::of(module, id).effect == Effect::Escape;
        }
    }
    is_addressed
}

/// What the operator above the lvalue `whole` does to it.
fn effect(module: &Module, whole: ExprId) -> Effect {
    use ExprKind::*;
    let types = &module.types;
    let ty = module[whole].ty;
    match parent_kind(module, whole) {
        Some(Length(_)) => Effect::None,
        Some(Assign(_, target, _) | Step(target)) if target == whole => Effect::Write,
        _ if types.is_array(ty) || types.is_unknown(ty) => Effect::Escape,
        Some(Call { callee, .. }) if module.may_be_macro(callee) => Effect::Escape,
        None => Effect::Read,
        Some(
            Unary(..)
            | Deref(_)
            | Binary(..)
            | Assign(..)
            | Comma(..)
            | Conditional { .. }
            | Call { .. }
            | Index { .. }
            | Member { .. }
            | Cast(..)
            | VectorLiteral(_)
            | Statements(_),
        ) => Effect::Read,
        Some(Opaque(_)) if types.is_pointer(ty) && is_register_input(module, whole) => Effect::Read,
        Some(_) => Effect::Escape,
    }
}

/// Whether an operand of `asm` is written `"l"(operand)`, which only puts its value into a register.
fn is_register_input(module: &Module, operand: ExprId) -> bool {
    let constraint = module[operand].span.start.checked_sub(2);
    constraint.is_some_and(|at| matches!(module.text.spelling(at), "\"l\"" | "\"r\""))
}
