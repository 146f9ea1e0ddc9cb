//! A driver kernel, with a record of its arguments so that only those that change are set again.

use std::ops::Range;
use std::sync::Arc;

use crate::memory::Memory;
use crate::stream::Lane;
use crate::{Result, Sampler, driver};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Current {
    Unknown,
    Null,
    /// With the object's id.
    Object(u64),
    /// With its size in bytes.
    Local(usize),
    /// The bytes are beside it.
    Value,
}

pub struct Bindings {
    pub kernel: driver::Kernel,
    arguments: Vec<(Current, Vec<u8>)>,
    pub reached: Reached,
    is_tracked: bool,
}

/// The objects among the arguments of the launch that is being set up.
#[derive(Default)]
pub struct Reached {
    /// Each with whether the kernel may change it. Only kept for a tracked queue.
    memories: Vec<(Arc<Memory>, bool)>,
    pub samplers: Vec<Sampler>,
}

impl Reached {
    pub fn touches(&self) -> impl Iterator<Item = (&Memory, bool)> + Clone {
        self.memories.iter().map(|(memory, is_write)| (&**memory, *is_write))
    }

    pub fn clear(&mut self) {
        self.memories.clear();
        self.samplers.clear();
    }
}

impl Bindings {
    pub fn new(kernel: driver::Kernel, count: usize) -> Self {
        Self {
            kernel,
            arguments: vec![(Current::Unknown, Vec::new()); count],
            reached: Reached::default(),
            is_tracked: false,
        }
    }

    pub fn begin(&mut self, lane: &Lane) {
        self.reached.clear();
        self.is_tracked = lane.is_tracked();
    }

    /// Notes that someone else may set these arguments.
    pub fn forget(&mut self, indices: Range<usize>) {
        self.arguments[indices].iter_mut().for_each(|(current, _)| *current = Current::Unknown);
    }

    #[inline]
    fn update(
        &mut self,
        index: usize,
        wanted: Current,
        set: impl FnOnce(&mut driver::Kernel) -> Result<()>,
    ) -> Result<()> {
        let current = &mut self.arguments[index].0;
        if *current != wanted {
            *current = Current::Unknown;
            set(&mut self.kernel)?;
            *current = wanted;
        }
        Ok(())
    }

    pub fn set_memory(&mut self, index: usize, memory: &Arc<Memory>, is_write: bool) -> Result<()> {
        if self.is_tracked {
            self.reached.memories.push((memory.clone(), is_write));
        }
        self.update(index, Current::Object(memory.id), |kernel| kernel.set_mem(index, Some(&memory.mem)))
    }

    pub fn set_null(&mut self, index: usize) -> Result<()> {
        self.update(index, Current::Null, |kernel| kernel.set_mem(index, None))
    }

    pub fn set_sampler(&mut self, index: usize, sampler: &Sampler) -> Result<()> {
        self.reached.samplers.push(sampler.clone());
        self.update(index, Current::Object(sampler.0.id), |kernel| kernel.set_sampler(index, &sampler.0.handle))
    }

    pub fn set_local(&mut self, index: usize, size_bytes: usize) -> Result<()> {
        self.update(index, Current::Local(size_bytes), |kernel| kernel.set_local(index, size_bytes))
    }

    /// # Safety
    ///
    /// The parameter must be a plain value.
    pub unsafe fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        let (current, last) = &mut self.arguments[index];
        if last != bytes {
            *current = Current::Unknown;
            bytes.clone_into(last);
        }
        // SAFETY: the caller's promise.
        self.update(index, Current::Value, |kernel| unsafe { kernel.set_value(index, bytes) })
    }
}
