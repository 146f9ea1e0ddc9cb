//! Which of the driver's queues a stream's commands take.

use std::collections::BTreeMap;

use super::backlog::Held;
use super::command::Operation;
use super::hazards::{Point, QueueId};
use super::memory::StreamId;
use super::placeholder::Placeholders;
use super::ticket::Ticket;
use super::watcher::Watch;
use crate::Result;
use crate::driver::{Context, Event, Queue};

pub type Streams = BTreeMap<StreamId, StreamState>;

/// A stream's queues.
pub struct StreamState {
    pub own: QueueId,
    /// If the program has `own`: the queue for commands that were held.
    pub detour: Option<QueueId>,
    /// The last command that was sent.
    pub last: Option<Point>,
    placeholders: Placeholders,
    /// Ends once no stand-in of ours holds up the program's commands.
    pub last_placeholder: Option<Event>,
    /// Goes on with the held commands when what holds up the first has ended.
    pub watch: Option<(Ticket, Watch)>,
    pub is_closed: bool,
}

impl StreamState {
    pub fn new(own: QueueId) -> Self {
        Self {
            own,
            detour: None,
            last: None,
            placeholders: Placeholders::default(),
            last_placeholder: None,
            watch: None,
            is_closed: false,
        }
    }

    /// The queue for commands that are sent after their call has returned.
    pub fn late_track(&self) -> QueueId {
        self.detour.unwrap_or(self.own)
    }

    /// Keeps a held command's place in `queue`, which is this state's own and shared with the program.
    pub fn add_placeholder(
        &mut self,
        context: &Context,
        queue: &Queue,
        held: &mut Held,
    ) -> Result<()> {
        if held.placeholder.is_none() {
            let ticket = held.command.ticket.get_or_insert_with(Ticket::unattended);
            let placeholder = self.placeholders.add(
                context,
                queue,
                ticket,
                matches!(held.command.operation, Operation::Barrier),
            )?;
            self.last_placeholder = Some(placeholder.end.try_clone()?);
            held.placeholder = Some(placeholder);
        }
        Ok(())
    }
}
