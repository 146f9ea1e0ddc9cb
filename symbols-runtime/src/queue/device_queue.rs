//! One of the driver's queues, and what is in flight on it.
//!
//! Commands are numbered by their *position* in the queue. Events cost time, so not every command has one, and one that
//! does is *tracked*. A command is *retired*, and what it kept alive is freed, only when a tracked command at or after
//! its position has ended, and all tracked ones before that.

use std::collections::VecDeque;
use std::sync::Arc;

use super::bindings::Bindings;
use super::command::{Command, Operation, Role};
use super::memory::{SamplerObject, StreamId, Touch};
use super::staging::Staging;
use super::tracked::{Redo, Tracked};
use super::transfer::Host;
use crate::Result;
use crate::driver::{self, Event, NdRange, Queue};

/// At least one in so many commands is tracked, so that the host can tell how far the device has got.
const TRACKING_INTERVAL: u64 = 256;
/// These bound the memory of a host that outruns the device.
const MOST_COMMANDS: u64 = 16 << 10;
const MOST_ARENAS: usize = 16;

/// What a command is to be sent with, at the least.
#[derive(Clone, Copy)]
pub struct SendOptions {
    pub is_tracked: bool,
    /// Whether to remember what the command touches, in case it fails. It must then be tracked.
    pub is_recoverable: bool,
    pub is_flushed: bool,
}

pub struct DeviceQueue {
    pub queue: Arc<Queue>,
    pub stream: StreamId,
    /// The position of the last command.
    pub sent: u64,
    /// The position of the last command that was flushed.
    flushed: u64,
    /// The position of the last command that was retired.
    pub retired: u64,
    /// Up to this position every command is tracked, because another queue has had to wait for this one.
    pub tracks_all_until: u64,
    pub tracked: VecDeque<Tracked>,
    /// What recoverable commands touch, each with its command's position.
    touches: VecDeque<(u64, Touch)>,
    /// The samplers that launches use, each with its command's position.
    samplers: VecDeque<(u64, Arc<SamplerObject>)>,
    staging: Staging,
}

/// # Sending
impl DeviceQueue {
    pub fn new(queue: Queue, stream: StreamId) -> Self {
        Self {
            queue: Arc::new(queue),
            stream,
            sent: 0,
            flushed: 0,
            retired: 0,
            tracks_all_until: 0,
            tracked: VecDeque::with_capacity(TRACKING_INTERVAL as usize / 2),
            touches: VecDeque::with_capacity(TRACKING_INTERVAL as usize),
            samplers: VecDeque::new(),
            staging: Staging::default(),
        }
    }

    /// Enqueues a command. Returns whether it is time to see what has ended.
    ///
    /// # Safety
    ///
    /// The command must meet the contract of [`Command`], and the values that it awaits must have arrived.
    #[inline]
    pub unsafe fn send(
        &mut self,
        command: &Command<'_>,
        order: u64,
        wait_list: &[Event],
        options: SendOptions,
    ) -> Result<bool> {
        let position = self.sent + 1;
        let is_time_to_settle = position.is_multiple_of(TRACKING_INTERVAL)
            || !self.staging.has_room(command.staged_bytes());
        let may_be_awaited = is_time_to_settle || command.ticket.is_some();
        let is_flushed = options.is_flushed || may_be_awaited;
        let is_tracked = options.is_tracked || may_be_awaited || position <= self.tracks_all_until;

        // SAFETY: the caller's promise.
        let Enqueued { event, staged } =
            unsafe { self.enqueue(&command.operation, wait_list, is_tracked) }?;
        self.sent = position;
        for sampler in command.samplers.iter() {
            self.samplers.push_back((position, sampler.clone()));
        }
        if is_flushed {
            if let Some(event) = &event {
                event.announce_end();
            }
            // The command is on its way, so this is no error of the call. It is tried again when something depends on it.
            if let Err(error) = self.flush() {
                log::warn!("a command may start late: {error}");
            }
        }
        if let Some(event) = event {
            self.track(command, order, event, staged, options.is_recoverable);
        }
        Ok(is_time_to_settle)
    }

