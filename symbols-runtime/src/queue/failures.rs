//! What has failed, until `synchronize` has reported it.
//!
//! Commands are numbered in the order of the calls, and each fact here holds for a range of those numbers. So a command
//! meets the same fate whenever it happens to be sent. Say that the launch 5 is cancelled, and that `synchronize` reports
//! it when the last command is 9. Then a read of its output with the order 8 fails, even if it is still held and is sent
//! later. One with the order 4 or 10 succeeds.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::RangeInclusive;

use super::command::Role;
use super::memory::{Access, MemoryId, StreamId, Touch};
use super::ranges::RangeSet;
use super::ticket::Cause;
use crate::{Error, Result};

const UNWRITTEN: &str = "work that should have written this data has failed, and no `synchronize` has reported that yet";
const UNSENT: &str = "the driver has lost a write of this data; set it again, or reset the runtime";
const BARRED: &str =
    "the stream has waited for an event that failed, and no `synchronize` has reported that yet";
const EARLIER: &str = "earlier work of the stream has failed";

/// Bytes that do not hold what they should.
#[derive(Clone)]
struct Loss {
    memory: MemoryId,
    bytes: RangeSet,
    /// The stream that reports the loss. `None` if only writing the bytes again mends it.
    stream: Option<StreamId>,
    /// The first and last of the commands that failed.
    orders: RangeInclusive<u64>,
    /// The last command that was made before the loss was reported.
    reported_after: Option<u64>,
    root: Error,
}

impl Loss {
    /// Whether the command `order` comes while the bytes are lost, and reads some of them.
    fn is_read_by(&self, touches: &[Touch], order: u64) -> bool {
        let is_in_force =
            *self.orders.start() < order && self.reported_after.is_none_or(|last| order <= last);
        let reads_it = |touch: &Touch| {
            touch.access != Access::Overwrite
                && touch.memory == self.memory
                && self.bytes.overlaps(&touch.bytes)
        };
        is_in_force && touches.iter().any(reads_it)
    }
}

/// A stream's failures.
struct Failure {
    /// The order of the first command that failed.
    since: u64,
    first: Cause,
    /// The order of the first `wait_for` whose event failed, if any has.
    barred_by: Option<u64>,
}

#[derive(Default)]
pub struct Failures {
    losses: Vec<Loss>,
    streams: BTreeMap<StreamId, Failure>,
}

impl Failures {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.losses.is_empty() && self.streams.is_empty()
    }

    pub fn has_unreported(&self, stream: StreamId) -> bool {
        self.streams.contains_key(&stream)
    }

    /// Why the command `order` cannot do its work, if it cannot.
    pub fn obstacle(
        &self,
        stream: StreamId,
        role: Role,
        touches: &[Touch],
        order: u64,
    ) -> Option<Cause> {
        if let Some(failure) = self.streams.get(&stream)
            && failure.since < order
        {
            let root = || failure.first.root.clone();
            if role == Role::Record {
                return Some(Cause::through(EARLIER, root()));
            }
            if role != Role::Internal && failure.barred_by.is_some_and(|wait| wait < order) {
                return Some(Cause::through(BARRED, root()));
            }
        }
        let loss = self.losses_read_by(touches, order).next()?;
        let path = match loss.stream {
            Some(_) => UNWRITTEN,
            None => UNSENT,
        };
        Some(Cause::through(path, loss.root.clone()))
    }

    fn losses_read_by(&self, touches: &[Touch], order: u64) -> impl Iterator<Item = &Loss> {
        let losses = self.losses.iter();
        losses.filter(move |loss| loss.is_read_by(touches, order))
    }

    /// Notes a command that does its work, and so mends the earlier losses that it overwrites.
    pub fn succeed(&mut self, touches: &[Touch], order: u64) {
        for touch in touches.iter().filter(|it| it.access == Access::Overwrite) {
            for loss in &mut self.losses {
                if loss.memory == touch.memory && *loss.orders.end() < order {
                    loss.bytes.remove(touch.bytes.clone());
                }
            }
        }
        self.losses.retain(|loss| !loss.bytes.ranges().is_empty());
    }

    /// Notes a command that does not do its work.
    pub fn fail(
        &mut self,
        stream: StreamId,
        role: Role,
        touches: &[Touch],
        order: u64,
        cause: &Cause,
    ) {
        match role {
            Role::Query | Role::Record if !cause.is_own() => {}
            Role::Internal if !cause.is_own() => self.spread_losses(touches, order),
            _ => self.fail_stream(stream, role, touches, order, cause),
        }
    }

    /// An internal command only moves lost data, which stays the same loss. Its stream has not failed unless work needs that.
    fn spread_losses(&mut self, touches: &[Touch], order: u64) {
        let moved: Vec<_> = self.losses_read_by(touches, order).cloned().collect();
        for loss in moved {
            self.lose(loss.stream, loss.reported_after, touches, order, &loss.root);
        }
    }

    fn fail_stream(
        &mut self,
        stream: StreamId,
        role: Role,
        touches: &[Touch],
        order: u64,
        cause: &Cause,
    ) {
        let new = || Failure {
            since: order,
            first: cause.clone(),
            barred_by: None,
        };
        let failure = self.streams.entry(stream).or_insert_with(new);
        failure.since = failure.since.min(order);
        if role == Role::Wait {
            failure.barred_by.get_or_insert(order);
        }
        self.lose(Some(stream), None, touches, order, &cause.root);
    }

    /// Notes an internal write that the driver did not do and that cannot be sent again. The host takes it as done, so
    /// to report it once would not be enough.
    pub fn lose_for_good(&mut self, touches: &[Touch], order: u64, root: &Error) {
        self.lose(None, None, touches, order, root);
    }

    fn lose(
        &mut self,
        stream: Option<StreamId>,
        reported_after: Option<u64>,
        touches: &[Touch],
        order: u64,
        root: &Error,
    ) {
        let writes = touches.iter().filter(|touch| touch.is_write());
        for Touch { memory, bytes, .. } in writes.cloned() {
            let is_alike = |loss: &&mut Loss| {
                loss.memory == memory
                    && loss.stream == stream
                    && loss.reported_after == reported_after
            };
            if let Some(loss) = self.losses.iter_mut().find(is_alike) {
                loss.bytes.insert(bytes);
                loss.orders = order.min(*loss.orders.start())..=order.max(*loss.orders.end());
            } else {
                self.losses.push(Loss {
                    memory,
                    bytes: RangeSet::from_iter([bytes]),
                    stream,
                    orders: order..=order,
                    reported_after,
                    root: root.clone(),
                });
            }
        }
    }

    /// If a stream has failed by the command `order`, reports that. Commands after `newest` no longer suffer from it.
    ///
    /// What has been cancelled since counts as reported too, or another thread's calls could keep a failure alive.
    pub fn report(&mut self, stream: StreamId, order: u64, newest: u64) -> Result<()> {
        let Entry::Occupied(failure) = self.streams.entry(stream) else {
            return Ok(());
        };
        if failure.get().since > order {
            return Ok(());
        }
        for loss in &mut self.losses {
            if loss.stream == Some(stream) {
                loss.reported_after.get_or_insert(newest);
            }
        }
        Err(failure.remove().first.error())
    }

    /// Forgets what has been reported. No command may still be held.
    pub fn forget_reported(&mut self) {
        self.losses.retain(|loss| loss.reported_after.is_none());
    }
}
