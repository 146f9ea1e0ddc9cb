//! Which kernels follow stored pointers, and what they may do through them.

use super::pointers::{Conversion, StoredPointers};
use super::{Input, Lifting};
use crate::analysis::{Indirection, declared_variable, indirection};
use crate::interface::launch::{Hidden, KernelPlan, PointerUse};
use crate::settings::options::Options;
use crate::syntax::{Family, Function, Id, Table};

pub struct Following {
    indirection: Indirection,
    /// Whether a function or any of its callees loads or stores a stored pointer.
    converts: Table<Family, bool>,
    /// Whether a function or any of its callees stores one.
    encodes: Table<Family, bool>,
    /// Whether a function runs in a kernel that may write through a stored pointer, and so to any symbol.
    pub is_aliased: Table<Family, bool>,
}

impl Following {
    /// `None` for a program with no regions.
    pub fn new(input: Input<'_>, lifting: &Lifting, pointers: &StoredPointers) -> Option<Self> {
        if !lifting.has_regions {
            return None;
        }
        let graph = &input.facts.graph;
        let indirection = indirection(input.module, graph, &input.facts.spaces);
        let converts = graph.above(&pointers.converting(input, |_| true));
        let encodes =
            graph.above(&pointers.converting(input, |it| !matches!(it, Conversion::Decode(_))));
        let writes_through = converts.map(|id, &converts| converts && indirection.writes[id]);
        Some(Self {
            indirection,
            converts,
            encodes,
            is_aliased: graph.below(&writes_through),
        })
    }

    /// What a kernel does with stored pointers, if it has any. `tables` is the slot of the lifted tables.
    pub fn of_kernel(
        &self,
        Input {
            module, options, ..
        }: Input<'_>,
        kernel: Id<Function>,
        plan: &KernelPlan,
        tables: Option<usize>,
    ) -> Option<PointerUse> {
        let family = module.functions[kernel].family;
        if !self.converts[family] {
            return None;
        }
        let mut used = PointerUse {
            may_write: self.indirection.writes[family] || options.has(Options::NO_OPTIMIZE),
            ..PointerUse::default()
        };
        if !self.encodes[family] || !self.indirection.keeps[family] {
            return Some(used);
        }
        for (position, &parameter) in module.parameters(kernel).iter().enumerate() {
            if declared_variable(module, parameter).is_some_and(|it| self.indirection.escapes[it]) {
                used.stored_parameters.push(position);
            }
        }
        let escaping = plan.uses.iter().filter(|it| it.escapes);
        used.stored_slots.extend(escaping.map(|it| it.slot));
        if let Some(slot) = tables
            && plan.hidden.contains(&Hidden::Pointer(slot))
        {
            used.stored_slots.push(slot);
        }
        Some(used)
    }
}
