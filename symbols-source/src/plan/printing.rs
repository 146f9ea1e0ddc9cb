//! Calls of `printf`, which needs its format in `constant` memory, and on some drivers takes only a literal for `%s`.

use rustc_hash::FxHashMap;

use super::Input;
use super::lifting::{Fate, Lifting};
use crate::check::{Argument, text_bytes};
use crate::layout::Space;
use crate::syntax::{ExprId, ExprKind, Module};
use crate::text::diagnostic::Fault;

#[derive(Default)]
pub struct Printing {
    /// The formats that point into the lifted text, of which the driver is then given a copy.
    pub formats: Vec<ExprId>,
    /// The calls that are made in pieces.
    pub prints: FxHashMap<ExprId, Print>,
}

pub struct Print {
    /// The format is first.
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

/// `None` if it is no call of the driver's `printf`.
pub fn printf_arguments(module: &Module, call: ExprId) -> Option<&[ExprId]> {
    let ExprKind::Call {
        callee, arguments, ..
    } = module[call].kind
    else {
        return None;
    };
    (module.spelling(module.driver_name(callee)?) == "printf").then(|| &module.lists[arguments])
}

/// Whether `name` is itself an argument of `printf`, which keeps no pointer to it.
pub fn is_printed(module: &Module, name: ExprId) -> bool {
    module[module.outer(name)]
        .parent
        .is_some_and(|call| printf_arguments(module, call).is_some())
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
    let is_drivers = |id: ExprId| match module[module.inner(id)].kind {
        ExprKind::String | ExprKind::FunctionName(_) | ExprKind::Driver(_) => true,
        ExprKind::Variable(variable, _) => {
            module.variables[variable].class.is_table()
                && lifting.fates[variable] == Fate::Kept
                && module.types.is_array(module[id].ty)
        }
        _ => false,
    };
    for (call, arguments) in module
        .expressions
        .iter()
        .filter_map(|(id, _)| Some((id, printf_arguments(module, id)?)))
    {
        let Some(&format) = arguments.first() else {
            continue;
        };
        let is_lifted = matches!(module[module.inner(format)].kind, ExprKind::Variable(id, _) if lifting.fates[id] == Fate::Lifted);
        let is_constant = Argument::as_written(module, format)
            .space
            .is_none_or(|space| space == Space::Constant);
        if !is_drivers(format) && is_constant && (lifting.moves || is_lifted) {
            match environment.device.prints_any_string {
                true => printing.formats.push(format),
                false => faults.push(module.fault(
                    format,
                    "on this device, `printf` needs a string literal for its format once tables are lifted",
                )),
            }
        } else if !environment.device.prints_any_string
            && let Some(pieces) = text_bytes(module, format)
                .and_then(|format| split(&format, |at| arguments.get(at).map(|&id| is_drivers(id))))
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

/// Splits a format at each `%s` that is not given a literal. `None` if it is malformed or lacks arguments.
fn split(format: &[u8], is_literal: impl Fn(usize) -> Option<bool>) -> Option<Vec<Piece>> {
    let (mut rest, mut next) = (format.split(|&byte| byte == 0).next()?, 1);
    let (mut pieces, mut text, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        let length = 2 + rest[percent + 1..]
            .iter()
            .position(|byte| b"%diouxXfFeEgGaAcsp".contains(byte))?;
        let conversion = &rest[percent..percent + length];
        text.extend(&rest[..percent]);
        rest = &rest[percent + length..];
        match conversion {
            [.., b'%'] => text.extend(conversion),
            [_, middle @ .., b's'] if !is_literal(next)? => {
                let middle = std::str::from_utf8(middle).ok()?;
                let numbers = middle.trim_start_matches(['-', '+', ' ', '#', '0']);
                let number = |digits: &str| {
                    if digits.is_empty() {
                        Some(0)
                    } else {
                        digits.parse::<u16>().ok().map(usize::from)
                    }
                };
                let (width, precision) = numbers
                    .split_once('.')
                    .map_or((numbers, None), |(width, precision)| {
                        (width, Some(precision))
                    });
                let precision = precision.map_or(Some(None), |digits| number(digits).map(Some))?;
                pieces.push(Piece::Format(
                    std::mem::take(&mut text),
                    std::mem::take(&mut arguments),
                ));
                pieces.push(Piece::Text {
                    argument: next,
                    width: number(width)?,
                    precision,
                    is_left_aligned: middle.contains('-'),
                });
            }
            _ => {
                is_literal(next)?;
                text.extend(conversion);
                arguments.push(next);
            }
        }
        next += usize::from(!conversion.ends_with(b"%"));
    }
    text.extend(rest);
    pieces.push(Piece::Format(text, arguments));
    pieces.retain(|piece| !matches!(piece, Piece::Format(text, _) if text.is_empty()));
    Some(pieces)
}
