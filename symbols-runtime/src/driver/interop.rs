//! Conversions between our handles and opencl3's. Each side has a reference of its own.

use std::sync::Arc;

use cl3::command_queue::{
    CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROPERTIES,
    get_command_queue_data,
};
use cl3::event::{CL_EVENT_CONTEXT, get_event_data};
use cl3::memory::*;
use cl3::sampler::{CL_SAMPLER_CONTEXT, get_sampler_data};
use symbols_source::layout::Dimensions;

use super::handle::Handle;
use super::image::image_type;
use super::{Context, Device, Event, Kernel, Mem, Queue, Sampler, failure, number};
use crate::image::Format;
use crate::{Error, Result};

fn query(function: &str, result: std::result::Result<Vec<u8>, i32>) -> Result<usize> {
    result.map(|bytes| number(&bytes)).map_err(|code| failure(function, code))
}

/// # Safety
///
/// Every function that adopts an object needs the wrapper to hold a valid handle, which opencl3 does not ensure.
impl Context {
    pub unsafe fn adopt(
        context: &opencl3::context::Context,
        queue: &opencl3::command_queue::CommandQueue,
    ) -> Result<(Self, Queue)> {
        let info = |name| query("clGetCommandQueueInfo", get_command_queue_data(queue.get(), name));
        if info(CL_QUEUE_CONTEXT)? != context.get() as usize {
            return Err(Error::invalid("the queue belongs to another context"));
        }
        let device = Device::query(info(CL_QUEUE_DEVICE)? as _)?;
        let is_out_of_order = info(CL_QUEUE_PROPERTIES)? as u64 & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0;
        Ok((
            Self { handle: Handle::retain(context.get())?, device },
            Queue { handle: Handle::retain(queue.get())?, is_out_of_order },
        ))
    }

    fn check_owner(&self, owner: usize) -> Result<()> {
        if owner == self.handle.raw() as usize {
            Ok(())
        } else {
            Err(Error::invalid("the object belongs to another context"))
        }
    }

    /// Returns the object and its size in bytes.
    unsafe fn adopt_mem(&self, raw: cl_mem, wanted: cl_mem_object_type, what: &str) -> Result<(Mem, usize)> {
        let info = |name| query("clGetMemObjectInfo", get_mem_object_data(raw, name));
        self.check_owner(info(CL_MEM_CONTEXT)?)?;
        if info(CL_MEM_TYPE)? != wanted as usize {
            return Err(Error::invalid(format!("the object is not {what}")));
        }
        Ok((Handle::retain(raw)?, info(CL_MEM_SIZE)?))
    }

    pub unsafe fn adopt_buffer(&self, buffer: &impl opencl3::memory::ClMem) -> Result<(Mem, usize)> {
        // SAFETY: the caller's promise.
        unsafe { self.adopt_mem(buffer.get(), CL_MEM_OBJECT_BUFFER, "a buffer") }
    }

    /// Returns the image and its size in pixels.
    pub unsafe fn adopt_image(
        &self,
        image: &impl opencl3::memory::ClMem,
        dimensions: Dimensions,
        format: Format,
    ) -> Result<(Mem, [usize; 3])> {
        // SAFETY: the caller's promise.
        let (mem, _) =
            unsafe { self.adopt_mem(image.get(), image_type(dimensions), &format!("a {}D image", dimensions as u8)) }?;
        let bytes = get_image_data(mem.raw(), CL_IMAGE_FORMAT).map_err(|code| failure("clGetImageInfo", code))?;
        let given: Vec<_> = bytes.chunks(size_of::<u32>()).map(|word| number(word) as u32).collect();
        // These differ only in how kernels see the bytes.
        let is_rgba = |order| [CL_RGBA, CL_BGRA, CL_ARGB].contains(&order);
        if !matches!(given[..], [order, channel] if channel == format.channel && (order == format.order || is_rgba(order) && is_rgba(format.order)))
        {
            let wanted = [format.order, format.channel];
            return Err(Error::invalid(format!(
                "the image's channel order and type are {given:x?}, but the pixel type's are {wanted:x?}"
            )));
        }
        let side = |name| query("clGetImageInfo", get_image_data(mem.raw(), name));
        let size = [side(CL_IMAGE_WIDTH)?, side(CL_IMAGE_HEIGHT)?, side(CL_IMAGE_DEPTH)?];
        Ok((mem, size))
    }

    pub unsafe fn adopt_sampler(&self, sampler: &opencl3::memory::Sampler) -> Result<Sampler> {
        self.check_owner(query("clGetSamplerInfo", get_sampler_data(sampler.get(), CL_SAMPLER_CONTEXT))?)?;
        Handle::retain(sampler.get())
    }

    pub unsafe fn adopt_event(&self, event: &opencl3::event::Event) -> Result<Event> {
        let info = |name| query("clGetEventInfo", get_event_data(event.get(), name));
        self.check_owner(info(CL_EVENT_CONTEXT)?)?;
        // Another queue may only wait for a command that has been flushed. A user event has no queue.
        let queue = info(cl3::event::CL_EVENT_COMMAND_QUEUE)? as cl3::types::cl_command_queue;
        let event = Event(Arc::new(Handle::retain(event.get())?));
        if !queue.is_null() && !event.has_ended() {
            super::call!(clFlush(queue))?;
        }
        Ok(event)
    }

    pub fn to_opencl3(&self) -> Result<opencl3::context::Context> {
        Ok(opencl3::context::Context::new(self.handle.share()?, &[self.device.raw()]))
    }
}

impl Queue {
    pub fn to_opencl3(&self) -> Result<opencl3::command_queue::CommandQueue> {
        Ok(opencl3::command_queue::CommandQueue::new(self.handle.share()?, 3))
    }
}

impl Kernel {
    pub fn to_opencl3(&self) -> Result<opencl3::kernel::Kernel> {
        self.0.share().map(opencl3::kernel::Kernel::new)
    }
}

impl Event {
    pub fn to_opencl3(&self) -> Result<opencl3::event::Event> {
        self.0.share().map(opencl3::event::Event::new)
    }
}
