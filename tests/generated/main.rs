//! Random programs, initialisers and layouts, each against an oracle.

#[macro_use]
extern crate test_attribute;

mod initializers;
mod layouts;
mod scoping;

fn main() -> std::process::ExitCode {
    support::harness::run([])
}
