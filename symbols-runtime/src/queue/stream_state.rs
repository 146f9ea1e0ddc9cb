//! What the schedule keeps for each stream.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::hazards::{Point, QueueId};
use super::memory::StreamId;
use super::placeholder::Placeholders;
use super::ticket::Ticket;
use super::watcher::Watch;

pub type Streams = BTreeMap<StreamId, StreamState>;

pub struct StreamState {
    /// The queue that the stream was made with, and that the program may share.
    pub main_queue: QueueId,
    /// The queue for commands that were held, once the program shares the main one.
    pub side_queue: Option<QueueId>,
    pub last_sent: Option<Point>,
    pub placeholders: Placeholders,
    /// What holds up the first held command, and the watch that dispatches when that ends.
    watched: Option<(Ticket, Watch)>,
    /// Whether the stream's last handle has been dropped.
    pub is_closed: bool,
}

impl StreamState {
    pub fn new(main_queue: QueueId) -> Self {
        Self {
            main_queue,
            side_queue: None,
            last_sent: None,
            placeholders: Placeholders::default(),
            watched: None,
            is_closed: false,
        }
    }

    /// Whether the program enqueues its own commands on the main queue.
    pub fn is_shared(&self) -> bool {
        self.side_queue.is_some()
    }

    pub fn queues(&self) -> impl Iterator<Item = QueueId> {
        std::iter::once(self.main_queue).chain(self.side_queue)
    }

    /// The queue for commands that are sent after their call has returned.
    pub fn queue_for_held(&self) -> QueueId {
        self.side_queue.unwrap_or(self.main_queue)
    }

    /// Has `resume` called when `awaited` ends, and no longer for what was awaited before.
    pub fn watch(&mut self, awaited: Option<Ticket>, resume: &Arc<dyn Fn() + Send + Sync>) {
        let Some(ticket) = awaited else {
            self.watched = None;
            return;
        };
        // A watch also fires if the driver does not say whether the command has ended, and must then be renewed.
        if let Some((watched, watch)) = &self.watched
            && watched.is(&ticket)
            && !watch.has_fired()
        {
            return;
        }
        let resume = resume.clone();
        self.watched = match Watch::new(ticket.clone(), move || resume()) {
            Ok(watch) => Some((ticket, watch)),
            Err(error) => {
                log::warn!("held commands will start only when something waits: {error}");
                None
            }
        };
    }
}
