//! Decides whether a command is held, sent or cancelled. Nothing here waits.

use std::sync::Arc;

use super::backlog::{Backlog, Held};
use super::command::{Command, Operation, Role};
use super::failures::Failures;
use super::faults::Faults;
use super::memory::{LaneId, Touch, unique_id};
use super::recovery::{recover, settle};
use super::route::{Route, Routes};
use super::ticket::{Cause, Ticket};
use super::track::Track;
use super::tracks::Tracks;
use super::watcher::{Watch, rouse};
use crate::driver::{Context, Outcome, Queue};
use crate::{Error, Result};

const AWAITED: &str = "an event that it waited for has failed";

/// Whether a command can leave the host.
enum Readiness {
    /// With the failure that cancels it, if there is one.
    Ready(Option<Cause>),
    /// With what to watch. Nothing if it waits for another held command.
    Waiting(Option<Ticket>),
}

pub struct Schedule {
    context: Arc<Context>,
    pub routes: Routes,
    pub tracks: Tracks,
    pub backlog: Backlog,
    pub failures: Failures,
    pub faults: Faults,
    /// The order of the last command.
    pub newest: u64,
    /// Whether a thread is in a blocking call to the driver, which would hold up any other. All commands are then held.
    pub is_claimed: bool,
    /// Calls [`dispatch`](Self::dispatch), from any thread.
    resume: Arc<dyn Fn() + Send + Sync>,
}

impl Schedule {
    pub fn new(context: &Arc<Context>, resume: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self {
            context: context.clone(),
            routes: Routes::new(),
            tracks: Tracks::new(context.device.profile),
            backlog: Backlog::default(),
            failures: Failures::default(),
            faults: Faults::default(),
            newest: 0,
            is_claimed: false,
            resume,
        }
    }

    #[inline]
    pub fn route(&mut self, lane: LaneId) -> &mut Route {
        self.routes
            .get_mut(&lane)
            .expect("a lane is removed only once it is closed and idle")
    }

    pub fn open(&mut self, queue: Queue) -> Result<LaneId> {
        if !self.is_claimed {
            self.tracks.cover()?;
            self.settle()?;
            self.remove_idle_lanes();
        }
        let lane = LaneId(unique_id());
        let own = self.tracks.add(queue, lane);
        self.routes.insert(lane, Route::new(own));
        Ok(lane)
    }

    fn remove_idle_lanes(&mut self) {
        let Self {
            routes,
            tracks,
            backlog,
            failures,
            faults,
            ..
        } = self;
        routes.retain(
            |&lane,
             Route {
                 own,
                 detour,
                 is_closed,
                 ..
             }| {
                let ids = || [*own].into_iter().chain(*detour);
                let is_idle = ids().all(|id| tracks.all[&id].ended == tracks.all[&id].sent)
                    && backlog.front(lane).is_none();
                let has_news = failures.has_unreported(lane) || faults.has_checks(lane);
                let goes = *is_closed && is_idle && !has_news;
                ids().filter(|_| goes).for_each(|id| tracks.remove(id));
                !goes
            },
        );
    }

    /// Prepares for the program to enqueue its own commands on a stream's queue, which must not be claimed.
    pub fn share(&mut self, lane: LaneId) -> Result<Arc<Queue>> {
        if self.route(lane).detour.is_none() {
            self.tracks.cover()?;
            self.route(lane).detour = Some(self.tracks.add(Queue::new(&self.context, true)?, lane));
        }
        let route = self.routes.get_mut(&lane).expect("it was found above");
        let queue = self.tracks.get(route.own).queue.clone();
        self.backlog
            .of(lane)
            .try_for_each(|held| route.add_relay(&self.context, &queue, held))?;
        Ok(queue)
    }

    /// The runtime's only queue, if there is nothing to decide about a command for it, and nothing to record.
    #[inline]
    pub fn clear_track(&mut self) -> Option<&mut Track> {
        let is_clear = !self.is_claimed && self.backlog.is_empty() && self.failures.is_empty();
        self.tracks.lone().filter(|_| is_clear)
    }

    /// That queue, for one blocking transfer.
    pub fn claim(&mut self) -> Option<Arc<Queue>> {
        let queue = self.clear_track()?.queue.clone();
        self.is_claimed = true;
        Some(queue)
    }

    /// `upkeep` is what the transfer was to write, if the host already takes that as done.
    pub fn end_claim(&mut self, outcome: &Outcome, upkeep: Option<Touch>) {
        self.is_claimed = false;
        match outcome {
            Ok(()) => self.tracks.retire_all(),
            Err(error) => self.failures.lose_for_good(upkeep.as_slice(), 0, error),
        }
        if !self.backlog.is_empty() {
            self.dispatch();
        }
    }

