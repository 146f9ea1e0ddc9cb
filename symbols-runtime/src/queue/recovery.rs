//! What follows when the driver fails commands that it was given.
//!
//! That takes a fault on the device, or a failure among the program's own commands on a shared queue. It is found out
//! late, so the commands in flight are gone through again in the order of the calls, to see what each was given.

use std::sync::Arc;

use super::command::{Command, Operation, Role, Transfer};
use super::device_queue::{Content, DeviceQueue, Flight, Redo};
use super::device_queues::DeviceQueues;
use super::failures::Failures;
use super::hazards::{Point, QueueId};
use super::memory::{Access, Memory, StreamId, Touch};
use super::ranges::RangeSet;
use super::stream_state::Streams;
use super::ticket::{Cause, Ticket};
use crate::{Error, Result};

/// A write that the driver has cancelled, less what later ones have replaced.
struct Resend {
    stream: StreamId,
    order: u64,
    root: Error,
    command: Command<'static>,
}

struct Entry {
    track: QueueId,
    index: usize,
    order: u64,
    touches: Vec<Touch>,
    has_failed: bool,
}

/// Finds out what has ended, and how, and gives up what it borrowed.
pub fn settle(queues: &mut DeviceQueues, failures: &mut Failures, streams: &Streams) -> Result<()> {
    let examine = |queues: &mut DeviceQueues| -> Result<Vec<Point>> {
        queues
            .all
            .iter_mut()
            .map(|(&track, queue)| {
                Ok(Point {
                    track,
                    position: queue.examine()?,
                })
            })
            .collect()
    };
    let ended = examine(queues)?;
    // What has ended on one queue may have come after a failure on another, which was looked at too soon.
    if ended.len() > 1 {
        examine(queues)?;
    }
    let has_failure = |track: &DeviceQueue| {
        track
            .flights
            .iter()
            .take_while(|flight| flight.outcome.is_some())
            .any(Flight::has_new_failure)
    };
    if queues.all.values().any(has_failure) {
        recover(queues, failures, streams)?;
    }
    queues.retire(ended);
    Ok(())
}

/// Notes all that has failed, and sends lost upkeep again.
#[cold]
pub fn recover(
    queues: &mut DeviceQueues,
    failures: &mut Failures,
    streams: &Streams,
) -> Result<()> {
    for Resend {
        stream,
        order,
        root,
        command,
    } in blame(queues, failures)?
    {
        let track = streams[&stream].late_track();
        // SAFETY: its bytes are its own, or kept by its ticket.
        match unsafe { queues.send(track, &command, order, None, Vec::new()) } {
            // Only once, since some drivers go on failing everything.
            Ok(_) => queues
                .get(track)
                .flights
                .back_mut()
                .into_iter()
                .for_each(|flight| flight.redo = None),
            Err(_) => failures.lose_for_good(&command.touches, order, &root),
        }
    }
    Ok(())
}

/// Blames the commands that have failed and those that used their results. Returns the writes to send again.
fn blame(queues: &mut DeviceQueues, failures: &mut Failures) -> Result<Vec<Resend>> {
    let mut entries = Vec::new();
    for (&id, track) in &mut queues.all {
        // Cancelling spreads from older commands to newer ones, so none is missed that a failed one came after.
        for index in (0..track.flights.len()).rev() {
            let has_failed = track.flights[index].examine()? == Some(false);
            let Flight {
                position, order, ..
            } = track.flights[index];
            entries.push(Entry {
                track: id,
                index,
                order,
                touches: track.touches_at(position),
                has_failed,
            });
        }
    }
    entries.sort_by_key(|entry| entry.order);
    let mut resends = Vec::new();
    for (
        at,
        Entry {
            track,
            index,
            order,
            touches,
            ..
        },
    ) in entries.iter().enumerate()
    {
        let track = queues.get(*track);
        let (stream, flight) = (track.stream, &mut track.flights[*index]);
        if flight.is_blamed {
            continue;
        }
        let cause = match &flight.outcome {
            Some(Err(root)) => Some(Cause::own(root.clone())),
            _ => failures.obstacle(stream, flight.role, touches, *order),
        };
        let Some(cause) = cause else {
            failures.succeed(touches, *order);
            continue;
        };
        failures.fail(stream, flight.role, touches, *order, &cause);
        flight.ticket.iter().for_each(|ticket| ticket.fail(&cause));
        flight.is_blamed = matches!(flight.outcome, Some(Err(_))) || flight.role != Role::Internal;
        // Whoever still owns the host memory of a write learns of its failure.
        let is_unattended = flight.ticket.as_ref().is_none_or(Ticket::is_unattended);
        if flight.role == Role::Internal && cause.path.is_none() && is_unattended {
            let Some(redo) = flight.redo.take() else {
                failures.lose_for_good(touches, *order, &cause.root);
                continue;
            };
            let commands = rewrites(&redo, flight.ticket.as_ref(), &entries[at + 1..]);
            resends.extend(commands.into_iter().map(|command| Resend {
                stream,
                order: *order,
                root: cause.root.clone(),
                command,
            }));
        }
    }
    queues.raise_floor();
    Ok(resends)
}

fn rewrites(redo: &Redo, owner: Option<&Ticket>, later: &[Entry]) -> Vec<Command<'static>> {
    let Some(to) = redo.to.upgrade() else {
        return Vec::new();
    };
    let mut left = RangeSet::from_iter([redo.bytes.clone()]);
    let touches = later
        .iter()
        .filter(|entry| !entry.has_failed)
        .flat_map(|entry| &entry.touches);
    for touch in touches.filter(|touch| touch.memory == to.id && touch.access == Access::Overwrite)
    {
        left.remove(touch.bytes.clone());
    }
    left.ranges()
        .iter()
        .map(|bytes| rewrite(redo, owner, &to, bytes.clone()))
        .collect()
}

fn rewrite(
    redo: &Redo,
    owner: Option<&Ticket>,
    to: &Arc<Memory>,
    bytes: std::ops::Range<usize>,
) -> Command<'static> {
    let touches = vec![to.touch(bytes.clone(), Access::Overwrite)];
    let (to, offset_bytes, ticket) = (to.clone(), bytes.start, Ticket::default());
    let part = bytes.start - redo.bytes.start..bytes.end - redo.bytes.start;
    let operation = match redo.content {
        Content::Byte(byte) => Operation::Transfer(Transfer::Fill { to, bytes, byte }),
        Content::Kept(host) => Operation::Transfer(Transfer::Write {
            to,
            offset_bytes,
            from: host.part(part),
        }),
        Content::Staged(host) => {
            // SAFETY: the bytes are in an arena, which is kept until the flight is retired.
            let bytes = unsafe { &*host.part(part).0 };
            Operation::Staged {
                to,
                offset_bytes,
                bytes: bytes.to_vec().into(),
            }
        }
    };
    ticket.keep(owner.cloned());
    Command {
        touches: touches.into(),
        ticket: Some(ticket),
        ..Command::new(operation, Role::Internal, &[])
    }
}
