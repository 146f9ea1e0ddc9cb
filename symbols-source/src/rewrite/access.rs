//! What an expression does to the object that it names.
//!
//! The name is followed through subscripts, members and parentheses to the whole lvalue, and the operators next to
//! that decide. When unsure, the answer is that the address escapes.

use std::ops::Range;

use crate::layout::Type;
use crate::names::n;
use crate::parse::{Context, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The operand of `sizeof` or the like.
    None,
    Read,
    /// An assignment, `++` or `--`.
    Write,
    /// A pointer to it is made, and anything may happen through that.
    Escape,
}

pub struct Access {
    /// The whole lvalue.
    pub tokens: Range<usize>,
    /// The `[` of each subscript.
    pub subscripts: Vec<usize>,
    /// The lvalue's type.
    pub ty: Type,
    pub effect: Effect,
}

impl Access {
    pub fn new(unit: &Unit, mut tokens: Range<usize>, ty: &Type, context: Context) -> Self {
        let (mut ty, mut subscripts) = (ty.clone(), Vec::new());
        loop {
            tokens = unit.with_parentheses(tokens);
            let next = tokens.end;
            ty = match (unit.name(next), &ty) {
                (n::LBRACKET, Type::Array(element, _)) => (**element).clone(),
                (n::LBRACKET, Type::Vector(scalar, _)) => Type::Scalar(*scalar),
                // A swizzle may be followed by another, so it keeps the vector's type.
                (n::DOT, Type::Vector(..)) => ty,
                (n::DOT, Type::Struct(record)) => match record.find(unit.text(next + 1)) {
                    Some(field) => field.ty.clone(),
                    None => break,
                },
                _ => break,
            };
            subscripts.extend((unit.name(next) == n::LBRACKET).then_some(next));
            tokens.end = if unit.name(next) == n::DOT { next + 2 } else { unit.skip(next) };
        }
        let effect = effect(unit, &tokens, &ty, context);
        Self { tokens, subscripts, ty, effect }
    }
}

fn effect(unit: &Unit, tokens: &Range<usize>, ty: &Type, context: Context) -> Effect {
    let (before, after) = (unit.name_before(tokens.start), unit.name(tokens.end));
    let is_step = |name| matches!(name, n::INCREMENT | n::DECREMENT);
    // Prefix operators apply to what a pointer leads to, not to the pointer.
    let is_followed = matches!(after, n::LBRACKET | n::ARROW | n::DOT);
    let is_pointer = matches!(ty, Type::Pointer(..));
    let is_address = before == n::AMP && !unit.ends_operand(tokens.start.wrapping_sub(2));
    let is_wrapped = matches!(unit.names.text(before), "__extension__" | "__real__" | "__imag__");
    match ty {
        _ if context.is_unevaluated => Effect::None,
        _ if context.is_opaque || is_wrapped => Effect::Escape,
        Type::Array(..) | Type::Opaque(_) => Effect::Escape,
        _ if is_followed => {
            if is_pointer {
                Effect::Read
            } else {
                Effect::Escape
            }
        }
        _ if is_address => Effect::Escape,
        _ if is_step(before) || is_step(after) => Effect::Write,
        _ if after.is_assignment() && !(is_pointer && before == n::STAR) => Effect::Write,
        _ => Effect::Read,
    }
}
