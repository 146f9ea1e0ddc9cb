//! Gives enumerators their values, and enumerations their integer types, as Clang does (C99 6.7.2.2).

use super::constant::{Constant, evaluate};
use super::declare::Attributes;
use super::{Binding, Checker};
use crate::layout::Scalar;
use crate::syntax::{
    Alignment, Enumerator, Enumerators, ExprId, Id, TypeId, TypeKind, Types, Value,
};
use crate::text::names::Name;

impl Checker<'_> {
    /// Declares an enumerator. `previous` is the one before it in the same list.
    pub fn enumerator(
        &mut self,
        name: Name,
        given: Option<ExprId>,
        previous: Option<Id<Enumerator>>,
    ) -> Id<Enumerator> {
        let value = match (given, previous) {
            (Some(given), _) => evaluate(&self.module, given).and_then(Constant::number),
            (None, Some(previous)) => self.module.enumerators[previous].value.and_then(successor),
            (None, None) => Some(Value::int(0)),
        };
        // An enumerator is an `int` if its value fits in one.
        let value = match value {
            Some(value @ Value::Integer(number, _)) => {
                Some(i32::try_from(number).map_or(value, Value::int))
            }
            _ => None,
        };
        let ty = value.map_or(Types::UNKNOWN, |value| Types::scalar(value.scalar()));
        let id = self.module.enumerators.push(Enumerator { ty, value });
        self.scopes.declare(name, Binding::Enumerator(id));
        id
    }

    /// The integer type of an enumeration, if the host can tell. Enumerators that are too large for `int` take it,
    /// and all do if it is written as the `underlying` type.
    pub fn finish_enumeration(
        &mut self,
        enumerators: &Enumerators,
        underlying: Option<TypeId>,
        attributes: Attributes,
    ) -> Option<TypeId> {
        if let Some(ty) = underlying {
            for &(_, id) in enumerators {
                self.convert_enumerator(id, ty);
            }
            return Some(ty);
        }
        let mut values = Vec::new();
        for &(_, id) in enumerators {
            values.push(self.module.enumerators[id].value?);
        }
        let ty = Types::scalar(smallest_type(&values, attributes.is_packed)?);
        for (&(_, id), value) in enumerators.iter().zip(values) {
            if value.scalar() != Scalar::Int {
                self.convert_enumerator(id, ty);
            }
        }
        (attributes.alignment == Alignment::Natural).then_some(ty)
    }

    fn convert_enumerator(&mut self, id: Id<Enumerator>, ty: TypeId) {
        let value = match (
            self.module.enumerators[id].value,
            self.module.types.kind(ty),
        ) {
            (Some(value), TypeKind::Scalar(scalar)) => value.convert(scalar),
            _ => None,
        };
        self.module.enumerators[id] = Enumerator { ty, value };
    }
}

/// The next integer, unless its type cannot hold it.
fn successor(value: Value) -> Option<Value> {
    let Value::Integer(number, scalar) = value else {
        return None;
    };
    Value::exact(number + 1, scalar)
}

/// The first type that holds all the values. It is unsigned unless one is negative, and only a packed enumeration is
/// smaller than an `int`.
fn smallest_type(values: &[Value], is_packed: bool) -> Option<Scalar> {
    let is_signed = values
        .iter()
        .any(|value| matches!(value, Value::Integer(..0, _)));
    let is_candidate = |scalar: &Scalar| {
        scalar.is_integer()
            && scalar.is_unsigned() != is_signed
            && (is_packed || scalar.size_bytes() >= 4)
    };
    let holds = |scalar, value| match value {
        Value::Integer(number, _) => Value::exact(number, scalar).is_some(),
        _ => false,
    };
    let mut candidates = Scalar::ALL.into_iter().filter(is_candidate);
    candidates.find(|&scalar| values.iter().all(|&value| holds(scalar, value)))
}
