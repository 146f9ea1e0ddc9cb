//! The slots that each type has.
//!
//! A *flexible* struct has its members' slots, so two objects of it can point to different spaces. Any other record
//! has none, and each of its members has one set for the whole program: that goes for unions, for structs that point
//! to themselves or to later ones, for those that are found from the address of a member, and for those whose definition cannot be written again under another name.

use crate::layout::Space;
use crate::names::n;
use crate::sorting::sort_by_key;
use crate::syntax::{ExprKind, Id, Module, Record, Table, TypeId, TypeKind, Types};

/// Nested structs can have exponentially many members.
const MOST_SLOTS: usize = 64;

pub struct Shape {
    pub written: Vec<Option<Space>>,
    /// The first slot of each member, and then the end.
    pub starts: Vec<usize>,
}

pub struct Shapes(Table<Record, Option<Shape>>);

/// The type under all pointers and arrays.
pub fn base(types: &Types, ty: TypeId) -> TypeId {
    std::iter::successors(Some(ty), |&ty| types.target(ty)).last().unwrap_or(ty)
}

/// The structs to which a cast leads back from a member, as in `(Item *)((char *)link - offsetof(Item, link))`.
fn found_from_members(module: &Module) -> impl Iterator<Item = Id<Record>> {
    let types = &module.types;
    module.expressions.iter().filter_map(move |(_, cast)| {
        let ExprKind::Cast(_, mut operand) = cast.kind else { return None };
        let id = types.record(types.target(cast.ty)?).filter(|&id| types.records[id].holds_pointer)?;
        while let ExprKind::Paren(inner) | ExprKind::Cast(_, inner) = module[operand].kind {
            operand = inner;
        }
        let source = types.target(module[operand].ty).map(|ty| types.kind(types.innermost(ty)));
        let is_first =
            types.records[id].members.first().is_some_and(|it| source == Some(types.kind(types.innermost(it.ty))));
        let is_stepped_back = matches!(module[operand].kind, ExprKind::Binary(n::MINUS, ..));
        (is_first || (is_stepped_back && source != Some(TypeKind::Record(id)))).then_some(id)
    })
}

impl Shapes {
    pub fn new(module: &Module) -> Self {
        let types = &module.types;
        let mut defined: Vec<_> =
            types.records.iter().filter_map(|(id, record)| Some((record.definition()?, id))).collect();
        sort_by_key(&mut defined, |(definition, _)| definition.span.end);
        let (mut shapes, mut is_pointed_to) = (Self(types.records.blank()), types.records.blank::<bool>());
        found_from_members(module).for_each(|id| is_pointed_to[id] = true);
        for (definition, id) in defined.into_iter().filter(|&(_, id)| types.records[id].holds_pointer) {
            let (record, mut shape) = (&types.records[id], Shape { written: Vec::new(), starts: vec![0] });
            for member in &record.members {
                if let TypeKind::Record(target) = types.kind(base(types, member.ty)) {
                    is_pointed_to[target] = true;
                }
                shape.written.extend(shapes.written(types, member.ty).take(MOST_SLOTS + 1));
                shape.starts.push(shape.written.len());
            }
            let can_be_copied = definition.is_at_file_scope && !definition.is_nested && !definition.has_definitions;
            let is_flexible =
                can_be_copied && !record.is_union && !is_pointed_to[id] && shape.written.len() <= MOST_SLOTS;
            shapes.0[id] = Some(shape).filter(|shape| is_flexible && shape.written.contains(&None));
        }
        shapes
    }

    pub fn flexible(&self, record: Id<Record>) -> Option<&Shape> {
        self.0[record].as_ref()
    }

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

    pub fn written<'a>(&'a self, types: &'a Types, ty: TypeId) -> impl Iterator<Item = Option<Space>> + 'a {
        let levels = std::iter::successors(Some(ty), |&ty| types.target(ty)).filter_map(|ty| match types.kind(ty) {
            TypeKind::Pointer(target) => Some(types.qualifiers(target).space),
            _ => None,
        });
        let members = types.record(base(types, ty)).and_then(|record| self.flexible(record));
        levels.chain(members.into_iter().flat_map(|shape| shape.written.iter().copied()))
    }
}
