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
    /// Of each part.
    pub shapes: Vec<Shape>,
    /// Those of the parts that are frozen in some kernel, in the order of their expressions.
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
    let (mut parts, mut freezing) = (Parts::new(input), Freezing::default());
    let mut reads = symbols::choose(
        input,
        slots,
        references,
        || &decisions,
        (reaches, kernels),
        &mut parts,
    );
    if input.options.has(Options::FREEZE) && !input.options.has(Options::NO_OPTIMIZE) {
        let mut picker = launches::Picker::new(input, varies(), &decisions, &mut parts);
        for (reach, plan) in reaches.iter().zip(&mut *kernels) {
            plan.frozen.extend(picker.pick(reach.kernel));
        }
        reads.extend(picker.reads);
        freezing.assignments = picker.assignments;
    }
    let frozen = kernels.iter().flat_map(|kernel| &kernel.frozen);
    let frozen: FxHashSet<_> = frozen.map(|it| it.part).collect();
    for read in reads {
        let picks = read.candidates.into_iter().map(|it| it.pick);
        let sites = picks
            .filter(|it| frozen.contains(&it.part))
            .map(|pick| Site {
                expression: read.expression,
                pick,
            });
        freezing.sites.extend(sites);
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
