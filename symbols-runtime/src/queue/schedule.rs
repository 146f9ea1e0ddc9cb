//! Decides whether a command is held, sent or cancelled. Nothing here waits.

use std::sync::Arc;

use super::backlog::{Backlog, Held};
use super::command::{Command, Operation, Role};
use super::device_queue::DeviceQueue;
use super::device_queues::DeviceQueues;
use super::failures::Failures;
use super::faults::Faults;
use super::memory::{StreamId, Touch, unique_id};
use super::recovery::{recover, settle};
use super::stream_state::{StreamState, Streams};
use super::ticket::{Cause, Ticket};
use super::watcher::{Watch, rouse};
use crate::driver::{Context, Outcome, Queue};
use crate::{Error, Result};

const AWAITED: &str = "an event that it waited for has failed";

/// Whether a command can leave the host.
enum Readiness {
    /// With the failure that cancels it, if there is one.
    Ready(Option<Cause>),
    /// With what to watch. Nothing if it waits for another held command.
    Waiting(Option<Ticket>),
}

pub struct Schedule {
    context: Arc<Context>,
    pub streams: Streams,
    pub queues: DeviceQueues,
    pub backlog: Backlog,
    pub failures: Failures,
    pub faults: Faults,
    /// The order of the last command.
    pub newest: u64,
    /// Whether a thread is in a blocking call to the driver, which would hold up any other. All commands are then held.
    pub is_claimed: bool,
    /// Calls [`dispatch`](Self::dispatch), from any thread.
    resume: Arc<dyn Fn() + Send + Sync>,
}

impl Schedule {
    pub fn new(context: &Arc<Context>, resume: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self {
            context: context.clone(),
            streams: Streams::new(),
            queues: DeviceQueues::new(context.device.profile),
            backlog: Backlog::default(),
            failures: Failures::default(),
            faults: Faults::default(),
            newest: 0,
            is_claimed: false,
            resume,
        }
    }

    #[inline]
    pub fn state(&mut self, stream: StreamId) -> &mut StreamState {
        self.streams
            .get_mut(&stream)
            .expect("a stream is removed only once it is closed and idle")
    }

    pub fn open(&mut self, queue: Queue) -> Result<StreamId> {
        if !self.is_claimed {
            self.queues.cover()?;
            self.settle()?;
            self.remove_idle_streams();
        }
        let stream = StreamId(unique_id());
        let own = self.queues.add(queue, stream);
        self.streams.insert(stream, StreamState::new(own));
        Ok(stream)
    }

    fn remove_idle_streams(&mut self) {
        let Self {
            streams,
            queues,
            backlog,
            failures,
            faults,
            ..
        } = self;
        streams.retain(
            |&stream,
             StreamState {
                 own,
                 detour,
                 is_closed,
                 ..
             }| {
                let ids = || [*own].into_iter().chain(*detour);
                let is_idle = ids().all(|id| queues.all[&id].ended == queues.all[&id].sent)
                    && backlog.front(stream).is_none();
                let has_news = failures.has_unreported(stream) || faults.has_checks(stream);
                let goes = *is_closed && is_idle && !has_news;
                ids().filter(|_| goes).for_each(|id| queues.remove(id));
                !goes
            },
        );
    }

    /// Prepares for the program to enqueue its own commands on a stream's queue, which must not be claimed.
    pub fn share(&mut self, stream: StreamId) -> Result<Arc<Queue>> {
        if self.state(stream).detour.is_none() {
            self.queues.cover()?;
            self.state(stream).detour =
                Some(self.queues.add(Queue::new(&self.context, true)?, stream));
        }
        let state = self.streams.get_mut(&stream).expect("it was found above");
        let queue = self.queues.get(state.own).queue.clone();
        self.backlog
            .of(stream)
            .try_for_each(|held| state.add_placeholder(&self.context, &queue, held))?;
        Ok(queue)
    }

    /// The runtime's only queue, if there is nothing to decide about a command for it, and nothing to record.
    #[inline]
    pub fn clear_track(&mut self) -> Option<&mut DeviceQueue> {
        let is_clear = !self.is_claimed && self.backlog.is_empty() && self.failures.is_empty();
        self.queues.lone().filter(|_| is_clear)
    }

    pub fn is_unobstructed(&self) -> bool {
        self.backlog.is_empty() && self.failures.is_empty() && !self.queues.is_exposed()
    }

    /// That queue, for one blocking transfer.
    pub fn claim(&mut self) -> Option<Arc<Queue>> {
        let queue = self.clear_track()?.queue.clone();
        self.is_claimed = true;
        Some(queue)
    }

