//! One of the driver's queues, and what is in flight on it.
//!
//! Commands are numbered by their *position*. Events cost time, so not every command has one: a *flight* is a command
//! that does. Whatever a command borrows is given up only when a flight at or after it, and all before that, have ended.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Weak};

use super::bindings::Bindings;
use super::command::{Command, Host, Operation, Role, Transfer};
use super::memory::{Memory, SamplerObject, StreamId, Touch};
use super::staging::Staging;
use super::ticket::Ticket;
use crate::Result;
use crate::driver::{self, Event, NdRange, Outcome, Queue};

/// At least one in so many commands has an event, so that the host can tell how far the device has got.
const CHECKPOINT_COMMANDS: u64 = 256;
/// These bound the memory of a host that outruns the device.
const MOST_COMMANDS: u64 = 16 << 10;
const MOST_ARENAS: usize = 16;

/// What a command is to be sent with.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub has_event: bool,
    /// Whether to remember what it touches, in case it fails. That needs an event.
    pub is_logged: bool,
    pub is_flushed: bool,
}

/// What it takes to make a write again.
pub struct Redo {
    pub to: Weak<Memory>,
    pub bytes: Range<usize>,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub enum Content {
    /// In an arena, and so valid while the flight lives.
    Staged(Host),
    /// Valid while the flight's ticket lives, if that keeps it.
    Kept(Host),
    Byte(u8),
}

pub struct Flight {
    pub position: u64,
    /// Its place among all of the runtime's commands, in the order of the calls.
    pub order: u64,
    pub role: Role,
    pub ticket: Option<Ticket>,
    /// `None` if the ticket has it.
    event: Option<Event>,
    /// Once the driver has given it.
    pub outcome: Option<Outcome>,
    /// Whether it has been counted as failed.
    pub is_blamed: bool,
    pub redo: Option<Redo>,
}

impl Flight {
    pub fn event(&self) -> &Event {
        self.event
            .as_ref()
            .or_else(|| self.ticket.as_ref()?.event())
            .expect("a flight has an event")
    }

    /// Whether it has ended, and if so whether well.
    pub fn examine(&mut self) -> Result<Option<bool>> {
        if self.outcome.is_none() {
            self.outcome = self.event().peek()?;
        }
        Ok(self.outcome.as_ref().map(Result::is_ok))
    }

    pub fn has_new_failure(&self) -> bool {
        matches!(self.outcome, Some(Err(_))) && !self.is_blamed
    }
}

pub struct DeviceQueue {
    pub queue: Arc<Queue>,
    pub stream: StreamId,
    /// The positions of the last command, the last that was flushed, and the last that is known to have ended.
    pub sent: u64,
    flushed: u64,
    pub ended: u64,
    /// Up to this position every command has an event, because another queue has had to wait for this one.
    pub sought_until: u64,
    pub flights: VecDeque<Flight>,
    /// Each with its command's position.
    touches: VecDeque<(u64, Touch)>,
    samplers: VecDeque<(u64, Arc<SamplerObject>)>,
    staging: Staging,
}

impl DeviceQueue {
    pub fn new(queue: Queue, stream: StreamId) -> Self {
        Self {
            queue: Arc::new(queue),
            stream,
            sent: 0,
            flushed: 0,
            ended: 0,
            sought_until: 0,
            flights: VecDeque::with_capacity(CHECKPOINT_COMMANDS as usize / 2),
            touches: VecDeque::with_capacity(CHECKPOINT_COMMANDS as usize),
            samplers: VecDeque::new(),
            staging: Staging::default(),
        }
    }

