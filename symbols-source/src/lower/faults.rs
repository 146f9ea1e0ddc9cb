//! Writes the recording of faults, and the way out of a kernel that `plan/stopping` describes.
//!
//! A work-item that faults records the site, sets its private flag `stopped`, and takes an *exit*. That is a `return`, unless
//! its group has a barrier to reach. Then it jumps to a *meeting*, where the group shares its flags so that all can leave
//! together. A meeting ends an expression or a *run*, the statements between two that wait. `lower/runs` writes those of runs,
//! and declares `__sym_result`, whose zeroed element gives a stopped function something to return.
//!
//! An `assert` may stand anywhere in an expression, so each exit is a statement expression. Here `at` is a helper that asserts:
//!
//! ```text
//! __stop_at_fault("...")      ({ __sym_record(__sym_fault, 1); *__sym_stopped = 1; return __sym_result[0]; })
//! at(p, i)                    ({ __auto_type v = at(p, i, ...); if (*__sym_stopped) return __sym_result[0]; v; })
//! ```

use std::fmt::Write;

use super::changes::Changes;
use super::prelude::internal;
use super::types::{Spelled, TypePrinter};
use super::{Lowering, Scope};
use crate::interface::fault::{GROUP_BYTES, ITEM_BYTES};
use crate::interface::launch::Hidden;
use crate::layout::Space;
use crate::plan::{Exit, Input, calls_kernel};
use crate::syntax::{ExprId, ExprKind, Function, Id, Module, Qualifiers, Span, TypeId, TypeKind};

/// Defines the function that records a fault, and the macro for a meeting. The macro is true if any work-item of the group
/// has stopped.
pub fn declare(lowering: &Lowering<'_>, out: &mut String) {
    let faults = &lowering.plan.faults;
    let prefix = &lowering.spelling.prefix;
    if faults.calls.is_empty() {
        return;
    }
    let linkage = internal(lowering.input.options.version());
    let _ = writeln!(
        out,
        "{linkage} inline void {prefix}record(__global ulong *record, uint site) {{\n  \
         if (atomic_cmpxchg((volatile __global uint *)record, 0u, site) != 0) return;"
    );
    for (bytes, function) in [(GROUP_BYTES, "get_group_id"), (ITEM_BYTES, "get_local_id")] {
        for (axis, offset_bytes) in bytes.step_by(8).enumerate() {
            let _ = writeln!(out, "  record[{}] = {function}({axis});", offset_bytes / 8);
        }
    }
    out.push_str("}\n");
    let mut needs = lowering.plan.signatures.needs.iter();
    if needs.any(|(_, own)| own.contains(&Hidden::GroupStopped)) {
        let own = lowering.spelling.name(Hidden::Stopped);
        let group = lowering.spelling.name(Hidden::GroupStopped);
        // The second barrier keeps a later fault from being seen by only some.
        let _ = writeln!(
            out,
            "#define {prefix}meet ({{ if (*{own}) atomic_or({group}, 1); barrier(CLK_LOCAL_MEM_FENCE); \
             *{own} = *{group}; barrier(CLK_LOCAL_MEM_FENCE); *{own}; }})"
        );
    }
}

/// Edits the calls that record a fault or may have stopped, and the expressions that end with a meeting.
pub fn expressions(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    replace_recordings(lowering, scope, changes);
    let Some(function) = scope.item.function else {
        return;
    };
    test_flag_after_calls(lowering, scope, function, changes);
    let Some(meetings) = lowering.plan.faults.stopping.functions.get(&function) else {
        return;
    };
    let stopped = lowering.spelling.name(Hidden::Stopped);
    // A group that has stopped may idle to the end of a helper, and then takes these conditions as false.
    for &condition in meetings.idling.iter().flat_map(|it| &it.conditions) {
        let span = lowering.input.module[condition].span;
        changes.wrap(condition, span, format!("!*{stopped} && ("), ")".to_owned());
    }
    for &id in &meetings.expressions {
        meet_after(lowering, scope, function, id, printer, changes);
    }
}

/// Replaces each call of a built-in that records a fault.
fn replace_recordings(lowering: &Lowering<'_>, scope: Scope<'_>, changes: &mut Changes) {
    let module = lowering.input.module;
    let faults = &lowering.plan.faults;
    let prefix = &lowering.spelling.prefix;
    let record = lowering.spelling.name(Hidden::Fault);
    let stopped = lowering.spelling.name(Hidden::Stopped);
    let own = scope.item.expressions.start..scope.item.expressions.end;
    for (&call, recorded) in faults.calls.range(own) {
        let context = module[call].context;
        let recording = format!("{prefix}record({record}, {})", recorded.site);
        let text = match (context.function, faults.stopping.exits.get(&call)) {
            (Some(function), Some(&exit)) => {
                let leave = leave(lowering, function, exit);
                format!("({{ {recording}; *{stopped} = 1; {leave}; }})")
            }
            // This built-in only records, and the work-item goes on.
            (Some(_), None) if !context.is_unevaluated => recording,
            _ => "((void)0)".to_owned(),
        };
        changes.replace(call, module[call].span, text);
    }
}

