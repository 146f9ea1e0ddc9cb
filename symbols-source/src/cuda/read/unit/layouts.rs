//! The sizes of types, and the data members of classes.

use std::rc::Rc;

use super::classes::Class;
use super::describe::describe;
use super::scopes::{ItemId, ScopeId};
use super::types::{Kind, Type};
use super::{Unit, classes};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::build::copying;
use crate::cuda::read::parse;
use crate::cuda::read::parse::{attributes, declarators};
use crate::cuda::skim::items::{CONSTRUCTOR, What};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Member, Placement, RecordBody};
use crate::layout::{Layout, Scalar, place_members};
use crate::syntax::{Alignment, Id};

/// An array that is larger would overflow the sums that a layout makes.
const MOST_ARRAY_BYTES: usize = 1 << 60;

/// What is known of a class once it is complete.
pub struct Body {
    pub fields: Vec<Field>,
    pub layout: Layout,
    pub is_union: bool,
    /// Whether making one with no arguments runs code.
    pub needs_construction: bool,
    /// Whether it or a member has a copy constructor, an assignment or a destructor of its own.
    pub has_own_copying: bool,
    /// Whether a member has one of those.
    pub has_inner_copying: bool,
    pub holds_pointer: bool,
}

#[derive(Clone)]
pub struct Field {
    /// It is empty for an anonymous struct or union.
    pub name: String,
    pub ty: Type,
    pub offset_bytes: usize,
    /// The start of its initialiser.
    pub default: Option<At>,
    pub is_mutable: bool,
}

impl Field {
    pub fn new(name: &str, ty: Type, offset_bytes: usize) -> Self {
        Self {
            name: name.to_owned(),
            ty,
            offset_bytes,
            default: None,
            is_mutable: false,
        }
    }

    /// Its class, if it is an anonymous struct or union.
    pub fn anonymous_class(&self) -> Option<Id<Class>> {
        self.ty.class().filter(|_| self.name.is_empty())
    }
}

