//! Gives shifts and conversions the results that they have on NVIDIA's GPUs, where C++ leaves them undefined.
//!
//! | Expression | In OpenCL C | On the GPU, and so here |
//! |---|---|---|
//! | `1u << 32` | The count wraps. | The count is clamped, so the result is 0, or the sign for a signed `>>`. |
//! | `(long)NAN`, `(int)(double)NAN` | 0, if it saturates | Only the top bit is set. From `float` to 32 bits it is 0. |
//!
//! Each becomes a call of a small function, so that its operands are evaluated once. A driver's optimiser takes the
//! test out again where it knows the count's range, as in a loop.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::cuda::naming;
use crate::cuda::tree::{
    Expr, ExprKind, Function, FunctionId, Kind, Linkage, Program, StmtKind, Variable,
};
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::{Name, n};

/// The functions that this pass has added, by their unit and their name.
type Helpers = FxHashMap<(usize, String), FunctionId>;

/// `has_ptx` says that the driver is NVIDIA's. That converts with the GPU's own instruction, so only shifts are rewritten.
pub fn follow_the_gpu(program: &mut Program, has_ptx: bool) {
    let mut helpers = Helpers::default();
    for id in program.reached() {
        let mut function = program.functions[id].clone();
        // CUDA's own header keeps its counts in range.
        let clamps = !function.is_built_in;
        let unit = function.unit;
        let helper_for = |expr: &Expr| match expr.kind {
            ExprKind::Binary(operator @ (n::SHL | n::SHR)) if clamps => shift(expr, operator, unit),
            ExprKind::Saturate if !has_ptx => conversion(expr, unit),
            _ => None,
        };
        if !function.contains(&|expr| helper_for(expr).is_some()) {
            continue;
        }
        function.rewrite(&mut |expr| {
            let Some(helper) = helper_for(&expr) else {
                return expr;
            };
            let key = (unit, helper.name.clone());
            let callee = *helpers
                .entry(key)
                .or_insert_with(|| program.functions.push(helper));
            let operands = expr.operands.clone();
            Expr::new(ExprKind::Call(callee), operands, expr.ty.clone()).located(expr.at)
        });
        program.functions[id] = function;
    }
}

fn scalar_of(expr: &Expr) -> Option<Scalar> {
    match expr.ty.kind {
        Kind::Scalar(scalar) => Some(scalar),
        _ => None,
    }
}

fn parameter(name: &str, scalar: Scalar) -> Expr {
    let name = naming::encoded("n", name);
    Expr::variable(&Rc::new(Variable::automatic(name, scalar.into())))
}

fn helper(name: &str, unit: usize, parameters: &[Expr], result: Expr) -> Function {
    let name = naming::encoded("n", name);
    Function {
        is_built_in: true,
        result: result.ty.clone(),
        parameters: parameters.iter().filter_map(Expr::root).cloned().collect(),
        body: Some(vec![StmtKind::Return(Some(result)).into()].into()),
        ..Function::new(name, unit, 0, Linkage::Internal)
    }
}

/// The function for a shift whose count may be out of range. The GPU takes the count's low 32 bits as unsigned.
fn shift(expr: &Expr, operator: Name, unit: usize) -> Option<Function> {
    let scalar = scalar_of(expr)?;
    let width_bits = 8 * scalar.size_bytes();
    if expr.operands[1].is_known_below(width_bits) {
        return None;
    }
    let value = parameter("value", scalar);
    let count = parameter("count", Scalar::UInt);
    let last = Expr::constant(Value::Integer(width_bits as i128 - 1, Scalar::UInt));
    let result = if operator == n::SHR && !scalar.is_unsigned() {
        let clamped = Expr::native("min", vec![count.clone(), last], Scalar::UInt);
        value.clone().binary(operator, clamped, scalar)
    } else {
        let shifted = value.clone().binary(operator, count.clone(), scalar);
        let is_inside = count.clone().compare(n::LE, last);
        is_inside.select(shifted, Expr::int(0), scalar.into())
    };
    let direction = if operator == n::SHL { "left" } else { "right" };
    let name = format!("shift_{}_{direction}", scalar.name());
    Some(helper(&name, unit, &[value, count], result))
}

/// The function for a conversion. It is needed even where a NaN must give 0, since Oclgrind's conversion gives
/// something else.
fn conversion(expr: &Expr, unit: usize) -> Option<Function> {
    let from = scalar_of(&expr.operands[0])?;
    let to = scalar_of(expr)?;
    let real = parameter("real", from);
    let is_wide = from.size_bytes().max(to.size_bytes()) == 8;
    let of_nan = i128::from(is_wide) << (8 * to.size_bytes() - 1);
    let of_nan = Value::Integer(of_nan, Scalar::ULong).convert(to)?;
    let is_nan = Expr::native("isnan", vec![real.clone()], Scalar::Int);
    let saturated = expr.with_first_operand(real.clone()).located(0);
    let result = is_nan.select(Expr::constant(of_nan), saturated, to.into());
    let name = format!("{}_to_{}", from.name(), to.name());
    Some(helper(&name, unit, &[real], result))
}