    /// `upkeep` is what the transfer was to write, if the host already takes that as done.
    pub fn end_claim(&mut self, outcome: &Outcome, upkeep: Option<Touch>) {
        self.is_claimed = false;
        match outcome {
            Ok(()) => self.queues.retire_all(),
            Err(error) => self.failures.lose_for_good(upkeep.as_slice(), 0, error),
        }
        if !self.backlog.is_empty() {
            self.dispatch();
        }
    }

    /// Returns whether the caller should go on to [`Scheduler::throttle`](super::Scheduler::throttle).
    ///
    /// # Safety
    ///
    /// The command must be as its type demands.
    #[inline]
    pub unsafe fn submit(&mut self, stream: StreamId, command: Command<'_>) -> Result<bool> {
        self.newest += 1;
        let order = self.newest;
        if !self.faults.is_empty() {
            self.faults.note(stream, &command);
        }
        let is_plain = self.backlog.is_empty() && !self.is_claimed && !command.has_conditions();
        let readiness = if is_plain {
            Readiness::Ready(None)
        } else {
            self.readiness(stream, &command, order)
        };
        match readiness {
            // SAFETY: the caller's promise, and it is ready.
            Readiness::Ready(cause) => unsafe { self.send(stream, &command, order, cause, None) },
            Readiness::Waiting(_) => self.hold(stream, command, order),
        }
    }

    fn readiness(&mut self, stream: StreamId, command: &Command<'_>, order: u64) -> Readiness {
        let may_overtake = command.role == Role::Internal && self.state(stream).detour.is_none();
        let is_behind = !may_overtake
            && self
                .backlog
                .front(stream)
                .is_some_and(|first| first.order < order);
        if self.is_claimed
            || is_behind
            || self.backlog.conflicts(&command.touches, order)
            || command.after.iter().any(Ticket::is_held)
        {
            return Readiness::Waiting(None);
        }
        let mut root = None;
        // To hold a command on a shared queue is slow, and the program's commands can have the driver cancel it anyway.
        let is_shared = self.state(stream).detour.is_some();
        for gate in command
            .gates()
            .filter(|gate| !(is_shared && gate.is_foreign_command()))
        {
            let ending = gate.peek().and_then(|ending| {
                if ending.is_some() && !gate.is_foreign() {
                    self.settle().map(|()| ending)
                } else {
                    Ok(ending)
                }
            });
            match ending.transpose() {
                None => return Readiness::Waiting(Some(gate.clone())),
                Some(outcome) => root = root.or(outcome.and_then(|outcome| outcome).err()),
            }
        }
        let failed = command
            .after
            .iter()
            .chain(command.gates())
            .find_map(Ticket::cause);
        let root = failed.map(|cause| cause.root.clone()).or(root);
        Readiness::Ready(root.map(|root| Cause {
            root,
            path: Some(AWAITED),
        }))
    }

    fn hold(&mut self, stream: StreamId, command: Command<'_>, order: u64) -> Result<bool> {
        let mut held = Held {
            order,
            command: command.into_owned()?,
            placeholder: None,
        };
        let state = self
            .streams
            .get_mut(&stream)
            .expect("a command's stream is open");
        if state.detour.is_some() {
            let queue = self.queues.get(state.own).queue.clone();
            if let Err(error) = state.add_placeholder(&self.context, &queue, &mut held) {
                // That ends the stand-in, if there is one.
                held.command
                    .ticket
                    .iter()
                    .for_each(|ticket| ticket.release(None));
                return Err(error);
            }
        }
        let is_first = self.backlog.front(stream).is_none();
        self.backlog.insert(stream, held);
        if is_first {
            self.dispatch();
        }
        Ok(self.backlog.is_full(stream))
    }

    /// Sends or cancels every held command that is ready.
    pub fn dispatch(&mut self) {
        let mut has_sent = false;
        while self
            .backlog
            .streams()
            .into_iter()
            .fold(false, |any, stream| self.dispatch_stream(stream) | any)
        {
            has_sent = true;
        }
        if has_sent {
            if let Err(error) = self
                .queues
                .all
                .values_mut()
                .try_for_each(|track| track.flush())
            {
                log::warn!("a command may start late: {error}");
            }
            rouse();
        }
    }

    /// Returns whether any command has left.
    fn dispatch_stream(&mut self, stream: StreamId) -> bool {
        let mut has_sent = false;
        while let Some(held) = self.backlog.pop(stream) {
            let readiness = match self.readiness(stream, &held.command, held.order) {
                Readiness::Ready(cause) => self
                    .congestion(stream)
                    .map_or(Readiness::Ready(cause), |oldest| {
                        Readiness::Waiting(Some(oldest))
                    }),
                waiting => waiting,
            };
            match readiness {
                Readiness::Ready(cause) => self.send_held(stream, held, cause),
                Readiness::Waiting(awaited) => {
                    self.backlog.insert(stream, held);
                    self.watch(stream, awaited);
                    return has_sent;
                }
            }
            has_sent = true;
        }
        self.watch(stream, None);
        has_sent
    }

