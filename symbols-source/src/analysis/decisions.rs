//! Which values decide something that a compiler does much better once it knows them.
//!
//! The search starts at loop conditions, divisors, strides, shift counts and branches, and goes back to whatever those
//! are computed from. The answer only steers speed: a wrong one cannot change a result.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::interface::freezable::Decision;
use crate::syntax::{
    Declared, Expr, ExprId, ExprKind, Family, Id, Module, Record, StatementKind, Table, Variable,
};
use crate::text::names::{Name, n};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(Id<Variable>),
    /// That member of every struct of the type.
    Member(Id<Record>, Name),
    /// What its functions return.
    Result(Id<Family>),
}

pub struct Decisions {
    pub of_expression: Table<Expr, Option<Decision>>,
    of_holder: FxHashMap<Holder, Decision>,
}

impl Decisions {
    pub fn of_member(&self, record: Id<Record>, name: Name) -> Option<Decision> {
        self.of_holder.get(&Holder::Member(record, name)).copied()
    }

    pub fn of_variable(&self, variable: Id<Variable>) -> Option<Decision> {
        self.of_holder.get(&Holder::Variable(variable)).copied()
    }
}

/// `varies` says which expressions differ between work-items. Knowing a part of such a one decides no branch, so the
/// `N` of `if (get_global_id(0) < N)` does not count.
pub fn decisions(module: &Module, varies: &Table<Expr, bool>) -> Decisions {
    let (mut pending, values) = (starts(module), given_values(module));
    pending.extend(strides(module, &values).map(|id| (id, Decision::Stride)));
    let mut found = Decisions {
        of_expression: module.expressions.blank(),
        of_holder: FxHashMap::default(),
    };
    // The weightiest come off the stack first, and a mark is never replaced.
    pending.sort_by_key(|&(_, decision)| decision);
    while let Some((id, decision)) = pending.pop() {
        let kind = module[id].kind;
        if found.of_expression[id].is_some() || (varies[id] && !may_vary(kind, decision)) {
            continue;
        }
        found.of_expression[id] = Some(decision);
        match (holder(module, id), kind) {
            (Some(holder), _) if found.of_holder.contains_key(&holder) => {}
            (Some(holder), _) => {
                found.of_holder.insert(holder, decision);
                pending.extend(
                    values
                        .get(&holder)
                        .into_iter()
                        .flatten()
                        .map(|&value| (value, decision)),
                );
            }
            (_, ExprKind::Index { base, .. }) => pending.push((base, decision)),
            _ => kind.for_each_operand(&module.lists, |operand| pending.push((operand, decision))),
        }
    }
    found
}

/// Whether the search goes on through such an expression although it differs between work-items.
fn may_vary(kind: ExprKind, decision: Decision) -> bool {
    match kind {
        ExprKind::Paren(_) | ExprKind::Unary(n::BANG, _) | ExprKind::Binary(n::AND | n::OR, ..) => {
            true
        }
        // All of a struct seems to vary once a pointer to it is made, as for a call of a method.
        ExprKind::Member { .. } | ExprKind::Cast(..) => decision >= Decision::Stride,
        _ => decision == Decision::Loop,
    }
}

/// The factors of the products that subscripts, and what is added to pointers, are computed from.
fn strides(
    module: &Module,
    values: &FxHashMap<Holder, Vec<ExprId>>,
) -> impl Iterator<Item = ExprId> {
    let mut pending = Vec::new();
    for (_, expression) in module.expressions.iter() {
        match expression.kind {
            ExprKind::Index { index, .. } => pending.push(index),
            ExprKind::Binary(_, a, b) | ExprKind::Assign(_, a, b)
                if module.types.is_pointer(expression.ty) =>
            {
                pending.extend([a, b]);
            }
            _ => {}
        }
    }
    let (mut is_seen, mut holders) = (module.expressions.blank::<bool>(), FxHashSet::default());
    let mut factors = Vec::new();
    while let Some(id) = pending.pop() {
        if !module.types.is_integral(module[id].ty) || std::mem::replace(&mut is_seen[id], true) {
            continue;
        }
        factors.extend(factors_of(module, id).into_iter().flatten());
        match (holder(module, id), module[id].kind) {
            (Some(holder), _) if !holders.insert(holder) => {}
            (Some(holder), _) => pending.extend(values.get(&holder).into_iter().flatten()),
            (None, kind) => kind.for_each_operand(&module.lists, |operand| pending.push(operand)),
        }
    }
    factors.into_iter()
}

