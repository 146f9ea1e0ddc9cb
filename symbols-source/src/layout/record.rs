//! Structs and unions.

use std::sync::{Arc, OnceLock};

use super::{Layout, Type};

/// A struct or union. C lets it be used before it is defined or named, so both are filled in later.
#[derive(Debug, Default)]
pub struct Struct {
    /// The Rust path of a struct that Rust declares.
    pub(crate) origin: Option<&'static str>,
    pub(crate) is_union: bool,
    name: OnceLock<String>,
    body: OnceLock<Body>,
}

#[derive(Debug)]
struct Body {
    fields: Vec<Field>,
    layout: Option<Layout>,
    depth: usize,
    holds_pointer: bool,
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

/// A member as it is declared.
pub struct Member {
    /// Empty for an anonymous struct or union.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its alignment, attributes included. `None` if that is not known.
    pub align_bytes: Option<usize>,
}

impl Struct {
    /// The type of a `#[repr(C)]` struct with this path, members and alignment.
    pub fn from_rust(origin: &'static str, name: &str, fields: Vec<(&str, Type)>, align_bytes: usize) -> Type {
        let record = Self { origin: Some(origin), ..Self::default() };
        let member = |(name, ty): (&str, Type)| Member {
            name: name.to_owned(),
            align_bytes: ty.layout().map(|layout| layout.align_bytes),
            ty,
        };
        record.name_once(name);
        record.define(fields.into_iter().map(member).collect(), Some(align_bytes));
        Type::Struct(Arc::new(record))
    }

    pub(crate) fn incomplete(is_union: bool) -> Arc<Self> {
        Arc::new(Self { is_union, ..Self::default() })
    }

    pub(crate) fn name_once(&self, name: &str) {
        self.name.get_or_init(|| name.to_owned());
    }

    /// Lays the members out. `least_align_bytes` is `None` if something unknown affects the layout.
    pub(crate) fn define(&self, members: Vec<Member>, least_align_bytes: Option<usize>) {
        let mut whole = least_align_bytes.map(|align_bytes| Layout { size_bytes: 0, align_bytes });
        let mut fields = Vec::with_capacity(members.len());
        for Member { name, ty, align_bytes } in members {
            let mut offset_bytes = 0;
            whole = whole.and_then(|whole| {
                if !self.is_union {
                    offset_bytes = whole.size_bytes.checked_next_multiple_of(align_bytes?)?;
                }
                let size_bytes = whole.size_bytes.max(offset_bytes.checked_add(ty.size_bytes()?)?);
                Some(Layout { size_bytes, align_bytes: whole.align_bytes.max(align_bytes?) })
            });
            fields.push(Field { name, ty, offset_bytes });
        }
        let layout = whole.and_then(|whole| {
            Some(Layout { size_bytes: whole.size_bytes.checked_next_multiple_of(whole.align_bytes)?, ..whole })
        });
        let depth = fields.iter().map(|field| field.ty.depth() + 1).max().unwrap_or(0);
        let holds_pointer = fields.iter().any(|field| field.ty.holds_pointer());
        self.body.get_or_init(|| Body { fields, layout, depth, holds_pointer });
    }

    /// Its Rust path, if Rust declares it.
    pub fn origin(&self) -> Option<&'static str> {
        self.origin
    }

    /// Its tag, or else the first typedef of it.
    pub fn name(&self) -> Option<&str> {
        self.name.get().map(String::as_str)
    }

    /// Its members. There are none until it is defined.
    pub fn fields(&self) -> &[Field] {
        self.body.get().map_or(&[], |body| &body.fields)
    }

    pub(crate) fn is_defined(&self) -> bool {
        self.body.get().is_some()
    }

    pub(crate) fn layout(&self) -> Option<Layout> {
        self.body.get()?.layout
    }

    pub(super) fn holds_pointer(&self) -> bool {
        self.body.get().is_some_and(|body| body.holds_pointer)
    }

    pub(super) fn depth(&self) -> usize {
        self.body.get().map_or(0, |body| body.depth)
    }

    /// The member called `name`, looking into anonymous members too.
    pub(crate) fn find(&self, name: &str) -> Option<&Field> {
        self.fields().iter().find_map(|field| match &field.ty {
            Type::Struct(inner) if field.name.is_empty() => inner.find(name),
            _ => (field.name == name).then_some(field),
        })
    }
}
