//! Decides whether a command leaves the host now or is held, and lets held commands go once they can. Nothing here waits.
//!
//! A command is held while any of these is true:
//!
//! - One of its [gates](Command::gates) has not ended.
//! - An earlier command that it must follow is held: one of its stream, one in its wait list, or one that conflicts with it.
//! - A thread has [claimed](Schedule::claim) the queue.

use std::sync::Arc;

use super::backlog::{Backlog, Held};
use super::command::{Command, Role};
use super::device_queue::DeviceQueue;
use super::faults::Faults;
use super::memory::{StreamId, Touch};
use super::sender::{Destination, Sender};
use super::ticket::{Cause, Ticket};
use super::watcher;
use crate::Result;
use crate::driver::{Context, Outcome, Queue};

/// Whether a command can leave the host.
enum Readiness {
    /// It can. If something that it waited for has failed, this is that failure.
    Ready(Option<Cause>),
    /// It cannot until this has ended.
    Awaits(Ticket),
    /// It cannot until a held command has left or the claim has ended. Either is followed by a dispatch.
    Blocked,
}

pub struct Schedule {
    context: Arc<Context>,
    pub sender: Sender,
    pub backlog: Backlog,
    pub faults: Faults,
    /// The order of the last command that was submitted.
    pub newest_order: u64,
    /// Whether a thread has the queue to itself, for a blocking transfer.
    pub is_claimed: bool,
    /// Locks the schedule and calls [`dispatch`](Self::dispatch), from any thread.
    resume: Arc<dyn Fn() + Send + Sync>,
}

/// # Streams
impl Schedule {
    pub fn new(context: &Arc<Context>, resume: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self {
            context: context.clone(),
            sender: Sender::new(context.device.profile),
            backlog: Backlog::default(),
            faults: Faults::default(),
            newest_order: 0,
            is_claimed: false,
            resume,
        }
    }

    /// Adds a stream, and removes the closed ones that have nothing left to do or to report.
    pub fn open(&mut self, queue: Queue) -> Result<StreamId> {
        if !self.is_claimed {
            self.sender.queues.track_all()?;
            self.sender.settle()?;
            let is_needed =
                |stream| self.backlog.front(stream).is_some() || self.faults.has_checks(stream);
            self.sender.remove_finished_streams(is_needed);
        }
        Ok(self.sender.add_stream(queue))
    }

    /// Prepares for the program to enqueue its own commands on a stream's queue, which must not be claimed.
    pub fn share(&mut self, stream: StreamId) -> Result<Arc<Queue>> {
        self.sender.add_side_queue(&self.context, stream)?;
        for held in self.backlog.of(stream) {
            held.keep_place(&self.context, &mut self.sender, stream)?;
        }
        Ok(self.sender.main_queue(stream).clone())
    }

    /// Whether no command is held, none is known to have failed, and the program has none of the queues.
    pub fn is_unobstructed(&self) -> bool {
        self.backlog.is_empty()
            && self.sender.failures.is_empty()
            && !self.sender.queues.is_shared()
    }

    /// Finds out what has ended, and how, and frees what it kept alive.
    pub fn settle(&mut self) -> Result<()> {
        if self.is_claimed {
            return Ok(());
        }
        self.sender.settle()
    }
}

/// # Short cuts for a runtime with one queue
impl Schedule {
    /// The runtime's only queue, if there is nothing to decide about a command for it, and nothing to record.
    #[inline]
    pub fn direct_queue(&mut self) -> Option<&mut DeviceQueue> {
        if self.is_claimed || !self.backlog.is_empty() || !self.sender.failures.is_empty() {
            return None;
        }
        self.sender.queues.only_queue()
    }

    /// Gives that queue to the caller for one blocking transfer. NVIDIA's driver would hold up any other thread's
    /// command meanwhile, with our locks held, so all commands are held here until [`end_claim`](Self::end_claim).
    pub fn claim(&mut self) -> Option<Arc<Queue>> {
        let queue = self.direct_queue()?.queue.clone();
        self.is_claimed = true;
        Some(queue)
    }

    /// `internal_write` is what the transfer was to write, if the host already takes that as done.
    pub fn end_claim(&mut self, outcome: &Outcome, internal_write: Option<Touch>) {
        self.is_claimed = false;
        match outcome {
            Ok(()) => self.sender.queues.retire_all(),
            Err(error) => {
                let failures = &mut self.sender.failures;
                failures.lose_for_good(internal_write.as_slice(), 0, error);
            }
        }
        if !self.backlog.is_empty() {
            self.dispatch();
        }
    }
}

/// # Commands
impl Schedule {
    /// Sends or holds a command. Returns whether the caller should go on to throttle its stream.
    ///
    /// # Safety
    ///
    /// The command must meet the contract of [`Command`].
    #[inline]
    pub unsafe fn submit(&mut self, stream: StreamId, command: Command<'_>) -> Result<bool> {
        self.newest_order += 1;
        let order = self.newest_order;
        if !self.faults.is_empty() {
            self.faults.note(stream, &command);
        }
        let mut failure = None;
        if !self.backlog.is_empty() || self.is_claimed || command.has_conditions() {
            match self.readiness(stream, &command, order) {
                Readiness::Ready(cause) => failure = cause,
                Readiness::Awaits(_) | Readiness::Blocked => {
                    return self.hold(stream, command, order);
                }
            }
        }
        let queue = self.sender.stream(stream).main_queue;
        let destination = Destination {
            stream,
            queue,
            order,
        };
        // SAFETY: the caller's promise, and the command is ready.
        unsafe { self.sender.send(destination, &command, failure) }
    }

