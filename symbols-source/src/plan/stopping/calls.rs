//! Finds the calls that wait for the group, and the calls that lead to others.

use std::collections::BTreeSet;

use crate::analysis::CallGraph;
use crate::builtins::waits_for_group;
use crate::plan::Input;
use crate::syntax::{ExprId, ExprKind, Family, Module, Table};

/// The calls of built-ins that a whole group must come to.
pub fn group_waits(module: &Module) -> Vec<ExprId> {
    let is_wait = |&call: &ExprId| match module[call].kind {
        ExprKind::Call { callee, .. } if !module[call].context.is_unevaluated => module
            .driver_name(callee)
            .is_some_and(|name| waits_for_group(module.spelling(name))),
        _ => false,
    };
    module
        .expressions
        .iter()
        .map(|(id, _)| id)
        .filter(is_wait)
        .collect()
}

pub fn calls_kernel(module: &Module, call: ExprId) -> bool {
    match module[call].kind {
        ExprKind::Call { callee, .. } => module
            .family(callee)
            .is_some_and(|family| module.families[family].is_kernel),
        _ => false,
    }
}

/// `calls`, and the calls of each function that can reach one of them.
pub fn with_callers(input: Input<'_>, calls: &[ExprId]) -> BTreeSet<ExprId> {
    let module = input.module;
    let graph = &input.facts.graph;
    let reaches = reaching(module, graph, calls);
    let mut all = BTreeSet::from_iter(calls.iter().copied());
    for &(name, family) in &graph.mentions {
        if reaches[family] && !module[name].context.is_unevaluated {
            let parent = module[module.outer(name)].parent;
            all.extend(parent.filter(|&it| matches!(module[it].kind, ExprKind::Call { .. })));
        }
    }
    all
}

/// Whether each function has a barrier, or calls one that has.
pub fn reaches_barrier(module: &Module, graph: &CallGraph) -> Table<Family, bool> {
    reaching(module, graph, &group_waits(module))
}

/// Whether each function has one of these calls, or calls a function that has.
fn reaching(module: &Module, graph: &CallGraph, calls: &[ExprId]) -> Table<Family, bool> {
    let mut has_call: Table<Family, bool> = module.families.blank();
    for caller in calls.iter().filter_map(|&call| module.caller(call)) {
        has_call[caller] = true;
    }
    graph.above(&has_call)
}
