//! When an expression is evaluated: as the kernel runs, or by the compiler.

use crate::check::evaluate;
use crate::syntax::{ExprId, ExprKind, Module};

/// Whether an expression is in a function, and is no operand of `sizeof` or the like.
pub fn is_evaluated(module: &Module, id: ExprId) -> bool {
    let context = &module[id].context;
    context.function.is_some() && !context.is_unevaluated
}

/// Whether an expression may stand where only a constant can. The address of a variable is not one here.
pub fn is_constant(module: &Module, id: ExprId) -> bool {
    let names_object = |inner: ExprId| {
        !module[inner].context.is_unevaluated
            && match module[inner].kind {
                ExprKind::Variable(variable, _) => module.variables[variable].value.is_none(),
                ExprKind::Slot(_) | ExprKind::State { .. } | ExprKind::CompoundLiteral(..) => true,
                ExprKind::Call { .. } => evaluate(module, inner).is_none(),
                _ => false,
            }
    };
    !module.subtree(id).ids().any(names_object)
}
