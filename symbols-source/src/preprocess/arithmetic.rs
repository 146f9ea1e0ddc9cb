//! The integer arithmetic of `#if` (C99 6.10.1). It uses the widest integer, `long long`, which has 128 bits in
//! OpenCL C, and 64 in C and CUDA.

use crate::limits;
use crate::text::diagnostic::{Fault, Result};
use crate::text::literal;
use crate::text::names::{Name, Names, n};
use crate::text::sources::Dialect;
use crate::text::token::{Kind, Token};

#[derive(Clone, Copy)]
struct Value {
    bits: i128,
    is_unsigned: bool,
}

impl Value {
    fn with_bits(self, bits: i128) -> Self {
        Self { bits, ..self }
    }

    fn unsigned(self) -> Self {
        Self {
            is_unsigned: true,
            ..self
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self {
            bits: truth.into(),
            is_unsigned: false,
        }
    }
}

/// Evaluates a line that ends with [`Kind::End`] and has no macros left.
pub fn evaluate(tokens: &[Token], names: &Names, dialect: Dialect) -> Result<bool> {
    let mut line = Line {
        tokens,
        names,
        depth: 0,
        is_narrow: dialect != Dialect::OpenCl,
    };
    let value = line.expression(true)?;
    match line.tokens[0].kind {
        Kind::End => Ok(value.bits != 0),
        _ => Err(line.unexpected("an operator")),
    }
}

/// The tokens of a condition that are left to read.
///
/// In each method, `is_live` is false in an operand that `&&`, `||` or `?:` passes over.
struct Line<'a> {
    tokens: &'a [Token],
    names: &'a Names,
    depth: usize,
    /// Whether integers have 64 bits.
    is_narrow: bool,
}

