//! Elements of arrays of objects whose index is only known at run time. Each element is a hidden parameter of its own.
//!
//! ```text
//! LAYERS[i][x]                      ({ size_t index = (i); index == 0 ? data0 : data1; })[x]
//! read_imagef(TEXTURES[i], at)      each(read_imagef, (), (i), (, at))
//! ```
//!
//! OpenCL C has no way to choose between images, so the macro `each` repeats the whole call for each of them.

use std::fmt::Write;

use super::changes::Changes;
use super::faults::{is_void, returns_nothing};
use super::{Lowering, bounds};
use crate::interface::launch::Hidden;
use crate::plan::{Form, Reference};
use crate::syntax::{ExprKind, Module, Span};

/// The references among these that are selections, with one for each element.
pub fn groups<'a>(
    module: &Module,
    references: &'a [Reference<'a>],
) -> impl Iterator<Item = &'a [Reference<'a>]> {
    references
        .chunk_by(|a, b| a.used.name == b.used.name)
        .filter(|group| is_selection(module, &group[0]))
}

/// Whether a reference picks an element at run time. One that is not evaluated does not, since any element will do.
pub fn is_selection(module: &Module, reference: &Reference<'_>) -> bool {
    reference.caller.is_some() && module.selections.contains_key(&reference.used.name)
}

/// The end of a statement expression, after the index: `; index == 0 ? a : b; })`.
///
/// `branch` gives the value for an element's hidden parameter. In a checked build, `none` gives the value for a bad index,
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
        let without_call = |call: &str| {
            if is_void {
                "(void)0".to_owned()
            } else {
                bounds::zeros(call, &format!("{prefix}zeros"))
            }
        };
        let calls = choice(lowering, group, with_image, without_call);
        let name = macro_name(lowering, group);
        let _ = writeln!(
            out,
            "#define {name}(function, before, value, after) ({{ size_t {prefix}index = value{calls}"
        );
    }
}

/// Writes one selection. The changes to the calls must have been made.
pub fn lower(lowering: &Lowering<'_>, group: &[Reference<'_>], changes: &mut Changes) {
    let module = lowering.input.module;
    let name = group[0].used.name;
    let index = module[module.selections[&name].index].span;
    let argument = module.outer(name);
    if let Form::Image(_) = group[0].form
        && let Some(call) = module[argument].parent
        && let ExprKind::Call { callee, .. } = module[call].kind
    {
        // The call's own parentheses end up around the arguments before the image, and around those after it.
        let gap = "), (";
        changes.keep_only(argument, module[argument].span, index, gap.to_owned(), gap);
        changes.wrap(call, module[callee].span, String::new(), ", ".to_owned());
        let each = format!("{}(", macro_name(lowering, group));
        changes.wrap(call, module[call].span, each, ")".to_owned());
    } else {
        select_value(lowering, group, index, changes);
    }
}

/// Writes a selection among pointers, samplers or lengths, which `?:` can choose between.
fn select_value(
    lowering: &Lowering<'_>,
    group: &[Reference<'_>],
    index: Span,
    changes: &mut Changes,
) {
    let first = &group[0];
    let is_length = matches!(
        first.hidden(lowering.spelling.slots),
        Some(Hidden::Length(_))
    );
    let (whole, cast) = match first.used.access.length_call {
        Some(call) if is_length => (call, "(size_t)"),
        _ => (first.used.name, ""),
    };
    let none = |pointer: &str| {
        if is_length {
            "0".to_owned()
        } else {
            bounds::withheld(pointer)
        }
    };
    let branches = choice(lowering, group, |hidden| format!("{cast}{hidden}"), none);
    let before = format!("({{ size_t {}index = (", lowering.spelling.prefix);
    let span = lowering.input.module[whole].span;
    changes.keep_only(whole, span, index, before, &format!("){branches}"));
}
