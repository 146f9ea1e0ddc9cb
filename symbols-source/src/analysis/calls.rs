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
            if let Some(caller) = module
                .caller(id)
                .filter(|&caller| edges.insert((caller, callee)))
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

    /// The longest chain of calls that leads to each. `None` in or under a cycle, which overloads can look like.
    pub fn depths(&self) -> Table<Family, Option<usize>> {
        let (mut waiting, mut depths) = (
            self.callers.map(|_, callers| callers.len()),
            self.callers.map(|_, _| 0),
        );
        let mut ready: Vec<_> = waiting
            .iter()
            .filter(|&(_, &callers)| callers == 0)
            .map(|(id, _)| id)
            .collect();
        while let Some(family) = ready.pop() {
            for &callee in &self.callees[family] {
                depths[callee] = depths[callee].max(depths[family] + 1);
                waiting[callee] -= 1;
                ready.extend((waiting[callee] == 0).then_some(callee));
            }
        }
        depths.map(|id, &depth| (waiting[id] == 0).then_some(depth))
    }

    /// `root` and all that it calls, directly or not.
    pub fn reach(&self, root: Id<Family>) -> Vec<Id<Family>> {
        let (mut found, mut seen, mut next) = (vec![root], FxHashSet::from_iter([root]), 0);
        while let Some(&family) = found.get(next) {
            found.extend(
                self.callees[family]
                    .iter()
                    .filter(|&&callee| seen.insert(callee)),
            );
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
    spread(
        edges,
        marked.map(|_, &mark| mark.then_some(()).into_iter().collect()),
    )
    .map(|_, set| !set.is_empty())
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
        pending.extend(
            edges[family]
                .iter()
                .filter(|&&next| sets[next].insert(item))
                .map(|&next| (next, item)),
        );
    }
    sets
}
