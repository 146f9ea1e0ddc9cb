//! The type of a call of a built-in function.

use super::operators::{signed, truth};
use crate::builtins::Returns;
use crate::layout::Scalar;
use crate::syntax::{TypeId, TypeKind, Types};

/// An element type, and how many lanes have it. A number has one.
type Shape = (Scalar, u8);

fn shape(types: &Types, ty: TypeId) -> Option<Shape> {
    match types.kind(ty) {
        TypeKind::Bool => Some((Scalar::Int, 1)),
        TypeKind::Scalar(scalar) => Some((scalar, 1)),
        TypeKind::Vector(scalar, lanes) => Some((scalar, lanes)),
        _ => None,
    }
}

/// The type of the overload that these arguments pick, where they differ only in ways that leave one choice.
fn shared(types: &Types, arguments: &[TypeId], most: usize) -> Option<Shape> {
    let shapes: Vec<_> = arguments
        .iter()
        .take(most)
        .map(|&ty| shape(types, ty))
        .collect::<Option<_>>()?;
    let rank = |&(scalar, lanes): &Shape| (lanes > 1, !scalar.is_integer());
    let best = *shapes.iter().max_by_key(|shape| rank(shape))?;
    shapes
        .iter()
        .all(|other| *other == best || rank(other) < rank(&best))
        .then_some(best)
}

/// `arguments` are value types.
pub fn result(types: &mut Types, returns: Returns, arguments: &[TypeId]) -> Option<TypeId> {
    let real = |most| shared(types, arguments, most).filter(|(scalar, _)| !scalar.is_integer());
    let (scalar, lanes) = match returns {
        Returns::Void => return Some(Types::VOID),
        Returns::Size => return Some(types.size()),
        Returns::Unknown => return None,
        Returns::Truth => {
            let vector = arguments
                .iter()
                .find(|&&ty| shape(types, ty).is_none_or(|(_, lanes)| lanes > 1));
            return Some(truth(types, vector.copied().unwrap_or(Types::INT)));
        }
        Returns::Fixed(scalar, lanes) => (scalar, lanes),
        Returns::Real(most) => real(most)?,
        Returns::Shared(most) => shared(types, arguments, most)?,
        Returns::Unsigned => {
            shared(types, arguments, 2).map(|(scalar, lanes)| (scalar.unsigned(), lanes))?
        }
        Returns::Lane => (real(2)?.0, 1),
        Returns::Ints => (Scalar::Int, real(1)?.1),
        Returns::Wider => {
            let (scalar, lanes) = shared(types, arguments, 1)?;
            (
                *Scalar::ALL[..=Scalar::ULong as usize].get(scalar as usize + 2)?,
                lanes,
            )
        }
        Returns::RealOfSize => {
            let (scalar, lanes) =
                shared(types, arguments, 1).filter(|(scalar, _)| scalar.is_unsigned())?;
            let reals = [Scalar::Half, Scalar::Float, Scalar::Double];
            (
                reals
                    .into_iter()
                    .find(|&real| signed(real) == signed(scalar))?,
                lanes,
            )
        }
        Returns::Loaded { argument, lanes } => (
            shape(types, types.target(*arguments.get(argument)?)?)?.0,
            lanes,
        ),
        Returns::Shuffled => (
            shared(types, arguments, 1)?.0,
            shape(types, *arguments.last()?)?.1,
        ),
    };
    Some(if lanes == 1 {
        Types::scalar(scalar)
    } else {
        types.plain(TypeKind::Vector(scalar, lanes))
    })
}
