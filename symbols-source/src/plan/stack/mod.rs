//! Estimates the stack that a work-item takes on PoCL, which inlines helpers and shares no memory between the copies.
//!
//! So an object counts once for each chain of calls that leads to it, be it a variable, a parameter or a temporary.
//! That would refuse everyday code, such as arithmetic on small structs, which takes no stack at all: the compiler
//! splits a small object into numbers if it knows each subscript. Such a variable counts only once. The compiler knows
//! a loop's counter only under `#pragma unroll`, since PoCL unrolls no other loop before it copies the arrays.
//!
//! A value that outlives a barrier is on the stack too, so a vector counts once in a function that reaches one.

mod indexing;

use rustc_hash::FxHashSet;

use super::stopping::reaches_barrier;
use crate::analysis::{Access, CallGraph, Effect, Spaces};
use crate::layout::Space;
use crate::syntax::{
    Class, Declared, ExprId, ExprKind, Family, Function, Id, Init, Module, Site, StatementKind,
    Table, TypeId, TypeKind, Variable,
};

/// A larger object is taken to stay in memory, whatever is done with it.
const MOST_SPLIT_BYTES: usize = 256;

pub struct StackUse {
    /// The variables that are split into numbers.
    split_bytes: Table<Family, usize>,
    /// The objects that stay in memory, with those of each call.
    kept_bytes: Table<Function, usize>,
}

impl StackUse {
    pub fn new(module: &Module, spaces: &Spaces, graph: &CallGraph) -> Self {
        let mut split_bytes: Table<Family, usize> = module.families.blank();
        let mut kept_bytes: Table<Function, usize> = module.functions.blank();
        let (is_changed, bindings) = (changed(module), bindings(module));
        let owners = owners(module);
        let is_varying = varying(module, &owners, &is_changed, &bindings);
        let indexed = indexing::find(module, spaces, &is_changed, &is_varying, &bindings);
        let reaches_barrier = reaches_barrier(module, graph);
        for (id, variable) in module.variables.iter() {
            let Some(function) = owners[id] else {
                continue;
            };
            let is_shared_argument = module.family_of(function).is_kernel && !is_changed[id];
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
            let context = expression.context;
            let Some(function) = context.function.filter(|_| !context.is_unevaluated) else {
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

    pub fn kernel_bytes(&self, module: &Module, graph: &CallGraph, kernel: Id<Function>) -> usize {
        let reached = graph.reach(module.functions[kernel].family).into_iter();
        reached
            .map(|family| self.split_bytes[family])
            .fold(self.kept_bytes[kernel], usize::saturating_add)
    }
}

fn add(total_bytes: &mut usize, more_bytes: usize) {
    *total_bytes = total_bytes.saturating_add(more_bytes);
}

/// The function whose body or parameter list declares each variable.
fn owners(module: &Module) -> Table<Variable, Option<Id<Function>>> {
    let mut owners = module.variables.map(|_, variable| variable.function);
    for (function, _) in module.functions.iter() {
        for &parameter in module.parameters(function) {
            if let Declared::Variable(variable) = module.declarators[parameter].declares {
                owners[variable] = Some(function);
            }
        }
    }
    owners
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

/// The functions of which an expression calls one.
fn callees(module: &Module, id: ExprId) -> &[Id<Function>] {
    match &module[id].kind {
        ExprKind::Call {
            function: Some(function),
            ..
        } => std::slice::from_ref(function),
        ExprKind::Call { callee, .. } => module
            .family(*callee)
            .map_or(&[], |family| &module.families[family].functions),
        _ => &[],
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

/// Whether each variable is written to, or may be through a pointer.
fn changed(module: &Module) -> Table<Variable, bool> {
    let mut is_changed: Table<Variable, bool> = module.variables.blank();
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Variable(variable, _) = expression.kind {
            is_changed[variable] |= Access::of(module, id).effect > Effect::Read;
        }
    }
    is_changed
}

/// Each variable with its initial value, and each parameter with each of its arguments.
fn bindings(module: &Module) -> Vec<(Id<Variable>, ExprId)> {
    let mut bindings = Vec::new();
    for (id, variable) in module.variables.iter() {
        if let Some(Init::Expr(value)) = variable.initializer.map(|it| it.value) {
            bindings.push((id, value));
        }
    }
    for (id, expression) in module.expressions.iter() {
        let ExprKind::Call { arguments, .. } = expression.kind else {
            continue;
        };
        for &callee in callees(module, id) {
            let parameters = module.parameters(callee).iter();
            for (&parameter, &argument) in parameters.zip(&module.lists[arguments]) {
                if let Declared::Variable(variable) = module.declarators[parameter].declares {
                    bindings.push((variable, argument));
                }
            }
        }
    }
    bindings
}

/// Whether each variable's value is still unknown once calls are inlined and loops are unrolled.
fn varying(
    module: &Module,
    owners: &Table<Variable, Option<Id<Function>>>,
    is_changed: &Table<Variable, bool>,
    bindings: &[(Id<Variable>, ExprId)],
) -> Table<Variable, bool> {
    let mut is_varying = module.variables.map(|id, variable| {
        let is_given = owners[id].is_none_or(|function| module.family_of(function).is_kernel)
            && variable.initializer.is_none();
        variable.value.is_none() && (is_changed[id] || is_given)
    });
    let conditions = unrolled_counters(module);
    for &(counter, _) in &conditions {
        is_varying[counter] = false;
    }
    let mut dependents: Table<Variable, Vec<Id<Variable>>> = module.variables.blank();
    for &(variable, value) in bindings.iter().chain(&conditions) {
        for id in module.subtree(value).ids() {
            match module[id].kind {
                ExprKind::Variable(source, _) => dependents[source].push(variable),
                _ => is_varying[variable] |= is_run_time_value(module, id),
            }
        }
    }
    let marked = is_varying.iter().filter(|&(_, &varies)| varies);
    let mut pending: Vec<_> = marked.map(|(id, _)| id).collect();
    while let Some(variable) = pending.pop() {
        for &next in &dependents[variable] {
            if !std::mem::replace(&mut is_varying[next], true) {
                pending.push(next);
            }
        }
    }
    is_varying
}

/// The counter of each `for` under `#pragma unroll`, with the loop's condition.
fn unrolled_counters(module: &Module) -> Vec<(Id<Variable>, ExprId)> {
    let directives = module.text.directives.iter();
    let hinted: FxHashSet<usize> = directives
        .filter(|directive| directive.text.trim_end().ends_with(" unroll"))
        .map(|directive| directive.before)
        .collect();
    let mut counters = Vec::new();
    for (_, statement) in module.statements.iter() {
        if let StatementKind::Loop(Some(condition)) = statement.kind
            && hinted.contains(&(statement.span.start as usize))
        {
            for id in module.subtree(condition).ids() {
                if let ExprKind::Variable(variable, declarator) = module[id].kind
                    && let declaration = module.declarators[declarator].declaration
                    && let Site::Loop(span) = module.declarations[declaration].site
                    && statement.span.contains(span)
                {
                    counters.push((variable, condition));
                }
            }
        }
    }
    counters
}

fn is_run_time_value(module: &Module, id: ExprId) -> bool {
    use ExprKind::*;
    matches!(
        module[id].kind,
        Call { .. } | Slot(_) | Deref(_) | Index { .. } | Member { .. }
    )
}
