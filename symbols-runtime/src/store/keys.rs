//! The names of instances, stores and slots.

use crate::queue::unique_id;

/// Which instance of a runtime.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstanceId(u64);

impl InstanceId {
    /// The instance that a runtime starts with, and has until its end.
    pub const FIRST: Self = Self(0);

    /// An id that no instance has had.
    pub fn unique() -> Self {
        Self(1 + unique_id())
    }
}

/// Where a slot's value is kept, in whichever instance a call is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address {
    /// The id of the program that declares the slot. `None` for Rust's slots.
    pub program: Option<u64>,
    pub index: usize,
    /// Whether all instances share the first one's value. That is only for lifted tables that point to nothing else.
    pub is_common: bool,
}

impl Address {
    #[inline]
    pub fn in_rust(index: usize) -> Self {
        Self {
            program: None,
            index,
            is_common: false,
        }
    }
}

/// Which store.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StoreKey {
    pub instance: InstanceId,
    pub program: Option<u64>,
}

impl StoreKey {
    /// Rust's symbols in the first instance. Their struct of small values is the first region of the heap.
    pub const FIRST: Self = Self {
        instance: InstanceId::FIRST,
        program: None,
    };
}
