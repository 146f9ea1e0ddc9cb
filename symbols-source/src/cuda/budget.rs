//! Bounds the depth and the work of reading a unit, since templates and constants can ask for any amount of both.

use std::cell::Cell;

use super::failure::{Cause, Failure, Result};
use super::skim::tokens::At;
use crate::limits;

pub struct Budget {
    depth: Cell<usize>,
    tokens_left: Cell<usize>,
}

/// One level of nesting, which lasts until this is dropped.
pub struct Level<'a>(&'a Budget);

impl Budget {
    pub fn new(unit_tokens: usize) -> Self {
        let tokens = limits::TEMPLATE_TOKENS + limits::EXPANSION_PER_SOURCE_BYTE * unit_tokens;
        Self {
            depth: Cell::new(0),
            tokens_left: Cell::new(tokens),
        }
    }

    /// Counts work that is like reading this many tokens.
    pub fn spend(&self, tokens: usize) {
        self.tokens_left
            .set(self.tokens_left.get().saturating_sub(tokens));
    }

    /// Enters a construct that can nest, such as a bracket or a template. Fails if either limit has been reached.
    pub fn descend(&self, at: At) -> Result<Level<'_>> {
        if self.depth.get() >= limits::CUDA_NESTING {
            let message = format!(
                "templates, calls or brackets are nested deeper than the limit of {}",
                limits::CUDA_NESTING
            );
            return Err(Failure::new(at, Cause::Exhausted, message));
        }
        if self.tokens_left.get() == 0 {
            let message = "templates and constants take more work than the limit allows";
            return Err(Failure::new(at, Cause::Exhausted, message));
        }
        self.depth.set(self.depth.get() + 1);
        Ok(Level(self))
    }
}

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.depth.set(self.0.depth.get() - 1);
    }
}

/// Checks the length of a chain such as `a + b + c` or `else if`. A loop reads the chain, but its tree is that deep.
pub fn check_chain(length: usize, at: At) -> Result<()> {
    if length <= limits::CUDA_CHAIN {
        return Ok(());
    }
    let message = format!(
        "this chain of operators or of `else if` is longer than the limit of {}",
        limits::CUDA_CHAIN
    );
    Err(Failure::new(at, Cause::Exhausted, message))
}
