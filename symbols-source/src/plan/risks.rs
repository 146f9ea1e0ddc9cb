//! The constants that some driver refuses, misreads or dies of, and that are therefore lifted.

use super::Input;
use crate::analysis::{Access, Effect};
use crate::check::{Constant, evaluate};
use crate::syntax::{Class, ExprId, ExprKind, Length, Module, Target, TypeId, TypeKind, Variable};

/// SPIR-V has no longer constant, and a driver that goes through it ends the process.
const MOST_ELEMENTS: usize = 65_532;

/// Whether some driver refuses the table or dies of it, or this one may.
pub fn is_risky(input: Input<'_>, table: &Variable) -> bool {
    let module = input.module;
    let device = input.environment.device;
    let is_portable = matches!(
        table.class,
        Class::Table {
            is_in_portable_scope: true
        }
    );
    let Some(initializer) = table.initializer else {
        return true;
    };
    if !is_portable || has_long_array(module, table.ty) {
        return true;
    }
    let element = module.types.innermost(table.ty);
    if device.misreads_constant_triples
        && matches!(module.types.kind(element), TypeKind::Vector(_, 3))
    {
        return true;
    }
    let is_addressed_literal = |id| {
        matches!(module[id].kind, ExprKind::CompoundLiteral(..))
            && Access::of(module, id).effect == Effect::Escape
    };
    module.types.holds_pointer(table.ty)
        && (!device.initializes_pointers || initializer.expressions.ids().any(is_addressed_literal))
}

/// Whether the driver's compiler would make a risky table by itself. It makes one of each string, and of a local array or
/// struct whose initialiser is constant.
pub fn has_risky_hidden_table(input: Input<'_>) -> bool {
    let module = input.module;
    let found = &input.facts.spaces.found;
    if found
        .texts
        .iter()
        .any(|&text| has_long_array(module, module[text].ty))
    {
        return true;
    }
    let mut pointers = found.placed.iter().map(|placed| placed.value);
    !input.environment.device.initializes_pointers
        && pointers
            .any(|id| module[id].context.function.is_some() && points_into_constant(module, id))
}

fn points_into_constant(module: &Module, pointer: ExprId) -> bool {
    let Some(Constant::Address(address)) = evaluate(module, pointer) else {
        return false;
    };
    match address.target {
        Target::Variable(id) => module.variables[id].class.is_table(),
        target => matches!(target, Target::Text(_)),
    }
}

fn has_long_array(module: &Module, ty: TypeId) -> bool {
    let types = &module.types;
    types
        .size_bytes(ty)
        .is_some_and(|size_bytes| size_bytes > MOST_ELEMENTS)
        && match types.kind(ty) {
            TypeKind::Array(element, Length::Known(length)) => {
                length > MOST_ELEMENTS || has_long_array(module, element)
            }
            // Its members need not be searched: nothing is lost by lifting one so large.
            _ => true,
        }
}
