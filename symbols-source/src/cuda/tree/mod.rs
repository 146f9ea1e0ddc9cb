//! The program at the level of C. The reader builds it, the passes rewrite it, and the printer writes it.
//!
//! C++ is gone from it: a reference is a pointer, a member function takes `this`, and each conversion is explicit.
//! What OpenCL C lacks is still there for the passes: shared memory in helpers, texture handles, and [`Primitive`]s.
//!
//! No two variables that a function can see have one name, so a pass may move a declaration outwards.

mod body;
mod expression;
pub mod extension;
mod function;
pub mod hoisting;
pub mod lifetimes;
mod statement;
mod support;
mod types;
pub mod unnesting;
mod variable;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::failure::Failure;
use super::skim::tokens::At;
use crate::syntax::{Arena, Id};
use crate::text::diagnostic::Fault;
use crate::text::sources::Pos;

pub use self::body::Body;
pub use self::expression::{Expr, ExprKind, Primitive};
pub use self::function::{Function, FunctionId, Linkage};
pub use self::statement::{Assembly, Label, Loop, Stmt, StmtKind, Unroll};
pub use self::support::Support;
pub use self::types::{Kind, Member, MemberRole, Placement, Record, RecordBody, Type};
pub use self::unnesting::Inline;
pub use self::variable::{FreshNames, Global, Storage, Variable};

/// All the CUDA units of a program. They share one tree, so that a pass can follow a call into another unit.
#[derive(Default)]
pub struct Program {
    pub units: Vec<UnitTree>,
    pub functions: Arena<Function>,
    pub records: Arena<Record>,
    /// The records that have a body, each after those that it holds.
    pub defined_records: Vec<Id<Record>>,
    /// A number for each `static` variable of an inline function or a template, which all units have in common.
    pub common_statics: FxHashMap<String, usize>,
    pub names: FreshNames,
}

#[derive(Default)]
pub struct UnitTree {
    /// Where each of its tokens is in the user's files.
    pub positions: Vec<Pos>,
    /// The first token after CUDA's own header.
    pub own_start: At,
    pub globals: Vec<Global>,
    /// Its kernels, and the functions that other units may call.
    pub roots: Vec<FunctionId>,
    /// The records to print even if nothing names them.
    pub kept_records: Vec<Id<Record>>,
    /// What stands for each texture's handle in OpenCL C, by the handle's name.
    pub texture_parts: FxHashMap<Rc<str>, Vec<Expr>>,
    /// The functions of CUDA's own header that passes call, in the order of [`Support::ALL`].
    pub support: Vec<FunctionId>,
}

impl UnitTree {
    pub fn support(&self, support: Support) -> FunctionId {
        self.support[support as usize]
    }
}

impl Program {
    /// All functions that the units' roots reach, each after those that it calls.
    pub fn reached(&self) -> Vec<FunctionId> {
        let roots: Vec<_> = self
            .units
            .iter()
            .flat_map(|unit| &unit.roots)
            .copied()
            .collect();
        self.reached_from(&roots)
    }

    /// These functions and all that they reach, each after those that it calls.
    pub fn reached_from(&self, roots: &[FunctionId]) -> Vec<FunctionId> {
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        // A chain of calls can be long, so the search keeps a stack of its own.
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((id, are_callees_done)) = stack.pop() {
            if are_callees_done {
                order.push(id);
            } else if seen.insert(id) {
                stack.push((id, true));
                for (callee, _) in self.functions[id].calls().into_iter().rev() {
                    stack.push((callee, false));
                }
            }
        }
        order
    }

    /// A call of one of a unit's supporting functions.
    pub fn support_call(&self, unit: usize, support: Support, arguments: Vec<Expr>) -> Expr {
        let function = self.units[unit].support(support);
        Expr::new(
            ExprKind::Call(function),
            arguments,
            self.functions[function].result.clone(),
        )
    }

    /// The error for a failure in this function.
    pub fn fault(&self, function: FunctionId, failure: Failure) -> Fault {
        failure.into_fault(&self.units[self.functions[function].unit].positions)
    }
}
