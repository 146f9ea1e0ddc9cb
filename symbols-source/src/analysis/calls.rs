//! Which function calls which. The overloads of one name count as one, since the driver chooses among them.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::syntax::{ExprId, ExprKind, Family, Id, Module, Table};

pub struct CallGraph {
    callers: Table<Family, Vec<Id<Family>>>,
    callees: Table<Family, Vec<Id<Family>>>,
    /// Every expression that names a function of the source.
    pub mentions: Vec<(ExprId, Id<Family>)>,
}

impl CallGraph {
    pub fn new(module: &Module) -> Self {
        let mut graph = Self {
            callers: module.families.blank(),
            callees: module.families.blank(),
            mentions: Vec::new(),
        };
        let mut edges = FxHashSet::default();
        for (id, expression) in module.expressions.iter() {
            let ExprKind::Function(callee) = expression.kind else {
                continue;
            };
            graph.mentions.push((id, callee));
            if let Some(caller) = module.caller(id)
                && edges.insert((caller, callee))
            {
                graph.callers[callee].push(caller);
                graph.callees[caller].push(callee);
            }
        }
        graph
    }

    pub fn is_called(&self, family: Id<Family>) -> bool {
        !self.callers[family].is_empty()
    }

    /// The length of the longest chain of calls that leads to each function.
    ///
    /// A function in or under a cycle has none. Overloads that call each other can look like a cycle.
    pub fn depths(&self) -> Table<Family, Option<usize>> {
        let mut depths: Table<Family, usize> = self.callers.blank();
        // This is a topological sort, in which each function waits for all its callers.
        let mut waiting = self.callers.map(|_, callers| callers.len());
        let mut ready: Vec<_> = waiting
            .iter()
            .filter(|&(_, &callers)| callers == 0)
            .map(|(id, _)| id)
            .collect();
        while let Some(family) = ready.pop() {
            for &callee in &self.callees[family] {
                depths[callee] = depths[callee].max(depths[family] + 1);
                waiting[callee] -= 1;
                if waiting[callee] == 0 {
                    ready.push(callee);
                }
            }
        }
        depths.map(|id, &depth| (waiting[id] == 0).then_some(depth))
    }

    /// `root` and all that it calls, directly or not.
    pub fn reach(&self, root: Id<Family>) -> Vec<Id<Family>> {
        let mut found = vec![root];
        let mut seen = FxHashSet::from_iter([root]);
        let mut next = 0;
        while let Some(&family) = found.get(next) {
            for &callee in &self.callees[family] {
                if seen.insert(callee) {
                    found.push(callee);
                }
            }
            next += 1;
        }
        found
    }

    /// Adds what each function has to all that call it, directly or not.
    pub fn spread_up<T: Copy + Ord>(
        &self,
        sets: Table<Family, BTreeSet<T>>,
    ) -> Table<Family, BTreeSet<T>> {
        spread(&self.callers, sets)
    }

    /// Adds what each function has to all that it calls, directly or not.
    pub fn spread_down<T: Copy + Ord>(
        &self,
        sets: Table<Family, BTreeSet<T>>,
    ) -> Table<Family, BTreeSet<T>> {
        spread(&self.callees, sets)
    }

    /// Which functions are marked, or call one that is.
    pub fn above(&self, marked: &Table<Family, bool>) -> Table<Family, bool> {
        spread_marks(&self.callers, marked)
    }

    /// Which functions are marked, or are called under one that is.
    pub fn below(&self, marked: &Table<Family, bool>) -> Table<Family, bool> {
        spread_marks(&self.callees, marked)
    }
}

fn spread_marks(
    edges: &Table<Family, Vec<Id<Family>>>,
    marked: &Table<Family, bool>,
) -> Table<Family, bool> {
    let mut reached = marked.map(|_, &is_marked| is_marked);
    let roots = marked.iter().filter(|&(_, &is_marked)| is_marked);
    let mut pending: Vec<_> = roots.map(|(family, _)| family).collect();
    while let Some(family) = pending.pop() {
        for &next in &edges[family] {
            if !reached[next] {
                reached[next] = true;
                pending.push(next);
            }
        }
    }
    reached
}

fn spread<T: Copy + Ord>(
    edges: &Table<Family, Vec<Id<Family>>>,
    mut sets: Table<Family, BTreeSet<T>>,
) -> Table<Family, BTreeSet<T>> {
    let mut pending: Vec<_> = sets
        .iter()
        .flat_map(|(family, set)| set.iter().map(move |&item| (family, item)))
        .collect();
    while let Some((family, item)) = pending.pop() {
        for &next in &edges[family] {
            if sets[next].insert(item) {
                pending.push((next, item));
            }
        }
    }
    sets
}
