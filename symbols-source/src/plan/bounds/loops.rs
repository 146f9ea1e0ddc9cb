//! Finds the loops that the zeros of a skipped read could keep from ending.
//!
//! `while (keys[i] != key) i++;` would run off its array for ever. So such a loop counts its rounds, looks at the record
//! now and then, and ends if the launch has faulted. All work-items look in the same rounds, so a group leaves a loop that
//! has a barrier together. That also frees a work-item that waits for a store which was skipped.
//!
//! A `for` loop that steps a variable, and whose condition has only *sure* values, is left alone. A value is sure if no
//! check can bear on it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::analysis::addressed;
use crate::check::integer;
use crate::plan::Input;
use crate::plan::guards::repeated_tokens;
use crate::plan::stopping::{group_waits, with_callers};
use crate::syntax::{
    Declared, ExprId, ExprKind, Family, Id, Init, Item, Module, Statement, StatementKind, Table,
    Variable,
};
use crate::text::names::n;

/// Such loops in the functions for which `is_wanted` holds, each with its function.
pub fn find(
    input: Input<'_>,
    is_wanted: impl Fn(Id<Family>) -> bool,
) -> BTreeMap<Id<Statement>, Id<Family>> {
    let module = input.module;
    let is_unsure = unsure_variables(module);
    let mut found = BTreeMap::new();
    for item in &module.items {
        let family = item.function.map(|id| module.functions[id].family);
        let Some(family) = family.filter(|&family| is_wanted(family)) else {
            continue;
        };
        let blocks = module.expressions[item.expressions].iter();
        let blocks = Vec::from_iter(blocks.filter(|it| matches!(it.kind, ExprKind::Code)));
        for id in item.statements.ids() {
            let statement = &module.statements[id];
            if repeated_tokens(module, item, id).is_some()
                && !blocks.iter().any(|it| it.span.contains(statement.span))
                && !is_counted(module, item, statement, &is_unsure)
            {
                found.insert(id, family);
            }
        }
    }
    found
}

/// Those of `loops` whose test must have no branch. PoCL 7 computes wrong values in a loop that has a barrier and such a
/// second way out.
pub fn with_unbranched_tests(
    input: Input<'_>,
    loops: &BTreeMap<Id<Statement>, Id<Family>>,
) -> BTreeSet<Id<Statement>> {
    let module = input.module;
    let mut found = BTreeSet::new();
    if !input.environment.device.misjoins_branches {
        return found;
    }
    let waits = with_callers(input, &group_waits(module));
    for item in &module.items {
        let own_waits = waits.range(item.expressions.start..item.expressions.end);
        for (&id, _) in loops.range(item.statements.start..item.statements.end) {
            let repeated = repeated_tokens(module, item, id);
            let is_repeated =
                |&call: &ExprId| repeated.is_some_and(|it| it.contains(module[call].span));
            if own_waits.clone().any(is_repeated) {
                found.insert(id);
            }
        }
    }
    found
}

/// Whether the statement is a `for` loop that tests only sure variables, and changes them in its header and nowhere else.
fn is_counted(
    module: &Module,
    item: &Item,
    statement: &Statement,
    is_unsure: &Table<Variable, bool>,
) -> bool {
    let StatementKind::Loop(Some(condition)) = statement.kind else {
        return false;
    };
    let Some(tested) = variables_of(module, condition) else {
        return false;
    };
    if module.text.name(statement.span.start) != n::FOR || tested.iter().any(|&it| is_unsure[it]) {
        return false;
    }
    let body_start = module.text.partner(statement.span.start + 1);
    let later = (condition.index() + 1..item.expressions.end.index()).map(Id::new);
    let mut changes = later
        .take_while(|&id: &ExprId| module[id].span.end <= statement.span.end)
        .filter(|&id| changed_variable(module, id).is_some_and(|it| tested.contains(&it)))
        .peekable();
    changes.peek().is_some() && changes.all(|id| module[id].span.start < body_start)
}

/// The variable that an expression assigns or steps, as a whole or in a member.
fn changed_variable(module: &Module, id: ExprId) -> Option<Id<Variable>> {
    let (ExprKind::Assign(_, mut target, _) | ExprKind::Step(mut target)) = module[id].kind else {
        return None;
    };
    loop {
        target = match module[target].kind {
            ExprKind::Variable(variable, _) => return Some(variable),
            ExprKind::Paren(base)
            | ExprKind::Member {
                base,
                is_arrow: false,
                ..
            } => base,
            _ => return None,
        };
    }
}

/// The variables that a value is computed from, or `None` if it may also read memory.
fn variables_of(module: &Module, value: ExprId) -> Option<Vec<Id<Variable>>> {
    let mut variables = Vec::new();
    if integer(module, value).is_some() {
        return Some(variables);
    }
    for id in module.subtree(value).ids() {
        match module[id].kind {
            _ if module[id].context.is_unevaluated => {}
            ExprKind::Variable(variable, _) => variables.push(variable),
            ExprKind::Call {
                callee, arguments, ..
            } => {
                let is_pointer = |&it: &ExprId| module.types.target(module[it].ty).is_some();
                if module.builtin(callee).is_none()
                    || module.lists[arguments].iter().any(is_pointer)
                {
                    return None;
                }
            }
            ExprKind::Deref(_)
            | ExprKind::Index { .. }
            | ExprKind::Member { is_arrow: true, .. }
            | ExprKind::Statements(_) => return None,
            _ => {}
        }
    }
    Some(variables)
}

/// Each value that an assignment gives a variable, or a call gives a parameter.
fn assigned_values(module: &Module) -> Vec<(Id<Variable>, ExprId)> {
    let mut values = Vec::new();
    for (id, expression) in module.expressions.iter() {
        match expression.kind {
            ExprKind::Assign(_, _, value) => {
                if let Some(variable) = changed_variable(module, id) {
                    values.push((variable, value));
                }
            }
            ExprKind::Call {
                callee, arguments, ..
            } => {
                let family = module.family(callee).map(|id| &module.families[id]);
                for &function in family.iter().flat_map(|family| &family.functions) {
                    let parameters = module.parameters(function).iter();
                    for (&parameter, &value) in parameters.zip(&module.lists[arguments]) {
                        if let Declared::Variable(variable) = module.declarators[parameter].declares
                        {
                            values.push((variable, value));
                        }
                    }
                }
            }
            _ => {}
        }
    }
    values
}

/// The variables that may get a value from memory, directly or through other variables.
fn unsure_variables(module: &Module) -> Table<Variable, bool> {
    let is_addressed = addressed(module);
    let mut pending = Vec::new();
    let mut values = assigned_values(module);
    for (id, variable) in module.variables.iter() {
        match variable.initializer.map(|it| it.value) {
            _ if is_addressed[id] || module.is_in_local_memory(id) => pending.push(id),
            _ if variable.class.is_static() => {}
            Some(Init::Expr(value)) => values.push((id, value)),
            Some(Init::List(_)) => pending.push(id),
            _ => {}
        }
    }
    let mut takers: FxHashMap<Id<Variable>, Vec<Id<Variable>>> = FxHashMap::default();
    for (taker, value) in values {
        let Some(givers) = variables_of(module, value) else {
            pending.push(taker);
            continue;
        };
        for giver in givers {
            takers.entry(giver).or_default().push(taker);
        }
    }
    let mut is_unsure: Table<Variable, bool> = module.variables.blank();
    while let Some(variable) = pending.pop() {
        if !std::mem::replace(&mut is_unsure[variable], true) {
            pending.extend(takers.remove(&variable).into_iter().flatten());
        }
    }
    is_unsure
}
