//! Enqueues a command that is ready to leave the host, or cancels it if a failure is in its way.

use std::sync::Arc;

use super::command::{Command, Operation, Role};
use super::device_queues::DeviceQueues;
use super::failures::Failures;
use super::hazards::QueueId;
use super::memory::{StreamId, unique_id};
use super::recovery;
use super::stream_state::{StreamState, Streams};
use super::ticket::{Cause, Ticket};
use crate::driver::{Context, Event, Profile, Queue};
use crate::{Error, Result};

/// Where a command goes.
#[derive(Clone, Copy)]
pub struct Destination {
    pub stream: StreamId,
    /// One of the stream's queues.
    pub queue: QueueId,
    /// The command's place among all of the runtime's commands.
    pub order: u64,
}

/// The streams' queues, and what is known of the commands that have left the host.
pub struct Sender {
    pub streams: Streams,
    pub queues: DeviceQueues,
    pub failures: Failures,
}

/// # Streams
impl Sender {
    pub fn new(profile: Profile) -> Self {
        Self {
            streams: Streams::new(),
            queues: DeviceQueues::new(profile),
            failures: Failures::default(),
        }
    }

    #[inline]
    pub fn stream(&mut self, stream: StreamId) -> &mut StreamState {
        self.streams
            .get_mut(&stream)
            .expect("a stream is removed only once it is closed and idle")
    }

    pub fn main_queue(&mut self, stream: StreamId) -> &Arc<Queue> {
        let id = self.stream(stream).main_queue;
        &self.queues.get(id).queue
    }

    pub fn add_stream(&mut self, queue: Queue) -> StreamId {
        let stream = StreamId(unique_id());
        let main_queue = self.queues.add(queue, stream);
        self.streams.insert(stream, StreamState::new(main_queue));
        stream
    }

    /// Gives a stream a second queue for its held commands, unless it has one.
    pub fn add_side_queue(&mut self, context: &Context, stream: StreamId) -> Result<()> {
        if !self.stream(stream).is_shared() {
            self.queues.track_all()?;
            let side_queue = self.queues.add(Queue::new(context, true)?, stream);
            self.stream(stream).side_queue = Some(side_queue);
        }
        Ok(())
    }

    /// Removes the closed streams whose commands have all ended, unless they have a failure to report or are needed.
    pub fn remove_finished_streams(&mut self, is_needed: impl Fn(StreamId) -> bool) {
        self.streams.retain(|&stream, state| {
            let is_finished = state.is_closed
                && state.queues().all(|id| self.queues.get(id).is_idle())
                && !self.failures.has_unreported(stream)
                && !is_needed(stream);
            if is_finished {
                for id in state.queues() {
                    self.queues.remove(id);
                }
            }
            !is_finished
        });
    }
}

/// # Commands
impl Sender {
    /// Enqueues the command or cancels it. If this fails, neither has happened. Returns whether the stream should be
    /// throttled.
    ///
    /// # Safety
    ///
    /// The command must meet the contract of [`Command`], and its gates must have ended. If one of them has failed,
    /// `failed_gate` must say so.
    #[inline]
    pub unsafe fn send(
        &mut self,
        to: Destination,
        command: &Command<'_>,
        failed_gate: Option<Cause>,
    ) -> Result<bool> {
        // A chain asks about the newest command anyway. Without one, a failure is found when something waits.
        if self.queues.needs_chain(to.queue) && self.queues.has_new_failure()? {
            recovery::recover(&mut self.queues, &mut self.failures, &self.streams)?;
        }
        let mut wait_list = Vec::new();
        let mut failure = failed_gate;
        for event in command.after.iter().filter_map(Ticket::event) {
            // The driver must not wait for an event that has already failed: on PoCL, that wait never ends.
            match event.peek()? {
                None => wait_list.push(event.try_clone()?),
                Some(Ok(())) => {}
                Some(Err(root)) => failure = failure.or(Some(Cause::awaited(root))),
            }
        }
        if failure.is_none() && self.failures.is_empty() {
            // SAFETY: the caller's promise.
            return unsafe { self.enqueue(to, command, wait_list) };
        }
        // SAFETY: the caller's promise.
        unsafe { self.send_among_failures(to, command, wait_list, failure) }
    }

    /// Goes on with [`send`](Self::send) when something has failed, which may or may not bear on the command.
    ///
    /// # Safety
    ///
    /// As for [`send`](Self::send).
    #[cold]
    unsafe fn send_among_failures(
        &mut self,
        to: Destination,
        command: &Command<'_>,
        wait_list: Vec<Event>,
        awaited_failure: Option<Cause>,
    ) -> Result<bool> {
        let Command { role, touches, .. } = command;
        let cause = match awaited_failure {
            Some(cause) if *role != Role::Internal => Some(cause),
            _ => self.failures.obstacle(to.stream, *role, touches, to.order),
        };
        let Some(cause) = cause else {
            // SAFETY: the caller's promise.
            let needs_throttle = unsafe { self.enqueue(to, command, wait_list) }?;
            self.failures.succeed(touches, to.order);
            return Ok(needs_throttle);
        };

        if let Some(ticket) = &command.ticket {
            ticket.fail(&cause);
        }
        // Whoever waits for a cancelled command waits for this marker, and so for the work before it.
        let marker = Command {
            ticket: command.ticket.clone(),
            ..Command::new(Operation::Marker, Role::Query, &[])
        };
        // An internal command runs even on lost data, and what it writes is then lost too.
        let sent = if *role == Role::Internal {
            command
        } else {
            &marker
        };
        // SAFETY: the caller's promise. A launch whose values failed to arrive has become a marker.
        let needs_throttle = unsafe { self.enqueue(to, sent, wait_list) }?;
        self.failures
            .fail(to.stream, *role, touches, to.order, &cause);
        Ok(needs_throttle)
    }

    /// # Safety
    ///
    /// The command must meet the contract of [`Command`], and the values that it awaits must have arrived.
    #[inline(always)]
    unsafe fn enqueue(
        &mut self,
        to: Destination,
        command: &Command<'_>,
        wait_list: Vec<Event>,
    ) -> Result<bool> {
        let state = self.streams.get_mut(&to.stream);
        let last_sent = &mut state.expect("a command's stream is open").last_sent;
        // SAFETY: the caller's promise.
        let sent = unsafe {
            self.queues
                .send(to.queue, command, to.order, *last_sent, wait_list)
        }?;
        *last_sent = Some(sent.point);
        Ok(sent.needs_throttle)
    }

    /// Fails a command that the driver has refused after its call returned.
    pub fn abandon(&mut self, to: Destination, command: &Command<'_>, error: Error) {
        let Command { role, touches, .. } = command;
        let cause = Cause::own(error);
        self.failures
            .fail(to.stream, *role, touches, to.order, &cause);
        if *role == Role::Internal {
            self.failures.lose_for_good(touches, to.order, &cause.root);
        }
        if let Some(ticket) = &command.ticket {
            ticket.fail(&cause);
            ticket.release(None);
        }
    }

    /// Finds out what has ended, and how, and frees what it kept alive.
    pub fn settle(&mut self) -> Result<()> {
        let ended = self.queues.examine()?;
        // What has ended on one queue may have come after a failure on another, which was looked at too soon.
        if ended.len() > 1 {
            self.queues.examine()?;
        }
        if self.queues.all.values().any(|it| it.has_ended_badly()) {
            recovery::recover(&mut self.queues, &mut self.failures, &self.streams)?;
        }
        self.queues.retire(ended);
        Ok(())
    }
}
