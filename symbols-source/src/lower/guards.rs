//! Writes the guards and anchors that `plan/guards.rs` has chosen.

use super::{Lowering, Scope};
use crate::check::integer;
use crate::output::emit::Edits;
use crate::plan::Run;
use crate::syntax::{Id, Statement, StatementKind};
use crate::text::names::n;

/// A condition that always holds, but that a driver cannot prove to be the same for all work-items.
pub const GUARD: &str = "get_local_id(0) < get_local_size(0)";

/// Edits one function. The edits to its declarations must have been made.
pub fn lower(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    let guards = &lowering.plan.guards;
    let Some(function) = scope.item.function.map(|id| &module.functions[id]) else {
        return;
    };
    let Some(body) = function.body else {
        return;
    };
    if guards.kernels.contains(&function.family) {
        edits.insert_after(body.start, &format!(" if (!({GUARD})) return;"));
    }
    if guards.anchored_kernels.contains(&function.family) {
        let prefix = &lowering.spelling.prefix;
        edits.insert_after(body.start, &format!(" volatile int {prefix}anchor = 0;"));
    }
    let own = scope.item.statements.start..scope.item.statements.end;
    for &id in guards.statements.range(own) {
        let span = module.statements[id].span;
        let hints = lowering.hints.take(span.start, edits);
        edits.wrap(span, format!("{{ if ({GUARD}) {hints}"), " }");
    }
}

/// Whether the edits can make a function seem to lack a `return`.
pub fn may_seem_to_fall_through(lowering: &Lowering<'_>) -> bool {
    let module = lowering.input.module;
    let stopping = &lowering.plan.faults.stopping;
    // A call such as `abort()` never returned, but what stands for it may jump to a meeting, which can be passed.
    let has_stop = !stopping.exits.is_empty();
    // A `return` that has been put off until after a barrier is under a condition.
    let puts_off_jump = |run: &Run| !run.jumps.is_empty() && run.implied_jump != Some(n::RETURN);
    let mut runs = stopping.functions.values().flat_map(|it| &it.runs);
    // A guard can lead past a statement that could not end.
    let may_be_endless = |&id: &Id<Statement>| match module.statements[id].kind {
        StatementKind::Loop(Some(condition)) => integer(module, condition).is_some(),
        _ => true,
    };
    let mut guarded = lowering.plan.guards.statements.iter();
    has_stop || runs.any(puts_off_jump) || guarded.any(may_be_endless)
}
