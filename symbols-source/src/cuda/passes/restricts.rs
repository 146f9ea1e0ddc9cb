//! Takes `__restrict__` from each pointer through which a kernel's threads may pass values to each other.
//!
//! A compiler takes `restrict` to mean that no other thread changes the memory either. NVIDIA's driver so moves this
//! load ahead of the fence, and even ahead of a barrier:
//!
//! ```text
//! if (threadIdx.x == 0) sums[0] = 1;
//! __threadfence();
//! int first = sums[0];
//! ```
//!
//! A pointer that is only read keeps it, which is what lets loads start early.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::cuda::tree::{Expr, ExprKind, Function, Kind, Primitive, Program, StmtKind, Variable};
use crate::text::names::n;

pub fn drop_where_threads_meet(program: &mut Program) {
    let mut synchronizing = FxHashSet::default();
    for id in program.reached() {
        let function = &mut program.functions[id];
        let mut callees = function.calls().into_iter().map(|(callee, _)| callee);
        if !synchronizes(function) && !callees.any(|callee| synchronizing.contains(&callee)) {
            continue;
        }
        synchronizing.insert(id);
        for position in 0..function.parameters.len() {
            let parameter = &function.parameters[position];
            if parameter.is_restrict && !is_only_read(function, parameter) {
                Rc::make_mut(&mut function.parameters[position]).is_restrict = false;
            }
        }
    }
}

/// Whether the function has a barrier or a fence of its own. A function in another language is taken to have one.
fn synchronizes(function: &Function) -> bool {
    let mut has_clobber = false;
    function.visit_statements(&mut |statement| {
        if let StmtKind::Assembly(assembly) = &statement.kind {
            has_clobber |= !assembly.clobbers.is_empty();
        }
    });
    let is_unknown = function.body.is_none() && function.definition.is_none();
    let is_barrier_or_fence = |expr: &Expr| match &expr.kind {
        ExprKind::Native(name) => matches!(&**name, "barrier" | "mem_fence"),
        _ => expr.is_primitive(Primitive::Barrier),
    };
    has_clobber || is_unknown || function.contains(&is_barrier_or_fence)
}

/// Whether the pointer points to `const`, or is only used to read numbers, as in `pointer[i]`.
fn is_only_read(function: &Function, pointer: &Variable) -> bool {
    if pointer.ty.target().is_some_and(|target| target.is_const) {
        return true;
    }
    let is_element = |expr: &Expr| {
        matches!(
            (&expr.kind, &expr.ty.kind),
            (ExprKind::Index, Kind::Scalar(_))
        ) && expr.operands[0].is_variable(pointer)
    };
    let mut uses = 0;
    let mut elements = 0;
    let mut may_write = false;
    function.visit(&mut |expr| {
        uses += usize::from(expr.is_variable(pointer));
        elements += usize::from(is_element(expr));
        let takes_place = expr.is_update() || matches!(expr.kind, ExprKind::Prefix(n::AMP));
        may_write |= takes_place && is_element(&expr.operands[0]);
    });
    function.visit_statements(&mut |statement| {
        if let StmtKind::Assembly(assembly) = &statement.kind {
            may_write |= assembly.outputs.iter().any(|(_, place)| is_element(place));
        }
    });
    uses == elements && !may_write
}
