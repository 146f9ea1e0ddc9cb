//! Expands parameter packs, in lists and in fold expressions.
//!
//! What stands in front of a `...` is read again from its tokens for each element, in a scope that has the element's
//! index. In a pattern a pack has one element, which stands for all.

use std::ops::Range;

use super::{Parser, expressions};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::{Builder, assignments, operators};
use crate::cuda::read::unit::scopes::{Binding, Found, ScopeId, Scopes};
use crate::cuda::read::unit::types::Kind;
use crate::cuda::skim::tokens::{At, Tokens};

/// Tokens that name packs, and are read once for each element.
pub struct Expansion {
    start: At,
    pub dots: At,
    /// The token after them, and after the `...`.
    end: At,
    length: usize,
    /// In a pattern, the positions of the packs among the template's parameters.
    pub positions: Vec<usize>,
}

/// The `,` or the bracket after the element of a list that starts at `at`, or else the first of `stops`.
pub fn end_of_element(parser: &Parser<'_, '_>, mut at: At, stops: &[&str]) -> At {
    let tokens = parser.cursor.tokens;
    loop {
        at = tokens.find(at, &[",", "<", ">", "...", "{", ";"]);
        let before = tokens.text(at - 1);
        at = match tokens.text(at) {
            "..." if before == "sizeof" => at + 1,
            word if stops.contains(&word) => return at,
            "<" if parser.builder.unit.skimmed.is_template(before)
                || tokens.text(at - 2) == "template" =>
            {
                tokens.skip_angles(at).unwrap_or(at + 1)
            }
            ">" if parser.is_in_angles => return at,
            "<" | ">" | "..." | "{" => tokens.skip(at),
            _ => return at,
        };
    }
}

/// The expansion that the next element of a list is, if it is one.
pub fn in_list(parser: &Parser<'_, '_>) -> Option<Expansion> {
    if !parser.builder.unit.scopes.has_packs {
        return None;
    }
    let start = parser.cursor.at;
    let dots = end_of_element(parser, start, &["..."]);
    if parser.cursor.tokens.text(dots) != "..." {
        return None;
    }
    over(
        parser,
        start..dots,
        end_of_element(parser, dots + 1, &["{"]),
    )
}

/// The expansion of these tokens. Returns `None` if they name no pack that they do not expand themselves.
fn over(parser: &Parser<'_, '_>, range: Range<At>, end: At) -> Option<Expansion> {
    let mut packs = Vec::new();
    gather(parser, range.clone(), &mut packs);
    let positions: Vec<_> = packs.iter().filter_map(|pack| position(pack)).collect();
    let length = packs.first()?.len();
    Some(Expansion {
        start: range.start,
        dots: range.end,
        end,
        length: if positions.is_empty() { length } else { 1 },
        positions,
    })
}

/// Adds the packs that these tokens name and do not expand themselves.
fn gather<'p>(parser: &'p Parser<'_, '_>, range: Range<At>, packs: &mut Vec<&'p [Found]>) {
    let tokens = parser.cursor.tokens;
    // How many packs there were at the start of each element that is open, in brackets of any kind.
    let mut starts = vec![0];
    let mut at = range.start;
    while at < range.end {
        match tokens.text(at) {
            "sizeof" if tokens.text(at + 1) == "..." => at = tokens.skip(at + 2) - 1,
            "(" if fold_dots(tokens, at).is_some() => at = tokens.skip(at) - 1,
            "(" | "[" | "{" => starts.push(packs.len()),
            ")" | "]" | "}" => _ = starts.pop(),
            "<" if parser.builder.unit.skimmed.is_template(tokens.text(at - 1)) => {
                starts.push(packs.len());
            }
            ">" if starts.len() > 1 && tokens.text(at - 1) == "..." => _ = starts.pop(),
            "," => {
                starts.pop();
                starts.push(packs.len());
            }
            // An expansion inside this one takes the packs of its element.
            "..." => packs.truncate(starts.last().copied().unwrap_or_default()),
            _ if matches!(tokens.text(at - 1), "." | "->" | "::") => {}
            _ => packs.extend(pack_at(
                &parser.builder.unit.scopes,
                parser.builder.scope,
                tokens,
                at,
            )),
        }
        at += 1;
    }
}

/// The pack that the word at `at` names.
pub fn pack_at<'s>(
    scopes: &'s Scopes<'_>,
    scope: ScopeId,
    tokens: &Tokens<'_>,
    at: At,
) -> Option<&'s [Found]> {
    match scopes.nearest(scope, tokens.text(at), at)? {
        Binding::Known(Found::Pack(elements)) => Some(elements),
        _ => None,
    }
}

/// In a pattern, the position of the parameter that a pack is.
fn position(pack: &[Found]) -> Option<usize> {
    match pack {
        [Found::Type(ty) | Found::Value(Operand { ty, .. })] => match ty.kind {
            Kind::Parameter(position) => Some(position),
            _ => None,
        },
        _ => None,
    }
}

impl Expansion {
    /// Reads each element, and moves the cursor past them.
    pub fn read<'a, T>(
        &self,
        parser: &mut Parser<'_, 'a>,
        mut read: impl FnMut(&mut Parser<'_, 'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for index in 0..self.length {
            parser.cursor.at = self.start;
            all.push(parser.in_block(|parser| {
                parser.builder.unit.scopes[parser.builder.scope].element = Some(index);
                read(parser)
            })?);
            if parser.cursor.at < self.dots {
                return Err(parser.cursor.unexpected("`...`"));
            }
        }
        parser.cursor.at = self.end;
        Ok(all)
    }
}