pub fn layout(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<Layout> {
    let natural = |size_bytes| {
        Ok(Layout {
            size_bytes,
            align_bytes: size_bytes,
        })
    };
    match &ty.kind {
        Kind::Number(number) => natural(number.scalar().size_bytes()),
        Kind::Enum(id) => natural(unit.enums[*id].stored.scalar().size_bytes()),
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
    let body = complete(unit, class, keyword).map(Rc::new);
    unit.classes[class].body = Some(body.clone());
    body
}

fn complete(unit: &mut Unit<'_>, class: Id<Class>, keyword: At) -> Result<Body> {
    let pack_bytes = match unit.tokens.packing(keyword) {
        Alignment::Natural => None,
        Alignment::Bytes(bytes) => Some(bytes as usize),
        Alignment::Unknown => {
            return Err(Failure::refused(
                keyword,
                "a struct after a `#pragma pack` that is not valid",
            ));
        }
    };
    let scope = unit.classes[class].scope;
    let placement = attributes::of_tag(unit, scope, keyword)?;
    let mut record = RecordBody {
        at: keyword,
        members: Vec::new(),
        placement,
        pack_bytes,
    };
    let mut fields = Vec::new();
    let mut member_layouts = Vec::new();
    for id in unit.classes[class]
        .members
        .clone()
        .transpose()?
        .unwrap_or_default()
    {
        let (field, own) = field(unit, scope, id)?;
        let natural = layout(unit, &field.ty, unit.item(id).name_at)?;
        member_layouts.push(member_layout(natural, own, &record));
        let name = (!field.name.is_empty()).then(|| naming::member(&field.name));
        record.members.push(Member {
            name,
            ty: unit.lower_object(&field.ty),
            placement: own,
        });
        fields.push(field);
    }
    // In C++ an empty class has one byte.
    if fields.is_empty() {
        record.members.push(Member {
            name: Some("empty".into()),
            ty: Scalar::Char.into(),
            placement: Placement::default(),
        });
        member_layouts.push(Layout {
            size_bytes: 1,
            align_bytes: 1,
        });
    }
    let is_union = unit.tokens.text(keyword) == "union";
    let placed = place_members(
        member_layouts.into_iter().map(Some),
        is_union,
        placement.align_bytes.unwrap_or(1),
    );
    let (offsets_bytes, layout) =
        placed.ok_or_else(|| Failure::invalid(keyword, "this struct is too large"))?;
    for (field, offset_bytes) in fields.iter_mut().zip(offsets_bytes) {
        field.offset_bytes = offset_bytes;
    }
    if let tree::Kind::Record(id) = unit.classes[class].lowered {
        unit.program.records[id].body = Some(record);
        unit.program.defined_records.push(id);
    }
    let mut inner = Vec::new();
    for class in fields
        .iter()
        .filter_map(|field| field.ty.innermost().class())
    {
        inner.push(body(unit, class, keyword)?);
    }
    let has_inner_copying = inner.iter().any(|body| body.has_own_copying);
    let is_pointer = |field: &Field| {
        matches!(
            field.ty.innermost().kind,
            Kind::Pointer(_) | Kind::Reference { .. }
        )
    };
    Ok(Body {
        needs_construction: !classes::members_named(unit, class, CONSTRUCTOR).is_empty()
            || fields.iter().any(|field| field.default.is_some())
            || inner.iter().any(|body| body.needs_construction),
        has_own_copying: has_inner_copying
            || copying::copies_by(unit, class, CONSTRUCTOR)
            || copying::copies_by(unit, class, "=")
            || classes::destructor(unit, class).is_some(),
        has_inner_copying,
        holds_pointer: fields.iter().any(is_pointer) || inner.iter().any(|body| body.holds_pointer),
        fields,
        layout,
        is_union,
    })
}

/// A member's layout, after its own attributes and those of its record.
fn member_layout(natural: Layout, own: Placement, record: &RecordBody) -> Layout {
    let least_bytes = if own.is_packed || record.placement.is_packed {
        1
    } else {
        natural.align_bytes
    };
    let asked_bytes = least_bytes.max(own.align_bytes.unwrap_or(1));
    Layout {
        align_bytes: asked_bytes.min(record.pack_bytes.unwrap_or(asked_bytes)),
        ..natural
    }
}

fn field(unit: &mut Unit<'_>, scope: ScopeId, id: ItemId) -> Result<(Field, Placement)> {
    let item = unit.item(id);
    if let What::Anonymous(keyword) = item.what {
        let ty = classes::tag_at(unit, scope, keyword)?;
        return Ok((Field::new("", ty, 0), Placement::default()));
    }
    parse::outside(unit, scope, item.start, |parser| {
        let (specifiers, declarator) = declarators::of_item(parser, &item)?;
        let default = match parser.cursor.peek() {
            ":" => return Err(Failure::refused(item.name_at, "a bit-field")),
            "=" | "{" => Some(parser.cursor.at),
            _ => None,
        };
        let placement = declarator.placement(&specifiers);
        Ok((
            Field {
                default,
                is_mutable: item.flags.is_mutable,
                ..Field::new(item.name, declarator.ty, 0)
            },
            placement,
        ))
    })
}

/// Checks that device code can have an object of this type.
pub fn check_object(unit: &mut Unit<'_>, ty: &Type, at: At) -> Result<()> {
    layout(unit, ty, at)?;
    let Some(class) = ty.innermost().class() else {
        return Ok(());
    };
    let _level = unit.budget.descend(at)?;
    unit.budget.spend(1);
    if let Some(destructor) = classes::destructor(unit, class) {
        return Err(Failure::refused(
            destructor,
            "a destructor that does something",
        ));
    }
    let body = body(unit, class, at)?;
    if body.has_inner_copying {
        for field in &body.fields {
            check_object(unit, &field.ty, at)?;
        }
    }
    Ok(())
}
