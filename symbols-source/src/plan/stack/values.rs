//! Finds the values that the compiler still does not know once it has inlined calls and unrolled loops.

use rustc_hash::FxHashSet;

use crate::analysis::{Access, Effect, bound_arguments, declared_variable};
use crate::syntax::{
    ExprId, ExprKind, Function, Id, Init, Module, Site, StatementKind, Table, Variable,
};

pub struct Values {
    /// The function whose body or parameter list declares each variable.
    pub owners: Table<Variable, Option<Id<Function>>>,
    /// Whether each variable is written to, or may be through a pointer.
    pub is_changed: Table<Variable, bool>,
    /// Each variable with its initial value, and each parameter with each of its arguments.
    pub bindings: Vec<(Id<Variable>, ExprId)>,
    /// Whether each variable's value is only known at run time.
    is_varying: Table<Variable, bool>,
}

impl Values {
    pub fn new(module: &Module) -> Self {
        let owners = owners(module);
        let is_changed = changed(module);
        let bindings = bindings(module);
        let is_varying = varying(module, &owners, &is_changed, &bindings);
        Self {
            owners,
            is_changed,
            bindings,
            is_varying,
        }
    }

    /// Whether an expression, apart from its operands, brings in a value that is only known at run time.
    pub fn varies(&self, module: &Module, id: ExprId) -> bool {
        match module[id].kind {
            ExprKind::Variable(variable, _) => self.is_varying[variable],
            _ => is_run_time_value(module, id),
        }
    }
}

/// The functions of which an expression calls one.
pub fn callees(module: &Module, id: ExprId) -> &[Id<Function>] {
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

fn owners(module: &Module) -> Table<Variable, Option<Id<Function>>> {
    let mut owners = module.variables.map(|_, variable| variable.function);
    for (function, _) in module.functions.iter() {
        for &parameter in module.parameters(function) {
            if let Some(variable) = declared_variable(module, parameter) {
                owners[variable] = Some(function);
            }
        }
    }
    owners
}

fn changed(module: &Module) -> Table<Variable, bool> {
    let mut is_changed: Table<Variable, bool> = module.variables.blank();
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Variable(variable, _) = expression.kind {
            is_changed[variable] |= Access::of(module, id).effect > Effect::Read;
        }
    }
    is_changed
}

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
            bindings.extend(bound_arguments(module, callee, arguments));
        }
    }
    bindings
}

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
            if !is_varying[next] {
                is_varying[next] = true;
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
