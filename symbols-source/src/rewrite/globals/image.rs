//! Turns initialisers into bytes. A number that the host is not sure of is left for the device to work out.

use std::collections::BTreeMap;
use std::ops::Range;

use super::function_of;
use crate::builtins::builtin_type;
use crate::diagnostic::Result;
use crate::layout::{Scalar, Type};
use crate::literal;
use crate::names::n;
use crate::parse::{Sink, Target, Unit, Value};
use crate::rewrite::Rewriter;
use crate::token::Kind;

/// An expression that the device evaluates.
#[derive(Clone)]
pub struct Deferred {
    pub tokens: Range<usize>,
    pub ty: Type,
    /// Within the slot.
    pub offset_bytes: usize,
}

struct Writer<'a> {
    rewriter: &'a Rewriter<'a>,
    bytes: &'a mut Vec<u8>,
    /// Of the variable within the slot.
    base_bytes: usize,
    /// By offset within the slot.
    deferred: BTreeMap<usize, Deferred>,
    is_in_place: bool,
}

/// Whether constants for the device to evaluate can be declared where the variable's initialiser is.
pub fn evaluates_in_place(unit: &Unit, id: usize) -> bool {
    function_of(unit, id).is_none()
        && unit.variables[id].initializer.as_ref().is_some_and(|tokens| unit.name(tokens.end) == n::SEMICOLON)
}

impl Rewriter<'_> {
    pub(super) fn evaluate(&mut self, id: usize, base_bytes: usize, image: &mut Vec<u8>) {
        let variable = &self.unit.variables[id];
        let Some(tokens) = variable.initializer.clone() else { return };
        let is_in_place = evaluates_in_place(self.unit, id);
        let mut writer = Writer { rewriter: self, bytes: image, base_bytes, deferred: BTreeMap::new(), is_in_place };
        let result = self.unit.initialize(&variable.ty.ty, tokens.clone(), &mut writer);
        let mut deferred: Vec<_> = writer.deferred.into_values().collect();
        deferred.sort_by_key(|leaf| leaf.tokens.start);
        self.faults.extend(result.err());

        let mut start = tokens.start;
        for leaf in deferred.iter().filter(|_| is_in_place) {
            self.globals.removed.extend((start < leaf.tokens.start).then_some(start..leaf.tokens.start));
            start = leaf.tokens.end;
        }
        self.globals.removed.push(start..tokens.end);
        self.globals.deferred.insert(id, deferred);
    }
}

impl Writer<'_> {
    #[inline]
    fn put(&mut self, offset_bytes: usize, bytes: &[u8]) {
        let start = self.base_bytes + offset_bytes;
        if !self.deferred.is_empty() {
            self.deferred.remove(&start);
        }
        if start >= self.bytes.len() {
            self.bytes.resize(start, 0);
            return self.bytes.extend_from_slice(bytes);
        }
        self.bytes.resize(self.bytes.len().max(start + bytes.len()), 0);
        self.bytes[start..][..bytes.len()].copy_from_slice(bytes);
    }

    fn put_number(&mut self, offset_bytes: usize, value: Value, ty: &Type) -> Option<()> {
        let bits = match (value, ty) {
            (_, Type::Scalar(Scalar::Half)) => match value.convert(Scalar::Double)? {
                Value::Double(value) => literal::half(value)?.into(),
                _ => return None,
            },
            _ => match value.cast(ty)? {
                Value::Integer(value, _) => value as u64,
                Value::Float(value) => value.to_bits().into(),
                Value::Double(value) => value.to_bits(),
            },
        };
        self.put(offset_bytes, &bits.to_le_bytes()[..ty.size_bytes()?]);
        Some(())
    }

    /// Most of a large table is a literal with or without a minus sign.
    #[inline]
    fn put_literal(&mut self, offset_bytes: usize, ty: &Type, tokens: &Range<usize>) -> Option<()> {
        let (unit, &Type::Scalar(scalar)) = (self.rewriter.unit, ty) else { return None };
        let is_negative = unit.name(tokens.start) == n::MINUS;
        if tokens.len() != 1 + usize::from(is_negative) || unit.token(tokens.end - 1).kind != Kind::Number {
            return None;
        }
        let text = unit.text(tokens.end - 1);
        if scalar == Scalar::Float {
            let bits = literal::float(text.strip_suffix('f')?)?.to_bits() | u32::from(is_negative) << 31;
            self.put(offset_bytes, &bits.to_le_bytes());
            return Some(());
        }
        // The bits do not depend on the literal's type, which for `1ULL` is up to the driver, unless it is a negated
        // `uint`: that stays positive when it is widened.
        let literal = literal::integer(text).filter(|_| scalar.is_integer())?;
        let may_be_uint = literal.longs == 0 && (literal.is_unsigned || !literal.is_decimal);
        let value = u64::try_from(literal.value).ok().filter(|_| !(is_negative && may_be_uint))?;
        let bits = if is_negative { value.wrapping_neg() } else { value };
        self.put(offset_bytes, &bits.to_le_bytes()[..scalar.size_bytes()]);
        Some(())
    }

    fn put_vector(&mut self, offset_bytes: usize, tokens: Range<usize>, scalar: Scalar, count: usize) -> Option<()> {
        let unit = self.rewriter.unit;
        let mut values = Vec::with_capacity(count);
        match unit.name(tokens.start) {
            n::LBRACE if unit.skip(tokens.start) == tokens.end => {
                parts(unit, tokens.start, scalar, count, &mut values)?
            }
            _ => match lanes(unit, tokens, scalar, &mut values)? {
                None => values.resize(count, values[0]),
                Some(given) => (given == count).then_some(())?,
            },
        }
        let lane = Type::Scalar(scalar);
        values
            .into_iter()
            .enumerate()
            .try_for_each(|(index, value)| self.put_number(offset_bytes + index * scalar.size_bytes(), value, &lane))
    }

    fn defer(&mut self, offset_bytes: usize, ty: &Type, tokens: Range<usize>) -> Result<()> {
        let unit = self.rewriter.unit;
        // Where the expression is moved to, the names around it may mean nothing, or something else.
        let is_global_word = |at: usize| {
            unit.token(at).kind != Kind::Word
                || unit.target(at) == Some(Target::Undeclared)
                || builtin_type(unit.text(at)).is_some()
        };
        if matches!(ty, Type::Scalar(Scalar::Half) | Type::Vector(Scalar::Half, _))
            || (!self.is_in_place && !tokens.clone().all(is_global_word))
        {
            return Err(unit.fault(
                tokens.start,
                format!("cannot work out `{}` as a constant `{ty}`; write a number", unit.spell(tokens)),
            ));
        }
        let offset_bytes = self.base_bytes + offset_bytes;
        self.deferred.insert(offset_bytes, Deferred { tokens, ty: ty.clone(), offset_bytes });
        Ok(())
    }
}

