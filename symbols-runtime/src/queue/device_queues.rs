//! A runtime's queues, and the order between them.
//!
//! A command must come after the last one of its stream, and after those that it [conflicts](Hazards) with. Where one of
//! those is on another queue, the command is given an event to wait for. A runtime with one queue needs none of this,
//! and records nothing.

use std::collections::BTreeMap;

use super::command::Command;
use super::device_queue::{DeviceQueue, SendOptions};
use super::hazards::{Hazards, Point, QueueId};
use super::memory::{StreamId, unique_id};
use super::ticket::Ticket;
use crate::Result;
use crate::driver::{Event, Profile, Queue};

/// After a queue has been waited for, so many of its commands are tracked, so that the next wait is for no more than
/// it must be.
const TRACKED_AFTER_A_WAIT: u64 = 1024;

pub struct DeviceQueues {
    pub all: BTreeMap<QueueId, DeviceQueue>,
    hazards: Hazards,
    /// What every command comes after. It stands in for hazards that were not recorded, or that cancelled commands hide.
    floor: Vec<Point>,
    /// Whether the program has one of the queues. Its commands can then hold up ours, or have the driver cancel them.
    is_shared: bool,
    profile: Profile,
}

/// A command that has been enqueued.
pub struct Sent {
    pub point: Point,
    /// Whether it is time to see what has ended, and perhaps to wait for room.
    pub needs_throttle: bool,
}

/// # The queues
impl DeviceQueues {
    pub fn new(profile: Profile) -> Self {
        Self {
            all: BTreeMap::new(),
            hazards: Hazards::default(),
            floor: Vec::new(),
            is_shared: false,
            profile,
        }
    }

    pub fn add(&mut self, queue: Queue, stream: StreamId) -> QueueId {
        // What the commands of an only queue touch has not been recorded.
        if self.all.len() == 1 {
            self.raise_floor();
        }
        let id = QueueId(unique_id());
        self.all.insert(id, DeviceQueue::new(queue, stream));
        id
    }

    /// Everything on the queue must have ended.
    pub fn remove(&mut self, id: QueueId) {
        self.all.remove(&id);
        self.hazards.forget(id);
    }

    #[inline]
    pub fn get(&mut self, id: QueueId) -> &mut DeviceQueue {
        self.all
            .get_mut(&id)
            .expect("a queue is removed only with its stream")
    }

    /// The only queue, if there is no other, and if a command on it that succeeds shows that all before it have.
    #[inline]
    pub fn only_queue(&mut self) -> Option<&mut DeviceQueue> {
        if self.all.len() != 1 || self.is_shared || !self.profile.fault_ends_context {
            return None;
        }
        self.all.first_entry().map(|entry| entry.into_mut())
    }

    #[inline]
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    pub fn set_shared(&mut self) {
        self.is_shared = true;
    }

    /// Gives the end of every queue's work so far an event, so that it can be waited for apart from what follows.
    pub fn track_all(&mut self) -> Result<()> {
        for queue in self.all.values_mut() {
            queue.track_up_to(queue.sent)?;
        }
        Ok(())
    }

    pub fn flush_all(&mut self) -> Result<()> {
        self.all.values_mut().try_for_each(DeviceQueue::flush)
    }

    /// Puts all later commands after all earlier ones.
    pub fn raise_floor(&mut self) {
        let end = |(&id, queue): (&QueueId, &DeviceQueue)| Point {
            queue: id,
            position: queue.sent,
        };
        self.floor = self.all.iter().map(end).collect();
    }
}

