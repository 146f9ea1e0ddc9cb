//! Prepares the functions in which the lanes of a warp exchange values: sets their variables, and unrolls their loops.

use rustc_hash::FxHashSet;

use super::unrolling;
use crate::cuda::tree::{Expr, ExprKind, Kind, Primitive, Program, Stmt, StmtKind, Storage};

pub fn prepare_exchanges(program: &mut Program) {
    let mut exchanging = FxHashSet::default();
    for id in program.reached() {
        let exchanges = |expr: &Expr| match expr.kind {
            ExprKind::Call(callee) => exchanging.contains(&callee),
            _ => expr.is_primitive(Primitive::Exchange) || expr.is_primitive(Primitive::Shuffle),
        };
        let function = &mut program.functions[id];
        if function.contains(&exchanges) {
            let body = with_all_variables_set(function.statements());
            function.body = Some(unrolling::unroll(&body, &exchanges).into());
            exchanging.insert(id);
        }
    }
}

/// Gives zero to each variable that is declared without a value.
///
/// In the usual broadcast, only one lane has set the variable that all pass. A compiler may assume that no call is given
/// an unset value, and would drop this `if`:
///
/// ```text
/// int first;
/// if (lane == 0) first = atomicAdd(counter, 32);
/// first = __shfl_sync(~0u, first, 0);
/// ```
fn with_all_variables_set(statements: &[Stmt]) -> Vec<Stmt> {
    let set = |statement: &Stmt| match &statement.kind {
        StmtKind::Declare(variable, None) if variable.storage == Storage::Automatic => {
            let zero = match variable.ty.kind {
                Kind::Array(..) => Expr::braces(Vec::new(), variable.ty.clone()),
                _ => Expr::zero(&variable.ty),
            };
            Stmt::new(
                StmtKind::Declare(variable.clone(), Some(zero)),
                statement.at,
            )
        }
        _ => statement.map_children(&mut with_all_variables_set),
    };
    statements.iter().map(set).collect()
}
