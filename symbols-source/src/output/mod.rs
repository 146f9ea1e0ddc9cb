//! The text that the driver gets, its variants, and the way back from it to the user's files.
//!
//! # The ways to edit code
//!
//! The user's code has three forms on its way to the driver, and there is one way to edit each.
//!
//! | Edit | From and to | Used by | Why no other will do |
//! |---|---|---|---|
//! | `syntax/splice.rs` | Tokens to tokens | `link/`, `pipeline/objects.rs` | The result is parsed again, so each token must keep its place in the user's files. |
//! | [`emit::Edits`] | Tokens to text | `lower/` | Nothing reads the result but the driver, so an edit can be any text. Edits go around each other, where splices cannot. |
//! | [`substitute`] | Text to text | [`freeze`], [`shift`] | A launch needs these variants long after the tokens are gone, or in a process that has only the cache. |
//!
//! Lowering notes the bytes that a substitution replaces while it writes them, so nothing ever reads generated text.
//!
//! CUDA is not edited. It is another language, so `cuda/` reads it into a tree of its own, and prints new tokens from that.

pub(crate) mod emit;
pub(crate) mod freeze;
pub(crate) mod header;
pub(crate) mod log;
pub(crate) mod shift;
pub(crate) mod substitute;
