//! Variables, and the names of those that the passes add.

use std::rc::Rc;

use super::{Expr, Type};
use crate::cuda::naming;
use crate::cuda::skim::tokens::At;
use crate::layout::Space;
use crate::text::names::DYNAMIC_SHARED;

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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storage {
    /// Each call of the function has its own variable.
    Automatic,
    /// The variable is a symbol or a table, which all kernels share.
    Static,
    /// The variable is scratch memory that Rust declares, of which each thread or block has its own.
    Scratch,
    /// Each thread has its own, which starts as zero and which all its functions see.
    PerThread,
    Shared,
    /// The variable points to the launch's `extern __shared__` memory.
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
