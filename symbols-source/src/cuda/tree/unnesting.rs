//! Moves out of a function's expressions what no driver takes there: statements, and brackets that nest too deeply.
//!
//! ```text
//! out[0] = ({ int once = f(); once * once; });      { int once = f(); value = once * once; }
//!                                                   out[0] = value;
//! ```
//!
//! The reader does this as soon as it has read a body, so no pass ever sees an [`ExprKind::Statements`].

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Expr, ExprKind, FreshNames, Stmt, StmtKind, Variable, hoisting};
use crate::text::names::n;

/// Compilers take 256 levels of brackets. This leaves room for blocks, and for what the later phases add.
const MOST_LEVELS: usize = 64;

/// Statements that stand in an expression.
pub struct Inline {
    /// The pointer through which they make an object. It is given the expression's one operand, which is also its value.
    pub this: Option<Rc<Variable>>,
    pub body: Vec<Stmt>,
}

pub fn unnest(body: Vec<Stmt>, names: &mut FreshNames) -> Vec<Stmt> {
    let mut moved = FxHashSet::default();
    for statement in &body {
        statement.visit(&mut |statement| {
            for expr in statement.expressions() {
                choose(expr, &mut moved);
            }
        });
    }
    if moved.is_empty() {
        return body;
    }
    let hoisted = hoisting::hoist(&body, names, &|expr| moved.contains(&expr.identity()));
    expand_all(&hoisted, names)
}

/// Adds the identities of the parts that must be moved. Returns the levels of brackets that are left after that.
fn choose(expr: &Expr, moved: &mut FxHashSet<usize>) -> usize {
    let mut levels = 0;
    for (position, operand) in expr.operands.iter().enumerate() {
        let needs_no_brackets = match (&expr.kind, &operand.kind) {
            (ExprKind::Binary(outer), ExprKind::Binary(inner)) => {
                position == 0 && outer.precedence() == inner.precedence()
            }
            (ExprKind::Conditional, _) => position == 2,
            _ => false,
        };
        levels = levels.max(choose(operand, moved) + usize::from(!needs_no_brackets));
    }
    let is_moved = match expr.kind {
        ExprKind::Statements(_) => true,
        // These choose what is evaluated.
        ExprKind::Binary(n::AND | n::OR | n::COMMA) => false,
        ExprKind::Binary(_) | ExprKind::Call(_) | ExprKind::Native(_) => levels > MOST_LEVELS,
        _ => false,
    };
    if !is_moved {
        return levels;
    }
    moved.insert(expr.identity());
    0
}

/// Replaces each whole expression that is made of statements with those.
fn expand_all(statements: &[Stmt], names: &mut FreshNames) -> Vec<Stmt> {
    let mut out = Vec::new();
    for statement in statements {
        let Some((expr, result)) = hoisting::whole_expression(statement) else {
            out.push(statement.map_children(&mut |list| expand_all(list, names)));
            continue;
        };
        let ExprKind::Statements(inline) = &expr.kind else {
            out.push(statement.clone());
            continue;
        };
        let mut body = unnest(inline.body.clone(), names);
        if let Some(this) = &inline.this {
            let address = expr.operands[0].clone();
            if let Some(result) = result {
                out.push(Stmt::declare(result, None));
                body.push(Stmt::set(result, Expr::variable(this)));
            }
            body = with_address(this, address, body);
        }
        out.push(Stmt::new(StmtKind::Block(body), statement.at));
    }
    out
}

/// Gives `this` its value. The address of a variable is written in its place, which keeps the text plain.
fn with_address(this: &Rc<Variable>, address: Expr, mut body: Vec<Stmt>) -> Vec<Stmt> {
    let is_of_variable = matches!(address.kind, ExprKind::Prefix(n::AMP))
        && matches!(address.operands[0].kind, ExprKind::Variable(_));
    if !is_of_variable {
        body.insert(0, Stmt::declare(this, Some(address)));
        return body;
    }
    let mut replace = |expr: Expr| match expr.kind {
        _ if expr.is_variable(this) => address.clone(),
        ExprKind::Prefix(n::STAR) if expr.operands[0].identity() == address.identity() => {
            address.operands[0].clone()
        }
        _ => expr,
    };
    let replaced = body.iter().map(|it| it.rewritten(&mut replace));
    replaced.collect()
}
