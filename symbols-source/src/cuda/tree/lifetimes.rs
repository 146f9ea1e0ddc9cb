//! Calls destructors: those of temporaries at the end of their full expression, and those of variables on every way out of
//! their scope.
//!
//! ```text
//! Guard guard;                  Guard guard; construct(&guard);
//! if (done) return count;       if (done) { int result = count; destroy(&guard); return result; }
//! work();                       work(); destroy(&guard);
//! ```
//!
//! The reader does this as soon as it has read a body, so no pass ever sees an [`ExprKind::Temporary`] or a
//! [`StmtKind::Defer`].

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Expr, ExprKind, FreshNames, Inline, Kind, Label, Stmt, StmtKind};

/// Replaces each [`ExprKind::Temporary`] with its operand, and destroys the temporary after its full expression.
pub fn destroy_temporaries(statements: &[Stmt], names: &mut FreshNames) -> Vec<Stmt> {
    let mut out = Vec::new();
    for statement in statements {
        let statement = statement.map_children(&mut |list| destroy_temporaries(list, names));
        if let StmtKind::Expr(_) | StmtKind::Declare(..) = statement.kind {
            let mut full = FullExpression::new(names);
            let statement = statement.map_expressions(&mut |expr| full.rewrite(expr));
            out.extend(full.around(statement));
        } else {
            let statement =
                statement.map_expressions(&mut |expr| controlling(expr, names, &mut out));
            out.push(statement);
        }
    }
    out
}

/// Rewrites a test, a step or a result, whose temporaries end before its value is used. The value is kept in a
/// variable, whose declaration is added to `out`.
fn controlling(expr: &Expr, names: &mut FreshNames, out: &mut Vec<Stmt>) -> Expr {
    let mut full = FullExpression::new(names);
    let rewritten = full.rewrite(expr);
    if full.flags.is_empty() {
        return rewritten;
    }
    if expr.ty.is_void() {
        return Expr::statements(full.around(rewritten.into()));
    }
    let value = full.names.variable("value", expr.ty.decayed());
    out.push(Stmt::declare(&value, None));
    let body = full.around(Stmt::set(&value, rewritten));
    Expr::statements(body).then(Expr::variable(&value))
}

/// The temporaries of one full expression. Each has a flag, since one in a branch of `?:`, `&&` or `||` may never be made.
struct FullExpression<'n> {
    names: &'n mut FreshNames,
    flags: Vec<Stmt>,
    destructions: Vec<Stmt>,
}

impl<'n> FullExpression<'n> {
    fn new(names: &'n mut FreshNames) -> Self {
        Self {
            names,
            flags: Vec::new(),
            destructions: Vec::new(),
        }
    }

    fn rewrite(&mut self, expr: &Expr) -> Expr {
        expr.rewritten(&mut |part| self.part(part))
    }

    fn part(&mut self, expr: Expr) -> Expr {
        match &expr.kind {
            ExprKind::Temporary(destruction) => {
                let flag = self.names.variable("is_made", Kind::Bool.into());
                self.flags.push(Stmt::declare(&flag, Some(Expr::int(0))));
                let flag = Expr::variable(&flag);
                self.destructions
                    .push(Stmt::when(flag.clone(), destruction.to_vec()));
                flag.assign(Expr::int(1)).then(expr.operands[0].clone())
            }
            ExprKind::Statements(inline) => {
                // Statements with a `this` stand for a call, such as a constructor's, so their temporaries belong to this
                // full expression.
                let body = if inline.this.is_some() {
                    let statements = inline.body.iter();
                    statements
                        .map(|it| it.rewritten(&mut |part| self.part(part)))
                        .collect()
                } else {
                    destroy_temporaries(&inline.body, self.names)
                };
                let this = inline.this.clone();
                let kind = ExprKind::Statements(Inline { this, body }.into());
                Expr::new(kind, expr.operands.clone(), expr.ty.clone())
            }
            _ => expr,
        }
    }

    /// Puts the flags' declarations before the statement, and the destructions after it, last first.
    fn around(self, statement: Stmt) -> Vec<Stmt> {
        let mut all = self.flags;
        all.push(statement);
        all.extend(self.destructions.into_iter().rev());
        all
    }
}

/// Replaces each [`StmtKind::Defer`] with copies of its statements, on every way out of its scope.
///
/// It does not look for statements inside expressions, so the body must have been through `unnest`.
pub fn run_deferred(body: &[Stmt], names: &mut FreshNames) -> Vec<Stmt> {
    let mut exits = Exits {
        names,
        deferred: Vec::new(),
        at_labels: FxHashMap::default(),
    };
    exits.count_at_labels(body, 0);
    exits.list(body, Kept::default())
}

/// How many deferred statements are still pending where a `break` and a `continue` lead.
#[derive(Clone, Copy, Default)]
struct Kept {
    by_break: usize,
    by_continue: usize,
}

struct Exits<'n> {
    names: &'n mut FreshNames,
    /// The destructions that are pending, in the order in which their variables were declared.
    deferred: Vec<Rc<[Stmt]>>,
    /// How many are pending at each label. C++ allows no jump that would add to them.
    at_labels: FxHashMap<Rc<str>, usize>,
}

impl Exits<'_> {
    fn count_at_labels(&mut self, statements: &[Stmt], mut count: usize) {
        for statement in statements {
            match &statement.kind {
                StmtKind::Defer(_) => count += 1,
                StmtKind::Label(Label::Named(name)) => {
                    _ = self.at_labels.insert(name.clone(), count)
                }
                _ => {
                    statement.map_children(&mut |list| {
                        self.count_at_labels(list, count);
                        Vec::new()
                    });
                }
            }
        }
    }

    /// The statements that run all pending destructions but the first `kept`, last first.
    fn leaving(&self, kept: usize) -> Vec<Stmt> {
        let ending = self.deferred.iter().skip(kept).rev();
        ending.flat_map(|it| it.iter().cloned()).collect()
    }

    fn list(&mut self, statements: &[Stmt], kept: Kept) -> Vec<Stmt> {
        let outer = self.deferred.len();
        let mut out = Vec::new();
        for statement in statements {
            match &statement.kind {
                StmtKind::Defer(destruction) => self.deferred.push(destruction.clone()),
                _ => self.statement(statement, kept, &mut out),
            }
        }
        out.extend(self.leaving(outer));
        self.deferred.truncate(outer);
        out
    }

    fn statement(&mut self, statement: &Stmt, mut kept: Kept, out: &mut Vec<Stmt>) {
        let pending = self.deferred.len();
        match &statement.kind {
            StmtKind::Loop(_) => {
                kept.by_break = pending;
                kept.by_continue = pending;
            }
            StmtKind::Switch(..) => kept.by_break = pending,
            StmtKind::Break => out.extend(self.leaving(kept.by_break)),
            StmtKind::Continue => out.extend(self.leaving(kept.by_continue)),
            StmtKind::Goto(label) => {
                let at_label = self.at_labels.get(label).copied();
                out.extend(self.leaving(at_label.unwrap_or_default()));
            }
            StmtKind::Return(None) => out.extend(self.leaving(0)),
            StmtKind::Return(Some(value)) if pending > 0 => {
                let result = self.names.variable("result", value.ty.decayed());
                out.push(Stmt::declare(&result, Some(value.clone())));
                out.extend(self.leaving(0));
                let leave = StmtKind::Return(Some(Expr::variable(&result)));
                return out.push(Stmt::new(leave, statement.at));
            }
            _ => {}
        }
        out.push(statement.map_children(&mut |list| self.list(list, kept)));
    }
}
