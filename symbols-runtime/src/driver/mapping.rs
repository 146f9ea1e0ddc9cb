//! Page-locked host memory, which OpenCL gives as a buffer that is mapped.

use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;

use cl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use cl3::types::CL_BLOCKING;

use super::call::{call, check, create, enter};
use super::context::{Context, Mem};
use super::handle::Handle;
use super::queue::Queue;
use crate::{Error, Result};

/// Bytes that hold garbage at first. No command uses the buffer itself.
pub struct Mapping {
    bytes: NonNull<[u8]>,
    mem: Mem,
    queue: Queue,
    context: Arc<Context>,
}

// SAFETY: it owns the bytes, as a `Box` would, and gives out only their address.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// `size_bytes` must not be zero.
    pub fn new(context: &Arc<Context>, size_bytes: usize) -> Result<Self> {
        context.check_size(size_bytes)?;
        let queue = Queue::new(context, false)?;
        let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
        // SAFETY: the context is alive, there is no host memory, and the call makes a memory object.
        let mem: Mem = unsafe {
            create!(clCreateBuffer(
                context.handle.raw(),
                flags,
                size_bytes,
                null_mut()
            ))
        }?;
        let mut status = 0;
        // SAFETY: the queue and the buffer are alive, the range is the buffer's, and the call blocks and makes no event.
        let start = unsafe {
            enter!(clEnqueueMapBuffer(
                queue.handle.raw(),
                mem.raw(),
                CL_BLOCKING,
                CL_MAP_READ | CL_MAP_WRITE,
                0,
                size_bytes,
                0,
                null(),
                null_mut(),
                &raw mut status
            ))?
        };
        check("clEnqueueMapBuffer", start.map(|_| status))?;
        let start = start
            .and_then(NonNull::new)
            .ok_or_else(|| Error::limit("the driver has no host memory to map"))?;
        let address = start.addr().get();
        context.pinned.lock().push(address..address + size_bytes);
        Ok(Self {
            bytes: NonNull::slice_from_raw_parts(start.cast(), size_bytes),
            mem,
            queue,
            context: context.clone(),
        })
    }

    pub fn bytes(&self) -> *mut [u8] {
        self.bytes.as_ptr()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.context
            .pinned
            .lock()
            .retain(|addresses| addresses.start != self.bytes.addr().get());
        let start = self.bytes.as_ptr().cast();
        // SAFETY: the queue and the buffer are alive, and `start` is what mapping it gave. Nothing uses the bytes any more.
        let unmapped = unsafe {
            call!(clEnqueueUnmapMemObject(
                self.queue.handle.raw(),
                self.mem.raw(),
                start,
                0,
                null(),
                null_mut()
            ))
        };
        if let Err(error) = unmapped.and_then(|()| self.queue.flush()) {
            log::warn!("pinned memory may be leaked: {error}");
        }
    }
}

impl Context {
    /// Whether the bytes start in one of its mappings.
    pub fn is_pinned(&self, bytes: *const [u8]) -> bool {
        self.pinned
            .lock()
            .iter()
            .any(|addresses| addresses.contains(&bytes.addr()))
    }
}
