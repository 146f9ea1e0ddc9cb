//! The examples, run as a user runs them.

#[macro_use]
extern crate test_attribute;

mod programs;
#[cfg(target_os = "linux")]
mod several_devices;

fn main() -> std::process::ExitCode {
    support::harness::run([])
}
