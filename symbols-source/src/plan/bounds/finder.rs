//! What `accesses` and `calls` share while they choose the checks of one specialisation of a function.

use rustc_hash::FxHashSet;

use super::chain::{Chain, Root};
use super::checks::PointerCheck;
use super::context::Context;
use super::pointers::{Followed, Pointers};
use super::sites::Use;
use super::subscripts::{self, Subscripts};
use crate::analysis::Specialisation;
use crate::layout::Space;
use crate::plan::Faults;
use crate::syntax::{ExprId, Id};

pub struct Finder<'f, 'a> {
    pub context: Context<'a>,
    specialisation: Id<Specialisation>,
    pub pointers: &'f mut Pointers<'a>,
    pub faults: &'f mut Faults,
    /// The parts of lvalues that have been dealt with as a whole.
    claimed: FxHashSet<ExprId>,
}

impl<'f, 'a> Finder<'f, 'a> {
    pub fn new(
        context: Context<'a>,
        specialisation: Id<Specialisation>,
        pointers: &'f mut Pointers<'a>,
        faults: &'f mut Faults,
    ) -> Self {
        Self {
            context,
            specialisation,
            pointers,
            faults,
            claimed: FxHashSet::default(),
        }
    }

    pub fn is_claimed(&self, id: ExprId) -> bool {
        self.claimed.contains(&id)
    }

    /// Returns the subscripts of a chain, and notes that its parts need no checks of their own.
    pub fn claim(&mut self, chain: &Chain, used: Use) -> Subscripts {
        self.claimed.extend(&chain.links);
        if let Root::Object(name) = chain.root {
            self.claimed.insert(name);
        }
        subscripts::of_chain(self.context, self.faults, chain, used)
    }

    pub fn space_of(&self, root: Root) -> Space {
        self.pointers.space_of(self.specialisation, root)
    }

    /// The check of a pointer against all its origins.
    pub fn pointer(&mut self, followed: Followed) -> Option<PointerCheck> {
        let origins = self.pointers.origins.of(followed.pointer).origins;
        self.pointers.check(self.faults, followed, &origins)
    }
}
