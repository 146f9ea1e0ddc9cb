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

use std::collections::BTreeMap;

use super::Lowering;
use super::changes::Changes;
use crate::analysis::builtin_name;
use crate::layout::Scalar;
use crate::plan::Input;
use crate::syntax::{ExprId, ExprKind, TypeKind};

/// The casts of a CUDA thread's position to `uint`, each with the call that gives the position.
pub fn narrowed(input: Input<'_>) -> BTreeMap<ExprId, ExprId> {
    let module = input.module;
    let mut calls = BTreeMap::new();
    if !input.environment.device.has_ptx {
        return calls;
    }
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Cast(_, call) = expression.kind
            && let Some("get_group_id" | "get_local_id") = builtin_name(module, call)
            && module.types.kind(expression.ty) == TypeKind::Scalar(Scalar::UInt)
            && expression
                .context
                .function
                .is_some_and(|it| module.is_cuda(it))
        {
            calls.insert(id, call);
        }
    }
    calls
}

/// The function without its last `}`, if the program needs it.
pub fn function(lowering: &Lowering<'_>) -> Option<String> {
    if lowering.narrowed.is_empty() {
        return None;
    }
    let prefix = &lowering.spelling.prefix;
    Some(format!(
        "uint {prefix}narrow(uint position) {{\n  \
         __asm__(\"mov.u32 %0, %1;\" : \"=r\"(position) : \"r\"(position));\n  return position;"
    ))
}

pub fn expression(lowering: &Lowering<'_>, id: ExprId, changes: &mut Changes) {
    if let Some(&call) = lowering.narrowed.get(&id) {
        let span = lowering.input.module[call].span;
        let before = format!("{}narrow(", lowering.spelling.prefix);
        changes.wrap(call, span, before, ")".to_owned());
    }
}
