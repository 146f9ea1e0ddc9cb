//! Matches an initialiser to the parts of its type (C99 6.7.8): nested and elided braces, designators and strings.
//!
//! A list is walked with a stack of cursors, one for each aggregate between the braces and the part that is next. A
//! value whose braces are left out pushes cursors until it fits, a full aggregate is popped, and a designator starts
//! again from the bottom. With `struct { int a[2], b; } s`, each of these gives the sink `a[0]`, `a[1]` and `b`:
//!
//! ```text
//! { { 1, 2 }, 3 }      { 1, 2, 3 }      { .a[0] = 1, 2, 3 }
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::entries::items;
use super::sink::{EndFinder, Part, Repeat, Sink};
use crate::layout::Scalar;
use crate::text::diagnostic::{Fault, Result};

use crate::syntax::{
    At, Designator, Exporter, ExprId, ExprKind, Id, Init, Length, Module, Record, TypeId, TypeKind,
};

/// Walks the initialiser of a `ty`. Returns how many elements it gives, if that is an array.
pub fn walk<S: Sink>(
    module: &Module,
    ty: TypeId,
    position: S::Position,
    init: Init,
    sink: &mut S,
) -> Result<usize> {
    let mut walker = Walker {
        module,
        sink,
        has_designators: false,
        union_members: FxHashMap::default(),
        strings: BTreeSet::new(),
    };
    let root = Part {
        ty,
        offset_bytes: 0,
        position,
    };
    walker.whole(root, init)
}

/// How much of an object an initialiser covers.
pub struct Extent {
    /// How many elements it gives an array. `None` if it has a mistake.
    pub length: Option<usize>,
    /// Where the last part that it gives a value ends.
    pub end_bytes: usize,
}

pub fn reach(module: &Module, ty: TypeId, init: Init) -> Extent {
    let mut sink = EndFinder::new(module);
    let length = walk(module, ty, (), init, &mut sink).ok();
    Extent {
        length,
        end_bytes: sink.end_bytes,
    }
}

/// An aggregate that is being filled in.
struct Cursor<P> {
    part: Part<P>,
    /// The size of an array's element.
    stride_bytes: usize,
    /// The index of the element or member that is next.
    next: usize,
    /// The index at which the aggregate is full.
    end: usize,
}

struct Walker<'a, S> {
    module: &'a Module,
    sink: &'a mut S,
    /// Whether a designator has been seen. Until then, no part can be given twice.
    has_designators: bool,
    /// The member that each union was last given, by the union's offset and type.
    union_members: FxHashMap<(usize, Id<Record>), usize>,
    /// The offsets of the arrays that were given a string.
    strings: BTreeSet<usize>,
}

