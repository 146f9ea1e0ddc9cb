//! Matches an initialiser to the parts of its type (C99 6.7.8): nested and elided braces, designators and strings.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Unit;
use crate::diagnostic::Result;
use crate::layout::{Scalar, Type};
use crate::literal;
use crate::names::n;
use crate::token::Kind;

/// Receives the parts of an initialiser, in order. A later part overrides an earlier one.
pub trait Sink {
    /// Whether it looks at the parts at all.
    const WANTS_VALUES: bool = true;

    /// An expression for a number, a vector or a pointer.
    fn leaf(&mut self, offset_bytes: usize, ty: &Type, tokens: Range<usize>) -> Result<()>;

    fn string(&mut self, offset_bytes: usize, bytes: &[u8]);

    /// Forgets what has been given for these bytes.
    fn clear(&mut self, bytes: Range<usize>);
}

struct Discard;

impl Sink for Discard {
    const WANTS_VALUES: bool = false;

    fn leaf(&mut self, _: usize, _: &Type, _: Range<usize>) -> Result<()> {
        Ok(())
    }

    fn string(&mut self, _: usize, _: &[u8]) {}

    fn clear(&mut self, _: Range<usize>) {}
}

impl Unit {
    /// Walks the initialiser `tokens` of a `ty`. Returns how many elements of it were given, if it is an array.
    pub fn initialize(&self, ty: &Type, tokens: Range<usize>, sink: &mut impl Sink) -> Result<usize> {
        let (union_members, strings) = Default::default();
        Walker { unit: self, sink, has_designators: false, union_members, strings }.whole(ty, 0, tokens)
    }

    /// The length that an initialiser gives an array that was declared without one.
    pub(super) fn inferred_length(&self, ty: &Type, tokens: Range<usize>) -> Option<usize> {
        self.initialize(ty, tokens, &mut Discard).ok()
    }
}

fn is_text(ty: &Type) -> bool {
    matches!(ty, Type::Array(element, _) if matches!(**element, Type::Scalar(Scalar::Char | Scalar::UChar)))
}

/// An aggregate that is being filled in.
struct Cursor<'t> {
    ty: &'t Type,
    offset_bytes: usize,
    /// Of an array's element.
    stride_bytes: usize,
    next: usize,
    end: usize,
}

impl<'t> Cursor<'t> {
    fn new(ty: &'t Type, offset_bytes: usize) -> Option<Self> {
        let (stride_bytes, end) = match ty {
            Type::Array(element, length) => (element.size_bytes()?, length.unwrap_or(usize::MAX)),
            Type::Struct(record) => (0, record.fields().len().min(if record.is_union { 1 } else { usize::MAX })),
            _ => return None,
        };
        Some(Self { ty, offset_bytes, stride_bytes, next: 0, end })
    }

    fn child(&self) -> Option<(&'t Type, usize)> {
        let (ty, inner_bytes) = match self.ty {
            _ if self.next >= self.end => return None,
            Type::Array(element, _) => (&**element, self.next.checked_mul(self.stride_bytes)?),
            Type::Struct(record) => record.fields().get(self.next).map(|field| (&field.ty, field.offset_bytes))?,
            _ => return None,
        };
        Some((ty, self.offset_bytes.checked_add(inner_bytes)?))
    }
}

struct Walker<'a, S> {
    unit: &'a Unit,
    sink: &'a mut S,
    has_designators: bool,
    /// The member that each union was last given, by the union's offset and the address of its type.
    union_members: FxHashMap<(usize, *const Type), usize>,
    /// The offsets of the arrays that were given a string.
    strings: BTreeSet<usize>,
}

