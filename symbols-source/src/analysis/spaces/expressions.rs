//! Gives each expression its slots, and unifies those that it ties together. Operands come first.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{NO_TERMS, Term, Terms, of_pointee};
use super::declarations::Declarations;
use super::flows::Flows;
use super::giving::Initialized;
use super::integers::Integers;
use super::puns::Side;
use super::writes::note_writes;
use crate::analysis::{dereferenced, is_address, parent_kind};
use crate::check::is_null;
use crate::syntax::{
    Declarator, Declared, ExprId, ExprKind, Function, Id, Item, List, Module, Record,
    StatementKind, Variable,
};
use crate::text::names::{Name, n};

/// One pass over a module.
pub struct Inference<'a> {
    module: &'a Module,
    pub flows: Flows<'a>,
    pub declarations: Declarations,
    pub integers: Integers,
    /// What each array that is compared or given to an overload decays into.
    pub decayed: FxHashMap<ExprId, Term>,
    /// Whether any variable is a table if nothing writes to it.
    may_have_tables: bool,
    /// The records that count as hidden once a member's address is taken.
    containers: FxHashSet<Id<Record>>,
}

impl<'a> Inference<'a> {
    /// Goes through the declarations at file scope, and then through `functions`.
    pub fn run(
        module: &'a Module,
        functions: &[&Item],
        containers: FxHashSet<Id<Record>>,
        integers: Integers,
    ) -> Self {
        let mut inference = Self {
            module,
            flows: Flows::new(module),
            declarations: Declarations::new(module),
            integers,
            decayed: FxHashMap::default(),
            may_have_tables: module
                .variables
                .iter()
                .any(|(_, variable)| variable.may_be_table),
            containers,
        };
        inference.flows.overlay_unions();
        for item in &module.items {
            if item.function.is_none() {
                inference.contents(item);
            }
        }
        for item in functions {
            if let Some(function) = item.function {
                inference.function(item, function);
            }
        }
        inference
    }

    fn function(&mut self, item: &Item, function: Id<Function>) {
        let module = self.module;
        let signature = self.declarations.signature(&mut self.flows, function);
        self.contents(item);
        for statement in &module.statements[item.statements] {
            if let StatementKind::Return(Some(value)) = statement.kind
                && let Some(prototype) = module.prototype(function)
                && !module[value].context.in_block
            {
                self.flows.give(value, prototype.result, signature.result);
            }
        }
        self.integers.settle(&mut self.flows);
        self.declarations.generalize(&mut self.flows, function);
    }

    /// Goes through an item's expressions and initialisers.
    fn contents(&mut self, item: &Item) {
        let module = self.module;
        for id in item.expressions.ids() {
            self.note_effects(id);
            let ty = module[id].ty;
            let count = self.flows.count(ty);
            self.flows.expressions[id] = match self.expression(id, count > 0) {
                Some(terms) if terms.ids().len() == count => terms,
                _ if count == 0 => NO_TERMS,
                _ => self.flows.as_written(ty),
            };
        }
        for id in item.declarators.ids() {
            if let Declared::Variable(variable) = module.declarators[id].declares
                && let Variable {
                    ty,
                    declarator,
                    initializer: Some(initializer),
                    ..
                } = module.variables[variable]
                && declarator == id
            {
                let terms = self.declarations.variable(&mut self.flows, variable);
                self.flows
                    .initialize(Initialized::Variable, ty, terms, initializer.value);
            }
        }
    }

    /// Notes what an expression does with the pointers among its operands.
    fn note_effects(&mut self, id: ExprId) {
        let module = self.module;
        self.integers.follow(&self.flows, id);
        if self.may_have_tables {
            note_writes(&mut self.flows, id);
        }
        if let Some(base) = dereferenced(module, id) {
            self.mark_followed(base);
        }
        match module[id].kind {
            ExprKind::AddressOf(operand) => self.note_containers(operand),
            ExprKind::Member { .. } if decays(module, id) => self.note_containers(id),
            _ => {}
        }
    }

    fn mark_followed(&mut self, pointer: ExprId) {
        let module = self.module;
        if module.types.is_pointer(module[pointer].ty)
            && !module[pointer].context.is_unevaluated
            && let Some(term) = self.flows.classes.first(self.flows.expressions[pointer])
        {
            self.flows
                .classes
                .update(term, |class| class.is_followed = true);
        }
    }

