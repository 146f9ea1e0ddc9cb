//! Recognises the expressions by which programs tell their warps apart, such as `threadIdx.x / 32` and `t < 64`.
//!
//! All lanes of a warp agree on those, in a block that has one row or whose rows are whole warps.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::cuda::tree::{Expr, ExprKind, Function, FunctionId, StmtKind, Variable};
use crate::names::n;
use crate::syntax::Value;

const WARP_LANES: i128 = 32;

#[derive(Default)]
pub struct WarpNumbers {
    /// The variables that hold the thread's index throughout. Each is known by its address.
    indices: FxHashSet<*const Variable>,
    /// The functions that only return it.
    getters: FxHashSet<FunctionId>,
}

impl WarpNumbers {
    /// Notes where the function has the thread's index. Those that it calls must have been added.
    pub fn add_function(&mut self, id: FunctionId, function: &Function) {
        if let [only] = function.statements()
            && let StmtKind::Return(Some(value)) = &only.kind
            && self.is_index(value)
        {
            self.getters.insert(id);
        }
        let mut changed = FxHashSet::default();
        function.visit(&mut |expr| changed.extend(expr.changed_names()));
        for statement in function.statements() {
            statement.visit(&mut |inner| {
                if let StmtKind::Declare(variable, Some(value)) = &inner.kind
                    && !changed.contains(&variable.name)
                    && self.is_index(value)
                {
                    self.indices.insert(Rc::as_ptr(variable));
                }
            });
        }
    }

    pub fn is_same_in_a_warp(&self, expr: &Expr) -> bool {
        let (ExprKind::Binary(operator), [left, right]) = (&expr.kind, &expr.operands[..]) else {
            return false;
        };
        let ExprKind::Constant(Value::Integer(number, _)) = right.without_casts().kind else {
            return false;
        };
        let ignores_lane = match *operator {
            n::SLASH | n::LT | n::GE | n::AMP => number % WARP_LANES == 0,
            n::GT | n::LE => (number + 1) % WARP_LANES == 0,
            n::SHR => number >= WARP_LANES.ilog2().into(),
            _ => false,
        };
        ignores_lane && self.is_index(left)
    }

    /// Whether it is `threadIdx.x`, alone or with a multiple of `blockDim.x` added.
    fn is_index(&self, expr: &Expr) -> bool {
        let expr = expr.without_casts();
        match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Variable(variable), _) => self.indices.contains(&Rc::as_ptr(variable)),
            (ExprKind::Call(callee), _) => self.getters.contains(callee),
            (ExprKind::Binary(n::PLUS), [left, right]) => {
                (is_start_of_row(left) && self.is_index(right))
                    || (is_start_of_row(right) && self.is_index(left))
            }
            _ => is_x_of(expr, "get_local_id"),
        }
    }
}

/// Whether it is a product with `blockDim.x`.
fn is_start_of_row(expr: &Expr) -> bool {
    let product = expr.without_casts();
    let is_row_length = |factor| is_x_of(factor, "get_local_size");
    matches!(product.kind, ExprKind::Binary(n::STAR)) && product.operands.iter().any(is_row_length)
}

/// Whether it calls the driver's `function` for the first axis.
fn is_x_of(expr: &Expr, function: &str) -> bool {
    let call = expr.without_casts();
    matches!(&call.kind, ExprKind::Native(name) if &**name == function)
        && call.operands[0].is_known_below(1)
}
