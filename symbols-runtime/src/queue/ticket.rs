//! A handle to a command's outcome. An event will not do, since a held command has none yet.

use std::sync::{Arc, OnceLock};

use super::clock::Clock;
use crate::driver::{Event, Outcome};
use crate::{Error, Result};

/// Why a command did not do its work.
#[derive(Clone)]
pub struct Cause {
    /// The first failure in the chain that led here.
    pub root: Error,
    /// How that failure reached this command. `None` if the command itself failed.
    path: Option<&'static str>,
}

impl Cause {
    pub fn own(root: Error) -> Self {
        Self { root, path: None }
    }

    /// The cause for a command that waited for something that failed so.
    pub fn awaited(root: Error) -> Self {
        Self::through("an event that it waited for has failed", root)
    }

    pub fn through(path: &'static str, root: Error) -> Self {
        Self {
            root,
            path: Some(path),
        }
    }

    pub fn is_own(&self) -> bool {
        self.path.is_none()
    }

    pub fn error(&self) -> Error {
        match self.path {
            Some(path) => self.root.clone().context(path),
            None => self.root.clone(),
        }
    }
}

/// Stands for a command that is held, in flight or over. A clone stands for the same one.
#[derive(Clone, Default)]
pub struct Ticket(Arc<State>);

#[derive(Default)]
struct State {
    /// Unset while the command is held. `None` if it is over without having reached the driver.
    event: OnceLock<Option<Event>>,
    /// Why the command failed. This overrules the event, which for a cancelled command is that of a marker in its place.
    cause: OnceLock<Cause>,
    /// Host memory that the command uses, and that nothing else owns any more.
    kept: OnceLock<Box<dyn Send + Sync>>,
    /// The launches whose faults a wait for the command reports.
    clock: OnceLock<Clock>,
    is_foreign: bool,
    is_user_event: bool,
}

impl Ticket {
    /// A ticket for an event that belongs to none of the runtime's commands.
    pub fn foreign(event: Event, is_user_event: bool) -> Self {
        Self(Arc::new(State {
            event: Some(event).into(),
            is_foreign: true,
            is_user_event,
            ..State::default()
        }))
    }

    /// A ticket for a command that no caller waits for, and that has borrowed nothing.
    pub(super) fn unattended() -> Self {
        let ticket = Self::default();
        ticket.keep(());
        ticket
    }

    pub(super) fn is_user_event(&self) -> bool {
        self.0.is_user_event
    }

    pub(super) fn is_foreign_command(&self) -> bool {
        self.0.is_foreign && !self.0.is_user_event
    }

    pub(super) fn is_foreign(&self) -> bool {
        self.0.is_foreign
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn is_held(&self) -> bool {
        self.0.event.get().is_none()
    }

    /// Notes that the command is no longer held. It has no event if it never reaches the driver.
    pub(super) fn release(&self, event: Option<Event>) {
        self.0.event.get_or_init(|| event);
    }

    pub(super) fn event(&self) -> Option<&Event> {
        self.0.event.get()?.as_ref()
    }

    pub(super) fn fail(&self, cause: &Cause) {
        self.0.cause.get_or_init(|| cause.clone());
    }

    pub(super) fn cause(&self) -> Option<&Cause> {
        self.0.cause.get()
    }

    pub(super) fn set_clock(&self, clock: Clock) {
        self.0.clock.get_or_init(|| clock);
    }

    pub(super) fn clock(&self) -> Option<&Clock> {
        self.0.clock.get()
    }

    /// Owns the command's host memory until it has ended, since the queue has a clone until then.
    pub fn keep(&self, memory: impl Send + Sync + 'static) {
        if let Err(second) = self.0.kept.set(Box::new(memory)) {
            // No command has two owners, but to free one would be unsound.
            std::mem::forget(second);
        }
    }

    /// Whether no caller still owns the command's host memory.
    pub(super) fn is_unattended(&self) -> bool {
        self.0.kept.get().is_some()
    }

    /// What the driver says of the command, as [`Event::outcome`] gives it.
    pub(super) fn ending(&self) -> Result<Option<Outcome>> {
        self.ask(Event::outcome)
    }

    /// Waits for what the driver says of the command, which must not be held.
    pub(super) fn wait_for_ending(&self) -> Result<Outcome> {
        self.event().map_or(Ok(Ok(())), Event::wait)
    }

    /// What the driver says of the command, as [`Event::peek`] gives it. This can be asked with a lock held.
    pub(super) fn peek(&self) -> Result<Option<Outcome>> {
        self.ask(Event::peek)
    }

    fn ask(&self, question: fn(&Event) -> Result<Option<Outcome>>) -> Result<Option<Outcome>> {
        match self.0.event.get() {
            Some(Some(event)) => question(event),
            // The command never reached the driver, so only its cause can tell against it.
            Some(None) => Ok(Some(Ok(()))),
            None => Ok(None),
        }
    }

    /// The outcome of a command that the driver says has ended so.
    pub(super) fn verdict(&self, ending: Outcome) -> Outcome {
        self.cause().map_or(ending, |cause| Err(cause.error()))
    }
}
