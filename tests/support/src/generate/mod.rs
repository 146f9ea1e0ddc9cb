//! Generators of source text. Each is a function of its seed or its size.

pub mod classes;
pub mod growth;
pub mod initializer;
pub mod program;
pub mod scoping;
#[path = "../../../../examples/common/table_file.rs"]
pub mod table_file;
pub mod threads;

/// The number in an environment variable that sets a generator's seed or amount.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| {
        text.parse()
            .unwrap_or_else(|_| panic!("{name} is not a number"))
    })
}
