//! Finds the calls that some threads get through without waiting, while others wait inside.
//!
//! Those threads go on to the caller's next barrier, and on a GPU that meets the one in the helper:
//!
//! ```text
//! void consume() { if (warp != 0) return; __syncthreads(); use(s); }
//! void produce() { if (warp == 0) return; fill(s); __syncthreads(); }
//! ```

use super::dependence::Variance;
use super::flatten::{Flat, Item, Jump};
use super::uniformity::{Analysis, Entry, RealJumps};
use super::waits::Waits;
use super::{Pass, flatten, uniformity};
use crate::cuda::tree::{ExprKind, FunctionId};

/// Their positions in the list.
pub fn skippable_calls(pass: &mut Pass<'_>, flat: &Flat, analysis: &Analysis) -> Vec<usize> {
    let mut positions = Vec::new();
    for (position, item) in flat.items.iter().enumerate() {
        if let Item::Collective(call, _) = item
            && let ExprKind::Call(callee) = call.kind
        {
            let arguments = analysis.variances_of_operands(call, position, pass.facts);
            if is_skippable(pass, callee, arguments) {
                positions.push(position);
            }
        }
    }
    positions
}

fn is_skippable(pass: &mut Pass<'_>, callee: FunctionId, arguments: Vec<Variance>) -> bool {
    let function = &pass.program.functions[callee];
    let waits = pass.waits.of_function(callee);
    if function.is_built_in || function.body.is_none() || !(waits.for_block || waits.for_warp) {
        return false;
    }
    let key = (callee, arguments);
    if let Some(&known) = pass.versions.skippable.get(&key) {
        return known;
    }
    let function = function.clone();
    let entry = Entry::new(&function, &key.1, false);
    let flat = flatten::flatten(
        function.statements(),
        &function.result,
        pass.waits,
        &mut pass.program.names,
    );
    let analysis = uniformity::analyze(&flat, &entry, RealJumps::All, pass.facts);
    let inner_calls = skippable_calls(pass, &flat, &analysis);
    let mut certain = Waits::default();
    for (position, item) in flat.items.iter().enumerate() {
        if let Item::Collective(call, _) = item
            && !analysis.verdicts[position].is_partial
            && !inner_calls.contains(&position)
        {
            certain.add(pass.waits.of(call));
        }
    }
    // A barrier that all reach also ends the waits of their warps.
    let answer = !certain.for_block
        && (waits.for_block || !certain.for_warp)
        && has_way_past_waits(pass, &flat, &analysis, &inner_calls);
    pass.versions.skippable.insert(key, answer);
    answer
}

/// Whether any jumps lead from the start to the end with no wait on the way, but for the calls at `skippable`.
fn has_way_past_waits(
    pass: &Pass<'_>,
    flat: &Flat,
    analysis: &Analysis,
    skippable: &[usize],
) -> bool {
    // A jump backwards leads nowhere new, so one walk will do.
    let mut is_reached = vec![false; flat.items.len() + 1];
    is_reached[0] = true;
    for (position, item) in flat.items.iter().enumerate() {
        if !is_reached[position] {
            continue;
        }
        for target in item.targets() {
            is_reached[analysis.positions.labels[target]] = true;
        }
        is_reached[position + 1] |= match item {
            Item::Jump(Jump { test: None, .. }) => false,
            Item::Collective(call, _) => {
                !pass.waits.of(call).for_others() || skippable.contains(&position)
            }
            _ => true,
        };
    }
    is_reached[flat.items.len()]
}
