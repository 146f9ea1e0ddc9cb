//! Makes symbols reachable: each use goes through a hidden parameter, which is passed down the call graph.
//!
//! ```text
//! int scaled(int v) {                   int scaled(int v, __global struct __sym_struct *__sym_) {
//!   return v * SCALE;                     return v * __sym_->SCALE;
//! }                                     }
//! kernel void k(global int *o) {        kernel void k(__global struct __sym_struct *__sym_, global int *o) {
//!   *o = scaled(2);                       *o = scaled(2, __sym_);
//! }                                     }
//! ```
//!
//! A helper gets only the parameters that it needs, after its own, so that the driver's messages count arguments as
//! the user does.

mod access;
mod budget;
mod calls;
mod globals;
mod graph;
mod images;
mod lengths;
mod passing;
mod plans;
mod prelude;
mod replace;
mod signatures;
mod spelling;
mod structs;
mod uniformity;
mod uses;

use std::collections::BTreeSet;

use self::access::Effect;
use self::globals::Globals;
use self::graph::CallGraph;
use self::spelling::Spelling;
use self::structs::HostStructs;
use crate::Driver;
use crate::catalog::Slot;
use crate::cuda::Markers;
use crate::diagnostic::Fault;
use crate::emit::Edits;
use crate::limits;
use crate::options::Options;
use crate::parse::{Environment, Target, Unit};
use crate::plan::KernelPlan;
use crate::sources::Pos;

/// Tables above this size in all are lifted even where they would fit, since drivers compile them so slowly.
const LARGE_TABLES_BYTES: usize = 64 << 10;

pub struct Input<'a> {
    pub options: &'a Options,
    pub markers: &'a Markers,
    pub driver: &'a dyn Driver,
}

pub struct Rewritten {
    pub globals: Globals,
    pub is_lifted_by_choice: bool,
    pub rust_slots: Vec<usize>,
    pub prelude: String,
    pub edits: Edits,
    pub kernels: Vec<KernelPlan>,
    pub prefix: String,
    /// Where each symbol's address is taken, with its name.
    pub uses: Vec<(Pos, String)>,
}

struct Rewriter<'a> {
    unit: &'a Unit,
    environment: &'a Environment<'a>,
    input: &'a Input<'a>,
    /// The catalog's, and then the program's own.
    slots: &'a [Slot],
    globals: Globals,
    graph: CallGraph,
    edits: Edits,
    faults: Vec<Fault>,
}

pub fn rewrite(unit: &Unit, environment: &Environment<'_>, input: &Input<'_>) -> Result<Rewritten, Vec<Fault>> {
    let table_bytes = if input.options.has(Options::KEEP_CONSTANTS) { 0 } else { globals::table_bytes(unit, input) };
    if input.options.has(Options::GLOBAL_CONSTANTS) || table_bytes > environment.device.most_constant_bytes {
        return attempt(unit, environment, input, true);
    }
    // Lifting refuses a few things that the driver would take.
    match (table_bytes > LARGE_TABLES_BYTES).then(|| attempt(unit, environment, input, true)) {
        Some(Ok(lifted)) => Ok(Rewritten { is_lifted_by_choice: true, ..lifted }),
        _ => attempt(unit, environment, input, false),
    }
}

fn attempt(
    unit: &Unit,
    environment: &Environment<'_>,
    input: &Input<'_>,
    lifts: bool,
) -> Result<Rewritten, Vec<Fault>> {
    let (options, rust) = (input.options, &environment.catalog.slots);
    let mut rewriter = Rewriter {
        unit,
        environment,
        input,
        slots: rust,
        globals: Globals::default(),
        graph: CallGraph::new(unit),
        edits: Edits::default(),
        faults: Vec::new(),
    };
    rewriter.take_over_variables(lifts);
    let slots: Vec<_> = rust.iter().chain(rewriter.globals.slots.iter().map(|own| &own.slot)).cloned().collect();
    let mut rewriter = Rewriter { slots: &slots, ..rewriter };

    let mut uses = rewriter.find_uses();
    rewriter.resolve_other_lengths(&uses);
    rewriter.choose_image_access(&mut uses, options);
    rewriter.interleave(&mut uses);
    rewriter.find_divergence(&mut uses);
    rewriter.choose_passing(&mut uses);

    let prefix = spelling::unused_prefix(&unit.names);
    let structs = HostStructs::new(&mut rewriter, &uses, &prefix);
    let spelling = Spelling { prefix, slots: &slots, rust_slots: rust.len(), structs };
    rewriter.rewrite_declarations(&spelling);
    let follows_pointers = rewriter.follow_stored_pointers(&spelling);

    for used in &uses {
        rewriter.replace_use(used, &spelling);
    }
    let signatures = rewriter.signatures(&uses);
    let needs = &signatures.needs;
    rewriter.add_parameters(&signatures, &spelling);
    rewriter.add_arguments(needs, &spelling);
    rewriter.check_blocks(&uses, needs);
    rewriter.check_budgets(needs);

    if !rewriter.faults.is_empty() {
        rewriter.faults.sort_by_key(|fault| fault.pos.0);
        rewriter.faults.truncate(limits::ERRORS);
        return Err(rewriter.faults);
    }
    let escapes = uses.iter().filter(|used| used.access.effect == Effect::Escape);
    let externs = unit.variables.iter().filter_map(|variable| match variable.redeclares {
        Some(Target::Symbol(index)) => Some(environment.catalog.symbols[index].slots.start),
        _ => None,
    });
    let rust_slots: BTreeSet<_> =
        uses.iter().map(|used| used.slot).filter(|&slot| slot < rust.len()).chain(externs).collect();
    Ok(Rewritten {
        prelude: prelude::prelude(&uses, &spelling, options, follows_pointers),
        kernels: rewriter.plans(&uses, needs),
        uses: escapes.map(|used| (unit.token(used.name.start).pos, unit.spell(used.name.clone()))).collect(),
        edits: rewriter.edits,
        globals: rewriter.globals,
        is_lifted_by_choice: false,
        rust_slots: rust_slots.into_iter().collect(),
        prefix: spelling.prefix,
    })
}

impl Rewriter<'_> {
    fn error(&mut self, token: usize, message: String) {
        self.faults.push(self.unit.fault(token, message));
    }
}
