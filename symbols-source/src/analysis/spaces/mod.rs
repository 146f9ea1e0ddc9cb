//! Infers the address space of each pointer that is written without one.
//!
//! A type has a *slot* for each level of pointer in it. A slot holds the space that is written, or else a variable,
//! and wherever a value is given to something their slots are unified. A helper is solved before its callers, and
//! each call gets fresh copies of the variables in its signature. Each combination of spaces that those copies end up
//! with is a *specialisation* of the helper.
//!
//! ```text
//! int first(const int *p);                 int first(__global const int *p);
//! ... first(out) + first(mine) ...         int __sym_instance1_first(const int *p);
//! ```
//!
//! A variable that meets no other space is `private`, or `generic` where the language has that, so a source that the
//! driver accepts as it is keeps its meaning. So is one that meets two, on a driver that has generic pointers anyway.
//!
//! This is Hindley-Milner inference with union-find. `infer` runs it, and is the place to start reading.

mod classes;
mod declarations;
mod expressions;
mod flows;
mod giving;
mod guesses;
mod infer;
mod integers;
mod memory;
mod pointer_bytes;
mod puns;
mod shapes;
mod specialisations;
mod strays;
mod views;
mod writes;

use rustc_hash::FxHashMap;

use self::classes::{Classes, Term, Terms};
pub use self::infer::infer_spaces;
pub use self::memory::{Memory, Storing, held_by_parameter};
use self::shapes::Shapes;
pub use self::specialisations::Specialisation;
use self::specialisations::Specialisations;
use crate::layout::Space;
use crate::syntax::{Declarator, Expr, ExprId, Function, Id, Module, Record, Table, TypeId};
use crate::text::diagnostic::Fault;

pub struct Spaces {
    classes: Classes,
    shapes: Shapes,
    specialisations: Specialisations,
    /// The slots of each expression's type.
    expressions: Table<Expr, Terms>,
    /// The slots of each declarator's type, or of its result if it is a function's.
    declarators: FxHashMap<Id<Declarator>, Terms>,
    /// What each array that is compared or given to an overload decays into.
    decayed: FxHashMap<ExprId, Term>,
    /// Whether any pointer gets a space that the driver would not give it.
    pub infers: bool,
    pub found: Findings,
    pub memory: Memory,
}

/// What inference comes across, and later phases act on.
#[derive(Default)]
pub struct Findings {
    /// Where a pointer without a space first holds both `constant` and other addresses, which lifting makes one.
    pub mixed: Option<Fault>,
    /// Whether a pointer that is declared `constant` is given a `global` address, or the other way round.
    pub has_mismatch: bool,
    /// Whether a pointer becomes an integer, by a cast, through a union or as the bytes in memory.
    pub shows_addresses: bool,
    /// Whether a pointer in memory is reached other than through its own type, and so may be copied as bytes.
    pub hides_pointers: bool,
    /// Like `hides_pointers`, but it also counts the members of structs whose objects all have the same spaces.
    pub views_pointers: bool,
    /// The string literals that become pointers.
    pub texts: Vec<ExprId>,
    /// The pointers that initialisers put into arrays, structs and compound literals.
    pub placed: Vec<Placed>,
    pub crossings: Vec<Crossing>,
    /// The errors for the pointers that cannot be followed into or out of memory, if some there are not addresses.
    pub unfollowed: Vec<Fault>,
}

/// A pointer that an initialiser puts into memory, with the slot that it is given to.
#[derive(Clone, Copy)]
pub struct Placed {
    pub value: ExprId,
    term: Term,
}

/// A value of one struct, or a pointer to one, that is taken for another.
pub struct Crossing {
    pub value: ExprId,
    pub from: Id<Record>,
    pub to: Id<Record>,
}

impl Spaces {
    fn space(&self, specialisation: Option<Id<Specialisation>>, term: Term) -> Space {
        let parameters = self.specialisations.parameters(specialisation);
        self.classes.resolve(term, parameters)
    }

    fn spaces(&self, specialisation: Option<Id<Specialisation>>, terms: Terms) -> Vec<Space> {
        self.classes.terms[terms]
            .iter()
            .map(|&term| self.space(specialisation, term))
            .collect()
    }

    /// Whether a pointer to this space needs no word to say so.
    pub fn is_implied(&self, space: Space) -> bool {
        self.classes.is_implied(space)
    }

    /// The space in each slot of a declarator's type. It is empty if they are all as written.
    pub fn of_declarator(
        &self,
        specialisation: Option<Id<Specialisation>>,
        id: Id<Declarator>,
    ) -> Vec<Space> {
        self.declarators
            .get(&id)
            .map(|&terms| self.spaces(specialisation, terms))
            .unwrap_or_default()
    }

    /// The space in each slot of an expression's type.
    pub fn of_expression(
        &self,
        specialisation: Option<Id<Specialisation>>,
        id: ExprId,
    ) -> Vec<Space> {
        self.spaces(specialisation, self.expressions[id])
    }

    /// What a pointer points to. It also knows an array that is compared, or that is given to an overload.
    pub fn of_target(
        &self,
        module: &Module,
        specialisation: Option<Id<Specialisation>>,
        id: ExprId,
    ) -> Option<Space> {
        let term = match self.decayed.get(&id) {
            Some(&term) => term,
            None if module.types.is_pointer(module[id].ty) => {
                self.classes.first(self.expressions[id])?
            }
            None => return None,
        };
        Some(self.space(specialisation, term))
    }

    /// What a pointer points to in each specialisation of the function around it.
    pub fn possible_targets(
        &self,
        module: &Module,
        pointer: ExprId,
    ) -> impl Iterator<Item = Option<Space>> {
        let specialisations = self.specialisations_around(module, pointer).iter();
        specialisations.map(move |&id| self.of_target(module, Some(id), pointer))
    }

    /// The specialisations of the function that evaluates an expression. There are none at file scope.
    fn specialisations_around(&self, module: &Module, id: ExprId) -> &[Id<Specialisation>] {
        match module[id].context.function {
            Some(function) => self.specialisations(function),
            None => &[],
        }
    }

    pub fn of_placed(&self, specialisation: Option<Id<Specialisation>>, placed: Placed) -> Space {
        self.space(specialisation, placed.term)
    }

    /// A function has at least one specialisation. The first keeps the function's name.
    pub fn specialisations(&self, function: Id<Function>) -> &[Id<Specialisation>] {
        &self.specialisations.of_function[function]
    }

    pub fn specialisation(&self, id: Id<Specialisation>) -> &Specialisation {
        &self.specialisations.all[id]
    }

    /// The specialisation of `function` that `call` reaches from `caller`.
    pub fn callee(
        &self,
        caller: Option<Id<Specialisation>>,
        call: ExprId,
        function: Id<Function>,
    ) -> Id<Specialisation> {
        self.specialisations
            .callee(&self.classes, caller, call, function)
    }

    /// Where each member's slots start among a record's, if its objects can differ in the spaces of their members.
    pub fn member_slots(&self, record: Id<Record>) -> Option<&[usize]> {
        self.shapes.flexible(record).map(|shape| &shape.starts[..])
    }

    /// The space that each slot of a type is written with.
    pub fn written<'a>(
        &'a self,
        module: &'a Module,
        ty: TypeId,
    ) -> impl Iterator<Item = Option<Space>> + 'a {
        self.shapes.written(&module.types, ty)
    }
}
