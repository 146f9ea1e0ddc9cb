//! What an expression does to the object that it names.
//!
//! The name is followed up through subscripts, members and parentheses to the whole lvalue, and the operator above
//! that decides. Only the operators that are known to read count as reading.

use crate::syntax::{ExprId, ExprKind, Module, Table, TypeKind, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The operand of `sizeof` or the like.
    None,
    Read,
    /// An assignment, `++` or `--`.
    Write,
    /// A pointer to it is made, and anything may happen through that.
    Escape,
}

#[derive(Clone)]
pub struct Access {
    /// The whole lvalue.
    pub whole: ExprId,
    /// Each [`ExprKind::Index`] on the way, innermost first.
    pub subscripts: Vec<ExprId>,
    pub effect: Effect,
    /// The call of `symbol_len` whose operand it is.
    pub length_call: Option<ExprId>,
}

impl Access {
    pub fn of(module: &Module, name: ExprId) -> Self {
        let (mut whole, mut subscripts) = (name, Vec::new());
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

/// The arguments of a call of one of C's functions on bytes, such as `memcpy`, each without its casts between pointers.
pub fn bytes_call(module: &Module, call: ExprId, names: &[&str]) -> Option<[ExprId; 3]> {
    let ExprKind::Call {
        callee, arguments, ..
    } = module[call].kind
    else {
        return None;
    };
    let own = module
        .family(callee)
        .map(|family| module.families[family].name);
    let name = module.spelling(own.or(module.driver_name(callee))?);
    // The linker and the compiler put prefixes of their own in front.
    let plain = name
        .strip_prefix("__")
        .and_then(|rest| rest.rsplit('_').next())
        .unwrap_or(name);
    let arguments: [ExprId; 3] = module.lists[arguments].try_into().ok()?;
    let without_casts = |mut id: ExprId| {
        while let ExprKind::Paren(inner) | ExprKind::Cast(_, inner) = module[id].kind
            && module.types.target(module[inner].ty).is_some()
        {
            id = inner;
        }
        id
    };
    names.contains(&plain).then(|| arguments.map(without_casts))
}

fn effect(module: &Module, whole: ExprId) -> Effect {
    use ExprKind::*;
    let (types, ty) = (&module.types, module[whole].ty);
    match module[whole].parent.map(|parent| module[parent].kind) {
        Some(Length(_)) => Effect::None,
        Some(Assign(_, target, _) | Step(target)) if target == whole => Effect::Write,
        _ if types.is_array(ty) || types.is_unknown(ty) => Effect::Escape,
        Some(Call { callee, .. }) if module.may_be_macro(callee) => Effect::Escape,
        None
        | Some(
            Unary(..)
            | Deref(_)
            | Binary(..)
            | Assign(..)
            | Comma(..)
            | Conditional { .. }
            | Call { .. },
        ) => Effect::Read,
        Some(Index { .. } | Member { .. } | Cast(..) | VectorLiteral(_) | Statements(_)) => {
            Effect::Read
        }
        Some(Opaque(_)) if types.is_pointer(ty) && is_register_input(module, whole) => Effect::Read,
        Some(_) => Effect::Escape,
    }
}

/// Whether an operand of `asm` is written `"l"(operand)`, which only puts its value into a register.
fn is_register_input(module: &Module, operand: ExprId) -> bool {
    let constraint = module[operand].span.start.checked_sub(2);
    constraint.is_some_and(|at| matches!(module.text.spelling(at), "\"l\"" | "\"r\""))
}