    fn congestion(&mut self, stream: StreamId) -> Option<Ticket> {
        let track = self.state(stream).late_track();
        self.queues.congestion(track).ok()??;
        self.settle().ok()?;
        self.queues
            .congestion(track)
            .ok()?
            .map(|oldest| Ticket::foreign(oldest, false))
    }

    fn watch(&mut self, stream: StreamId, awaited: Option<Ticket>) {
        let resume = self.resume.clone();
        let current = &mut self.state(stream).watch;
        let Some(ticket) = awaited else {
            return *current = None;
        };
        if !current
            .as_ref()
            .is_some_and(|(watched, _)| watched.is(&ticket))
        {
            let warn = |error: &Error| {
                log::warn!("held commands will start only when something waits: {error}")
            };
            *current = Watch::new(ticket.clone(), move || resume())
                .inspect_err(warn)
                .ok()
                .map(|watch| (ticket, watch));
        }
    }

    fn send_held(&mut self, stream: StreamId, held: Held, cause: Option<Cause>) {
        let Held { order, command, .. } = &held;
        // SAFETY: whoever submitted the command vouched for it, and it is ready.
        let mut send = || unsafe { self.send(stream, command, *order, cause.clone(), Some(&held)) };
        // The call that made it has returned, so it cannot be made again as after any other refusal.
        if let Err(error) = send().or_else(|_| send()) {
            self.abandon(stream, command, *order, &Cause::own(error));
        }
    }

    /// Notes a command that the driver has refused after its call returned.
    fn abandon(&mut self, stream: StreamId, command: &Command<'_>, order: u64, cause: &Cause) {
        self.failures
            .fail(stream, command.role, &command.touches, order, cause);
        if command.role == Role::Internal {
            self.failures
                .lose_for_good(&command.touches, order, &cause.root);
        }
        if let Some(ticket) = &command.ticket {
            ticket.fail(cause);
            ticket.release(None);
        }
    }

    /// Sends the command, or a marker in its place if it is cancelled. If this fails, neither has happened.
    ///
    /// # Safety
    ///
    /// The command must be as its type demands, and ready, with `cause` as its gates left it.
    #[inline]
    unsafe fn send(
        &mut self,
        stream: StreamId,
        command: &Command<'_>,
        order: u64,
        mut cause: Option<Cause>,
        held: Option<&Held>,
    ) -> Result<bool> {
        let state = self.state(stream);
        let track = if held.is_some() {
            state.late_track()
        } else {
            state.own
        };
        // A chain asks about the newest command anyway. Without one, a failure is found when something waits.
        if self.queues.needs_chain(track) && self.queues.has_new_failure()? {
            recover(&mut self.queues, &mut self.failures, &self.streams)?;
        }
        let mut after = Vec::new();
        let start = held
            .and_then(|held| held.placeholder.as_ref())
            .map(|placeholder| &placeholder.start);
        for event in command.after.iter().filter_map(Ticket::event).chain(start) {
            match event.peek()? {
                None => after.push(event.try_clone()?),
                Some(outcome) => {
                    cause = cause.or(outcome.err().map(|root| Cause {
                        root,
                        path: Some(AWAITED),
                    }))
                }
            }
        }
        if command.role == Role::Internal {
            cause = None;
        }
        if cause.is_none() && !self.failures.is_empty() {
            cause = self
                .failures
                .obstacle(stream, command.role, &command.touches, order);
        }
        let marker;
        let sent = match &cause {
            Some(_) if command.role != Role::Internal => {
                // So whoever waits for it also waits for the work before it.
                marker = Command {
                    ticket: command.ticket.clone(),
                    ..Command::new(Operation::Marker, Role::Query, &[])
                };
                &marker
            }
            _ => command,
        };
        if let Some((ticket, cause)) = command.ticket.as_ref().zip(cause.as_ref()) {
            ticket.fail(cause);
        }
        let state = self
            .streams
            .get_mut(&stream)
            .expect("a command's stream is open");
        // SAFETY: the caller's promise. A launch whose values failed to arrive has become a marker.
        let (point, needs_throttle) =
            unsafe { self.queues.send(track, sent, order, state.last, after) }?;
        state.last = Some(point);
        match &cause {
            Some(cause) => self
                .failures
                .fail(stream, command.role, &command.touches, order, cause),
            None if self.failures.is_empty() => {}
            None => self.failures.succeed(&command.touches, order),
        }
        Ok(needs_throttle)
    }

    /// Finds out what has ended, and how, and gives up what it borrowed.
    pub fn settle(&mut self) -> Result<()> {
        if self.is_claimed {
            return Ok(());
        }
        settle(&mut self.queues, &mut self.failures, &self.streams)
    }
}
