//! Every kind of symbol, and copies to and from it.

#[macro_use]
extern crate test_attribute;

mod arrays;
mod conformance;
mod copies;
mod enums;
mod foreign;
mod generics;
mod images;
mod object_arrays;
mod objects;
mod pinned;
mod pointers;
mod scratch;
mod slices;
mod source_objects;
mod swaps;
mod types;

fn main() -> std::process::ExitCode {
    support::harness::run([])
}
