//! Finds out whether a loop advances by itself, whatever the other threads do.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::cuda::tree::{Expr, ExprKind, Loop, Stmt, StmtKind, Variable};

pub type Names = FxHashSet<Rc<str>>;

/// The updates of the thread's own variables that every round makes, unless it is the last.
pub fn certain_updates(repeat: &Loop) -> Vec<Expr> {
    let mut updates = Vec::new();
    for expr in repeat.test.iter().chain(&repeat.step) {
        add_updates(expr, &mut updates);
    }
    updates.extend(updates_of_list(&repeat.body));
    updates
}

fn updates_of_list(statements: &[Stmt]) -> Vec<Expr> {
    let mut updates = Vec::new();
    for statement in statements {
        if can_skip_the_rest(statement) {
            break;
        }
        match &statement.kind {
            StmtKind::Expr(expr) | StmtKind::Declare(_, Some(expr)) => {
                add_updates(expr, &mut updates)
            }
            StmtKind::Block(inner) => updates.extend(updates_of_list(inner)),
            StmtKind::If {
                test,
                then,
                otherwise,
            } => {
                add_updates(test, &mut updates);
                updates.extend(updates_of_both_arms(then, otherwise));
            }
            _ => {}
        }
    }
    updates
}

fn updates_of_both_arms(then: &[Stmt], otherwise: &[Stmt]) -> Vec<Expr> {
    if ends_the_loop(then) {
        return updates_of_list(otherwise);
    }
    let mut updates = updates_of_list(then);
    if !ends_the_loop(otherwise) {
        let others = updated_names(&updates_of_list(otherwise));
        updates.retain(|update| names_any(&update.operands[0], &others));
    }
    updates
}

fn add_updates(expr: &Expr, updates: &mut Vec<Expr>) {
    expr.visit(&mut |part| {
        if updated_variable(part).is_some() {
            updates.push(part.clone());
        }
    });
}

fn can_skip_the_rest(statement: &Stmt) -> bool {
    let mut skips = false;
    statement.visit(&mut |inner| {
        skips |= matches!(inner.kind, StmtKind::Continue | StmtKind::Goto(_));
    });
    skips
}

fn ends_the_loop(arm: &[Stmt]) -> bool {
    match arm.last().map(|last| &last.kind) {
        Some(StmtKind::Break | StmtKind::Return(_)) => true,
        Some(StmtKind::Block(inner)) => ends_the_loop(inner),
        _ => false,
    }
}

/// The thread's own variables that have a new value in each round of the loop `statement`.
pub fn changing_variables(statement: &Stmt, updates: &[Expr]) -> Names {
    let mut changing = updated_names(updates);
    statement.visit(&mut |inner| {
        if let StmtKind::Declare(variable, Some(value)) = &inner.kind
            && (value.has_effect || names_any(value, &changing))
        {
            changing.insert(variable.name.clone());
        }
    });
    changing
}

/// Whether the loop tests a variable that each round counts up or down, by an amount that is the thread's own.
pub fn is_counted(repeat: &Loop, updates: &[Expr]) -> bool {
    let Some(test) = &repeat.test else {
        return false;
    };
    let mut steps = Vec::new();
    if let Some(step) = &repeat.step {
        add_updates(step, &mut steps);
    }
    let counts = |update: &&Expr| {
        !matches!(update.kind, ExprKind::Assign(None))
            && update.operands[1..].iter().all(|amount| !amount.has_effect)
            && !update.contains(&|part| part.ty.is_volatile)
    };
    steps.extend(updates.iter().filter(counts).cloned());
    names_any(test, &updated_names(&steps))
}

fn updated_names(updates: &[Expr]) -> Names {
    let variables = updates.iter().filter_map(updated_variable);
    variables.map(|variable| variable.name.clone()).collect()
}

/// The variable of the thread's own that the expression assigns or steps.
pub fn updated_variable(expr: &Expr) -> Option<&Rc<Variable>> {
    if !expr.is_update() {
        return None;
    }
    expr.operands[0].automatic_root()
}

pub fn names_any(expr: &Expr, names: &Names) -> bool {
    expr.contains(&|part| match &part.kind {
        ExprKind::Variable(variable) => names.contains(&variable.name),
        _ => false,
    })
}
