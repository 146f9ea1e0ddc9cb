//! The values that the interpreter works with, and how they become trees again.

use std::rc::Rc;

use crate::cuda::tree::{Expr, ExprKind, Kind, Program, Type};
use crate::syntax::Value;

#[derive(Clone, Default)]
pub enum Datum {
    /// A value of any type whose bits are all zero. Anything that has not been set has this value too.
    #[default]
    Zero,
    /// What only the device knows, such as a symbol's value.
    Unknown,
    Number(Value),
    Address(Address),
    /// The members or the elements from the first on. The rest are zero.
    Parts(Rc<Vec<Datum>>),
    /// The active member of a union, with its position.
    Alternative(usize, Rc<Datum>),
}

/// A variable, or a part of one.
#[derive(Clone, PartialEq)]
pub struct Address {
    pub cell: usize,
    pub path: Vec<Step>,
}

/// The position of a part in its whole.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Element(usize),
    Member(usize),
    Alternative(usize),
}

impl Step {
    pub fn position(self) -> usize {
        let (Self::Element(position) | Self::Member(position) | Self::Alternative(position)) = self;
        position
    }
}

/// The longest array that is made at compile time.
const MOST_ELEMENTS: usize = 1 << 22;

impl Datum {
    /// The part at the end of a path. Returns `None` if that is not known, or is not its union's active member.
    pub fn part(&self, path: &[Step]) -> Option<Self> {
        match (self, path) {
            (Self::Unknown, _) => None,
            (Self::Zero, _) | (_, []) => Some(self.clone()),
            (Self::Parts(parts), [Step::Element(index) | Step::Member(index), rest @ ..]) => {
                parts.get(*index).unwrap_or(&Self::Zero).part(rest)
            }
            (Self::Alternative(own, datum), [Step::Alternative(index), rest @ ..])
                if own == index =>
            {
                datum.part(rest)
            }
            _ => None,
        }
    }

    pub fn part_mut(&mut self, path: &[Step]) -> Option<&mut Self> {
        let Some((&step, rest)) = path.split_first() else {
            return Some(self);
        };
        match (&*self, step) {
            (Self::Alternative(own, _), Step::Alternative(index)) if *own == index => {}
            (Self::Zero, Step::Alternative(index)) => {
                *self = Self::Alternative(index, Rc::default())
            }
            (Self::Zero, _) => *self = Self::Parts(Rc::default()),
            (Self::Parts(_), Step::Element(_) | Step::Member(_)) => {}
            _ => return None,
        }
        let index = step.position();
        match self {
            Self::Alternative(_, datum) => Rc::make_mut(datum).part_mut(rest),
            Self::Parts(parts) if index < MOST_ELEMENTS => {
                let parts = Rc::make_mut(parts);
                parts.resize(parts.len().max(index + 1), Self::Zero);
                parts[index].part_mut(rest)
            }
            _ => None,
        }
    }
}

/// The names and the types of the members of a struct, a union or a vector.
fn members(program: &Program, ty: &Type) -> Vec<(Option<Rc<str>>, Type)> {
    if let Some((lane, count)) = ty.lanes() {
        let names = ["x", "y", "z", "w"].into_iter().take(count);
        return names.map(|name| (Some(name.into()), lane.into())).collect();
    }
    let Kind::Record(record) = ty.kind else {
        return Vec::new();
    };
    let members = program.records[record].members().iter();
    members
        .map(|it| (it.name.as_deref().map(Rc::from), it.ty.clone()))
        .collect()
}

pub fn is_union(program: &Program, ty: &Type) -> bool {
    matches!(ty.kind, Kind::Record(record) if program.records[record].is_union)
}

/// The steps to a member, which may be one of an anonymous member.
pub fn path_to_member(program: &Program, ty: &Type, name: &str) -> Option<Vec<Step>> {
    let step = if is_union(program, ty) {
        Step::Alternative
    } else {
        Step::Member
    };
    for (position, (own, inner)) in members(program, ty).iter().enumerate() {
        let rest = match own {
            Some(own) => (&**own == name).then(Vec::new),
            None => path_to_member(program, inner, name),
        };
        if let Some(rest) = rest {
            return Some([vec![step(position)], rest].concat());
        }
    }
    None
}

/// The type of the part at this position.
pub fn part_type(program: &Program, ty: &Type, position: usize) -> Option<Type> {
    match &ty.kind {
        Kind::Array(element, _) => Some(Type::clone(element)),
        _ => Some(members(program, ty).get(position)?.1.clone()),
    }
}

/// An initialiser that gives this value. `origin` gives the lvalue that a cell stands for, if it outlives the evaluation.
pub fn to_expr(
    program: &Program,
    datum: &Datum,
    ty: &Type,
    origin: &impl Fn(usize) -> Option<Expr>,
) -> Option<Expr> {
    let is_aggregate = matches!(ty.kind, Kind::Array(..) | Kind::Record(_) | Kind::Named(_));
    let part =
        |position, datum| to_expr(program, datum, &part_type(program, ty, position)?, origin);
    Some(match datum {
        Datum::Unknown => return None,
        Datum::Zero if is_aggregate => Expr::braces(Vec::new(), ty.clone()),
        Datum::Zero => Expr::zero(ty),
        Datum::Number(value) => Expr::constant(*value),
        Datum::Address(address) => place(program, origin(address.cell)?, &address.path)?.address(),
        Datum::Parts(parts) => {
            let count = ty.lanes().map_or(parts.len(), |(_, count)| count);
            let all = (0..count)
                .map(|position| part(position, parts.get(position).unwrap_or(&Datum::Zero)));
            Expr::braces(all.collect::<Option<_>>()?, ty.clone())
        }
        &Datum::Alternative(position, ref datum) => {
            let value = part(position, datum)?;
            match members(program, ty).swap_remove(position).0 {
                None if position > 0 => by_members(program, &value, ty)?,
                name => Expr::new(ExprKind::Braces(name), vec![value], ty.clone()),
            }
        }
    })
}

/// Initialises a union from the braces of its anonymous struct, which only the name of its first member can lead to.
fn by_members(program: &Program, braces: &Expr, union: &Type) -> Option<Expr> {
    let first = members(program, &braces.ty).into_iter().next()?.0?;
    let is_plain = matches!(braces.kind, ExprKind::Braces(None)) && !braces.operands.is_empty();
    is_plain.then(|| {
        Expr::new(
            ExprKind::Braces(Some(first)),
            braces.operands.clone(),
            union.clone(),
        )
    })
}

fn place(program: &Program, mut whole: Expr, path: &[Step]) -> Option<Expr> {
    let mut ty = whole.ty.clone();
    for &step in path {
        let position = step.position();
        let inner = part_type(program, &ty, position)?;
        if let Step::Element(_) = step {
            whole = whole.index(Expr::int(position));
        } else if let Some(name) = &members(program, &ty)[position].0 {
            whole = whole.member(name, inner.clone());
        }
        ty = inner;
    }
    Some(whole)
}
