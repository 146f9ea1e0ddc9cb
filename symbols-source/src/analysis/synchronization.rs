//! Which functions may wait for other work-items, or publish to them.
//!
//! Only what is known not to do so is let off: the source's own functions, the built-ins that touch no shared state,
//! the specification's macros, and memory that is neither `volatile` nor of a type that only the driver knows.

use super::CallGraph;
use crate::builtins::{Reach, is_standard_macro};
use crate::syntax::{ExprKind, Family, Module, Table};

pub fn synchronizing(module: &Module, graph: &CallGraph) -> Table<Family, bool> {
    let mut marked = module.families.map(|_, family| {
        family
            .functions
            .iter()
            .any(|&id| module.functions[id].body.is_none())
    });
    for (id, expression) in module
        .expressions
        .iter()
        .filter(|(_, expression)| !expression.context.is_unevaluated)
    {
        let is_harmless = match expression.kind {
            ExprKind::Driver(name) => match module.builtins.get(&name) {
                Some(builtin) => matches!(builtin.reach, Reach::Uniform | Reach::Varying),
                None => is_standard_macro(module.spelling(name)),
            },
            ExprKind::Opaque(_) => false,
            ExprKind::Call {
                callee,
                function: None,
                ..
            } => {
                module.driver_name(callee).is_some()
                    || module.family(callee).is_some_and(|family| {
                        !crate::builtins::is_builtin_function(module.family_name(family))
                    })
            }
            _ => {
                !expression.is_lvalue
                    || !(module.types.qualifiers(expression.ty).is_volatile
                        || module.types.is_unknown(expression.ty))
            }
        };
        if let Some(caller) = module.caller(id).filter(|_| !is_harmless) {
            marked[caller] = true;
        }
    }
    graph.above(&marked)
}
