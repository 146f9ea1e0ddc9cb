//! Writes the array of `_Thread_local` variables that `plan/threads.rs` has laid out, and the uses of them.

use super::changes::Changes;
use super::{Lowering, Scope};
use crate::interface::launch::Hidden;
use crate::output::emit::Edits;
use crate::syntax::{ExprId, ExprKind};

/// A variable's declaration becomes a typedef, as a symbol's does, and each use is cast to that.
pub fn expression(lowering: &Lowering<'_>, id: ExprId, changes: &mut Changes) {
    let module = lowering.input.module;
    let spelling = lowering.spelling;
    let ExprKind::Variable(variable, declarator) = module[id].kind else {
        return;
    };
    let Some(offset_bytes) = lowering.plan.thread_locals.offsets_bytes.get(&variable) else {
        return;
    };
    let address = if module[id].context.is_unevaluated {
        "0".to_owned()
    } else {
        let place = format!("({} + {offset_bytes})", spelling.name(Hidden::ThreadLocals));
        lowering.device().address_to_cast(place)
    };
    let ty = spelling.variable_type(module, declarator);
    changes.replace(id, module[id].span, format!("(*({ty} *){address})"));
}

/// Declares the array at the start of a kernel that needs it.
pub fn declare(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let module = lowering.input.module;
    let placed = &lowering.plan.thread_locals;
    let (Some(kernel), Some(body)) = (scope.item.function, scope.kernel_body(module)) else {
        return;
    };
    let needs = &lowering.plan.signatures.needs[module.functions[kernel].family];
    if !needs.contains(&Hidden::ThreadLocals) {
        return;
    }
    let name = lowering.spelling.name(Hidden::ThreadLocals);
    let size_bytes = placed.size_bytes.max(1);
    let align_bytes = placed.align_bytes;
    let bytes: String = placed.initial.iter().map(|it| format!("{it},")).collect();
    let text = format!(
        " uchar {name}[{size_bytes}] __attribute__((aligned({align_bytes}))) = {{{bytes}}};"
    );
    edits.insert_after(body.start, &text);
}
