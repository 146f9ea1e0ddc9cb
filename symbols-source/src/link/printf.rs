//! The differences between C's `printf` and a driver's.
//!
//! C's gives the number of characters that it has printed. A driver's says only whether it has failed, by a negative
//! number. Its formats have no `*`, and only `l` for an integer of 64 bits.

use crate::check::integer;
use crate::syntax::{At, ExprId, ExprKind, Module, used_results};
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
    let expressions = module.expressions.iter().map(|(id, _)| id);
    used_results(module, expressions.filter(|&id| is_print(module, id)))
        .into_iter()
        .filter(|used| !is_tested_for_failure(module, used.carrier))
        .map(|used| module[used.call].span.start)
        .collect()
}

pub fn is_print(module: &Module, id: ExprId) -> bool {
    let ExprKind::Call { callee, .. } = module[id].kind else {
        return false;
    };
    let name_at = module[module.inner(callee)].span.start;
    module.text.spelling(name_at) == "printf"
}

/// Whether a result is only compared with 0, which means the same to C and to a driver.
fn is_tested_for_failure(module: &Module, result: ExprId) -> bool {
    match module[result].parent.map(|parent| module[parent].kind) {
        Some(ExprKind::Binary(n::LT | n::GE, _, limit)) => integer(module, limit) == Some(0),
        _ => false,
    }
}
