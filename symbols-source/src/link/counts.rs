//! Finds the calls of `printf` whose result a C unit relies on.
//!
//! C's `printf` gives the number of characters that it has printed. A driver's says only whether it has failed, by a
//! negative number.

use rustc_hash::FxHashSet;

use crate::check::integer;
use crate::names::n;
use crate::syntax::{At, ExprId, ExprKind, Module, StatementKind, TypeKind};

/// Where each such call starts.
pub fn used_counts(module: &Module) -> Vec<At> {
    if module.text.names.find("printf").is_none() {
        return Vec::new();
    }
    let statements: FxHashSet<ExprId> = module
        .statements
        .iter()
        .filter_map(|(_, statement)| match statement.kind {
            StatementKind::Expression(expression) => expression,
            _ => None,
        })
        .collect();
    module
        .expressions
        .iter()
        .filter(|&(id, _)| is_print(module, id) && is_count_used(module, &statements, id))
        .map(|(_, call)| call.span.start)
        .collect()
}

pub fn is_print(module: &Module, id: ExprId) -> bool {
    let ExprKind::Call { callee, .. } = module[id].kind else {
        return false;
    };
    let name_at = module[module.inner(callee)].span.start;
    module.text.spelling(name_at) == "printf"
}

/// `statements` are the expressions that are whole statements.
fn is_count_used(module: &Module, statements: &FxHashSet<ExprId>, value: ExprId) -> bool {
    let Some(parent) = module[value].parent else {
        let span = module[value].span;
        let is_step_of_for = module.text.name(span.start - 1) == n::SEMICOLON
            && module.text.name(span.end) == n::RPAREN;
        return !is_step_of_for && !statements.contains(&value);
    };
    let is_passed_on = match module[parent].kind {
        ExprKind::Comma(first, _) if first == value => return false,
        ExprKind::Cast(..) if matches!(module.types.kind(module[parent].ty), TypeKind::Void) => {
            return false;
        }
        // A test for failure.
        ExprKind::Binary(n::LT | n::GE, _, limit) if integer(module, limit) == Some(0) => {
            return false;
        }
        ExprKind::Paren(_) | ExprKind::Comma(..) | ExprKind::Statements(_) => true,
        ExprKind::Binary(n::AND | n::OR, _, last) => last == value,
        ExprKind::Conditional { condition, .. } => condition != value,
        _ => false,
    };
    !is_passed_on || is_count_used(module, statements, parent)
}
