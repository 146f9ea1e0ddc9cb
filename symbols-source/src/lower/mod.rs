//! A module and its plan to OpenCL C. Each use of a symbol goes through a hidden parameter, which is passed down the
//! call graph.
//!
//! ```text
//! int scaled(int v) {                   int scaled(int v, __global struct __sym_struct *__sym_) {
//!   return v * SCALE;                     return v * __sym_->SCALE;
//! }                                     }
//! kernel void k(global int *o) {        kernel void k(__global struct __sym_struct *__sym_, global int *o) {
//!   *o = scaled(2);                       *o = scaled(2, __sym_);
//! }                                     }
//! ```
//!
//! The user's tokens are kept wherever they mean the right thing, and the tree says where to edit them. A function is
//! written once for each of its specialisations. A helper gets only the parameters that it needs, after its own, so that
//! the driver's messages count arguments as the user does.

mod aliasing;
mod borders;
mod bounds;
mod caches;
mod calls;
mod checks;
mod cleared_pointers;
mod declarations;
mod disguises;
mod expressions;
mod faults;
mod functions;
mod guards;
mod hints;
mod hosts;
mod initializers;
mod local_variables;
mod maxima;
mod nulls;
mod pointers;
mod positions;
mod prelude;
mod printing;
mod private_alignment;
mod references;
mod refusals;
mod runs;
mod selections;
mod shadows;
mod spelling;
mod template;
mod threads;
mod types;
mod workarounds;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use self::checks::Checks;
use self::functions::FunctionNames;
use self::hints::Hints;
use self::shadows::Shadows;
use self::spelling::Spelling;
use self::types::{RecordCopy, TypePrinter};
use crate::analysis::{Object, Specialisation, addressed};
use crate::layout::Space;
use crate::output::emit::{Edits, Output};
use crate::output::freeze::Template;
use crate::plan::{Deferred, Input, Plan};
use crate::settings::options::Options;
use crate::syntax::{Declarator, Declared, Id, Item, Module, Span, Table, Variable};
use crate::text::diagnostic::Fault;
use crate::text::sources::Sources;

/// After the prefix of hidden names.
pub const INITIALIZER_KERNEL: &str = "initialize";

pub struct Lowered {
    pub output: Output,
    /// What every hidden name starts with.
    pub prefix: String,
    /// The kernel that works out the initial values that the host could not.
    pub initializer: String,
    /// Where that is in the text.
    initializer_bytes: Range<usize>,
    /// Where each item's specialisations are.
    items_bytes: Vec<Range<usize>>,
}

/// What every part of the lowering reads.
struct Lowering<'a> {
    input: Input<'a>,
    plan: &'a Plan<'a>,
    spelling: &'a Spelling<'a>,
    names: FunctionNames,
    hints: Hints<'a>,
    /// Whether a pointer is made to each variable. It is only filled in for a driver that needs it.
    is_addressed: Table<Variable, bool>,
    /// Whether the text still has a use of each variable that is taken from the driver.
    is_referenced: Table<Variable, bool>,
    /// The kernels' struct parameters of which the driver would not give each work-item its own.
    shared_structs: BTreeSet<Id<Declarator>>,
    /// The spaces whose pointers are tested for having been cleared as bytes.
    cleared_spaces: Vec<Space>,
    is_template: bool,
}

/// One writing of an item.
#[derive(Clone, Copy)]
struct Scope<'a> {
    item: &'a Item,
    specialisation: Option<Id<Specialisation>>,
    /// The copy of a struct that the item defines, if that is what is being written.
    copy: Option<&'a RecordCopy>,
}

/// Tokens to write, with their edits.
struct Chunk {
    span: Span,
    edits: Edits,
}

/// All that is written for one item.
#[derive(Default)]
struct Chunks {
    typedefs: String,
    before: Vec<Chunk>,
    specialisations: Vec<Chunk>,
    after: Vec<Chunk>,
}

pub fn lower(input: Input<'_>, sources: &Sources, plan: &Plan<'_>) -> Result<Lowered, Vec<Fault>> {
    write(input, sources, plan, false)
}

