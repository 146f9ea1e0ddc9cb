//! Estimates the stack that a work-item takes on PoCL, which inlines helpers and shares no memory between the copies.
//!
//! So an object counts once for each chain of calls that leads to it, be it a variable, a parameter or a temporary.
//! That would refuse everyday code, such as arithmetic on small structs, which takes no stack at all: the compiler
//! splits a small object into numbers if it knows each subscript. Such a variable counts only once. The compiler knows
//! a loop's counter only under `#pragma unroll`, since PoCL unrolls no other loop before it copies the arrays.
//!
//! A value that outlives a barrier is on the stack too, so a vector counts once in a function that reaches one.

mod indexing;
mod values;

use rustc_hash::FxHashSet;

use self::values::{Values, callees};
use super::stopping::reaches_barrier;
use crate::analysis::{CallGraph, Spaces};
use crate::layout::Space;
use crate::syntax::{
    Class, ExprId, ExprKind, Family, Function, Id, Module, Table, TypeId, TypeKind, Variable,
};

/// A larger object is taken to stay in memory, whatever is done with it.
const MOST_SPLIT_BYTES: usize = 256;

pub struct StackUse {
    /// The size of the variables that are split into numbers.
    split_bytes: Table<Family, usize>,
    /// The size of the objects that stay in memory, with those of each call.
    kept_bytes: Table<Function, usize>,
}

impl StackUse {
    pub fn new(module: &Module, spaces: &Spaces, graph: &CallGraph) -> Self {
        let mut split_bytes: Table<Family, usize> = module.families.blank();
        let mut kept_bytes: Table<Function, usize> = module.functions.blank();
        let values = Values::new(module);
        let indexed = indexing::find(module, spaces, &values);
        let reaches_barrier = reaches_barrier(module, graph);
        for (id, variable) in module.variables.iter() {
            let Some(function) = values.owners[id] else {
                continue;
            };
            let is_shared_argument = module.family_of(function).is_kernel && !values.is_changed[id];
            if !has_own_copy(module, variable, is_shared_argument) {
                continue;
            }
            let family = module.functions[function].family;
            let size_bytes = match module.types.kind(variable.ty) {
                TypeKind::Vector(..) if reaches_barrier[family] => {
                    module.types.size_bytes(variable.ty).unwrap_or(0)
                }
                _ => aggregate_bytes(module, variable.ty),
            };
            if size_bytes > MOST_SPLIT_BYTES || indexed.contains(&id) {
                add(&mut kept_bytes[function], size_bytes);
            } else if variable.class == Class::Automatic {
                add(&mut split_bytes[family], size_bytes);
            }
        }
        let mut calls: Table<Function, Vec<ExprId>> = module.functions.blank();
        for (id, expression) in module.expressions.iter() {
            if expression.context.is_unevaluated {
                continue;
            }
            let Some(function) = expression.context.function else {
                continue;
            };
            add(&mut kept_bytes[function], temporary_bytes(module, id));
            if !callees(module, id).is_empty() {
                calls[function].push(id);
            }
        }
        add_calls(module, &calls, &mut kept_bytes);
        Self {
            split_bytes,
            kept_bytes,
        }
    }

    /// `reached` is the kernel with all its helpers.
    pub fn kernel_bytes(&self, kernel: Id<Function>, reached: &[Id<Family>]) -> usize {
        reached
            .iter()
            .map(|&family| self.split_bytes[family])
            .fold(self.kept_bytes[kernel], usize::saturating_add)
    }
}

fn add(total_bytes: &mut usize, more_bytes: usize) {
    *total_bytes = total_bytes.saturating_add(more_bytes);
}

fn aggregate_bytes(module: &Module, ty: TypeId) -> usize {
    match module.types.kind(ty) {
        TypeKind::Array(..) | TypeKind::Record(_) => module.types.size_bytes(ty).unwrap_or(0),
        _ => 0,
    }
}

/// All work-items share a `const` table of constants, and an argument of the kernel that they only read.
fn has_own_copy(module: &Module, variable: &Variable, is_shared_argument: bool) -> bool {
    let qualifiers = module.types.qualifiers(variable.ty);
    let is_computed = |id: ExprId| match module[id].kind {
        ExprKind::Variable(other, _) => module.variables[other].value.is_none(),
        ExprKind::Call { .. } | ExprKind::Slot(_) => true,
        _ => false,
    };
    match variable.class {
        Class::Automatic if qualifiers.space == Some(Space::Local) => false,
        Class::Automatic if qualifiers.is_const => variable
            .initializer
            .is_some_and(|it| it.expressions.ids().any(is_computed)),
        Class::Automatic => true,
        Class::Parameter => !module.types.is_array(variable.ty) && !is_shared_argument,
        _ => false,
    }
}

/// A value that is a whole initialiser, or is returned, is made in its final place.
fn temporary_bytes(module: &Module, id: ExprId) -> usize {
    let is_temporary = match module[id].kind {
        ExprKind::Call { .. } | ExprKind::Conditional { .. } => {
            module[module.outer(id)].parent.is_some()
        }
        ExprKind::CompoundLiteral(..) => true,
        _ => false,
    };
    let size_bytes = aggregate_bytes(module, module[id].ty);
    if is_temporary && size_bytes > MOST_SPLIT_BYTES {
        size_bytes
    } else {
        0
    }
}

/// Adds the callee's bytes for each call. A chain of calls can be long, so the search keeps a stack of its own.
fn add_calls(
    module: &Module,
    calls: &Table<Function, Vec<ExprId>>,
    sizes_bytes: &mut Table<Function, usize>,
) {
    let mut seen = FxHashSet::default();
    let mut pending: Vec<_> = calls.iter().map(|(id, _)| (id, false)).collect();
    while let Some((function, are_callees_done)) = pending.pop() {
        if are_callees_done {
            for &call in &calls[function] {
                let others = callees(module, call).iter().filter(|&&id| id != function);
                let most_bytes = others.map(|&id| sizes_bytes[id]).max();
                add(&mut sizes_bytes[function], most_bytes.unwrap_or(0));
            }
        } else if seen.insert(function) {
            pending.push((function, true));
            for &call in &calls[function] {
                pending.extend(callees(module, call).iter().map(|&id| (id, false)));
            }
        }
    }
}
