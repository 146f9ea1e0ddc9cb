//! Defines structs, unions and enumerations, and lays them out as Clang does (C99 6.7.2.1 to 6.7.2.3).

use super::constant::evaluate;
use super::scope::Scopes;
use super::{Attributes, Binding, Checker, Tag};
use crate::layout::{Layout, Scalar, place_members};
use crate::names::Name;
use crate::sources::Dialect;
use crate::syntax::{
    Alignment, At, Enumerator, ExprId, Id, Length, Member, Naming, Origin, Record,
    RecordDefinition, TypeId, TypeKind, Types, Value,
};

pub struct MemberDeclaration {
    /// `None` for an anonymous struct or union.
    pub name: Option<Name>,
    pub ty: TypeId,
    pub attributes: Attributes,
    pub is_bit_field: bool,
}

impl Checker<'_> {
    /// The record that `struct` or `union` and this tag mean. `is_declared` is for `struct S {` and `struct S;`.
    pub fn record(
        &mut self,
        tag: Option<At>,
        is_union: bool,
        is_declared: bool,
        has_body: bool,
    ) -> TypeId {
        let name = tag.map(|at| self.module.text.name(at));
        let role = if has_body {
            Naming::DefinedTag
        } else {
            Naming::Tag
        };
        match tag.zip(name.and_then(|name| self.scopes.lookup_tag(name))) {
            Some((at, (Tag::Host(position), _)))
                if !has_body && (!is_declared || self.scopes.depth() == Scopes::FILE) =>
            {
                return self.mention_host_struct(at, position, true);
            }
            Some((at, (Tag::Source(ty), depth)))
                if !is_declared || depth == self.scopes.depth() =>
            {
                let is_open = |record| {
                    matches!(
                        self.module.types.records[record],
                        Record {
                            origin: Origin::Undefined,
                            ..
                        }
                    )
                };
                if self
                    .module
                    .types
                    .record(ty)
                    .is_some_and(|record| !has_body || is_open(record))
                {
                    self.mention(at, depth, role);
                    return ty;
                }
            }
            _ => {}
        }
        let record = self.module.types.records.push(Record {
            is_union,
            tag: name,
            ..Record::default()
        });
        let ty = self.module.types.plain(TypeKind::Record(record));
        if let Some((at, name)) = tag.zip(name) {
            self.scopes.declare_tag(name, Tag::Source(ty));
            self.mention(at, self.scopes.depth(), role);
        }
        ty
    }

    /// Clang gives a definition the attributes of `struct S;`, which `is_declaration` says that this is. Compilers disagree
    /// on any others that come before the definition, and gcc on these too, so the layout is then left to the driver.
    pub fn mention_attributes(
        &mut self,
        id: Id<Record>,
        attributes: Attributes,
        is_declaration: bool,
        at: At,
    ) {
        if !attributes.is_packed && attributes.alignment == Alignment::Natural {
            return;
        }
        let is_c = self
            .module
            .text
            .unit(at)
            .is_some_and(|unit| unit.dialect == Dialect::C);
        let known = Some(attributes).filter(|_| is_declaration && !is_c);
        self.attributed
            .entry(id)
            .and_modify(|earlier| *earlier = None)
            .or_insert(known);
    }

    pub fn define_record(
        &mut self,
        id: Id<Record>,
        declared: &[MemberDeclaration],
        mut whole: Attributes,
        definition: RecordDefinition,
    ) {
        let earlier = self.attributed.get(&id).copied();
        if let Some(Some(declared)) = earlier {
            whole.is_packed |= declared.is_packed;
            whole.alignment = whole.alignment.max(declared.alignment);
        }
        let (types, packing) = (&self.module.types, self.packing.at(definition.span.start));
        let layout = |(index, member): (usize, &MemberDeclaration)| {
            let natural = match types.kind(member.ty) {
                TypeKind::Array(element, Length::Missing) if index + 1 == declared.len() => {
                    Layout {
                        size_bytes: 0,
                        ..types.layout(element)?
                    }
                }
                _ => types.layout(member.ty)?,
            };
            let is_packed = whole.is_packed || member.attributes.is_packed;
            let asked_bytes = member.attributes.alignment.at_least(if is_packed {
                1
            } else {
                natural.align_bytes
            })?;
            let most_bytes = if packing == Alignment::Natural {
                usize::MAX
            } else {
                packing.at_least(1)?
            };
            Some(Layout {
                align_bytes: asked_bytes.min(most_bytes),
                ..natural
            })
        };
        let is_union = types.records[id].is_union;
        let placed = whole
            .alignment
            .at_least(1)
            .filter(|_| !matches!(earlier, Some(None)))
            .and_then(|least| {
                place_members(declared.iter().enumerate().map(layout), is_union, least)
            });
        let (offsets_bytes, layout) = placed.unzip();
        let mut record = Record {
            origin: Origin::Source(definition),
            layout,
            depth: 1,
            holds_bit_field: declared.iter().any(|member| member.is_bit_field),
            ..Record::default()
        };
        for (index, &MemberDeclaration { name, mut ty, .. }) in declared.iter().enumerate() {
            match types.record(ty).map(|inner| &types.records[inner]) {
                // A record cannot hold itself, and no walk over members may go round in a circle.
                Some(Record {
                    origin: Origin::Undefined,
                    ..
                }) => ty = Types::UNKNOWN,
                Some(inner) if name.is_none() => record
                    .indices
                    .extend(inner.indices.keys().map(|&name| (name, index))),
                _ => {}
            }
            record.indices.extend(name.map(|name| (name, index)));
            record.holds_pointer |= types.holds_pointer(ty);
            record.holds_bit_field |= types.holds_bit_field(ty);
            record.may_hold_bool |= types.may_hold_bool(ty);
            record.depth = record.depth.max(
                1 + types
                    .record(ty)
                    .map_or(0, |inner| types.records[inner].depth + types.depth(ty)),
            );
            record.members.push(Member {
                name,
                ty,
                offset_bytes: offsets_bytes.as_ref().map_or(0, |offsets| offsets[index]),
            });
        }
        let old = &mut self.module.types.records[id];
        if matches!(old.origin, Origin::Undefined) {
            *old = Record {
                is_union,
                tag: old.tag,
                typedef_name: old.typedef_name,
                ..record
            };
        }
    }

    /// `previous` is the enumerator before it in the same list.
    pub fn enumerator(
        &mut self,
        name: Name,
        given: Option<ExprId>,
        previous: Option<Id<Enumerator>>,
    ) -> Id<Enumerator> {
        let value = match (given, previous) {
            (Some(given), _) => {
                evaluate(&self.module, given).and_then(|constant| constant.number())
            }
            (None, Some(previous)) => {
                self.module.enumerators[previous]
                    .value
                    .and_then(|value| match value {
                        Value::Integer(value, scalar) => Some(Value::Integer(value + 1, scalar))
                            .filter(|next| next.convert(scalar) == Some(*next)),
                        _ => None,
                    })
            }
            (None, None) => Some(Value::int(0)),
        };
        let value = match value {
            Some(Value::Integer(number, scalar)) => {
                Some(i32::try_from(number).map_or(Value::Integer(number, scalar), Value::int))
            }
            _ => None,
        };
        let ty = value.map_or(Types::UNKNOWN, |value| Types::scalar(value.scalar()));
        let id = self.module.enumerators.push(Enumerator { ty, value });
        self.scopes.declare(name, Binding::Enumerator(id));
        id
    }

    /// The integer type of an enumeration, if the host can tell. Enumerators that are too large for `int` take it.
    pub fn finish_enumeration(
        &mut self,
        enumerators: &[Id<Enumerator>],
        fixed: Option<TypeId>,
        attributes: Attributes,
    ) -> Option<TypeId> {
        if let Some(ty) = fixed {
            for &id in enumerators {
                let scalar = if let TypeKind::Scalar(scalar) = self.module.types.kind(ty) {
                    Some(scalar)
                } else {
                    None
                };
                let value = self.module.enumerators[id]
                    .value
                    .zip(scalar)
                    .and_then(|(value, scalar)| value.convert(scalar));
                self.module.enumerators[id] = Enumerator { ty, value };
            }
            return fixed;
        }
        let value = |&id: &Id<Enumerator>| self.module.enumerators[id].value;
        let values: Vec<_> = enumerators.iter().map(value).collect::<Option<_>>()?;
        let number = |value: Value| {
            if let Value::Integer(number, _) = value {
                Some(number)
            } else {
                None
            }
        };
        let is_signed = values.iter().any(|&value| number(value) < Some(0));
        let mut candidates = Scalar::ALL.into_iter().filter(|scalar| {
            scalar.is_integer()
                && scalar.is_unsigned() != is_signed
                && (attributes.is_packed || scalar.size_bytes() >= 4)
        });
        let scalar = candidates.find(|&scalar| {
            values
                .iter()
                .all(|&value| value.convert(scalar).and_then(number) == number(value))
        })?;
        for (&id, value) in enumerators
            .iter()
            .zip(values)
            .filter(|(_, value)| value.scalar() != Scalar::Int)
        {
            self.module.enumerators[id] = Enumerator {
                ty: Types::scalar(scalar),
                value: value.convert(scalar),
            };
        }
        (attributes.alignment == Alignment::Natural).then_some(Types::scalar(scalar))
    }
}
