//! Bounds on the input. They keep time, memory and stack use finite whatever the source holds.

/// Bytes in all the files of one program.
pub const SOURCE_BYTES: usize = 1 << 29;

/// Bytes read again because a header is included more than once, on top of [`EXPANSION_PER_SOURCE_BYTE`]. Text that
/// an include guard leaves out counts only once.
pub const REREAD_BYTES: usize = 1 << 24;

/// `#include`s inside one another.
pub const INCLUDE_DEPTH: usize = 200;

/// `#include`s carried out for one program.
pub const INCLUDES: usize = 100_000;

/// Brackets, statements, declarators, types or macro arguments inside one another.
pub const NESTING: usize = 256;

/// Tokens that macro expansion may handle, on top of [`EXPANSION_PER_SOURCE_BYTE`].
pub const EXPANSION_TOKENS: usize = 1 << 24;

/// Bytes of text that macro expansion may handle, on top of [`EXPANSION_PER_SOURCE_BYTE`].
pub const EXPANSION_BYTES: usize = 1 << 27;

/// What each byte of a source file adds to the limits on expansion and rereading, so that large files can use
/// macros throughout.
pub const EXPANSION_PER_SOURCE_BYTE: usize = 8;

/// Bytes of one variable up to the last that its initialiser gives a value.
pub const INITIALIZED_BYTES: usize = 1 << 30;

/// Values in initialisers that only the device can work out.
pub const DEFERRED_VALUES: usize = 1 << 20;

/// Tokens in the further copies of helpers that are called with pointers to several address spaces.
pub const COPIED_TOKENS: usize = 1 << 23;

/// Errors reported by one phase.
pub const ERRORS: usize = 20;

/// Warnings kept from preprocessing.
pub const WARNINGS: usize = 1000;

/// In CUDA: expressions, statements, declarations and templates that are read inside one another.
pub const CUDA_NESTING: usize = 2048;

/// In CUDA: operators in a chain such as `a + b + c`, or arms in a chain of `else if`.
pub const CUDA_CHAIN: usize = 1 << 15;

/// Instantiations of function templates that call one another.
pub const TEMPLATE_DEPTH: usize = 512;

/// Instantiations of all templates.
pub const TEMPLATE_INSTANTIATIONS: usize = 20_000;

/// Tokens that are read for templates and constants, on top of a multiple of the unit's own.
pub const TEMPLATE_TOKENS: usize = 1 << 22;
