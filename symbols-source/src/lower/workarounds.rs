//! Steers code around what rusticl's compiler gets wrong.
//!
//! Most of its faults come from what it can prove, so the remedy is a zero that it cannot know to be one.
//!
//! | Source | Fault | Becomes |
//! |---|---|---|
//! | `(float *)points` | It reaches the wrong bytes through a cast to or from a struct. | `(float *)((uintptr_t)points + zero)` |
//! | `a < 1L` | It compares a widened `int` with a constant as unsigned. | `a + zero < 1L` |
//! | An aligned `local` variable | It ignores the attribute. | An array of vectors in the variable's place |

use super::disguises::aligned_vector;
use super::expressions::Changes;
use super::{Lowering, Scope};
use crate::check::evaluate;
use crate::layout::{Layout, Scalar, Space};
use crate::output::emit::Edits;
use crate::settings::device::UNKNOWN_ZERO;
use crate::syntax::{Declared, ExprId, ExprKind, Id, Module, TypeId, TypeKind, Types, Variable};
use crate::text::names::n;

pub fn expression(lowering: &Lowering<'_>, id: ExprId, changes: &mut Changes) {
    let (module, device) = (lowering.input.module, lowering.input.environment.device);
    let (types, expression) = (&module.types, &module[id]);
    if expression.context.function.is_none() || expression.context.is_unevaluated {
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
            let address = device.address_to_cast(stand_in(lowering, variable));
            wrap(id, "(*(__typeof__(".to_owned(), format!(") *){address})"));
        }
        _ => {}
    }
}

/// Declares the arrays that stand in for the item's aligned `local` variables.
pub fn declare_stand_ins(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    for declarator in &module.declarators[scope.item.declarators] {
        if let Declared::Variable(variable) = declarator.declares
            && let Some(layout) = realigned(lowering, variable)
        {
            let vector_bytes = layout.align_bytes.clamp(16, 128);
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
    let (types, variable) = (&module.types, &module.variables[id]);
    if !module.is_in_local_memory(id) || !lowering.input.environment.device.ignores_alignment {
        return None;
    }
    let layout = types.layout(variable.ty)?;
    let align_bytes = variable.alignment.at_least(layout.align_bytes)?;
    (align_bytes > natural_align_bytes(types, variable.ty)).then_some(Layout {
        align_bytes,
        ..layout
    })
}

/// The alignment that a type has with no attribute anywhere in it.
pub fn natural_align_bytes(types: &Types, ty: TypeId) -> usize {
    let element = types.bare(types.innermost(ty));
    match types.record(element) {
        Some(record) => {
            let members = types.records[record].members.iter();
            members
                .map(|member| natural_align_bytes(types, member.ty))
                .max()
                .unwrap_or(1)
        }
        None => types.layout(element).map_or(1, |layout| layout.align_bytes),
    }
}

/// Whether it may stand where only a constant can. The address of a variable is not one here.
pub fn is_constant(module: &Module, id: ExprId) -> bool {
    let names_object = |inner: ExprId| {
        !module[inner].context.is_unevaluated
            && match module[inner].kind {
                ExprKind::Variable(variable, _) => module.variables[variable].value.is_none(),
                ExprKind::Slot(_) | ExprKind::State { .. } | ExprKind::CompoundLiteral(..) => true,
                ExprKind::Call { .. } => evaluate(module, inner).is_none(),
                _ => false,
            }
    };
    !module.subtree(id).ids().any(names_object)
}

/// A `void *` counts too, since it may have been a struct's address.
fn reinterprets(types: &Types, from: TypeId, to: TypeId) -> bool {
    let pointee = |ty| Some(types.kind(types.innermost(types.target(ty)?)));
    let (Some(from), Some(to)) = (pointee(from), pointee(to)) else {
        return false;
    };
    from != to
}

fn compares_longs(module: &Module, operands: [ExprId; 2]) -> bool {
    let kinds = operands.map(|operand| module.types.kind(module[operand].ty));
    kinds.contains(&TypeKind::Scalar(Scalar::Long))
        && !kinds.contains(&TypeKind::Scalar(Scalar::ULong))
        && operands
            .iter()
            .all(|&operand| module.types.is_integer(module[operand].ty))
}

/// The object that an lvalue is a part of.
pub enum Home {
    Variable(Id<Variable>),
    /// What some pointer leads to.
    Pointee,
}

/// `None` if the lvalue cannot be in `private` memory.
pub fn private_home(lowering: &Lowering<'_>, scope: Scope<'_>, whole: ExprId) -> Option<Home> {
    let (home, space) = home_and_space(lowering, scope, whole)?;
    matches!(space, Space::Private | Space::Generic).then_some(home)
}

/// `None` if the expression is neither part of a variable nor reached through a pointer whose space is known.
pub fn home_and_space(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    mut whole: ExprId,
) -> Option<(Home, Space)> {
    let (module, spaces) = (lowering.input.module, &lowering.input.facts.spaces);
    loop {
        whole = match module[whole].kind {
            ExprKind::Paren(base)
            | ExprKind::Deref(base)
            | ExprKind::Index { base, .. }
            | ExprKind::Member { base, .. } => base,
            ExprKind::Variable(variable, _) => {
                let space = if module.is_in_local_memory(variable) {
                    Space::Local
                } else {
                    module.variables[variable].class.space()
                };
                return Some((Home::Variable(variable), space));
            }
            _ => return None,
        };
        if module.types.is_pointer(module[whole].ty) {
            let space = spaces.of_target(module, scope.specialisation, whole)?;
            return Some((Home::Pointee, space));
        }
    }
}
