//! Finds the helpers that the driver must inline, whatever its compiler makes of their cost.

use super::stopping::reaches_barrier;
use super::{Input, Signatures, Slots, is_aggregate};
use crate::launch::Hidden;
use crate::syntax::{Family, Table};

pub fn find(input: Input<'_>, slots: Slots<'_>, signatures: &Signatures) -> Table<Family, bool> {
    let module = input.module;
    let reaches_barrier = match input.environment.device.miscompiles_called_barriers {
        true => reaches_barrier(module, &input.facts.graph),
        false => module.families.blank(),
    };

    // A pointer to a kernel's argument must vanish, or the argument is copied for each work-item.
    let points_to_argument =
        |hidden: &Hidden| matches!(*hidden, Hidden::Value(slot) if is_aggregate(&slots[slot].ty));
    module.families.map(|id, family| {
        let has_reason = reaches_barrier[id] || signatures.needs[id].iter().any(points_to_argument);
        has_reason && !family.is_kernel && !family.is_noinline
    })
}
