//! Writes the functions `encode` and `decode`, which take a pointer to and from the form that memory keeps it in.
//!
//! A buffer's address can change between launches, so memory holds no address. If all stored pointers lead into the lifted
//! tables, it holds an offset into those. Otherwise it holds [a region and an offset](crate::interface::pointer), and each
//! kernel gathers its regions' starts and extents into a table. `conversions.rs` writes the calls.

use std::fmt::Write;

use super::Lowering;
use crate::interface::launch::Hidden;
use crate::interface::pointer::{BIAS, MOST_REGION_BYTES, OFFSET_BITS, OFFSET_MASK, REGIONS};
use crate::plan::{POINTER_BIAS_BITS, SENTINELS};

/// An address this close to a region is taken to have been made from one inside it, as `table - 1` is.
const MARGIN_BYTES: usize = 1 << 20;

/// Bits that lead further than this from the largest region are a number, and no pointer.
const REACH_BYTES: u64 = 1 << 36;

/// The regions that are given out first. Most programs use only the first of them.
const LIKELY_REGIONS: [usize; 2] = [1, 2];

/// Writes the types that the rest needs. Returns the functions, each without its last `}`.
pub fn declare(lowering: &Lowering<'_>, out: &mut String) -> Vec<String> {
    let plan = lowering.plan;
    let prefix = &lowering.spelling.prefix;
    if plan.pointers.conversions.values().all(Vec::is_empty) {
        return Vec::new();
    }
    if !plan.lifting.has_regions {
        return for_tables(lowering);
    }
    let _ = writeln!(
        out,
        "typedef struct {{ ulong start[{REGIONS}], extent[{REGIONS}]; }} {prefix}regiontable;"
    );
    for_regions(prefix, lowering.device().is_gpu)
}

/// The functions for a program whose stored pointers all lead into the lifted tables.
fn for_tables(lowering: &Lowering<'_>) -> Vec<String> {
    let prefix = &lowering.spelling.prefix;
    let parameters = "uintptr_t bits, __global const uchar *tables";
    let is_wide = lowering.input.module.types.pointer_size_bytes == 8;
    let bias = format!("(uintptr_t){:#x}", POINTER_BIAS_BITS[usize::from(is_wide)]);
    let is_sentinel = format!("bits + {SENTINELS} < 2 * {SENTINELS}");
    // Compilers take a pointer that is made from `tables` to stay inside them.
    let decode = if lowering.plan.pointers.can_leave || lowering.device().misreads_cast_pointers {
        format!(
            "uintptr_t {prefix}decode({parameters}) {{\n  return {is_sentinel} ? bits : (uintptr_t)tables + (bits - {bias});"
        )
    } else {
        format!(
            "__global void *{prefix}decode({parameters}) {{\n  return {is_sentinel} ? (__global void *)bits : (__global void *)(tables + (ptrdiff_t)(bits - {bias}));"
        )
    };
    let encoded =
        format!("(__global void *)({is_sentinel} ? bits : bits - (uintptr_t)tables + {bias})");
    vec![
        decode,
        format!("__global void *{prefix}encode({parameters}) {{\n  return {encoded};"),
    ]
}

/// The functions for a program that has regions. Every index into their table is a constant, so that it stays in registers.
fn for_regions(prefix: &str, is_gpu: bool) -> Vec<String> {
    let parameters = format!("ulong bits, const __private {prefix}regiontable *regions");
    let loads = for_each_region(|region| {
        format!(
            "start{region} = regions->start[{region}], extent{region} = regions->extent[{region}]"
        )
    });
    let decoding = if is_gpu {
        decoding_on_gpu(prefix)
    } else {
        decoding_on_cpu(prefix)
    };
    // A region that holds the address beats one that is only near it. One that is not in use has no extent.
    let mut tests = String::new();
    for margin in [MARGIN_BYTES, 0] {
        for region in 0..REGIONS {
            let _ = write!(
                tests,
                "\n  bits = {prefix}among(bits, address - regions->start[{region}], regions->extent[{region}], {margin});"
            );
        }
    }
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
        format!("ulong {prefix}decode({parameters}) {{\n  ulong {loads};\n  {decoding}"),
        format!(
            "__global void *{prefix}encode({parameters}) {{\n  ulong address = bits;{tests}\n  \
             return (__global void *)bits;"
        ),
    ]
}

