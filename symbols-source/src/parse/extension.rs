//! The expressions beyond C99 that have a grammar of their own.

use super::Parser;
use crate::check::integer;
use crate::syntax::{At, Context, ExprId, ExprKind, StatementKind, TypeId, TypeKind, Types};
use crate::text::diagnostic::Result;
use crate::text::names::{Name, n};
use crate::text::token::Kind;

impl Parser<'_> {
    /// Reads GNU's `({ ...; value; })`.
    pub(super) fn statement_expression(&mut self) -> Result<ExprId> {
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

    /// Reads `^(parameters) { ... }`.
    pub(super) fn block_literal(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.at += 1;
        let bindings = if self.peek() == n::LBRACE {
            Vec::new()
        } else {
            self.type_name()?.bindings
        };
        self.enter()?;
        let depth = self.check.scopes.push();
        let outer = self.check.context;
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

    /// Reads `_Generic(value, type: option, ...)`.
    pub(super) fn generic_selection(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.at += 1;
        self.expect(n::LPAREN)?;
        let deciding = self.unevaluated(Self::assignment)?;
        let ty = self.check.value_type(deciding);
        let mut options = Vec::new();
        let mut matching = None;
        let mut default = None;
        let mut is_sure = true;
        while self.take(n::COMMA) {
            let name = if self.take(n::DEFAULT) {
                None
            } else {
                Some(self.type_name()?.id)
            };
            self.expect(n::COLON)?;
            let option = self.assignment()?;
            options.push(option);
            let Some(name) = name else {
                default = Some(option);
                continue;
            };
            match self.check.are_compatible(ty, self.type_of_name(name)) {
                Some(true) => matching = Some(option),
                Some(false) => {}
                None => is_sure = false,
            }
        }
        self.expect(n::RPAREN)?;
        let chosen = if is_sure {
            matching.or(default)
        } else {
            matching
        };
        Ok(self.check.choice(&options, chosen, self.since(start)))
    }

    /// Reads `__builtin_types_compatible_p(type, type)`.
    pub(super) fn types_compatible(&mut self) -> Result<ExprId> {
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

    /// Reads `__builtin_offsetof(type, a.b[2])`.
    pub(super) fn offset_of(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.at += 1;
        self.expect(n::LPAREN)?;
        let name = self.type_name()?.id;
        self.expect(n::COMMA)?;
        let ty = self.type_of_name(name);
        let has_layout = self.check.module.types.layout(ty).is_some();
        let mut place = has_layout.then_some(Subobject {
            ty,
            offset_bytes: 0,
        });
        loop {
            let at = self.member_name()?;
            place = place.and_then(|place| place.member(&self.check.module.types, self.name(at)));
            while self.take(n::LBRACKET) {
                let index = self.expression()?;
                let module = &self.check.module;
                place =
                    place.and_then(|place| place.element(&module.types, integer(module, index)?));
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
            value: place.map(|place| place.offset_bytes),
        };
        Ok(self
            .check
            .value(kind, self.check.module.types.size(), self.since(start)))
    }

    /// Reads `asm qualifiers (template : operands : ...)`, whose expressions are each in parentheses.
    pub(super) fn assembly(&mut self) -> Result<ExprId> {
        let start = self.at;
        let mut operands = Vec::new();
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
        let text = self.text();
        let open = self.at - 1;
        let close = text.partner(open);

        let is_loose = |at| {
            text.name(at) == n::SEMICOLON
                || (text.name(at) == n::COMMA && matches!(text.name(at + 1), n::COMMA | n::RPAREN))
        };
        if !self.is_driver_word(word) || !text.directly_inside(open).any(is_loose) {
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

/// The part of a struct that the designator of `__builtin_offsetof` has led to so far.
#[derive(Clone, Copy)]
struct Subobject {
    ty: TypeId,
    offset_bytes: usize,
}

impl Subobject {
    fn member(self, types: &Types, name: Name) -> Option<Self> {
        let record = types.record(self.ty)?;
        Some(Self {
            ty: types.member_type(record, name)?,
            offset_bytes: self.offset_bytes + types.offset_bytes(record, name),
        })
    }

    fn element(self, types: &Types, index: i128) -> Option<Self> {
        let TypeKind::Array(ty, _) = types.kind(self.ty) else {
            return None;
        };
        let index = usize::try_from(index).ok()?;
        let inner_bytes = index.checked_mul(types.size_bytes(ty)?)?;
        let offset_bytes = self.offset_bytes.checked_add(inner_bytes)?;
        (offset_bytes <= isize::MAX as usize).then_some(Self { ty, offset_bytes })
    }
}
