//! What the steps of the lock-step pass share while they rewrite one function.

use super::dependence::Facts;
use super::versions::Versions;
use super::waits::WaitsByFunction;
use crate::cuda::settings::Settings;
use crate::cuda::tree::{Expr, ExprKind, Kind, Primitive, Program, Support};
use crate::layout::Scalar;
use crate::syntax::Value;

pub struct Pass<'a> {
    pub program: &'a mut Program,
    pub settings: Settings<'a>,
    pub waits: &'a WaitsByFunction,
    pub facts: &'a Facts,
    pub versions: &'a mut Versions,
    /// The function's unit.
    pub unit: usize,
}

impl Pass<'_> {
    pub fn support_call(&self, support: Support, arguments: Vec<Expr>) -> Expr {
        self.program.support_call(self.unit, support, arguments)
    }

    /// What all threads do for a primitive, each saying whether it is active. Any other expression stays as it is.
    pub fn lower_primitive(&self, expr: Expr, is_active: Expr) -> Expr {
        let support = match expr.kind {
            ExprKind::Primitive(Primitive::Count) => Support::Count,
            ExprKind::Primitive(Primitive::Exchange | Primitive::Poll) => Support::Exchange,
            ExprKind::Primitive(Primitive::Shuffle) => Support::Shuffle,
            // Outside a region an exchange waits for no lane, and those that are not here post 0. So all may be named.
            ExprKind::Primitive(Primitive::LanesHere) => {
                return Expr::constant(Value::Integer(u32::MAX.into(), Scalar::UInt));
            }
            ExprKind::Primitive(_) => {
                let barrier =
                    Expr::primitive(Primitive::Barrier, Vec::new(), Kind::Void).located(expr.at);
                let effects = expr
                    .operands
                    .iter()
                    .filter(|operand| operand.has_effect)
                    .cloned();
                return effects.rfold(barrier, |rest, first| first.then(rest));
            }
            _ => return expr,
        };
        let mut arguments = expr.operands.clone();
        arguments.push(is_active);
        self.support_call(support, arguments).located(expr.at)
    }
}
