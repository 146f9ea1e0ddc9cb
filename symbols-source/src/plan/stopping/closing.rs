//! Ends some runs with a barrier, for a driver that joins branches wrongly after one.
//!
//! PoCL gives each way out of a conditional barrier's part of the kernel a copy of all that follows. If work-items can
//! leave that part by different branches, they end in different copies, and PoCL then sends them all the way of the first.
//!
//! ```text
//! if (group_is_idle) return;
//! barrier(...);
//! if (t > 2) { if (a[t]) out[t] = s[t]; }      // No work-item stores, since the first does not.
//! ```
//!
//! A barrier at the end of the run brings the branches together first, which leaves one way out.

use super::meetings::Run;
use super::outline::Outline;
use super::presence::Presence;
use crate::plan::Input;
use crate::settings::options::Options;
use crate::syntax::{Expr, ExprId, ExprKind, Item, Module, Span, Statement, StatementKind};
use crate::text::names::n;

/// The runs that follow a barrier in their block, may branch, and lead out of the block. Only those that the whole group
/// comes to can get a barrier.
pub fn runs(
    input: Input<'_>,
    item: &Item,
    outline: &Outline<'_>,
    presence: &Presence<'_>,
) -> Vec<Run> {
    if !input.environment.device.misjoins_branches {
        return Vec::new();
    }
    let module = input.module;
    let has_checks = input.options.has(Options::CHECK);
    let mut runs = Vec::new();
    let mut pending = vec![None];
    while let Some(parent) = pending.pop() {
        let siblings = outline.inside(parent);
        let is_block = outline.is_block(parent);
        let is_switch = matches!(outline.kind_around(parent), Some(StatementKind::Switch(_)));
        let mut follows_wait = false;
        for (position, &statement) in siblings.iter().enumerate() {
            let span = module.statements[statement].span;
            if outline.waits_in(span) {
                if outline.enclosure(span).is_none() {
                    pending.push(Some(statement));
                }
                follows_wait = is_block;
            } else if std::mem::take(&mut follows_wait)
                && outline.enclosure(span).is_none()
                && let Ok(run) = outline.run(parent, position)
                && (run.ends_block || is_switch)
                && (has_checks || may_branch(module, item, run.span))
                && presence.is_whole(outline, run.span)
            {
                runs.push(run);
            }
        }
    }
    runs
}

fn may_branch(module: &Module, item: &Item, run: Span) -> bool {
    let statement_branches = |statement: &Statement| {
        matches!(
            statement.kind,
            StatementKind::If(_) | StatementKind::Switch(_) | StatementKind::Loop(_)
        )
    };
    let expression_branches = |expr: &Expr| match expr.kind {
        ExprKind::Conditional { .. } | ExprKind::Binary(n::AND | n::OR, ..) => true,
        // Even a built-in function may be inlined, and have branches of its own.
        ExprKind::Call { callee, .. } => !is_reinterpretation(module, callee),
        _ => false,
    };
    let mut statements = module.statements[item.statements].iter();
    let mut expressions = module.expressions[item.expressions].iter();
    statements.any(|it| run.contains(it.span) && statement_branches(it))
        || expressions.any(|it| run.contains(it.span) && expression_branches(it))
}

/// Whether the callee is `as_float` or one of its relatives, which are casts.
fn is_reinterpretation(module: &Module, callee: ExprId) -> bool {
    let name = module.driver_name(callee);
    name.is_some_and(|name| module.spelling(name).starts_with("as_"))
        && module.builtin(callee).is_some()
}
