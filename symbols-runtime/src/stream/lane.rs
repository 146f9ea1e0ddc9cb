//! One queue, whose commands take effect in order, and after conflicting ones on other queues.
//!
//! A runtime's only queue needs no events, and makes none. Once there is another, or the user's own events can hold
//! it up, it is *tracked*: each command has an event, which the objects that it touches remember.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::Arc;

use super::staging::Staging;
use crate::driver::{Command, Completion, Context, Event, Queue};
use crate::memory::{Memory, unique_id};
use crate::{Result, Sampler};

pub struct Lane {
    pub context: Arc<Context>,
    pub queue: Arc<Queue>,
    id: u64,
    staging: Staging,
    is_tracked: bool,
    /// Whether a transfer waits inside the driver's call, which NVIDIA's makes twice as fast. That keeps the runtime
    /// locked, so it is only for a queue that nothing else can hold up or overlap with.
    blocks: bool,
    /// Of a tracked queue.
    last: Option<Event>,
    /// Commands that wait for the user's events, and so fail if those do. A later marker need not fail with them.
    at_risk: VecDeque<Event>,
}

/// An object that a command touches, and whether it may change it.
pub type Touch<'a> = (&'a Memory, bool);

/// A command that is still using borrowed host memory. Waiting is left to the caller so that it can first unlock the
/// runtime. Dropping it waits too, and it is never leaked.
#[must_use]
#[derive(Default)]
pub struct Borrowed<'a>(Option<Event>, PhantomData<&'a mut [u8]>);

impl Borrowed<'_> {
    pub fn wait(mut self) -> Result<()> {
        self.0.take().map_or(Ok(()), |event| event.wait())
    }

    /// # Safety
    ///
    /// The memory must stay where it is, and untouched, until the event has ended.
    pub unsafe fn detach(mut self) -> Option<Event> {
        self.0.take()
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.take().map(|event| event.wait()) {
            log::warn!("an abandoned transfer failed: {error}");
        }
    }
}

impl Lane {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let mut lane = Self::with_queue(context, Queue::new(context, false)?);
        lane.blocks = true;
        Ok(lane)
    }

    pub fn with_queue(context: &Arc<Context>, queue: Queue) -> Self {
        let (is_tracked, queue) = (queue.is_out_of_order, Arc::new(queue));
        Self {
            context: context.clone(),
            queue,
            id: unique_id(),
            staging: Staging::default(),
            is_tracked,
            blocks: false,
            last: None,
            at_risk: VecDeque::new(),
        }
    }

    pub fn is_tracked(&self) -> bool {
        self.is_tracked
    }

    pub fn start_tracking(&mut self) {
        (self.is_tracked, self.blocks) = (true, false);
    }

    /// Runs `step` with transfers that do not block.
    pub fn without_blocking<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let blocks = std::mem::take(&mut self.blocks);
        let result = step(self);
        self.blocks = blocks;
        result
    }

    /// Whether a tracked queue has nothing left to do or to report.
    pub fn is_idle(&self) -> bool {
        self.last.as_ref().is_none_or(Event::has_ended)
            && self.at_risk.iter().all(|event| matches!(event.outcome(), Ok(Some(Ok(())))))
    }

    /// Enqueues the command that `command` makes from a lasting copy of `bytes`.
    ///
    /// # Safety
    ///
    /// As for [`Queue::enqueue`], but for `bytes`.
    #[inline]
    pub(super) unsafe fn submit<'c, 't>(
        &mut self,
        bytes: &[u8],
        command: impl FnOnce(*const [u8]) -> Command<'c>,
        touches: impl Iterator<Item = Touch<'t>> + Clone,
        after: &[Event],
        completion: Completion,
    ) -> Result<Option<Event>> {
        let command = command(self.staging.admit(&self.queue, bytes)?);
        if !self.is_tracked {
            // SAFETY: the caller's promise. The staged bytes are kept until a later marker completes.
            return unsafe { self.queue.enqueue(command, after, completion) };
        }
        let mut waits: Vec<_> = self.last.iter().filter(|_| self.queue.is_out_of_order).cloned().collect();
        for (memory, is_write) in touches.clone() {
            waits.extend(memory.hazards.lock().conflicts(self.id, is_write).cloned());
        }
        // To wait for a command that has failed would fail this one, and all after it, for ever.
        waits.retain(|event| !event.has_ended());
        waits.extend_from_slice(after);
        // SAFETY: as above.
        let Some(event) = (unsafe { self.queue.enqueue(command, &waits, Completion::Event) })? else { return Ok(None) };
        for (memory, is_write) in touches {
            memory.hazards.lock().record(self.id, is_write, &event);
        }
        self.last = Some(event.clone());
        if !after.is_empty() {
            self.watch(&event);
        }
        // Another queue may only wait for a command that has been flushed.
        self.flush_to(&event)?;
        Ok(Some(event))
    }

    fn watch(&mut self, event: &Event) {
        while let Some(Ok(Some(outcome))) = self.at_risk.front().map(Event::outcome) {
            if outcome.is_err() {
                // One failure is enough to report.
                return;
            }
            self.at_risk.pop_front();
        }
        self.at_risk.push_back(event.clone());
    }

    /// Events whose outcomes tell how all the work so far went. A failure among them is given out only once.
    pub fn checkpoint(&mut self) -> Result<Vec<Event>> {
        let marker = self.marker()?;
        Ok(self.at_risk.drain(..).chain([marker]).collect())
    }

    /// Makes sure that the command of `event` gets to the device. Waiting does that too, if a flush cannot.
    pub fn flush_to(&self, event: &Event) -> Result<()> {
        self.queue.flush().or_else(|_| self.queue.flush()).or_else(|_| event.wait())
    }

    /// # Safety
    ///
    /// The host memory that the command names must be borrowed for `'a`, and hold all of an image's region.
    pub(super) unsafe fn transfer<'a>(&mut self, command: Command<'_>, touch: Touch<'_>) -> Result<Borrowed<'a>> {
        let completion = if self.blocks { Completion::Blocking } else { Completion::Event };
        // SAFETY: the caller's promise, and the result keeps the borrow until the command has ended.
        Ok(Borrowed(unsafe { self.submit(&[], |_| command, [touch].into_iter(), &[], completion) }?, PhantomData))
    }

    /// Keeps samplers until the command just enqueued has ended. Drivers do that for memory objects themselves.
    pub fn keep(&mut self, samplers: &mut Vec<Sampler>) {
        self.staging.keep(samplers);
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // The user's own commands on an adopted queue may never end, but this waits for them only if it must.
        if self.last.as_ref().is_some_and(|last| last.wait().is_ok()) {
            return;
        }
        // A command can fail while earlier ones still run.
        if let Err(error) = self.queue.finish().or_else(|_| self.queue.finish()) {
            log::warn!("work may still be running, so its staged bytes are leaked: {error}");
            std::mem::forget(std::mem::take(&mut self.staging));
        }
    }
}
