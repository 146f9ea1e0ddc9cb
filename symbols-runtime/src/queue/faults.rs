//! The launches that may have recorded a fault, until a wait for them has reported it.
//!
//! Such a launch gets a zeroed record of its own, and a read of that is sent right behind it. Both are a *check*. A wait
//! reports the faults of the launches that it has waited for, and no others, which another thread may be waiting for.
//!
//! A command comes after the earlier ones of its stream, the events in its wait list, and whatever wrote the memory that
//! it touches. So each stream, memory object and ticket has a vector clock, which holds each stream's last check that
//! is behind it. No clock is kept while there is no check.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use symbols_source::fault::{self, Legend};

use super::clock::Clock;
use super::command::{Command, Role};
use super::fetch::Fetch;
use super::memory::{Memory, MemoryId, StreamId, Touch};
use crate::{Error, ErrorKind, Result};

/// What it takes to put a kernel's record into words.
pub struct FaultSites {
    pub kernel: String,
    pub legend: Arc<Legend>,
}

struct Check {
    /// Checks are numbered in the order of the calls.
    number: u64,
    record: Arc<Memory>,
    read: Fetch,
    sites: Arc<FaultSites>,
}

/// A check whose record the host has not looked at.
pub struct UnreadRecord {
    pub stream: StreamId,
    pub number: u64,
    pub read: Fetch,
}

#[derive(Default)]
struct StreamChecks {
    /// The checks whose records the host has not looked at, oldest first.
    unread: VecDeque<Check>,
    /// The messages that are still to be reported, with the numbers of their checks.
    found: VecDeque<(u64, String)>,
}

impl StreamChecks {
    /// The number of the oldest check that is still to be read or reported.
    fn oldest(&self) -> u64 {
        let found = self.found.front().map(|&(number, _)| number);
        let unread = self.unread.front().map(|check| check.number);
        found.or(unread).unwrap_or(u64::MAX)
    }
}

#[derive(Default)]
pub struct Faults {
    /// A stream is here only while it has something to read or to report.
    checks: BTreeMap<StreamId, StreamChecks>,
    /// The number of the last check.
    newest: u64,
    streams: BTreeMap<StreamId, Clock>,
    memories: BTreeMap<MemoryId, Clock>,
    /// How many clocks there may be before those that are behind no check are dropped.
    most_clocks: usize,
    /// Records that are known to hold zeros.
    pub clean_records: Vec<Arc<Memory>>,
}

impl Faults {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.checks.is_empty()
    }

    pub fn has_checks(&self, stream: StreamId) -> bool {
        self.checks.contains_key(&stream)
    }

    /// Adds a check for the stream's next command.
    pub fn begin(
        &mut self,
        stream: StreamId,
        record: Arc<Memory>,
        read: Fetch,
        sites: Arc<FaultSites>,
    ) {
        self.newest += 1;
        let clock = self.streams.entry(stream).or_default();
        clock.advance(stream, self.newest);
        let checks = self.checks.entry(stream).or_default();
        checks.unread.push_back(Check {
            number: self.newest,
            record,
            read,
            sites,
        });
    }

    /// What a command of the stream comes after, if it touches this memory and has no wait list.
    pub fn behind(&self, stream: StreamId, touches: &[Touch]) -> Clock {
        let mut clock = self.writers(touches);
        clock.merge_all(self.streams.get(&stream));
        clock
    }

    /// The checks behind whatever last wrote this memory.
    fn writers(&self, touches: &[Touch]) -> Clock {
        let mut clock = Clock::default();
        clock.merge_all(
            touches
                .iter()
                .filter_map(|touch| self.memories.get(&touch.memory)),
        );
        clock
    }

    /// Moves the clocks on past a command.
    pub fn note(&mut self, stream: StreamId, command: &Command<'_>) {
        let mut clock = self.writers(&command.touches);
        // An internal command can overtake the rest of its stream, and the program never waits for it as such.
        if command.role != Role::Internal {
            clock.merge_all(self.streams.get(&stream));
            clock.merge_all(command.after.iter().filter_map(|ticket| ticket.clock()));
            self.streams.insert(stream, clock.clone());
            if let Some(ticket) = &command.ticket
                && !command.is_write()
            {
                ticket.set_clock(clock.clone());
            }
        }
        for touch in command.touches.iter().filter(|touch| touch.is_write()) {
            self.memories.insert(touch.memory, clock.clone());
        }
    }

    /// Each stream's oldest record that has not been looked at.
    pub fn oldest_unread(&self) -> impl Iterator<Item = UnreadRecord> {
        self.checks.iter().filter_map(|(&stream, checks)| {
            let check = checks.unread.front()?;
            Some(UnreadRecord {
                stream,
                number: check.number,
                read: check.read.clone(),
            })
        })
    }

    /// Ends the check that `read` belongs to, unless another thread has. `bytes` is `None` if the launch never ran.
    pub fn end(
        &mut self,
        stream: StreamId,
        read: &Fetch,
        bytes: Option<&[u8; fault::RECORD_BYTES]>,
    ) {
        let Some(StreamChecks { unread, found }) = self.checks.get_mut(&stream) else {
            return;
        };
        let position = unread
            .iter()
            .position(|check| check.read.ticket.is(&read.ticket));
        let Some(check) = position.and_then(|position| unread.remove(position)) else {
            return;
        };
        if let Some(bytes) = bytes {
            match check.sites.legend.describe(&check.sites.kernel, bytes) {
                Some(message) => found.push_back((check.number, message)),
                None => self.clean_records.push(check.record),
            }
        }
        self.forget_idle_streams();
    }

    /// Reports the faults that have been found behind `clock`.
    pub fn report(&mut self, clock: &Clock) -> Result<()> {
        let mut faults = BTreeMap::new();
        for (&stream, StreamChecks { found, .. }) in &mut self.checks {
            let count = found.partition_point(|&(number, _)| clock.has_passed(stream, number));
            faults.extend(found.drain(..count));
        }
        self.forget_idle_streams();
        let Some((_, mut message)) = faults.pop_first() else {
            return Ok(());
        };
        match faults.len() {
            0 => {}
            1 => message += "; a later launch has also failed",
            count => message += &format!("; {count} later launches have also failed"),
        }
        Err(Error::new(ErrorKind::KernelFault, message))
    }

    /// A clock that every check so far is behind.
    pub fn now(&self) -> Clock {
        let mut clock = Clock::default();
        for &stream in self.checks.keys() {
            clock.advance(stream, self.newest);
        }
        clock
    }

    fn forget_idle_streams(&mut self) {
        self.checks
            .retain(|_, checks| !checks.unread.is_empty() || !checks.found.is_empty());
        if self.checks.is_empty() || self.streams.len() + self.memories.len() > self.most_clocks {
            let checks = &self.checks;
            let is_needed = |clock: &Clock| {
                checks
                    .iter()
                    .any(|(&stream, own)| clock.has_passed(stream, own.oldest()))
            };
            self.streams.retain(|_, clock| is_needed(clock));
            self.memories.retain(|_, clock| is_needed(clock));
            self.most_clocks = 2 * (self.streams.len() + self.memories.len());
        }
    }
}
