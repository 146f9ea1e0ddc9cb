//! Matches an initialiser to the parts of its type (C99 6.7.8): nested and elided braces, designators and strings.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::end_of_literals;
use crate::diagnostic::{Fault, Result};
use crate::layout::Scalar;
use crate::names::n;
use crate::syntax::{
    At, Designator, Exporter, ExprId, ExprKind, Id, Init, Length, Module, Record, TypeId, TypeKind,
};

/// An object, or a part of one, that is being given a value.
#[derive(Clone, Copy)]
pub struct Part<P> {
    pub ty: TypeId,
    /// Meaningful if the whole object has a layout.
    pub offset_bytes: usize,
    /// The sink's own idea of where it is.
    pub position: P,
}

/// GNU's `[first ... last]`.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub count: usize,
    pub stride_bytes: usize,
}

/// Receives the parts of an initialiser, in order. A later part overrides an earlier one.
pub trait Sink {
    type Position: Copy;

    /// Where a member of the record at `position` is. An array's elements are all at the array's position.
    fn member(
        &self,
        position: Self::Position,
        _record: Id<Record>,
        _index: usize,
    ) -> Self::Position {
        position
    }

    /// One value: a number, a vector, a pointer, a whole struct, or a string for an array.
    fn leaf(&mut self, part: Part<Self::Position>, value: Init) -> Result<()>;

    /// Forgets what has been given for a part.
    fn clear(&mut self, _part: Part<Self::Position>) {}

    /// The part that has just been given is the last of these ranges, and the others are the same.
    fn repeat(&mut self, _part: Part<Self::Position>, _ranges: &[Repeat], _at: At) -> Result<()> {
        Ok(())
    }
}

/// Walks the initialiser of a `ty`. Returns how many elements it gives, if that is an array.
pub fn walk<S: Sink>(
    module: &Module,
    ty: TypeId,
    position: S::Position,
    init: Init,
    sink: &mut S,
) -> Result<usize> {
    let (union_members, strings) = Default::default();
    Walker {
        module,
        sink,
        has_designators: false,
        union_members,
        strings,
    }
    .whole(
        Part {
            ty,
            offset_bytes: 0,
            position,
        },
        init,
    )
}

/// How many elements an initialiser gives, if it has no mistake, and where the last part that it gives a value ends.
pub fn reach(module: &Module, ty: TypeId, init: Init) -> (Option<usize>, usize) {
    struct End<'a>(&'a Module, usize);
    impl Sink for End<'_> {
        type Position = ();

        #[inline]
        fn leaf(&mut self, part: Part<()>, value: Init) -> Result<()> {
            let types = &self.0.types;
            let size_bytes = match value {
                Init::Expr(text) if types.is_array(part.ty) => types.size_bytes(self.0[text].ty),
                _ => None,
            };
            let size_bytes = [size_bytes, types.size_bytes(part.ty)]
                .into_iter()
                .flatten()
                .min()
                .unwrap_or(0);
            self.1 = self.1.max(part.offset_bytes.saturating_add(size_bytes));
            Ok(())
        }
    }
    let mut end = End(module, 0);
    (walk(module, ty, (), init, &mut end).ok(), end.1)
}

/// The entries between a pair of braces. Any other initialiser has none.
pub fn items(module: &Module, init: Init) -> impl Iterator<Item = (&[Designator], Init)> {
    let text = &module.text;
    let (listed, mut at, close) = match init {
        Init::List(list) => (&module.init_lists[list].items[..], 0, 0),
        Init::Numbers(open) => (&[][..], open + 1, text.partner(open)),
        _ => (&[][..], 0, 0),
    };
    let numbers = std::iter::from_fn(move || {
        let start = at;
        let (value, end) = match text.name(start) {
            _ if start >= close => return None,
            n::LBRACE => (Init::Numbers(start), text.partner(start) + 1),
            _ => (Init::Number(start), end_of_literals(text, start)?),
        };
        at = end + 1;
        Some((&[][..], value))
    });
    listed
        .iter()
        .map(|item| (&*item.designators, item.value))
        .chain(numbers)
}

/// An aggregate that is being filled in.
struct Cursor<P> {
    part: Part<P>,
    /// Of an array's element.
    stride_bytes: usize,
    next: usize,
    end: usize,
}

struct Walker<'a, S> {
    module: &'a Module,
    sink: &'a mut S,
    has_designators: bool,
    /// The member that each union was last given, by the union's offset and type.
    union_members: FxHashMap<(usize, Id<Record>), usize>,
    /// The offsets of the arrays that were given a string.
    strings: BTreeSet<usize>,
}