/// How far `bits` leads from the start of its region.
fn offset() -> String {
    format!("(bits & {OFFSET_MASK:#x}) - {BIAS:#x}")
}

/// A branch for each likely region is quicker than picking among all.
fn decoding_on_gpu(prefix: &str) -> String {
    let offset = offset();
    let mut text = String::new();
    for region in LIKELY_REGIONS {
        let _ = write!(
            text,
            "if ({prefix}leads(bits, extent{region})) return start{region} + {offset};\n  "
        );
    }
    let start = of_region("start");
    let extent = of_region("extent");
    text + &format!(
        "ulong address = {start} + {offset};\n  return {prefix}leads(bits, {extent}) ? address : bits;"
    )
}

/// A CPU's compiler makes loops over the work-items of a group, and these are only as quick as their shortest form.
///
/// The first test is the same for the whole launch: whether only the likeliest region is in use. So the compiler can give
/// that case a loop of its own, in which a pointer costs a comparison and an addition, and which it can vectorise. It does
/// that only if the other cases are short too, so those pick their region from a vector, and not by a tree of choices.
fn decoding_on_cpu(prefix: &str) -> String {
    let [likely, _] = LIKELY_REGIONS;
    let others = (0..REGIONS).filter(|&region| region != likely);
    let others = Vec::from_iter(others.map(|region| format!("extent{region}"))).join(" | ");
    let starts = for_each_region(|region| format!("start{region}"));
    let extents = for_each_region(|region| format!("extent{region}"));
    let window_bytes = MOST_REGION_BYTES + 2 * REACH_BYTES;
    [
        format!("ulong first = (extent{likely} & ~{OFFSET_MASK:#x}) + {BIAS:#x}, distance = start{likely} - first;"),
        format!("bool is_likely = bits - (first - {REACH_BYTES:#x}) < (extent{likely} ? {window_bytes:#x} : 0);"),
        format!("if (!({others})) return bits + (is_likely ? distance : 0);"),
        "if (is_likely) return bits + distance;".to_owned(),
        format!("ulong{REGIONS} starts = (ulong{REGIONS})({starts}), extents = (ulong{REGIONS})({extents});"),
        format!("uint region = (bits >> {OFFSET_BITS}) % {REGIONS};"),
        format!("return {prefix}leads(bits, extents[region]) ? starts[region] + {} : bits;", offset()),
    ]
    .join("\n  ")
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

/// A list with an item for each region.
fn for_each_region(item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..REGIONS).map(item)).join(", ")
}

/// A kernel's parameters for the regions. Each argument adds to a launch's time, so their extents are one vector. With a
/// struct in its place, PoCL 3.1 does not give the likeliest region a loop of its own.
pub fn region_parameters(prefix: &str) -> String {
    let pointers = for_each_region(|region| format!("__global uchar *{prefix}region{region}"));
    format!("{pointers}, ulong{REGIONS} {prefix}regionextents")
}

/// What a function that calls a kernel gives it for its [`region_parameters`].
pub fn region_arguments(prefix: &str) -> String {
    let pointers = for_each_region(|region| {
        format!("(__global uchar *)(uintptr_t){prefix}regions->start[{region}]")
    });
    let extents = for_each_region(|region| format!("{prefix}regions->extent[{region}]"));
    format!("{pointers}, (ulong{REGIONS})({extents})")
}

/// Whether any function calls a kernel that takes regions. Clang then warns that so wide a vector is passed in another way on other CPUs.
pub fn passes_extents_in_call(Lowering { input, plan, .. }: &Lowering<'_>) -> bool {
    input.module.families.iter().any(|(id, family)| {
        family.is_kernel
            && input.facts.graph.is_called(id)
            && plan.signatures.needs[id].contains(&Hidden::Regions)
    })
}

/// The declaration that a kernel starts with, which gathers its [`region_parameters`] into a table.
pub fn region_table(prefix: &str) -> String {
    let starts = for_each_region(|region| format!("(uintptr_t){prefix}region{region}"));
    let extents = for_each_region(|region| format!("{prefix}regionextents.s{region}"));
    format!(
        " const {prefix}regiontable {prefix}regions[1] = {{ {{ {{ {starts} }}, {{ {extents} }} }} }};"
    )
}
