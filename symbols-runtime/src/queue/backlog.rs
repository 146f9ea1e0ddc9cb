//! The commands that are held on the host.
//!
//! They leave each stream's list in order, and none leaves before an earlier one that conflicts with it. So the driver
//! always gets conflicting commands in the order of the calls.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::command::Command;
use super::hazards::objects;
use super::memory::{MemoryId, StreamId, Touch};
use super::placeholder::Placeholder;

/// These bound the memory of a host that goes on while a stream is held up.
const MOST_COMMANDS: usize = 32 << 10;
const MOST_STAGED_BYTES: usize = 64 << 20;

pub struct Held {
    pub order: u64,
    pub command: Command<'static>,
    pub placeholder: Option<Placeholder>,
}

#[derive(Default)]
struct List {
    commands: VecDeque<Held>,
    staged_bytes: usize,
}

#[derive(Default)]
pub struct Backlog {
    /// None is empty.
    lists: BTreeMap<StreamId, List>,
    /// For each held command and object that it touches: whether it may change it, and its order.
    claims: BTreeSet<(MemoryId, bool, u64)>,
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

    /// Whether a command before `order` conflicts with these touches.
    pub fn conflicts(&self, touches: &[Touch], order: u64) -> bool {
        let is_claimed = |memory, is_write| {
            self.claims
                .range((memory, is_write, 0)..(memory, is_write, order))
                .next()
                .is_some()
        };
        objects(touches).any(|(memory, is_write)| {
            is_claimed(memory, true) || is_write && is_claimed(memory, false)
        })
    }

    /// Adds a new command, or puts back one that was popped.
    pub fn insert(&mut self, stream: StreamId, held: Held) {
        self.claims.extend(
            objects(&held.command.touches).map(|(memory, is_write)| (memory, is_write, held.order)),
        );
        let list = self.lists.entry(stream).or_default();
        list.staged_bytes += held.command.staged_bytes();
        list.commands.insert(
            list.commands
                .partition_point(|other| other.order < held.order),
            held,
        );
    }

    pub fn pop(&mut self, stream: StreamId) -> Option<Held> {
        let list = self.lists.get_mut(&stream)?;
        let held = list.commands.pop_front()?;
        list.staged_bytes -= held.command.staged_bytes();
        if list.commands.is_empty() {
            self.lists.remove(&stream);
        }
        for (memory, is_write) in objects(&held.command.touches) {
            self.claims.remove(&(memory, is_write, held.order));
        }
        Some(held)
    }
}
