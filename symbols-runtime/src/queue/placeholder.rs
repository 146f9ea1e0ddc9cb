//! Keeps a held command's place in a queue that the program uses too.
//!
//! The program's commands go straight to the driver, so they would overtake a command that is held on the host. The
//! shared queue therefore gets a *placeholder* in its place: a marker, and then a barrier that waits for a user event of
//! ours. The command itself later runs on the stream's side queue, after the marker. When it has ended, a thread sets the
//! user event, which lets the program's commands go on.
//!
//! ```text
//! shared queue:  program's A -> marker -> barrier . . . . . . . -> program's B
//!                                  \                     / user event
//! side queue:                       `-> held command ---'
//! ```
//!
//! The user event always succeeds, even if the command is cancelled, since drivers do not recover from one that fails.

use std::collections::VecDeque;
use std::slice;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::certainty::wait_patiently;
use super::ticket::Ticket;
use super::watcher::Watch;
use crate::Result;
use crate::driver::{Command, Context, Event, Mem, Queue, UserEvent};

/// How long to pause when the system has no thread for a watch.
const RETRY_PAUSE: Duration = Duration::from_millis(1);

/// The placeholders of one queue.
#[derive(Default)]
pub struct Placeholders {
    waiting: Waiting,
    /// The user event of the newest placeholder. Once it has ended, none holds up the program's commands.
    pub newest: Option<Event>,
    /// A byte that nothing reads, for [`mark`](Self::mark).
    dummy: Option<Mem>,
}

impl Placeholders {
    /// Enqueues a placeholder that lasts until `ticket` ends, and returns the event that the ticket's command must wait
    /// for. If this fails, the placeholder may be in the queue all the same.
    pub fn add(
        &mut self,
        context: &Context,
        queue: &Queue,
        ticket: &Ticket,
        is_barrier: bool,
    ) -> Result<Event> {
        let start = self.mark(context, queue)?;
        // Some drivers complete the commands of one flush together, so the marker gets a flush of its own.
        queue.flush()?;
        let release = UserEvent::new(context)?;
        let released = release.0.try_clone()?;
        let mut enqueued = vec![start.try_clone()?];

        let mut waiting = self.waiting.0.lock();
        if waiting.is_empty() {
            self.waiting.watch(ticket)?;
        }
        let wait_list = slice::from_ref(&released);
        // Out of order, only a command that is a barrier itself may hold up the program's.
        let end = if is_barrier || !queue.is_out_of_order {
            queue.barrier(wait_list)
        } else {
            queue.marker(wait_list)
        };
        // The watch expects an entry, even if the driver has refused the command.
        let accepted = end.map(|event| enqueued.push(event));
        waiting.push_back(Placeholder {
            ticket: ticket.clone(),
            release,
            enqueued,
        });
        drop(waiting);

        accepted?;
        queue.flush()?;
        self.newest = Some(released);
        Ok(start)
    }

    /// Enqueues a marker that waits for just what any other command in its place would.
    fn mark(&mut self, context: &Context, queue: &Queue) -> Result<Event> {
        if !queue.is_out_of_order {
            return queue.marker(&[]);
        }
        // A real marker would wait for all of the program's commands, and not only for its barriers.
        let dummy = match &mut self.dummy {
            Some(dummy) => dummy,
            empty => empty.insert(context.buffer(1)?),
        };
        let fill = Command::Fill {
            to: dummy,
            offset_bytes: 0,
            size_bytes: 1,
            byte: 0,
        };
        // SAFETY: a fill names no host memory.
        unsafe { queue.enqueue_with_event(fill, &[]) }
    }
}

struct Placeholder {
    /// The held command's.
    ticket: Ticket,
    release: UserEvent,
    /// The events of the placeholder's two commands. The program's own commands may have the driver cancel them.
    enqueued: Vec<Event>,
}

/// The placeholders that have yet to be released, oldest first. Their commands end in that order, so only the oldest is
/// watched.
#[derive(Clone, Default)]
struct Waiting(Arc<Mutex<VecDeque<Placeholder>>>);

impl Waiting {
    fn watch(&self, oldest: &Ticket) -> Result<()> {
        let this = self.clone();
        let ticket = oldest.clone();
        Watch::new(oldest.clone(), move || this.release_in_turn(ticket))?.detach();
        Ok(())
    }

    /// Releases each placeholder as its command ends, starting with that of `oldest`, which is no longer held. At a command
    /// that is still held, a watch takes over.
    fn release_in_turn(&self, mut oldest: Ticket) {
        loop {
            // A watch also fires if the driver does not say, so even the first command may still be running.
            if let Err(error) = wait_patiently(|| oldest.wait_for_ending()) {
                log::warn!("the program's commands may overtake one of the library's: {error}");
            }
            let Some(next) = self.release_oldest() else {
                return;
            };
            while next.is_held() {
                if self.watch(&next).is_ok() {
                    return;
                }
                std::thread::sleep(RETRY_PAUSE);
            }
            oldest = next;
        }
    }

    /// Returns the ticket of the next placeholder.
    fn release_oldest(&self) -> Option<Ticket> {
        let mut waiting = self.0.lock();
        let oldest = waiting.pop_front()?;
        let next = waiting.front().map(|next| next.ticket.clone());
        drop(waiting);
        oldest.release.end(Ok(()));
        for event in &oldest.enqueued {
            event.leak_if_cancelled();
        }
        next
    }
}
