//! Lets the other threads go on while one waits for them in a loop, as for a flag or a lock.
//!
//! A CPU's driver runs each thread from one barrier to the next before another starts. One that spins until a later
//! thread sets a flag would never get there. So each round of such a loop starts with a [`Primitive::Yield`].
//!
//! A lock needs that only in a kernel to which the lock-step pass adds barriers, since only those can stop the thread
//! that holds it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cuda::tree::{
    Expr, ExprKind, FunctionId, Kind, Linkage, Loop, Primitive, Program, Stmt, StmtKind, Storage,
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
    let is_zero = |operand: &Expr| {
        let value = if matches!(operand.kind, ExprKind::Cast) {
            &operand.operands[0]
        } else {
            operand
        };
        matches!(value.kind, ExprKind::Constant(constant) if !constant.is_true())
    };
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
        _ if expr
            .root()
            .is_some_and(|variable| variable.storage == Storage::Automatic) =>
        {
            None
        }
        _ => (expr.ty.is_volatile && !expr.ty.is_array()).then_some(Poll::Flag),
    }
}

/// What the statement waits for, if it is a loop that asks the same of memory in each round and stores nothing.
fn waits_for(statement: &Stmt, polls: &Polls) -> Option<Poll> {
    let StmtKind::Loop(repeat) = &statement.kind else {
        return None;
    };
    let mut found = Vec::new();
    let mut assigned = FxHashSet::default();
    let mut stores = false;
    statement.visit(&mut |inner| {
        if let StmtKind::Declare(variable, _) = &inner.kind {
            assigned.insert(variable.name.clone());
        }
    });
    statement.visit_expressions(&mut |expr| {
        found.extend(poll_of(expr, polls).map(|poll| (poll, expr.clone())));
        if expr.is_update() {
            match expr.operands[0].root() {
                Some(variable) if variable.storage == Storage::Automatic => {
                    _ = assigned.insert(variable.name.clone())
                }
                _ => stores = true,
            }
        }
    });
    let changes = |expr: &Expr| matches!(&expr.kind, ExprKind::Variable(variable) if assigned.contains(&variable.name));
    if stores || is_counted(repeat) || found.iter().any(|(_, expr)| expr.contains(&changes)) {
        return None;
    }
    found.into_iter().map(|(poll, _)| poll).max()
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
