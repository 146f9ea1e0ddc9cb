//! Writes the parts of one initialiser as bytes, and notes those that the host cannot write yet.

use std::collections::BTreeMap;
use std::ops::Range;

use super::numbers::{constant, is_one_number, span};
use crate::check::{Constant, Part, Repeat, Sink, text_bytes, walk};
use crate::layout::Scalar;
use crate::limits;
use crate::plan::pointers::SENTINELS;
use crate::syntax::{
    Address, At, ExprId, ExprKind, Init, Module, Span, Target, TypeId, TypeKind, Value,
};
use crate::text::diagnostic::{Fault, Result};
use crate::text::literal;
use crate::text::names::n;

/// A part of an initial value that cannot be written yet.
#[derive(Clone, Copy)]
pub enum Late {
    /// The device evaluates these tokens.
    Value(Span, TypeId),
    /// The bytes are an offset into a target, which this token names.
    Address(Target, At),
}

pub struct Writer<'a> {
    pub module: &'a Module,
    pub bytes: &'a mut Vec<u8>,
    /// Where the object starts in the slot.
    pub base_bytes: usize,
    /// The parts that are not written yet, by their offsets in the slot.
    pub deferred: BTreeMap<usize, Late>,
    /// How much ranges have filled, and designators cleared, in the whole program.
    pub filled_bytes: &'a mut usize,
}

pub fn no_address(module: &Module, at: At) -> Fault {
    let message = "a pointer in an initial value must be null, a small integer, or a constant address in a table, a string or a symbol of fixed size, such as `row + 2` or `&row[2]`";
    module.text.fault(at, message)
}

