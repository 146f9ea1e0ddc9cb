//! The types that literals and operators give (C99 6.3, 6.4.4 and 6.5, and OpenCL C's rules for vectors).
//!
//! Operands are given as value types, without qualifiers. An operation that is not allowed has the unknown type.

use crate::layout::Scalar;
use crate::syntax::{TypeId, TypeKind, Types, Value};
use crate::text::literal;
use crate::text::names::{Name, n};

/// The type of a number literal.
pub fn number(types: &mut Types, text: &str, has_double_literals: bool) -> TypeId {
    if let Some(integer) = literal::integer(text) {
        return match Value::number(text, has_double_literals) {
            Some(value) => Types::scalar(value.scalar()),
            None if integer.longs == 2 => types.plain(TypeKind::LongLong {
                is_unsigned: integer.is_unsigned,
            }),
            None => Types::UNKNOWN,
        };
    }
    match text.as_bytes() {
        [.., b'f' | b'F'] => Types::scalar(Scalar::Float),
        [.., b'h' | b'H'] => Types::scalar(Scalar::Half),
        [.., b'0'..=b'9' | b'.'] if !text.ends_with("f16") => {
            Types::scalar(if has_double_literals {
                Scalar::Double
            } else {
                Scalar::Float
            })
        }
        _ => Types::UNKNOWN,
    }
}

/// The type after the integer promotions.
pub fn promoted(types: &Types, ty: TypeId) -> TypeId {
    match types.kind(ty) {
        TypeKind::Bool => Types::INT,
        TypeKind::Scalar(scalar) if scalar.is_integer() && scalar.size_bytes() < 4 => Types::INT,
        TypeKind::Scalar(scalar) => Types::scalar(scalar),
        TypeKind::LongLong { .. } | TypeKind::Vector(..) => ty,
        _ => Types::UNKNOWN,
    }
}

/// The usual arithmetic conversions.
fn balanced(types: &Types, a: TypeId, b: TypeId) -> TypeId {
    // `Scalar` lists the promoted types in order of rank. The gaps leave room for the two `long long`s.
    let rank = |ty| match types.kind(ty) {
        TypeKind::Scalar(scalar) => Some(3 * scalar as usize),
        TypeKind::LongLong { is_unsigned } => {
            Some(3 * Scalar::ULong as usize + 1 + usize::from(is_unsigned))
        }
        TypeKind::Vector(..) => Some(usize::MAX),
        _ => None,
    };
    let a = promoted(types, a);
    let b = promoted(types, b);
    match rank(a).zip(rank(b)) {
        Some((usize::MAX, usize::MAX)) if a != b => Types::UNKNOWN,
        Some((of_a, of_b)) if of_a < of_b => b,
        Some(_) => a,
        None => Types::UNKNOWN,
    }
}

/// The signed integer of a number's size.
fn signed(scalar: Scalar) -> Scalar {
    Scalar::ALL[2 * scalar.size_bytes().ilog2() as usize]
}

/// What comparing or negating values of this type gives.
pub fn truth(types: &mut Types, ty: TypeId) -> TypeId {
    match types.kind(ty) {
        TypeKind::Vector(scalar, lanes) => types.plain(TypeKind::Vector(signed(scalar), lanes)),
        TypeKind::Unknown | TypeKind::Opaque(_) => Types::UNKNOWN,
        _ => Types::INT,
    }
}

pub fn binary(types: &mut Types, operator: Name, a: TypeId, b: TypeId) -> TypeId {
    let is_vector = |ty| matches!(types.kind(ty), TypeKind::Vector(..));
    match (operator, types.is_pointer(a), types.is_pointer(b)) {
        (n::MINUS, true, true) => Types::scalar(types.difference()),
        (n::MINUS, true, false) if types.is_unknown(b) => Types::UNKNOWN,
        (n::PLUS | n::MINUS, true, false) => a,
        (n::PLUS, false, true) => b,
        (n::SHL | n::SHR, ..) => promoted(types, a),
        _ if operator.is_comparison() || matches!(operator, n::AND | n::OR) => {
            let deciding =
                if is_vector(a) || types.is_pointer(a) || (types.is_unknown(a) && !is_vector(b)) {
                    a
                } else {
                    b
                };
            truth(types, deciding)
        }
        _ => balanced(types, a, b),
    }
}

/// The type of `condition ? a : b`, where neither is a null pointer constant.
pub fn conditional(types: &mut Types, condition: TypeId, a: TypeId, b: TypeId) -> TypeId {
    match (types.kind(condition), types.kind(a), types.kind(b)) {
        (_, TypeKind::Pointer(to_a), TypeKind::Pointer(to_b)) => {
            let target = if may_be_same(types, to_a, to_b) {
                to_a
            } else {
                Types::VOID
            };
            let of_a = types.qualifiers(to_a);
            let of_b = types.qualifiers(to_b);
            let mut ty = types.get(target);
            ty.qualifiers = of_a.and(of_b);
            if of_a.space != of_b.space {
                ty.qualifiers.space = None;
            }
            let target = types.intern(ty);
            types.pointer(target)
        }
        (_, TypeKind::Pointer(_), _) => a,
        (_, _, TypeKind::Pointer(_)) => b,
        (_, TypeKind::Void, _) | (_, _, TypeKind::Void) => Types::VOID,
        // The two may be Rust's struct and the source's copy of it.
        (_, TypeKind::Record(_), TypeKind::Record(_)) => a,
        (TypeKind::Vector(_, lanes), TypeKind::Scalar(of_a), TypeKind::Scalar(of_b)) => types
            .plain(TypeKind::Vector(
                Scalar::ALL[(of_a as usize).max(of_b as usize)],
                lanes,
            )),
        _ => balanced(types, a, b),
    }
}

/// Whether two types are one, but for their own qualifiers, once the address spaces that are not written are inferred.
fn may_be_same(types: &Types, mut a: TypeId, mut b: TypeId) -> bool {
    while types.bare(a) != types.bare(b) {
        (a, b) = match (types.kind(a), types.kind(b)) {
            (TypeKind::Array(a, a_length), TypeKind::Array(b, b_length))
                if a_length == b_length =>
            {
                (a, b)
            }
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => {
                let of_a = types.qualifiers(a);
                let of_b = types.qualifiers(b);
                if of_a.is_const != of_b.is_const
                    || of_a.space.zip(of_b.space).is_some_and(|(a, b)| a != b)
                {
                    return false;
                }
                (a, b)
            }
            _ => return false,
        };
    }
    true
}

/// The lanes that `.name` picks from a vector.
pub fn swizzle(types: &mut Types, scalar: Scalar, lanes: u8, name: &str) -> TypeId {
    let count = match name.as_bytes() {
        b"lo" | b"hi" | b"even" | b"odd" => usize::from(lanes.div_ceil(2)),
        [b's' | b'S', digits @ ..] if digits.iter().all(u8::is_ascii_hexdigit) => digits.len(),
        letters if letters.iter().all(|letter| b"xyzwrgba".contains(letter)) => letters.len(),
        _ => 0,
    };
    match count {
        1 => Types::scalar(scalar),
        2 | 3 | 4 | 8 | 16 => types.plain(TypeKind::Vector(scalar, count as u8)),
        _ => Types::UNKNOWN,
    }
}
