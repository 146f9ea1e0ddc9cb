//! Sharing objects with a program that uses opencl3 itself.

use opencl3::command_queue::CommandQueue;
use opencl3::memory::ClMem;

use crate::driver::{Context, Queue};
use crate::queue::{ImageObject, Memory, Ticket};
use crate::{
    Buffer, Device, DeviceType, Error, ErrorKind, Event, Image, Pixel, Result, Runtime, Sampler,
    Stream,
};

/// # Adopting opencl3's objects
///
/// The runtime takes a reference of its own to each object, so the original can be dropped or go on being used.
impl Runtime {
    /// A runtime on an existing context and queue. The queue becomes the default stream. If it is out of order, the
    /// runtime keeps its own commands in order with events, and the program's own stay unordered.
    ///
    /// # Safety
    ///
    /// Both must hold valid handles.
    pub unsafe fn from_opencl3(
        context: &opencl3::context::Context,
        queue: &CommandQueue,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (context, queue) = unsafe { Context::adopt(context, queue) }?;
        let device = Device::new(context.device.clone());
        if let Some(defect) = context.device.defect {
            return Err(Error::new(
                ErrorKind::NoDevice,
                format!("{device} cannot be used: {defect}"),
            ));
        }
        let runtime = Self::with_queue(device, context, queue)?;
        runtime.share()?;
        Ok(runtime)
    }

    /// A buffer that can be passed, bound and copied like the runtime's own. It may be a sub-buffer, or shared with
    /// another API such as OpenGL.
    ///
    /// # Safety
    ///
    /// - It must hold a valid handle.
    /// - The runtime orders only the uses of the `Buffer` that this returns, and of its clones. Any other use of the
    ///   same memory must be ordered against those, by events or by an in-order queue that both share.
    /// - Host memory behind it, as with `CL_MEM_USE_HOST_PTR`, must outlive the `Buffer` and all work on it.
    /// - An object of another API must be acquired for as long as it is used.
    pub unsafe fn adopt_buffer<T: DeviceType>(&self, buffer: &impl ClMem) -> Result<Buffer<T>> {
        // SAFETY: the caller's promise.
        let (mem, size_bytes) = unsafe { self.context().adopt_buffer(buffer) }?;
        let buffer = Buffer::<u8>::new(self, Memory::new(self.context(), mem, size_bytes));
        buffer.view.allocation.pin();
        buffer.cast()
    }

    /// An image that can be passed, bound and copied like the runtime's own. Its format must be that of `P`, or the
    /// same in BGRA or ARGB order.
    ///
    /// # Safety
    ///
    /// As for [`adopt_buffer`](Self::adopt_buffer).
    pub unsafe fn adopt_image<P: Pixel, const D: usize>(
        &self,
        image: &impl ClMem,
    ) -> Result<Image<P, D>> {
        // SAFETY: the caller's promise.
        let (mem, sides, format) = unsafe {
            self.context()
                .adopt_image(image, Image::<P, D>::DIMENSIONS, P::FORMAT)
        }?;
        Ok(Image::new(ImageObject::new(
            self.context(),
            mem,
            Image::<P, D>::DIMENSIONS,
            &sides[..D],
            format,
        )))
    }

    /// A sampler that can be passed and bound like the runtime's own.
    ///
    /// # Safety
    ///
    /// It must hold a valid handle.
    pub unsafe fn adopt_sampler(&self, sampler: &opencl3::memory::Sampler) -> Result<Sampler> {
        // SAFETY: the caller's promise.
        let handle = unsafe { self.context().adopt_sampler(sampler) }?;
        Ok(Sampler::new(self.context(), handle))
    }

    /// An event for [`Stream::wait_for`] and [`Kernel::launch_after`](crate::Kernel::launch_after). Its queue is
    /// flushed.
    ///
    /// # Safety
    ///
    /// It must hold a valid handle. OpenCL leaves it undefined to release other objects while a command waits for a
    /// user event whose status is not yet set, so keep buffers, kernels and streams until it is.
    pub unsafe fn adopt_event(&self, event: &opencl3::event::Event) -> Result<Event> {
        // SAFETY: the caller's promise.
        let (event, is_user_event) = unsafe { self.context().adopt_event(event) }?;
        Ok(self.event(Ticket::foreign(event, is_user_event)))
    }

    /// A new reference to the runtime's context.
    pub fn opencl3_context(&self) -> Result<opencl3::context::Context> {
        self.context().to_opencl3()
    }
}

/// # opencl3
impl Stream {
    /// A new reference to the stream's queue.
    pub fn opencl3_queue(&self) -> Result<CommandQueue> {
        self.share()?.to_opencl3()
    }
}

impl<T: DeviceType> Buffer<T> {
    /// A new reference to the buffer. The runtime does not order what is done through it.
    /// A [slice](Self::slice) gives a sub-buffer, and must start at an offset that the device allows for one.
    ///
    /// A buffer that has moved into shared memory, because its [address](Self::ptr) was taken, also gives a sub-buffer.
    /// The call then waits for earlier work on that memory, and the buffer is not freed while the runtime lives.
    pub fn to_opencl3(&self) -> Result<opencl3::memory::Buffer<T>> {
        let allocation = &self.view.allocation;
        if let Some(shared) = self.runtime.upgrade()
            && !allocation.pin()
        {
            // The program cannot know of the copy that moves the buffer, so that must have ended. A read of one byte waits for it.
            let queue = Queue::new(&shared.context, false)?;
            let stream = Stream::new(shared, None, queue)?;
            let moved = stream.ordered(|storage, encoder| {
                storage.regions.export(encoder, allocation)?;
                let (memory, bytes) = allocation.locate(0..1);
                encoder.fetch(&memory, bytes)
            })?;
            stream.completion(moved.ticket).wait()?;
        }
        let (memory, bytes) = self.view.locate(0..self.view.bytes.len());
        let shared = if bytes == (0..memory.size_bytes) {
            memory.mem.share()
        } else {
            memory.mem.part(bytes)?.share()
        };
        shared.map(opencl3::memory::Buffer::new)
    }
}

impl<P: Pixel, const D: usize> Image<P, D> {
    /// A new reference to the image. The runtime does not order what is done through it.
    pub fn to_opencl3(&self) -> Result<opencl3::memory::Image> {
        self.object
            .memory
            .mem
            .share()
            .map(opencl3::memory::Image::new)
    }
}

impl Sampler {
    /// A new reference to the sampler.
    pub fn to_opencl3(&self) -> Result<opencl3::memory::Sampler> {
        self.0.handle.share().map(opencl3::memory::Sampler::new)
    }
}

impl Event {
    /// A new reference to the event, which any queue can wait for. If its command is still held behind one of the
    /// program's events, or has been cancelled, this is a user event that ends as the command does.
    pub fn to_opencl3(&self) -> Result<opencl3::event::Event> {
        self.completion.export(&self.context)?.to_opencl3()
    }
}