impl Sink for Writer<'_> {
    fn leaf(&mut self, offset_bytes: usize, ty: &Type, mut tokens: Range<usize>) -> Result<()> {
        let unit = self.rewriter.unit;
        if self.put_literal(offset_bytes, ty, &tokens).is_some() {
            return Ok(());
        }
        while unit.name(tokens.start) == n::LBRACE && unit.skip(tokens.start) == tokens.end {
            match unit.list(tokens.start).into_iter().next() {
                None => {
                    self.clear(offset_bytes..offset_bytes + ty.size_bytes().unwrap_or(0));
                    return Ok(());
                }
                Some(_) if matches!(ty, Type::Vector(..)) => break,
                Some(first) if first.is_empty() => return Err(unit.fault(first.start, "expected a value")),
                Some(first) => tokens = first,
            }
        }
        let done = match ty {
            Type::Pointer(_, size_bytes) => {
                let distance = self.rewriter.distance_to_target(tokens, self.base_bytes + offset_bytes)?;
                self.put(offset_bytes, &distance.to_le_bytes()[..*size_bytes]);
                return Ok(());
            }
            Type::Vector(scalar, count) => self.put_vector(offset_bytes, tokens.clone(), *scalar, *count),
            _ => unit.evaluate_for(ty, tokens.clone()).and_then(|value| self.put_number(offset_bytes, value, ty)),
        };
        done.map_or_else(|| self.defer(offset_bytes, ty, tokens), Ok)
    }

    fn string(&mut self, offset_bytes: usize, bytes: &[u8]) {
        self.put(offset_bytes, bytes);
    }

    fn clear(&mut self, bytes: Range<usize>) {
        let (bytes, written) = (self.base_bytes + bytes.start..self.base_bytes + bytes.end, self.bytes.len());
        while let Some((&offset_bytes, _)) = self.deferred.range(bytes.clone()).next() {
            self.deferred.remove(&offset_bytes);
        }
        self.bytes[bytes.start.min(written)..bytes.end.min(written)].fill(0);
    }
}

/// Appends the lanes of a number or a vector literal. Returns the literal's length, or `None` for a number.
fn lanes(unit: &Unit, tokens: Range<usize>, scalar: Scalar, out: &mut Vec<Value>) -> Option<Option<usize>> {
    let tokens = unit.without_parentheses(tokens);
    let Some(&Type::Vector(element, count)) = unit.parenthesized_type(tokens.start).map(|ty| &ty.ty) else {
        return unit.evaluate_for(&Type::Scalar(scalar), tokens).map(|value| out.push(value)).map(|()| None);
    };
    let open = unit.skip(tokens.start);
    if element != scalar || unit.skip(open) != tokens.end {
        return None;
    }
    match unit.evaluate_for(&Type::Scalar(scalar), open..tokens.end) {
        Some(value) => out.extend(std::iter::repeat_n(value, count)),
        None if matches!(unit.name(open), n::LPAREN | n::LBRACE) => parts(unit, open, scalar, count, out)?,
        None => return None,
    }
    Some(Some(count))
}

/// Appends the lanes in the list at `open`, which must come to `count`.
fn parts(unit: &Unit, open: usize, scalar: Scalar, count: usize, out: &mut Vec<Value>) -> Option<()> {
    let start = out.len();
    for part in unit.list(open) {
        lanes(unit, part, scalar, out)?;
    }
    (out.len() - start == count).then_some(())
}
