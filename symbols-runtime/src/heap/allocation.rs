//! The bytes of a buffer or a symbol, wherever they are at present.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::pointer::Stored;

use crate::Result;
use crate::driver::Context;
use crate::queue::Memory;

/// An allocation moves only under the storage's lock, so a call that holds that lock can rely on where it is.
pub struct Allocation {
    pub size_bytes: usize,
    pub(super) home: Mutex<Home>,
}

/// Where an allocation is.
pub(super) struct Home {
    pub memory: Arc<Memory>,
    pub start_bytes: usize,
    /// The stored address of its first byte, once that has been taken.
    pub address: Option<Stored>,
    /// Whether it has been given a place among others in a region. It may not have moved there yet.
    pub shares_region: bool,
    /// Whether the program has the driver's object, so that it cannot move.
    pub is_pinned: bool,
}

impl Allocation {
    pub fn new(memory: Arc<Memory>) -> Arc<Self> {
        let size_bytes = memory.size_bytes;
        let home = Home {
            memory,
            start_bytes: 0,
            address: None,
            shares_region: false,
            is_pinned: false,
        };
        Arc::new(Self {
            size_bytes,
            home: Mutex::new(home),
        })
    }

    /// A new allocation, which holds garbage.
    pub fn allocate(context: &Arc<Context>, size_bytes: usize) -> Result<Arc<Self>> {
        Memory::allocate(context, size_bytes).map(Self::new)
    }

    /// Gives `step` the memory that holds it, and where it starts there.
    #[inline]
    pub fn with<T>(&self, step: impl FnOnce(&Arc<Memory>, usize) -> T) -> T {
        let home = self.home.lock();
        step(&home.memory, home.start_bytes)
    }

    /// Where some of its bytes are.
    pub fn locate(&self, bytes: Range<usize>) -> (Arc<Memory>, Range<usize>) {
        self.with(|memory, start_bytes| {
            (
                memory.clone(),
                start_bytes + bytes.start..start_bytes + bytes.end,
            )
        })
    }

    /// What memory holds for a pointer to its first byte, if that has been taken.
    pub fn address(&self) -> Option<u64> {
        self.home.lock().address.map(Stored::bits)
    }

    /// Keeps the allocation from ever moving. Returns false if it already has a place in a shared region.
    pub fn pin(&self) -> bool {
        let mut home = self.home.lock();
        if !home.shares_region {
            home.is_pinned = true;
        }
        home.is_pinned
    }
}

/// Some bytes of an allocation.
#[derive(Clone)]
pub struct View {
    pub allocation: Arc<Allocation>,
    pub bytes: Range<usize>,
}

impl View {
    pub fn whole(allocation: Arc<Allocation>) -> Self {
        Self {
            bytes: 0..allocation.size_bytes,
            allocation,
        }
    }

    /// Where some of its bytes are.
    pub fn locate(&self, bytes: Range<usize>) -> (Arc<Memory>, Range<usize>) {
        self.allocation
            .locate(self.bytes.start + bytes.start..self.bytes.start + bytes.end)
    }

    /// A view of some of its bytes.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        Self {
            allocation: self.allocation.clone(),
            bytes: self.bytes.start + bytes.start..self.bytes.start + bytes.end,
        }
    }

    pub fn check_context(&self, context: &Arc<Context>) -> Result<()> {
        self.allocation
            .with(|memory, _| memory.check_context(context))
    }
}
