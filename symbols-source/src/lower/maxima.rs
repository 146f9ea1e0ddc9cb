//! Keeps PoCL 7 from dropping a `fabs` beside `fmax`.
//!
//! Its `fmax` and `max` are a comparison and a choice, which are inlined late. LLVM 19 merges such a choice with one
//! around it, and can then compare the operand of a `fabs` in place of its result. The compiler's own maximum has no
//! comparison to merge.
//!
//! ```text
//! a = fabs(x);
//! a == 0 ? a : fmax(a, 0.0f)          a == 0 ? a : __builtin_elementwise_max((float)(a), (float)(0.0f))
//! ```

use super::Lowering;
use super::changes::Changes;
use super::types::TypePrinter;
use crate::layout::Scalar;
use crate::syntax::{ExprId, ExprKind, TypeKind};

pub fn expression(
    lowering: &Lowering<'_>,
    id: ExprId,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let device = lowering.device();
    let ExprKind::Call {
        callee, arguments, ..
    } = module[id].kind
    else {
        return;
    };
    let name = module.driver_name(callee).map(|name| module.spelling(name));
    let is_real = matches!(
        module.types.kind(module[id].ty),
        TypeKind::Scalar(Scalar::Float | Scalar::Double)
            | TypeKind::Vector(Scalar::Float | Scalar::Double, _)
    );
    if !device.misfolds_maxima
        || !matches!(name, Some("fmax" | "max"))
        || !is_real
        || module[id].context.is_unevaluated
    {
        return;
    }
    let ty = printer.name(module.types.bare(module[id].ty), &[]);
    let builtin = "__builtin_elementwise_max".to_owned();
    changes.replace(id, module[callee].span, builtin);
    for &argument in &module.lists[arguments] {
        let before = format!("({ty})(");
        let after = ")".to_owned();
        changes.wrap(id, module[argument].span, before, after);
    }
}
