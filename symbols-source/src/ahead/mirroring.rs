//! Finds the form that each of a unit's types has in Rust.
//!
//! A struct keeps its members, and those of its anonymous structs join them. Where an attribute has moved a member further
//! than `#[repr(C)]` would, a field of bytes fills the gap. A union has no such form, and nor has a struct with a member
//! that lies where Rust cannot put it. Each of those becomes opaque bytes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::mirror::{Body, Definition, Handle, Member, Mirror, Shape};
use super::names::TypeNames;
use crate::interface::catalog::{Slot, Storage};
use crate::interface::extras::DeclarationName;
use crate::layout::{self, Layout, PADDING_PREFIX, Scalar, Space};
use crate::syntax::{
    At, Declarator, Exporter, Function, Id, Length, Module, Record, TypeId, TypeKind,
};
use crate::text::names::{as_written, numbered};

/// A mirror that grows unit by unit.
#[derive(Default)]
pub struct Mirrors {
    pub mirror: Mirror,
    /// The records of earlier units by name, since each unit that includes a header has that header's.
    known: FxHashMap<String, Vec<(layout::Type, usize)>>,
}

pub struct Mirroring<'a> {
    module: &'a Module,
    exporter: Exporter<'a>,
    names: TypeNames,
    all: &'a mut Mirrors,
    /// The position of each enumeration's definition, if it has a name.
    enums: Vec<Option<usize>>,
    records: FxHashMap<Id<Record>, usize>,
    /// The records that have a position and no body yet. One that is only pointed to waits, since it may hold what points to it.
    waiting: Vec<Id<Record>>,
}

/// The member, parameter or symbol whose type is being mirrored.
#[derive(Clone, Copy)]
struct Use<'u> {
    /// The declaration's name tells which of CUDA's enumerations an integer there was.
    declaration: &'u DeclarationName,
    /// What to call a struct there that has no name, such as `Config_inner` for `struct Config { struct { ... } inner; }`.
    title: &'u str,
    /// Whether the type is behind a pointer, so that a record there need not be defined yet.
    is_pointed_to: bool,
}

impl<'a> Mirroring<'a> {
    /// Adds the types that the unit has named.
    pub fn new(module: &'a Module, mut names: TypeNames, all: &'a mut Mirrors) -> Self {
        let enums = std::mem::take(&mut names.enums);
        let records = std::mem::take(&mut names.records);
        all.mirror.refused.append(&mut names.refused);
        let mut own = Self {
            module,
            exporter: Exporter::new(module, &[]),
            names,
            enums: Vec::new(),
            all,
            records: FxHashMap::default(),
            waiting: Vec::new(),
        };
        for each in enums {
            let position = own
                .all
                .mirror
                .add_enum(each.names, each.scalar, each.values);
            own.enums.push(position);
        }
        for (record, name) in records {
            let shape = own.reserve(record, Some(&name), "");
            let mirror = &mut own.all.mirror;
            match shape {
                Some(Shape::Defined(position)) => mirror.definitions[position].add_name(name),
                Some(_) => {}
                None => {
                    let reason = why_no_layout(&module.types.records[record]);
                    mirror.refused.push((name, reason.to_owned()));
                }
            }
        }
        own
    }

    /// For each parameter, the form of its value or of what it points to, if that is made of a definition.
    pub fn parameters(&mut self, kernel: Id<Function>) -> Vec<Option<Shape>> {
        let module = self.module;
        let owner = module.function_name(kernel);
        let shape = |&id: &Id<Declarator>| {
            let declarator = &module.declarators[id];
            let name = declarator
                .name
                .map(|at| as_written(module.text.spelling(at)));
            let name = &name.unwrap_or_default();
            let ty = module.types.target(declarator.ty).unwrap_or(declarator.ty);
            // A buffer of any type suits a union.
            let is_union =
                |record: Id<Record>| module.types.records[record].is_union && ty != declarator.ty;
            if module.types.record(ty).is_some_and(is_union) {
                return None;
            }
            let used = Use {
                declaration: &DeclarationName::new(owner, name),
                title: name,
                is_pointed_to: false,
            };
            let shape = self.shape(ty, used);
            shape.filter(Shape::is_defined)
        };
        module.parameters(kernel).iter().map(shape).collect()
    }

