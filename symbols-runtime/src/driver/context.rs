//! Contexts and memory objects.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{null, null_mut};

use cl3::memory::{
    CL_BUFFER_CREATE_TYPE_REGION, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, cl_buffer_region,
};
use parking_lot::Mutex;

use super::call::{create, take_turns};
use super::device::Device;
use super::environment;
use super::handle::{self, Handle};
use crate::{Error, Result};

pub type Mem = Handle<handle::Mem>;

impl Mem {
    /// A sub-buffer.
    pub fn part(&self, bytes: Range<usize>) -> Result<Self> {
        let region = cl_buffer_region {
            origin: bytes.start,
            size: bytes.len(),
        };
        // SAFETY: the buffer is alive, the region is read only during the call, and the call makes a memory object.
        let part = unsafe {
            create!(clCreateSubBuffer(
                self.raw(),
                0,
                CL_BUFFER_CREATE_TYPE_REGION,
                (&raw const region).cast()
            ))
        };
        part.map_err(|error: Error| {
            error.context(format_args!(
                "the driver makes no sub-buffer of the bytes {bytes:?}"
            ))
        })
    }
}

/// Does what a driver needs of the whole process before it is used.
fn prepare_for(device: &Device) {
    if device.profile.reloads_after_barriers {
        environment::forbid_reloads();
    }
    if device.profile.is_single_threaded {
        take_turns();
    }
}

/// A context, and the one device of it that is used.
pub struct Context {
    pub(super) handle: Handle<handle::Context>,
    pub device: Device,
    /// The host addresses of each [`Mapping`](super::Mapping) that is alive.
    pub(super) pinned: Mutex<Vec<Range<usize>>>,
}

impl Context {
    pub fn new(device: Device) -> Result<Self> {
        prepare_for(&device);
        let id = device.raw();
        // SAFETY: the list is one device that the driver gave, and the call makes a context.
        let handle =
            unsafe { create!(clCreateContext(null(), 1, &raw const id, None, null_mut())) }?;
        Ok(Self::of(handle, device))
    }

    /// Takes a reference of its own to an application's context.
    ///
    /// # Safety
    ///
    /// `context` must be a live context, and `device` one of its devices.
    pub unsafe fn retain(context: *mut c_void, device: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise. The context keeps its devices alive.
        unsafe { Ok(Self::of(Handle::retain(context)?, Device::query(device)?)) }
    }

    pub(super) fn of(handle: Handle<handle::Context>, device: Device) -> Self {
        prepare_for(&device);
        Self {
            handle,
            device,
            pinned: Mutex::default(),
        }
    }

    /// Another handle to the driver's context, with which its device is treated as `device`.
    pub fn alias(&self, device: Device) -> Result<Self> {
        Ok(Self::of(self.handle.try_clone()?, device))
    }

    /// A buffer that holds garbage. OpenCL has no empty buffers, so it has at least one byte.
    pub fn buffer(&self, size_bytes: usize) -> Result<Mem> {
        self.check_size(size_bytes)?;
        // SAFETY: the context is alive, there is no host memory, and the call makes a memory object.
        unsafe {
            create!(clCreateBuffer(
                self.handle.raw(),
                CL_MEM_READ_WRITE,
                size_bytes.max(1),
                null_mut()
            ))
        }
    }

    pub fn buffer_with(&self, contents: &[u8]) -> Result<Mem> {
        if contents.is_empty() {
            return self.buffer(0);
        }
        self.check_size(contents.len())?;
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        let start = contents.as_ptr().cast_mut().cast();
        // SAFETY: as above, but with these flags the driver reads `contents`, and only during the call.
        unsafe {
            create!(clCreateBuffer(
                self.handle.raw(),
                flags,
                contents.len(),
                start
            ))
        }
    }

    pub(super) fn check_size(&self, size_bytes: usize) -> Result<()> {
        let most = self.device.most_allocation_bytes;
        if size_bytes > most {
            return Err(Error::limit(format!(
                "{size_bytes} bytes are more than the {most} that the device allows in one allocation"
            )));
        }
        Ok(())
    }
}
