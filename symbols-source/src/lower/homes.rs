//! Finds the object that an lvalue is a part of, and the address space of that.

use super::{Lowering, Scope};
use crate::layout::Space;
use crate::syntax::{ExprId, ExprKind, Id, Variable};

/// The object that an lvalue is a part of.
pub enum Home {
    Variable(Id<Variable>),
    /// What some pointer leads to.
    Pointee,
}

/// The home of an lvalue, unless it cannot be in `private` memory.
pub fn private_home(lowering: &Lowering<'_>, scope: Scope<'_>, whole: ExprId) -> Option<Home> {
    let (home, space) = home_and_space(lowering, scope, whole)?;
    matches!(space, Space::Private | Space::Generic).then_some(home)
}

/// Returns `None` if the expression is neither part of a variable nor reached through a pointer whose space is known.
pub fn home_and_space(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    mut whole: ExprId,
) -> Option<(Home, Space)> {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    loop {
        whole = match module[whole].kind {
            ExprKind::Paren(base)
            | ExprKind::Deref(base)
            | ExprKind::Index { base, .. }
            | ExprKind::Member { base, .. } => base,
            ExprKind::Variable(variable, _) => {
                let space = if module.is_in_local_memory(variable) {
                    Space::Local
                } else {
                    module.variables[variable].class.space()
                };
                return Some((Home::Variable(variable), space));
            }
            _ => return None,
        };
        if module.types.is_pointer(module[whole].ty) {
            let space = spaces.of_target(module, scope.specialisation, whole)?;
            return Some((Home::Pointee, space));
        }
    }
}
