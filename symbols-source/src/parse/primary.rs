//! Primary expressions (C99 6.5.1), and the extensions that have a grammar of their own.

use super::Parser;
use super::keyword::Keyword;
use crate::check::integer;
use crate::diagnostic::Result;
use crate::names::n;
use crate::syntax::{At, Context, ExprId, ExprKind, Span, StatementKind, TypeKind, Types};
use crate::token::Kind;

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

    #[inline(never)]
    fn leaf(&mut self) -> Result<ExprId> {
        let (start, token) = (self.at, self.text().token(self.at));
        self.at += 1;
        match (token.kind, token.name, self.keyword(start)) {
            (Kind::Number | Kind::Char, ..) | (_, n::TRUE | n::FALSE, _) => {
                Ok(self.check.literal(start))
            }
            (Kind::String, ..) => Ok(self.string(start)),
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

    fn statement_expression(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.at += 1;
        let (value, ty) = match self.block()? {
            Some(StatementKind::Expression(Some(value))) => {
                (Some(value), self.check.value_type(value))
            }
            Some(StatementKind::Labelled) => (None, Types::UNKNOWN),
            _ => (None, Types::VOID),
        };
        self.expect(n::RPAREN)?;
        Ok(self
            .check
            .value(ExprKind::Statements(value), ty, self.since(start)))
    }

    fn block_literal(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.at += 1;
        let bindings = if self.peek() == n::LBRACE {
            Vec::new()
        } else {
            self.type_name()?.bindings
        };
        self.enter()?;
        let (depth, outer) = (self.check.scopes.push(), self.check.context);
        for (name, binding) in bindings {
            self.check.scopes.declare(name, binding);
        }
        self.check.context = Context {
            in_block: true,
            ..outer
        };
        self.block()?;
        self.check.context = outer;
        self.check.scopes.pop_to(depth);
        self.leave();
        Ok(self
            .check
            .value(ExprKind::Code, Types::UNKNOWN, self.since(start)))
    }

    fn generic_selection(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.at += 1;
        self.expect(n::LPAREN)?;
        let deciding = self.unevaluated(Self::assignment)?;
        let (ty, mut options) = (self.check.value_type(deciding), Vec::new());
        let (mut matching, mut default, mut is_sure) = (None, None, true);
        while self.take(n::COMMA) {
            let name = if self.take(n::DEFAULT) {
                None
            } else {
                Some(self.type_name()?.id)
            };
            self.expect(n::COLON)?;
            let option = self.assignment()?;
            options.push(option);
            match name.map(|name| self.check.are_compatible(ty, self.type_of_name(name))) {
                None => default = Some(option),
                Some(Some(true)) => matching = Some(option),
                Some(answer) => is_sure &= answer.is_some(),
            }
        }
        self.expect(n::RPAREN)?;
        Ok(self.check.choice(
            &options,
            matching.or(default.filter(|_| is_sure)),
            self.since(start),
        ))
    }

    fn types_compatible(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.at += 1;
        self.expect(n::LPAREN)?;
        let first = self.type_name()?.id;
        self.expect(n::COMMA)?;
        let second = self.type_name()?.id;
        self.expect(n::RPAREN)?;
        let [a, b] =
            [first, second].map(|name| self.check.module.types.bare(self.type_of_name(name)));
        let value = self.check.are_compatible(a, b).map(usize::from);
        Ok(self.check.value(
            ExprKind::Query {
                operand: None,
                type_name: None,
                value,
            },
            Types::INT,
            self.since(start),
        ))
    }

    fn offset_of(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.at += 1;
        self.expect(n::LPAREN)?;
        let name = self.type_name()?.id;
        self.expect(n::COMMA)?;
        let ty = self.type_of_name(name);
        let mut place = self.check.module.types.layout(ty).map(|_| (ty, 0_usize));
        loop {
            let (at, types) = (self.member_name()?, &self.check.module.types);
            place = place.and_then(|(ty, offset_bytes)| {
                let members = types
                    .path(types.record(ty)?, self.name(at))
                    .map(|(record, index)| types.records[record].members[index]);
                members.fold(None, |so_far, member| {
                    Some((
                        member.ty,
                        so_far.map_or(offset_bytes, |(_, at)| at) + member.offset_bytes,
                    ))
                })
            });
            while self.take(n::LBRACKET) {
                let (index, module) = (self.expression()?, &self.check.module);
                place = place.and_then(|(ty, offset_bytes)| {
                    let TypeKind::Array(element, _) = module.types.kind(ty) else {
                        return None;
                    };
                    let inner_bytes = usize::try_from(integer(module, index)?)
                        .ok()?
                        .checked_mul(module.types.size_bytes(element)?)?;
                    Some((
                        element,
                        offset_bytes
                            .checked_add(inner_bytes)
                            .filter(|&bytes| bytes <= isize::MAX as usize)?,
                    ))
                });
                self.expect(n::RBRACKET)?;
            }
            if !self.take(n::DOT) {
                break;
            }
        }
        self.expect(n::RPAREN)?;
        let kind = ExprKind::Query {
            operand: None,
            type_name: Some(name),
            value: place.map(|(_, offset_bytes)| offset_bytes),
        };
        Ok(self
            .check
            .value(kind, self.check.module.types.size(), self.since(start)))
    }

    /// `asm qualifiers (template : operands : ...)`, whose expressions are each in parentheses.
    pub(super) fn assembly(&mut self) -> Result<ExprId> {
        let (start, mut operands) = (self.at, Vec::new());
        while self.text().token(self.at).kind == Kind::Word {
            self.at += 1;
        }
        self.expect(n::LPAREN)?;
        while !self.take(n::RPAREN) {
            if self.take(n::LPAREN) {
                operands.push(self.expression()?);
                self.expect(n::RPAREN)?;
            } else {
                self.at = self.text().skip(self.at);
            }
        }
        Ok(self.opaque(&operands, self.since(start)))
    }

    /// If the arguments of the driver's word at `word` cannot be expressions, reads them as a macro's: just tokens.
    /// Returns the names among them.
    pub(super) fn loose_tokens(&mut self, word: At) -> Option<Vec<ExprId>> {
        let (text, open) = (self.text(), self.at - 1);
        let close = text.partner(open);
        let mut outermost = std::iter::successors(Some(self.at), |&at| Some(text.skip(at)))
            .take_while(|&at| at < close);
        let is_loose = |at| {
            text.name(at) == n::SEMICOLON
                || (text.name(at) == n::COMMA && matches!(text.name(at + 1), n::COMMA | n::RPAREN))
        };
        if !self.is_driver_word(word) || !outermost.any(is_loose) {
            return None;
        }
        let is_name = |&at: &At| {
            self.is_identifier(at)
                && !self.starts_type(at)
                && !matches!(self.name(at - 1), n::DOT | n::ARROW)
        };
        let names: Vec<_> = (self.at..close).filter(is_name).collect();
        self.at = close + 1;
        Some(names.into_iter().map(|at| self.check.name(at)).collect())
    }
}
