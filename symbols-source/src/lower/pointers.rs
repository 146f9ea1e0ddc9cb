//! The code that takes a pointer to and from its stored form, and the parameters that drivers refuse for holding one.

use std::fmt::Write;

use super::Lowering;
use super::spelling::Spelling;
use super::types::Spelled;
use crate::analysis::held_by_parameter;
use crate::layout::Space;
use crate::plan::{Input, POINTER_BIAS_BITS, SENTINELS};
use crate::pointer::{BIAS, MARK, MARK_SHIFT, OFFSET_BITS, OFFSET_MASK, REGIONS};
use crate::sorting::sort_by_key;
use crate::syntax::{Declarator, Declared, Function, Id, Module, TypeId, Types};

/// An address this close to a region is taken to have been made from one inside it, as `table - 1` is.
const MARGIN_BYTES: usize = 1 << 20;

/// Writes the types that the rest needs. Returns the functions, each without its last `}`.
pub fn declare(lowering: &Lowering<'_>, out: &mut String) -> Vec<String> {
    let &Lowering { input: Input { module, .. }, plan, spelling, .. } = lowering;
    let (prefix, is_used) = (&spelling.prefix, plan.pointers.conversions.values().any(|it| !it.is_empty()));
    let declared = module.declarators.iter().filter_map(|(_, it)| match (it.declares, &it.parameters) {
        (Declared::Function(function), Some(list)) => Some(list.declarators.iter().map(move |&id| (function, id))),
        _ => None,
    });
    let mut layouts: Vec<_> = (declared.flatten())
        .filter(|&(function, id)| {
            is_disguised(lowering, function, id) && !module.types.is_pointer(module.declarators[id].ty)
        })
        .filter_map(|(_, id)| module.types.layout(module.declarators[id].ty))
        .map(|layout| (layout.size_bytes, layout.align_bytes))
        .collect();
    sort_by_key(&mut layouts, Clone::clone);
    layouts.dedup();
    for (size_bytes, align_bytes) in layouts {
        let member = match align_bytes {
            16.. => format!("{} words[{}]", aligned_vector(align_bytes), size_bytes / align_bytes.min(128)),
            8.. => format!("ulong words[{}]", size_bytes / 8),
            _ => format!("uchar bytes[{size_bytes}]"),
        };
        let name = format!("{prefix}bytes{size_bytes}x{align_bytes}");
        let _ = writeln!(out, "typedef struct __attribute__((aligned({align_bytes}))) {{ {member}; }} {name};");
    }
    match (is_used, plan.lifting.has_regions) {
        (false, _) => Vec::new(),
        (true, false) => for_tables(lowering),
        (true, true) => {
            let _ =
                writeln!(out, "typedef struct {{ ulong start[{REGIONS}], extent[{REGIONS}]; }} {prefix}regiontable;");
            for_regions(prefix)
        }
    }
}

fn for_tables(Lowering { input, plan, spelling, .. }: &Lowering<'_>) -> Vec<String> {
    let (prefix, parameters) = (&spelling.prefix, "uintptr_t bits, __global const uchar *tables");
    let bias = format!("(uintptr_t){:#x}", POINTER_BIAS_BITS[usize::from(input.module.types.pointer_size_bytes == 8)]);
    let is_sentinel = format!("bits + {SENTINELS} < 2 * {SENTINELS}");
    // Compilers take a pointer that is made from `tables` to stay inside them.
    let decode = match plan.pointers.can_leave || input.environment.device.crashes_on_cast_structs {
        true => format!(
            "uintptr_t {prefix}decode({parameters}) {{\n  return {is_sentinel} ? bits : (uintptr_t)tables + (bits - {bias});"
        ),
        false => format!(
            "__global void *{prefix}decode({parameters}) {{\n  return {is_sentinel} ? (__global void *)bits : (__global void *)(tables + (ptrdiff_t)(bits - {bias}));"
        ),
    };
    let encoded = format!("(__global void *)({is_sentinel} ? bits : bits - (uintptr_t)tables + {bias})");
    vec![decode, format!("__global void *{prefix}encode({parameters}) {{\n  return {encoded};")]
}

/// Every index is a constant, so that the table stays in registers.
fn for_regions(prefix: &str) -> Vec<String> {
    let parameters = format!("ulong bits, const __private {prefix}regiontable *regions");
    let mut starts: Vec<_> = (0..REGIONS).map(|region| format!("start{region}")).collect();
    let loads: Vec<_> = (0..REGIONS).map(|region| format!("start{region} = regions->start[{region}]")).collect();
    for bit in OFFSET_BITS..OFFSET_BITS + REGIONS.ilog2() {
        starts = starts.chunks(2).map(|pair| format!("((bits >> {bit} & 1) ? {} : {})", pair[1], pair[0])).collect();
    }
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
        format!(
            "ulong {prefix}decode({parameters}) {{\n  ulong {};\n  \
             ulong address = {} + (bits & {OFFSET_MASK:#x}) - {BIAS:#x};\n  \
             return bits >> {MARK_SHIFT} == {MARK:#x} ? address : bits;",
            loads.join(", "),
            starts[0]
        ),
        format!(
            "__global void *{prefix}encode({parameters}) {{\n  ulong address = bits;{tests}\n  \
             return (__global void *)bits;"
        ),
    ]
}

