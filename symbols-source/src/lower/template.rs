//! The text from which a kernel's variants are made. See [`Template`].

use std::collections::BTreeSet;
use std::ops::Range;

use super::expressions::Changes;
use super::hints::is_hint;
use super::types::{Spelled, TypePrinter};
use super::workarounds::is_constant;
use super::{Lowered, Lowering};
use crate::builtins::is_builtin_function;
use crate::interface::freezable::Shape;
use crate::layout::Space;
use crate::output::emit::Edits;
use crate::output::freeze::Template;
use crate::plan::{Input, Pick, Plan, Site};
use crate::syntax::{self, ExprId, ExprKind, Item, Module, Qualifiers};
use crate::text::names::n;

/// Makes each read of a part in `item` a choice between its live and its frozen value.
pub fn choices(
    lowering: &Lowering<'_>,
    item: &Item,
    printer: &mut TypePrinter<'_>,
    changes: &mut Changes,
) {
    let module = lowering.input.module;
    let (prefix, sites) = (&lowering.spelling.prefix, &lowering.plan.freezing.sites);
    let own = [item.expressions.start, item.expressions.end]
        .map(|id| sites.partition_point(|site| site.expression < id));
    for group in sites[own[0]..own[1]].chunk_by(|a, b| a.expression == b.expression) {
        let (first, id) = (&group[0].pick, group[0].expression);
        let (before, after) = if first.inside.is_empty() {
            (
                format!("{prefix}pick{}((", first.part),
                format!("), {})", frozen(lowering, first, printer)),
            )
        } else {
            let copy = format!("{prefix}copy");
            let set = |site: &Site| assignment(lowering, &copy, &site.pick, printer);
            let sets: String = group.iter().map(set).collect();
            let ty = printer.name(module.types.bare(module[id].ty), &[]);
            (
                format!("({{ {ty} {copy} = "),
                format!(";{sets} {copy}; }})"),
            )
        };
        changes.wrap(id, module[id].span, before, after);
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
        let context = &module[id].context;
        let is_run = context.function.is_some() && !context.is_unevaluated;
        if is_run && is_integral(id) && is_integral(divisor) && !is_constant(module, divisor) {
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
    let (module, all) = (lowering.input.module, &lowering.plan.freezing.assignments);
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
    let (prefix, value) = (&lowering.spelling.prefix, frozen(lowering, pick, printer));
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
            let address = lowering.input.environment.device.address_to_cast(name);
            format!("(*({base} {left}(*){right}){address})")
        }
    }
}

pub fn template(
    Input { module, facts, .. }: Input<'_>,
    plan: &Plan<'_>,
    lowered: Lowered,
) -> Template {
    let Lowered {
        output,
        prefix,
        items_bytes,
        initializer_bytes,
        ..
    } = lowered;
    let optional = |(item, bytes): (&Item, Range<usize>)| {
        let family = module.functions[item.function?].family;
        is_self_contained(module, item).then_some((bytes, Some(family.index())))
    };
    // A call of a built-in's overload is not seen, and nor is what a block at file scope is used for.
    let overloads = module
        .families
        .iter()
        .filter(|(_, it)| is_builtin_function(module.spelling(it.name)))
        .map(|(id, _)| id);
    let outside = facts
        .graph
        .mentions
        .iter()
        .filter(|&&(name, _)| module.caller(name).is_none())
        .map(|&(_, id)| id);
    let kept = module
        .items
        .iter()
        .filter(|item| !is_self_contained(module, item))
        .filter_map(|item| item.function);
    let roots = overloads
        .chain(outside)
        .chain(kept.map(|function| module.functions[function].family));
    let always = BTreeSet::from_iter(roots.flat_map(|root| facts.graph.reach(root)));
    let needed = module.kernels().map(|kernel| {
        let reached = facts
            .graph
            .reach(module.functions[kernel].family)
            .into_iter()
            .chain(always.iter().copied());
        reached.map(|family| family.index()).collect()
    });
    Template {
        optional: module
            .items
            .iter()
            .zip(items_bytes)
            .filter_map(optional)
            .chain([(initializer_bytes, None)])
            .collect(),
        needed: needed.collect(),
        shapes: plan.freezing.shapes.clone(),
        text: output.text,
        prefix,
    }
}

/// Whether the text after the item means the same without it, if that does not name its function.
fn is_self_contained(module: &Module, item: &Item) -> bool {
    let (directives, span) = (&module.text.directives, item.span);
    let inside =
        directives[directives.partition_point(|it| it.before <= span.start as usize)..].iter();
    let mut declarations = module.declarations[item.declarations].iter();
    inside
        .take_while(|it| it.before < span.end as usize)
        .all(is_hint)
        && !declarations.any(|it| it.site == syntax::Site::File && it.definition.is_some())
}
