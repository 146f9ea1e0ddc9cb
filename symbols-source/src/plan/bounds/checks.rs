//! The kinds of check, and what the plan says of each.

use super::builtins::Touch;
use crate::layout::{Layout, Space};
use crate::syntax::{ExprId, Id, Span, Variable};

pub enum Check {
    Access(CheckedAccess),
    /// A value that is replaced if one of its subscripts is bad.
    Value {
        value: ExprId,
        subscripts: Vec<Subscript>,
        substitute: Substitute,
    },
    /// The index into an array of buffers or images. A bad one becomes the length, which chooses none of them.
    Choice(Subscript),
    /// A subscript for which nothing can stand in, as in a pointer to `private` memory. A bad index becomes 0.
    Clamp(Subscript),
    /// A call of a built-in that follows pointers.
    Call {
        call: ExprId,
        subscripts: Vec<Subscript>,
        touches: Vec<(Touch, PointerCheck)>,
    },
    /// An `asm` statement of the library's, which changes what a pointer variable leads to.
    Assembly {
        statement: ExprId,
        pointer: ExprId,
        check: PointerCheck,
    },
    /// The name of a table that a pointer is made into. This cannot fail, and only notes the table for other checks.
    Table {
        name: ExprId,
        table: Id<Variable>,
    },
}

impl Check {
    pub fn subscripts(&self) -> &[Subscript] {
        match self {
            Self::Access(CheckedAccess { subscripts, .. })
            | Self::Value { subscripts, .. }
            | Self::Call { subscripts, .. } => subscripts,
            Self::Choice(only) | Self::Clamp(only) => std::slice::from_ref(only),
            Self::Assembly { .. } | Self::Table { .. } => &[],
        }
    }
}

/// A read of an object, or the `operation` that changes it.
pub struct CheckedAccess {
    pub object: ExprId,
    /// The pointer, if the object is lanes as in `p->xy`. They have no address, so its vector is accessed.
    pub vector: Option<ExprId>,
    pub operation: Option<ExprId>,
    pub subscripts: Vec<Subscript>,
    pub pointer: Option<PointerCheck>,
    /// How much of the object counts, if only its first lanes are used.
    pub size_bytes: Option<usize>,
    /// Whether the object may be less aligned than its type asks.
    pub is_packed: bool,
}

#[derive(Clone, Copy)]
pub enum Substitute {
    Zeros,
    /// An address that every test refuses. Null would not do, since some memories start there on some devices.
    Withheld,
    /// The address of a `private` object that holds zeros and that the program has no other way to. Pointers to
    /// `private` memory are not tested, so they must lead somewhere.
    Spare(Layout),
}

#[derive(Clone, Copy)]
pub struct Subscript {
    /// The whole expression, `array[index]`.
    pub element: ExprId,
    pub index: ExprId,
    pub limit: Limit,
    /// Whether the index may equal the length, since only an address is taken.
    pub allows_end: bool,
    pub site: u32,
}

/// The length of an array.
#[derive(Clone, Copy)]
pub enum Limit {
    Fixed(usize),
    /// These tokens, which only the driver can evaluate.
    Written(Span),
    /// The length of this slot, which the host sets.
    Slot(usize),
    /// The number of rows of this ragged slot.
    Rows(usize),
    /// The length of this slot's row that the previous subscript has chosen.
    Row(usize),
}

#[derive(Clone, Copy)]
pub struct PointerCheck {
    /// An index into [`Bounds::tests`](super::Bounds::tests).
    pub test: usize,
    pub site: u32,
}

/// What a pointer must lie in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Test {
    /// The pointer's address space, which is `Generic` if it cannot be told.
    pub space: Space,
    pub allowed: Allowed,
    /// Whether the pointer may come from [`Substitute::Withheld`].
    pub may_be_withheld: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Allowed {
    Among(Vec<Memory>),
    /// All the `global` or `local` memory that the launch can reach.
    InReach,
    /// Any address, since the pointer may lead to memory whose size is not known.
    NotNull,
}

/// An allocation that a pointer can be checked against.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Memory {
    /// A buffer, by its position among a kernel's `global` and `constant` parameters.
    Buffer(usize),
    /// A `local` memory, by its position among a kernel's `local` parameters and variables.
    Local(usize),
    /// A symbol, by its slot.
    Symbol(usize),
    Table(Id<Variable>),
}