    fn readiness(&mut self, stream: StreamId, command: &Command<'_>, order: u64) -> Readiness {
        let is_shared = self.sender.stream(stream).is_shared();
        // On a shared queue it would stand behind the placeholders of the commands that it overtook.
        let may_overtake = command.role == Role::Internal && !is_shared;
        let first_held = self.backlog.front(stream);
        let is_behind = !may_overtake && first_held.is_some_and(|first| first.order < order);
        if self.is_claimed
            || is_behind
            || self.backlog.conflicts(&command.touches, order)
            || command.after.iter().any(Ticket::is_held)
        {
            return Readiness::Blocked;
        }

        let mut failed_gate = None;
        for gate in command.gates() {
            // To hold a command on a shared queue is slow, and the program's commands can have the driver cancel it anyway.
            if is_shared && gate.is_foreign_command() {
                continue;
            }
            match self.outcome_of_gate(gate) {
                Ok(None) => return Readiness::Awaits(gate.clone()),
                Ok(Some(Ok(()))) => {}
                Ok(Some(Err(error))) | Err(error) => failed_gate = failed_gate.or(Some(error)),
            }
        }

        // A ticket's own cause says more than the driver's status of its event.
        let mut awaited = command.after.iter().chain(command.gates());
        let known_root = awaited.find_map(Ticket::cause).map(|it| it.root.clone());
        Readiness::Ready(known_root.or(failed_gate).map(Cause::awaited))
    }

    /// `None` while the gate has not ended. An error means that the driver does not say.
    fn outcome_of_gate(&mut self, gate: &Ticket) -> Result<Option<Outcome>> {
        let outcome = gate.peek()?;
        if outcome.is_some() && !gate.is_foreign() {
            // One of our reads may have completed on lost data. Settling gives its ticket that cause.
            self.settle()?;
        }
        Ok(outcome)
    }

    /// Returns whether the stream now has too many held commands.
    fn hold(&mut self, stream: StreamId, command: Command<'_>, order: u64) -> Result<bool> {
        let mut held = Held::new(order, command.into_owned()?);
        if self.sender.stream(stream).is_shared()
            && let Err(error) = held.keep_place(&self.context, &mut self.sender, stream)
        {
            // A placeholder may be in the queue all the same, and it ends with the ticket.
            if let Some(ticket) = &held.command.ticket {
                ticket.release(None);
            }
            return Err(error);
        }
        let is_first = self.backlog.front(stream).is_none();
        self.backlog.insert(stream, held);
        if is_first {
            // This starts to watch what the command waits for.
            self.dispatch();
        }
        Ok(self.backlog.is_full(stream))
    }

    /// Sends or cancels every held command that is ready.
    pub fn dispatch(&mut self) {
        let mut total = 0;
        // A command that leaves can free those of a stream that has already had its turn.
        loop {
            let streams = self.backlog.streams().into_iter();
            let count: usize = streams.map(|stream| self.dispatch_stream(stream)).sum();
            if count == 0 {
                break;
            }
            total += count;
        }
        if total > 0 {
            if let Err(error) = self.sender.queues.flush_all() {
                log::warn!("a command may start late: {error}");
            }
            // Tickets that it watches may have events now.
            watcher::wake();
        }
    }

    /// Lets a stream's held commands leave, up to the first that cannot. Returns how many have left.
    fn dispatch_stream(&mut self, stream: StreamId) -> usize {
        let mut count = 0;
        let mut awaited = None;
        while let Some(held) = self.backlog.pop(stream) {
            match self.readiness_of_held(stream, &held) {
                Readiness::Ready(failure) => {
                    self.send_held(stream, &held, failure);
                    count += 1;
                    continue;
                }
                Readiness::Awaits(ticket) => awaited = Some(ticket),
                Readiness::Blocked => {}
            }
            self.backlog.insert(stream, held);
            break;
        }
        self.sender.stream(stream).watch(awaited, &self.resume);
        count
    }

    /// No caller is there to be throttled for a held command, so it also waits for room in its queue.
    fn readiness_of_held(&mut self, stream: StreamId, held: &Held) -> Readiness {
        let readiness = self.readiness(stream, &held.command, held.order);
        if matches!(readiness, Readiness::Ready(_))
            && let Ok(Some(room)) = self.room_for_held(stream)
        {
            return Readiness::Awaits(room);
        }
        readiness
    }

    /// What must end before the stream's queue for held commands takes another, if anything.
    fn room_for_held(&mut self, stream: StreamId) -> Result<Option<Ticket>> {
        let queue = self.sender.stream(stream).queue_for_held();
        if self.sender.queues.congestion(queue)?.is_none() {
            return Ok(None);
        }
        self.settle()?;
        let event = self.sender.queues.congestion(queue)?;
        Ok(event.map(|event| Ticket::foreign(event, false)))
    }

    fn send_held(&mut self, stream: StreamId, held: &Held, failure: Option<Cause>) {
        let destination = Destination {
            stream,
            queue: self.sender.stream(stream).queue_for_held(),
            order: held.order,
        };
        // SAFETY: whoever submitted the command vouched for it, and it is ready.
        let mut send = || unsafe {
            self.sender
                .send(destination, &held.command, failure.clone())
        };
        // The call that made the command has returned, and cannot try again after a refusal. So one retry is made here.
        if let Err(error) = send().or_else(|_| send()) {
            self.sender.abandon(destination, &held.command, error);
        }
    }
}
