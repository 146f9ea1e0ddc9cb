//! Completes a class: reads its bases and its data members, places them, and writes its struct.

use std::rc::Rc;

use super::offsets::Placer;
use super::placing::{self, Part, Placed};
use super::record::{self, RecordWriter, Slot};
use super::{Body, Field, FieldKind, body};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::copying;
use crate::cuda::read::parse::{self, attributes, declarators, expressions};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::scopes::{ItemId, ScopeId};
use crate::cuda::read::unit::types::{Kind, Number};
use crate::cuda::read::unit::{Unit, bases, classes};
use crate::cuda::skim::items::{CONSTRUCTOR, DESTRUCTOR, ItemKind};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Member, MemberRole, RecordBody};
use crate::layout::{Layout, Scalar};
use crate::syntax::{Alignment, Id};

/// Completes a class from its definition.
pub fn defined(unit: &mut Unit<'_>, class: Id<Class>, keyword: At) -> Result<Body> {
    if let Some(failure) = &unit.classes[class].host_only {
        return Err(failure.clone());
    }
    let pack_bytes = match unit.tokens.packing(keyword) {
        Alignment::Natural => None,
        Alignment::Bytes(bytes) => Some(bytes as usize),
        Alignment::Unknown => {
            let what = "a struct after a `#pragma pack` that is not valid";
            return Err(Failure::refused(keyword, what));
        }
    };
    let scope = unit.classes[class].scope;
    let outline = RecordBody {
        at: keyword,
        members: Vec::new(),
        placement: attributes::of_tag(unit, scope, keyword)?,
        pack_bytes,
    };
    let mut parts = Vec::new();
    for (position, base) in unit.classes[class].bases.clone().iter().enumerate() {
        let mut name = if position == 0 {
            "base".to_owned()
        } else {
            format!("base{}", position + 1)
        };
        while unit.scopes[scope].names.contains_key(name.as_str()) {
            name.push('_');
        }
        let is_empty = body(unit, base.class, keyword)?.is_empty;
        let field = Field {
            kind: FieldKind::Base { is_empty },
            ..Field::new(&name, Kind::Class(base.class).into(), 0)
        };
        parts.push(Part::new(field, keyword));
    }
    let members = unit.classes[class].members.clone().transpose()?;
    for id in members.unwrap_or_default() {
        parts.push(data_member(unit, scope, id)?);
    }
    from_parts(unit, class, parts, outline)
}

fn data_member(unit: &mut Unit<'_>, scope: ScopeId, id: ItemId) -> Result<Part> {
    let item = unit.item(id);
    if let ItemKind::Anonymous(keyword) = item.kind {
        let ty = classes::tag_at(unit, scope, keyword)?;
        return Ok(Part::new(Field::new("", ty, 0), keyword));
    }
    parse::outside(unit, scope, item.start, |parser| {
        let (specifiers, mut declarator) = declarators::of_item(parser, &item)?;
        let mut width = None;
        if parser.cursor.eat(":") {
            width = Some(expressions::count(parser)?);
            attributes::read(parser, &mut declarator.attributes)?;
            let number = parser
                .builder
                .unit
                .stored_number(&declarator.ty)
                .filter(|it| it.is_integer());
            if width > number.map(|it: Number| 8 * it.scalar().size_bytes()) {
                let what = "a bit-field that is no integer, or is wider than its type,";
                return Err(Failure::refused(item.name_at, what));
            }
        }
        let placement = declarator.placement(&specifiers);
        let field = Field {
            default: matches!(parser.cursor.peek(), "=" | "{").then_some(parser.cursor.at),
            is_mutable: item.flags.is_mutable,
            ..Field::new(item.name, declarator.ty, 0)
        };
        Ok(Part {
            field,
            placement,
            width,
            at: item.name_at,
        })
    })
}

