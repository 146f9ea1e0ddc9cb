//! When two types count as one: for `_Generic`, and for two declarations of one name.

use super::Checker;
use crate::syntax::{Length, Module, Qualifiers, TypeId, TypeKind, Variety};

impl Checker<'_> {
    /// Whether two types are compatible (C99 6.2.7), if the host is sure.
    pub fn are_compatible(&self, mut a: TypeId, mut b: TypeId) -> Option<bool> {
        let types = &self.module.types;
        loop {
            let implied = Qualifiers::in_space(self.module.language.default_space);
            if types.qualifiers(a).and(implied) != types.qualifiers(b).and(implied) {
                return Some(false);
            }
            (a, b) = match (types.kind(a), types.kind(b)) {
                _ if types.is_unknown(a) || types.is_unknown(b) => return None,
                (TypeKind::Pointer(a), TypeKind::Pointer(b)) => (a, b),
                (TypeKind::Array(_, Length::Known(m)), TypeKind::Array(_, Length::Known(n)))
                    if m != n =>
                {
                    return Some(false);
                }
                (TypeKind::Array(_, Length::Unknown(_)), _)
                | (_, TypeKind::Array(_, Length::Unknown(_))) => {
                    return None;
                }
                (TypeKind::Array(a, _), TypeKind::Array(b, _)) => (a, b),
                (TypeKind::Record(a), TypeKind::Record(b))
                    if types.records[a].host().is_some() != types.records[b].host().is_some() =>
                {
                    return None;
                }
                (of_a, of_b) => {
                    // An enumeration is compatible with its integer type.
                    let is_same = match (types.get(a).variety, types.get(b).variety) {
                        (Some(Variety::Enumeration { .. }), None)
                        | (None, Some(Variety::Enumeration { .. })) => true,
                        (a, b) => a == b,
                    };
                    return Some(of_a == of_b && is_same);
                }
            };
        }
    }
}

/// Whether two declarations of one variable agree, but for qualifiers and lengths that one leaves out.
pub fn same_shape(module: &Module, mut a: TypeId, mut b: TypeId) -> bool {
    loop {
        (a, b) = match (module.types.kind(a), module.types.kind(b)) {
            (TypeKind::Array(_, Length::Known(m)), TypeKind::Array(_, Length::Known(n)))
                if m != n =>
            {
                return false;
            }
            (TypeKind::Array(a, _), TypeKind::Array(b, _))
            | (TypeKind::Pointer(a), TypeKind::Pointer(b)) => (a, b),
            (of_a, of_b) => {
                return of_a == of_b || module.types.is_unknown(a) || module.types.is_unknown(b);
            }
        };
    }
}

/// Whether two parameters have one type, even if only one of them writes the default address space.
pub fn same_parameter(module: &Module, mut a: TypeId, mut b: TypeId) -> bool {
    let types = &module.types;
    let implied = Qualifiers::in_space(module.language.default_space);
    while a != b && types.qualifiers(a).and(implied) == types.qualifiers(b).and(implied) {
        let (TypeKind::Pointer(of_a), TypeKind::Pointer(of_b)) = (types.kind(a), types.kind(b))
        else {
            return types.bare(a) == types.bare(b);
        };
        a = of_a;
        b = of_b;
    }
    a == b
}
