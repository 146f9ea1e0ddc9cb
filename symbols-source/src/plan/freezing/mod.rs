//! Chooses what each kernel can have compiled in: parts of symbols, of its arguments, and of its group's size.

mod launches;
mod parts;
mod symbols;

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::parts::Pick;
use self::parts::{Candidate, Parts};
use super::passing::Reach;
use super::{Input, Reference, Slots};
use crate::analysis::decisions;
use crate::interface::freezable::{Freezable, PartOf, Shape};
use crate::interface::launch::KernelPlan;
use crate::settings::options::Options;
use crate::syntax::{Expr, ExprId, Function, Id, Table, Variable};

/// A place where a part is read.
pub struct Site {
    pub expression: ExprId,
    pub pick: Pick,
}

#[derive(Default)]
pub struct Freezing {
    /// The shape of each part.
    pub shapes: Vec<Shape>,
    /// The sites of the parts that are frozen in some kernel, in the order of their expressions.
    pub sites: Vec<Site>,
    /// The parts of its parameters that each kernel assigns to as it starts.
    pub assignments: FxHashMap<Id<Function>, Vec<(Id<Variable>, Pick)>>,
}

/// Fills in what each kernel's plan says of freezing. `varies` says which expressions differ between work-items.
pub fn choose<'v>(
    input: Input<'_>,
    slots: Slots<'_>,
    references: &[Reference<'_>],
    varies: impl Fn() -> &'v Table<Expr, bool>,
    reaches: &[Reach],
    kernels: &mut [KernelPlan],
) -> Freezing {
    let decisions = LazyCell::new(|| decisions(input.module, varies()));
    let mut parts = Parts::new(input);
    let mut freezing = Freezing::default();
    let symbol_reads = symbols::reads(input, slots, references, || &decisions, &mut parts);
    for (reach, plan) in reaches.iter().zip(&mut *kernels) {
        symbols::choose(input, &parts, &symbol_reads, reach, plan);
    }
    let symbol_reads = symbol_reads.into_iter().flatten();
    let mut reads: Vec<_> = symbol_reads.filter_map(|it| it.read.ok()).collect();
    if input.options.has(Options::FREEZE) && !input.options.has(Options::NO_OPTIMIZE) {
        let mut picker = launches::Picker::new(input, varies(), &decisions, &mut parts);
        for (reach, plan) in reaches.iter().zip(&mut *kernels) {
            plan.frozen.extend(picker.pick(reach));
        }
        reads.extend(picker.reads);
        freezing.assignments = picker.assignments;
    }
    let frozen = kernels.iter().flat_map(|kernel| &kernel.frozen);
    let frozen: FxHashSet<_> = frozen.map(|it| it.part).collect();
    for read in reads {
        for Candidate { pick, .. } in read.candidates {
            if frozen.contains(&pick.part) {
                freezing.sites.push(Site {
                    expression: read.expression,
                    pick,
                });
            }
        }
    }
    freezing.sites.sort_by_key(|site| site.expression);
    freezing.shapes = parts.list.iter().map(|part| part.shape).collect();
    freezing
}

/// The parts that the candidates are of, in order, each with the weightiest decision that it makes.
fn freezables<'c>(
    parts: &Parts<'_>,
    of: PartOf,
    candidates: impl Iterator<Item = &'c Candidate>,
) -> Vec<Freezable> {
    let mut chosen = BTreeMap::new();
    for candidate in candidates {
        let part = candidate.pick.part;
        let entry = chosen.entry(part).or_insert_with(|| Freezable {
            part,
            of,
            bytes: parts.list[part].bytes.clone(),
            name: candidate.name.clone(),
            decision: None,
            covers_slot: false,
        });
        entry.decision = entry.decision.max(candidate.decision);
    }
    chosen.into_values().collect()
}
