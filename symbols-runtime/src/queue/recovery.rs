//! What follows when the driver fails commands that it has accepted.
//!
//! That takes a fault on the device, or a failure among the program's own commands on a shared queue. It is found out
//! late, so the commands in flight are gone through again in the order of the calls, to see what each was given.
//!
//! Say that a write of the symbol `N` has failed, and that a launch which reads `N` has since completed. The write is
//! *blamed*, so `N` is lost. The launch is then blamed too, since it read lost bytes. The host takes the write as done,
//! so it is sent again, but for any bytes that later commands have overwritten.

use std::ops::Range;
use std::sync::Arc;

use super::command::{Command, Operation, Role};
use super::device_queues::DeviceQueues;
use super::failures::Failures;
use super::hazards::QueueId;
use super::memory::{Access, Memory, StreamId, Touch};
use super::ranges::RangeSet;
use super::stream_state::Streams;
use super::ticket::{Cause, Ticket};
use super::tracked::{Content, Redo};
use super::transfer::Transfer;
use crate::{Error, Result};

/// A tracked command of any queue.
struct InFlight {
    queue: QueueId,
    /// Its index among that queue's tracked commands.
    index: usize,
    order: u64,
    touches: Vec<Touch>,
    has_failed: bool,
}

/// A part of an internal write that the driver has failed.
struct Resend {
    stream: StreamId,
    order: u64,
    /// Why the first attempt failed.
    root: Error,
    command: Command<'static>,
}

/// Notes all that has failed, and sends lost internal writes again.
#[cold]
pub fn recover(
    queues: &mut DeviceQueues,
    failures: &mut Failures,
    streams: &Streams,
) -> Result<()> {
    let in_flight = in_order_of_calls(queues)?;
    let mut resends = Vec::new();
    for (index, command) in in_flight.iter().enumerate() {
        resends.extend(blame(queues, failures, command, &in_flight[index + 1..]));
    }
    // A cancelled command may have been all that ordered two others.
    queues.raise_floor();
    for resend in resends {
        let queue = streams[&resend.stream].queue_for_held();
        send_again(queues, failures, queue, &resend);
    }
    Ok(())
}

fn in_order_of_calls(queues: &mut DeviceQueues) -> Result<Vec<InFlight>> {
    let mut in_flight = Vec::new();
    for (&id, queue) in &mut queues.all {
        // Cancelling spreads from older commands to newer ones, so none is missed that a failed one came after.
        for index in (0..queue.tracked.len()).rev() {
            queue.tracked[index].examine()?;
            let command = &queue.tracked[index];
            in_flight.push(InFlight {
                queue: id,
                index,
                order: command.order,
                touches: queue.touches_at(command.position),
                has_failed: command.has_failed(),
            });
        }
    }
    in_flight.sort_by_key(|command| command.order);
    Ok(in_flight)
}

/// Counts a command as failed if the driver has failed it, or if it used lost data. Returns what to send again for it.
fn blame(
    queues: &mut DeviceQueues,
    failures: &mut Failures,
    command: &InFlight,
    later: &[InFlight],
) -> Vec<Resend> {
    let &InFlight {
        order, ref touches, ..
    } = command;
    let queue = queues.get(command.queue);
    let stream = queue.stream;
    let tracked = &mut queue.tracked[command.index];
    if tracked.is_blamed {
        return Vec::new();
    }
    let cause = match &tracked.outcome {
        Some(Err(root)) => Some(Cause::own(root.clone())),
        _ => failures.obstacle(stream, tracked.role, touches, order),
    };
    let Some(cause) = cause else {
        failures.succeed(touches, order);
        return Vec::new();
    };
    failures.fail(stream, tracked.role, touches, order, &cause);
    if let Some(ticket) = &tracked.ticket {
        ticket.fail(&cause);
    }
    let is_internal = tracked.role == Role::Internal;
    // An internal command that only met lost data is looked at again, since the driver may yet fail it.
    tracked.is_blamed = tracked.has_failed() || !is_internal;

    // A caller that still owns the host memory of a write learns of its failure, and can make it again.
    let is_unattended = tracked.ticket.as_ref().is_none_or(Ticket::is_unattended);
    if !(is_internal && cause.is_own() && is_unattended) {
        return Vec::new();
    }
    let Some(redo) = tracked.redo.take() else {
        failures.lose_for_good(touches, order, &cause.root);
        return Vec::new();
    };
    let Some(to) = redo.to.upgrade() else {
        return Vec::new();
    };
    let resend = |bytes: &Range<usize>| Resend {
        stream,
        order,
        root: cause.root.clone(),
        command: rewrite(&redo, tracked.ticket.as_ref(), &to, bytes.clone()),
    };
    let left = not_overwritten(&to, redo.bytes.clone(), later);
    left.ranges().iter().map(resend).collect()
}

/// The part of `bytes` that none of the `later` commands sets.
fn not_overwritten(memory: &Memory, bytes: Range<usize>, later: &[InFlight]) -> RangeSet {
    let mut left = RangeSet::from_iter([bytes]);
    for command in later.iter().filter(|command| !command.has_failed) {
        for touch in &command.touches {
            if touch.memory == memory.id && touch.access == Access::Overwrite {
                left.remove(touch.bytes.clone());
            }
        }
    }
    left
}

/// A command that writes some of the bytes of `redo`. `owner` is the ticket of the first attempt.
fn rewrite(
    redo: &Redo,
    owner: Option<&Ticket>,
    to: &Arc<Memory>,
    bytes: Range<usize>,
) -> Command<'static> {
    let touches = vec![to.touch(bytes.clone(), Access::Overwrite)];
    let to = to.clone();
    let offset_bytes = bytes.start;
    let part = bytes.start - redo.bytes.start..bytes.end - redo.bytes.start;
    let operation = match redo.content {
        Content::Byte(byte) => Operation::Transfer(Transfer::Fill { to, bytes, byte }),
        Content::Kept(host) => Operation::Transfer(Transfer::Write {
            to,
            offset_bytes,
            from: host.part(part),
        }),
        Content::Staged(host) => {
            // SAFETY: the bytes are in an arena, which is kept until the first attempt is retired.
            let bytes = unsafe { &*host.part(part).0 };
            Operation::Staged {
                to,
                offset_bytes,
                bytes: bytes.to_vec().into(),
            }
        }
    };
    let ticket = Ticket::default();
    ticket.keep(owner.cloned());
    Command {
        touches: touches.into(),
        ticket: Some(ticket),
        ..Command::new(operation, Role::Internal, &[])
    }
}

fn send_again(queues: &mut DeviceQueues, failures: &mut Failures, queue: QueueId, resend: &Resend) {
    let Resend { order, command, .. } = resend;
    // SAFETY: the command's bytes are its own, or are kept by its ticket.
    if unsafe { queues.send(queue, command, *order, None, Vec::new()) }.is_err() {
        return failures.lose_for_good(&command.touches, *order, &resend.root);
    }
    // There is no third attempt, since some drivers go on failing everything.
    if let Some(sent) = queues.get(queue).tracked.back_mut() {
        sent.redo = None;
    }
}
