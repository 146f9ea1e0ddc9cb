//! Drops the waits within a warp that keep nothing apart, such as a step between two reads.
//!
//! That is done twice. Ahead of parking, a step also brings lanes together that come by different paths, so only those in
//! straight code can go. After it, all threads pass every item in order, and any barrier serves as well as another.
//!
//! ```text
//! The source:       v += s[t + 16]; __syncwarp(); s[t] = v;
//! With its steps:   step, read, step, __syncwarp, step, write, step
//! What is left:     step, read, step, write, step
//! ```

use super::list::{Flat, Item, Jump};
use crate::cuda::tree::{Expr, ExprKind, Primitive, Stmt};
use crate::text::names::n;

/// What a run of statements does to memory that other threads can see. Each includes the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    Nothing,
    Reads,
    Writes,
}

pub fn is_step(item: &Item) -> bool {
    matches!(item, Item::Collective(call, _) if call.is_primitive(Primitive::Step))
}

/// What an item is to the waits around it.
#[derive(Clone, Copy)]
enum Role {
    /// A wait that is only there to keep accesses apart.
    Droppable,
    /// A wait that must stay. Even a shuffle keeps accesses apart here, since it has become a barrier for all memory.
    Barrier,
    Touches(Touch),
}

/// The first round, for a list that may still get regions.
pub fn drop_needless_steps(flat: &mut Flat) {
    drop_needless(flat, |item| match item {
        _ if is_step(item) => Role::Droppable,
        Item::Plain(_, exits) if exits.is_empty() => Role::Touches(touch(item)),
        // The statements on the other side of a jump or a label could be any.
        _ => Role::Touches(Touch::Writes),
    });
}

/// The second round, for a list whose regions have become sweeps.
pub fn drop_needless_waits(flat: &mut Flat) {
    drop_needless(flat, |item| match item {
        Item::Collective(call, _) => role_of_collective(call),
        Item::Head { .. } | Item::Repeat => Role::Touches(Touch::Writes),
        _ => Role::Touches(touch(item)),
    });
}

fn role_of_collective(call: &Expr) -> Role {
    let is_idle = |operand: &Expr| !operand.has_effect && touch_of(operand) == Touch::Nothing;
    match call.kind {
        ExprKind::Primitive(primitive) if call.operands.iter().all(is_idle) => match primitive {
            Primitive::Step | Primitive::WarpBarrier => Role::Droppable,
            Primitive::LanesHere => Role::Touches(Touch::Nothing),
            _ => Role::Barrier,
        },
        _ => Role::Touches(Touch::Writes),
    }
}

fn drop_needless(flat: &mut Flat, role_of: impl Fn(&Item) -> Role) {
    let roles: Vec<_> = flat.items.iter().map(role_of).collect();
    // What is touched from each item up to the next wait, and since the last. The caller may write on either side.
    let mut ahead = vec![Touch::Writes; roles.len() + 1];
    for (position, &role) in roles.iter().enumerate().rev() {
        ahead[position] = extended(ahead[position + 1], role);
    }
    let mut behind = Touch::Writes;
    let mut position = 0;
    flat.items.retain(|_| {
        let role = roles[position];
        position += 1;
        let is_needless = matches!(role, Role::Droppable) && !may_conflict(behind, ahead[position]);
        if !is_needless {
            behind = extended(behind, role);
        }
        !is_needless
    });
}

fn may_conflict(first: Touch, second: Touch) -> bool {
    first.min(second) > Touch::Nothing && first.max(second) == Touch::Writes
}

/// What a run touches once it also has such an item at one end.
fn extended(run: Touch, role: Role) -> Touch {
    match role {
        Role::Droppable | Role::Barrier => Touch::Nothing,
        Role::Touches(touch) => run.max(touch),
    }
}

pub fn touch(item: &Item) -> Touch {
    match item {
        Item::Plain(statement, _) => touch_of_statement(statement),
        Item::Jump(Jump {
            test: Some(test), ..
        }) => touch_of(test),
        Item::Collective(..) => Touch::Writes,
        _ => Touch::Nothing,
    }
}

fn touch_of_statement(statement: &Stmt) -> Touch {
    let mut worst = Touch::Nothing;
    statement.visit(&mut |inner| {
        for expr in inner.expressions() {
            worst = worst.max(touch_of(expr));
        }
    });
    worst
}

fn touch_of(expr: &Expr) -> Touch {
    let is_own = |place: &Expr| place.automatic_root().is_some();
    let is_address = |operand: &Expr| operand.ty.target().is_some();
    let own = match &expr.kind {
        _ if expr.is_update() && !is_own(&expr.operands[0]) => Touch::Writes,
        // Taking an address reads only what leads to it.
        ExprKind::Prefix(n::AMP) => return touch_of_operands(&expr.operands[0]),
        ExprKind::Call(_) => Touch::Writes,
        ExprKind::Native(_) if expr.operands.iter().any(is_address) => Touch::Writes,
        ExprKind::Variable(_) | ExprKind::Index | ExprKind::Prefix(n::STAR)
            if !is_own(expr) && !expr.ty.is_array() =>
        {
            Touch::Reads
        }
        _ => Touch::Nothing,
    };
    own.max(touch_of_operands(expr))
}

fn touch_of_operands(expr: &Expr) -> Touch {
    let touches = expr.operands.iter().map(touch_of);
    touches.max().unwrap_or(Touch::Nothing)
}
