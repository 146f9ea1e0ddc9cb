//! Finds out whether the result of a call is used or thrown away.

use rustc_hash::FxHashSet;

use super::{ExprId, ExprKind, Module, StatementKind, TypeKind};
use crate::text::names::n;

/// A call whose result is used.
pub struct UsedResult {
    pub call: ExprId,
    /// The outermost expression that has the call's result for its own, such as the whole of `(a, call())`.
    pub carrier: ExprId,
}

/// Those of the `calls` whose results are used.
pub fn used_results(module: &Module, calls: impl Iterator<Item = ExprId>) -> Vec<UsedResult> {
    let mut statements = FxHashSet::default();
    for (_, statement) in module.statements.iter() {
        if let StatementKind::Expression(Some(expression)) = statement.kind {
            statements.insert(expression);
        }
    }
    let used = |call| {
        let carrier = used_carrier(module, &statements, call)?;
        Some(UsedResult { call, carrier })
    };
    calls.filter_map(used).collect()
}

/// Follows a value outwards to where it is used. `statements` are the expressions that are whole statements.
fn used_carrier(
    module: &Module,
    statements: &FxHashSet<ExprId>,
    mut value: ExprId,
) -> Option<ExprId> {
    while let Some(parent) = module[value].parent {
        let is_passed_on = match module[parent].kind {
            ExprKind::Comma(first, _) if first == value => return None,
            ExprKind::Cast(..) if module.types.kind(module[parent].ty) == TypeKind::Void => {
                return None;
            }
            ExprKind::Paren(_) | ExprKind::Comma(..) | ExprKind::Statements(_) => true,
            ExprKind::Binary(n::AND | n::OR, _, last) => last == value,
            ExprKind::Conditional { condition, .. } => condition != value,
            _ => false,
        };
        if !is_passed_on {
            return Some(value);
        }
        value = parent;
    }
    let span = module[value].span;
    let is_step_of_for =
        module.text.name(span.start - 1) == n::SEMICOLON && module.text.name(span.end) == n::RPAREN;
    (!is_step_of_for && !statements.contains(&value)).then_some(value)
}
