//! The slots of members and expressions, and what it takes to give a value to something.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{Clash, Classes, Origins, Term};
use super::puns::{Puns, Side};
use super::shapes::{Shapes, base};
use super::{Crossing, Findings, Placed, Terms};
use crate::check::{Part, Sink, is_null, walk};
use crate::layout::Space;
use crate::syntax::{
    Expr, ExprId, ExprKind, Id, Init, Module, Record, Run, Table, TypeId, TypeKind, Variable,
};
use crate::text::diagnostic::{Fault, Result};

pub const NO_TERMS: Terms = Run {
    start: Id::new(0),
    end: Id::new(0),
};

pub fn part_of(terms: Terms, start: usize, end: usize) -> Terms {
    let at = |index: usize| Id::new(terms.start.index().saturating_add(index)).min(terms.end);
    Run {
        start: at(start),
        end: at(end.min(terms.ids().len())),
    }
}

pub struct Flows<'a> {
    pub module: &'a Module,
    pub shapes: Shapes,
    pub classes: Classes,
    pub expressions: Table<Expr, Terms>,
    /// The slots of the members of the records that are not flexible.
    pub members: FxHashMap<(Id<Record>, usize), Terms>,
    pub puns: Puns,
    /// Where each variable is that may be a table. That is `global`, but the class says whether anything writes there.
    pub homes: FxHashMap<Id<Variable>, Term>,
    pub faults: Vec<Fault>,
    pub found: Findings,
}

