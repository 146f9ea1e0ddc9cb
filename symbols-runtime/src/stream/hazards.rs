//! Orders commands on different queues that touch the same memory object.
//!
//! OpenCL leaves it undefined for one queue to change an object that another is using, even in other bytes, so the
//! unit is the whole object. Reads of it can overlap.

use crate::driver::Event;

/// The last commands to touch an object, each with the id of its queue.
#[derive(Default)]
pub struct Hazards {
    write: Option<(u64, Event)>,
    /// The last on each queue since that write.
    reads: Vec<(u64, Event)>,
}

impl Hazards {
    /// What a command on `queue` must wait for. A queue keeps its own commands in order.
    pub fn conflicts(&self, queue: u64, is_write: bool) -> impl Iterator<Item = &Event> {
        let earlier = self.write.iter().chain(self.reads.iter().filter(move |_| is_write));
        earlier.filter(move |(other, _)| *other != queue).map(|(_, event)| event)
    }

    pub fn record(&mut self, queue: u64, is_write: bool, event: &Event) {
        if is_write {
            self.reads.clear();
            self.write = Some((queue, event.clone()));
        } else if let Some((_, last)) = self.reads.iter_mut().find(|(other, _)| *other == queue) {
            *last = event.clone();
        } else {
            // Streams can come and go while an object is only read.
            self.reads.retain(|(_, event)| !event.has_ended());
            self.reads.push((queue, event.clone()));
        }
    }
}