pub fn too_many_deferred(module: &Module, at: At) -> Fault {
    module.text.fault(
        at,
        format!(
            "the values that only the device can work out pass the limit of {}; write numbers",
            limits::DEFERRED_VALUES
        ),
    )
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
        self.bytes
            .resize(self.bytes.len().max(start + bytes.len()), 0);
        self.bytes[start..][..bytes.len()].copy_from_slice(bytes);
    }

    fn put_number(&mut self, offset_bytes: usize, value: Value, kind: TypeKind) -> Option<()> {
        let (bits, size_bytes) = match (kind, value) {
            (TypeKind::Bool, _) => (value.is_true().into(), 1),
            (TypeKind::LongLong { .. }, Value::Integer(value, _)) => (value as u128, 16),
            (TypeKind::Scalar(Scalar::Half), _) => match value.convert(Scalar::Double)? {
                Value::Double(value) => (literal::half(value)?.into(), 2),
                _ => return None,
            },
            (TypeKind::Scalar(scalar), _) => match value.convert(scalar)? {
                Value::Integer(value, _) => (value as u128, scalar.size_bytes()),
                Value::Float(value) => (value.to_bits().into(), 4),
                Value::Double(value) => (value.to_bits().into(), 8),
            },
            _ => return None,
        };
        self.put(offset_bytes, &bits.to_le_bytes()[..size_bytes]);
        Some(())
    }

    /// Most of a large table is a literal with or without a minus sign.
    #[inline]
    fn put_literal(&mut self, offset_bytes: usize, kind: TypeKind, at: At) -> Option<()> {
        let is_negative = self.module.text.name(at) == n::MINUS;
        let text = self.module.text.spelling(at + At::from(is_negative));
        let size_bytes = match kind {
            TypeKind::Scalar(Scalar::Float) => {
                let bits = literal::float(text.strip_suffix('f')?)?.to_bits()
                    | u32::from(is_negative) << 31;
                self.put(offset_bytes, &bits.to_le_bytes());
                return Some(());
            }
            TypeKind::Scalar(scalar) if scalar.is_integer() => scalar.size_bytes(),
            TypeKind::LongLong { .. } if !is_negative => 16,
            _ => return None,
        };
        // The bits do not depend on the literal's type, which for `1ULL` is up to the driver, unless it is a negated
        // `uint`: that stays positive when it is widened.
        let literal = literal::integer(text)?;
        let may_be_uint = literal.longs == 0 && (literal.is_unsigned || !literal.is_decimal);
        if is_negative && may_be_uint {
            return None;
        }
        let value = u64::try_from(literal.value).ok()?;
        let bits = if is_negative {
            value.wrapping_neg()
        } else {
            value
        };
        self.put(offset_bytes, &u128::from(bits).to_le_bytes()[..size_bytes]);
        Some(())
    }

    /// Writes a number or a vector, if the host is sure of its value.
    fn put_constant(&mut self, part: Part<()>, init: Init) -> Option<()> {
        let value = constant(self.module, init, part.ty)?;
        let kind = self.module.types.kind(part.ty);
        let TypeKind::Vector(scalar, lanes) = kind else {
            return self.put_number(part.offset_bytes, value.number()?, kind);
        };
        let values = match value {
            Constant::Number(value) => vec![value; lanes.into()],
            Constant::Vector(values) => values,
            Constant::Address(_) => return None,
        };
        for (lane, value) in values.into_iter().enumerate() {
            let offset_bytes = part.offset_bytes + lane * scalar.size_bytes();
            self.put_number(offset_bytes, value, TypeKind::Scalar(scalar))?;
        }
        Some(())
    }

    fn put_pointer(&mut self, part: Part<()>, init: Init) -> Result<()> {
        let size_bytes = self.module.types.pointer_size_bytes;
        let token = self.module.init_start(init);
        let Address {
            target,
            offset_bytes,
        } = match constant(self.module, init, part.ty) {
            Some(Constant::Number(Value::Integer(0, _))) => Address::of(Target::Null),
            Some(Constant::Address(it))
                if it.target != Target::Null
                    || (-SENTINELS..SENTINELS).contains(&it.offset_bytes) =>
            {
                it
            }
            _ => return Err(no_address(self.module, token)),
        };
        self.put(part.offset_bytes, &offset_bytes.to_le_bytes()[..size_bytes]);
        if target != Target::Null {
            self.deferred.insert(
                self.base_bytes + part.offset_bytes,
                Late::Address(target, token),
            );
        }
        Ok(())
    }

    /// Writes a string, a compound literal, or another table that has one.
    fn put_aggregate(&mut self, part: Part<()>, value: ExprId) -> Result<()> {
        let module = self.module;
        if let ExprKind::CompoundLiteral(_, init) = module[module.inner(value)].kind {
            let outer_bytes = self.base_bytes;
            self.base_bytes += part.offset_bytes;
            walk(module, part.ty, (), init, self)?;
            self.base_bytes = outer_bytes;
            return Ok(());
        }
        let problem = if module.types.is_array(part.ty) {
            "cannot work out the bytes of this string"
        } else {
            "this is no constant; write its values in braces"
        };
        let mut bytes = text_bytes(module, value).ok_or_else(|| module.fault(value, problem))?;
        if let Some(size_bytes) = module.types.size_bytes(part.ty) {
            bytes.truncate(size_bytes);
        }
        self.put(part.offset_bytes, &bytes);
        Ok(())
    }

    fn range(&self, part: Part<()>) -> Range<usize> {
        let start = self.base_bytes + part.offset_bytes;
        start..start + self.module.types.size_bytes(part.ty).unwrap_or(0)
    }

    fn forget_deferred(&mut self, bytes: Range<usize>) {
        while let Some((&offset_bytes, _)) = self.deferred.range(bytes.clone()).next() {
            self.deferred.remove(&offset_bytes);
        }
    }

    fn check_filled(&self, at: At) -> Result<()> {
        let most_bytes = limits::INITIALIZED_BYTES.saturating_mul(2);
        if *self.filled_bytes <= most_bytes {
            return Ok(());
        }
        let message = format!(
            "the designators in initialisers fill more than the limit of {most_bytes} bytes"
        );
        Err(self.module.text.fault(at, message))
    }

    /// Repeats `block` backwards as far as `start_bytes`, doubling what is done at each step.
    fn fill_back(&mut self, mut block: Range<usize>, start_bytes: usize) {
        self.forget_deferred(start_bytes..block.end);
        while block.start > start_bytes {
            let more_bytes = block.len().min(block.start - start_bytes);
            self.bytes.copy_within(
                block.start..block.start + more_bytes,
                block.start - more_bytes,
            );
            block.start -= more_bytes;
        }
    }
}

