//! Operators (C99 6.5).
//!
//! An operator waits on a stack until one that binds less tightly follows its last operand, so a chain of any length
//! needs no recursion.

use super::Parser;
use super::keyword::Keyword;
use crate::syntax::{At, Declarator, ExprId, ExprKind, Id, Span, TypeKind, Types};
use crate::text::diagnostic::Result;
use crate::text::names::{Name, n};
use crate::text::token::Kind;

/// An operator that waits for its last operand.
#[derive(Clone, Copy)]
pub enum Pending {
    Prefix(At),
    /// A cast, with its `(` and its type name.
    Cast(At, Id<Declarator>),
    /// `sizeof` or the like, with whether what is around it is unevaluated too.
    Query(At, bool),
    /// A binary operator, with its left operand.
    Infix(Name, ExprId),
    /// `condition ?`, which only its `:` can end.
    Question(ExprId),
    /// `condition ? then :`.
    Colon(ExprId, Option<ExprId>),
}

const COMMA: u8 = 1;
const ASSIGNMENT: u8 = 2;
const CONDITIONAL: u8 = 3;

fn precedence(operator: Name) -> Option<u8> {
    match operator {
        n::COMMA => Some(COMMA),
        _ if operator.is_assignment() => Some(ASSIGNMENT),
        _ => operator.precedence().map(|level| CONDITIONAL + level),
    }
}

impl Pending {
    fn precedence(self) -> u8 {
        match self {
            Self::Question(_) => 0,
            Self::Colon(..) => CONDITIONAL,
            Self::Infix(operator, _) => precedence(operator).unwrap_or(0),
            Self::Prefix(_) | Self::Cast(..) | Self::Query(..) => u8::MAX,
        }
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<ExprId> {
        self.operators(true)
    }

    /// An expression that a comma ends.
    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        self.operators(false)
    }

