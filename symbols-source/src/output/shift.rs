//! The variant of a text in which each kernel takes an offset for each `global` pointer, so that it can be given a part of
//! a buffer.
//!
//! Most programs are never given a part, and should not pay for the further arguments. So `lower/offsets.rs` only notes what
//! would differ, and the variant is made and built when a launch first needs it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::output::substitute::{self, Substitution};

/// How the shifted variant of a text differs from it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shift {
    pub(crate) substitutions: Vec<Substitution>,
    /// For each kernel, by its name in the text, the positions of the arguments that get an offset.
    pub(crate) kernels: BTreeMap<String, Vec<usize>>,
}

/// A text whose kernels take offsets.
pub struct Shifted {
    /// The text for the driver. It has the same lines as the plain one.
    pub text: String,
    /// For each kernel, the arguments that have an offset. The offsets are `ulong`s that count bytes, and come last.
    pub kernels: HashMap<String, Vec<usize>>,
}

impl Shift {
    /// Makes the variant. `text` must be the one that this came with.
    pub fn apply(&self, text: &str) -> Shifted {
        Shifted {
            text: substitute::apply(&self.substitutions, text),
            kernels: self.kernels.clone().into_iter().collect(),
        }
    }

    /// The shift of the text that results from `applied`.
    pub(crate) fn after(&self, applied: &[Substitution]) -> Self {
        Self {
            substitutions: substitute::rebase(&self.substitutions, applied),
            kernels: self.kernels.clone(),
        }
    }
}
