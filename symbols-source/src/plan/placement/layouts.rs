//! The size and alignment of a variable that is taken from the driver, or why the host cannot give it any.

use crate::builtins::advice::advice;
use crate::check::reach;
use crate::layout::Layout;
use crate::plan::Input;
use crate::plan::initial::Evaluation;
use crate::plan::lifting::{Fate, Lifting, MOST_ALIGN_BYTES};
use crate::syntax::{Exporter, Id, Length, Module, TypeId, TypeKind, Variable};
use crate::text::diagnostic::Fault;

/// The variables that have this fate, in the order of the source.
pub fn with_fate(
    input: Input<'_>,
    lifting: &Lifting,
    fate: Fate,
    faults: &mut Vec<Fault>,
) -> Vec<(Id<Variable>, Layout)> {
    let module = input.module;
    let mut found = Vec::new();
    for (id, variable) in module.variables.iter() {
        if lifting.fates[id] != fate {
            continue;
        }
        match layout(input, id, fate) {
            Ok(layout) => found.push((id, layout)),
            Err(message) => faults.push(
                module
                    .text
                    .fault(module.name_token(variable.declarator), message),
            ),
        }
    }
    found
}

fn layout(
    Input { module, facts, .. }: Input<'_>,
    id: Id<Variable>,
    fate: Fate,
) -> Result<Layout, String> {
    let types = &module.types;
    let variable = &module.variables[id];
    let name = module.variable_name(id);
    let of_type = types.layout(variable.ty);
    let align_bytes = of_type.and_then(|layout| variable.alignment.at_least(layout.align_bytes));
    let known = of_type.zip(align_bytes);
    let reach_bytes = flexible_reach_bytes(module, variable);
    if fate == Fate::Symbol {
        if known.is_some_and(|(of_type, _)| reach_bytes > of_type.size_bytes) {
            return Err(format!(
                "the initialiser of `{name}` goes past its size; give its last member a length"
            ));
        }
        if let TypeKind::LongLong { .. } = types.kind(types.innermost(variable.ty)) {
            return Err(format!(
                "`{name}` is a `long long`, which OpenCL C reserves; its `long` has 64 bits"
            ));
        }
    }
    let Some((of_type, align_bytes)) = known else {
        return Err(why_no_layout(module, variable, name));
    };
    // Only an address that becomes an integer could show that a variable has less alignment than its attribute asks for.
    let can_have_less =
        of_type.align_bytes <= MOST_ALIGN_BYTES && !facts.spaces.found.shows_addresses;
    if align_bytes > MOST_ALIGN_BYTES && !can_have_less {
        return Err(format!(
            "`{name}` asks for more than the {MOST_ALIGN_BYTES} bytes of alignment that a buffer is sure to have"
        ));
    }
    Ok(Layout {
        size_bytes: of_type.size_bytes.max(reach_bytes),
        align_bytes: align_bytes.min(MOST_ALIGN_BYTES),
    })
}

fn why_no_layout(module: &Module, variable: &Variable, name: &str) -> String {
    let element = module.types.innermost(variable.ty);
    if module.types.holds_bit_field(element) {
        return format!(
            "the type of `{name}` has bit-fields, which OpenCL C lacks; use whole integers, with masks and shifts"
        );
    }
    if let Some(advice) = advice(&Exporter::describe(module, element)) {
        return advice;
    }
    // A mistake in the initialiser is why an array has no length.
    if let Some(initializer) = variable.initializer
        && let Some(cause) = Evaluation::check(module, variable.ty, initializer.value)
    {
        return cause.message.into();
    }
    let ty = Exporter::describe(module, variable.ty);
    format!(
        "cannot work out the size and alignment of `{name}`, a `{ty}`; use types, lengths and alignments that the source defines"
    )
}

/// How far the initialiser reaches, if it is of a struct, whose last member can be an array of any length.
fn flexible_reach_bytes(module: &Module, variable: &Variable) -> usize {
    let types = &module.types;
    let last = |&ty: &TypeId| Some(types.records[types.record(ty)?].members.last()?.ty);
    let is_flexible = std::iter::successors(Some(variable.ty), last)
        .any(|ty| matches!(types.kind(ty), TypeKind::Array(_, Length::Missing)));
    match variable.initializer {
        Some(initializer) if is_flexible => reach(module, variable.ty, initializer.value).end_bytes,
        _ => 0,
    }
}
