//! What the translator accepts, what it makes of it, and what it says about the rest.

#[macro_use]
extern crate test_attribute;

mod cases;
mod cuda;
mod debuggers;
mod diagnostics;
mod encodings;
mod globals;
mod golden;
mod languages;
mod layouts;
mod mirrors;
mod nvcc;
mod porting;
mod preprocessor;
mod restricts;
mod scoping;
mod tables;
mod threads;
mod versions;

fn main() -> std::process::ExitCode {
    support::harness::run(
        cases::trials()
            .into_iter()
            .chain(golden::trials())
            .chain(threads::trials()),
    )
}
