//! Holds each of the source's types once, so that equal types have equal ids, and answers questions about them.

use rustc_hash::FxHashMap;

use super::arena::{Arena, Id, Table};
use super::record::Record;
use super::types::{Alignment, Length, Prototype, Qualifiers, Type, TypeId, TypeKind, Variety};
use crate::layout::{Layout, Scalar};
use crate::text::names::Name;

#[derive(Clone, Copy)]
struct Entry {
    ty: Type,
    bare: TypeId,
    depth: usize,
}

pub struct Types {
    entries: Table<Type, Entry>,
    ids: FxHashMap<Type, TypeId>,
    prototype_ids: FxHashMap<Prototype, Id<Prototype>>,
    pub prototypes: Arena<Prototype>,
    pub records: Arena<Record>,
    pub pointer_size_bytes: usize,
}

impl Types {
    pub const UNKNOWN: TypeId = Id::new(0);
    pub const VOID: TypeId = Id::new(1);
    pub const BOOL: TypeId = Id::new(2);
    pub const INT: TypeId = Self::scalar(Scalar::Int);

    pub const fn scalar(scalar: Scalar) -> TypeId {
        Id::new(3 + scalar as usize)
    }

    pub fn new(pointer_size_bytes: usize) -> Self {
        let mut types = Self {
            entries: Table::default(),
            ids: FxHashMap::default(),
            prototype_ids: FxHashMap::default(),
            prototypes: Arena::default(),
            records: Arena::default(),
            pointer_size_bytes,
        };
        // This order gives the constants above their values.
        for kind in [TypeKind::Unknown, TypeKind::Void, TypeKind::Bool] {
            types.plain(kind);
        }
        for scalar in Scalar::ALL {
            types.plain(TypeKind::Scalar(scalar));
        }
        types
    }

    /// The integer type of `ptrdiff_t`.
    pub fn difference(&self) -> Scalar {
        if self.pointer_size_bytes == 4 {
            Scalar::Int
        } else {
            Scalar::Long
        }
    }

    /// The integer type of `size_t`.
    pub fn size(&self) -> TypeId {
        Self::scalar(self.difference().unsigned())
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let is_bare = ty.qualifiers == Qualifiers::default() && ty.alias.is_none();
        let bare = if is_bare {
            self.entries.next_id()
        } else {
            self.intern(Type {
                qualifiers: Qualifiers::default(),
                alias: None,
                ..ty
            })
        };
        let depth = match ty.kind {
            TypeKind::Pointer(inner) | TypeKind::Block(inner) | TypeKind::Array(inner, _) => {
                self.depth(inner) + 1
            }
            TypeKind::Function(id) => {
                let Prototype {
                    result, parameters, ..
                } = &self.prototypes[id];
                parameters
                    .iter()
                    .chain([result])
                    .map(|&part| self.depth(part))
                    .max()
                    .unwrap_or(0)
            }
            _ => 0,
        };
        let id = self.entries.push(Entry { ty, bare, depth });
        self.ids.insert(ty, id);
        id
    }

    pub fn plain(&mut self, kind: TypeKind) -> TypeId {
        self.intern(Type::plain(kind))
    }

    /// A new type that is otherwise `id`.
    pub fn variety(&mut self, id: TypeId, variety: Variety) -> TypeId {
        self.intern(Type {
            variety: Some(variety),
            ..self.get(self.bare(id))
        })
    }

    pub fn pointer(&mut self, target: TypeId) -> TypeId {
        self.plain(TypeKind::Pointer(target))
    }

    pub fn array(&mut self, element: TypeId, length: Length) -> TypeId {
        let written = self.get(element);
        let element = self.intern(Type {
            qualifiers: Qualifiers::default(),
            ..written
        });
        self.intern(Type {
            kind: TypeKind::Array(element, length),
            qualifiers: written.qualifiers,
            alias: None,
            variety: None,
        })
    }

