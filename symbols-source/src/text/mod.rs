//! The source as text: its files, the places in them, its tokens, and messages about them.

pub(crate) mod diagnostic;
pub(crate) mod lex;
pub(crate) mod literal;
pub(crate) mod location;
pub(crate) mod names;
mod scan;
pub(crate) mod sources;
pub(crate) mod token;