    /// Notes the objects around a member whose address is taken.
    fn note_containers(&mut self, mut part: ExprId) {
        let module = self.module;
        let types = &module.types;
        while !module[part].context.is_unevaluated {
            part = match module[part].kind {
                ExprKind::Paren(inner) => inner,
                ExprKind::Index { base, .. } if types.is_array(module[base].ty) => base,
                ExprKind::Member { base, is_arrow, .. } => {
                    let ty = types.target(module[base].ty).unwrap_or(module[base].ty);
                    if let Some(record) = types.record(ty)
                        && types.records[record].holds_pointer
                    {
                        self.flows.puns.opened.insert(record);
                        if self.containers.contains(&record) {
                            self.flows
                                .pun(ty, self.flows.pointee(base), part, Side::Object);
                        }
                    }
                    if is_arrow {
                        return;
                    }
                    base
                }
                _ => return,
            };
        }
    }

    /// The slots of an expression's type, unless they are as the driver has them.
    fn expression(&mut self, id: ExprId, has_slots: bool) -> Option<Terms> {
        use ExprKind::*;
        let module = self.module;
        let ty = module[id].ty;
        let is_pointer = module.types.is_pointer(ty);
        let points = |operand| is_address(module, operand);
        Some(match module[id].kind {
            Variable(variable, _) if has_slots => {
                self.declarations.variable(&mut self.flows, variable)
            }
            Paren(inner) | Step(inner) => self.flows.expressions[inner],
            Choice { chosen, .. } => self.flows.expressions[chosen?],
            Comma(_, last) | Statements(Some(last)) => self.flows.value(last),
            Deref(base) | Index { base, .. } => self.flows.pointee(base),
            AddressOf(operand) if is_pointer => self.flows.address_of(operand),
            Member {
                base,
                name,
                is_arrow,
            } if has_slots => self.member(id, base, name, is_arrow)?,
            Binary(operator, a, b) if points(a) && points(b) => {
                if operator == n::MINUS || operator.is_comparison() {
                    self.relate(id, operator, a, b);
                }
                return None;
            }
            Binary(_, a, b) if is_pointer => self.flows.value(if points(a) { a } else { b }),
            Assign(operator, target, value) => self.assignment(id, operator, target, value),
            Conditional {
                condition,
                then,
                otherwise,
            } if has_slots => {
                let terms = self.flows.fresh(ty, module[id].context.function.is_none());
                self.flows.give(then.unwrap_or(condition), ty, terms);
                self.flows.give(otherwise, ty, terms);
                terms
            }
            Cast(name, operand) => self.cast(id, name, operand),
            CompoundLiteral(name, init) => {
                let terms = self.declarations.type_name(&mut self.flows, name, id);
                self.flows
                    .initialize(Initialized::CompoundLiteral, ty, terms, init);
                terms
            }
            Query { type_name, .. } => {
                self.query(id, type_name?);
                return None;
            }
            Call {
                callee,
                arguments,
                function: None,
            } => {
                self.unresolved_call(callee, arguments);
                return None;
            }
            Call {
                arguments,
                function: Some(function),
                ..
            } => self.call(id, function, arguments)?,
            _ => return None,
        })
    }

    fn member(&mut self, id: ExprId, base: ExprId, name: Name, is_arrow: bool) -> Option<Terms> {
        let types = &self.module.types;
        let mut whole = self.module[base].ty;
        if is_arrow {
            whole = types.target(whole)?;
        }
        let outer = types.record(whole)?;
        let mut terms = self.flows.pointee(base);
        for (record, index) in types.path(outer, name) {
            terms = self.flows.member(terms, record, index);
        }
        self.integers
            .read_member(&self.flows, id, outer, name, terms);
        Some(terms)
    }

    fn assignment(&mut self, id: ExprId, operator: Name, target: ExprId, value: ExprId) -> Terms {
        let module = self.module;
        let ty = module[id].ty;
        let terms = self.flows.expressions[target];
        if operator == n::ASSIGN {
            self.flows.give(value, ty, terms);
        }
        if let ExprKind::Deref(_) | ExprKind::Index { .. } = module[module.inner(target)].kind
            && let Some(pointee) = module.types.target(ty)
        {
            self.flows.puns.stored.insert(module.types.bare(pointee));
        }
        terms
    }

