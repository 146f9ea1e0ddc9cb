//! Defines structs and unions, and lays them out as Clang does (C99 6.7.2.1 and 6.7.2.3).

use super::declare::Attributes;
use super::{Checker, Tag};
use crate::layout::{Layout, Placement, place_members};
use crate::syntax::{
    Alignment, At, Id, Length, Member, Naming, Origin, Record, RecordDefinition, TypeId, TypeKind,
    Types,
};
use crate::text::names::Name;
use crate::text::sources::Dialect;

/// What follows `struct` or `union` and its tag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagUse {
    /// `struct S *p`, which means any `S` that is in scope.
    Reference,
    /// `struct S;`, which hides an `S` of an outer scope.
    Declaration,
    /// `struct S {`.
    Definition,
}

impl TagUse {
    fn naming(self) -> Naming {
        match self {
            Self::Definition => Naming::DefinedTag,
            Self::Reference | Self::Declaration => Naming::Tag,
        }
    }
}

pub struct MemberDeclaration {
    /// `None` for an anonymous struct or union.
    pub name: Option<Name>,
    pub ty: TypeId,
    pub attributes: Attributes,
    pub is_bit_field: bool,
}

impl Checker<'_> {
    /// The record that `struct` or `union` and this tag mean, which may be a new one.
    pub fn record(&mut self, tag: Option<At>, is_union: bool, usage: TagUse) -> TypeId {
        if let Some(at) = tag
            && let Some(ty) = self.earlier_record(at, usage)
        {
            return ty;
        }
        let record = self.module.types.records.push(Record {
            is_union,
            tag: tag.map(|at| self.module.text.name(at)),
            ..Record::default()
        });
        let ty = self.module.types.plain(TypeKind::Record(record));
        if let Some(at) = tag {
            self.scopes
                .declare_tag(self.module.text.name(at), Tag::Source(ty));
            self.mention(at, self.scopes.depth(), usage.naming());
        }
        ty
    }

    /// The record in scope that this use of the tag at `at` refers to.
    fn earlier_record(&mut self, at: At, usage: TagUse) -> Option<TypeId> {
        match self.scopes.lookup_tag(self.module.text.name(at))? {
            (Tag::Host(position), _) => {
                let is_rusts = match usage {
                    TagUse::Reference => true,
                    TagUse::Declaration => self.scopes.is_at_file_scope(),
                    TagUse::Definition => false,
                };
                is_rusts.then(|| self.mention_host_struct(at, position, true))
            }
            (Tag::Source(ty), depth) => {
                let record = &self.module.types.records[self.module.types.record(ty)?];
                let is_in_this_scope = depth == self.scopes.depth();
                let is_same = match usage {
                    TagUse::Reference => true,
                    TagUse::Declaration => is_in_this_scope,
                    TagUse::Definition => is_in_this_scope && record.is_undefined(),
                };
                if !is_same {
                    return None;
                }
                self.mention(at, depth, usage.naming());
                Some(ty)
            }
        }
    }

    /// Notes the attributes of a use of a tag that is no definition.
    ///
    /// Clang gives a definition the attributes of `struct S;`. Compilers disagree on any others that come before the
    /// definition, and gcc on these too, so the layout is then left to the driver.
    pub fn mention_attributes(
        &mut self,
        id: Id<Record>,
        attributes: Attributes,
        usage: TagUse,
        at: At,
    ) {
        if !attributes.is_packed && attributes.alignment == Alignment::Natural {
            return;
        }
        let is_certain =
            usage == TagUse::Declaration && !self.module.text.is_in_dialect(at, Dialect::C);
        let known = is_certain.then_some(attributes);
        self.attributed
            .entry(id)
            .and_modify(|earlier| *earlier = None)
            .or_insert(known);
    }

    pub fn define_record(
        &mut self,
        id: Id<Record>,
        declared: &[MemberDeclaration],
        attributes: Attributes,
        definition: RecordDefinition,
    ) {
        let types = &self.module.types;
        let old = &types.records[id];
        if !old.is_undefined() {
            return;
        }
        let placement = self.place(id, declared, attributes, definition.span.start);
        let mut record = Record {
            is_union: old.is_union,
            tag: old.tag,
            typedef_name: old.typedef_name,
            origin: Origin::Source(definition),
            layout: placement.as_ref().map(|it| it.layout),
            depth: 1,
            ..Record::default()
        };
        for (index, member) in declared.iter().enumerate() {
            let offset_bytes = placement.as_ref().map_or(0, |it| it.offsets_bytes[index]);
            add_member(types, &mut record, member, offset_bytes);
        }
        self.module.types.records[id] = record;
    }

    /// Lays out the definition that starts at `at`, if the host is sure how the driver will.
    fn place(
        &self,
        id: Id<Record>,
        members: &[MemberDeclaration],
        mut whole: Attributes,
        at: At,
    ) -> Option<Placement> {
        if let Some(&earlier) = self.attributed.get(&id) {
            let earlier = earlier?;
            whole.is_packed |= earlier.is_packed;
            whole.alignment = whole.alignment.max(earlier.alignment);
        }
        let types = &self.module.types;
        let packing = self.packing.at(at);
        let member_layout = |(index, member): (usize, &MemberDeclaration)| {
            let natural = match types.kind(member.ty) {
                // This is a flexible array member.
                TypeKind::Array(element, Length::Missing) if index + 1 == members.len() => Layout {
                    size_bytes: 0,
                    ..types.layout(element)?
                },
                _ => types.layout(member.ty)?,
            };
            let is_packed = whole.is_packed || member.attributes.is_packed;
            let least_bytes = if is_packed { 1 } else { natural.align_bytes };
            let mut align_bytes = member.attributes.alignment.at_least(least_bytes)?;
            if packing != Alignment::Natural {
                align_bytes = align_bytes.min(packing.at_least(1)?);
            }
            Some(Layout {
                align_bytes,
                ..natural
            })
        };
        let layouts = members.iter().enumerate().map(member_layout);
        place_members(
            layouts,
            types.records[id].is_union,
            whole.alignment.at_least(1)?,
        )
    }
}

fn add_member(types: &Types, record: &mut Record, member: &MemberDeclaration, offset_bytes: usize) {
    let index = record.members.len();
    let mut ty = member.ty;
    if let Some(name) = member.name {
        record.indices.insert(name, index);
    }
    match types.record(ty).map(|inner| &types.records[inner]) {
        // A record cannot hold itself, and no walk over members may go round in a circle.
        Some(inner) if inner.is_undefined() => ty = Types::UNKNOWN,
        Some(inner) => {
            record.depth = record.depth.max(1 + inner.depth + types.depth(ty));
            if member.name.is_none() {
                record
                    .indices
                    .extend(inner.indices.keys().map(|&name| (name, index)));
            }
        }
        None => {}
    }
    record.holds_pointer |= types.holds_pointer(ty);
    record.holds_bit_field |= member.is_bit_field || types.holds_bit_field(ty);
    record.may_hold_bool |= types.may_hold_bool(ty);
    record.members.push(Member {
        name: member.name,
        ty,
        offset_bytes,
    });
}