    pub fn function(&mut self, prototype: Prototype) -> TypeId {
        let prototypes = &mut self.prototypes;
        let id = *self
            .prototype_ids
            .entry(prototype)
            .or_insert_with_key(|prototype| prototypes.push(prototype.clone()));
        self.plain(TypeKind::Function(id))
    }

    /// The type with these qualifiers added.
    pub fn qualified(&mut self, id: TypeId, qualifiers: Qualifiers) -> TypeId {
        let ty = self.get(id);
        let qualifiers = qualifiers.and(ty.qualifiers);
        if qualifiers == ty.qualifiers {
            id
        } else {
            self.intern(Type { qualifiers, ..ty })
        }
    }

    /// The type of the value that an expression of this type gives: an array decays, and qualifiers go.
    pub fn value(&mut self, id: TypeId) -> TypeId {
        match self.kind(id) {
            TypeKind::Array(element, _) => {
                let element = self.qualified(element, self.qualifiers(id));
                self.pointer(element)
            }
            _ => self.bare(id),
        }
    }

    #[inline]
    pub fn get(&self, id: TypeId) -> Type {
        self.entries[id].ty
    }

    #[inline]
    pub fn kind(&self, id: TypeId) -> TypeKind {
        self.entries[id].ty.kind
    }

    pub fn qualifiers(&self, id: TypeId) -> Qualifiers {
        self.entries[id].ty.qualifiers
    }

    /// The type without its own qualifiers and alias.
    #[inline]
    pub fn bare(&self, id: TypeId) -> TypeId {
        self.entries[id].bare
    }

    /// How many pointers and arrays it is built from.
    pub fn depth(&self, id: TypeId) -> usize {
        self.entries[id].depth
    }

    /// The type under all array dimensions, without the array's qualifiers.
    pub fn innermost(&self, mut id: TypeId) -> TypeId {
        while let TypeKind::Array(element, _) = self.kind(id) {
            id = element;
        }
        id
    }

    /// What a pointer points to, or an array holds.
    pub fn target(&self, id: TypeId) -> Option<TypeId> {
        if let TypeKind::Pointer(target) | TypeKind::Array(target, _) = self.kind(id) {
            Some(target)
        } else {
            None
        }
    }

    /// The struct or union that a type is, or is an array of.
    pub fn record(&self, id: TypeId) -> Option<Id<Record>> {
        if let TypeKind::Record(record) = self.kind(self.innermost(id)) {
            Some(record)
        } else {
            None
        }
    }

    pub fn prototype(&self, id: TypeId) -> Option<&Prototype> {
        match self.kind(id) {
            TypeKind::Function(prototype) => Some(&self.prototypes[prototype]),
            TypeKind::Block(function) => self.prototype(function),
            _ => None,
        }
    }

    pub fn is_pointer(&self, id: TypeId) -> bool {
        matches!(self.kind(id), TypeKind::Pointer(_))
    }

    pub fn is_array(&self, id: TypeId) -> bool {
        matches!(self.kind(id), TypeKind::Array(..))
    }

    pub fn is_integer(&self, id: TypeId) -> bool {
        match self.kind(id) {
            TypeKind::Scalar(scalar) => scalar.is_integer(),
            kind => matches!(kind, TypeKind::Bool | TypeKind::LongLong { .. }),
        }
    }

    /// Whether it is an integer, or a vector of them.
    pub fn is_integral(&self, id: TypeId) -> bool {
        self.is_integer(id)
            || matches!(self.kind(id), TypeKind::Vector(scalar, _) if scalar.is_integer())
    }

    /// Whether it is this number type, or a vector of it.
    pub fn has_lanes_of(&self, id: TypeId, scalar: Scalar) -> bool {
        matches!(self.kind(id), TypeKind::Scalar(own) | TypeKind::Vector(own, _) if own == scalar)
    }

    /// Whether it is an integer with room for an address.
    pub fn is_wide(&self, id: TypeId) -> bool {
        self.is_integer(id) && self.size_bytes(id) >= Some(self.pointer_size_bytes)
    }

