//! When a host type can stand for a device type.

use std::sync::Arc;

use super::{Field, Scalar, Struct, Type};

/// How closely two types must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Match {
    /// Struct and member names too.
    Identical,
    /// Member names too.
    SameMembers,
    /// Every number's type and offset.
    SameValues,
    /// As `SameValues`, but signedness may differ, and what is not understood gets the benefit of the doubt.
    Loose,
}

impl Type {
    /// Whether both would be declared with the same text.
    pub fn is_identical(&self, other: &Self) -> bool {
        matches(self, other, Match::Identical)
    }

    /// Whether both have the same members, with the same names, whatever their structs are called.
    pub(crate) fn has_same_members(&self, other: &Self) -> bool {
        matches(self, other, Match::SameMembers)
    }

    /// Whether both hold the same numbers at the same offsets, whatever they are called.
    pub fn has_same_values(&self, other: &Self) -> bool {
        matches(self, other, Match::SameValues)
    }

    /// Whether a kernel parameter of this type can take a value of the type `host`.
    pub fn accepts_value(&self, host: &Self) -> bool {
        matches(self, host, Match::Loose)
    }

    /// Whether a pointer to this type can take a buffer of the type `host`.
    pub fn accepts_elements(&self, host: &Self) -> bool {
        let (device, host) = (self.innermost(), host.innermost());
        match (device.only_scalar(), host.only_scalar()) {
            _ if device.layout().is_none() => true,
            (Some(a), Some(b)) if !(is_struct(device) && is_struct(host)) => scalars_match(a, b, Match::Loose),
            _ => matches(device, host, Match::Loose),
        }
    }

    /// The scalar that the whole type is made of, if there is just one.
    fn only_scalar(&self) -> Option<Scalar> {
        fn visit(ty: &Type, found: &mut Option<Scalar>, budget: &mut usize) -> bool {
            match ty.innermost() {
                Type::Scalar(scalar) | Type::Vector(scalar, _) => *found.get_or_insert(*scalar) == *scalar,
                Type::Bool => *found.get_or_insert(Scalar::UChar) == Scalar::UChar,
                Type::Struct(record) if *budget > 0 => {
                    *budget -= 1;
                    record.fields().iter().all(|field| visit(&field.ty, found, budget))
                }
                _ => false,
            }
        }
        // A few lines of nested structs can have exponentially many members.
        let (mut found, mut budget) = (None, 10_000);
        visit(self, &mut found, &mut budget).then_some(found)?
    }
}

fn is_struct(ty: &Type) -> bool {
    matches!(ty, Type::Struct(_))
}

fn scalars_match(device: Scalar, host: Scalar, how: Match) -> bool {
    device == host
        || (how == Match::Loose
            && (device.unsigned() == host.unsigned() || (device, host) == (Scalar::Half, Scalar::UShort)))
}

fn matches(device: &Type, host: &Type, how: Match) -> bool {
    match (device, host) {
        (Type::Scalar(a), Type::Scalar(b)) => scalars_match(*a, *b, how),
        (Type::Vector(a, m), Type::Vector(b, n)) if m == n => scalars_match(*a, *b, how),
        (Type::Array(a, m), Type::Array(b, n)) if m == n => matches(a, b, how),
        (Type::Struct(a), Type::Struct(b)) if Arc::ptr_eq(a, b) => true,
        (Type::Struct(a), Type::Struct(b)) if a.layout() == b.layout() && fields_match(a, b, how) => true,
        (Type::Bool, Type::Scalar(Scalar::UChar)) => how != Match::Identical,
        (Type::Image(a), Type::Image(b)) => a == b,
        (Type::Bool, Type::Bool) | (Type::Sampler, Type::Sampler) => true,
        (Type::Pointer(a, _), Type::Pointer(b, _)) => a.ty.to_string() == b.ty.to_string(),
        _ if matches!(how, Match::Identical | Match::SameMembers) => false,
        _ if device.layout().is_none() => how == Match::Loose,
        _ if device.size_bytes() != host.size_bytes() => false,
        // Rust has no device unions, so any view of one's bytes will do.
        (Type::Struct(record), _) if record.is_union => true,
        _ => {
            how == Match::Loose
                && device.only_scalar().zip(host.only_scalar()).is_some_and(|(a, b)| scalars_match(a, b, how))
        }
    }
}

fn fields_match(device: &Struct, host: &Struct, how: Match) -> bool {
    let is_same = |(a, b): (&Field, &Field)| {
        a.offset_bytes == b.offset_bytes
            && (matches!(how, Match::SameValues | Match::Loose) || a.name == b.name)
            && matches(&a.ty, &b.ty, how)
    };
    (how != Match::Identical || device.name() == host.name())
        && device.is_union == host.is_union
        && device.fields().len() == host.fields().len()
        && device.fields().iter().zip(host.fields()).all(is_same)
}
