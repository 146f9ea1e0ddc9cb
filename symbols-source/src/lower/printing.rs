//! Makes a call of `printf` in pieces, so that a string in memory is printed a character at a time.
//!
//! It also gives a call its result where the driver does not.

use std::fmt::Write;

use super::Lowering;
use super::expressions::Changes;
use crate::plan::{Piece, Print, printf_arguments};
use crate::syntax::{ExprId, ExprKind, Module, Span};
use crate::text::literal::quote_bytes;
use crate::text::names::n;

pub fn lower(
    lowering: &Lowering<'_>,
    call: ExprId,
    Print { arguments, pieces }: &Print,
    changes: &mut Changes,
) {
    let (module, prefix) = (lowering.input.module, &lowering.spelling.prefix);
    let [status, length, at] =
        ["status", "length", "at"].map(|role| format!("{prefix}{role}{}", call.index()));
    let is_literal =
        |argument: ExprId| matches!(module[module.inner(argument)].kind, ExprKind::String);
    let name = |position: usize| match arguments[position] {
        literal if is_literal(literal) => module.text.spell(module[literal].span),
        _ => format!("{prefix}argument{}x{position}", call.index()),
    };
    // Each argument is evaluated once, before anything is printed.
    let (mut start, mut text) = (module[call].span.start, format!("({{ int {status} = 0"));
    for (position, &argument) in arguments
        .iter()
        .enumerate()
        .skip(1)
        .filter(|&(_, &argument)| !is_literal(argument))
    {
        changes.replace(
            call,
            Span::new(start, module[argument].span.start),
            format!("{text}; __auto_type {} = (", name(position)),
        );
        (start, text) = (module[argument].span.end, ")".to_owned());
    }
    text.push(';');
    for piece in pieces {
        let _ = match *piece {
            Piece::Format(ref format, ref positions) => {
                let arguments: String = positions
                    .iter()
                    .map(|&position| format!(", {}", name(position)))
                    .collect();
                write!(
                    text,
                    " {status} |= printf({}{arguments});",
                    quote_bytes(format)
                )
            }
            Piece::Text {
                argument,
                width,
                precision,
                is_left_aligned,
            } => {
                let (string, limit) = (
                    name(argument),
                    precision
                        .map(|most| format!("{length} < {most} && "))
                        .unwrap_or_default(),
                );
                let padding = format!(
                    " for (int {at} = {length}; {at} < {width}; {at}++) {status} |= printf(\" \");"
                );
                let (before, after) = if is_left_aligned {
                    ("", &*padding)
                } else {
                    (&*padding, "")
                };
                write!(
                    text,
                    " {{ int {length} = 0; while ({limit}{string}[{length}]) {length}++;{before} \
                     for (int {at} = 0; {at} < {length}; {at}++) {status} |= printf(\"%c\", {string}[{at}]);{after} }}"
                )
            }
        };
    }
    changes.replace(
        call,
        Span::new(start, module[call].span.end),
        format!("{text} {status}; }})"),
    );
}

/// Makes a call of `printf` give 0, which says that it has succeeded.
pub fn supply_result(lowering: &Lowering<'_>, call: ExprId, changes: &mut Changes) {
    let module = lowering.input.module;
    if lowering.input.environment.device.forgets_printf_result
        && printf_arguments(module, call).is_some()
        && may_be_used(module, module.outer(call))
    {
        changes.wrap(call, module[call].span, "(".to_owned(), ", 0)".to_owned());
    }
}

/// A result that is plainly discarded is left alone, since the 0 would draw a warning.
fn may_be_used(module: &Module, value: ExprId) -> bool {
    let Some(parent) = module[value].parent else {
        let span = module[value].span;
        let before = module.text.spelling(span.start - 1);
        let starts_statement = matches!(before, ";" | "{" | "}" | ")" | ":" | "else" | "do");
        return !starts_statement;
    };
    match module[parent].kind {
        ExprKind::Comma(first, _) => first != value && may_be_used(module, module.outer(parent)),
        ExprKind::Binary(n::AND | n::OR, first, _)
        | ExprKind::Conditional {
            condition: first, ..
        } => first == value || may_be_used(module, module.outer(parent)),
        _ => true,
    }
}
