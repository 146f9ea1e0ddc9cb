//! The declarations that go in front of the user's code.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::passing::is_aggregate;
use super::spelling::Spelling;
use super::uses::{Form, Use};
use crate::catalog::Storage;
use crate::layout::{Dimensions, ImageAccess, Type};
use crate::options::Options;

pub fn prelude(uses: &[Use], spelling: &Spelling<'_>, options: &Options, follows_pointers: bool) -> String {
    // Compilers hold these warnings back for code from a macro, but the driver no longer sees the macros.
    let mut warnings = vec!["parentheses-equality"];
    if spelling.slots.len() > spelling.rust_slots || options.has(Options::GLOBAL_CONSTANTS) {
        warnings.push("duplicate-decl-specifier");
    }
    if options.has("-Werror") {
        warnings.extend(["unused-value", "tautological-compare", "constant-logical-operand", "string-compare"]);
    }
    let mut out: String =
        warnings.iter().map(|name| format!("#pragma clang diagnostic ignored \"-W{name}\"\n")).collect();
    let mut declarations = String::new();
    spelling.structs.define(&mut declarations, spelling);
    let slots: BTreeSet<_> = uses.iter().map(|used| used.slot).filter(|&slot| slot < spelling.rust_slots).collect();
    symbol_struct(&mut declarations, &slots, spelling);
    buffer_declarations(&mut declarations, &slots, spelling);
    let values: BTreeSet<_> =
        uses.iter().filter(|used| matches!(used.form, Form::Value | Form::Table)).map(|used| used.slot).collect();
    for slot in values.into_iter().filter(|&slot| is_aggregate(&spelling.slots[slot].ty)) {
        let member = spelling.declare(&spelling.slots[slot].ty, "value");
        let _ = writeln!(declarations, "typedef struct {{ {member}; }} {};", spelling.hidden("copy", slot));
    }
    if follows_pointers {
        let _ = writeln!(
            declarations,
            "static inline __global const void *{}follow(__global const void *stored) {{\n  \
             ptrdiff_t distance = *(__global const ptrdiff_t *)stored;\n  \
             return distance ? (__global const char *)stored + (distance >> 1) : (__global const char *)0;\n}}",
            spelling.prefix
        );
    }
    if declarations.contains("double") {
        out.push_str(&enable("cl_khr_fp64"));
    }
    let is_3d_write = |used: &Use| {
        matches!(used.access.ty, Type::Image(Some(Dimensions::Three)))
            && used.form != Form::Image(ImageAccess::ReadOnly)
    };
    if uses.iter().any(is_3d_write) {
        out.push_str(&enable("cl_khr_3d_image_writes"));
    }
    for lanes in [2, 3, 4, 8, 16] {
        let name = spelling.half_vector(lanes);
        if declarations.contains(&name) {
            let _ = writeln!(out, "typedef half {name} __attribute__((ext_vector_type({lanes})));");
        }
    }
    out + &declarations + "\n"
}

fn enable(extension: &str) -> String {
    format!("#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable\n#endif\n")
}

/// Declares the types of the slots that have buffers, and the functions that find a place in those buffers.
fn buffer_declarations(out: &mut String, slots: &BTreeSet<usize>, spelling: &Spelling<'_>) {
    let prefix = &spelling.prefix;
    let mut functions = BTreeSet::new();
    for &slot in slots {
        let storage = &spelling.slots[slot].storage;
        if matches!(storage, Storage::Member(_) | Storage::Image(_) | Storage::Sampler) {
            continue;
        }
        let _ = writeln!(out, "typedef {};", spelling.declare(spelling.pointee(slot), &spelling.hidden("type", slot)));
        let (pointer, row) = (spelling.pointer_type(slot), spelling.hidden("row", slot));
        let start = "((__global const ulong *)rows)[row]";
        functions.extend(match storage {
            Storage::Ragged => vec![
                format!("{pointer}{row}({pointer}rows, size_t row) {{\n  return rows + {start};"),
                format!("size_t {prefix}rowlength(__global const void *rows, size_t row) {{\n  return (&{start})[1] - {start};"),
            ],
            Storage::PerGroup => vec![format!(
                "size_t {prefix}group(void) {{\n  \
                 return get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));"
            )],
            Storage::PerItem => vec![
                format!(
                    "size_t {prefix}item(void) {{\n  return get_global_id(0) - get_global_offset(0) + get_global_size(0) *\n    \
                     (get_global_id(1) - get_global_offset(1) + get_global_size(1) * (get_global_id(2) - get_global_offset(2)));"
                ),
                format!("size_t {prefix}items(void) {{\n  return get_global_size(0) * get_global_size(1) * get_global_size(2);"),
            ],
            _ => Vec::new(),
        });
    }
    for function in functions {
        let _ = writeln!(out, "static inline {function}\n}}");
    }
}

/// Declares only the members that the program uses, so that other symbols can neither clash nor slow the build.
fn symbol_struct(out: &mut String, slots: &BTreeSet<usize>, spelling: &Spelling<'_>) {
    let members: BTreeSet<_> = slots
        .iter()
        .filter_map(|&slot| match &spelling.slots[slot].storage {
            Storage::Member(bytes) => Some((bytes.start, bytes.end, slot)),
            _ => None,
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
        let _ = writeln!(out, "typedef char {name}[\n  (({})) ? 1 : -1];", chunk.join(") &\n  ("));
    }
}
