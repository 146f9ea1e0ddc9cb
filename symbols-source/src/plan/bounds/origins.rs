//! Finds the memories that each pointer may have come from.
//!
//! Values flow into plain pointer variables, parameters and results, in any order and from any call. A pointer that is
//! loaded from memory or made of an integer may have come from anywhere.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::chain::{Chain, Root, base_of};
use super::checks::Memory;
use super::context::Context;
use super::memories::of_kernels;
use super::tables;
use crate::analysis::addressed;
use crate::check::is_null;
use crate::syntax::{
    Class, Declared, ExprId, ExprKind, Family, Id, Init, StatementKind, Table, Target, Variable,
};
use crate::text::names::n;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Memory(Memory),
    Private,
    /// `constant` memory whose size the checks are not told, such as a string literal.
    Unsized,
    Anywhere,
    Null,
    /// The address that a failed check gives in place of an element's. See [`Substitute`](super::checks::Substitute).
    Withheld,
}

/// What is known of a pointer's value.
#[derive(Clone, Default, PartialEq)]
pub struct Provenance {
    pub origins: BTreeSet<Origin>,
    /// Whether the pointer may lead outside what it came from, since it is not simply the address of a variable or a member.
    pub may_stray: bool,
}

impl Provenance {
    fn straying(origins: impl IntoIterator<Item = Origin>) -> Self {
        Self {
            origins: origins.into_iter().collect(),
            may_stray: true,
        }
    }

    /// Adds another's possibilities, and returns those that are new.
    fn absorb(&mut self, other: &Self) -> Self {
        let new = Self {
            origins: &other.origins - &self.origins,
            may_stray: other.may_stray && !self.may_stray,
        };
        self.origins.extend(&new.origins);
        self.may_stray |= new.may_stray;
        new
    }
}

/// A pointer variable, or a function's result. These are the nodes of the graph along which origins flow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(Id<Variable>),
    Result(Id<Family>),
}

/// What one expression takes its value from.
#[derive(Default)]
struct Inflow {
    own: Provenance,
    holders: Vec<Holder>,
}

impl Inflow {
    fn add_straying(&mut self, origin: Origin) {
        self.own.absorb(&Provenance::straying([origin]));
    }
}

pub struct Origins<'a> {
    context: Context<'a>,
    is_unchecked: &'a Table<Family, bool>,
    is_addressed: Table<Variable, bool>,
    /// The memory of each `local` variable.
    locals: FxHashMap<Id<Variable>, Memory>,
    held: FxHashMap<Holder, Provenance>,
}

impl<'a> Origins<'a> {
    pub fn new(context: Context<'a>, is_unchecked: &'a Table<Family, bool>) -> Self {
        let module = context.input.module;
        let mut origins = Self {
            context,
            is_unchecked,
            is_addressed: addressed(module),
            locals: FxHashMap::default(),
            held: FxHashMap::default(),
        };
        let mut pending = Vec::new();
        let kernels = of_kernels(module, &origins.is_addressed);
        for own in kernels.iter().flat_map(|(_, list)| list) {
            if own.position.is_some() {
                let holder = Holder::Variable(own.variable);
                pending.push((holder, Provenance::straying([Origin::Memory(own.memory)])));
            } else {
                origins.locals.insert(own.variable, own.memory);
            }
        }
        origins.propagate(pending);
        origins
    }

    /// Fills in `held`, by passing values along the flows until no holder gets anything new. `pending` starts with what
    /// the host gives the kernels' parameters.
    fn propagate(&mut self, mut pending: Vec<(Holder, Provenance)>) {
        let mut takers: FxHashMap<Holder, Vec<Holder>> = FxHashMap::default();
        for (taker, inflow) in self.flows() {
            pending.push((taker, inflow.own));
            for giver in inflow.holders {
                takers.entry(giver).or_default().push(taker);
            }
        }
        while let Some((holder, given)) = pending.pop() {
            let new = self.held.entry(holder).or_default().absorb(&given);
            if new == Provenance::default() {
                continue;
            }
            for &taker in takers.get(&holder).into_iter().flatten() {
                pending.push((taker, new.clone()));
            }
        }
    }

    /// The provenance of a pointer, or of the address of an array.
    pub fn of(&self, id: ExprId) -> Provenance {
        let Inflow { mut own, holders } = self.inflow(id);
        for held in holders.iter().filter_map(|it| self.held.get(it)) {
            own.absorb(held);
        }
        own
    }