/// # Sending
impl DeviceQueues {
    /// Enqueues `command` after the events of `wait_list`, the `previous` command of its stream, and those that it
    /// conflicts with.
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
        mut wait_list: Vec<Event>,
    ) -> Result<Sent> {
        let has_others = self.all.len() > 1 || self.is_shared;
        if has_others {
            self.add_dependencies(id, command, previous, &mut wait_list)?;
        }
        let is_recoverable = self.is_shared || !self.profile.fault_ends_context;
        // Another queue is likely to want a transfer's result, and should not wait for the launches after it.
        let may_be_wanted = has_others && !command.is_launch() && command.staged_bytes() == 0;
        let options = SendOptions {
            is_tracked: is_recoverable || may_be_wanted,
            is_recoverable,
            is_flushed: has_others && !self.profile.starts_without_flush,
        };
        let capacity = self.profile.queue_capacity;
        let queue = self.get(id);
        // SAFETY: the caller's promise.
        let is_time_to_settle = unsafe { queue.send(command, order, &wait_list, options) }?;
        let needs_throttle = is_time_to_settle || queue.is_full() || queue.is_near(capacity);
        let point = Point {
            queue: id,
            position: queue.sent,
        };
        if has_others {
            self.hazards.record(&command.touches, point);
        }
        Ok(Sent {
            point,
            needs_throttle,
        })
    }

    #[inline]
    fn add_dependencies(
        &mut self,
        id: QueueId,
        command: &Command<'_>,
        previous: Option<Point>,
        wait_list: &mut Vec<Event>,
    ) -> Result<()> {
        let conflicts = self.hazards.conflicts(&command.touches);
        let earlier = conflicts.chain(previous).chain(self.floor.iter().copied());
        let mut last_of_queue: BTreeMap<QueueId, u64> = BTreeMap::new();
        // Nested iterators are a good deal cheaper to fold than to step through, and every launch comes this way.
        earlier.for_each(|point| {
            if point.queue != id {
                let last = last_of_queue.entry(point.queue).or_default();
                *last = point.position.max(*last);
            }
        });
        for (other, position) in last_of_queue {
            if let Some(queue) = self.all.get_mut(&other)
                && queue.retired < position
            {
                queue.tracks_all_until = queue.sent + TRACKED_AFTER_A_WAIT;
                wait_list.extend(queue.event_after(position)?);
            }
        }
        if self.needs_chain(id) {
            let queue = self.get(id);
            wait_list.extend(queue.event_after(queue.sent)?);
        }
        Ok(())
    }

    /// Whether each command of a queue must wait for the event of the one before. A shared queue may be out of order, and
    /// PoCL forgets the order of any queue in which a command is cancelled.
    #[inline]
    pub fn needs_chain(&mut self, id: QueueId) -> bool {
        self.is_shared && !self.get(id).queue.always_keeps_order()
    }

    /// What to wait for before the queue is given more, if anything.
    pub fn congestion(&self, id: QueueId) -> Result<Option<Event>> {
        let queue = &self.all[&id];
        let Some(oldest) = queue.tracked.front() else {
            return Ok(None);
        };
        if queue.is_full() {
            return oldest.event().try_clone().map(Some);
        }
        if !queue.is_near(self.profile.queue_capacity) {
            return Ok(None);
        }
        // To wait for only the oldest would leave room for one command, and so cost a wait for each.
        let awaited = queue.tracked[queue.tracked.len() / 4].event();
        // Commands behind one of the program's user events take no room in the driver, and may be there for long.
        if self.is_shared && !awaited.is_submitted() {
            return Ok(None);
        }
        awaited.try_clone().map(Some)
    }
}

/// # What has ended
impl DeviceQueues {
    /// Asks the driver for outcomes, and returns the point in each queue up to which everything has ended.
    pub fn examine(&mut self) -> Result<Vec<Point>> {
        let mut ended = Vec::with_capacity(self.all.len());
        for (&id, queue) in &mut self.all {
            let position = queue.examine()?;
            ended.push(Point {
                queue: id,
                position,
            });
        }
        Ok(ended)
    }

    /// Whether the newest command of any queue has failed, as it will have if the driver is cancelling them.
    pub fn has_new_failure(&mut self) -> Result<bool> {
        for queue in self.all.values_mut() {
            if let Some(newest) = queue.tracked.back_mut() {
                newest.examine()?;
                if newest.has_new_failure() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The event of a command that has not ended, among those that `is_wanted` picks by stream and order.
    pub fn newest_unended(
        &mut self,
        is_wanted: impl Fn(StreamId, u64) -> bool,
    ) -> Result<Option<Event>> {
        for queue in self.all.values_mut() {
            queue.flush()?;
            for command in queue.tracked.iter_mut().rev() {
                if is_wanted(queue.stream, command.order) && command.examine()?.is_none() {
                    return command.event().try_clone().map(Some);
                }
            }
        }
        Ok(None)
    }

    /// If the ticket's command has not been retired: the event of the oldest tracked command in its queue.
    pub fn oldest_in_queue_of(&self, ticket: &Ticket) -> Result<Option<Event>> {
        for queue in self.all.values() {
            let mut tickets = queue.tracked.iter().filter_map(|it| it.ticket.as_ref());
            if tickets.any(|other| other.is(ticket)) {
                return queue.tracked[0].event().try_clone().map(Some);
            }
        }
        Ok(None)
    }

    /// Retires every command. All must be known to have succeeded.
    pub fn retire_all(&mut self) {
        for queue in self.all.values_mut() {
            queue.retire(queue.sent);
        }
        self.forget_retired();
    }

    /// Retires the commands up to these points. They must be known to have ended.
    pub fn retire(&mut self, ended: Vec<Point>) {
        for point in ended {
            self.get(point.queue).retire(point.position);
        }
        self.forget_retired();
    }

    fn forget_retired(&mut self) {
        let is_retired = |point: Point| {
            let queue = self.all.get(&point.queue);
            queue.is_none_or(|queue| point.position <= queue.retired)
        };
        self.floor.retain(|&point| !is_retired(point));
        self.hazards.prune(is_retired);
    }
}
