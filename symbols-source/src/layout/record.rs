//! Structs and unions.

use std::sync::Arc;

use super::{Layout, Type};

/// A struct or union.
#[derive(Debug)]
pub struct Struct {
    /// The Rust path of a struct that Rust declares.
    pub(crate) origin: Option<&'static str>,
    pub(crate) is_union: bool,
    pub(crate) name: Option<String>,
    pub(crate) fields: Vec<Field>,
    /// `None` if it is incomplete, or has something that is not understood.
    pub(crate) layout: Option<Layout>,
    /// Whether a `bool` is certainly in it. A union may be holding another member.
    pub(crate) holds_bool: bool,
    pub(crate) holds_pointer: bool,
}

/// A member that has been laid out.
#[derive(Debug)]
pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Meaningful if the struct has a layout.
    pub offset_bytes: usize,
}

/// The offset of each member, and the layout of the whole.
pub(crate) fn place_members(
    members: impl Iterator<Item = Option<Layout>>,
    is_union: bool,
    least_align_bytes: usize,
) -> Option<(Vec<usize>, Layout)> {
    let (mut offsets_bytes, mut end_bytes, mut align_bytes) = (Vec::new(), 0_usize, least_align_bytes);
    for member in members {
        let member = member?;
        let offset_bytes = if is_union { 0 } else { end_bytes.checked_next_multiple_of(member.align_bytes)? };
        end_bytes = end_bytes.max(offset_bytes.checked_add(member.size_bytes)?);
        align_bytes = align_bytes.max(member.align_bytes);
        offsets_bytes.push(offset_bytes);
    }
    Some((offsets_bytes, Layout { size_bytes: end_bytes.checked_next_multiple_of(align_bytes)?, align_bytes }))
}

impl Struct {
    /// The type of a `#[repr(C)]` struct with this path, members and alignment.
    pub fn from_rust(origin: &'static str, name: &str, fields: Vec<(&str, Type)>, align_bytes: usize) -> Type {
        let (offsets_bytes, layout) =
            place_members(fields.iter().map(|(_, ty)| ty.layout()), false, align_bytes).unzip();
        let offsets_bytes = offsets_bytes.into_iter().flatten().chain(std::iter::repeat(0));
        let field =
            |((name, ty), offset_bytes): ((&str, Type), usize)| Field { name: name.to_owned(), ty, offset_bytes };
        let holds_pointer = fields.iter().any(|(_, ty)| ty.holds_pointer());
        let fields = fields.into_iter().zip(offsets_bytes).map(field).collect();
        Type::Struct(Arc::new(Self {
            origin: Some(origin),
            is_union: false,
            name: Some(name.to_owned()),
            fields,
            layout,
            holds_bool: false,
            holds_pointer,
        }))
    }

    /// Its Rust path, if Rust declares it.
    pub fn origin(&self) -> Option<&'static str> {
        self.origin
    }

    /// Its tag, or else the first typedef of it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its members.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub(crate) fn layout(&self) -> Option<Layout> {
        self.layout
    }
}
