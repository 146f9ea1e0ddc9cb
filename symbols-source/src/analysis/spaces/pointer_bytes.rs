//! Finds the integers that are read from the bytes of a pointer, through a union or as in `*(size_t *)&pointer`.
//!
//! Such an integer is an address in that pointer's space, just as if a cast had made it.

use rustc_hash::FxHashSet;

use super::classes::Term;
use super::flows::{Flows, NO_TERMS};
use crate::analysis::{Access, Effect};
use crate::syntax::{ExprId, ExprKind, Id, Init, Module, Record};

/// The pointers whose bytes an integer may be.
pub struct PointerBytes {
    pub terms: Vec<Term>,
    /// Whether it is the whole of the only one, and cannot be a number that was stored in its place.
    pub is_sure: bool,
}

/// The unions that hold a pointer, and that the program gives a number of its own.
pub fn unions_with_numbers(module: &Module) -> FxHashSet<Id<Record>> {
    let (types, mut found) = (&module.types, FxHashSet::default());
    if !types.has_union_with_pointer() {
        return found;
    }
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Assign(_, place, value) = expression.kind
            && let Some(union) = union_of(module, module.inner(place))
            && types.is_integer(module[place].ty)
        {
            // Rounding an address leaves it one.
            let is_same = |part| union_of(module, part) == Some(union);
            let is_plain = matches!(
                module[id].kind,
                ExprKind::Assign(crate::text::names::n::ASSIGN, ..)
            );
            if is_plain && !module.subtree(value).ids().any(is_same) {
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

pub fn read_by(
    flows: &Flows<'_>,
    with_numbers: &FxHashSet<Id<Record>>,
    id: ExprId,
) -> Option<PointerBytes> {
    let (module, types) = (flows.module, &flows.module.types);
    let (terms, is_sure) = match module[id].kind {
        ExprKind::Member { .. } if !types.holds_pointer(module[id].ty) => {
            let union = union_of(module, id)?;
            let members = types.records[union].members.iter().enumerate();
            let terms: Vec<_> = members
                .filter(|(_, member)| types.holds_pointer(member.ty))
                .flat_map(|(index, member)| {
                    let own = flows.member(NO_TERMS, union, index);
                    match types.is_pointer(member.ty) {
                        true => flows.classes.terms[own].iter().take(1).copied().collect(),
                        false => flows.reachable(member.ty, own),
                    }
                })
                .collect();
            let is_sure = terms.len() == 1 && !with_numbers.contains(&union);
            (terms, is_sure)
        }
        ExprKind::Deref(view) if types.is_wide(module[id].ty) => {
            let mut address = view;
            while let ExprKind::Paren(inner) | ExprKind::Cast(_, inner) = module[address].kind {
                address = inner;
            }
            let target = types.target(module[address].ty)?;
            let own = flows.classes.terms[flows.pointee(address)].first();
            (vec![*own.filter(|_| types.is_pointer(target))?], true)
        }
        _ => return None,
    };
    let is_read = matches!(Access::of(module, id).effect, Effect::Read | Effect::Escape);
    is_read.then_some(PointerBytes {
        terms,
        is_sure: is_sure && types.is_wide(module[id].ty),
    })
}
