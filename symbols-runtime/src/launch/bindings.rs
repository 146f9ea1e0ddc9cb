//! A driver kernel, with a record of its arguments so that only those that change are set again.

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
}

impl Bindings {
    pub fn new(kernel: driver::Kernel, count: usize) -> Self {
        Self { kernel, arguments: vec![(Current::Unknown, Vec::new()); count] }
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

    pub fn set_memory(&mut self, index: usize, memory: Option<&Memory>) -> Result<()> {
        let wanted = memory.map_or(Current::Null, |memory| Current::Object(memory.id));
        self.update(index, wanted, |kernel| kernel.set_mem(index, memory.map(|memory| &memory.mem)))
    }

    pub fn set_sampler(&mut self, index: usize, sampler: &Sampler, lane: &mut Lane) -> Result<()> {
        lane.keep(sampler);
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
