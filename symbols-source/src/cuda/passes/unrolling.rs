//! Unrolls the short loops in which a warp exchanges values, as in a sum by shuffles.
//!
//! ```text
//! for (int offset = 16; offset; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
//! ```
//!
//! Left as a loop, each thread of a CPU's driver keeps a counter of its own and works out its lane from that. Unrolled, the
//! lanes are constants and the exchange is a plain copy, which is about three times as fast on PoCL.

use crate::cuda::tree::{Expr, ExprKind, Kind, Loop, Stmt, StmtKind, Variable};
use crate::layout::Scalar;
use crate::syntax::Value;

/// A loop over the bits of a lane's number has this many rounds at most. Each round costs PoCL time to compile.
const MOST_ROUNDS: usize = 6;

/// Unrolls each such loop among the statements. The copies of a loop's body share its variables.
pub fn unroll(statements: &[Stmt], exchanges: &impl Fn(&Expr) -> bool) -> Vec<Stmt> {
    if let [declaration, last] = statements
        && let StmtKind::Declare(counter, Some(first)) = &declaration.kind
        && let StmtKind::Loop(repeat) = &last.kind
        && let Some(values) = counter_values(counter, first, repeat)
        && is_plain_exchange(&repeat.body, counter, exchanges)
    {
        let mut rounds = vec![declaration.clone()];
        for value in values {
            rounds.push(Stmt::set(counter, Expr::constant(value)));
            rounds.push(StmtKind::Block(repeat.body.clone()).into());
        }
        return rounds;
    }
    statements
        .iter()
        .map(|statement| statement.map_children(&mut |inner| unroll(inner, exchanges)))
        .collect()
}

/// Whether the statements exchange values, and have no loop, jump or change of the counter.
fn is_plain_exchange(
    body: &[Stmt],
    counter: &Variable,
    exchanges: &impl Fn(&Expr) -> bool,
) -> bool {
    let mut changes_counter = false;
    for statement in body {
        statement.visit_expressions(&mut |expr| {
            changes_counter |= expr.changed_names().any(|name| name == counter.name);
        });
    }
    let mut outer_expressions = body.iter().flat_map(Stmt::expressions);
    let is_simple = |statement: &Stmt| match &statement.kind {
        StmtKind::If {
            then, otherwise, ..
        } => then
            .iter()
            .chain(otherwise)
            .all(|it| matches!(it.kind, StmtKind::Expr(_))),
        kind => matches!(kind, StmtKind::Expr(_) | StmtKind::Declare(..)),
    };
    body.iter().all(is_simple)
        && outer_expressions.any(|expr| expr.contains(exchanges))
        && !changes_counter
}

/// The counter's value in each round. Returns `None` if the loop is long, or its test or step needs more than the counter.
fn counter_values(counter: &Variable, first: &Expr, repeat: &Loop) -> Option<Vec<Value>> {
    let step = repeat.step.as_ref()?;
    if !step.is_update() || !step.operands[0].is_variable(counter) {
        return None;
    }
    let ExprKind::Constant(mut value) = first.kind else {
        return None;
    };
    let Kind::Scalar(scalar @ (Scalar::Int | Scalar::UInt)) = counter.ty.kind else {
        return None;
    };
    let mut values = Vec::new();
    while values.len() <= MOST_ROUNDS {
        value = value.convert(scalar)?;
        if !evaluate(repeat.test.as_ref()?, counter, value)?.is_true() {
            return Some(values);
        }
        values.push(value);
        value = match step.kind {
            ExprKind::Assign(None) => evaluate(&step.operands[1], counter, value)?,
            ExprKind::Assign(Some(operator)) => {
                value.binary(operator, evaluate(&step.operands[1], counter, value)?)?
            }
            _ => return None,
        };
    }
    None
}

fn evaluate(expr: &Expr, counter: &Variable, value: Value) -> Option<Value> {
    match expr.kind {
        ExprKind::Constant(constant) => Some(constant),
        ExprKind::Binary(operator) => {
            let left = evaluate(&expr.operands[0], counter, value)?;
            let right = evaluate(&expr.operands[1], counter, value)?;
            left.binary(operator, right)
        }
        _ => expr.is_variable(counter).then_some(value),
    }
}