    /// Adds the unit's symbols, of which `bound` are objects, and completes the definitions.
    pub fn finish(mut self, bound: &[Slot], is_users: &dyn Fn(At) -> bool) {
        let module = self.module;
        let mut names = Vec::new();
        let mut handles = Vec::new();
        for (id, variable) in module.variables.iter() {
            let at = module.name_token(variable.declarator);
            if variable.class.is_symbol() && variable.is_defined && is_users(at) {
                let name = &as_written(&module.symbol_name(id));
                let used = Use {
                    declaration: &DeclarationName::new("", name),
                    title: name,
                    is_pointed_to: false,
                };
                let shape = self.shape(variable.ty, used);
                names.push(name.clone());
                handles.push(shape.map_or(Handle::Bytes, Handle::Value));
            }
        }
        let mut symbols: Vec<_> = numbered(names).into_iter().zip(handles).collect();
        for slot in bound {
            let handle = match (&slot.storage, &slot.ty) {
                (Storage::Sampler, _) => Some(Handle::Sampler),
                (_, layout::Type::Image(dimensions)) => dimensions.map(Handle::Image),
                (_, layout::Type::Array(element, _)) => {
                    Shape::of_plain(element).map(Handle::Buffer)
                }
                _ => None,
            };
            symbols.extend(handle.map(|handle| (as_written(&slot.name), handle)));
        }
        while let Some(record) = self.waiting.pop() {
            self.define(record);
        }
        let earlier = &mut self.all.mirror.symbols;
        symbols.retain(|(name, _)| earlier.iter().all(|(other, _)| other != name));
        earlier.append(&mut symbols);
    }

    /// `None` if the type has no layout yet, as one that holds a type of Rust's has not.
    fn shape(&mut self, ty: TypeId, used: Use<'_>) -> Option<Shape> {
        let types = &self.module.types;
        Some(match types.kind(ty) {
            TypeKind::Bool => Shape::Bool,
            TypeKind::Scalar(scalar) => self.enumeration(ty, used).unwrap_or(Shape::Scalar(scalar)),
            TypeKind::LongLong { .. } => Shape::Array(Shape::Scalar(Scalar::ULong).into(), 2),
            TypeKind::Vector(scalar, lanes) => Shape::Vector(scalar, lanes.into()),
            TypeKind::Array(element, Length::Known(length @ 1..)) => {
                Shape::Array(self.shape(element, used)?.into(), length)
            }
            TypeKind::Pointer(target) => {
                if matches!(
                    types.qualifiers(target).space,
                    Some(Space::Local | Space::Private)
                ) {
                    return None;
                }
                let target = self.shape(
                    target,
                    Use {
                        is_pointed_to: true,
                        ..used
                    },
                );
                Shape::Pointer(target.unwrap_or(Shape::Scalar(Scalar::UChar)).into())
            }
            TypeKind::Record(record) => {
                let shape = self.reserve(record, None, used.title)?;
                if !used.is_pointed_to
                    && let Some(position) = self.waiting.iter().position(|&other| other == record)
                {
                    self.waiting.swap_remove(position);
                    self.define(record);
                }
                shape
            }
            _ => return None,
        })
    }

    fn enumeration(&self, ty: TypeId, used: Use<'_>) -> Option<Shape> {
        let TypeNames {
            varieties,
            enum_uses,
            ..
        } = &self.names;
        let index = match self.module.types.get(ty).variety {
            Some(variety) => varieties.get(&variety),
            None => enum_uses.get(used.declaration),
        };
        self.enums[*index?].map(Shape::Defined)
    }

    /// Gives a record a position among the definitions, unless it has one or needs none. `name` is the one to prefer, and
    /// `title` is for a record that has none.
    fn reserve(&mut self, id: Id<Record>, name: Option<&str>, title: &str) -> Option<Shape> {
        if let Some(&position) = self.records.get(&id) {
            return Some(Shape::Defined(position));
        }
        let record = self.exporter.record(id);
        let name = name.or(record.name()).unwrap_or(title).to_owned();
        let ty = layout::Type::Struct(record);
        let layout = ty.layout().filter(|layout| layout.size_bytes > 0)?;
        if let Some(plain) = Shape::of_plain(&ty) {
            return Some(plain);
        }
        let Mirrors { mirror, known } = &mut *self.all;
        let namesakes = known.entry(name.clone()).or_default();
        let is_earlier =
            |&&(_, position): &&(_, usize)| self.records.values().all(|&it| it != position);
        let same = namesakes
            .iter()
            .filter(is_earlier)
            .find(|(other, _)| other.is_identical(&ty));
        let position = same.map_or(mirror.definitions.len(), |&(_, position)| position);
        if same.is_none() {
            namesakes.push((ty, position));
            self.waiting.push(id);
            mirror.definitions.push(Definition {
                names: vec![name],
                body: Body::Opaque(layout),
            });
        }
        self.records.insert(id, position);
        Some(Shape::Defined(position))
    }

