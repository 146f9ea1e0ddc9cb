//! What the parser notes about the uses of names, for the phases that move or rename declarations.

use super::arena::Id;
use super::declaration::Enumerator;
use super::text::At;
use super::types::TypeId;
use crate::text::names::Name;

/// The name of a type, which means something else in a part of an item.
#[derive(Clone, Copy)]
pub struct Shadow {
    pub name: Name,
    pub what: Shadowed,
    /// Whether the type can be named before the item.
    pub is_at_file_scope: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shadowed {
    Typedef(TypeId),
    Tag(TypeId),
    /// The tag of one of Rust's structs.
    HostTag,
}

/// A word that means something of the file scope.
#[derive(Clone, Copy)]
pub struct FileName {
    pub at: At,
    pub role: Naming,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// A use of an ordinary identifier, such as a typedef name.
    Ordinary,
    /// A tag that no definition follows.
    Tag,
    /// A tag in front of its definition.
    DefinedTag,
    /// An enumerator, where it is declared.
    Enumerator(Id<Enumerator>),
}

/// A word that names one of Rust's structs.
#[derive(Clone, Copy)]
pub struct HostMention {
    pub at: At,
    /// The struct's position among Rust's structs.
    pub position: usize,
    /// Whether the word comes after `struct`.
    pub is_tag: bool,
}
