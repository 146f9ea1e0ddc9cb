//! The source's types.

use super::arena::Id;
use super::record::Record;
use super::text::{At, Span};
use crate::layout::{Dimensions, ImageAccess, Scalar, Space};
use crate::text::names::Name;

pub type TypeId = Id<Type>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: TypeKind,
    /// An array has the qualifiers of its elements, whose own type then has none.
    pub qualifiers: Qualifiers,
    pub alias: Option<Alias>,
    pub variety: Option<Variety>,
}

impl Type {
    /// A type that has nothing but its kind.
    pub fn plain(kind: TypeKind) -> Self {
        Self {
            kind,
            qualifiers: Qualifiers::default(),
            alias: None,
            variety: None,
        }
    }

    /// A built-in type, or one of Rust's enums, that must be written with its name.
    pub fn named(kind: TypeKind, name: Name) -> Self {
        let alias = Alias {
            name,
            alignment: Alignment::Natural,
            space: None,
        };
        Self {
            alias: Some(alias),
            ..Self::plain(kind)
        }
    }
}

/// A type that is stored and computed with as its kind is, but that overloads and `_Generic` can tell from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variety {
    SignedChar,
    /// `body` is the token after the place of the tag, and tells enumerations with no tag apart.
    Enumeration {
        tag: Option<Name>,
        body: At,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of an expression that only the driver understands, or that is wrong.
    Unknown,
    Void,
    Bool,
    /// A number. An enumeration is its integer type.
    Scalar(Scalar),
    LongLong {
        is_unsigned: bool,
    },
    Vector(Scalar, u8),
    Pointer(TypeId),
    /// A block, with its function type.
    Block(TypeId),
    Array(TypeId, Length),
    Record(Id<Record>),
    Function(Id<Prototype>),
    /// An image, with the name of its type. Depth images and other special ones have no dimensions here.
    Image(Option<Dimensions>, Name),
    Sampler,
    /// A type of which only the spelling is known.
    Opaque(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Known(usize),
    Missing,
    /// These tokens, which only the driver can evaluate.
    Unknown(Span),
}

impl Length {
    pub fn known(self) -> Option<usize> {
        match self {
            Self::Known(length) => Some(length),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub space: Option<Space>,
    pub access: Option<ImageAccess>,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

impl Qualifiers {
    pub fn in_space(space: Space) -> Self {
        Self {
            space: Some(space),
            ..Self::default()
        }
    }

    /// Adds `inner`'s to these.
    pub fn and(self, inner: Self) -> Self {
        Self {
            space: self.space.or(inner.space),
            access: self.access.or(inner.access),
            is_const: self.is_const || inner.is_const,
            is_volatile: self.is_volatile || inner.is_volatile,
            is_restrict: self.is_restrict || inner.is_restrict,
        }
    }
}

/// A typedef that says more than its kind does, so that the type must be written with this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alias {
    pub name: Name,
    pub alignment: Alignment,
    /// The address space that the name brings with it.
    pub space: Option<Space>,
}

/// What attributes ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Alignment {
    #[default]
    Natural,
    Bytes(u32),
    /// Only the driver knows.
    Unknown,
}

impl Alignment {
    /// The alignment in bytes, where attributes can only raise it.
    pub fn at_least(self, natural_bytes: usize) -> Option<usize> {
        match self {
            Self::Natural => Some(natural_bytes),
            Self::Bytes(bytes) => Some(natural_bytes.max(bytes as usize)),
            Self::Unknown => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prototype {
    pub result: TypeId,
    pub parameters: Vec<TypeId>,
    pub is_variadic: bool,
}
