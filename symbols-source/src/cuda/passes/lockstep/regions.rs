//! Finds the parts of a function where threads may wait for each other at different collectives.
//!
//! On a GPU, a barrier in one arm of a branch meets the barrier in the other, and so do two shuffles with one mask. Walking
//! one arm to its end before the other starts would let its threads read too early:
//!
//! ```text
//! if (warp == 0) { __syncthreads(); use(s); } else { fill(s); __syncthreads(); }
//! ```
//!
//! An *arm* is any stretch that only some threads pass: an arm of an `if`, a loop that threads leave at different times, or
//! a call of a helper in which some skip every wait.

use std::cmp::Reverse;
use std::ops::Range;

use super::dependence::Variance;
use super::flatten::{Flat, Item, Jump};
use super::loops::{LoopSpan, Positions};
use super::steps;
use super::steps::Touch;
use super::uniformity::Analysis;
use super::waits::{AllWaits, Waits};

/// The regions that need `parking`, in order. Each holds only whole loops.
///
/// `skippable` has the positions of the calls that are arms.
pub fn find(
    flat: &Flat,
    analysis: &Analysis,
    waits: &AllWaits,
    skippable: &[usize],
) -> Vec<Range<usize>> {
    let Analysis {
        positions,
        verdicts,
        ..
    } = analysis;
    let counts = Counts::new(&flat.items, waits);
    let mut found = Vec::new();
    let mut arms: Vec<_> = skippable.iter().map(|&call| call..call + 1).collect();
    for (position, item) in flat.items.iter().enumerate() {
        let Item::Jump(jump) = item else { continue };
        if verdicts[position].variance != Variance::Varying {
            continue;
        }
        let arm = position..positions.labels[&jump.target];
        if let Some(other) = other_arm(&flat.items, positions, &arm) {
            let waits_for_other = counts.has_barrier(&arm) && counts.has_touch(&other);
            if waits_for_other || (counts.has_warp_wait(&arm) && counts.has_warp_wait(&other)) {
                found.push(arm.start..other.end);
            }
        }
        let is_return = arm.end + 1 == flat.items.len();
        let left = positions.loops[position].filter(|span| span.end < arm.end && !is_return);
        if jump.skips_arm {
            arms.push(arm);
        } else if let Some(span) = left {
            arms.push(span.head..span.end + 1);
        }
    }
    arms.sort_by_key(|arm| (arm.start, Reverse(arm.end)));
    arms.dedup();
    let mut barrier_arms = arms.clone();
    barrier_arms.retain(|arm| counts.has_barrier(arm));
    let mut warp_arms = arms;
    warp_arms.retain(|arm| counts.has_warp_wait(arm));
    // Two arms in a row can belong to one choice, unless all threads wait between them.
    let is_in_one_loop = |first: &Range<usize>, second: &Range<usize>| {
        loop_around(first, positions) == loop_around(second, positions)
    };
    for (first, second) in successive(&barrier_arms) {
        if is_in_one_loop(first, second) && !counts.has_barrier(&(first.end..second.start)) {
            found.push(first.start..second.end);
        }
    }
    for (first, second) in successive(&warp_arms) {
        let between = first.end..second.start;
        if is_in_one_loop(first, second)
            && !counts.has_barrier(&between)
            && !counts.has_warp_wait(&between)
        {
            found.push(first.start..second.end);
        }
    }
    let widened = merged(found)
        .into_iter()
        .map(|region| with_whole_loops(region, positions));
    merged(widened.collect())
}

fn loop_around(arm: &Range<usize>, positions: &Positions) -> Option<LoopSpan> {
    match positions.loops[arm.start] {
        Some(itself) if itself.head == arm.start => {
            positions.loops[itself.end + 1..].first().copied().flatten()
        }
        around => around,
    }
}

/// Pairs each arm with the outermost of those that have ended since the one before it started.
fn successive(arms: &[Range<usize>]) -> Vec<(&Range<usize>, &Range<usize>)> {
    let mut pairs = Vec::new();
    let mut open: Vec<&Range<usize>> = Vec::new();
    for arm in arms {
        let mut outermost_ended = None;
        while let Some(ended) = open.pop_if(|earlier| earlier.end <= arm.start) {
            outermost_ended = Some(ended);
        }
        pairs.extend(outermost_ended.map(|ended| (ended, arm)));
        open.push(arm);
    }
    pairs
}

/// If the threads in `arm` jump away at its end, what the others do up to where they join or the loop ends.
fn other_arm(items: &[Item], positions: &Positions, arm: &Range<usize>) -> Option<Range<usize>> {
    let last = items[arm.start + 1..arm.end]
        .iter()
        .rfind(|item| !matches!(item, Item::Label(_)))?;
    let Item::Jump(Jump {
        test: None, target, ..
    }) = last
    else {
        return None;
    };
    let loop_end = positions.loops[arm.start].map_or(usize::MAX, |own| own.end);
    let join = positions.labels[target].min(loop_end);
    (join > arm.end).then_some(arm.end..join)
}

fn merged(mut regions: Vec<Range<usize>>) -> Vec<Range<usize>> {
    regions.sort_by_key(|region| region.start);
    let mut out: Vec<Range<usize>> = Vec::new();
    for region in regions {
        match out.last_mut() {
            Some(last) if region.start < last.end => last.end = last.end.max(region.end),
            _ => out.push(region),
        }
    }
    out
}

/// Widens a region that a `goto` has made start or end in the middle of a loop.
fn with_whole_loops(region: Range<usize>, positions: &Positions) -> Range<usize> {
    let mut whole = region.clone();
    for &LoopSpan { head, end } in positions.loops[region.clone()].iter().flatten() {
        if region.contains(&head) || region.contains(&end) {
            whole = whole.start.min(head)..whole.end.max(end + 1);
        }
    }
    whole
}

/// For each position, how many items before it are of each kind.
struct Counts {
    barriers: Vec<usize>,
    warp_waits: Vec<usize>,
    touches: Vec<usize>,
}

impl Counts {
    fn new(items: &[Item], waits: &AllWaits) -> Self {
        let waits_of = |item: &Item| {
            if let Item::Collective(call, _) = item {
                waits.of(call)
            } else {
                Waits::default()
            }
        };
        let running = |test: &dyn Fn(&Item) -> bool| {
            let mut counts = vec![0];
            for item in items {
                counts.push(counts[counts.len() - 1] + usize::from(test(item)));
            }
            counts
        };
        Self {
            barriers: running(&|item| waits_of(item).for_block),
            warp_waits: running(&|item| waits_of(item).for_warp),
            touches: running(&|item| steps::touch(item) != Touch::Nothing),
        }
    }

    fn has_barrier(&self, range: &Range<usize>) -> bool {
        self.barriers[range.start] < self.barriers[range.end]
    }

    fn has_warp_wait(&self, range: &Range<usize>) -> bool {
        self.warp_waits[range.start] < self.warp_waits[range.end]
    }

    fn has_touch(&self, range: &Range<usize>) -> bool {
        self.touches[range.start] < self.touches[range.end]
    }
}
