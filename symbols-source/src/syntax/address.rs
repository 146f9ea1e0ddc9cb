//! Addresses that are known before a kernel runs.

use super::arena::Id;
use super::declaration::Variable;
use super::expression::ExprId;

#[derive(Clone, Copy)]
pub struct Address {
    pub target: Target,
    pub offset_bytes: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Null,
    Variable(Id<Variable>),
    /// One of the catalog's slots.
    Slot(usize),
    /// A string literal.
    Text(ExprId),
    /// A compound literal.
    Literal(ExprId),
}

impl Address {
    pub fn of(target: Target) -> Self {
        Self {
            target,
            offset_bytes: 0,
        }
    }

    /// The address `count` elements further on, unless that overflows.
    pub fn offset(self, count: i128, stride_bytes: usize) -> Option<Self> {
        let step_bytes = i64::try_from(count.checked_mul(stride_bytes as i128)?).ok()?;
        Some(Self {
            offset_bytes: self.offset_bytes.checked_add(step_bytes)?,
            ..self
        })
    }
}
