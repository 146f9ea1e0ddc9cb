//! Constant expressions (C99 6.6), as far as the host can be sure of them.
//!
//! Whatever is not understood, or is undefined or up to the implementation, has no value here. It is never guessed.
//!
//! The arena has each expression after its operands, so the nodes are evaluated in its order, without recursion.

use crate::layout::Scalar;
use crate::syntax::{
    Address, Expr, ExprId, ExprKind, Length, Module, Run, Target, TypeId, TypeKind, Types, Value,
};
use crate::text::literal;
use crate::text::names::{Name, n};
use crate::text::token::Kind;

#[derive(Clone)]
pub enum Constant {
    Number(Value),
    Vector(Vec<Value>),
    /// A pointer.
    Address(Address),
}

/// What a node comes to.
#[derive(Clone)]
enum Node {
    Value(Constant),
    /// An lvalue.
    Place(Address),
}

impl Constant {
    pub fn number(self) -> Option<Value> {
        if let Self::Number(value) = self {
            Some(value)
        } else {
            None
        }
    }

    /// Converts the constant as a cast or an assignment does.
    fn convert(self, types: &Types, to: TypeId) -> Option<Self> {
        Some(match (self, types.kind(to)) {
            (Self::Number(value), TypeKind::Scalar(scalar)) => Self::Number(value.convert(scalar)?),
            (Self::Number(value), TypeKind::Bool) => {
                Self::Number(Value::Integer(value.is_true().into(), Scalar::UChar))
            }
            (Self::Number(value), TypeKind::Vector(scalar, lanes)) => {
                Self::Vector(vec![lane(value, scalar)?; lanes.into()])
            }
            (Self::Vector(values), TypeKind::Vector(scalar, lanes)) => {
                let is_same = values.len() == usize::from(lanes)
                    && (scalar == Scalar::Half || values[0].scalar() == scalar);
                if !is_same {
                    return None;
                }
                Self::Vector(values)
            }
            (Self::Number(Value::Integer(value, _)), TypeKind::Pointer(_)) => {
                Self::Address(Address {
                    target: Target::Null,
                    offset_bytes: value as i64,
                })
            }
            (Self::Address(address), TypeKind::Pointer(_)) => Self::Address(address),
            (Self::Address(address), TypeKind::Bool) => {
                let is_set = address.target != Target::Null || address.offset_bytes != 0;
                Self::Number(Value::Integer(is_set.into(), Scalar::UChar))
            }
            (Self::Address(address), TypeKind::Scalar(scalar))
                if address.target == Target::Null =>
            {
                let number = Value::Integer(address.offset_bytes.into(), Scalar::Long);
                Self::Number(number.convert(scalar)?)
            }
            _ => return None,
        })
    }
}

/// A `half` lane is kept exact, and is rounded when it is stored.
fn lane(value: Value, scalar: Scalar) -> Option<Value> {
    value.convert(if scalar == Scalar::Half {
        Scalar::Double
    } else {
        scalar
    })
}

struct Evaluator<'a> {
    module: &'a Module,
    /// The index of the expression's first node.
    first: usize,
    /// What each node from `first` on comes to, if it is constant.
    nodes: Vec<Option<Node>>,
}

