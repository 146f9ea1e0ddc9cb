//! Keeps drivers for CPUs from two ways of rearranging a kernel that they get wrong.
//!
//! **PoCL** looks for loops that a whole group runs in step, and adds barriers to them so as to vectorise across the
//! group. If such a loop is under a condition, so are its barriers, and a few of those end the process or give wrong
//! values. It leaves a loop alone if it cannot prove that every work-item comes to it. So the loop gets a *guard*, a
//! condition that always holds but depends on the work-item. PoCL drops that once it has decided.
//!
//! ```text
//! while (*p) p++;        { if (get_local_id(0) < get_local_size(0)) while (*p) p++; }
//! ```
//!
//! A kernel with no barrier needs just one guard, around all of it. It needs none if its loops, with those of its
//! helpers, are under no condition at all. Such loops gain most from the barriers: a filter can run 17 times as fast.
//!
//! **Intel's runtime** turns the tests of ids at the start of a kernel into bounds of its loops over the group. After
//! `get_global_id(0) == n` it can lose the tests of the other axes. It stops looking at the first side effect, so such
//! a kernel is *anchored*: it starts with a store to a `volatile` variable.

use std::collections::BTreeSet;

use super::Input;
use super::stopping::{Stopping, group_waits, with_callers};
use crate::check::integer;
use crate::settings::options::Options;
use crate::syntax::{
    ExprId, ExprKind, Family, Id, Init, Item, Module, Span, Statement, StatementKind, Table,
};
use crate::text::names::n;

#[derive(Default)]
pub struct Guards {
    /// The kernels that are guarded as a whole.
    pub kernels: BTreeSet<Id<Family>>,
    /// The guarded loops, and the guarded `goto`s that make a loop.
    pub statements: BTreeSet<Id<Statement>>,
    /// The kernels that start with a store to a `volatile` variable.
    pub anchored_kernels: BTreeSet<Id<Family>>,
}

pub fn find(input: Input<'_>, stopping: &Stopping) -> Guards {
    let mut guards = Guards::default();
    if input.environment.device.splits_loops {
        guard_loops(input, stopping, &mut guards);
    }
    if input.environment.device.misreads_id_equalities {
        guards.anchored_kernels = kernels_to_anchor(input);
    }
    guards
}

fn guard_loops(input: Input<'_>, stopping: &Stopping, guards: &mut Guards) {
    let module = input.module;
    let graph = &input.facts.graph;
    let waits = with_callers(input, &group_waits(module));
    let has_wait = callers_of(module, waits.iter().copied());
    let is_near_barrier = graph.below(&has_wait);
    for (item, family) in definitions(module) {
        if is_near_barrier[family] {
            guards.statements.extend(outer_loops(module, item, &waits));
        }
    }
    if input.environment.device.splits_all_loops {
        let reaches_conditional_loop = graph.above(&with_conditional_loops(input, stopping));
        let kernels = module.kernels().map(|id| module.functions[id].family);
        guards.kernels = kernels
            .filter(|&id| reaches_conditional_loop[id] && !has_wait[id])
            .collect();
    }
}

/// Each function's definition, with its family.
fn definitions(module: &Module) -> impl Iterator<Item = (&Item, Id<Family>)> {
    let items = module.items.iter();
    items.filter_map(|item| Some((item, module.functions[item.function?].family)))
}

/// The outermost of a function's loops that have none of the calls in `waits`.
fn outer_loops(module: &Module, item: &Item, waits: &BTreeSet<ExprId>) -> Vec<Id<Statement>> {
    let own_waits = waits.range(item.expressions.start..item.expressions.end);
    let mut loops = Vec::new();
    let mut outer: Option<Span> = None;
    // A statement comes after those inside it.
    for id in item.statements.ids().rev() {
        let Some(repeated) = repeated_tokens(module, item, id) else {
            continue;
        };
        let is_covered = outer.is_some_and(|outer| outer.contains(repeated));
        let has_wait = own_waits
            .clone()
            .any(|&call| repeated.contains(module[call].span));
        if !is_covered && !has_wait {
            loops.push(id);
            outer = Some(module.statements[id].span);
        }
    }
    loops
}

/// The functions in which a loop, or a call that leads to one, may be under a condition.
fn with_conditional_loops(input: Input<'_>, stopping: &Stopping) -> Table<Family, bool> {
    let module = input.module;
    let graph = &input.facts.graph;
    let mut has_loop: Table<Family, bool> = module.families.blank();
    for (item, family) in definitions(module) {
        let mut statements = item.statements.ids();
        has_loop[family] |= statements.any(|id| repeated_tokens(module, item, id).is_some());
    }
    let reaches_loop = graph.above(&has_loop);

    let mut is_conditional: Table<Family, bool> = module.families.blank();
    for (item, family) in definitions(module) {
        // A check or an assertion adds branches that the source does not show.
        let may_fault = input.options.has(Options::CHECK)
            || item
                .function
                .is_some_and(|id| stopping.functions.contains_key(&id));
        is_conditional[family] |= reaches_loop[family] && (may_fault || !is_straight(module, item));
    }
    for &(name, callee) in &graph.mentions {
        if reaches_loop[callee]
            && is_in_choice(module, name)
            && let Some(caller) = module.caller(name)
        {
            is_conditional[caller] = true;
        }
    }
    is_conditional
}

