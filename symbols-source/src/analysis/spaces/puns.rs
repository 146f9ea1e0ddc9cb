//! Pointers in memory that is reached other than through its own type.
//!
//! A cast or a `void *` hides an *object*, and another makes a *view* of it. Where both have one type they share their slots.
//!
//! ```text
//! void *hidden = &pair;                // `pair` is an object
//! Pair *again = hidden;                // `*again` is a view, whose members point where those of `pair` do
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Term;
use crate::syntax::{ExprId, Id, Member, Module, Record, TypeId};
use crate::text::names::Name;

/// The key by which a view of a pointer finds the objects that it may be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hidden {
    /// A pointer outside any struct goes by what it points to.
    Pointer(TypeId),
    /// A member goes by its name and its offset in bytes, which structs that start alike share.
    Member(Option<Name>, usize),
}

impl Hidden {
    pub fn of(member: &Member) -> Self {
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
    /// The type that the pointer points to.
    pub target: TypeId,
    pub side: Side,
    pub place: ExprId,
}

#[derive(Default)]
pub struct Puns {
    /// The slot that all with each key are unified with.
    pub shared: FxHashMap<Hidden, Term>,
    pub slots: Vec<Pun>,
    /// The records that are hidden or viewed.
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
            let mut pending = vec![outer];
            let mut seen = FxHashSet::default();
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
