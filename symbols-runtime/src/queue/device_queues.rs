//! A runtime's queues, and the order between them.

use std::collections::BTreeMap;

use super::command::{Command, Operation};
use super::device_queue::{DeviceQueue, Manner};
use super::hazards::{Hazards, Point, QueueId};
use super::memory::{StreamId, unique_id};
use super::ticket::Ticket;
use crate::Result;
use crate::driver::{Event, Profile, Queue};

/// After a queue has been waited for, so many of its commands have events, so that the next wait is for no more than
/// it must be.
const SOUGHT_COMMANDS: u64 = 1024;

pub struct DeviceQueues {
    pub all: BTreeMap<QueueId, DeviceQueue>,
    hazards: Hazards,
    /// What every command comes after. It stands in for hazards that were not recorded, or that cancelled commands hide.
    floor: Vec<Point>,
    /// Whether the program has one of the queues. Its commands can then hold up ours, or have the driver cancel them.
    is_exposed: bool,
    profile: Profile,
}

impl DeviceQueues {
    pub fn new(profile: Profile) -> Self {
        Self {
            all: BTreeMap::new(),
            hazards: Hazards::default(),
            floor: Vec::new(),
            is_exposed: false,
            profile,
        }
    }

    pub fn add(&mut self, queue: Queue, stream: StreamId) -> QueueId {
        // What a lone queue's commands touch is not recorded.
        if self.all.len() == 1 {
            self.raise_floor();
        }
        let id = QueueId(unique_id());
        self.all.insert(id, DeviceQueue::new(queue, stream));
        id
    }

    /// Everything on it must have ended.
    pub fn remove(&mut self, id: QueueId) {
        self.all.remove(&id);
        self.hazards.forget(id);
    }

    #[inline]
    pub fn get(&mut self, id: QueueId) -> &mut DeviceQueue {
        self.all
            .get_mut(&id)
            .expect("a stream's queues are removed with it")
    }

    /// The only queue, if there is no other, and if a command on it that succeeds shows that all before it have.
    #[inline]
    pub fn lone(&mut self) -> Option<&mut DeviceQueue> {
        let is_lone = self.all.len() == 1 && !self.is_exposed && self.profile.fault_ends_context;
        self.all
            .first_entry()
            .filter(|_| is_lone)
            .map(|entry| entry.into_mut())
    }

    #[inline]
    pub fn is_exposed(&self) -> bool {
        self.is_exposed
    }

    pub fn expose(&mut self) {
        self.is_exposed = true;
    }

    /// Marks the end of every queue's work so far, so that it can be waited for apart from what follows.
    pub fn cover(&mut self) -> Result<()> {
        self.all
            .values_mut()
            .try_for_each(|track| track.cover(track.sent))
    }

    /// Enqueues `command` after `after`, the `previous` one of its stream, and those that it conflicts with. Returns its
    /// place, and whether it is time to see what has ended.
    ///
    /// # Safety
    ///
    /// As for [`DeviceQueue::send`].
    #[inline]
    pub unsafe fn send(
        &mut self,
        id: QueueId,
        command: &Command<'_>,
        order: u64,
        previous: Option<Point>,
        mut after: Vec<Event>,
    ) -> Result<(Point, bool)> {
        let has_company = self.all.len() > 1 || self.is_exposed;
        if has_company {
            self.add_dependencies(id, command, previous, &mut after)?;
        }
        let is_logged = self.is_exposed || !self.profile.fault_ends_context;
        let is_launch = matches!(
            command.operation,
            Operation::Launch(..) | Operation::SavedLaunch(..)
        );
        let manner = Manner {
            // Another queue is likely to want a transfer's result, and should not wait for the launches after it.
            has_event: is_logged || has_company && !is_launch && command.staged_bytes() == 0,
            is_logged,
            is_flushed: has_company && !self.profile.starts_without_flush,
        };
        let capacity = self.profile.queue_capacity;
        let track = self.get(id);
        // SAFETY: the caller's promise.
        let is_checkpoint = unsafe { track.send(command, order, &after, manner) }?;
        let needs_throttle = is_checkpoint
            || track.is_full()
            || capacity.is_some_and(|capacity| track.is_near(capacity));
        let point = Point {
            track: id,
            position: track.sent,
        };
        if has_company {
            self.hazards.record(&command.touches, point);
        }
        Ok((point, needs_throttle))
    }