/// Makes a work-item take its exit after each call of a function in which it has stopped.
fn test_flag_after_calls(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    function: Id<Function>,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let faults = &lowering.plan.faults;
    let record = lowering.spelling.name(Hidden::Fault);
    let stopped = lowering.spelling.name(Hidden::Stopped);
    let own = scope.item.expressions.start..scope.item.expressions.end;
    for (&call, &exit) in faults.stopping.exits.range(own) {
        if faults.calls.contains_key(&call) {
            continue;
        }
        // A kernel that is called has a flag of its own, which its caller cannot see. The record shows whether any
        // work-item has stopped.
        let condition = if calls_kernel(module, call) {
            format!("(*{stopped} = atomic_or((volatile __global uint *){record}, 0u) != 0)")
        } else {
            format!("*{stopped}")
        };
        let check = format!("; if ({condition}) {};", leave(lowering, function, exit));
        let span = module[call].span;
        if returns_nothing(module, call) {
            changes.wrap(call, span, "({ ".to_owned(), format!("{check} }})"));
        } else {
            let value = format!("{}returned{}", lowering.spelling.prefix, call.index());
            let before = format!("({{ __auto_type {value} = ");
            changes.wrap(call, span, before, format!("{check} {value}; }})"));
        }
    }
}

/// Ends the expression `id` with a meeting.
fn meet_after(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    function: Id<Function>,
    id: ExprId,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let Input { module, facts, .. } = lowering.input;
    let prefix = &lowering.spelling.prefix;
    let label = expression_label(prefix, id);
    let leave = leave(lowering, function, Exit::Return);
    let meeting = format!("); {label}: if ({prefix}meet) {leave};");
    let span = module[id].span;
    if is_void(module, module[id].ty) {
        let before = format!("({{ __label__ {label}; (");
        changes.wrap(id, span, before, format!("{meeting} }})"));
    } else {
        let value = format!("{prefix}held{}", id.index());
        let spaces = facts.spaces.of_expression(scope.specialisation, id);
        let variable = zeroed(printer, module[id].ty, &spaces, &value);
        let before = format!("({{ __label__ {label}; {variable} {value}[0] = (");
        changes.wrap(id, span, before, format!("{meeting} {value}[0]; }})"));
    }
}

/// The statement that takes an exit, without its `;`.
pub fn leave(lowering: &Lowering<'_>, function: Id<Function>, exit: Exit) -> String {
    let prefix = &lowering.spelling.prefix;
    match (exit, result(lowering.input.module, function)) {
        (Exit::Return, None) => "return".to_owned(),
        (Exit::Return, Some(_)) => format!("return {prefix}result[0]"),
        (Exit::Run(span), _) => format!("goto {}", run_label(prefix, span)),
        (Exit::Expression(id), _) => format!("goto {}", expression_label(prefix, id)),
    }
}

pub fn run_label(prefix: &str, run: Span) -> String {
    format!("{prefix}afterrun{}", run.start)
}

fn expression_label(prefix: &str, id: ExprId) -> String {
    format!("{prefix}aftervalue{}", id.index())
}

/// Declares an array of one `ty`, since `{}` zeroes an array whatever its elements are.
pub fn zeroed(printer: &mut TypePrinter<'_>, ty: TypeId, spaces: &[Space], name: &str) -> String {
    let Spelled { base, left, right } = printer.spell(ty, Qualifiers::default(), spaces);
    format!("{base} {left}{name}[1]{right} = {{}};")
}

pub fn is_void(module: &Module, ty: TypeId) -> bool {
    matches!(module.types.kind(ty), TypeKind::Void)
}

/// The type that a function returns, unless that is `void`.
pub fn result(module: &Module, function: Id<Function>) -> Option<TypeId> {
    Some(module.prototype(function)?.result).filter(|&ty| !is_void(module, ty))
}

/// Whether a call has no value. If only the driver knows which overload is called, that is so if any overload has none.
pub fn returns_nothing(module: &Module, call: ExprId) -> bool {
    let ExprKind::Call {
        callee, function, ..
    } = module[call].kind
    else {
        return false;
    };
    let is_procedure = |&function: &Id<Function>| result(module, function).is_none();
    match (function, module.family(callee)) {
        (Some(function), _) => is_procedure(&function),
        (None, Some(family)) => module.families[family].functions.iter().any(is_procedure),
        (None, None) => false,
    }
}
