//! Questions about the alignment of a type and its parts, on which several of the drivers' faults depend.

use rustc_hash::FxHashSet;

use crate::syntax::{Member, TypeId, TypeKind, Types};

/// A vector with this alignment of 16 bytes or more.
///
/// PoCL reads a struct argument from the wrong place if only an attribute aligns it so, and another comes before it.
pub fn aligned_vector(align_bytes: usize) -> String {
    format!("ulong{}", align_bytes.min(128) / 8)
}

/// The alignment that a type has with no attribute anywhere in it.
pub fn natural_align_bytes(types: &Types, ty: TypeId) -> usize {
    let element = types.bare(types.innermost(ty));
    match types.record(element) {
        Some(record) => {
            let members = types.records[record].members.iter();
            members
                .map(|member| natural_align_bytes(types, member.ty))
                .max()
                .unwrap_or(1)
        }
        None => types.layout(element).map_or(1, |layout| layout.align_bytes),
    }
}

/// The alignment of a struct, if none of the numbers or vectors in it asks for that much.
pub fn attribute_alignment_bytes(types: &Types, ty: TypeId) -> Option<usize> {
    let align_bytes = |ty| types.layout(ty).map_or(0, |layout| layout.align_bytes);
    // Goes down to whatever gives the struct its alignment. That is a number, or else a struct with an attribute.
    let mut part = ty;
    loop {
        let members = &types.records[types.record(part)?].members;
        let strictest = members.iter().find(|member| {
            align_bytes(types.bare(types.innermost(member.ty))) == align_bytes(part)
        });
        match strictest {
            Some(member) => part = member.ty,
            None => return Some(align_bytes(ty)),
        }
    }
}

/// Whether an array of this type has a member, at any depth, at less than that member's own alignment.
///
/// That is so of `packed struct { int a; char b; }`, whose second element puts `a` at byte 5.
pub fn has_misaligned_member(types: &Types, ty: TypeId) -> bool {
    let align_bytes = |ty| types.layout(ty).map_or(1, |layout| layout.align_bytes);
    has_member(types, ty, |record, member| {
        let wanted_bytes = align_bytes(types.bare(types.innermost(member.ty)));
        align_bytes(record) < wanted_bytes || !member.offset_bytes.is_multiple_of(wanted_bytes)
    })
}

/// Whether a member, at any depth, is at an offset in its own struct that is no multiple of its natural alignment.
///
/// That is so of `packed struct { char b; int a; }`, but not of the example for [`has_misaligned_member`].
pub fn has_unaligned_offset(types: &Types, ty: TypeId) -> bool {
    has_member(types, ty, |_, member| {
        let wanted_bytes = natural_align_bytes(types, member.ty);
        !member.offset_bytes.is_multiple_of(wanted_bytes)
    })
}

/// Whether a member at any depth is wanted. `is_wanted` is also given the type of the record that has it.
fn has_member(types: &Types, ty: TypeId, is_wanted: impl Fn(TypeId, &Member) -> bool) -> bool {
    has_part(types, ty, |part| {
        let TypeKind::Record(record) = types.kind(part) else {
            return false;
        };
        let mut members = types.records[record].members.iter();
        members.any(|member| is_wanted(part, member))
    })
}

/// Whether the type is wanted, or an element or member of it at any depth.
pub fn has_part(types: &Types, ty: TypeId, is_wanted: impl Fn(TypeId) -> bool) -> bool {
    let mut pending = vec![ty];
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        if is_wanted(ty) {
            return true;
        }
        match types.kind(ty) {
            TypeKind::Array(element, _) => pending.push(element),
            TypeKind::Record(record) if seen.insert(record) => {
                pending.extend(types.records[record].members.iter().map(|member| member.ty));
            }
            _ => {}
        }
    }
    false
}