    pub(super) fn unevaluated<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.check.context.is_unevaluated, true);
        let result = read(self);
        self.check.context.is_unevaluated = outer;
        result
    }

    fn operators(&mut self, takes_comma: bool) -> Result<ExprId> {
        let base = self.pending.len();
        let mut open_questions = 0_usize;
        loop {
            let operand = self.unary()?;
            if let Some(whole) = self.infix(base, operand, takes_comma, &mut open_questions)? {
                return Ok(whole);
            }
        }
    }

    /// Reads the operator after `operand`. If there is none, returns the whole expression.
    ///
    /// The first `base` operators on the stack belong to the expressions around this one.
    #[inline(never)]
    fn infix(
        &mut self,
        base: usize,
        operand: ExprId,
        takes_comma: bool,
        open_questions: &mut usize,
    ) -> Result<Option<ExprId>> {
        let operator = self.peek();
        let next = match (operator, precedence(operator)) {
            (n::QUESTION, _) if self.name(self.at + 1) == n::COLON => {
                self.at += 1;
                Pending::Colon(self.reduce(base, operand, CONDITIONAL + 1), None)
            }
            (n::QUESTION, _) => {
                *open_questions += 1;
                Pending::Question(self.reduce(base, operand, CONDITIONAL + 1))
            }
            (n::COLON, _) if *open_questions > 0 => {
                let then = self.reduce(base, operand, COMMA);
                let Some(Pending::Question(condition)) = self.pending.pop() else {
                    return Err(self.expected("`?`"));
                };
                *open_questions -= 1;
                Pending::Colon(condition, Some(then))
            }
            (_, Some(level)) if level > COMMA || takes_comma || *open_questions > 0 => {
                // Assignments group from the right, so one leaves the one before it waiting.
                let least = level + u8::from(level == ASSIGNMENT);
                Pending::Infix(operator, self.reduce(base, operand, least))
            }
            _ if *open_questions > 0 => return Err(self.expected("`:`")),
            _ => return Ok(Some(self.reduce(base, operand, COMMA))),
        };
        self.pending.push(next);
        self.at += 1;
        Ok(None)
    }

    /// Applies the waiting operators that bind at least as tightly as `least`.
    fn reduce(&mut self, base: usize, mut operand: ExprId, least: u8) -> ExprId {
        while self.pending.len() > base
            && let Some(pending) = self.pending.pop_if(|pending| pending.precedence() >= least)
        {
            let span = |start| Span::new(start, self.check.module[operand].span.end);
            operand = match pending {
                Pending::Prefix(at) => match self.keyword(at) {
                    Some(Keyword::Extension) => self.check.paren(operand, span(at)),
                    Some(_) if self.check.is_own_real_part(at, operand) => {
                        self.check.paren(operand, span(at))
                    }
                    Some(_) => self.opaque(&[operand], span(at)),
                    None => self.check.prefix(at, operand),
                },
                Pending::Cast(start, name) => self.check.cast(start, name, operand),
                Pending::Query(at, outer) => {
                    let span = span(at);
                    self.check.context.is_unevaluated = outer;
                    self.query(span, Some(operand), None)
                }
                Pending::Infix(operator, left) => self.check.infix(operator, left, operand),
                Pending::Colon(condition, then) => self.check.conditional(condition, then, operand),
                Pending::Question(_) => operand,
            };
        }
        operand
    }

    /// Adds an expression that only the driver understands.
    pub(super) fn opaque(&mut self, operands: &[ExprId], span: Span) -> ExprId {
        let operands = self.check.list(operands);
        self.check
            .value(ExprKind::Opaque(operands), Types::UNKNOWN, span)
    }

    /// `sizeof` or the like, of an expression or else a type.
    fn query(
        &mut self,
        span: Span,
        operand: Option<ExprId>,
        type_name: Option<Id<Declarator>>,
    ) -> ExprId {
        let module = &self.check.module;
        let of = operand
            .map(|id| module[id].ty)
            .or(type_name.map(|name| module.declarators[name].ty))
            .unwrap_or(Types::UNKNOWN);
        let value = match (self.keyword(span.start), module.types.kind(of)) {
            (Some(Keyword::Sizeof), _) => module.types.size_bytes(of),
            (Some(Keyword::VecStep), TypeKind::Vector(_, lanes)) => {
                Some(lanes.next_power_of_two().into())
            }
            (Some(Keyword::VecStep), kind) => matches!(kind, TypeKind::Scalar(_)).then_some(1),
            // A variable or a member can have an alignment that its type does not show.
            _ if operand.is_some() => None,
            _ => module.types.layout(of).map(|layout| layout.align_bytes),
        };
        self.check.value(
            ExprKind::Query {
                operand,
                type_name,
                value,
            },
            module.types.size(),
            span,
        )
    }

    /// Whether the `(` at `open` holds a type. `(U)` of an unknown word does if `before_operand` and one can follow.
    fn holds_type(&self, open: At, before_operand: bool) -> bool {
        if self.name(open) != n::LPAREN {
            return false;
        }
        if self.starts_type(open + 1) {
            return true;
        }
        if !self.is_undeclared(open + 1) {
            return false;
        }
        let after = (open + 2..)
            .find(|&at| self.name(at) != n::STAR)
            .unwrap_or(open);
        let is_type = match (
            self.name(after),
            self.name(after + 1),
            self.text().token(after + 1).kind,
        ) {
            // `(U *)`
            (n::RPAREN, ..) if after > open + 2 => true,
            (n::RPAREN, ..) if !before_operand => false,
            (n::RPAREN, n::LBRACE | n::TILDE | n::BANG | n::AMP | n::STAR, _) => true,
            (n::RPAREN, n::LPAREN, _) => self.name(after + 2) != n::RPAREN,
            (n::RPAREN, n::INCREMENT | n::DECREMENT, _) => {
                self.is_identifier(after + 2) || self.name(after + 2) == n::LPAREN
            }
            (n::RPAREN, _, Kind::Word) => self
                .keyword(after + 1)
                .is_none_or(|word| !word.is_specifier() && word != Keyword::Statement),
            (n::RPAREN, _, kind) => matches!(kind, Kind::Number | Kind::Char | Kind::String),
            // `(U const *)`
            _ => self.starts_type(after),
        };
        is_type && self.is_unknown(open + 1)
    }

    /// Puts the prefix operators on the stack, and returns the operand that follows them.
    fn unary(&mut self) -> Result<ExprId> {
        loop {
            let start = self.at;
            let pending = match (self.peek(), self.keyword(start)) {
                (
                    n::PLUS
                    | n::MINUS
                    | n::TILDE
                    | n::BANG
                    | n::STAR
                    | n::AMP
                    | n::INCREMENT
                    | n::DECREMENT,
                    _,
                )
                | (_, Some(Keyword::Extension | Keyword::Component)) => Pending::Prefix(start),
                (_, Some(Keyword::Sizeof | Keyword::Alignof | Keyword::VecStep)) => {
                    if self.holds_type(start + 1, false)
                        && self.name(self.text().skip(start + 1)) != n::LBRACE
                    {
                        return self.type_query();
                    }
                    let outer = std::mem::replace(&mut self.check.context.is_unevaluated, true);
                    Pending::Query(start, outer)
                }
                (n::LPAREN, _) if self.holds_type(start, true) => {
                    let name = self.parenthesized_type()?;
                    if let Some(literal) = self.typed_literal(start, name)? {
                        return self.postfix(literal);
                    }
                    self.pending.push(Pending::Cast(start, name));
                    continue;
                }
                _ => {
                    let primary = self.primary()?;
                    return self.postfix(primary);
                }
            };
            self.pending.push(pending);
            self.at += 1;
        }
    }

    fn type_query(&mut self) -> Result<ExprId> {
        let start = self.at;
        self.at += 1;
        let name = self.parenthesized_type()?;
        Ok(self.query(self.since(start), None, Some(name)))
    }

    /// Reads the rest of `(T){...}` or `(float4)(...)`, if that is what follows the type.
    #[inline(never)]
    fn typed_literal(&mut self, start: At, name: Id<Declarator>) -> Result<Option<ExprId>> {
        if self.peek() == n::LBRACE {
            let init = self.initializer()?;
            let literal = self.check.compound_literal(name, init, self.since(start));
            return Ok(Some(literal));
        }
        let ty = self.check.module.types.bare(self.type_of_name(name));
        let is_vector = matches!(self.check.module.types.kind(ty), TypeKind::Vector(..));
        if !is_vector
            || self.peek() != n::LPAREN
            || self.holds_type(self.at, true)
            || self.name(self.at + 1) == n::LBRACE
        {
            return Ok(None);
        }
        self.at += 1;
        let parts = self.arguments(false)?;
        let parts = self.check.list(&parts);
        let kind = ExprKind::VectorLiteral(parts);
        Ok(Some(self.check.value(kind, ty, self.since(start))))
    }

    fn postfix(&mut self, mut operand: ExprId) -> Result<ExprId> {
        loop {
            let operator = self.peek();
            self.at += 1;
            operand = match operator {
                n::LBRACKET => {
                    let index = self.expression()?;
                    self.expect(n::RBRACKET)?;
                    self.check.index(operand, index, self.at)
                }
                n::LPAREN => self.call(operand)?,
                n::DOT | n::ARROW => {
                    let name = self.member_name()?;
                    self.check.member(operand, name, operator == n::ARROW)
                }
                n::INCREMENT | n::DECREMENT => self.check.step(operand, self.at),
                _ => {
                    self.at -= 1;
                    return Ok(operand);
                }
            };
        }
    }

    /// Reads a word that is not looked up in any scope.
    pub(super) fn member_name(&mut self) -> Result<At> {
        if self.text().token(self.at).kind != Kind::Word {
            return Err(self.expected("a name"));
        }
        self.at += 1;
        Ok(self.at - 1)
    }

    fn call(&mut self, callee: ExprId) -> Result<ExprId> {
        let module = &self.check.module;
        let may_be_macro = module.may_be_macro(callee);
        if may_be_macro && let Some(operands) = self.loose_tokens(module[callee].span.start) {
            return Ok(self.opaque(&operands, self.since(self.check.module[callee].span.start)));
        }
        let arguments = self.arguments(may_be_macro)?;
        Ok(self.check.call(callee, &arguments, self.at))
    }

    /// Reads a list and its `)`. What may be a macro of the driver's can be given types, which are left out.
    pub(super) fn arguments(&mut self, takes_types: bool) -> Result<Vec<ExprId>> {
        let mut arguments = Vec::new();
        if self.take(n::RPAREN) {
            return Ok(arguments);
        }
        loop {
            if takes_types && self.starts_type(self.at) {
                self.type_name()?;
            } else {
                arguments.push(self.assignment()?);
            }
            match self.peek() {
                n::COMMA => self.at += 1,
                n::RPAREN => {
                    self.at += 1;
                    return Ok(arguments);
                }
                _ => return Err(self.expected("`,` or an operator")),
            }
        }
    }
}