/// `None` if the plan freezes nothing.
pub fn lower_template(
    input: Input<'_>,
    sources: &Sources,
    plan: &Plan<'_>,
) -> Result<Option<Template>, Vec<Fault>> {
    let has_frozen = plan.kernels.iter().any(|it| !it.frozen.is_empty());
    let lowered = has_frozen
        .then(|| write(input, sources, plan, true))
        .transpose()?;
    Ok(lowered.map(|lowered| template::template(input, plan, lowered)))
}

fn write(
    input: Input<'_>,
    sources: &Sources,
    plan: &Plan<'_>,
    is_template: bool,
) -> Result<Lowered, Vec<Fault>> {
    let Input { module, facts, .. } = input;
    let device = input.environment.device;
    let spelling = Spelling::new(input, plan);
    let (mut printer, mut checks) = (TypePrinter::new(input, plan, &spelling), Checks::default());
    let mut lowering = Lowering {
        input,
        plan,
        spelling: &spelling,
        names: FunctionNames::new(input, &printer),
        hints: Hints::new(module, plan),
        is_addressed: match device.merges_private_structs
            || device.shares_argument_copies
            || device.misinitializes_nulls
        {
            true => addressed(module),
            false => module.variables.blank(),
        },
        is_referenced: referenced(module, plan),
        shared_structs: disguises::shared_structs(input),
        cleared_spaces: Vec::new(),
        is_template,
    };
    lowering.cleared_spaces = cleared_pointers::tested_spaces(&lowering);
    let (mut faults, mut stores, mut written) = (
        Vec::new(),
        String::new(),
        Vec::with_capacity(module.items.len()),
    );
    for item in &module.items {
        let mut chunks = Chunks::default();
        printer.shadows = Shadows::new(module, item, &spelling.prefix);
        let specialisations = item
            .function
            .map_or(&[][..], |function| facts.spaces.specialisations(function));
        for specialisation in specialisations
            .iter()
            .copied()
            .map(Some)
            .chain(item.function.is_none().then_some(None))
        {
            let scope = Scope {
                item,
                specialisation,
                copy: None,
            };
            refusals::find(&lowering, scope, &mut faults);
            let mut edits = expressions::lower(&lowering, scope, &mut printer, &mut faults);
            if chunks.specialisations.is_empty() {
                let constants =
                    deferred_values(&lowering, item, &mut printer, &mut edits, &mut stores);
                *(if item.function.is_some() {
                    &mut chunks.before
                } else {
                    &mut chunks.after
                }) = constants;
            }
            cleared_pointers::reserve_zero(&lowering, scope, &mut edits);
            lowering.hints.lower(item, &mut edits);
            if is_template {
                lowering.hints.limit_unrolling(item, &mut edits);
            }
            initializers::lower(&lowering, scope, &mut edits);
            declarations::lower(
                &lowering,
                scope,
                &mut printer,
                &mut checks,
                &mut edits,
                &mut faults,
            );
            if is_template {
                template::assignments(&lowering, item, &mut printer, &mut edits);
            }
            private_alignment::initialize(&lowering, scope, &mut edits);
            initializers::use_structs_at_once(&lowering, scope, &mut edits);
            nulls::declarations(&lowering, scope, &mut edits, &mut faults);
            threads::declare(&lowering, scope, &mut edits);
            workarounds::declare_stand_ins(&lowering, scope, &mut edits);
            local_variables::store_addresses(&lowering, scope, &mut edits);
            bounds::end_others(&lowering, scope, &mut edits);
            guards::lower(&lowering, scope, &mut edits);
            runs::lower(&lowering, scope, &mut printer, &mut edits);
            chunks.specialisations.push(Chunk {
                span: item.span,
                edits,
            });
        }
        match std::mem::take(&mut printer.shadows).finish(module, item) {
            Ok(typedefs) => chunks.typedefs = typedefs,
            Err(fault) => faults.push(fault),
        }
        written.push(chunks);
    }
    checks.add_parameters(&lowering, &mut printer);
    checks.add_queries(&lowering, &mut printer);
    let item_at = |at| module.items.partition_point(|item| item.span.end <= at);
    for number in 0.. {
        let Some(copy) = printer.copies.get(number).cloned() else {
            break;
        };
        let index = item_at(copy.definition.open);
        let scope = Scope {
            item: &module.items[index],
            specialisation: None,
            copy: Some(&copy),
        };
        let mut edits = expressions::lower(&lowering, scope, &mut printer, &mut faults);
        declarations::lower(
            &lowering,
            scope,
            &mut printer,
            &mut checks,
            &mut edits,
            &mut faults,
        );
        written[index].before.push(copy.chunk(module, edits));
    }
    for (open, tag) in printer.given_tags() {
        written[item_at(open)]
            .specialisations
            .iter_mut()
            .for_each(|chunk| chunk.edits.insert_before(open, format!("{tag} ")));
    }
    if !faults.is_empty() {
        return Err(faults);
    }

    let (mut output, mut items_bytes) = (
        Output::new(prelude::prelude(&lowering, &printer)),
        Vec::new(),
    );
    if input.options.has(Options::DEBUG) {
        output.number_lines(sources);
    }
    for (
        item,
        Chunks {
            typedefs,
            before,
            specialisations,
            after,
        },
    ) in module.items.iter().zip(&written)
    {
        if !typedefs.is_empty() {
            output.line(typedefs.trim_end(), module.text.pos(item.span.start));
        }
        output.directives(&module.text, item.span.start);
        let mut start_bytes = output.text.len();
        for (index, chunk) in before
            .iter()
            .chain(specialisations)
            .chain(after)
            .enumerate()
        {
            if index > 0 {
                output.end_line();
            }
            output.span(&module.text, chunk.span, &chunk.edits);
            start_bytes = if index < before.len() {
                output.text.len()
            } else {
                start_bytes
            };
        }
        items_bytes.push(start_bytes..output.text.len());
    }
    let (end, prefix) = (module.text.tokens.len() as u32 - 1, &spelling.prefix);
    output.directives(&module.text, end);
    checks
        .last
        .iter()
        .for_each(|(pos, text)| output.line(text, *pos));
    let (initializer, start_bytes) = (format!("{prefix}{INITIALIZER_KERNEL}"), output.text.len());
    if !stores.is_empty() {
        output.line(
            &format!("__kernel void {initializer}(__global uchar *{prefix}out) {{\n{stores}}}"),
            module.text.pos(end),
        );
    }
    output.end_line();
    let initializer_bytes = start_bytes..output.text.len();
    Ok(Lowered {
        output,
        prefix: prefix.clone(),
        initializer,
        initializer_bytes,
        items_bytes,
    })
}

