//! Memory that is sized from the grid.

use std::sync::Arc;

use symbols_source::layout::Type;

use super::utility::Utility;
use crate::driver::NdRange;
use crate::queue::{Encoder, Memory};
use crate::{Error, ErrorKind, Result};

/// A buffer with one value for each work-group or work-item. It only grows.
pub struct Scratch {
    pub memory: Option<Arc<Memory>>,
    is_per_group: bool,
    /// The size of one value. `None` for an array that has not been given a length.
    pub value_bytes: Option<usize>,
    /// The size of an array's innermost element.
    element_bytes: usize,
    /// The number of values at the last launch, and whether they were interleaved.
    pub last: (usize, bool),
}

impl Scratch {
    pub fn new(ty: &Type, is_per_group: bool) -> Self {
        let size = |ty: &Type| ty.size_bytes().unwrap_or(usize::MAX);
        Self {
            memory: None,
            is_per_group,
            value_bytes: (!matches!(ty, Type::Array(_, None))).then(|| size(ty)),
            element_bytes: size(ty.innermost()),
            last: (0, false),
        }
    }

    pub fn resize(&mut self, value_bytes: usize) {
        self.memory = None;
        self.value_bytes = Some(value_bytes);
        self.last = (0, false);
    }

    /// The memory for a launch over `range`. `None` if rearranging it takes the library's own kernels, and they have yet
    /// to be built.
    pub fn memory(
        &mut self,
        encoder: &mut Encoder,
        utility: &mut Utility,
        range: &NdRange,
        is_interleaved: bool,
    ) -> Result<Option<&Arc<Memory>>> {
        let count = self.count_values(range)?;
        let no_length = || {
            Error::new(
                ErrorKind::Unbound,
                "it has no length yet; give it one with `resize_symbol` first",
            )
        };
        let value_bytes = self.value_bytes.ok_or_else(no_length)?;
        let size_bytes = count.saturating_mul(value_bytes);
        let memory = match &self.memory {
            // Another program left the values, and arranges them the other way.
            Some(memory) if self.last == (count, !is_interleaved) && size_bytes > 0 => {
                let length = value_bytes / self.element_bytes;
                let (rows, columns) = if is_interleaved {
                    (count, length)
                } else {
                    (length, count)
                };
                let Some(memory) =
                    utility.transposed(encoder, memory, rows, columns, self.element_bytes)?
                else {
                    return Ok(None);
                };
                memory
            }
            Some(memory) if memory.size_bytes >= size_bytes => memory.clone(),
            _ => {
                let memory = Memory::allocate(encoder.context, size_bytes)?;
                encoder.internal().fill(&memory, 0..size_bytes, 0)?;
                memory
            }
        };
        self.last = (count, is_interleaved);
        Ok(Some(self.memory.insert(memory)))
    }

    /// How many work-groups or work-items a launch has.
    fn count_values(&self, range: &NdRange) -> Result<usize> {
        if !self.is_per_group {
            return Ok(range.global.iter().product());
        }
        let Some(local) = range.local else {
            return Err(Error::invalid(
                "a `PerGroup` symbol needs a local size, as in `Grid::new(1024).local(64)`",
            ));
        };
        Ok((0..3)
            .map(|axis| range.global[axis] / local[axis])
            .product())
    }
}
