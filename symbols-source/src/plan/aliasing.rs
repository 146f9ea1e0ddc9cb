//! Finds the accesses that may reach memory through another type than it has, in a program with C or CUDA in it.
//!
//! Drivers optimise as if a store of an `int` could not change a `float`, and take no option that stops this. But code
//! that copies a struct as words, or reads a `float`'s bits through a cast, is common, and nvcc runs it as it is written.
//!
//! A pointer that a cast has made can go anywhere, so only its type is followed. Once some pointer is *punned* to point
//! to `int`, every access to an `int` through a pointer is marked `may_alias`. A program with no pun is left as it is.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Input;
use crate::analysis::{Access, Effect, dereferenced};
use crate::check::is_null;
use crate::syntax::{ExprId, ExprKind, Module, StatementKind, TypeId, TypeKind, Types};
use crate::text::sources::Dialect;

/// The types that compilers tell apart. All pointers count as one, which is `Void` here.
type Leaves = FxHashSet<TypeKind>;

/// Finds each access that may be punned, with the operand that is its pointer.
pub fn find(input: Input<'_>) -> BTreeMap<ExprId, ExprId> {
    let module = input.module;
    let types = &module.types;
    let mut accesses = BTreeMap::new();
    let is_opencl = module
        .text
        .units
        .iter()
        .all(|unit| unit.dialect == Dialect::OpenCl);
    if is_opencl || !input.environment.device.assumes_strict_aliasing {
        return accesses;
    }
    let is_all_punned = converts_void_pointers(module);
    let punned = punned_types(module);
    if punned.is_empty() && !is_all_punned {
        return accesses;
    }
    for (id, expression) in module.expressions.iter() {
        let Some(pointer) = dereferenced(module, id) else {
            continue;
        };
        if !types.is_pointer(module[pointer].ty) || expression.context.function.is_none() {
            continue;
        }
        let access = Access::of(module, id);
        let mut reached = Leaves::default();
        add_leaves(types, module[access.whole].ty, &mut reached);
        let is_punned = reached
            .iter()
            .any(|leaf| is_all_punned || punned.contains(leaf));
        if is_punned && matches!(access.effect, Effect::Read | Effect::Write) {
            accesses.insert(id, pointer);
        }
    }
    accesses
}

/// What the results of casts point to, and the pointers in unions.
fn punned_types(module: &Module) -> Leaves {
    let types = &module.types;
    let pointee = |ty| Some(types.kind(types.innermost(types.target(ty)?)));
    let mut targets = FxHashSet::default();
    for (_, expression) in module.expressions.iter() {
        if let ExprKind::Cast(_, operand) = expression.kind
            && types.is_pointer(expression.ty)
            && pointee(expression.ty) != pointee(module[operand].ty)
            && !is_null(module, operand)
        {
            targets.extend(types.target(expression.ty));
        }
    }
    for (_, record) in types.records.iter().filter(|(_, record)| record.is_union) {
        let pointers = record
            .members
            .iter()
            .filter(|member| types.is_pointer(member.ty));
        targets.extend(pointers.filter_map(|member| types.target(member.ty)));
    }
    let mut leaves = Leaves::default();
    for target in targets {
        add_leaves(types, target, &mut leaves);
    }
    leaves
}

/// Whether a C unit uses a `void *` other than in a cast. C converts one to any pointer with no word of that.
fn converts_void_pointers(module: &Module) -> bool {
    let types = &module.types;
    let statements = module.statements.iter();
    let discarded: FxHashSet<_> = statements
        .filter_map(|(_, statement)| match statement.kind {
            StatementKind::Expression(value) => value,
            _ => None,
        })
        .collect();
    module.expressions.iter().any(|(id, expression)| {
        let is_void_pointer = types.is_pointer(expression.ty)
            && types
                .target(expression.ty)
                .is_some_and(|target| types.kind(target) == TypeKind::Void);
        let parent = expression.parent.map(|parent| module[parent].kind);
        is_void_pointer
            && !matches!(parent, Some(ExprKind::Cast(..) | ExprKind::Paren(_)))
            && !discarded.contains(&id)
            && module
                .text
                .unit(expression.span.start)
                .is_some_and(|unit| unit.dialect == Dialect::C)
            && !is_null(module, id)
    })
}

/// Adds the numbers and pointers that a type is made of. Characters and vectors may alias anything already.
fn add_leaves(types: &Types, ty: TypeId, leaves: &mut Leaves) {
    let mut pending = vec![ty];
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        match types.kind(types.innermost(ty)) {
            TypeKind::Record(record) if seen.insert(record) => {
                pending.extend(types.records[record].members.iter().map(|member| member.ty));
            }
            TypeKind::Scalar(scalar) if scalar.size_bytes() > 1 => {
                leaves.insert(TypeKind::Scalar(scalar.unsigned()));
            }
            TypeKind::Pointer(_) => {
                leaves.insert(TypeKind::Void);
            }
            TypeKind::Bool => {
                leaves.insert(TypeKind::Bool);
            }
            _ => {}
        }
    }
}
