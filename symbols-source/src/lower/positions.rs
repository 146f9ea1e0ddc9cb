//! Keeps the arithmetic on CUDA's `threadIdx` and `blockIdx` in 32 bits on NVIDIA's GPUs.
//!
//! OpenCL gives them as `size_t`. The driver's optimiser sees through the cast to `uint`, and computes subscripts in 64 bits
//! with masks, which takes more instructions and registers. It cannot see through a move in PTX, and the assembler removes that.
//!
//! ```text
//! (uint)get_group_id(0)          (uint)__sym_narrow(get_group_id(0))
//! ```
//!
//! Reading `%ctaid` in PTX would save one more addition. But the driver adds to that where it splits a large grid.

use super::Lowering;
use super::expressions::Changes;
use crate::analysis::builtin_name;
use crate::layout::Scalar;
use crate::syntax::{ExprId, ExprKind, TypeKind};

/// The call, if `id` casts a position of a CUDA thread to `uint`.
fn narrowed(lowering: &Lowering<'_>, id: ExprId) -> Option<ExprId> {
    let module = lowering.input.module;
    let ExprKind::Cast(_, call) = module[id].kind else {
        return None;
    };
    if !lowering.input.environment.device.has_ptx {
        return None;
    }
    let is_wanted = matches!(builtin_name(module, call)?, "get_group_id" | "get_local_id")
        && module.types.kind(module[id].ty) == TypeKind::Scalar(Scalar::UInt)
        && module.is_cuda(module[id].context.function?);
    is_wanted.then_some(call)
}

/// The function without its last `}`, if the program needs it.
pub fn function(lowering: &Lowering<'_>) -> Option<String> {
    let mut expressions = lowering.input.module.expressions.iter();
    expressions.find_map(|(id, _)| narrowed(lowering, id))?;
    let prefix = &lowering.spelling.prefix;
    Some(format!(
        "uint {prefix}narrow(uint position) {{\n  \
         __asm__(\"mov.u32 %0, %1;\" : \"=r\"(position) : \"r\"(position));\n  return position;"
    ))
}

pub fn expression(lowering: &Lowering<'_>, id: ExprId, changes: &mut Changes) {
    if let Some(call) = narrowed(lowering, id) {
        let before = format!("{}narrow(", lowering.spelling.prefix);
        changes.wrap(
            call,
            lowering.input.module[call].span,
            before,
            ")".to_owned(),
        );
    }
}
