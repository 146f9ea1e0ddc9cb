//! Builds a macro's replacement from its arguments, carrying out `#`, `##` and `__VA_OPT__`.

use super::Preprocessor;
use super::definition::{Macro, Piece, optional_length};
use crate::text::diagnostic::{Fault, Result};
use crate::text::lex::lex_one;
use crate::text::names::n;
use crate::text::sources::Pos;
use crate::text::token::{Kind, Spacing, Token};

/// One call of a macro.
pub struct Call<'a> {
    /// The position of the macro's name.
    pos: Pos,
    /// The position of the `)`, or of the name if there is none.
    end: Pos,
    definition: &'a Macro,
    /// The arguments as they are written. The list is one short when the variable arguments are left out altogether.
    written: Vec<Vec<Token>>,
    /// The expansion of each argument, which is made when it is first used.
    expanded: Vec<Option<Vec<Token>>>,
}

pub struct Replacement {
    pub tokens: Vec<Token>,
    /// The spacing of any empty arguments at the end, which goes to the token after the call.
    pub trailing: Spacing,
}

impl<'a> Call<'a> {
    pub fn new(definition: &'a Macro, written: Vec<Vec<Token>>, pos: Pos, end: Pos) -> Self {
        let expanded = vec![None; definition.parameters.unwrap_or(0)];
        Self {
            pos,
            end,
            definition,
            written,
            expanded,
        }
    }
    fn last_parameter(&self) -> Option<usize> {
        self.definition.parameters?.checked_sub(1)
    }

    /// Whether `piece` is the variable arguments.
    fn is_rest(&self, piece: &Piece) -> bool {
        self.definition.is_variadic && piece.parameter == self.last_parameter()
    }
}

impl Preprocessor<'_> {
    pub(super) fn substitute(&mut self, mut call: Call<'_>) -> Result<Replacement> {
        let body = &call.definition.body;
        let mut tokens = Vec::with_capacity(body.len());
        self.charge(body.len() + 1, 0, call.pos)?;
        let trailing = self.replace(&mut call, body, &mut tokens)?;
        // The first token takes the spacing of the macro's name.
        if let Some(first) = tokens.first_mut() {
            first.spacing = Spacing::None;
        }
        Ok(Replacement { tokens, trailing })
    }

    /// Appends what `pieces` come to, and returns the spacing of any empty arguments at their end.
    fn replace(
        &mut self,
        call: &mut Call<'_>,
        mut pieces: &[Piece],
        out: &mut Vec<Token>,
    ) -> Result<Spacing> {
        // Where the operands joined by `##` so far begin. They may all have been empty.
        let mut chain_start = out.len();
        let mut spacing = Spacing::None;
        while let Some(first) = pieces.first() {
            let pastes = first.token.name == n::PASTE && pieces.len() > 1;
            if pastes {
                pieces = &pieces[1..];
            } else {
                chain_start = out.len();
                spacing = spacing.max(first.token.spacing);
            }
            let start = out.len();
            let follows_comma = start > chain_start && out[start - 1].name == n::COMMA;
            let is_comma_elision = pastes && follows_comma && call.is_rest(&pieces[0]);
            let taken = self.operand(call, pieces, pastes, out)?;
            pieces = &pieces[taken..];
            let text_bytes = out[start..]
                .iter()
                .map(|&token| self.text(token).len())
                .sum();
            self.charge(out.len().saturating_sub(start + 1), text_bytes, call.pos)?;
            if is_comma_elision {
                // GNU: `, ## __VA_ARGS__` drops the comma when there are no variable arguments.
                if call.written.len() < call.expanded.len() {
                    out.pop();
                }
            } else if start < out.len() && start > chain_start {
                self.paste(out, start, call.pos)?;
            } else if let Some(token) = out.get_mut(start) {
                token.spacing = std::mem::replace(&mut spacing, Spacing::None);
            }
        }
        Ok(spacing)
    }

    /// Appends the operand that `pieces` starts with, and returns how many pieces it took.
    fn operand(
        &mut self,
        call: &mut Call<'_>,
        pieces: &[Piece],
        after_paste: bool,
        out: &mut Vec<Token>,
    ) -> Result<usize> {
        let first = &pieces[0];
        if first.token.name == n::HASH && call.definition.parameters.is_some() && pieces.len() > 1 {
            let mut operand = Vec::new();
            let length = self.operand(call, &pieces[1..], true, &mut operand)?;
            out.push(self.stringify(&operand, call.pos)?);
            return Ok(length + 1);
        }
        if call.definition.is_optional(first)
            && let Some(length) = optional_length(pieces)
        {
            if !self.expanded(call, call.expanded.len() - 1)?.is_empty() {
                self.replace(call, &pieces[2..length - 1], out)?;
            }
            return Ok(length);
        }
        let before_paste = pieces
            .get(1)
            .is_some_and(|next| next.token.name == n::PASTE);
        match first.parameter {
            // In a call that spans lines, compilers give `__LINE__` the line of the `)`.
            None if first.token.name == n::LINE => out.push(Token {
                pos: call.end,
                ..first.token
            }),
            None => out.push(Token {
                pos: call.pos,
                ..first.token
            }),
            Some(index) if after_paste || before_paste => {
                out.extend(call.written.get(index).into_iter().flatten());
            }
            Some(index) => out.extend_from_slice(self.expanded(call, index)?),
        }
        Ok(1)
    }

    fn expanded<'c>(&mut self, call: &'c mut Call<'_>, index: usize) -> Result<&'c [Token]> {
        if call.expanded[index].is_none() {
            let written = call.written.get(index).cloned().unwrap_or_default();
            call.expanded[index] = Some(self.expand_all(written, call.end)?);
        }
        Ok(call.expanded[index].as_deref().unwrap_or_default())
    }

    /// Joins the tokens on either side of `seam`.
    fn paste(&mut self, out: &mut Vec<Token>, seam: usize, pos: Pos) -> Result<()> {
        let mut left = self.with_driver_values(&out[seam - 1..seam])?;
        let right = self.with_driver_values(&out[seam..=seam])?;
        let mut right = &right[..];
        if let (Some(last), Some((&first, rest))) = (left.last_mut(), right.split_first()) {
            let a = self.text(*last);
            let b = self.text(first);
            let text = [a, b].concat();
            let split = a.len();
            self.charge(0, text.len(), pos)?;
            let Some(token) = lex_one(&text, pos, &mut self.out.names) else {
                let (a, b) = text.split_at(split);
                return Err(Fault::new(
                    pos,
                    format!("pasting `{a}` and `{b}` does not give one token"),
                ));
            };
            *last = token.spaced(last.spacing);
            right = rest;
        }
        left.extend_from_slice(right);
        out.splice(seam - 1..=seam, left);
        Ok(())
    }

    fn stringify(&mut self, tokens: &[Token], pos: Pos) -> Result<Token> {
        let mut text = String::from('"');
        for (index, token) in self.with_driver_values(tokens)?.into_iter().enumerate() {
            if index > 0 && token.spacing != Spacing::None {
                text.push(' ');
            }
            for character in self.text(token).chars() {
                if matches!(character, '"' | '\\')
                    && matches!(token.kind, Kind::String | Kind::Char)
                {
                    text.push('\\');
                }
                text.push(character);
            }
        }
        text.push('"');
        lex_one(&text, pos, &mut self.out.names)
            .ok_or_else(|| Fault::new(pos, format!("`#` gives {text}, which is not a string")))
    }
}
