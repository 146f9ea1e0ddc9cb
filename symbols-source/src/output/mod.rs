//! The text that the driver gets, its variants, and the way back from it to the user's files.

pub(crate) mod emit;
pub(crate) mod freeze;
pub(crate) mod header;
pub(crate) mod log;
