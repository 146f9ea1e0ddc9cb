//! The declarations that go in front of the user's code.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::checks::assertions;
use super::spelling::Spelling;
use super::types::TypePrinter;
use super::{
    Lowering, aliasing, alignment, borders, bounds, disguises, faults, guards, pointers, positions,
    selections,
};
use crate::interface::catalog::Storage;
use crate::layout::{Dimensions, ImageAccess, Type, declare_enumerator};
use crate::plan::{Form, is_aggregate};
use crate::settings::options::{Options, Version};
use crate::syntax::Module;
use crate::text::literal::quote_bytes;

/// What a function that may be left out is declared with. OpenCL C 1.1 has no `static`.
pub fn internal(version: Version) -> &'static str {
    if version < Version::V1_2 {
        "__attribute__((internal_linkage))"
    } else {
        "static"
    }
}

pub fn prelude(lowering: &Lowering<'_>, printer: &TypePrinter<'_>) -> String {
    let mut out = String::new();
    for name in silenced_warnings(lowering) {
        let _ = writeln!(out, "#pragma clang diagnostic ignored \"-W{name}\"");
    }
    let declarations = declarations(lowering, printer);
    if declarations.contains("double") {
        out += &enable("cl_khr_fp64");
    }
    if writes_3d_image(lowering) {
        out += &enable("cl_khr_3d_image_writes");
    }
    for lanes in [2, 3, 4, 8, 16] {
        let name = lowering.spelling.half_vector(lanes);
        if declarations.contains(&name) {
            let _ = writeln!(
                out,
                "typedef half {name} __attribute__((ext_vector_type({lanes})));"
            );
        }
    }
    out + &declarations + &text_copy(lowering) + "\n"
}

