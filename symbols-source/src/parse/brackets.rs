//! Pairs up brackets, so that later phases can step over a group without reading it.

use crate::limits;
use crate::text::diagnostic::{Fault, Result};
use crate::text::names::{Names, n};
use crate::text::token::Token;

/// For each bracket, the index of its partner.
pub fn pair(tokens: &[Token], names: &Names) -> Result<Vec<u32>> {
    let mut partners = vec![0; tokens.len()];
    let mut open = Vec::new();
    // Parentheses, square brackets and braces each have the limit to themselves.
    let mut depths = [0; 3];
    for (index, token) in tokens.iter().enumerate() {
        let (kind, opens) = match token.name {
            n::LPAREN | n::RPAREN => (0, token.name == n::LPAREN),
            n::LBRACKET | n::RBRACKET => (1, token.name == n::LBRACKET),
            n::LBRACE | n::RBRACE => (2, token.name == n::LBRACE),
            _ => continue,
        };
        if opens {
            depths[kind] += 1;
            if depths[kind] > limits::NESTING {
                return Err(Fault::too_deep(token.pos, "brackets"));
            }
            open.push((index, kind));
            continue;
        }
        let text = names.text(token.name);
        match open.pop() {
            Some((start, open_kind)) if open_kind == kind => {
                depths[kind] -= 1;
                partners[start] = index as u32;
                partners[index] = start as u32;
            }
            Some((start, _)) if depths[kind] > 0 => return Err(unclosed(tokens[start], names)),
            _ => {
                return Err(Fault::new(
                    token.pos,
                    format!("this `{text}` closes nothing"),
                ));
            }
        }
    }
    match open.pop() {
        Some((start, _)) => Err(unclosed(tokens[start], names)),
        None => Ok(partners),
    }
}

fn unclosed(bracket: Token, names: &Names) -> Fault {
    Fault::new(
        bracket.pos,
        format!("this `{}` is never closed", names.text(bracket.name)),
    )
}
