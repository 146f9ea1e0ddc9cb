//! What `symbols-cli`, the command, needs besides the public API.

use std::sync::Arc;

use symbols_source::{Parameter, Slot};

use super::{Program, ProgramBuilder};
pub use crate::cache::chosen_path as cache_directory;

/// Adds build options that are words already, with nothing to quote.
pub fn with_words(builder: ProgramBuilder<'_>, words: Vec<String>) -> ProgramBuilder<'_> {
    builder.with_words(words)
}

/// The parameters of a kernel that has been asked for by this name.
pub fn parameters(program: &Program, kernel: &str) -> Arc<[Parameter]> {
    program.parameters(kernel).unwrap_or_default()
}

/// The program's symbols, with their types.
pub fn slots(program: &Program) -> impl Iterator<Item = &Slot> {
    program.slots().map(|(_, slot)| slot)
}