    /// Pointers can differ in size, and `sizeof` of a record may be the size of something that is copied as bytes.
    fn query(&mut self, id: ExprId, name: Id<Declarator>) {
        let ty = self.module.declarators[name].ty;
        if self.module.types.record(ty).is_some() {
            let terms = self.declarations.type_name(&mut self.flows, name, id);
            self.flows.pun(ty, terms, id, Side::Object);
        }
    }

    /// Where a pointer or an array points. For an array this is noted, since its own slots do not say.
    fn decay(&mut self, id: ExprId) -> Option<Term> {
        let head = self.flows.head(id)?;
        if self.module.types.is_array(self.module[id].ty) {
            self.decayed.insert(id, head);
        }
        Some(head)
    }

    /// Pointers into different memory can be compared, but only those into one array can be subtracted.
    fn relate(&mut self, id: ExprId, operator: Name, a: ExprId, b: ExprId) {
        let of_a = self.decay(a);
        let of_b = self.decay(b);
        let (Some(of_a), Some(of_b)) = (of_a, of_b) else {
            return;
        };
        let is_sentinel = |term| {
            let class = self.flows.classes.class(term);
            class.is_some_and(|class| class.is_sentinel && class.is_empty())
        };
        if operator == n::MINUS
            || matches!((of_a, of_b), (Term::Fixed(_), Term::Fixed(_)))
            || is_sentinel(of_a)
            || is_sentinel(of_b)
        {
            self.flows.unify(of_a, of_b, b);
        } else if !is_null(self.module, a) && !is_null(self.module, b) {
            for term in [of_a, of_b] {
                self.flows
                    .classes
                    .update(term, |class| class.is_compared = true);
            }
            if matches!(operator, n::EQ | n::NE) {
                self.integers.compare(id, [of_a, of_b]);
            }
        }
    }

    fn cast(&mut self, cast: ExprId, name: Id<Declarator>, operand: ExprId) -> Terms {
        let module = self.module;
        let to = module[cast].ty;
        let terms = self.declarations.type_name(&mut self.flows, name, cast);
        if module.types.is_integer(to) {
            self.flows.found.shows_addresses |= is_address(module, operand);
            self.integers
                .cast_to_integer(&mut self.flows, cast, operand);
        } else if !is_address(module, operand)
            && let Some(target) = module.types.target(to)
            && let Some(term) = self.flows.classes.first(terms)
        {
            self.flows.pun(target, of_pointee(terms), cast, Side::View);
            self.integers
                .cast_to_pointer(&mut self.flows, cast, term, operand);
        } else {
            self.flows.give(operand, to, terms);
        }
        terms
    }

    /// A call of one of the driver's functions, or of an overload that the driver chooses.
    fn unresolved_call(&mut self, callee: ExprId, arguments: List) {
        let module = self.module;
        let arguments = &module.lists[arguments];
        if module.driver_name(callee).is_none() {
            for &argument in arguments {
                self.decay(argument);
            }
        }
        // A function of the driver's may copy an object as bytes.
        for &argument in arguments {
            if let Some(target) = module.types.target(module[argument].ty) {
                self.mark_followed(argument);
                self.flows
                    .pun(target, self.flows.pointee(argument), argument, Side::Object);
            }
        }
    }

    fn call(&mut self, call: ExprId, function: Id<Function>, arguments: List) -> Option<Terms> {
        let module = self.module;
        let prototype = module.prototype(function)?;
        let signature = self
            .declarations
            .signature_at(&mut self.flows, call, function)?;
        let parameters = prototype.parameters.iter().zip(signature.parameters);
        for (&argument, (&ty, terms)) in module.lists[arguments].iter().zip(parameters) {
            self.flows.give(argument, ty, terms);
        }
        Some(signature.result)
    }
}

/// Whether an expression is an array that is not subscripted, and so gives its address away.
fn decays(module: &Module, id: ExprId) -> bool {
    module.types.is_array(module[id].ty)
        && !matches!(
            parent_kind(module, module.outer(id)),
            Some(ExprKind::Index { .. })
        )
}