/// Places the parts, and writes the class's struct. `outline` has the attributes of the class, and no members.
pub fn from_parts(
    unit: &mut Unit<'_>,
    class: Id<Class>,
    mut parts: Vec<Part>,
    outline: RecordBody,
) -> Result<Body> {
    let at = outline.at;
    let is_union = unit.tokens.text(at) == "union";
    let is_packed = outline.placement.is_packed;
    let mut placer = Placer::new(is_union, outline.placement.align_bytes.unwrap_or(1));
    let mut placed = Vec::new();
    for part in &mut parts {
        placed.push(placing::place(unit, &mut placer, part, &outline)?);
    }
    let too_large = || Failure::invalid(at, "this struct is too large");
    let unpadded_bytes = placer.unpadded_bytes().ok_or_else(too_large)?;
    let layout = Layout {
        size_bytes: unpadded_bytes.max(1).next_multiple_of(placer.align_bytes),
        align_bytes: placer.align_bytes,
    };
    let mut inner = Vec::new();
    for part in &parts {
        if let Some(class) = part.field.ty.innermost().class() {
            inner.push(body(unit, class, at)?);
        }
    }
    let is_plain = is_plain(unit, class, &parts) && inner.iter().all(|body| body.is_plain);
    let base_size_bytes = if is_plain {
        layout.size_bytes
    } else {
        unpadded_bytes
    };

    let mut writer = RecordWriter::new(unit, class, outline);
    let groups = slots(
        &mut writer,
        &mut parts,
        &placed,
        layout,
        base_size_bytes,
        is_union,
    );
    let record = write_record(writer, groups, layout, is_union);
    // A bit-field with no name only takes room.
    parts.retain(|part| part.width.is_none() || !part.field.name.is_empty());
    let fields: Vec<_> = parts.into_iter().map(|part| part.field).collect();
    let has_same_members = has_same_members(&fields, &record.members);
    if let tree::Kind::Record(id) = unit.classes[class].lowered {
        unit.program.records[id].body = Some(record);
        unit.program.defined_records.push(id);
    }

    let is_empty = !placer.has_data();
    let mut empties = placer.into_empties();
    if is_empty {
        empties.insert((class, 0));
    }
    let holds_pointer =
        fields.iter().any(is_pointer) || inner.iter().any(|body| body.holds_pointer);
    let mut complete = Body {
        is_union,
        is_empty,
        is_plain,
        is_packed,
        has_same_members,
        base_size_bytes,
        empties,
        ..Body::plain(fields, layout, holds_pointer)
    };
    note_special_members(unit, class, &inner, &mut complete);
    Ok(complete)
}

fn is_pointer(field: &Field) -> bool {
    matches!(
        field.ty.innermost().kind,
        Kind::Pointer(_) | Kind::Reference { .. }
    )
}

fn has_same_members(fields: &[Field], members: &[Member]) -> bool {
    let mut pairs = fields.iter().zip(members);
    fields.is_empty()
        || (fields.len() == members.len()
            && pairs.all(|(field, member)| field.is_stored_as(member)))
}

/// Notes which special member functions run code. `inner` has the bodies of the bases and data members.
fn note_special_members(unit: &mut Unit<'_>, class: Id<Class>, inner: &[Rc<Body>], own: &mut Body) {
    own.needs_construction = !bases::constructors(unit, class).is_empty()
        || own.fields.iter().any(|field| field.default.is_some())
        || inner.iter().any(|body| body.needs_construction);
    own.needs_destruction = classes::destructor(unit, class).is_some()
        || (!own.is_union && inner.iter().any(|body| body.needs_destruction));
    own.has_inner_copying = inner.iter().any(|body| body.has_own_copying);
    own.has_own_copying = own.has_inner_copying
        || copying::copies_by(unit, class, CONSTRUCTOR)
        || copying::copies_by(unit, class, "=");
}

