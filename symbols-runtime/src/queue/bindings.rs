//! A driver kernel, with a record of its arguments: only those that change are set again, and a launch that is held
//! can take a copy of them.

use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

use cl3::error_codes::CL_OUT_OF_RESOURCES;
use parking_lot::Mutex;
use symbols_source::Options;
use symbols_source::extents::Extent;

use super::fetch::Fetch;
use super::memory::{Access, Memory, SamplerObject, Touch};
use crate::{Error, Result, driver};

enum Current {
    Unknown,
    Null,
    /// A `Weak` keeps its address from being reused.
    Memory(Weak<Memory>),
    Sampler(Weak<SamplerObject>),
    /// With its size in bytes.
    Local(usize),
    /// The bytes are beside it.
    Value,
    /// The kernel has not been given it yet.
    Awaited(Fetch),
}

pub struct Bindings {
    pub kernel: driver::Kernel,
    /// Launches that were held use this, since they are sent while other threads set arguments.
    twin: OnceLock<Arc<Mutex<driver::Kernel>>>,
    arguments: Vec<(Current, Vec<u8>)>,
    /// For each argument that has an offset, the index of that. `None` if the kernel was built without any.
    offsets: Option<Vec<Option<usize>>>,
    /// The record of faults that the kernel has been given, until a launch takes it.
    pub fault_record: Option<Arc<Memory>>,
    /// The memory that each argument leads into, not counting the offsets.
    pub extents: Vec<Extent>,
    /// The table of those that a checked kernel was last given, with the buffer that holds it.
    pub last_table: Option<(Vec<u8>, Arc<Memory>)>,
    /// The rest is about the launch that is being set up.
    pub(super) touches: Vec<Touch>,
    pub(super) samplers: Vec<Arc<SamplerObject>>,
    pub(super) constant: ConstantMemory,
    awaits_values: bool,
    lacks_offsets: bool,
}

/// What a launch's `constant` arguments take together. Some drivers limit that, and others only each one.
#[derive(Clone, Copy, Default)]
pub(super) struct ConstantMemory {
    used_bytes: usize,
    most_bytes: usize,
}

impl ConstantMemory {
    /// Names the cause of a launch's refusal, if it is this.
    #[cold]
    pub fn explain(self, error: Error) -> Error {
        let Self {
            used_bytes,
            most_bytes,
        } = self;
        if used_bytes <= most_bytes || error.driver_code() != Some(CL_OUT_OF_RESOURCES) {
            return error;
        }
        let message = format!(
            "its `constant` arguments have {used_bytes} bytes together, but the device's constant memory has \
             {most_bytes}; build with `{}` to move them to global memory ({error})",
            Options::GLOBAL_CONSTANTS
        );
        Error::limit(message).with_code(CL_OUT_OF_RESOURCES)
    }
}

impl Bindings {
    pub fn new(kernel: driver::Kernel, count: usize) -> Self {
        Self {
            kernel,
            twin: OnceLock::new(),
            arguments: (0..count).map(|_| (Current::Unknown, Vec::new())).collect(),
            fault_record: None,
            extents: vec![Extent::default(); count],
            last_table: None,
            touches: Vec::new(),
            samplers: Vec::new(),
            constant: ConstantMemory::default(),
            awaits_values: false,
            offsets: None,
            lacks_offsets: false,
        }
    }

    /// For a kernel that takes an offset for each of `shifted`, after its `count` other arguments.
    pub fn with_offsets(kernel: driver::Kernel, count: usize, shifted: &[usize]) -> Self {
        let offsets = (0..count)
            .map(|index| Some(count + shifted.binary_search(&index).ok()?))
            .collect();
        Self {
            offsets: Some(offsets),
            extents: vec![Extent::default(); count],
            ..Self::new(kernel, count + shifted.len())
        }
    }

    pub fn has_offsets(&self) -> bool {
        self.offsets.is_some()
    }

    /// Notes that the launch needs the kernel that takes offsets.
    pub fn require_offsets(&mut self) {
        self.lacks_offsets |= self.offsets.is_none();
    }

    /// Whether the launch must start again with that kernel.
    #[inline]
    pub fn lacks_offsets(&self) -> bool {
        self.lacks_offsets
    }

    /// Says where in its memory an argument starts.
    #[inline]
    fn set_offset(&mut self, index: usize, offset_bytes: usize) -> Result<()> {
        if self.offsets.is_none() {
            self.lacks_offsets |= offset_bytes != 0;
            return Ok(());
        }
        self.set_own_offset(index, offset_bytes)
    }