impl<'a> Flows<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut flows = Self {
            module,
            shapes: Shapes::new(module),
            classes: Classes::new(module),
            expressions: module.expressions.map(|_, _| NO_TERMS),
            members: FxHashMap::default(),
            puns: Puns::default(),
            homes: FxHashMap::default(),
            faults: Vec::new(),
            found: Findings::default(),
        };
        let has_static_pointers = (module.variables.iter()).any(|(_, it)| {
            it.function.is_some() && it.class.is_static() && module.types.holds_pointer(it.ty)
        });
        for (id, record) in module
            .types
            .records
            .iter()
            .filter(|(_, record)| record.holds_pointer)
        {
            // Each specialisation of a function defines its structs anew.
            let is_shared =
                has_static_pointers || record.definition().is_none_or(|it| !it.is_in_function);
            for (index, member) in record.members.iter().enumerate() {
                if flows.shapes.flexible(id).is_none() {
                    let terms = flows.fresh(member.ty, is_shared);
                    flows.members.insert((id, index), terms);
                }
            }
        }
        for (id, record) in module
            .types
            .records
            .iter()
            .filter(|(_, record)| record.holds_pointer && record.is_union)
        {
            let members = record
                .members
                .iter()
                .enumerate()
                .map(|(index, it)| (it.ty, flows.member(NO_TERMS, id, index)));
            flows.overlay(members.collect(), Id::new(0));
            flows.found.shows_addresses = true;
        }
        flows
    }

    /// New slots for a type. `open` gives those whose space is not written.
    pub fn slots(&mut self, ty: TypeId, mut open: impl FnMut(&mut Classes) -> Term) -> Terms {
        let start = self.classes.terms.next_id();
        for written in self.shapes.written(&self.module.types, ty) {
            let term = written.map_or_else(|| open(&mut self.classes), Term::Fixed);
            self.classes.terms.push(term);
        }
        self.classes.terms.since(start)
    }

    pub fn fresh(&mut self, ty: TypeId, is_shared: bool) -> Terms {
        self.slots(ty, |classes| classes.fresh(is_shared, Origins::default()))
    }

    /// The slots that the driver gives a type.
    pub fn as_written(&mut self, ty: TypeId) -> Terms {
        let space = self.module.language.driver_space;
        self.slots(ty, |_| Term::Fixed(space))
    }

    pub fn joined(&mut self, first: Term, rest: Terms) -> Terms {
        let start = self.classes.terms.push(first);
        rest.ids()
            .for_each(|id| _ = self.classes.terms.push(self.classes.terms[id]));
        self.classes.terms.since(start)
    }

    /// The slots of a member, given those of its record.
    pub fn member(&self, whole: Terms, record: Id<Record>, index: usize) -> Terms {
        match self.shapes.flexible(record) {
            Some(shape) => part_of(whole, shape.starts[index], shape.starts[index + 1]),
            None => self
                .members
                .get(&(record, index))
                .copied()
                .unwrap_or(NO_TERMS),
        }
    }

    /// The slots of what a pointer points to, or an array holds.
    pub fn pointee(&self, id: ExprId) -> Terms {
        part_of(
            self.expressions[id],
            usize::from(self.module.types.is_pointer(self.module[id].ty)),
            usize::MAX,
        )
    }

    /// Where a pointer, or an array that decays, points.
    pub fn head(&mut self, id: ExprId) -> Option<Term> {
        match self.module.types.kind(self.module[id].ty) {
            TypeKind::Pointer(_) => self.classes.terms[self.expressions[id]].first().copied(),
            TypeKind::Array(..) => Some(self.place(id)),
            _ => None,
        }
    }

    /// Where an lvalue is, whose address is being taken.
    pub fn place(&mut self, mut id: ExprId) -> Term {
        let module = self.module;
        loop {
            id = match module[id].kind {
                ExprKind::Paren(inner)
                | ExprKind::Choice {
                    chosen: Some(inner),
                    ..
                } => inner,
                ExprKind::Deref(base)
                | ExprKind::Index { base, .. }
                | ExprKind::Member { base, .. } => {
                    match self.classes.terms[self.expressions[base]].first() {
                        Some(&head) if module.types.is_pointer(module[base].ty) => return head,
                        _ => base,
                    }
                }
                ExprKind::Variable(variable, _) if module.variables[variable].may_be_table => {
                    let mut origins = Origins::default();
                    origins[Space::Global as usize] = Some(id);
                    return *self
                        .homes
                        .entry(variable)
                        .or_insert_with(|| self.classes.fresh(true, origins));
                }
                kind => {
                    self.found.texts.extend(
                        matches!(kind, ExprKind::String | ExprKind::FunctionName(_)).then_some(id),
                    );
                    return Term::Fixed(
                        module
                            .types
                            .qualifiers(module[id].ty)
                            .space
                            .unwrap_or(Space::Private),
                    );
                }
            };
        }
    }

    /// The slots of the value that an expression gives.
    pub fn value(&mut self, id: ExprId) -> Terms {
        if !self.module.types.is_array(self.module[id].ty) {
            return self.expressions[id];
        }
        let place = self.place(id);
        self.joined(place, self.expressions[id])
    }

    pub fn unify(&mut self, a: Term, b: Term, value: ExprId) {
        let is_shared = [a, b].iter().any(|&term| {
            self.classes
                .class(term)
                .is_some_and(|class| class.is_shared)
        });
        match self.classes.unify(a, b, value) {
            Some(Clash::Mismatch) => self.found.has_mismatch = true,
            Some(Clash::Mixed(origins)) if self.found.mixed.is_none() => {
                self.found.mixed = Some(self.two_spaces(value, &origins, is_shared))
            }
            Some(Clash::Conflict(origins)) => self
                .faults
                .push(self.two_spaces(value, &origins, is_shared)),
            _ => {}
        }
    }

    fn two_spaces(&self, value: ExprId, origins: &Origins, is_shared: bool) -> Fault {
        let module = self.module;
        let mut found: Vec<_> = Space::ALL
            .into_iter()
            .filter_map(|space| Some((origins[space as usize]?, space.name())))
            .collect();
        found.sort();
        let names: Vec<_> = found.iter().map(|&(_, name)| name).collect();
        let message = format!(
            "one pointer would hold both `{}` addresses, but in OpenCL C it has one address space; use a pointer for each",
            names.join("` and `")
        );
        let because = found.into_iter().map(|(origin, name)| {
            let text: String = module
                .text
                .spell(module[origin].span)
                .chars()
                .take(60)
                .collect();
            module.fault(origin, format!("it is `{name}` because of `{text}`"))
        });
        let shared = "a pointer has one space in the whole program if it is static, is reached through `void *` or a cast, or is a member of a union or of a struct that is recursive or nested";
        let notes = because
            .chain(is_shared.then(|| module.fault(value, shared)))
            .collect();
        module.fault(value, message).with_notes(notes)
    }

    fn unify_all(&mut self, a: Terms, b: Terms, value: ExprId) {
        for (a, b) in a.ids().zip(b.ids()) {
            let (a, b) = (self.classes.terms[a], self.classes.terms[b]);
            self.unify(a, b, value);
            if let (Term::Fixed(Space::Global | Space::Generic), other)
            | (other, Term::Fixed(Space::Global | Space::Generic)) = (a, b)
            {
                self.classes.mark_written(other);
            }
        }
    }

    /// Gives `value` to something of the type `to`, which has the slots `terms`.
    pub fn give(&mut self, value: ExprId, mut to: TypeId, mut terms: Terms) {
        let (types, mut from, mut given) = (
            &self.module.types,
            self.module[value].ty,
            self.expressions[value],
        );
        let is_pointee = types.is_pointer(to);
        if let TypeKind::Pointer(target) = types.kind(to) {
            let (Some(source), Some(&own)) =
                (types.target(from), self.classes.terms[terms].first())
            else {
                return;
            };
            let Some(head) = self.head(value).filter(|_| !is_null(self.module, value)) else {
                return;
            };
            // What is done through a pointer whose space is written is not followed.
            if matches!(own, Term::Fixed(Space::Global | Space::Generic))
                && !types.qualifiers(target).is_const
            {
                self.classes.mark_written(head);
            }
            // Lifting must not make a table writable.
            let is_cast = self.module[value]
                .parent
                .is_some_and(|it| matches!(self.module[it].kind, ExprKind::Cast(..)));
            if (own, head) != (Term::Fixed(Space::Global), Term::Fixed(Space::Constant))
                || is_cast
                || types.qualifiers(target).is_const
            {
                self.unify(own, head, value);
            }
            (to, terms, from, given) = (
                target,
                part_of(terms, 1, usize::MAX),
                source,
                self.pointee(value),
            );
        }
        if types.is_unknown(to) {
            self.lose_track(value);
        }
        loop {
            (to, from) = (types.innermost(to), types.innermost(from));
            match (types.kind(to), types.kind(from)) {
                (TypeKind::Pointer(target), TypeKind::Pointer(source)) => {
                    self.unify_all(part_of(terms, 0, 1), given, value);
                    (to, terms, from, given) = (
                        target,
                        part_of(terms, 1, usize::MAX),
                        source,
                        part_of(given, 1, usize::MAX),
                    );
                }
                (a, b) if a == b => return self.unify_all(terms, given, value),
                (a, b) => {
                    if let (TypeKind::Record(to), TypeKind::Record(from)) = (a, b) {
                        self.found.crossings.push(Crossing { value, from, to });
                    }
                    // Rust's pointers are all `global`.
                    for ((host, _), (ty, terms)) in
                        [((to, terms), (from, given)), ((from, given), (to, terms))]
                    {
                        if types.holds_pointer(host)
                            && types
                                .record(host)
                                .is_some_and(|it| types.records[it].host().is_some())
                        {
                            self.reachable(ty, terms).into_iter().for_each(|term| {
                                self.unify(term, Term::Fixed(Space::Global), value)
                            });
                        }
                    }
                    self.found.shows_addresses |= types.holds_pointer(from)
                        && !types.holds_pointer(to)
                        && a != TypeKind::Bool;
                    if types.is_wide(to) && types.is_pointer(from) && is_pointee {
                        let message = "this reads a pointer as an integer, but this program does not store its pointers as addresses; read the pointer, and cast its value";
                        self.found
                            .unfollowed
                            .push(self.module.fault(value, message));
                    }
                    if types.holds_pointer(to) && types.holds_pointer(from) && is_pointee {
                        self.overlay(vec![(to, terms), (from, given)], value);
                    }
                    self.pun(to, terms, value, Side::View);
                    // A pointer that is only tested, or made a number, hides nothing.
                    if is_pointee || !types.is_pointer(from) {
                        self.pun(from, given, value, Side::Object);
                    }
                    return;
                }
            }
        }
    }

    /// Notes that anything may be written through a value, if it is or holds a pointer.
    pub fn lose_track(&mut self, value: ExprId) {
        if self.module.types.is_array(self.module[value].ty)
            && matches!(
                self.module[self.module.inner(value)].kind,
                ExprKind::String | ExprKind::FunctionName(_)
            )
        {
            return;
        }
        let inner = self.reachable(self.module[value].ty, self.expressions[value]);
        self.head(value)
            .into_iter()
            .chain(inner)
            .for_each(|term| self.classes.mark_written(term));
    }

    /// The slots of a type, and of the members of every record that can be reached from it.
    pub fn reachable(&self, ty: TypeId, terms: Terms) -> Vec<Term> {
        let (types, mut seen) = (&self.module.types, FxHashSet::default());
        let (mut found, mut pending) = (self.classes.terms[terms].to_vec(), vec![ty]);
        while let Some(ty) = pending.pop() {
            let record = types
                .record(base(types, ty))
                .filter(|&id| types.records[id].holds_pointer && seen.insert(id));
            for (id, (index, member)) in record.into_iter().flat_map(|id| {
                std::iter::repeat(id).zip(types.records[id].members.iter().enumerate())
            }) {
                found.extend(
                    self.members
                        .get(&(id, index))
                        .into_iter()
                        .flat_map(|&own| &self.classes.terms[own]),
                );
                pending.push(member.ty);
            }
        }
        found
    }

    /// `is_variable` says that a lone pointer is a variable's, and so in no array, struct or compound literal.
    pub fn initialize(&mut self, ty: TypeId, terms: Terms, init: Init, is_variable: bool) {
        let types = &self.module.types;
        match init {
            Init::Expr(value) if matches!(types.kind(ty), TypeKind::Record(_)) => {
                self.give(value, ty, terms)
            }
            _ if types.holds_pointer(ty) => {
                let (module, places) = (self.module, !(is_variable && types.is_pointer(ty)));
                let fault = walk(
                    module,
                    ty,
                    terms,
                    init,
                    &mut Leaves {
                        flows: self,
                        places,
                    },
                )
                .err();
                // A pointer that is missed keeps its space, and the driver refuses any other.
                self.found.unfollowed.extend(fault);
            }
            _ => {}
        }
    }
}

struct Leaves<'a, 'm> {
    flows: &'a mut Flows<'m>,
    places: bool,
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
        if let (true, Some(&term)) = (
            self.places && self.flows.module.types.is_pointer(ty),
            self.flows.classes.terms[position].first(),
        ) {
            self.flows.found.placed.push(Placed { value, term });
        }
        Ok(())
    }
}
