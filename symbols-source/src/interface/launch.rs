//! What the runtime needs to know to launch a kernel.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::interface::catalog::Slot;
use crate::interface::fault::Legend;
use crate::interface::freezable::Freezable;
use crate::interface::interning::{self, FixedStr};
use crate::interface::pointer::REGIONS;
use crate::layout::{ImageAccess, Qualified};
use crate::text::names::as_written;

/// The most threads that CUDA allows a block.
pub const CUDA_BLOCK_THREADS: usize = 1024;

/// The threads in one of CUDA's warps.
pub const WARP_LANES: usize = 32;

/// The axes that a block can have.
#[cfg(feature = "cuda")]
pub const ALL_AXES: usize = 3;

/// What a CUDA kernel asks of its launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchBounds {
    /// The most threads in a block, from `__launch_bounds__`.
    pub most_threads: Option<usize>,
    /// The fewest blocks that a multiprocessor should hold at once, from its second operand.
    pub least_blocks: Option<usize>,
    /// The most registers of a thread, from `__maxnreg__` or `--maxrregcount`.
    pub most_registers: Option<usize>,
    /// How many axes the kernel's text tells warps apart by, if it relies on that. `threadIdx.x / 32` does so by one.
    pub ranked_axes: Option<usize>,
}

/// A kernel's signature and its use of symbols. Its arguments are the pointer to the symbol struct, then
/// `parameters`, then `hidden`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KernelPlan {
    /// The kernel's name.
    pub name: String,
    /// Its name in the text for the driver, which differs only if `name` is very long.
    pub driver_name: String,
    /// The size of a work-item's `private` arrays and structs, once every call is inlined.
    pub private_bytes: usize,
    /// Whether it is written in CUDA.
    pub is_cuda: bool,
    /// Its launch bounds. Only a CUDA kernel has any.
    pub bounds: LaunchBounds,
    /// Its parameters, as the user wrote them.
    pub parameters: Vec<Parameter>,
    /// The trailing hidden parameters.
    pub hidden: Vec<Hidden>,
    /// The slots that it or its helpers use, in order. One that is taken both by value and by pointer is here twice.
    pub uses: Vec<SlotUse>,
    /// What it does with stored pointers, if it has [`Hidden::Regions`].
    pub pointers: Option<PointerUse>,
    /// What the numbers in its record of faults stand for, if it has [`Hidden::Fault`].
    pub fault_legend: Option<Arc<Legend>>,
    /// The values that it has compiled in.
    pub frozen: Vec<Freezable>,
    /// The further values that [`Options::FREEZE`](crate::Options::FREEZE) would compile in.
    pub worth_freezing: Vec<Freezable>,
    /// The slots that the program asked to freeze and that are not, or not at every use, each with why.
    pub unfrozen: Vec<(usize, String)>,
}

impl KernelPlan {
    /// Its bounds, if it is written in CUDA.
    pub fn block_bounds(&self) -> Option<LaunchBounds> {
        self.is_cuda.then_some(self.bounds)
    }

    /// Whether it takes an image that it both reads and writes, which needs OpenCL C 2.0 or later.
    pub fn has_read_write_image(&self) -> bool {
        let is_symbol =
            |hidden: &Hidden| matches!(hidden, Hidden::Image(_, ImageAccess::ReadWrite));
        let is_parameter =
            |parameter: &Parameter| parameter.ty.access == Some(ImageAccess::ReadWrite);
        self.hidden.iter().any(is_symbol) || self.parameters.iter().any(is_parameter)
    }
}

/// What a kernel that loads or stores pointers may do with them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PointerUse {
    /// Whether it may write through one.
    pub may_write: bool,
    /// The slots that it may leave a pointer to.
    pub stored_slots: Vec<usize>,
    /// The parameters whose buffers it may leave a pointer to, by position.
    pub stored_parameters: Vec<usize>,
}

/// One of the user's parameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Its declaration.
    pub text: String,
    /// Its type, with typedefs resolved. [`Stored`](crate::stored::Stored) keeps it apart from the rest.
    #[serde(skip)]
    pub ty: Qualified,
    /// Whether it points to the device's constant memory, whose size is limited.
    pub is_constant_memory: bool,
    /// The name of the struct that it holds or points to, if that is one that Rust could declare.
    pub struct_name: Option<String>,
    /// Whether the pointers that the kernel finds in it are taken to be in the stored form.
    pub takes_pointers: bool,
    /// What follows `read_image` or `write_image` in the calls that take it. An image must suit one, if there are any.
    #[serde(deserialize_with = "interning::many")]
    pub image_suffixes: Vec<FixedStr>,
    /// For a CUDA surface, OpenCL's numbers for the only channel order and type that suit it.
    pub surface_format: Option<[u32; 2]>,
}

/// A parameter that the translation adds. The number in a variant is that of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Hidden {
    /// The pointer to the symbol struct.
    Struct,
    /// The pointer to the small symbols that the source declares.
    Variables,
    /// The pointer to each region, and then a vector of `ulong`s with each one's extent.
    Regions,
    /// The pointer to a slot's own or bound buffer.
    Pointer(usize),
    /// The number of elements or rows, as a `ulong`.
    Length(usize),
    /// An image.
    Image(usize, ImageAccess),
    /// A sampler.
    Sampler(usize),
    /// A copy of a small `constant` symbol.
    Value(usize),
    /// The pointer to a buffer with a copy of a small `constant` table.
    Table(usize),
    /// The pointer to the launch's [record of faults](crate::interface::fault).
    Fault,
    /// A helper's pointer to the flag that says that its work-item has stopped. No kernel takes it.
    Stopped,
    /// A helper's pointer to the flag that says that some work-item of its group has stopped.
    GroupStopped,
    /// A helper's pointer to its work-item's `_Thread_local` variables.
    ThreadLocals,
    /// The pointer to the launch's [table of extents](crate::interface::extents).
    Extents,
    /// A helper's pointer to the starts and sizes that its work-item checks pointers against.
    Bounds,
    /// The site of the user's call, which a function of the library's reports its failed checks at.
    Caller,
}