/// The warnings that the translation could draw where the user's own text would not.
fn silenced_warnings(lowering: &Lowering<'_>) -> Vec<&'static str> {
    let &Lowering {
        input,
        plan,
        spelling,
        ..
    } = lowering;
    // Compilers hold this warning back for code from a macro, but the driver no longer sees the macros.
    let mut warnings = vec!["parentheses-equality"];
    if !spelling.slots.own.is_empty() || plan.lifting.moves || input.facts.spaces.infers {
        warnings.extend(["duplicate-decl-specifier", "missing-declarations"]);
    }
    if guards::may_seem_to_fall_through(lowering) {
        warnings.push("return-type");
    }
    if pointers::passes_extents_in_call(lowering) {
        // NVIDIA's older Clang lacks that warning, and would warn of its name.
        warnings.extend(["unknown-warning-option", "psabi"]);
    }
    if input.options.has(Options::CHECK) {
        warnings.extend(bounds::WARNINGS);
    }
    if input.options.has(Options::WARNINGS_AS_ERRORS) {
        // These too are held back for code from a macro, and would now fail the build.
        warnings.extend([
            "unused-value",
            "tautological-compare",
            "constant-logical-operand",
            "string-compare",
        ]);
    } else if !plan.pointers.conversions.is_empty()
        || !plan.printing.prints.is_empty()
        || !plan.faults.stopping.exits.is_empty()
    {
        warnings.push("unused-value");
    }
    warnings
}

fn declarations(lowering: &Lowering<'_>, printer: &TypePrinter<'_>) -> String {
    let spelling = lowering.spelling;
    let mut out = String::new();
    declare_host_enums(lowering.input.module, &mut out);
    selections::define_macros(lowering, &mut out);
    spelling.hosts.define(&mut out, spelling);

    let used = lowering.plan.references.iter().filter_map(|it| it.slot);
    let rust_slots = used
        .filter(|&slot| slot < spelling.slots.rust.len())
        .collect();
    symbol_struct(&mut out, &rust_slots, spelling);
    let mut functions = Vec::from_iter(buffer_declarations(&mut out, &rust_slots, spelling));
    disguises::declare(lowering, &mut out);
    aliasing::declare(lowering, &mut out);
    borders::declare(lowering, &mut out);
    faults::declare(lowering, &mut out);
    bounds::declare(lowering, &mut out);
    functions.extend(pointers::declare(lowering, &mut out));
    functions.extend(positions::function(lowering));
    let linkage = internal(lowering.input.options.version());
    for function in functions {
        let _ = writeln!(out, "{linkage} inline {function}\n}}");
    }
    declare_copy_types(lowering, &mut out);
    for copy in &printer.copies {
        let _ = writeln!(out, "struct {};", copy.tag);
    }
    out
}

/// Declares the Rust enums, and the constants of those, that the source names.
fn declare_host_enums(module: &Module, out: &mut String) {
    for (&name, named) in &module.host_enums {
        let scalar = named.scalar.name();
        let _ = writeln!(out, "typedef {scalar} {};", module.spelling(name));
    }
    for &(name, value) in &module.host_constants {
        out.push_str(&declare_enumerator(module.spelling(name), value));
    }
}

/// Declares a type to hold each array or struct that kernels get a copy of.
fn declare_copy_types(lowering: &Lowering<'_>, out: &mut String) {
    let spelling = lowering.spelling;
    let mut copied = BTreeSet::new();
    for reference in &lowering.plan.references {
        if matches!(reference.form, Form::Value | Form::Table)
            && let Some(slot) = reference.slot
            && is_aggregate(&spelling.slots[slot].ty)
        {
            copied.insert(slot);
        }
    }
    for slot in copied {
        let ty = &spelling.slots[slot].ty;
        let member = spelling.declare(ty, "value");
        let name = spelling.hidden("copy", slot);
        if let element @ Type::Struct(_) = ty.innermost()
            && let Some(layout) = element.layout()
            && layout.align_bytes >= 16
            && !lowering.device().is_gpu
        {
            let vector = alignment::aligned_vector(layout.align_bytes);
            let _ = writeln!(
                out,
                "typedef union {{ {member}; {vector} aligned; }} {name};"
            );
        } else {
            let _ = writeln!(out, "typedef struct {{ {member}; }} {name};");
        }
    }
}

fn writes_3d_image(lowering: &Lowering<'_>) -> bool {
    let is_3d = |slot: usize| {
        matches!(
            lowering.spelling.slots[slot].ty,
            Type::Image(Some(Dimensions::Three))
        )
    };
    let mut references = lowering.plan.references.iter();
    references.any(|it| it.slot.is_some_and(is_3d) && it.form != Form::Image(ImageAccess::ReadOnly))
}

/// The lifted text once more, in `constant` memory, where `printf` needs its format.
fn text_copy(Lowering { plan, spelling, .. }: &Lowering<'_>) -> String {
    let tables = match plan.placement.slots.last() {
        Some(tables) if !plan.printing.formats.is_empty() => tables,
        _ => return String::new(),
    };
    let bytes = &tables.initial[..plan.placement.text_bytes.min(tables.initial.len())];
    let prefix = &spelling.prefix;
    format!("__constant char {prefix}text[] = {};\n", quote_bytes(bytes))
}

fn enable(extension: &str) -> String {
    format!("#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable\n#endif\n")
}

/// Declares the types of the slots that have buffers. Returns the functions that find a place in those buffers, each
/// without its last `}`.
fn buffer_declarations(
    out: &mut String,
    slots: &BTreeSet<usize>,
    spelling: &Spelling<'_>,
) -> BTreeSet<String> {
    let prefix = &spelling.prefix;
    let mut functions = BTreeSet::new();
    for &slot in slots {
        let storage = &spelling.slots[slot].storage;
        if matches!(
            storage,
            Storage::Member(_) | Storage::Image { .. } | Storage::Sampler
        ) {
            continue;
        }
        let _ = writeln!(
            out,
            "typedef {};",
            spelling.declare(spelling.pointee(slot), &spelling.hidden("type", slot))
        );
        let pointer = spelling.pointer_type(slot);
        let row = spelling.hidden("row", slot);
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
    functions
}

/// Declares only the members that the program uses, so that other symbols can neither clash nor slow the build.
fn symbol_struct(out: &mut String, slots: &BTreeSet<usize>, spelling: &Spelling<'_>) {
    let mut members = BTreeSet::new();
    for &slot in slots {
        if let Storage::Member(bytes) = &spelling.slots[slot].storage {
            members.insert((bytes.start, bytes.end, slot));
        }
    }
    let prefix = &spelling.prefix;
    let name = spelling.struct_type();
    let mut filled_bytes = 0;
    let mut checks = Vec::new();
    let _ = writeln!(out, "{name} {{");
    for &(start_bytes, end_bytes, index) in &members {
        let slot = &spelling.slots[index];
        let member = spelling.member(index);
        if start_bytes > filled_bytes {
            let gap_bytes = start_bytes - filled_bytes;
            let _ = writeln!(out, "  uchar {prefix}gap{filled_bytes}[{gap_bytes}];");
        }
        // In front of a pointer, `const` would apply to what that points to.
        let is_const = slot.is_constant && !matches!(slot.ty.innermost(), Type::Pointer(..));
        let qualifier = if is_const { "const " } else { "" };
        let _ = writeln!(out, "  {qualifier}{};", spelling.declare(&slot.ty, &member));
        checks.push(format!(
            "__builtin_offsetof({name}, {member}) == {start_bytes}"
        ));
        filled_bytes = end_bytes;
    }
    if members.is_empty() {
        let _ = writeln!(out, "  uchar {prefix}gap;");
    }
    out.push_str("};\n");
    out.push_str(&assertions(prefix, out.len(), "symbols", &checks));
}
