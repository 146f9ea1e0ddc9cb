//! Small questions about the tree that several analyses and plans ask.

use crate::syntax::{Declarator, Declared, ExprId, ExprKind, Function, Id, List, Module, Variable};

/// The variable that a declarator, such as a parameter's, declares.
pub fn declared_variable(module: &Module, declarator: Id<Declarator>) -> Option<Id<Variable>> {
    match module.declarators[declarator].declares {
        Declared::Variable(variable) => Some(variable),
        _ => None,
    }
}

/// Pairs each parameter of `function` with its argument.
pub fn bound_arguments(
    module: &Module,
    function: Id<Function>,
    arguments: List,
) -> impl Iterator<Item = (Id<Variable>, ExprId)> {
    let parameters = module.parameters(function).iter();
    parameters
        .zip(&module.lists[arguments])
        .filter_map(|(&parameter, &argument)| {
            Some((declared_variable(module, parameter)?, argument))
        })
}

/// Whether an expression is a pointer, or an array that can decay into one.
pub fn is_address(module: &Module, id: ExprId) -> bool {
    module.types.target(module[id].ty).is_some()
}

/// The expression inside any parentheses and casts.
pub fn without_casts(module: &Module, mut id: ExprId) -> ExprId {
    while let ExprKind::Paren(inner) | ExprKind::Cast(_, inner) = module[id].kind {
        id = inner;
    }
    id
}

/// The kind of the expression of which `id` is an operand.
pub fn parent_kind(module: &Module, id: ExprId) -> Option<ExprKind> {
    module[id].parent.map(|parent| module[parent].kind)
}

/// The pointer or array that `id` reaches through, if `id` is `*base`, `base[i]` or `base->member`.
pub fn dereferenced(module: &Module, id: ExprId) -> Option<ExprId> {
    match module[id].kind {
        ExprKind::Deref(base) | ExprKind::Index { base, .. } => Some(base),
        ExprKind::Member { base, is_arrow, .. } if is_arrow => Some(base),
        _ => None,
    }
}

/// The name of the built-in function, if `id` is a call of one.
pub fn builtin_name(module: &Module, id: ExprId) -> Option<&str> {
    let ExprKind::Call { callee, .. } = module[id].kind else {
        return None;
    };
    module.builtin(callee)?;
    module.driver_name(callee).map(|name| module.spelling(name))
}

/// The arguments of a call of one of C's functions on bytes, such as `memcpy`, each without its casts between pointers.
pub fn bytes_call(module: &Module, call: ExprId, names: &[&str]) -> Option<[ExprId; 3]> {
    let ExprKind::Call {
        callee, arguments, ..
    } = module[call].kind
    else {
        return None;
    };
    let name = match module.family(callee) {
        Some(family) => module.family_name(family),
        None => module.spelling(module.driver_name(callee)?),
    };
    // The linker and the compiler put prefixes of their own in front.
    let plain = name
        .strip_prefix("__")
        .and_then(|rest| rest.rsplit('_').next())
        .unwrap_or(name);
    let arguments: [ExprId; 3] = module.lists[arguments].try_into().ok()?;
    let without_pointer_casts = |mut id: ExprId| {
        while let ExprKind::Paren(inner) | ExprKind::Cast(_, inner) = module[id].kind
            && is_address(module, inner)
        {
            id = inner;
        }
        id
    };
    names
        .contains(&plain)
        .then(|| arguments.map(without_pointer_casts))
}

/// The arguments of `call`, if it is a call of the driver's `printf`.
pub fn printf_arguments(module: &Module, call: ExprId) -> Option<&[ExprId]> {
    let ExprKind::Call {
        callee, arguments, ..
    } = module[call].kind
    else {
        return None;
    };
    (module.spelling(module.driver_name(callee)?) == "printf").then(|| &module.lists[arguments])
}

/// Whether `name` is itself an argument of `printf`, which keeps no pointer to it.
pub fn is_printed(module: &Module, name: ExprId) -> bool {
    module[module.outer(name)]
        .parent
        .is_some_and(|call| printf_arguments(module, call).is_some())
}
