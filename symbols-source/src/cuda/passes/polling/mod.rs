//! Lets the other threads go on while one waits for them in a loop, as for a flag or a lock.
//!
//! A CPU's driver runs each thread from one barrier to the next before another starts. One that spins until a later
//! thread sets a flag would never get there. So each round of such a loop starts with a [`Primitive::Yield`].
//!
//! A lock needs that only in a kernel to which the lock-step pass adds barriers, since only those can stop the thread
//! that holds it.
//!
//! A loop waits if what it reads of other threads decides its course, unless `progress` shows that it advances by itself.

mod progress;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::progress::{names_any, updated_variable};
use crate::cuda::tree::{
    Expr, ExprKind, FunctionId, Kind, Linkage, Loop, Primitive, Program, Stmt, StmtKind, Storage,
    Variable,
};
use crate::syntax::Value;
use crate::text::names::n;

/// What a loop waits for, from the least demanding to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Awaited {
    /// A counter's old value. A loop that only takes the next number waits for nothing.
    Ticket,
    /// A lock, which only a thread that has already run can hold.
    Lock,
    /// A value that a thread which has not run yet may write.
    Flag,
}

/// The most demanding poll that each function reaches, in a loop or not. A *poll* is an atomic or a `volatile` access.
type Polls = FxHashMap<FunctionId, Awaited>;

pub fn yield_while_polling(program: &mut Program) {
    let order = program.reached();
    let polls = find_polls(program, &order);
    let kernels = kernels_that_need_yields(program, &order, &polls);
    for id in program.reached_from(&kernels) {
        if polls.contains_key(&id) {
            let function = &mut program.functions[id];
            function.body = Some(add_yields(function.statements(), &polls).into());
        }
    }
}

/// In `order`, each function comes after those that it calls.
fn find_polls(program: &Program, order: &[FunctionId]) -> Polls {
    let mut polls = Polls::default();
    for &id in order {
        let function = &program.functions[id];
        // The header's loops around a compare-and-swap end by themselves.
        if function.is_built_in && function.contains(&|expr| atomic_operation(expr).is_some()) {
            continue;
        }
        let mut worst = None;
        function.visit(&mut |expr| worst = worst.max(poll_of(expr, &polls)));
        if let Some(worst) = worst {
            polls.insert(id, worst);
        }
    }
    polls
}

/// The kernels that wait for a flag, or get barriers from the lock-step pass.
fn kernels_that_need_yields(
    program: &Program,
    order: &[FunctionId],
    polls: &Polls,
) -> Vec<FunctionId> {
    let mut needing = FxHashSet::default();
    for &id in order {
        let function = &program.functions[id];
        let calls = function.calls();
        let mut needs_yields = function.contains(&adds_barrier)
            || calls.iter().any(|(callee, _)| needing.contains(callee));
        if polls.contains_key(&id) {
            function.visit_statements(&mut |statement| {
                needs_yields |= waits_for(statement, polls) == Some(Awaited::Flag);
            });
        }
        if needs_yields {
            needing.insert(id);
        }
    }
    let is_kernel = |id: &FunctionId| program.functions[*id].linkage == Linkage::Kernel;
    let kernels = order.iter().copied().filter(is_kernel);
    kernels.filter(|id| needing.contains(id)).collect()
}

fn adds_barrier(expr: &Expr) -> bool {
    match expr.kind {
        // These are barriers already.
        ExprKind::Primitive(Primitive::Barrier | Primitive::Count) => false,
        ExprKind::Primitive(_) => true,
        _ => false,
    }
}

fn add_yields(statements: &[Stmt], polls: &Polls) -> Vec<Stmt> {
    let mut out = Vec::new();
    for statement in statements {
        let mut copy = statement.map_children(&mut |list| add_yields(list, polls));
        if let StmtKind::Loop(repeat) = &mut copy.kind
            && waits_for(statement, polls).is_some()
        {
            let yielding = Expr::primitive(Primitive::Yield, Vec::new(), Kind::Void);
            repeat.body.insert(0, yielding.into());
        }
        out.push(copy);
    }
    out
}

/// The operation, such as `add`, if the expression calls one of the driver's atomic functions.
fn atomic_operation(expr: &Expr) -> Option<&str> {
    let ExprKind::Native(name) = &expr.kind else {
        return None;
    };
    name.strip_prefix("atomic_").or(name.strip_prefix("atom_"))
}

/// The kind of poll that the expression is, whatever its operands are.
fn poll_of(expr: &Expr, polls: &Polls) -> Option<Awaited> {
    if let ExprKind::Call(callee) = &expr.kind {
        return polls.get(callee).copied();
    }
    let Some(operation) = atomic_operation(expr) else {
        let is_volatile = expr.ty.is_volatile && !expr.ty.is_array();
        return (is_volatile && expr.automatic_root().is_none()).then_some(Awaited::Flag);
    };
    let has_zero_at = |position: usize| expr.operands.get(position).is_some_and(is_zero);
    Some(match operation {
        "cmpxchg" if has_zero_at(1) && !has_zero_at(2) => Awaited::Lock,
        "cmpxchg" => Awaited::Flag,
        // An atomic that adds nothing, or the like, is only there to read.
        _ if has_zero_at(1) => Awaited::Flag,
        "add" | "sub" | "inc" | "dec" => Awaited::Ticket,
        _ => Awaited::Lock,
    })
}

