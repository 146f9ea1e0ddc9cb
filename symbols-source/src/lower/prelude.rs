//! The declarations that go in front of the user's code.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::checks::assertions;
use super::spelling::Spelling;
use super::types::TypePrinter;
use super::{
    Lowering, aliasing, borders, bounds, disguises, faults, guards, pointers, positions, selections,
};
use crate::interface::catalog::Storage;
use crate::layout::{Dimensions, ImageAccess, Type, declare_enumerator};
use crate::plan::{Form, Reference, is_aggregate};
use crate::settings::options::{Options, Version};

/// What a function that may be left out is declared with. OpenCL C 1.1 has no `static`.
pub fn internal(version: Version) -> &'static str {
    if version < Version::V1_2 {
        "__attribute__((internal_linkage))"
    } else {
        "static"
    }
}

pub fn prelude(lowering: &Lowering<'_>, printer: &TypePrinter<'_>) -> String {
    let &Lowering {
        input,
        plan,
        spelling,
        ..
    } = lowering;
    let (options, references) = (input.options, &plan.references);
    // Compilers hold these warnings back for code from a macro, but the driver no longer sees the macros.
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
    if options.has(Options::CHECK) {
        warnings.extend(bounds::WARNINGS);
    }
    if options.has(Options::WARNINGS_AS_ERRORS) {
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
    let mut out: String = warnings
        .iter()
        .map(|name| format!("#pragma clang diagnostic ignored \"-W{name}\"\n"))
        .collect();
    let mut declarations = String::new();
    for (&name, named) in &input.module.host_enums {
        let _ = writeln!(
            declarations,
            "typedef {} {};",
            named.scalar.name(),
            input.module.spelling(name)
        );
    }
    let constants = input.module.host_constants.iter();
    declarations.extend(
        constants.map(|&(name, value)| declare_enumerator(input.module.spelling(name), value)),
    );
    selections::define_macros(lowering, &mut declarations);
    spelling.hosts.define(&mut declarations, spelling);
    let slots = BTreeSet::from_iter(
        references
            .iter()
            .filter_map(|it| it.slot)
            .filter(|&slot| slot < spelling.slots.rust.len()),
    );
    symbol_struct(&mut declarations, &slots, spelling);
    let functions = buffer_declarations(&mut declarations, &slots, spelling);
    disguises::declare(lowering, &mut declarations);
    aliasing::declare(lowering, &mut declarations);
    borders::declare(lowering, &mut declarations);
    faults::declare(lowering, &mut declarations);
    bounds::declare(lowering, &mut declarations);
    for function in functions
        .into_iter()
        .chain(pointers::declare(lowering, &mut declarations))
        .chain(positions::function(lowering))
    {
        let _ = writeln!(
            declarations,
            "{} inline {function}\n}}",
            internal(options.version())
        );
    }
    let values = BTreeSet::from_iter(
        references
            .iter()
            .filter(|it| matches!(it.form, Form::Value | Form::Table))
            .filter_map(|it| it.slot),
    );
    for slot in values
        .into_iter()
        .filter(|&slot| is_aggregate(&spelling.slots[slot].ty))
    {
        let member = spelling.declare(&spelling.slots[slot].ty, "value");
        let (ty, name) = (
            spelling.slots[slot].ty.innermost(),
            spelling.hidden("copy", slot),
        );
        let _ = match ty
            .layout()
            .filter(|layout| layout.align_bytes >= 16 && matches!(ty, Type::Struct(_)))
        {
            Some(layout) if !input.environment.device.is_gpu => {
                let vector = disguises::aligned_vector(layout.align_bytes);
                writeln!(
                    declarations,
                    "typedef union {{ {member}; {vector} aligned; }} {name};"
                )
            }
            _ => writeln!(declarations, "typedef struct {{ {member}; }} {name};"),
        };
    }
    for copy in &printer.copies {
        let _ = writeln!(declarations, "struct {};", copy.tag);
    }
    if declarations.contains("double") {
        out.push_str(&enable("cl_khr_fp64"));
    }
    let is_3d_write = |it: &Reference<'_>| {
        it.slot.is_some_and(|slot| {
            matches!(
                spelling.slots[slot].ty,
                Type::Image(Some(Dimensions::Three))
            )
        }) && it.form != Form::Image(ImageAccess::ReadOnly)
    };
    if references.iter().any(is_3d_write) {
        out.push_str(&enable("cl_khr_3d_image_writes"));
    }
    for lanes in [2, 3, 4, 8, 16] {
        let name = spelling.half_vector(lanes);
        if declarations.contains(&name) {
            let _ = writeln!(
                out,
                "typedef half {name} __attribute__((ext_vector_type({lanes})));"
            );
        }
    }
    out + &declarations + &text_copy(lowering) + "\n"
}

/// The lifted text once more, in `constant` memory, where `printf` needs its format.
fn text_copy(Lowering { plan, spelling, .. }: &Lowering<'_>) -> String {
    let Some(tables) = plan
        .placement
        .slots
        .last()
        .filter(|_| !plan.printing.formats.is_empty())
    else {
        return String::new();
    };
    let bytes = &tables.initial[..plan.placement.text_bytes.min(tables.initial.len())];
    format!(
        "__constant char {}text[] = {};\n",
        spelling.prefix,
        crate::text::literal::quote_bytes(bytes)
    )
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
    functions
}

/// Declares only the members that the program uses, so that other symbols can neither clash nor slow the build.
fn symbol_struct(out: &mut String, slots: &BTreeSet<usize>, spelling: &Spelling<'_>) {
    let members =
        BTreeSet::from_iter(
            slots
                .iter()
                .filter_map(|&slot| match &spelling.slots[slot].storage {
                    Storage::Member(bytes) => Some((bytes.start, bytes.end, slot)),
                    _ => None,
                }),
        );
    let (prefix, name) = (&spelling.prefix, spelling.struct_type());
    let (mut end, mut checks) = (0, Vec::new());
    let _ = writeln!(out, "{name} {{");
    for &(start, next, index) in &members {
        let (slot, member) = (&spelling.slots[index], spelling.member(index));
        if start > end {
            let _ = writeln!(out, "  uchar {prefix}gap{end}[{}];", start - end);
        }
        // In front of a pointer, it would apply to what that points to.
        let is_const = slot.is_constant && !matches!(slot.ty.innermost(), Type::Pointer(..));
        let _ = writeln!(
            out,
            "  {}{};",
            if is_const { "const " } else { "" },
            spelling.declare(&slot.ty, &member)
        );
        checks.push(format!("__builtin_offsetof({name}, {member}) == {start}"));
        end = next;
    }
    if members.is_empty() {
        let _ = writeln!(out, "  uchar {prefix}gap;");
    }
    out.push_str("};\n");
    out.push_str(&assertions(prefix, out.len(), "symbols", &checks));
}
