//! Sums up each kernel for the runtime.

use std::collections::{BTreeMap, BTreeSet};

use super::access::Effect;
use super::uses::{Form, Use};
use super::{Rewriter, calls};
use crate::options::Options;
use crate::plan::{Hidden, KernelPlan, Parameter, Passing, Reason, SlotUse};

impl Rewriter<'_> {
    pub(super) fn plans(&self, uses: &[Use], needs: &[BTreeSet<Hidden>]) -> Vec<KernelPlan> {
        let unit = self.unit;
        let mut facts = vec![BTreeSet::new(); unit.functions.len()];
        for used in uses.iter().filter(|used| used.access.effect != Effect::None) {
            if let Some(function) = used.context.function {
                facts[function].insert((
                    used.slot,
                    used.reason,
                    used.access.effect,
                    used.is_divergent,
                    used.form == Form::Interleaved,
                ));
            }
        }
        let facts = self.graph.spread(facts);
        let parameter = |&id: &usize| {
            let variable = &unit.variables[id];
            Parameter {
                name: variable.name_token.map(|at| unit.text(at).to_owned()),
                text: unit.spell(variable.declarator.clone()),
                ty: variable.ty.clone(),
                is_constant_memory: self.points_to_constant(&variable.ty.ty),
            }
        };
        let kernels = unit.functions.iter().enumerate().filter(|(_, function)| function.is_kernel);
        kernels
            .filter_map(|(id, function)| {
                let definition = function.signatures.iter().find(|signature| signature.body.is_some())?;
                Some(KernelPlan {
                    name: unit.names.text(function.name).to_owned(),
                    parameters: definition.parameters.iter().map(parameter).collect(),
                    hidden: calls::trailing(function, &needs[id]).collect(),
                    uses: self.sum_up(&facts[id]),
                })
            })
            .collect()
    }

    fn sum_up(&self, facts: &BTreeSet<(usize, Reason, Effect, bool, bool)>) -> Vec<SlotUse> {
        let mut uses: BTreeMap<(usize, Passing), SlotUse> = BTreeMap::new();
        for &(slot, reason, effect, is_divergent, is_interleaved) in facts {
            let blank = SlotUse {
                slot,
                reason,
                is_written: false,
                escapes: false,
                is_divergent,
                may_write: false,
                is_interleaved,
            };
            let used = uses.entry((slot, reason.passing())).or_insert(blank);
            used.reason = reason;
            used.is_written |= effect == Effect::Write;
            used.escapes |= effect == Effect::Escape;
            used.is_divergent |= is_divergent;
            used.may_write |= (effect != Effect::Read && !self.slots[slot].is_constant)
                || self.input.options.has(Options::NO_OPTIMIZE);
        }
        uses.into_values().collect()
    }
}
