//! The commands that the rest of the crate can put on a stream.
//!
//! They are safe wherever they can be. None waits, since the runtime is locked: what must be waited for is handed back.
//!
//! A command is the program's work, which a failure can cancel, unless its name says that it is *internal*.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use symbols_source::fault::RECORD_BYTES;

use super::bindings::Bindings;
use super::command::{Command, Operation, Role};
use super::fault_reports;
use super::faults::FaultSites;
use super::fetch::Fetch;
use super::loan::Loan;
use super::memory::{Access, ImageObject, Memory, StreamId};
use super::scheduler::Scheduler;
use super::submitter::{Lending, Submitter};
use super::ticket::Ticket;
use super::transfer::{Host, Transfer};
use super::writer::Writer;
use crate::Result;
use crate::driver::{Block, Context, NdRange};

/// One call's use of a stream.
pub struct Encoder<'a> {
    pub context: &'a Arc<Context>,
    submitter: Submitter<'a>,
}

/// # The call
impl<'a> Encoder<'a> {
    #[inline]
    pub fn new(scheduler: &'a Arc<Scheduler>, stream: StreamId) -> Self {
        Self {
            context: &scheduler.context,
            submitter: Submitter {
                scheduler,
                stream,
                lending: Lending::Awaited,
                deferred_writes: Vec::new(),
                needs_throttle: false,
            },
        }
    }

    /// Has transfers accepted or refused before the runtime is unlocked. That is for a call that will not wait at once,
    /// or that changes state if its transfer is accepted.
    pub fn transfer_immediately(&mut self) {
        if self.submitter.lending == Lending::Awaited {
            self.submitter.lending = Lending::Immediate;
        }
    }

    /// Has large writes made from copies, for a call that keeps the runtime locked and so cannot wait for them yet.
    pub fn defer_writes(&mut self) {
        self.submitter.lending = Lending::Deferred;
    }

    /// The writes that [`defer_writes`](Self::defer_writes) has left to be waited for.
    pub fn into_deferred_writes(self) -> Vec<Ticket> {
        self.submitter.deferred_writes
    }

    /// Whether the call should go on to [`Scheduler::throttle`], once it has unlocked the runtime.
    #[inline]
    pub fn needs_throttle(&self) -> bool {
        self.submitter.needs_throttle
    }

    pub fn request_throttle(&mut self) {
        self.submitter.needs_throttle = true;
    }

    /// Whether the program has one of the runtime's queues, and so can hold up any command.
    pub fn program_has_a_queue(&self) -> bool {
        self.submitter.program_has_a_queue()
    }

    /// Whether no command is held, none is known to have failed, and the program has none of the queues.
    pub fn is_unobstructed(&self) -> bool {
        let scheduler = self.submitter.scheduler;
        scheduler.locked(|schedule| schedule.is_unobstructed())
    }

    /// Whether any command is held for a user event whose status has not been set.
    pub fn awaits_user_event(&self) -> bool {
        let scheduler = self.submitter.scheduler;
        scheduler.locked(|schedule| schedule.backlog.awaits_user_event())
    }
}

/// # Writes and copies
impl<'a> Encoder<'a> {
    /// Makes internal writes, which give the device a value that the host already takes as settled, such as a symbol's.
    /// They are never cancelled, and need not wait for the rest of their stream.
    #[inline]
    pub fn internal(&mut self) -> Writer<'_, 'a> {
        Writer {
            submitter: &mut self.submitter,
            role: Role::Internal,
        }
    }

    fn work(&mut self) -> Writer<'_, 'a> {
        Writer {
            submitter: &mut self.submitter,
            role: Role::Work,
        }
    }