    /// Returns whether it is time to see what has ended.
    ///
    /// # Safety
    ///
    /// The command must be as its type demands, and its gates must have ended.
    #[inline]
    pub unsafe fn send(
        &mut self,
        command: &Command<'_>,
        order: u64,
        after: &[Event],
        manner: Manner,
    ) -> Result<bool> {
        let position = self.sent + 1;
        let is_checkpoint = position.is_multiple_of(CHECKPOINT_COMMANDS)
            || !self.staging.has_room(command.staged_bytes());
        let is_flushed = manner.is_flushed || is_checkpoint || command.ticket.is_some();
        let has_event = manner.has_event
            || is_checkpoint
            || command.ticket.is_some()
            || position <= self.sought_until;
        // SAFETY: the caller's promise. Staged bytes are kept until this position has ended.
        let enqueue = |what: driver::Command<'_>| unsafe {
            if has_event {
                self.queue.enqueue_with_event(what, after).map(Some)
            } else {
                self.queue.enqueue(what, after).map(|()| None)
            }
        };
        let mut staged = None;
        let event = match &command.operation {
            Operation::Launch(bindings, range) => enqueue(driver::Command::Launch {
                kernel: &bindings.kernel,
                range,
            })
            .map_err(|error| bindings.constant.explain(error)),
            Operation::SavedLaunch(saved, range) => {
                // SAFETY: the reads of its values are among its gates.
                unsafe {
                    saved.with_kernel(|kernel| enqueue(driver::Command::Launch { kernel, range }))
                }
                .map_err(|error| saved.constant.explain(error))
            }
            &Operation::Staged {
                ref to,
                offset_bytes,
                ref bytes,
            } => {
                let from = staged.insert(self.staging.stage(bytes, self.sent)).0;
                enqueue(driver::Command::Write {
                    to: &to.mem,
                    offset_bytes,
                    from,
                })
            }
            Operation::Transfer(transfer) => enqueue(transfer.for_driver()),
            Operation::Marker => enqueue(driver::Command::Marker),
            Operation::Barrier => enqueue(driver::Command::Barrier),
        }?;
        self.sent = position;
        if !command.samplers.is_empty() {
            self.samplers.extend(
                command
                    .samplers
                    .iter()
                    .map(|sampler| (position, sampler.clone())),
            );
        }
        event
            .iter()
            .filter(|_| is_flushed)
            .for_each(Event::announce_end);
        // The command is on its way, so this is no error of the call. It is tried again when something depends on it.
        if is_flushed && let Err(error) = self.flush() {
            log::warn!("a command may start late: {error}");
        }
        if let Some(event) = event {
            self.add_flight(command, order, event, staged, manner.is_logged);
        }
        Ok(is_checkpoint)
    }

    /// Does what [`send`](Self::send) would for a launch with no event, unless it is time for one.
    ///
    /// # Safety
    ///
    /// The kernel must be sound to run over `range` with the arguments that it has, and those must be alive.
    #[inline]
    pub unsafe fn launch_unseen(
        &mut self,
        bindings: &Bindings,
        range: &NdRange,
        capacity: Option<usize>,
    ) -> Option<Result<()>> {
        let needs_event =
            (self.sent + 1).is_multiple_of(CHECKPOINT_COMMANDS) || self.sent < self.sought_until;
        if needs_event || capacity.is_some_and(|capacity| self.is_near(capacity)) {
            return None;
        }
        // SAFETY: the caller's promise.
        let sent = unsafe {
            self.queue.enqueue(
                driver::Command::Launch {
                    kernel: &bindings.kernel,
                    range,
                },
                &[],
            )
        };
        Some(
            sent.map(|()| self.sent += 1)
                .map_err(|error| bindings.constant.explain(error)),
        )
    }

    fn add_flight(
        &mut self,
        command: &Command<'_>,
        order: u64,
        event: Event,
        staged: Option<Host>,
        is_logged: bool,
    ) {
        let (position, role, ticket, mut event) =
            (self.sent, command.role, command.ticket.clone(), Some(event));
        if let Some(ticket) = &ticket {
            ticket.release(event.take());
        }
        if is_logged {
            self.touches.extend(
                command
                    .touches
                    .iter()
                    .map(|touch| (position, touch.clone())),
            );
        }
        let redo = (is_logged && role == Role::Internal)
            .then(|| redo(&command.operation, staged))
            .flatten();
        self.flights.push_back(Flight {
            position,
            order,
            role,
            ticket,
            event,
            outcome: None,
            is_blamed: false,
            redo,
        });
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.flushed < self.sent {
            self.queue.flush()?;
            self.flushed = self.sent;
        }
        Ok(())
    }

    /// Makes sure that there is a flight at or after `position`, unless that has ended.
    pub fn cover(&mut self, position: u64) -> Result<()> {
        if position > self.flights.back().map_or(self.ended, |last| last.position) {
            let order = self.flights.back().map_or(0, |last| last.order);
            let manner = Manner {
                has_event: true,
                is_flushed: true,
                ..Manner::default()
            };
            // SAFETY: a marker names no memory.
            unsafe {
                self.send(
                    &Command::new(Operation::Marker, Role::Query, &[]),
                    order,
                    &[],
                    manner,
                )
            }?;
        }
        Ok(())
    }

    /// What to wait for in order to come after `position`, if anything.
    pub fn event_after(&mut self, position: u64) -> Result<Option<Event>> {
        if position <= self.ended {
            return Ok(None);
        }
        self.cover(position)?;
        let index = self
            .flights
            .partition_point(|flight| flight.position < position);
        // To wait for a command that has failed would fail the next, or hang. And those before it may still be running.
        for index in (0..=index).rev() {
            match self.flights[index].examine()? {
                Some(true) => break,
                Some(false) => {}
                // Another queue may only wait for a command that has been flushed.
                None => {
                    return self
                        .flush()
                        .and_then(|()| self.flights[index].event().try_clone())
                        .map(Some);
                }
            }
        }
        Ok(None)
    }

