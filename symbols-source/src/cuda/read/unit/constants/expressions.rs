//! The interpreter's expressions.

use std::rc::Rc;

use super::data::{self, Address, Datum, Step};
use super::interpreter::Interpreter;
use crate::cuda::failure::Result;
use crate::cuda::tree::{self, Expr, ExprKind, MemberRole};
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::{Name, n};

impl Interpreter<'_, '_> {
    pub fn number(&mut self, expr: &Expr) -> Result<Value> {
        let datum = self.value(expr)?;
        self.as_number(&datum)
    }

    pub fn truth(&mut self, expr: &Expr) -> Result<bool> {
        match self.value(expr)? {
            Datum::Address(_) => Ok(true),
            datum => Ok(self.as_number(&datum)?.is_true()),
        }
    }

    pub fn as_number(&self, datum: &Datum) -> Result<Value> {
        match datum {
            Datum::Number(value) => Ok(*value),
            Datum::Zero => Ok(Value::int(0)),
            _ => Err(self.not_constant()),
        }
    }

    pub fn converted(&self, datum: Datum, ty: &tree::Type) -> Result<Datum> {
        Ok(match (&datum, &ty.kind) {
            (_, tree::Kind::Void) => Datum::Zero,
            (Datum::Address(_), tree::Kind::Bool) => {
                Datum::Number(Value::Integer(1, Scalar::UChar))
            }
            (_, tree::Kind::Bool) => Datum::Number(Value::Integer(
                self.as_number(&datum)?.is_true().into(),
                Scalar::UChar,
            )),
            (_, tree::Kind::Scalar(scalar)) => {
                Datum::Number(self.known(self.as_number(&datum)?.convert(*scalar))?)
            }
            (Datum::Number(value), _) if !value.is_true() => Datum::Zero,
            (Datum::Number(_) | Datum::Unknown, _) => return Err(self.not_constant()),
            _ => datum,
        })
    }

    /// What an object of this type holds, if the expression initialises it.
    pub fn initial(&mut self, expr: &Expr, ty: &tree::Type) -> Result<Datum> {
        match &expr.kind {
            ExprKind::Braces(designator) => self.braces(expr, designator.as_deref(), ty),
            ExprKind::Text(bytes) if ty.is_array() => {
                let byte = |&byte: &u8| Datum::Number(Value::int(byte.into()));
                Ok(Datum::Parts(Rc::new(bytes.iter().map(byte).collect())))
            }
            _ if ty.is_array() => {
                let place = self.place(expr)?;
                self.load(&place)
            }
            _ => {
                let datum = self.value(expr)?;
                self.converted(datum, ty)
            }
        }
    }

    fn braces(&mut self, list: &Expr, designator: Option<&str>, ty: &tree::Type) -> Result<Datum> {
        let mut whole = Datum::Zero;
        for (position, item) in list.operands.iter().enumerate() {
            let program = &self.unit.program;
            let mut path = match designator {
                Some(name) => self.known(data::path_to_member(program, ty, name))?,
                None if data::is_union(program, ty) => vec![Step::Alternative(0)],
                None => vec![Step::Member(0)],
            };
            let last = path.len() - 1;
            if let Step::Member(first) = path[last] {
                path[last] = Step::Member(first + position);
            }
            let mut own = ty.clone();
            for step in &path {
                own = self.known(data::part_type(program, &own, step.position()))?;
            }
            if let ExprKind::Repeated([first, last]) = item.kind {
                let datum = self.initial(&item.operands[0], &own)?;
                for index in first..=last {
                    *self.known(whole.part_mut(&[Step::Element(index)]))? = datum.clone();
                }
                continue;
            }
            let datum = self.initial(item, &own)?;
            *self.known(whole.part_mut(&path))? = datum;
        }
        Ok(whole)
    }

    /// Where an lvalue is. Any other value gets a cell of its own.
    fn place(&mut self, expr: &Expr) -> Result<Address> {
        match &expr.kind {
            ExprKind::Variable(variable) => Ok(self.variable(variable)),
            ExprKind::Prefix(n::STAR) => self.address(&expr.operands[0]),
            ExprKind::Index => match self.binary(n::PLUS, &expr.operands[0], &expr.operands[1])? {
                Datum::Address(address) => Ok(address),
                _ => Err(self.not_constant()),
            },
            ExprKind::Member(name) => {
                let whole = &expr.operands[0];
                let mut address = self.place(whole)?;
                let steps = data::path_to_member(&self.unit.program, &whole.ty, name);
                address.path.extend(self.known(steps)?);
                Ok(address)
            }
            ExprKind::Text(_) => {
                let datum = self.initial(expr, &expr.ty)?;
                Ok(self.new_cell(datum, Some(expr.clone())))
            }
            ExprKind::Literal => {
                let datum = self.initial(&expr.operands[0], &expr.ty)?;
                Ok(self.new_cell(datum, None))
            }
            _ if expr.ty.is_array() => Err(self.not_constant()),
            _ => {
                let datum = self.value(expr)?;
                Ok(self.new_cell(datum, None))
            }
        }
    }

