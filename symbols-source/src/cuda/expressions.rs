//! Reads expressions, from the comma down to the postfix operators.

use super::code::{Expr, Form};
use super::failure::{Cause, Failure, Result};
use super::operators::operator;
use super::scopes::Found;
use super::tokens::At;
use super::translator::{Cursor, Translator};
use super::types::{Kind, Number, Type};
use crate::syntax::Value;

impl<'a> Translator<'a> {
    pub fn expression(&mut self) -> Result<Expr> {
        let mut value = self.assignment()?;
        while self.peek() == "," {
            let at = self.cursor.at;
            self.advance();
            let right = self.assignment()?;
            value = self.binary(",", value, right, at)?;
        }
        Ok(value)
    }

    /// Reads an integer that must be known.
    pub fn integer(&mut self) -> Result<(i128, Number)> {
        let (at, outer) = (self.cursor.at, self.obstacle.take());
        let change =
            |cursor: &mut Cursor| (cursor.wants_constant, cursor.is_unevaluated) = (true, false);
        let unknown = |this: &Self| {
            this.failure(
                at,
                Cause::Refused,
                "this must be an integer that is known at compile time".to_owned(),
            )
        };
        let integer = self.changed(change, Self::conditional).and_then(|value| {
            value
                .integer()
                .zip(self.stored(&value.ty))
                .ok_or_else(|| unknown(self))
        });
        match (integer, std::mem::replace(&mut self.obstacle, outer)) {
            (
                Err(Failure {
                    cause: Cause::Refused,
                    ..
                }),
                Some(Failure {
                    fault,
                    cause: Cause::Refused,
                }),
            ) => Err(Failure {
                fault: fault.with_note(unknown(self).fault),
                cause: Cause::Refused,
            }),
            (integer, _) => integer,
        }
    }

    pub fn count(&mut self) -> Result<usize> {
        let (at, (value, _)) = (self.cursor.at, self.integer()?);
        usize::try_from(value).map_err(|_| self.invalid(at, "this cannot be negative"))
    }

    pub fn assignment(&mut self) -> Result<Expr> {
        let left = self.conditional()?;
        let (at, symbol) = (self.cursor.at, self.peek());
        if !matches!(
            symbol,
            "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>="
        ) {
            return Ok(left);
        }
        self.advance();
        let right = self.nested(Self::clause)?;
        self.assign(symbol, left, right, at)
    }

    /// Reads an operand that is not run if `is_dead`, which matters to a constant.
    fn unless(
        &mut self,
        is_dead: bool,
        read: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        self.changed(|cursor| cursor.is_unevaluated |= is_dead, read)
    }

    fn conditional(&mut self) -> Result<Expr> {
        let condition = self.operators(1)?;
        let at = self.cursor.at;
        if !self.eat("?") {
            return Ok(condition);
        }
        let condition = self.truth(condition, at)?;
        let known = condition.constant.map(Value::is_true);
        let then = self.unless(known == Some(false), |this| {
            this.cursor.is_in_angles = false;
            this.expression()
        })?;
        self.expect(":")?;
        let otherwise = self.unless(known == Some(true), Self::assignment)?;
        self.choice(condition, [then, otherwise], at)
    }

    /// Reads binary operators that bind at least as tightly as `least`.
    fn operators(&mut self, least: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        loop {
            let at = self.cursor.at;
            let symbol = match [self.peek(), self.ahead(1)] {
                [">", _] if self.cursor.is_in_angles => return Ok(left),
                [">", ">"] => ">>",
                [symbol, _] => symbol,
            };
            let Some(level) = operator(symbol)
                .precedence()
                .filter(|&level| level >= least)
            else {
                return Ok(left);
            };
            self.cursor.at += 1 + usize::from(symbol == ">>");
            let is_dead = matches!(symbol, "||" | "&&")
                && left
                    .constant
                    .is_some_and(|it| it.is_true() == (symbol == "||"));
            let (start, mut right) = (
                self.cursor.at,
                self.unless(is_dead, |this| this.operators(level + 1))?,
            );
            // The program's own operator evaluates both sides.
            if is_dead
                && !self.cursor.is_unevaluated
                && self
                    .overloaded(symbol, &[left.clone(), right.clone()], at)?
                    .is_some()
            {
                self.cursor.at = start;
                right = self.operators(level + 1)?;
            }
            left = self.binary(symbol, left, right, at)?;
        }
    }

