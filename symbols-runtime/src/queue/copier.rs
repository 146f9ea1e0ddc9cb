//! Transfers that the calling thread waits for, and the pinned memory that speeds them up. The caller must hold no lock.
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

use super::certainty::wait_until_certain;
use super::memory::Memory;
use super::transfer::{Host, Transfer};
use crate::Result;
use crate::driver::{Command, Context, Event, Mapping, Outcome, Queue};

const CHUNK_BYTES: usize = 1 << 20;
/// Below this, starting the threads costs more than they save.
const LEAST_CHUNKED_BYTES: usize = 4 << 20;

/// The largest read that goes through pinned memory.
const SMALL_READ_BYTES: usize = 8 << 10;

pub struct Copier {
    context: Arc<Context>,
    queue: OnceLock<Queue>,
    /// Two chunks for each thread, made on first use. One transfer has them at a time.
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
    pub fn buffer_with(&self, contents: &[u8]) -> Result<Arc<Memory>> {
        let context = &self.context;
        if !context.device.profile.copies_contents_late || contents.is_empty() {
            let mem = context.buffer_with(contents)?;
            return Ok(Memory::new(context, mem, contents.len()));
        }
        // On this driver, the first use of a buffer that was created with contents waits for all earlier work.
        let memory = Memory::allocate(context, contents.len())?;
        let write = Transfer::Write {
            to: memory.clone(),
            offset_bytes: 0,
            from: Host::of(contents),
        };
        // SAFETY: the contents are borrowed for the call, and nothing else has the buffer.
        unsafe { self.transfer(&write) }?;
        Ok(memory)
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
    /// The host's memory must be valid and otherwise untouched meanwhile, and no command may conflict with the transfer.
    pub(super) unsafe fn transfer(&self, transfer: &Transfer) -> Outcome {
        let queue = match self.queue.get() {
            Some(queue) => queue,
            None => {
                let queue = Queue::new(&self.context, false)?;
                self.queue.get_or_init(|| queue)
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

    /// The chunks, or `None` if the system will not pin that much.
    fn pinned<'a>(&self, chunks: &'a mut Option<Mapping>) -> Option<&'a Mapping> {
        if chunks.is_none() {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            let threads = cores.min(self.context.device.profile.copying_threads);
            match Mapping::new(&self.context, 2 * CHUNK_BYTES * threads) {
                Ok(mapping) => *chunks = Some(mapping),
                Err(error) => log::warn!("a large transfer goes without pinned memory: {error}"),
            }
        }
        chunks.as_ref()
    }
}

/// A piece of a job that is on the bus.
struct Piece {
    /// Its place in the host's memory.
    bytes: Range<usize>,
    chunk: Host,
    event: Event,
}

impl Job<'_> {
    /// Shares the job between this thread and some helpers.
    ///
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

    /// Takes pieces until none is left or one fails. It sends each through one chunk of `pair` before it waits for the
    /// piece in the other.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run).
    unsafe fn work(&self, pair: Host) -> Outcome {
        let mut outcome = Ok(());
        let mut previous: Option<Piece> = None;
        for chunk_start in [0, CHUNK_BYTES].into_iter().cycle() {
            let start = self.next_bytes.fetch_add(CHUNK_BYTES, Ordering::Relaxed);
            let bytes = start..self.host.0.len().min(start + CHUNK_BYTES);
            let mut current = None;
            if outcome.is_ok() && !bytes.is_empty() {
                let chunk = pair.part(chunk_start..chunk_start + bytes.len());
                // SAFETY: the piece is this thread's, and the chunk's last command was waited for in the turn before.
                match unsafe { self.send(bytes.clone(), chunk) } {
                    Ok(event) => {
                        current = Some(Piece {
                            bytes,
                            chunk,
                            event,
                        })
                    }
                    Err(error) => outcome = Err(error),
                }
            }
            if let Some(piece) = previous {
                let ended = wait_until_certain(|| piece.event.wait());
                if ended.is_ok() && !self.is_write {
                    // SAFETY: the read into the chunk has ended, and the piece is this thread's.
                    unsafe { copy(piece.chunk, self.host.part(piece.bytes)) };
                }
                outcome = outcome.and(ended);
            }
            if current.is_none() {
                break;
            }
            previous = current;
        }
        outcome
    }

    /// # Safety
    ///
    /// Nothing else may use the piece or the chunk until the event has ended.
    unsafe fn send(&self, piece: Range<usize>, chunk: Host) -> Result<Event> {
        let mem = &self.memory.mem;
        let offset_bytes = self.offset_bytes + piece.start;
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
