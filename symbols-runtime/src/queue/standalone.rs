//! A launch that is in no stream's order, and so waits for none of it. The caller must hold no lock, since this waits.

use super::certainty::wait_until_certain;
use super::memory::Memory;
use crate::Result;
use crate::driver::{Command, Context, Kernel, NdRange, Queue};

/// Runs `kernel` as one work-item, and returns all the bytes of each of `outputs`, which start as zeros.
///
/// # Safety
///
/// The kernel must be sound to run so, with the arguments that it has, and those must be alive.
pub unsafe fn run_alone<const N: usize>(
    context: &Context,
    kernel: &Kernel,
    outputs: [&Memory; N],
) -> Result<[Vec<u8>; N]> {
    let queue = Queue::new(context, false)?;
    let run = |command: Command<'_>| {
        // SAFETY: the caller vouches for the kernel, and host memory is borrowed until the command has ended.
        let event = unsafe { queue.enqueue_with_event(command, &[]) }?;
        wait_until_certain(|| event.wait())
    };
    for memory in outputs {
        run(Command::Fill {
            to: &memory.mem,
            offset_bytes: 0,
            size_bytes: memory.size_bytes,
            byte: 0,
        })?;
    }
    run(Command::Launch {
        kernel,
        range: &NdRange::linear(1),
    })?;
    let mut results = outputs.map(|memory| vec![0; memory.size_bytes]);
    for (memory, bytes) in outputs.iter().zip(&mut results) {
        run(Command::Read {
            from: &memory.mem,
            offset_bytes: 0,
            to: &raw mut bytes[..],
        })?;
    }
    Ok(results)
}
