//! What the runtime needs to know to launch a kernel.

use std::ops::Range;

use crate::catalog::Slot;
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
    /// Whether it points to the device's constant memory, whose size is limited.
    pub is_constant_memory: bool,
}

/// A parameter that the rewriter adds. Numbers are slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hidden {
    /// The pointer to the symbol struct.
    Struct,
    /// The pointer to the small symbols that the source declares.
    Variables,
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
            Self::Struct | Self::Variables => None,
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

/// A slot that the source declares. A program numbers its own after the catalog's.
#[derive(Clone, Debug)]
pub struct ProgramSlot {
    /// What it is.
    pub slot: Slot,
    /// Its initial bytes, but for any zeros at the end.
    pub initial: Vec<u8>,
    /// The initial bytes that only the device can work out.
    pub patches: Vec<Patch>,
    /// Whether it is a symbol, and not the buffer of lifted tables.
    pub is_visible: bool,
}

/// Part of an initial value, to be taken from the output of [`Translation::initializer`](crate::Translation).
#[derive(Clone, Debug)]
pub struct Patch {
    /// In the kernel's output.
    pub from: Range<usize>,
    /// In the slot.
    pub to_bytes: usize,
}

/// After the prefix of hidden names.
pub(crate) const INITIALIZER_KERNEL: &str = "initialize";

/// What a build is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Reading the source and expanding its macros.
    Preprocessing,
    /// Resolving names.
    Parsing,
    /// Evaluating large tables.
    Tables,
    /// Waiting for the driver's compiler.
    Compiling,
    /// Finished.
    Done,
}
