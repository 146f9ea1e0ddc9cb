//! Checks that each jump in a function has a target, and each label a place. The passes rely on that.

use rustc_hash::FxHashSet;

use crate::cuda::failure::{Failure, Result};
use crate::cuda::tree::{Label, Stmt, StmtKind};
use crate::text::names::as_written;

/// What is around a statement.
#[derive(Clone, Copy, Default)]
struct Around {
    has_loop: bool,
    has_switch: bool,
}

pub fn check(body: &[Stmt]) -> Result<()> {
    let mut labels = FxHashSet::default();
    let mut gotos = Vec::new();
    let mut waiting: Vec<_> = body
        .iter()
        .map(|statement| (statement, Around::default()))
        .collect();
    while let Some((statement, mut around)) = waiting.pop() {
        let invalid = |message: &str| Err(Failure::invalid(statement.at, message));
        match &statement.kind {
            StmtKind::Loop(_) => around.has_loop = true,
            StmtKind::Switch(..) => around.has_switch = true,
            StmtKind::Break if !around.has_loop && !around.has_switch => {
                return invalid("this `break` is in no loop or `switch`");
            }
            StmtKind::Continue if !around.has_loop => {
                return invalid("this `continue` is in no loop");
            }
            StmtKind::Label(Label::Named(name)) if !labels.insert(name) => {
                return invalid(&format!("there are two labels `{}`", as_written(name)));
            }
            StmtKind::Label(Label::Case(_) | Label::Default) if !around.has_switch => {
                return invalid("this label is in no `switch`");
            }
            StmtKind::Goto(name) => gotos.push((name, statement.at)),
            _ => {}
        }
        waiting.extend(statement.children().map(|child| (child, around)));
    }
    match gotos.into_iter().find(|(name, _)| !labels.contains(name)) {
        Some((name, at)) => Err(Failure::invalid(
            at,
            format!("there is no label `{}`", as_written(name)),
        )),
        None => Ok(()),
    }
}
