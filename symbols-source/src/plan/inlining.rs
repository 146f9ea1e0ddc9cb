//! Finds the helpers that the driver must inline, whatever its compiler makes of their cost.

use super::stopping::group_waits;
use super::{Input, Signatures, Slots, is_aggregate};
use crate::launch::Hidden;
use crate::syntax::{Family, Table};

pub fn find(input: Input<'_>, slots: Slots<'_>, signatures: &Signatures) -> Table<Family, bool> {
    let module = input.module;
    let mut has_barrier: Table<Family, bool> = module.families.blank();
    if input.environment.device.miscompiles_called_barriers {
        let waits = group_waits(module);
        for caller in waits.into_iter().filter_map(|call| module.caller(call)) {
            has_barrier[caller] = true;
        }
    }
    let reaches_barrier = input.facts.graph.above(&has_barrier);

    // A pointer to a kernel's argument must vanish, or the argument is copied for each work-item.
    let points_to_argument =
        |hidden: &Hidden| matches!(*hidden, Hidden::Value(slot) if is_aggregate(&slots[slot].ty));
    module.families.map(|id, family| {
        let has_reason = reaches_barrier[id] || signatures.needs[id].iter().any(points_to_argument);
        has_reason && !family.is_kernel && !family.is_noinline
    })
}
