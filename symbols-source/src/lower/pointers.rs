//! The code that takes a pointer to and from its stored form.

use std::fmt::Write;

use super::Lowering;
use crate::plan::{POINTER_BIAS_BITS, SENTINELS};
use crate::pointer::{BIAS, MOST_REGION_BYTES, OFFSET_BITS, OFFSET_MASK, REGIONS};

/// An address this close to a region is taken to have been made from one inside it, as `table - 1` is.
const MARGIN_BYTES: usize = 1 << 20;

/// Bits that lead further than this from the largest region are a number, and no pointer.
const REACH_BYTES: u64 = 1 << 36;

/// The regions that are given out first. On a GPU, a branch for each is quicker than picking among all.
const LIKELY_REGIONS: [u64; 2] = [1, 2];

/// Writes the types that the rest needs. Returns the functions, each without its last `}`.
pub fn declare(lowering: &Lowering<'_>, out: &mut String) -> Vec<String> {
    let &Lowering { plan, spelling, .. } = lowering;
    let (prefix, is_used) = (
        &spelling.prefix,
        plan.pointers.conversions.values().any(|it| !it.is_empty()),
    );
    match (is_used, plan.lifting.has_regions) {
        (false, _) => Vec::new(),
        (true, false) => for_tables(lowering),
        (true, true) => {
            let _ = writeln!(
                out,
                "typedef struct {{ ulong start[{REGIONS}], extent[{REGIONS}]; }} {prefix}regiontable;"
            );
            for_regions(
                prefix,
                if lowering.input.environment.device.is_gpu {
                    &LIKELY_REGIONS
                } else {
                    &[]
                },
            )
        }
    }
}

fn for_tables(
    Lowering {
        input,
        plan,
        spelling,
        ..
    }: &Lowering<'_>,
) -> Vec<String> {
    let (prefix, parameters) = (
        &spelling.prefix,
        "uintptr_t bits, __global const uchar *tables",
    );
    let bias = format!(
        "(uintptr_t){:#x}",
        POINTER_BIAS_BITS[usize::from(input.module.types.pointer_size_bytes == 8)]
    );
    let is_sentinel = format!("bits + {SENTINELS} < 2 * {SENTINELS}");
    // Compilers take a pointer that is made from `tables` to stay inside them.
    let decode = match plan.pointers.can_leave || input.environment.device.misreads_cast_pointers {
        true => format!(
            "uintptr_t {prefix}decode({parameters}) {{\n  return {is_sentinel} ? bits : (uintptr_t)tables + (bits - {bias});"
        ),
        false => format!(
            "__global void *{prefix}decode({parameters}) {{\n  return {is_sentinel} ? (__global void *)bits : (__global void *)(tables + (ptrdiff_t)(bits - {bias}));"
        ),
    };
    let encoded =
        format!("(__global void *)({is_sentinel} ? bits : bits - (uintptr_t)tables + {bias})");
    vec![
        decode,
        format!("__global void *{prefix}encode({parameters}) {{\n  return {encoded};"),
    ]
}

/// Every index is a constant, so that the table stays in registers.
fn for_regions(prefix: &str, likely: &[u64]) -> Vec<String> {
    let parameters = format!("ulong bits, const __private {prefix}regiontable *regions");
    let loads: Vec<_> = (0..REGIONS)
        .map(|region| format!("start{region} = regions->start[{region}], extent{region} = regions->extent[{region}]"))
        .collect();
    let offset = format!("(bits & {OFFSET_MASK:#x}) - {BIAS:#x}");
    let shortcut = |&region: &u64| {
        format!("if ({prefix}leads(bits, extent{region})) return start{region} + {offset};\n  ")
    };
    let shortcuts: String = likely.iter().map(shortcut).collect();
    // A region that holds the address beats one that is only near it. One that is not in use has no extent.
    let tests: String = [MARGIN_BYTES, 0]
        .into_iter()
        .flat_map(|margin| (0..REGIONS).map(move |region| (margin, region)))
        .map(|(margin, region)| {
            format!("\n  bits = {prefix}among(bits, address - regions->start[{region}], regions->extent[{region}], {margin});")
        })
        .collect();
    vec![
        format!(
            "ulong {prefix}among(ulong bits, ulong offset, ulong extent, ulong margin) {{\n  \
             return ((extent != 0) & (offset + margin <= (extent & {OFFSET_MASK:#x}) + 2 * margin)) ? (extent & ~{OFFSET_MASK:#x}) + {BIAS:#x} + offset : bits;"
        ),
        // The high words are enough to tell, and are quicker to compare on a GPU.
        format!(
            "bool {prefix}leads(ulong bits, ulong extent) {{\n  \
             return (uint)(bits >> 32) - ((uint)(extent >> 32) & {:#x}) - {:#x} < (extent ? {:#x}u : 0u);",
            !OFFSET_MASK >> 32,
            (BIAS - REACH_BYTES) >> 32,
            (MOST_REGION_BYTES + 2 * REACH_BYTES) >> 32
        ),
        format!(
            "ulong {prefix}decode({parameters}) {{\n  ulong {};\n  \
             {shortcuts}ulong address = {} + {offset};\n  \
             return {prefix}leads(bits, {}) ? address : bits;",
            loads.join(", "),
            of_region("start"),
            of_region("extent")
        ),
        format!(
            "__global void *{prefix}encode({parameters}) {{\n  ulong address = bits;{tests}\n  \
             return (__global void *)bits;"
        ),
    ]
}

/// Picks the variable of the region that `bits` names, among those that have `name` and a number.
fn of_region(name: &str) -> String {
    let mut choices = Vec::from_iter((0..REGIONS).map(|region| format!("{name}{region}")));
    for bit in OFFSET_BITS..OFFSET_BITS + REGIONS.ilog2() {
        choices = choices
            .chunks(2)
            .map(|pair| format!("((bits >> {bit} & 1) ? {} : {})", pair[1], pair[0]))
            .collect();
    }
    choices.remove(0)
}

/// A kernel's parameters for the regions, or what another function gives it for them.
pub fn region_list(prefix: &str, is_call: bool) -> String {
    let pointer = |region| match is_call {
        true => format!("(__global uchar *)(uintptr_t){prefix}regions->start[{region}]"),
        false => format!("__global uchar *{prefix}region{region}"),
    };
    let extent = |region| {
        if is_call {
            format!("{prefix}regions->extent[{region}]")
        } else {
            format!("ulong {prefix}extent{region}")
        }
    };
    (0..REGIONS)
        .map(pointer)
        .chain((0..REGIONS).map(extent))
        .collect::<Vec<_>>()
        .join(", ")
}

/// What a kernel starts with, to gather those parameters.
pub fn region_table(prefix: &str) -> String {
    let starts: Vec<_> = (0..REGIONS)
        .map(|region| format!("(uintptr_t){prefix}region{region}"))
        .collect();
    let extents: Vec<_> = (0..REGIONS)
        .map(|region| format!("{prefix}extent{region}"))
        .collect();
    format!(
        " const {prefix}regiontable {prefix}regions[1] = {{ {{ {{ {} }}, {{ {} }} }} }};",
        starts.join(", "),
        extents.join(", ")
    )
}