    /// # Safety
    ///
    /// As for [`send`](Self::send).
    #[inline(always)]
    unsafe fn enqueue(
        &mut self,
        operation: &Operation<'_>,
        wait_list: &[Event],
        has_event: bool,
    ) -> Result<Enqueued> {
        // SAFETY: the caller's promise. Staged bytes are kept until the command is retired.
        let enqueue = |command: driver::Command<'_>| unsafe {
            if has_event {
                self.queue.enqueue_with_event(command, wait_list).map(Some)
            } else {
                self.queue.enqueue(command, wait_list).map(|()| None)
            }
        };
        let mut staged = None;
        let event = match operation {
            Operation::Launch(bindings, range) => {
                let kernel = &bindings.kernel;
                enqueue(driver::Command::Launch { kernel, range })
                    .map_err(|error| bindings.constant.explain(error))
            }
            Operation::SavedLaunch(saved, range) => {
                // SAFETY: by the caller's promise, its values have arrived.
                unsafe {
                    saved.with_kernel(|kernel| enqueue(driver::Command::Launch { kernel, range }))
                }
                .map_err(|error| saved.constant.explain(error))
            }
            Operation::Staged {
                to,
                offset_bytes,
                bytes,
            } => {
                let copy = self.staging.stage(bytes, self.sent);
                staged = Some(copy);
                enqueue(driver::Command::Write {
                    to: &to.mem,
                    offset_bytes: *offset_bytes,
                    from: copy.0,
                })
            }
            Operation::Transfer(transfer) => enqueue(transfer.for_driver()),
            Operation::Marker => enqueue(driver::Command::Marker),
            Operation::Barrier => enqueue(driver::Command::Barrier),
        }?;
        Ok(Enqueued { event, staged })
    }

    /// Notes the command that has just been sent.
    fn track(
        &mut self,
        command: &Command<'_>,
        order: u64,
        event: Event,
        staged: Option<Host>,
        is_recoverable: bool,
    ) {
        let position = self.sent;
        let mut own_event = Some(event);
        if let Some(ticket) = &command.ticket {
            ticket.release(own_event.take());
        }
        let mut redo = None;
        if is_recoverable {
            for touch in command.touches.iter() {
                self.touches.push_back((position, touch.clone()));
            }
            if command.role == Role::Internal {
                redo = Redo::of(&command.operation, staged);
            }
        }
        self.tracked.push_back(Tracked {
            position,
            order,
            role: command.role,
            ticket: command.ticket.clone(),
            own_event,
            outcome: None,
            is_blamed: false,
            redo,
        });
    }

    /// Does what [`send`](Self::send) would for a launch with no event. Returns `None` if it is time for an event.
    ///
    /// # Safety
    ///
    /// The kernel must be sound to run over `range` with the arguments that it has, and those must be alive.
    #[inline(always)]
    pub unsafe fn launch_untracked(
        &mut self,
        bindings: &Bindings,
        range: &NdRange,
        capacity: Option<usize>,
    ) -> Option<Result<()>> {
        let position = self.sent + 1;
        if position.is_multiple_of(TRACKING_INTERVAL)
            || self.sent < self.tracks_all_until
            || self.is_near(capacity)
        {
            return None;
        }
        let kernel = &bindings.kernel;
        let launch = driver::Command::Launch { kernel, range };
        // SAFETY: the caller's promise.
        if let Err(error) = unsafe { self.queue.enqueue(launch, &[]) } {
            return Some(Err(bindings.constant.explain(error)));
        }
        self.sent = position;
        Some(Ok(()))
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.flushed < self.sent {
            self.queue.flush()?;
            self.flushed = self.sent;
        }
        Ok(())
    }

    /// Sends a marker, unless a command at or after `position` is tracked or retired.
    pub fn track_up_to(&mut self, position: u64) -> Result<()> {
        let last = self.tracked.back();
        if position <= last.map_or(self.retired, |last| last.position) {
            return Ok(());
        }
        let order = last.map_or(0, |last| last.order);
        let marker = Command::new(Operation::Marker, Role::Query, &[]);
        let options = SendOptions {
            is_tracked: true,
            is_recoverable: false,
            is_flushed: true,
        };
        // SAFETY: a marker names no host memory.
        unsafe { self.send(&marker, order, &[], options) }.map(drop)
    }

    /// What a command must wait for in order to come after `position`, if anything.
    pub fn event_after(&mut self, position: u64) -> Result<Option<Event>> {
        if position <= self.retired {
            return Ok(None);
        }
        self.track_up_to(position)?;
        let covering = self.tracked.partition_point(|it| it.position < position);
        for index in (0..=covering).rev() {
            match self.tracked[index].examine()? {
                Some(Ok(())) => break,
                // To wait for a command that has failed would fail the next, or hang. Those before it may still be running.
                Some(Err(_)) => {}
                None => {
                    // Another queue may only wait for a command that has been flushed.
                    self.flush()?;
                    return self.tracked[index].event().try_clone().map(Some);
                }
            }
        }
        Ok(None)
    }
}

