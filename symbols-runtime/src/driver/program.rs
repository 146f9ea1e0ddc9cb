//! Programs and kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use cl3::kernel::*;

use super::call::{call, create, number, query, sizes};
use super::context::{Context, Mem};
use super::handle::{self, Handle};
use super::image::Sampler;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Program(pub(super) Arc<Handle<handle::Program>>);

pub(super) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::invalid(format!("{text:?} contains a NUL character")))
}

pub struct Kernel {
    pub(super) handle: Handle<handle::Kernel>,
    /// Intel's runtime does not let a program be reached through its kernel once it has been released.
    program: Program,
    name: String,
}

pub struct KernelLimits {
    /// The size that `reqd_work_group_size` demands.
    pub required_group: Option<[usize; 3]>,
    /// What its own `local` variables take.
    pub local_bytes: usize,
    /// The most work-items in one of its groups, which can be fewer or more than the device reports.
    pub most_group_items: usize,
    /// The limit that the driver reports for the kernel, which may be less than `most_group_items`.
    pub sure_group_items: usize,
    pub preferred_multiple: usize,
}

impl Program {
    /// A new reference, for someone else to release.
    pub fn share(&self) -> Result<*mut std::ffi::c_void> {
        self.0.share()
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let c_name = c_string(name)?;
        // SAFETY: the program is alive, the name ends with a NUL, and the call makes a kernel.
        let handle = unsafe { create!(clCreateKernel(self.0.raw(), c_name.as_ptr())) }?;
        Ok(Kernel {
            handle,
            program: self.clone(),
            name: name.to_owned(),
        })
    }
}

impl Kernel {
    /// The same kernel, with arguments of its own.
    pub fn twin(&self) -> Result<Self> {
        self.program.kernel(&self.name)
    }

    /// This must be called before any `local` argument is set, since the driver counts those in.
    pub fn limits(&self, context: &Context) -> Result<KernelLimits> {
        let device = &context.device;
        // SAFETY: the kernel and the device are alive.
        let info = |name| unsafe {
            query!(clGetKernelWorkGroupInfo(
                self.handle.raw(),
                device.raw(),
                name
            ))
        };
        let required =
            sizes(info(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?).map(|size| size.unwrap_or(0));
        let sure_group_items = number(info(CL_KERNEL_WORK_GROUP_SIZE)?);
        let reported_local_bytes = number(info(CL_KERNEL_LOCAL_MEM_SIZE)?);
        let most_group_items = if device.profile.understates_group_limit {
            device.most_group_items
        } else {
            sure_group_items
        };
        Ok(KernelLimits {
            required_group: (!required.contains(&0)).then_some(required),
            local_bytes: device.profile.local_bytes(reported_local_bytes),
            most_group_items,
            sure_group_items,
            preferred_multiple: number(info(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?).max(1),
        })
    }

    /// # Safety
    ///
    /// The parameter must be a plain value. For any other, the driver would take the bytes for an object's address.
    pub unsafe fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        // SAFETY: no other thread has the kernel, and the driver only copies the bytes, by the caller's promise.
        unsafe {
            call!(clSetKernelArg(
                self.handle.raw(),
                index as u32,
                bytes.len(),
                bytes.as_ptr().cast()
            ))
        }
    }

    /// The kernel does not retain `mem`: it must be alive when the kernel is enqueued.
    pub fn set_mem(&mut self, index: usize, mem: Option<&Mem>) -> Result<()> {
        self.set_object(index, mem)
    }

    /// The kernel does not retain `sampler`, and on some drivers nor does a launch.
    pub fn set_sampler(&mut self, index: usize, sampler: &Sampler) -> Result<()> {
        self.set_object(index, Some(sampler))
    }

    fn set_object<K: handle::Kind>(
        &mut self,
        index: usize,
        object: Option<&Handle<K>>,
    ) -> Result<()> {
        let raw = object.map_or(null_mut(), Handle::raw);
        // SAFETY: no other thread has the kernel, and the value is null or a live object, whose kind the driver checks.
        unsafe {
            call!(clSetKernelArg(
                self.handle.raw(),
                index as u32,
                size_of_val(&raw),
                (&raw const raw).cast()
            ))
        }
    }

    pub fn set_local(&mut self, index: usize, size_bytes: usize) -> Result<()> {
        // SAFETY: no other thread has the kernel, and there is no value to read.
        unsafe {
            call!(clSetKernelArg(
                self.handle.raw(),
                index as u32,
                size_bytes,
                null()
            ))
        }
    }
}
