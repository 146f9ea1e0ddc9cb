//! The library's own kernels. They are built when one is first needed, which most programs never do.

use std::ops::Range;
use std::sync::Arc;

use crate::driver::{Context, Kernel, NdRange, Program};
use crate::memory::Memory;
use crate::stream::Lane;
use crate::{Error, ErrorKind, Result};

/// As in `utility.cl`.
const SCATTER_ENTRIES: usize = 64;

/// Building the kernel takes as long as some thousands of transfers, so wait for a sign that they are in a loop.
const SCATTERS_BEFORE_BUILDING: usize = 64;

pub struct Utility {
    program: Option<Program>,
    scatter: Option<Kernel>,
    /// How many more scattered writes go without the kernel. `None` if it is not to be used.
    scatter_countdown: Option<usize>,
}

impl Utility {
    /// `scatters` says whether a launch costs less than a few transfers, as it does on NVIDIA's GPUs.
    pub fn new(scatters: bool) -> Self {
        Self { program: None, scatter: None, scatter_countdown: scatters.then_some(SCATTERS_BEFORE_BUILDING) }
    }

    /// Copies `ranges` of `host` to the same offsets in `to`, with one launch. Returns false if it declines.
    pub fn scatter(&mut self, lane: &mut Lane, to: &Memory, host: &[u8], ranges: &[Range<usize>]) -> Result<bool> {
        let count: usize = ranges.iter().map(|bytes| bytes.len().div_ceil(4)).sum();
        match &mut self.scatter_countdown {
            Some(0) if count <= SCATTER_ENTRIES && host.len() <= to.size_bytes.min(1 << 30) => {}
            countdown => {
                *countdown = countdown.map(|left| left.saturating_sub(1));
                return Ok(false);
            }
        }
        let mut entries = [[0_u32; 2]; SCATTER_ENTRIES];
        let words =
            ranges.iter().flat_map(|bytes| bytes.clone().step_by(4).map(|start| start..bytes.end.min(start + 4)));
        for (entry, bytes) in entries.iter_mut().zip(words) {
            let value = host[bytes.clone()].iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
            *entry = [(4 * bytes.start + bytes.len() - 1) as u32, value];
        }
        let kernel = match self.scatter.take() {
            Some(kernel) => kernel,
            None => self.program(&lane.context)?.kernel("scatter")?,
        };
        let kernel = self.scatter.insert(kernel);
        kernel.set_mem(0, Some(&to.mem))?;
        // SAFETY: the second parameter is the struct of entries. They are within `to`, and do not overlap.
        unsafe {
            kernel.set_value(1, bytemuck::bytes_of(&entries))?;
            lane.launch(kernel, &NdRange::linear(count), [(to, true)].into_iter(), &[])?;
        }
        Ok(true)
    }

    fn program(&mut self, context: &Context) -> Result<&Program> {
        let program = match self.program.take() {
            Some(program) => program,
            None => {
                let build = context.build(include_str!("utility.cl"), "")?;
                let refused = || {
                    Error::new(
                        ErrorKind::Driver,
                        format!("the driver cannot build the library's own kernels: {}", build.log),
                    )
                };
                build.program.ok_or_else(refused)?
            }
        };
        Ok(self.program.insert(program))
    }

    /// A new buffer with the transpose of the matrix that `from` starts with.
    pub fn transposed(
        &mut self,
        lane: &mut Lane,
        from: &Memory,
        rows: usize,
        columns: usize,
        element_bytes: usize,
    ) -> Result<Arc<Memory>> {
        assert!(rows * columns * element_bytes <= from.size_bytes);
        let mut kernel = self.program(&lane.context)?.kernel("transpose")?;
        let to = Memory::allocate(&lane.context, from.size_bytes)?;
        kernel.set_mem(0, Some(&from.mem))?;
        kernel.set_mem(1, Some(&to.mem))?;
        // SAFETY: the last two parameters are `ulong`s. Both buffers hold the matrix, and each element is moved once.
        unsafe {
            kernel.set_value(2, &(rows as u64).to_ne_bytes())?;
            kernel.set_value(3, &(element_bytes as u64).to_ne_bytes())?;
            lane.launch(&kernel, &NdRange::linear(rows * columns), [(from, false), (&*to, true)].into_iter(), &[])?;
        }
        Ok(to)
    }
}
