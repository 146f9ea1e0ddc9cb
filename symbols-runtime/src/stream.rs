//! Queues of work.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use crate::driver::{Context, Postponement, Queue};
use crate::queue::{Completion, Encoder, StreamId, Ticket, check_context};
use crate::shared::Shared;
use crate::store::{InstanceId, Storage};
use crate::{Event, Result};

/// A queue of copies and launches, which take effect in the order that they are made.
///
/// A [`Runtime`](crate::Runtime) dereferences to its default stream, so all these calls can be made on it.
/// [`Runtime::stream`](crate::Runtime::stream) makes further ones. Calls on different streams that touch the same
/// symbol, buffer or image also take effect in the order made, unless both only read; other work can overlap.
///
/// A clone is another handle to the same stream. Dropping a stream lets its work run on.
#[derive(Clone)]
pub struct Stream {
    pub(crate) shared: Arc<Shared>,
    open: Arc<OpenStream>,
    /// The set of the symbols' values that calls are for. `None` for the one that the runtime started with.
    pub(crate) instance: Option<Arc<Instance>>,
}

/// Keeps a further set of the symbols' values.
pub(crate) struct Instance {
    id: InstanceId,
    shared: Arc<Shared>,
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _releases = Postponement::begin();
        let order = self.shared.storage.lock();
        order.borrow_mut().stores.remove_instance(self.id);
    }
}

/// Closes the stream when its last handle goes.
struct OpenStream {
    id: StreamId,
    shared: Arc<Shared>,
}

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.shared.scheduler.close(self.id);
    }
}

/// # Waiting, events and threads
impl Stream {
    pub(crate) fn new(
        shared: Arc<Shared>,
        instance: Option<Arc<Instance>>,
        queue: Queue,
    ) -> Result<Self> {
        let open = Arc::new(OpenStream {
            id: shared.scheduler.open(queue)?,
            shared: shared.clone(),
        });
        Ok(Self {
            shared,
            open,
            instance,
        })
    }

    /// The same queue, with new values for all symbols.
    pub(crate) fn with_new_instance(&self) -> Result<Self> {
        let instance = Arc::new(Instance {
            id: InstanceId::unique(),
            shared: self.shared.clone(),
        });
        self.ordered(|storage, encoder| storage.add_instance(encoder, instance.id))?;
        Ok(Self {
            instance: Some(instance),
            ..self.clone()
        })
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.shared.context
    }

    /// Runs `step` as one call in the runtime's order. It must not wait for the device, or compile: it hands back
    /// what is to be waited for.
    #[inline]
    pub(crate) fn ordered<T>(
        &self,
        step: impl FnOnce(&mut Storage, &mut Encoder) -> Result<T>,
    ) -> Result<T> {
        let Shared {
            scheduler, storage, ..
        } = &*self.shared;
        let releases = Postponement::begin();
        let (result, needs_throttle) = {
            let order = storage.lock();
            let storage = &mut *order.borrow_mut();
            storage.stores.current = self
                .instance
                .as_ref()
                .map_or(InstanceId::FIRST, |instance| instance.id);
            let mut encoder = Encoder::new(scheduler, self.open.id);
            if storage.deferred_writes.is_some() {
                encoder.defer_writes();
            }
            let result = step(storage, &mut encoder);
            if let Some(deferred) = &mut storage.deferred_writes {
                deferred.extend(encoder.into_deferred_writes());
                return result;
            }
            (result, encoder.needs_throttle())
        };
        drop(releases);
        if needs_throttle {
            scheduler.throttle(self.open.id);
        }
        result
    }

    /// Makes the calls of `steps` one call in the runtime's order. Their waits all come at its end, with the runtime unlocked.
    pub(crate) fn as_one_call<T>(&self, steps: impl FnOnce() -> Result<T>) -> Result<T> {
        let releases = Postponement::begin();
        let order = self.shared.storage.lock();
        if order.borrow().deferred_writes.is_some() {
            // These steps are a part of a larger call, which waits for them.
            return steps();
        }
        order.borrow_mut().deferred_writes = Some(Vec::new());
        let result = catch_unwind(AssertUnwindSafe(steps));
        let writes = order
            .borrow_mut()
            .deferred_writes
            .take()
            .unwrap_or_default();
        drop(order);
        drop(releases);
        let result = result.unwrap_or_else(|panic| resume_unwind(panic));
        self.shared.scheduler.throttle(self.open.id);
        for ticket in writes {
            self.completion(ticket).wait()?;
        }
        result
    }

    /// The queue, for the program's own commands. It may wait for another thread's transfer.
    pub(crate) fn share(&self) -> Result<Arc<Queue>> {
        self.shared.scheduler.share(self.open.id)
    }

    pub(crate) fn completion(&self, ticket: Ticket) -> Completion {
        Completion::new(&self.shared.scheduler, ticket)
    }

    pub(crate) fn event(&self, ticket: Ticket) -> Event {
        Event::new(self.context(), self.completion(ticket))
    }

    pub(crate) fn wait_list(&self, events: &[&Event]) -> Result<Vec<Ticket>> {
        let ticket = |event: &&Event| {
            check_context(&event.context, self.context())?;
            Ok(event.completion.ticket.clone())
        };
        events.iter().map(ticket).collect()
    }

    /// Runs `step` with no other thread's call on this runtime coming between its calls. Use it to set symbols and
    /// launch as one step.
    ///
    /// Other threads wait meanwhile, so `step` must not wait for them. Nothing is undone if it fails.
    pub fn atomically<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        let _alone = self.shared.storage.lock();
        step()
    }

    /// An event that ends when this stream's work so far has, as `cudaEventRecord` gives. It also makes sure that
    /// the work starts, which some drivers put off until something waits for it.
    pub fn record(&self) -> Result<Event> {
        let ticket = self.ordered(|_, encoder| encoder.record())?;
        Ok(self.event(ticket))
    }

    /// Makes this stream's later work wait for `events`, as `cudaStreamWaitEvent` does. It does not block.
    ///
    /// If one of them fails, that work is cancelled, up to the [`synchronize`](Self::synchronize) that reports it.
    pub fn wait_for(&self, events: &[&Event]) -> Result<()> {
        let after = self.wait_list(events)?;
        self.ordered(|_, encoder| encoder.wait_for(&after))
    }

    /// Waits for this stream's work so far, and reports whether it failed.
    ///
    /// Until a failure has been reported so, reads and launches that need what the failed work should have written
    /// fail too. Afterwards they find what earlier work left.
    pub fn synchronize(&self) -> Result<()> {
        self.shared.synchronize(Some(self.open.id))
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("device", &self.context().device.name)
            .finish_non_exhaustive()
    }
}
