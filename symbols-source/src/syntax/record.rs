//! Structs and unions.

use rustc_hash::FxHashMap;

use super::text::{At, Span};
use super::types::TypeId;
use crate::layout::Layout;
use crate::text::names::Name;

/// A struct or union. It has no members and no layout until it is defined.
#[derive(Default)]
pub struct Record {
    pub is_union: bool,
    pub tag: Option<Name>,
    /// The first typedef of it.
    pub typedef_name: Option<Name>,
    pub origin: Origin,
    pub members: Vec<Member>,
    /// For each member's name, its index, or that of the anonymous member that holds it.
    pub indices: FxHashMap<Name, usize>,
    pub layout: Option<Layout>,
    pub holds_pointer: bool,
    /// Whether it has a bit-field at any depth, which leaves it without a layout.
    pub holds_bit_field: bool,
    /// Whether it has a `bool` at any depth, even in a union.
    pub may_hold_bool: bool,
    /// How many records it nests by value, counting itself.
    pub depth: usize,
}

#[derive(Clone, Copy, Default)]
pub enum Origin {
    #[default]
    Undefined,
    /// One of Rust's structs, by its position among them.
    Host(usize),
    Source(RecordDefinition),
}

#[derive(Clone, Copy)]
pub struct RecordDefinition {
    /// The tokens from `struct` to the attributes after the `}`.
    pub span: Span,
    /// The `{`.
    pub open: At,
    pub is_at_file_scope: bool,
    /// Whether it is in a function's body.
    pub is_in_function: bool,
    /// Whether it is inside another record, a parameter list or an expression.
    pub is_nested: bool,
    /// Whether an enumeration is defined inside it, or a record that is no anonymous member.
    pub has_definitions: bool,
    /// Whether it is an anonymous member, to which no name can be given.
    pub is_anonymous: bool,
}

#[derive(Clone, Copy)]
pub struct Member {
    /// `None` for an anonymous struct or union.
    pub name: Option<Name>,
    pub ty: TypeId,
    /// The offset means nothing unless the record has a layout.
    pub offset_bytes: usize,
}

impl Record {
    /// What messages and Rust call it.
    pub fn name(&self) -> Option<Name> {
        self.tag.or(self.typedef_name)
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.origin, Origin::Undefined)
    }

    /// Where the source defines it, if it does.
    pub fn definition(&self) -> Option<RecordDefinition> {
        if let Origin::Source(definition) = self.origin {
            Some(definition)
        } else {
            None
        }
    }

    /// Its position among Rust's structs, if it is one of those.
    pub fn host(&self) -> Option<usize> {
        if let Origin::Host(position) = self.origin {
            Some(position)
        } else {
            None
        }
    }
}
