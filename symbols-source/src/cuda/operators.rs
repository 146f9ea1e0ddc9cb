//! What each operator gives. C's arithmetic is C++'s, so a built-in one keeps its text.

use super::code::{Expr, Form, grouped, is_order_seen, may_have_effect};
use super::conversions::Custom;
use super::failure::{Failure, Result};
use super::tokens::At;
use super::translator::Translator;
use super::types::{Kind, Number, Type};
use crate::names::{Name, n};
use crate::syntax::Value;

/// The name of a unary or a binary operator. Any other text has the empty name.
pub fn operator(symbol: &str) -> Name {
    match symbol.as_bytes() {
        b"||" => n::OR,
        b"&&" => n::AND,
        b"==" => n::EQ,
        b"!=" => n::NE,
        b"<=" => n::LE,
        b">=" => n::GE,
        b"<<" => n::SHL,
        b">>" => n::SHR,
        &[character] => Name::punctuator(character),
        _ => n::EMPTY,
    }
}

/// Tries the program's own operators, and returns from the function if one is chosen.
macro_rules! overloaded {
    ($this:ident, $symbol:expr, $at:expr, $($operand:ident),*) => {
        let operands = [$($operand),*];
        if let Some(function) = $this.overloaded($symbol, &operands, $at)? {
            return $this.invoke(function, operands.into(), $at);
        }
        let [$($operand),*] = operands;
    };
}

impl<'a> Translator<'a> {
    fn no_operator(&self, symbol: &str, operands: &[&Expr], at: At) -> Failure {
        let types: Vec<_> = operands.iter().map(|it| self.describe_value(it)).collect();
        self.invalid(
            at,
            format!(
                "there is no operator `{symbol}` for `{}`",
                types.join("` and `")
            ),
        )
    }

    pub fn binary(&mut self, symbol: &'a str, left: Expr, right: Expr, at: At) -> Result<Expr> {
        overloaded!(self, symbol, at, left, right);
        if symbol == "," {
            let (constant, first) = (left.constant.and(right.constant), left.into_value());
            let form = if right.is_lvalue {
                Form::After(grouped(first.clone()), Box::new(right.clone()))
            } else {
                Form::Plain
            };
            let (ty, is_lvalue) = (right.ty.clone(), right.is_lvalue);
            return Ok(Expr {
                ty,
                text: first + ", " + &self.read(right, at)?,
                is_lvalue,
                constant,
                form,
                entity: None,
            });
        }
        let name = operator(symbol);
        let (left, right) = match name {
            n::AND | n::OR => (self.truth(left, at)?, self.truth(right, at)?),
            _ => (self.scalar(left, at)?, self.scalar(right, at)?),
        };
        if matches!(name, n::AND | n::OR)
            && left
                .constant
                .is_some_and(|it| it.is_true() == (name == n::OR))
        {
            return Ok(Expr::truth(name == n::OR));
        }
        let ty = self
            .result_type(name, &left, &right, at)?
            .ok_or_else(|| self.no_operator(symbol, &[&left, &right], at))?;
        let constant = left
            .constant
            .zip(right.constant)
            .and_then(|(a, b)| a.binary(name, b)?.convert(ty.number()?.scalar()));
        let (left, right) = (self.read(left, at)?, self.read(right, at)?);
        Ok(Expr::folded(ty, constant, || {
            left + " " + symbol + " " + &right
        }))
    }

