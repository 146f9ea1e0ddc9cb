//! Variables that stand for address spaces, and the classes of them that must be equal.

use crate::layout::Space;
use crate::syntax::{Arena, ExprId, Id, Language, Module, Run, TypeKind};

/// What is in one slot of a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Fixed(Space),
    Variable(Id<Class>),
}

/// The slots of a type, outermost first.
pub type Terms = Run<Term>;

pub const NO_TERMS: Terms = Run {
    start: Id::new(0),
    end: Id::new(0),
};

/// The slots from position `start` to position `end`, as far as there are any.
pub fn part_of(terms: Terms, start: usize, end: usize) -> Terms {
    let at = |position: usize| Id::new(terms.start.index() + position).min(terms.end);
    Run {
        start: at(start),
        end: at(end),
    }
}

/// Given the slots of a pointer, returns those of what it points to.
pub fn of_pointee(terms: Terms) -> Terms {
    part_of(terms, 1, terms.ids().len())
}

/// For each space, the first value that brought it.
pub type Origins = [Option<ExprId>; Space::ALL.len()];

/// A node of the union-find forest. A root says what is known of all the pointers that share its space.
#[derive(Clone, Copy, Default)]
pub struct Class {
    parent: Option<Id<Class>>,
    rank: u8,
    pub origins: Origins,
    /// Whether it is the same in all specialisations of a function, because something outside the function shares it.
    pub is_shared: bool,
    /// Whether it can hold a number that is not known to be an address, such as `(void *)-1`.
    pub is_sentinel: bool,
    /// Whether anything may be written through it.
    pub is_written: bool,
    /// Whether anything may be read or written through it.
    pub is_followed: bool,
    /// Whether it is compared with anything but null.
    pub is_compared: bool,
    /// Its position among the spaces that tell its function's specialisations apart.
    pub parameter: Option<u32>,
}

impl Class {
    /// Whether no address has been seen to reach it.
    pub fn is_empty(&self) -> bool {
        self.origins.iter().all(Option::is_none)
    }

    /// Adds what is known of another class.
    fn absorb(&mut self, other: &Self) {
        self.is_shared |= other.is_shared;
        self.is_sentinel |= other.is_sentinel;
        self.is_written |= other.is_written;
        self.is_followed |= other.is_followed;
        self.is_compared |= other.is_compared;
        for (own, theirs) in self.origins.iter_mut().zip(other.origins) {
            *own = own.or(theirs);
        }
    }
}

/// How two terms can disagree.
pub enum Clash {
    /// Both spaces are written, and they are `constant` and `global`.
    Mismatch,
    /// A variable has `constant` and a space that lifting would make the same.
    Mixed(Origins),
    /// A variable has two spaces.
    Conflict(Origins),
}

pub struct Classes {
    classes: Arena<Class>,
    pub terms: Arena<Term>,
    language: Language,
    /// Whether the driver tells a pointer that says `private` from one that says nothing, and the source has both.
    tells_private_apart: bool,
}

fn spaces(origins: &Origins) -> impl Iterator<Item = Space> {
    Space::ALL
        .into_iter()
        .filter(|&space| origins[space as usize].is_some())
}

impl Classes {
    pub fn new(module: &Module) -> Self {
        let types = &module.types;
        let language = module.language;
        let says_private = |ty| {
            let own = types.prototype(ty).map_or(ty, |prototype| prototype.result);
            std::iter::successors(Some(own), |&ty| types.target(ty)).any(|ty| {
                matches!(types.kind(ty), TypeKind::Pointer(to) if types.qualifiers(to).space == Some(Space::Private))
            })
        };
        let tells_private_apart = language.driver_space != language.default_space
            && module.declarators.iter().any(|(_, it)| says_private(it.ty));
        Self {
            classes: Arena::default(),
            terms: Arena::default(),
            language,
            tells_private_apart,
        }
    }

    /// Whether a pointer to this space needs no word to say so.
    pub fn is_implied(&self, space: Space) -> bool {
        space == self.language.driver_space
            || (space == self.language.default_space && !self.tells_private_apart)
    }

    pub fn fresh(&mut self, is_shared: bool, origins: Origins) -> Term {
        Term::Variable(self.classes.push(Class {
            is_shared,
            origins,
            ..Class::default()
        }))
    }

    /// A caller's own variable for one of a function's.
    pub fn copy(&mut self, term: Term) -> Option<Term> {
        let own = Class {
            parent: None,
            rank: 0,
            is_shared: false,
            parameter: None,
            ..*self.class(term)?
        };
        Some(Term::Variable(self.classes.push(own)))
    }

    pub fn first(&self, terms: Terms) -> Option<Term> {
        self.terms[terms].first().copied()
    }

    /// Changes the class of a term, if the term is a variable.
    pub fn update(&mut self, term: Term, change: impl FnOnce(&mut Class)) {
        if let Some(class) = self.class_mut(term) {
            change(class);
        }
    }

    pub fn mark_written(&mut self, term: Term) {
        self.update(term, |class| class.is_written = true);
    }

