//! Structs and unions.

use std::sync::Arc;

use super::{Enum, Layout, Scalar, Type};
use crate::text::names::as_written;

/// The one field of an opaque struct.
const OPAQUE_FIELD: &str = "__opaque_bytes";

/// A struct or union.
#[derive(Debug)]
pub struct Struct {
    /// The Rust path of a struct that Rust declares.
    pub(crate) origin: Option<&'static str>,
    pub(crate) is_union: bool,
    pub(crate) name: Option<String>,
    /// The name of a generic struct without its arguments.
    pub(crate) short_name: Option<String>,
    pub(crate) fields: Vec<Field>,
    /// `None` if it is incomplete, or has something that is not understood.
    pub(crate) layout: Option<Layout>,
    /// Whether a `bool` is certainly in it. A union may be holding another member.
    pub(crate) holds_bool: bool,
    pub(crate) holds_pointer: bool,
    /// Whether it is Rust's, and some bytes are no value of it.
    pub(crate) is_checked: bool,
}

/// A member that has been laid out.
#[derive(Debug)]
pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its offset, which means nothing unless the struct has a layout.
    pub offset_bytes: usize,
}

/// Where the members of a struct or union are, and the layout of the whole.
pub(crate) struct Placement {
    pub offsets_bytes: Vec<usize>,
    pub layout: Layout,
}

/// Places members by C's rules. Returns `None` if one has no layout, or the size overflows.
pub(crate) fn place_members(
    members: impl Iterator<Item = Option<Layout>>,
    is_union: bool,
    least_align_bytes: usize,
) -> Option<Placement> {
    let mut offsets_bytes = Vec::new();
    let mut end_bytes = 0_usize;
    let mut align_bytes = least_align_bytes;
    for member in members {
        let member = member?;
        let offset_bytes = if is_union {
            0
        } else {
            end_bytes.checked_next_multiple_of(member.align_bytes)?
        };
        end_bytes = end_bytes.max(offset_bytes.checked_add(member.size_bytes)?);
        align_bytes = align_bytes.max(member.align_bytes);
        offsets_bytes.push(offset_bytes);
    }
    let size_bytes = end_bytes.checked_next_multiple_of(align_bytes)?;
    Some(Placement {
        offsets_bytes,
        layout: Layout {
            size_bytes,
            align_bytes,
        },
    })
}

impl Struct {
    /// The array that the host has for it, if it is one of CUDA's vectors that OpenCL C lacks, such as its `float3`.
    pub fn as_lanes(&self) -> Option<Type> {
        let name = as_written(self.name()?);
        let first = &self.fields.first()?.ty;
        let count = self.fields.len();
        let lane_name = name
            .strip_suffix(&count.to_string())?
            .replace("longlong", "long");
        let is_vector = first.to_string() == lane_name
            && self.fields.iter().all(|field| field.ty.is_identical(first));
        is_vector.then(|| Type::array(first.clone(), count))
    }

    /// The type that the host has for it, if it is CUDA's `__half` or `__half2`.
    pub fn as_half(&self) -> Option<Type> {
        let own = match &*as_written(self.name()?) {
            "__half" => Type::Scalar(Scalar::Half),
            "__half2" => Type::Vector(Scalar::Half, 2),
            _ => return None,
        };
        (own.layout() == self.layout).then_some(own)
    }

    /// The array, the number or the vector that the host has for it, if it is one of those structs of CUDA's.
    pub fn as_plain(&self) -> Option<Type> {
        self.as_half().or_else(|| self.as_lanes())
    }

    /// The type of the bytes that stand for a struct or a union which Rust cannot mirror.
    pub fn opaque(origin: &'static str, name: &str, layout: Layout) -> Type {
        let bytes = Type::array(Type::Scalar(Scalar::UChar), layout.size_bytes);
        Self::from_rust(
            origin,
            [name; 2],
            vec![(OPAQUE_FIELD, bytes)],
            layout.align_bytes,
        )
    }

    /// Whether [`opaque`](Self::opaque) has made it.
    pub(super) fn is_opaque(&self) -> bool {
        matches!(&self.fields[..], [only] if only.name == OPAQUE_FIELD)
    }

    /// Rust's name for it, if it is CUDA's `__nv_bfloat16` or `__nv_bfloat162`.
    pub fn bfloat_name(&self) -> Option<&'static str> {
        match &*as_written(self.name()?) {
            "__nv_bfloat16" => Some("BFloat16"),
            "__nv_bfloat162" => Some("BFloat162"),
            _ => None,
        }
    }

    /// The type of a `#[repr(C)]` struct with this path, members and alignment. The first of its names has any generic
    /// arguments, and the second has none.
    pub fn from_rust(
        origin: &'static str,
        names: [&str; 2],
        fields: Vec<(&str, Type)>,
        align_bytes: usize,
    ) -> Type {
        Self::of_members(origin, names, fields, align_bytes, false)
    }

    pub(super) fn of_members(
        origin: &'static str,
        [name, short_name]: [&str; 2],
        fields: Vec<(&str, Type)>,
        align_bytes: usize,
        is_union: bool,
    ) -> Type {
        let layouts = fields.iter().map(|(_, ty)| ty.layout());
        let (offsets_bytes, layout) = match place_members(layouts, is_union, align_bytes) {
            Some(placement) => (placement.offsets_bytes, Some(placement.layout)),
            None => (vec![0; fields.len()], None),
        };
        let field = |((name, ty), offset_bytes): ((&str, Type), usize)| Field {
            name: name.to_owned(),
            ty,
            offset_bytes,
        };
        let any = |has: fn(&Type) -> bool| fields.iter().any(|(_, ty)| has(ty));
        Type::Struct(Arc::new(Self {
            origin: Some(origin),
            is_union,
            name: Some(name.to_owned()),
            short_name: (short_name != name).then(|| short_name.to_owned()),
            layout,
            holds_bool: !is_union && any(Type::holds_bool),
            holds_pointer: any(Type::holds_pointer),
            is_checked: any(Type::is_checked),
            fields: fields.into_iter().zip(offsets_bytes).map(field).collect(),
        }))
    }

    /// Whether it is a union.
    pub fn is_union(&self) -> bool {
        self.is_union
    }

    /// The tag and the union of one of Rust's enums that has data.
    pub fn as_enum(&self) -> Option<(&Enum, &Field)> {
        let [tag, payload] = &self.fields[..] else {
            return None;
        };
        match &tag.ty {
            Type::Enum(tag) if self.origin.is_some() && payload.name.is_empty() => {
                Some((tag, payload))
            }
            _ => None,
        }
    }

    /// All that kernels can call it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.name.iter().chain(&self.short_name).map(String::as_str)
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
