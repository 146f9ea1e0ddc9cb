//! Device memory, and the commands that reach it in the order of the calls.
//!
//! # The problem
//!
//! Calls must take effect in the order made, across streams, and a failure must have the same consequences on every
//! driver. OpenCL gives neither. Its queues are not ordered against each other. And drivers disagree on what becomes of
//! a queue when an event that it waits for fails: several lose order, or hang.
//!
//! So this module orders the queues with events, and never lets a queue wait for one of the program's user events. A
//! command that depends on one is *held* on the host until that event has ended, and is then sent or cancelled here.
//!
//! # A launch
//!
//! Take `kernel.launch_after(&stream, &[&ready], grid, &out)`, where `ready` is a user event.
//!
//! 1. The call locks the runtime and gets an [`Encoder`] for its stream. It sets the kernel's arguments through
//!    [`Bindings`], which notes the bytes that the launch *touches*: here all of `out`.
//! 2. The encoder makes a `Command`. A [`Ticket`] stands for the command from now on, since it has no event yet.
//! 3. The `Schedule` gives the command its *order*, which counts the commands of all streams. `ready` has not ended, so
//!    the command goes into the `Backlog` with a copy of its arguments, and the call returns. The stream's later
//!    commands are held behind it, and so are other streams' commands that touch `out`.
//! 4. The watcher's thread sees `ready` end, and has the schedule *dispatch* the held commands that can now leave.
//! 5. The `Sender` finds no failure in the launch's way. `DeviceQueues` looks up which commands of other queues touched
//!    `out` last, and the stream's `DeviceQueue` enqueues the kernel with their events as its wait list.
//! 6. The program waits for the ticket through a [`Completion`]. The `Scheduler` blocks on the event with no lock
//!    held. It then *settles* the queues: it asks what has ended and how, and frees what those commands kept alive.
//!
//! Most launches wait for nothing, and go from step 2 straight to step 5.
//!
//! # A failure
//!
//! Now let `ready` fail.
//!
//! 1. The sender *cancels* the launch. Its ticket gets the cause, and a marker is enqueued in its place, so that a wait
//!    for the ticket still waits for the stream's earlier work.
//! 2. `Failures` notes that the stream has failed, and that the bytes of `out` are *lost*.
//! 3. A later command that reads lost bytes is cancelled too, on any stream, and what it should have written is lost in
//!    turn. A command that overwrites lost bytes mends them.
//! 4. The stream's next `synchronize` reports the failure. Commands that are made after that run as usual.
//!
//! The driver can also fail a command that it has accepted. Settling finds that out late, so `recovery` goes through the
//! commands in flight in their order, and applies steps 2 and 3 after the fact.
//!
//! *Internal* commands, such as the write of a symbol's value, are never cancelled, because the host already takes them
//! as done. If the driver fails one, it is sent again.
//!
//! A failed `assert` is a *fault*, and no failure: the launch succeeds, and leaves a record that the next wait reports.
//!
//! # Locks
//!
//! The runtime's lock puts the calls in order. The scheduler's lock is taken inside it, or alone, so that held commands
//! can leave while a thread waits inside `atomically`. Nothing waits for the device with either held. A call is handed
//! what it must wait for, as a [`Loan`] or a ticket, and waits once it has unlocked the runtime.
//!
//! # Files
//!
//! Each row uses only itself and the rows below it.
//!
//! | Files | Job |
//! |---|---|
//! | `encoder`, `writer`, `submitter` | The commands that the rest of the crate can make |
//! | `loan`, `completion`, `checkpoints`, `owner` | Waiting for a transfer, a command, a stream, and the runtime's end |
//! | `fault_reports` | Reading the records of faults |
//! | `scheduler` | The lock, and waiting outside it |
//! | `schedule`, `backlog` | Whether a command is held, and when it leaves |
//! | `sender`, `recovery` | Whether it is enqueued or cancelled, and what follows when the driver fails it |
//! | `stream_state`, `placeholder` | A stream's queues, and a held command's place in one that the program uses too |
//! | `failures`, `faults` | What has failed, and which wait reports a fault |
//! | `device_queues`, `hazards` | The order between queues |
//! | `device_queue`, `tracked`, `staging` | One queue's commands in flight, and their host memory |
//! | `copier`, `standalone`, `certainty` | Transfers and launches that the calling thread runs to their end |
//! | `command`, `transfer`, `bindings`, `saved`, `fetch` | A command, and a kernel's arguments |
//! | `watcher`, `ticket`, `clock` | A command's outcome, and the thread that notices it |
//! | `memory`, `ranges` | Memory objects, and sets of their bytes |

mod backlog;
mod bindings;
mod certainty;
mod checkpoints;
mod clock;
mod command;
mod completion;
mod copier;
mod device_queue;
mod device_queues;
mod encoder;
mod failures;
mod fault_reports;
mod faults;
mod fetch;
mod hazards;
mod loan;
mod memory;
mod owner;
mod placeholder;
mod ranges;
mod recovery;
mod saved;
mod schedule;
mod scheduler;
mod sender;
mod staging;
mod standalone;
mod stream_state;
mod submitter;
mod ticket;
mod tracked;
mod transfer;
mod watcher;
mod writer;

pub use self::bindings::Bindings;
pub use self::checkpoints::Checkpoints;
pub use self::completion::Completion;
pub use self::encoder::Encoder;
pub use self::faults::FaultSites;
pub use self::fetch::Fetch;
pub use self::loan::Loan;
pub use self::memory::{
    Access, ImageObject, Memory, SamplerObject, StreamId, check_context, unique_id,
};
pub use self::owner::SchedulerOwner;
pub use self::ranges::{RangeSet, overlap};
pub use self::standalone::run_alone;
pub use self::ticket::Ticket;
pub use self::watcher::Watch;
