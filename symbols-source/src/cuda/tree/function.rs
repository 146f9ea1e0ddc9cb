//! Functions and kernels.

use std::rc::Rc;

use super::{Body, Expr, Kind, Stmt, Type, Variable};
use crate::cuda::skim::tokens::At;
use crate::syntax::Id;

pub type FunctionId = Id<Function>;

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// The index of its unit.
    pub unit: usize,
    pub at: At,
    pub linkage: Linkage,
    /// Whether CUDA's own header defines it.
    pub is_built_in: bool,
    /// Whether it names `extern __shared__` memory. Its kernels then take that argument, even if no statement uses it.
    pub names_dynamic_shared: bool,
    /// The most threads that a kernel's block may have, where the driver's compiler must be told.
    pub most_threads: Option<usize>,
    /// What the lock-step pass has assumed of a kernel's blocks, as [`LaunchBounds`](crate::LaunchBounds) has it.
    pub ranked_axes: Option<usize>,
    /// Whether the driver's optimiser must not look into it, and so cannot merge two calls.
    pub is_opaque: bool,
    pub result: Type,
    pub parameters: Vec<Rc<Variable>>,
    /// This is `None` if another unit defines the function.
    pub body: Option<Body>,
    /// The function that has the body, if another CUDA unit defines this one.
    pub definition: Option<FunctionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Kernel,
    External,
    Internal,
    /// The function is internal, and shares its name with its variants for other address spaces.
    Overloaded,
}

impl Function {
    /// A declaration that takes and returns nothing.
    pub fn new(name: String, unit: usize, at: At, linkage: Linkage) -> Self {
        Self {
            name,
            unit,
            at,
            linkage,
            is_built_in: false,
            names_dynamic_shared: false,
            most_threads: None,
            ranked_axes: None,
            is_opaque: false,
            result: Kind::Void.into(),
            parameters: Vec::new(),
            body: None,
            definition: None,
        }
    }

    /// Its statements. A declaration has none.
    pub fn statements(&self) -> &[Stmt] {
        self.body.as_deref().unwrap_or_default()
    }

    /// Visits every expression in it, outermost first.
    pub fn visit(&self, visitor: &mut impl FnMut(&Expr)) {
        for statement in self.statements() {
            statement.visit_expressions(visitor);
        }
    }

    /// Visits every statement in the function, outermost first.
    pub fn visit_statements(&self, visitor: &mut impl FnMut(&Stmt)) {
        for statement in self.statements() {
            statement.visit(visitor);
        }
    }

    /// Whether any expression in it passes the test.
    pub fn contains(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        let mut is_found = false;
        self.visit(&mut |expr| is_found = is_found || test(expr));
        is_found
    }

    /// Replaces every expression in it, innermost first.
    pub fn rewrite(&mut self, rewriter: &mut impl FnMut(Expr) -> Expr) {
        if let Some(body) = &self.body {
            let rewritten = body.iter().map(|statement| statement.rewritten(rewriter));
            self.body = Some(rewritten.collect());
        }
    }

    /// Puts statements in front of its own.
    pub fn prepend(&mut self, mut statements: Vec<Stmt>) {
        statements.extend_from_slice(self.statements());
        self.body = Some(statements.into());
    }

    /// The functions that it calls, each with the token of the call. A declaration leads to its definition.
    pub fn calls(&self) -> Vec<(FunctionId, At)> {
        let mut calls = Vec::from_iter(self.definition.map(|definition| (definition, self.at)));
        if let Some(body) = &self.body {
            calls.extend(body.calls());
        }
        calls
    }
}