    /// Returns whether the caller should go on to [`Scheduler::brake`](super::Scheduler::brake).
    ///
    /// # Safety
    ///
    /// The command must be as its type demands.
    #[inline]
    pub unsafe fn submit(&mut self, lane: LaneId, command: Command<'_>) -> Result<bool> {
        self.newest += 1;
        let order = self.newest;
        if !self.faults.is_empty() {
            self.faults.note(lane, &command);
        }
        let is_plain = self.backlog.is_empty() && !self.is_claimed && !command.has_conditions();
        let readiness = if is_plain {
            Readiness::Ready(None)
        } else {
            self.readiness(lane, &command, order)
        };
        match readiness {
            // SAFETY: the caller's promise, and it is ready.
            Readiness::Ready(cause) => unsafe { self.send(lane, &command, order, cause, None) },
            Readiness::Waiting(_) => self.hold(lane, command, order),
        }
    }

    fn readiness(&mut self, lane: LaneId, command: &Command<'_>, order: u64) -> Readiness {
        let may_overtake = command.role == Role::Upkeep && self.route(lane).detour.is_none();
        let is_behind = !may_overtake
            && self
                .backlog
                .front(lane)
                .is_some_and(|first| first.order < order);
        if self.is_claimed
            || is_behind
            || self.backlog.conflicts(&command.touches, order)
            || command.after.iter().any(Ticket::is_held)
        {
            return Readiness::Waiting(None);
        }
        let mut root = None;
        // To hold a command on a shared queue is slow, and the program's commands can have the driver cancel it anyway.
        let is_shared = self.route(lane).detour.is_some();
        for gate in command
            .gates()
            .filter(|gate| !(is_shared && gate.is_foreign_command()))
        {
            let ending = gate.peek().and_then(|ending| {
                if ending.is_some() && !gate.is_foreign() {
                    self.settle().map(|()| ending)
                } else {
                    Ok(ending)
                }
            });
            match ending.transpose() {
                None => return Readiness::Waiting(Some(gate.clone())),
                Some(outcome) => root = root.or(outcome.and_then(|outcome| outcome).err()),
            }
        }
        let failed = command
            .after
            .iter()
            .chain(command.gates())
            .find_map(Ticket::cause);
        let root = failed.map(|cause| cause.root.clone()).or(root);
        Readiness::Ready(root.map(|root| Cause {
            root,
            path: Some(AWAITED),
        }))
    }

    fn hold(&mut self, lane: LaneId, command: Command<'_>, order: u64) -> Result<bool> {
        let mut held = Held {
            order,
            command: command.into_owned()?,
            relay: None,
        };
        let route = self
            .routes
            .get_mut(&lane)
            .expect("a command's lane is open");
        if route.detour.is_some() {
            let queue = self.tracks.get(route.own).queue.clone();
            if let Err(error) = route.add_relay(&self.context, &queue, &mut held) {
                // That ends the stand-in, if there is one.
                held.command
                    .ticket
                    .iter()
                    .for_each(|ticket| ticket.release(None));
                return Err(error);
            }
        }
        let is_first = self.backlog.front(lane).is_none();
        self.backlog.insert(lane, held);
        if is_first {
            self.dispatch();
        }
        Ok(self.backlog.is_full(lane))
    }

    /// Sends or cancels every held command that is ready.
    pub fn dispatch(&mut self) {
        let mut has_sent = false;
        while self
            .backlog
            .lanes()
            .into_iter()
            .fold(false, |any, lane| self.dispatch_lane(lane) | any)
        {
            has_sent = true;
        }
        if has_sent {
            if let Err(error) = self
                .tracks
                .all
                .values_mut()
                .try_for_each(|track| track.flush())
            {
                log::warn!("a command may start late: {error}");
            }
            rouse();
        }
    }

    /// Returns whether any command has left.
    fn dispatch_lane(&mut self, lane: LaneId) -> bool {
        let mut has_sent = false;
        while let Some(held) = self.backlog.pop(lane) {
            let readiness = match self.readiness(lane, &held.command, held.order) {
                Readiness::Ready(cause) => self
                    .congestion(lane)
                    .map_or(Readiness::Ready(cause), |oldest| {
                        Readiness::Waiting(Some(oldest))
                    }),
                waiting => waiting,
            };
            match readiness {
                Readiness::Ready(cause) => self.send_held(lane, held, cause),
                Readiness::Waiting(awaited) => {
                    self.backlog.insert(lane, held);
                    self.watch(lane, awaited);
                    return has_sent;
                }
            }
            has_sent = true;
        }
        self.watch(lane, None);
        has_sent
    }

