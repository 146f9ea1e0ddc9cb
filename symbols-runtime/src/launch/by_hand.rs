//! Lets a program enqueue a kernel itself.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use opencl3::command_queue::CommandQueue;

use super::parameters::FIRST_USER_ARGUMENT;
use super::{Grid, Kernel};
use crate::{Error, ErrorKind, Result, Stream};

impl Kernel {
    /// The index, for `clSetKernelArg`, of the first argument that the source declares. The rest follow it.
    pub const FIRST_ARGUMENT: u32 = FIRST_USER_ARGUMENT as u32;

    /// Sets the hidden arguments, and calls `enqueue` with the kernel and the stream's queue as opencl3 types. It sets
    /// the source's own arguments, from [`FIRST_ARGUMENT`](Self::FIRST_ARGUMENT) on, and enqueues the kernel. Its
    /// use of symbols is then ordered like that of any other launch.
    ///
    /// opencl3's `ExecuteKernel` always starts at argument 0, so use `set_arg` and `enqueue_nd_range_kernel`.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch). Also, `enqueue` must leave the hidden arguments alone, use only the queue that
    /// it is given and no other grid than `grid`, and make no call on this runtime.
    pub unsafe fn launch_by_hand<T>(
        &self,
        stream: &Stream,
        grid: impl Into<Grid>,
        enqueue: impl FnOnce(&opencl3::kernel::Kernel, &CommandQueue) -> opencl3::Result<T>,
    ) -> Result<T> {
        let prepared = &*self.0;
        let steps = || {
            let (range, queue) = (prepared.check(stream, grid.into())?, stream.opencl3_queue()?);
            let (kernel, mut reached) = stream.ordered(|storage, lane| {
                let (parameters, bindings) = &mut *prepared.arguments.lock();
                bindings.forget(parameters.indices());
                bindings.begin(lane);
                prepared.hidden.set(storage, lane, &range, bindings)?;
                lane.barrier(bindings.reached.touches(), &[])?;
                Ok((bindings.kernel.to_opencl3()?, std::mem::take(&mut bindings.reached)))
            })?;
            // What it enqueued before a panic must be ordered too.
            let result = catch_unwind(AssertUnwindSafe(|| enqueue(&kernel, &queue)));
            let ordered = stream.ordered(|_, lane| {
                // Without a wait list, a barrier waits for all that an out-of-order queue holds.
                let ended = lane.queue.is_out_of_order.then(|| lane.queue.barrier()).transpose();
                let ended =
                    ended.and_then(|_| lane.barrier(reached.touches(), &[]).map(drop)).or_else(|_| lane.queue.finish());
                lane.keep(&mut reached.samplers);
                ended
            });
            let result = result.unwrap_or_else(|panic| resume_unwind(panic));
            ordered?;
            result.map_err(|cause| Error::new(ErrorKind::Driver, cause.to_string()).with_code(cause.0))
        };
        stream.atomically(steps).map_err(|error| prepared.blame(error))
    }
}
