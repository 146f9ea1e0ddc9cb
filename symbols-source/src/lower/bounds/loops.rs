//! Makes the loops that `plan/bounds/loops.rs` has found end once the launch has faulted.
//!
//! ```text
//! while (c)        while (__sym_goeson(__sym_bounds, &__sym_rounds7, !!(c)))
//! goto again;      { if (__sym_goeson(__sym_bounds, &__sym_rounds9, 1)) goto again; }
//! ```

use crate::interface::launch::Hidden;
use crate::lower::changes::Changes;
use crate::lower::{Lowering, Scope};
use crate::output::emit::Edits;
use crate::syntax::{Id, Statement, StatementKind};
use crate::text::names::n;

fn own_loops<'a>(
    lowering: &'a Lowering<'_>,
    scope: Scope<'_>,
) -> impl Iterator<Item = Id<Statement>> + use<'a> {
    let statements = scope.item.statements;
    let all = &lowering.plan.bounds.loops;
    all.range(statements.start..statements.end).copied()
}

fn counter(lowering: &Lowering<'_>, id: Id<Statement>) -> String {
    format!("{}rounds{}", lowering.spelling.prefix, id.index())
}

/// The call that says whether the loop may go on, up to its last argument.
fn test(lowering: &Lowering<'_>, id: Id<Statement>) -> String {
    let prefix = &lowering.spelling.prefix;
    let bounds = lowering.spelling.name(Hidden::Bounds);
    let function = if lowering.plan.bounds.unbranched_loops.contains(&id) {
        "goesonunbranched"
    } else {
        "goeson"
    };
    format!("{prefix}{function}({bounds}, &{}, ", counter(lowering, id))
}

/// Edits the loops that have a condition. Each edit goes around all other edits to that condition.
pub fn end_conditions(lowering: &Lowering<'_>, scope: Scope<'_>, changes: &mut Changes) {
    let module = lowering.input.module;
    for id in own_loops(lowering, scope) {
        if let StatementKind::Loop(Some(condition)) = module.statements[id].kind {
            let before = format!("{}!!(", test(lowering, id));
            changes.wrap(condition, module[condition].span, before, "))".to_owned());
        }
    }
}

/// Edits the other loops, and declares the counters of all.
pub fn end_others(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    let text = &lowering.input.module.text;
    let Some(body) = scope.item.function.and_then(|id| module.functions[id].body) else {
        return;
    };
    for id in own_loops(lowering, scope) {
        edits.insert_after(body.start, &format!(" uint {} = 0;", counter(lowering, id)));
        let Statement { kind, span } = module.statements[id];
        let test = format!("{}1)", test(lowering, id));
        match kind {
            StatementKind::Loop(None) => {
                let mut at = span.start + 2;
                while text.name(at) != n::SEMICOLON {
                    at = text.skip(at);
                }
                edits.insert_before(at + 1, test);
            }
            StatementKind::Jump => edits.wrap(span, format!("{{ if ({test}) "), " }"),
            _ => {}
        }
    }
}
