//! Launches a kernel whose hidden arguments can change.
//!
//! Another thread may bind a symbol or take a region back at any time, so a launch has three steps:
//!
//! 1. It takes the store's gate for reading, once each buffer that the kernel may store a pointer to has a region.
//! 2. It sets the hidden arguments under the state's lock, and then drops that lock.
//! 3. It enqueues the kernel, and keeps the event if the store or a report of faults will have to wait for it.

use parking_lot::{RwLockReadGuard, RwLockWriteGuard};

use super::regions::exhausted;
use super::{Launch, Store, Watched};
use crate::driver::{Id, Kind, Owned, Raw};
use crate::error::Result;
use crate::plan::{Argument, Home, KernelPlan};
use crate::{events, faults};

/// What became of an attempt to launch one form of a kernel.
enum Attempt {
    Enqueued,
    /// Nothing was launched, since the kernel takes copies of constants and may not have them now.
    LacksCopies,
}

impl Store {
    /// Has `enqueue` launch one of a kernel's two forms. It is given the driver's kernel, and where to put its event.
    /// `stored` are the live buffers among the arguments that the kernel may store a pointer to.
    pub unsafe fn launch(
        &self,
        plain: Launch<'_>,
        copying: Option<Launch<'_>>,
        stored: &[Id],
        event: *mut Raw,
        enqueue: impl Fn(Raw, *mut Raw) -> Result,
    ) -> Result {
        // SAFETY: the caller's promise.
        let _shared = unsafe { self.enter(stored) }?;
        // SAFETY: the kernels are alive, and the room for the event is the application's.
        unsafe {
            // The form with copies may need more of the device than the one whose limits the application has seen.
            if let Some(copying) = copying
                && matches!(self.run(copying, event, &enqueue), Ok(Attempt::Enqueued))
            {
                return Ok(());
            }
            self.run(plain, event, &enqueue).map(drop)
        }
    }

    /// Gives each of these live buffers a region. Returns whether there were enough.
    unsafe fn try_give_regions(&self, buffers: &[Id]) -> Result<bool> {
        for &buffer in buffers {
            // SAFETY: the caller's promise.
            if unsafe { self.state.lock().address(buffer, false) }?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes the gate for reading, once each of these live buffers has a region.
    unsafe fn enter(&self, stored: &[Id]) -> Result<RwLockReadGuard<'_, ()>> {
        // A driver may call back into the layer from an enqueue.
        let shared = self.gate.read_recursive();
        // SAFETY: the caller's promise.
        if unsafe { self.try_give_regions(stored) }? {
            return Ok(shared);
        }
        drop(shared);
        // Taking regions back waits for earlier launches, which might be waiting for this thread.
        let has_ended = |launch: &Watched| events::has_ended(&launch.event);
        if events::may_hold_commands() && !self.state.lock().launches.iter().all(has_ended) {
            return Err(exhausted());
        }
        self.wait_for_launches()?;
        let alone = self.gate.write();
        self.reclaim_regions(&mut self.state.lock(), None, stored)?;
        // SAFETY: the caller's promise.
        if !unsafe { self.try_give_regions(stored) }? {
            return Err(exhausted());
        }
        Ok(RwLockWriteGuard::downgrade(alone))
    }

    /// Sets the hidden arguments of one live form of a kernel, and has `enqueue` launch it. The caller must hold the gate.
    unsafe fn run(
        &self,
        launch: Launch<'_>,
        event: *mut Raw,
        enqueue: impl Fn(Raw, *mut Raw) -> Result,
    ) -> Result<Attempt> {
        let version = launch.version.lock();
        let mut state = self.state.lock();
        if launch.plan.takes_copies() && !self.has_copies(&mut state)? {
            return Ok(Attempt::LacksCopies);
        }
        if launch.plan.stores_new_pointers() {
            // SAFETY: the queue is the application's.
            unsafe { state.check_overtaking(launch.queue) }?;
        }
        // SAFETY: the kernel is alive.
        unsafe { self.update_arguments(&state, launch, &version) }?;
        let follows_pointers = launch.plan.hidden.contains(&Argument::Regions);
        let regions_given = follows_pointers.then_some(state.regions.given);
        // SAFETY: the kernel is alive.
        let _table = unsafe { self.give_extents(&mut state, launch) }?;
        drop(state);

        let is_watched = follows_pointers || self.gives_sampler(launch.plan);
        // SAFETY: the kernel is alive.
        let record = unsafe { self.give_record(launch) }?;
        if !is_watched && record.is_none() {
            enqueue(launch.kernel.raw(), event)?;
            return Ok(Attempt::Enqueued);
        }
        // SAFETY: the room for the event is the application's.
        let own = unsafe { events::recorded(event, |event| enqueue(launch.kernel.raw(), event)) }?;
        if let Some(record) = record {
            // SAFETY: the event is alive, and the driver has just accepted the launch on this queue.
            unsafe {
                let shared = Owned::retain(Kind::Event, own.raw())?;
                faults::watch(
                    launch.queue,
                    self.context,
                    launch.plan.clone(),
                    shared,
                    record,
                    self.records.clone(),
                )?;
            }
        }
        if is_watched {
            let watched = Watched {
                event: own,
                regions_given,
            };
            events::remember(&mut self.state.lock().launches, watched, |it| &it.event);
        }
        Ok(Attempt::Enqueued)
    }

    /// Whether one of a kernel's hidden arguments is a sampler that is bound to a symbol.
    #[inline]
    fn gives_sampler(&self, plan: &KernelPlan) -> bool {
        plan.hidden.iter().any(|&argument| match argument {
            Argument::Bound(slot) => matches!(self.plan.symbols[slot].home, Home::Sampler),
            _ => false,
        })
    }
}
