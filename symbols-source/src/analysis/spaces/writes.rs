//! Marks the pointers that may be written through. A variable to which none of those leads can be a table.

use super::flows::Flows;
use crate::analysis::is_address;
use crate::syntax::{ExprId, ExprKind};

/// Marks the classes that an expression may write through.
pub fn note_writes(flows: &mut Flows<'_>, id: ExprId) {
    let module = flows.module;
    let ty = module[id].ty;
    match module[id].kind {
        _ if module[id].context.is_unevaluated => {}
        ExprKind::Assign(_, target, _) | ExprKind::Step(target) => mark_place(flows, target),
        ExprKind::Cast(_, operand) if module.types.is_wide(ty) || module.types.is_unknown(ty) => {
            flows.lose_track(operand)
        }
        ExprKind::Call {
            callee,
            arguments,
            function: None,
        } if !module.only_reads(callee) => {
            let is_macro = module.may_be_macro(callee);
            for &argument in &module.lists[arguments] {
                flows.lose_track(argument);
                if is_macro && module[argument].is_lvalue && !is_address(module, argument) {
                    mark_place(flows, argument);
                }
            }
        }
        ExprKind::Opaque(operands)
        | ExprKind::Choice {
            options: operands,
            chosen: None,
        } => {
            for &operand in &module.lists[operands] {
                flows.lose_track(operand);
                if !is_address(module, operand) {
                    mark_place(flows, operand);
                }
            }
        }
        _ => {}
    }
}

fn mark_place(flows: &mut Flows<'_>, lvalue: ExprId) {
    let place = flows.place(lvalue);
    flows.classes.mark_written(place);
}
