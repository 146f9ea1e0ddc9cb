//! Drops the steps around `volatile` accesses that keep nothing apart, such as one between two reads.

use super::flatten::{Flat, Item, Jump};
use crate::cuda::tree::{Expr, ExprKind, Primitive, Stmt};
use crate::names::n;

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

pub fn drop_needless_steps(flat: &mut Flat) {
    // What is touched from each item up to the next step, and since the last. A jump or a label counts as a write, since
    // the statements on its other side could be any.
    let mut ahead = vec![Touch::Writes; flat.items.len() + 1];
    for (position, item) in flat.items.iter().enumerate().rev() {
        ahead[position] = extended(ahead[position + 1], item);
    }
    let mut behind = Touch::Writes;
    let mut position = 0;
    flat.items.retain(|item| {
        position += 1;
        let is_needless = is_step(item)
            && (behind == Touch::Nothing || behind.max(ahead[position]) < Touch::Writes);
        if !is_needless {
            behind = extended(behind, item);
        }
        !is_needless
    });
}

/// What a run touches once it also has this item at one end.
fn extended(run: Touch, item: &Item) -> Touch {
    match item {
        _ if is_step(item) => Touch::Nothing,
        Item::Plain(_, exits) if exits.is_empty() => run.max(touch(item)),
        _ => Touch::Writes,
    }
}

pub fn touch(item: &Item) -> Touch {
    let mut worst = Touch::Nothing;
    match item {
        Item::Plain(statement, _) => {
            for expr in all_expressions(statement) {
                worst = worst.max(touch_of(&expr));
            }
        }
        Item::Jump(Jump {
            test: Some(test), ..
        }) => worst = touch_of(test),
        Item::Collective(..) => worst = Touch::Writes,
        _ => {}
    }
    worst
}

fn all_expressions(statement: &Stmt) -> Vec<Expr> {
    let mut all = Vec::new();
    statement.visit(&mut |statement| all.extend(statement.expressions().into_iter().cloned()));
    all
}

fn touch_of(expr: &Expr) -> Touch {
    let is_own = |place: &Expr| place.automatic_root().is_some();
    let own = match &expr.kind {
        _ if expr.is_update() && !is_own(&expr.operands[0]) => Touch::Writes,
        // Taking an address reads only what leads to it.
        ExprKind::Prefix(n::AMP) => {
            return expr.operands[0]
                .operands
                .iter()
                .map(touch_of)
                .max()
                .unwrap_or(Touch::Nothing);
        }
        ExprKind::Call(_) => Touch::Writes,
        ExprKind::Native(_)
            if expr
                .operands
                .iter()
                .any(|operand| operand.ty.target().is_some()) =>
        {
            Touch::Writes
        }
        ExprKind::Variable(_) | ExprKind::Index | ExprKind::Prefix(n::STAR)
            if !is_own(expr) && !expr.ty.is_array() =>
        {
            Touch::Reads
        }
        _ => Touch::Nothing,
    };
    expr.operands.iter().map(touch_of).fold(own, Touch::max)
}
