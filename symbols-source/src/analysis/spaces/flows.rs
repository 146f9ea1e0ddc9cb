//! The state of an inference: the slots of members and expressions, and the clashes that unifying them has found.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Findings;
use super::classes::{Clash, Classes, NO_TERMS, Origins, Term, Terms, of_pointee, part_of};
use super::puns::Puns;
use super::shapes::{Shapes, base};
use crate::layout::Space;
use crate::syntax::{
    Expr, ExprId, ExprKind, Id, Module, Record, Table, TypeId, TypeKind, Variable,
};
use crate::text::diagnostic::Fault;

/// Stands for the cause of a unification that no expression brings about.
pub const NO_CAUSE: ExprId = Id::new(0);

/// A type with its slots.
#[derive(Clone, Copy)]
pub struct Typed {
    pub ty: TypeId,
    pub terms: Terms,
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
        flows.add_members();
        flows
    }

    /// Gives slots to the members of the records that are not flexible.
    fn add_members(&mut self) {
        let module = self.module;
        let has_static_pointers = module.variables.iter().any(|(_, it)| {
            it.function.is_some() && it.class.is_static() && module.types.holds_pointer(it.ty)
        });
        for (id, record) in module.types.records.iter() {
            if !record.holds_pointer || self.shapes.flexible(id).is_some() {
                continue;
            }
            // Each specialisation of a function defines its structs anew.
            let is_shared =
                has_static_pointers || record.definition().is_none_or(|it| !it.is_in_function);
            for (index, member) in record.members.iter().enumerate() {
                let terms = self.fresh(member.ty, is_shared);
                self.members.insert((id, index), terms);
            }
        }
    }

    /// How many slots a type has.
    pub fn count(&self, ty: TypeId) -> usize {
        self.shapes.count(&self.module.types, ty)
    }

    /// New slots for a type. `open` gives those whose space is not written.
    fn slots(&mut self, ty: TypeId, mut open: impl FnMut(&mut Classes) -> Term) -> Terms {
        let start = self.classes.terms.next_id();
        for written in self.shapes.written(&self.module.types, ty) {
            let term = written.map_or_else(|| open(&mut self.classes), Term::Fixed);
            self.classes.terms.push(term);
        }
        self.classes.terms.since(start)
    }

    /// New slots for a type, with a variable for each space that is not written.
    pub fn fresh(&mut self, ty: TypeId, is_shared: bool) -> Terms {
        self.slots(ty, |classes| classes.fresh(is_shared, Origins::default()))
    }

    /// The slots that the driver gives a type.
    pub fn as_written(&mut self, ty: TypeId) -> Terms {
        let space = self.module.language.driver_space;
        self.slots(ty, |_| Term::Fixed(space))
    }

    /// The slots of a pointer to an lvalue.
    pub fn address_of(&mut self, lvalue: ExprId) -> Terms {
        let place = self.place(lvalue);
        let start = self.classes.terms.push(place);
        for id in self.expressions[lvalue].ids() {
            self.classes.terms.push(self.classes.terms[id]);
        }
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
        if self.module.types.is_pointer(self.module[id].ty) {
            of_pointee(self.expressions[id])
        } else {
            self.expressions[id]
        }
    }

    /// Where a pointer, or an array that decays, points.
    pub fn head(&mut self, id: ExprId) -> Option<Term> {
        match self.module.types.kind(self.module[id].ty) {
            TypeKind::Pointer(_) => self.classes.first(self.expressions[id]),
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
                    match self.classes.first(self.expressions[base]) {
                        Some(head) if module.types.is_pointer(module[base].ty) => return head,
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
                    if matches!(kind, ExprKind::String | ExprKind::FunctionName(_)) {
                        self.found.texts.push(id);
                    }
                    let space = module.types.qualifiers(module[id].ty).space;
                    return Term::Fixed(space.unwrap_or(Space::Private));
                }
            };
        }
    }

    /// The slots of the value that an expression gives.
    pub fn value(&mut self, id: ExprId) -> Terms {
        if self.module.types.is_array(self.module[id].ty) {
            self.address_of(id)
        } else {
            self.expressions[id]
        }
    }

    /// Makes two terms equal because of `value`, and notes any clash.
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

    /// The error for a pointer that has met several spaces, with a note for the origin of each.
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
        let mut notes = Vec::new();
        for (origin, name) in found {
            let text = module.text.spell(module[origin].span);
            let text: String = text.chars().take(60).collect();
            notes.push(module.fault(origin, format!("it is `{name}` because of `{text}`")));
        }
        if is_shared {
            let note = "a pointer has one space in the whole program if it is static, is reached through `void *` or a cast, or is a member of a union or of a struct that is recursive or nested";
            notes.push(module.fault(value, note));
        }
        module.fault(value, message).with_notes(notes)
    }

    /// Notes that anything may be written through a value, if it is or holds a pointer.
    pub fn lose_track(&mut self, value: ExprId) {
        let module = self.module;
        let is_text = matches!(
            module[module.inner(value)].kind,
            ExprKind::String | ExprKind::FunctionName(_)
        );
        if is_text && module.types.is_array(module[value].ty) {
            return;
        }
        if let Some(head) = self.head(value) {
            self.classes.mark_written(head);
        }
        for term in self.reachable(module[value].ty, self.expressions[value]) {
            self.classes.mark_written(term);
        }
    }

    /// The slots of a type, and of the members of every record that can be reached from it.
    pub fn reachable(&self, ty: TypeId, terms: Terms) -> Vec<Term> {
        let types = &self.module.types;
        let mut found = self.classes.terms[terms].to_vec();
        let mut seen = FxHashSet::default();
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            let Some(id) = types.record(base(types, ty)) else {
                continue;
            };
            if !types.records[id].holds_pointer || !seen.insert(id) {
                continue;
            }
            for (index, member) in types.records[id].members.iter().enumerate() {
                if let Some(&own) = self.members.get(&(id, index)) {
                    found.extend(&self.classes.terms[own]);
                }
                pending.push(member.ty);
            }
        }
        found
    }
}
