//! Finds what a group must skip to idle through a helper.

use rustc_hash::FxHashSet;

use super::meetings::{Idling, Meetings, SkippedRun};
use super::outline::Outline;
use crate::analysis::{Access, Effect};
use crate::syntax::{ExprId, ExprKind, Id, Item, Module, Span, Statement, StatementKind, Variable};
use crate::text::names::n;

/// Returns `None` if the group must return at once. That is so in a kernel, with a meeting in an expression, and if a
/// statement that waits does something that cannot be skipped, such as a call of another helper.
pub fn plan(
    module: &Module,
    item: &Item,
    outline: &Outline<'_>,
    meetings: &Meetings,
) -> Option<Idling> {
    if module.families[outline.family].is_kernel
        || !meetings.has_meeting_after_run()
        || !meetings.expressions.is_empty()
    {
        return None;
    }
    let span = |statement: Id<Statement>| module.statements[statement].span;
    let waits = |statement: Id<Statement>| outline.waits_in(span(statement));
    let mut idling = Idling::default();
    let mut tests = Vec::new();
    let mut pending = vec![(outline.inside(None), true)];
    while let Some((siblings, is_block)) = pending.pop() {
        for group in siblings.chunk_by(|&a, &b| is_block && !waits(a) && !waits(b)) {
            let first = group[0];
            if !waits(first) {
                idling.runs.push(SkippedRun {
                    span: Span::new(span(first).start, span(group[group.len() - 1]).end),
                    needs_braces: !is_block,
                });
                continue;
            }
            let kind = module.statements[first].kind;
            match kind {
                StatementKind::Block | StatementKind::Labelled => {}
                StatementKind::Expression(Some(call)) if is_barrier(module, call) => {}
                StatementKind::If(condition) | StatementKind::Loop(Some(condition))
                    if can_skip_condition(module, item, outline, first, condition) =>
                {
                    tests.push((first, condition));
                }
                _ => return None,
            }
            let children = outline.inside(Some(first));
            pending.push((children, matches!(kind, StatementKind::Block)));
        }
    }
    let changed = changed_in_runs(module, item, &idling);
    for (statement, condition) in tests {
        if !is_independent_of_runs(module, item, outline, statement, condition, &changed) {
            idling.conditions.push(condition);
        }
    }
    Some(idling)
}

/// Whether an idling group can go through the header of an `if` or a loop, with its condition skipped.
fn can_skip_condition(
    module: &Module,
    item: &Item,
    outline: &Outline<'_>,
    statement: Id<Statement>,
    condition: ExprId,
) -> bool {
    let skipped = module[condition].span;
    let head = head(module, outline, statement);
    // The statements of a statement expression would be taken for the body.
    let is_enclosed =
        |&child: &Id<Statement>| outline.enclosure(module.statements[child].span).is_some();
    let does_harm = |id: ExprId| {
        head.contains(module[id].span) && !skipped.contains(module[id].span) && may_trap(module, id)
    };
    !outline.inside(Some(statement)).iter().any(is_enclosed)
        && !outline.waits_in(skipped)
        && !outline.waits_in(head)
        && !item.expressions.ids().any(does_harm)
}

/// The variables that a run declares or may change, and that so have no sure value once it has been skipped.
fn changed_in_runs(module: &Module, item: &Item, idling: &Idling) -> FxHashSet<Id<Variable>> {
    let is_in_run = |span: Span| idling.runs.iter().any(|run| run.span.contains(span));
    let mut changed = FxHashSet::default();
    for id in item.expressions.ids() {
        let ExprKind::Variable(variable, declarator) = module[id].kind else {
            continue;
        };
        let is_changed =
            Access::of(module, id).effect >= Effect::Write && is_in_run(module[id].span);
        if is_changed || is_in_run(module.declarators[declarator].span) {
            changed.insert(variable);
        }
    }
    changed
}

/// Whether an `if` or a loop goes the same way whether or not the runs are skipped. Its condition is then left alone, so
/// that a loop of a fixed length gets no second way out.
fn is_independent_of_runs(
    module: &Module,
    item: &Item,
    outline: &Outline<'_>,
    statement: Id<Statement>,
    condition: ExprId,
    changed: &FxHashSet<Id<Variable>>,
) -> bool {
    let whole = module.statements[statement].span;
    let head = head(module, outline, statement);
    let is_sure = |id: ExprId| match module[id].kind {
        ExprKind::Variable(variable, _) => {
            !module.variables[variable].class.is_static() && !changed.contains(&variable)
        }
        ExprKind::Slot(_) | ExprKind::State { .. } => false,
        _ => !may_trap(module, id),
    };
    let in_head = item
        .expressions
        .ids()
        .filter(|&id| head.contains(module[id].span));
    let jumps = module.statements[item.statements].iter().any(|inner| {
        whole.contains(inner.span)
            && matches!(inner.kind, StatementKind::Jump | StatementKind::Return(_))
    });
    !jumps && in_head.chain(module.subtree(condition).ids()).all(is_sure)
}

/// The tokens of an `if` or a loop that come before the first statement in it.
fn head(module: &Module, outline: &Outline<'_>, statement: Id<Statement>) -> Span {
    let body = outline.inside(Some(statement))[0];
    Span::new(
        module.statements[statement].span.start,
        module.statements[body].span.start,
    )
}

fn is_barrier(module: &Module, call: ExprId) -> bool {
    let ExprKind::Call { callee, .. } = module[call].kind else {
        return false;
    };
    let name = module.driver_name(callee).map(|name| module.spelling(name));
    matches!(name, Some("barrier" | "work_group_barrier"))
        && !module.subtree(call).ids().any(|id| may_trap(module, id))
}

/// Whether the expression could do harm with the values of variables whose initialisers were skipped.
fn may_trap(module: &Module, id: ExprId) -> bool {
    match module[id].kind {
        ExprKind::Binary(n::SLASH | n::PERCENT, _, divisor)
        | ExprKind::Assign(n::DIV_ASSIGN | n::REM_ASSIGN, _, divisor) => {
            !matches!(module[divisor].kind, ExprKind::Number)
        }
        ExprKind::Member { is_arrow, .. } => is_arrow,
        ExprKind::Call {
            callee, arguments, ..
        } => {
            let mut types = module.lists[arguments]
                .iter()
                .map(|&argument| module[argument].ty);
            module.builtin(callee).is_none() || types.any(|ty| module.types.target(ty).is_some())
        }
        ExprKind::Deref(_)
        | ExprKind::Index { .. }
        | ExprKind::Statements(_)
        | ExprKind::Opaque(_) => true,
        _ => false,
    }
}
