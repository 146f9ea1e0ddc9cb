//! Makes, reads and writes the store's buffers. The queue is always the store's own.

use std::ptr::{null, null_mut};

use opencl_sys::*;

use crate::driver::{Id, Kind, Owned, Raw, call, create};
use crate::error::Result;

/// Makes an uninitialised buffer in a live context. It has at least one byte, since OpenCL has no empty buffers.
pub unsafe fn allocate(context: Id, size_bytes: usize) -> Result<Owned> {
    // SAFETY: the context is alive, there is no host memory, and the call makes a buffer.
    unsafe {
        let buffer = create!(clCreateBuffer(
            context.raw(),
            CL_MEM_READ_WRITE,
            size_bytes.max(1),
            null_mut()
        ))?;
        Ok(Owned::adopt(Kind::Memory, buffer))
    }
}

pub fn read(queue: Raw, buffer: Id, offset_bytes: usize, to: &mut [u8]) -> Result {
    let size_bytes = to.len();
    let start = to.as_mut_ptr().cast();
    // SAFETY: the store's queue and buffers are alive, and the call returns only when it is done with the bytes.
    unsafe {
        call!(clEnqueueReadBuffer(
            queue,
            buffer.raw(),
            CL_TRUE,
            offset_bytes,
            size_bytes,
            start,
            0,
            null(),
            null_mut()
        ))
    }
}

/// Returns once every queue can see the bytes. A write that blocks may return as soon as the driver has copied them.
pub fn write(queue: Raw, buffer: Id, offset_bytes: usize, from: &[u8]) -> Result {
    if from.is_empty() {
        return Ok(());
    }
    let size_bytes = from.len();
    let start = from.as_ptr().cast();
    // SAFETY: as for a read.
    unsafe {
        call!(clEnqueueWriteBuffer(
            queue,
            buffer.raw(),
            CL_TRUE,
            offset_bytes,
            size_bytes,
            start,
            0,
            null(),
            null_mut()
        ))?;
        call!(clFinish(queue))
    }
}

/// Gives a buffer of `size_bytes` these first bytes, and zeros after them.
pub fn fill(queue: Raw, buffer: Id, size_bytes: usize, leading: &[u8]) -> Result {
    let rest_bytes = size_bytes - leading.len();
    if rest_bytes > 0 {
        let zero = [0_u8].as_ptr().cast();
        // SAFETY: the store's queue and buffers are alive, and the pattern is a constant.
        unsafe {
            call!(clEnqueueFillBuffer(
                queue,
                buffer.raw(),
                zero,
                1,
                leading.len(),
                rest_bytes,
                0,
                null(),
                null_mut()
            ))
        }?;
    }
    write(queue, buffer, 0, leading)
}
