//! Finds the part of a symbol or an argument that an expression reads, and numbers the parts.
//!
//! A read's *part* is the innermost member or element whose place is known: `P.n` for `P.n`, and `P.taps` for
//! `P.taps[i]`. So a change to the rest of a struct costs no build.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::Decisions;
use crate::check::integer;
use crate::interface::freezable::{Decision, Shape};
use crate::layout::Scalar;
use crate::plan::Input;
use crate::syntax::{ExprId, ExprKind, Id, Length, Module, TypeId, TypeKind, Types, Variable};

/// A kernel's tables must fit the device's constant memory together.
const MOST_TABLE_BYTES: usize = 4096;
/// The library picks an array of sizes, but no table of data.
const MOST_PICKED_BYTES: usize = 256;

pub const NOT_SMALL: &str = "only a number, a vector, or an array or struct of up to 4 KiB can be";
pub const UNSUITED: &str = "it is `volatile`, or holds a pointer or a type that this driver cannot have in constant memory";

/// What has parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Whole {
    Slot(usize),
    /// A kernel's parameter.
    Parameter(Id<Variable>),
    GroupSize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Part {
    whole: Whole,
    pub bytes: Range<usize>,
    pub shape: Shape,
}

/// A whole, or a member or element whose place in that is known.
#[derive(Clone)]
pub struct Place {
    pub whole: Whole,
    /// The size of the whole.
    pub whole_bytes: Option<usize>,
    pub ty: TypeId,
    pub offset_bytes: usize,
    /// How kernels spell it.
    pub name: String,
}

/// A part, as the text gets its value.
#[derive(Clone)]
pub struct Pick {
    pub part: usize,
    pub ty: TypeId,
    /// If the part is set in a struct, the way from that struct to it, such as `.size.n`.
    pub inside: String,
}

/// A part that a kernel may freeze.
#[derive(Clone)]
pub struct Candidate {
    pub pick: Pick,
    /// How kernels spell it.
    pub name: String,
    pub decision: Option<Decision>,
}

/// The parts that one expression reads.
#[derive(Clone)]
pub struct Read {
    pub expression: ExprId,
    pub candidates: Vec<Candidate>,
    /// Whether the whole is not needed there once they are frozen.
    pub is_covered: bool,
}

pub struct Parts<'a> {
    input: Input<'a>,
    pub list: Vec<Part>,
    numbers: FxHashMap<Part, usize>,
}

