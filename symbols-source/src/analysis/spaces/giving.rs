//! Unifies the slots of a value with those of whatever is given it: by assignment, initialiser, call, return or cast.
//!
//! The two types are walked down together. Where they turn out to differ, the memory is noted as seen through another type.

use super::classes::{Term, Terms, of_pointee, part_of};
use super::flows::{Flows, Typed};
use super::puns::Side;
use super::{Crossing, Placed};
use crate::analysis::parent_kind;
use crate::check::{Part, Sink, is_null, walk};
use crate::layout::Space;
use crate::syntax::{ExprId, ExprKind, Id, Init, Record, TypeId, TypeKind};
use crate::text::diagnostic::Result;

/// What an initialiser is of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Initialized {
    Variable,
    CompoundLiteral,
}

impl Flows<'_> {
    /// Gives `value` to something of the type `ty`, which has the slots `terms`.
    pub fn give(&mut self, value: ExprId, ty: TypeId, terms: Terms) {
        let module = self.module;
        let types = &module.types;
        let TypeKind::Pointer(target) = types.kind(ty) else {
            let from = Typed {
                ty: module[value].ty,
                terms: self.expressions[value],
            };
            return self.match_types(value, Typed { ty, terms }, from, false);
        };
        if let Some(source) = types.target(module[value].ty)
            && let Some(own) = self.classes.first(terms)
            && let Some(head) = self.head(value)
            && !is_null(module, value)
        {
            self.give_address(value, own, head, types.qualifiers(target).is_const);
            let to = Typed {
                ty: target,
                terms: of_pointee(terms),
            };
            let from = Typed {
                ty: source,
                terms: self.pointee(value),
            };
            self.match_types(value, to, from, true);
        }
    }

    /// Unifies `own`, the first slot of a pointer, with `head`, which is where `value` points.
    fn give_address(&mut self, value: ExprId, own: Term, head: Term, points_to_const: bool) {
        // What is done through a pointer whose space is written is not followed.
        if matches!(own, Term::Fixed(Space::Global | Space::Generic)) && !points_to_const {
            self.classes.mark_written(head);
        }
        // Lifting must not make a table writable, so this mismatch is left for the driver to refuse.
        let is_cast = matches!(parent_kind(self.module, value), Some(ExprKind::Cast(..)));
        let makes_table_writable = own == Term::Fixed(Space::Global)
            && head == Term::Fixed(Space::Constant)
            && !points_to_const
            && !is_cast;
        if !makes_table_writable {
            self.unify(own, head, value);
        }
    }

    /// `is_pointee` says that `from` is the type of what `value` points to, and not that of `value` itself.
    fn match_types(&mut self, value: ExprId, mut to: Typed, mut from: Typed, is_pointee: bool) {
        let types = &self.module.types;
        if types.is_unknown(to.ty) {
            self.lose_track(value);
        }
        loop {
            to.ty = types.innermost(to.ty);
            from.ty = types.innermost(from.ty);
            match (types.kind(to.ty), types.kind(from.ty)) {
                (TypeKind::Pointer(target), TypeKind::Pointer(source)) => {
                    self.unify_all(part_of(to.terms, 0, 1), from.terms, value);
                    to = Typed {
                        ty: target,
                        terms: of_pointee(to.terms),
                    };
                    from = Typed {
                        ty: source,
                        terms: of_pointee(from.terms),
                    };
                }
                (a, b) if a == b => return self.unify_all(to.terms, from.terms, value),
                _ => return self.convert(value, to, from, is_pointee),
            }
        }
    }

    fn unify_all(&mut self, a: Terms, b: Terms, value: ExprId) {
        for (a, b) in a.ids().zip(b.ids()) {
            let a = self.classes.terms[a];
            let b = self.classes.terms[b];
            self.unify(a, b, value);
            if let (Term::Fixed(Space::Global | Space::Generic), other)
            | (other, Term::Fixed(Space::Global | Space::Generic)) = (a, b)
            {
                self.classes.mark_written(other);
            }
        }
    }

    /// Notes that something of the type `from` is taken for the different type `to`.
    fn convert(&mut self, value: ExprId, to: Typed, from: Typed, is_pointee: bool) {
        let module = self.module;
        let types = &module.types;
        if let (TypeKind::Record(to), TypeKind::Record(from)) =
            (types.kind(to.ty), types.kind(from.ty))
        {
            self.found.crossings.push(Crossing { value, from, to });
        }
        self.match_rust_struct(value, to.ty, from);
        self.match_rust_struct(value, from.ty, to);
        self.found.shows_addresses |= types.holds_pointer(from.ty)
            && !types.holds_pointer(to.ty)
            && types.kind(to.ty) != TypeKind::Bool;
        if is_pointee && types.is_wide(to.ty) && types.is_pointer(from.ty) {
            let message = "this reads a pointer as an integer, but this program does not store its pointers as addresses; read the pointer, and cast its value";
            self.found.unfollowed.push(module.fault(value, message));
        }
        if is_pointee && types.holds_pointer(to.ty) && types.holds_pointer(from.ty) {
            self.overlay(&[to, from], value);
        }
        self.pun(to.ty, to.terms, value, Side::View);
        // A pointer that is only tested, or made a number, hides nothing.
        if is_pointee || !types.is_pointer(from.ty) {
            self.pun(from.ty, from.terms, value, Side::Object);
        }
    }

    /// Rust's pointers are all `global`. So are those of `other`, if `ty` is a Rust struct that holds one.
    fn match_rust_struct(&mut self, value: ExprId, ty: TypeId, other: Typed) {
        let types = &self.module.types;
        let is_rusts = types
            .record(ty)
            .is_some_and(|id| types.records[id].host().is_some());
        if is_rusts && types.holds_pointer(ty) {
            for term in self.reachable(other.ty, other.terms) {
                self.unify(term, Term::Fixed(Space::Global), value);
            }
        }
    }

    /// Gives each value of an initialiser to its part of an object.
    pub fn initialize(&mut self, what: Initialized, ty: TypeId, terms: Terms, init: Init) {
        let module = self.module;
        let types = &module.types;
        if let Init::Expr(value) = init
            && matches!(types.kind(ty), TypeKind::Record(_))
        {
            self.give(value, ty, terms);
        } else if types.holds_pointer(ty) {
            let is_pointer_variable = what == Initialized::Variable && types.is_pointer(ty);
            let mut leaves = Leaves {
                flows: self,
                is_in_memory: !is_pointer_variable,
            };
            if let Err(fault) = walk(module, ty, terms, init, &mut leaves) {
                // A pointer that is missed keeps its space, and the driver refuses any other.
                self.found.unfollowed.push(fault);
            }
        }
    }
}

/// Receives the values of an initialiser.
struct Leaves<'a, 'm> {
    flows: &'a mut Flows<'m>,
    /// Whether they go into an array, a struct or a compound literal.
    is_in_memory: bool,
}

impl Sink for Leaves<'_, '_> {
    type Position = Terms;

    fn member(&self, position: Terms, record: Id<Record>, index: usize) -> Terms {
        self.flows.member(position, record, index)
    }

    fn leaf(&mut self, Part { ty, position, .. }: Part<Terms>, value: Init) -> Result<()> {
        let Init::Expr(value) = value else {
            return Ok(());
        };
        self.flows.give(value, ty, position);
        if self.is_in_memory
            && self.flows.module.types.is_pointer(ty)
            && let Some(term) = self.flows.classes.first(position)
        {
            self.flows.found.placed.push(Placed { value, term });
        }
        Ok(())
    }
}
