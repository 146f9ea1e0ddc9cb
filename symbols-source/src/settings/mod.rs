//! What a build is told besides its source: the options and the device.

pub(crate) mod device;
pub(crate) mod nvcc;
pub(crate) mod options;
pub(crate) mod purpose;
pub(crate) mod stage;
mod words;
