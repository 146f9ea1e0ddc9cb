//! Which of the driver's queues a stream's commands take.

use std::collections::BTreeMap;

use super::backlog::Held;
use super::command::Operation;
use super::hazards::{Point, TrackId};
use super::memory::LaneId;
use super::relay::Relays;
use super::ticket::Ticket;
use super::watcher::Watch;
use crate::Result;
use crate::driver::{Context, Event, Queue};

pub type Routes = BTreeMap<LaneId, Route>;

/// A stream's queues.
pub struct Route {
    pub own: TrackId,
    /// If the program has `own`: the queue for commands that were held.
    pub detour: Option<TrackId>,
    /// The last command that was sent.
    pub last: Option<Point>,
    relays: Relays,
    /// Ends once no stand-in of ours holds up the program's commands.
    pub last_relay: Option<Event>,
    /// Goes on with the held commands when what holds up the first has ended.
    pub watch: Option<(Ticket, Watch)>,
    pub is_closed: bool,
}

impl Route {
    pub fn new(own: TrackId) -> Self {
        Self {
            own,
            detour: None,
            last: None,
            relays: Relays::default(),
            last_relay: None,
            watch: None,
            is_closed: false,
        }
    }

    /// The queue for commands that are sent after their call has returned.
    pub fn late_track(&self) -> TrackId {
        self.detour.unwrap_or(self.own)
    }

    /// Keeps a held command's place in `queue`, which is this route's own and shared with the program.
    pub fn add_relay(&mut self, context: &Context, queue: &Queue, held: &mut Held) -> Result<()> {
        if held.relay.is_none() {
            let ticket = held.command.ticket.get_or_insert_with(Ticket::unattended);
            let relay = self.relays.add(
                context,
                queue,
                ticket,
                matches!(held.command.operation, Operation::Barrier),
            )?;
            self.last_relay = Some(relay.end.try_clone()?);
            held.relay = Some(relay);
        }
        Ok(())
    }
}