fn referenced(module: &Module, plan: &Plan<'_>) -> Table<Variable, bool> {
    let mut is_referenced = module.variables.blank();
    for reference in &plan.references {
        if let Object::Variable(variable) = reference.used.object {
            is_referenced[variable] = true;
        }
    }
    is_referenced
}

/// Makes a constant of each value in the item that the device is to evaluate, so that the driver's complaints point at
/// it, and adds the statement that gives it to the host.
fn deferred_values(
    lowering: &Lowering<'_>,
    item: &Item,
    printer: &mut TypePrinter<'_>,
    edits: &mut Edits,
    stores: &mut String,
) -> Vec<Chunk> {
    let (module, prefix, mut chunks) =
        (lowering.input.module, &lowering.spelling.prefix, Vec::new());
    for id in item
        .declarators
        .ids()
        .filter(|_| !lowering.plan.placement.deferred.is_empty())
    {
        let Declared::Variable(variable) = module.declarators[id].declares else {
            continue;
        };
        let values = lowering
            .plan
            .placement
            .deferred
            .get(&variable)
            .filter(|_| module.variables[variable].declarator == id);
        for &Deferred {
            span,
            ty,
            offset_bytes,
        } in values.into_iter().flatten()
        {
            let (name, ty) = (
                format!(
                    "{prefix}value{offset_bytes}_{}",
                    module.variable_name(variable)
                ),
                printer.name(ty, &[]),
            );
            let mut edits = edits.take(span);
            edits.wrap(span, format!("__constant {ty} {name} = "), ";");
            chunks.push(Chunk { span, edits });
            let _ = writeln!(
                stores,
                "  *(__global {ty} *)({prefix}out + {offset_bytes}) = {name};"
            );
        }
    }
    chunks
}
