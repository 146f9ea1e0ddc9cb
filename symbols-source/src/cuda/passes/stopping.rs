//! Ends a thread at a failed `assert` or a `__trap()`.
//!
//! OpenCL has no way out of a work-item but to return from every function in turn. So the thread sets a flag and returns,
//! and each call that can stop it is followed by a test of that flag.
//!
//! ```text
//! __device__ int at(int i) { assert(i < 8); return table[i]; }    int at(int i) { if (!(i < 8)) { stopped = 1; return 0; } ... }
//! __global__ void k(int *out) { out[at(9)] = 1; }                 kernel void k(int *out) { int value = at(9); if (stopped) return; ... }
//! ```

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::cuda::naming;
use crate::cuda::tree::hoisting;
use crate::cuda::tree::{
    Expr, ExprKind, Function, Kind, Linkage, Primitive, Program, Stmt, StmtKind, Storage, Variable,
};

pub fn stop_threads(program: &mut Program) {
    let name = naming::encoded("b", "has_stopped");
    let flag = Rc::new(Variable::new(name, Kind::Bool.into(), Storage::PerThread));
    let mut can_stop = FxHashSet::default();
    for id in program.reached() {
        let function = &mut program.functions[id];
        let may_stop = |expr: &Expr| match expr.kind {
            ExprKind::Call(callee) => can_stop.contains(&callee),
            _ => expr.is_primitive(Primitive::Stop),
        };
        let stops = function.contains(&may_stop);
        if stops {
            let hoisted = hoisting::hoist(function.statements(), &mut program.names, &may_stop);
            function.body = Some(add_returns(&hoisted, function, &flag, &may_stop).into());
        }
        let definition = function.definition;
        if stops || definition.is_some_and(|definition| can_stop.contains(&definition)) {
            can_stop.insert(id);
        }
    }
}

/// Turns each stop into a `return`, and tests the flag after each call that may stop. Both have been hoisted into
/// statements of their own.
fn add_returns(
    statements: &[Stmt],
    function: &Function,
    flag: &Rc<Variable>,
    may_stop: &dyn Fn(&Expr) -> bool,
) -> Vec<Stmt> {
    let result = (!function.result.is_void()).then(|| Expr::zero(&function.result));
    let leave = Stmt::from(StmtKind::Return(result));
    let mut out = Vec::new();
    for statement in statements {
        match hoisting::whole_expression(statement) {
            Some((expr, _)) if expr.is_primitive(Primitive::Stop) => {
                if function.linkage != Linkage::Kernel {
                    out.push(Stmt::set(flag, Expr::int(1)));
                }
                out.push(leave.clone());
            }
            Some((expr, _)) if may_stop(expr) => {
                out.push(statement.clone());
                out.push(Stmt::when(Expr::variable(flag), vec![leave.clone()]));
            }
            _ => out.push(
                statement.map_children(&mut |list| add_returns(list, function, flag, may_stop)),
            ),
        }
    }
    out
}
