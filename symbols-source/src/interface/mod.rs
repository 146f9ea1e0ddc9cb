//! What the host and the generated kernels agree on: where each symbol is stored, and what a launch passes.

pub(crate) mod catalog;
pub(crate) mod directory;
pub mod extents;
pub(crate) mod extras;
pub mod fault;
pub(crate) mod freezable;
pub(crate) mod interning;
pub(crate) mod launch;
pub mod pointer;
pub(crate) mod surface;
