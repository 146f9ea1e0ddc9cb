//! What has failed, until `synchronize` has reported it.
//!
//! Commands are numbered in the order of the calls, and each fact here holds for a range of those numbers. So a command
//! meets the same fate whenever it happens to be sent.

use std::collections::hash_map::{Entry, HashMap};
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
struct Loss {
    memory: MemoryId,
    bytes: RangeSet,
    /// The stream that reports it. `None` if only writing the bytes again mends it.
    stream: Option<StreamId>,
    /// The first and last of the commands that failed.
    orders: RangeInclusive<u64>,
    /// The last command that was made before it was reported.
    reported_after: Option<u64>,
    root: Error,
}

/// A stream's failures.
struct Failure {
    /// The first command that failed.
    since: u64,
    first: Cause,
    /// The first wait for an event that failed, if any has.
    barred_by: Option<u64>,
}

#[derive(Default)]
pub struct Failures {
    losses: Vec<Loss>,
    streams: HashMap<StreamId, Failure>,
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
        let because = |root: &Error, path| {
            Some(Cause {
                root: root.clone(),
                path: Some(path),
            })
        };
        match self
            .streams
            .get(&stream)
            .filter(|failure| failure.since < order)
        {
            Some(failure) if role == Role::Record => return because(&failure.first.root, EARLIER),
            Some(Failure {
                first,
                barred_by: Some(wait),
                ..
            }) if role != Role::Internal && *wait < order => {
                return because(&first.root, BARRED);
            }
            _ => {}
        }
        let loss = self.needed_losses(touches, order).next()?;
        because(
            &loss.root,
            if loss.stream.is_some() {
                UNWRITTEN
            } else {
                UNSENT
            },
        )
    }

    /// The losses among what the command `order` reads.
    fn needed_losses(&self, touches: &[Touch], order: u64) -> impl Iterator<Item = &Loss> {
        self.losses.iter().filter(move |loss| {
            let reads =
                |touch: &Touch| touch.access != Access::Overwrite && touch.memory == loss.memory;
            (loss.orders.start() + 1..=loss.reported_after.unwrap_or(u64::MAX)).contains(&order)
                && touches
                    .iter()
                    .any(|touch| reads(touch) && loss.bytes.overlaps(&touch.bytes))
        })
    }

    /// Notes a command that does its work.
    pub fn succeed(&mut self, touches: &[Touch], order: u64) {
        for touch in touches
            .iter()
            .filter(|touch| touch.access == Access::Overwrite)
        {
            let earlier = self
                .losses
                .iter_mut()
                .filter(|loss| loss.memory == touch.memory && *loss.orders.end() < order);
            earlier.for_each(|loss| loss.bytes.remove(touch.bytes.clone()));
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
        if matches!(role, Role::Query | Role::Record) && cause.path.is_some() {
            return;
        }
        // Upkeep only moves lost data, which stays the same loss. Its stream has not failed unless work needs that.
        if role == Role::Internal && cause.path.is_some() {
            let moved = self
                .needed_losses(touches, order)
                .map(|loss| (loss.stream, loss.reported_after, loss.root.clone()));
            for (stream, reported_after, root) in moved.collect::<Vec<_>>() {
                self.lose(stream, reported_after, touches, order, &root);
            }
            return;
        }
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

    /// Notes upkeep that the driver did not do and that cannot be sent again. The host takes it as done, so to report
    /// it once would not be enough.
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
        for Touch { memory, bytes, .. } in touches.iter().filter(|touch| touch.is_write()).cloned()
        {
            let is_alike = |loss: &&mut Loss| {
                loss.memory == memory
                    && loss.stream == stream
                    && loss.reported_after == reported_after
            };
            if let Some(loss) = self.losses.iter_mut().find(is_alike) {
                loss.bytes.insert(bytes);
                loss.orders = order.min(*loss.orders.start())..=order.max(*loss.orders.end());
            } else {
                let (bytes, root) = (RangeSet::from_iter([bytes]), root.clone());
                self.losses.push(Loss {
                    memory,
                    bytes,
                    stream,
                    orders: order..=order,
                    reported_after,
                    root,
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
        for loss in self
            .losses
            .iter_mut()
            .filter(|loss| loss.stream == Some(stream))
        {
            loss.reported_after.get_or_insert(newest);
        }
        Err(failure.remove().first.error())
    }

    /// Forgets what has been reported. No command may still be held.
    pub fn forget_reported(&mut self) {
        self.losses.retain(|loss| loss.reported_after.is_none());
    }
}