/// What the statement waits for, if it is a loop that can ask the same of memory in its next round, and acts on the answer.
fn waits_for(statement: &Stmt, polls: &Polls) -> Option<Awaited> {
    let StmtKind::Loop(repeat) = &statement.kind else {
        return None;
    };
    let updates = progress::certain_updates(repeat);
    let is_counted = progress::is_counted(repeat, &updates);
    if runs_once(repeat) || (is_counted && writes_memory(statement, polls)) {
        return None;
    }
    let changing = progress::changing_variables(statement, &updates);
    let mut found = None;
    for decision in decisions(statement) {
        decision.visit(&mut |expr| {
            if let Some(poll) = poll_of(expr, polls)
                && !names_any(expr, &changing)
            {
                found = found.max(Some(poll));
            }
        });
    }
    match found {
        Some(Awaited::Ticket) => counts_both_ways(statement).then_some(Awaited::Flag),
        found => found,
    }
}

/// Whether a loop can write anything but the thread's own variables. If not, its count is only a limit on its wait.
fn writes_memory(repeat: &Stmt, polls: &Polls) -> bool {
    let mut writes = false;
    repeat.visit_expressions(&mut |expr| {
        writes |= match expr.kind {
            ExprKind::Call(_) | ExprKind::Native(_) => {
                let has_pointer = expr.operands.iter().any(|operand| operand.ty.is_pointer());
                has_pointer && poll_of(expr, polls) != Some(Awaited::Flag)
            }
            _ => expr.is_update() && updated_variable(expr).is_none(),
        };
    });
    writes
}

/// Whether a loop both adds and subtracts atomically, as one does that gives a semaphore back and tries again.
fn counts_both_ways(repeat: &Stmt) -> bool {
    let mut directions = FxHashSet::default();
    repeat.visit_expressions(&mut |expr| {
        if let Some(operation @ ("add" | "sub")) = atomic_operation(expr) {
            directions.insert((operation == "sub") != is_negative(&expr.operands[1]));
        }
    });
    directions.len() == 2
}

fn is_negative(expr: &Expr) -> bool {
    match expr.without_casts().kind {
        ExprKind::Constant(Value::Integer(value, _)) => value < 0 || value == u32::MAX.into(),
        ExprKind::Prefix(n::MINUS) => true,
        _ => false,
    }
}

/// The tests in a loop, and the expressions whose values reach them through variables.
fn decisions(repeat: &Stmt) -> Vec<Expr> {
    let mut decisions = Vec::new();
    let mut sources: FxHashMap<Rc<str>, Vec<Expr>> = FxHashMap::default();
    let mut add_source = |variable: &Variable, source: &Expr| {
        let own = sources.entry(variable.name.clone()).or_default();
        own.push(source.clone());
    };
    repeat.visit(&mut |statement| match &statement.kind {
        StmtKind::If { test, .. } | StmtKind::Switch(test, _) => decisions.push(test.clone()),
        StmtKind::Loop(inner) => decisions.extend(inner.test.clone()),
        StmtKind::Declare(variable, Some(value)) => add_source(variable, value),
        _ => {}
    });
    repeat.visit_expressions(&mut |expr| {
        // A helper can put its answer into a variable whose address it gets.
        if matches!(expr.kind, ExprKind::Call(_)) && expr.operands.iter().any(is_own_address) {
            decisions.push(expr.clone());
        }
        if let Some(variable) = updated_variable(expr) {
            add_source(variable, expr);
        }
    });
    // What is assigned to a variable that a decision names is a decision too.
    let mut next = 0;
    while let Some(decision) = decisions.get(next).cloned() {
        decision.visit(&mut |expr| {
            if let ExprKind::Variable(variable) = &expr.kind {
                decisions.extend(sources.remove(&variable.name).into_iter().flatten());
            }
        });
        next += 1;
    }
    decisions
}

/// Whether the expression takes the address of one of the function's own variables.
fn is_own_address(expr: &Expr) -> bool {
    expr.contains(&|part| {
        part.addressed_variables()
            .any(|variable| variable.storage == Storage::Automatic)
    })
}

/// Whether the loop is a macro's `do { … } while (0)`.
fn runs_once(repeat: &Loop) -> bool {
    repeat.test.as_ref().is_some_and(is_zero)
}

fn is_zero(expr: &Expr) -> bool {
    match expr.without_casts().kind {
        ExprKind::Constant(constant) => !constant.is_true(),
        _ => false,
    }
}
