//! The stages of a build, for reports of progress.

/// What a build is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Reading the source and expanding its macros.
    Preprocessing,
    /// Resolving names.
    Parsing,
    /// Evaluating large tables.
    Tables,
    /// Waiting for the driver's compiler.
    Compiling,
    /// Finished.
    Done,
}
