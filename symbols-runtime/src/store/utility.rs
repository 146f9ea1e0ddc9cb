//! The library's own kernels. They are built when one is first needed, which most programs never do.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::driver::{Context, NdRange, Program};
use crate::queue::{Access, Bindings, Encoder, Memory};
use crate::{Error, ErrorKind, Result};

/// How many words one launch of `scatter` can write. `utility.cl` has the same number.
const SCATTER_ENTRIES: usize = 64;

/// The program of `utility.cl`, which is built with the runtime unlocked. A clone is the same program.
#[derive(Clone, Default)]
pub struct UtilityProgram(Arc<OnceLock<Program>>);

impl UtilityProgram {
    pub fn build(&self, context: &Context) -> Result<()> {
        if self.0.get().is_some() {
            return Ok(());
        }
        let build = context.build(include_str!("utility.cl"), "")?;
        let Some(program) = build.program else {
            let message = format!(
                "the driver cannot build the library's own kernels: {}",
                build.log
            );
            return Err(Error::new(ErrorKind::Driver, message));
        };
        self.0.get_or_init(|| program);
        Ok(())
    }
}

pub struct Utility {
    pub program: UtilityProgram,
    /// This is set once, when a build would pay. Whoever clears it should build the program.
    pub is_wanted: bool,
    scatter: Option<Bindings>,
    /// How many more scattered writes go without the kernel, whose build takes as long as thousands of transfers. `None` if it
    /// is not to be used.
    writes_until_build: Option<usize>,
}

impl Utility {
    pub fn new(scatters_after: Option<usize>) -> Self {
        Self {
            program: UtilityProgram::default(),
            is_wanted: false,
            scatter: None,
            writes_until_build: scatters_after,
        }
    }

    /// Copies `ranges` of `host` to the same offsets in `to`, with one launch. Returns false if it declines.
    pub fn scatter(
        &mut self,
        encoder: &mut Encoder,
        to: &Arc<Memory>,
        host: &[u8],
        ranges: &[Range<usize>],
    ) -> Result<bool> {
        let Some(writes_until_build) = &mut self.writes_until_build else {
            return Ok(false);
        };
        let count: usize = ranges.iter().map(|bytes| bytes.len().div_ceil(4)).sum();
        let fits = count <= SCATTER_ENTRIES && host.len() <= to.size_bytes.min(1 << 30);
        // The program's commands could have the driver cancel the launch, and only a transfer can be sent again.
        if !fits || encoder.program_has_a_queue() {
            return Ok(false);
        }
        let Some(program) = self.program.0.get() else {
            self.is_wanted |= *writes_until_build == 1;
            *writes_until_build = writes_until_build.saturating_sub(1);
            return Ok(false);
        };
        let entries = scatter_entries(host, ranges);
        let bindings = match &mut self.scatter {
            Some(bindings) => bindings,
            empty => empty.insert(Bindings::new(program.kernel("scatter")?, 2)),
        };
        bindings.begin();
        bindings.set_untouched(0, to, 0)?;
        for bytes in ranges {
            bindings.touch(to, bytes.clone(), Access::Overwrite);
        }
        // PoCL compiles a kernel again for each size of a group.
        let range = NdRange {
            local: Some([1; 3]),
            ..NdRange::linear(count)
        };
        // SAFETY: the second parameter is the struct of entries. They are within `to`, and do not overlap.
        unsafe {
            bindings.set_value(1, bytemuck::bytes_of(&entries))?;
            encoder.launch_internal(bindings, &range)?;
        }
        Ok(true)
    }

    /// A new buffer with the transpose of the matrix that `from` starts with. `None` if the program is not built.
    pub fn transposed(
        &mut self,
        encoder: &mut Encoder,
        from: &Arc<Memory>,
        rows: usize,
        columns: usize,
        element_bytes: usize,
    ) -> Result<Option<Arc<Memory>>> {
        assert!(rows * columns * element_bytes <= from.size_bytes);
        let Some(program) = self.program.0.get() else {
            return Ok(None);
        };
        let mut bindings = Bindings::new(program.kernel("transpose")?, 4);
        let to = Memory::allocate(encoder.context, from.size_bytes)?;
        bindings.set_memory(0, from, false)?;
        bindings.set_memory(1, &to, true)?;
        // SAFETY: the last two parameters are `ulong`s. Both buffers hold the matrix, and each element is moved once.
        unsafe {
            bindings.set_value(2, &(rows as u64).to_ne_bytes())?;
            bindings.set_value(3, &(element_bytes as u64).to_ne_bytes())?;
            encoder.launch_internal(&bindings, &NdRange::linear(rows * columns))?;
        }
        Ok(Some(to))
    }
}

/// Cuts `ranges` into pieces of up to four bytes. An entry holds `4 * offset + length - 1`, and then the piece's bytes with
/// the first one lowest.
fn scatter_entries(host: &[u8], ranges: &[Range<usize>]) -> [[u32; 2]; SCATTER_ENTRIES] {
    let mut entries = [[0; 2]; SCATTER_ENTRIES];
    let mut count = 0;
    for range in ranges {
        for start in range.clone().step_by(4) {
            let piece = &host[start..range.end.min(start + 4)];
            let value = piece
                .iter()
                .rfold(0, |value, &byte| value << 8 | u32::from(byte));
            entries[count] = [(4 * start + piece.len() - 1) as u32, value];
            count += 1;
        }
    }
    entries
}