impl Evaluator<'_> {
    fn node(&self, id: ExprId) -> Option<Node> {
        self.nodes.get(id.index().checked_sub(self.first)?)?.clone()
    }

    fn place(&self, id: ExprId) -> Option<Address> {
        if let Node::Place(address) = self.node(id)? {
            Some(address)
        } else {
            None
        }
    }

    fn value(&self, id: ExprId) -> Option<Constant> {
        let module = self.module;
        match (self.node(id)?, module[module.inner(id)].kind) {
            (Node::Value(constant), _) => Some(constant),
            (Node::Place(address), _) if module.types.is_array(module[id].ty) => {
                Some(Constant::Address(address))
            }
            (_, ExprKind::Variable(variable, _)) => {
                let variable = &module.variables[variable];
                variable
                    .value
                    .map(Constant::Number)
                    .or(variable.address.map(Constant::Address))
            }
            _ => None,
        }
    }

    fn number(&self, id: ExprId) -> Option<Value> {
        self.value(id)?.number()
    }

    /// The value as a condition takes it.
    fn truth(&self, id: ExprId) -> Option<Value> {
        self.value(id)?
            .convert(&self.module.types, Types::BOOL)?
            .number()
    }

    fn address(&self, id: ExprId) -> Option<Address> {
        if let Constant::Address(address) = self.value(id)? {
            Some(address)
        } else {
            None
        }
    }

    /// `pointer + sign * count`.
    fn sum(&self, pointer: ExprId, count: ExprId, sign: i128) -> Option<Address> {
        let types = &self.module.types;
        let Value::Integer(count, _) = self.number(count)? else {
            return None;
        };
        let target = types.target(self.module[pointer].ty)?;
        let stride_bytes = if types.kind(target) == TypeKind::Void {
            1
        } else {
            types.size_bytes(target)?
        };
        self.address(pointer)?.offset(sign * count, stride_bytes)
    }

    fn binary(&self, operator: Name, a: ExprId, b: ExprId) -> Option<Constant> {
        Some(match (operator, self.value(a)?, self.value(b)?) {
            (_, Constant::Number(a), Constant::Number(b)) => {
                Constant::Number(a.binary(operator, b)?)
            }
            (n::PLUS, Constant::Address(_), _) => Constant::Address(self.sum(a, b, 1)?),
            (n::PLUS, _, Constant::Address(_)) => Constant::Address(self.sum(b, a, 1)?),
            (n::MINUS, Constant::Address(_), Constant::Number(_)) => {
                Constant::Address(self.sum(a, b, -1)?)
            }
            (n::MINUS, Constant::Address(end), Constant::Address(start))
                if end.target == start.target =>
            {
                let types = &self.module.types;
                let stride_bytes = types.size_bytes(types.target(self.module[a].ty)?)?;
                let count = end
                    .offset_bytes
                    .checked_sub(start.offset_bytes)?
                    .checked_div(stride_bytes as i64)?;
                Constant::Number(Value::Integer(count.into(), types.difference()))
            }
            (_, Constant::Address(a), Constant::Address(b))
                if a.target == b.target && operator.is_comparison() =>
            {
                let [a, b] =
                    [a, b].map(|address| Value::Integer(address.offset_bytes.into(), Scalar::Long));
                Constant::Number(a.binary(operator, b)?)
            }
            (n::AND | n::OR, ..) => {
                Constant::Number(self.truth(a)?.binary(operator, self.truth(b)?)?)
            }
            // Pointers to different objects compare for certain only if one is null.
            (n::EQ | n::NE, ..) => {
                let a = self.truth(a)?;
                let b = self.truth(b)?;
                if a.is_true() && b.is_true() {
                    return None;
                }
                Constant::Number(a.binary(operator, b)?)
            }
            _ => return None,
        })
    }

    fn member(&self, base: ExprId, name: Name, is_arrow: bool) -> Option<Address> {
        let types = &self.module.types;
        let ty = self.module[base].ty;
        let (address, ty) = if is_arrow {
            (self.address(base)?, types.target(ty)?)
        } else {
            (self.place(base)?, ty)
        };
        let record = types.record(ty)?;
        if types.records[record].layout.is_none()
            || !types.records[record].indices.contains_key(&name)
        {
            return None;
        }
        address.offset(1, types.offset_bytes(record, name))
    }

    fn vector(&self, parts: &[ExprId], ty: TypeId) -> Option<Constant> {
        let TypeKind::Vector(scalar, _) = self.module.types.kind(ty) else {
            return None;
        };
        if let &[only] = parts {
            return self.converted(only, ty);
        }
        let mut values = Vec::new();
        for &part in parts {
            match (
                self.value(part)?,
                self.module.types.kind(self.module[part].ty),
            ) {
                (Constant::Vector(lanes), TypeKind::Vector(of_part, _)) if of_part == scalar => {
                    values.extend(lanes)
                }
                (constant, _) => values.push(lane(constant.number()?, scalar)?),
            }
        }
        Constant::Vector(values).convert(&self.module.types, ty)
    }

    fn converted(&self, id: ExprId, to: TypeId) -> Option<Constant> {
        let types = &self.module.types;
        let from = self.module[id].ty;
        match (types.kind(from), types.kind(to)) {
            // Whether `true` fills the lanes with 1 or with -1 depends on how it is written, and on the driver.
            (TypeKind::Bool, TypeKind::Vector(..)) => None,
            (TypeKind::Vector(..), TypeKind::Vector(..)) if types.bare(from) != types.bare(to) => {
                None
            }
            _ => self.value(id)?.convert(types, to),
        }
    }

    /// What a node comes to, once its operands have been evaluated.
    fn evaluate(&self, id: ExprId) -> Option<Node> {
        let place = match self.module[id].kind {
            ExprKind::Paren(inner)
            | ExprKind::Choice {
                chosen: Some(inner),
                ..
            } => return self.node(inner),
            ExprKind::Variable(variable, _) => Address::of(Target::Variable(variable)),
            ExprKind::Slot(slot) => Address::of(Target::Slot(slot)),
            ExprKind::String | ExprKind::FunctionName(_) => Address::of(Target::Text(id)),
            ExprKind::CompoundLiteral(..) => Address::of(Target::Literal(id)),
            ExprKind::Deref(pointer) => self.address(pointer)?,
            ExprKind::Index { base, index } => self.sum(base, index, 1)?,
            ExprKind::Member {
                base,
                name,
                is_arrow,
            } => self.member(base, name, is_arrow)?,
            _ => return self.evaluate_rvalue(id).map(Node::Value),
        };
        Some(Node::Place(place))
    }

    fn evaluate_rvalue(&self, id: ExprId) -> Option<Constant> {
        let module = self.module;
        let ty = module[id].ty;
        let spelling = || module.text.spelling(module[id].span.start);
        let size = |count: usize| Value::Integer(count as i128, Scalar::ULong);
        Some(match module[id].kind {
            ExprKind::AddressOf(operand) => Constant::Address(self.place(operand)?),
            ExprKind::Number => Constant::Number(Value::number(
                spelling(),
                module.language.has_double_literals,
            )?),
            ExprKind::Character => Constant::Number(Value::int(literal::character(spelling())?)),
            ExprKind::Boolean(truth) => Constant::Number(Value::int(truth.into())),
            ExprKind::Enumerator(enumerator) => {
                Constant::Number(module.enumerators[enumerator].value?)
            }
            ExprKind::Driver(_) if spelling() == "NULL" => {
                Constant::Address(Address::of(Target::Null))
            }
            ExprKind::Driver(_) => Constant::Number(Value::standard_macro(spelling())?),
            ExprKind::Unary(n::BANG, operand) => {
                Constant::Number(self.truth(operand)?.unary(n::BANG)?)
            }
            ExprKind::Unary(operator, operand) => {
                Constant::Number(self.number(operand)?.unary(operator)?)
            }
            ExprKind::Binary(operator, a, b) => self.binary(operator, a, b)?,
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                let chosen = if self.truth(condition)?.is_true() {
                    then.unwrap_or(condition)
                } else {
                    otherwise
                };
                self.converted(chosen, ty)?
            }
            ExprKind::Cast(_, operand) => self.converted(operand, ty)?,
            ExprKind::VectorLiteral(parts) => self.vector(&module.lists[parts], ty)?,
            ExprKind::Query { value, .. } => {
                Constant::Number(size(value?)).convert(&module.types, ty)?
            }
            ExprKind::Length(array) => match module.types.kind(module[array].ty) {
                TypeKind::Array(_, Length::Known(length)) => {
                    Constant::Number(size(length)).convert(&module.types, ty)?
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// Whether the value depends on when a literal is rounded. Where literals are floats, Clang skips the rounding of one
/// that goes straight on to be a double.
fn has_doubtful_rounding(module: &Module, nodes: Run<Expr>, becomes_double: bool) -> bool {
    let is_double = |id: ExprId| module.types.has_lanes_of(module[id].ty, Scalar::Double);
    let is_rounded = |id: ExprId| {
        matches!(module[id].kind, ExprKind::Number)
            && literal::double(module.text.spelling(module[id].span.start))
                .is_some_and(|exact| f64::from(exact as f32) != exact)
    };
    !module.language.has_double_literals
        && (becomes_double || nodes.ids().any(is_double))
        && nodes.ids().any(is_rounded)
}

/// Evaluates every node of an expression. `becomes_double` says whether its value goes on to be a `double`.
fn run(module: &Module, id: ExprId, becomes_double: bool) -> Option<Evaluator<'_>> {
    let nodes = module.subtree(id);
    if has_doubtful_rounding(module, nodes, becomes_double) {
        return None;
    }
    let mut evaluator = Evaluator {
        module,
        first: nodes.start.index(),
        nodes: Vec::with_capacity(nodes.ids().len()),
    };
    for id in nodes.ids() {
        let node = evaluator.evaluate(id);
        evaluator.nodes.push(node);
    }
    Some(evaluator)
}

pub fn evaluate(module: &Module, id: ExprId) -> Option<Constant> {
    run(module, id, false)?.value(id)
}

/// The value, converted to `ty`. A `half` or a `long long` is left for whoever stores it to convert.
pub fn evaluate_for(module: &Module, id: ExprId, ty: TypeId) -> Option<Constant> {
    match module.types.kind(ty) {
        TypeKind::Scalar(Scalar::Half) | TypeKind::LongLong { .. } => evaluate(module, id),
        _ => run(module, id, module.types.has_lanes_of(ty, Scalar::Double))?.converted(id, ty),
    }
}

pub fn integer(module: &Module, id: ExprId) -> Option<i128> {
    if let Value::Integer(value, _) = evaluate(module, id)?.number()? {
        Some(value)
    } else {
        None
    }
}

/// Whether an expression is a null pointer constant, which suits a pointer to any address space.
pub fn is_null(module: &Module, id: ExprId) -> bool {
    let types = &module.types;
    let id = module.inner(id);
    let is_zero = |id: ExprId| {
        types.is_integer(module[id].ty) && !module[id].is_lvalue && integer(module, id) == Some(0)
    };
    match module[id].kind {
        ExprKind::Driver(name) => module.spelling(name) == "NULL",
        ExprKind::Cast(_, operand) if types.target(module[id].ty) == Some(Types::VOID) => {
            is_zero(operand)
        }
        ExprKind::Conditional { .. } => false,
        _ => is_zero(id),
    }
}

/// The bytes of a string literal, with the zero that ends them.
pub fn text_bytes(module: &Module, id: ExprId) -> Option<Vec<u8>> {
    let text = &module.text;
    let expression = &module[module.inner(id)];
    let mut bytes = Vec::new();
    match expression.kind {
        ExprKind::FunctionName(name) => bytes.extend(module.spelling(name).bytes()),
        ExprKind::String => {
            for at in expression.span.start..expression.span.end {
                if text.token(at).kind != Kind::String {
                    return None;
                }
                bytes.extend(literal::string(text.spelling(at))?);
            }
        }
        _ => return None,
    }
    bytes.push(0);
    Some(bytes)
}
