//! The library's own read of a few bytes, into memory that the read keeps alive.

use std::cell::UnsafeCell;
use std::sync::Arc;

use super::ticket::Ticket;

/// Some bytes on their way from the device. A clone is the same read.
#[derive(Clone)]
pub struct Fetch {
    pub ticket: Ticket,
    destination: Arc<Destination>,
}

struct Destination(Box<[UnsafeCell<u8>]>);

// SAFETY: only the driver writes the bytes, and `value` reads them only once it is known to have finished.
unsafe impl Sync for Destination {}

impl Fetch {
    pub(super) fn new(size_bytes: usize) -> Self {
        let destination = Arc::new(Destination(
            (0..size_bytes).map(|_| UnsafeCell::new(0)).collect(),
        ));
        let fetch = Self {
            ticket: Ticket::default(),
            destination,
        };
        fetch.ticket.keep(fetch.destination.clone());
        fetch
    }

    /// Where the ticket's command is to put the bytes. The ticket keeps that memory.
    pub(super) fn bytes(&self) -> *mut [u8] {
        std::ptr::slice_from_raw_parts_mut(
            UnsafeCell::raw_get(self.destination.0.as_ptr()),
            self.destination.0.len(),
        )
    }

    /// # Safety
    ///
    /// The read must have ended.
    pub(super) unsafe fn value(&self) -> &[u8] {
        // SAFETY: the bytes are initialised, and by the caller's promise nothing writes them any more.
        unsafe { &*self.bytes() }
    }
}
