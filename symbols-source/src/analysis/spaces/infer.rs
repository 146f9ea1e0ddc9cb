//! Goes through each function, helpers first, and unifies the slots that its expressions tie together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Term;
use super::flows::{Flows, NO_TERMS, part_of};
use super::integers::Integers;
use super::memory::{note_writes, settle_memory};
use super::puns::Side;
use super::specialisations::{Call, Specialisations};
use super::strays::{note_stray_writes, place_strays};
use super::{Spaces, Terms};
use crate::check::is_null;
use crate::layout::Space;
use crate::settings::device::Device;
use crate::syntax::{
    Declarator, Declared, ExprId, ExprKind, Function, Id, Item, List, Module, Record,
    StatementKind, Table, TypeId, Variable,
};
use crate::text::diagnostic::Fault;
use crate::text::names::{Name, n};

#[derive(Clone)]
struct Signature {
    result: Terms,
    parameters: Vec<Terms>,
}

struct Inference<'a> {
    module: &'a Module,
    flows: Flows<'a>,
    variables: Table<Variable, Option<Terms>>,
    signatures: Table<Function, Option<Signature>>,
    /// For each solved function, the variables of its signature that each call gets copies of.
    generalized: Table<Function, Option<Vec<Term>>>,
    type_names: FxHashMap<Id<Declarator>, Terms>,
    decayed: FxHashMap<ExprId, Term>,
    calls: Vec<Call>,
    integers: Integers,
    /// Whether any variable may be a table.
    has_candidates: bool,
    /// The records that count as hidden once a member's address is taken.
    containers: FxHashSet<Id<Record>>,
}

pub fn infer_spaces(module: &Module, device: &Device) -> Result<Spaces, Vec<Fault>> {
    let (spaces, integers) = solve(module, device, &FxHashSet::default())?;
    let guesses = integers.guesses(module, &spaces, device);
    if guesses.is_empty() && !integers.has_generic_cuda_cast(module, &spaces) {
        return Ok(spaces);
    }
    // Which pointers become integers is only known now.
    let global_casts = integers.global_casts(module, &spaces);
    if !global_casts.is_empty()
        && let Ok((spaces, integers)) = solve(module, device, &global_casts)
        && integers.guesses(module, &spaces, device).is_empty()
    {
        return Ok(spaces);
    }
    if guesses.is_empty() {
        Ok(spaces)
    } else {
        Err(guesses)
    }
}

fn solve(
    module: &Module,
    device: &Device,
    global_casts: &FxHashSet<ExprId>,
) -> Result<(Spaces, Integers), Vec<Fault>> {
    let order = callees_first(module);
    let run = |containers| {
        Inference::run(
            module,
            &order,
            containers,
            Integers::new(module, global_casts.clone()),
        )
    };
    let mut inference = run(FxHashSet::default());
    // Which records have views is only known now.
    let containers = inference.flows.puns.containers(module);
    if !containers.is_empty() {
        inference = run(containers);
    }
    let statics = module
        .variables
        .iter()
        .filter(|(_, it)| it.class.is_static() && module.types.holds_pointer(it.ty));
    let statics: Vec<_> = statics
        .map(|(id, _)| (id, inference.variable(id)))
        .collect();
    let parameters = module.kernels().flat_map(|kernel| {
        module
            .parameters(kernel)
            .iter()
            .copied()
            .zip(inference.signature(kernel).parameters)
    });
    let parameters: Vec<_> = parameters.collect();
    note_stray_writes(&mut inference.flows);
    let memory = settle_memory(&mut inference.flows, device, &statics, &parameters);
    place_strays(&mut inference.flows, &memory);
    let declarators = module
        .declarators
        .iter()
        .filter_map(|(id, declarator)| inference.declarator_terms(id, declarator))
        .flatten()
        .collect();
    let Inference {
        flows,
        generalized,
        decayed,
        calls,
        integers,
        ..
    } = inference;
    let Flows {
        shapes,
        classes,
        expressions,
        faults,
        mut found,
        ..
    } = flows;
    if !faults.is_empty() {
        return Err(faults);
    }
    let callers_first = order.iter().rev().filter_map(|item| item.function);
    let specialisations = Specialisations::new(module, &classes, generalized, calls, callers_first)
        .map_err(|fault| vec![fault])?;
    let is_open = |ty: TypeId| {
        module
            .types
            .target(ty)
            .is_some_and(|target| module.types.qualifiers(target).space.is_none())
    };
    let infers = classes.has_inferred()
        || module
            .kernels()
            .filter_map(|id| module.prototype(id))
            .any(|it| it.parameters.iter().any(|&ty| is_open(ty)));
    found.placed.sort_by_key(|placed| placed.value);
    let spaces = Spaces {
        classes,
        shapes,
        specialisations,
        expressions,
        declarators,
        decayed,
        infers,
        found,
        memory,
    };
    Ok((spaces, integers))
}

