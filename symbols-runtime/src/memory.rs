//! Device memory as the rest of the crate shares it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use crate::driver::{Context, Mem};
use crate::stream::Hazards;
use crate::{Error, Result};

/// A number that no other object of the process has had. The driver reuses addresses, so they will not do.
pub fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A buffer or an image.
pub struct Memory {
    pub id: u64,
    pub mem: Mem,
    pub size_bytes: usize,
    pub hazards: Mutex<Hazards>,
    context: Arc<Context>,
}

impl Memory {
    pub fn new(context: &Arc<Context>, mem: Mem, size_bytes: usize) -> Arc<Self> {
        Arc::new(Self { id: unique_id(), mem, size_bytes, hazards: Mutex::default(), context: context.clone() })
    }

    /// A buffer that holds garbage.
    pub fn allocate(context: &Arc<Context>, size_bytes: usize) -> Result<Arc<Self>> {
        Ok(Self::new(context, context.buffer(size_bytes)?, size_bytes))
    }

    pub fn with_contents(context: &Arc<Context>, contents: &[u8]) -> Result<Arc<Self>> {
        Ok(Self::new(context, context.buffer_with(contents)?, contents.len()))
    }

    pub fn check_context(&self, context: &Arc<Context>) -> Result<()> {
        check_context(&self.context, context)
    }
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
