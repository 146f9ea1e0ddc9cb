//! Gives each base and data member its alignment, under `packed`, `aligned` and `#pragma pack`, and then places it.

use std::ops::Range;

use super::offsets::{Empties, Placer};
use super::record::Slot;
use super::{Field, body, layout};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::unit::Unit;
use crate::cuda::read::unit::classes::Class;
use crate::cuda::skim::items::CONSTRUCTOR;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Member, MemberRole, Placement, RecordBody};
use crate::layout::Layout;
use crate::syntax::Id;

/// A base or a data member, as it is declared.
pub struct Part {
    pub field: Field,
    pub placement: Placement,
    /// The number of bits, if it is a bit-field.
    pub width: Option<usize>,
    pub at: At,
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
pub enum Placed {
    EmptyBase,
    Whole(Slot),
    /// A bit-field's bits, and the size of its type.
    Bits(Range<u128>, usize),
}

/// Places the next part of a class, whose attributes are in `outline`.
///
/// Packing follows nvcc's device code. Unlike with gcc, and so in nvcc's host code, the attribute `packed` applies to
/// bases, any packing applies to a bit-field of no width, and under `#pragma pack` one with no name aligns its class.
pub fn place(
    unit: &mut Unit<'_>,
    placer: &mut Placer,
    part: &mut Part,
    outline: &RecordBody,
) -> Result<Placed> {
    let natural = layout(unit, &part.field.ty, part.at)?;
    let inner = match part.field.ty.innermost().class() {
        Some(class) => Some(body(unit, class, part.at)?),
        None => None,
    };
    check_alignment(part, natural, outline)?;
    let Part {
        field, placement, ..
    } = part;
    let is_base = field.is_base();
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
        return Ok(place_bits(
            placer,
            part,
            width,
            natural,
            align_bytes,
            outline,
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

/// Refuses an `aligned` attribute on a bit-field, or one that `#pragma pack` contradicts.
fn check_alignment(part: &Part, natural: Layout, outline: &RecordBody) -> Result<()> {
    let Some(own_bytes) = part.placement.align_bytes else {
        return Ok(());
    };
    let is_packed = part.placement.is_packed || outline.placement.is_packed;
    let least_bytes = if is_packed { 1 } else { natural.align_bytes };
    let asked_bytes = own_bytes.max(least_bytes);
    if part.width.is_some() || outline.pack_bytes.is_some_and(|most| asked_bytes > most) {
        let what = "an alignment on a bit-field, or on a member that `#pragma pack` would lower,";
        return Err(Failure::refused(part.at, what));
    }
    Ok(())
}

/// Places a bit-field. `natural` is the layout of its type, and `align_bytes` is what packing leaves of that alignment.
fn place_bits(
    placer: &mut Placer,
    part: &Part,
    width: usize,
    natural: Layout,
    align_bytes: usize,
    outline: &RecordBody,
) -> Placed {
    let is_packed = part.placement.is_packed || outline.placement.is_packed;
    let boundary_bytes = if width == 0 {
        Some(align_bytes)
    } else if is_packed || outline.pack_bytes.is_some() {
        None
    } else {
        Some(natural.size_bytes)
    };
    let start = placer.bits(width, boundary_bytes);
    let class_align_bytes = match outline.pack_bytes {
        _ if width == 0 => 1,
        Some(pack_bytes) => natural.align_bytes.min(pack_bytes).max(align_bytes),
        None if part.field.name.is_empty() => 1,
        None => align_bytes,
    };
    placer.align_bytes = placer.align_bytes.max(class_align_bytes);
    Placed::Bits(start..start + width as u128, natural.size_bytes)
}

/// Whether a member of this class keeps its alignment in a class that has the attribute `packed`, as a `__half` does.
fn resists_packing(unit: &mut Unit<'_>, class: Id<Class>, at: At) -> Result<bool> {
    let own = body(unit, class, at)?;
    if own.is_plain || own.is_packed || own.layout.align_bytes == 1 {
        return Ok(false);
    }
    let Class {
        scope,
        has_non_public_data,
        ..
    } = unit.classes[class];
    if has_non_public_data || !unit.scopes.functions(scope, CONSTRUCTOR, 0).is_empty() {
        return Ok(true);
    }
    // nvcc's host code leaves all others alone too, but its device code packs some of them.
    let what = "a packed class with a member that is no plain struct and has no constructor";
    Err(Failure::refused(at, what))
}
