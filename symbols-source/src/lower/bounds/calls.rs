//! Writes the check of a built-in function that follows pointers, and of the library's `asm`.
//!
//! ```text
//! vload4(i, p)     ({ first = (i); second = (p); T value = 0; if (inside(...)) value = vload4(first, second); value; })
//! ```

use std::fmt::Write;

use super::writer::{Preconditions, Writer};
use crate::plan::{Amount, PointerCheck, Subscript, Touch};
use crate::syntax::{ExprId, ExprKind, Span, TypeKind};

pub fn call(
    writer: &mut Writer<'_>,
    call: ExprId,
    subscripts: &[Subscript],
    touches: &[(Touch, PointerCheck)],
) {
    let module = writer.lowering.input.module;
    let ExprKind::Call { callee, .. } = module[call].kind else {
        return;
    };
    let Preconditions {
        declarations,
        mut conditions,
    } = writer.flagged(call, subscripts);
    let HeldCall {
        mut arguments,
        rest,
        mut text,
    } = hold_arguments(writer, call, declarations);
    // The argument that counts a copy's elements, which becomes 0 in place of skipping the call.
    let mut count = None;
    for &(touch, check) in touches {
        if let Amount::Counted { count: own, .. } = touch.amount {
            count = Some(own);
        }
        let instead = touch.instead.map(|it| module.text.spell(module[it].span));
        let pointer = instead.as_ref().unwrap_or(&arguments[touch.pointer]);
        let offset = offset_bytes(touch, &arguments);
        let size = size_bytes(touch, &arguments);
        conditions.push(writer.inside(call, check, pointer, &offset, &size));
    }
    let condition = conditions.join(" && ");
    if let Some(position) = count {
        let own = &arguments[position];
        arguments[position] = format!("{own} != 0 && {condition} ? {own} : 0");
    }
    let made = format!(
        "{}({})",
        module.text.spell(module[callee].span),
        arguments.join(", ")
    );
    let value = writer.name("read", call);
    let _ = match module.types.kind(module[call].ty) {
        _ if count.is_some() => write!(text, "{made};"),
        TypeKind::Void => write!(text, "if ({condition}) {made};"),
        _ => write!(
            text,
            "__typeof__({made}) {value} = 0; if ({condition}) {value} = {made}; {value};"
        ),
    };
    writer.changes.replace(call, rest, text + " })");
}

/// The text that moves the pointer on to the first byte that is touched. It is empty or starts with a `+`.
fn offset_bytes(touch: Touch, arguments: &[String]) -> String {
    let Some(offset) = touch.offset else {
        return String::new();
    };
    let step_bytes = offset.step_elements * touch.element_bytes;
    format!(" + (ulong){} * {step_bytes}", arguments[offset.argument])
}

/// The text for the number of bytes from the first that is touched to the last.
fn size_bytes(touch: Touch, arguments: &[String]) -> String {
    let element_bytes = touch.element_bytes;
    match touch.amount {
        Amount::Elements(elements) => (elements * element_bytes).to_string(),
        Amount::Counted { count, stride } => {
            let count = &arguments[count];
            let stride = stride.map_or("1", |position| &arguments[position]);
            format!("(((ulong){count} - 1) * {stride} + 1) * {element_bytes}")
        }
    }
}

/// A call whose arguments have been put into variables.
struct HeldCall {
    /// The text that stands for each argument.
    arguments: Vec<String>,
    /// The call's tokens that have not been replaced yet.
    rest: Span,
    /// The text that must come first in their place.
    text: String,
}

/// Turns a call into the start of a statement expression that puts its arguments into variables.
fn hold_arguments(writer: &mut Writer<'_>, call: ExprId, declarations: String) -> HeldCall {
    let module = writer.lowering.input.module;
    let mut rest = module[call].span;
    let mut text = format!("({{ {declarations}");
    let arguments = match module[call].kind {
        ExprKind::Call { arguments, .. } => &module.lists[arguments],
        _ => &[],
    };
    let mut names = Vec::new();
    for &argument in arguments {
        let span = module[argument].span;
        // A driver may need a constant, as for a scope or for no event.
        if matches!(
            module[argument].kind,
            ExprKind::Number | ExprKind::Driver(_)
        ) {
            names.push(module.text.spell(span));
            continue;
        }
        let name = writer.name("operand", argument);
        let head = format!("{text}__auto_type {name} = (");
        writer
            .changes
            .replace(call, Span::new(rest.start, span.start), head);
        rest.start = span.end;
        text = "); ".to_owned();
        names.push(name);
    }
    HeldCall {
        arguments: names,
        rest,
        text,
    }
}

pub fn assembly(writer: &mut Writer<'_>, statement: ExprId, pointer: ExprId, check: PointerCheck) {
    let module = writer.lowering.input.module;
    let name = module.text.spell(module[pointer].span);
    let condition = writer.inside(statement, check, &name, "", &format!("sizeof *{name}"));
    writer.wrap(
        statement,
        statement,
        format!("if ({condition}) "),
        String::new(),
    );
}
