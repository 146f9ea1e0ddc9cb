//! One device, with its own value of every symbol.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::driver::{Context, Queue};
use crate::shared::Shared;
use crate::{Device, Result, Stream};

/// A device, and its own value of every symbol. All of a runtime's programs share those values.
///
/// It dereferences to its default [`Stream`], which has the methods that copy to and from the device. A clone is another
/// handle to the same runtime.
#[derive(Clone)]
pub struct Runtime {
    stream: Stream,
}

impl Runtime {
    /// A runtime on a GPU if there is one, or else on any device. If the environment variable `SYMBOLS_DEVICE` is
    /// set, it chooses as the argument of [`on`](Self::on) does.
    pub fn new() -> Result<Self> {
        let wanted = std::env::var_os("SYMBOLS_DEVICE").unwrap_or_default();
        match Device::matching(&wanted.to_string_lossy()) {
            Ok(device) => Self::on_device(&device),
            Err(error) if wanted.is_empty() => Err(error),
            Err(error) => Err(error.context("SYMBOLS_DEVICE")),
        }
    }

    /// A runtime on the device whose name or platform contains `text`, in any letter case.
    pub fn on(text: &str) -> Result<Self> {
        Self::on_device(&Device::matching(text)?)
    }

    /// A runtime on this device.
    pub fn on_device(device: &Device) -> Result<Self> {
        let context = Context::new(device.0.clone())?;
        let queue = Queue::new(&context, false)?;
        Self::with_queue(device.clone(), context, queue)
    }

    pub(crate) fn with_queue(device: Device, context: Context, queue: Queue) -> Result<Self> {
        let shared = Arc::new(Shared::new(device, context));
        let stream = Stream::new(shared, None, queue)?;
        Ok(Self { stream })
    }

    /// A further stream, whose work can overlap that of the others, and whose events are timed.
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(
            self.shared.clone(),
            self.stream.instance.clone(),
            Queue::new(self.context(), true)?,
        )
    }

    /// A runtime with its own value of every symbol, those that programs declare too, each at its initial value. It shares
    /// all else with this one: buffers, images, programs and the default stream's queue.
    ///
    /// A kernel uses the symbols of the instance that it is launched on. With [`launch`](crate::Kernel::launch), that is
    /// the one that built it.
    ///
    /// ```
    /// # use symbols_runtime::{Runtime, device_symbol};
    /// #[device_symbol]
    /// static FRAMES: u32;
    ///
    /// let rt = Runtime::new()?;
    /// let count = rt.build("kernel void count() { FRAMES++; }")?.kernel("count")?;
    /// let second = rt.instance()?;
    /// // SAFETY: there is one work-item.
    /// unsafe { count.launch_on(&second, 1, ())? };
    /// assert_eq!(rt.memcpy_from_symbol(&FRAMES)?, 0);
    /// assert_eq!(second.memcpy_from_symbol(&FRAMES)?, 1);
    /// # Ok::<(), symbols_runtime::Error>(())
    /// ```
    pub fn instance(&self) -> Result<Self> {
        let stream = self.stream.with_new_instance()?;
        Ok(Self { stream })
    }

    /// Waits for the work so far of all streams, those that have been dropped too, and reports whether any of it
    /// failed, as [`Stream::synchronize`] does.
    pub fn synchronize(&self) -> Result<()> {
        self.shared.synchronize(None)
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.shared.device
    }

    /// Gives every symbol its initial value again, those that programs declare too, and unbinds every object.
    /// Programs and buffers stay usable, and so do pointers to symbols whose length does not change. Other
    /// [instances](Self::instance) keep their values.
    pub fn reset(&self) -> Result<()> {
        self.ordered(|storage, encoder| storage.stores.reset(encoder))
    }
}

impl Deref for Runtime {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.stream
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime")
            .field("device", self.device())
            .finish_non_exhaustive()
    }
}
