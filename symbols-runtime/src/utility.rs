//! The library's own kernels. They are built when one is first needed, which most programs never do.

use std::sync::Arc;

use crate::driver::{Context, NdRange, Program};
use crate::memory::Memory;
use crate::stream::Lane;
use crate::{Error, ErrorKind, Result};

#[derive(Default)]
pub struct Utility {
    program: Option<Program>,
}

impl Utility {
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
            lane.launch(&kernel, &NdRange::linear(rows * columns))?;
        }
        Ok(to)
    }
}
