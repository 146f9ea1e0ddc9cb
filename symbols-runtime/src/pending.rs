//! Transfers that do not block, and own their memory.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::pin::Pin;
use std::task::{Context as Task, Poll, ready};

use crate::event::Waiter;
use crate::place::Selection;
use crate::queue::{Completion, Encoder, Loan};
use crate::store::Storage;
use crate::types::{Blank, Subject, bytes_of_slice, check};
use crate::{Buffer, DeviceType, Error, Pinned, Plain, Result, Stream, Symbol};

/// A transfer that is under way. It owns the host's memory, and gives it up once the transfer has ended: by
/// [`wait`](Self::wait), or as a `Future`. That memory, `M`, is a `Vec` or a [`Pinned`].
///
/// Dropping it neither blocks nor cancels the transfer, and forgetting it only leaks the memory.
#[must_use = "dropping it is safe, but loses the data and any error"]
pub struct Pending<T: Send + 'static, M: Send + 'static = Vec<T>> {
    /// A closure that owns the memory, and gives it up when it is called. `None` once it has been.
    memory: Option<Box<dyn FnOnce() -> Result<M> + Send + Sync>>,
    /// `None` if the transfer was over when its call returned.
    completion: Option<Completion>,
    waiter: Waiter,
    element: PhantomData<T>,
}

impl<T: Send + 'static, M: Send + 'static> Pending<T, M> {
    /// Blocks until the transfer has ended. Returns what was read, or gives back what was written.
    pub fn wait(mut self) -> Result<M> {
        if let Some(completion) = &self.completion {
            completion.wait()?;
        }
        self.finish()
    }

    /// Whether [`wait`](Self::wait) would return at once. If the transfer failed, this is an error.
    pub fn is_complete(&self) -> Result<bool> {
        self.completion
            .as_ref()
            .map_or(Ok(true), Completion::is_complete)
    }

    fn new(
        completion: Option<Completion>,
        memory: impl FnOnce() -> Result<M> + Send + Sync + 'static,
    ) -> Self {
        Self {
            memory: Some(Box::new(memory)),
            completion,
            waiter: Waiter::default(),
            element: PhantomData,
        }
    }

    fn finish(&mut self) -> Result<M> {
        match self.memory.take() {
            Some(give_up) => give_up(),
            None => Err(Error::invalid("the transfer has already been awaited")),
        }
    }
}

// Its memory is on the heap, so nothing depends on where it is.
impl<T: Send + 'static, M: Send + 'static> Unpin for Pending<T, M> {}

impl<T: Send + 'static, M: Send + 'static> Future for Pending<T, M> {
    type Output = Result<M>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Task<'_>) -> Poll<Self::Output> {
        if let Self {
            completion: Some(completion),
            waiter,
            ..
        } = &mut *self
        {
            ready!(waiter.poll(completion, task.waker()))?;
        }
        Poll::Ready(self.finish())
    }
}

impl<T: Send + 'static, M: Send + 'static> Drop for Pending<T, M> {
    fn drop(&mut self) {
        // The driver may still use the memory, so the ticket keeps it until the command is retired.
        if let Some(memory) = self.memory.take()
            && let Some(completion) = &self.completion
            && !matches!(completion.outcome(), Ok(Some(_)))
        {
            completion.ticket.keep(memory);
        }
    }
}

impl<T: Send + 'static, M: Send + 'static> fmt::Debug for Pending<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending")
            .field(
                "is_complete",
                &self.completion.as_ref().map_or(Ok(true), Completion::peek),
            )
            .finish()
    }
}

/// Memory that a read can go to, and that stays where it is when this moves.
trait ReadTarget<T>: Send + Sync + 'static {
    type Values: Send + 'static;

    /// # Safety
    ///
    /// Afterwards the memory must only be finished or dropped.
    unsafe fn open(&mut self) -> &mut [u8];

    /// Checks that the bytes that were read are values.
    fn finish(self, subject: Subject<'_>) -> Result<Self::Values>;
}

impl<T: DeviceType> ReadTarget<T> for Blank<T> {
    type Values = Vec<T>;

    unsafe fn open(&mut self) -> &mut [u8] {
        self.bytes()
    }

    fn finish(self, subject: Subject<'_>) -> Result<Vec<T>> {
        Self::finish(self, subject)
    }
}

impl<T: DeviceType> ReadTarget<T> for Pinned<T> {
    type Values = Self;

    unsafe fn open(&mut self) -> &mut [u8] {
        // SAFETY: by the caller's promise, nothing takes the bytes for values until they have been checked.
        unsafe {
            if T::HAS_PADDING {
                self.zero();
            }
            self.bytes()
        }
    }

    fn finish(mut self, subject: Subject<'_>) -> Result<Self> {
        // SAFETY: it has been opened, and is dropped unless the bytes are values.
        check::<T>(unsafe { self.bytes() }, subject).map(|()| self)
    }
}