/// Whether the class is a POD for the purpose of layout, leaving its members' classes aside. Host functions count
/// too.
fn is_plain(unit: &mut Unit<'_>, class: Id<Class>, parts: &[Part]) -> bool {
    let own = &unit.classes[class];
    let declares = |name| !unit.scopes.functions(own.scope, name, 0).is_empty();
    let is_plain_part = |part: &Part| part.field.default.is_none() && !part.field.ty.is_reference();
    own.bases.is_empty()
        && !own.has_non_public_data
        && !declares(CONSTRUCTOR)
        && !declares(DESTRUCTOR)
        && parts.iter().all(is_plain_part)
        && !copying::declares_copy_assignment(unit, class)
}

/// The struct's members for each part, or for each run of bit-fields. This also tells each bit-field its words.
fn slots(
    writer: &mut RecordWriter<'_>,
    parts: &mut [Part],
    placed: &[Placed],
    layout: Layout,
    base_size_bytes: usize,
    is_union: bool,
) -> Vec<Vec<Slot>> {
    let start_bytes = |placed: &Placed| match placed {
        Placed::EmptyBase => None,
        Placed::Whole(slot) => Some(slot.offset_bytes),
        Placed::Bits(bits, _) => Some((bits.start / 8) as usize),
    };
    // Threads may write to two runs at once, and a bit-field of no width ends one.
    let has_bits = |placed: &Placed| matches!(placed, Placed::Bits(bits, _) if !bits.is_empty());
    let mut groups = Vec::new();
    let mut first = 0;
    for run in placed.chunk_by(|a, b| has_bits(a) && has_bits(b) && !is_union) {
        let after = first + run.len();
        match (&run[0], &run[run.len() - 1]) {
            (Placed::Whole(slot), _) => groups.push(vec![slot.clone()]),
            (Placed::Bits(start, _), Placed::Bits(end, _)) if !start.is_empty() => {
                let bytes = (start.start / 8) as usize..end.end.div_ceil(8) as usize;
                let limit_bytes = match placed[after..].iter().find_map(start_bytes) {
                    Some(next) if !is_union => next,
                    _ => base_size_bytes,
                };
                let type_sizes = run.iter().map(|placed| match placed {
                    Placed::Bits(_, type_bytes) => *type_bytes,
                    _ => 1,
                });
                let most_bytes = type_sizes.max().unwrap_or(1).min(layout.align_bytes);
                let words = writer.words(bytes, limit_bytes, most_bytes);
                for (part, own) in parts[first..after].iter_mut().zip(run) {
                    if let (Placed::Bits(bits, _), Some(width)) = (own, part.width) {
                        part.field.kind =
                            FieldKind::Bits(Rc::new(record::pieces(&words, bits.start, width)));
                    }
                }
                groups.push(words);
            }
            _ => {}
        }
        first = after;
    }
    groups
}

fn write_record(
    mut writer: RecordWriter<'_>,
    groups: Vec<Vec<Slot>>,
    layout: Layout,
    is_union: bool,
) -> RecordBody {
    let all = groups.concat();
    let mut members = Vec::new();
    let mut end_bytes = 0;
    if is_union {
        for group in &groups {
            let (mut row, own_end_bytes) = writer.in_a_row(group, 0);
            if row.len() > 1 {
                row = vec![writer.anonymous(row, false)];
            }
            members.extend(row);
            end_bytes = end_bytes.max(own_end_bytes);
        }
    } else {
        (members, end_bytes) = writer.in_a_row(&all, 0);
    }
    // In C++ an empty class has one byte.
    if members.is_empty() {
        members.push(Member {
            role: MemberRole::Padding,
            ..Member::new("empty".into(), Scalar::Char.into())
        });
        end_bytes = 1;
    }
    if end_bytes.next_multiple_of(layout.align_bytes) < layout.size_bytes {
        let start_bytes = if is_union { 0 } else { end_bytes };
        members.push(writer.padding(layout.size_bytes - start_bytes, 1));
    }
    let mut record = RecordBody {
        members,
        ..writer.outline
    };
    let of_members = all.iter().map(|slot| slot.layout.align_bytes).max();
    if of_members.unwrap_or(1) < layout.align_bytes {
        record.placement.align_bytes = Some(layout.align_bytes);
    }
    record
}
