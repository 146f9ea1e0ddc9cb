//! Writes the check of a built-in function that follows pointers, and of the library's `asm`.
//!
//! ```text
//! vload4(i, p)     ({ first = (i); second = (p); T value = 0; if (inside(...)) value = vload4(first, second); value; })
//! ```

use std::fmt::Write;

use super::writer::Writer;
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
    let (declarations, mut conditions) = writer.flagged(call, subscripts);
    let (mut arguments, rest, mut text) = hold_arguments(writer, call, declarations);
    let mut count = None;
    for &(touch, check) in touches {
        let element_bytes = touch.element_bytes;
        let offset = touch.offset.map(|(position, elements)| {
            format!(
                " + (ulong){} * {}",
                arguments[position],
                elements * element_bytes
            )
        });
        let size_bytes = match touch.amount {
            Amount::Elements(elements) => (elements * element_bytes).to_string(),
            Amount::Counted { count: own, stride } => {
                count = Some(own);
                let stride = stride.map_or("1", |position| &arguments[position]);
                format!(
                    "(((ulong){} - 1) * {stride} + 1) * {element_bytes}",
                    arguments[own]
                )
            }
        };
        let instead = touch.instead.map(|it| module.text.spell(module[it].span));
        let pointer = instead.as_ref().unwrap_or(&arguments[touch.pointer]);
        conditions.push(writer.inside(
            call,
            check,
            pointer,
            &offset.unwrap_or_default(),
            &size_bytes,
        ));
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

/// Turns a call into the start of a statement expression that puts its arguments into variables. Returns what stands
/// for each, the tokens that are left, and the text that must come first in their place.
fn hold_arguments(
    writer: &mut Writer<'_>,
    call: ExprId,
    declarations: String,
) -> (Vec<String>, Span, String) {
    let module = writer.lowering.input.module;
    let (mut rest, mut text) = (module[call].span, format!("({{ {declarations}"));
    let ExprKind::Call { arguments, .. } = module[call].kind else {
        return (Vec::new(), rest, text);
    };
    let mut names = Vec::new();
    for &argument in &module.lists[arguments] {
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
        (rest.start, text) = (span.end, "); ".to_owned());
        names.push(name);
    }
    (names, rest, text)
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
