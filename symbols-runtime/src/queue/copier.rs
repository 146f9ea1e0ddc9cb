//! Transfers that the calling thread waits for, and the pinned memory that speeds them up. No lock may be held.
//!
//! A driver copies ordinary memory into pinned memory before it can cross the bus, and NVIDIA's does so on one thread,
//! at a quarter of the bus's speed. So here a few threads each take the next piece of a large transfer, and copy it
//! through one of their two chunks while the other is on the bus. They use a queue that is in no stream's order.
//!
//! A small read gains too, by a sixth of its time, if it goes into pinned memory and is then copied here.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::command::{Host, Transfer};
use super::loan::wait_until_certain;
use super::memory::Memory;
use crate::Result;
use crate::driver::{Command, Context, Event, Mapping, Outcome, Queue};

const CHUNK_BYTES: usize = 1 << 20;
/// Below this, starting the threads costs more than they save.
const LEAST_CHUNKED_BYTES: usize = 4 << 20;

/// The largest read that goes through [`Copier::small_read`].
const SMALL_READ_BYTES: usize = 8 << 10;

pub struct Copier {
    context: Arc<Context>,
    queue: OnceLock<Queue>,
    /// Two for each thread, made on first use. One transfer has them at a time.
    chunks: Mutex<Option<Mapping>>,
    /// Where a small read goes, made on first use. It is `None` if the system will not pin it.
    small_read: OnceLock<Option<Mapping>>,
}

/// A large read or write.
struct Job<'a> {
    queue: &'a Queue,
    memory: &'a Memory,
    offset_bytes: usize,
    host: Host,
    is_write: bool,
    /// Where the next piece starts.
    next_bytes: AtomicUsize,
}

// SAFETY: its threads take pieces of the host memory that do not overlap.
unsafe impl Sync for Job<'_> {}

impl Copier {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            context: context.clone(),
            queue: OnceLock::new(),
            chunks: Mutex::new(None),
            small_read: OnceLock::new(),
        }
    }

    /// Makes a buffer that has contents from the start.
    pub fn load(&self, contents: &[u8]) -> Result<Arc<Memory>> {
        let context = &self.context;
        if !context.device.profile.copies_contents_late || contents.is_empty() {
            return Ok(Memory::new(
                context,
                context.buffer_with(contents)?,
                contents.len(),
            ));
        }
        let to = Memory::allocate(context, contents.len())?;
        // SAFETY: the contents are borrowed for the call, and nothing else has the buffer.
        unsafe {
            self.transfer(&Transfer::Write {
                to: to.clone(),
                offset_bytes: 0,
                from: Host::of(contents),
            })
        }
        .map(|()| to)
    }

    /// Whether the transfer is faster through the chunks.
    pub fn suits(&self, transfer: &Transfer) -> bool {
        let (Transfer::Write { from: host, .. } | Transfer::Read { to: host, .. }) = transfer
        else {
            return false;
        };
        self.context.device.profile.copying_threads > 0
            && host.0.len() >= LEAST_CHUNKED_BYTES
            && !self.context.is_pinned(host.0)
    }

    /// Returns once the driver is done with the host's memory.
    ///
    /// # Safety
    ///
    /// That must be valid and otherwise untouched meanwhile, and no command may conflict with the transfer.
    pub(super) unsafe fn transfer(&self, transfer: &Transfer) -> Outcome {
        let queue = match self.queue.get() {
            Some(queue) => queue,
            None => {
                Queue::new(&self.context, false).map(|queue| self.queue.get_or_init(|| queue))?
            }
        };
        if let Transfer::Write {
            to: memory,
            offset_bytes,
            from: host,
        }
        | Transfer::Read {
            from: memory,
            offset_bytes,
            to: host,
        } = transfer
            && self.suits(transfer)
            && let mut chunks = self.chunks.lock()
            && let Some(chunks) = self.pinned(&mut chunks)
        {
            let is_write = matches!(transfer, Transfer::Write { .. });
            let job = Job {
                queue,
                memory,
                offset_bytes: *offset_bytes,
                host: *host,
                is_write,
                next_bytes: AtomicUsize::new(0),
            };
            // SAFETY: the caller's promise, and the chunks are locked.
            return unsafe { job.run(Host(chunks.bytes())) };
        }
        // SAFETY: the caller's promise, and this waits for the command.
        let event = unsafe { queue.enqueue_with_event(transfer.for_driver(), &[]) }?;
        wait_until_certain(|| event.wait())
    }

    /// Makes a transfer after all that is in a stream's queue, and returns once it has ended.
    ///
    /// # Safety
    ///
    /// The host's memory must be valid and otherwise untouched meanwhile. The caller must have claimed the queue, which is
    /// done only where a failure on the device stops all work and fails every wait.
    pub(super) unsafe fn transfer_on(&self, queue: &Queue, transfer: &Transfer) -> Outcome {
        let pin = || Mapping::new(&self.context, SMALL_READ_BYTES).ok();
        if let &Transfer::Read {
            ref from,
            offset_bytes,
            to,
        } = transfer
            && to.0.len() <= SMALL_READ_BYTES
            && let Some(mapping) = self.small_read.get_or_init(pin)
        {
            let pinned = Host(mapping.bytes()).part(0..to.0.len());
            let read = Command::Read {
                from: &from.mem,
                offset_bytes,
                to: pinned.0,
            };
            // SAFETY: only the thread that has the claim uses the mapping, and the read is over when the wait returns.
            unsafe {
                queue.enqueue(read, &[])?;
                queue.finish()?;
                copy(pinned, to);
            }
            return Ok(());
        }
        // SAFETY: the caller's promise, and a blocking call is done with the memory when it returns.
        unsafe { queue.transfer(transfer.for_driver()) }
    }

    /// `None` if the system will not pin that much.
    fn pinned<'a>(&self, chunks: &'a mut Option<Mapping>) -> Option<&'a Mapping> {
        if chunks.is_none() {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let size_bytes =
                2 * CHUNK_BYTES * cores.min(self.context.device.profile.copying_threads);
            let warn =
                |error: &_| log::warn!("a large transfer goes without pinned memory: {error}");
            *chunks = Mapping::new(&self.context, size_bytes)
                .inspect_err(warn)
                .ok();
        }
        chunks.as_ref()
    }
}

