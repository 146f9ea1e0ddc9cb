//! OpenCL C in, OpenCL C out: the source-to-source half of `symbols-runtime`.
//!
//! Programs should depend on `symbols-runtime`. This crate is its internal part, and has no stable interface.
//!
//! [`translate`] preprocesses the source, parses it into a typed tree, and rewrites each use of a device symbol to
//! go through a hidden parameter. It returns the text for the driver and a [`KernelPlan`] for launching each kernel.

#![forbid(unsafe_code)]

mod advice;
pub mod ahead;
mod analysis;
mod builtins;
mod catalog;
mod check;
#[cfg(feature = "cuda")]
mod cuda;
mod device;
mod diagnostic;
mod directory;
mod emit;
pub mod extents;
pub mod fault;
mod freeze;
mod header;
mod interning;
mod launch;
pub mod layout;
mod lex;
pub mod limits;
mod link;
mod literal;
mod location;
mod log;
mod lower;
mod names;
mod nvcc;
mod objects;
mod options;
mod parse;
mod plan;
pub mod pointer;
mod preprocess;
mod read;
mod request;
mod shift;
mod sources;
mod stage;
mod standard;
pub mod stored;
mod surface;
mod survey;
mod syntax;
mod token;
mod translate;
mod typing;
mod units;

pub use crate::builtins::{reserved, reserved_for_members};
pub use crate::catalog::{Catalog, Declaration, Part, Slot, Storage, Symbol};
pub use crate::device::Device;
pub use crate::diagnostic::{Diagnostic, Severity, nearest};
pub use crate::directory::{Directory, without_arguments};
pub use crate::emit::without_line_directives;
pub use crate::freeze::{Decision, Freezable, PartOf, Template};
pub use crate::header::header;
pub use crate::launch::{
    CUDA_BLOCK_THREADS, Hidden, KernelPlan, LaunchBounds, Parameter, Passing, Patch, PointerUse,
    ProgramSlot, Reason, Relocation, SlotUse, WARP_LANES,
};
pub use crate::location::Location;
pub use crate::log::SourceMap;
pub use crate::names::as_written;
pub use crate::nvcc::NvccOptions;
pub use crate::options::{Host, Options, Version};
pub use crate::parse::reserved_for_symbols;
pub use crate::preprocess::{Driver, DriverMacros, PROBE_KERNEL, Probe, Question};
pub use crate::read::expand;
pub use crate::request::{Apart, Preferred, Request};
pub use crate::shift::{Shifted, shift};
pub use crate::sources::{Recording, Source};
pub use crate::stage::Stage;
pub use crate::surface::surface_pixel;
pub use crate::survey::{Need, Survey, survey};
pub use crate::translate::{Translation, translate};
pub use crate::typing::{ExpressionType, expression_types};