/// Whether an expression is part of a `?:`, a `&&` or a `||`.
fn is_in_choice(module: &Module, id: ExprId) -> bool {
    let mut ancestors = std::iter::successors(module[id].parent, |&it| module[it].parent);
    ancestors.any(|it| {
        matches!(
            module[it].kind,
            ExprKind::Conditional { .. } | ExprKind::Binary(n::AND | n::OR, ..)
        )
    })
}

/// Which functions have one of these expressions in their own body.
fn callers_of(module: &Module, expressions: impl Iterator<Item = ExprId>) -> Table<Family, bool> {
    let mut marked: Table<Family, bool> = module.families.blank();
    for caller in expressions.filter_map(|id| module.caller(id)) {
        marked[caller] = true;
    }
    marked
}

/// What a statement repeats, if it is a loop or a `goto` that leads back.
pub fn repeated_tokens(module: &Module, item: &Item, id: Id<Statement>) -> Option<Span> {
    let text = &module.text;
    let Statement { kind, span } = &module.statements[id];
    match *kind {
        StatementKind::Loop(Some(condition)) if integer(module, condition) == Some(0) => None,
        StatementKind::Loop(_) => Some(*span),
        StatementKind::Jump if text.name(span.start) == n::GOTO => {
            let label = module.statements[item.statements].iter().find(|it| {
                matches!(it.kind, StatementKind::Labelled)
                    && text.name(it.span.start) == text.name(span.start + 1)
            })?;
            (label.span.start < span.start).then(|| Span::new(label.span.start, span.end))
        }
        _ => None,
    }
}

/// Whether a function's only branches are those of loops that count from one constant to another.
fn is_straight(module: &Module, item: &Item) -> bool {
    let counts = |condition: ExprId, statement: Span| {
        let ExprKind::Binary(n::LT | n::LE, counter, end) = module[condition].kind else {
            return false;
        };
        let ExprKind::Variable(variable, _) = module[counter].kind else {
            return false;
        };
        let start = module.variables[variable].initializer.map(|it| it.value);
        let starts_here = matches!(start, Some(Init::Expr(value))
            if statement.contains(module[value].span) && integer(module, value).is_some());
        starts_here && integer(module, end).is_some()
    };
    let mut statements = module.statements[item.statements].iter();
    let mut expressions = module.expressions[item.expressions].iter();
    !expressions.any(|it| matches!(it.kind, ExprKind::Statements(_)))
        && statements.all(|it| match it.kind {
            StatementKind::Block
            | StatementKind::Declaration
            | StatementKind::Expression(_)
            | StatementKind::Return(_) => true,
            StatementKind::Loop(Some(condition)) => counts(condition, it.span),
            _ => false,
        })
}

/// The kernels that ask for an id along a further axis, and test two variable integers for equality.
fn kernels_to_anchor(input: Input<'_>) -> BTreeSet<Id<Family>> {
    let has_further_axis = reaching(input, is_id_on_further_axis);
    let has_equality = reaching(input, is_equality_of_variables);
    let module = input.module;
    let kernels = module.kernels().map(|id| module.functions[id].family);
    kernels
        .filter(|&id| has_further_axis[id] && has_equality[id])
        .collect()
}

/// Whether each function or one of its helpers has an expression that passes the test.
fn reaching(input: Input<'_>, test: fn(&Module, ExprId) -> bool) -> Table<Family, bool> {
    let module = input.module;
    let all = module.expressions.iter().map(|(id, _)| id);
    let found = all.filter(|&id| test(module, id));
    input.facts.graph.above(&callers_of(module, found))
}

fn is_id_on_further_axis(module: &Module, id: ExprId) -> bool {
    let ExprKind::Call {
        callee, arguments, ..
    } = module[id].kind
    else {
        return false;
    };
    let name = module.driver_name(callee).map(|name| module.spelling(name));
    let is_further = |&axis: &ExprId| integer(module, axis) != Some(0);
    matches!(name, Some("get_global_id" | "get_local_id"))
        && module.lists[arguments].iter().any(is_further)
}

/// Whether the expression is `a == b` or `a != b` for two integers that are no constants. `a - b == 0` counts too.
fn is_equality_of_variables(module: &Module, id: ExprId) -> bool {
    let ExprKind::Binary(n::EQ | n::NE, a, b) = module[id].kind else {
        return false;
    };
    let is_variable =
        |id: ExprId| module.types.is_integer(module[id].ty) && integer(module, id).is_none();
    let is_difference = matches!(
        module[module.inner(a)].kind,
        ExprKind::Binary(n::MINUS | n::PLUS, ..)
    );
    is_variable(a) && (is_variable(b) || is_difference)
}
