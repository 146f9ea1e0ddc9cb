//! Writes the parts of one initialiser as bytes, and notes those that the host cannot write yet.

use std::collections::BTreeMap;
use std::ops::Range;

use super::pointers::SENTINELS;
use crate::check::{
    Constant, Part, Repeat, Sink, end_of_literals, evaluate_for, evaluate_literals, items,
    text_bytes, walk,
};
use crate::layout::Scalar;
use crate::limits;
use crate::syntax::{
    Address, At, ExprId, ExprKind, Init, Module, Span, Target, TypeId, TypeKind, Types, Value,
};
use crate::text::diagnostic::{Fault, Result};
use crate::text::literal;
use crate::text::names::n;
use crate::text::token::Kind;

/// A part of an initial value that cannot be written yet.
#[derive(Clone, Copy)]
pub enum Late {
    /// The device evaluates these tokens.
    Value(Span, TypeId),
    /// The bytes are an offset into this, which this token names.
    Address(Target, At),
}

pub struct Writer<'a> {
    pub module: &'a Module,
    pub bytes: &'a mut Vec<u8>,
    /// Of the object within the slot.
    pub base_bytes: usize,
    /// By offset within the slot.
    pub deferred: BTreeMap<usize, Late>,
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

fn span(module: &Module, init: Init) -> Span {
    let start = module.init_start(init);
    match init {
        Init::Expr(id) => module[id].span,
        Init::Number(_) => Span::new(start, end_of_literals(&module.text, start).unwrap_or(start)),
        Init::List(_) | Init::Numbers(_) => Span::new(start, module.text.skip(start)),
    }
}

