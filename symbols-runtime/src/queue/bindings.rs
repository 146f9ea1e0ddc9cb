//! A driver kernel, with a record of its arguments: only those that change are set again, and a launch that is held
//! can take a copy of them.

use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use symbols_source::extents::Extent;

use super::fetch::Fetch;
use super::memory::{Access, Memory, SamplerObject, Touch};
use super::saved::{Argument, ConstantMemory, SavedKernel};
use crate::{Error, Result, driver};

/// What one of the kernel's arguments is set to.
enum Current {
    Unknown,
    Null,
    /// A `Weak` keeps its address from being reused.
    Memory(Weak<Memory>),
    Sampler(Weak<SamplerObject>),
    /// Local memory of this many bytes.
    Local(usize),
    /// The bytes that are kept beside this.
    Value,
    /// A value that is being read from the device. The kernel has not been given it yet.
    Awaited(Fetch),
}

pub struct Bindings {
    pub kernel: driver::Kernel,
    /// A second kernel object for launches that were held, since those are sent while other threads set arguments.
    twin: OnceLock<Arc<Mutex<driver::Kernel>>>,
    /// Each argument, with the bytes of its last plain value.
    arguments: Vec<(Current, Vec<u8>)>,
    /// For each argument, the index of the one that takes its offset, if any. `None` if the kernel takes no offsets.
    offsets: Option<Vec<Option<usize>>>,
    /// The record of faults that the kernel has been given, until a launch takes it.
    pub fault_record: Option<Arc<Memory>>,
    /// The memory that each argument leads into, not counting the offsets.
    pub extents: Vec<Extent>,
    /// The table of those that a checked kernel was last given, with the buffer that holds it.
    pub last_table: Option<(Vec<u8>, Arc<Memory>)>,
    // The remaining fields are about the launch that is being set up.
    pub(super) touches: Vec<Touch>,
    pub(super) samplers: Vec<Arc<SamplerObject>>,
    pub(super) constant: ConstantMemory,
    awaits_values: bool,
    lacks_offsets: bool,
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

    /// Does [`set_offset`](Self::set_offset) for a kernel that takes offsets.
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
        self.constant = ConstantMemory::default();
        self.awaits_values = false;
        self.lacks_offsets = false;
    }

    /// Notes that someone else may set these arguments.
    pub fn forget(&mut self, mut indices: Range<usize>) -> Result<()> {
        for (current, _) in &mut self.arguments[indices.clone()] {
            *current = Current::Unknown;
        }
        self.extents[indices.clone()].fill(Extent::UNKNOWN);
        indices.try_for_each(|index| self.set_offset(index, 0))
    }

    /// Has `set` change an argument. If that fails, the argument is unknown.
    fn replace(
        &mut self,
        index: usize,
        wanted: Current,
        set: impl FnOnce(&mut driver::Kernel) -> Result<()>,
    ) -> Result<()> {
        let current = &mut self.arguments[index].0;
        *current = Current::Unknown;
        set(&mut self.kernel)?;
        *current = wanted;
        Ok(())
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
        let access = if may_write {
            Access::Update
        } else {
            Access::Read
        };
        self.touch(memory, bytes.clone(), access);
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
        if let Current::Memory(current) = &self.arguments[index].0
            && current.as_ptr() == Arc::as_ptr(memory)
        {
            return Ok(());
        }
        self.replace_memory(index, memory)
    }

    /// This is out of line so that its caller stays short enough to inline.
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
        self.constant.add(size_bytes, most_bytes);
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
        if let Current::Sampler(current) = &self.arguments[index].0
            && current.as_ptr() == Arc::as_ptr(sampler)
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
        self.arguments[index].0 = Current::Awaited(value);
        self.awaits_values = true;
    }

    /// The values that the launch is yet to be given.
    #[inline]
    pub fn awaited(&self) -> impl Iterator<Item = &Fetch> {
        let arguments = if self.awaits_values {
            &self.arguments[..]
        } else {
            &[]
        };
        arguments.iter().filter_map(|(current, _)| match current {
            Current::Awaited(fetch) => Some(fetch),
            _ => None,
        })
    }

    /// A copy of the arguments, which must all have been set from objects that are still alive.
    pub(super) fn save(&self) -> Result<SavedKernel> {
        let kernel = match self.twin.get() {
            Some(twin) => twin,
            None => {
                let twin = self.kernel.twin()?;
                self.twin.get_or_init(|| Arc::new(Mutex::new(twin)))
            }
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
        Ok(SavedKernel {
            kernel: kernel.clone(),
            arguments,
            constant: self.constant,
        })
    }
}
