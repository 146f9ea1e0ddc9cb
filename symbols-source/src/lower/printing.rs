//! Makes a call of `printf` in pieces, so that a string in memory is printed a character at a time.
//!
//! ```text
//! printf("<%s>", name)        ({ int status = 0; __auto_type s = (name); status |= printf("<");
//!                                for (each character of s) status |= printf("%c", s[at]); status |= printf(">"); status; })
//! ```
//!
//! This file also finds a lifted format in `constant` memory, and gives a call its result where the driver does not.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Lowering;
use super::changes::Changes;
use crate::analysis::printf_arguments;
use crate::plan::{Input, Piece, Print};
use crate::syntax::{ExprId, ExprKind, Item, Span, used_results};
use crate::text::literal::quote_bytes;

pub fn lower(lowering: &Lowering<'_>, call: ExprId, print: &Print, changes: &mut Changes) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let variables = Variables::new(prefix, call);
    let status = &variables.status;
    let is_literal = |id: ExprId| matches!(module[module.inner(id)].kind, ExprKind::String);
    let value = |position: usize| match print.arguments[position] {
        literal if is_literal(literal) => module.text.spell(module[literal].span),
        _ => format!("{prefix}argument{}x{position}", call.index()),
    };

    // Each argument is evaluated once, before anything is printed. It stays in place, and what is around it is replaced.
    let mut start = module[call].span.start;
    let mut text = format!("({{ int {status} = 0");
    for (position, &argument) in print.arguments.iter().enumerate().skip(1) {
        if is_literal(argument) {
            continue;
        }
        let span = module[argument].span;
        let declaration = format!("{text}; __auto_type {} = (", value(position));
        changes.replace(call, Span::new(start, span.start), declaration);
        start = span.end;
        text = ")".to_owned();
    }
    text.push(';');
    for piece in &print.pieces {
        text += &variables.print(piece, value);
    }
    let rest = Span::new(start, module[call].span.end);
    changes.replace(call, rest, format!("{text} {status}; }})"));
}

/// The names of the variables that one call uses.
struct Variables {
    status: String,
    length: String,
    at: String,
}

impl Variables {
    fn new(prefix: &str, call: ExprId) -> Self {
        let name = |role| format!("{prefix}{role}{}", call.index());
        Self {
            status: name("status"),
            length: name("length"),
            at: name("at"),
        }
    }

    /// The statement that prints a piece. `value` gives the text of the argument at a position.
    fn print(&self, piece: &Piece, value: impl Fn(usize) -> String) -> String {
        let Self { status, length, at } = self;
        match *piece {
            Piece::Format(ref format, ref positions) => {
                let mut arguments = quote_bytes(format);
                for &position in positions {
                    let _ = write!(arguments, ", {}", value(position));
                }
                format!(" {status} |= printf({arguments});")
            }
            Piece::Text {
                argument,
                width,
                precision,
                is_left_aligned,
            } => {
                let string = value(argument);
                let limit =
                    precision.map_or(String::new(), |most| format!("{length} < {most} && "));
                let measure =
                    format!("int {length} = 0; while ({limit}{string}[{length}]) {length}++;");
                let pad = format!(
                    "for (int {at} = {length}; {at} < {width}; {at}++) {status} |= printf(\" \");"
                );
                let characters = format!(
                    "for (int {at} = 0; {at} < {length}; {at}++) {status} |= printf(\"%c\", {string}[{at}]);"
                );
                if is_left_aligned {
                    format!(" {{ {measure} {characters} {pad} }}")
                } else {
                    format!(" {{ {measure} {pad} {characters} }}")
                }
            }
        }
    }
}

/// Makes each format that points into the lifted tables point into the prelude's copy of their text.
pub fn redirect_formats(lowering: &Lowering<'_>, item: &Item, changes: &mut Changes) {
    let all = &lowering.plan.printing.formats;
    let rest = &all[all.partition_point(|&it| it < item.expressions.start)..];
    for &format in rest.iter().take_while(|&&it| item.expressions.contains(it)) {
        let before = format!(
            "({}text + ((__global const uchar *)(",
            lowering.spelling.prefix
        );
        let after = format!(") - {}))", lowering.tables_pointer(format));
        changes.wrap(format, lowering.input.module[format].span, before, after);
    }
}

/// The calls of `printf` whose results are used, on a driver that leaves them unset. To give the others a result would
/// draw a warning.
pub fn unset_results(input: Input<'_>) -> BTreeSet<ExprId> {
    let module = input.module;
    if !input.environment.device.forgets_printf_result {
        return BTreeSet::new();
    }
    let expressions = module.expressions.iter().map(|(id, _)| id);
    let calls = expressions.filter(|&id| printf_arguments(module, id).is_some());
    used_results(module, calls)
        .iter()
        .map(|used| used.call)
        .collect()
}

/// Makes one of the [`unset_results`] 0, which says that the call has succeeded.
pub fn supply_result(lowering: &Lowering<'_>, call: ExprId, changes: &mut Changes) {
    if lowering.unset_results.contains(&call) {
        let span = lowering.input.module[call].span;
        changes.wrap(call, span, "(".to_owned(), ", 0)".to_owned());
    }
}
