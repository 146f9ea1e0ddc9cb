//! Textures and surfaces that are members of a struct symbol, such as `state.picture`.
//!
//! Such a member is a texture symbol of its own, which the host binds by that name. The struct keeps eight bytes in its
//! place, which say nothing. So the member can only be given to a function, as `tex2D(state.picture, x, y)` does, or get
//! another name in a declaration. Once all functions have been read, those arguments
//! become the texture's handle, and any other mention of the member is an error.

use super::{Texture, Textures};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::naming;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::unit::Unit;
use crate::cuda::read::unit::types::Kind;
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{self, Expr, ExprKind, Storage, Variable};
use crate::syntax::{Id, Value};
use crate::text::names::as_written;

/// A handle that is named through a symbol's members.
pub struct Member {
    /// What the host calls it.
    path: String,
    expr: Expr,
    is_surface: bool,
    at: At,
}

/// The name of a symbol or of a part of one, if the expression has only members and constant indices.
fn path_of(expr: &Expr) -> Option<String> {
    match (&expr.kind, &expr.operands[..]) {
        (ExprKind::Variable(variable), _) if variable.storage == Storage::Static => {
            Some(as_written(&variable.name))
        }
        (ExprKind::Member(name), [whole]) => {
            Some(format!("{}.{}", path_of(whole)?, as_written(name)))
        }
        (ExprKind::Index, [array, index]) if array.ty.is_array() => match index.kind {
            ExprKind::Constant(Value::Integer(index, _)) => {
                Some(format!("{}[{index}]", path_of(array)?))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The expression, and then each whole that it is a part of.
fn wholes(expr: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(expr), |part| part.operands.first())
}

impl Member {
    pub fn of(operand: &Operand, at: At) -> Option<Self> {
        let Kind::Handle { is_surface } = operand.ty.kind else {
            return None;
        };
        let is_in_struct = wholes(&operand.expr).any(|it| matches!(it.kind, ExprKind::Member(_)));
        if !is_in_struct {
            return None;
        }
        Some(Self {
            path: path_of(&operand.expr)?,
            expr: operand.expr.clone(),
            is_surface,
            at,
        })
    }

    /// Whether an expression names this member of any object of its struct.
    fn is_mentioned_by(&self, expr: &Expr) -> bool {
        let own = wholes(&self.expr).find(|it| matches!(it.kind, ExprKind::Member(_)));
        own.is_some_and(|own| match (&own.kind, &expr.kind) {
            (ExprKind::Member(a), ExprKind::Member(b)) => {
                a == b && own.operands[0].ty.kind == expr.operands[0].ty.kind
            }
            _ => false,
        })
    }

    /// Whether an expression assigns to a struct that holds this member, and that may be a symbol.
    fn is_overwritten_by(&self, expr: &Expr) -> bool {
        let (ExprKind::Assign(_), [target, ..]) = (&expr.kind, &expr.operands[..]) else {
            return false;
        };
        let is_holder = |whole: &Expr| {
            matches!(whole.ty.kind, tree::Kind::Record(_)) && whole.ty.kind == target.ty.kind
        };
        target
            .root()
            .is_none_or(|root| root.storage != Storage::Automatic)
            && wholes(&self.expr).any(is_holder)
    }
}

impl Textures {
    fn find_member(&self, path: &str) -> Option<Id<Texture>> {
        let (_, texture) = self
            .members
            .iter()
            .find(|(member, _)| member.path == path)?;
        Some(*texture)
    }

    /// The texture that an operand names, if it is such a member, or else the operand itself.
    pub fn name_member(&mut self, operand: Operand, at: At) -> Operand {
        let Some(member) = Member::of(&operand, at) else {
            return operand;
        };
        let texture = self.of_member(member);
        self.operand(texture, operand.ty)
    }

    /// The texture of a member, which is added at its first use.
    pub(super) fn of_member(&mut self, member: Member) -> Id<Texture> {
        if let Some(known) = self.find_member(&member.path) {
            return known;
        }
        let name = naming::encoded("t", &member.path);
        let handle = Variable {
            at: member.at,
            ..Variable::new(name, tree::Kind::Handle.into(), Storage::Static)
        };
        let texture = self.list.push(Texture {
            link: None,
            usage: None,
            is_surface: member.is_surface,
            handle: handle.into(),
            companion: naming::encoded("t", &format!("{}.sampler", member.path)).into(),
            declared: None,
        });
        self.members.push((member, texture));
        texture
    }
}

/// Gives functions the handles of the members that they are passed, and refuses any other use of those members.
pub fn settle(unit: &mut Unit<'_>) -> Result<()> {
    let textures = &unit.textures;
    if textures.members.is_empty() {
        return Ok(());
    }
    let handle_for =
        |argument: &Expr| match path_of(argument).and_then(|path| textures.find_member(&path)) {
            Some(texture) => Expr::variable(&textures[texture].handle),
            None => argument.clone(),
        };
    for id in unit.program.reached() {
        let function = &mut unit.program.functions[id];
        if function.unit != unit.index {
            continue;
        }
        function.rewrite(&mut |expr| match expr.kind {
            ExprKind::Call(_) => expr.with_operands(expr.operands.iter().map(handle_for).collect()),
            _ => expr,
        });
        let mut failure = None;
        function.visit(&mut |expr| {
            if failure.is_none() {
                failure = misuse(textures, expr, function.at);
            }
        });
        if let Some(failure) = failure {
            return Err(failure);
        }
    }
    Ok(())
}

/// The refusal of an expression that uses a member's eight bytes. It is shown at `function_at` if it has no place itself.
fn misuse(textures: &Textures, expr: &Expr, function_at: At) -> Option<Failure> {
    for (member, _) in &textures.members {
        let path = &member.path;
        let what = if member.is_mentioned_by(expr) {
            format!(
                "using the texture `{path}` other than by that name, as the argument of a function,"
            )
        } else if member.is_overwritten_by(expr) {
            format!("assigning to a struct that may hold the texture `{path}`")
        } else {
            continue;
        };
        let mut places = std::iter::once(expr).chain(&expr.operands).map(|it| it.at);
        let at = places.find(|&at| at != 0).unwrap_or(function_at);
        return Some(Failure::refused(at, &what));
    }
    None
}
