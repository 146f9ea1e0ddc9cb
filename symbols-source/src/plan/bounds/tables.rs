//! Finds the pointers into `constant` tables. Each table that a checked pointer can lead into becomes a memory.
//!
//! A kernel cannot name every such table, since one may be declared after it, or inside a helper. So a work-item notes a
//! table's start and size wherever it makes a pointer into that. No pointer into it can be followed before then.

use super::context::Context;
use crate::analysis::{Access, Effect, is_printed};
use crate::syntax::{ExprId, ExprKind, Id, Length, TypeId, TypeKind, Types, Variable};

/// The table that this use of a name makes a pointer into, if its size is known.
pub fn pointed_into(context: Context<'_>, name: ExprId) -> Option<Id<Variable>> {
    let module = context.input.module;
    let ExprKind::Variable(id, _) = module[name].kind else {
        return None;
    };
    let variable = &module.variables[id];
    let is_lifted = context
        .references_of(name)
        .iter()
        .any(|it| it.slot.is_some());
    let is_pointed_into = variable.class.is_table()
        && is_lifted == context.moves_constants
        && has_whole_size(&module.types, variable.ty)
        && Access::of(module, name).effect == Effect::Escape
        && !module[name].context.in_block
        && !is_printed(module, name);
    is_pointed_into.then_some(id)
}

/// The initialiser of a struct can give its last member more elements than the type has room for.
fn has_whole_size(types: &Types, ty: TypeId) -> bool {
    let last = |&ty: &TypeId| Some(types.records[types.record(ty)?].members.last()?.ty);
    let mut ends = std::iter::successors(Some(ty), last);
    types.size_bytes(ty).is_some()
        && !ends.any(|ty| matches!(types.kind(ty), TypeKind::Array(_, Length::Missing)))
}