/// How far before the last element of nested ranges the one is that has the number `copy`. The last has the number 0.
fn distance_bytes(ranges: &[Repeat], mut copy: usize) -> usize {
    let mut distance_bytes = 0;
    for range in ranges {
        distance_bytes += copy % range.count * range.stride_bytes;
        copy /= range.count;
    }
    distance_bytes
}

impl Sink for Writer<'_> {
    type Position = ();

    #[inline]
    fn leaf(&mut self, part: Part<()>, init: Init) -> Result<()> {
        match (init, self.module.types.kind(part.ty)) {
            (Init::Number(at), kind)
                if is_one_number(self.module, at)
                    && self.put_literal(part.offset_bytes, kind, at).is_some() =>
            {
                return Ok(());
            }
            (Init::Expr(value), TypeKind::Array(..) | TypeKind::Record(_)) => {
                self.put_aggregate(part, value)?
            }
            (_, TypeKind::Pointer(_)) => self.put_pointer(part, init)?,
            _ => {
                if self.put_constant(part, init).is_none() {
                    let late =
                        Late::Value(span(self.module, init), self.module.types.bare(part.ty));
                    self.deferred
                        .insert(self.base_bytes + part.offset_bytes, late);
                }
            }
        }
        self.check_filled(self.module.init_start(init))
    }

    fn clear(&mut self, part: Part<()>) {
        let bytes = self.range(part);
        let written_bytes = self.bytes.len();
        self.forget_deferred(bytes.clone());
        let bytes = bytes.start.min(written_bytes)..bytes.end.min(written_bytes);
        *self.filled_bytes += bytes.len();
        if self.check_filled(0).is_ok() {
            self.bytes[bytes].fill(0);
        }
    }

    fn repeat(&mut self, part: Part<()>, ranges: &[Repeat], at: At) -> Result<()> {
        let last = self.range(part);
        let count = ranges
            .iter()
            .fold(1_usize, |count, range| count.saturating_mul(range.count));
        *self.filled_bytes = self
            .filled_bytes
            .saturating_add(count.saturating_mul(last.len().max(1)));
        self.check_filled(at)?;
        let deferred: Vec<_> = self
            .deferred
            .range(last.clone())
            .map(|(&offset_bytes, &leaf)| (offset_bytes, leaf))
            .collect();
        let added = count.saturating_mul(deferred.len());
        if added.saturating_add(self.deferred.len()) > limits::DEFERRED_VALUES {
            return Err(too_many_deferred(self.module, at));
        }
        self.bytes.resize(self.bytes.len().max(last.end), 0);
        // The inner ranges whose elements lie side by side become one block.
        let mut block = last;
        let mut rest = ranges;
        while let Some((range, outer)) = rest.split_last()
            && range.stride_bytes == block.len()
            && deferred.is_empty()
        {
            let start_bytes = block.end - range.count * range.stride_bytes;
            self.fill_back(block.clone(), start_bytes);
            block.start = start_bytes;
            rest = outer;
        }
        let copies: usize = rest.iter().map(|range| range.count).product();
        for copy in 1..copies {
            let back_bytes = distance_bytes(rest, copy);
            self.forget_deferred(block.start - back_bytes..block.end - back_bytes);
            self.bytes
                .copy_within(block.clone(), block.start - back_bytes);
            for &(offset_bytes, late) in &deferred {
                self.deferred.insert(offset_bytes - back_bytes, late);
            }
        }
        Ok(())
    }
}