impl<S: Sink> Walker<'_, S> {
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
        let (types, value) = (&self.module.types, &self.module[self.module.inner(value)]);
        match (types.kind(ty), types.kind(value.ty), value.kind) {
            (_, _, ExprKind::String) => self.is_text(ty),
            (TypeKind::Array(a, _), TypeKind::Array(b, _), ExprKind::CompoundLiteral(..)) => a == b,
            (TypeKind::Record(a), TypeKind::Record(b), _) => {
                let (of_a, of_b) = (&types.records[a], &types.records[b]);
                // Rust's struct and the source's copy of it are one type.
                a == b
                    || (of_a.host().is_some() != of_b.host().is_some()
                        && of_a.layout == of_b.layout)
            }
            _ => false,
        }
    }

    fn clear(&mut self, part: Part<S::Position>) {
        let bytes = part.offset_bytes
            ..part
                .offset_bytes
                .saturating_add(self.module.types.size_bytes(part.ty).unwrap_or(0));
        while let Some(&string) = self.strings.range(bytes.clone()).next() {
            self.strings.remove(&string);
        }
        self.sink.clear(part);
    }

    fn whole(&mut self, part: Part<S::Position>, init: Init) -> Result<usize> {
        let module = self.module;
        let mut entries = items(module, init).map(|(_, value)| value);
        if !self.is_aggregate(part.ty) {
            return match (init, module.types.kind(part.ty)) {
                (Init::Expr(_) | Init::Number(_), _) | (_, TypeKind::Vector(..)) => {
                    self.sink.leaf(part, init).map(|()| 1)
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
                if let Length::Known(length) = length {
                    length
                } else {
                    usize::MAX
                },
            ),
            TypeKind::Record(record) => {
                let record = &types.records[record];
                (
                    0,
                    record
                        .members
                        .len()
                        .min(if record.is_union { 1 } else { usize::MAX }),
                )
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

    #[inline]
    fn child(
        &self,
        &Cursor {
            part,
            stride_bytes,
            next,
            end,
        }: &Cursor<S::Position>,
    ) -> Option<Part<S::Position>> {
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
        let (mut cursor, mut entries) = (
            self.enter(root, module.init_start(init))?,
            items(module, init).peekable(),
        );
        // The plain numbers at the start of a list are nearly all of a large table.
        while let (Some(&([], number @ Init::Number(_))), Some(part)) =
            (entries.peek(), self.child(&cursor))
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
        let (mut given, mut stack) = (cursor.next, vec![cursor]);
        for (designators, value) in entries {
            let (ranges, designated) = (self.designate(&mut stack, designators)?, stack.len());
            // Compilers ignore values past the end.
            let Some(part) = self.descend(&mut stack, value)? else {
                continue;
            };
            self.whole(part, value)?;
            if !ranges.is_empty() {
                let at = module.init_start(value);
                if stack.len() != designated {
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
        let (module, at) = (self.module, self.module.init_start(value));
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
        if let TypeKind::Record(record) = self.module.types.kind(cursor.part.ty)
            && self.has_designators
            && self.module.types.records[record].is_union
            && self
                .union_members
                .insert((cursor.part.offset_bytes, record), cursor.next)
                .unwrap_or(0)
                != cursor.next
        {
            self.clear(cursor.part);
        }
    }

    /// Moves to the part that the designators name. Of a range, that is the last element.
    fn designate(
        &mut self,
        stack: &mut Vec<Cursor<S::Position>>,
        designators: &[Designator],
    ) -> Result<Vec<Repeat>> {
        let (module, mut ranges) = (self.module, Vec::new());
        for (index, &designator) in designators.iter().enumerate() {
            let (Designator::Member(at) | Designator::Elements { open: at, .. }) = designator;
            self.has_designators = true;
            if index == 0 {
                stack.truncate(1)
            } else {
                self.step_in(stack, at)?
            }
            let depth = stack.len() - 1;
            let Cursor {
                part: Part { ty, .. },
                stride_bytes,
                end,
                ..
            } = stack[depth];
            match (designator, module.types.kind(ty)) {
                (
                    Designator::Elements {
                        bounds: Some((first, last)),
                        ..
                    },
                    TypeKind::Array(..),
                ) if first <= last && last < end => {
                    stack[depth].next = last;
                    ranges.extend((first < last).then_some(Repeat {
                        count: last - first + 1,
                        stride_bytes,
                    }));
                }
                (Designator::Elements { .. }, _) => {
                    return Err(self.fault(at, "this is not a known index of a `{}`", ty));
                }
                (Designator::Member(_), TypeKind::Record(record))
                    if module.types.records[record]
                        .indices
                        .contains_key(&module.text.name(at)) =>
                {
                    for (level, (record, index)) in
                        module.types.path(record, module.text.name(at)).enumerate()
                    {
                        if level > 0 {
                            self.step_in(stack, at)?;
                        }
                        let cursor = &mut stack[depth + level];
                        cursor.next = index;
                        cursor.end = if module.types.records[record].is_union {
                            index + 1
                        } else {
                            cursor.end
                        };
                    }
                }
                _ => {
                    return Err(self.fault(
                        at,
                        &format!("`{{}}` has no member `{}`", module.text.spelling(at)),
                        ty,
                    ));
                }
            }
        }
        Ok(ranges)
    }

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