    /// The position up to which everything has ended.
    pub fn examine(&mut self) -> Result<u64> {
        self.note_successes();
        let mut ended = self.ended;
        for flight in &mut self.flights {
            if flight.examine()?.is_none() {
                break;
            }
            ended = flight.position;
        }
        Ok(ended)
    }

    /// Asks about many flights at once, and leaves any failure among them to [`Flight::examine`]. On NVIDIA's driver, to ask
    /// about each would cost half as much as its launch.
    fn note_successes(&mut self) {
        let known = self.flights.iter().take_while(|it| it.outcome.is_some());
        let mut first = known.count();
        while first + 1 < self.flights.len() {
            let ended = first..first + self.count_ended(first);
            let events = self.flights.range(ended.clone()).map(Flight::event);
            if ended.is_empty() || !Event::have_succeeded(events) {
                break;
            }
            first = ended.end;
            for flight in self.flights.range_mut(ended) {
                flight.outcome.get_or_insert(Ok(()));
            }
        }
    }

    /// How many flights have ended, from the index `first` on. It may count too few.
    fn count_ended(&self, first: usize) -> usize {
        let is_complete = |flight: &Flight| flight.event().seems_complete();
        if !self.queue.always_keeps_order() {
            let flights = self.flights.range(first..);
            return flights.take_while(|it| is_complete(it)).count();
        }
        let mut count = self.flights.len() - first;
        while count > 0 && !is_complete(&self.flights[first + count - 1]) {
            count /= 2;
        }
        count
    }

    /// Gives up what the commands up to `position` have borrowed. They must be known to have ended.
    pub fn retire(&mut self, position: u64) {
        self.ended = self.ended.max(position);
        let count = self
            .flights
            .partition_point(|flight| flight.position <= position);
        let failed = self
            .flights
            .drain(..count)
            .filter(|flight| matches!(flight.outcome, Some(Err(_))));
        failed.for_each(|flight| flight.event().leak_if_cancelled());
        self.touches
            .drain(..self.touches.partition_point(|(at, _)| *at <= position));
        self.samplers
            .drain(..self.samplers.partition_point(|(at, _)| *at <= position));
        self.staging.release(position);
    }

    /// What a logged command touches.
    pub fn touches_at(&self, position: u64) -> Vec<Touch> {
        let from = self
            .touches
            .range(self.touches.partition_point(|(at, _)| *at < position)..);
        from.take_while(|(at, _)| *at == position)
            .map(|(_, touch)| touch.clone())
            .collect()
    }

    /// Whether more commands would take too much memory.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.sent - self.ended > MOST_COMMANDS || self.staging.full_arenas() > MOST_ARENAS
    }

    /// Whether a driver whose queues have this capacity is close to blocking in the next enqueue.
    #[inline]
    pub fn is_near(&self, capacity: usize) -> bool {
        (self.sent - self.ended) as usize + 2 * self.flights.len() > capacity - capacity / 8
    }

    /// Waits for everything. If the driver does not say that it has ended, its host memory is leaked.
    pub fn close(mut self) {
        // The program's own commands on a shared queue may never end, so it is finished only as a last resort.
        let waited = self.cover(self.sent).and_then(|()| {
            self.flights
                .iter()
                .try_for_each(|flight| flight.event().wait().map(drop))
        });
        if let Err(error) = waited.or_else(|_| self.queue.finish()) {
            log::warn!("work may still be running, so its host memory is leaked: {error}");
            std::mem::forget((self.staging, self.flights, self.samplers));
        }
    }
}

fn redo(operation: &Operation<'_>, staged: Option<Host>) -> Option<Redo> {
    let range = |start: usize, from: Host| start..start + from.0.len();
    let (to, bytes, content) = match operation {
        Operation::Staged {
            to, offset_bytes, ..
        } => (to, range(*offset_bytes, staged?), Content::Staged(staged?)),
        Operation::Transfer(Transfer::Write {
            to,
            offset_bytes,
            from,
        }) => (to, range(*offset_bytes, *from), Content::Kept(*from)),
        Operation::Transfer(Transfer::Fill { to, bytes, byte }) => {
            (to, bytes.clone(), Content::Byte(*byte))
        }
        _ => return None,
    };
    Some(Redo {
        to: Arc::downgrade(to),
        bytes,
        content,
    })
}
