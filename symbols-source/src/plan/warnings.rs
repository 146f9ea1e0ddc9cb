//! Warns of what is valid, and yet is likely to go wrong with many work-items.

use std::collections::BTreeSet;

use super::{Fate, Input, Lifting};
use crate::analysis::{Effect, Object, Use};
use crate::builtins::Reach;
use crate::syntax::{Class, ExprKind, Module};
use crate::text::diagnostic::Fault;
use crate::text::names::as_written;
use crate::text::sources::Dialect;

/// Warns of each `static` variable of a C function that may be written without atomics. C code often keeps a cache or a
/// scratch array there, in the belief that it has one thread.
pub fn shared_statics(input: Input<'_>, lifting: &Lifting) -> Vec<Fault> {
    let module = input.module;
    let mut written = BTreeSet::new();
    for used in &input.facts.uses {
        if let Object::Variable(id) = used.object
            && module.variables[id].class == Class::Mutable
            && lifting.fates[id] == Fate::Symbol
            && used.access.effect >= Effect::Write
            && !is_given_to_atomic(module, used)
        {
            written.insert(id);
        }
    }
    let mut warnings = Vec::new();
    for id in written {
        let variable = &module.variables[id];
        let at = module.name_token(variable.declarator);
        let is_c = module
            .text
            .unit(at)
            .is_some_and(|unit| unit.dialect == Dialect::C);
        if is_c && let Some(function) = variable.function {
            let message = format!(
                "all work-items share the `static` variable `{}` of `{}`, which is written without atomics; \
                 add `_Thread_local` to give each its own",
                as_written(module.variable_name(id)),
                as_written(module.function_name(function))
            );
            warnings.push(module.text.fault(at, message));
        }
    }
    warnings
}

fn is_given_to_atomic(module: &Module, used: &Use) -> bool {
    let outward = std::iter::successors(module[used.access.whole].parent, |&id| module[id].parent);
    let mut kinds = outward.map(|id| module[id].kind);
    let is_address = |kind: &ExprKind| {
        matches!(
            kind,
            ExprKind::AddressOf(_) | ExprKind::Paren(_) | ExprKind::Cast(..) | ExprKind::Binary(..)
        )
    };
    let Some(ExprKind::Call { callee, .. }) = kinds.find(|kind| !is_address(kind)) else {
        return false;
    };
    let name = module
        .driver_name(callee)
        .map_or("", |name| module.spelling(name));
    module
        .builtin(callee)
        .is_some_and(|builtin| builtin.reach == Reach::Atomic)
        || name.starts_with("__sync_")
        || name.starts_with("__atomic_")
}
