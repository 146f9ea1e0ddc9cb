//! Writes the guards and anchors that `plan/guards.rs` has chosen.

use super::{Lowering, Scope};
use crate::check::integer;
use crate::output::emit::Edits;
use crate::plan::Run;
use crate::syntax::StatementKind;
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

/// Whether a function may seem to lack a `return`. A guard can lead past a statement that could not end, and a `return`
/// that has been put off until a barrier is under a condition.
pub fn may_seem_to_fall_through(lowering: &Lowering<'_>) -> bool {
    let module = lowering.input.module;
    let mut guarded = lowering.plan.guards.statements.iter();
    let stopping = &lowering.plan.faults.stopping;
    let puts_off_jump = |run: &Run| !run.jumps.is_empty() && run.implied_jump != Some(n::RETURN);
    let mut runs = stopping.functions.values().flat_map(|it| &it.runs);
    let puts_off_returns = lowering.input.environment.device.misjoins_branches
        && (!stopping.exits.is_empty() || runs.any(puts_off_jump));
    puts_off_returns
        || guarded.any(|&id| match module.statements[id].kind {
            StatementKind::Loop(Some(condition)) => integer(module, condition).is_some(),
            _ => true,
        })
}