    /// See [`Writer::write`].
    pub fn write<'b>(
        &mut self,
        to: &Arc<Memory>,
        offset_bytes: usize,
        bytes: &'b [u8],
    ) -> Result<Loan<'b>> {
        self.work().write(to, offset_bytes, bytes)
    }

    /// See [`Writer::write_image`].
    pub fn write_image<'b>(
        &mut self,
        to: &ImageObject,
        block: Block,
        pixels: &'b [u8],
    ) -> Result<Loan<'b>> {
        self.work().write_image(to, block, pixels)
    }

    pub fn fill(&mut self, to: &Arc<Memory>, bytes: Range<usize>, byte: u8) -> Result<()> {
        self.work().fill(to, bytes, byte)
    }

    /// See [`Writer::repeat`].
    pub fn repeat(&mut self, to: &Arc<Memory>, bytes: Range<usize>, pattern: &[u8]) -> Result<()> {
        self.work().repeat(to, bytes, pattern)
    }

    /// See [`Writer::copy`].
    pub fn copy(
        &mut self,
        from: &Arc<Memory>,
        bytes: Range<usize>,
        to: &Arc<Memory>,
        to_offset_bytes: usize,
    ) -> Result<()> {
        self.work().copy(from, bytes, to, to_offset_bytes)
    }

    pub fn copy_to_image(
        &mut self,
        from: &Arc<Memory>,
        bytes: Range<usize>,
        to: &ImageObject,
        block: Block,
    ) -> Result<()> {
        let transfer = Transfer::ToImage {
            from: from.clone(),
            offset_bytes: bytes.start,
            to: to.memory.clone(),
            block,
        };
        let touches = [from.touch(bytes, Access::Read), to.writing(block)];
        self.submitter
            .submit_on_device(Role::Work, transfer, &touches)
    }

    pub fn copy_from_image(
        &mut self,
        from: &ImageObject,
        block: Block,
        to: &Arc<Memory>,
        bytes: Range<usize>,
    ) -> Result<()> {
        let transfer = Transfer::FromImage {
            from: from.memory.clone(),
            block,
            to: to.clone(),
            offset_bytes: bytes.start,
        };
        let touches = [from.reading(), to.touch(bytes, Access::Overwrite)];
        self.submitter
            .submit_on_device(Role::Work, transfer, &touches)
    }
}

/// # Reads
impl Encoder<'_> {
    pub fn read<'b>(
        &mut self,
        from: &Arc<Memory>,
        offset_bytes: usize,
        out: &'b mut [u8],
    ) -> Result<Loan<'b>> {
        if out.is_empty() {
            return Ok(Loan::default());
        }
        let touch = from.touch(offset_bytes..offset_bytes + out.len(), Access::Read);
        let transfer = Transfer::Read {
            from: from.clone(),
            offset_bytes,
            to: Host(out),
        };
        // SAFETY: the bytes are borrowed for as long as the result.
        unsafe { self.submitter.lend(Role::Query, transfer, touch) }
    }

    /// Reads a block of an image. `out` must be as large as the block.
    pub fn read_image<'b>(
        &mut self,
        from: &ImageObject,
        block: Block,
        out: &'b mut [u8],
    ) -> Result<Loan<'b>> {
        assert_eq!(out.len(), from.size_bytes(block));
        let transfer = Transfer::ReadImage {
            from: from.memory.clone(),
            block,
            to: Host(out),
        };
        // SAFETY: the bytes hold all of the block, and are borrowed for as long as the result.
        unsafe { self.submitter.lend(Role::Query, transfer, from.reading()) }
    }

    /// Starts an internal read, for the library's own use.
    pub fn fetch(&mut self, from: &Arc<Memory>, bytes: Range<usize>) -> Result<Fetch> {
        let fetch = Fetch::new(bytes.len());
        self.start_fetch(&fetch, from, bytes)?;
        Ok(fetch)
    }

    /// `fetch` must be new, and as large as `bytes`.
    fn start_fetch(
        &mut self,
        fetch: &Fetch,
        from: &Arc<Memory>,
        bytes: Range<usize>,
    ) -> Result<()> {
        let operation = Operation::Transfer(Transfer::Read {
            from: from.clone(),
            offset_bytes: bytes.start,
            to: Host(fetch.bytes()),
        });
        let touches = [from.touch(bytes, Access::Read)];
        let command = Command::new(operation, Role::Internal, &touches).with_ticket(&fetch.ticket);
        // SAFETY: the ticket keeps the bytes, which are not looked at until it has ended.
        unsafe { self.submitter.submit(command) }
    }

    /// What a fetch has read, or `None` while it is under way.
    pub fn fetched<'f>(&self, fetch: &'f Fetch) -> Option<Result<&'f [u8]>> {
        match self.submitter.scheduler.outcome(&fetch.ticket) {
            Ok(None) => None,
            // SAFETY: the read has ended.
            Ok(Some(Ok(()))) => Some(Ok(unsafe { fetch.value() })),
            Ok(Some(Err(error))) | Err(error) => Some(Err(error)),
        }
    }
}

