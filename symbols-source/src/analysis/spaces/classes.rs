//! Variables that stand for address spaces, and the classes of them that must be equal.

use crate::layout::Space;
use crate::syntax::{Arena, ExprId, Id, Language, Module, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Fixed(Space),
    Variable(Id<Class>),
}

/// For each space, the first value that brought it.
pub type Origins = [Option<ExprId>; Space::ALL.len()];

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
}

/// What giving a value to a pointer came to.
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

fn spaces(origins: &Origins) -> impl Iterator<Item = Space> + Clone {
    Space::ALL
        .into_iter()
        .filter(|&space| origins[space as usize].is_some())
}

impl Classes {
    pub fn new(module: &Module) -> Self {
        let (types, language) = (&module.types, module.language);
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

    pub fn mark_written(&mut self, term: Term) {
        self.class_mut(term)
            .into_iter()
            .for_each(|class| class.is_written = true);
    }

    pub fn mark_followed(&mut self, term: Term) {
        self.class_mut(term)
            .into_iter()
            .for_each(|class| class.is_followed = true);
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
        let (spaces, has_constant) = (spaces(origins), origins[Space::Constant as usize].is_some());
        match () {
            () if spaces.clone().count() < 2 => None,
            () if self.language.driver_space == Space::Generic => {
                has_constant.then_some(Clash::Mixed(*origins))
            }
            () if spaces.eq([Space::Global, Space::Constant]) => Some(Clash::Mixed(*origins)),
            () => Some(Clash::Conflict(*origins)),
        }
    }

    /// Makes two terms equal, because of `value`. Returns a clash that neither had before.
    pub fn unify(&mut self, a: Term, b: Term, value: ExprId) -> Option<Clash> {
        let (root, mut other) = match (a, b) {
            (Term::Fixed(a), Term::Fixed(b)) => {
                let is_mismatch = a != b
                    && [a, b]
                        .iter()
                        .all(|space| matches!(space, Space::Global | Space::Constant));
                return is_mismatch.then_some(Clash::Mismatch);
            }
            (Term::Variable(id), Term::Fixed(space)) | (Term::Fixed(space), Term::Variable(id)) => {
                let mut other = Class::default();
                other.origins[space as usize] = Some(value);
                (self.root(id), other)
            }
            (Term::Variable(a), Term::Variable(b)) => {
                let (a, b) = (self.root(a), self.root(b));
                let (lower, higher) = if self.classes[a].rank <= self.classes[b].rank {
                    (a, b)
                } else {
                    (b, a)
                };
                if lower == higher {
                    return None;
                }
                self.classes[lower].parent = Some(higher);
                self.classes[higher].rank +=
                    u8::from(self.classes[lower].rank == self.classes[higher].rank);
                (higher, self.classes[lower])
            }
        };
        let known = [self.classes[root].origins, other.origins]
            .iter()
            .any(|it| matches!(self.clash(it), Some(Clash::Conflict(_))));
        let class = &mut self.classes[root];
        class.is_shared |= other.is_shared;
        class.is_sentinel |= other.is_sentinel;
        class.is_written |= other.is_written;
        class.is_followed |= other.is_followed;
        class.is_compared |= other.is_compared;
        class
            .origins
            .iter_mut()
            .zip(&mut other.origins)
            .for_each(|(own, theirs)| *own = own.or(*theirs));
        self.clash(&self.classes[root].origins).filter(|_| !known)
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
        match (term, self.class(term)) {
            (_, Some(class)) => {
                let given = class
                    .parameter
                    .and_then(|position| parameters.get(position as usize));
                given
                    .copied()
                    .unwrap_or_else(|| self.settle(&class.origins))
            }
            (Term::Fixed(space), _) => space,
            (Term::Variable(_), None) => self.language.driver_space,
        }
    }

    /// Whether any variable has a space that the driver would not give it.
    pub fn has_inferred(&self) -> bool {
        self.tells_private_apart
            || self.classes.iter().any(|(_, class)| {
                class.parent.is_none() && !self.is_implied(self.settle(&class.origins))
            })
    }
}
