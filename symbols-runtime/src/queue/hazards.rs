//! Which commands on different queues touch the same memory object.
//!
//! OpenCL leaves it undefined for one queue to change an object that another is using, even in other bytes, so the
//! unit is the whole object. Reads of it can overlap.

use std::collections::BTreeMap;

use super::memory::{MemoryId, Touch};

/// Which of a runtime's queues.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueueId(pub u64);

/// A command's place in a queue. The first has the position 1.
#[derive(Clone, Copy)]
pub struct Point {
    pub queue: QueueId,
    pub position: u64,
}

/// The last commands to touch an object.
#[derive(Default)]
struct Uses {
    write: Option<Point>,
    /// The last read on each queue since that write.
    reads: Vec<Point>,
}

#[derive(Default)]
pub struct Hazards {
    uses: BTreeMap<MemoryId, Uses>,
    /// How many objects the last pruning left.
    kept: usize,
}

impl Hazards {
    /// What a command must come after.
    #[inline]
    pub fn conflicts<'a>(&'a self, touches: &'a [Touch]) -> impl Iterator<Item = Point> {
        let earlier = objects(touches)
            .filter_map(|(memory, is_write)| Some((self.uses.get(&memory)?, is_write)));
        earlier
            .flat_map(|(uses, is_write)| {
                let reads = if is_write { &uses.reads[..] } else { &[] };
                uses.write.iter().chain(reads)
            })
            .copied()
    }

    #[inline]
    pub fn record(&mut self, touches: &[Touch], point: Point) {
        for (memory, is_write) in objects(touches) {
            let uses = self.uses.entry(memory).or_default();
            if is_write {
                uses.reads.clear();
                uses.write = Some(point);
            } else if let Some(last) = uses.reads.iter_mut().find(|last| last.queue == point.queue)
            {
                *last = point;
            } else {
                uses.reads.push(point);
            }
        }
    }

    /// Forgets the objects whose commands have all ended, if there are many.
    pub fn prune(&mut self, has_ended: impl Fn(Point) -> bool) {
        const FEW: usize = 64;
        if self.uses.len() > FEW + 2 * self.kept {
            self.uses.retain(|_, uses| {
                let mut points = uses.write.iter().chain(&uses.reads);
                points.any(|&point| !has_ended(point))
            });
            self.kept = self.uses.len();
        }
    }

    /// Forgets the reads of a queue that is gone. Streams can come and go while an object is only read.
    pub fn forget(&mut self, queue: QueueId) {
        for uses in self.uses.values_mut() {
            uses.reads.retain(|point| point.queue != queue);
        }
    }
}

/// Each object that is touched, with whether it may be changed.
#[inline]
pub fn objects(touches: &[Touch]) -> impl Iterator<Item = (MemoryId, bool)> {
    touches
        .chunk_by(|a, b| a.memory == b.memory)
        .map(|run| (run[0].memory, run.iter().any(Touch::is_write)))
}