    fn address(&mut self, pointer: &Expr) -> Result<Address> {
        match self.value(pointer)? {
            Datum::Address(address) => Ok(address),
            _ => Err(self.not_constant()),
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Datum> {
        self.unit.budget.spend(1);
        let operands = &expr.operands[..];
        let datum = match &expr.kind {
            ExprKind::Constant(value) => return Ok(Datum::Number(*value)),
            ExprKind::Variable(_)
            | ExprKind::Prefix(n::STAR)
            | ExprKind::Index
            | ExprKind::Member(_)
            | ExprKind::Text(_)
            | ExprKind::Literal => {
                let mut place = self.place(expr)?;
                if expr.ty.is_array() {
                    place.path.push(Step::Element(0));
                    return Ok(Datum::Address(place));
                }
                self.load(&place)?
            }
            ExprKind::Prefix(n::AMP) => Datum::Address(self.place(&operands[0])?),
            _ if expr.is_update() => self.update(expr)?,
            ExprKind::Prefix(n::BANG) => {
                Datum::Number(Value::int((!self.truth(&operands[0])?).into()))
            }
            ExprKind::Prefix(operator) => {
                let operand = self.number(&operands[0])?;
                Datum::Number(self.known(operand.unary(*operator))?)
            }
            ExprKind::Binary(operator) => self.binary(*operator, &operands[0], &operands[1])?,
            ExprKind::Conditional => {
                let is_true = self.truth(&operands[0])?;
                self.value(&operands[if is_true { 1 } else { 2 }])?
            }
            ExprKind::Cast if self.reinterprets(expr) => return Err(self.not_constant()),
            ExprKind::Cast | ExprKind::Saturate => self.value(&operands[0])?,
            ExprKind::Vector | ExprKind::Braces(None) => self.braces(expr, None, &expr.ty)?,
            ExprKind::Statements(inline) => {
                let address = operands.first().map(|it| self.value(it)).transpose()?;
                self.inline(inline, address.unwrap_or_default())?
            }
            ExprKind::Call(function) => {
                let arguments = operands.iter().map(|operand| self.value(operand));
                let arguments = arguments.collect::<Result<_>>()?;
                self.call(*function, arguments)?
            }
            ExprKind::Native(name) => {
                let arguments = operands.iter().map(|operand| self.number(operand));
                let arguments = arguments.collect::<Result<Vec<_>>>()?;
                Datum::Number(self.native(name, &arguments)?)
            }
            _ => return Err(self.not_constant()),
        };
        self.converted(datum, &expr.ty)
    }

    /// Whether a cast would let memory be read as another type. A cast to an empty base reads nothing.
    fn reinterprets(&self, cast: &Expr) -> bool {
        let (Some(to), Some(from)) = (cast.ty.target(), cast.operands[0].ty.target()) else {
            return false;
        };
        let is_empty = |record| {
            let own: &tree::Record = &self.unit.program.records[record];
            own.members()
                .iter()
                .all(|member| member.role == MemberRole::Padding)
        };
        to.kind != from.kind && !matches!(to.kind, tree::Kind::Record(record) if is_empty(record))
    }

    fn binary(&mut self, operator: Name, left: &Expr, right: &Expr) -> Result<Datum> {
        if matches!(operator, n::AND | n::OR) {
            let mut is_true = self.truth(left)?;
            if is_true == (operator == n::AND) {
                is_true = self.truth(right)?;
            }
            return Ok(Datum::Number(Value::int(is_true.into())));
        }
        let left = self.value(left)?;
        let right = self.value(right)?;
        if operator == n::COMMA {
            return Ok(right);
        }
        self.known(combined(operator, left, right))
    }

    /// An assignment, or `++` or `--`.
    fn update(&mut self, expr: &Expr) -> Result<Datum> {
        let one = Datum::Number(Value::int(1));
        let (operator, operand) = match expr.kind {
            ExprKind::Assign(operator) => (operator, self.value(&expr.operands[1])?),
            ExprKind::Prefix(n::INCREMENT) | ExprKind::Postfix(n::INCREMENT) => {
                (Some(n::PLUS), one)
            }
            _ => (Some(n::MINUS), one),
        };
        let place = self.place(&expr.operands[0])?;
        let mut old = Datum::Zero;
        let mut new = operand;
        if let Some(operator) = operator {
            old = self.load(&place)?;
            old = self.converted(old, &expr.ty)?;
            new = self.known(combined(operator, old.clone(), new))?;
        }
        new = self.converted(new, &expr.ty)?;
        self.store(&place, new.clone())?;
        Ok(if matches!(expr.kind, ExprKind::Postfix(_)) {
            old
        } else {
            new
        })
    }
}

/// Applies an operator of arithmetic or a comparison to numbers or addresses.
fn combined(operator: Name, left: Datum, right: Datum) -> Option<Datum> {
    let index = |address: &Address| match address.path.last() {
        Some(&Step::Element(index)) => Some(Value::Integer(index as i128, Scalar::Long)),
        _ => None,
    };
    let truth = |are_equal: bool| {
        let holds = are_equal == (operator == n::EQ);
        Some(Datum::Number(Value::int(holds.into())))
    };
    match (left, operator, right) {
        (Datum::Number(a), _, Datum::Number(b)) => a.binary(operator, b).map(Datum::Number),
        (Datum::Address(mut address), n::PLUS | n::MINUS, Datum::Number(count))
        | (Datum::Number(count), n::PLUS, Datum::Address(mut address)) => {
            let Value::Integer(moved, _) =
                index(&address)?.binary(operator, count.convert(Scalar::Long)?)?
            else {
                return None;
            };
            *address.path.last_mut()? = Step::Element(moved.try_into().ok()?);
            Some(Datum::Address(address))
        }
        (Datum::Address(a), n::EQ | n::NE, Datum::Address(b)) => truth(a == b),
        (Datum::Address(a), _, Datum::Address(b))
            if a.cell == b.cell && a.path.len() == b.path.len() =>
        {
            index(&a)?.binary(operator, index(&b)?).map(Datum::Number)
        }
        // The other is a null pointer.
        (Datum::Address(_), n::EQ | n::NE, _) | (_, n::EQ | n::NE, Datum::Address(_)) => {
            truth(false)
        }
        (Datum::Zero, n::EQ | n::NE, _) | (_, n::EQ | n::NE, Datum::Zero) => truth(true),
        _ => None,
    }
}
