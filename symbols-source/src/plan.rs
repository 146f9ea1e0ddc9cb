//! What the runtime needs to know to launch a kernel.

use crate::layout::Qualified;

/// A kernel's signature and its use of symbols. Its arguments are the pointer to the symbol struct, then
/// `parameters`, then `hidden`.
#[derive(Clone, Debug)]
pub struct KernelPlan {
    /// The kernel's name.
    pub name: String,
    /// As the user wrote them.
    pub parameters: Vec<Parameter>,
    /// The trailing hidden parameters.
    pub hidden: Vec<Hidden>,
    /// The slots that it or its helpers use, in order.
    pub uses: Vec<SlotUse>,
}

/// One of the user's parameters.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Its declaration.
    pub text: String,
    /// Its type, with typedefs resolved.
    pub ty: Qualified,
}

/// A parameter that the rewriter adds. Numbers are slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hidden {
    /// The pointer to the symbol struct.
    Struct,
}

/// How a kernel uses one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotUse {
    /// Which.
    pub slot: usize,
    /// False only if the kernel is certain to leave it unchanged.
    pub may_write: bool,
}
