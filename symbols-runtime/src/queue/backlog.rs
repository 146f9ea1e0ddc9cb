//! The commands that are held on the host.
//!
//! They leave each stream's list in order, and none leaves before an earlier one that conflicts with it. So the driver
//! always gets conflicting commands in the order of the calls.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::command::{Command, Operation};
use super::hazards::objects;
use super::memory::{MemoryId, StreamId, Touch};
use super::sender::Sender;
use super::ticket::Ticket;
use crate::Result;
use crate::driver::Context;

/// These bound the memory of a host that goes on while a stream is held up.
const MOST_COMMANDS: usize = 32 << 10;
const MOST_STAGED_BYTES: usize = 64 << 20;

pub struct Held {
    pub order: u64,
    pub command: Command<'static>,
    has_placeholder: bool,
}

impl Held {
    pub fn new(order: u64, command: Command<'static>) -> Self {
        Self {
            order,
            command,
            has_placeholder: false,
        }
    }

    /// Gives the command a placeholder in its stream's shared queue, unless it has one. The command then waits for the
    /// placeholder's start as it would for one of the program's commands.
    pub fn keep_place(
        &mut self,
        context: &Context,
        sender: &mut Sender,
        stream: StreamId,
    ) -> Result<()> {
        if self.has_placeholder {
            return Ok(());
        }
        let queue = sender.main_queue(stream).clone();
        let is_barrier = matches!(self.command.operation, Operation::Barrier);
        let ticket = self.command.ticket.get_or_insert_with(Ticket::unattended);
        let placeholders = &mut sender.stream(stream).placeholders;
        let start = placeholders.add(context, &queue, ticket, is_barrier)?;
        self.command
            .after
            .to_mut()
            .push(Ticket::foreign(start, false));
        self.has_placeholder = true;
        Ok(())
    }
}

#[derive(Default)]
struct List {
    commands: VecDeque<Held>,
    staged_bytes: usize,
}

#[derive(Default)]
pub struct Backlog {
    /// A stream is here only while it has held commands.
    lists: BTreeMap<StreamId, List>,
    /// An entry for each held command and each object that it touches: the object, whether the command may change it, and
    /// the command's order.
    uses: BTreeSet<(MemoryId, bool, u64)>,
}

impl Backlog {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    pub fn streams(&self) -> Vec<StreamId> {
        self.lists.keys().copied().collect()
    }

    pub fn front(&self, stream: StreamId) -> Option<&Held> {
        self.lists.get(&stream)?.commands.front()
    }

    /// Whether any command is held for a user event whose status has not been set.
    pub fn awaits_user_event(&self) -> bool {
        let all = self.lists.values().flat_map(|list| &list.commands);
        let mut gates = all.flat_map(|held| held.command.gates());
        gates.any(|gate| gate.is_user_event() && matches!(gate.peek(), Ok(None)))
    }

    pub fn of(&mut self, stream: StreamId) -> impl Iterator<Item = &mut Held> {
        self.lists
            .get_mut(&stream)
            .into_iter()
            .flat_map(|list| &mut list.commands)
    }

    pub fn is_full(&self, stream: StreamId) -> bool {
        let is_full = |list: &List| {
            list.commands.len() > MOST_COMMANDS || list.staged_bytes > MOST_STAGED_BYTES
        };
        self.lists.get(&stream).is_some_and(is_full)
    }

    /// Whether a held command before `order` conflicts with these touches.
    pub fn conflicts(&self, touches: &[Touch], order: u64) -> bool {
        let is_used = |memory, is_write| {
            self.uses
                .range((memory, is_write, 0)..(memory, is_write, order))
                .next()
                .is_some()
        };
        objects(touches)
            .any(|(memory, is_write)| is_used(memory, true) || is_write && is_used(memory, false))
    }

    /// Adds a new command, or puts back one that was popped.
    pub fn insert(&mut self, stream: StreamId, held: Held) {
        for (memory, is_write) in objects(&held.command.touches) {
            self.uses.insert((memory, is_write, held.order));
        }
        let list = self.lists.entry(stream).or_default();
        list.staged_bytes += held.command.staged_bytes();
        let index = list
            .commands
            .partition_point(|other| other.order < held.order);
        list.commands.insert(index, held);
    }

    pub fn pop(&mut self, stream: StreamId) -> Option<Held> {
        let list = self.lists.get_mut(&stream)?;
        let held = list.commands.pop_front()?;
        list.staged_bytes -= held.command.staged_bytes();
        if list.commands.is_empty() {
            self.lists.remove(&stream);
        }
        for (memory, is_write) in objects(&held.command.touches) {
            self.uses.remove(&(memory, is_write, held.order));
        }
        Some(held)
    }
}
