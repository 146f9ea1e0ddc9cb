//! Finds the helpers that the driver must inline, whatever its compiler makes of their cost.

use super::stopping::{reaches_barrier, with_callers};
use super::{Input, Signatures, Slots, is_aggregate};
use crate::interface::launch::Hidden;
use crate::syntax::{ExprId, ExprKind, Family, StatementKind, Table};

pub fn find(input: Input<'_>, slots: Slots<'_>, signatures: &Signatures) -> Table<Family, bool> {
    let module = input.module;
    let reaches_barrier = if input.environment.device.miscompiles_called_barriers {
        reaches_barrier(module, &input.facts.graph)
    } else {
        module.families.blank()
    };
    let repeats_query = around_repeated_queries(input);

    // A pointer to a kernel's argument must vanish, or the argument is copied for each work-item.
    let points_to_argument =
        |hidden: &Hidden| matches!(*hidden, Hidden::Value(slot) if is_aggregate(&slots[slot].ty));
    module.families.map(|id, family| {
        let has_reason = reaches_barrier[id]
            || repeats_query[id]
            || signatures.needs[id].iter().any(points_to_argument);
        has_reason && !family.is_kernel && !family.is_noinline
    })
}

/// The functions on the way from a kernel to a call of `get_group_id` or the like, if that way leads through a loop.
///
/// PoCL reads such a value from a global, which exists only until it has replaced each load of it. If a load is in a
/// loop, the vectoriser can compare the global's address with those that the loop writes, and the process ends when
/// the kernel is linked. PoCL moves the loads out of loops first, but only in the kernel's own body.
fn around_repeated_queries(input: Input<'_>) -> Table<Family, bool> {
    const QUERIES: [&str; 6] = [
        "get_global_id",
        "get_global_offset",
        "get_global_size",
        "get_group_id",
        "get_num_groups",
        "get_work_dim",
    ];
    let module = input.module;
    let graph = &input.facts.graph;
    let mut has_query: Table<Family, bool> = module.families.blank();
    if !input.environment.device.splits_loops {
        return has_query;
    }
    let is_query = |&call: &ExprId| match module[call].kind {
        ExprKind::Call { callee, .. } => module
            .driver_name(callee)
            .is_some_and(|name| QUERIES.contains(&module.spelling(name))),
        _ => false,
    };
    let all = module.expressions.iter().map(|(id, _)| id);
    let calls = with_callers(input, &all.filter(is_query).collect::<Vec<_>>());
    let mut has_loop: Table<Family, bool> = module.families.blank();
    for item in &module.items {
        let Some(function) = item.function else {
            continue;
        };
        let family = module.functions[function].family;
        let statements = module.statements[item.statements].iter();
        let loops = statements.filter(|it| matches!(it.kind, StatementKind::Loop(_)));
        for &call in calls.range(item.expressions.start..item.expressions.end) {
            has_query[family] = true;
            has_loop[family] =
                has_loop[family] || loops.clone().any(|it| it.span.contains(module[call].span));
        }
    }
    let above = graph.above(&has_loop);
    let below = graph.below(&has_loop);
    has_query.map(|id, &has_query| has_query && (above[id] || below[id]))
}
