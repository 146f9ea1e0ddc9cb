//! Lets the other threads go on while one waits for them in a loop, as for a lock or a flag.
//!
//! In lock-step, a thread that holds a lock stops at the next barrier until all others are there. One that spins on the
//! lock would never arrive. So each round of such a loop starts with a [`Primitive::Yield`].
//!
//! That is only done in kernels to which the lock-step pass adds barriers of its own. In any other, no thread can
//! be stopped where the source does not say so.

use rustc_hash::FxHashSet;

use crate::cuda::tree::{
    Expr, ExprKind, FunctionId, Kind, Linkage, Loop, Primitive, Program, Stmt, StmtKind, Storage,
};

pub fn yield_while_polling(program: &mut Program) {
    let adds_barrier = |expr: &Expr| matches!(expr.kind, ExprKind::Primitive(own) if !matches!(own, Primitive::Barrier | Primitive::Count));
    let mut with_barriers = FxHashSet::default();
    let mut kernels = Vec::new();
    for id in program.reached() {
        let function = &program.functions[id];
        if function.contains(&adds_barrier)
            || function
                .calls()
                .iter()
                .any(|(callee, _)| with_barriers.contains(callee))
        {
            with_barriers.insert(id);
            kernels.extend((function.linkage == Linkage::Kernel).then_some(id));
        }
    }
    for id in program.reached_from(&kernels) {
        let function = &program.functions[id];
        if function.body.is_some() && !function.is_built_in {
            program.functions[id].body = Some(add_yields(program, function.statements()).into());
        }
    }
}

fn add_yields(program: &Program, statements: &[Stmt]) -> Vec<Stmt> {
    let mut out = Vec::new();
    for statement in statements {
        let mut copy = statement.map_children(&mut |list| add_yields(program, list));
        if let StmtKind::Loop(repeat) = &mut copy.kind
            && only_polls(program, statement)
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

/// Whether a loop asks the same of memory in each round and changes nothing else, so that only another thread can end it.
fn only_polls(program: &Program, repeat: &Stmt) -> bool {
    let mut polls = Vec::new();
    let mut assigned = FxHashSet::default();
    let mut does_more = false;
    repeat.visit(&mut |statement| {
        if let StmtKind::Declare(variable, _) = &statement.kind {
            assigned.insert(variable.name.clone());
        }
    });
    repeat.visit_expressions(&mut |expr| match &expr.kind {
        _ if expr.is_update() => match expr.operands[0].root() {
            Some(variable) if variable.storage == Storage::Automatic => {
                _ = assigned.insert(variable.name.clone())
            }
            _ => does_more = true,
        },
        ExprKind::Call(callee) if program.functions[*callee].is_built_in => {}
        ExprKind::Call(_) => polls.push(expr.clone()),
        ExprKind::Native(name) if name.starts_with("atom") => polls.push(expr.clone()),
        _ if expr.ty.is_volatile && !expr.ty.is_array() => polls.push(expr.clone()),
        _ => {}
    });
    let changes = |expr: &Expr| matches!(&expr.kind, ExprKind::Variable(variable) if assigned.contains(&variable.name));
    let is_poll = |expr: &Expr| match expr.kind {
        ExprKind::Call(callee) => reads_others(program, callee),
        _ => true,
    };
    !does_more
        && !polls.iter().any(|poll| poll.contains(&changes))
        && polls.iter().any(is_poll)
        && !is_counted(repeat)
}

/// Whether a helper such as `try_lock` has an atomic or a `volatile` access.
fn reads_others(program: &Program, helper: FunctionId) -> bool {
    let is_poll = |expr: &Expr| {
        expr.ty.is_volatile
            || matches!(&expr.kind, ExprKind::Native(name) if name.starts_with("atom"))
    };
    program
        .reached_from(&[helper])
        .into_iter()
        .any(|id| program.functions[id].contains(&is_poll))
}

/// Whether it is a `for` that tests what its step changes, and so ends by itself.
fn is_counted(repeat: &Stmt) -> bool {
    let StmtKind::Loop(Loop {
        test: Some(test),
        step: Some(step),
        ..
    }) = &repeat.kind
    else {
        return false;
    };
    let counter = step.operands.first().and_then(Expr::root);
    let is_counter = |expr: &Expr| matches!((&expr.kind, counter), (ExprKind::Variable(own), Some(counter)) if own.name == counter.name);
    test.contains(&is_counter)
}
