//! A stream's commands, safe wherever they can be. None waits: what must be waited for is handed back.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use symbols_source::fault::RECORD_BYTES;

use super::bindings::Bindings;
use super::clock::Clock;
use super::command::{Command, Host, Operation, Role, Transfer};
use super::faults::FaultSites;
use super::fetch::Fetch;
use super::loan::{Loan, Terms};
use super::memory::{Access, ImageObject, LaneId, Memory, Touch};
use super::scheduler::Scheduler;
use super::staging::ARENA_BYTES;
use super::ticket::Ticket;
use crate::Result;
use crate::driver::{Block, Context, NdRange, UserEvent};

/// What the caller does about a transfer that is too large to stage.
#[derive(PartialEq, Eq)]
pub enum Lending {
    /// It waits for the [`Loan`] as soon as it has unlocked the runtime, and the transfer may start only then.
    Awaited,
    /// The transfer must be accepted or refused during the call.
    Immediate,
    /// It cannot wait yet. A write is made from a copy, and its ticket goes into [`Lane::deferred`].
    Deferred,
}

/// One call's use of a stream.
pub struct Lane<'a> {
    pub context: &'a Arc<Context>,
    scheduler: &'a Arc<Scheduler>,
    id: LaneId,
    lending: Lending,
    pub deferred: Vec<Ticket>,
    /// Whether the caller should go on to [`Scheduler::brake`], once it has unlocked the runtime.
    pub is_due: bool,
}

impl<'a> Lane<'a> {
    #[inline]
    pub fn new(
        context: &'a Arc<Context>,
        scheduler: &'a Arc<Scheduler>,
        id: LaneId,
        lending: Lending,
    ) -> Self {
        Self {
            context,
            scheduler,
            id,
            lending,
            deferred: Vec::new(),
            is_due: false,
        }
    }

    /// For a caller that will not wait at once, or that changes state if its transfer is accepted.
    pub fn transfer_immediately(&mut self) {
        if self.lending == Lending::Awaited {
            self.lending = Lending::Immediate;
        }
    }

    /// # Safety
    ///
    /// The command must be as its type demands.
    #[inline]
    unsafe fn submit(&mut self, command: Command<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        self.is_due |= self
            .scheduler
            .locked(|schedule| unsafe { schedule.submit(self.id, command) })?;
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`submit`](Self::submit).
    unsafe fn submit_with_ticket(&mut self, command: Command<'_>) -> Result<Ticket> {
        let ticket = Ticket::default();
        // SAFETY: the caller's promise.
        unsafe {
            self.submit(Command {
                ticket: Some(ticket.clone()),
                ..command
            })
        }
        .map(|()| ticket)
    }

