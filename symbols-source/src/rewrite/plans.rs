//! Sums up each kernel for the runtime.

use std::collections::BTreeSet;

use super::access::Effect;
use super::uses::{Form, Use};
use super::{Rewriter, calls};
use crate::plan::{Hidden, KernelPlan, Parameter, SlotUse};

impl Rewriter<'_> {
    pub(super) fn plans(&self, uses: &[Use], needs: &[BTreeSet<Hidden>]) -> Vec<KernelPlan> {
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
            Parameter {
                name,
                text: unit.spell(variable.declarator.clone()),
                ty: variable.ty.clone(),
                is_constant_memory: self.points_to_constant(&variable.ty.ty),
            }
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