impl<'a> Parts<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self {
            input,
            list: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }

    /// The read of all of `place` by `expression`.
    pub fn read(
        &mut self,
        expression: ExprId,
        place: &Place,
        decision: Option<Decision>,
    ) -> Result<Read, &'static str> {
        Ok(Read {
            expression,
            candidates: vec![self.candidate(place, "", decision)?],
            is_covered: true,
        })
    }

    /// What the library could pick where `expression` names `place`, on the way to the lvalue `used`.
    pub fn picked(
        &mut self,
        (expression, place): &(ExprId, Place),
        used: ExprId,
        is_divergent: bool,
        decisions: &Decisions,
    ) -> Result<Read, &'static str> {
        let types = &self.input.module.types;
        if types.is_integral(types.innermost(place.ty)) {
            if is_divergent || types.size_bytes(place.ty) > Some(MOST_PICKED_BYTES) {
                return Err(NOT_SMALL);
            }
            return self.read(*expression, place, decisions.of_expression[used]);
        }
        // The struct is copied, and the copy is given the members that decide something wherever they are read.
        let candidates = if *expression == used && !types.holds_pointer(place.ty) {
            self.deciding_members(place, decisions)?
        } else {
            Vec::new()
        };
        Ok(Read {
            expression: *expression,
            candidates,
            is_covered: false,
        })
    }

    /// The integers in a struct that decide something, and that can be assigned to.
    pub fn deciding_members(
        &mut self,
        outermost: &Place,
        decisions: &Decisions,
    ) -> Result<Vec<Candidate>, &'static str> {
        let module = self.input.module;
        let types = &module.types;
        let mut found = Vec::new();
        let mut pending = vec![outermost.clone()];
        while let Some(outer) = pending.pop() {
            // The members of an array's elements are left alone, since a part has one place.
            let TypeKind::Record(id) = types.kind(outer.ty) else {
                continue;
            };
            let record = &types.records[id];
            if record.is_union {
                continue;
            }
            for member in &record.members {
                let Some(name) = member.name else {
                    continue;
                };
                let qualifiers = types.qualifiers(member.ty);
                if qualifiers.is_const || qualifiers.is_volatile {
                    continue;
                }
                let inner = Place {
                    ty: member.ty,
                    offset_bytes: outer.offset_bytes + member.offset_bytes,
                    name: format!("{}.{}", outer.name, module.spelling(name)),
                    ..outer
                };
                let decision = decisions.of_member(id, name);
                if decision.is_some() && types.is_integral(member.ty) {
                    let inside = &inner.name[outermost.name.len()..];
                    found.push(self.candidate(&inner, inside, decision)?);
                } else {
                    pending.push(inner);
                }
            }
        }
        Ok(found)
    }

    /// Numbers the part at `place`, unless it cannot be frozen. `inside` is as in [`Pick`].
    pub fn candidate(
        &mut self,
        place: &Place,
        inside: &str,
        decision: Option<Decision>,
    ) -> Result<Candidate, &'static str> {
        let types = &self.input.module.types;
        let device = self.input.environment.device;
        let size_bytes = types
            .size_bytes(place.ty)
            .filter(|bytes| (1..=MOST_TABLE_BYTES).contains(bytes))
            .ok_or(NOT_SMALL)?;
        let shape = match types.kind(place.ty) {
            TypeKind::Bool => Shape::Numbers(Scalar::UChar, 1),
            TypeKind::Scalar(scalar) if scalar != Scalar::Half => Shape::Numbers(scalar, 1),
            TypeKind::Vector(scalar, lanes) if scalar != Scalar::Half => {
                Shape::Numbers(scalar, lanes.into())
            }
            _ if types.holds_pointer(place.ty) => return Err(UNSUITED),
            _ if device.misreads_constant_triples && holds_triple(types, place.ty) => {
                return Err(UNSUITED);
            }
            _ => Shape::Table,
        };
        let part = Part {
            whole: place.whole,
            bytes: place.offset_bytes..place.offset_bytes + size_bytes,
            shape,
        };
        if Some(part.bytes.end) > place.whole_bytes {
            return Err(NOT_SMALL);
        }
        let list = &mut self.list;
        let part = *self.numbers.entry(part).or_insert_with_key(|part| {
            list.push(part.clone());
            list.len() - 1
        });
        Ok(Candidate {
            pick: Pick {
                part,
                ty: types.bare(place.ty),
                inside: inside.to_owned(),
            },
            name: place.name.clone(),
            decision,
        })
    }
}

/// Follows a use from the `name` of `place` towards the lvalue `used`, for as long as the place is known.
pub fn follow(module: &Module, mut place: Place, name: ExprId, used: ExprId) -> (ExprId, Place) {
    let mut expression = name;
    while expression != used
        && let Some(parent) = module[expression].parent
    {
        let Some((offset_bytes, text)) = step(module, parent, place.ty) else {
            break;
        };
        expression = parent;
        place.ty = module[parent].ty;
        place.offset_bytes += offset_bytes;
        place.name += &text;
    }
    (expression, place)
}

/// How many bytes `id` is into its operand, whose type is `whole`, and what it adds to that one's name.
fn step(module: &Module, id: ExprId, whole: TypeId) -> Option<(usize, String)> {
    let types = &module.types;
    match (module[id].kind, types.kind(whole)) {
        (ExprKind::Paren(_), _) => Some((0, String::new())),
        (ExprKind::Member { name, .. }, TypeKind::Record(record))
            if types.records[record].layout.is_some() =>
        {
            let text = format!(".{}", module.spelling(name));
            Some((types.offset_bytes(record, name), text))
        }
        (ExprKind::Index { index, .. }, TypeKind::Array(element, Length::Known(length))) => {
            let index = usize::try_from(integer(module, index)?)
                .ok()
                .filter(|&index| index < length)?;
            Some((index * types.size_bytes(element)?, format!("[{index}]")))
        }
        _ => None,
    }
}

fn holds_triple(types: &Types, ty: TypeId) -> bool {
    match types.kind(types.innermost(ty)) {
        TypeKind::Record(record) => types.records[record]
            .members
            .iter()
            .any(|member| holds_triple(types, member.ty)),
        kind => matches!(kind, TypeKind::Vector(_, 3)),
    }
}