/// # Launches
impl Encoder<'_> {
    /// Launches a kernel after the commands `after`. `ticket` then stands for the launch.
    ///
    /// # Safety
    ///
    /// The kernel must be sound to run over `range` with the arguments that it has, and those must be alive.
    #[inline]
    pub unsafe fn launch(
        &mut self,
        bindings: &Bindings,
        range: &NdRange,
        after: &[Ticket],
        ticket: Option<Ticket>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_as(Role::Work, bindings, range, after, ticket) }
    }

    /// Launches one of the library's own kernels, which is never cancelled.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_internal(&mut self, bindings: &Bindings, range: &NdRange) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_as(Role::Internal, bindings, range, &[], None) }
    }

    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    #[inline]
    unsafe fn launch_as(
        &mut self,
        role: Role,
        bindings: &Bindings,
        range: &NdRange,
        after: &[Ticket],
        ticket: Option<Ticket>,
    ) -> Result<()> {
        let is_plain = after.is_empty()
            && ticket.is_none()
            && bindings.samplers.is_empty()
            && bindings.awaited().next().is_none();
        // On NVIDIA's driver most launches end here. The general way would cost them a twentieth of their time.
        if is_plain
            // SAFETY: the caller's promise.
            && let Some(sent) = unsafe { self.submitter.scheduler.launch_untracked(bindings, range) }
        {
            return sent;
        }
        // SAFETY: the caller's promise.
        unsafe { self.submit_launch(role, bindings, range, after, ticket) }
    }

    /// # Safety
    ///
    /// As for [`launch`](Self::launch).
    #[inline(never)]
    unsafe fn submit_launch(
        &mut self,
        role: Role,
        bindings: &Bindings,
        range: &NdRange,
        after: &[Ticket],
        ticket: Option<Ticket>,
    ) -> Result<()> {
        let operation = match bindings.awaited().next() {
            None => Operation::Launch(bindings, range),
            Some(_) => Operation::SavedLaunch(Box::new(bindings.save()?), *range),
        };
        let command = Command {
            operation,
            role,
            touches: Cow::Borrowed(&bindings.touches),
            samplers: Cow::Borrowed(&bindings.samplers),
            after: Cow::Borrowed(after),
            ticket,
        };
        // SAFETY: the caller's promise.
        unsafe { self.submitter.submit(command) }
    }

    /// Stands on each side of a launch that the program enqueues itself, and so orders it. Fails if it is already
    /// clear that the launch should not run.
    pub fn fence(&mut self, bindings: &Bindings, after: &[Ticket]) -> Result<()> {
        let command = Command {
            samplers: Cow::Borrowed(&bindings.samplers),
            ..Command::new(Operation::Barrier, Role::Work, &bindings.touches).after(after)
        };
        // SAFETY: a barrier names no host memory.
        let ticket = unsafe { self.submitter.submit_with_ticket(command) }?;
        ticket.verdict(Ok(()))
    }

    /// A record of faults that holds zeros.
    pub fn clean_record(&mut self) -> Result<Arc<Memory>> {
        let scheduler = self.submitter.scheduler;
        fault_reports::recycle_records(scheduler)?;
        if let Some(record) = scheduler.locked(|schedule| schedule.faults.clean_records.pop()) {
            return Ok(record);
        }
        let record = Memory::allocate(self.context, RECORD_BYTES)?;
        self.internal()
            .write_staged(&record, 0, &[0; RECORD_BYTES])?;
        Ok(record)
    }

    /// Has `launch` send a kernel that was given `record`, so that the next wait for it reports its fault.
    pub fn check_for_faults(
        &mut self,
        record: &Arc<Memory>,
        sites: &Arc<FaultSites>,
        launch: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Submitter {
            scheduler, stream, ..
        } = self.submitter;
        let read = Fetch::new(RECORD_BYTES);
        scheduler.locked(|schedule| {
            let faults = &mut schedule.faults;
            faults.begin(stream, record.clone(), read.clone(), sites.clone());
        });
        let sent = launch(self).and_then(|()| {
            self.start_fetch(&read, record, 0..RECORD_BYTES)
                .map_err(|error| error.context("it has started, but its faults cannot be read"))
        });
        if sent.is_err() {
            scheduler.locked(|schedule| schedule.faults.end(stream, &read, None));
        }
        sent
    }
}

/// # Markers
impl Encoder<'_> {
    /// Makes the stream's later work wait for `after`.
    pub fn wait_for(&mut self, after: &[Ticket]) -> Result<()> {
        let command = Command::new(Operation::Barrier, Role::Wait, &[]).after(after);
        // SAFETY: a barrier names no host memory.
        unsafe { self.submitter.submit(command) }
    }

    /// Stands for work that has nothing to do: `ticket` ends when the stream's work so far and `after` have.
    pub fn marker(&mut self, after: &[Ticket], ticket: &Ticket) -> Result<()> {
        let command = Command::new(Operation::Marker, Role::Work, &[]).after(after);
        // SAFETY: a marker names no host memory.
        unsafe { self.submitter.submit(command.with_ticket(ticket)) }
    }

    /// A ticket that ends with the stream's work so far, and fails if any of that has.
    pub fn record(&mut self) -> Result<Ticket> {
        // NVIDIA's driver times markers, but not barriers.
        let command = Command::new(Operation::Marker, Role::Record, &[]);
        // SAFETY: a marker names no host memory.
        unsafe { self.submitter.submit_with_ticket(command) }
    }
}
