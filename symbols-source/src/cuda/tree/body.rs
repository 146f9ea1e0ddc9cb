//! The statements of a function. A body is immutable, so it can cache the list of its calls.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{ExprKind, FunctionId, Stmt};
use crate::cuda::skim::tokens::At;

#[derive(Clone)]
pub struct Body(Rc<Contents>);

struct Contents {
    statements: Vec<Stmt>,
    calls: OnceCell<Vec<(FunctionId, At)>>,
}

impl Body {
    /// The function and the place of each call, in the order of the text.
    pub fn calls(&self) -> &[(FunctionId, At)] {
        self.0.calls.get_or_init(|| {
            let mut calls = Vec::new();
            for statement in &self.0.statements {
                statement.visit_expressions(&mut |expr| {
                    if let ExprKind::Call(callee) = expr.kind {
                        calls.push((callee, expr.at));
                    }
                });
            }
            calls
        })
    }
}

impl std::ops::Deref for Body {
    type Target = [Stmt];

    fn deref(&self) -> &[Stmt] {
        &self.0.statements
    }
}

impl From<Vec<Stmt>> for Body {
    fn from(statements: Vec<Stmt>) -> Self {
        Self(Rc::new(Contents {
            statements,
            calls: OnceCell::new(),
        }))
    }
}

impl FromIterator<Stmt> for Body {
    fn from_iter<I: IntoIterator<Item = Stmt>>(statements: I) -> Self {
        Vec::from_iter(statements).into()
    }
}
