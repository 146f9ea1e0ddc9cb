//! Refuses what would give a wrong result because a stored pointer's bits are not its address.

use rustc_hash::FxHashSet;

use super::StoredSpaces;
use crate::analysis::{Specialisation, bytes_call, is_address};
use crate::layout::Space;
use crate::plan::Input;
use crate::plan::lifting::{Fate, Lifting};
use crate::syntax::{Declared, ExprId, ExprKind, Id, Module, Record, TypeKind};
use crate::text::diagnostic::Fault;
use crate::text::names::n;

pub fn find(input: Input<'_>, lifting: &Lifting, stored: StoredSpaces, faults: &mut Vec<Fault>) {
    let module = input.module;
    for (id, expression) in module.expressions.iter() {
        let fault = match expression.kind {
            _ if expression.context.is_unevaluated => None,
            ExprKind::Call { .. } => copy_into_integer(input, stored, id),
            ExprKind::Binary(..) if lifting.has_regions => punned_comparison(module, id),
            _ => unknown_load(module, id),
        };
        faults.extend(fault);
    }
    if !input.environment.device.has_zero_nulls {
        faults.extend(unsure_null(input, lifting));
    }
    faults.extend_from_slice(&input.facts.spaces.found.unfollowed);
}

/// The error for a `memcpy` of a stored pointer into an integer, which would then not equal the address.
fn copy_into_integer(
    Input { module, facts, .. }: Input<'_>,
    stored: StoredSpaces,
    call: ExprId,
) -> Option<Fault> {
    let types = &module.types;
    let [to, from, _] = bytes_call(module, call, &["memcpy", "memmove"])?;
    let pointee = |id: ExprId| Some(types.innermost(types.target(module[id].ty)?));
    let (TypeKind::Scalar(scalar) | TypeKind::Vector(scalar, _)) = types.kind(pointee(to)?) else {
        return None;
    };
    if scalar.size_bytes() == 1 || !types.is_pointer(pointee(from)?) {
        return None;
    }
    // An array of pointers has no slot of its own before that of its elements.
    let position = usize::from(types.is_pointer(module[from].ty));
    let is_stored = |&specialisation: &Id<Specialisation>| {
        let slots = facts.spaces.of_expression(Some(specialisation), from);
        slots
            .get(position)
            .is_some_and(|&space| stored.contains(space))
    };
    let specialisations = facts.spaces.specialisations(module[call].context.function?);
    let message = "this copies a pointer into an integer, but this program does not store its pointers as addresses; read the pointer, and cast its value";
    specialisations
        .iter()
        .any(is_stored)
        .then(|| module.fault(call, message))
}

/// The error for setting an address against an integer of a union, which may be the bits of a stored pointer.
fn punned_comparison(module: &Module, id: ExprId) -> Option<Fault> {
    let types = &module.types;
    let ExprKind::Binary(operator, a, b) = module[id].kind else {
        return None;
    };
    let is_relation = operator.is_comparison() || operator == n::MINUS;
    if !is_relation || !types.is_wide(module[a].ty) || !types.is_wide(module[b].ty) {
        return None;
    }
    let is_cast_pointer = |id| match module[module.inner(id)].kind {
        ExprKind::Cast(_, operand) => is_address(module, operand),
        _ => false,
    };
    let is_punned = |id: ExprId| {
        let ExprKind::Member { base, .. } = module[module.inner(id)].kind else {
            return false;
        };
        let record = types.record(types.target(module[base].ty).unwrap_or(module[base].ty));
        record.is_some_and(|it| types.records[it].is_union && types.records[it].holds_pointer)
    };
    let is_mixed = (is_cast_pointer(a) && is_punned(b)) || (is_punned(a) && is_cast_pointer(b));
    let message = "this union may hold a pointer, and this program does not store its pointers as addresses; read the pointer, and cast its value";
    is_mixed.then(|| module.fault(id, message))
}

/// The error for a read through something whose type only the driver knows, which may give a stored pointer.
fn unknown_load(module: &Module, id: ExprId) -> Option<Fault> {
    let types = &module.types;
    let may_be_pointer = |name| {
        let mut records = types.records.iter();
        records.any(|(_, record)| record.holds_pointer && record.indices.contains_key(&name))
    };
    let base = match module[id].kind {
        ExprKind::Deref(base) | ExprKind::Index { base, .. } => base,
        ExprKind::Member { base, name, .. }
            if types.is_unknown(module[id].ty) && may_be_pointer(name) =>
        {
            base
        }
        _ => return None,
    };
    // A name that nothing declares is a mistake, which the driver reports.
    let is_misspelt = module.driver_name(base).is_some();
    let message = "cannot tell the type of this, which may lead to a stored pointer; cast it, or put it in a variable first";
    (types.is_unknown(module[base].ty) && !is_misspelt).then(|| module.fault(base, message))
}

/// The error for a table with a pointer that can only be null, where the host does not know that null's bits.
fn unsure_null(Input { module, facts, .. }: Input<'_>, lifting: &Lifting) -> Option<Fault> {
    let records = records_in_tables(module, lifting);
    let is_in_table = |declares| match declares {
        Declared::Variable(id) => lifting.fates[id] == Fate::Lifted,
        Declared::Member(record, _) => records.contains(&record),
        _ => false,
    };
    let is_transient = |id| {
        let spaces = facts.spaces.of_declarator(None, id);
        spaces.contains(&Space::Private) || spaces.contains(&Space::Local)
    };
    let mut declarators = module.declarators.iter();
    let (id, _) = declarators.find(|&(id, it)| is_in_table(it.declares) && is_transient(id))?;
    let message = "on this driver a table cannot hold a pointer to `private` or `local` memory, not even a null one; make it point to `constant`";
    Some(module.text.fault(module.name_token(id), message))
}

/// The records that the lifted tables are made of.
fn records_in_tables(module: &Module, lifting: &Lifting) -> FxHashSet<Id<Record>> {
    let types = &module.types;
    let variables = module.variables.iter();
    let tables = variables.filter(|&(id, _)| lifting.fates[id] == Fate::Lifted);
    let mut pending: Vec<_> = tables.map(|(_, table)| table.ty).collect();
    let mut records = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        if let Some(record) = types.record(ty)
            && records.insert(record)
        {
            pending.extend(types.records[record].members.iter().map(|member| member.ty));
        }
    }
    records
}
