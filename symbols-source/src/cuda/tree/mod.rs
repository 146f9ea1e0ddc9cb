//! The program at the level of C. The reader builds it, the passes rewrite it, and the printer writes it.
//!
//! C++ is gone from it: a reference is a pointer, a member function takes `this`, and each conversion is explicit.
//! What OpenCL C lacks is still there for the passes: shared memory in helpers, texture handles, and [`Primitive`]s.
//!
//! No two variables that a function can see have one name, so a pass may move a declaration outwards.

mod body;
mod expression;
pub mod extension;
pub mod hoisting;
pub mod lifetimes;
mod statement;
mod types;
pub mod unnesting;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::failure::Failure;
use super::naming;
use super::skim::tokens::At;
use crate::diagnostic::Fault;
use crate::layout::Space;
use crate::names::DYNAMIC_SHARED;
use crate::sources::Pos;
use crate::syntax::{Arena, Id};

pub use self::body::Body;
pub use self::expression::{Expr, ExprKind, Primitive};
pub use self::statement::{Assembly, Label, Loop, Stmt, StmtKind, Unroll};
pub use self::types::{Kind, Member, MemberRole, Placement, Record, RecordBody, Type};
pub use self::unnesting::Inline;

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

/// The functions of CUDA's own header that the lock-step pass calls. `__cuda_lockstep.h` describes them.
#[derive(Clone, Copy)]
pub enum Support {
    Exchange,
    Shuffle,
    Count,
    Vote,
    ClearCounters,
    ClearMissingLanes,
    Meet,
    ActiveMask,
    Rank,
}

impl Support {
    pub const ALL: [Self; 9] = [
        Self::Exchange,
        Self::Shuffle,
        Self::Count,
        Self::Vote,
        Self::ClearCounters,
        Self::ClearMissingLanes,
        Self::Meet,
        Self::ActiveMask,
        Self::Rank,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Exchange => "__exchange_among_all",
            Self::Shuffle => "__shuffle_among_all",
            Self::Count => "__count_among_all",
            Self::Vote => "__any_among_all",
            Self::ClearCounters => "__clear_counters",
            Self::ClearMissingLanes => "__clear_missing_lanes",
            Self::Meet => "__meet",
            Self::ActiveMask => "__activemask",
            Self::Rank => "__thread_rank",
        }
    }
}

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
    /// `None` if another unit defines it.
    pub body: Option<Body>,
    /// That definition, if the other unit is CUDA too.
    pub definition: Option<FunctionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Kernel,
    External,
    Internal,
    /// It is internal, and shares its name with functions for other address spaces.
    Overloaded,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Rc<str>,
    pub ty: Type,
    pub storage: Storage,
    pub align_bytes: Option<usize>,
    pub is_restrict: bool,
    /// Whether the reader has made it for a value that has no name, so that it is set before it is read.
    pub is_temporary: bool,
    pub at: At,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    /// Each call of its function has its own.
    Automatic,
    /// It is a symbol or a table, which all kernels share.
    Static,
    /// It is scratch memory of Rust's, of which each thread or block has its own.
    Scratch,
    /// Each thread has its own, which starts as zero and which all its functions see.
    PerThread,
    Shared,
    /// It points to the launch's `extern __shared__` memory.
    DynamicShared,
}

/// The declaration of a [`Storage::Static`] variable.
pub struct Global {
    pub variable: Rc<Variable>,
    /// `static` or `extern`.
    pub linkage: Option<&'static str>,
    /// `__device__` or `__constant__`. A table has neither.
    pub marker: Option<&'static str>,
    pub initial: Option<Expr>,
}

/// Gives out names for what the passes add, which no user's name can be.
#[derive(Default)]
pub struct FreshNames {
    count: usize,
}

impl FreshNames {
    pub fn name(&mut self, purpose: &str) -> Rc<str> {
        self.count += 1;
        naming::encoded(&format!("s{}", self.count), purpose).into()
    }

    pub fn variable(&mut self, purpose: &str, ty: Type) -> Rc<Variable> {
        Variable::automatic(self.name(purpose), ty).into()
    }
}

impl Variable {
    pub fn new(name: impl Into<Rc<str>>, ty: Type, storage: Storage) -> Self {
        Self {
            name: name.into(),
            ty,
            storage,
            align_bytes: None,
            is_restrict: false,
            is_temporary: false,
            at: 0,
        }
    }

    pub fn automatic(name: impl Into<Rc<str>>, ty: Type) -> Self {
        Self::new(name, ty, Storage::Automatic)
    }

    /// The pointer to the launch's `extern __shared__` memory. Its elements are only there to align it.
    pub fn dynamic_shared() -> Rc<Self> {
        Self::new(
            DYNAMIC_SHARED,
            Type::named("ulong2").in_space(Space::Local).pointer(),
            Storage::DynamicShared,
        )
        .into()
    }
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

    /// Whether any expression in it passes the test.
    pub fn contains(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        let mut is_found = false;
        self.visit(&mut |expr| is_found = is_found || test(expr));
        is_found
    }

    /// Replaces every expression in it, innermost first.
    pub fn rewrite(&mut self, rewriter: &mut impl FnMut(Expr) -> Expr) {
        if let Some(body) = &self.body {
            self.body = Some(
                body.iter()
                    .map(|statement| statement.rewritten(rewriter))
                    .collect(),
            );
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
                stack.extend(
                    self.functions[id]
                        .calls()
                        .into_iter()
                        .rev()
                        .map(|(callee, _)| (callee, false)),
                );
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