impl Line<'_> {
    /// Brings a value into the range of its type.
    fn wrapped(&self, value: Value) -> Value {
        if !self.is_narrow {
            value
        } else if value.is_unsigned {
            value.with_bits((value.bits as u64).into())
        } else {
            value.with_bits((value.bits as i64).into())
        }
    }

    fn advance(&mut self) {
        self.tokens = &self.tokens[1..];
    }

    fn take(&mut self, name: Name) -> bool {
        let is_next = self.tokens[0].name == name;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn unexpected(&self, wanted: &str) -> Fault {
        let token = self.tokens[0];
        let found = match token.kind {
            Kind::End => "the end of the line".to_owned(),
            _ => format!("`{}`", self.names.text(token.name)),
        };
        Fault::new(
            token.pos,
            format!("expected {wanted} in the condition, but found {found}"),
        )
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        if self.depth >= limits::NESTING {
            return Err(Fault::too_deep(
                self.tokens[0].pos,
                "the operators of this condition",
            ));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn expression(&mut self, is_live: bool) -> Result<Value> {
        loop {
            let value = self.conditional(is_live)?;
            if !self.take(n::COMMA) {
                return Ok(value);
            }
        }
    }

    fn conditional(&mut self, is_live: bool) -> Result<Value> {
        let condition = self.binary(1, is_live)?;
        if !self.take(n::QUESTION) {
            return Ok(condition);
        }
        let holds = condition.bits != 0;
        let then = self.nested(|line| line.expression(is_live && holds))?;
        if !self.take(n::COLON) {
            return Err(self.unexpected("`:`"));
        }
        let otherwise = self.nested(|line| line.conditional(is_live && !holds))?;
        let bits = if holds { then.bits } else { otherwise.bits };
        Ok(self.wrapped(Value {
            bits,
            is_unsigned: then.is_unsigned || otherwise.is_unsigned,
        }))
    }

    /// Reads the operators whose precedence is at least `least`.
    fn binary(&mut self, least: u8, is_live: bool) -> Result<Value> {
        let mut left = self.unary(is_live)?;
        while let Some(precedence) = self.tokens[0].name.precedence()
            && precedence >= least
        {
            let operator = self.tokens[0];
            self.advance();
            let is_decided = matches!(
                (operator.name, left.bits != 0),
                (n::AND, false) | (n::OR, true)
            );
            let mut right =
                self.nested(|line| line.binary(precedence + 1, is_live && !is_decided))?;
            if (left.is_unsigned || right.is_unsigned) && !matches!(operator.name, n::SHL | n::SHR)
            {
                left = self.wrapped(left.unsigned());
                right = self.wrapped(right.unsigned());
            }
            left = match apply(operator, left, right) {
                Some(value) => self.wrapped(value),
                None if is_live => {
                    return Err(Fault::new(
                        operator.pos,
                        "division by zero in the condition",
                    ));
                }
                None => left,
            };
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Result<Value> {
        let token = self.tokens[0];
        if !matches!(
            token.name,
            n::PLUS | n::MINUS | n::TILDE | n::BANG | n::LPAREN
        ) {
            return self.primary();
        }
        self.advance();
        if token.name == n::LPAREN {
            let value = self.nested(|line| line.expression(is_live))?;
            return if self.take(n::RPAREN) {
                Ok(value)
            } else {
                Err(self.unexpected("`)`"))
            };
        }
        let value = self.nested(|line| line.unary(is_live))?;
        Ok(self.wrapped(match token.name {
            n::MINUS => value.with_bits(value.bits.wrapping_neg()),
            n::TILDE => value.with_bits(!value.bits),
            n::BANG => (value.bits == 0).into(),
            _ => value,
        }))
    }

    fn primary(&mut self) -> Result<Value> {
        let token = self.tokens[0];
        let text = self.names.text(token.name);
        let most_signed = if self.is_narrow {
            i64::MAX as u128
        } else {
            i128::MAX as u128
        };
        let value = match token.kind {
            Kind::Word if self.tokens[1].name == n::LPAREN => {
                return Err(Fault::new(
                    token.pos,
                    format!("the condition calls `{text}`, which is not a macro"),
                ));
            }
            Kind::Word => Some((token.name == n::TRUE).into()),
            Kind::Number => literal::integer(text).map(|integer| Value {
                bits: integer.value as i128,
                is_unsigned: integer.is_unsigned || integer.value > most_signed,
            }),
            Kind::Char => literal::character(text.trim_start_matches('L')).map(|value| Value {
                bits: value.into(),
                is_unsigned: false,
            }),
            _ => None,
        };
        let value = value.ok_or_else(|| self.unexpected("an integer"))?;
        self.advance();
        Ok(value)
    }
}

/// Both operands have one type, unless it is a shift. Returns `None` for a division by zero.
fn apply(operator: Token, left: Value, right: Value) -> Option<Value> {
    let a = left.bits;
    let b = right.bits;
    let is_unsigned = left.is_unsigned;
    let order = if is_unsigned {
        (a as u128).cmp(&(b as u128))
    } else {
        a.cmp(&b)
    };
    let shift = u32::try_from(b).unwrap_or(u32::MAX);
    let bits = match operator.name {
        n::OR => return Some((a != 0 || b != 0).into()),
        n::AND => return Some((a != 0 && b != 0).into()),
        n::EQ => return Some(order.is_eq().into()),
        n::NE => return Some(order.is_ne().into()),
        n::LT => return Some(order.is_lt().into()),
        n::GT => return Some(order.is_gt().into()),
        n::LE => return Some(order.is_le().into()),
        n::GE => return Some(order.is_ge().into()),
        n::SHL => a.checked_shl(shift).unwrap_or(0),
        n::SHR if is_unsigned => (a as u128 >> shift.min(127)) as i128,
        n::SHR => a >> shift.min(127),
        n::SLASH | n::PERCENT if b == 0 => return None,
        n::SLASH if is_unsigned => (a as u128 / b as u128) as i128,
        n::PERCENT if is_unsigned => (a as u128 % b as u128) as i128,
        n::SLASH => a.wrapping_div(b),
        n::PERCENT => a.wrapping_rem(b),
        n::PIPE => a | b,
        n::CARET => a ^ b,
        n::AMP => a & b,
        n::PLUS => a.wrapping_add(b),
        n::MINUS => a.wrapping_sub(b),
        _ => a.wrapping_mul(b),
    };
    Some(Value { bits, is_unsigned })
}