    fn congestion(&mut self, lane: LaneId) -> Option<Ticket> {
        let track = self.route(lane).late_track();
        self.tracks.congestion(track).ok()??;
        self.settle().ok()?;
        self.tracks
            .congestion(track)
            .ok()?
            .map(|oldest| Ticket::foreign(oldest, false))
    }

    fn watch(&mut self, lane: LaneId, awaited: Option<Ticket>) {
        let resume = self.resume.clone();
        let current = &mut self.route(lane).watch;
        let Some(ticket) = awaited else {
            return *current = None;
        };
        if !current
            .as_ref()
            .is_some_and(|(watched, _)| watched.is(&ticket))
        {
            let warn = |error: &Error| {
                log::warn!("held commands will start only when something waits: {error}")
            };
            *current = Watch::new(ticket.clone(), move || resume())
                .inspect_err(warn)
                .ok()
                .map(|watch| (ticket, watch));
        }
    }

    fn send_held(&mut self, lane: LaneId, held: Held, cause: Option<Cause>) {
        let Held { order, command, .. } = &held;
        // SAFETY: whoever submitted the command vouched for it, and it is ready.
        let mut send = || unsafe { self.send(lane, command, *order, cause.clone(), Some(&held)) };
        // The call that made it has returned, so it cannot be made again as after any other refusal.
        if let Err(error) = send().or_else(|_| send()) {
            self.abandon(lane, command, *order, &Cause::own(error));
        }
    }

    /// Notes a command that the driver has refused after its call returned.
    fn abandon(&mut self, lane: LaneId, command: &Command<'_>, order: u64, cause: &Cause) {
        self.failures
            .fail(lane, command.role, &command.touches, order, cause);
        if command.role == Role::Upkeep {
            self.failures
                .lose_for_good(&command.touches, order, &cause.root);
        }
        if let Some(ticket) = &command.ticket {
            ticket.fail(cause);
            ticket.release(None);
        }
    }

    /// Sends the command, or a marker in its place if it is cancelled. If this fails, neither has happened.
    ///
    /// # Safety
    ///
    /// The command must be as its type demands, and ready, with `cause` as its gates left it.
    #[inline]
    unsafe fn send(
        &mut self,
        lane: LaneId,
        command: &Command<'_>,
        order: u64,
        mut cause: Option<Cause>,
        held: Option<&Held>,
    ) -> Result<bool> {
        let route = self.route(lane);
        let track = if held.is_some() {
            route.late_track()
        } else {
            route.own
        };
        // A chain asks about the newest command anyway. Without one, a failure is found when something waits.
        if self.tracks.needs_chain(track) && self.tracks.has_new_failure()? {
            recover(&mut self.tracks, &mut self.failures, &self.routes)?;
        }
        let mut after = Vec::new();
        let start = held
            .and_then(|held| held.relay.as_ref())
            .map(|relay| &relay.start);
        for event in command.after.iter().filter_map(Ticket::event).chain(start) {
            match event.peek()? {
                None => after.push(event.try_clone()?),
                Some(outcome) => {
                    cause = cause.or(outcome.err().map(|root| Cause {
                        root,
                        path: Some(AWAITED),
                    }))
                }
            }
        }
        if command.role == Role::Upkeep {
            cause = None;
        }
        if cause.is_none() && !self.failures.is_empty() {
            cause = self
                .failures
                .obstacle(lane, command.role, &command.touches, order);
        }
        let marker;
        let sent = match &cause {
            Some(_) if command.role != Role::Upkeep => {
                // So whoever waits for it also waits for the work before it.
                marker = Command {
                    ticket: command.ticket.clone(),
                    ..Command::new(Operation::Marker, Role::Query, &[])
                };
                &marker
            }
            _ => command,
        };
        if let Some((ticket, cause)) = command.ticket.as_ref().zip(cause.as_ref()) {
            ticket.fail(cause);
        }
        let route = self
            .routes
            .get_mut(&lane)
            .expect("a command's lane is open");
        // SAFETY: the caller's promise. A launch whose values failed to arrive has become a marker.
        let (point, is_due) = unsafe { self.tracks.send(track, sent, order, route.last, after) }?;
        route.last = Some(point);
        match &cause {
            Some(cause) => self
                .failures
                .fail(lane, command.role, &command.touches, order, cause),
            None if self.failures.is_empty() => {}
            None => self.failures.succeed(&command.touches, order),
        }
        Ok(is_due)
    }

    /// Finds out what has ended, and how, and gives up what it borrowed.
    pub fn settle(&mut self) -> Result<()> {
        if self.is_claimed {
            return Ok(());
        }
        settle(&mut self.tracks, &mut self.failures, &self.routes)
    }
}
