//! What the tests, benchmarks and fuzzer share. It declares no symbol, since every executable would get it.
#![allow(missing_docs)]

pub mod case;
pub mod clang;
pub mod corpus;
pub mod front_end;

#[cfg(feature = "device")]
pub mod bare;
#[cfg(feature = "device")]
pub mod bench;
#[cfg(feature = "device")]
mod device;
#[cfg(feature = "device")]
pub mod generate;
#[cfg(feature = "device")]
pub mod harness;
#[cfg(feature = "device")]
pub mod libraries;
#[cfg(feature = "device")]
mod process;
#[cfg(feature = "device")]
mod quirk;
#[cfg(all(feature = "device", unix))]
pub mod shim;
#[cfg(feature = "device")]
mod waiting;

#[cfg(feature = "device")]
pub use self::{
    device::*,
    harness::{on_failure, skip},
    process::*,
    quirk::*,
    waiting::*,
};
