//! Keeps a held command's place in a queue that the program uses too.
//!
//! The program's commands go straight to the driver, so they would overtake it. The shared queue therefore gets a marker,
//! and then a *stand-in* that waits for a user event, the *baton*. The command runs on a queue of the library's own, after
//! the marker, and its end ends the baton.

use std::collections::VecDeque;
use std::slice;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::ticket::Ticket;
use super::watcher::Watch;
use crate::Result;
use crate::driver::{Command, Context, Event, Mem, Queue, UserEvent};

pub struct Placeholder {
    /// What the command must wait for.
    pub start: Event,
    /// Ends once the stand-in holds nothing up.
    pub end: Event,
}

/// The placeholders of one queue.
#[derive(Default)]
pub struct Placeholders {
    batons: Batons,
    /// A byte that nothing reads.
    spare: Option<Mem>,
}

impl Placeholders {
    /// The stand-in ends when `ticket` does, even if this fails. It is a barrier if the command is one.
    pub fn add(
        &mut self,
        context: &Context,
        queue: &Queue,
        ticket: &Ticket,
        is_barrier: bool,
    ) -> Result<Placeholder> {
        // Some drivers complete the commands of one flush together.
        let start = self
            .mark(context, queue)
            .and_then(|marker| queue.flush().map(|()| marker))?;
        let event = UserEvent::new(context)?;
        let (end, mut enqueued) = (event.0.try_clone()?, vec![start.try_clone()?]);
        let mut batons = self.batons.0.lock();
        if batons.is_empty() {
            self.batons.watch(ticket)?;
        }
        let enqueue = if is_barrier || !queue.is_out_of_order {
            Queue::barrier
        } else {
            Queue::marker
        };
        let stand_in =
            enqueue(queue, slice::from_ref(&end)).map(|stand_in| enqueued.push(stand_in));
        batons.push_back(Baton {
            ticket: ticket.clone(),
            event,
            enqueued,
        });
        drop(batons);
        stand_in
            .and_then(|()| queue.flush())
            .map(|()| Placeholder { start, end })
    }

    /// Enqueues a marker that waits for just what any other command in its place would.
    fn mark(&mut self, context: &Context, queue: &Queue) -> Result<Event> {
        if !queue.is_out_of_order {
            return queue.marker(&[]);
        }
        // A real marker would wait for all of the program's commands, and not only for its barriers.
        let to = match &mut self.spare {
            Some(spare) => spare,
            empty => empty.insert(context.buffer(1)?),
        };
        // SAFETY: it names no host memory.
        unsafe {
            queue.enqueue_with_event(
                Command::Fill {
                    to,
                    offset_bytes: 0,
                    size_bytes: 1,
                    byte: 0,
                },
                &[],
            )
        }
    }
}

struct Baton {
    ticket: Ticket,
    event: UserEvent,
    /// The marker and the stand-in. The program's own commands may have the driver cancel them.
    enqueued: Vec<Event>,
}

/// The batons that have yet to end, oldest first. Their commands end in that order, so only the oldest is watched.
#[derive(Clone, Default)]
struct Batons(Arc<Mutex<VecDeque<Baton>>>);

impl Batons {
    fn watch(&self, oldest: &Ticket) -> Result<()> {
        let this = self.clone();
        Watch::new(oldest.clone(), move || this.follow()).map(Watch::detach)
    }

    /// Ends the oldest baton, whose command has ended, and then each further one until a command is still held.
    fn follow(&self) {
        while let Some(next) = self.end_oldest() {
            while next.is_held() {
                if self.watch(&next).is_ok() {
                    return;
                }
                std::thread::sleep(Duration::from_millis(1));
            }
            drop(next.event().map(Event::wait));
        }
    }

    /// Returns the next baton's ticket.
    fn end_oldest(&self) -> Option<Ticket> {
        let mut batons = self.0.lock();
        let Baton {
            event, enqueued, ..
        } = batons.pop_front()?;
        let next = batons.front().map(|next| next.ticket.clone());
        drop(batons);
        // It always succeeds, since drivers do not recover from an event that fails.
        event.end(Ok(()));
        enqueued.iter().for_each(Event::leak_if_cancelled);
        next
    }
}
