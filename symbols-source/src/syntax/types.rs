//! The source's types. Each is stored once, so equal types have equal ids.

use rustc_hash::FxHashMap;

use super::arena::{Arena, Id, Table};
use super::record::Record;
use super::text::{At, Span};
use crate::layout::{Dimensions, ImageAccess, Layout, Scalar, Space};
use crate::names::Name;

pub type TypeId = Id<Type>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: TypeKind,
    /// Those of an array are its elements'.
    pub qualifiers: Qualifiers,
    pub alias: Option<Alias>,
    pub variety: Option<Variety>,
}

/// A type that is stored and computed with as its kind is, but that overloads and `_Generic` can tell from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variety {
    SignedChar,
    /// `body` is the token after the place of the tag.
    Enumeration {
        tag: Option<Name>,
        body: At,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of an expression that only the driver understands, or that is wrong.
    Unknown,
    Void,
    Bool,
    /// A number. An enumeration is its integer type.
    Scalar(Scalar),
    LongLong {
        is_unsigned: bool,
    },
    Vector(Scalar, u8),
    Pointer(TypeId),
    /// A block, with its function type.
    Block(TypeId),
    Array(TypeId, Length),
    Record(Id<Record>),
    Function(Id<Prototype>),
    /// With its name. Depth images and other special ones have no dimensions here.
    Image(Option<Dimensions>, Name),
    Sampler,
    /// A type of which only the spelling is known.
    Opaque(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Known(usize),
    Missing,
    /// These tokens, which only the driver can evaluate.
    Unknown(Span),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub space: Option<Space>,
    pub access: Option<ImageAccess>,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

impl Qualifiers {
    pub fn in_space(space: Space) -> Self {
        Self {
            space: Some(space),
            ..Self::default()
        }
    }

    /// Adds `inner`'s to these.
    pub fn and(self, inner: Self) -> Self {
        Self {
            space: self.space.or(inner.space),
            access: self.access.or(inner.access),
            is_const: self.is_const || inner.is_const,
            is_volatile: self.is_volatile || inner.is_volatile,
            is_restrict: self.is_restrict || inner.is_restrict,
        }
    }
}

/// A typedef that says more than its kind does, so that the type must be written with this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alias {
    pub name: Name,
    pub alignment: Alignment,
    /// The address space that the name brings with it.
    pub space: Option<Space>,
}

/// What attributes ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Alignment {
    #[default]
    Natural,
    Bytes(u32),
    /// Only the driver knows.
    Unknown,
}

impl Alignment {
    /// The alignment in bytes, where attributes can only raise it.
    pub fn at_least(self, natural_bytes: usize) -> Option<usize> {
        match self {
            Self::Natural => Some(natural_bytes),
            Self::Bytes(bytes) => Some(natural_bytes.max(bytes as usize)),
            Self::Unknown => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prototype {
    pub result: TypeId,
    pub parameters: Vec<TypeId>,
    pub is_variadic: bool,
}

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
        let (entries, ids, prototype_ids, prototypes, records) = Default::default();
        let mut types = Self {
            entries,
            ids,
            prototype_ids,
            prototypes,
            records,
            pointer_size_bytes,
        };
        for kind in [TypeKind::Unknown, TypeKind::Void, TypeKind::Bool]
            .into_iter()
            .chain(Scalar::ALL.map(TypeKind::Scalar))
        {
            types.plain(kind);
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
        self.intern(Type {
            kind,
            qualifiers: Qualifiers::default(),
            alias: None,
            variety: None,
        })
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

    /// The struct or union that it is, or is an array of.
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
        let record = self.record(self.innermost(id));
        record.is_some_and(|record| self.records[record].holds_bit_field)
    }

    /// A struct cannot be assigned if it has a `const` member.
    pub fn is_assignable(&self, id: TypeId) -> bool {
        let Some(record) = self.record(self.innermost(id)) else {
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

    /// Its layout on the device, if the type is complete and understood.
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
            step(self.record(member.ty).filter(|_| member.name.is_none())?)
        })
    }

    pub fn has_union_with_pointer(&self) -> bool {
        let mut records = self.records.iter();
        records.any(|(_, record)| record.is_union && record.holds_pointer)
    }
}
