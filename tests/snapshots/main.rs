//! Snapshots. They hold every symbol of an executable, so these tests have one of their own.

#[macro_use]
extern crate test_attribute;

mod files;
mod restoring;
mod state;

fn main() -> std::process::ExitCode {
    support::harness::run([])
}
