//! Finds out where in a list a thread can get to from each item.

use super::list::{Item, Jump};
use super::loops::Positions;

pub struct Paths {
    /// For each item, the positions from which a thread can come straight to it.
    predecessors: Vec<Vec<usize>>,
    /// The positions of the ends of loops.
    loop_ends: Vec<usize>,
}

impl Paths {
    /// No path leads on from an item for which `is_dead_end` holds.
    pub fn new(items: &[Item], positions: &Positions, is_dead_end: impl Fn(&Item) -> bool) -> Self {
        let mut predecessors = vec![Vec::new(); items.len()];
        let mut loop_ends = Vec::new();
        for (position, item) in items.iter().enumerate() {
            if is_dead_end(item) {
                continue;
            }
            for target in item.targets() {
                predecessors[positions.labels[target]].push(position);
            }
            let next = match item {
                Item::Jump(Jump { test: None, .. }) => None,
                Item::Repeat => {
                    loop_ends.push(position);
                    positions.loops[position].map(|span| span.head)
                }
                _ => Some(position + 1).filter(|&next| next < items.len()),
            };
            if let Some(next) = next {
                predecessors[next].push(position);
            }
        }
        Self {
            predecessors,
            loop_ends,
        }
    }

    /// For each position, the farthest position that a thread can pass on its way from there to a goal, if it can get to one.
    pub fn farthest(&self, is_goal: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut goals: Vec<_> = (0..self.predecessors.len())
            .filter(|&position| is_goal(position))
            .collect();
        // The way to a goal in a loop's next round leads through the loop's end.
        let reached = self.last_goals(&goals);
        goals.extend(self.loop_ends.iter().filter(|&&end| reached[end].is_some()));
        goals.sort_unstable();
        self.last_goals(&goals)
    }

    /// For each position, the last of the sorted `goals` that a thread can get to. Each position is visited once.
    fn last_goals(&self, goals: &[usize]) -> Vec<Option<usize>> {
        let mut last = vec![None; self.predecessors.len()];
        for &goal in goals.iter().rev() {
            let mut pending = vec![goal];
            while let Some(position) = pending.pop() {
                if last[position].is_none() {
                    last[position] = Some(goal);
                    pending.extend(&self.predecessors[position]);
                }
            }
        }
        last
    }
}
