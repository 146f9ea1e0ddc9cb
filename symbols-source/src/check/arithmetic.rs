//! Arithmetic on literals, such as `(1 << 3) + 7`, straight from its tokens.
//!
//! A large table has millions of such entries, and nodes for them would take more memory than all the rest of a build.
//! So the parser only makes sure that an entry has this form, and it is worked out when its bytes are written.

use crate::syntax::{At, Module, Text, Value};
use crate::text::literal;
use crate::text::names::{Name, n};
use crate::text::token::Kind;

/// Working an entry out recurses, so a longer one is left to the parser, which has limits of its own.
const MOST_TOKENS: At = 64;

/// The `,` or `}` that ends the entry of a list that starts at `start`, if that has only literals, operators
/// and parentheses.
#[inline]
pub fn end_of_literals(text: &Text, start: At) -> Option<At> {
    let mut depth = 0_u32;
    let mut wants_operand = true;
    for at in start..start + MOST_TOKENS {
        let token = text.token(at);
        match (wants_operand, token.name) {
            (true, _) if matches!(token.kind, Kind::Number | Kind::Char) => wants_operand = false,
            (true, n::LPAREN) => depth += 1,
            (true, n::MINUS | n::PLUS | n::TILDE | n::BANG) => {}
            (false, n::COMMA | n::RBRACE) if depth == 0 => return Some(at),
            (false, n::RPAREN) => depth = depth.checked_sub(1)?,
            (false, operator) if operator.precedence().is_some() => wants_operand = true,
            _ => return None,
        }
    }
    None
}

/// The value of such an entry, if the host is sure of it.
pub fn evaluate_literals(module: &Module, start: At) -> Option<Value> {
    Cursor { module, at: start }.binary(1)
}

struct Cursor<'a> {
    module: &'a Module,
    at: At,
}

impl Cursor<'_> {
    fn peek(&self) -> Name {
        self.module.text.name(self.at)
    }

    /// Reads operators that bind at least this tightly.
    fn binary(&mut self, least: u8) -> Option<Value> {
        let mut left = self.operand()?;
        while let Some(precedence) = self.peek().precedence()
            && precedence >= least
        {
            let operator = self.peek();
            self.at += 1;
            let right = self.binary(precedence + 1)?;
            left = left.binary(operator, right)?;
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Value> {
        let token = self.module.text.token(self.at);
        let spelling = self.module.text.spelling(self.at);
        self.at += 1;
        match token.kind {
            Kind::Number => Value::number(spelling, self.module.language.has_double_literals),
            Kind::Char => literal::character(spelling).map(Value::int),
            _ if token.name == n::LPAREN => {
                let value = self.binary(1)?;
                self.at += 1;
                Some(value)
            }
            _ => self.operand()?.unary(token.name),
        }
    }
}