    /// The same for a kernel that takes offsets.
    fn set_own_offset(&mut self, index: usize, offset_bytes: usize) -> Result<()> {
        match self.offsets.as_ref().and_then(|offsets| offsets[index]) {
            // SAFETY: an offset is a `ulong`.
            Some(own) => unsafe { self.set_value(own, &(offset_bytes as u64).to_ne_bytes()) },
            None if offset_bytes == 0 => Ok(()),
            None => Err(Error::invalid(
                "it cannot take a part of a buffer, since only the driver knows its type",
            )),
        }
    }

    /// Forgets what the last launch reached.
    #[inline]
    pub fn begin(&mut self) {
        self.touches.clear();
        self.samplers.clear();
        (self.constant, self.awaits_values, self.lacks_offsets) =
            (ConstantMemory::default(), false, false);
    }

    /// Notes that someone else may set these arguments.
    pub fn forget(&mut self, mut indices: Range<usize>) -> Result<()> {
        self.arguments[indices.clone()]
            .iter_mut()
            .for_each(|(current, _)| *current = Current::Unknown);
        self.extents[indices.clone()].fill(Extent::UNKNOWN);
        indices.try_for_each(|index| self.set_offset(index, 0))
    }

    fn replace(
        &mut self,
        index: usize,
        wanted: Current,
        set: impl FnOnce(&mut driver::Kernel) -> Result<()>,
    ) -> Result<()> {
        let current = &mut self.arguments[index].0;
        *current = Current::Unknown;
        set(&mut self.kernel).map(|()| *current = wanted)
    }

    /// Passes memory, any of which the kernel may use.
    #[inline]
    pub fn set_memory(
        &mut self,
        index: usize,
        memory: &Arc<Memory>,
        may_write: bool,
    ) -> Result<()> {
        self.set_part(index, memory, 0..memory.size_bytes, may_write)
    }

    /// Passes some bytes of memory.
    #[inline]
    pub fn set_part(
        &mut self,
        index: usize,
        memory: &Arc<Memory>,
        bytes: Range<usize>,
        may_write: bool,
    ) -> Result<()> {
        self.touch(
            memory,
            bytes.clone(),
            if may_write {
                Access::Update
            } else {
                Access::Read
            },
        );
        self.extents[index] = Extent::of(bytes.len());
        self.set_untouched(index, memory, bytes.start)
    }

    /// Passes memory from an offset on. The kernel uses only what [`touch`](Self::touch) says.
    #[inline]
    pub fn set_untouched(
        &mut self,
        index: usize,
        memory: &Arc<Memory>,
        offset_bytes: usize,
    ) -> Result<()> {
        self.set_offset(index, offset_bytes)?;
        if matches!(&self.arguments[index].0, Current::Memory(current) if current.as_ptr() == Arc::as_ptr(memory))
        {
            return Ok(());
        }
        self.replace_memory(index, memory)
    }

    /// It is out of line so that the test above stays short.
    #[inline(never)]
    fn replace_memory(&mut self, index: usize, memory: &Arc<Memory>) -> Result<()> {
        self.replace(index, Current::Memory(Arc::downgrade(memory)), |kernel| {
            kernel.set_mem(index, Some(&memory.mem))
        })
    }

    #[inline]
    pub fn touch(&mut self, memory: &Memory, bytes: Range<usize>, access: Access) {
        self.touches.push(memory.touch(bytes, access));
    }

    /// Notes an argument in constant memory, of which the device has `most_bytes`.
    pub fn count_constant(&mut self, size_bytes: usize, most_bytes: usize) {
        self.constant = ConstantMemory {
            used_bytes: self.constant.used_bytes.saturating_add(size_bytes),
            most_bytes,
        };
    }

    #[inline]
    pub fn set_null(&mut self, index: usize) -> Result<()> {
        self.set_offset(index, 0)?;
        self.extents[index] = Extent::default();
        if matches!(self.arguments[index].0, Current::Null) {
            return Ok(());
        }
        self.replace(index, Current::Null, |kernel| kernel.set_mem(index, None))
    }

    pub fn set_sampler(&mut self, index: usize, sampler: &Arc<SamplerObject>) -> Result<()> {
        self.samplers.push(sampler.clone());
        if matches!(&self.arguments[index].0, Current::Sampler(current) if current.as_ptr() == Arc::as_ptr(sampler))
        {
            return Ok(());
        }
        let wanted = Current::Sampler(Arc::downgrade(sampler));
        self.replace(index, wanted, |kernel| {
            kernel.set_sampler(index, &sampler.handle)
        })
    }

