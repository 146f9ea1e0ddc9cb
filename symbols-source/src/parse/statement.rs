//! Statements (C99 6.8).
//!
//! A statement that ends with another one (a label, a loop, an `else`) goes round a loop instead of recursing, so
//! that a chain of thousands of `else if`s or `case`s needs no stack.

use super::Parser;
use super::attribute::Attributes;
use super::expression::Until;
use super::specifier::Keyword;
use crate::diagnostic::Result;
use crate::names::n;
use crate::token::Kind;

impl Parser {
    pub(super) fn block(&mut self) -> Result<()> {
        let outer = self.scopes.push();
        self.bracketed(|this| {
            while !this.is_at_end() {
                this.statement()?;
            }
            Ok(())
        })?;
        self.scopes.pop_to(outer);
        Ok(())
    }

    /// Reads a statement or a declaration.
    fn statement(&mut self) -> Result<()> {
        let outer = self.scopes.depth();
        while self.statement_head()? {}
        self.scopes.pop_to(outer);
        Ok(())
    }

    /// Reads up to the statement that this one ends with. Returns false if there is none, and it is all read.
    fn statement_head(&mut self) -> Result<bool> {
        let token = self.peek();
        match token.name {
            n::LBRACE => self.block()?,
            n::IF => {
                self.control()?;
                self.substatement()?;
                return Ok(self.take(n::ELSE));
            }
            n::FOR | n::WHILE | n::SWITCH => return self.control().map(|()| true),
            n::DO => {
                self.at += 1;
                self.substatement()?;
                self.finish_statement()?;
            }
            n::CASE => {
                self.at += 1;
                self.scan(Until::Colon)?;
                return Ok(self.take(n::COLON));
            }
            n::GOTO | n::LABEL => {
                self.at += 1;
                while self.peek().kind == Kind::Word || self.peek().name == n::COMMA {
                    self.at += 1;
                }
                self.finish_statement()?;
            }
            _ if token.kind == Kind::Word && self.unit.name(self.at + 1) == n::COLON => {
                self.at += 2;
                return Ok(true);
            }
            _ if self.keyword(self.at) == Some(Keyword::Extension) => {
                self.at += 1;
                return Ok(true);
            }
            _ if self.is_statement_attribute() => return self.attributes(&mut Attributes::default()).map(|()| true),
            _ => self.simple_statement()?,
        }
        Ok(false)
    }

    fn substatement(&mut self) -> Result<()> {
        // A block counts towards the nesting limit by itself.
        if self.peek().name == n::LBRACE { self.block() } else { self.nested(Self::statement) }
    }

    fn is_statement_attribute(&self) -> bool {
        let mut at = self.at;
        while self.keyword(at) == Some(Keyword::Attribute) {
            at = self.unit.skip(at + 1);
        }
        at > self.at && !self.starts_type(at)
    }

    fn simple_statement(&mut self) -> Result<()> {
        if self.starts_declaration() { self.declaration() } else { self.finish_statement() }
    }

    /// Reads `if (...)`, `for (...)` and the like, and opens the scope that lasts to the statement's end.
    fn control(&mut self) -> Result<()> {
        let is_for = self.peek().name == n::FOR;
        self.at += 1;
        self.scopes.push();
        if self.peek().name != n::LPAREN {
            return Ok(());
        }
        self.bracketed(|this| {
            if is_for {
                this.simple_statement()?;
            }
            this.scan_all()
        })
    }

    /// Scans up to the next `;`, and moves past it.
    pub(super) fn finish_statement(&mut self) -> Result<()> {
        self.scan(Until::Semicolon)?;
        self.take(n::SEMICOLON);
        Ok(())
    }
}
