//! A thread that notices when commands end.
//!
//! A driver's callback cannot be given any work: it may hold locks that a waker then needs, and PoCL and rusticl never
//! call it for a command that fails. So it only wakes this thread, which also looks of its own accord, and starts a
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

struct Request {
    ticket: Ticket,
    action: Box<dyn FnOnce() + Send>,
}

/// A slot is empty once its action has been started or called off.
type Slot = Arc<Mutex<Option<Request>>>;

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
        let action = Box::new(action);
        let slot = Arc::new(Mutex::new(Some(Request { ticket, action })));
        let mut inbox = INBOX.lock();
        if !inbox.has_thread {
            spawn(watch).map_err(|cause| {
                Error::limit(format!("cannot start a thread to watch events: {cause}"))
            })?;
        }
        inbox.slots.push(slot.clone());
        inbox.has_thread = true;
        inbox.has_news = true;
        NEWS.notify_one();
        Ok(Self(Some(slot)))
    }

    /// Whether the action has been started.
    pub(super) fn has_fired(&self) -> bool {
        self.0.as_ref().is_some_and(|slot| slot.lock().is_none())
    }

    /// Lets the action run although this is dropped.
    pub(super) fn detach(mut self) {
        self.0 = None;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let request = self.0.as_ref().and_then(|slot| slot.lock().take());
        // The request is dropped with the slot unlocked, since its action may own anything.
        drop(request);
    }
}

/// Has the thread look at its commands at once.
pub fn wake() {
    INBOX.lock().has_news = true;
    NEWS.notify_one();
}

fn spawn(work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    std::thread::Builder::new()
        .name("symbols events".into())
        .spawn(work)
        .map(drop)
}

/// The thread's loop. The pause between two looks doubles while nothing happens.
fn watch() {
    let mut watched: Vec<Watched> = Vec::new();
    let mut pause = SHORTEST_PAUSE;
    loop {
        let timeout = if watched.is_empty() { LINGERING } else { pause };
        let mut inbox = INBOX.lock();
        NEWS.wait_while_for(&mut inbox, |inbox| !inbox.has_news, timeout);
        watched.extend(inbox.slots.drain(..).map(Watched::new));
        let has_news = std::mem::take(&mut inbox.has_news);
        if watched.is_empty() && !has_news {
            inbox.has_thread = false;
            return;
        }
        drop(inbox);
        pause = if has_news {
            SHORTEST_PAUSE
        } else {
            LONGEST_PAUSE.min(2 * pause)
        };
        watched.retain_mut(|it| !it.try_finish());
    }
}

/// A request that the thread has taken from its inbox.
struct Watched {
    slot: Slot,
    /// Whether the driver has been asked to wake the thread when the command ends.
    has_callback: bool,
}

impl Watched {
    fn new(slot: Slot) -> Self {
        Self {
            slot,
            has_callback: false,
        }
    }

    /// Starts the action if the command has ended. Returns whether there is nothing left to watch.
    fn try_finish(&mut self) -> bool {
        // The slot is not kept locked, since the driver may take long to answer.
        let Some(ticket) = self.slot.lock().as_ref().map(|it| it.ticket.clone()) else {
            return true;
        };
        if matches!(ticket.ending(), Ok(None)) {
            if !self.has_callback
                && let Some(event) = ticket.event()
            {
                self.has_callback = event.on_end(&(wake as fn())).is_ok();
            }
            return false;
        }
        drop(ticket);
        let slot = self.slot.clone();
        let act = move || {
            let action = slot.lock().take().map(|request| request.action);
            if let Some(action) = action {
                action();
            }
        };
        // With no thread to be had, the next look tries again.
        spawn(act).is_ok()
    }
}
