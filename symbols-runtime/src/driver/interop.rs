//! Conversions between our handles and opencl3's. Each side has a reference of its own.

use std::sync::Arc;

use cl3::command_queue::{
    CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROPERTIES,
};
use cl3::event::{CL_EVENT_COMMAND_QUEUE, CL_EVENT_CONTEXT};
use cl3::memory::*;
use cl3::sampler::CL_SAMPLER_CONTEXT;
use symbols_source::layout::Dimensions;

use super::call::{call, number, query};
use super::context::{Context, Mem};
use super::device::Device;
use super::event::Event;
use super::handle::Handle;
use super::image::{Format, Sampler, image_type};
use super::program::Kernel;
use super::progress::Progress;
use super::queue::Queue;
use crate::{Error, Result};

/// # Safety
///
/// Every function that adopts an object needs the wrapper to hold a valid handle, which opencl3 does not ensure.
impl Context {
    pub unsafe fn adopt(
        context: &opencl3::context::Context,
        queue: &opencl3::command_queue::CommandQueue,
    ) -> Result<(Self, Queue)> {
        // SAFETY: the caller's promise.
        let context = unsafe { Handle::retain(context.get()) }?;
        // SAFETY: the caller's promise.
        let queue = unsafe { Handle::retain(queue.get()) }?;
        // SAFETY: the queue is alive.
        let info = |name| unsafe { query!(clGetCommandQueueInfo(queue.raw(), name)) }.map(number);
        if info(CL_QUEUE_CONTEXT)? != context.raw() as usize {
            return Err(Error::invalid("the queue belongs to another context"));
        }
        // SAFETY: the context keeps its devices alive.
        let device = unsafe { Device::query(info(CL_QUEUE_DEVICE)? as _) }?;
        let is_out_of_order =
            info(CL_QUEUE_PROPERTIES)? as u64 & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0;
        let queue = Queue::of(queue, is_out_of_order, device.profile);
        Ok((Self::of(context, device), queue))
    }

    fn check_owner(&self, owner: usize) -> Result<()> {
        if owner == self.handle.raw() as usize {
            Ok(())
        } else {
            Err(Error::invalid("the object belongs to another context"))
        }
    }

    /// Returns the object and its size in bytes.
    unsafe fn adopt_mem(
        &self,
        raw: cl_mem,
        wanted: cl_mem_object_type,
        what: &str,
    ) -> Result<(Mem, usize)> {
        // SAFETY: the caller's promise.
        let mem = unsafe { Mem::retain(raw) }?;
        // SAFETY: the object is alive.
        let info = |name| unsafe { query!(clGetMemObjectInfo(raw, name)) }.map(number);
        self.check_owner(info(CL_MEM_CONTEXT)?)?;
        if info(CL_MEM_TYPE)? != wanted as usize {
            return Err(Error::invalid(format!("the object is not {what}")));
        }
        Ok((mem, info(CL_MEM_SIZE)?))
    }

    pub unsafe fn adopt_buffer(
        &self,
        buffer: &impl opencl3::memory::ClMem,
    ) -> Result<(Mem, usize)> {
        // SAFETY: the caller's promise.
        unsafe { self.adopt_mem(buffer.get(), CL_MEM_OBJECT_BUFFER, "a buffer") }
    }

    /// Returns the image, its size in pixels and its own format.
    pub unsafe fn adopt_image(
        &self,
        image: &impl opencl3::memory::ClMem,
        dimensions: Dimensions,
        format: Format,
    ) -> Result<(Mem, [usize; 3], Format)> {
        let what = format!("a {}D image", dimensions.axes());
        // SAFETY: the caller's promise.
        let (mem, _) = unsafe { self.adopt_mem(image.get(), image_type(dimensions), &what) }?;
        // SAFETY: the object is alive, and an image.
        let info = |name| unsafe { query!(clGetImageInfo(mem.raw(), name)) };
        let given: Vec<u32> = bytemuck::pod_collect_to_vec::<u8, _>(&info(CL_IMAGE_FORMAT)?);
        let own = match given[..] {
            [order, channel] if channel == format.channel => format.in_order(order),
            _ => None,
        };
        let Some(own) = own else {
            let wanted = [format.order, format.channel];
            return Err(Error::invalid(format!(
                "the image's channel order and type are {given:x?}, but the pixel type's are {wanted:x?}"
            )));
        };
        let size = [
            info(CL_IMAGE_WIDTH)?,
            info(CL_IMAGE_HEIGHT)?,
            info(CL_IMAGE_DEPTH)?,
        ]
        .map(number);
        Ok((mem, size, own))
    }

    pub unsafe fn adopt_sampler(&self, sampler: &opencl3::memory::Sampler) -> Result<Sampler> {
        // SAFETY: the caller's promise.
        let sampler = unsafe { Sampler::retain(sampler.get()) }?;
        // SAFETY: the sampler is alive.
        let owner = unsafe { query!(clGetSamplerInfo(sampler.raw(), CL_SAMPLER_CONTEXT)) }?;
        self.check_owner(number(owner))?;
        Ok(sampler)
    }

    /// Returns the event, and whether it is a user event.
    pub unsafe fn adopt_event(&self, event: &opencl3::event::Event) -> Result<(Event, bool)> {
        // SAFETY: the caller's promise.
        let handle = unsafe { Handle::retain(event.get()) }?;
        let profile = self.device.profile;
        let mut event = Event {
            handle,
            profile,
            milestone: None,
        };
        let raw = event.handle.raw();
        // SAFETY: the event is alive.
        let info = |name| unsafe { query!(clGetEventInfo(raw, name)) }.map(number);
        self.check_owner(info(CL_EVENT_CONTEXT)?)?;
        let queue = info(CL_EVENT_COMMAND_QUEUE)? as cl3::types::cl_command_queue;
        let is_user_event = queue.is_null();
        if !is_user_event {
            if profile.queries_wait {
                event.milestone = Some(Arc::<Progress>::default().next());
            }
            // A command that has not been flushed may never start.
            if event.outcome()?.is_none() {
                // SAFETY: the queue is that of a live event whose command has not ended, so the driver still has it.
                unsafe { call!(clFlush(queue)) }?;
            }
        }
        Ok((event, is_user_event))
    }

    pub fn to_opencl3(&self) -> Result<opencl3::context::Context> {
        Ok(opencl3::context::Context::new(
            self.handle.share()?,
            &[self.device.raw()],
        ))
    }
}

impl Queue {
    pub fn to_opencl3(&self) -> Result<opencl3::command_queue::CommandQueue> {
        Ok(opencl3::command_queue::CommandQueue::new(
            self.handle.share()?,
            3,
        ))
    }
}

impl Kernel {
    pub fn to_opencl3(&self) -> Result<opencl3::kernel::Kernel> {
        self.handle.share().map(opencl3::kernel::Kernel::new)
    }
}

impl Event {
    pub fn to_opencl3(&self) -> Result<opencl3::event::Event> {
        self.handle.share().map(opencl3::event::Event::new)
    }
}
