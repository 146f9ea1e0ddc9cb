//! OpenCL C in, OpenCL C out: the source-to-source half of `symbols-runtime`.
//!
//! Programs should depend on `symbols-runtime`. This crate is its internal part, and has no stable interface.
//!
//! [`translate`] preprocesses the source, parses it into a typed tree, and rewrites each use of a device symbol to
//! go through a hidden parameter. It returns the text for the driver and a [`KernelPlan`] for launching each kernel.
//!
//! Start reading at `pipeline/translate.rs`, which runs the phases: `preprocess`, `cuda`, `parse` with `check`, `link`,
//! `analysis`, `plan`, `lower` and `output`. The other folders hold what they share. No two folders import each other.

#![forbid(unsafe_code)]

pub mod ahead;
mod analysis;
mod builtins;
mod check;
#[cfg(feature = "cuda")]
mod cuda;
mod interface;
pub mod layout;
pub mod limits;
mod link;
mod lower;
mod output;
mod parse;
mod pipeline;
mod plan;
mod preprocess;
mod settings;
mod standard;
pub mod stored;
mod syntax;
mod text;

pub use crate::builtins::{reserved, reserved_for_members};
pub use crate::interface::catalog::{Catalog, Declaration, Part, Slot, Storage, Symbol};
pub use crate::interface::directory::{Directory, without_arguments};
pub use crate::interface::freezable::{Decision, Freezable, PartOf};
pub use crate::interface::launch::{
    CUDA_BLOCK_THREADS, Hidden, KernelPlan, LaunchBounds, Parameter, Passing, Patch, PointerUse,
    ProgramSlot, Reason, Relocation, SlotUse, WARP_LANES,
};
pub use crate::interface::surface::surface_pixel;
pub use crate::interface::{extents, fault, pointer};
pub use crate::output::emit::without_line_directives;
pub use crate::output::freeze::{Template, VariantText};
pub use crate::output::header::header;
pub use crate::output::log::SourceMap;
pub use crate::output::shift::{Shift, Shifted};
pub use crate::parse::reserved_for_symbols;
pub use crate::pipeline::expand::expand;
pub use crate::pipeline::request::{Apart, Preferred, Request};
pub use crate::pipeline::survey::{Need, Survey, survey};
pub use crate::pipeline::translate::translate;
pub use crate::pipeline::translation::Translation;
pub use crate::pipeline::typing::{ExpressionType, expression_types};
pub use crate::preprocess::{Driver, DriverMacros, PROBE_KERNEL, Probe, Question};
pub use crate::settings::device::Device;
pub use crate::settings::nvcc::NvccOptions;
pub use crate::settings::options::{Host, Options, Version};
pub use crate::settings::stage::Stage;
pub use crate::text::diagnostic::{Diagnostic, Severity, nearest};
pub use crate::text::location::Location;
pub use crate::text::names::as_written;
pub use crate::text::sources::{Recording, Source};