    pub fn set_local(&mut self, index: usize, size_bytes: usize) -> Result<()> {
        self.extents[index] = Extent::of(size_bytes);
        if matches!(self.arguments[index].0, Current::Local(current) if current == size_bytes) {
            return Ok(());
        }
        self.replace(index, Current::Local(size_bytes), |kernel| {
            kernel.set_local(index, size_bytes)
        })
    }

    /// # Safety
    ///
    /// The parameter must be a plain value.
    #[inline]
    pub unsafe fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        let (current, last) = &mut self.arguments[index];
        if matches!(current, Current::Value) && last == bytes {
            return Ok(());
        }
        bytes.clone_into(last);
        // SAFETY: the caller's promise.
        self.replace(index, Current::Value, |kernel| unsafe {
            kernel.set_value(index, bytes)
        })
    }

    /// Passes a value that the host does not have yet. The launch is held until it does.
    ///
    /// # Safety
    ///
    /// The parameter must be a plain value.
    pub unsafe fn set_awaited(&mut self, index: usize, value: Fetch) {
        (self.arguments[index].0, self.awaits_values) = (Current::Awaited(value), true);
    }

    /// The values that the launch is yet to be given.
    #[inline]
    pub fn awaited(&self) -> impl Iterator<Item = &Fetch> {
        let arguments = if self.awaits_values {
            &self.arguments[..]
        } else {
            &[]
        };
        arguments.iter().filter_map(|(current, _)| {
            if let Current::Awaited(fetch) = current {
                Some(fetch)
            } else {
                None
            }
        })
    }

    /// A copy of the arguments, which must all have been set from objects that are still alive.
    pub(super) fn save(&self) -> Result<Saved> {
        let kernel = match self.twin.get() {
            Some(twin) => twin,
            None => self
                .kernel
                .twin()
                .map(|twin| self.twin.get_or_init(|| Arc::new(Mutex::new(twin))))?,
        };
        let save = |(current, bytes): &(Current, Vec<u8>)| match current {
            Current::Unknown => None,
            Current::Null => Some(Argument::Memory(None)),
            Current::Memory(memory) => memory
                .upgrade()
                .map(|memory| Argument::Memory(Some(memory))),
            Current::Sampler(sampler) => sampler.upgrade().map(Argument::Sampler),
            Current::Local(size_bytes) => Some(Argument::Local(*size_bytes)),
            Current::Value => Some(Argument::Value(bytes.clone())),
            Current::Awaited(fetch) => Some(Argument::Awaited(fetch.clone())),
        };
        let arguments: Option<_> = self.arguments.iter().map(save).collect();
        let arguments = arguments
            .ok_or_else(|| Error::invalid("one of the kernel's arguments has not been set"))?;
        Ok(Saved {
            kernel: kernel.clone(),
            arguments,
            constant: self.constant,
        })
    }
}

enum Argument {
    Memory(Option<Arc<Memory>>),
    Sampler(Arc<SamplerObject>),
    Local(usize),
    Value(Vec<u8>),
    Awaited(Fetch),
}

/// A kernel and its arguments, for a launch that is sent later.
pub(super) struct Saved {
    kernel: Arc<Mutex<driver::Kernel>>,
    arguments: Vec<Argument>,
    pub constant: ConstantMemory,
}

impl Saved {
    pub fn awaited(&self) -> impl Iterator<Item = &Fetch> {
        self.arguments.iter().filter_map(|argument| {
            if let Argument::Awaited(fetch) = argument {
                Some(fetch)
            } else {
                None
            }
        })
    }

    /// Gives `launch` the kernel with these arguments.
    ///
    /// # Safety
    ///
    /// The reads of the awaited values must have ended.
    pub unsafe fn with_kernel<T>(
        &self,
        launch: impl FnOnce(&driver::Kernel) -> Result<T>,
    ) -> Result<T> {
        let mut kernel = self.kernel.lock();
        for (index, argument) in self.arguments.iter().enumerate() {
            match argument {
                Argument::Memory(memory) => {
                    kernel.set_mem(index, memory.as_ref().map(|memory| &memory.mem))
                }
                Argument::Sampler(sampler) => kernel.set_sampler(index, &sampler.handle),
                Argument::Local(size_bytes) => kernel.set_local(index, *size_bytes),
                // SAFETY: whoever set the argument vouched that the parameter is a plain value.
                Argument::Value(bytes) => unsafe { kernel.set_value(index, bytes) },
                // SAFETY: as above, and the caller's promise.
                Argument::Awaited(fetch) => unsafe { kernel.set_value(index, fetch.value()) },
            }?;
        }
        launch(&kernel)
    }
}
