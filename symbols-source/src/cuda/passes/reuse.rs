//! Gives a pointer that is used again for something else a variable for each use, since each has one address space.
//!
//! ```text
//! uint4 *words = (uint4 *)input;       uint4 *words = (uint4 *)input;
//! mix(words);                          mix(words);
//! words = (uint4 *)state;              uint4 *words_2 = (uint4 *)state;
//! ```
//!
//! That is done where the assignment is a statement of the very block that declares the pointer, so that nothing after it
//! can see the old value.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cuda::tree::{Expr, ExprKind, FreshNames, Function, Program, Stmt, StmtKind, Variable};
use crate::text::names::as_written;

pub fn split_pointers(program: &mut Program) {
    for id in program.reached() {
        let function = &mut program.functions[id];
        if !function.contains(&|expr| reassigned_pointer(expr).is_some()) || has_goto(function) {
            continue;
        }
        let mut addressed = FxHashSet::default();
        function.visit(&mut |expr| {
            addressed.extend(expr.addressed_variables().map(|it| it.name.clone()))
        });
        let mut splitter = Splitter {
            names: &mut program.names,
            addressed,
            current: FxHashMap::default(),
        };
        let body = splitter.list(function.statements(), &function.parameters);
        function.body = Some(body.into());
    }
}

/// A `goto` could skip an assignment, or lead back to before it.
fn has_goto(function: &Function) -> bool {
    let mut is_found = false;
    function.visit_statements(&mut |it| is_found |= matches!(it.kind, StmtKind::Goto(_)));
    is_found
}

/// The pointer that the expression assigns, if the new value does not follow from the old.
fn reassigned_pointer(expr: &Expr) -> Option<&Rc<Variable>> {
    let (ExprKind::Assign(None), [place, value]) = (&expr.kind, &expr.operands[..]) else {
        return None;
    };
    let ExprKind::Variable(pointer) = &place.kind else {
        return None;
    };
    let is_new = pointer.ty.is_pointer() && !value.contains(&|part| part.is_variable(pointer));
    is_new.then_some(pointer)
}

struct Splitter<'n> {
    names: &'n mut FreshNames,
    /// The variables whose addresses are taken, which cannot be split.
    addressed: FxHashSet<Rc<str>>,
    /// The variable that stands for each pointer that has been split.
    current: FxHashMap<Rc<str>, Rc<Variable>>,
}

impl Splitter<'_> {
    fn renamed(&self, expr: &Expr) -> Expr {
        expr.rewritten(&mut |part| match &part.kind {
            ExprKind::Variable(old) => self
                .current
                .get(&old.name)
                .map_or(part.clone(), Expr::variable),
            _ => part,
        })
    }

    fn list(&mut self, statements: &[Stmt], parameters: &[Rc<Variable>]) -> Vec<Stmt> {
        let has_case = statements.iter().any(Stmt::has_case_label);
        let mut has_value: FxHashSet<_> = parameters.iter().map(|it| it.name.clone()).collect();
        let mut out = Vec::new();
        for statement in statements {
            if let StmtKind::Declare(variable, initial) = &statement.kind {
                self.current.remove(&variable.name);
                if initial.is_some() {
                    has_value.insert(variable.name.clone());
                }
            }
            if let StmtKind::Expr(expr) = &statement.kind
                && let Some(old) = reassigned_pointer(expr)
                && has_value.contains(&old.name)
                && !has_case
                && !self.addressed.contains(&old.name)
            {
                let value = self.renamed(&expr.operands[1]);
                let new = self.names.variable(&as_written(&old.name), old.ty.clone());
                let declaration = StmtKind::Declare(new.clone(), Some(value));
                out.push(Stmt::new(declaration, statement.at));
                self.current.insert(old.name.clone(), new);
                continue;
            }
            let own = statement.map_children(&mut |list| self.list(list, &[]));
            out.push(own.map_expressions(&mut |expr| self.renamed(expr)));
        }
        out
    }
}
