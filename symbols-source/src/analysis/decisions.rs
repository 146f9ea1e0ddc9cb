//! Which values decide something that a compiler does much better once it knows them.
//!
//! The search starts at loop conditions, divisors, strides, shift counts and branches, and goes back to whatever those
//! are computed from. The answer only steers speed: a wrong one cannot change a result.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{bound_arguments, builtin_name, without_casts};
use crate::interface::freezable::Decision;
use crate::syntax::{
    Expr, ExprId, ExprKind, Family, Id, Module, Record, StatementKind, Table, Variable,
};
use crate::text::names::{Name, n};

/// Something that keeps a value between the expression that gives it and the one that reads it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(Id<Variable>),
    /// That member of every struct of the type.
    Member(Id<Record>, Name),
    /// What the functions of a family return.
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
    let values = given_values(module);
    let mut pending = starts(module);
    for stride in strides(module, &values) {
        pending.push((stride, Decision::Stride));
    }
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
        if let Some(holder) = holder(module, id) {
            if let Entry::Vacant(entry) = found.of_holder.entry(holder) {
                entry.insert(decision);
                for &value in values.get(&holder).into_iter().flatten() {
                    pending.push((value, decision));
                }
            }
        } else if let ExprKind::Index { base, .. } = kind {
            pending.push((base, decision));
        } else {
            kind.for_each_operand(&module.lists, |operand| pending.push((operand, decision)));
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
fn strides(module: &Module, values: &FxHashMap<Holder, Vec<ExprId>>) -> Vec<ExprId> {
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
    let mut is_seen: Table<Expr, bool> = module.expressions.blank();
    let mut seen_holders = FxHashSet::default();
    let mut factors = Vec::new();
    while let Some(id) = pending.pop() {
        if is_seen[id] || !module.types.is_integral(module[id].ty) {
            continue;
        }
        is_seen[id] = true;
        if let Some(pair) = factors_of(module, id) {
            factors.extend(pair);
        }
        if let Some(holder) = holder(module, id) {
            if seen_holders.insert(holder) {
                pending.extend(values.get(&holder).into_iter().flatten());
            }
        } else {
            let kind = module[id].kind;
            kind.for_each_operand(&module.lists, |operand| pending.push(operand));
        }
    }
    factors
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
    let names = factors.map(|factor| builtin_name(module, without_casts(module, factor)));
    let is_groups_start =
        names.contains(&Some("get_group_id")) && names.contains(&Some("get_local_size"));
    (!is_groups_start).then_some(factors)
}

/// The conditions, divisors and shift counts.
fn starts(module: &Module) -> Vec<(ExprId, Decision)> {
    let mut starts = Vec::new();
    for (_, statement) in module.statements.iter() {
        match statement.kind {
            StatementKind::Loop(Some(condition)) => starts.push((condition, Decision::Loop)),
            StatementKind::If(condition) | StatementKind::Switch(condition) => {
                starts.push((condition, Decision::Branch))
            }
            _ => {}
        }
    }
    for (_, expression) in module.expressions.iter() {
        match expression.kind {
            ExprKind::Binary(n::SLASH | n::PERCENT, _, divisor)
            | ExprKind::Assign(n::DIV_ASSIGN | n::REM_ASSIGN, _, divisor)
                if module.types.is_integral(expression.ty) =>
            {
                starts.push((divisor, Decision::Divisor))
            }
            ExprKind::Binary(n::SHL | n::SHR, _, count)
            | ExprKind::Assign(n::SHL_ASSIGN | n::SHR_ASSIGN, _, count) => {
                starts.push((count, Decision::Shift))
            }
            ExprKind::Binary(n::AND | n::OR, condition, _)
            | ExprKind::Conditional { condition, .. } => starts.push((condition, Decision::Branch)),
            _ => {}
        }
    }
    starts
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

/// The innermost holder of which an lvalue is a part.
fn enclosing_holder(module: &Module, mut lvalue: ExprId) -> Option<Holder> {
    loop {
        if let Some(holder) = holder(module, lvalue) {
            return Some(holder);
        }
        lvalue = match module[lvalue].kind {
            ExprKind::Paren(base)
            | ExprKind::Index { base, .. }
            | ExprKind::Member { base, .. } => base,
            _ => return None,
        };
    }
}

/// All that is assigned, passed or returned to each holder.
fn given_values(module: &Module) -> FxHashMap<Holder, Vec<ExprId>> {
    let mut values = FxHashMap::<_, Vec<_>>::default();
    let mut give = |holder, value| values.entry(holder).or_default().push(value);
    for (_, expression) in module.expressions.iter() {
        match expression.kind {
            ExprKind::Assign(_, target, value) => {
                if let Some(holder) = enclosing_holder(module, target) {
                    give(holder, value);
                }
            }
            ExprKind::Call {
                function: Some(function),
                arguments,
                ..
            } => {
                for (parameter, argument) in bound_arguments(module, function, arguments) {
                    give(Holder::Variable(parameter), argument);
                }
            }
            _ => {}
        }
    }
    for (id, variable) in module.variables.iter() {
        let Some(initializer) = variable.initializer else {
            continue;
        };
        for value in initializer.expressions.ids() {
            if module[value].parent.is_none() && module.caller(value).is_some() {
                give(Holder::Variable(id), value);
            }
        }
    }
    for (_, statement) in module.statements.iter() {
        if let StatementKind::Return(Some(value)) = statement.kind
            && let Some(family) = module.caller(value)
        {
            give(Holder::Result(family), value);
        }
    }
    values
}