    pub fn unary(&mut self) -> Result<Expr> {
        let at = self.cursor.at;
        match self.peek() {
            symbol @ ("+" | "-" | "!" | "~" | "*" | "&" | "++" | "--") => {
                self.advance();
                let operand = self.nested(Self::unary)?;
                self.prefix(symbol, operand, at)
            }
            word @ ("sizeof" | "alignof" | "__alignof__") => {
                self.advance();
                let ty = self.changed(
                    |cursor| cursor.is_unevaluated = true,
                    |this| match this.type_in_parentheses()? {
                        Some(ty) => Ok(ty),
                        None => Ok(this.unary()?.ty),
                    },
                )?;
                let layout = self.layout(ty.referred(), at)?;
                Ok(Expr::size(if word == "sizeof" {
                    layout.size_bytes
                } else {
                    layout.align_bytes
                }))
            }
            "__extension__" => {
                self.advance();
                self.nested(Self::unary)
            }
            _ => match self.type_in_parentheses()? {
                Some(ty) if self.peek() == "{" => {
                    let list = self.clause()?;
                    self.listed_object(ty, list, at)
                        .and_then(|object| self.postfix(object))
                }
                Some(ty) => self
                    .nested(Self::unary)
                    .and_then(|value| self.explicit_cast(value, &ty, false, at)),
                None => self.postfix_expression(),
            },
        }
    }

    pub fn postfix_expression(&mut self) -> Result<Expr> {
        self.primary().and_then(|value| self.postfix(value))
    }

    fn type_in_parentheses(&mut self) -> Result<Option<Type>> {
        let before = self.cursor.at;
        let ty = if self.eat("(") {
            self.changed(|cursor| cursor.is_in_angles = false, Self::try_type)?
        } else {
            None
        };
        if ty.is_none() || !self.eat(")") {
            self.cursor.at = before;
            return Ok(None);
        }
        Ok(ty)
    }

    fn postfix(&mut self, mut value: Expr) -> Result<Expr> {
        loop {
            let at = self.cursor.at;
            value = match self.peek() {
                "[" => {
                    let index = self.bracketed(["[", "]"], Self::expression)?;
                    self.subscript(value, index, at)?
                }
                "(" => {
                    let operands: Vec<_> = [value]
                        .into_iter()
                        .chain(self.listed(["(", ")"], Self::clause)?)
                        .collect();
                    let Some(function) = self.overloaded("()", &operands, at)? else {
                        return Err(self.invalid(
                            at,
                            format!("a `{}` cannot be called so", self.describe(&operands[0].ty)),
                        ));
                    };
                    self.invoke(function, operands, at)?
                }
                "." => {
                    self.advance();
                    self.member(value)?
                }
                "->" => {
                    let object = self.pointee(value, at)?;
                    self.advance();
                    self.member(object)?
                }
                symbol @ ("++" | "--") => {
                    self.advance();
                    self.step_after(symbol, value, at)?
                }
                _ => return Ok(value),
            };
        }
    }

    /// The object in front of a `->`.
    fn pointee(&mut self, value: Expr, at: At) -> Result<Expr> {
        match self.overloaded("->", std::slice::from_ref(&value), at)? {
            Some(function) => self
                .invoke(function, vec![value], at)
                .and_then(|it| self.nested(|this| this.pointee(it, at))),
            None => self.dereference(value, at),
        }
    }

    fn member(&mut self, object: Expr) -> Result<Expr> {
        let at = self.cursor.at;
        if matches!(object.form, Form::State) {
            let name = self.unqualified_name()?;
            return self.rust_value(format!("{}.{name}", object.text), at);
        }
        if !matches!(object.ty.kind, Kind::Class(_)) {
            return Err(self.invalid(
                at,
                format!("a `{}` has no members", self.describe(&object.ty)),
            ));
        }
        if self.peek() == "~"
            || (self.peek() == "operator" && self.tokens.kind(at + 1) == crate::token::Kind::Word)
        {
            return Err(self.refuse(
                at,
                "calling a destructor or a conversion function by its name",
            ));
        }
        let scope = self.scope_of(&object.ty, at)?;
        let named = self.name_in(Some(scope))?;
        match self.declared(&named)? {
            Found::Field(_) => self.field_of(object, named.name, at),
            Found::Value(value) => Ok(value.after(object)),
            _ => self.named_call(named, Some(object)),
        }
    }
}
