//! Completes a class: reads its bases and its data members, places them, and writes its struct.

use std::ops::Range;
use std::rc::Rc;

use super::offsets::{Empties, Placer};
use super::record::{self, RecordWriter, Slot};
use super::{Body, Field, FieldKind, body, layout};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::build::copying;
use crate::cuda::read::parse::{self, attributes, declarators, expressions};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::scopes::{ItemId, ScopeId};
use crate::cuda::read::unit::types::{Kind, Number};
use crate::cuda::read::unit::{Unit, bases, classes};
use crate::cuda::skim::items::{self, CONSTRUCTOR, DESTRUCTOR, What};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Member, MemberRole, Placement, RecordBody};
use crate::layout::{Layout, Scalar};
use crate::syntax::{Alignment, Id};

/// A base or a data member, as it is declared.
pub struct Part {
    field: Field,
    placement: Placement,
    /// That of a bit-field.
    width: Option<usize>,
    at: At,
}

impl Part {
    pub fn new(field: Field, at: At) -> Self {
        Self {
            field,
            placement: Placement::default(),
            width: None,
            at,
        }
    }
}

/// A part that has been placed.
enum Placed {
    EmptyBase,
    Whole(Slot),
    /// A bit-field's bits, and the size of its type.
    Bits(Range<u128>, usize),
}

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
    if let What::Anonymous(keyword) = item.what {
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
                .stored(&declarator.ty)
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

/// `outline` has the attributes of the class.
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
        placed.push(place(unit, &mut placer, part, &outline)?);
    }
    let too_large = || Failure::invalid(at, "this struct is too large");
    let unpadded_bytes = placer.unpadded_bytes().ok_or_else(too_large)?;
    let layout = Layout {
        size_bytes: unpadded_bytes.max(1).next_multiple_of(placer.align_bytes),
        align_bytes: placer.align_bytes,
    };
    let mut inner = Vec::new();
    for class in parts
        .iter()
        .filter_map(|part| part.field.ty.innermost().class())
    {
        inner.push(body(unit, class, at)?);
    }
    let is_plain = is_plain(unit, class, &parts) && inner.iter().all(|body| body.is_plain);
    let base_size_bytes = if is_plain {
        layout.size_bytes
    } else {
        unpadded_bytes
    };

    let declared: Vec<_> = unit.scopes[unit.classes[class].scope]
        .names
        .keys()
        .copied()
        .collect();
    let is_anonymous = items::tag_head(unit.tokens, at)
        .name_or_declarator(unit.tokens)
        .is_none();
    let mut writer = RecordWriter {
        program: &mut unit.program,
        outline,
        is_taken: &|name| declared.contains(&name),
        suffix: if is_anonymous {
            format!("_{}", class.index())
        } else {
            String::new()
        },
        name_count: 0,
    };
    let groups = slots(
        &mut writer,
        &mut parts,
        &placed,
        layout,
        base_size_bytes,
        is_union,
    );
    let record = write_record(writer, groups, layout, is_union);
    let fields = parts
        .into_iter()
        .filter(|part| part.width.is_none() || !part.field.name.is_empty());
    let fields: Vec<_> = fields.map(|part| part.field).collect();
    let has_same_members = fields.is_empty()
        || (fields.len() == record.members.len()
            && fields
                .iter()
                .zip(&record.members)
                .all(|(field, member)| field.is_stored_as(member)));
    if let tree::Kind::Record(id) = unit.classes[class].lowered {
        unit.program.records[id].body = Some(record);
        unit.program.defined_records.push(id);
    }

    let is_empty = !placer.has_data();
    let mut empties = placer.into_empties();
    empties.extend(is_empty.then_some((class, 0)));
    let has_inner_copying = inner.iter().any(|body| body.has_own_copying);
    let is_pointer = |field: &Field| {
        matches!(
            field.ty.innermost().kind,
            Kind::Pointer(_) | Kind::Reference { .. }
        )
    };
    Ok(Body {
        needs_construction: !bases::constructors(unit, class).is_empty()
            || fields.iter().any(|field| field.default.is_some())
            || inner.iter().any(|body| body.needs_construction),
        needs_destruction: classes::destructor(unit, class).is_some()
            || (!is_union && inner.iter().any(|body| body.needs_destruction)),
        has_own_copying: has_inner_copying
            || copying::copies_by(unit, class, CONSTRUCTOR)
            || copying::copies_by(unit, class, "="),
        has_inner_copying,
        holds_pointer: fields.iter().any(is_pointer) || inner.iter().any(|body| body.holds_pointer),
        fields,
        layout,
        is_union,
        is_empty,
        is_plain,
        is_packed,
        has_same_members,
        base_size_bytes,
        empties,
    })
}

