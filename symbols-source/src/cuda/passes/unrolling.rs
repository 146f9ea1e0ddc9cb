//! Asks the compiler to unroll the short loops in which a warp exchanges values, as in a sum by shuffles.
//!
//! ```text
//! for (int offset = 16; offset; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
//! ```
//!
//! Left as a loop, each thread of a CPU's driver keeps a counter of its own and works out its lane from that. Unrolled, the
//! lanes are constants and the exchange is a plain copy, which is about three times as fast on PoCL.

use rustc_hash::FxHashSet;

use crate::cuda::tree::{
    Expr, ExprKind, Loop, Primitive, Program, Stmt, StmtKind, Unroll, Variable,
};
use crate::syntax::Value;

/// A loop over the bits of a lane's number has this many rounds at most. Each round costs PoCL time to compile.
const MOST_ROUNDS: usize = 6;

pub fn unroll_exchanges(program: &mut Program) {
    let mut exchanging = FxHashSet::default();
    for id in program.reached() {
        let exchanges = |expr: &Expr| match expr.kind {
            ExprKind::Call(callee) => exchanging.contains(&callee),
            _ => expr.is_primitive(Primitive::Exchange),
        };
        let function = &mut program.functions[id];
        if function.contains(&exchanges) {
            function.body = Some(list(function.statements(), &exchanges).into());
            exchanging.insert(id);
        }
    }
}

fn list(statements: &[Stmt], exchanges: &impl Fn(&Expr) -> bool) -> Vec<Stmt> {
    let mut out: Vec<_> = statements
        .iter()
        .map(|it| it.map_children(&mut |inner| list(inner, exchanges)))
        .collect();
    if let [
        Stmt {
            kind: StmtKind::Declare(counter, Some(first)),
            ..
        },
        Stmt {
            kind: StmtKind::Loop(repeat),
            ..
        },
    ] = &mut out[..]
        && is_short(counter, first, repeat) == Some(true)
        && is_plain_exchange(&repeat.body, counter, exchanges)
    {
        repeat.unroll = Some(Unroll::Fully);
    }
    out
}

/// Whether the statements exchange values, and have no loop, jump or change of the counter.
fn is_plain_exchange(
    body: &[Stmt],
    counter: &Variable,
    exchanges: &impl Fn(&Expr) -> bool,
) -> bool {
    let changes_counter = |expr: &Expr| expr.is_update() && expr.operands[0].is_variable(counter);
    let whole = || body.iter().flat_map(Stmt::expressions);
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
        && whole().any(|expr| expr.contains(exchanges))
        && !whole().any(|expr| expr.contains(&changes_counter))
}

/// Runs the loop's test and step. `None` if they need more than its counter.
fn is_short(counter: &Variable, first: &Expr, repeat: &Loop) -> Option<bool> {
    let step = repeat
        .step
        .as_ref()
        .filter(|step| step.is_update() && step.operands[0].is_variable(counter))?;
    let ExprKind::Constant(mut value) = first.kind else {
        return None;
    };
    for _ in 0..=MOST_ROUNDS {
        if !evaluate(repeat.test.as_ref()?, counter, value)?.is_true() {
            return Some(true);
        }
        value = match step.kind {
            ExprKind::Assign(None) => evaluate(&step.operands[1], counter, value)?,
            ExprKind::Assign(Some(operator)) => {
                value.binary(operator, evaluate(&step.operands[1], counter, value)?)?
            }
            _ => return None,
        };
    }
    Some(false)
}

fn evaluate(expr: &Expr, counter: &Variable, value: Value) -> Option<Value> {
    match expr.kind {
        ExprKind::Constant(constant) => Some(constant),
        ExprKind::Binary(operator) => evaluate(&expr.operands[0], counter, value)?
            .binary(operator, evaluate(&expr.operands[1], counter, value)?),
        _ => expr.is_variable(counter).then_some(value),
    }
}
