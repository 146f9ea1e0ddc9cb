//! When a host type can stand for a device type.
//!
//! The two are often written differently: Rust's `[f32; 4]` may be given for a `float4`, or for a struct of four
//! `float`s. [`Match`] says how much may differ. The types are first compared form by form, and if that does not
//! settle it, number by number.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::moved::moved_field;
use super::numbers::{have_same_numbers, takes_any_view};
use super::{Field, Qualified, Scalar, Space, Struct, Type};

/// How closely two types must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Match {
    /// As `SameMembers`, and the structs have the same names too.
    Identical,
    /// The members have the same names, types and offsets.
    SameMembers,
    /// The numbers have the same types and offsets, however they are grouped.
    SameValues,
    /// As `SameValues`, but signedness may differ, and what is not understood gets the benefit of the doubt.
    Loose,
}

impl Type {
    /// Whether both would be declared with the same text, and so would all that Rust's pointers in them lead to.
    pub fn is_identical(&self, other: &Self) -> bool {
        let mut pending = vec![(self.clone(), other.clone())];
        let mut seen = FxHashSet::default();
        while let Some((a, b)) = pending.pop() {
            if !matches(&a, &b, Match::Identical) {
                return false;
            }
            for_each_link(&a, &b, &mut |a, b| {
                if a as usize != b as usize && seen.insert((a as usize, b as usize)) {
                    pending.push((a(), b()));
                }
            });
        }
        true
    }

    /// Whether both have the same members, with the same names, whatever their structs are called.
    pub(crate) fn has_same_members(&self, other: &Self) -> bool {
        matches(self, other, Match::SameMembers)
    }

    /// Whether both hold the same numbers at the same offsets, whatever they are called, unless the names show that
    /// they are in another order.
    pub fn has_same_values(&self, other: &Self) -> bool {
        matches(self, other, Match::SameValues) && moved_field(self, other).is_none()
    }

    /// Whether a kernel parameter of this type can take a value of the type `host`.
    pub fn accepts_value(&self, host: &Self) -> bool {
        !self.is_handle() && matches(self, host, Match::Loose) && moved_field(self, host).is_none()
    }

    /// Whether a pointer to this type can take a buffer of the type `host`.
    pub fn accepts_elements(&self, host: &Self) -> bool {
        // The elements of one type would straddle the padding of the other's.
        let is_out_of_step = |a: &Self, b: &Self| {
            let sizes_bytes = a.innermost().size_bytes().zip(b.unit_bytes());
            a.is_padded()
                && sizes_bytes.is_some_and(|(a, b)| !a.is_multiple_of(b) && !b.is_multiple_of(a))
        };
        if is_out_of_step(self, host)
            || is_out_of_step(host, self)
            || moved_field(self, host).is_some()
        {
            return false;
        }
        if let Self::LongLong = self.innermost() {
            return host.unit_bytes().or(host.size_bytes()) == self.innermost().size_bytes();
        }
        let device = self.innermost();
        let host = host.innermost();
        match (device.only_scalar(), host.only_scalar()) {
            _ if device.layout().is_none() => true,
            _ if matches!((device, host), (Self::Enum(_), Self::Enum(_))) => {
                matches(device, host, Match::Loose)
            }
            (Some(a), Some(b)) if !(is_struct(device) && is_struct(host)) => {
                scalars_match(a, b, Match::Loose)
            }
            _ => matches(device, host, Match::Loose),
        }
    }

    /// Whether a value of it stands for an object of the driver's, so that no bytes of the host's can be one.
    fn is_handle(&self) -> bool {
        match self {
            Self::Opaque(name) => {
                name.ends_with("_t") || name.split(' ').any(|word| word == "pipe")
            }
            _ => matches!(self, Self::Function | Self::Void),
        }
    }

    /// The size of the smallest group of numbers that it is made of: a row, a vector or a struct.
    fn unit_bytes(&self) -> Option<usize> {
        match self {
            Self::Array(element, _) => element.unit_bytes().or(self.size_bytes()),
            Self::Vector(..) | Self::Struct(_) => self.size_bytes(),
            _ => None,
        }
    }

    /// Whether its elements have bytes that belong to none of their numbers or members.
    fn is_padded(&self) -> bool {
        match self.innermost() {
            Self::Struct(record) if !record.is_union => {
                let fields = record.fields();
                let own_bytes: Option<usize> =
                    fields.iter().map(|field| field.ty.size_bytes()).sum();
                let has_three_lanes =
                    |field: &Field| matches!(field.ty.innermost(), Self::Vector(_, 3));
                own_bytes < self.innermost().size_bytes() || fields.iter().any(has_three_lanes)
            }
            other => matches!(other, Self::Vector(_, 3)),
        }
    }

    /// The scalar that the whole type is made of, if there is just one.
    fn only_scalar(&self) -> Option<Scalar> {
        /// Returns whether every number in `ty` has the type `found`, which the first one sets.
        fn is_uniform(ty: &Type, found: &mut Option<Scalar>, budget: &mut usize) -> bool {
            let scalar = match ty.innermost() {
                Type::Scalar(scalar) | Type::Vector(scalar, _) => *scalar,
                Type::Enum(named) => named.scalar,
                Type::Bool => Scalar::UChar,
                Type::Struct(record) if record.as_half().is_some() => Scalar::Half,
                Type::Struct(record) if *budget > 0 => {
                    *budget -= 1;
                    let mut fields = record.fields().iter();
                    return fields.all(|field| is_uniform(&field.ty, found, budget));
                }
                _ => return false,
            };
            *found.get_or_insert(scalar) == scalar
        }
        // A few lines of nested structs can have exponentially many members.
        let mut budget = 10_000;
        let mut found = None;
        if is_uniform(self, &mut found, &mut budget) {
            found
        } else {
            None
        }
    }
}

