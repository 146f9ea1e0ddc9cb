//! The values that a kernel could have compiled in, and where a launch finds them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::layout::Scalar;

/// Why a compiler gains from knowing a value. A later one gains more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Decision {
    Branch,
    Shift,
    Stride,
    Divisor,
    Loop,
}

impl Decision {
    /// A clause to follow "because".
    pub fn text(self) -> &'static str {
        [
            "it decides a branch",
            "it decides a shift",
            "it decides a stride",
            "it decides a divisor",
            "it decides a loop's length",
        ][self as usize]
    }
}

/// Where a launch finds a part's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartOf {
    /// A symbol's slot.
    Slot(usize),
    /// The user's argument at this position.
    Argument(usize),
    /// The size of a group, as a `ulong` for each of the three axes.
    GroupSize,
}

impl PartOf {
    /// The size of each axis in [`GroupSize`](Self::GroupSize).
    pub const AXIS_BYTES: usize = 8;
}

/// A value, or a member or element of one, that a kernel could have compiled in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Freezable {
    /// Its number in the template.
    pub part: usize,
    /// The value that it is a part of.
    pub of: PartOf,
    /// Its bytes in that value.
    pub bytes: Range<usize>,
    /// How kernels spell it.
    pub name: String,
    /// Why the library picks it. `None` if the program has asked for it.
    pub decision: Option<Decision>,
    /// Whether it is in a slot that the kernel uses only through parts that can be frozen too.
    pub covers_slot: bool,
}

/// How a part's value is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Shape {
    /// Literals, one for each lane.
    Numbers(Scalar, usize),
    /// An array of bytes in `constant` memory, from which compilers fold loads.
    Table,
}
