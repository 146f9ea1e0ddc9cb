//! Writes the array of `_Thread_local` variables that `plan/threads.rs` has laid out, and the uses of them.

use super::expressions::Changes;
use super::{Lowering, Scope};
use crate::interface::launch::Hidden;
use crate::output::emit::Edits;
use crate::syntax::{ExprId, ExprKind};

/// A variable's declaration becomes a typedef, as a symbol's does, and each use is cast to that.
pub fn expression(lowering: &Lowering<'_>, id: ExprId, changes: &mut Changes) {
    let (module, spelling) = (lowering.input.module, lowering.spelling);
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
        lowering.input.environment.device.address_to_cast(place)
    };
    let ty = spelling.variable_type(module, declarator);
    changes.replace(id, module[id].span, format!("(*({ty} *){address})"));
}

/// Declares the array at the start of a kernel that needs it.
pub fn declare(lowering: &Lowering<'_>, scope: Scope<'_>, edits: &mut Edits) {
    let (module, placed) = (lowering.input.module, &lowering.plan.thread_locals);
    let Some(function) = scope.item.function.map(|id| &module.functions[id]) else {
        return;
    };
    let is_needed = lowering.plan.signatures.needs[function.family].contains(&Hidden::ThreadLocals);
    if let Some(body) = function
        .body
        .filter(|_| is_needed && module.families[function.family].is_kernel)
    {
        let bytes: String = placed
            .initial
            .iter()
            .map(|byte| format!("{byte},"))
            .collect();
        let text = format!(
            " uchar {}[{}] __attribute__((aligned({}))) = {{{bytes}}};",
            lowering.spelling.name(Hidden::ThreadLocals),
            placed.size_bytes.max(1),
            placed.align_bytes
        );
        edits.insert_after(body.start, &text);
    }
}