    fn result_type(
        &mut self,
        name: Name,
        left: &Expr,
        right: &Expr,
        at: At,
    ) -> Result<Option<Type>> {
        let (a, b) = (left.ty.decayed(), right.ty.decayed());
        let is_address = |value: &Expr| value.ty.target().is_some() || value.is_null();
        let is_integer = |number: Option<Number>| number.is_some_and(Number::is_integer);
        let numbers = (self.arithmetic(&a), self.arithmetic(&b));
        Ok(match (name, numbers) {
            (n::AND | n::OR, _) => Some(Number::Bool.into()),
            _ if name.is_comparison() => {
                let is_alike = numbers.0.and(numbers.1).is_some()
                    || (is_address(left) && is_address(right))
                    || (a == b && self.stored(&a).is_some());
                is_alike.then(|| Number::Bool.into())
            }
            (n::PLUS | n::MINUS | n::STAR | n::SLASH, (Some(a), Some(b))) => {
                Some(a.balanced(b).into())
            }
            (n::SHL | n::SHR, (Some(a), b)) => {
                (a.is_integer() && is_integer(b)).then(|| a.promoted().into())
            }
            (_, (Some(a), Some(b))) => {
                (a.is_integer() && b.is_integer()).then(|| a.balanced(b).into())
            }
            (n::PLUS, (index, None)) if is_integer(index) => self.steps(&b, at)?.then_some(b),
            (n::PLUS | n::MINUS, (None, index)) if is_integer(index) => {
                self.steps(&a, at)?.then_some(a)
            }
            (n::MINUS, (None, None)) => {
                (self.steps(&a, at)? && self.steps(&b, at)?).then(|| Number::Long.into())
            }
            _ => None,
        })
    }

    /// Whether it is a pointer that can be added to.
    fn steps(&mut self, ty: &Type, at: At) -> Result<bool> {
        match ty.target() {
            // The rows of one of Rust's ragged tables have no size.
            Some(Type {
                kind: Kind::Array(_, None),
                ..
            }) => Ok(true),
            target => Ok(target
                .map(|target| self.layout(target, at))
                .transpose()?
                .is_some()),
        }
    }

    pub fn prefix(&mut self, symbol: &'a str, operand: Expr, at: At) -> Result<Expr> {
        if symbol == "&"
            && operand
                .ty
                .class()
                .is_some_and(|class| self.open(class, at).is_err())
        {
            return Ok(Expr::rvalue(
                operand.ty.pointer(),
                self.address(operand, at)?,
            ));
        }
        overloaded!(self, symbol, at, operand);
        let operand = match symbol {
            "&" if operand.is_lvalue => {
                return Ok(Expr::rvalue(
                    operand.ty.pointer(),
                    self.address(operand, at)?,
                ));
            }
            "&" => {
                return Err(self.refuse(
                    at,
                    "the address of a temporary, a constant or a built-in variable",
                ));
            }
            "*" => {
                return self
                    .scalar(operand, at)
                    .and_then(|it| self.dereference(it, at));
            }
            "++" | "--" => {
                return self.update(
                    operand,
                    symbol.to_owned(),
                    String::new(),
                    &symbol[..1],
                    Some(Value::int(1)),
                    at,
                );
            }
            "!" => self.truth(operand, at)?,
            _ => self.scalar(operand, at)?,
        };
        let ty = match self.arithmetic(&operand.ty) {
            _ if symbol == "!" => Number::Bool,
            Some(number) if symbol != "~" || number.is_integer() => number.promoted(),
            _ => return Err(self.no_operator(symbol, &[&operand], at)),
        };
        let constant = operand
            .constant
            .and_then(|it| it.unary(operator(symbol))?.convert(ty.scalar()));
        let text = operand.into_value();
        Ok(Expr::folded(ty, constant, || {
            format!(
                "{symbol}{}{text}",
                if text.starts_with(symbol) { " " } else { "" }
            )
        }))
    }

    pub fn dereference(&mut self, pointer: Expr, at: At) -> Result<Expr> {
        let target = pointer
            .ty
            .target()
            .cloned()
            .ok_or_else(|| self.no_operator("*", &[&pointer], at))?;
        Ok(Expr::lvalue(
            target,
            format!("(*{})", self.read(pointer, at)?),
        ))
    }

    pub fn subscript(&mut self, base: Expr, index: Expr, at: At) -> Result<Expr> {
        overloaded!(self, "[]", at, base, index);
        let (base, index) = (self.scalar(base, at)?, self.scalar(index, at)?);
        let pointer = self.result_type(n::PLUS, &base, &index, at)?;
        let element = pointer
            .as_ref()
            .and_then(Type::target)
            .ok_or_else(|| self.no_operator("[]", &[&base, &index], at))?;
        let (base, index) = (self.read(base, at)?, self.read(index, at)?);
        Ok(Expr::lvalue(
            element.clone(),
            if base.starts_with('-') {
                grouped(base)
            } else {
                base
            } + "["
                + &index
                + "]",
        ))
    }