fn is_indexed(module: &Module, array: ExprId) -> bool {
    module[module.outer(array)]
        .parent
        .is_some_and(|parent| matches!(module[parent].kind, ExprKind::Index { .. }))
}

/// The definitions, each after those that it calls, but for cycles.
fn callees_first(module: &Module) -> Vec<&Item> {
    let mut definitions: Table<Function, Option<&Item>> = module.functions.blank();
    module
        .items
        .iter()
        .filter_map(|item| Some((item.function?, item)))
        .for_each(|(id, item)| definitions[id] = Some(item));
    let (mut order, mut open) = (Vec::new(), Vec::new());
    for root in module.items.iter().filter_map(|item| item.function) {
        open.extend(
            definitions[root]
                .take()
                .map(|item| (item, item.expressions.ids())),
        );
        while let Some((item, rest)) = open.last_mut() {
            let callee = |id: ExprId| {
                if let ExprKind::Call { function, .. } = module[id].kind {
                    definitions[function?].take()
                } else {
                    None
                }
            };
            match rest.find_map(callee) {
                Some(callee) => open.push((callee, callee.expressions.ids())),
                None => {
                    order.push(*item);
                    open.pop();
                }
            }
        }
    }
    order
}

impl<'a> Inference<'a> {
    fn run(
        module: &'a Module,
        functions: &[&Item],
        containers: FxHashSet<Id<Record>>,
        integers: Integers,
    ) -> Self {
        let mut inference = Self {
            module,
            flows: Flows::new(module),
            variables: module.variables.blank(),
            signatures: module.functions.blank(),
            generalized: module.functions.blank(),
            type_names: FxHashMap::default(),
            decayed: FxHashMap::default(),
            calls: Vec::new(),
            integers,
            has_candidates: module
                .variables
                .iter()
                .any(|(_, variable)| variable.may_be_table),
            containers,
        };
        let others = module.items.iter().filter(|item| item.function.is_none());
        others
            .chain(functions.iter().copied())
            .for_each(|item| inference.item(item));
        inference
    }

