//! Chooses what each pointer is tested against, given its address space and its origins.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::chain::{Root, name_of};
use super::checks::{Allowed, Memory, PointerCheck, Test};
use super::context::Context;
use super::origins::{Origin, Origins};
use super::sites::Use;
use crate::analysis::Specialisation;
use crate::layout::Space;
use crate::plan::Faults;
use crate::syntax::{ExprId, Id};

pub struct Pointers<'a> {
    context: Context<'a>,
    pub origins: Origins<'a>,
    /// The different tests so far.
    pub tests: Vec<Test>,
    /// The index of each in `tests`.
    numbers: FxHashMap<Test, usize>,
}

/// An access through a pointer, or to an array whose length is not known.
pub struct Followed {
    /// The expression that messages have the line of.
    pub place: ExprId,
    /// The pointer or the array.
    pub pointer: ExprId,
    pub space: Space,
    pub used: Use,
    /// The size of the elements that messages count, if it is not that of the pointer's target.
    pub element_bytes: Option<usize>,
}

impl<'a> Pointers<'a> {
    pub fn new(context: Context<'a>, origins: Origins<'a>) -> Self {
        Self {
            context,
            origins,
            tests: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }

    fn number_of(&mut self, test: Test) -> usize {
        *self.numbers.entry(test).or_insert_with_key(|test| {
            self.tests.push(test.clone());
            self.tests.len() - 1
        })
    }

    /// The address space that an lvalue with this root has in the generated text.
    pub fn space_of(&self, specialisation: Id<Specialisation>, root: Root) -> Space {
        let module = self.context.input.module;
        let spaces = &self.context.input.facts.spaces;
        let space = match root {
            Root::Pointer(pointer) => spaces.of_target(module, Some(specialisation), pointer),
            Root::Object(name) => match self.origins.of_object(name).first() {
                Some(Origin::Memory(Memory::Local(_))) => Some(Space::Local),
                Some(Origin::Memory(Memory::Table(_)) | Origin::Unsized) => Some(Space::Constant),
                Some(Origin::Memory(_)) => Some(Space::Global),
                _ => None,
            },
            Root::Temporary => None,
        };
        match space {
            Some(Space::Constant) if self.context.moves_constants => Space::Global,
            space => space.unwrap_or(Space::Private),
        }
    }

    /// Returns `None` if nothing can be known of the pointer.
    pub fn check(
        &mut self,
        faults: &mut Faults,
        followed: Followed,
        origins: &BTreeSet<Origin>,
    ) -> Option<PointerCheck> {
        let module = self.context.input.module;
        let test = test_for(followed.space, origins, self.context.moves_constants)?;
        let target = module.types.target(module[followed.pointer].ty);
        let target_bytes =
            target.and_then(|ty| module.types.size_bytes(module.types.innermost(ty)));
        let element_bytes = followed.element_bytes.or(target_bytes).unwrap_or(1);
        let name = name_of(module, followed.pointer);
        let site = followed
            .used
            .site(faults, followed.place, name, element_bytes);
        let test = self.number_of(test);
        Some(PointerCheck { test, site })
    }
}

/// The test for a pointer into this space. A helper's specialisations share their origins, so the origins in other
/// spaces are left out.
fn test_for(space: Space, origins: &BTreeSet<Origin>, moves_constants: bool) -> Option<Test> {
    let mut locals = Vec::new();
    let mut others = Vec::new();
    for &origin in origins {
        match origin {
            Origin::Memory(memory @ Memory::Local(_)) => locals.push(memory),
            Origin::Memory(Memory::Table(_)) if space != Space::Constant && !moves_constants => {}
            Origin::Memory(memory) => others.push(memory),
            _ => {}
        }
    }
    let has = |origin| origins.contains(&origin);
    let is_anywhere = has(Origin::Anywhere);
    let is_known = !is_anywhere && !has(Origin::Private) && !has(Origin::Unsized);
    let may_be_withheld = (is_anywhere || has(Origin::Withheld)) && space != Space::Private;
    let among = |memories: Vec<Memory>| {
        if is_anywhere || memories.is_empty() {
            Allowed::InReach
        } else {
            Allowed::Among(memories)
        }
    };
    let (space, allowed) = match space {
        Space::Global => (space, among(others)),
        Space::Local => (space, among(locals)),
        Space::Constant if !is_anywhere && !has(Origin::Unsized) && !others.is_empty() => {
            (space, Allowed::Among(others))
        }
        Space::Generic if is_known && locals.is_empty() => (Space::Global, among(others)),
        Space::Generic if is_known && others.is_empty() => (Space::Local, among(locals)),
        Space::Generic if !others.is_empty() => (space, Allowed::NotNull),
        // A loaded pointer is also null if its own read was bad.
        _ if is_anywhere || may_be_withheld || has(Origin::Null) => (space, Allowed::NotNull),
        _ => return None,
    };
    Some(Test {
        space,
        allowed,
        may_be_withheld,
    })
}
