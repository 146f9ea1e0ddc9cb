//! Device memory as the rest of the crate shares it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use symbols_source::layout::Dimensions;

use crate::driver::{Block, Context, Format, Mem, Sampler};
use crate::{Error, Result};

/// A number that no other object of the process has had. The driver reuses addresses, so they will not do.
pub fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Which stream a command was made on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StreamId(pub(super) u64);

/// Which memory object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemoryId(u64);

/// What a command does to some bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// It may read them and may change them.
    Update,
    /// It sets them all, and reads none.
    Overwrite,
}

/// Bytes that a command uses.
#[derive(Clone)]
pub struct Touch {
    pub memory: MemoryId,
    pub bytes: Range<usize>,
    pub access: Access,
}

impl Touch {
    pub fn is_write(&self) -> bool {
        self.access != Access::Read
    }
}

/// A buffer or an image.
pub struct Memory {
    pub id: MemoryId,
    pub mem: Mem,
    pub size_bytes: usize,
    context: Arc<Context>,
}

impl Memory {
    pub fn new(context: &Arc<Context>, mem: Mem, size_bytes: usize) -> Arc<Self> {
        Arc::new(Self {
            id: MemoryId(unique_id()),
            mem,
            size_bytes,
            context: context.clone(),
        })
    }

    /// A buffer that holds garbage.
    pub fn allocate(context: &Arc<Context>, size_bytes: usize) -> Result<Arc<Self>> {
        Ok(Self::new(context, context.buffer(size_bytes)?, size_bytes))
    }

    pub(super) fn touch(&self, bytes: Range<usize>, access: Access) -> Touch {
        Touch {
            memory: self.id,
            bytes,
            access,
        }
    }

    pub fn check_context(&self, context: &Arc<Context>) -> Result<()> {
        check_context(&self.context, context)
    }
}

/// An image. A clone is the same one.
#[derive(Clone)]
pub struct ImageObject {
    pub memory: Arc<Memory>,
    pub dimensions: Dimensions,
    /// The size in pixels along each axis. Axes that the image does not have are 1.
    pub size: [usize; 3],
    /// The format that the driver's image has.
    pub format: Format,
}

impl ImageObject {
    /// `size` has a number for each of its axes.
    pub fn new(
        context: &Arc<Context>,
        mem: Mem,
        dimensions: Dimensions,
        size: &[usize],
        format: Format,
    ) -> Self {
        let size_bytes = size.iter().product::<usize>() * format.size_bytes();
        let memory = Memory::new(context, mem, size_bytes);
        Self {
            memory,
            dimensions,
            size: std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1)),
            format,
        }
    }

    /// An image that holds garbage.
    pub fn allocate(
        context: &Arc<Context>,
        dimensions: Dimensions,
        size: &[usize],
        format: Format,
    ) -> Result<Self> {
        let mem = context.image(dimensions, size, format)?;
        Ok(Self::new(context, mem, dimensions, size, format))
    }

    pub fn whole(&self) -> Block {
        Block {
            origin: [0; 3],
            size: self.size,
        }
    }

    pub fn size_bytes(&self, block: Block) -> usize {
        block.size.iter().product::<usize>() * self.format.size_bytes()
    }

    pub(super) fn reading(&self) -> Touch {
        self.memory.touch(0..self.memory.size_bytes, Access::Read)
    }

    pub(super) fn writing(&self, block: Block) -> Touch {
        // A block is no range of bytes, so a write to a part counts as a change of the whole.
        let access = if block == self.whole() {
            Access::Overwrite
        } else {
            Access::Update
        };
        Touch {
            access,
            ..self.reading()
        }
    }
}

/// A sampler, and the context that it belongs to.
pub struct SamplerObject {
    pub handle: Sampler,
    pub context: Arc<Context>,
}

/// Checks that an object of the context `own` can be used in `context`.
#[inline]
pub fn check_context(own: &Arc<Context>, context: &Arc<Context>) -> Result<()> {
    if Arc::ptr_eq(own, context) {
        return Ok(());
    }
    Err(Error::invalid(
        "the object belongs to another runtime's context; make one in this runtime, and copy through the host",
    ))
}