/// What a name means where it stands: for a pack, its element in the expansion that is being read.
pub fn element(parser: &Parser<'_, '_>, found: Found, at: At) -> Result<Found> {
    let Found::Pack(elements) = found else {
        return Ok(found);
    };
    let scopes = &parser.builder.unit.scopes;
    let mut around = scopes.outwards(parser.builder.scope);
    let problem = match around.find_map(|scope| scopes[scope].element) {
        Some(index) if index < elements.len() => return Ok(elements[index].clone()),
        Some(_) => "is shorter than another that is expanded with it",
        None => "must be expanded with `...`",
    };
    let name = parser.cursor.tokens.text(at);
    Err(Failure::invalid(at, format!("the pack `{name}` {problem}")))
}

/// Reads the `(pack)` after `sizeof...`.
pub fn length(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    parser.cursor.expect("(")?;
    let at = parser.cursor.at;
    let scopes = &parser.builder.unit.scopes;
    let pack = pack_at(scopes, parser.builder.scope, parser.cursor.tokens, at);
    let length = pack
        .ok_or_else(|| parser.cursor.unexpected("a pack"))?
        .len();
    parser.cursor.advance();
    parser.cursor.expect(")")?;
    Ok(Operand::size(length))
}

fn is_fold_operator(symbol: &str) -> bool {
    symbol == "," || symbol.ends_with('=') || operators::name_of(symbol).precedence().is_some()
}

/// The `...` of the fold expression that starts at `open`, if one does.
pub fn fold_dots(tokens: &Tokens<'_>, open: At) -> Option<At> {
    if tokens.text(open) != "(" {
        return None;
    }
    let mut dots = open;
    loop {
        dots = tokens.find(dots + 1, &["..."]);
        if tokens.text(dots) != "..." {
            return None;
        }
        let [before, after] = [dots - 1, dots + 1].map(|at| tokens.text(at));
        // `f(a, ...)` and `f(Box<T>...)` look the same, but their parentheses follow a name.
        let is_call = tokens.is_name(open - 1) || matches!(tokens.text(open - 1), ">" | ")" | "]");
        let is_right = is_fold_operator(before) && after == ")" && !(is_call && before == ">");
        let is_left = dots == open + 1 && is_fold_operator(after);
        if is_left || is_right || (is_fold_operator(before) && after == before) {
            return Some(dots);
        }
    }
}

/// Reads a fold expression, whose `...` is at `dots`.
pub fn fold(parser: &mut Parser<'_, '_>, dots: At) -> Result<Operand> {
    let tokens = parser.cursor.tokens;
    let open = parser.cursor.at;
    let close = tokens.skip(open) - 1;
    let has_left = dots > open + 1;
    let next_to_dots = if has_left {
        [dots - 1, dots - 2]
    } else {
        [dots + 1, dots + 2]
    };
    let symbol = match next_to_dots.map(|at| tokens.text(at)) {
        [">", ">"] => ">>",
        [symbol, _] => symbol,
    };
    let symbol_tokens = if symbol == ">>" { 2 } else { 1 };
    let left = has_left.then(|| open + 1..dots - symbol_tokens);
    let right = (dots + 1 < close).then(|| dots + 1 + symbol_tokens..close);

    let mut operands = Vec::new();
    let mut associativity = Associativity::Left;
    for (side, if_pack) in [(left, Associativity::Right), (right, Associativity::Left)] {
        let Some(side) = side else { continue };
        parser.cursor.at = side.start;
        let read = |parser: &mut Parser<'_, '_>| {
            parser.is_in_angles = false;
            expressions::unary(parser)
        };
        match over(parser, side, close) {
            Some(expansion) => {
                associativity = if_pack;
                operands.extend(expansion.read(parser, read)?);
            }
            None => operands.push(parser.nested(read)?),
        }
    }
    parser.cursor.at = close + 1;

    combine(&mut parser.builder, symbol, operands, associativity, dots)
}

#[derive(Clone, Copy, PartialEq)]
enum Associativity {
    /// `(a + b) + c`, as `(... + pack)` gives.
    Left,
    /// `a + (b + c)`, as `(pack + ...)` gives.
    Right,
}

/// Joins the operands of a fold expression with its operator.
fn combine<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    mut operands: Vec<Operand>,
    associativity: Associativity,
    at: At,
) -> Result<Operand> {
    if associativity == Associativity::Right {
        operands.reverse();
    }
    let mut operands = operands.into_iter();
    let Some(mut whole) = operands.next() else {
        return empty_fold(symbol, at);
    };
    let is_assignment = symbol.ends_with('=') && !operators::name_of(symbol).is_comparison();
    for next in operands {
        let pair = match associativity {
            Associativity::Left => [whole, next],
            Associativity::Right => [next, whole],
        };
        whole = if is_assignment {
            assignments::assign(builder, symbol, pair, at)?
        } else {
            operators::binary(builder, symbol, pair, at)?
        };
    }
    Ok(whole)
}

fn empty_fold(symbol: &str, at: At) -> Result<Operand> {
    match symbol {
        "&&" | "||" => Ok(Operand::truth(symbol == "&&")),
        "," => Ok(Operand::void()),
        _ => Err(Failure::invalid(
            at,
            format!("`{symbol}` cannot fold an empty pack"),
        )),
    }
}

/// Makes the name at `at` a pack of these values.
pub fn define_pack(builder: &mut Builder<'_, '_>, at: At, values: Vec<Operand>) {
    let name = builder.unit.tokens.text(at);
    let pack = Found::Pack(values.into_iter().map(Found::Value).collect());
    builder.unit.scopes.define(builder.scope, name, pack);
}

/// Gives the name at `at` one value.
pub fn define_single(builder: &mut Builder<'_, '_>, at: At, value: Operand) {
    let name = builder.unit.tokens.text(at);
    builder.define(name, 0, value);
}