    pub fn step_after(&mut self, symbol: &'a str, operand: Expr, at: At) -> Result<Expr> {
        let _tag = Expr::known(Number::Int, Value::int(0));
        overloaded!(self, symbol, at, operand, _tag);
        let before = operand.constant;
        let updated = self.update(
            operand,
            String::new(),
            symbol.to_owned(),
            &symbol[..1],
            Some(Value::int(1)),
            at,
        )?;
        Ok(Expr::folded(
            updated.ty.bare(),
            updated.constant.and(before),
            || updated.text,
        ))
    }

    pub fn assign(&mut self, symbol: &'a str, left: Expr, right: Expr, at: At) -> Result<Expr> {
        let class = left.ty.class().filter(|_| symbol == "=");
        let body = class.map(|class| self.body(class, at)).transpose()?;
        let operands = [left, right];
        let own = match class {
            Some(class) => self.own_copier(class, symbol, &operands, at)?,
            None => self.overloaded(symbol, &operands, at)?,
        };
        if let Some(function) = own {
            return self.invoke(function, operands.into(), at);
        }
        let [left, right] = operands;
        let right = match (symbol, class) {
            (_, Some(class)) if body.is_some_and(|body| body.has_inner_copying) => {
                return Err(self.implicit_copy(class, at));
            }
            (_, Some(_)) if right.ty.class() == class => right,
            ("=", _) => self.convert(right, &left.ty.bare(), Custom::Implicit, at)?,
            _ => {
                let right = self.scalar(right, at)?;
                let ty =
                    self.result_type(operator(&symbol[..symbol.len() - 1]), &left, &right, at)?;
                ty.filter(|_| !left.ty.is_custom())
                    .ok_or_else(|| self.no_operator(symbol, &[&left, &right], at))?;
                let saturates = right
                    .ty
                    .number()
                    .zip(left.ty.number())
                    .is_some_and(|(from, to)| self.saturates(from, to));
                if saturates && left.is_lvalue && !matches!(left.form, Form::Cell(_)) {
                    return self.assign_in_two_steps(&symbol[..symbol.len() - 1], left, right, at);
                }
                right
            }
        };
        let constant = right.constant;
        let mut right = self.read(right, at)?;
        // The right side comes first. Compilers for C only keep to that for numbers, pointers and vectors.
        let first = match class.is_some_and(|it| !self.classes[it].is_vector)
            && is_order_seen(&left.text, &right)
        {
            true => Some(self.hoist(&mut right, &left.ty, at)?),
            false => None,
        };
        let (after, operator) = (format!(" {symbol} {right}"), &symbol[..symbol.len() - 1]);
        let updated = self.update(left, String::new(), after, operator, constant, at)?;
        Ok(updated.preceded_by(first))
    }

    /// Writes `a += b` as `a = a + b`, with each side evaluated once and the right one first.
    fn assign_in_two_steps(
        &mut self,
        symbol: &'a str,
        mut left: Expr,
        right: Expr,
        at: At,
    ) -> Result<Expr> {
        let (ty, mut operand, mut first) = (right.ty.bare(), self.read(right, at)?, Vec::new());
        if may_have_effect(&left.text) || may_have_effect(&operand) {
            first.push(self.hoist(&mut operand, &ty, at)?);
        }
        if may_have_effect(&left.text) {
            let (ty, mut address) = (left.ty.clone(), self.address(left, at)?);
            first.push(self.hoist(&mut address, &ty.pointer(), at)?);
            left = Expr::lvalue(ty, format!("(*{address})"));
        }
        let value = self.binary(symbol, left.clone(), Expr::rvalue(ty, grouped(operand)), at)?;
        Ok(self
            .assign("=", left, value, at)?
            .preceded_by((!first.is_empty()).then(|| first.join(", "))))
    }

