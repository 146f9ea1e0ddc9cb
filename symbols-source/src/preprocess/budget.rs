//! Counts the work that a short source can multiply: macro expansion and repeated includes.

use rustc_hash::FxHashSet;

use super::Preprocessor;
use crate::limits;
use crate::text::diagnostic::{Fault, Result};
use crate::text::sources::{File, Pos};

/// Keeps token indices and offsets into text within 32 bits, however large the source is.
const CEILING: usize = 1 << 30;

/// The work done so far.
#[derive(Default)]
pub struct Budget {
    tokens: usize,
    text_bytes: usize,
    reread_bytes: usize,
    includes: usize,
    /// The starts of the files that have been read.
    read: FxHashSet<u32>,
}

impl Budget {
    /// Gives back the bytes of a file that were jumped over.
    pub fn refund(&mut self, size_bytes: usize) {
        self.reread_bytes = self.reread_bytes.saturating_sub(size_bytes);
    }
}

impl Preprocessor<'_> {
    /// A limit grows with the size of the source, so that a large honest program stays within it.
    fn limit(&self, base: usize) -> usize {
        let allowance = self
            .files
            .sources
            .size_bytes()
            .saturating_mul(limits::EXPANSION_PER_SOURCE_BYTE);
        base.saturating_add(allowance).min(CEILING)
    }

    /// Counts what a macro call reads or produces.
    pub(super) fn charge(&mut self, tokens: usize, text_bytes: usize, pos: Pos) -> Result<()> {
        self.budget.tokens += tokens;
        self.budget.text_bytes += text_bytes;
        let most_tokens = self.limit(limits::EXPANSION_TOKENS);
        let most_bytes = self.limit(limits::EXPANSION_BYTES);
        let (limit, unit) = if self.budget.tokens > most_tokens {
            (most_tokens, "tokens")
        } else if self.budget.text_bytes > most_bytes {
            (most_bytes, "bytes")
        } else {
            return Ok(());
        };
        Err(Fault::new(
            pos,
            format!("macro expansion passes the limit of {limit} {unit}"),
        ))
    }

    /// Counts a search for a header.
    pub(super) fn charge_search(&mut self, pos: Pos) -> Result<()> {
        self.budget.includes += 1;
        if self.budget.includes > limits::INCLUDES {
            let message = format!(
                "the program has more includes than the limit of {}",
                limits::INCLUDES
            );
            return Err(Fault::new(pos, message));
        }
        Ok(())
    }

    /// Counts the bytes of a file, unless this is the first time that it is read.
    pub(super) fn charge_reading(&mut self, file: &File, pos: Pos) -> Result<()> {
        if !self.budget.read.insert(file.start.0) {
            self.budget.reread_bytes += file.spliced.len();
        }
        let limit = self.limit(limits::REREAD_BYTES);
        if self.budget.reread_bytes > limit {
            let message =
                format!("headers that are included again pass the limit of {limit} bytes");
            return Err(Fault::new(
                pos,
                message + "; does one lack an include guard?",
            ));
        }
        Ok(())
    }
}
