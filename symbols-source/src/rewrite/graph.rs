//! Which function calls which.

use std::collections::BTreeSet;

use crate::parse::{Target, Unit};

pub struct CallGraph {
    /// By function.
    callers: Vec<BTreeSet<usize>>,
    callees: Vec<BTreeSet<usize>>,
}

impl CallGraph {
    pub fn new(unit: &Unit) -> Self {
        let mut callers = vec![BTreeSet::new(); unit.functions.len()];
        let mut callees = callers.clone();
        for reference in &unit.references {
            if let (Target::Function(callee), Some(caller)) = (reference.target, reference.context.function) {
                callers[callee].insert(caller);
                callees[caller].insert(callee);
            }
        }
        Self { callers, callees }
    }

    pub fn is_called(&self, function: usize) -> bool {
        !self.callers[function].is_empty()
    }

    /// By function. Overloads that call each other look like a cycle.
    pub fn in_or_under_cycles(&self) -> Vec<bool> {
        let mut waiting: Vec<_> = self.callers.iter().map(BTreeSet::len).collect();
        let mut ready: Vec<_> = (0..waiting.len()).filter(|&function| waiting[function] == 0).collect();
        while let Some(function) = ready.pop() {
            for &callee in &self.callees[function] {
                waiting[callee] -= 1;
                ready.extend((waiting[callee] == 0).then_some(callee));
            }
        }
        waiting.into_iter().map(|callers| callers > 0).collect()
    }

    /// Adds what each function has to all that call it, directly or not.
    pub fn spread<T: Copy + Ord>(&self, sets: Vec<BTreeSet<T>>) -> Vec<BTreeSet<T>> {
        spread(&self.callers, sets)
    }

    /// Adds what each function has to all that it calls, directly or not.
    pub fn spread_down<T: Copy + Ord>(&self, sets: Vec<BTreeSet<T>>) -> Vec<BTreeSet<T>> {
        spread(&self.callees, sets)
    }
}

fn spread<T: Copy + Ord>(edges: &[BTreeSet<usize>], mut sets: Vec<BTreeSet<T>>) -> Vec<BTreeSet<T>> {
    let mut pending: Vec<_> =
        sets.iter().enumerate().flat_map(|(function, set)| set.iter().map(move |&item| (function, item))).collect();
    while let Some((function, item)) = pending.pop() {
        for &next in &edges[function] {
            if sets[next].insert(item) {
                pending.push((next, item));
            }
        }
    }
    sets
}
