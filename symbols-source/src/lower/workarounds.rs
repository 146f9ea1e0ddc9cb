//! Steers code around what rusticl's compiler gets wrong.
//!
//! Most of its bugs come from what it can prove, so the remedy is to add [`UNKNOWN_ZERO`], which it cannot know to be zero.
//!
//! | Source | Bug | Becomes |
//! |---|---|---|
//! | `(float *)points` | It reaches the wrong bytes through a cast to or from a struct. | `(float *)((uintptr_t)points + zero)` |
//! | `a < 1L` | It compares a widened `int` with a constant as unsigned. | `a + zero < 1L` |
//! | An aligned `local` variable | It ignores the attribute. | An array of vectors in the variable's place |

use super::alignment::{aligned_vector, natural_align_bytes};
use super::changes::Changes;
use super::evaluation::{is_constant, is_evaluated};
use super::{Lowering, Scope};
use crate::layout::{Layout, Scalar};
use crate::output::emit::Edits;
use crate::settings::device::UNKNOWN_ZERO;
use crate::syntax::{Declared, ExprId, ExprKind, Id, Module, TypeId, TypeKind, Types, Variable};
use crate::text::diagnostic::Fault;
use crate::text::names::n;

/// Applies the workaround that this expression needs on the device, if there is one.
pub fn expression(lowering: &Lowering<'_>, id: ExprId, changes: &mut Changes) {
    let module = lowering.input.module;
    let device = lowering.device();
    let types = &module.types;
    let expression = &module[id];
    if !is_evaluated(module, id) {
        return;
    }
    let mut wrap = |operand: ExprId, before: String, after: String| {
        changes.wrap(id, module[operand].span, before, after);
    };
    match expression.kind {
        ExprKind::Cast(_, operand)
            if device.misreads_cast_pointers
                && reinterprets(types, module[operand].ty, expression.ty)
                && !is_constant(module, id) =>
        {
            wrap(
                operand,
                "((uintptr_t)(".to_owned(),
                format!(") + {UNKNOWN_ZERO})"),
            );
        }
        ExprKind::Binary(n::LT | n::GT | n::LE | n::GE, a, b)
            if device.miscompares_longs
                && compares_longs(module, [a, b])
                && !is_constant(module, id) =>
        {
            wrap(a, "((".to_owned(), format!(") + (long)({UNKNOWN_ZERO}))"));
        }
        ExprKind::Variable(variable, _) if realigned(lowering, variable).is_some() => {
            // The variable stays declared, but only to give its type to the stand-in's bytes.
            let address = device.address_to_cast(stand_in(lowering, variable));
            wrap(id, "(*(__typeof__(".to_owned(), format!(") *){address})"));
        }
        _ => {}
    }
}

/// The size of a `ulong16`, and so the most alignment that a stand-in can have.
const WIDEST_VECTOR_BYTES: usize = 128;

/// The errors for the item's `local` variables that ask for more alignment than a stand-in has, if the program could notice.
pub fn overaligned_variables(lowering: &Lowering<'_>, scope: Scope<'_>) -> Vec<Fault> {
    let module = lowering.input.module;
    let mut faults = Vec::new();
    if !lowering.input.facts.spaces.found.shows_addresses {
        return faults;
    }
    for id in scope.item.declarators.ids() {
        if let Declared::Variable(variable) = module.declarators[id].declares
            && realigned(lowering, variable).is_some_and(|it| it.align_bytes > WIDEST_VECTOR_BYTES)
        {
            let message = format!(
                "this driver cannot align a `local` variable to more than {WIDEST_VECTOR_BYTES} bytes"
            );
            faults.push(module.text.fault(module.name_token(id), message));
        }
    }
    faults
}

/// Declares the arrays that stand in for the item's aligned `local` variables.
pub fn declare_stand_ins(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    for declarator in &module.declarators[scope.item.declarators] {
        if let Declared::Variable(variable) = declarator.declares
            && let Some(layout) = realigned(lowering, variable)
        {
            // A vector is aligned to its size.
            let vector_bytes = layout.align_bytes.clamp(16, WIDEST_VECTOR_BYTES);
            let text = format!(
                "__local {} {}[{}]; ",
                aligned_vector(vector_bytes),
                stand_in(lowering, variable),
                layout.size_bytes.div_ceil(vector_bytes).max(1)
            );
            edits.insert_before(
                module.declarations[declarator.declaration].specifiers.start,
                text,
            );
        }
    }
}

/// The address that a `local` variable has for the driver.
pub fn local_address(lowering: &Lowering<'_>, variable: Id<Variable>) -> String {
    match realigned(lowering, variable) {
        Some(_) => stand_in(lowering, variable),
        None => format!("&{}", lowering.input.module.variable_name(variable)),
    }
}

fn stand_in(lowering: &Lowering<'_>, variable: Id<Variable>) -> String {
    let name = lowering.input.module.variable_name(variable);
    format!(
        "{}aligned{}_{name}",
        lowering.spelling.prefix,
        variable.index()
    )
}

/// The layout of a `local` variable, if the driver would give it less alignment than it asks for.
fn realigned(lowering: &Lowering<'_>, id: Id<Variable>) -> Option<Layout> {
    let module = lowering.input.module;
    let types = &module.types;
    let variable = &module.variables[id];
    if !module.is_in_local_memory(id) || !lowering.device().ignores_alignment {
        return None;
    }
    let layout = types.layout(variable.ty)?;
    let align_bytes = variable.alignment.at_least(layout.align_bytes)?;
    (align_bytes > natural_align_bytes(types, variable.ty)).then_some(Layout {
        align_bytes,
        ..layout
    })
}

/// Whether a cast between these types changes what a pointer points to. A `void *` counts too, since it may have been a
/// struct's address.
fn reinterprets(types: &Types, from: TypeId, to: TypeId) -> bool {
    let pointee = |ty| Some(types.kind(types.innermost(types.target(ty)?)));
    let (Some(from), Some(to)) = (pointee(from), pointee(to)) else {
        return false;
    };
    from != to
}

/// Whether both operands are integers that are compared as signed `long`s.
fn compares_longs(module: &Module, operands: [ExprId; 2]) -> bool {
    let kinds = operands.map(|operand| module.types.kind(module[operand].ty));
    kinds.contains(&TypeKind::Scalar(Scalar::Long))
        && !kinds.contains(&TypeKind::Scalar(Scalar::ULong))
        && operands
            .iter()
            .all(|&operand| module.types.is_integer(module[operand].ty))
}
