//! What `__launch_bounds__` and `__maxnreg__` say of a kernel. Any of its declarations can have them.

use super::functions::Function;
use super::scopes::{Declared, ItemId};
use super::{Unit, signatures, templates};
use crate::cuda::failure::Result;
use crate::cuda::read::parse::{self, expressions};
use crate::interface::launch::{CUDA_BLOCK_THREADS, LaunchBounds};
use crate::syntax::Id;

/// No multiprocessor holds more, and nvcc ignores a request that cannot be met.
const MOST_BLOCKS: usize = 32;

pub fn of(unit: &mut Unit<'_>, kernel: Id<Function>) -> LaunchBounds {
    let first = unit.functions[kernel].item;
    let mut bounds = LaunchBounds::default();
    let all = signatures::redeclarations(unit, first).unwrap_or_default();
    // What is wrong with a declaration is reported where it is read for the kernel's body.
    for &id in all.iter() {
        let own = declared(unit, kernel, id).unwrap_or_default();
        bounds.most_threads = own.most_threads.or(bounds.most_threads);
        bounds.least_blocks = own.least_blocks.or(bounds.least_blocks);
        bounds.most_registers = own.most_registers.or(bounds.most_registers);
    }
    bounds
}

fn declared(unit: &mut Unit<'_>, kernel: Id<Function>, id: ItemId) -> Result<LaunchBounds> {
    let own = &unit.functions[kernel];
    let mut scope = own.scope;
    let mut attributes = own.attributes.clone();
    if id != own.item {
        let arguments = templates::all_given(&own.arguments);
        let Declared {
            item, scope: outer, ..
        } = unit.scopes[id];
        scope = match item.template_head {
            Some(head) => {
                templates::argument_scope(unit, outer, head, &arguments, item.name_at)?.scope
            }
            None => outer,
        };
        let signature = signatures::signature(unit, &item, scope)?;
        attributes = signatures::result(unit, &item, scope, &signature)?.1;
    }
    // An operand may come from a header that is skipped. The largest bound then refuses no launch that CUDA would run.
    let blocks = attributes.bound_at.and_then(|at| {
        let second = parse::outside(unit, scope, at, |parser| {
            expressions::count(parser)?;
            parser.cursor.expect(",")?;
            expressions::count(parser)
        });
        second.ok()
    });
    let mut count = |at| parse::outside(unit, scope, at, expressions::count).ok();
    let threads = attributes.bound_at.map(&mut count);
    Ok(LaunchBounds {
        ranked_axes: None,
        most_threads: threads
            .map(|bound| bound.unwrap_or(CUDA_BLOCK_THREADS))
            .filter(|bound| (1..=CUDA_BLOCK_THREADS).contains(bound)),
        least_blocks: blocks.filter(|blocks| (1..=MOST_BLOCKS).contains(blocks)),
        most_registers: attributes.registers_at.and_then(count),
    })
}
