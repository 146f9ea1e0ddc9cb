//! Launches, streams, and the order in which calls take effect.

#[macro_use]
extern crate test_attribute;

mod assertions;
mod cache;
mod checks;
mod cuda;
mod cuda_library;
mod failures;
mod frozen;
mod frozen_arguments;
mod futures;
mod instances;
mod interop;
mod launch;
mod limits;
mod load;
mod model;
mod optimizations;
mod streams;
mod templates;
mod typed_kernels;
mod typed_mirrors;

fn main() -> std::process::ExitCode {
    support::harness::run([])
}
