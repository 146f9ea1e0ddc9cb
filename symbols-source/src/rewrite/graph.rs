//! Which function calls which.

use std::collections::BTreeSet;

use crate::parse::{Target, Unit};

pub struct CallGraph {
    /// By function.
    pub callers: Vec<BTreeSet<usize>>,
}

impl CallGraph {
    pub fn new(unit: &Unit) -> Self {
        let mut callers = vec![BTreeSet::new(); unit.functions.len()];
        for reference in &unit.references {
            if let (Target::Function(callee), Some(caller)) = (reference.target, reference.context.function) {
                callers[callee].insert(caller);
            }
        }
        Self { callers }
    }

    /// Adds what each function has to all that call it, directly or not.
    pub fn spread<T: Copy + Ord>(&self, mut sets: Vec<BTreeSet<T>>) -> Vec<BTreeSet<T>> {
        let mut pending: Vec<_> =
            sets.iter().enumerate().flat_map(|(function, set)| set.iter().map(move |&item| (function, item))).collect();
        while let Some((function, item)) = pending.pop() {
            for &caller in &self.callers[function] {
                if sets[caller].insert(item) {
                    pending.push((caller, item));
                }
            }
        }
        sets
    }
}
