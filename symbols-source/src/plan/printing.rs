//! Calls of `printf`, which needs its format in `constant` memory, and on some drivers takes only a literal for `%s`.

use rustc_hash::FxHashMap;

use super::Input;
use super::lifting::{Fate, Lifting};
use crate::analysis::printf_arguments;
use crate::check::{Argument, text_bytes};
use crate::layout::Space;
use crate::syntax::{ExprId, ExprKind};
use crate::text::diagnostic::Fault;

#[derive(Default)]
pub struct Printing {
    /// The formats that point into the lifted text, of which the driver is then given a copy.
    pub formats: Vec<ExprId>,
    /// The calls that are made in pieces.
    pub prints: FxHashMap<ExprId, Print>,
}

/// A call of `printf` that is made in pieces.
pub struct Print {
    /// The format is the first argument.
    pub arguments: Vec<ExprId>,
    pub pieces: Vec<Piece>,
}

pub enum Piece {
    /// A part of the format, with the positions of its arguments.
    Format(Vec<u8>, Vec<usize>),
    /// A `%s` that is printed a character at a time.
    Text {
        argument: usize,
        width: usize,
        precision: Option<usize>,
        is_left_aligned: bool,
    },
}

pub fn find(
    Input {
        module,
        environment,
        ..
    }: Input<'_>,
    lifting: &Lifting,
    faults: &mut Vec<Fault>,
) -> Printing {
    let mut printing = Printing::default();
    if module.text.names.find("printf").is_none() {
        return printing;
    }
    // Such an argument is a string in the driver's own `constant` memory.
    let is_drivers = |id: ExprId| match module[module.inner(id)].kind {
        ExprKind::String | ExprKind::FunctionName(_) | ExprKind::Driver(_) => true,
        ExprKind::Variable(variable, _) => {
            module.variables[variable].class.is_table()
                && lifting.fates[variable] == Fate::Kept
                && module.types.is_array(module[id].ty)
        }
        _ => false,
    };
    for (call, _) in module.expressions.iter() {
        let Some(arguments @ &[format, ..]) = printf_arguments(module, call) else {
            continue;
        };
        let is_lifted = matches!(module[module.inner(format)].kind, ExprKind::Variable(id, _) if lifting.fates[id] == Fate::Lifted);
        let is_constant = Argument::as_written(module, format)
            .space
            .is_none_or(|space| space == Space::Constant);
        if !is_drivers(format) && is_constant && (lifting.moves || is_lifted) {
            if environment.device.prints_any_string {
                printing.formats.push(format);
            } else {
                let message = "on this device, `printf` needs a string literal for its format once tables are lifted";
                faults.push(module.fault(format, message));
            }
        } else if !environment.device.prints_any_string
            && let Some(text) = text_bytes(module, format)
            && let is_literal = Vec::from_iter(arguments.iter().map(|&id| is_drivers(id)))
            && let Some(pieces) = split(&text, &is_literal)
            && pieces
                .iter()
                .any(|piece| matches!(piece, Piece::Text { .. }))
        {
            printing.prints.insert(
                call,
                Print {
                    arguments: arguments.to_vec(),
                    pieces,
                },
            );
        }
    }
    printing.formats.sort();
    printing
}

/// Splits a format at each `%s` that is not given a literal. `is_literal` has an entry for each argument of the call.
///
/// There are no pieces if the format is malformed or lacks arguments.
fn split(format: &[u8], is_literal: &[bool]) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    // These two are the piece that is being gathered.
    let mut text = Vec::new();
    let mut arguments = Vec::new();
    let mut rest = format.split(|&byte| byte == 0).next()?;
    let mut next_argument = 1;
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        text.extend(&rest[..percent]);
        rest = &rest[percent..];
        let last = 1 + rest[1..]
            .iter()
            .position(|byte| b"%diouxXfFeEgGaAcsp".contains(byte))?;
        let conversion = &rest[..=last];
        rest = &rest[last + 1..];
        if conversion[last] == b'%' {
            text.extend(conversion);
            continue;
        }
        let is_literal = *is_literal.get(next_argument)?;
        if conversion[last] == b's' && !is_literal {
            pieces.push(Piece::Format(
                std::mem::take(&mut text),
                std::mem::take(&mut arguments),
            ));
            pieces.push(text_piece(&conversion[1..last], next_argument)?);
        } else {
            text.extend(conversion);
            arguments.push(next_argument);
        }
        next_argument += 1;
    }
    text.extend(rest);
    pieces.push(Piece::Format(text, arguments));
    pieces.retain(|piece| !matches!(piece, Piece::Format(text, _) if text.is_empty()));
    Some(pieces)
}

/// Parses what is between the `%` and the `s` of a conversion, such as `-8.3`.
fn text_piece(modifiers: &[u8], argument: usize) -> Option<Piece> {
    let number = |digits: &str| match digits {
        "" => Some(0),
        _ => digits.parse::<u16>().ok().map(usize::from),
    };
    let modifiers = std::str::from_utf8(modifiers).ok()?;
    let numbers = modifiers.trim_start_matches(['-', '+', ' ', '#', '0']);
    let (width, precision) = match numbers.split_once('.') {
        Some((width, precision)) => (number(width)?, Some(number(precision)?)),
        None => (number(numbers)?, None),
    };
    Some(Piece::Text {
        argument,
        width,
        precision,
        is_left_aligned: modifiers.contains('-'),
    })
}
