//! The declarations that go in front of the user's code.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::spelling::Spelling;
use super::uses::Use;
use crate::catalog::Storage;
use crate::options::Options;

pub fn prelude(uses: &[Use], spelling: &Spelling<'_>, options: &Options) -> String {
    // Compilers hold these warnings back for code from a macro, but the driver no longer sees the macros.
    let mut warnings = vec!["parentheses-equality"];
    if options.has("-Werror") {
        warnings.extend(["unused-value", "tautological-compare", "constant-logical-operand", "string-compare"]);
    }
    let mut out: String =
        warnings.iter().map(|name| format!("#pragma clang diagnostic ignored \"-W{name}\"\n")).collect();
    let mut declarations = String::new();
    spelling.structs.define(&mut declarations, spelling);
    symbol_struct(&mut declarations, uses, spelling);
    if declarations.contains("double") {
        out.push_str("#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n");
    }
    for lanes in [2, 3, 4, 8, 16] {
        let name = spelling.half_vector(lanes);
        if declarations.contains(&name) {
            let _ = writeln!(out, "typedef half {name} __attribute__((ext_vector_type({lanes})));");
        }
    }
    out + &declarations + "\n"
}

/// Declares only the members that the program uses, so that other symbols can neither clash nor slow the build.
fn symbol_struct(out: &mut String, uses: &[Use], spelling: &Spelling<'_>) {
    let members: BTreeSet<_> = uses
        .iter()
        .map(|used| match &spelling.slots[used.slot].storage {
            Storage::Member(bytes) => (bytes.start, bytes.end, used.slot),
        })
        .collect();
    let (prefix, name) = (&spelling.prefix, spelling.struct_type());
    let (mut end, mut checks) = (0, Vec::new());
    let _ = writeln!(out, "{name} {{");
    for &(start, next, index) in &members {
        let (slot, member) = (&spelling.slots[index], spelling.member(index));
        if start > end {
            let _ = writeln!(out, "  uchar {prefix}gap{end}[{}];", start - end);
        }
        let _ =
            writeln!(out, "  {}{};", if slot.is_constant { "const " } else { "" }, spelling.declare(&slot.ty, &member));
        checks.push(format!("__builtin_offsetof({name}, {member}) == {start}"));
        end = next;
    }
    if members.is_empty() {
        let _ = writeln!(out, "  uchar {prefix}gap;");
    }
    out.push_str("};\n");
    assert_layout(out, prefix, "symbols", &checks);
}

/// Writes a declaration that fails to compile unless all `checks` hold.
pub fn assert_layout(out: &mut String, prefix: &str, subject: &str, checks: &[String]) {
    for chunk in checks.chunks(64) {
        let name = format!("{prefix}check{}_layout_of_{subject}_differs_from_the_host", out.len());
        let _ = writeln!(out, "typedef char {name}[\n  {} ? 1 : -1];", chunk.join(" &&\n  "));
    }
}
