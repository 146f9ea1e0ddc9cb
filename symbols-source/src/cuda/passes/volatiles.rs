//! Makes the accesses to `volatile` shared memory run in step, as they do within a warp.
//!
//! Older CUDA code relies on that in place of barriers. In `s[t] += s[t + 16]`, every lane reads before any lane writes,
//! and writes before any goes on. So each read and each write gets a [`Primitive::Step`] on both sides. The lock-step pass
//! turns those into barriers, and drops the ones that separate nothing.
//!
//! Other `volatile` memory mostly holds flags and results for other blocks, which need no steps. It gets them in a function
//! that computes one element of an array from another.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::shared_addresses;
use super::shared_addresses::SharedPointers;
use crate::cuda::tree::{
    Expr, ExprKind, FreshNames, Function, FunctionId, Kind, Primitive, Program, Stmt, StmtKind,
    Storage, Type,
};
use crate::text::names::n;

pub fn keep_in_step(program: &mut Program) {
    let order = program.reached();
    if !any_contains(program, &order, |expr| expr.ty.is_volatile) {
        return;
    }
    let has_shared = any_contains(program, &order, is_shared_variable);
    let shared_pointers = has_shared.then(|| shared_addresses::find(program, &order));
    for id in order {
        let function = &mut program.functions[id];
        let memory = SteppedMemory {
            shared: shared_pointers.as_ref().map(|all| &all[&id]),
            arrays: arrays_combined_in_place(function),
        };
        if function.contains(&|expr| memory.is_access(expr)) {
            let mut stepper = Stepper {
                memory,
                names: &mut program.names,
                declarations: Vec::new(),
            };
            function.body = Some(stepper.list(function.statements()).into());
            function.prepend(stepper.declarations);
        }
    }
}

fn any_contains(program: &Program, functions: &[FunctionId], test: impl Fn(&Expr) -> bool) -> bool {
    functions
        .iter()
        .any(|&id| program.functions[id].contains(&test))
}

fn is_shared_variable(expr: &Expr) -> bool {
    let ExprKind::Variable(variable) = &expr.kind else {
        return false;
    };
    matches!(variable.storage, Storage::Shared | Storage::DynamicShared)
}

/// The memory that one function must access in step.
struct SteppedMemory<'a> {
    /// This is `None` if the program has no shared memory.
    shared: Option<&'a SharedPointers>,
    /// The arrays that need steps wherever they lie.
    arrays: FxHashSet<Rc<str>>,
}

impl SteppedMemory<'_> {
    fn is_access(&self, expr: &Expr) -> bool {
        let is_shared = |pointers| shared_addresses::may_be_shared(expr, pointers);
        expr.ty.is_volatile
            && !expr.ty.is_array()
            && (self.shared.is_some_and(is_shared)
                || volatile_array(expr).is_some_and(|name| self.arrays.contains(name)))
    }
}

/// The arrays and pointers `s` for which the function has a statement like `s[t] += s[t + 16]`.
fn arrays_combined_in_place(function: &Function) -> FxHashSet<Rc<str>> {
    let mut arrays = FxHashSet::default();
    function.visit(&mut |expr| {
        if let (ExprKind::Assign(_), [place, value]) = (&expr.kind, &expr.operands[..])
            && let Some(name) = volatile_array(place)
            && value.contains(&|part| volatile_array(part) == Some(name))
        {
            arrays.insert(name.clone());
        }
    });
    arrays
}

/// The variable that is subscripted, if the expression is a `volatile` element that other threads can reach.
fn volatile_array(element: &Expr) -> Option<&Rc<str>> {
    let is_element = matches!(element.kind, ExprKind::Index) && element.ty.is_volatile;
    if !is_element || element.automatic_root().is_some() {
        return None;
    }
    element.operands[0].root().map(|variable| &variable.name)
}

struct Stepper<'a> {
    memory: SteppedMemory<'a>,
    names: &'a mut FreshNames,
    declarations: Vec<Stmt>,
}

impl Stepper<'_> {
    fn list(&mut self, statements: &[Stmt]) -> Vec<Stmt> {
        let mut out = Vec::new();
        for statement in statements {
            let inside_done = statement.map_children(&mut |list| self.list(list));
            out.push(match statement.kind {
                // The outputs of inline PTX must stay lvalues.
                StmtKind::Assembly(_) => inside_done,
                _ => inside_done.map_expressions(&mut |expr| self.value(expr)),
            });
        }
        out
    }

    fn temporary(&mut self, purpose: &str, ty: Type) -> Expr {
        let variable = self.names.variable(purpose, ty);
        self.declarations.push(Stmt::declare(&variable, None));
        Expr::variable(&variable)
    }

    /// Rewrites an expression whose value is used.
    fn value(&mut self, expr: &Expr) -> Expr {
        if expr.is_update() && self.memory.is_access(&expr.operands[0]) {
            return self.update(expr);
        }
        let place = self.place(expr);
        if !self.memory.is_access(expr) {
            return place;
        }
        let read = self.temporary("read", expr.ty.decayed());
        in_step(read.clone().assign(place)).then(read)
    }

    /// Rewrites the accesses inside an expression, and leaves the expression itself an lvalue.
    fn place(&mut self, expr: &Expr) -> Expr {
        let takes_place =
            expr.is_update() || matches!(expr.kind, ExprKind::Member(_) | ExprKind::Prefix(n::AMP));
        let mut operands = Vec::new();
        for (position, operand) in expr.operands.iter().enumerate() {
            let is_place = takes_place && position == 0 && !operand.is_update();
            operands.push(if is_place {
                self.place(operand)
            } else {
                self.value(operand)
            });
        }
        expr.with_operands(operands)
    }

    /// Applies an assignment, `++` or `--` to a copy, and then stores that.
    fn update(&mut self, expr: &Expr) -> Expr {
        let target = &expr.operands[0];
        let copy = self.temporary("copy", target.ty.decayed());
        let address = self.temporary("address", target.ty.pointer());
        let result = self.temporary("result", target.ty.decayed());
        let is_plain = matches!(expr.kind, ExprKind::Assign(None));
        let mut sequence = Vec::new();
        let mut operands = vec![copy.clone()];
        if let Some(right) = expr.operands.get(1) {
            let ty = if is_plain { &target.ty } else { &right.ty };
            let operand = self.temporary("operand", ty.decayed());
            sequence.push(operand.clone().assign(self.value(right)));
            operands.push(operand);
        }
        sequence.push(address.clone().assign(self.place(target).address()));
        let stored = address.dereference().located(expr.at);
        if !is_plain {
            sequence.push(in_step(copy.clone().assign(stored.clone())));
        }
        sequence.push(result.clone().assign(expr.with_operands(operands)));
        sequence.push(in_step(stored.assign(copy)));
        sequence
            .into_iter()
            .rfold(result, |rest, first| first.then(rest))
    }
}

fn in_step(access: Expr) -> Expr {
    let step = Expr::primitive(Primitive::Step, Vec::new(), Kind::Void);
    step.clone().then(access).then(step)
}
