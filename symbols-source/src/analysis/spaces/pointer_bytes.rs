//! Finds the integers that are read from the bytes of a pointer, through a union or as in `*(size_t *)&pointer`.
//!
//! Such an integer is an address in that pointer's space, just as if a cast had made it.

use rustc_hash::FxHashSet;

use super::classes::{NO_TERMS, Term};
use super::flows::Flows;
use crate::analysis::{Access, Effect, without_casts};
use crate::syntax::{ExprId, ExprKind, Id, Init, Module, Record};
use crate::text::names::n;

/// The pointers whose bytes an integer may be.
pub struct PointerBytes {
    pub terms: Vec<Term>,
    /// Whether the integer is the whole of the only such pointer, and cannot be a number that was stored in its place.
    pub is_sure: bool,
}

/// The unions that hold a pointer, and that the program gives a number of its own.
pub fn unions_with_numbers(module: &Module) -> FxHashSet<Id<Record>> {
    let types = &module.types;
    let mut found = FxHashSet::default();
    if !types.has_union_with_pointer() {
        return found;
    }
    for (_, expression) in module.expressions.iter() {
        if let ExprKind::Assign(n::ASSIGN, place, value) = expression.kind
            && let Some(union) = union_of(module, module.inner(place))
            && types.is_integer(module[place].ty)
        {
            // Rounding an address leaves it one.
            let is_same = |part| union_of(module, part) == Some(union);
            if !module.subtree(value).ids().any(is_same) {
                found.insert(union);
            }
        }
    }
    for (_, variable) in module.variables.iter() {
        if let Some(initializer) = variable.initializer
            && let Init::List(_) = initializer.value
        {
            let mut values = initializer.expressions.ids();
            if values.any(|id| module[id].parent.is_none() && types.is_wide(module[id].ty)) {
                found.extend(types.record(types.innermost(variable.ty)));
            }
        }
    }
    found
}

/// The union with a pointer that an expression is a member of.
fn union_of(module: &Module, id: ExprId) -> Option<Id<Record>> {
    let types = &module.types;
    let ExprKind::Member { base, name, .. } = module[id].kind else {
        return None;
    };
    let outer = types.record(types.target(module[base].ty).unwrap_or(module[base].ty))?;
    let mut records = types.path(outer, name).map(|(record, _)| record);
    records.find(|&id| types.records[id].is_union && types.records[id].holds_pointer)
}

/// The pointers whose bytes the expression `id` reads. `with_numbers` is the result of [`unions_with_numbers`].
pub fn read_by(
    flows: &Flows<'_>,
    with_numbers: &FxHashSet<Id<Record>>,
    id: ExprId,
) -> Option<PointerBytes> {
    let module = flows.module;
    let is_wide = module.types.is_wide(module[id].ty);
    let bytes = match module[id].kind {
        ExprKind::Member { .. } if !module.types.holds_pointer(module[id].ty) => {
            let union = union_of(module, id)?;
            let terms = pointers_in(flows, union);
            let is_sure = is_wide && terms.len() == 1 && !with_numbers.contains(&union);
            PointerBytes { terms, is_sure }
        }
        ExprKind::Deref(view) if is_wide => {
            let address = without_casts(module, view);
            let target = module.types.target(module[address].ty)?;
            if !module.types.is_pointer(target) {
                return None;
            }
            PointerBytes {
                terms: vec![flows.classes.first(flows.pointee(address))?],
                is_sure: true,
            }
        }
        _ => return None,
    };
    let is_read = matches!(Access::of(module, id).effect, Effect::Read | Effect::Escape);
    is_read.then_some(bytes)
}

/// The slots of the pointers that a union's bytes may be.
fn pointers_in(flows: &Flows<'_>, union: Id<Record>) -> Vec<Term> {
    let types = &flows.module.types;
    let mut terms = Vec::new();
    for (index, member) in types.records[union].members.iter().enumerate() {
        let own = flows.member(NO_TERMS, union, index);
        if types.is_pointer(member.ty) {
            terms.extend(flows.classes.first(own));
        } else if types.holds_pointer(member.ty) {
            terms.extend(flows.reachable(member.ty, own));
        }
    }
    terms
}
