//! The type of a call of a built-in function.

use super::operators::truth;
use crate::builtins::Returns;
use crate::layout::Scalar;
use crate::syntax::{TypeId, TypeKind, Types};

/// An element type, and how many lanes have it. A number has one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    scalar: Scalar,
    lanes: u8,
}

fn shape(types: &Types, ty: TypeId) -> Option<Shape> {
    match types.kind(ty) {
        TypeKind::Bool => Some(Shape {
            scalar: Scalar::Int,
            lanes: 1,
        }),
        TypeKind::Scalar(scalar) => Some(Shape { scalar, lanes: 1 }),
        TypeKind::Vector(scalar, lanes) => Some(Shape { scalar, lanes }),
        _ => None,
    }
}

/// The type of the overload that the first `most` arguments pick, where they differ only in ways that leave one choice.
fn shared(types: &Types, arguments: &[TypeId], most: usize) -> Option<Shape> {
    let shapes: Vec<_> = arguments
        .iter()
        .take(most)
        .map(|&ty| shape(types, ty))
        .collect::<Option<_>>()?;
    // A number converts to a vector, and an integer to a floating type.
    let rank = |shape: &Shape| (shape.lanes > 1, !shape.scalar.is_integer());
    let best = *shapes.iter().max_by_key(|shape| rank(shape))?;
    shapes
        .iter()
        .all(|other| *other == best || rank(other) < rank(&best))
        .then_some(best)
}

/// The type of a call whose arguments have these value types, if the host is sure of it.
pub fn result(types: &mut Types, returns: Returns, arguments: &[TypeId]) -> Option<TypeId> {
    let shared = |most| shared(types, arguments, most);
    let real = |most| shared(most).filter(|shape| !shape.scalar.is_integer());
    let Shape { scalar, lanes } = match returns {
        Returns::Void => return Some(Types::VOID),
        Returns::Size => return Some(types.size()),
        Returns::Unknown => return None,
        Returns::Truth => {
            let may_be_vector = |&ty: &TypeId| shape(types, ty).is_none_or(|shape| shape.lanes > 1);
            let deciding = arguments.iter().copied().find(may_be_vector);
            return Some(truth(types, deciding.unwrap_or(Types::INT)));
        }
        Returns::Fixed(scalar, lanes) => Shape { scalar, lanes },
        Returns::Real(most) => real(most)?,
        Returns::Shared(most) => shared(most)?,
        Returns::Unsigned => {
            let given = shared(2)?;
            Shape {
                scalar: given.scalar.unsigned(),
                ..given
            }
        }
        Returns::Lane => Shape {
            lanes: 1,
            ..real(2)?
        },
        Returns::Ints => Shape {
            scalar: Scalar::Int,
            ..real(1)?
        },
        Returns::Wider => {
            let given = shared(1)?;
            Shape {
                scalar: twice_as_wide(given.scalar)?,
                ..given
            }
        }
        Returns::RealOfSize => {
            let given = shared(1)?;
            Shape {
                scalar: real_of_size(given.scalar)?,
                ..given
            }
        }
        Returns::Loaded { argument, lanes } => {
            let target = types.target(*arguments.get(argument)?)?;
            Shape {
                lanes,
                ..shape(types, target)?
            }
        }
        Returns::Shuffled => {
            let mask = shape(types, *arguments.last()?)?;
            Shape {
                lanes: mask.lanes,
                ..shared(1)?
            }
        }
    };
    Some(if lanes == 1 {
        Types::scalar(scalar)
    } else {
        types.plain(TypeKind::Vector(scalar, lanes))
    })
}

/// [`Scalar::ALL`] has the integers in pairs, by size.
fn twice_as_wide(integer: Scalar) -> Option<Scalar> {
    let wider = *Scalar::ALL.get(integer as usize + 2)?;
    wider.is_integer().then_some(wider)
}

fn real_of_size(unsigned: Scalar) -> Option<Scalar> {
    match unsigned {
        Scalar::UShort => Some(Scalar::Half),
        Scalar::UInt => Some(Scalar::Float),
        Scalar::ULong => Some(Scalar::Double),
        _ => None,
    }
}
