//! Keeps each group's `local` variables its own on PoCL.
//!
//! Clang makes a kernel's `local` variable a global of the LLVM module, and PoCL later gives each group a copy by
//! replacing that global inside the kernel alone. In between, the optimiser sees that every call of a `static` helper
//! passes the same address, and moves the address into the helper. There it is never replaced, so all groups share it.
//!
//! The optimiser cannot do that to a function that other modules could call. So each `static` helper that could be
//! given such an address is *exported*: it is declared `extern`, under a name that the driver's library does not have.
//!
//! The variables of a kernel that another kernel calls are not replaced either. OpenCL leaves their meaning to the
//! driver, so that is an error. It is one on Oclgrind too, which cannot run such a call.

use super::{Input, Signatures};
use crate::interface::launch::Hidden;
use crate::layout::Space;
use crate::syntax::{Declarator, Family, Function, Id, Module, Table, TypeId, TypeKind, Types};
use crate::text::diagnostic::Fault;

/// Whether each function is exported.
pub fn exported(input: Input<'_>, signatures: &Signatures) -> Table<Family, bool> {
    let module = input.module;
    if !input.environment.device.shares_local_variables {
        return module.families.blank();
    }
    let mut has_variable: Table<Family, bool> = module.families.blank();
    for (family, _) in local_variables(module) {
        has_variable[family] = true;
    }
    let is_reached = input.facts.graph.below(&has_variable);
    module.families.map(|id, family| {
        let takes_address = |&function: &Id<Function>| {
            let mut parameters = module.parameters(function).iter();
            parameters.any(|&parameter| may_hold_local_address(input, function, parameter))
        };
        let takes_variable = is_reached[id] && family.functions.iter().any(takes_address);
        let takes_flag = signatures.needs[id].contains(&Hidden::GroupStopped);
        let takes_bounds = is_reached[id] && signatures.needs[id].contains(&Hidden::Bounds);
        family.is_static && (takes_variable || takes_flag || takes_bounds)
    })
}

pub fn refuse_called_kernels(input: Input<'_>, faults: &mut Vec<Fault>) {
    if !input.environment.device.mishandles_called_kernels {
        return;
    }
    let module = input.module;
    for (family, declarator) in local_variables(module) {
        if module.families[family].is_kernel && input.facts.graph.is_called(family) {
            let message = format!(
                "the kernel `{}` is also called as a function, and then this driver cannot give each group its \
                 `local` variables; move its body into a helper that takes pointers to them",
                module.family_name(family)
            );
            faults.push(module.text.fault(module.name_token(declarator), message));
        }
    }
}

/// The declarators of all `local` variables, each with its function.
fn local_variables(module: &Module) -> impl Iterator<Item = (Id<Family>, Id<Declarator>)> {
    let variables = module.variables.iter();
    variables
        .filter(|&(id, _)| module.is_in_local_memory(id))
        .filter_map(|(_, variable)| {
            Some((
                module.functions[variable.function?].family,
                variable.declarator,
            ))
        })
}

fn may_hold_local_address(
    input: Input<'_>,
    function: Id<Function>,
    parameter: Id<Declarator>,
) -> bool {
    let types = &input.module.types;
    let spaces = &input.facts.spaces;
    let ty = input.module.declarators[parameter].ty;
    let Some(target) = types.target(ty) else {
        return has_room_for_address(types, ty);
    };
    spaces
        .specialisations(function)
        .iter()
        .any(|&specialisation| {
            let inferred = spaces.of_declarator(Some(specialisation), parameter);
            match types.qualifiers(target).space.or(inferred.first().copied()) {
                Some(Space::Global | Space::Constant) => false,
                // The optimiser can pass the pointee in the place of such a pointer.
                Some(Space::Private) => has_room_for_address(types, target),
                _ => true,
            }
        })
}

fn has_room_for_address(types: &Types, ty: TypeId) -> bool {
    match types.kind(types.innermost(ty)) {
        TypeKind::Bool | TypeKind::Image(..) | TypeKind::Sampler => false,
        TypeKind::Scalar(scalar) | TypeKind::Vector(scalar, _) => {
            scalar.unsigned() == types.difference().unsigned()
        }
        _ => true,
    }
}
