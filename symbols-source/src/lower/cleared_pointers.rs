//! Takes a pointer whose bytes are zero for null on rusticl, whose nulls to `private` and `local` memory have all bits set.
//!
//! A program can clear a pointer with `memset`, with a loop over bytes or through a union. If it reaches any pointer other
//! than through its own type, each load of such a pointer tests for zero. That is a good address there, so each kernel
//! starts with a variable that takes it. A cast between such a pointer and an integer takes null for zero too.
//!
//! ```text
//! node->next          ({ __auto_type p = node->next; (uintptr_t)p ? p : 0; })
//! ```

use super::changes::Changes;
use super::evaluation::is_constant;
use super::{Lowering, Scope};
use crate::analysis::{Access, Effect, Specialisation};
use crate::layout::Space;
use crate::output::emit::Edits;
use crate::settings::device::UNKNOWN_ZERO;
use crate::syntax::{ExprId, ExprKind, Id};

/// There are enough that a pointer a little way ahead of the next variable, such as `table - 1`, is not zero.
const RESERVED_WORDS: usize = 32;

/// The spaces in which some load is tested.
pub fn tested_spaces(lowering: &Lowering<'_>) -> Vec<Space> {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    let mut found = Vec::new();
    if !lowering.device().misinitializes_nulls {
        return found;
    }
    let may_clear = spaces.found.views_pointers || module.types.has_union_with_pointer();
    for (id, expression) in module.expressions.iter() {
        let Some(function) = expression.context.function else {
            continue;
        };
        if !may_clear && !matches!(expression.kind, ExprKind::Cast(..)) {
            continue;
        }
        for &specialisation in spaces.specialisations(function) {
            let space = loaded_space(lowering, Some(specialisation), id)
                .or_else(|| numbered_space(lowering, Some(specialisation), id));
            if let Some(space) = space
                && !found.contains(&space)
            {
                found.push(space);
            }
        }
    }
    found
}

/// Where a pointer leads that the expression loads, if its bytes could have been cleared and that is not null.
fn loaded_space(
    lowering: &Lowering<'_>,
    specialisation: Option<Id<Specialisation>>,
    id: ExprId,
) -> Option<Space> {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    let is_in_memory = match module[id].kind {
        ExprKind::Variable(variable, _) => lowering.is_addressed[variable],
        ExprKind::Deref(_) | ExprKind::Index { .. } | ExprKind::Member { .. } => true,
        ExprKind::Cast(_, number) => {
            module.types.is_integer(module[number].ty) && !is_constant(module, id)
        }
        _ => false,
    };
    // Only these uses can tell a null pointer from another.
    let is_only_followed = module[module.outer(id)].parent.is_some_and(|parent| {
        matches!(
            module[parent].kind,
            ExprKind::Deref(_) | ExprKind::Index { .. } | ExprKind::Member { .. }
        )
    });
    let is_load = is_in_memory
        && !is_only_followed
        && module.types.is_pointer(module[id].ty)
        && module[id].context.function.is_some()
        && Access::of(module, id).effect == Effect::Read;
    if !is_load {
        return None;
    }
    spaces
        .of_target(module, specialisation, id)
        .filter(has_odd_null)
}

/// Where a pointer leads that the expression casts to an integer, if it could be a null that is not zero.
fn numbered_space(
    lowering: &Lowering<'_>,
    specialisation: Option<Id<Specialisation>>,
    id: ExprId,
) -> Option<Space> {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    let ExprKind::Cast(_, pointer) = module[id].kind else {
        return None;
    };
    let may_be_null = module.types.is_integer(module[id].ty)
        && module.types.is_pointer(module[pointer].ty)
        && module[id].context.function.is_some()
        && !matches!(module[module.inner(pointer)].kind, ExprKind::AddressOf(_))
        && !is_constant(module, id);
    if !may_be_null {
        return None;
    }
    spaces
        .of_target(module, specialisation, pointer)
        .filter(has_odd_null)
}

/// Whether the driver's null pointer to this space is not zero.
fn has_odd_null(space: &Space) -> bool {
    matches!(space, Space::Private | Space::Local)
}

pub fn expression(lowering: &Lowering<'_>, scope: Scope<'_>, id: ExprId, changes: &mut Changes) {
    if lowering.cleared_spaces.is_empty() {
        return;
    }
    let module = lowering.input.module;
    let name = format!("{}pointer{}", lowering.spelling.prefix, id.index());
    let (pointer, value) = match module[id].kind {
        ExprKind::Cast(_, pointer)
            if numbered_space(lowering, scope.specialisation, id).is_some() =>
        {
            (pointer, format!("{name} ? (uintptr_t){name} : 0"))
        }
        _ if loaded_space(lowering, scope.specialisation, id)
            .is_some_and(|space| lowering.cleared_spaces.contains(&space)) =>
        {
            (id, format!("(uintptr_t){name} ? {name} : 0"))
        }
        _ => return,
    };
    let before = format!("({{ __auto_type {name} = ");
    let after = format!("; {value}; }})");
    changes.wrap(id, module[pointer].span, before, after);
}

/// Declares the variables that take the address zero. They must come before any other edit to the start of the body.
pub fn reserve_zero(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let Some(body) = scope.kernel_body(module) else {
        return;
    };
    for space in &lowering.cleared_spaces {
        // The store never happens, but it keeps the variable.
        let space = space.name();
        let name = format!("{prefix}first_{space}");
        let address = format!("(volatile __{space} ulong *)((uintptr_t){name} + {UNKNOWN_ZERO})");
        let text = format!(
            " __{space} ulong {name}[{RESERVED_WORDS}]; if ({UNKNOWN_ZERO}) *{address} = 0;"
        );
        edits.insert_after(body.start, &text);
    }
}