/// Finds the places where both types have one of Rust's pointers, and gives `visit` the functions that make the targets.
fn for_each_link(a: &Type, b: &Type, visit: &mut impl FnMut(fn() -> Type, fn() -> Type)) {
    match (a.innermost(), b.innermost()) {
        (Type::Linked(a), Type::Linked(b)) => visit(*a, *b),
        (Type::Pointer(a, _), Type::Pointer(b, _)) => for_each_link(&a.ty, &b.ty, visit),
        (Type::Struct(a), Type::Struct(b))
            if a.holds_pointer && a.origin.is_some() && !Arc::ptr_eq(a, b) =>
        {
            for (a, b) in a.fields().iter().zip(b.fields()) {
                for_each_link(&a.ty, &b.ty, visit);
            }
        }
        _ => {}
    }
}

fn is_struct(ty: &Type) -> bool {
    matches!(ty, Type::Struct(_))
}

fn scalars_match(device: Scalar, host: Scalar, how: Match) -> bool {
    device == host
        || (how == Match::Loose
            && (device.unsigned() == host.unsigned()
                || (device, host) == (Scalar::Half, Scalar::UShort)))
}

fn matches(device: &Type, host: &Type, how: Match) -> bool {
    let by_names = matches!(how, Match::Identical | Match::SameMembers);
    match (device, host) {
        (Type::Scalar(a), Type::Scalar(b)) => scalars_match(*a, *b, how),
        (Type::Vector(a, m), Type::Vector(b, n)) if m == n => scalars_match(*a, *b, how),
        (Type::Array(a, m), Type::Array(b, n)) if m == n => matches(a, b, how),
        (Type::Struct(a), Type::Struct(b)) if Arc::ptr_eq(a, b) => true,
        (Type::Struct(a), Type::Struct(b))
            if a.as_half().is_some() && b.bfloat_name().is_some() =>
        {
            false
        }
        (Type::Struct(a), Type::Scalar(_) | Type::Vector(..))
            if how != Match::Identical && a.as_half().is_some() =>
        {
            a.as_half().is_some_and(|own| matches(&own, host, how))
        }
        (Type::Struct(a), Type::Struct(b))
            if (by_names || a.is_union) && a.layout() == b.layout() && fields_match(a, b, how) =>
        {
            true
        }
        (Type::Bool, Type::Scalar(Scalar::UChar)) => how != Match::Identical,
        (Type::Scalar(a), Type::Bool) => {
            matches!(how, Match::SameValues | Match::Loose) && scalars_match(*a, Scalar::UChar, how)
        }
        (Type::Enum(a), Type::Enum(b)) => {
            (&a.name, a.scalar, &a.variants) == (&b.name, b.scalar, &b.variants)
        }
        (Type::Enum(a), Type::Scalar(b)) => {
            how != Match::Identical && scalars_match(a.scalar, *b, how)
        }
        (Type::Scalar(a), Type::Enum(b)) => {
            how != Match::Identical && scalars_match(*a, b.scalar, how)
        }
        (Type::Image(a), Type::Image(b)) => a == b,
        (Type::Bool, Type::Bool)
        | (Type::LongLong, Type::LongLong)
        | (Type::Sampler, Type::Sampler) => true,
        (Type::Pointer(a, m), Type::Pointer(b, n)) => m == n && targets_match(a, b, how),
        (Type::Struct(a), Type::Array(..)) if how != Match::Identical && a.as_lanes().is_some() => {
            a.as_lanes().is_some_and(|lanes| matches(&lanes, host, how))
        }
        (Type::Struct(a), Type::Struct(b)) if how != Match::Identical && b.is_opaque() => {
            a.layout() == b.layout()
        }
        _ if by_names => false,
        _ => numbers_match(device, host, how),
    }
}

/// Compares two types of different forms by the numbers in them.
fn numbers_match(device: &Type, host: &Type, how: Match) -> bool {
    if device.layout().is_none() {
        return how == Match::Loose;
    }
    if device.size_bytes() != host.size_bytes() {
        return false;
    }
    if takes_any_view(device) {
        return true;
    }
    if !has_other_rows(device, host) && have_same_numbers(device, host, |a, b| matches(a, b, how)) {
        return true;
    }
    if how != Match::Loose || (device.is_checked() && host.is_checked()) {
        return false;
    }
    match (device.only_scalar(), host.only_scalar()) {
        (Some(a), Some(b)) => scalars_match(a, b, how),
        _ => false,
    }
}

/// Whether both are tables, with rows of different lengths. One is then most likely the other's transpose.
fn has_other_rows(device: &Type, host: &Type) -> bool {
    let row_length = |ty: &Type| match ty {
        Type::Array(row, _) => match **row {
            Type::Array(_, length) => length,
            _ => None,
        },
        _ => None,
    };
    let lengths = row_length(device).zip(row_length(host));
    lengths.is_some_and(|(ours, theirs)| ours != theirs)
}

/// Compares what two pointers point to.
fn targets_match(device: &Qualified, host: &Qualified, how: Match) -> bool {
    match (&device.ty, &*host.ty.resolved()) {
        _ if matches!(device.space, Some(Space::Local | Space::Private)) => false,
        // Both are Rust's, and to follow them might never end.
        (Type::Linked(_), host) => device.ty.to_string() == host.to_string(),
        // The source's struct is one that is being compared already.
        (Type::Opaque(_), Type::Struct(_)) => true,
        (device, _) if device.layout().is_none() && how == Match::SameValues => true,
        (Type::Void, _) => how == Match::Loose,
        (device, host) if how == Match::Loose => device.accepts_elements(host),
        (device, host) => matches(device, host, how) && moved_field(device, host).is_none(),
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
