//! The host's copy of the small `constant` symbols.
//!
//! On NVIDIA's GPUs a table is as fast as CUDA's `__constant__` only if it is among a kernel's arguments. But arguments
//! are taken when a launch is enqueued, and the application orders its commands by queues and events that the layer does
//! not follow. So a kernel has two forms, and the one with copies is launched only when it must compute the same:
//!
//! - Every write to those symbols so far has ended, and the host has what it left. A write that does not block may not
//!   even have its data yet, so once it has ended the bytes are read back.
//! - No later write can come before the launch. That takes a command that waits for something which the host does
//!   later, and so a user event that has not been set.
//! - The application has not been given the symbols' buffer, through which it could write unseen.

use std::ffi::c_void;
use std::sync::atomic::Ordering;

use super::buffers::read;
use super::{Place, State, Store};
use crate::driver::{Owned, Raw};
use crate::error::Result;
use crate::events;

#[derive(Default)]
pub struct Copies {
    bytes: Vec<u8>,
    /// Whether the device may have other bytes.
    is_stale: bool,
    /// How many writes are being enqueued now.
    open_writes: usize,
    /// How many writes have ever been started. A write can tell by this whether another has overlapped it.
    started_writes: u64,
    /// The writes that have been enqueued without waiting.
    pending: Vec<Owned>,
    /// Whether the application has been given the buffer.
    is_exposed: bool,
}

impl Copies {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            ..Self::default()
        }
    }

    pub fn get(&self, place: Place) -> &[u8] {
        &self.bytes[place.offset_bytes..][..place.size_bytes]
    }
}

impl Store {
    fn is_copied(&self, place: Place) -> bool {
        place.buffer == self.shared.id() && place.offset_bytes < self.copied_bytes
    }

    /// Notes that the application can now write to a place without the layer.
    pub fn expose(&self, place: Place) {
        self.is_exposed.store(true, Ordering::Release);
        if self.is_copied(place) {
            self.state.lock().copies.is_exposed = true;
        }
    }

    /// Has `enqueue` write the bytes at `from` to a place. It is given where to put its event, or null. `event` is where
    /// the application wants that.
    #[inline]
    pub unsafe fn write(
        &self,
        place: Place,
        from: *const c_void,
        is_blocking: bool,
        event: *mut Raw,
        enqueue: impl FnOnce(*mut Raw) -> Result,
    ) -> Result {
        // A write that blocks must be complete when it returns, so that a launch on any queue sees it.
        let enqueue = |event| {
            if !is_blocking || !self.profile.blocking_writes_return_early {
                return enqueue(event);
            }
            // SAFETY: the room for the event is the application's, or null.
            unsafe { events::recorded(event, enqueue) }.map(|own| events::wait(&own))
        };
        if !self.is_copied(place) {
            return enqueue(event);
        }
        let mut state = self.state.lock();
        let was_current = !state.copies.is_stale;
        state.copies.is_stale = true;
        state.copies.open_writes += 1;
        state.copies.started_writes += 1;
        let number = state.copies.started_writes;
        drop(state);

        let outcome = if is_blocking {
            enqueue(event).map(|()| None)
        } else {
            // SAFETY: the room for the event is the application's.
            unsafe { events::recorded(event, enqueue) }.map(Some)
        };

        let mut state = self.state.lock();
        let copies = &mut state.copies;
        copies.open_writes -= 1;
        match outcome? {
            Some(write) => events::remember(&mut copies.pending, write, |it| it),
            None if was_current && copies.started_writes == number => {
                // SAFETY: the driver has just read as many bytes from there.
                let bytes = unsafe { std::slice::from_raw_parts(from.cast(), place.size_bytes) };
                copies.bytes[place.offset_bytes..][..place.size_bytes].copy_from_slice(bytes);
                copies.is_stale = false;
                state.version += 1;
            }
            None => {}
        }
        Ok(())
    }

    /// Whether a launch that is enqueued now may take the host's copies.
    pub(super) fn has_copies(&self, state: &mut State) -> Result<bool> {
        let copies = &mut state.copies;
        if self.copied_bytes == 0 || copies.is_exposed || events::may_hold_commands() {
            return Ok(false);
        }
        if !copies.is_stale {
            return Ok(true);
        }
        if copies.open_writes > 0 || !copies.pending.iter().rev().all(events::has_ended) {
            return Ok(false);
        }
        copies.pending.clear();
        let queue = self.queue(state)?;
        read(queue, self.shared.id(), 0, &mut state.copies.bytes)?;
        state.copies.is_stale = false;
        state.version += 1;
        Ok(true)
    }
}
