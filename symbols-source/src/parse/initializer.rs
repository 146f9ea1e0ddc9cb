//! Initialisers and designators (C99 6.7.8).

use super::Parser;
use crate::check::integer;
use crate::diagnostic::Result;
use crate::names::n;
use crate::syntax::{At, Designator, Init, InitItem, InitList};
use crate::token::Kind;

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
            let (designators, start) = (self.designators()?, self.at);
            let number = start + At::from(self.peek() == n::MINUS);
            let value = if self.text().token(number).kind == Kind::Number
                && matches!(self.name(number + 1), n::COMMA | n::RBRACE)
            {
                self.at = number + 1;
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

    /// Whether the braces that open here hold a well-formed table of plain numbers.
    fn holds_only_numbers(&self) -> bool {
        #[derive(Clone, Copy, PartialEq)]
        enum After {
            Separator,
            Sign,
            Value,
        }
        let mut after = After::Separator;
        self.text().tokens[self.at as usize..=self.text().partner(self.at) as usize]
            .iter()
            .all(|token| {
                after = match (token.name, after) {
                    (_, After::Separator | After::Sign) if token.kind == Kind::Number => {
                        After::Value
                    }
                    (n::COMMA, After::Value) | (n::LBRACE, After::Separator) => After::Separator,
                    (n::RBRACE, After::Separator | After::Value) => After::Value,
                    (n::MINUS, After::Separator) => After::Sign,
                    _ => return false,
                };
                true
            })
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
                self.at += At::from(!designators.is_empty() && self.peek() == n::ASSIGN);
                return Ok(designators.into());
            }
        }
    }

    fn bound(&mut self) -> Result<Option<usize>> {
        let index = self.assignment()?;
        Ok(integer(&self.check.module, index).and_then(|index| usize::try_from(index).ok()))
    }
}
