//! Unifies the pointers that may be the same bytes: in a union, or behind a cast or a `void *`.

use rustc_hash::FxHashMap;

use super::classes::{NO_TERMS, Origins, Term, Terms, of_pointee};
use super::flows::{Flows, NO_CAUSE, Typed};
use super::puns::{Hidden, Pun, Side};
use crate::syntax::{ExprId, TypeId, TypeKind};

/// An overlay looks at no more parts than this. Nested structs can have exponentially many members.
const MOST_OVERLAID: usize = 1 << 14;

/// The elements of an array share their slots, so further ones would only meet further members.
const MOST_OVERLAID_ELEMENTS: usize = 64;

impl Flows<'_> {
    /// Overlays the members of each union that holds a pointer.
    pub fn overlay_unions(&mut self) {
        for (id, record) in self.module.types.records.iter() {
            if !record.is_union || !record.holds_pointer {
                continue;
            }
            let mut members = Vec::new();
            for (index, member) in record.members.iter().enumerate() {
                members.push(Typed {
                    ty: member.ty,
                    terms: self.member(NO_TERMS, id, index),
                });
            }
            self.overlay(&members, NO_CAUSE);
            self.found.shows_addresses = true;
        }
    }

    /// Unifies the pointers that are at the same offset in objects that start at the same address.
    pub fn overlay(&mut self, objects: &[Typed], value: ExprId) {
        let types = &self.module.types;
        let mut by_offset_bytes = FxHashMap::default();
        let mut pending: Vec<(Typed, usize)> = objects.iter().map(|&object| (object, 0)).collect();
        for _ in 0..MOST_OVERLAID {
            let Some((Typed { ty, terms }, offset_bytes)) = pending.pop() else {
                break;
            };
            if !types.holds_pointer(ty) {
                continue;
            }
            match types.kind(ty) {
                TypeKind::Pointer(_) => {
                    if let Some(own @ Term::Variable(_)) = self.classes.first(terms) {
                        let first = *by_offset_bytes.entry(offset_bytes).or_insert(own);
                        self.unify(first, own, value);
                    }
                }
                TypeKind::Array(ty, length) => {
                    let count = length.known().unwrap_or(1).min(MOST_OVERLAID_ELEMENTS);
                    let stride_bytes = types.size_bytes(ty).unwrap_or(0);
                    for index in 0..count {
                        let step_bytes = index.saturating_mul(stride_bytes);
                        pending
                            .push((Typed { ty, terms }, offset_bytes.saturating_add(step_bytes)));
                    }
                }
                TypeKind::Record(record) => {
                    for (index, member) in types.records[record].members.iter().enumerate() {
                        let part = Typed {
                            ty: member.ty,
                            terms: self.member(terms, record, index),
                        };
                        pending.push((part, offset_bytes.saturating_add(member.offset_bytes)));
                    }
                }
                _ => {}
            }
        }
    }

    /// Notes that an object is reached through `void *` or a cast. Whatever takes it for its own type again must find
    /// the same spaces, so all such objects share them.
    pub fn pun(&mut self, ty: TypeId, terms: Terms, value: ExprId, side: Side) {
        let types = &self.module.types;
        // A member comes with its key.
        let mut pending = vec![(ty, terms, None)];
        while let Some((ty, terms, key)) = pending.pop() {
            match types.kind(types.innermost(ty)) {
                TypeKind::Record(record) if self.shapes.flexible(record).is_none() => {
                    // All its objects share their members' slots already, so once is enough.
                    if !types.records[record].holds_pointer
                        || !self.puns.records.insert((record, side))
                    {
                        continue;
                    }
                    for (index, member) in types.records[record].members.iter().enumerate() {
                        let own = self.member(terms, record, index);
                        match types.kind(types.innermost(member.ty)) {
                            TypeKind::Pointer(target) => {
                                self.note_pun(Hidden::of(member), target, own, value, side)
                            }
                            _ => pending.push((member.ty, own, None)),
                        }
                    }
                }
                _ if terms.start == terms.end => {}
                TypeKind::Pointer(target) => {
                    let key = key.unwrap_or(Hidden::Pointer(types.bare(target)));
                    self.note_pun(key, target, terms, value, side);
                    self.hide(key, terms, value);
                    pending.push((target, of_pointee(terms), None));
                }
                TypeKind::Record(record) => {
                    self.puns.records.insert((record, side));
                    for (index, member) in types.records[record].members.iter().enumerate() {
                        let own = self.member(terms, record, index);
                        pending.push((member.ty, own, Some(Hidden::of(member))));
                    }
                }
                _ => {}
            }
        }
    }

    fn note_pun(&mut self, key: Hidden, target: TypeId, terms: Terms, place: ExprId, side: Side) {
        self.found.views_pointers = true;
        let target = self.module.types.bare(target);
        if let Some(term) = self.classes.first(terms) {
            self.puns.slots.push(Pun {
                term,
                key,
                target,
                side,
                place,
            });
        }
    }

    /// Unifies a pointer's first slot with that of every other pointer that has this key.
    fn hide(&mut self, key: Hidden, terms: Terms, value: ExprId) {
        self.found.hides_pointers = true;
        let Some(own @ Term::Variable(_)) = self.classes.first(terms) else {
            return;
        };
        let entry = self.puns.shared.entry(key);
        let shared = *entry.or_insert_with(|| self.classes.fresh(true, Origins::default()));
        self.unify(shared, own, value);
    }
}
