//! What kind of storage a declaration asks for.

use std::collections::{BTreeMap, BTreeSet};

use crate::layout::{Space, Type};
use crate::names::n;
use crate::parse::{Place, Target, Unit};
use crate::rewrite::Input;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A symbol that kernels can write to.
    Mutable,
    /// A symbol that only the host can write to.
    Constant,
    /// Data in the `constant` address space, which nothing changes.
    Table,
}

/// `None` for automatic and `local` variables, samplers, blocks, and other names for Rust's symbols.
pub fn classify(unit: &Unit, id: usize, input: &Input<'_>) -> Option<Class> {
    let variable = &unit.variables[id];
    let Place::Declaration(declaration) = variable.place else { return None };
    let (declaration, ty) = (&unit.declarations[declaration], &variable.ty);
    let (is_file_scope, element) = (declaration.function.is_none(), ty.ty.innermost());
    let pointee = if let Type::Pointer(target, _) = element { Some(&**target) } else { None };
    let is_special = matches!(element, Type::Sampler | Type::Image(_) | Type::Void)
        || pointee.is_some_and(|to| matches!(to.ty, Type::Function));
    if is_special || declaration.specifiers.is_empty() || matches!(variable.redeclares, Some(Target::Symbol(_))) {
        return None;
    }
    let is_static = is_file_scope || declaration.is_static || declaration.is_extern;
    let is_marked_constant = input.markers.range(declaration.specifiers.clone()).any(|(_, &is_constant)| is_constant);
    let is_read_only =
        ty.is_const || pointee.is_some_and(|to| to.space.map_or(to.is_const, |space| space == Space::Constant));
    // From OpenCL C 2.0 on, a variable with no address space is `global`. Before, it could only mean `constant`.
    let has_globals = input.options.standard().is_some_and(|standard| standard.starts_with("CL2"));
    match ty.space {
        Some(Space::Constant) => Some(Class::Table),
        None if is_file_scope && is_read_only && (!has_globals || pointee.is_some()) => Some(Class::Table),
        // Most likely a misspelt or unfinished declaration, about which the driver has more to say.
        None if matches!(element, Type::Opaque(_)) => None,
        None | Some(Space::Global) if is_static => {
            Some(if ty.is_const || is_marked_constant { Class::Constant } else { Class::Mutable })
        }
        _ => None,
    }
}

/// The declarations such as `static const int N = 4;`, whose names may be needed as array lengths and `case` labels.
/// They declare only `const` numbers with no address space, whose addresses are never taken.
pub fn named_numbers(unit: &Unit) -> BTreeSet<usize> {
    let addressed: BTreeSet<_> = (unit.references.iter())
        .filter_map(|reference| {
            let Target::Variable(id) = reference.target else { return None };
            let start = unit.with_parentheses(reference.token..reference.token + 1).start;
            (unit.name_before(start) == n::AMP && !unit.ends_operand(start.wrapping_sub(2))).then_some(id)
        })
        .collect();
    let mut counts = BTreeMap::new();
    for (id, variable) in unit.variables.iter().enumerate() {
        let is_number = variable.value.is_some() && variable.ty.space.is_none() && !addressed.contains(&id);
        if let (Place::Declaration(declaration), true) = (variable.place, is_number) {
            *counts.entry(declaration).or_insert(0) += 1;
        }
    }
    counts.retain(|&declaration, count| unit.declarations[declaration].separators.len() == *count);
    counts.into_keys().collect()
}

/// The size of all the source's tables, as far as it is known.
pub fn table_bytes(unit: &Unit, input: &Input<'_>) -> usize {
    let is_table =
        |&id: &usize| unit.variables[id].initializer.is_some() && classify(unit, id, input) == Some(Class::Table);
    (0..unit.variables.len())
        .filter(is_table)
        .filter_map(|id| unit.variables[id].ty.ty.size_bytes())
        .fold(0, usize::saturating_add)
}