    /// # Safety
    ///
    /// The transfer's host memory must be borrowed for `'b`, and hold all of an image's region.
    unsafe fn lend<'b>(
        &mut self,
        role: Role,
        transfer: Transfer,
        touch: Touch,
    ) -> Result<Loan<'b>> {
        let clock = if role == Role::Query {
            let touches = std::slice::from_ref(&touch);
            self.scheduler
                .locked(|schedule| schedule.faults.behind(self.id, touches))
        } else {
            Clock::default()
        };
        if self.lending == Lending::Awaited
            && self.scheduler.courier.suits(&transfer)
            && !self.is_exposed()
        {
            let terms = self.reserve(role, transfer, touch)?;
            // SAFETY: the caller's promise.
            return Ok(unsafe { Loan::new(self.scheduler, terms, clock) });
        }
        let may_block =
            self.lending == Lending::Awaited && self.context.device.profile.blocking_is_faster;
        let terms = match may_block
            .then(|| self.scheduler.locked(|schedule| schedule.claim()))
            .flatten()
        {
            Some(queue) => {
                // The brake could wait for commands that are held for this transfer.
                self.is_due = false;
                Terms::Claimed(queue, transfer, (role == Role::Upkeep).then_some(touch))
            }
            // SAFETY: the caller's promise, and the loan keeps the borrow until the command has ended.
            None => Terms::Submitted(unsafe {
                self.submit_with_ticket(Command::new(Operation::Transfer(transfer), role, &[touch]))
            }?),
        };
        // SAFETY: the caller's promise.
        Ok(unsafe { Loan::new(self.scheduler, terms, clock) })
    }

    /// Keeps a place in the order for a transfer that the courier makes.
    fn reserve(&mut self, role: Role, transfer: Transfer, touch: Touch) -> Result<Terms> {
        let (gate, upkeep) = (
            UserEvent::new(self.context)?,
            (role == Role::Upkeep).then(|| touch.clone()),
        );
        let (done, mut touches) = ([Ticket::foreign(gate.0.try_clone()?, false)], [touch]);
        // SAFETY: a marker names no host memory.
        let turn =
            unsafe { self.submit_with_ticket(Command::new(Operation::Marker, role, &touches)) }?;
        // If the bytes are lost, the marker that is sent afterwards must not count as writing them again.
        touches
            .iter_mut()
            .filter(|touch| touch.is_write())
            .for_each(|touch| touch.access = Access::Update);
        // SAFETY: as above.
        unsafe {
            self.submit(Command {
                after: done[..].into(),
                ..Command::new(Operation::Marker, role, &touches)
            })
        }?;
        // The brake could wait for commands that are held for this transfer.
        self.is_due = false;
        Ok(Terms::Couriered {
            turn,
            gate,
            transfer,
            upkeep,
        })
    }

    /// Writes a copy of `bytes`.
    pub fn write_staged(
        &mut self,
        role: Role,
        to: &Arc<Memory>,
        offset_bytes: usize,
        bytes: &[u8],
    ) -> Result<()> {
        if bytes.len() > ARENA_BYTES {
            return self
                .write_owned(role, to, offset_bytes, bytes.to_vec())
                .map(drop);
        }
        if bytes.is_empty() {
            return Ok(());
        }
        let touches = [to.touch(offset_bytes..offset_bytes + bytes.len(), Access::Overwrite)];
        let operation = Operation::Staged {
            to: to.clone(),
            offset_bytes,
            bytes: Cow::Borrowed(bytes),
        };
        // SAFETY: the command's only host memory is a copy that is made for it.
        unsafe { self.submit(Command::new(operation, role, &touches)) }
    }

    /// Writes the bytes of `owner`, which must not be empty, and keeps it until then.
    pub fn write_owned(
        &mut self,
        role: Role,
        to: &Arc<Memory>,
        offset_bytes: usize,
        owner: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Ticket> {
        let (owner, ticket) = (Arc::new(owner), Ticket::default());
        let bytes = (*owner).as_ref();
        ticket.keep(owner.clone());
        let touches = [to.touch(offset_bytes..offset_bytes + bytes.len(), Access::Overwrite)];
        let operation = Operation::Transfer(Transfer::Write {
            to: to.clone(),
            offset_bytes,
            from: Host::of(bytes),
        });
        // SAFETY: the ticket keeps the owner where it is, and nothing can change it.
        unsafe {
            self.submit(Command {
                ticket: Some(ticket.clone()),
                ..Command::new(operation, role, &touches)
            })
        }?;
        // That frees what earlier such writes have kept.
        self.is_due = true;
        Ok(ticket)
    }

    /// Stages a small write. A large one goes straight from `bytes`.
    pub fn write<'b>(
        &mut self,
        role: Role,
        to: &Arc<Memory>,
        offset_bytes: usize,
        bytes: &'b [u8],
    ) -> Result<Loan<'b>> {
        if bytes.len() <= ARENA_BYTES {
            return self
                .write_staged(role, to, offset_bytes, bytes)
                .map(|()| Loan::default());
        }
        if self.lending == Lending::Deferred {
            let ticket = self.write_owned(role, to, offset_bytes, bytes.to_vec())?;
            self.deferred.push(ticket);
            return Ok(Loan::default());
        }
        let touch = to.touch(offset_bytes..offset_bytes + bytes.len(), Access::Overwrite);
        // SAFETY: the bytes are borrowed for as long as the result.
        unsafe {
            self.lend(
                role,
                Transfer::Write {
                    to: to.clone(),
                    offset_bytes,
                    from: Host::of(bytes),
                },
                touch,
            )
        }
    }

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
        // SAFETY: the bytes are borrowed for as long as the result.
        unsafe {
            self.lend(
                Role::Query,
                Transfer::Read {
                    from: from.clone(),
                    offset_bytes,
                    to: Host(out),
                },
                touch,
            )
        }
    }

    /// Starts reading bytes for the library's own use.
    pub fn fetch(&mut self, from: &Arc<Memory>, bytes: Range<usize>) -> Result<Fetch> {
        let fetch = Fetch::new(bytes.len());
        self.start_fetch(&fetch, from, bytes).map(|()| fetch)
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
        // SAFETY: the ticket keeps the bytes, which are not looked at until it has ended.
        unsafe {
            self.submit(Command {
                ticket: Some(fetch.ticket.clone()),
                ..Command::new(operation, Role::Upkeep, &touches)
            })
        }
    }

    /// A record of faults that holds zeros.
    pub fn clean_record(&mut self) -> Result<Arc<Memory>> {
        self.scheduler.recycle_records()?;
        if let Some(record) = self
            .scheduler
            .locked(|schedule| schedule.faults.clean_records.pop())
        {
            return Ok(record);
        }
        let record = Memory::allocate(self.context, RECORD_BYTES)?;
        self.write_staged(Role::Upkeep, &record, 0, &[0; RECORD_BYTES])?;
        Ok(record)
    }

    /// Has `launch` send a kernel that was given `record`, so that the next wait for it reports its fault.
    pub fn check_for_faults(
        &mut self,
        record: &Arc<Memory>,
        sites: &Arc<FaultSites>,
        launch: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let read = Fetch::new(RECORD_BYTES);
        self.scheduler.locked(|schedule| {
            schedule
                .faults
                .begin(self.id, record.clone(), read.clone(), sites.clone())
        });
        let sent = launch(self).and_then(|()| {
            self.start_fetch(&read, record, 0..RECORD_BYTES)
                .map_err(|error| error.context("it has started, but its faults cannot be read"))
        });
        if sent.is_err() {
            self.scheduler
                .locked(|schedule| schedule.faults.end(self.id, &read, None));
        }
        sent
    }

    /// What a fetch has read. `None` while it is under way.
    pub fn fetched<'f>(&self, fetch: &'f Fetch) -> Option<Result<&'f [u8]>> {
        let outcome = self
            .scheduler
            .outcome(&fetch.ticket)
            .transpose()?
            .and_then(|outcome| outcome);
        // SAFETY: the read has ended.
        Some(outcome.map(|()| unsafe { fetch.value() }))
    }

    /// `pixels` must be those of the block.
    pub fn write_image<'b>(
        &mut self,
        role: Role,
        to: &ImageObject,
        block: Block,
        pixels: &'b [u8],
    ) -> Result<Loan<'b>> {
        assert_eq!(pixels.len(), to.size_bytes(block));
        let transfer = Transfer::WriteImage {
            to: to.memory.clone(),
            block,
            from: Host::of(pixels),
        };
        // SAFETY: the bytes hold all of the block, and are borrowed for as long as the result.
        unsafe { self.lend(role, transfer, to.writing(block)) }
    }

    /// `out` must be as large as the block.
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
        // SAFETY: as above.
        unsafe { self.lend(Role::Query, transfer, from.reading()) }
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
        // SAFETY: it names no host memory.
        unsafe {
            self.submit(Command::new(
                Operation::Transfer(transfer),
                Role::Work,
                &touches,
            ))
        }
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
        // SAFETY: it names no host memory.
        unsafe {
            self.submit(Command::new(
                Operation::Transfer(transfer),
                Role::Work,
                &touches,
            ))
        }
    }

    pub fn fill(
        &mut self,
        role: Role,
        to: &Arc<Memory>,
        bytes: Range<usize>,
        byte: u8,
    ) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let touches = [to.touch(bytes.clone(), Access::Overwrite)];
        let operation = Operation::Transfer(Transfer::Fill {
            to: to.clone(),
            bytes,
            byte,
        });
        // SAFETY: it names no host memory.
        unsafe { self.submit(Command::new(operation, role, &touches)) }
    }

    /// Sets `bytes` to copies of `pattern`, of which they hold a whole number.
    pub fn repeat(
        &mut self,
        role: Role,
        to: &Arc<Memory>,
        bytes: Range<usize>,
        pattern: &[u8],
    ) -> Result<()> {
        const FIRST_BYTES: usize = 16 << 10;
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            return self.fill(role, to, bytes, pattern[0]);
        }
        let first = pattern.repeat(bytes.len().min(FIRST_BYTES).div_ceil(pattern.len()));
        self.write_staged(role, to, bytes.start, &first)?;
        self.spread(role, to, bytes, first.len())
    }

    /// Repeats the first `done_bytes` of `bytes` over the rest.
    pub fn spread(
        &mut self,
        role: Role,
        to: &Arc<Memory>,
        bytes: Range<usize>,
        mut done_bytes: usize,
    ) -> Result<()> {
        while done_bytes < bytes.len() {
            let more_bytes = done_bytes.min(bytes.len() - done_bytes);
            self.copy(
                role,
                to,
                bytes.start..bytes.start + more_bytes,
                to,
                bytes.start + done_bytes,
            )?;
            done_bytes *= 2;
        }
        Ok(())
    }

    /// The ranges may overlap.
    pub fn copy(
        &mut self,
        role: Role,
        from: &Arc<Memory>,
        bytes: Range<usize>,
        to: &Arc<Memory>,
        to_offset_bytes: usize,
    ) -> Result<()> {
        let size_bytes = bytes.len();
        if size_bytes == 0 {
            return Ok(());
        }
        if from.mem.raw() == to.mem.raw() && bytes.start.abs_diff(to_offset_bytes) < size_bytes {
            let between = Memory::allocate(self.context, size_bytes)?;
            self.copy(role, from, bytes, &between, 0)?;
            return self.copy(role, &between, 0..size_bytes, to, to_offset_bytes);
        }
        let written = to.touch(
            to_offset_bytes..to_offset_bytes + size_bytes,
            Access::Overwrite,
        );
        let touches = [from.touch(bytes.clone(), Access::Read), written];
        let operation = Operation::Transfer(Transfer::Copy {
            from: from.clone(),
            bytes,
            to: to.clone(),
            to_offset_bytes,
        });
        // SAFETY: it names no host memory.
        unsafe { self.submit(Command::new(operation, role, &touches)) }
    }

    /// `ticket` then stands for the launch.
    ///
    /// # Safety
    ///
    /// The kernel must be sound to run over `range` with the arguments that it has, and those must be alive.
    #[inline]
    pub unsafe fn launch(
        &mut self,
        role: Role,
        bindings: &Bindings,
        range: &NdRange,
        after: &[Ticket],
        ticket: Option<Ticket>,
    ) -> Result<()> {
        // Most launches end here, and the general way costs them a twentieth of their time.
        if after.is_empty()
            && ticket.is_none()
            && bindings.samplers.is_empty()
            && bindings.awaited().next().is_none()
        {
            let capacity = self.context.device.profile.queue_capacity;
            let mut schedule = self.scheduler.schedule.lock();
            let has_clocks = !schedule.faults.is_empty();
            // SAFETY: the caller's promise.
            let sent = schedule
                .clear_track()
                .filter(|_| !has_clocks)
                .and_then(|track| unsafe { track.launch_unseen(bindings, range, capacity) });
            if let Some(sent) = sent {
                return sent;
            }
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
        let (touches, samplers) = (
            Cow::Borrowed(&bindings.touches[..]),
            Cow::Borrowed(&bindings.samplers[..]),
        );
        // SAFETY: the caller's promise.
        unsafe {
            self.submit(Command {
                operation,
                role,
                touches,
                samplers,
                after: after.into(),
                ticket,
            })
        }
    }

    /// Stands on each side of a launch that the program enqueues itself, and so orders it. Fails if it is already
    /// clear that the launch should not run.
    pub fn fence(&mut self, bindings: &Bindings, after: &[Ticket]) -> Result<()> {
        let command = Command {
            after: after.into(),
            ..Command::new(Operation::Barrier, Role::Work, &bindings.touches)
        };
        // SAFETY: it names no host memory.
        let ticket = unsafe {
            self.submit_with_ticket(Command {
                samplers: bindings.samplers[..].into(),
                ..command
            })
        }?;
        ticket.verdict(Ok(()))
    }

    /// Makes the stream's later work wait for `after`.
    pub fn wait_for(&mut self, after: &[Ticket]) -> Result<()> {
        // SAFETY: it names no host memory.
        unsafe {
            self.submit(Command {
                after: after.into(),
                ..Command::new(Operation::Barrier, Role::Wait, &[])
            })
        }
    }

    /// Has `ticket` end when all work so far and `after` have. NVIDIA's driver times markers, but not barriers.
    pub fn marker(&mut self, role: Role, after: &[Ticket], ticket: &Ticket) -> Result<()> {
        let command = Command {
            after: after.into(),
            ticket: Some(ticket.clone()),
            ..Command::new(Operation::Marker, role, &[])
        };
        // SAFETY: it names no host memory.
        unsafe { self.submit(command) }
    }

    /// Whether the program has one of the runtime's queues, and so can hold up any command.
    pub fn is_exposed(&self) -> bool {
        self.scheduler
            .locked(|schedule| schedule.tracks.is_exposed())
    }

    /// Whether no command is held, none is known to have failed, and the program has none of the queues.
    pub fn is_untroubled(&self) -> bool {
        self.scheduler
            .locked(|it| it.backlog.is_empty() && it.failures.is_empty() && !it.tracks.is_exposed())
    }

    /// Whether any command is held for a user event whose status has not been set.
    pub fn awaits_user_event(&self) -> bool {
        let is_unset = |gate: &Ticket| gate.is_user_event() && matches!(gate.peek(), Ok(None));
        self.scheduler.locked(|schedule| {
            schedule
                .backlog
                .all()
                .flat_map(|held| held.command.gates())
                .any(is_unset)
        })
    }
}
