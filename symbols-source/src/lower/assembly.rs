//! Writes the whole text: the prelude, the edited items, the last checks of layouts, and the kernel for initial values.

use std::ops::Range;

use super::items::{Edited, EditedItem};
use super::{Lowered, Lowering, offsets};
use crate::output::emit::Output;
use crate::output::shift::Shift;
use crate::settings::options::Options;
use crate::syntax::{At, Item, Text};
use crate::text::sources::Sources;

pub fn assemble(
    lowering: &Lowering<'_>,
    sources: &Sources,
    prelude: String,
    edited: &Edited,
) -> Lowered {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let mut output = Output::new(prelude);
    if lowering.input.options.has(Options::DEBUG) {
        output.number_lines(sources);
    }
    let mut items_bytes = Vec::new();
    for (item, edited_item) in module.items.iter().zip(&edited.items) {
        items_bytes.push(write_item(&module.text, item, edited_item, &mut output));
    }
    let end = module.text.tokens.len() as At - 1;
    output.directives(&module.text, end);
    for (pos, text) in &edited.checks.last {
        output.line(text, *pos);
    }

    let initializer = format!("{prefix}initialize");
    let initializer_start_bytes = output.text.len();
    let statements = &edited.initializer_statements;
    if !statements.is_empty() {
        let kernel =
            format!("__kernel void {initializer}(__global uchar *{prefix}out) {{\n{statements}}}");
        output.line(&kernel, module.text.pos(end));
    }
    output.end_line();
    Lowered {
        shift: Shift {
            substitutions: std::mem::take(&mut output.shifted),
            kernels: offsets::positions_by_kernel(lowering),
        },
        initializer_bytes: initializer_start_bytes..output.text.len(),
        output,
        prefix: prefix.clone(),
        initializer,
        items_bytes,
    }
}

/// Returns where the item is in the output, without what was put before it.
fn write_item(text: &Text, item: &Item, edited: &EditedItem, output: &mut Output) -> Range<usize> {
    if !edited.typedefs.is_empty() {
        output.line(edited.typedefs.trim_end(), text.pos(item.span.start));
    }
    output.directives(text, item.span.start);
    let mut start_bytes = output.text.len();
    let chunks = edited
        .before
        .iter()
        .chain(&edited.specialisations)
        .chain(&edited.after);
    for (index, chunk) in chunks.enumerate() {
        if index > 0 {
            output.end_line();
        }
        output.span(text, chunk.span, &chunk.edits);
        if index < edited.before.len() {
            start_bytes = output.text.len();
        }
    }
    start_bytes..output.text.len()
}
