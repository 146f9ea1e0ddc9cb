//! Builds a macro's replacement from its arguments, carrying out `#`, `##` and `__VA_OPT__`.

use super::Preprocessor;
use super::definition::{Macro, Piece, optional_length};
use crate::diagnostic::{Fault, Result};
use crate::lex::lex_one;
use crate::names::n;
use crate::sources::Pos;
use crate::token::{Kind, Spacing, Token};

struct Call<'a> {
    pos: Pos,
    end: Pos,
    definition: &'a Macro,
    /// One short when the variable arguments were left out altogether.
    written: Vec<Vec<Token>>,
    /// Filled in on first use.
    expanded: Vec<Option<Vec<Token>>>,
}

impl Call<'_> {
    fn last_parameter(&self) -> Option<usize> {
        self.definition.parameters?.checked_sub(1)
    }

    /// Whether `piece` is the variable arguments.
    fn is_rest(&self, piece: &Piece) -> bool {
        self.definition.is_variadic && piece.parameter == self.last_parameter()
    }
}

impl Preprocessor<'_> {
    /// Returns the replacement, and the spacing of any empty arguments at its end.
    pub(super) fn substitute(
        &mut self,
        pos: Pos,
        end: Pos,
        definition: &Macro,
        written: Vec<Vec<Token>>,
    ) -> Result<(Vec<Token>, Spacing)> {
        let expanded = vec![None; definition.parameters.unwrap_or(0)];
        let mut call = Call {
            pos,
            end,
            definition,
            written,
            expanded,
        };
        let mut out = Vec::with_capacity(definition.body.len());
        self.charge(definition.body.len() + 1, 0, pos)?;
        let trailing = self.replace(&mut call, &definition.body, &mut out)?;
        // The first token takes the spacing of the macro's name.
        if let Some(first) = out.first_mut() {
            first.spacing = Spacing::None;
        }
        Ok((out, trailing))
    }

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
            pieces = &pieces[self.operand(call, pieces, pastes, out)?..];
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
        if let Some(length) = call
            .definition
            .is_optional(first)
            .then(|| optional_length(pieces))
            .flatten()
        {
            if !self.expanded(call, call.expanded.len() - 1)?.is_empty() {
                self.replace(call, &pieces[2..length - 1], out)?;
            }
            return Ok(length);
        }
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
            Some(index)
                if after_paste
                    || pieces
                        .get(1)
                        .is_some_and(|next| next.token.name == n::PASTE) =>
            {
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
            let (a, b) = (self.text(*last), self.text(first));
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
