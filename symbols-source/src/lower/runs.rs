//! Writes the ends of the runs that `plan/stopping` has found, and the variables that they and faults need.

use std::fmt::Write;

use super::faults::{leave, result, run_label, zeroed};
use super::types::TypePrinter;
use super::{Lowering, Scope};
use crate::interface::launch::Hidden;
use crate::output::emit::Edits;
use crate::plan::{Exit, Meetings, Run};
use crate::syntax::{Function, Id, Span, Statement, StatementKind};
use crate::text::names::n;

/// Edits a function's runs. These edits go around all others.
pub fn lower(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    edits: &mut Edits,
) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let Some(function) = scope.item.function else {
        return;
    };
    let meetings = lowering.plan.faults.stopping.functions.get(&function);
    let (Some(body), Some(meetings)) = (module.functions[function].body, meetings) else {
        return;
    };
    edits.insert_after(
        body.start,
        &variables(lowering, scope, function, meetings, printer),
    );
    for run in &meetings.runs {
        end_run(lowering, function, meetings, run, edits);
    }
    let Some(idling) = &meetings.idling else {
        for run in meetings.runs.iter().filter(|run| run.needs_braces) {
            edits.wrap(run.span, "{ ".to_owned(), " }");
        }
        return;
    };
    // A group that has stopped skips each run, and returns at the function's end.
    let stopped = lowering.spelling.name(Hidden::Stopped);
    for run in &idling.runs {
        let label = run_label(prefix, run.span);
        edits.insert_before(run.span.start, format!("if (*{stopped}) goto {label}; "));
        if !meetings.runs.iter().any(|it| it.span == run.span) {
            edits.insert_after(run.span.end - 1, &format!(" {label}:;"));
        }
    }
    let finish = leave(lowering, function, Exit::Return);
    edits.insert_before(body.end - 1, format!("{finish}; "));
    for run in idling.runs.iter().filter(|run| run.needs_braces) {
        edits.wrap(run.span, "{ ".to_owned(), " }");
    }
}

/// The declarations at the start of the function: its result, the number of a put-off jump, and a kernel's flags.
fn variables(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    function: Id<Function>,
    meetings: &Meetings,
    printer: &mut TypePrinter<'_>,
) -> String {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let Function {
        family, declarator, ..
    } = module.functions[function];
    let mut text = String::new();
    if let Some(ty) = result(module, function) {
        let spaces = lowering
            .input
            .facts
            .spaces
            .of_declarator(scope.specialisation, declarator);
        let declaration = zeroed(printer, ty, &spaces, &format!("{prefix}result"));
        let _ = write!(text, " {declaration}");
    }
    if meetings.runs.iter().any(|run| !run.jumps.is_empty()) {
        let _ = write!(text, " int {prefix}jump __attribute__((unused)) = 0;");
    }
    let declares = |flag| {
        module.families[family].is_kernel && lowering.plan.signatures.needs[family].contains(&flag)
    };
    if declares(Hidden::Stopped) {
        let stopped = lowering.spelling.name(Hidden::Stopped);
        let _ = write!(text, " int {stopped}[1] = {{ 0 }};");
    }
    if declares(Hidden::GroupStopped) {
        let group = lowering.spelling.name(Hidden::GroupStopped);
        let _ = write!(
            text,
            " __local int {group}[1]; \
             if (!(get_local_id(0) | get_local_id(1) | get_local_id(2))) *{group} = 0; \
             barrier(CLK_LOCAL_MEM_FENCE);"
        );
    }
    text
}

/// Writes the meeting or the barrier at a run's end, and puts the jumps out of the run off until after it.
fn end_run(
    lowering: &Lowering<'_>,
    function: Id<Function>,
    meetings: &Meetings,
    run: &Run,
    edits: &mut Edits,
) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let label = run_label(prefix, run.span);
    let finish = leave(lowering, function, Exit::Return);
    let mut end = match (run.meets, &meetings.idling) {
        (false, _) => format!(" {label}: barrier(CLK_LOCAL_MEM_FENCE);"),
        (true, None) => format!(" {label}: if ({prefix}meet) {finish};"),
        (true, Some(_)) if run.jumps.is_empty() => format!(" {label}: {prefix}meet;"),
        (true, Some(_)) => format!(" {label}: if ({prefix}meet) {prefix}jump = 0;"),
    };
    for (number, &jump) in (1..).zip(&run.jumps) {
        let statement = &module.statements[jump];
        let keyword = module.text.name(statement.span.start);
        if run.implied_jump == Some(keyword) {
            let to_end = format!("goto {label};");
            redirect(lowering, function, statement, &to_end, edits);
            continue;
        }
        let to_end = format!("{prefix}jump = {number}; goto {label};");
        redirect(lowering, function, statement, &to_end, edits);
        let resumed = match keyword {
            n::RETURN => format!("{finish};"),
            _ => module.text.spell(statement.span),
        };
        let _ = write!(
            end,
            " if ({prefix}jump == {number}) {{ {prefix}jump = 0; {resumed} }}"
        );
    }
    if run.implied_jump == Some(n::RETURN) {
        let _ = write!(end, " {finish};");
    }
    edits.insert_after(run.span.end - 1, &end);
}

/// Replaces a jump with these statements. A `return` first stores its value.
fn redirect(
    lowering: &Lowering<'_>,
    function: Id<Function>,
    jump: &Statement,
    statements: &str,
    edits: &mut Edits,
) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let semicolon = jump.span.end - 1;
    if !matches!(jump.kind, StatementKind::Return(Some(_))) {
        let words = Span::new(jump.span.start, semicolon);
        edits.respell(words, format!("do {{ {statements} }} while (0)"));
        return;
    }
    let (before, after) = match result(module, function) {
        None => (String::new(), String::new()),
        Some(ty) if module.types.is_assignable(ty) => {
            (format!("{prefix}result[0] = "), String::new())
        }
        Some(_) => (
            format!("__auto_type {prefix}copy = "),
            format!(" __builtin_memcpy({prefix}result, &{prefix}copy, sizeof {prefix}result);"),
        ),
    };
    edits.respell(Span::of(jump.span.start), format!("do {{ {before}("));
    edits.insert_before(semicolon, format!(");{after} {statements} }} while (0)"));
}
