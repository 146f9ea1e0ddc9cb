//! The differences between C's `printf` and a driver's.
//!
//! C's gives the number of characters that it has printed. A driver's says only whether it has failed, by a negative
//! number. Its formats have no `*`, and only `l` for an integer of 64 bits.

use rustc_hash::FxHashSet;

use crate::check::integer;
use crate::syntax::{At, ExprId, ExprKind, Module, StatementKind, TypeKind};
use crate::text::names::n;

/// A format that a driver understands, unless it has a `*`.
pub struct Format {
    pub literal: String,
    pub has_star: bool,
}

/// Turns the lengths `ll`, `z`, `j` and `t` in a string literal into `l`.
pub fn convert_format(mut rest: &str) -> Format {
    let mut literal = String::new();
    let mut has_star = false;
    while let Some(percent) = rest.find('%') {
        let after_flags = rest[percent + 1..]
            .trim_start_matches(|c: char| "-+ #.".contains(c) || c.is_ascii_digit());
        literal.push_str(&rest[..rest.len() - after_flags.len()]);
        has_star |= after_flags.starts_with('*');
        rest = after_flags;
        let mut lengths = ["ll", "z", "j", "t"].into_iter();
        if let Some(after) = rest.strip_prefix('%') {
            literal.push('%');
            rest = after;
        } else if let Some(after) = lengths.find_map(|length| rest.strip_prefix(length)) {
            literal.push('l');
            rest = after;
        }
    }
    literal.push_str(rest);
    Format { literal, has_star }
}

/// The first token of each call whose result is used as a count.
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
        // A comparison with 0 only tests for failure.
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