    /// Whether the host knows nothing of what values of the type are.
    pub fn is_unknown(&self, id: TypeId) -> bool {
        matches!(self.kind(id), TypeKind::Unknown | TypeKind::Opaque(_))
    }

    pub fn holds_pointer(&self, id: TypeId) -> bool {
        match self.kind(self.innermost(id)) {
            TypeKind::Pointer(_) => true,
            TypeKind::Record(record) => self.records[record].holds_pointer,
            _ => false,
        }
    }

    pub fn holds_bit_field(&self, id: TypeId) -> bool {
        let record = self.record(id);
        record.is_some_and(|record| self.records[record].holds_bit_field)
    }

    /// A struct cannot be assigned if it has a `const` member.
    pub fn is_assignable(&self, id: TypeId) -> bool {
        let Some(record) = self.record(id) else {
            return true;
        };
        let mut members = self.records[record].members.iter();
        members.all(|member| !self.qualifiers(member.ty).is_const && self.is_assignable(member.ty))
    }

    pub fn may_hold_bool(&self, id: TypeId) -> bool {
        self.kind(self.innermost(id)) == TypeKind::Bool
            || self
                .record(id)
                .is_some_and(|id| self.records[id].may_hold_bool)
    }

    /// The layout of a type on the device, if it is complete and understood.
    pub fn layout(&self, id: TypeId) -> Option<Layout> {
        let natural = |size_bytes| Layout {
            size_bytes,
            align_bytes: size_bytes,
        };
        let Type { kind, alias, .. } = self.get(id);
        let layout = match kind {
            TypeKind::Bool => natural(1),
            TypeKind::Scalar(scalar) => natural(scalar.size_bytes()),
            TypeKind::LongLong { .. } => crate::layout::Type::LongLong.layout()?,
            TypeKind::Vector(scalar, lanes) => {
                crate::layout::Type::Vector(scalar, lanes.into()).layout()?
            }
            TypeKind::Pointer(_) => natural(self.pointer_size_bytes),
            TypeKind::Array(element, Length::Known(length)) => {
                // Compilers disagree on an array whose elements cannot all be aligned.
                let element = self
                    .layout(element)
                    .filter(|it| it.size_bytes.is_multiple_of(it.align_bytes))?;
                Layout {
                    size_bytes: element.size_bytes.checked_mul(length)?,
                    ..element
                }
            }
            TypeKind::Record(record) => self.records[record].layout?,
            _ => return None,
        };
        match alias.map(|alias| alias.alignment).unwrap_or_default() {
            Alignment::Natural => Some(layout),
            Alignment::Bytes(bytes) => Some(Layout {
                align_bytes: bytes as usize,
                ..layout
            }),
            Alignment::Unknown => None,
        }
    }

    pub fn size_bytes(&self, id: TypeId) -> Option<usize> {
        self.layout(id).map(|layout| layout.size_bytes)
    }

    /// Where the member `name` is, if the record has a layout and such a member.
    pub fn offset_bytes(&self, record: Id<Record>, name: Name) -> usize {
        self.path(record, name)
            .map(|(record, index)| self.records[record].members[index].offset_bytes)
            .sum()
    }

    /// The type of the member `name`, if the record has one.
    pub fn member_type(&self, record: Id<Record>, name: Name) -> Option<TypeId> {
        let (holder, index) = self.path(record, name).last()?;
        Some(self.records[holder].members[index].ty)
    }

    /// The members that lead from `record` to its member `name`, through any anonymous ones.
    pub fn path(
        &self,
        record: Id<Record>,
        name: Name,
    ) -> impl Iterator<Item = (Id<Record>, usize)> {
        let step =
            move |record: Id<Record>| Some((record, *self.records[record].indices.get(&name)?));
        std::iter::successors(step(record), move |&(record, index)| {
            let member = &self.records[record].members[index];
            match member.name {
                Some(_) => None,
                None => step(self.record(member.ty)?),
            }
        })
    }

    pub fn has_union_with_pointer(&self) -> bool {
        let mut records = self.records.iter();
        records.any(|(_, record)| record.is_union && record.holds_pointer)
    }
}