    /// Makes the record's definition a struct, if it can be one.
    fn define(&mut self, id: Id<Record>) {
        let module = self.module;
        let position = self.records[&id];
        let record = &module.types.records[id];
        let title = self.all.mirror.definitions[position].names[0].clone();
        let owner = record.tag.map_or("", |tag| module.spelling(tag));
        let mut fields = Vec::new();
        if !record.is_union
            && self.add_fields(id, 0, owner, &title, &mut fields).is_some()
            && let Some(body) = record.layout.and_then(|it| self.place(fields, it))
        {
            self.all.mirror.definitions[position].body = body;
        }
    }

    /// Adds each member with its size. The record starts at `start_bytes` of the one that has this identifier and title.
    fn add_fields(
        &mut self,
        id: Id<Record>,
        start_bytes: usize,
        owner: &str,
        title: &str,
        fields: &mut Vec<(Member, usize)>,
    ) -> Option<()> {
        let module = self.module;
        let types = &module.types;
        for member in &types.records[id].members {
            let offset_bytes = start_bytes + member.offset_bytes;
            let Some(size_bytes @ 1..) = types.size_bytes(member.ty) else {
                // A flexible array has no field.
                continue;
            };
            let name = match (member.name, types.record(member.ty)) {
                (Some(name), _) => as_written(module.spelling(name)),
                (None, Some(inner)) if !types.records[inner].is_union => {
                    self.add_fields(inner, offset_bytes, owner, title, fields)?;
                    continue;
                }
                (None, _) => {
                    let earlier = fields.iter().filter(|(it, _)| it.name.starts_with("union"));
                    format!("union{}", earlier.count() + 1)
                }
            };
            let used = Use {
                declaration: &DeclarationName::new(owner, &name),
                title: &format!("{title}_{name}"),
                is_pointed_to: false,
            };
            let shape = self.shape(member.ty, used)?;
            let member = Member {
                name,
                shape,
                offset_bytes,
            };
            fields.push((member, size_bytes));
        }
        Some(())
    }

    /// The struct in which `#[repr(C)]` gives each field its offset, if there is one.
    fn place(&self, fields: Vec<(Member, usize)>, mut layout: Layout) -> Option<Body> {
        let mut members = Vec::new();
        let mut end_bytes = 0;
        for (member, size_bytes) in fields {
            let align_bytes = self.all.mirror.align_bytes(&member.shape);
            layout.align_bytes = layout.align_bytes.max(align_bytes);
            fill_gap(&mut members, end_bytes..member.offset_bytes, align_bytes)?;
            end_bytes = member.offset_bytes + size_bytes;
            members.push(member);
        }
        fill_gap(
            &mut members,
            end_bytes..layout.size_bytes,
            layout.align_bytes,
        )?;
        Some(Body::Struct(layout, members))
    }
}

/// Adds a field of bytes, unless the alignment of what follows the gap makes it already. Fails if that is misaligned.
fn fill_gap(members: &mut Vec<Member>, gap_bytes: Range<usize>, align_bytes: usize) -> Option<()> {
    if !gap_bytes.end.is_multiple_of(align_bytes) {
        return None;
    }
    if gap_bytes.start.next_multiple_of(align_bytes) < gap_bytes.end {
        members.push(Member {
            name: format!("{PADDING_PREFIX}_at_{}", gap_bytes.start),
            shape: Shape::bytes(gap_bytes.len()),
            offset_bytes: gap_bytes.start,
        });
    }
    Some(())
}

fn why_no_layout(record: &Record) -> &'static str {
    match record.definition() {
        None => "the source does not define it",
        Some(_) if record.holds_bit_field => "it has bit-fields, which OpenCL C lacks",
        Some(_) if record.layout.is_some() => "it has no data",
        Some(_) => {
            "its layout depends on a type of Rust's or on the driver, so it is not known before the build"
        }
    }
}