    /// The table that a name makes a pointer into, if the checks can be told its size there.
    pub fn table(&self, name: ExprId) -> Option<Id<Variable>> {
        let caller = self.context.input.module.caller(name)?;
        if self.is_unchecked[caller] {
            return None;
        }
        tables::pointed_into(self.context, name)
    }

    /// The origins of the address of a variable, a symbol or a literal.
    pub fn of_object(&self, object: ExprId) -> BTreeSet<Origin> {
        if let Some(table) = self.table(object) {
            return [Origin::Memory(Memory::Table(table))].into();
        }
        let module = self.context.input.module;
        let references = self.context.references_of(object).iter();
        let slots = references.filter_map(|reference| reference.slot);
        let mut memories = Vec::from_iter(slots.map(Memory::Symbol));
        let placement = self.context.placement;
        if placement.offsets_bytes.contains_key(&Target::Text(object)) {
            memories.extend(placement.tables.map(Memory::Symbol));
        }
        if let ExprKind::Variable(variable, _) = module[object].kind {
            memories.extend(self.locals.get(&variable));
        }
        if !memories.is_empty() {
            return memories.into_iter().map(Origin::Memory).collect();
        }
        match module[object].kind {
            ExprKind::Variable(variable, _) if !module.variables[variable].class.is_static() => {
                [Origin::Private].into()
            }
            ExprKind::CompoundLiteral(..) => [Origin::Private].into(),
            _ => [Origin::Unsized].into(),
        }
    }

    /// Each way in which a holder is given a value.
    fn flows(&self) -> Vec<(Holder, Inflow)> {
        let module = self.context.input.module;
        let straying = |origin: Option<Origin>| Inflow {
            own: Provenance::straying(origin),
            holders: Vec::new(),
        };
        let mut flows = Vec::new();
        for (id, variable) in module.variables.iter() {
            if variable.class == Class::Automatic && module.types.is_pointer(variable.ty) {
                let inflow = match variable.initializer.map(|it| it.value) {
                    Some(Init::Expr(value)) => self.inflow(value),
                    Some(_) => straying(Some(Origin::Anywhere)),
                    None => straying(None),
                };
                flows.push((Holder::Variable(id), inflow));
            }
        }
        for (_, expression) in module.expressions.iter() {
            match expression.kind {
                ExprKind::Assign(n::ASSIGN, target, value) => {
                    if let Some(holder) = self.holder(target) {
                        flows.push((holder, self.inflow(value)));
                    }
                }
                ExprKind::Assign(_, target, _) | ExprKind::Step(target) => {
                    if let Some(holder) = self.holder(target) {
                        flows.push((holder, straying(None)));
                    }
                }
                ExprKind::Call {
                    callee, arguments, ..
                } => self.add_arguments(callee, &module.lists[arguments], &mut flows),
                _ => {}
            }
        }
        self.add_results(&mut flows);
        flows
    }

    /// Adds a flow for each `return` of a pointer.
    fn add_results(&self, flows: &mut Vec<(Holder, Inflow)>) {
        let module = self.context.input.module;
        for item in &module.items {
            let Some(function) = item.function else {
                continue;
            };
            let prototype = module.prototype(function);
            if !prototype.is_some_and(|it| module.types.is_pointer(it.result)) {
                continue;
            }
            let result = Holder::Result(module.functions[function].family);
            for statement in &module.statements[item.statements] {
                if let StatementKind::Return(Some(value)) = statement.kind {
                    flows.push((result, self.inflow(value)));
                }
            }
        }
    }

    /// Adds a flow for each pointer that a call passes. A kernel that is called numbers its memories for itself, so
    /// nothing flows into it.
    fn add_arguments(
        &self,
        callee: ExprId,
        arguments: &[ExprId],
        flows: &mut Vec<(Holder, Inflow)>,
    ) {
        let module = self.context.input.module;
        let family = module.family(callee).map(|id| &module.families[id]);
        let helpers = family.filter(|family| !family.is_kernel);
        for &function in helpers.iter().flat_map(|family| &family.functions) {
            for (&parameter, &argument) in module.parameters(function).iter().zip(arguments) {
                let declarator = &module.declarators[parameter];
                if let Declared::Variable(variable) = declarator.declares
                    && module.types.is_pointer(declarator.ty)
                {
                    flows.push((Holder::Variable(variable), self.inflow(argument)));
                }
            }
        }
    }

