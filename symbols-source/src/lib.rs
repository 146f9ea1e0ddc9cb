//! OpenCL C in, OpenCL C out: the source-to-source half of `symbols-runtime`.
//!
//! Programs should depend on `symbols-runtime`. This crate is its internal part, and has no stable interface.
//!
//! [`translate`] preprocesses the source, resolves its names, and rewrites each use of a device symbol to go through
//! a hidden parameter. It returns the text for the driver and a [`KernelPlan`] for launching each kernel.

#![forbid(unsafe_code)]

pub mod ahead;
mod builtins;
mod catalog;
mod cuda;
mod diagnostic;
mod emit;
pub mod layout;
mod lex;
pub mod limits;
mod literal;
mod log;
mod names;
mod options;
mod parse;
mod plan;
mod preprocess;
mod rewrite;
mod sources;
mod token;
mod translate;

pub use crate::builtins::{reserved, reserved_for_members};
pub use crate::catalog::{Catalog, Declaration, Part, Slot, Storage, Symbol};
pub use crate::diagnostic::{Diagnostic, Location, Severity, nearest};
pub use crate::log::SourceMap;
pub use crate::options::Options;
pub use crate::plan::{Hidden, KernelPlan, Parameter, Passing, Patch, ProgramSlot, Reason, SlotUse, Stage};
pub use crate::preprocess::{DriverMacros, PROBE_KERNEL, Probe, Question};
pub use crate::sources::Source;
pub use crate::translate::{Device, Driver, Request, Translation, expand, translate};
