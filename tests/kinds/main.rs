//! Every kind of symbol, and copies to and from it.

#[macro_use]
extern crate test_attribute;

mod arrays;
mod conformance;
mod copies;
mod objects;
mod pinned;
mod pointers;
mod scratch;
mod slices;
mod types;

fn main() -> std::process::ExitCode {
    support::harness::run([])
}
