//! Moves certain expressions, here called events, into statements of their own, so that a pass can put control flow
//! around them. What is evaluated, and in which order, stays the same.
//!
//! ```text
//! out[i++] = ready && vote(x);      bool test = ready;
//!                                   if (test) { int value = vote(x); test = value; }
//!                                   out[i++] = test;
//! ```
//!
//! Afterwards each event is a whole statement or the whole initialiser of a new variable, and its operands have none.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Expr, ExprKind, FreshNames, Kind, Loop, Stmt, StmtKind, Variable};
use crate::text::names::{Name, n};

pub fn hoist(body: &[Stmt], names: &mut FreshNames, is_event: &dyn Fn(&Expr) -> bool) -> Vec<Stmt> {
    Hoister {
        names,
        is_event,
        holds_event: FxHashMap::default(),
    }
    .list(body)
}

/// The expression that a statement consists of, which is where an event can be, and the variable that it initialises.
pub fn whole_expression(statement: &Stmt) -> Option<(&Expr, Option<&Rc<Variable>>)> {
    match &statement.kind {
        StmtKind::Expr(expr) => Some((expr, None)),
        StmtKind::Declare(variable, Some(expr)) => Some((expr, Some(variable))),
        _ => None,
    }
}

struct Hoister<'a> {
    names: &'a mut FreshNames,
    is_event: &'a dyn Fn(&Expr) -> bool,
    /// Whether each of the original expressions holds an event, by its identity. This keeps the work linear.
    holds_event: FxHashMap<usize, bool>,
}

