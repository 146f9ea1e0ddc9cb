//! Finding a driver, what is asked of it, and what happens when it fails.

#[macro_use]
extern crate test_attribute;

mod devices;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod transfers;

fn main() -> std::process::ExitCode {
    support::harness::run([])
}