impl<S: Sink> Walker<'_, S> {
    /// Makes an error in which `{}` stands for the name of `ty`.
    fn fault(&self, at: At, message: &str, ty: TypeId) -> Fault {
        let name = Exporter::describe(self.module, ty);
        self.module.text.fault(at, message.replace("{}", &name))
    }

    fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(
            self.module.types.kind(ty),
            TypeKind::Array(..) | TypeKind::Record(_)
        )
    }

    fn is_text(&self, ty: TypeId) -> bool {
        let types = &self.module.types;
        let is_character = |element| {
            matches!(
                types.kind(element),
                TypeKind::Scalar(Scalar::Char | Scalar::UChar)
            )
        };
        matches!(types.kind(ty), TypeKind::Array(element, _) if is_character(element))
    }

    /// Whether `value` is for all of the aggregate `ty`, and not just its first part.
    fn covers(&self, ty: TypeId, value: ExprId) -> bool {
        let types = &self.module.types;
        let value = &self.module[self.module.inner(value)];
        match (types.kind(ty), types.kind(value.ty), value.kind) {
            (_, _, ExprKind::String) => self.is_text(ty),
            (TypeKind::Array(a, _), TypeKind::Array(b, _), ExprKind::CompoundLiteral(..)) => a == b,
            (TypeKind::Record(a), TypeKind::Record(b), _) => {
                let of_a = &types.records[a];
                let of_b = &types.records[b];
                // Rust's struct and the source's copy of it are one type.
                a == b
                    || (of_a.host().is_some() != of_b.host().is_some()
                        && of_a.layout == of_b.layout)
            }
            _ => false,
        }
    }

    fn clear(&mut self, part: Part<S::Position>) {
        let size_bytes = self.module.types.size_bytes(part.ty).unwrap_or(0);
        let bytes = part.offset_bytes..part.offset_bytes.saturating_add(size_bytes);
        while let Some(&string) = self.strings.range(bytes.clone()).next() {
            self.strings.remove(&string);
        }
        self.sink.clear(part);
    }

    /// Gives `init` to all of a part. Returns how many elements it has, if the part is an array.
    fn whole(&mut self, part: Part<S::Position>, init: Init) -> Result<usize> {
        let module = self.module;
        let mut entries = items(module, init).map(|(_, value)| value);
        if !self.is_aggregate(part.ty) {
            return match (init, module.types.kind(part.ty)) {
                (Init::Expr(_) | Init::Number(_), _) | (_, TypeKind::Vector(..)) => {
                    self.sink.leaf(part, init)?;
                    Ok(1)
                }
                _ => match entries.next() {
                    Some(first) => self.whole(part, first),
                    None => {
                        self.clear(part);
                        Ok(1)
                    }
                },
            };
        }
        if self.has_designators {
            self.clear(part);
        }
        match (init, entries.next()) {
            (Init::Expr(value), _) if self.covers(part.ty, value) => {
                if matches!(module[module.inner(value)].kind, ExprKind::String) {
                    self.strings.insert(part.offset_bytes);
                }
                self.sink.leaf(part, init)?;
                match module.types.kind(module[value].ty) {
                    TypeKind::Array(_, Length::Known(length)) => Ok(length),
                    TypeKind::Array(..) => {
                        Err(module.fault(value, "cannot work out the length of this"))
                    }
                    _ => Ok(1),
                }
            }
            (_, Some(first @ Init::Expr(value)))
                if self.is_text(part.ty) && self.covers(part.ty, value) =>
            {
                self.whole(part, first)
            }
            (Init::List(_) | Init::Numbers(_), _) => self.list(part, init),
            _ => Err(self.fault(
                module.init_start(init),
                "a `{}` needs a list of values in braces",
                part.ty,
            )),
        }
    }

    fn enter(&self, part: Part<S::Position>, at: At) -> Result<Cursor<S::Position>> {
        let types = &self.module.types;
        let (stride_bytes, end) = match types.kind(part.ty) {
            TypeKind::Array(element, length) => (
                types.size_bytes(element).unwrap_or(0),
                length.known().unwrap_or(usize::MAX),
            ),
            TypeKind::Record(record) => {
                let record = &types.records[record];
                let count = record.members.len();
                (0, if record.is_union { count.min(1) } else { count })
            }
            _ => return Err(self.fault(at, "a `{}` has no such part", part.ty)),
        };
        Ok(Cursor {
            part,
            stride_bytes,
            next: 0,
            end,
        })
    }

    /// The part that a cursor is at, unless its aggregate is full.
    #[inline]
    fn child(&self, cursor: &Cursor<S::Position>) -> Option<Part<S::Position>> {
        let Cursor {
            part,
            stride_bytes,
            next,
            end,
        } = *cursor;
        let types = &self.module.types;
        let (ty, inner_bytes, position) = match types.kind(part.ty) {
            _ if next >= end => return None,
            TypeKind::Array(element, _) => {
                (element, next.saturating_mul(stride_bytes), part.position)
            }
            TypeKind::Record(record) => {
                let member = types.records[record].members[next];
                (
                    member.ty,
                    member.offset_bytes,
                    self.sink.member(part.position, record, next),
                )
            }
            _ => return None,
        };
        Some(Part {
            ty,
            offset_bytes: part.offset_bytes.saturating_add(inner_bytes),
            position,
        })
    }

    fn list(&mut self, root: Part<S::Position>, init: Init) -> Result<usize> {
        let module = self.module;
        let mut cursor = self.enter(root, module.init_start(init))?;
        let mut entries = items(module, init).peekable();
        // The plain numbers at the start of a list are nearly all of a large table.
        while let Some(&([], number @ Init::Number(_))) = entries.peek()
            && let Some(part) = self.child(&cursor)
            && !self.is_aggregate(part.ty)
            && !self.has_designators
        {
            self.sink.leaf(part, number)?;
            cursor.next += 1;
            entries.next();
        }
        if entries.peek().is_none() {
            return Ok(cursor.next);
        }
        let mut given = cursor.next;
        let mut stack = vec![cursor];
        for (designators, value) in entries {
            let ranges = self.designate(&mut stack, designators)?;
            let designated_depth = stack.len();
            // Compilers ignore values past the end.
            let Some(part) = self.descend(&mut stack, value)? else {
                continue;
            };
            self.whole(part, value)?;
            if !ranges.is_empty() {
                let at = module.init_start(value);
                if stack.len() != designated_depth {
                    return Err(module.text.fault(
                        at,
                        "a range of elements needs a whole value for each; add braces",
                    ));
                }
                self.sink.repeat(part, &ranges, at)?;
            }
            let depth = stack.len() - 1;
            stack[depth].next += 1;
            given = given.max(stack[0].next + usize::from(depth > 0));
        }
        Ok(given)
    }

    /// Moves to the part that the next value is for, going into aggregates whose braces are left out.
    fn descend(
        &mut self,
        stack: &mut Vec<Cursor<S::Position>>,
        value: Init,
    ) -> Result<Option<Part<S::Position>>> {
        let module = self.module;
        let at = self.module.init_start(value);
        loop {
            let depth = stack.len() - 1;
            let Some(part) = self.child(&stack[depth]) else {
                match stack[depth].end {
                    _ if depth == 0 => return Ok(None),
                    0 => {
                        return Err(module
                            .text
                            .fault(at, "an empty struct or array needs its own braces"));
                    }
                    _ => stack.truncate(depth),
                }
                stack[depth - 1].next += 1;
                continue;
            };
            self.choose_member(&stack[depth]);
            match value {
                _ if !self.is_aggregate(part.ty) => return Ok(Some(part)),
                Init::List(_) | Init::Numbers(_) => return Ok(Some(part)),
                Init::Expr(value) if self.covers(part.ty, value) => return Ok(Some(part)),
                _ if matches!(
                    module.types.kind(part.ty),
                    TypeKind::Array(_, Length::Unknown(_))
                ) =>
                {
                    return Err(module.text.fault(
                        at,
                        "an array whose length only the driver knows needs its own braces",
                    ));
                }
                _ => {}
            }
            // For Clang, a value whose braces are left out replaces a whole string, and not one character.
            if self.is_text(part.ty) && self.strings.contains(&part.offset_bytes) {
                self.clear(part);
            }
            stack.push(self.enter(part, at)?);
        }
    }

    /// A union holds only the member that it was last given.
    fn choose_member(&mut self, cursor: &Cursor<S::Position>) {
        let TypeKind::Record(record) = self.module.types.kind(cursor.part.ty) else {
            return;
        };
        if !self.has_designators || !self.module.types.records[record].is_union {
            return;
        }
        let union = (cursor.part.offset_bytes, record);
        let previous = self.union_members.insert(union, cursor.next).unwrap_or(0);
        if previous != cursor.next {
            self.clear(cursor.part);
        }
    }

    /// Moves to the part that the designators name. Of a range, that is the last element. Returns the ranges.
    fn designate(
        &mut self,
        stack: &mut Vec<Cursor<S::Position>>,
        designators: &[Designator],
    ) -> Result<Vec<Repeat>> {
        let mut ranges = Vec::new();
        for (index, &designator) in designators.iter().enumerate() {
            let (Designator::Member(at) | Designator::Elements { open: at, .. }) = designator;
            self.has_designators = true;
            if index == 0 {
                stack.truncate(1);
            } else {
                self.step_in(stack, at)?;
            }
            let Designator::Elements { bounds, .. } = designator else {
                self.designate_member(stack, at)?;
                continue;
            };
            let depth = stack.len() - 1;
            let cursor = &mut stack[depth];
            let ty = cursor.part.ty;
            let is_inside = |&(first, last): &(usize, usize)| {
                self.module.types.is_array(ty) && first <= last && last < cursor.end
            };
            let Some((first, last)) = bounds.filter(is_inside) else {
                return Err(self.fault(at, "this is not a known index of a `{}`", ty));
            };
            cursor.next = last;
            if first < last {
                ranges.push(Repeat {
                    count: last - first + 1,
                    stride_bytes: cursor.stride_bytes,
                });
            }
        }
        Ok(ranges)
    }

    /// Moves to the member whose name is at `at`, through any anonymous members that hold it.
    fn designate_member(&mut self, stack: &mut Vec<Cursor<S::Position>>, at: At) -> Result<()> {
        let Module { types, text, .. } = self.module;
        let name = text.name(at);
        let depth = stack.len() - 1;
        let ty = stack[depth].part.ty;
        let record = match types.kind(ty) {
            TypeKind::Record(record) if types.records[record].indices.contains_key(&name) => record,
            _ => {
                let message = format!("`{{}}` has no member `{}`", text.spelling(at));
                return Err(self.fault(at, &message, ty));
            }
        };
        for (level, (holder, index)) in types.path(record, name).enumerate() {
            if level > 0 {
                self.step_in(stack, at)?;
            }
            let cursor = &mut stack[depth + level];
            cursor.next = index;
            if types.records[holder].is_union {
                cursor.end = index + 1;
            }
        }
        Ok(())
    }

    /// Pushes a cursor for the part that the top one is at.
    fn step_in(&mut self, stack: &mut Vec<Cursor<S::Position>>, at: At) -> Result<()> {
        let cursor = &stack[stack.len() - 1];
        self.choose_member(cursor);
        let part = self.child(cursor).ok_or_else(|| {
            self.module
                .text
                .fault(at, "this designator is out of bounds")
        })?;
        stack.push(self.enter(part, at)?);
        Ok(())
    }
}
