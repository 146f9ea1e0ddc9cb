//! Recognises the expressions by which programs tell their warps apart, such as `rank / 32` and `rank < 64`.
//!
//! All lanes of a warp agree on those, if `rank` counts the block's threads as warps do. Most kernels use fewer than three
//! axes, and leave the others out of it:
//!
//! | Axes | Rank |
//! |--:|---|
//! | 1 | `threadIdx.x` |
//! | 2 | `threadIdx.y * blockDim.x + threadIdx.x` |
//! | 3 | `(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x` |
//!
//! In a block of 48 by 2, the second warp has both sides of `threadIdx.x < 32`. So a short rank only counts in a kernel that
//! names no further axis. If such a kernel comes to depend on that, a launch in a block like this one is refused.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::waits::WaitsByFunction;
use crate::cuda::tree::{Expr, ExprKind, Function, FunctionId, Kind, Program, StmtKind, Variable};
use crate::interface::launch::{ALL_AXES, WARP_LANES};
use crate::layout::Scalar;
use crate::syntax::Value;
use crate::text::names::n;

/// A product of a thread's ids and its block's sizes, with a bit for each factor.
type Term = u8;

const IDS: [Term; ALL_AXES] = [1, 2, 4];
const SIZES: [Term; ALL_AXES] = [8, 16, 32];
/// The terms of a rank over all axes, in rising order. A rank over fewer axes has the first of them.
const RANK: [Term; ALL_AXES] = [IDS[0], IDS[1] | SIZES[0], IDS[2] | SIZES[1] | SIZES[0]];

pub struct WarpNumbers {
    /// The fewest axes that a rank must cover.
    axes: usize,
    /// The variables that hold one sum of terms throughout. Each is known by its address.
    variables: FxHashMap<*const Variable, Vec<Term>>,
    /// The functions that only return a sum of terms.
    getters: FxHashMap<FunctionId, Vec<Term>>,
}

impl WarpNumbers {
    pub fn new(axes: usize) -> Self {
        Self {
            axes,
            variables: FxHashMap::default(),
            getters: FxHashMap::default(),
        }
    }

    /// Notes where the function has parts of a rank. The functions that it calls must have been added.
    pub fn add_function(&mut self, id: FunctionId, function: &Function) {
        if let [only] = function.statements()
            && let StmtKind::Return(Some(value)) = &only.kind
            && let Some(terms) = self.terms(value)
        {
            self.getters.insert(id, terms);
        }
        let mut changed = FxHashSet::default();
        function.visit(&mut |expr| changed.extend(expr.changed_names()));
        function.visit_statements(&mut |statement| {
            if let StmtKind::Declare(variable, Some(value)) = &statement.kind
                && !changed.contains(&variable.name)
                && let Some(terms) = self.terms(value)
            {
                self.variables.insert(Rc::as_ptr(variable), terms);
            }
        });
    }

    pub fn is_same_in_a_warp(&self, expr: &Expr) -> bool {
        let (ExprKind::Binary(operator), [left, right]) = (&expr.kind, &expr.operands[..]) else {
            return false;
        };
        let ExprKind::Constant(Value::Integer(number, _)) = right.without_casts().kind else {
            return false;
        };
        let lanes = WARP_LANES as i128;
        let ignores_lane = match *operator {
            n::SLASH | n::LT | n::GE | n::AMP => number % lanes == 0,
            n::GT | n::LE => (number + 1) % lanes == 0,
            n::SHR => number >= lanes.ilog2().into(),
            _ => false,
        };
        let is_rank = |terms: Vec<Term>| terms.len() >= self.axes && RANK.starts_with(&terms);
        ignores_lane && self.terms(left).is_some_and(is_rank)
    }

    /// The expression multiplied out and sorted, if it could be a part of a rank.
    fn terms(&self, expr: &Expr) -> Option<Vec<Term>> {
        use Scalar::{Int, Long, UInt, ULong};
        if !matches!(expr.ty.kind, Kind::Scalar(Int | UInt | Long | ULong)) {
            return None;
        }
        let mut terms = match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Cast, [inner]) => self.terms(inner)?,
            (ExprKind::Variable(variable), _) => self.variables.get(&Rc::as_ptr(variable))?.clone(),
            (ExprKind::Call(callee), _) => self.getters.get(callee)?.clone(),
            (ExprKind::Binary(n::PLUS), [left, right]) => {
                // A long sum nests to the left, so its right end tells sooner.
                [self.terms(right)?, self.terms(left)?].concat()
            }
            (ExprKind::Binary(n::STAR), [left, right]) => {
                product(&self.terms(right)?, &self.terms(left)?)?
            }
            _ => match axis_of(expr, "get_local_id") {
                Some(axis) => vec![IDS[axis]],
                None => vec![SIZES[axis_of(expr, "get_local_size")?]],
            },
        };
        terms.sort_unstable();
        (terms.len() <= ALL_AXES).then_some(terms)
    }
}

/// Multiplies two sums out. Returns `None` if a factor would be squared.
fn product(first: &[Term], second: &[Term]) -> Option<Vec<Term>> {
    let mut terms = Vec::new();
    for one in first {
        for other in second {
            if one & other != 0 {
                return None;
            }
            terms.push(one | other);
        }
    }
    Some(terms)
}

/// The axis for which the expression calls the driver's `function`.
fn axis_of(expr: &Expr, function: &str) -> Option<usize> {
    if !matches!(&expr.kind, ExprKind::Native(name) if &**name == function) {
        return None;
    }
    match expr.operands[0].kind {
        ExprKind::Constant(Value::Integer(axis, _)) => usize::try_from(axis).ok(),
        _ => None,
    }
}

/// How many axes a kernel can tell its threads apart by. The ranks that CUDA's own warp functions use do not count, since
/// the kernel never sees them.
pub fn axes_named(program: &Program, kernel: FunctionId, waits: &WaitsByFunction) -> usize {
    let mut axes = 1;
    let mut seen = FxHashSet::default();
    let mut pending = vec![kernel];
    while let Some(id) = pending.pop() {
        let function = &program.functions[id];
        let is_warp_function = function.is_built_in && waits.of_function(id).any();
        if is_warp_function || !seen.insert(id) {
            continue;
        }
        function.visit(&mut |expr| {
            if let Some(axis) = axis_of(expr, "get_local_id") {
                axes = axes.max(axis + 1);
            }
        });
        pending.extend(function.calls().into_iter().map(|(callee, _)| callee));
    }
    axes
}
