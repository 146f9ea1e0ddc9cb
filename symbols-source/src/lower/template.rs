//! The text from which a kernel's variants are made. See [`Template`].

use std::collections::BTreeSet;

use super::changes::Changes;
use super::evaluation::{is_constant, is_evaluated};
use super::hints::is_hint;
use super::types::{Spelled, TypePrinter};
use super::{Lowered, Lowering};
use crate::builtins::is_builtin_function;
use crate::interface::freezable::Shape;
use crate::layout::Space;
use crate::output::emit::Edits;
use crate::output::freeze::{Definition, Template};
use crate::plan::{Input, Pick, Plan, Site};
use crate::syntax::{self, ExprId, ExprKind, Family, Id, Item, Module, Qualifiers};
use crate::text::names::n;

/// Makes each read of a part in `item` a choice between its live and its frozen value.
pub fn choices(
    lowering: &Lowering<'_>,
    item: &Item,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let prefix = &lowering.spelling.prefix;
    let sites = &lowering.plan.freezing.sites;
    let start = sites.partition_point(|site| site.expression < item.expressions.start);
    let end = sites.partition_point(|site| site.expression < item.expressions.end);
    for group in sites[start..end].chunk_by(|a, b| a.expression == b.expression) {
        let id = group[0].expression;
        let first = &group[0].pick;
        if first.inside.is_empty() {
            let before = format!("{prefix}pick{}((", first.part);
            let after = format!("), {})", frozen(lowering, first, printer));
            changes.wrap(id, module[id].span, before, after);
        } else {
            // The expression reads a whole struct, so it gets a copy in which each frozen part is set.
            let copy = format!("{prefix}copy");
            let set = |site: &Site| assignment(lowering, &copy, &site.pick, printer);
            let sets: String = group.iter().map(set).collect();
            let ty = printer.name(module.types.bare(module[id].ty), &[]);
            let before = format!("({{ {ty} {copy} = ");
            changes.wrap(id, module[id].span, before, format!(";{sets} {copy}; }})"));
        }
    }
}

/// Keeps each integer divisor in `item` from being zero.
///
/// A division by zero only gives an unspecified value. But a compiler that sees the zero may drop all the code around it.
pub fn guard_divisors(
    lowering: &Lowering<'_>,
    item: &Item,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    for id in item.expressions.ids() {
        let (ExprKind::Binary(n::SLASH | n::PERCENT, _, divisor)
        | ExprKind::Assign(n::DIV_ASSIGN | n::REM_ASSIGN, _, divisor)) = module[id].kind
        else {
            continue;
        };
        let is_integral = |id: ExprId| module.types.is_integral(module[id].ty);
        if is_evaluated(module, id)
            && is_integral(id)
            && is_integral(divisor)
            && !is_constant(module, divisor)
        {
            let ty = printer.name(module.types.bare(module[divisor].ty), &[]);
            let own = format!("{}divisor", lowering.spelling.prefix);
            changes.wrap(
                divisor,
                module[divisor].span,
                format!("({{ {ty} {own} = ("),
                format!("); ({ty})({own} == ({ty})0 ? ({ty})1 : {own}); }})"),
            );
        }
    }
}

/// Starts a kernel by giving its parameters the frozen values that its reads do not choose.
pub fn assignments(
    lowering: &Lowering<'_>,
    item: &Item,
    printer: &mut TypePrinter<'_>,
    edits: &mut Edits,
) {
    let module = lowering.input.module;
    let all = &lowering.plan.freezing.assignments;
    if let Some(kernel) = item.function
        && let (Some(own), Some(body)) = (all.get(&kernel), module.functions[kernel].body)
    {
        for (parameter, pick) in own {
            let name = module.variable_name(*parameter);
            edits.insert_after(body.start, &assignment(lowering, name, pick, printer));
        }
    }
}

/// The statement that sets a part of `variable`, if that is frozen.
fn assignment(
    lowering: &Lowering<'_>,
    variable: &str,
    pick @ Pick { part, inside, .. }: &Pick,
    printer: &mut TypePrinter<'_>,
) -> String {
    let prefix = &lowering.spelling.prefix;
    let value = frozen(lowering, pick, printer);
    format!(" {variable}{inside} = {prefix}pick{part}({variable}{inside}, {value});")
}

/// The expression for a part's frozen value.
fn frozen(
    lowering: &Lowering<'_>,
    &Pick { part, ty, .. }: &Pick,
    printer: &mut TypePrinter<'_>,
) -> String {
    let name = format!("{}frozen{part}", lowering.spelling.prefix);
    match lowering.plan.freezing.shapes[part] {
        Shape::Numbers(..) => format!("(({}){name})", printer.name(ty, &[])),
        Shape::Table => {
            let Spelled { base, left, right } =
                printer.spell(ty, Qualifiers::in_space(Space::Constant), &[]);
            let address = lowering.device().address_to_cast(name);
            format!("(*({base} {left}(*){right}){address})")
        }
    }
}

/// Adds to the template's text what a variant may leave out of it.
pub fn template(input: Input<'_>, plan: &Plan<'_>, lowered: Lowered) -> Template {
    let Input { module, facts, .. } = input;
    let mut optional = Vec::new();
    for (item, bytes) in module.items.iter().zip(lowered.items_bytes) {
        if let Some(function) = item.function
            && is_self_contained(module, item)
        {
            let family = Some(module.functions[function].family.index());
            optional.push(Definition { bytes, family });
        }
    }
    optional.push(Definition {
        bytes: lowered.initializer_bytes,
        family: None,
    });
    let always = always_needed(input);
    let mut needed = Vec::new();
    for kernel in module.kernels() {
        let reached = facts.graph.reach(module.functions[kernel].family);
        needed.push(reached.iter().chain(&always).map(|it| it.index()).collect());
    }
    Template {
        text: lowered.output.text,
        shift: lowered.shift,
        prefix: lowered.prefix,
        shapes: plan.freezing.shapes.clone(),
        optional,
        needed,
    }
}

/// The functions that every variant keeps, whichever kernel it is for.
fn always_needed(Input { module, facts, .. }: Input<'_>) -> BTreeSet<Id<Family>> {
    let mut roots = Vec::new();
    // The call graph does not show the calls of a built-in's overload.
    for (id, family) in module.families.iter() {
        if is_builtin_function(module.spelling(family.name)) {
            roots.push(id);
        }
    }
    // Nor does it show what a block at file scope is used for.
    for &(name, family) in &facts.graph.mentions {
        if module.caller(name).is_none() {
            roots.push(family);
        }
    }
    for item in &module.items {
        if let Some(function) = item.function
            && !is_self_contained(module, item)
        {
            roots.push(module.functions[function].family);
        }
    }
    roots
        .into_iter()
        .flat_map(|root| facts.graph.reach(root))
        .collect()
}

/// Whether the text after the item means the same without it, if that does not name its function.
fn is_self_contained(module: &Module, item: &Item) -> bool {
    let all = &module.text.directives;
    let rest = &all[all.partition_point(|it| it.before <= item.span.start as usize)..];
    let mut directives = rest
        .iter()
        .take_while(|it| it.before < item.span.end as usize);
    let defines_type = module.declarations[item.declarations]
        .iter()
        .any(|it| it.site == syntax::Site::File && it.definition.is_some());
    directives.all(is_hint) && !defines_type
}
