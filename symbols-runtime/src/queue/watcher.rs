//! A thread that notices when commands end.
//!
//! A driver's callback cannot be given any work: it may hold locks that a waker then needs, and PoCL and rusticl never
//! call it for a command that fails. So it only rouses this thread, which also looks of its own accord, and starts a
//! thread for each action. An action may then block, or drop a runtime, without delaying another.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::ticket::Ticket;
use crate::{Error, Result};

const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
/// How late a failure can be noticed.
const LONGEST_PAUSE: Duration = Duration::from_millis(10);
/// How long the thread stays with nothing to watch.
const LINGERING: Duration = Duration::from_secs(1);

struct Order {
    ticket: Ticket,
    action: Box<dyn FnOnce() + Send>,
}

/// Empty once its action has been started or called off.
type Slot = Arc<Mutex<Option<Order>>>;

struct Inbox {
    slots: Vec<Slot>,
    has_news: bool,
    has_thread: bool,
}

/// The driver is never called with this locked, since its callbacks lock it.
static INBOX: Mutex<Inbox> = Mutex::new(Inbox {
    slots: Vec::new(),
    has_news: false,
    has_thread: false,
});
static NEWS: Condvar = Condvar::new();

/// An action that waits for a command to end. Dropping this calls it off.
pub struct Watch(Option<Slot>);

impl Watch {
    /// `action` also runs if the driver no longer says whether the command has ended.
    pub fn new(ticket: Ticket, action: impl FnOnce() + Send + 'static) -> Result<Self> {
        let slot = Arc::new(Mutex::new(Some(Order {
            ticket,
            action: Box::new(action),
        })));
        let mut inbox = INBOX.lock();
        if !inbox.has_thread {
            spawn(watch).map_err(|cause| {
                Error::limit(format!("cannot start a thread to watch events: {cause}"))
            })?;
        }
        inbox.slots.push(slot.clone());
        (inbox.has_thread, inbox.has_news) = (true, true);
        NEWS.notify_one();
        Ok(Self(Some(slot)))
    }

    /// Lets the action run although this is dropped.
    pub(super) fn detach(mut self) {
        self.0 = None;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let order = self.0.as_ref().and_then(|slot| slot.lock().take());
        drop(order);
    }
}

/// Has the thread look at once.
pub fn rouse() {
    INBOX.lock().has_news = true;
    NEWS.notify_one();
}

fn spawn(work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new()
        .name("symbols events".into())
        .spawn(work)
        .map(drop)
}

fn watch() {
    let (mut slots, mut pause) = (Vec::new(), SHORTEST_PAUSE);
    loop {
        let mut inbox = INBOX.lock();
        NEWS.wait_while_for(
            &mut inbox,
            |inbox| !inbox.has_news,
            if slots.is_empty() { LINGERING } else { pause },
        );
        slots.extend(inbox.slots.drain(..).map(|slot| (slot, false)));
        let has_news = std::mem::take(&mut inbox.has_news);
        if slots.is_empty() && !has_news {
            inbox.has_thread = false;
            return;
        }
        drop(inbox);
        pause = if has_news {
            SHORTEST_PAUSE
        } else {
            LONGEST_PAUSE.min(2 * pause)
        };
        slots.retain_mut(|(slot, has_callback)| look(slot, has_callback));
    }
}

/// Whether to go on watching. The slot is not locked meanwhile, since the driver may take long to answer.
fn look(slot: &Slot, has_callback: &mut bool) -> bool {
    let Some(ticket) = slot.lock().as_ref().map(|order| order.ticket.clone()) else {
        return false;
    };
    if !matches!(ticket.ending(), Ok(None)) {
        drop(ticket);
        let slot = slot.clone();
        let act = move || {
            let action = slot.lock().take().map(|order| order.action);
            action.into_iter().for_each(|action| action());
        };
        // With no thread to be had, the next look tries again.
        return spawn(act).is_err();
    }
    if let Some(event) = ticket.event().filter(|_| !*has_callback) {
        *has_callback = event.on_end(&(rouse as fn())).is_ok();
    }
    true
}
