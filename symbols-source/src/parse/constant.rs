//! Constant expressions (C99 6.6), as far as the host can be sure of them.
//!
//! Whatever is not understood, or is undefined or up to the implementation, has no value here. It is never guessed.

use std::ops::Range;

use super::value::Value;
use super::{Target, Unit};
use crate::layout::{Scalar, Type};
use crate::names::{Name, n};
use crate::token::Kind;
use crate::{limits, literal};

impl Unit {
    pub fn evaluate(&self, tokens: Range<usize>) -> Option<Value> {
        self.evaluate_for(&Type::Void, tokens)
    }

    /// For a value that will be converted to `ty`.
    pub fn evaluate_for(&self, ty: &Type, tokens: Range<usize>) -> Option<Value> {
        let has_double = matches!(ty, Type::Scalar(Scalar::Double));
        let mut evaluator = Evaluator { unit: self, at: tokens.start, end: tokens.end, depth: 0, has_double };
        let value = evaluator.conditional().filter(|_| evaluator.at == tokens.end)?;
        // Where literals are floats, Clang skips the rounding of one that goes straight on to be a double.
        let is_rounded = |at| literal::double(self.text(at)).is_some_and(|exact| f64::from(exact as f32) != exact);
        (self.has_double_literals || !evaluator.has_double || !tokens.into_iter().any(is_rounded)).then_some(value)
    }

    pub fn integer(&self, tokens: Range<usize>) -> Option<i128> {
        match self.evaluate(tokens)? {
            Value::Integer(value, _) => Some(value),
            _ => None,
        }
    }

    pub fn length(&self, tokens: Range<usize>) -> Option<usize> {
        usize::try_from(self.integer(tokens)?).ok()
    }
}

struct Evaluator<'a> {
    unit: &'a Unit,
    at: usize,
    end: usize,
    depth: usize,
    has_double: bool,
}

impl Evaluator<'_> {
    fn peek(&self) -> Name {
        if self.at < self.end { self.unit.name(self.at) } else { n::EMPTY }
    }

    fn take(&mut self, name: Name) -> Option<()> {
        (self.peek() == name).then(|| self.at += 1)
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        self.depth += 1;
        let value = (self.depth <= limits::NESTING).then(|| read(self))?;
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Option<Value> {
        let condition = self.binary(1)?;
        if self.take(n::QUESTION).is_none() {
            return Some(condition);
        }
        let then = self.nested(Self::conditional)?;
        self.take(n::COLON)?;
        let (then, otherwise) = Value::balanced(then, self.nested(Self::conditional)?)?;
        Some(if condition.is_true() { then } else { otherwise })
    }

    fn binary(&mut self, least: u8) -> Option<Value> {
        let mut left = self.unary()?;
        self.has_double |= matches!(left, Value::Double(_));
        while let Some(precedence) = self.peek().precedence().filter(|&precedence| precedence >= least) {
            let operator = self.peek();
            self.at += 1;
            left = left.binary(operator, self.nested(|this| this.binary(precedence + 1))?)?;
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Value> {
        let (at, name) = (self.at, self.peek());
        self.at += 1;
        match name {
            n::EMPTY => None,
            n::PLUS | n::MINUS | n::TILDE | n::BANG => self.nested(Self::unary)?.unary(name),
            n::LPAREN => match self.unit.parenthesized_type(at).map(|ty| &ty.ty) {
                Some(ty) => {
                    self.at = self.unit.skip(at);
                    self.has_double |= matches!(ty, Type::Scalar(Scalar::Double));
                    self.nested(Self::unary)?.cast(ty)
                }
                None => self.nested(Self::conditional).filter(|_| self.take(n::RPAREN).is_some()),
            },
            n::SIZEOF => {
                let size_bytes = self.operand_type()?.size_bytes()?;
                let size_type = if self.unit.pointer_size_bytes == 4 { Scalar::UInt } else { Scalar::ULong };
                Some(Value::Integer(size_bytes as i128, size_type))
            }
            _ => self.primary(at),
        }
    }

    fn primary(&mut self, at: usize) -> Option<Value> {
        let text = self.unit.text(at);
        match (self.unit.token(at).kind, self.unit.name(at)) {
            (Kind::Number, _) => Value::number(text, self.unit.has_double_literals),
            (Kind::Char, _) => literal::character(text).map(Value::int),
            (_, n::TRUE) => Some(Value::int(1)),
            (_, n::FALSE) => Some(Value::int(0)),
            _ => match self.unit.target(at)? {
                Target::Constant(value) => value.map(Value::int),
                Target::Undeclared => Value::standard_macro(text),
                Target::Variable(id) => self.unit.variables[id].value,
                _ => None,
            },
        }
    }

    /// The type of the operand of `sizeof`: a type name, a string, or a variable with subscripts and members.
    fn operand_type(&mut self) -> Option<Type> {
        let start = self.at;
        if let Some(ty) = self.unit.parenthesized_type(start) {
            self.at = self.unit.skip(start);
            return Some(ty.ty.clone());
        }
        self.depth += 1;
        self.at += 1;
        let mut ty = match self.unit.name(start) {
            _ if self.depth > limits::NESTING => return None,
            n::LPAREN => self.operand_type().filter(|_| self.take(n::RPAREN).is_some())?,
            n::STAR => element(&self.operand_type()?)?,
            _ if self.unit.token(start).kind == Kind::String => {
                Type::array(Type::Scalar(Scalar::Char), literal::string(self.unit.text(start))?.len() + 1)
            }
            _ => match self.unit.target(start)? {
                Target::Variable(id) => self.unit.variables[id].ty.ty.clone(),
                Target::Symbol(index) => self.unit.symbol_types.get(&index)?.clone(),
                _ => return None,
            },
        };
        self.depth -= 1;
        loop {
            (ty, self.at) = match (self.peek(), &ty) {
                (n::LBRACKET, _) => (element(&ty)?, self.unit.skip(self.at)),
                (n::DOT, Type::Struct(record)) => (record.find(self.unit.text(self.at + 1))?.ty.clone(), self.at + 2),
                _ => return Some(ty),
            };
        }
    }
}

fn element(ty: &Type) -> Option<Type> {
    match ty {
        Type::Array(element, _) => Some((**element).clone()),
        Type::Pointer(target, _) => Some(target.ty.clone()),
        _ => None,
    }
}