/// # Transfers that do not block
///
/// They take effect in the order of the calls, like any other.
impl Stream {
    /// Starts reading all of a symbol's elements. A symbol that is not an array has one.
    pub fn memcpy_from_symbol_async<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
    ) -> Result<Pending<T::Element>> {
        self.with_length(symbol.place(), size_of::<T::Element>(), |length| {
            self.start_symbol_read(symbol, Blank::new(length)?)
        })
    }

    /// Starts setting all of a symbol's elements. A symbol of type `[T]` takes the length of `data`.
    pub fn memcpy_to_symbol_async<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        data: Vec<T::Element>,
    ) -> Result<Pending<T::Element>> {
        self.start_write(data, |storage, encoder, bytes| {
            storage.write(encoder, Selection::all::<T::Element>(symbol.place()), bytes)
        })
    }

    /// Starts reading a buffer.
    pub fn download_async<T: DeviceType>(&self, buffer: &Buffer<T>) -> Result<Pending<T>> {
        self.start_read(
            Blank::new(buffer.len())?,
            Subject::BUFFER,
            |_, encoder, out| buffer.read(encoder, 0, out),
        )
    }

    /// Starts copying `data` into a buffer, from the element `index` on.
    pub fn upload_async<T: DeviceType>(
        &self,
        buffer: &Buffer<T>,
        index: usize,
        data: Vec<T>,
    ) -> Result<Pending<T>> {
        self.start_write(data, |_, encoder, bytes| {
            buffer.write(encoder, index, bytes)
        })
    }

    /// Starts filling `out` with all of a symbol's elements. Their lengths must agree.
    pub fn memcpy_from_symbol_pinned_async<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        out: Pinned<T::Element>,
    ) -> Result<Pending<T::Element, Pinned<T::Element>>> {
        self.start_symbol_read(symbol, out)
    }

    /// Like [`memcpy_to_symbol_async`](Self::memcpy_to_symbol_async), from pinned memory.
    pub fn memcpy_to_symbol_pinned_async<T: Plain + ?Sized>(
        &self,
        symbol: &Symbol<T>,
        data: Pinned<T::Element>,
    ) -> Result<Pending<T::Element, Pinned<T::Element>>> {
        self.start_write(data, |storage, encoder, bytes| {
            storage.write(encoder, Selection::all::<T::Element>(symbol.place()), bytes)
        })
    }

    /// Starts filling `out` from a buffer, starting at the element `index`.
    pub fn download_pinned_async<T: DeviceType>(
        &self,
        buffer: &Buffer<T>,
        index: usize,
        out: Pinned<T>,
    ) -> Result<Pending<T, Pinned<T>>> {
        self.start_read(
            out,
            Subject {
                first: Some(index),
                ..Subject::BUFFER
            },
            |_, encoder, out| buffer.read(encoder, index, out),
        )
    }

    /// Like [`upload_async`](Self::upload_async), from pinned memory.
    pub fn upload_pinned_async<T: DeviceType>(
        &self,
        buffer: &Buffer<T>,
        index: usize,
        data: Pinned<T>,
    ) -> Result<Pending<T, Pinned<T>>> {
        self.start_write(data, |_, encoder, bytes| {
            buffer.write(encoder, index, bytes)
        })
    }

    fn start_symbol_read<T: Plain + ?Sized, L: ReadTarget<T::Element>>(
        &self,
        symbol: &Symbol<T>,
        target: L,
    ) -> Result<Pending<T::Element, L::Values>> {
        let place = symbol.place();
        self.start_read(target, place.subject(Some(0)), |storage, encoder, out| {
            let all = Selection::all::<T::Element>(place);
            Ok(storage.read(encoder, all, out, None)?.0)
        })
    }

    fn start_read<T: DeviceType, L: ReadTarget<T>>(
        &self,
        mut target: L,
        Subject { name, first }: Subject<'_>,
        read: impl for<'a> FnOnce(&mut Storage, &mut Encoder, &'a mut [u8]) -> Result<Loan<'a>>,
    ) -> Result<Pending<T, L::Values>> {
        // SAFETY: the memory goes into the `Pending`, which leaves it alone until the transfer has ended, and then finishes it.
        let completion = unsafe {
            let out = target.open();
            self.start(|storage, encoder| read(storage, encoder, out))
        }?;
        let name = name.to_owned();
        let finish = move || target.finish(Subject { name: &name, first });
        Ok(Pending::new(completion, finish))
    }

    /// `M` is a `Vec` or a `Pinned`, whose elements stay where they are when it moves.
    fn start_write<T: DeviceType, M: Deref<Target = [T]> + Send + Sync>(
        &self,
        values: M,
        write: impl for<'a> FnOnce(&mut Storage, &mut Encoder, &'a [u8]) -> Result<Loan<'a>>,
    ) -> Result<Pending<T, M>> {
        let bytes = bytes_of_slice(&values);
        // SAFETY: both go into the `Pending`, which leaves them alone until the transfer has ended.
        let completion = unsafe { self.start(|storage, encoder| write(storage, encoder, &bytes)) }?;
        // Values with padding are written from a copy, which must live as long as they do.
        let copy = match bytes {
            Cow::Owned(copy) => copy,
            Cow::Borrowed(_) => Vec::new(),
        };
        let finish = move || {
            drop(copy);
            Ok(values)
        };
        Ok(Pending::new(completion, finish))
    }

    /// # Safety
    ///
    /// As for [`Loan::detach`].
    unsafe fn start<'a>(
        &self,
        transfer: impl FnOnce(&mut Storage, &mut Encoder) -> Result<Loan<'a>>,
    ) -> Result<Option<Completion>> {
        let loan = self.ordered(|storage, encoder| {
            encoder.transfer_immediately();
            // The throttle also frees the memory of transfers that were dropped.
            encoder.request_throttle();
            transfer(storage, encoder)
        })?;
        // SAFETY: the caller's promise.
        let ticket = unsafe { loan.detach() }?;
        Ok(ticket.map(|ticket| self.completion(ticket)))
    }
}
