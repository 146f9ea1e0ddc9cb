//! The sizes of types, and the data members of classes.

mod completing;
mod offsets;
mod placing;
mod record;

use std::rc::Rc;

use self::offsets::Empties;
use self::placing::Part;
use super::classes::Class;
use super::describe::describe;
use super::types::{Kind, Type};
use super::{Unit, classes};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Member, Placement, RecordBody};
use crate::layout::{Layout, Scalar};
use crate::syntax::Id;

/// An array that is larger would overflow the sums that a layout makes.
const MOST_ARRAY_BYTES: usize = 1 << 60;

/// What is known of a class once it is complete.
pub struct Body {
    /// Its bases, and then its data members.
    pub fields: Vec<Field>,
    pub layout: Layout,
    pub is_union: bool,
    /// Whether making one with no arguments runs code.
    pub needs_construction: bool,
    pub needs_destruction: bool,
    /// Whether it or a member has a copy constructor or an assignment of its own.
    pub has_own_copying: bool,
    /// Whether a member has one of those.
    pub has_inner_copying: bool,
    pub holds_pointer: bool,
    /// Whether it has no data, and so takes no room as a base.
    pub is_empty: bool,
    /// Whether its struct has one member for each field and no other, so that C's braces can initialise it.
    pub has_same_members: bool,
    /// Whether it is what the ABI calls a POD for the purpose of layout, which keeps its tail padding as a base.
    is_plain: bool,
    /// Whether it has the attribute `packed`.
    is_packed: bool,
    /// The room that it takes as a base, which lacks the tail padding unless it is plain.
    base_size_bytes: usize,
    empties: Empties,
}