/// A kernel's parameters for the regions, or what another function gives it for them.
pub fn region_list(prefix: &str, is_call: bool) -> String {
    let pointer = |region| match is_call {
        true => format!("(__global uchar *)(uintptr_t){prefix}regions->start[{region}]"),
        false => format!("__global uchar *{prefix}region{region}"),
    };
    let extent = |region| {
        if is_call { format!("{prefix}regions->extent[{region}]") } else { format!("ulong {prefix}extent{region}") }
    };
    (0..REGIONS).map(pointer).chain((0..REGIONS).map(extent)).collect::<Vec<_>>().join(", ")
}

/// What a kernel starts with, to gather those parameters.
pub fn region_table(prefix: &str) -> String {
    let starts: Vec<_> = (0..REGIONS).map(|region| format!("(uintptr_t){prefix}region{region}")).collect();
    let extents: Vec<_> = (0..REGIONS).map(|region| format!("{prefix}extent{region}")).collect();
    format!(
        " const {prefix}regiontable {prefix}regions[1] = {{ {{ {{ {} }}, {{ {} }} }} }};",
        starts.join(", "),
        extents.join(", ")
    )
}

/// A vector with this alignment of 16 bytes or more.
///
/// PoCL reads a struct argument from the wrong place if only an attribute aligns it so, and another comes before it.
pub fn aligned_vector(align_bytes: usize) -> String {
    format!("ulong{}", align_bytes.min(128) / 8)
}

/// Whether it is a struct that is aligned to 16 bytes or more, and may have no vector that asks for that.
fn is_overaligned(types: &Types, ty: TypeId) -> bool {
    let align_bytes = |ty| types.layout(ty).map_or(0, |layout| layout.align_bytes);
    let strictest = |&ty: &TypeId| {
        let mut members = types.records[types.record(ty)?].members.iter().map(|member| member.ty);
        members.find(|&member| align_bytes(types.bare(types.innermost(member))) == align_bytes(ty))
    };
    let last = std::iter::successors(Some(ty), strictest).last();
    align_bytes(ty) >= 16 && last.is_some_and(|last| types.record(last).is_some())
}

/// Whether it is a kernel's parameter that OpenCL C 1.2 does not allow: a pointer to a pointer, a `bool`, or a struct with
/// either. So is one that needs an [`aligned_vector`].
pub fn is_disguised(lowering: &Lowering<'_>, function: Id<Function>, id: Id<Declarator>) -> bool {
    let &Lowering { input: Input { module, facts, .. }, plan, .. } = lowering;
    let (ty, family) = (module.declarators[id].ty, module.functions[function].family);
    let held = held_by_parameter(module, ty).filter(|_| plan.lifting.has_regions);
    let needs_bytes = (module.types.may_hold_bool(ty) || is_overaligned(&module.types, ty))
        && module.types.layout(ty).is_some()
        && !facts.graph.is_called(family);
    module.families[family].is_kernel
        && (needs_bytes || held.is_some_and(|held| held == ty || module.types.record(held).is_none()))
}

/// The parameter that the driver sees in place of such a one, and the declaration that gives the kernel its own.
/// `space` is where a pointer points.
pub fn disguise(
    module: &Module,
    spelling: &Spelling<'_>,
    id: Id<Declarator>,
    own: Spelled,
    space: Space,
) -> (String, String) {
    let (prefix, declarator, Spelled { base, left, right }) = (&spelling.prefix, &module.declarators[id], own);
    let name = declarator.name.map_or("unnamed", |at| module.text.spelling(at));
    let given = format!("{prefix}given{}_{name}", id.index());
    let (parameter, before, value) = match module.types.layout(declarator.ty) {
        Some(layout) if !module.types.is_pointer(declarator.ty) => {
            let (bytes, both) = (
                format!("{prefix}bytes{}x{}", layout.size_bytes, layout.align_bytes),
                format!("{prefix}both{}", id.index()),
            );
            let union = format!(" union {{ {bytes} bytes; {base} value; }} {both} = {{ {given} }};");
            (format!("{bytes} {given}"), union, format!("{both}.value"))
        }
        _ => (
            format!("__{0} const void *{given}", space.name()),
            String::new(),
            format!("(__{} void *){given}", space.name()),
        ),
    };
    (parameter, declarator.name.map(|_| format!("{before} {base} {left}{name}{right} = {value};")).unwrap_or_default())
}
