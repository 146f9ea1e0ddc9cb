//! Pointers in memory that is reached other than through its own type.
//!
//! A cast or a `void *` hides an *object*, and another makes a *view* of it. Where both have one type they share their slots.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Terms;
use super::classes::{Origins, Term};
use super::flows::{Flows, part_of};
use crate::syntax::{ExprId, Id, Length, Member, Module, Record, TypeId, TypeKind};
use crate::text::names::Name;

/// Nested structs can have exponentially many members.
const MOST_OVERLAID: usize = 1 << 14;

/// The elements of an array share their slots, so further ones would only meet further members.
const MOST_OVERLAID_ELEMENTS: usize = 64;

/// The first slot of a pointer that is reached other than through its own type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hidden {
    /// By what it points to.
    Pointer(TypeId),
    /// By its name and its offset, which structs that start alike share.
    Member(Option<Name>, usize),
}

impl Hidden {
    fn of(member: &Member) -> Self {
        Self::Member(member.name, member.offset_bytes)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Object,
    View,
}

/// A slot that is reached other than through its own type.
#[derive(Clone, Copy)]
pub struct Pun {
    pub term: Term,
    pub key: Hidden,
    /// What it points to.
    pub target: TypeId,
    pub side: Side,
    pub place: ExprId,
}

#[derive(Default)]
pub struct Puns {
    /// The slot that all with each key are unified with.
    shared: FxHashMap<Hidden, Term>,
    pub slots: Vec<Pun>,
    pub records: FxHashSet<(Id<Record>, Side)>,
    /// The targets of the pointers that are assigned through a pointer or an index.
    pub stored: FxHashSet<TypeId>,
    /// The records of which a member's address is taken.
    pub opened: FxHashSet<Id<Record>>,
}

impl Puns {
    /// The records that a view may find again from the address of a member, as `container_of` does.
    pub fn containers(&self, Module { types, .. }: &Module) -> FxHashSet<Id<Record>> {
        let has_view = |&outer: &Id<Record>| {
            let (mut pending, mut seen) = (vec![outer], FxHashSet::default());
            while let Some(id) = pending.pop() {
                if self.records.contains(&(id, Side::View)) {
                    return true;
                }
                let inner = types.records[id]
                    .members
                    .iter()
                    .filter_map(|it| types.record(types.innermost(it.ty)));
                pending.extend(inner.filter(|&id| seen.insert(id)));
            }
            false
        };
        self.opened.iter().copied().filter(has_view).collect()
    }
}

impl Flows<'_> {
    /// Unifies the pointers that are at the same offset in objects that start at the same address.
    pub fn overlay(&mut self, objects: Vec<(TypeId, Terms)>, value: ExprId) {
        let (types, mut found) = (&self.module.types, FxHashMap::default());
        let mut pending: Vec<_> = objects
            .into_iter()
            .map(|(ty, terms)| (ty, terms, 0_usize))
            .collect();
        for _ in 0..MOST_OVERLAID {
            let Some((ty, terms, offset_bytes)) = pending.pop() else {
                break;
            };
            match (types.kind(ty), self.classes.terms[terms].first()) {
                _ if !types.holds_pointer(ty) => {}
                (TypeKind::Pointer(_), Some(&own @ Term::Variable(_))) => {
                    let first = *found.entry(offset_bytes).or_insert(own);
                    self.unify(first, own, value);
                }
                (TypeKind::Array(element, length), _) => {
                    let count = if let Length::Known(length) = length {
                        length.min(MOST_OVERLAID_ELEMENTS)
                    } else {
                        1
                    };
                    let stride_bytes = types.size_bytes(element).unwrap_or(0);
                    pending.extend((0..count).map(|index| {
                        (
                            element,
                            terms,
                            offset_bytes.saturating_add(index.saturating_mul(stride_bytes)),
                        )
                    }));
                }
                (TypeKind::Record(record), _) => {
                    pending.extend(types.records[record].members.iter().enumerate().map(
                        |(index, member)| {
                            (
                                member.ty,
                                self.member(terms, record, index),
                                offset_bytes.saturating_add(member.offset_bytes),
                            )
                        },
                    ));
                }
                _ => {}
            }
        }
    }

    fn note_pun(&mut self, key: Hidden, target: TypeId, terms: Terms, place: ExprId, side: Side) {
        self.found.views_pointers = true;
        let target = self.module.types.bare(target);
        self.puns
            .slots
            .extend(self.classes.terms[terms].first().map(|&term| Pun {
                term,
                key,
                target,
                side,
                place,
            }));
    }

    fn hide(&mut self, key: Hidden, terms: Terms, value: ExprId) {
        self.found.hides_pointers = true;
        let Some(&own @ Term::Variable(_)) = self.classes.terms[terms].first() else {
            return;
        };
        let classes = &mut self.classes;
        let shared = *self
            .puns
            .shared
            .entry(key)
            .or_insert_with(|| classes.fresh(true, Origins::default()));
        self.unify(shared, own, value);
    }

    /// Notes that an object is reached through `void *` or a cast. Whatever takes it for its own type again must find
    /// the same spaces, so all such objects share them.
    pub fn pun(&mut self, ty: TypeId, terms: Terms, value: ExprId, side: Side) {
        let (types, mut pending) = (&self.module.types, vec![(ty, terms, None)]);
        while let Some((ty, terms, key)) = pending.pop() {
            match types.kind(types.innermost(ty)) {
                // All its objects share their members' slots already, so once is enough.
                TypeKind::Record(record) if self.shapes.flexible(record).is_none() => {
                    let is_new = types.records[record].holds_pointer
                        && self.puns.records.insert((record, side));
                    for (index, member) in types.records[record]
                        .members
                        .iter()
                        .enumerate()
                        .filter(|_| is_new)
                    {
                        let (own, key) = (self.member(terms, record, index), Hidden::of(member));
                        match types.kind(types.innermost(member.ty)) {
                            TypeKind::Pointer(target) => {
                                self.note_pun(key, target, own, value, side)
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
                    pending.push((target, part_of(terms, 1, usize::MAX), None));
                }
                TypeKind::Record(record) => {
                    self.puns.records.insert((record, side));
                    for (index, member) in types.records[record].members.iter().enumerate() {
                        pending.push((
                            member.ty,
                            self.member(terms, record, index),
                            Some(Hidden::of(member)),
                        ));
                    }
                }
                _ => {}
            }
        }
    }
}
