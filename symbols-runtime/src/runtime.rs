//! One device, with its own value of every symbol.

use std::cell::RefCell;
use std::fmt;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use parking_lot::{Mutex, ReentrantMutex};

use crate::driver::Context;
use crate::program::MacroCache;
use crate::storage::Storage;
use crate::stream::{Lane, Lanes};
use crate::utility::Utility;
use crate::{Device, Program, ProgramBuilder, Result, Stream};

/// What a runtime's streams and programs have in common.
pub(crate) struct Shared {
    pub context: Arc<Context>,
    pub device: Device,
    /// Its lock puts all calls in one order.
    pub storage: ReentrantMutex<RefCell<Storage>>,
    pub lanes: Mutex<Lanes>,
    pub macros: MacroCache,
    /// False if the environment variable `SYMBOLS_OPTIMIZE` is 0.
    pub is_optimized: bool,
}

/// A device, and its own value of every symbol. All of a runtime's programs share those values.
///
/// It dereferences to its default [`Stream`], which has the copies. A clone is another handle to the same runtime.
#[derive(Clone)]
pub struct Runtime {
    stream: Stream,
}

impl Runtime {
    /// A runtime on a GPU if there is one, or else on any device. If the environment variable `SYMBOLS_DEVICE` is
    /// set, it chooses as the argument of [`on`](Self::on) does.
    pub fn new() -> Result<Self> {
        let wanted = std::env::var_os("SYMBOLS_DEVICE").unwrap_or_default();
        let blame = |error: crate::Error| if wanted.is_empty() { error } else { error.context("SYMBOLS_DEVICE") };
        Self::on_device(&Device::matching(&wanted.to_string_lossy()).map_err(blame)?)
    }

    /// A runtime on the device whose name or platform contains `text`, in any letter case.
    pub fn on(text: &str) -> Result<Self> {
        Self::on_device(&Device::matching(text)?)
    }

    /// A runtime on this device.
    pub fn on_device(device: &Device) -> Result<Self> {
        let context = Arc::new(Context::new(device.0.clone())?);
        Ok(Self::with_lane(device.clone(), Lane::new(&context)?))
    }

    pub(crate) fn with_lane(device: Device, lane: Lane) -> Self {
        let context = lane.context.clone();
        let is_optimized = std::env::var_os("SYMBOLS_OPTIMIZE").is_none_or(|value| value != "0");
        let storage = ReentrantMutex::new(RefCell::new(Storage::new(Utility::new(
            is_optimized && device.1.most_value_bytes > 0,
        ))));
        let shared =
            Shared { context, device, storage, lanes: Mutex::default(), macros: MacroCache::default(), is_optimized };
        Self { stream: Stream::new(Arc::new(shared), lane) }
    }

    /// A further stream, whose work can overlap that of the others, and whose events are timed.
    pub fn stream(&self) -> Result<Stream> {
        self.stream.sibling()
    }

    /// Waits for the work so far of all streams, and reports whether any of it failed.
    pub fn synchronize(&self) -> Result<()> {
        self.stream.synchronize_all()
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.shared.device
    }

    /// Builds a program from OpenCL C source, in which every symbol can be used by name.
    pub fn build(&self, source: &str) -> Result<Program> {
        self.program(source).build()
    }

    /// Builds a program from a file, with an ordinary OpenCL option string such as `-D N=4 -I "my headers"`.
    pub fn build_file(&self, path: impl AsRef<Path>, options: &str) -> Result<Program> {
        self.program_file(path).options(options).build()
    }

    /// Starts a build that needs more than [`build`](Self::build) offers.
    pub fn program(&self, source: &str) -> ProgramBuilder<'_> {
        ProgramBuilder::from_text(self, source)
    }

    /// Starts a build that needs more than [`build_file`](Self::build_file) offers.
    pub fn program_file(&self, path: impl AsRef<Path>) -> ProgramBuilder<'_> {
        ProgramBuilder::from_file(self, path.as_ref())
    }

    /// Gives every symbol its initial value again, those that programs declare too, and unbinds every object.
    /// Programs and buffers stay usable.
    pub fn reset(&self) -> Result<()> {
        self.ordered(|storage, _| {
            storage.stores.reset();
            Ok(())
        })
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
        f.debug_struct("Runtime").field("device", self.device()).finish_non_exhaustive()
    }
}