impl Hoister<'_> {
    fn holds(&mut self, expr: &Expr) -> bool {
        if expr.operands.is_empty() {
            return (self.is_event)(expr);
        }
        if let Some(&known) = self.holds_event.get(&expr.identity()) {
            return known;
        }
        let holds =
            (self.is_event)(expr) || expr.operands.iter().any(|operand| self.holds(operand));
        self.holds_event.insert(expr.identity(), holds);
        holds
    }

    fn list(&mut self, statements: &[Stmt]) -> Vec<Stmt> {
        let mut out = Vec::new();
        for statement in statements {
            let first = out.len();
            self.statement(statement, &mut out);
            if let Some(first) = out.get_mut(first) {
                first.at = statement.at;
            }
        }
        out
    }

    fn statement(&mut self, statement: &Stmt, out: &mut Vec<Stmt>) {
        let holds = statement
            .expressions()
            .into_iter()
            .any(|expr| self.holds(expr));
        match &statement.kind {
            StmtKind::Expr(expr) if holds => self.discard(expr, out),
            // The initialiser can name its variable, so that is declared first.
            StmtKind::Declare(variable, Some(initial)) if holds => {
                out.push(Stmt::declare(variable, None));
                let initial = self.value(initial, out);
                out.push(Stmt::initialize(
                    Expr::variable(variable),
                    initial,
                    self.names,
                ));
            }
            StmtKind::Loop(repeat) if holds => self.repeat(repeat, out),
            _ => {
                let inside_done = statement.map_children(&mut |list| self.list(list));
                let done = inside_done.map_expressions(&mut |expr| self.value(expr, out));
                out.push(done);
            }
        }
    }

    /// Moves a loop's step and test to the start of its body, where a `continue` still leads to them.
    fn repeat(&mut self, repeat: &Loop, out: &mut Vec<Stmt>) {
        let mut between_rounds = Vec::new();
        if let Some(step) = &repeat.step {
            self.discard(step, &mut between_rounds);
        }
        let mut testing = Vec::new();
        if let Some(test) = &repeat.test {
            let test = self.value(test, &mut testing);
            testing.push(Stmt::when(test.negated(), vec![StmtKind::Break.into()]));
        }
        if repeat.tests_last {
            between_rounds.append(&mut testing);
        }
        let mut body = Vec::new();
        if !between_rounds.is_empty() {
            let has_started = self.names.variable("has_started", Kind::Bool.into());
            out.push(Stmt::declare(&has_started, Some(Expr::int(0))));
            body.push(Stmt::when(Expr::variable(&has_started), between_rounds));
            body.push(Stmt::set(&has_started, Expr::int(1)));
        }
        body.extend(testing);
        body.extend(self.list(&repeat.body));
        let endless = Loop {
            body,
            ..Loop::default()
        };
        out.push(StmtKind::Loop(endless).into());
    }

    /// Adds the statements for an expression whose value is not used.
    fn discard(&mut self, expr: &Expr, out: &mut Vec<Stmt>) {
        let rest = match (&expr.kind, &expr.operands[..]) {
            _ if !self.holds(expr) => expr.clone(),
            _ if (self.is_event)(expr) => self.with_hoisted_operands(expr, out),
            (ExprKind::Cast | ExprKind::Binary(n::COMMA), operands) => {
                for operand in operands {
                    self.discard(operand, out);
                }
                return;
            }
            (ExprKind::Conditional, [test, then, otherwise]) => {
                let test = self.value(test, out);
                let [then, otherwise] = [then, otherwise].map(|branch| {
                    let mut statements = Vec::new();
                    self.discard(branch, &mut statements);
                    statements
                });
                out.push(Stmt::branch(test, then, otherwise));
                return;
            }
            _ => self.value(expr, out),
        };
        if rest.has_effect {
            out.push(rest.into());
        }
    }

    /// Adds the statements that the events in an expression need, and returns what is left of it.
    fn value(&mut self, expr: &Expr, out: &mut Vec<Stmt>) -> Expr {
        match (&expr.kind, &expr.operands[..]) {
            _ if !self.holds(expr) => expr.clone(),
            _ if expr.ty.is_void()
                && expr.has_effect
                && !matches!(expr.kind, ExprKind::Call(_) | ExprKind::Native(_)) =>
            {
                self.discard(expr, out);
                Expr::int(0)
            }
            _ if (self.is_event)(expr) => {
                let event = self.with_hoisted_operands(expr, out);
                self.keep(event, out)
            }
            (ExprKind::Binary(n::COMMA), [first, second]) => {
                self.discard(first, out);
                self.value(second, out)
            }
            (&ExprKind::Binary(operator @ (n::AND | n::OR)), [left, right])
                if self.holds(right) =>
            {
                self.short_circuit(left, operator, right, out)
            }
            (ExprKind::Conditional, [test, then, otherwise])
                if self.holds(then) || self.holds(otherwise) =>
            {
                let result = self.names.variable("choice", expr.ty.decayed());
                let test = self.value(test, out);
                let then = self.assignment(&result, then);
                let otherwise = self.assignment(&result, otherwise);
                out.push(Stmt::declare(&result, None));
                out.push(Stmt::branch(test, then, otherwise));
                Expr::variable(&result)
            }
            // The right side of an assignment comes first.
            (ExprKind::Assign(_), [left, right]) => {
                let mut right = self.value(right, out);
                if self.holds(left) {
                    right = self.evaluate_now(right, out);
                }
                expr.with_operands(vec![self.value(left, out), right])
            }
            _ => self.with_hoisted_operands(expr, out),
        }
    }

    /// Makes an `if` of `left && right` or `left || right`, since the events on the right may not run.
    fn short_circuit(
        &mut self,
        left: &Expr,
        operator: Name,
        right: &Expr,
        out: &mut Vec<Stmt>,
    ) -> Expr {
        let result = self.names.variable("test", Kind::Bool.into());
        let left = self.value(left, out);
        out.push(Stmt::declare(&result, Some(left)));
        let mut needs_right = Expr::variable(&result);
        if operator == n::OR {
            needs_right = needs_right.negated();
        }
        out.push(Stmt::when(needs_right, self.assignment(&result, right)));
        Expr::variable(&result)
    }

    fn assignment(&mut self, variable: &Rc<Variable>, value: &Expr) -> Vec<Stmt> {
        let mut statements = Vec::new();
        let value = self.value(value, &mut statements);
        statements.push(Stmt::set(variable, value));
        statements
    }

    /// Operands are evaluated from left to right, as nvcc does, so those in front of an event must not wait for it.
    fn with_hoisted_operands(&mut self, expr: &Expr, out: &mut Vec<Stmt>) -> Expr {
        let last_with_event = expr
            .operands
            .iter()
            .rposition(|operand| self.holds(operand))
            .unwrap_or(0);
        let mut operands = Vec::new();
        for (position, operand) in expr.operands.iter().enumerate() {
            let rest = self.value(operand, out);
            operands.push(if position < last_with_event {
                self.evaluate_now(rest, out)
            } else {
                rest
            });
        }
        expr.with_operands(operands)
    }

    fn evaluate_now(&mut self, expr: Expr, out: &mut Vec<Stmt>) -> Expr {
        match expr.kind {
            ExprKind::Constant(_) | ExprKind::Text(_) => expr,
            ExprKind::Variable(_) if expr.ty.is_array() || expr.ty.is_opaque() => expr,
            ExprKind::Braces(_) => {
                let items = expr
                    .operands
                    .iter()
                    .map(|item| self.evaluate_now(item.clone(), out))
                    .collect();
                expr.with_operands(items)
            }
            _ => self.keep(expr, out),
        }
    }

    /// Evaluates an expression into a new variable.
    fn keep(&mut self, expr: Expr, out: &mut Vec<Stmt>) -> Expr {
        if expr.ty.is_void() {
            out.push(expr.into());
            return Expr::int(0);
        }
        let (ty, initial) = match expr.kind {
            ExprKind::Literal => (expr.ty.clone(), expr.operands[0].clone()),
            _ => (expr.ty.decayed(), expr),
        };
        let variable = self.names.variable("value", ty);
        out.push(Stmt::declare(&variable, Some(initial)));
        Expr::variable(&variable)
    }
}
