//! Chooses what each pointer is tested against, given its address space and its origins.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::chain::{Root, name_of};
use super::origins::{Origin, Origins};
use super::sites::Use;
use super::{Allowed, Context, Memory, PointerCheck, Test};
use crate::analysis::Specialisation;
use crate::layout::Space;
use crate::plan::Faults;
use crate::syntax::{ExprId, Id};

pub struct Pointers<'a> {
    context: Context<'a>,
    pub origins: Origins<'a>,
    /// Each with its number.
    tests: FxHashMap<Test, usize>,
}

/// An access through a pointer, or to an array whose length is not known.
pub struct Followed {
    /// The expression that messages have the line of.
    pub place: ExprId,
    /// The pointer or the array.
    pub pointer: ExprId,
    pub space: Space,
    pub used: Use,
    /// What messages count in, if not the type that the pointer leads to.
    pub element_bytes: Option<usize>,
}

impl<'a> Pointers<'a> {
    pub fn new(context: Context<'a>, origins: Origins<'a>) -> Self {
        Self {
            context,
            origins,
            tests: FxHashMap::default(),
        }
    }

    /// Those of all checks so far, by their numbers.
    pub fn tests(&self) -> Vec<Test> {
        let mut tests = Vec::from_iter(self.tests.clone());
        tests.sort_by_key(|&(_, number)| number);
        tests.into_iter().map(|(test, _)| test).collect()
    }

    /// Where the driver is told that an lvalue with this root is.
    pub fn space_of(&self, specialisation: Id<Specialisation>, root: Root) -> Space {
        let (module, spaces) = (self.context.input.module, &self.context.input.facts.spaces);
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

    /// `None` if nothing can be known of the pointer.
    pub fn check(
        &mut self,
        faults: &mut Faults,
        followed: Followed,
        origins: &BTreeSet<Origin>,
    ) -> Option<PointerCheck> {
        let module = self.context.input.module;
        let test = test_for(followed.space, origins, self.context.moves_constants)?;
        let count = self.tests.len();
        let target = module.types.target(module[followed.pointer].ty);
        let target_bytes =
            target.and_then(|ty| module.types.size_bytes(module.types.innermost(ty)));
        let element_bytes = followed.element_bytes.or(target_bytes).unwrap_or(1);
        let name = name_of(module, followed.pointer);
        Some(PointerCheck {
            test: *self.tests.entry(test).or_insert(count),
            site: followed
                .used
                .site(faults, followed.place, name, element_bytes),
        })
    }
}

/// A helper's specialisations share their origins, so those in other spaces are left out.
fn test_for(space: Space, origins: &BTreeSet<Origin>, moves_constants: bool) -> Option<Test> {
    let (mut locals, mut others) = (Vec::new(), Vec::new());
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
