//! Passes a copy of a number for a `const` reference, where a conditional chooses it and the function cannot tell.
//!
//! `f(std::min(out[i], 3))` would otherwise need one pointer for two address spaces, which is an error.

use rustc_hash::FxHashSet;

use super::Unit;
use super::types::Type;
use crate::cuda::tree::{Expr, ExprKind, Function, FunctionId, Stmt, StmtKind, Variable};
use crate::text::names::n;

pub fn copy_chosen_arguments(unit: &mut Unit<'_>) {
    // Each function comes after those that it calls.
    let mut readers = FxHashSet::default();
    for id in unit.program.reached() {
        let function = &unit.program.functions[id];
        if function.unit != unit.index {
            continue;
        }
        if only_reads(function, &readers) {
            readers.insert(id);
        }
        let passes_choice = |expr: &Expr| {
            matches!(expr.kind, ExprKind::Call(_)) && expr.operands.iter().any(is_chosen_address)
        };
        if !function.contains(&passes_choice) {
            continue;
        }
        let mut function = function.clone();
        let mut declarations = Vec::new();
        function.rewrite(&mut |expr| match expr.kind {
            ExprKind::Call(callee)
                if readers.contains(&callee)
                    && unit.functions.sources.contains_key(&callee)
                    && !changes_a_choice(&expr, &readers) =>
            {
                with_copies(unit, &expr, callee, &mut declarations)
            }
            _ => expr,
        });
        function.prepend(declarations);
        unit.program.functions[id] = function;
    }
}

/// Whether it changes only its own variables, and does nothing with an address but follow it or pass it to such a function.
fn only_reads(function: &Function, readers: &FxHashSet<FunctionId>) -> bool {
    let is_address = |operand: &Expr| operand.ty.target().is_some();
    let can_tell = |expr: &Expr| match expr.kind {
        ExprKind::Call(callee) => !readers.contains(&callee),
        ExprKind::Primitive(_) => true,
        ExprKind::Prefix(n::STAR) => false,
        ExprKind::Index if expr.operands[0].ty.is_array() => false,
        _ if expr.is_update() && expr.operands[0].automatic_root().is_none() => true,
        _ => expr.operands.iter().any(is_address),
    };
    let mut has_assembly = false;
    for statement in function.statements() {
        statement.visit(&mut |it| has_assembly |= matches!(it.kind, StmtKind::Assembly(_)));
    }
    function.body.is_some()
        && !function.result.is_pointer()
        && !has_assembly
        && !function.contains(&can_tell)
}

fn is_chosen_address(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Binary(n::COMMA) => is_chosen_address(&expr.operands[1]),
        ExprKind::Conditional => expr.ty.is_pointer(),
        _ => false,
    }
}

/// Whether one of a call's arguments may change what another chooses.
fn changes_a_choice(call: &Expr, readers: &FxHashSet<FunctionId>) -> bool {
    let (choices, others): (Vec<_>, Vec<_>) =
        call.operands.iter().partition(|it| is_chosen_address(it));
    let is_chosen = |variable: &Variable| {
        choices
            .iter()
            .any(|it| it.contains(&|part| part.is_variable(variable)))
    };
    let changes = |expr: &Expr| match expr.kind {
        ExprKind::Call(callee) => !readers.contains(&callee),
        _ => {
            expr.is_update()
                && expr.operands[0]
                    .automatic_root()
                    .is_none_or(|root| is_chosen(root))
        }
    };
    others.iter().any(|other| other.contains(&changes))
}

/// What an address leads to, with each of a conditional's branches read by itself.
fn followed(address: &Expr) -> Expr {
    match (&address.kind, &address.operands[..]) {
        (ExprKind::Binary(n::COMMA), [first, rest]) => first.clone().then(followed(rest)),
        (ExprKind::Conditional, [test, then, otherwise]) => {
            let then = followed(then);
            let ty = then.ty.decayed();
            test.clone().select(then, followed(otherwise), ty)
        }
        _ => address.clone().dereference(),
    }
}

fn with_copies(
    unit: &mut Unit<'_>,
    call: &Expr,
    callee: FunctionId,
    declarations: &mut Vec<Stmt>,
) -> Expr {
    let signature = unit.functions[unit.functions.sources[&callee]]
        .signature
        .clone();
    let mut arguments = call.operands.clone();
    // An object may come before the parameters.
    let pairs = arguments.iter_mut().rev();
    for (argument, parameter) in pairs.zip(signature.parameters.iter().rev()) {
        let referred: &Type = parameter.ty.referred();
        let takes_number = parameter.ty.is_reference()
            && referred.is_const
            && !referred.is_volatile
            && unit.stored_number(referred).is_some();
        if takes_number && is_chosen_address(argument) {
            let ty = unit.lower(&referred.unqualified());
            let variable = unit.program.names.variable("copy", ty);
            declarations.push(Stmt::declare(&variable, None));
            let copy = Expr::variable(&variable);
            *argument = copy.clone().assign(followed(argument)).then(copy.address());
        }
    }
    call.with_operands(arguments)
}