    /// The variable that an expression names, if it is a pointer that only assignments can change.
    fn holder(&self, id: ExprId) -> Option<Holder> {
        let module = self.context.input.module;
        let chain = Chain::of(module, id);
        let Root::Object(name) = chain.root else {
            return None;
        };
        let ExprKind::Variable(variable, _) = module[name].kind else {
            return None;
        };
        let is_plain = matches!(
            module.variables[variable].class,
            Class::Automatic | Class::Parameter
        );
        let is_pointer = chain.links.is_empty() && module.types.is_pointer(module[name].ty);
        (is_plain && is_pointer && !self.is_addressed[variable])
            .then_some(Holder::Variable(variable))
    }

    fn inflow(&self, value: ExprId) -> Inflow {
        let module = self.context.input.module;
        let mut inflow = Inflow::default();
        let mut pending = vec![value];
        while let Some(id) = pending.pop() {
            if is_null(module, id) {
                inflow.add_straying(Origin::Null);
            } else if module.types.is_array(module[id].ty) {
                inflow.own.may_stray = true;
                self.add_address(id, &mut inflow, &mut pending);
            } else if !module.types.is_pointer(module[id].ty) {
                inflow.add_straying(Origin::Anywhere);
            } else if let Some(holder) = self.holder(id) {
                inflow.holders.push(holder);
            } else {
                self.add_operands(id, &mut inflow, &mut pending);
            }
        }
        inflow
    }

    /// Leaves the operands that a pointer takes its value from in `pending`.
    fn add_operands(&self, id: ExprId, inflow: &mut Inflow, pending: &mut Vec<ExprId>) {
        let module = self.context.input.module;
        let is_defined = |family: Id<Family>| {
            let mut functions = module.families[family].functions.iter();
            functions.all(|&function| module.functions[function].body.is_some())
        };
        match module[id].kind {
            ExprKind::Paren(value)
            | ExprKind::Comma(_, value)
            | ExprKind::Assign(n::ASSIGN, _, value)
            | ExprKind::Statements(Some(value))
            | ExprKind::Choice {
                chosen: Some(value),
                ..
            } => pending.push(value),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => pending.extend([then.unwrap_or(condition), otherwise]),
            ExprKind::Cast(_, value) | ExprKind::Step(value) | ExprKind::Assign(_, value, _) => {
                inflow.own.may_stray = true;
                pending.push(value);
            }
            ExprKind::Binary(_, a, b) => {
                inflow.own.may_stray = true;
                let is_offset_first = module.types.is_integer(module[a].ty);
                pending.push(if is_offset_first { b } else { a });
            }
            ExprKind::AddressOf(lvalue) => self.add_address(lvalue, inflow, pending),
            ExprKind::Call { callee, .. } if module.family(callee).is_some_and(is_defined) => {
                inflow
                    .holders
                    .extend(module.family(callee).map(Holder::Result));
            }
            _ => inflow.add_straying(Origin::Anywhere),
        }
    }

    /// Adds the origins of an lvalue's address, or leaves the pointer that it is reached through in `pending`.
    fn add_address(&self, lvalue: ExprId, inflow: &mut Inflow, pending: &mut Vec<ExprId>) {
        let module = self.context.input.module;
        let Chain { root, links } = Chain::of(module, lvalue);
        let is_element = |&link: &ExprId| matches!(module[link].kind, ExprKind::Index { .. });
        if links.iter().any(is_element) || module.types.size_bytes(module[lvalue].ty).is_none() {
            inflow.own.may_stray = true;
        }
        let is_of_array = |link: &ExprId| {
            let is_array = |base: ExprId| module.types.is_array(module[base].ty);
            is_element(link) && base_of(module, *link).is_some_and(is_array)
        };
        let is_selection =
            matches!(root, Root::Object(name) if module.selections.contains_key(&name));
        if is_selection || links.iter().any(is_of_array) {
            inflow.add_straying(Origin::Withheld);
        }
        match root {
            Root::Pointer(pointer) => pending.push(pointer),
            Root::Object(object) => inflow.own.origins.extend(self.of_object(object)),
            Root::Temporary => inflow.add_straying(Origin::Anywhere),
        }
    }
}