    /// Changes `target` by the text around it, which applies the operator `symbol` to it and to `operand`.
    fn update(
        &mut self,
        target: Expr,
        before: String,
        after: String,
        symbol: &str,
        operand: Option<Value>,
        at: At,
    ) -> Result<Expr> {
        if !target.is_lvalue || target.ty.is_const || target.ty.is_array() {
            return Err(self.invalid(
                at,
                format!("this `{}` cannot be changed", self.describe(&target.ty)),
            ));
        }
        if !symbol.is_empty() && target.ty.number().is_none() && !self.steps(&target.ty, at)? {
            return Err(self.no_operator(&format!("{symbol}{symbol}"), &[&target], at));
        }
        if let Form::Cell(cell) = target.form {
            let value = if symbol.is_empty() {
                operand
            } else {
                target
                    .constant
                    .zip(operand)
                    .and_then(|(a, b)| a.binary(operator(symbol), b))
            };
            let number =
                value.and_then(|value| Some(Expr::known(Number::of(value.scalar())?, value)));
            let constant =
                number.and_then(|it| self.converted_number(it, &target.ty.bare()).constant);
            if !self.cursor.is_unevaluated {
                self.cells[cell] = constant;
            }
            return Ok(Expr { constant, ..target });
        }
        let (ty, target) = (target.ty.clone(), Box::new(target));
        let text = format!("{before}{}{after}", self.place((*target).clone(), at)?);
        Ok(Expr::lvalue(ty, text).with(Form::Updated {
            target,
            before,
            after,
        }))
    }

    pub fn choice(
        &mut self,
        condition: Expr,
        [then, otherwise]: [Expr; 2],
        at: At,
    ) -> Result<Expr> {
        let known = condition.constant.map(Value::is_true);
        let is_lvalue =
            then.is_lvalue && otherwise.is_lvalue && then.ty.bare() == otherwise.ty.bare();
        let ty = if is_lvalue {
            then.ty.and(otherwise.ty.is_const, otherwise.ty.is_volatile)
        } else {
            self.common_type(&then, &otherwise, at)?
        };
        let mut branch = |value: Expr, is_dead: bool| match ty.kind {
            _ if is_lvalue || is_dead || ty.kind == Kind::Void => Ok(value),
            _ => self.convert(value, &ty, Custom::Implicit, at),
        };
        let branches = [
            branch(then, known == Some(false))?,
            branch(otherwise, known == Some(true))?,
        ];
        if let Some(is_true) = known {
            let [then, otherwise] = branches;
            let chosen = if is_true { then } else { otherwise };
            return Ok(Expr {
                ty,
                text: grouped(chosen.text),
                ..chosen
            });
        }
        let (condition, kept) = (
            condition.text,
            is_lvalue.then(|| Box::new(branches.clone())),
        );
        let [then, otherwise] = branches;
        let is_assignment =
            matches!(otherwise.form, Form::Updated { .. }) || otherwise.text.contains("= ");
        let (then, otherwise) = (self.read(then, at)?, self.read(otherwise, at)?);
        // C does not let an assignment follow the `:`.
        let text = format!(
            "{condition} ? {then} : {}",
            if is_assignment {
                grouped(otherwise)
            } else {
                otherwise
            }
        );
        Ok(Expr {
            is_lvalue,
            ..Expr::rvalue(ty, text)
        }
        .with(kept.map_or(Form::Plain, |it| Form::Choice(condition, it))))
    }

    fn common_type(&mut self, then: &Expr, otherwise: &Expr, at: At) -> Result<Type> {
        let (a, b) = (then.ty.decayed(), otherwise.ty.decayed());
        if a == b {
            return Ok(a);
        }
        if let Some((a, b)) = self.arithmetic(&a).zip(self.arithmetic(&b)) {
            return Ok(a.balanced(b).into());
        }
        match (
            self.route(then, &b, Custom::Implicit, at)?,
            self.route(otherwise, &a, Custom::Implicit, at)?,
        ) {
            (Some(_), None) => Ok(b),
            (None, Some(_)) => Ok(a),
            // The built-in operator takes whatever converts to numbers.
            (None, None) if a.class().or(b.class()).is_some() => {
                let number = |this: &mut Self, value: &Expr| {
                    this.changed(
                        |it| it.is_unevaluated = true,
                        |this| this.scalar(value.clone(), at),
                    )
                };
                let (left, right) = (number(self, then)?.ty, number(self, otherwise)?.ty);
                let numbers = self.arithmetic(&left).zip(self.arithmetic(&right));
                numbers
                    .map(|(a, b)| a.balanced(b).into())
                    .ok_or_else(|| self.no_operator("?:", &[then, otherwise], at))
            }
            _ => Err(self.no_operator("?:", &[then, otherwise], at)),
        }
    }
}