/// Whether the entry that starts here is one number, with or without a minus sign.
#[inline]
fn is_one_number(module: &Module, start: At) -> bool {
    let at = start + At::from(module.text.name(start) == n::MINUS);
    module.text.token(at).kind == Kind::Number
        && matches!(module.text.name(at + 1), n::COMMA | n::RBRACE)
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
        let value = u64::try_from(literal.value)
            .ok()
            .filter(|_| !(is_negative && may_be_uint))?;
        let bits = if is_negative {
            value.wrapping_neg()
        } else {
            value
        };
        self.put(offset_bytes, &u128::from(bits).to_le_bytes()[..size_bytes]);
        Some(())
    }

    /// The value of an initialiser for a number or a vector of the type `ty`.
    fn constant(&self, init: Init, ty: TypeId) -> Option<Constant> {
        let (module, kind) = (self.module, self.module.types.kind(ty));
        match (init, kind) {
            (Init::Expr(value), _) => evaluate_for(module, value, ty),
            (Init::Number(at), _) if !is_one_number(module, at) => {
                let value = evaluate_literals(module, at)?;
                // Where literals are floats, Clang may skip the rounding of one that goes on to be a double.
                let is_sure = module.language.has_double_literals
                    || matches!(value, Value::Integer(..))
                    || !module.types.has_lanes_of(ty, Scalar::Double);
                is_sure.then_some(Constant::Number(value))
            }
            (Init::Number(at), _) => {
                let text = module.text.spelling(span(module, init).end - 1);
                let is_half = module.types.has_lanes_of(ty, Scalar::Half);
                if let Some(digits) = text.strip_suffix(['h', 'H']).filter(|_| is_half) {
                    let sign = if module.text.name(at) == n::MINUS {
                        -1.0
                    } else {
                        1.0
                    };
                    return Some(Constant::Number(Value::Double(
                        sign * literal::double(digits)?,
                    )));
                }
                // Where literals are floats, Clang skips the rounding of one that goes straight on to be a double.
                let is_double = module.types.has_lanes_of(ty, Scalar::Double);
                let value = Value::number(text, module.language.has_double_literals)?;
                let is_sure = module.language.has_double_literals
                    || !is_double
                    || literal::double(text).is_none_or(|exact| f64::from(exact as f32) == exact);
                let value = if module.text.name(at) == n::MINUS {
                    value.unary(n::MINUS)?
                } else {
                    value
                };
                is_sure.then_some(Constant::Number(value))
            }
            (_, TypeKind::Vector(scalar, lanes)) => {
                let mut values = Vec::new();
                for (designators, part) in items(module, init) {
                    let own = if let Init::Expr(part) = part {
                        module.types.bare(module[part].ty)
                    } else {
                        Types::UNKNOWN
                    };
                    let is_vector = matches!(module.types.kind(own), TypeKind::Vector(of_part, _) if of_part == scalar);
                    match self
                        .constant(
                            part,
                            if is_vector {
                                own
                            } else {
                                Types::scalar(scalar)
                            },
                        )
                        .filter(|_| designators.is_empty())?
                    {
                        Constant::Number(value) => values.push(value),
                        Constant::Vector(inner) => values.extend(inner),
                        Constant::Address(_) => return None,
                    }
                }
                let values = if values.is_empty() {
                    vec![Value::int(0); lanes.into()]
                } else {
                    values
                };
                (values.len() == usize::from(lanes)).then_some(Constant::Vector(values))
            }
            _ => None,
        }
    }

    fn put_constant(
        &mut self,
        Part {
            ty, offset_bytes, ..
        }: Part<()>,
        init: Init,
    ) -> Option<()> {
        let (values, scalar) = match (self.constant(init, ty)?, self.module.types.kind(ty)) {
            (Constant::Number(value), TypeKind::Vector(scalar, lanes)) => {
                (vec![value; lanes.into()], scalar)
            }
            (Constant::Vector(values), TypeKind::Vector(scalar, _)) => (values, scalar),
            (constant, kind) => return self.put_number(offset_bytes, constant.number()?, kind),
        };
        let mut lanes = values.into_iter().enumerate();
        lanes.try_for_each(|(lane, value)| {
            self.put_number(
                offset_bytes + lane * scalar.size_bytes(),
                value,
                TypeKind::Scalar(scalar),
            )
        })
    }

    fn put_pointer(&mut self, part: Part<()>, init: Init) -> Result<()> {
        let size_bytes = self.module.types.pointer_size_bytes;
        let token = self.module.init_start(init);
        let Address {
            target,
            offset_bytes,
        } = match self.constant(init, part.ty) {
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

    /// A string, a compound literal, or another table that has one.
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
        let bytes = text_bytes(module, value).ok_or_else(|| module.fault(value, problem))?;
        self.put(
            part.offset_bytes,
            &bytes[..bytes
                .len()
                .min(module.types.size_bytes(part.ty).unwrap_or(usize::MAX))],
        );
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
        let message = || {
            format!(
                "the designators in initialisers fill more than the limit of {most_bytes} bytes"
            )
        };
        if *self.filled_bytes > most_bytes {
            Err(self.module.text.fault(at, message()))
        } else {
            Ok(())
        }
    }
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
            _ if self.put_constant(part, init).is_some() => {}
            _ => {
                _ = self.deferred.insert(
                    self.base_bytes + part.offset_bytes,
                    Late::Value(span(self.module, init), self.module.types.bare(part.ty)),
                )
            }
        }
        self.check_filled(self.module.init_start(init))
    }

    fn clear(&mut self, part: Part<()>) {
        let (bytes, written) = (self.range(part), self.bytes.len());
        self.forget_deferred(bytes.clone());
        let bytes = bytes.start.min(written)..bytes.end.min(written);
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
        if count
            .saturating_mul(deferred.len())
            .saturating_add(self.deferred.len())
            > limits::DEFERRED_VALUES
        {
            return Err(too_many_deferred(self.module, at));
        }
        self.bytes.resize(self.bytes.len().max(last.end), 0);
        // Elements that lie side by side are filled by doubling.
        let (mut block, mut rest) = (last, ranges);
        while let Some((range, outer)) = rest
            .split_last()
            .filter(|(range, _)| range.stride_bytes == block.len() && deferred.is_empty())
        {
            let start = block.end - range.count * range.stride_bytes;
            self.forget_deferred(start..block.end);
            while block.start > start {
                let more_bytes = block.len().min(block.start - start);
                self.bytes.copy_within(
                    block.start..block.start + more_bytes,
                    block.start - more_bytes,
                );
                block.start -= more_bytes;
            }
            rest = outer;
        }
        for copy in 1..rest.iter().map(|range| range.count).product::<usize>() {
            let digits = rest.iter().scan(copy, |left, range| {
                Some(
                    std::mem::replace(left, *left / range.count) % range.count * range.stride_bytes,
                )
            });
            let back_bytes: usize = digits.sum();
            self.forget_deferred(block.start - back_bytes..block.end - back_bytes);
            self.bytes
                .copy_within(block.clone(), block.start - back_bytes);
            self.deferred.extend(
                deferred
                    .iter()
                    .map(|&(offset_bytes, leaf)| (offset_bytes - back_bytes, leaf)),
            );
        }
        Ok(())
    }
}
