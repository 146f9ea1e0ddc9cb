//! Elements of arrays of objects whose index is only known at run time. Each element is a hidden parameter of its own.
//!
//! ```text
//! LAYERS[i][x]                      ({ size_t index = (i); index == 0 ? data0 : data1; })[x]
//! read_imagef(TEXTURES[i], at)      each(read_imagef, (), (i), (, at))
//! ```
//!
//! OpenCL C has no way to choose between images, so the macro `each` repeats the whole call for each of them.

use std::fmt::Write;

use super::expressions::Changes;
use super::faults::{is_void, returns_nothing};
use super::{Lowering, bounds};
use crate::interface::launch::Hidden;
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

/// The rest of a statement expression, after the index. In a checked build, `none` gives the value for a bad index,
/// from a branch that has the type.
fn choice(
    Lowering { spelling, plan, .. }: &Lowering<'_>,
    group: &[Reference<'_>],
    branch: impl Fn(String) -> String,
    none: impl Fn(&str) -> String,
) -> String {
    let hidden = group.iter().filter_map(|it| it.hidden(spelling.slots));
    let mut branches = Vec::from_iter(hidden.map(|hidden| branch(spelling.typed(hidden))));
    if plan.bounds.choices.contains(&group[0].used.name) {
        branches.extend(branches.first().map(|first| none(first)));
    }
    let last = branches.pop().unwrap_or_default();
    let mut text = "; ".to_owned();
    for (position, branch) in branches.iter().enumerate() {
        let _ = write!(text, "{}index == {position} ? {branch} : ", spelling.prefix);
    }
    text + &last + "; })"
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
        let module = lowering.input.module;
        let call = module[module.outer(group[0].used.name)].parent;
        let is_void = call
            .is_none_or(|call| is_void(module, module[call].ty) || returns_nothing(module, call));
        let with_image = |image| format!("function({prefix}all before {image} {prefix}all after)");
        let without_call = |call: &str| match is_void {
            true => "(void)0".to_owned(),
            false => bounds::zeros(call, &format!("{prefix}zeros")),
        };
        let calls = choice(lowering, group, with_image, without_call);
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
            let none = |pointer: &str| match is_length {
                true => "0".to_owned(),
                false => bounds::withheld(pointer),
            };
            let branches = choice(lowering, group, |hidden| format!("{cast}{hidden}"), none);
            let after = format!("){branches}");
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
