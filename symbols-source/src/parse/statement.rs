//! Statements (C99 6.8).
//!
//! A statement that ends with another one (a label, a loop, an `else`) goes round a loop instead of recursing, so
//! that a chain of thousands of `else if`s or `case`s needs no stack.

use super::Parser;
use super::attribute::ParsedAttributes;
use super::keyword::Keyword;
use crate::syntax::{Declaration, ExprId, Id, Site, Span, Statement, StatementKind};
use crate::text::diagnostic::Result;
use crate::text::names::n;
use crate::text::token::Kind;

/// What has been read of a statement.
enum Head {
    /// The whole statement has been read.
    Whole(StatementKind),
    /// The statement that it ends with is still to come. A `for` may have a declaration.
    Open(StatementKind, Option<Id<Declaration>>),
    /// Only a prefix has been read, such as an attribute.
    Prefix,
}

impl Parser<'_> {
    /// Reads a block in a scope of its own, and returns its last statement.
    pub(super) fn block(&mut self) -> Result<Option<StatementKind>> {
        let outer = self.check.scopes.push();
        let last = self.block_items()?;
        self.check.scopes.pop_to(outer);
        Ok(last)
    }

    pub(super) fn block_items(&mut self) -> Result<Option<StatementKind>> {
        let mut last = None;
        self.enter()?;
        self.expect(n::LBRACE)?;
        while !self.take(n::RBRACE) {
            last = Some(self.statement()?);
        }
        self.leave();
        Ok(last)
    }

    /// Reads a statement or a declaration.
    fn statement(&mut self) -> Result<StatementKind> {
        let outer = self.check.scopes.depth();
        let mut open = Vec::new();
        let mut prefixed = None;
        loop {
            let start = prefixed.take().unwrap_or(self.at);
            match self.head()? {
                Head::Prefix => prefixed = Some(start),
                Head::Open(kind, declaration) => open.push((start, kind, declaration)),
                Head::Whole(kind) => {
                    open.push((start, kind, None));
                    break;
                }
            }
        }
        // All the open statements end here, the innermost first.
        for &(start, kind, declaration) in open.iter().rev() {
            let span = self.since(start);
            let module = &mut self.check.module;
            module.statements.push(Statement { kind, span });
            if let Some(id) = declaration {
                module.declarations[id].site = Site::Loop(span);
            }
        }
        self.check.scopes.pop_to(outer);
        Ok(open[0].1)
    }

    fn substatement(&mut self) -> Result<()> {
        // A block counts towards the nesting limit by itself.
        let is_block = self.peek() == n::LBRACE;
        if !is_block {
            self.enter()?;
        }
        self.statement()?;
        if !is_block {
            self.leave();
        }
        Ok(())
    }

    fn head(&mut self) -> Result<Head> {
        match self.peek() {
            n::LBRACE => {
                self.block()?;
                Ok(Head::Whole(StatementKind::Block))
            }
            n::IF => self.if_head(),
            n::DO => self.do_statement(),
            n::FOR => self.for_head(),
            n::WHILE => {
                let condition = self.condition()?;
                Ok(Head::Open(StatementKind::Loop(Some(condition)), None))
            }
            n::SWITCH => {
                let condition = self.condition()?;
                Ok(Head::Open(StatementKind::Switch(condition), None))
            }
            n::CASE | n::DEFAULT => self.label(),
            n::GOTO | n::BREAK | n::CONTINUE | n::RETURN | n::LABEL => self.jump(),
            _ if self.name(self.at + 1) == n::COLON && self.is_identifier(self.at) => self.label(),
            _ if self.statement_prefix()? => Ok(Head::Prefix),
            _ if self.starts_declaration() => {
                self.declaration(Site::Block)?;
                Ok(Head::Whole(StatementKind::Declaration))
            }
            _ => self.expression_statement(),
        }
    }

    fn expression_statement(&mut self) -> Result<Head> {
        let value = match self.keyword(self.at) {
            _ if self.peek() == n::SEMICOLON => None,
            Some(Keyword::Asm) => Some(self.assembly()?),
            _ => Some(self.expression()?),
        };
        let is_macro = |id: ExprId| {
            self.is_driver_word(self.check.module[id].span.start)
                && self.name(self.at - 1) == n::RPAREN
        };
        // A macro of the driver's may bring its own `;`, or be the head of a loop.
        if !value.is_some_and(is_macro) || self.peek() == n::SEMICOLON {
            self.expect(n::SEMICOLON)?;
        }
        Ok(Head::Whole(StatementKind::Expression(value)))
    }

    /// Reads `__extension__`, an attribute or a macro of the driver's that is before a statement and no declaration.
    fn statement_prefix(&mut self) -> Result<bool> {
        let mut after = self.at;
        while self.keyword(after) == Some(Keyword::Attribute) {
            after = self.after_macro(after);
        }
        if (after > self.at && !self.starts_type(after)) || self.peek() == n::LBRACKET {
            return self.attribute(&mut ParsedAttributes::default());
        }
        let is_prefix = self.keyword(self.at) == Some(Keyword::Extension)
            || (self.keyword(self.at + 1) == Some(Keyword::Statement)
                && self.is_driver_word(self.at));
        if is_prefix {
            self.at += 1;
        }
        Ok(is_prefix)
    }

    /// Reads a keyword and `(expression)`, and opens the scope that lasts to the statement's end.
    fn condition(&mut self) -> Result<ExprId> {
        self.at += 1;
        self.check.scopes.push();
        self.expect(n::LPAREN)?;
        if self.peek() == n::RPAREN {
            return Err(self.expected("a condition"));
        }
        let condition = self.expression()?;
        self.expect(n::RPAREN)?;
        Ok(condition)
    }

    fn if_head(&mut self) -> Result<Head> {
        let kind = StatementKind::If(self.condition()?);
        self.substatement()?;
        Ok(if self.take(n::ELSE) {
            Head::Open(kind, None)
        } else {
            Head::Whole(kind)
        })
    }

    fn do_statement(&mut self) -> Result<Head> {
        self.at += 1;
        self.substatement()?;
        if self.peek() != n::WHILE {
            return Err(self.expected("`while`"));
        }
        let condition = self.condition()?;
        self.expect(n::SEMICOLON)?;
        Ok(Head::Whole(StatementKind::Loop(Some(condition))))
    }

    fn for_head(&mut self) -> Result<Head> {
        self.at += 1;
        self.check.scopes.push();
        self.expect(n::LPAREN)?;
        let text = self.text();
        let open = self.at - 1;
        let count = text
            .directly_inside(open)
            .filter(|&at| text.name(at) == n::SEMICOLON)
            .count();
        if count != 2 {
            return Err(text.fault(
                open,
                format!("the head of a `for` loop needs two `;`, and this one has {count}"),
            ));
        }
        let next = self.check.module.declarations.next_id();
        let is_declaration =
            self.starts_declaration() && self.keyword(self.at) != Some(Keyword::StaticAssert);
        if is_declaration {
            self.declaration(Site::Loop(Span::default()))?;
        } else {
            self.expression_statement()?;
        }
        let condition = if self.peek() == n::SEMICOLON {
            None
        } else {
            Some(self.expression()?)
        };
        self.expect(n::SEMICOLON)?;
        if self.peek() != n::RPAREN {
            self.expression()?;
        }
        self.expect(n::RPAREN)?;
        let declaration = is_declaration.then_some(next);
        Ok(Head::Open(StatementKind::Loop(condition), declaration))
    }

    fn label(&mut self) -> Result<Head> {
        if self.take(n::CASE) {
            self.assignment()?;
            if self.take(n::ELLIPSIS) {
                self.assignment()?;
            }
        } else {
            self.at += 1;
        }
        self.expect(n::COLON)?;
        Ok(if self.peek() == n::RBRACE {
            Head::Whole(StatementKind::Labelled)
        } else {
            Head::Open(StatementKind::Labelled, None)
        })
    }

    fn jump(&mut self) -> Result<Head> {
        let keyword = self.peek();
        self.at += 1;
        let kind = match keyword {
            n::RETURN if self.peek() == n::SEMICOLON => StatementKind::Return(None),
            n::RETURN => StatementKind::Return(Some(self.expression()?)),
            n::GOTO if self.take(n::STAR) => {
                self.expression()?;
                StatementKind::Jump
            }
            n::GOTO => {
                self.member_name()?;
                StatementKind::Jump
            }
            n::LABEL => {
                while self.text().token(self.at).kind == Kind::Word || self.peek() == n::COMMA {
                    self.at += 1;
                }
                StatementKind::Declaration
            }
            _ => StatementKind::Jump,
        };
        self.expect(n::SEMICOLON)?;
        Ok(Head::Whole(kind))
    }
}