/// The operands of a product. That of a group's number and size is left out: nearly every kernel computes it, and only once.
fn factors_of(module: &Module, id: ExprId) -> Option<[ExprId; 2]> {
    let factors = match module[id].kind {
        ExprKind::Binary(n::STAR, a, b) | ExprKind::Assign(n::MUL_ASSIGN, a, b) => [a, b],
        ExprKind::Call { arguments, .. }
            if matches!(builtin_name(module, id)?, "mul24" | "mad24") =>
        {
            *module.lists[arguments].first_chunk()?
        }
        _ => return None,
    };
    let names = factors.map(|mut factor| {
        while let ExprKind::Paren(inner) | ExprKind::Cast(_, inner) = module[factor].kind {
            factor = inner;
        }
        builtin_name(module, factor)
    });
    let is_groups_start =
        names.contains(&Some("get_group_id")) && names.contains(&Some("get_local_size"));
    (!is_groups_start).then_some(factors)
}

/// The name of the built-in function, if `id` is a call of one.
pub fn builtin_name(module: &Module, id: ExprId) -> Option<&str> {
    let ExprKind::Call { callee, .. } = module[id].kind else {
        return None;
    };
    module.builtin(callee)?;
    module.driver_name(callee).map(|name| module.spelling(name))
}

fn starts(module: &Module) -> Vec<(ExprId, Decision)> {
    let statements = module
        .statements
        .iter()
        .filter_map(|(_, statement)| match statement.kind {
            StatementKind::Loop(condition) => Some((condition?, Decision::Loop)),
            StatementKind::If(condition) | StatementKind::Switch(condition) => {
                Some((condition, Decision::Branch))
            }
            _ => None,
        });
    let operators =
        module
            .expressions
            .iter()
            .filter_map(|(id, expression)| match expression.kind {
                ExprKind::Binary(n::SLASH | n::PERCENT, _, divisor)
                | ExprKind::Assign(n::DIV_ASSIGN | n::REM_ASSIGN, _, divisor) => module
                    .types
                    .is_integral(module[id].ty)
                    .then_some((divisor, Decision::Divisor)),
                ExprKind::Binary(n::SHL | n::SHR, _, count)
                | ExprKind::Assign(n::SHL_ASSIGN | n::SHR_ASSIGN, _, count) => {
                    Some((count, Decision::Shift))
                }
                ExprKind::Binary(n::AND | n::OR, condition, _)
                | ExprKind::Conditional { condition, .. } => Some((condition, Decision::Branch)),
                _ => None,
            });
    statements.chain(operators).collect()
}

/// What an expression takes its value from, unless that is its operands.
fn holder(module: &Module, id: ExprId) -> Option<Holder> {
    match module[id].kind {
        ExprKind::Variable(variable, _) => Some(Holder::Variable(variable)),
        ExprKind::Call { callee, .. } => module.family(callee).map(Holder::Result),
        ExprKind::Member {
            base,
            name,
            is_arrow,
        } => {
            let whole = if is_arrow {
                module.types.target(module[base].ty)?
            } else {
                module[base].ty
            };
            module
                .types
                .record(whole)
                .map(|record| Holder::Member(record, name))
        }
        _ => None,
    }
}

/// All that is assigned, passed or returned to each holder.
fn given_values(module: &Module) -> FxHashMap<Holder, Vec<ExprId>> {
    let mut values = FxHashMap::<_, Vec<_>>::default();
    let mut give = |holder, value| values.entry(holder).or_default().push(value);
    for (_, expression) in module.expressions.iter() {
        match expression.kind {
            ExprKind::Assign(_, target, value) => {
                let mut wholes =
                    std::iter::successors(Some(target), |&part| match module[part].kind {
                        ExprKind::Paren(base)
                        | ExprKind::Index { base, .. }
                        | ExprKind::Member { base, .. } => Some(base),
                        _ => None,
                    });
                wholes
                    .find_map(|whole| holder(module, whole))
                    .into_iter()
                    .for_each(|holder| give(holder, value));
            }
            ExprKind::Call {
                function: Some(function),
                arguments,
                ..
            } => {
                for (&parameter, &argument) in module
                    .parameters(function)
                    .iter()
                    .zip(&module.lists[arguments])
                {
                    if let Declared::Variable(variable) = module.declarators[parameter].declares {
                        give(Holder::Variable(variable), argument);
                    }
                }
            }
            _ => {}
        }
    }
    for (variable, initializer) in module
        .variables
        .iter()
        .filter_map(|(id, it)| Some((id, it.initializer?)))
    {
        let roots = initializer
            .expressions
            .ids()
            .filter(|&id| module[id].parent.is_none() && module.caller(id).is_some());
        roots.for_each(|root| give(Holder::Variable(variable), root));
    }
    for (_, statement) in module.statements.iter() {
        if let StatementKind::Return(Some(value)) = statement.kind {
            module
                .caller(value)
                .into_iter()
                .for_each(|family| give(Holder::Result(family), value));
        }
    }
    values
}
