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
mod graph;
mod images;
mod lengths;
mod prelude;
mod replace;
mod spelling;
mod structs;
mod uses;

use std::collections::BTreeSet;

use self::access::Effect;
use self::graph::CallGraph;
use self::spelling::Spelling;
use self::structs::HostStructs;
use self::uses::{Form, Use};
use crate::catalog::Slot;
use crate::diagnostic::Fault;
use crate::emit::Edits;
use crate::limits;
use crate::options::Options;
use crate::parse::{Environment, Unit};
use crate::plan::{Hidden, KernelPlan, Parameter, SlotUse};
use crate::sources::Pos;

pub struct Rewritten {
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
    slots: &'a [Slot],
    graph: CallGraph,
    edits: Edits,
    faults: Vec<Fault>,
}

pub fn rewrite(unit: &Unit, environment: &Environment<'_>, options: &Options) -> Result<Rewritten, Vec<Fault>> {
    let mut rewriter = Rewriter {
        unit,
        environment,
        slots: &environment.catalog.slots,
        graph: CallGraph::new(unit),
        edits: Edits::default(),
        faults: Vec::new(),
    };
    let mut uses = rewriter.find_uses();
    rewriter.resolve_other_lengths(&uses);
    rewriter.choose_image_access(&mut uses, options);
    rewriter.interleave(&mut uses);
    rewriter.check_extern_declarations();
    let prefix = spelling::unused_prefix(&unit.names);
    let structs = HostStructs::new(&mut rewriter, &uses, &prefix);
    let spelling = Spelling { prefix, slots: rewriter.slots, structs };

    let mut needs = vec![BTreeSet::new(); unit.functions.len()];
    for used in &uses {
        let hidden = rewriter.replace_use(used, &spelling);
        if let Some(function) = used.context.function {
            needs[function].extend(hidden);
        }
    }
    let needs = rewriter.graph.spread(needs);
    rewriter.add_parameters(&needs, &spelling);
    rewriter.add_arguments(&needs, &spelling);
    rewriter.check_blocks(&uses, &needs);
    rewriter.check_budgets(&needs);

    if !rewriter.faults.is_empty() {
        rewriter.faults.sort_by_key(|fault| fault.pos.0);
        rewriter.faults.truncate(limits::ERRORS);
        return Err(rewriter.faults);
    }
    let escapes = uses.iter().filter(|used| used.access.effect == Effect::Escape);
    Ok(Rewritten {
        prelude: prelude::prelude(&uses, &spelling, options),
        kernels: rewriter.plans(&uses, &needs),
        uses: escapes.map(|used| (unit.token(used.name.start).pos, spelling.slots[used.slot].name.clone())).collect(),
        edits: rewriter.edits,
        prefix: spelling.prefix,
    })
}

impl Rewriter<'_> {
    fn error(&mut self, token: usize, message: String) {
        self.faults.push(self.unit.fault(token, message));
    }

    fn plans(&self, uses: &[Use], needs: &[BTreeSet<Hidden>]) -> Vec<KernelPlan> {
        let unit = self.unit;
        let mut touched = vec![BTreeSet::new(); unit.functions.len()];
        for used in uses.iter().filter(|used| used.access.effect != Effect::None) {
            let may_write = used.access.effect != Effect::Read && !self.slots[used.slot].is_constant;
            if let Some(function) = used.context.function {
                touched[function].insert((used.slot, may_write));
            }
        }
        let touched = self.graph.spread(touched);
        let interleaved: BTreeSet<_> =
            uses.iter().filter(|used| used.form == Form::Interleaved).map(|used| used.slot).collect();
        let parameter = |&id: &usize| {
            let variable = &unit.variables[id];
            let name = variable.name_token.map(|at| unit.text(at).to_owned());
            Parameter { name, text: unit.spell(variable.declarator.clone()), ty: variable.ty.clone() }
        };
        let kernels = unit.functions.iter().enumerate().filter(|(_, function)| function.is_kernel);
        kernels
            .filter_map(|(id, function)| {
                let definition = function.signatures.iter().find(|signature| signature.body.is_some())?;
                let uses =
                    touched[id].iter().filter(|&&(slot, may_write)| may_write || !touched[id].contains(&(slot, true)));
                Some(KernelPlan {
                    name: unit.names.text(function.name).to_owned(),
                    parameters: definition.parameters.iter().map(parameter).collect(),
                    hidden: calls::trailing(function, &needs[id]).collect(),
                    uses: uses
                        .map(|&(slot, may_write)| SlotUse {
                            slot,
                            may_write,
                            is_interleaved: interleaved.contains(&slot),
                        })
                        .collect(),
                })
            })
            .collect()
    }
}
