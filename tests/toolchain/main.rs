//! The macros' messages, linking, and other packages. These tests need cargo.

#[macro_use]
extern crate test_attribute;

mod compile_errors;
mod cross_crate;

fn main() -> std::process::ExitCode {
    support::harness::run([])
}
