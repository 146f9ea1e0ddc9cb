//! Primary expressions (C99 6.5.1).

use super::Parser;
use super::keyword::Keyword;

use crate::syntax::{At, ExprId, ExprKind, Span, Types};
use crate::text::diagnostic::Result;
use crate::text::names::n;
use crate::text::token::Kind;

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<ExprId> {
        let start = self.at;
        match (self.peek(), self.name(start + 1), self.keyword(start)) {
            (n::LPAREN, n::LBRACE, _) => self.statement_expression(),
            (n::LPAREN, ..) => {
                self.at += 1;
                let inner = self.expression()?;
                self.expect(n::RPAREN)?;
                Ok(self.check.paren(inner, self.since(start)))
            }
            (n::CARET, ..) => self.block_literal(),
            (.., Some(Keyword::Generic)) => self.generic_selection(),
            (.., Some(Keyword::Offsetof)) => self.offset_of(),
            (.., Some(Keyword::TypesCompatible)) => self.types_compatible(),
            _ => self.leaf(),
        }
    }

    /// Reads a literal or a name. This is kept out of the frames that recurse.
    #[inline(never)]
    fn leaf(&mut self) -> Result<ExprId> {
        let start = self.at;
        let token = self.text().token(self.at);
        self.at += 1;
        match (token.kind, token.name, self.keyword(start)) {
            (Kind::Number | Kind::Char, ..) | (_, n::TRUE | n::FALSE, _) => {
                Ok(self.check.literal(start))
            }
            (Kind::String, ..) => Ok(self.string(start)),
            // GNU's `&&label`.
            (_, n::AND, _) if self.is_identifier(self.at) => {
                self.at += 1;
                Ok(self
                    .check
                    .value(ExprKind::Code, Types::UNKNOWN, self.since(start)))
            }
            (.., Some(Keyword::FunctionName)) => {
                let function = self.check.enclosing_function;
                let name = function.map_or(n::EMPTY, |function| {
                    self.check.module.family_of(function).name
                });
                Ok(self
                    .check
                    .text(ExprKind::FunctionName(name), Span::of(start)))
            }
            (Kind::Word, _, None)
                if self.text().token(self.at).kind == Kind::String
                    && self.is_driver_word(start) =>
            {
                Ok(self.string(start))
            }
            (Kind::Word, _, None) if !self.starts_type(start) => Ok(self.check.name(start)),
            _ => {
                self.at = start;
                Err(self.expected("a name or value"))
            }
        }
    }

    /// Reads the rest of a run of strings. A macro of the driver's, such as `__DATE__`, can be one of them.
    fn string(&mut self, start: At) -> ExprId {
        while self.text().token(self.at).kind == Kind::String
            || (self.is_driver_word(self.at) && self.name(self.at + 1) != n::LPAREN)
        {
            self.at += 1;
        }
        self.check.text(ExprKind::String, self.since(start))
    }
}
