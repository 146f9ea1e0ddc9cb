//! The part of a symbol that a name such as `state.at[2].y` picks.

use std::fmt::Display;

use super::Type;
use crate::text::diagnostic::nearest;

/// A type that a name can go into. The layer keeps its types in a form of its own.
pub trait Composite: Display + Sized {
    /// Each member's name, type and offset in bytes. An anonymous one has an empty name.
    fn members(&self) -> Vec<(&str, Self, usize)>;

    /// What it is a row of, if it is an array or a vector.
    fn elements(&self) -> Option<Elements<Self>>;
}

/// The elements of an array, or the lanes of a vector.
pub struct Elements<T> {
    /// Their type.
    pub ty: T,
    /// The size of each.
    pub size_bytes: usize,
    /// How many there are, or `None` if that is set at run time.
    pub count: Option<usize>,
    /// Whether they are lanes, which also have names.
    pub are_lanes: bool,
}

impl Composite for Type {
    fn members(&self) -> Vec<(&str, Self, usize)> {
        let Self::Struct(record) = self else {
            return Vec::new();
        };
        let fields = record.fields().iter();
        fields
            .map(|field| (field.name.as_str(), field.ty.clone(), field.offset_bytes))
            .collect()
    }

    fn elements(&self) -> Option<Elements<Self>> {
        let (ty, count) = match self {
            Self::Array(element, length) => (Self::clone(element), *length),
            Self::Vector(scalar, lanes) => (Self::Scalar(*scalar), Some(*lanes)),
            _ => return None,
        };
        Some(Elements {
            size_bytes: ty.size_bytes()?,
            ty,
            count,
            are_lanes: matches!(self, Self::Vector(..)),
        })
    }
}

/// The starts of a name that could be a symbol's, the longest first. An image in a struct is a symbol of its own.
pub fn symbol_names(name: &str) -> impl Iterator<Item = &str> {
    let shorter = name.rmatch_indices(['.', '[']).map(|(at, _)| &name[..at]);
    std::iter::once(name).chain(shorter)
}

/// The type of the part that `name` picks, and its offset in bytes. `name` starts with `symbol`, whose type is `ty`.
pub fn find_part<T: Composite>(mut ty: T, symbol: &str, name: &str) -> Result<(T, usize), String> {
    let mut rest = &name[symbol.len()..];
    let mut offset_bytes = 0_usize;
    while !rest.is_empty() {
        let whole = &name[..name.len() - rest.len()];
        let lacks = |what: String| format!("`{whole}`, of the type `{ty}`, has no {what}");
        let (inner, inner_bytes) = if let Some(after) = rest.strip_prefix('.') {
            let (wanted, after) = after.split_at(after.find(['.', '[']).unwrap_or(after.len()));
            rest = after;
            member(&ty, wanted)
                .ok_or_else(|| lacks(format!("member `{wanted}`{}", hint(&ty, wanted))))?
        } else if let Some(after) = rest.strip_prefix('[')
            && let Some((index, after)) = after.split_once(']')
        {
            rest = after;
            let found = index.trim().parse().ok().and_then(|it| element(&ty, it));
            found.ok_or_else(|| lacks(format!("element {index}")))?
        } else {
            return Err(format!(
                "`{name}` is not a name with members and indices, such as `state.at[2].y`"
            ));
        };
        ty = inner;
        offset_bytes = offset_bytes.saturating_add(inner_bytes);
    }
    Ok((ty, offset_bytes))
}

/// The member of this name, which may be in an anonymous one, or a vector's lane.
fn member<T: Composite>(whole: &T, name: &str) -> Option<(T, usize)> {
    if whole.elements().is_some_and(|it| it.are_lanes) {
        return element(whole, lane(name)?);
    }
    let mut members = whole.members().into_iter();
    members.find_map(|(own, ty, offset_bytes)| match own {
        "" => member(&ty, name).map(|(ty, inner_bytes)| (ty, offset_bytes + inner_bytes)),
        _ => (own == name).then_some((ty, offset_bytes)),
    })
}

/// The index of the lane `x` or `s7`.
fn lane(name: &str) -> Option<usize> {
    match name.as_bytes() {
        [b's' | b'S', digit] => char::from(*digit).to_digit(16).map(|it| it as usize),
        _ => ["x", "y", "z", "w"].iter().position(|&it| it == name),
    }
}

fn element<T: Composite>(whole: &T, index: usize) -> Option<(T, usize)> {
    let elements = whole.elements()?;
    let offset_bytes = index.checked_mul(elements.size_bytes)?;
    let is_inside = elements.count.is_none_or(|count| index < count);
    is_inside.then_some((elements.ty, offset_bytes))
}

fn hint<T: Composite>(whole: &T, wrong: &str) -> String {
    let members = whole.members();
    nearest(wrong, members.iter().map(|member| member.0))
        .map(|name| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}
