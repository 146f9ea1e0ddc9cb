//! Completes the initial values that only the driver can work out.

use std::sync::Arc;

use symbols_source::ProgramSlot;

use crate::Result;
use crate::driver::{Context, Program};
use crate::queue::{Memory, run_alone};

/// Runs the kernel that works out those values, and puts each in its place in a slot's initial bytes.
pub fn evaluate_on_device(
    context: &Arc<Context>,
    program: &Program,
    kernel: &str,
    slots: &mut [ProgramSlot],
) -> Result<()> {
    let patches = slots.iter().flat_map(|slot| &slot.patches);
    let Some(size_bytes) = patches.map(|patch| patch.from.end).max() else {
        return Ok(());
    };
    let mut kernel = program.kernel(kernel)?;
    let memory = Memory::allocate(context, size_bytes)?;
    kernel.set_mem(0, Some(&memory.mem))?;
    // SAFETY: the kernel only stores constants, at the offsets that the patches name.
    let [values] = unsafe { run_alone(context, &kernel, [&memory]) }?;
    for slot in slots {
        for patch in &slot.patches {
            let to = patch.to_bytes..patch.to_bytes + patch.from.len();
            slot.initial.resize(slot.initial.len().max(to.end), 0);
            slot.initial[to].copy_from_slice(&values[patch.from.clone()]);
        }
    }
    Ok(())
}
