//! The slots that each type has.
//!
//! A *flexible* struct has its members' slots, so two objects of it can point to different spaces. Any other record
//! has none, and each of its members has one set for the whole program: that goes for unions, for structs that point
//! to themselves or to later ones, and for those whose definition cannot be written again under another name.

use crate::layout::Space;
use crate::syntax::{Id, Module, Record, Table, TypeId, TypeKind, Types};

/// A struct with more slots is not flexible. Nested structs can have exponentially many members.
const MOST_SLOTS: usize = 64;

/// The slots of a flexible struct.
pub struct Shape {
    /// The space that each slot is written with.
    pub written: Vec<Option<Space>>,
    /// The first slot of each member, and then the end.
    pub starts: Vec<usize>,
}

pub struct Shapes(Table<Record, Option<Shape>>);

/// The type under all pointers and arrays.
pub fn base(types: &Types, ty: TypeId) -> TypeId {
    std::iter::successors(Some(ty), |&ty| types.target(ty))
        .last()
        .unwrap_or(ty)
}

impl Shapes {
    pub fn new(module: &Module) -> Self {
        let types = &module.types;
        let mut defined: Vec<_> = types
            .records
            .iter()
            .filter_map(|(id, record)| Some((record.definition()?, id)))
            .collect();
        defined.sort_by_key(|(definition, _)| definition.span.end);
        let mut shapes = Self(types.records.blank());
        // A record that is named by a member before its own definition ends is recursive, or comes later.
        let mut is_pointed_to: Table<Record, bool> = types.records.blank();
        for (definition, id) in defined {
            let record = &types.records[id];
            if !record.holds_pointer {
                continue;
            }
            let mut shape = Shape {
                written: Vec::new(),
                starts: vec![0],
            };
            for member in &record.members {
                if let TypeKind::Record(target) = types.kind(base(types, member.ty)) {
                    is_pointed_to[target] = true;
                }
                shape
                    .written
                    .extend(shapes.written(types, member.ty).take(MOST_SLOTS + 1));
                shape.starts.push(shape.written.len());
            }
            let can_be_copied =
                definition.is_at_file_scope && !definition.is_nested && !definition.has_definitions;
            let is_flexible = can_be_copied
                && !record.is_union
                && !is_pointed_to[id]
                && shape.written.len() <= MOST_SLOTS;
            if is_flexible && shape.written.contains(&None) {
                shapes.0[id] = Some(shape);
            }
        }
        shapes
    }

    pub fn flexible(&self, record: Id<Record>) -> Option<&Shape> {
        self.0[record].as_ref()
    }

    /// How many slots a type has.
    #[inline]
    pub fn count(&self, types: &Types, mut ty: TypeId) -> usize {
        let mut count = 0;
        loop {
            ty = match types.kind(ty) {
                TypeKind::Pointer(target) => {
                    count += 1;
                    target
                }
                TypeKind::Array(element, _) => element,
                TypeKind::Record(record) => {
                    return count + self.flexible(record).map_or(0, |shape| shape.written.len());
                }
                _ => return count,
            };
        }
    }

    /// The space that each slot of a type is written with.
    pub fn written<'a>(
        &'a self,
        types: &'a Types,
        ty: TypeId,
    ) -> impl Iterator<Item = Option<Space>> + 'a {
        let levels = std::iter::successors(Some(ty), |&ty| types.target(ty)).filter_map(|ty| {
            match types.kind(ty) {
                TypeKind::Pointer(target) => Some(types.qualifiers(target).space),
                _ => None,
            }
        });
        let shape = types
            .record(base(types, ty))
            .and_then(|record| self.flexible(record));
        let members = shape.map_or(&[][..], |shape| &shape.written);
        levels.chain(members.iter().copied())
    }
}
