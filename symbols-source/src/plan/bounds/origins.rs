//! Finds the memories that each pointer may have come from.
//!
//! Values flow into plain pointer variables, parameters and results, in any order and from any call. A pointer that is
//! loaded from memory or made of an integer may have come from anywhere.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Context;
use super::chain::{Chain, Root};
use super::memories::{Memory, of_kernels};
use crate::analysis::addressed;
use crate::check::is_null;
use crate::names::n;
use crate::syntax::{
    Class, Declared, ExprId, ExprKind, Family, Id, Init, StatementKind, Table, Target, Variable,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Memory(Memory),
    /// `private` memory, or `constant` memory that the driver keeps.
    Unchecked,
    Anywhere,
    Null,
    /// It is not simply the address of a variable or of one of its members, so it may lead outside what it came from.
    Moved,
}

/// What holds pointers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(Id<Variable>),
    Result(Id<Family>),
}

/// What one expression takes its value from.
#[derive(Default)]
struct Inflow {
    origins: BTreeSet<Origin>,
    holders: Vec<Holder>,
}

pub struct Origins<'a> {
    context: Context<'a>,
    is_addressed: Table<Variable, bool>,
    /// The memory of each `local` variable.
    locals: FxHashMap<Id<Variable>, Memory>,
    held: FxHashMap<Holder, BTreeSet<Origin>>,
}

impl<'a> Origins<'a> {
    pub fn new(context: Context<'a>) -> Self {
        let module = context.input.module;
        let mut origins = Self {
            context,
            is_addressed: addressed(module),
            locals: FxHashMap::default(),
            held: FxHashMap::default(),
        };
        let mut pending = Vec::new();
        let kernels = of_kernels(module, &origins.is_addressed);
        for own in kernels.iter().flat_map(|(_, list)| list) {
            if own.position.is_some() {
                let holder = Holder::Variable(own.variable);
                pending.extend([
                    (holder, Origin::Memory(own.memory)),
                    (holder, Origin::Moved),
                ]);
            } else {
                origins.locals.insert(own.variable, own.memory);
            }
        }
        let mut takers: FxHashMap<Holder, Vec<Holder>> = FxHashMap::default();
        for (taker, inflow) in origins.flows() {
            pending.extend(inflow.origins.into_iter().map(|origin| (taker, origin)));
            for giver in inflow.holders {
                takers.entry(giver).or_default().push(taker);
            }
        }
        while let Some((holder, origin)) = pending.pop() {
            if origins.held.entry(holder).or_default().insert(origin) {
                let next = takers.get(&holder).into_iter().flatten();
                pending.extend(next.map(|&taker| (taker, origin)));
            }
        }
        origins
    }

    /// Those of a pointer, or of an array or other lvalue's address.
    pub fn of(&self, id: ExprId) -> BTreeSet<Origin> {
        let Inflow {
            mut origins,
            holders,
        } = self.inflow(id);
        origins.extend(holders.iter().filter_map(|it| self.held.get(it)).flatten());
        origins
    }

    /// Those of the address of a variable, a symbol or a literal.
    pub fn of_object(&self, object: ExprId) -> BTreeSet<Origin> {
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
        if memories.is_empty() {
            return [Origin::Unchecked].into();
        }
        memories.into_iter().map(Origin::Memory).collect()
    }

    /// Each way in which a holder is given a value.
    fn flows(&self) -> Vec<(Holder, Inflow)> {
        let module = self.context.input.module;
        let only = |origin: Origin| Inflow {
            origins: [origin, Origin::Moved].into(),
            holders: Vec::new(),
        };
        let mut flows = Vec::new();
        for (id, variable) in module.variables.iter() {
            if variable.class == Class::Automatic && module.types.is_pointer(variable.ty) {
                let inflow = match variable.initializer.map(|it| it.value) {
                    Some(Init::Expr(value)) => self.inflow(value),
                    Some(_) => only(Origin::Anywhere),
                    None => only(Origin::Moved),
                };
                flows.push((Holder::Variable(id), inflow));
            }
        }
        for (_, expression) in module.expressions.iter() {
            match expression.kind {
                ExprKind::Assign(n::ASSIGN, target, value) => {
                    flows.extend(self.holder(target).map(|it| (it, self.inflow(value))));
                }
                ExprKind::Assign(_, target, _) | ExprKind::Step(target) => {
                    flows.extend(self.holder(target).map(|it| (it, only(Origin::Moved))));
                }
                ExprKind::Call {
                    callee, arguments, ..
                } => self.add_arguments(callee, &module.lists[arguments], &mut flows),
                _ => {}
            }
        }
        for item in &module.items {
            for statement in &module.statements[item.statements] {
                if let StatementKind::Return(Some(value)) = statement.kind
                    && let Some(function) = item.function
                    && module
                        .prototype(function)
                        .is_some_and(|it| module.types.is_pointer(it.result))
                {
                    let result = Holder::Result(module.functions[function].family);
                    flows.push((result, self.inflow(value)));
                }
            }
        }
        flows
    }

    /// A kernel that is called numbers its memories for itself, so nothing flows into it.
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
                inflow.origins.extend([Origin::Null, Origin::Moved]);
            } else if module.types.is_array(module[id].ty) {
                inflow.origins.insert(Origin::Moved);
                self.add_address(id, &mut inflow, &mut pending);
            } else if !module.types.is_pointer(module[id].ty) {
                inflow.origins.extend([Origin::Anywhere, Origin::Moved]);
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
                inflow.origins.insert(Origin::Moved);
                pending.push(value);
            }
            ExprKind::Binary(_, a, b) => {
                inflow.origins.insert(Origin::Moved);
                pending.push(if module.types.is_integer(module[a].ty) {
                    b
                } else {
                    a
                });
            }
            ExprKind::AddressOf(lvalue) => self.add_address(lvalue, inflow, pending),
            ExprKind::Call { callee, .. } if module.family(callee).is_some_and(is_defined) => {
                inflow
                    .holders
                    .extend(module.family(callee).map(Holder::Result));
            }
            _ => inflow.origins.extend([Origin::Anywhere, Origin::Moved]),
        }
    }

    fn add_address(&self, lvalue: ExprId, inflow: &mut Inflow, pending: &mut Vec<ExprId>) {
        let module = self.context.input.module;
        let Chain { root, links } = Chain::of(module, lvalue);
        let is_element = |&link: &ExprId| matches!(module[link].kind, ExprKind::Index { .. });
        if links.iter().any(is_element) || module.types.size_bytes(module[lvalue].ty).is_none() {
            inflow.origins.insert(Origin::Moved);
        }
        match root {
            Root::Pointer(pointer) => pending.push(pointer),
            Root::Object(object) => inflow.origins.extend(self.of_object(object)),
            Root::Temporary => inflow.origins.extend([Origin::Anywhere, Origin::Moved]),
        }
    }
}
