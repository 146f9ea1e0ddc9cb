//! Finds the parts of a kernel where threads may wait for each other at different collectives.
//!
//! On a GPU, a thread's next barrier meets the next barrier of every other thread, wherever in the text that is. A thread
//! that ends has arrived too. Walking one arm to its end before the other starts would let its threads read too early:
//!
//! ```text
//! if (warp == 0) { __syncthreads(); use(s); } else { fill(s); __syncthreads(); }
//! ```
//!
//! The same holds for the lanes of a warp and their warp functions.
//!
//! A *bypass* is a jump by which some threads pass a wait that others come to. Those threads are then ahead. If they can go
//! on to another wait, or to a write that the waiting threads may expect, everything from the bypass to the farthest such
//! place is a region. An early return needs none, since nothing follows it.
//!
//! ```text
//! if (t < 32) { __syncthreads(); use(s); }      The `if` is a bypass, and the region starts here.
//! s[t] = 1;                                     It ends after this write, which the first warp waits for.
//! ```
//!
//! A helper has no regions of its own. Its call is a region if it would have one, and a bypass if threads can be ahead when
//! it returns.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::dependence::{Among, Facts, Variance};
use super::flatten;
use super::list::{Flat, Item};
use super::loops::{LoopSpan, Positions};
use super::paths::Paths;
use super::steps::{self, Touch};
use super::uniformity::{self, Analysis, Entry, RealJumps};
use super::waits::{Waits, WaitsByFunction};
use crate::cuda::tree::{ExprKind, FunctionId, Program};

/// Finds the regions for one kind of wait: that of the block, or that of a warp.
pub struct RegionFinder<'a> {
    among: Among,
    facts: Facts,
    waits: &'a WaitsByFunction,
    /// The findings so far, by the helper and the variances of its arguments.
    helpers: FxHashMap<(FunctionId, Vec<Variance>), Findings>,
}

#[derive(Clone, Default)]
struct Findings {
    regions: Vec<Range<usize>>,
    /// Whether some threads can still be ahead of the others when the function returns.
    returns_ahead: bool,
}

impl<'a> RegionFinder<'a> {
    /// In `order`, each function comes after those that it calls.
    pub fn new(
        program: &Program,
        order: &[FunctionId],
        waits: &'a WaitsByFunction,
        among: Among,
    ) -> Self {
        Self {
            among,
            facts: Facts::without_races(program, order, among),
            waits,
            helpers: FxHashMap::default(),
        }
    }

    /// The regions of a kernel or an exported function. They may overlap.
    pub fn regions(
        &mut self,
        program: &mut Program,
        flat: &Flat,
        entry: &Entry,
    ) -> Vec<Range<usize>> {
        self.search(program, flat, entry).regions
    }

    fn search(&mut self, program: &mut Program, flat: &Flat, entry: &Entry) -> Findings {
        let items = &flat.items[..];
        let mut findings = Findings::default();
        if !items.iter().any(|item| self.is_own_wait(item)) {
            return findings;
        }
        let analysis = uniformity::analyze(flat, entry, RealJumps::All, &self.facts);
        let mut bypasses = jumps_of_some_threads(items, &analysis);
        let own_waits = Tally::new(items, |item| self.is_own_wait(item));
        bypasses.retain(|bypass| own_waits.is_any_in(bypass));
        for (position, item) in items.iter().enumerate() {
            if let Item::Collective(call, _) = item
                && let ExprKind::Call(callee) = call.kind
                && self.is_own_wait(item)
            {
                let arguments = analysis.variances_of_operands(call, position, &self.facts);
                let helper = self.search_helper(program, callee, arguments);
                if !helper.regions.is_empty() {
                    findings.regions.push(position..position + 1);
                }
                if helper.returns_ahead {
                    bypasses.push(position..position + 1);
                }
            }
        }
        if !bypasses.is_empty() {
            self.follow_bypasses(items, &analysis.positions, bypasses, &mut findings);
        }
        findings
    }

