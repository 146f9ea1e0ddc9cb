//! Device memory, and the commands that reach it in the order of the calls.
//!
//! Drivers disagree on what becomes of a queue when an event that it waits for fails, and several lose order or hang.
//! So no driver is given the program's user events. A command that depends on one is *held* on the host until it has ended,
//! and is then sent or cancelled here, in the same way on every driver.
//!
//! | File | Job |
//! |---|---|
//! | `encoder` | A stream's commands, as the layers above make them |
//! | `command`, `bindings` | A command that can be sent at once or kept, and a kernel's arguments |
//! | `memory`, `ranges` | Memory objects, and the bytes of them that commands touch |
//! | `scheduler` | The lock, and all waiting, which happens outside it |
//! | `schedule` | Whether a command is held, sent or cancelled |
//! | `backlog`, `state`, `placeholder` | The held commands, and their places in a queue that the program uses too |
//! | `failures`, `recovery` | What failed work has left unwritten; what follows when the driver fails a command |
//! | `faults`, `clock`, `checking` | The faults that kernels record, and which wait reports each |
//! | `queues`, `hazards` | The order between queues |
//! | `track`, `staging` | One queue's commands in flight, and their host memory |
//! | `loan`, `copier` | Transfers of borrowed memory, and the pinned chunks that large ones go through |
//! | `fetch`, `errand` | The library's own reads, and its launches that are in no stream's order |
//! | `ticket`, `completion`, `watcher` | A command's outcome, and the thread that notices it |

mod backlog;
mod bindings;
mod checking;
mod clock;
mod command;
mod completion;
mod copier;
mod device_queue;
mod device_queues;
mod encoder;
mod failures;
mod faults;
mod fetch;
mod hazards;
mod loan;
mod memory;
mod placeholder;
mod ranges;
mod recovery;
mod schedule;
mod scheduler;
mod staging;
mod standalone;
mod stream_state;
mod submitter;
mod ticket;
mod watcher;
mod writer;

pub use self::bindings::Bindings;

pub use self::completion::Completion;
pub use self::encoder::Encoder;
pub use self::faults::FaultSites;
pub use self::fetch::Fetch;
pub use self::loan::Loan;
pub use self::memory::{
    Access, ImageObject, Memory, SamplerObject, StreamId, check_context, unique_id,
};
pub use self::ranges::{RangeSet, overlap};
pub use self::scheduler::Scheduler;
pub use self::standalone::run_alone;
pub use self::ticket::Ticket;
pub use self::watcher::Watch;
