//! Sources that grow in one direction, for the benchmarks to see that time and memory follow in proportion.

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// A symbol whose every member is initialised by name and read.
pub fn wide_struct(members: usize) -> String {
    let declared = each(members, |index| format!("  int m{index};\n"));
    let initialised = each(members, |index| format!("  .m{index} = {index},\n"));
    let read = each(members, |index| format!("  *out += wide.m{index};\n"));
    format!(
        "struct Wide {{\n{declared}}};\n__device__ struct Wide wide = {{\n{initialised}}};\n\
        kernel void k(global int *out) {{\n{read}}}\n"
    )
}

/// Each function reads a symbol of its own, which `storage` declares, and calls the one before.
pub fn call_chain(levels: usize, storage: &str) -> String {
    let level = |index: usize| {
        format!(
            "{storage} int s{index} = {index};\nint f{}(void) {{ return s{index} + f{index}(); }}\n",
            index + 1
        )
    };
    let chain = each(levels, level);
    format!(
        "int f0(void) {{ return 0; }}\n{chain}kernel void k(global int *out) {{ *out = f{levels}(); }}\n"
    )
}

/// The symbols `s0`, `s1` and so on, each of which holds its number.
pub fn many_symbols(count: usize) -> String {
    each(count, |index| {
        format!("__device__ int s{index} = {index};\n")
    }) + "kernel void k() { s0++; }\n"
}
