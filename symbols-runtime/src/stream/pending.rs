//! Transfers that do not block, and own their memory.

use std::borrow::Cow;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context as Task, Poll, ready};

use parking_lot::Mutex;

use super::event::Waiter;
use super::{Borrowed, Lane};
use crate::storage::{Selection, Storage};
use crate::types::{bytes_of_slice, fill, zeroed_vec};
use crate::{Buffer, DeviceType, Error, Plain, Result, Stream, Symbol, driver};

/// A transfer that is under way. It owns the host's memory, and gives it up once the transfer has ended: by
/// [`wait`](Self::wait), or as a `Future`.
///
/// Dropping it neither blocks nor cancels the transfer, and forgetting it only leaks the memory.
#[must_use = "dropping it is safe, but loses the data and any error"]
pub struct Pending<T: Send + 'static> {
    /// With the bytes that are sent in its place, if it has padding.
    memory: Option<(Vec<T>, Vec<u8>)>,
    /// `None` if the host did it all at once.
    event: Option<driver::Event>,
    waiter: Waiter,
}

impl<T: Send + 'static> Pending<T> {
    /// Blocks until the transfer has ended. Returns what was read, or gives back what was written.
    pub fn wait(mut self) -> Result<Vec<T>> {
        self.event.as_ref().map_or(Ok(()), driver::Event::wait)?;
        self.finish()
    }

    /// Whether [`wait`](Self::wait) would return at once. If the transfer failed, this is an error.
    pub fn is_complete(&self) -> Result<bool> {
        self.event.as_ref().map_or(Ok(true), |event| event.outcome()?.transpose().map(|ended| ended.is_some()))
    }

    fn finish(&mut self) -> Result<Vec<T>> {
        self.memory
            .take()
            .map(|(values, _)| values)
            .ok_or_else(|| Error::invalid("the transfer has already been awaited"))
    }
}

// Its memory is on the heap, so nothing depends on where it is.
impl<T: Send + 'static> Unpin for Pending<T> {}

impl<T: Send + 'static> Future for Pending<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Task<'_>) -> Poll<Self::Output> {
        if let Self { event: Some(event), waiter, .. } = &mut *self {
            ready!(waiter.poll(event, task.waker()))?;
        }
        Poll::Ready(self.finish())
    }
}

impl<T: Send + 'static> Drop for Pending<T> {
    fn drop(&mut self) {
        let (Some(memory), Some(event)) = (self.memory.take(), self.event.as_ref().filter(|event| !event.has_ended()))
        else {
            return;
        };
        let ours = Arc::new(Mutex::new(memory));
        let theirs = ours.clone();
        if event.on_end(Box::new(move |_| drop(theirs))).is_err() && event.wait().is_err() && !event.has_ended() {
            std::mem::forget(ours);
        }
    }
}

impl<T: Send + 'static> fmt::Debug for Pending<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").field("is_complete", &self.is_complete()).finish()
    }
}

/// # Transfers that do not block
///
/// They take effect in the order of the calls, like any other.
impl Stream {
    /// Starts reading all of a symbol's elements. A symbol that is not an array has one.
    pub fn memcpy_from_symbol_async<T: Plain + ?Sized>(&self, symbol: &Symbol<T>) -> Result<Pending<T::Element>> {
        self.atomically(|| {
            let length = self.symbol_size(symbol)? / size_of::<T::Element>();
            self.start_read(length, |storage, lane, out| {
                Ok(storage.read(lane, Selection::all::<T::Element>(symbol.place()), out)?.0)
            })
        })
    }

    /// Starts setting all of a symbol's elements. A symbol of type `[T]` takes the length of `data`.
    pub fn memcpy_to_symbol_async<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        data: Vec<T::Element>,
    ) -> Result<Pending<T::Element>> {
        self.start_write(data, |storage, lane, bytes| {
            storage.write(lane, Selection::all::<T::Element>(symbol.place()), bytes)
        })
    }

    /// Starts reading a buffer.
    pub fn download_async<T: DeviceType>(&self, buffer: &Buffer<T>) -> Result<Pending<T>> {
        buffer.memory.check_context(self.context())?;
        self.start_read(buffer.len(), |_, lane, out| lane.read(&buffer.memory, 0, out))
    }

    /// Starts copying `data` into a buffer, from the element `index` on.
    pub fn upload_async<T: DeviceType>(&self, buffer: &Buffer<T>, index: usize, data: Vec<T>) -> Result<Pending<T>> {
        let start = buffer.select(self, index, Some(data.len()))?.start;
        self.start_write(data, |_, lane, bytes| lane.write(&buffer.memory, start, bytes))
    }

    fn start_read<T: DeviceType>(
        &self,
        length: usize,
        read: impl for<'a> FnOnce(&mut Storage, &mut Lane, &'a mut [u8]) -> Result<Borrowed<'a>>,
    ) -> Result<Pending<T>> {
        let mut values = zeroed_vec(length)?;
        // SAFETY: the vector goes into the `Pending`, which leaves it alone until the event has ended.
        let event = fill(&mut values, |out| unsafe { self.start(|storage, lane| read(storage, lane, out)) })?;
        Ok(Pending { memory: Some((values, Vec::new())), event, waiter: Waiter::default() })
    }

    fn start_write<T: DeviceType>(
        &self,
        values: Vec<T>,
        write: impl for<'a> FnOnce(&mut Storage, &mut Lane, &'a [u8]) -> Result<Borrowed<'a>>,
    ) -> Result<Pending<T>> {
        let bytes = bytes_of_slice(&values);
        // SAFETY: both vectors go into the `Pending`, which leaves them alone until the event has ended.
        let event = unsafe { self.start(|storage, lane| write(storage, lane, &bytes)) }?;
        let copy = if let Cow::Owned(copy) = bytes { copy } else { Vec::new() };
        Ok(Pending { memory: Some((values, copy)), event, waiter: Waiter::default() })
    }

    /// # Safety
    ///
    /// As for [`Borrowed::detach`].
    unsafe fn start<'a>(
        &self,
        transfer: impl FnOnce(&mut Storage, &mut Lane) -> Result<Borrowed<'a>>,
    ) -> Result<Option<driver::Event>> {
        self.ordered(|storage, lane| {
            let borrowed = lane.without_blocking(|lane| transfer(storage, lane))?;
            lane.queue.flush()?;
            // SAFETY: the caller's promise.
            Ok(unsafe { borrowed.detach() })
        })
    }
}