/// Packing follows nvcc's device code. Unlike with gcc, and so in nvcc's host code, the attribute `packed` applies to
/// bases, any packing applies to a bit-field of no width, and under `#pragma pack` one with no name aligns its class.
fn place(
    unit: &mut Unit<'_>,
    placer: &mut Placer,
    part: &mut Part,
    outline: &RecordBody,
) -> Result<Placed> {
    let Part {
        field, placement, ..
    } = part;
    let natural = layout(unit, &field.ty, part.at)?;
    let inner = match field.ty.innermost().class() {
        Some(class) => Some(body(unit, class, part.at)?),
        None => None,
    };
    let is_base = matches!(field.kind, FieldKind::Base { .. });
    let is_beyond_pragma = |own_bytes: usize| {
        let least_bytes = if placement.is_packed || outline.placement.is_packed {
            1
        } else {
            natural.align_bytes
        };
        outline
            .pack_bytes
            .is_some_and(|pack_bytes| own_bytes.max(least_bytes) > pack_bytes)
    };
    if placement
        .align_bytes
        .is_some_and(|it| part.width.is_some() || is_beyond_pragma(it))
    {
        let what = "an alignment on a bit-field, or on a member that `#pragma pack` would lower,";
        return Err(Failure::refused(part.at, what));
    }
    if let Some(class) = field.ty.innermost().class()
        && outline.placement.is_packed
        && !(is_base || placement.is_packed)
        && resists_packing(unit, class, part.at)?
    {
        placement.align_bytes = placement.align_bytes.max(Some(natural.align_bytes));
    }
    let is_packed = placement.is_packed || outline.placement.is_packed;
    let least_bytes = if is_packed { 1 } else { natural.align_bytes };
    let asked_bytes = least_bytes.max(placement.align_bytes.unwrap_or(1));
    let align_bytes = asked_bytes.min(outline.pack_bytes.unwrap_or(asked_bytes));
    if let Some(width) = part.width {
        let boundary_bytes = if width == 0 {
            Some(align_bytes)
        } else {
            (!is_packed && outline.pack_bytes.is_none()).then_some(natural.size_bytes)
        };
        let start = placer.bits(width, boundary_bytes);
        let class_bytes = match outline.pack_bytes {
            _ if width == 0 => 1,
            Some(pack_bytes) => natural.align_bytes.min(pack_bytes).max(align_bytes),
            None if field.name.is_empty() => 1,
            None => align_bytes,
        };
        placer.align_bytes = placer.align_bytes.max(class_bytes);
        return Ok(Placed::Bits(
            start..start + width as u128,
            natural.size_bytes,
        ));
    }
    let layout = Layout {
        align_bytes,
        ..natural
    };
    field.offset_bytes = match &inner {
        Some(base) if is_base => placer.base(base, align_bytes),
        Some(inner) => placer.member(layout, &inner.empties),
        None => placer.member(layout, &Empties::new()),
    };
    if field.is_empty_base() {
        return Ok(Placed::EmptyBase);
    }
    // The tree's types have no typedefs.
    if field.ty.typedef_align_bytes().is_some() && !is_packed {
        placement.align_bytes = Some(asked_bytes);
    }
    let member = Member {
        name: (!field.name.is_empty()).then(|| naming::member(&field.name)),
        ty: unit.lower_object(&field.ty),
        placement: *placement,
        role: if is_base {
            MemberRole::Base
        } else {
            MemberRole::Data
        },
    };
    Ok(Placed::Whole(Slot {
        member,
        offset_bytes: field.offset_bytes,
        layout,
    }))
}

/// Whether a member of this class keeps its alignment in a class that has the attribute `packed`, as a `__half` does.
fn resists_packing(unit: &mut Unit<'_>, class: Id<Class>, at: At) -> Result<bool> {
    let own = body(unit, class, at)?;
    if own.is_plain || own.is_packed || own.layout.align_bytes == 1 {
        return Ok(false);
    }
    let Class {
        scope,
        has_hidden_data,
        ..
    } = unit.classes[class];
    if has_hidden_data || !unit.scopes.functions(scope, CONSTRUCTOR, 0).is_empty() {
        return Ok(true);
    }
    // nvcc's host code leaves all others alone too, but its device code packs some of them.
    let what = "a packed class with a member that is no plain struct and has no constructor";
    Err(Failure::refused(at, what))
}

/// Whether C could have declared it, leaving its members' classes aside. The host's functions count too.
fn is_plain(unit: &mut Unit<'_>, class: Id<Class>, parts: &[Part]) -> bool {
    let own = &unit.classes[class];
    let declares = |name| !unit.scopes.functions(own.scope, name, 0).is_empty();
    let is_plain_part = |part: &Part| part.field.default.is_none() && !part.field.ty.is_reference();
    own.bases.is_empty()
        && !own.has_hidden_data
        && !declares(CONSTRUCTOR)
        && !declares(DESTRUCTOR)
        && parts.iter().all(is_plain_part)
        && !copying::declares_copy_assignment(unit, class)
}

/// The struct's members for each part, or for each run of bit-fields. Those learn here which words they lie in.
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
                let next = placed[after..]
                    .iter()
                    .find_map(start_bytes)
                    .filter(|_| !is_union);
                let sizes = run.iter().map(|it| {
                    if let Placed::Bits(_, size) = it {
                        *size
                    } else {
                        1
                    }
                });
                let most_bytes = sizes.max().unwrap_or(1).min(layout.align_bytes);
                let words = writer.words(bytes, next.unwrap_or(base_size_bytes), most_bytes);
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
