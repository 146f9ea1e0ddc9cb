//! Lets the other threads go on while one waits for them in a loop, as for a flag or a lock.
//!
//! A CPU's driver runs each thread from one barrier to the next before another starts. One that spins until a later
//! thread sets a flag would never get there. So each round of such a loop starts with a [`Primitive::Yield`].
//!
//! A lock needs that only in a kernel to which the lock-step pass adds barriers, since only those can stop the thread
//! that holds it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cuda::tree::{
    Expr, ExprKind, FunctionId, Kind, Linkage, Loop, Primitive, Program, Stmt, StmtKind, Variable,
};

/// What a loop waits for. The first is the less demanding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Poll {
    Lock,
    Flag,
}

/// The most demanding poll that each function reaches, in a loop or not.
type Polls = FxHashMap<FunctionId, Poll>;

pub fn yield_while_polling(program: &mut Program) {
    let mut polls = Polls::default();
    let mut needing = FxHashSet::default();
    let mut kernels = Vec::new();
    for id in program.reached() {
        let function = &program.functions[id];
        let mut own = None;
        // The header's loops around a compare-and-swap end by themselves.
        if !function.is_built_in {
            function.visit(&mut |expr| own = own.max(poll_of(expr, &polls)));
        }
        let mut needs_yields = function.contains(&adds_barrier)
            || function
                .calls()
                .iter()
                .any(|(callee, _)| needing.contains(callee));
        for statement in function
            .statements()
            .iter()
            .filter(|_| own == Some(Poll::Flag))
        {
            statement.visit(&mut |statement| {
                needs_yields |= waits_for(statement, &polls) == Some(Poll::Flag)
            });
        }
        polls.extend(own.map(|poll| (id, poll)));
        if needs_yields {
            needing.insert(id);
            kernels.extend((function.linkage == Linkage::Kernel).then_some(id));
        }
    }
    for id in program
        .reached_from(&kernels)
        .into_iter()
        .filter(|id| polls.contains_key(id))
    {
        let function = &mut program.functions[id];
        function.body = Some(add_yields(function.statements(), &polls).into());
    }
}

fn adds_barrier(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Primitive(own) if !matches!(own, Primitive::Barrier | Primitive::Count))
}

fn add_yields(statements: &[Stmt], polls: &Polls) -> Vec<Stmt> {
    let mut out = Vec::new();
    for statement in statements {
        let mut copy = statement.map_children(&mut |list| add_yields(list, polls));
        if let StmtKind::Loop(repeat) = &mut copy.kind
            && waits_for(statement, polls).is_some()
        {
            repeat.body.insert(
                0,
                Expr::primitive(Primitive::Yield, Vec::new(), Kind::Void).into(),
            );
        }
        out.push(copy);
    }
    out
}

/// How the expression itself looks at what other threads have done.
fn poll_of(expr: &Expr, polls: &Polls) -> Option<Poll> {
    match &expr.kind {
        ExprKind::Call(callee) => polls.get(callee).copied(),
        ExprKind::Native(name) => match name
            .strip_prefix("atomic_")
            .or(name.strip_prefix("atom_"))?
        {
            "xchg" if !is_zero(&expr.operands[1]) => Some(Poll::Lock),
            "cmpxchg" if is_zero(&expr.operands[1]) && !is_zero(&expr.operands[2]) => {
                Some(Poll::Lock)
            }
            // An atomic that adds nothing, or the like, is only there to read.
            operation => {
                (operation == "cmpxchg" || is_zero(&expr.operands[1])).then_some(Poll::Flag)
            }
        },
        _ if expr.automatic_root().is_some() => None,
        _ => (expr.ty.is_volatile && !expr.ty.is_array()).then_some(Poll::Flag),
    }
}

/// What the statement waits for, if it is a loop that asks the same of memory in each round, and acts on the answer.
fn waits_for(statement: &Stmt, polls: &Polls) -> Option<Poll> {
    let StmtKind::Loop(repeat) = &statement.kind else {
        return None;
    };
    if is_counted(repeat) || runs_once(repeat) {
        return None;
    }
    let changing = changing_variables(statement);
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
    found
}

/// The tests in a loop, and the expressions whose values reach them through variables.
fn decisions(repeat: &Stmt) -> Vec<Expr> {
    let mut decisions = Vec::new();
    let mut sources: FxHashMap<Rc<str>, Vec<Expr>> = FxHashMap::default();
    repeat.visit(&mut |statement| match &statement.kind {
        StmtKind::If { test, .. } | StmtKind::Switch(test, _) => decisions.push(test.clone()),
        StmtKind::Loop(inner) => decisions.extend(inner.test.clone()),
        StmtKind::Declare(variable, Some(value)) => sources
            .entry(variable.name.clone())
            .or_default()
            .push(value.clone()),
        _ => {}
    });
    repeat.visit_expressions(&mut |expr| {
        if let Some(variable) = updated_variable(expr) {
            sources
                .entry(variable.name.clone())
                .or_default()
                .push(expr.clone());
        }
    });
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

/// The thread's own variables that can differ from one round of a loop to the next.
fn changing_variables(repeat: &Stmt) -> FxHashSet<Rc<str>> {
    let mut changing = FxHashSet::default();
    repeat.visit_expressions(&mut |expr| {
        changing.extend(updated_variable(expr).map(|variable| variable.name.clone()))
    });
    repeat.visit(&mut |statement| {
        if let StmtKind::Declare(variable, Some(value)) = &statement.kind
            && (value.has_effect || names_any(value, &changing))
        {
            changing.insert(variable.name.clone());
        }
    });
    changing
}

fn updated_variable(expr: &Expr) -> Option<&Rc<Variable>> {
    let place = expr.operands.first().filter(|_| expr.is_update())?;
    place.automatic_root()
}

fn names_any(expr: &Expr, names: &FxHashSet<Rc<str>>) -> bool {
    expr.contains(&|part| matches!(&part.kind, ExprKind::Variable(variable) if names.contains(&variable.name)))
}

/// Whether it is a macro's `do { … } while (0)`.
fn runs_once(repeat: &Loop) -> bool {
    repeat.test.as_ref().is_some_and(is_zero)
}

fn is_zero(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Cast => is_zero(&expr.operands[0]),
        ExprKind::Constant(constant) => !constant.is_true(),
        _ => false,
    }
}

/// Whether it is a `for` that tests what its step changes, and so ends by itself.
fn is_counted(repeat: &Loop) -> bool {
    let Some((test, step)) = repeat.test.as_ref().zip(repeat.step.as_ref()) else {
        return false;
    };
    let Some(counter) = step.operands.first().and_then(Expr::root) else {
        return false;
    };
    test.contains(&|expr| expr.is_variable(counter))
}