    #[inline]
    fn add_dependencies(
        &mut self,
        id: QueueId,
        command: &Command<'_>,
        previous: Option<Point>,
        after: &mut Vec<Event>,
    ) -> Result<()> {
        let mut last: BTreeMap<QueueId, u64> = BTreeMap::new();
        let earlier = self
            .hazards
            .conflicts(&command.touches)
            .chain(previous)
            .chain(self.floor.iter().copied());
        earlier
            .filter(|point| point.track != id)
            .for_each(|Point { track, position }| {
                last.entry(track)
                    .and_modify(|last| *last = position.max(*last))
                    .or_insert(position);
            });
        for (other, position) in last {
            if let Some(track) = self
                .all
                .get_mut(&other)
                .filter(|track| track.ended < position)
            {
                track.sought_until = track.sent + SOUGHT_COMMANDS;
                after.extend(track.event_after(position)?);
            }
        }
        if self.needs_chain(id) {
            let track = self.get(id);
            after.extend(track.event_after(track.sent)?);
        }
        Ok(())
    }

    /// Whether each command of a queue must wait for the event of the one before. A shared queue may be out of order, and
    /// PoCL forgets the order of any queue in which a command is cancelled.
    #[inline]
    pub fn needs_chain(&mut self, id: QueueId) -> bool {
        self.is_exposed && !self.get(id).queue.always_keeps_order()
    }

    /// What to wait for before the queue is given more, if anything.
    pub fn congestion(&mut self, id: QueueId) -> Result<Option<Event>> {
        let (capacity, is_exposed) = (self.profile.queue_capacity, self.is_exposed);
        let track = self.get(id);
        if let Some(oldest) = track.flights.front().filter(|_| track.is_full()) {
            return oldest.event().try_clone().map(Some);
        }
        // To wait for only the oldest would leave room for one command, and so cost a wait for each.
        let Some(awaited) = track.flights.get(track.flights.len() / 4) else {
            return Ok(None);
        };
        // Commands behind one of the program's user events take no room in the driver, and may be there for long.
        let is_crowded = capacity.is_some_and(|capacity| track.is_near(capacity))
            && (!is_exposed || awaited.event().is_submitted());
        is_crowded.then(|| awaited.event().try_clone()).transpose()
    }

    /// Whether the newest command of any queue has failed, as it will have if the driver is cancelling them.
    pub fn has_new_failure(&mut self) -> Result<bool> {
        for flight in self
            .all
            .values_mut()
            .filter_map(|track| track.flights.back_mut())
        {
            if flight.examine()?.is_some() && flight.has_new_failure() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The event of a command that has not ended, among those that `is_wanted` picks by stream and order.
    pub fn newest_unended(
        &mut self,
        is_wanted: impl Fn(StreamId, u64) -> bool,
    ) -> Result<Option<Event>> {
        for track in self.all.values_mut() {
            track.flush()?;
            for flight in track
                .flights
                .iter_mut()
                .rev()
                .filter(|flight| is_wanted(track.stream, flight.order))
            {
                if flight.examine()?.is_none() {
                    return flight.event().try_clone().map(Some);
                }
            }
        }
        Ok(None)
    }

    pub fn is_in_flight(&self, ticket: &Ticket) -> bool {
        let mut tickets = self
            .all
            .values()
            .flat_map(|track| &track.flights)
            .filter_map(|flight| flight.ticket.as_ref());
        tickets.any(|other| other.is(ticket))
    }

    /// Puts all later commands after all earlier ones.
    pub fn raise_floor(&mut self) {
        self.floor = self
            .all
            .iter()
            .map(|(&track, DeviceQueue { sent, .. })| Point {
                track,
                position: *sent,
            })
            .collect();
    }

    /// Every command must be known to have succeeded.
    pub fn retire_all(&mut self) {
        self.all
            .values_mut()
            .for_each(|track| track.retire(track.sent));
        self.retire([]);
    }

    /// Gives up what the commands up to these points have borrowed. They must be known to have ended.
    pub fn retire(&mut self, ended: impl IntoIterator<Item = Point>) {
        ended
            .into_iter()
            .for_each(|point| self.get(point.track).retire(point.position));
        let has_ended = |point: Point| {
            self.all
                .get(&point.track)
                .is_none_or(|track| point.position <= track.ended)
        };
        self.floor.retain(|&point| !has_ended(point));
        self.hazards.prune(has_ended);
    }
}
