//! Which functions may wait for other work-items, or publish to them.
//!
//! Only what is known not to do so is let off: the source's own functions, the built-ins that touch no shared state,
//! the specification's macros, and memory that is neither `volatile` nor of a type that only the driver knows.

use super::CallGraph;
use crate::builtins::{Reach, is_builtin_function, is_standard_macro};
use crate::syntax::{Expr, ExprKind, Family, Module, Table};

pub fn synchronizing(module: &Module, graph: &CallGraph) -> Table<Family, bool> {
    // A function with no body may do anything.
    let mut marked = module.families.map(|_, family| {
        let mut functions = family.functions.iter();
        functions.any(|&id| module.functions[id].body.is_none())
    });
    for (id, expression) in module.expressions.iter() {
        if !expression.context.is_unevaluated
            && !is_harmless(module, expression)
            && let Some(caller) = module.caller(id)
        {
            marked[caller] = true;
        }
    }
    graph.above(&marked)
}

/// Whether an expression, apart from its operands, is known to leave other work-items alone.
fn is_harmless(module: &Module, expression: &Expr) -> bool {
    match expression.kind {
        ExprKind::Driver(name) => match module.builtins.get(&name) {
            Some(builtin) => matches!(builtin.reach, Reach::Uniform | Reach::Varying),
            None => is_standard_macro(module.spelling(name)),
        },
        ExprKind::Opaque(_) => false,
        ExprKind::Call {
            callee,
            function: None,
            ..
        } => match module.family(callee) {
            // The driver may choose a built-in of that name over the source's overloads.
            Some(family) => !is_builtin_function(module.family_name(family)),
            // A name of the driver's is an operand, and is judged as one.
            None => module.driver_name(callee).is_some(),
        },
        _ if expression.is_lvalue => {
            let types = &module.types;
            !types.qualifiers(expression.ty).is_volatile && !types.is_unknown(expression.ty)
        }
        _ => true,
    }
}