    /// Whether the term is a variable that no address has been seen to reach.
    pub fn is_empty(&self, term: Term) -> bool {
        self.class(term).is_some_and(Class::is_empty)
    }

    /// Whether the term is `space`, or an address in `space` has reached it.
    pub fn has_space(&self, term: Term, space: Space) -> bool {
        match self.class(term) {
            Some(class) => class.origins[space as usize].is_some(),
            None => term == Term::Fixed(space),
        }
    }

    /// The classes that only ever hold numbers, and whose space no caller decides.
    pub fn numbers(&self) -> Vec<Term> {
        let holds_numbers = |it: &Class| {
            it.is_sentinel && it.is_empty() && !it.is_followed && it.parameter.is_none()
        };
        let found = self
            .classes
            .iter()
            .filter(|(_, class)| class.parent.is_none() && holds_numbers(class));
        found.map(|(id, _)| Term::Variable(id)).collect()
    }

    fn root(&self, mut id: Id<Class>) -> Id<Class> {
        while let Some(parent) = self.classes[id].parent {
            id = parent;
        }
        id
    }

    /// The same term for all that are unified.
    pub fn representative(&self, term: Term) -> Term {
        if let Term::Variable(id) = term {
            Term::Variable(self.root(id))
        } else {
            term
        }
    }

    pub fn class(&self, term: Term) -> Option<&Class> {
        if let Term::Variable(id) = term {
            Some(&self.classes[self.root(id)])
        } else {
            None
        }
    }

    pub fn class_mut(&mut self, term: Term) -> Option<&mut Class> {
        let Term::Variable(id) = term else {
            return None;
        };
        let root = self.root(id);
        Some(&mut self.classes[root])
    }

    fn clash(&self, origins: &Origins) -> Option<Clash> {
        if spaces(origins).count() < 2 {
            None
        } else if self.language.driver_space == Space::Generic {
            // A generic pointer can hold any address but a `constant` one.
            let has_constant = origins[Space::Constant as usize].is_some();
            has_constant.then_some(Clash::Mixed(*origins))
        } else if spaces(origins).eq([Space::Global, Space::Constant]) {
            Some(Clash::Mixed(*origins))
        } else {
            Some(Clash::Conflict(*origins))
        }
    }

    /// Makes two terms equal, because of `value`. Returns a clash that neither had before.
    pub fn unify(&mut self, a: Term, b: Term, value: ExprId) -> Option<Clash> {
        match (a, b) {
            (Term::Fixed(Space::Global), Term::Fixed(Space::Constant))
            | (Term::Fixed(Space::Constant), Term::Fixed(Space::Global)) => Some(Clash::Mismatch),
            (Term::Fixed(_), Term::Fixed(_)) => None,
            (Term::Variable(id), Term::Fixed(space)) | (Term::Fixed(space), Term::Variable(id)) => {
                let mut other = Class::default();
                other.origins[space as usize] = Some(value);
                self.merge_into(self.root(id), other)
            }
            (Term::Variable(a), Term::Variable(b)) => self.join(self.root(a), self.root(b)),
        }
    }

    /// Makes the root of lower rank a child of the other.
    fn join(&mut self, mut child: Id<Class>, mut root: Id<Class>) -> Option<Clash> {
        if child == root {
            return None;
        }
        if self.classes[child].rank > self.classes[root].rank {
            std::mem::swap(&mut child, &mut root);
        }
        self.classes[child].parent = Some(root);
        if self.classes[child].rank == self.classes[root].rank {
            self.classes[root].rank += 1;
        }
        self.merge_into(root, self.classes[child])
    }

    fn merge_into(&mut self, root: Id<Class>, other: Class) -> Option<Clash> {
        let has_conflict =
            |class: &Class| matches!(self.clash(&class.origins), Some(Clash::Conflict(_)));
        let is_reported = has_conflict(&self.classes[root]) || has_conflict(&other);
        self.classes[root].absorb(&other);
        if is_reported {
            return None;
        }
        self.clash(&self.classes[root].origins)
    }

    /// The space of a class that has these origins.
    fn settle(&self, origins: &Origins) -> Space {
        let mut spaces = spaces(origins);
        match (spaces.next(), spaces.next()) {
            (Some(Space::Constant), None) => Space::Constant,
            (Some(only), None) if self.language.default_space != Space::Generic => only,
            (Some(first), _) if self.language.driver_space != Space::Generic => first,
            _ => self.language.driver_space,
        }
    }

    /// The space of a term, in the specialisation that has these `parameters`.
    pub fn resolve(&self, term: Term, parameters: &[Space]) -> Space {
        let class = match term {
            Term::Fixed(space) => return space,
            Term::Variable(id) => &self.classes[self.root(id)],
        };
        let given = class
            .parameter
            .and_then(|position| parameters.get(position as usize));
        given
            .copied()
            .unwrap_or_else(|| self.settle(&class.origins))
    }

    /// Whether any variable has a space that the driver would not give it.
    pub fn has_inferred(&self) -> bool {
        self.tells_private_apart
            || self.classes.iter().any(|(_, class)| {
                class.parent.is_none() && !self.is_implied(self.settle(&class.origins))
            })
    }
}
