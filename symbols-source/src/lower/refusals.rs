//! Refuses what a driver would crash on or get wrong, where no other text would do.

use super::alignment::{has_misaligned_member, has_unaligned_offset};
use super::evaluation::{is_constant, is_evaluated};
use super::homes::{Home, home_and_space, private_home};
use super::workarounds::overaligned_variables;
use super::{Lowering, Scope};
use crate::layout::Space;
use crate::syntax::{Class, ExprId, ExprKind, Length, Module, TypeKind};
use crate::text::diagnostic::Fault;

/// Adds an error for each of the item's expressions that the driver cannot be given.
pub fn find(lowering: &Lowering<'_>, scope: Scope<'_>, faults: &mut Vec<Fault>) {
    let module = lowering.input.module;
    let device = lowering.device();
    let evaluated = || {
        scope
            .item
            .expressions
            .ids()
            .filter(|&id| is_evaluated(module, id))
    };
    if device.aborts_on_rare_types {
        faults.extend(evaluated().filter_map(|id| rare_type(module, id)));
    }
    if device.mishandles_structs {
        let message = "this driver would misread a packed struct in `private` memory at an index that is no constant; \
            do not pack the struct, or keep the array in `global` or `constant` memory";
        let found = evaluated().filter(|&id| indexes_packed_struct(lowering, scope, id));
        faults.extend(found.map(|id| module.fault(id, message)));
        let message = "this driver would misread a packed struct's unaligned member in `private` or `local` memory; \
            do not pack the struct, or read and write its members one by one through a `global` pointer";
        let found = evaluated().filter(|&id| puts_unaligned_member_in_memory(lowering, scope, id));
        faults.extend(found.map(|id| module.fault(id, message)));
    }
    faults.extend(overaligned_variables(lowering, scope));
    if device.abandons_generic_pointers && module.language.driver_space == Space::Generic {
        let message =
            "this driver cannot run generic pointers, which this makes; build for OpenCL C 1.2";
        let first = evaluated().find(|&id| makes_generic_pointer(lowering, scope, id));
        faults.extend(first.map(|id| module.fault(id, message)));
    }
}

/// The error for an expression whose type makes the driver end the process.
fn rare_type(module: &Module, id: ExprId) -> Option<Fault> {
    let types = &module.types;
    let is_flexible = |ty| {
        let last = types
            .record(ty)
            .and_then(|record| types.records[record].members.last());
        last.is_some_and(|last| matches!(types.kind(last.ty), TypeKind::Array(_, Length::Missing)))
    };
    let advice = if matches!(types.kind(module[id].ty), TypeKind::LongLong { .. })
        && !is_constant(module, id)
    {
        "a `long long`, which has 128 bits in OpenCL C; write `long`, and `L` for `LL`"
    } else if let ExprKind::Member { base, .. } = module[id].kind
        && is_flexible(types.target(module[base].ty).unwrap_or(module[base].ty))
    {
        "a struct with a flexible array member; give the member a length"
    } else {
        return None;
    };
    Some(module.fault(id, format!("this driver would end the process on {advice}")))
}

/// Whether the expression is a `private` packed struct that a run-time index picks. The driver then takes its members to be aligned.
fn indexes_packed_struct(lowering: &Lowering<'_>, scope: Scope<'_>, id: ExprId) -> bool {
    let module = lowering.input.module;
    matches!(module[id].kind, ExprKind::Index { index, .. } if !is_constant(module, index))
        && has_misaligned_member(&module.types, module[id].ty)
        && private_home(lowering, scope, id).is_some()
}

/// Whether the expression is a struct with an unaligned member that is in `local` memory, or is copied to or from `private` memory.
///
/// The driver rounds such a member's address down. One whose members are only set and read stays in registers, and is right.
fn puts_unaligned_member_in_memory(lowering: &Lowering<'_>, scope: Scope<'_>, id: ExprId) -> bool {
    let module = lowering.input.module;
    let is_whole_struct = matches!(module.types.kind(module[id].ty), TypeKind::Record(_))
        && module[id].is_lvalue
        && module.inner(id) == id;
    if !is_whole_struct || !has_unaligned_offset(&module.types, module[id].ty) {
        return false;
    }
    let is_in_buffer = |lvalue| match home_and_space(lowering, scope, lvalue) {
        Some((_, space)) => matches!(space, Space::Global | Space::Constant),
        None => matches!(module[lvalue].kind, ExprKind::Slot(_)),
    };
    match home_and_space(lowering, scope, id) {
        Some((_, Space::Local)) => return true,
        // A kernel's argument is copied from a buffer.
        Some((Home::Variable(variable), _))
            if module.variables[variable].class == Class::Parameter =>
        {
            let family = module.caller(id);
            return family.is_some_and(|family| module.families[family].is_kernel);
        }
        _ => {}
    }
    let parent = module[module.outer(id)].parent;
    is_in_buffer(id)
        && match parent.map(|parent| module[parent].kind) {
            Some(ExprKind::Member { .. } | ExprKind::AddressOf(_)) => false,
            Some(ExprKind::Assign(_, to, from)) => !is_in_buffer(to) || !is_in_buffer(from),
            _ => true,
        }
}

/// Whether the expression is a generic pointer, or a call of a built-in function that takes one.
fn makes_generic_pointer(lowering: &Lowering<'_>, scope: Scope<'_>, id: ExprId) -> bool {
    let module = lowering.input.module;
    let spaces = &lowering.input.facts.spaces;
    let space = |id| spaces.of_target(module, scope.specialisation, id);
    let ExprKind::Call {
        callee, arguments, ..
    } = module[id].kind
    else {
        return space(id) == Some(Space::Generic) && !is_constant(module, id);
    };
    let name = module
        .driver_name(callee)
        .map_or("", |name| module.spelling(name));
    let is_new_atomic = name.starts_with("atomic_")
        && ["fetch", "load", "store", "init", "exchange", "flag"]
            .iter()
            .any(|word| name.contains(word));
    let takes_generic = is_new_atomic
        || name.starts_with("vload")
        || name.starts_with("vstore")
        || matches!(
            name,
            "fract" | "frexp" | "lgamma_r" | "modf" | "remquo" | "sincos"
        );
    takes_generic
        && !module.lists[arguments]
            .iter()
            .any(|&it| space(it) == Some(Space::Constant))
}
