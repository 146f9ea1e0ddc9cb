//! Lets a program enqueue a kernel itself.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use opencl3::command_queue::CommandQueue;

use super::code::DriverKernel;
use super::parameters::FIRST_USER_ARGUMENT;
use super::steps::{Arguments, Need, Prepared};
use super::{Grid, Kernel};
use crate::driver::Queue;
use crate::queue::{Encoder, Ticket};
use crate::store::Storage;
use crate::{Error, ErrorKind, Result, Stream};

impl Kernel {
    /// The index, for `clSetKernelArg`, of the first argument that the source declares. The rest follow it.
    pub const FIRST_ARGUMENT: u32 = FIRST_USER_ARGUMENT as u32;

    /// Sets the hidden arguments, and calls `enqueue` with the kernel and the stream's queue as opencl3 types. It sets
    /// the source's own arguments, from [`FIRST_ARGUMENT`](Self::FIRST_ARGUMENT) on, and enqueues the kernel. Its
    /// use of symbols is then ordered like that of any other launch.
    ///
    /// Other threads' calls wait while `enqueue` runs, as in [`Stream::atomically`]. The library cannot cancel what it
    /// enqueues: if an event that the stream waits for fails later, the kernel runs, and its results count as failed.
    ///
    /// The kernel has no symbol [frozen](crate::Passing::Frozen), and reads their current values as it does any other's.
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
        self.0
            .launch_by_hand(stream, grid.into(), enqueue)
            .map_err(|error| self.0.blame(error))
    }
}

impl Prepared {
    fn launch_by_hand<T>(
        &self,
        stream: &Stream,
        grid: Grid,
        enqueue: impl FnOnce(&opencl3::kernel::Kernel, &CommandQueue) -> opencl3::Result<T>,
    ) -> Result<T> {
        self.check_stream(stream)?;
        let queue = stream.share()?;
        let mut enqueue = Some(enqueue);
        let (enqueued, ordered) = loop {
            let attempt = stream.as_one_call(|| {
                let their_kernel = self.arguments.lock().plain.bindings.kernel.to_opencl3()?;
                let their_queue = queue.to_opencl3()?;
                let need = stream
                    .ordered(|storage, encoder| self.begin_by_hand(storage, encoder, grid))?;
                if let Some(need) = need {
                    return Ok(ControlFlow::Continue(need));
                }
                let enqueue = enqueue.take().expect("the loop ends once it has run");
                // What the program enqueued before a panic must be ordered too.
                let enqueued =
                    catch_unwind(AssertUnwindSafe(|| enqueue(&their_kernel, &their_queue)));
                let ordered = stream.ordered(|_, encoder| self.end_by_hand(encoder, &queue));
                Ok(ControlFlow::Break((enqueued, ordered)))
            })?;
            match attempt {
                ControlFlow::Continue(need) => self.meet(need, stream)?,
                ControlFlow::Break(results) => break results,
            }
        };
        // If later commands could not be put behind the kernel, only a wait keeps them in order.
        let ordered = ordered.or_else(|_| queue.finish());
        let enqueued = enqueued.unwrap_or_else(|panic| resume_unwind(panic));
        ordered?;
        enqueued
            .map_err(|cause| Error::new(ErrorKind::Driver, cause.to_string()).with_code(cause.0))
    }

    /// Sets the hidden arguments, and makes the queue wait for all that the kernel depends on.
    fn begin_by_hand(
        &self,
        storage: &mut Storage,
        encoder: &mut Encoder,
        grid: Grid,
    ) -> Result<Option<Need>> {
        let Arguments {
            parameters,
            plain: DriverKernel {
                bindings, limits, ..
            },
            ..
        } = &mut *self.arguments.lock();
        let range = &grid.check(limits, &encoder.context.device)?;
        self.groups.apply(range.global, range.local)?;
        bindings.begin();
        bindings.forget(parameters.indices())?;
        self.hidden.prepare(storage, encoder, &())?;
        if let Some(need) = self.set_hidden(storage, encoder, range, bindings)? {
            return Ok(Some(need));
        }
        let reads: Vec<_> = bindings
            .awaited()
            .map(|fetch| fetch.ticket.clone())
            .collect();
        if reads.iter().any(Ticket::is_held) && encoder.awaits_user_event() {
            return Err(Error::invalid(
                "it takes a symbol by value, and the copy on the device that sets that symbol may be waiting for a user \
                 event; set the event first, or build with `Passing::Pointer` for the symbol",
            ));
        }
        if reads.is_empty() {
            encoder.fence(bindings, &[]).map(|()| None)
        } else {
            Ok(Some(Need::Values(reads)))
        }
    }

    /// Makes later commands that use the kernel's symbols wait for what the program has enqueued.
    fn end_by_hand(&self, encoder: &mut Encoder, queue: &Queue) -> Result<()> {
        let bindings = &mut self.arguments.lock().plain.bindings;
        // Without a wait list, a barrier waits for all that an out-of-order queue holds. PoCL lets the fence overtake it.
        let barrier = queue.is_out_of_order.then(|| {
            queue
                .barrier(&[])
                .map(|event| Ticket::foreign(event, false))
        });
        let ended = self.hidden.send(encoder, bindings, |encoder, bindings| {
            encoder.fence(bindings, barrier.transpose()?.as_slice())
        });
        bindings.begin();
        ended
    }
}