/// What is left of a command that the driver has accepted.
struct Enqueued {
    event: Option<Event>,
    /// Where the bytes of a staged write were copied to.
    staged: Option<Host>,
}

/// # What has ended
impl DeviceQueue {
    /// Asks the driver for outcomes, and returns the position up to which everything has ended.
    pub fn examine(&mut self) -> Result<u64> {
        self.note_successes();
        let mut ended = self.retired;
        for command in &mut self.tracked {
            if command.examine()?.is_none() {
                break;
            }
            ended = command.position;
        }
        Ok(ended)
    }

    /// Asks about many commands at once, and leaves any failure among them to [`Tracked::examine`]. On NVIDIA's driver,
    /// to ask about each would cost half as much as its launch.
    fn note_successes(&mut self) {
        let mut first = self.examined().count();
        while first + 1 < self.tracked.len() {
            let ended = first..first + self.count_ended(first);
            let events = self.tracked.range(ended.clone()).map(Tracked::event);
            if ended.is_empty() || !Event::have_succeeded(events) {
                break;
            }
            first = ended.end;
            for command in self.tracked.range_mut(ended) {
                command.outcome.get_or_insert(Ok(()));
            }
        }
    }

    /// How many tracked commands have ended, from the index `first` on. It may count too few.
    fn count_ended(&self, first: usize) -> usize {
        let is_complete = |command: &Tracked| command.event().seems_complete();
        if !self.queue.always_keeps_order() {
            let commands = self.tracked.range(first..);
            return commands.take_while(|it| is_complete(it)).count();
        }
        // A complete command shows that all before it have ended.
        let mut count = self.tracked.len() - first;
        while count > 0 && !is_complete(&self.tracked[first + count - 1]) {
            count /= 2;
        }
        count
    }

    /// The tracked commands up to the first whose outcome is not known.
    fn examined(&self) -> impl Iterator<Item = &Tracked> {
        self.tracked.iter().take_while(|it| it.outcome.is_some())
    }

    /// Whether a command that is ready to be retired has a failure that recovery has yet to deal with.
    pub fn has_ended_badly(&self) -> bool {
        self.examined().any(Tracked::has_new_failure)
    }

    /// Frees what the commands up to `position` have kept alive. They must be known to have ended.
    pub fn retire(&mut self, position: u64) {
        self.retired = self.retired.max(position);
        let count = self.tracked.partition_point(|it| it.position <= position);
        for command in self.tracked.drain(..count) {
            if command.has_failed() {
                command.event().leak_if_cancelled();
            }
        }
        drop_up_to(&mut self.touches, position);
        drop_up_to(&mut self.samplers, position);
        self.staging.release(position);
    }

    /// What the recoverable command at `position` touches.
    pub fn touches_at(&self, position: u64) -> Vec<Touch> {
        let start = self.touches.partition_point(|(at, _)| *at < position);
        let end = self.touches.partition_point(|(at, _)| *at <= position);
        let touches = self.touches.range(start..end);
        touches.map(|(_, touch)| touch.clone()).collect()
    }

    pub fn is_idle(&self) -> bool {
        self.retired == self.sent
    }

    /// Whether more commands would take too much memory.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.sent - self.retired > MOST_COMMANDS || self.staging.full_arenas() > MOST_ARENAS
    }

    /// Whether a driver whose queues have this capacity is close to blocking in the next enqueue. A command with an event
    /// takes the room of three.
    #[inline]
    pub fn is_near(&self, capacity: Option<usize>) -> bool {
        capacity.is_some_and(|capacity| {
            let used = (self.sent - self.retired) as usize + 2 * self.tracked.len();
            used > capacity - capacity / 8
        })
    }

    /// Waits for everything. If the driver does not say that it has ended, its host memory is leaked.
    pub fn close(mut self) {
        // The program's own commands on a shared queue may never end, so it is finished only as a last resort.
        if let Err(error) = self.wait_for_own().or_else(|_| self.queue.finish()) {
            log::warn!("work may still be running, so its host memory is leaked: {error}");
            std::mem::forget((self.staging, self.tracked, self.samplers));
        }
    }

    fn wait_for_own(&mut self) -> Result<()> {
        self.track_up_to(self.sent)?;
        for command in &self.tracked {
            drop(command.event().wait()?);
        }
        Ok(())
    }
}

/// Drops the items of the commands up to `position`.
fn drop_up_to<T>(items: &mut VecDeque<(u64, T)>, position: u64) {
    let count = items.partition_point(|(at, _)| *at <= position);
    items.drain(..count);
}
