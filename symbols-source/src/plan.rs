//! What the runtime needs to know to launch a kernel.

use crate::layout::{ImageAccess, Qualified};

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
    /// The pointer to a slot's own or bound buffer.
    Pointer(usize),
    /// The number of elements or rows, as a `ulong`.
    Length(usize),
    /// An image.
    Image(usize, ImageAccess),
    /// A sampler.
    Sampler(usize),
}

impl Hidden {
    /// The slot that it is for, if it is for one.
    pub fn slot(self) -> Option<usize> {
        match self {
            Self::Struct => None,
            Self::Pointer(slot) | Self::Length(slot) | Self::Image(slot, _) | Self::Sampler(slot) => Some(slot),
        }
    }
}

/// How a kernel uses one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotUse {
    /// Which.
    pub slot: usize,
    /// False only if the kernel is certain to leave it unchanged.
    pub may_write: bool,
    /// For an array that each work-item has: whether the first elements of all work-items come first, and so on.
    pub is_interleaved: bool,
}