impl Hidden {
    /// Whether it points to a variable that the kernel declares, so that only helpers take it.
    pub(crate) fn is_kernels_own(self) -> bool {
        matches!(
            self,
            Self::Stopped | Self::GroupStopped | Self::ThreadLocals | Self::Bounds
        )
    }

    /// How many of a kernel's arguments it is.
    pub fn argument_count(self) -> usize {
        if self == Self::Regions {
            REGIONS + 1
        } else {
            1
        }
    }

    /// The slot that it is for, if it is for one.
    pub fn slot(self) -> Option<usize> {
        match self {
            Self::Struct | Self::Variables | Self::Regions => None,
            Self::Fault | Self::Stopped | Self::GroupStopped | Self::ThreadLocals => None,
            Self::Extents | Self::Bounds | Self::Caller => None,
            Self::Pointer(slot)
            | Self::Length(slot)
            | Self::Image(slot, _)
            | Self::Sampler(slot)
            | Self::Value(slot)
            | Self::Table(slot) => Some(slot),
        }
    }
}

/// How a kernel uses one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlotUse {
    /// The slot's number.
    pub slot: usize,
    /// Why it is passed as it is.
    pub reason: Reason,
    /// Whether it is assigned to.
    pub is_written: bool,
    /// Whether a pointer to it is made.
    pub escapes: bool,
    /// Whether an index may differ between work-items.
    pub is_divergent: bool,
    /// False only if the kernel is certain to leave it unchanged.
    pub may_write: bool,
    /// For an array that each work-item has: whether the first elements of all work-items come first, and so on.
    pub is_interleaved: bool,
}

/// How a symbol reaches a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Passing {
    /// A copy is among the kernel's arguments.
    Value,
    /// The kernel reads it in global memory.
    Pointer,
    /// Its current value is compiled in. A launch builds the kernel again for a value that it has not had lately.
    Frozen,
}

macro_rules! reasons {
    ($($name:ident $passing:ident $text:literal,)*) => {
        /// Why a symbol is passed as it is. A later reason overrides an earlier one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Reason {
            $(#[doc = $text] $name,)*
        }

        impl Reason {
            /// How a symbol is passed for this reason.
            pub fn passing(self) -> Passing {
                [$(Passing::$passing),*][self as usize]
            }

            /// A clause to follow "because".
            pub fn text(self) -> &'static str {
                [$($text),*][self as usize]
            }
        }
    };
}

reasons! {
    Uniform Value "it is constant, and all work-items read the same place in it",
    AskedForValue Value "the build asked for that",
    OwnCopy Pointer "an index into it may differ between work-items, so it is read from a buffer of its own",
    NoRoom Pointer "the kernel's arguments have no room for it",
    NotInlined Pointer "a function that may not be inlined reads it",
    TooDeep Pointer "a function reads it that is too many calls away from the kernel",
    NoGain Pointer "an array or struct of its size is no faster by value on this device",
    Divergent Pointer "an index into it may differ between work-items",
    AskedForPointer Pointer "the build asked for that",
    Aliased Pointer "a kernel may write through a stored pointer, which could lead to it",
    Type Pointer "its type cannot be a kernel argument",
    Escapes Pointer "a pointer to it is made",
    Mutable Pointer "it is not `constant`",
    Disabled Pointer "optimisations are off",
    OwnArgument Pointer "it is stored apart, and is an argument of its own",
}

/// A slot that the source declares. A program numbers its own after the catalog's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProgramSlot {
    /// Its name, type and storage.
    pub slot: Slot,
    /// Its initial bytes, but for any zeros at the end.
    #[serde(with = "serde_bytes")]
    pub initial: Vec<u8>,
    /// The initial bytes that only the device can work out.
    pub patches: Vec<Patch>,
    /// The pointers among its initial bytes.
    pub relocations: Vec<Relocation>,
    /// Whether it is a symbol, and not the buffer of lifted tables.
    pub is_visible: bool,
}

impl ProgramSlot {
    /// A slot that the host binds an object to, and that therefore has no initial value.
    pub(crate) fn bound(slot: Slot) -> Self {
        Self {
            slot: Slot {
                name: as_written(&slot.name),
                ..slot
            },
            initial: Vec::new(),
            patches: Vec::new(),
            relocations: Vec::new(),
            is_visible: true,
        }
    }
}

/// Part of an initial value, to be taken from the output of [`Translation::initializer`](crate::Translation).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patch {
    /// Where the bytes are in that kernel's output.
    pub from: Range<usize>,
    /// Where they go in the slot.
    pub to_bytes: usize,
}

/// Eight bytes of an initial value, to which the stored address of a slot is to be added.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Relocation {
    /// Where they are in the slot that has them.
    pub at_bytes: usize,
    /// The slot that they point into.
    pub target: usize,
}
