//! Finding a driver, what is asked of it, and what happens when it fails.

#[macro_use]
extern crate test_attribute;

#[cfg(unix)]
mod blocking;
mod devices;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod foreign;
#[cfg(unix)]
mod transfers;
#[cfg(unix)]
mod unreliable;

fn main() -> std::process::ExitCode {
    support::harness::run([])
}
