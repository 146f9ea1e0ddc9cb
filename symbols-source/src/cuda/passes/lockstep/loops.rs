//! Turns the jumps that lead backwards into loops that nest, after which every jump leads forwards.
//!
//! A loop runs from a label to the last jump back to it. Where two would overlap, which takes a `goto`, the first is made
//! longer. A jump back becomes one to the loop's end.

use rustc_hash::{FxHashMap, FxHashSet};

use super::list::{Item, Jump, LabelName};
use crate::cuda::tree::{Expr, FreshNames, Stmt, StmtKind};

/// Where things are in a list that has its loops.
pub struct Positions {
    pub labels: FxHashMap<LabelName, usize>,
    /// For each item, the innermost loop that it is in or is part of.
    pub loops: Vec<Option<LoopSpan>>,
}

/// The positions of a loop's [`Item::Head`] and [`Item::Repeat`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LoopSpan {
    pub head: usize,
    pub end: usize,
}

impl Positions {
    pub fn new(items: &[Item]) -> Self {
        let mut ends = FxHashMap::default();
        let mut open = Vec::new();
        let mut heads = Vec::new();
        for (position, item) in items.iter().enumerate() {
            if let Item::Head { .. } = item {
                open.push(position);
            }
            heads.push(open.last().copied());
            if let Item::Repeat = item
                && let Some(head) = open.pop()
            {
                ends.insert(head, position);
            }
        }
        let span = |head| LoopSpan {
            head,
            end: ends[&head],
        };
        let loops = heads.into_iter().map(|head| head.map(span)).collect();
        Self {
            labels: label_positions(items),
            loops,
        }
    }
}

/// The test of the item at this position, if it is a loop's last, and does nothing but leave the loop.
pub fn last_test(items: &[Item], position: usize) -> Option<&Expr> {
    let [Item::Jump(jump), Item::Repeat, after @ ..] = &items[position..] else {
        return None;
    };
    let mut labels_after = after.iter().map_while(|item| match item {
        Item::Label(label) => Some(label),
        _ => None,
    });
    if !labels_after.any(|label| *label == jump.target) {
        return None;
    }
    jump.test.as_ref()
}

fn label_positions(items: &[Item]) -> FxHashMap<LabelName, usize> {
    let label = |(position, item): (usize, &Item)| match item {
        Item::Label(name) => Some((name.clone(), position)),
        _ => None,
    };
    items.iter().enumerate().filter_map(label).collect()
}

struct OpenLoop {
    label: LabelName,
    /// The position of the last jump back to it.
    last: usize,
    /// The label in front of its end.
    again: LabelName,
}

impl OpenLoop {
    /// Whether the item at this position is the last jump back to the loop, and has no test.
    fn is_always_repeated_by(&self, item: &Item, position: usize) -> bool {
        let Item::Jump(Jump { test: None, target }) = item else {
            return false;
        };
        *target == self.label && position == self.last
    }
}

/// For each label that a jump leads back to, the position of the last such jump.
fn last_jumps_back(items: &[Item]) -> FxHashMap<LabelName, usize> {
    let labels = label_positions(items);
    let mut last_jumps = FxHashMap::default();
    for (position, item) in items.iter().enumerate() {
        for target in item.targets() {
            if labels[target] < position {
                last_jumps.insert(target.clone(), position);
            }
        }
    }
    last_jumps
}

pub fn find_loops(items: Vec<Item>, names: &mut FreshNames) -> Vec<Item> {
    let last_jumps = last_jumps_back(&items);
    let mut out = Vec::new();
    let mut open: Vec<OpenLoop> = Vec::new();
    let mut renamed = FxHashMap::default();
    let mut jumped_to = FxHashSet::default();
    for (position, item) in items.into_iter().enumerate() {
        if let Item::Label(label) = &item
            && let Some(&last) = last_jumps.get(label)
        {
            let again = names.name("again");
            renamed.insert(label.clone(), again.clone());
            open.push(OpenLoop {
                label: label.clone(),
                last,
                again,
            });
            out.extend([item, Item::Head { is_sweep: false }]);
            continue;
        }
        // The loop's `Repeat` takes the place of such a jump.
        let always_repeats = open
            .last()
            .is_some_and(|own| own.is_always_repeated_by(&item, position));
        if !always_repeats {
            let item = redirected(item, &renamed);
            jumped_to.extend(item.targets().iter().cloned());
            out.push(item);
        }
        let mut falls_through = !always_repeats;
        while let Some(finished) = open.pop_if(|own| own.last <= position) {
            let past = names.name("past");
            if falls_through {
                out.push(Item::jump(None, &past));
            }
            if jumped_to.contains(&finished.again) {
                out.push(Item::Label(finished.again));
            }
            out.extend([Item::Repeat, Item::Label(past)]);
            falls_through = true;
        }
    }
    out
}

fn redirected(item: Item, renamed: &FxHashMap<LabelName, LabelName>) -> Item {
    let rename = |label: &LabelName| renamed.get(label).unwrap_or(label).clone();
    match item {
        Item::Jump(jump) => Item::Jump(Jump {
            target: rename(&jump.target),
            ..jump
        }),
        Item::Plain(statement, exits) if !exits.is_empty() => Item::Plain(
            replace_gotos(&statement, &mut |label| Stmt::goto(&rename(label))),
            exits.iter().map(rename).collect(),
        ),
        item => item,
    }
}

/// A copy of the statement, with something else for each `goto`.
pub fn replace_gotos(statement: &Stmt, replace: &mut impl FnMut(&LabelName) -> Stmt) -> Stmt {
    match &statement.kind {
        StmtKind::Goto(label) => replace(label),
        _ => statement.map_children(&mut |list| {
            list.iter()
                .map(|child| replace_gotos(child, replace))
                .collect()
        }),
    }
}
