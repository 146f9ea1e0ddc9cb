//! Initialisers and designators (C99 6.7.8).

use super::Parser;
use crate::check::{end_of_literals, integer};
use crate::syntax::{Designator, Init, InitItem, InitList};
use crate::text::diagnostic::Result;
use crate::text::names::n;

impl Parser<'_> {
    pub(super) fn initializer(&mut self) -> Result<Init> {
        let open = self.at;
        if self.peek() != n::LBRACE {
            return self.assignment().map(Init::Expr);
        }
        if self.holds_only_numbers() {
            self.at = self.text().skip(open);
            return Ok(Init::Numbers(open));
        }
        self.at += 1;
        let mut items = Vec::new();
        while !self.take(n::RBRACE) {
            let designators = self.designators()?;
            let start = self.at;
            let value = if let Some(end) = end_of_literals(self.text(), start) {
                self.at = end;
                Init::Number(start)
            } else {
                self.initializer()?
            };
            items.push(InitItem { designators, value });
            if !self.take(n::COMMA) && self.peek() != n::RBRACE {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(Init::List(
            self.check.module.init_lists.push(InitList { open, items }),
        ))
    }

    /// Whether the braces that open here hold a well-formed table of literals, and of arithmetic on them.
    fn holds_only_numbers(&self) -> bool {
        let text = self.text();
        let close = text.partner(self.at);
        let mut at = self.at;
        while at < close {
            at = match text.name(at) {
                n::LBRACE => {
                    at += 1;
                    continue;
                }
                n::RBRACE => at + 1,
                _ => match end_of_literals(text, at) {
                    Some(end) => end,
                    None => return false,
                },
            };
            match text.name(at) {
                n::COMMA => at += 1,
                n::RBRACE => {}
                _ => return false,
            }
        }
        true
    }

    fn designators(&mut self) -> Result<Box<[Designator]>> {
        // GNU's old form, `member: value`.
        if self.is_identifier(self.at) && self.name(self.at + 1) == n::COLON {
            self.at += 2;
            return Ok(Box::new([Designator::Member(self.at - 2)]));
        }
        let mut designators = Vec::new();
        loop {
            let open = self.at;
            if self.take(n::DOT) {
                designators.push(Designator::Member(self.member_name()?));
            } else if self.take(n::LBRACKET) {
                let first = self.bound()?;
                let last = if self.take(n::ELLIPSIS) {
                    self.bound()?
                } else {
                    first
                };
                self.expect(n::RBRACKET)?;
                designators.push(Designator::Elements {
                    open,
                    bounds: first.zip(last),
                });
            } else {
                if !designators.is_empty() {
                    self.take(n::ASSIGN);
                }
                return Ok(designators.into());
            }
        }
    }

    /// Reads an index in a designator, and returns its value if the host knows it.
    fn bound(&mut self) -> Result<Option<usize>> {
        let index = self.assignment()?;
        Ok(integer(&self.check.module, index).and_then(|index| usize::try_from(index).ok()))
    }
}
