//! The source's types in the form that the host compares with Rust's.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Id, Module, Origin, Record, TypeId, TypeKind};
use crate::layout::{Field, Qualified, Struct, Type};
use crate::text::names::as_written;

pub struct Exporter<'a> {
    module: &'a Module,
    /// Rust's structs.
    hosts: &'a [Arc<Struct>],
    records: FxHashMap<Id<Record>, Arc<Struct>>,
    /// The records that are being exported.
    open: Vec<Id<Record>>,
}

/// A record that is this many others away is only named.
const MOST_LINKS: usize = 8;

impl<'a> Exporter<'a> {
    pub fn new(module: &'a Module, hosts: &'a [Arc<Struct>]) -> Self {
        Self {
            module,
            hosts,
            records: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    /// What messages call a type.
    pub fn describe(module: &Module, ty: TypeId) -> String {
        Exporter::new(module, &[]).within(ty, true).to_string()
    }

    pub fn qualified(&mut self, ty: TypeId) -> Qualified {
        self.qualified_within(ty, false)
    }

    pub fn ty(&mut self, ty: TypeId) -> Type {
        self.within(ty, false)
    }

    fn qualified_within(&mut self, ty: TypeId, is_link: bool) -> Qualified {
        let qualifiers = self.module.types.qualifiers(ty);
        let ty = self.within(ty, is_link);
        Qualified {
            ty,
            space: qualifiers.space,
            access: qualifiers.access,
            is_const: qualifiers.is_const,
        }
    }

    /// With `is_link`, a record is only named. That ends the walk at a pointer which leads back, or too far.
    fn within(&mut self, ty: TypeId, is_link: bool) -> Type {
        let module = self.module;
        match module.types.kind(ty) {
            TypeKind::Void => Type::Void,
            TypeKind::Bool => Type::Bool,
            TypeKind::Scalar(scalar) => {
                let named = module
                    .types
                    .get(ty)
                    .alias
                    .and_then(|alias| module.host_enums.get(&alias.name));
                named.map_or(Type::Scalar(scalar), |named| Type::Enum(named.clone()))
            }
            TypeKind::LongLong { .. } => Type::LongLong,
            TypeKind::Vector(scalar, lanes) => Type::Vector(scalar, lanes.into()),
            TypeKind::Pointer(target) => {
                let is_open = module
                    .types
                    .record(target)
                    .is_some_and(|record| self.open.contains(&record));
                let is_link = is_link || is_open || self.open.len() > MOST_LINKS;
                Type::Pointer(
                    Arc::new(self.qualified_within(target, is_link)),
                    module.types.pointer_size_bytes,
                )
            }
            TypeKind::Array(element, length) => {
                Type::Array(Arc::new(self.within(element, is_link)), length.known())
            }
            TypeKind::Record(record) if is_link => {
                let name = module.types.records[record].name();
                Type::Opaque(name.map_or("struct", |name| module.spelling(name)).into())
            }
            TypeKind::Record(record) => Type::Struct(self.record(record)),
            TypeKind::Function(_) | TypeKind::Block(_) => Type::Function,
            TypeKind::Image(dimensions, _) => Type::Image(dimensions),
            TypeKind::Sampler => Type::Sampler,
            TypeKind::Opaque(name) => Type::Opaque(module.spelling(name).into()),
            TypeKind::Unknown => Type::Opaque("an unknown type".into()),
        }
    }

    pub fn record(&mut self, id: Id<Record>) -> Arc<Struct> {
        let module = self.module;
        let record = &self.module.types.records[id];
        if let Origin::Host(position) = record.origin {
            return self.hosts[position].clone();
        }
        if let Some(known) = self.records.get(&id) {
            return known.clone();
        }
        let mut fields = Vec::with_capacity(record.members.len());
        self.open.push(id);
        for member in &record.members {
            let name = member
                .name
                .map(|name| as_written(module.spelling(name)))
                .unwrap_or_default();
            fields.push(Field {
                name,
                ty: self.ty(member.ty),
                offset_bytes: member.offset_bytes,
            });
        }
        self.open.pop();
        let name = record.name().map(|name| as_written(module.spelling(name)));
        let holds_bool = !record.is_union && fields.iter().any(|field| field.ty.holds_bool());
        let exported = Arc::new(Struct {
            origin: None,
            is_union: record.is_union,
            name,
            short_name: None,
            is_checked: false,
            fields,
            layout: record.layout,
            holds_bool,
            holds_pointer: record.holds_pointer,
        });
        self.records.insert(id, exported.clone());
        exported
    }
}