/// The body of a class, or of the elements of an array. Only Rust knows a class that has no definition here.
pub fn body_if_defined(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<Option<Rc<Body>>> {
    let is_defined = |&class: &Id<Class>| {
        unit.classes[class].keyword.is_some() || unit.classes[class].body.is_some()
    };
    let class = ty.innermost().class().filter(is_defined);
    class.map(|class| body(unit, class, at)).transpose()
}

impl Body {
    /// The body of a struct that has no special member functions, such as one that Rust or OpenCL C defines.
    pub fn plain(fields: Vec<Field>, layout: Layout, holds_pointer: bool) -> Self {
        Self {
            fields,
            layout,
            is_union: false,
            needs_construction: false,
            needs_destruction: false,
            has_own_copying: false,
            has_inner_copying: false,
            holds_pointer,
            is_empty: false,
            has_same_members: true,
            is_plain: true,
            is_packed: false,
            base_size_bytes: layout.size_bytes,
            empties: Empties::new(),
        }
    }
}

#[derive(Clone)]
pub struct Field {
    /// The name is empty for an anonymous struct or union.
    pub name: String,
    pub ty: Type,
    pub offset_bytes: usize,
    /// The start of its initialiser.
    pub default: Option<At>,
    pub is_mutable: bool,
    pub kind: FieldKind,
}

#[derive(Clone)]
pub enum FieldKind {
    Member,
    Bits(Rc<Bits>),
    /// A base. An empty one has no member in the struct.
    Base {
        is_empty: bool,
    },
}

/// Where a bit-field lies.
pub struct Bits {
    pub width: usize,
    pub pieces: Vec<Piece>,
}

/// The part of a bit-field that lies in one member of the struct. Its numbers count bits.
pub struct Piece {
    pub word: String,
    pub scalar: Scalar,
    pub start_in_word: usize,
    pub start_in_value: usize,
    pub width: usize,
}

impl Field {
    pub fn new(name: &str, ty: Type, offset_bytes: usize) -> Self {
        Self {
            name: name.to_owned(),
            ty,
            offset_bytes,
            default: None,
            is_mutable: false,
            kind: FieldKind::Member,
        }
    }

    pub fn is_base(&self) -> bool {
        matches!(self.kind, FieldKind::Base { .. })
    }

    pub fn is_empty_base(&self) -> bool {
        matches!(self.kind, FieldKind::Base { is_empty: true })
    }

    fn is_stored_as(&self, member: &Member) -> bool {
        member.name.as_deref().unwrap_or_default() == naming::member(&self.name)
    }

    /// Its class, if it is an anonymous struct or union.
    pub fn anonymous_class(&self) -> Option<Id<Class>> {
        if self.name.is_empty() {
            self.ty.class()
        } else {
            None
        }
    }
}

pub fn layout(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<Layout> {
    let natural = natural_layout(unit, ty, at)?;
    Ok(Layout {
        align_bytes: natural
            .align_bytes
            .max(ty.typedef_align_bytes().unwrap_or(1)),
        ..natural
    })
}

fn natural_layout(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<Layout> {
    let natural = |size_bytes| {
        Ok(Layout {
            size_bytes,
            align_bytes: size_bytes,
        })
    };
    match &ty.kind {
        Kind::Number(number) => natural(number.scalar().size_bytes()),
        Kind::Enum(id) => natural(unit.enums[*id].stored.scalar().size_bytes()),
        Kind::Pointer(target) | Kind::Reference { target, .. } if target.is_function() => {
            natural(size_of::<u64>())
        }
        Kind::Pointer(_) | Kind::Reference { .. } => natural(unit.device().pointer_size_bytes),
        Kind::Null | Kind::Handle { .. } => natural(size_of::<u64>()),
        Kind::Class(class) => Ok(body(unit, *class, at)?.layout),
        Kind::Array(element, Some(length)) => {
            let element = layout(unit, element, at)?;
            match element.size_bytes.checked_mul(*length) {
                Some(size_bytes) if size_bytes < MOST_ARRAY_BYTES => Ok(Layout {
                    size_bytes,
                    ..element
                }),
                _ => Err(Failure::invalid(at, "this array is too large")),
            }
        }
        _ => Err(Failure::invalid(
            at,
            format!("`{}` has no size", describe(unit, ty)),
        )),
    }
}

/// Completes the class, unless that has been done.
pub fn body(unit: &mut Unit<'_>, class: Id<Class>, at: At) -> Result<Rc<Body>> {
    if let Some(known) = &unit.classes[class].body {
        return known.clone();
    }
    classes::open(unit, class, at)?;
    let _level = unit.budget.descend(at)?;
    let circular = Failure::invalid(at, format!("`{}` holds itself", unit.classes[class].name));
    unit.classes[class].body = Some(Err(circular));
    let keyword = unit.classes[class].keyword.unwrap_or(at);
    let body = completing::defined(unit, class, keyword).map(Rc::new);
    unit.classes[class].body = Some(body.clone());
    body
}

/// A data member that is no bit-field, with its offset in the class. It may be one of a base or of an anonymous member.
pub fn find_member(
    unit: &mut Unit<'_>,
    class: Id<Class>,
    name: &str,
    at: At,
) -> Result<Option<Field>> {
    let body = body(unit, class, at)?;
    let is_it = |field: &&Field| field.name == name && matches!(field.kind, FieldKind::Member);
    if let Some(own) = body.fields.iter().find(is_it) {
        return Ok(Some(own.clone()));
    }
    for outer in body
        .fields
        .iter()
        .filter(|field| field.is_base() || field.name.is_empty())
    {
        if let Some(class) = outer.ty.class()
            && let Some(mut inner) = find_member(unit, class, name, at)?
        {
            inner.offset_bytes += outer.offset_bytes;
            return Ok(Some(inner));
        }
    }
    Ok(None)
}

/// Completes a class that has no definition, such as a lambda's.
pub fn complete_with(
    unit: &mut Unit<'_>,
    class: Id<Class>,
    fields: Vec<Field>,
    at: At,
) -> Result<()> {
    let outline = RecordBody {
        at,
        members: Vec::new(),
        placement: Placement::default(),
        pack_bytes: None,
    };
    let parts = fields.into_iter().map(|field| Part::new(field, at));
    let body = completing::from_parts(unit, class, parts.collect(), outline)?;
    unit.classes[class].body = Some(Ok(body.into()));
    Ok(())
}
