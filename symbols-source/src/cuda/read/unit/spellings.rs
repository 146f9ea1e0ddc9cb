//! The names that are in use in a unit, in the source and in the output.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use crate::cuda::naming::Identifiers;
use crate::text::diagnostic::nearest;

/// How many undeclared names get a suggestion. Most failures are never shown, and each search goes through all names.
const MOST_SUGGESTIONS: usize = 32;

pub struct Spellings<'a> {
    /// The identifiers that functions and variables have been given.
    pub ordinary: Identifiers,
    /// The identifiers of structs and unions, which C keeps apart from the others.
    pub tags: Identifiers,
    /// All that namespaces and Rust declare, which a local variable must not hide in OpenCL C.
    outer_names: FxHashSet<&'a str>,
    suggestions_left: Cell<usize>,
}

impl<'a> Spellings<'a> {
    pub fn new(rust_names: FxHashSet<&'a str>) -> Self {
        Self {
            ordinary: Identifiers::default(),
            tags: Identifiers::default(),
            outer_names: rust_names,
            suggestions_left: Cell::new(MOST_SUGGESTIONS),
        }
    }

    pub fn add_outer_names(&mut self, names: impl Iterator<Item = &'a str>) {
        self.outer_names.extend(names);
    }

    /// Whether a namespace or Rust declares this name.
    pub fn is_outer_name(&self, name: &str) -> bool {
        self.outer_names.contains(name)
    }

    /// A declared name of which an undeclared one may be a misspelling.
    pub fn suggestion(&self, name: &str) -> Option<&'a str> {
        if name.len() <= 4 || name.starts_with("__") {
            return None;
        }
        let left = self.suggestions_left.get().checked_sub(1)?;
        self.suggestions_left.set(left);
        let others = self
            .outer_names
            .iter()
            .copied()
            .filter(|&other| other != name);
        nearest(name, others)
    }
}
