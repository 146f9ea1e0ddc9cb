//! Elements of arrays of objects whose index is only known at run time. Each element is a hidden parameter of its own.
//!
//! ```text
//! LAYERS[i][x]                      ({ size_t index = (i); index == 0 ? data0 : data1; })[x]
//! read_imagef(TEXTURES[i], at)      each(read_imagef, (), (i), (, at))
//! ```
//!
//! OpenCL C has no way to choose between images, so the macro `each` repeats the whole call for each of them.

use std::fmt::Write;

use super::Lowering;
use super::expressions::Changes;
use crate::launch::Hidden;
use crate::plan::{Form, Reference};
use crate::syntax::{ExprKind, Module};

/// The references among these that are selections, with one for each element.
pub fn groups<'a>(
    module: &Module,
    references: &'a [Reference<'a>],
) -> impl Iterator<Item = &'a [Reference<'a>]> {
    references
        .chunk_by(|a, b| a.used.name == b.used.name)
        .filter(|group| is_selection(module, &group[0]))
}

/// One that is not evaluated can be any element.
pub fn is_selection(module: &Module, reference: &Reference<'_>) -> bool {
    reference.caller.is_some() && module.selections.contains_key(&reference.used.name)
}

/// The rest of a statement expression, after the index.
fn choice(
    Lowering { spelling, .. }: &Lowering<'_>,
    group: &[Reference<'_>],
    branch: impl Fn(String) -> String,
) -> String {
    let (prefix, mut text) = (&spelling.prefix, String::new());
    for (position, hidden) in group
        .iter()
        .filter_map(|it| it.hidden(spelling.slots))
        .enumerate()
    {
        let branch = branch(spelling.typed(hidden));
        text += &if position + 1 < group.len() {
            format!("{prefix}index == {position} ? {branch} : ")
        } else {
            branch
        };
    }
    format!("; {text}; }})")
}

fn macro_name(Lowering { spelling, .. }: &Lowering<'_>, group: &[Reference<'_>]) -> String {
    spelling.hidden(
        &format!("each{}x", group[0].used.name.index()),
        group[0].slot.unwrap_or_default(),
    )
}

pub fn define_macros(lowering: &Lowering<'_>, out: &mut String) {
    let prefix = &lowering.spelling.prefix;
    let mut images = groups(lowering.input.module, &lowering.plan.references)
        .filter(|it| matches!(it[0].form, Form::Image(_)))
        .peekable();
    if images.peek().is_some() {
        let _ = writeln!(out, "#define {prefix}all(...) __VA_ARGS__");
    }
    for group in images {
        let calls = choice(lowering, group, |image| {
            format!("function({prefix}all before {image} {prefix}all after)")
        });
        let name = macro_name(lowering, group);
        let _ = writeln!(
            out,
            "#define {name}(function, before, value, after) ({{ size_t {prefix}index = value{calls}"
        );
    }
}

/// The changes to the calls must have been made.
pub fn lower(lowering: &Lowering<'_>, group: &[Reference<'_>], changes: &mut Changes) {
    let (module, first) = (lowering.input.module, &group[0]);
    let (name, prefix) = (first.used.name, &lowering.spelling.prefix);
    let (index, argument) = (
        module[module.selections[&name].index].span,
        module.outer(name),
    );
    match (
        first.form,
        module[argument]
            .parent
            .map(|call| (call, module[call].kind)),
    ) {
        (Form::Image(_), Some((call, ExprKind::Call { callee, .. }))) => {
            changes.keep_only(
                argument,
                module[argument].span,
                index,
                "), (".to_owned(),
                "), (",
            );
            changes.wrap(call, module[callee].span, String::new(), ", ".to_owned());
            changes.wrap(
                call,
                module[call].span,
                format!("{}(", macro_name(lowering, group)),
                ")".to_owned(),
            );
        }
        _ => {
            let is_length = matches!(
                first.hidden(lowering.spelling.slots),
                Some(Hidden::Length(_))
            );
            let (whole, cast) = first
                .used
                .access
                .length_call
                .filter(|_| is_length)
                .map_or((name, ""), |call| (call, "(size_t)"));
            let after = format!(
                "){}",
                choice(lowering, group, |hidden| format!("{cast}{hidden}"))
            );
            changes.keep_only(
                whole,
                module[whole].span,
                index,
                format!("({{ size_t {prefix}index = ("),
                &after,
            );
        }
    }
}