    /// Adds to `findings` how far the threads that take each bypass can get ahead.
    fn follow_bypasses(
        &self,
        items: &[Item],
        positions: &Positions,
        bypasses: Vec<Range<usize>>,
        findings: &mut Findings,
    ) {
        let paths = Paths::new(items, positions, |item| self.holds_all(item));
        let next_waits = paths.farthest(|position| self.is_own_wait(&items[position]));
        let writes = paths.farthest(|position| steps::touch(&items[position]) == Touch::Writes);
        let ends = paths.farthest(|position| position == items.len() - 1);
        let orderings = Tally::new(items, |item| self.waits_of(item).orders_memory);
        for bypass in bypasses {
            let mut farthest = next_waits[bypass.end];
            if orderings.is_any_in(&bypass) {
                farthest = farthest.max(writes[bypass.end]);
            }
            if let Some(farthest) = farthest {
                let end = bypass.end.max(farthest + 1);
                findings.regions.push(bypass.start..end);
            }
            findings.returns_ahead |= ends[bypass.end].is_some();
        }
    }

    fn search_helper(
        &mut self,
        program: &mut Program,
        helper: FunctionId,
        arguments: Vec<Variance>,
    ) -> Findings {
        if let Some(definition) = program.functions[helper].definition {
            // An exported function sees to its own regions.
            let findings = self.search_helper(program, definition, arguments);
            return Findings {
                regions: Vec::new(),
                ..findings
            };
        }
        if program.functions[helper].is_built_in {
            return Findings::default();
        }
        let key = (helper, arguments);
        if let Some(known) = self.helpers.get(&key) {
            return known.clone();
        }
        let function = program.functions[helper].clone();
        let entry = Entry::new(&function, &key.1, false);
        let body = function.statements();
        let flat = flatten::flatten(body, &function.result, self.waits, &mut program.names);
        let findings = self.search(program, &flat, &entry);
        self.helpers.insert(key, findings.clone());
        findings
    }

    fn waits_of(&self, item: &Item) -> Waits {
        match item {
            Item::Collective(call, _) => self.waits.of(call),
            _ => Waits::default(),
        }
    }

    /// Whether the item has a wait of the kind that this finder is for.
    fn is_own_wait(&self, item: &Item) -> bool {
        match self.among {
            Among::Block => self.waits_of(item).for_block,
            Among::Warp { .. } => self.waits_of(item).for_warp,
        }
    }

    /// Whether no thread gets past the item while others wait behind. A block's barrier holds threads so while lanes of
    /// their warp wait.
    fn holds_all(&self, item: &Item) -> bool {
        let Item::Collective(call, _) = item else {
            return false;
        };
        self.among != Among::Block
            && matches!(call.kind, ExprKind::Primitive(_))
            && self.waits.of(call).for_block
    }
}

/// The range that each varying jump leads past. A jump out of a loop passes all of that loop, in its further rounds.
fn jumps_of_some_threads(items: &[Item], analysis: &Analysis) -> Vec<Range<usize>> {
    let positions = &analysis.positions;
    let mut passed = Vec::new();
    for (position, item) in items.iter().enumerate() {
        if analysis.verdicts[position].variance != Variance::Varying {
            continue;
        }
        for target in item.targets() {
            let end = positions.labels[target];
            let mut start = position;
            let mut around = positions.loops[position];
            while let Some(left) = around.filter(|span| span.end < end) {
                start = left.head;
                // A loop's label stands in front of its head.
                around = positions.loops[left.head - 1];
            }
            passed.push(start..end);
        }
    }
    passed
}

/// Makes regions fit for `parking`: in order, apart from each other, and with only whole loops.
pub fn tidied(regions: Vec<Range<usize>>, positions: &Positions) -> Vec<Range<usize>> {
    let widened = merged(regions)
        .into_iter()
        .map(|region| with_whole_loops(region, positions));
    merged(widened.collect())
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

/// Widens a region that starts or ends in the middle of a loop.
fn with_whole_loops(region: Range<usize>, positions: &Positions) -> Range<usize> {
    let mut whole = region.clone();
    for &LoopSpan { head, end } in positions.loops[region.clone()].iter().flatten() {
        if region.contains(&head) || region.contains(&end) {
            whole = whole.start.min(head)..whole.end.max(end + 1);
        }
    }
    whole
}

/// Prefix sums: for each position, how many of the items before it are of some kind.
struct Tally(Vec<usize>);

impl Tally {
    fn new(items: &[Item], is_of_kind: impl Fn(&Item) -> bool) -> Self {
        let mut counts = vec![0];
        for (position, item) in items.iter().enumerate() {
            counts.push(counts[position] + usize::from(is_of_kind(item)));
        }
        Self(counts)
    }

    fn is_any_in(&self, range: &Range<usize>) -> bool {
        self.0[range.start] < self.0[range.end]
    }
}
