//! Random programs, initialisers and layouts, each against an oracle.

#[macro_use]
extern crate test_attribute;

mod cpp;
mod host;
mod initializers;
mod layouts;
mod plain_c;
mod programs;
mod scoping;

fn main() -> std::process::ExitCode {
    support::harness::run(programs::trials())
}
