//! Finds the functions that get no checks.

use super::context::Context;
use crate::builtins::is_builtin_function;
use crate::plan::Input;
use crate::syntax::{Declared, ExprKind, Family, Table};

pub fn unchecked_functions(context: Context<'_>) -> Table<Family, bool> {
    let Input { module, facts, .. } = context.input;
    let mut is_unchecked = facts.graph.below(&with_fixed_signatures(context.input));
    // The lock-step pass's functions use only memory of their own. Checks there would put branches beside every barrier,
    // and PoCL 5 ends the process on that.
    for (id, function) in module.functions.iter() {
        is_unchecked[function.family] |= context.is_of_lockstep(id);
    }
    is_unchecked
}

/// The functions that cannot be given hidden parameters, for the reasons that `Signatures` has errors for. They and what
/// they call go unchecked, so that checks never stop a program from building.
fn with_fixed_signatures(Input { module, facts, .. }: Input<'_>) -> Table<Family, bool> {
    let mut is_fixed = module
        .families
        .map(|id, family| family.is_overloadable && is_builtin_function(module.family_name(id)));
    for (_, declarator) in module.declarators.iter() {
        if let Declared::Function(function) = declarator.declares {
            let count = module.parameters(function).len();
            is_fixed[module.functions[function].family] |=
                declarator.parameters.as_ref().is_none_or(|list| {
                    list.is_old_style || list.is_variadic || list.declarators.len() != count
                });
        }
    }
    for &(name, family) in &facts.graph.mentions {
        let parent = module[module.outer(name)].parent;
        let is_called = parent.is_some_and(|call| {
            matches!(module[call].kind, ExprKind::Call { callee, .. } if module.inner(callee) == name)
        });
        is_fixed[family] |= !is_called || module[name].context.in_block;
    }
    is_fixed
}