    fn item(&mut self, item: &Item) {
        let module = self.module;
        let signature = item.function.map(|function| self.signature(function));
        for id in item.expressions.ids() {
            self.flows.expressions[id] = self.expression(id).unwrap_or_else(|| {
                match self.flows.shapes.count(&module.types, module[id].ty) {
                    0 => NO_TERMS,
                    _ => self.flows.as_written(module[id].ty),
                }
            });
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
                let terms = self.variable(variable);
                self.flows.initialize(ty, terms, initializer.value, true);
            }
        }
        let (Some(function), Some(signature)) = (item.function, signature) else {
            return;
        };
        for statement in &module.statements[item.statements] {
            if let (StatementKind::Return(Some(value)), Some(prototype)) =
                (statement.kind, module.prototype(function))
                && !module[value].context.in_block
            {
                self.flows.give(value, prototype.result, signature.result);
            }
        }
        self.integers.settle(&mut self.flows);
        let mut open = Vec::new();
        for id in signature
            .parameters
            .iter()
            .chain([&signature.result])
            .flat_map(|terms| terms.ids())
        {
            let term = self.flows.classes.terms[id];
            if let Some(class) = self
                .flows
                .classes
                .class_mut(term)
                .filter(|class| !class.is_shared && class.parameter.is_none())
            {
                class.parameter = Some(open.len() as u32);
                open.push(term);
            }
        }
        self.generalized[function] = Some(open);
    }

    fn signature(&mut self, function: Id<Function>) -> Signature {
        if let Some(known) = &self.signatures[function] {
            return known.clone();
        }
        let module = self.module;
        let (is_kernel, has_body) = (
            module.family_of(function).is_kernel,
            module.functions[function].body.is_some(),
        );
        let mut slots = |ty: TypeId| {
            let terms = if has_body {
                self.flows.fresh(ty, is_kernel)
            } else {
                self.flows.as_written(ty)
            };
            // A kernel can only be given a buffer, and says nothing else when it is written as in CUDA.
            if is_kernel
                && module
                    .types
                    .target(ty)
                    .is_some_and(|target| module.types.qualifiers(target).space.is_none())
                && module.types.is_pointer(ty)
            {
                self.flows.classes.terms[terms.start] = Term::Fixed(Space::Global);
            }
            terms
        };
        let result = module
            .prototype(function)
            .map_or(NO_TERMS, |prototype| slots(prototype.result));
        let parameters: Vec<_> = module
            .prototype(function)
            .iter()
            .flat_map(|it| &it.parameters)
            .map(|&ty| slots(ty))
            .collect();
        for (&declarator, &terms) in module.parameters(function).iter().zip(&parameters) {
            if let Declared::Variable(variable) = module.declarators[declarator].declares {
                self.variables[variable] = Some(terms);
            }
        }
        self.signatures[function]
            .insert(Signature { result, parameters })
            .clone()
    }

    fn variable(&mut self, id: Id<Variable>) -> Terms {
        let variable = &self.module.variables[id];
        *self.variables[id]
            .get_or_insert_with(|| self.flows.fresh(variable.ty, variable.class.is_static()))
    }

    /// The slots of a declarator, and of its parameters if it is a function's.
    fn declarator_terms(
        &mut self,
        id: Id<Declarator>,
        declarator: &Declarator,
    ) -> Option<Vec<(Id<Declarator>, Terms)>> {
        let (module, mut found) = (self.module, Vec::new());
        match declarator.declares {
            Declared::Variable(variable) => {
                found.push((id, declarator.ty, self.variables[variable]?))
            }
            Declared::Member(record, index) => found.push((
                id,
                declarator.ty,
                *self.flows.members.get(&(record, index))?,
            )),
            Declared::Function(function) => {
                let Signature { result, parameters } = self.signature(function);
                let written = declarator
                    .parameters
                    .iter()
                    .flat_map(|list| &list.declarators);
                found.push((id, module.types.prototype(declarator.ty)?.result, result));
                found.extend(
                    written
                        .zip(parameters)
                        .map(|(&id, terms)| (id, module.declarators[id].ty, terms)),
                );
            }
            Declared::Type | Declared::Symbol(_) => {
                found.push((id, declarator.ty, *self.type_names.get(&id)?))
            }
        }
        let fits = |&(_, ty, terms): &(_, TypeId, Terms)| {
            terms.start < terms.end
                && self.flows.shapes.count(&module.types, ty) == terms.ids().len()
        };
        Some(
            found
                .into_iter()
                .filter(fits)
                .map(|(id, _, terms)| (id, terms))
                .collect(),
        )
    }

    fn type_name(&mut self, name: Id<Declarator>, user: ExprId) -> Terms {
        let terms = self.flows.fresh(
            self.module.declarators[name].ty,
            self.module[user].context.function.is_none(),
        );
        self.type_names
            .extend((terms.start < terms.end).then_some((name, terms)));
        terms
    }

    /// Notes where an array points, for whoever looks at the specialisation.
    fn decay(&mut self, id: ExprId) -> Option<Term> {
        let head = self.flows.head(id)?;
        self.decayed.extend(
            self.module
                .types
                .is_array(self.module[id].ty)
                .then_some((id, head)),
        );
        Some(head)
    }

    fn follow(&mut self, pointer: ExprId) {
        let (flows, used) = (&mut self.flows, &self.module[pointer]);
        if let Some(&term) = flows.classes.terms[flows.expressions[pointer]].first()
            && self.module.types.is_pointer(used.ty)
            && !used.context.is_unevaluated
        {
            flows.classes.mark_followed(term);
        }
    }

    /// Notes the objects around a member whose address is taken.
    fn open(&mut self, mut part: ExprId) {
        let (module, types) = (self.module, &self.module.types);
        while !module[part].context.is_unevaluated {
            part = match module[part].kind {
                ExprKind::Paren(inner) => inner,
                ExprKind::Index { base, .. } if types.is_array(module[base].ty) => base,
                ExprKind::Member { base, is_arrow, .. } => {
                    let ty = types.target(module[base].ty).unwrap_or(module[base].ty);
                    let record = types
                        .record(ty)
                        .filter(|&id| types.records[id].holds_pointer);
                    self.flows.puns.opened.extend(record);
                    if record.is_some_and(|record| self.containers.contains(&record)) {
                        self.flows
                            .pun(ty, self.flows.pointee(base), part, Side::Object);
                    }
                    if is_arrow { return } else { base }
                }
                _ => return,
            };
        }
    }

    /// The slots of an expression's type, unless they are as the driver has them.
    fn expression(&mut self, id: ExprId) -> Option<Terms> {
        let (module, types, ty) = (self.module, &self.module.types, self.module[id].ty);
        self.integers.follow(&self.flows, id);
        if self.has_candidates {
            note_writes(&mut self.flows, id);
        }
        if let ExprKind::Deref(base)
        | ExprKind::Index { base, .. }
        | ExprKind::Member {
            base,
            is_arrow: true,
            ..
        } = module[id].kind
        {
            self.follow(base);
        }
        match module[id].kind {
            ExprKind::AddressOf(operand) => self.open(operand),
            ExprKind::Member { .. } if types.is_array(ty) && !is_indexed(module, id) => {
                self.open(id)
            }
            _ => {}
        }
        let points = |operand: ExprId| types.target(module[operand].ty).is_some();
        let terms = match module[id].kind {
            ExprKind::Variable(variable, _) if self.flows.shapes.count(types, ty) > 0 => {
                self.variable(variable)
            }
            ExprKind::Paren(inner)
            | ExprKind::Choice {
                chosen: Some(inner),
                ..
            }
            | ExprKind::Step(inner) => self.flows.expressions[inner],
            ExprKind::Comma(_, last) | ExprKind::Statements(Some(last)) => self.flows.value(last),
            ExprKind::Deref(base) | ExprKind::Index { base, .. } => self.flows.pointee(base),
            ExprKind::AddressOf(operand) if types.is_pointer(ty) => {
                let place = self.flows.place(operand);
                self.flows.joined(place, self.flows.expressions[operand])
            }
            ExprKind::Member {
                base,
                name,
                is_arrow,
            } if self.flows.shapes.count(types, ty) > 0 => {
                let record = types.record(if is_arrow {
                    types.target(module[base].ty)?
                } else {
                    module[base].ty
                })?;
                let path = types.path(record, name);
                let terms = path.fold(self.flows.pointee(base), |whole, (record, index)| {
                    self.flows.member(whole, record, index)
                });
                self.integers
                    .read_member(&self.flows, id, record, name, terms);
                terms
            }
            ExprKind::Binary(operator, a, b) if points(a) && points(b) => {
                if operator == n::MINUS || operator.is_comparison() {
                    self.relate(id, operator, a, b);
                }
                return None;
            }
            ExprKind::Binary(_, a, b) if types.is_pointer(ty) => {
                self.flows.value(if points(a) { a } else { b })
            }
            ExprKind::Assign(operator, target, value) => {
                if operator == n::ASSIGN {
                    self.flows.give(value, ty, self.flows.expressions[target]);
                }
                if let ExprKind::Deref(_) | ExprKind::Index { .. } =
                    module[module.inner(target)].kind
                {
                    self.flows
                        .puns
                        .stored
                        .extend(types.target(ty).map(|target| types.bare(target)));
                }
                self.flows.expressions[target]
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } if self.flows.shapes.count(types, ty) > 0 => {
                let terms = self.flows.fresh(ty, module[id].context.function.is_none());
                [then.unwrap_or(condition), otherwise]
                    .into_iter()
                    .for_each(|branch| self.flows.give(branch, ty, terms));
                terms
            }
            ExprKind::Cast(name, operand) => self.cast(id, name, operand),
            ExprKind::CompoundLiteral(name, init) => {
                let terms = self.type_name(name, id);
                self.flows.initialize(ty, terms, init, false);
                terms
            }
            // Pointers can differ in size, and this may be the size of something that is copied as bytes.
            ExprKind::Query {
                type_name: Some(name),
                ..
            } if types.record(module.declarators[name].ty).is_some() => {
                let terms = self.type_name(name, id);
                self.flows
                    .pun(module.declarators[name].ty, terms, id, Side::Object);
                return None;
            }
            ExprKind::Call {
                callee,
                arguments,
                function,
            } => self.call(id, callee, arguments, function)?,
            _ => return None,
        };
        (terms.ids().len() == self.flows.shapes.count(types, ty)).then_some(terms)
    }

    /// Pointers into different memory can be compared, but only those into one array can be subtracted.
    fn relate(&mut self, id: ExprId, operator: Name, a: ExprId, b: ExprId) {
        let (Some(of_a), Some(of_b)) = (self.decay(a), self.decay(b)) else {
            return;
        };
        let is_sentinel = |term| {
            self.flows
                .classes
                .class(term)
                .is_some_and(|class| class.is_sentinel && class.is_empty())
        };
        if operator == n::MINUS
            || matches!((of_a, of_b), (Term::Fixed(_), Term::Fixed(_)))
            || is_sentinel(of_a)
            || is_sentinel(of_b)
        {
            self.flows.unify(of_a, of_b, b);
        } else if ![a, b].iter().any(|&side| is_null(self.module, side)) {
            for term in [of_a, of_b] {
                self.flows
                    .classes
                    .class_mut(term)
                    .into_iter()
                    .for_each(|class| class.is_compared = true);
            }
            if matches!(operator, n::EQ | n::NE) {
                self.integers.compare(id, [of_a, of_b]);
            }
        }
    }

    fn cast(&mut self, cast: ExprId, name: Id<Declarator>, operand: ExprId) -> Terms {
        let (module, terms) = (self.module, self.type_name(name, cast));
        let (types, to) = (&module.types, module[cast].ty);
        if types.is_integer(to) {
            self.flows.found.shows_addresses |= types.target(module[operand].ty).is_some();
            self.integers
                .cast_to_integer(&mut self.flows, cast, operand);
        } else if let (Some(target), Some(&term), None) = (
            types.target(to),
            self.flows.classes.terms[terms].first(),
            types.target(module[operand].ty),
        ) {
            self.flows
                .pun(target, part_of(terms, 1, usize::MAX), cast, Side::View);
            self.integers
                .cast_to_pointer(&mut self.flows, cast, term, operand);
        } else {
            self.flows.give(operand, to, terms);
        }
        terms
    }

    fn call(
        &mut self,
        call: ExprId,
        callee: ExprId,
        arguments: List,
        function: Option<Id<Function>>,
    ) -> Option<Terms> {
        let module = self.module;
        if module.driver_name(callee).is_none() && function.is_none() {
            module.lists[arguments]
                .iter()
                .for_each(|&argument| _ = self.decay(argument));
        }
        // A function of the driver's may copy an object as bytes.
        for &argument in module.lists[arguments]
            .iter()
            .filter(|_| function.is_none())
        {
            if let Some(target) = module.types.target(module[argument].ty) {
                self.follow(argument);
                self.flows
                    .pun(target, self.flows.pointee(argument), argument, Side::Object);
            }
        }
        let (function, prototype) = (function?, module.prototype(function?)?);
        let mut signature = self.signature(function);
        let all = signature
            .parameters
            .iter_mut()
            .chain(std::iter::once(&mut signature.result));
        let classes = &mut self.flows.classes;
        match self.generalized[function].as_deref() {
            Some([]) => {}
            Some(open) => {
                let copies: Vec<_> = open.iter().filter_map(|&term| classes.copy(term)).collect();
                for terms in all {
                    let start = classes.terms.next_id();
                    for id in terms.ids() {
                        let copy = classes
                            .class(classes.terms[id])
                            .and_then(|class| Some(copies[class.parameter? as usize]));
                        classes.terms.push(copy.unwrap_or(classes.terms[id]));
                    }
                    *terms = classes.terms.since(start);
                }
                self.calls.push(Call {
                    call,
                    function,
                    copies,
                });
            }
            // Outside a function, only the type of the result can count.
            None if module[call].context.function.is_none() => return None,
            // The callee is not solved yet, so the call is recursive, and all its specialisations must be one.
            None => all.flat_map(|terms| terms.ids()).for_each(|id| {
                classes
                    .class_mut(classes.terms[id])
                    .into_iter()
                    .for_each(|class| class.is_shared = true);
            }),
        }
        for ((&argument, &ty), &terms) in module.lists[arguments]
            .iter()
            .zip(&prototype.parameters)
            .zip(&signature.parameters)
        {
            self.flows.give(argument, ty, terms);
        }
        Some(signature.result)
    }
}