impl Job<'_> {
    /// # Safety
    ///
    /// As for [`Copier::transfer`], and nothing else may use `chunks`.
    unsafe fn run(&self, chunks: Host) -> Outcome {
        let pair =
            |thread: usize| chunks.part(2 * thread * CHUNK_BYTES..2 * (thread + 1) * CHUNK_BYTES);
        let threads = chunks.0.len().min(self.host.0.len()) / (2 * CHUNK_BYTES);
        std::thread::scope(|scope| {
            let spawn = |pair: Host| {
                // SAFETY: the caller's promise, and each thread has a pair of its own.
                std::thread::Builder::new()
                    .spawn_scoped(scope, move || unsafe { self.work(pair) })
                    .ok()
            };
            // The pieces of a thread that cannot be started fall to the others.
            let helpers: Vec<_> = (1..threads).map(pair).filter_map(spawn).collect();
            // SAFETY: as above.
            let own = unsafe { self.work(pair(0)) };
            let outcomes = helpers.into_iter().map(|it| {
                it.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            outcomes.fold(own, Result::and)
        })
    }

    /// # Safety
    ///
    /// As for [`run`](Self::run).
    unsafe fn work(&self, pair: Host) -> Outcome {
        let (mut outcome, mut last) = (Ok(()), None);
        for start_bytes in [0, CHUNK_BYTES].into_iter().cycle() {
            let first = self.next_bytes.fetch_add(CHUNK_BYTES, Ordering::Relaxed);
            let piece = first..self.host.0.len().min(first + CHUNK_BYTES);
            let mut sent = None;
            if outcome.is_ok() && !piece.is_empty() {
                let chunk = pair.part(start_bytes..start_bytes + piece.len());
                // SAFETY: the piece is this thread's, and the chunk's last command was waited for in the turn before.
                match unsafe { self.send(piece.clone(), chunk) } {
                    Ok(event) => sent = Some((event, piece, chunk)),
                    Err(error) => outcome = Err(error),
                }
            }
            if let Some((event, piece, chunk)) = std::mem::replace(&mut last, sent) {
                let ended = wait_until_certain(|| Event::wait(&event));
                if ended.is_ok() && !self.is_write {
                    // SAFETY: the read into the chunk has ended, and the piece is this thread's.
                    unsafe { copy(chunk, self.host.part(piece)) };
                }
                outcome = outcome.and(ended);
            }
            if last.is_none() {
                break;
            }
        }
        outcome
    }

    /// # Safety
    ///
    /// Nothing else may use the piece or the chunk until the event has ended.
    unsafe fn send(&self, piece: Range<usize>, chunk: Host) -> Result<Event> {
        let (mem, offset_bytes) = (&self.memory.mem, self.offset_bytes + piece.start);
        let command = if self.is_write {
            // SAFETY: the caller's promise.
            unsafe { copy(self.host.part(piece), chunk) };
            Command::Write {
                to: mem,
                offset_bytes,
                from: chunk.0,
            }
        } else {
            Command::Read {
                from: mem,
                offset_bytes,
                to: chunk.0,
            }
        };
        // SAFETY: the caller's promise.
        let event = unsafe { self.queue.enqueue_with_event(command, &[]) }?;
        // If this fails, waiting for the event still starts the command.
        drop(self.queue.flush());
        Ok(event)
    }
}

/// # Safety
///
/// Both must be valid, of one length, and apart.
unsafe fn copy(from: Host, to: Host) {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::copy_nonoverlapping(from.0.cast::<u8>(), to.0.cast(), from.0.len()) }
}