impl<S: Sink> Walker<'_, S> {
    fn clear(&mut self, ty: &Type, offset_bytes: usize) {
        let bytes = offset_bytes..offset_bytes.saturating_add(ty.size_bytes().unwrap_or(0));
        while let Some(&string) = self.strings.range(bytes.clone()).next() {
            self.strings.remove(&string);
        }
        self.sink.clear(bytes);
    }

    /// The `{` of a braced list or a compound literal.
    fn braces(&self, tokens: &Range<usize>) -> Option<usize> {
        let open = (self.unit.name(tokens.end - 1) == n::RBRACE).then(|| self.unit.partner(tokens.end - 1))?;
        (open == tokens.start
            || (self.unit.parenthesized_type(tokens.start).is_some() && self.unit.skip(tokens.start) == open))
            .then_some(open)
    }

    fn is_string_for(&self, ty: &Type, tokens: &Range<usize>) -> bool {
        is_text(ty) && self.unit.without_parentheses(tokens.clone()).all(|at| self.unit.token(at).kind == Kind::String)
    }

    /// Whether `tokens` is for all of `ty`, and not just its first part.
    fn covers(&self, ty: &Type, tokens: &Range<usize>) -> bool {
        match ty {
            Type::Array(..) | Type::Struct(_) => match self.braces(tokens) {
                Some(open) => {
                    open == tokens.start
                        || self.unit.parenthesized_type(tokens.start).is_some_and(|literal| literal.ty.is_identical(ty))
                }
                None => self.is_string_for(ty, tokens),
            },
            _ => true,
        }
    }

    fn whole(&mut self, ty: &Type, offset_bytes: usize, tokens: Range<usize>) -> Result<usize> {
        let unit = self.unit;
        if tokens.is_empty() {
            return Err(unit.fault(tokens.start, "expected a value"));
        }
        if !matches!(ty, Type::Array(..) | Type::Struct(_)) {
            return self.sink.leaf(offset_bytes, ty, tokens).map(|()| 1);
        }
        if self.has_designators {
            self.clear(ty, offset_bytes);
        }
        let open = self.braces(&tokens).filter(|_| self.covers(ty, &tokens));
        let inside = open.map_or(tokens.clone(), |open| {
            open + 1..tokens.end - 1 - usize::from(unit.name(tokens.end - 2) == n::COMMA)
        });
        match (open, Cursor::new(ty, offset_bytes), ty) {
            (_, _, Type::Array(_, length)) if !inside.is_empty() && self.is_string_for(ty, &inside) => {
                let parts = unit.without_parentheses(inside).map(|at| literal::string(unit.text(at)));
                let mut bytes = parts
                    .collect::<Option<Vec<_>>>()
                    .ok_or_else(|| unit.fault(tokens.start, "this string has a bad escape"))?
                    .concat();
                bytes.push(0);
                self.strings.insert(offset_bytes);
                self.sink.string(offset_bytes, &bytes[..bytes.len().min(length.unwrap_or(usize::MAX))]);
                Ok(bytes.len())
            }
            (Some(open), Some(root), _) => self.list(root, open),
            _ => Err(unit.fault(tokens.start, format!("a `{ty}` needs a list of values in braces"))),
        }
    }

    fn list(&mut self, root: Cursor<'_>, open: usize) -> Result<usize> {
        let (unit, close) = (self.unit, self.unit.partner(open));
        let (mut root, mut at) = (root, open + 1);
        self.leading_numbers(&mut root, &mut at)?;
        if at >= close {
            return Ok(root.next);
        }
        let (mut given, mut stack) = (root.next, vec![root]);
        while at < close {
            let copies = self.designate(&mut stack, &mut at)?;
            let start = at;
            while at < close && unit.name(at) != n::COMMA {
                at = unit.skip(at);
            }
            let tokens = start..at;
            if tokens.is_empty() {
                return Err(unit.fault(at, "expected a value"));
            }
            at += 1;
            // Compilers ignore values past the end.
            let Some((ty, offset_bytes)) = self.descend(&mut stack, &tokens)? else { continue };
            let depth = stack.len() - 1;
            if copies.is_some_and(|(level, _)| level != depth) {
                return Err(unit.fault(start, "a range of elements needs a whole value for each; add braces"));
            }
            let count = copies.map_or(1, |(_, count)| count);
            for copy in (0..count).take(if S::WANTS_VALUES { count } else { 0 }) {
                self.whole(ty, offset_bytes + copy * stack[depth].stride_bytes, tokens.clone())?;
            }
            stack[depth].next += count;
            given = given.max(stack[0].next + usize::from(depth > 0));
        }
        Ok(given)
    }

    /// Takes the plain numbers at the start of an array of scalars, which are nearly all of a large table.
    fn leading_numbers(&mut self, array: &mut Cursor<'_>, at: &mut usize) -> Result<()> {
        let unit = self.unit;
        while let (Type::Array(..), Some((ty @ Type::Scalar(_), offset_bytes))) = (array.ty, array.child()) {
            let number = *at + usize::from(unit.name(*at) == n::MINUS);
            let after = unit.name(number + 1);
            if unit.token(number).kind != Kind::Number || !matches!(after, n::COMMA | n::RBRACE) {
                break;
            }
            self.sink.leaf(offset_bytes, ty, *at..number + 1)?;
            (array.next, *at) = (array.next + 1, number + 1 + usize::from(after == n::COMMA));
        }
        Ok(())
    }

    /// Moves to the part that the next value is for, going into aggregates whose braces are left out.
    fn descend<'t>(&mut self, stack: &mut Vec<Cursor<'t>>, tokens: &Range<usize>) -> Result<Option<(&'t Type, usize)>> {
        loop {
            let depth = stack.len() - 1;
            match stack[depth].child() {
                None if depth == 0 => return Ok(None),
                None if stack[depth].end == 0 => {
                    return Err(self.unit.fault(tokens.start, "an empty struct or array needs its own braces"));
                }
                None => {
                    stack.pop();
                    stack[depth - 1].next += 1;
                }
                Some((ty, offset_bytes)) => {
                    self.choose_member(&stack[depth]);
                    if self.covers(ty, tokens) {
                        return Ok(Some((ty, offset_bytes)));
                    }
                    // For Clang, a value whose braces are left out replaces a whole string, and not one character.
                    if is_text(ty) && self.strings.contains(&offset_bytes) {
                        self.clear(ty, offset_bytes);
                    }
                    stack.push(self.enter(ty, offset_bytes, tokens.start)?);
                }
            }
        }
    }

    fn enter<'t>(&self, ty: &'t Type, offset_bytes: usize, at: usize) -> Result<Cursor<'t>> {
        Cursor::new(ty, offset_bytes).ok_or_else(|| self.unit.fault(at, format!("a `{ty}` has no such part")))
    }

    /// A union holds only the member that it was last given.
    fn choose_member(&mut self, cursor: &Cursor<'_>) {
        if matches!(cursor.ty, Type::Struct(record) if record.is_union)
            && self
                .union_members
                .insert((cursor.offset_bytes, cursor.ty), cursor.next)
                .is_some_and(|last| last != cursor.next)
        {
            self.clear(cursor.ty, cursor.offset_bytes);
        }
    }

    /// Follows any designators at `at`. For GNU's `[first ... last]`, returns its depth and its number of elements.
    fn designate(&mut self, stack: &mut Vec<Cursor<'_>>, at: &mut usize) -> Result<Option<(usize, usize)>> {
        let (unit, start, mut copies) = (self.unit, *at, None);
        let is_old_style = unit.token(start).kind == Kind::Word && unit.name(start + 1) == n::COLON;
        while matches!(unit.name(*at), n::DOT | n::LBRACKET) && !is_old_style || is_old_style && *at == start {
            self.has_designators = true;
            if *at == start {
                stack.truncate(1);
            } else {
                self.step_in(stack, *at)?;
            }
            if unit.name(*at) == n::LBRACKET {
                let count = self.index(stack, *at)?;
                copies = copies.or((count > 1).then_some((stack.len() - 1, count)));
                *at = unit.skip(*at);
            } else {
                self.member(stack, *at + usize::from(!is_old_style))?;
                *at += 2;
            }
        }
        *at += usize::from(*at > start && unit.name(*at) == n::ASSIGN);
        Ok(copies)
    }

    fn step_in(&mut self, stack: &mut Vec<Cursor<'_>>, at: usize) -> Result<()> {
        let cursor = &stack[stack.len() - 1];
        self.choose_member(cursor);
        let (ty, offset_bytes) =
            cursor.child().ok_or_else(|| self.unit.fault(at, "this designator is out of bounds"))?;
        stack.push(self.enter(ty, offset_bytes, at)?);
        Ok(())
    }

    fn index(&mut self, stack: &mut [Cursor<'_>], open: usize) -> Result<usize> {
        let (unit, close, cursor) = (self.unit, self.unit.partner(open), &mut stack[stack.len() - 1]);
        let dots = (open..close).find(|&at| unit.name(at) == n::ELLIPSIS);
        let bounds = unit.length(open + 1..dots.unwrap_or(close)).zip(unit.length(dots.unwrap_or(open) + 1..close));
        match bounds {
            Some((first, last)) if matches!(cursor.ty, Type::Array(..)) && first <= last && last < cursor.end => {
                cursor.next = first;
                Ok(last - first + 1)
            }
            _ => Err(unit.fault(open, format!("this is not a known index of a `{}`", cursor.ty))),
        }
    }

    fn member(&mut self, stack: &mut Vec<Cursor<'_>>, word: usize) -> Result<()> {
        let (name, depth) = (self.unit.text(word), stack.len() - 1);
        let missing = self.unit.fault(word, format!("`{}` has no member `{name}`", stack[depth].ty));
        let Type::Struct(record) = stack[depth].ty else { return Err(missing) };
        let holds = |field: &crate::layout::Field| match &field.ty {
            Type::Struct(inner) if field.name.is_empty() => inner.find(name).is_some(),
            _ => field.name == name,
        };
        let index = record.fields().iter().position(holds).ok_or(missing)?;
        stack[depth].next = index;
        if record.is_union {
            stack[depth].end = index + 1;
        }
        if record.fields()[index].name.is_empty() {
            self.step_in(stack, word)?;
            return self.member(stack, word);
        }
        Ok(())
    }
}
