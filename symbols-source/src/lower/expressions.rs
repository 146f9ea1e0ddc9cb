//! The edits to the expressions of one item.

use std::collections::BTreeSet;

use super::types::TypePrinter;
use super::{
    Lowering, Scope, aliasing, borders, bounds, caches, calls, cleared_pointers, disguises,
    functions, maxima, nulls, positions, printing, private_alignment, references, selections,
    template, threads, workarounds,
};
use crate::check::is_null;
use crate::interface::launch::Hidden;
use crate::layout::{Space, Type};
use crate::output::emit::Edits;
use crate::plan::{Conversion, Input, regions};
use crate::syntax::{
    Declaration, ExprId, ExprKind, Id, Length, Module, Site, Span, Target, TypeKind, Types,
};
use crate::text::diagnostic::{Fault, Result};
use crate::text::literal::quote;
use crate::text::names::{Name, n};

enum Change {
    Replace(Span, String),
    Wrap(Span, String, String),
}

/// Changes, each with the expression that it is part of. They are made innermost first, and else in this order.
#[derive(Default)]
pub struct Changes(Vec<(ExprId, Change)>);

impl Changes {
    pub fn replace(&mut self, owner: ExprId, span: Span, text: String) {
        self.0.push((owner, Change::Replace(span, text)));
    }

    pub fn wrap(&mut self, owner: ExprId, span: Span, before: String, after: String) {
        self.0.push((owner, Change::Wrap(span, before, after)));
    }

    /// Replaces what is in `whole` on either side of `kept`.
    pub fn keep_only(
        &mut self,
        owner: ExprId,
        whole: Span,
        kept: Span,
        before: String,
        after: &str,
    ) {
        match Span::new(whole.start, kept.start) {
            leading if leading.is_empty() => self.wrap(owner, kept, before, String::new()),
            leading => self.replace(owner, leading, before),
        }
        self.replace(owner, Span::new(kept.end, whole.end), after.to_owned());
    }
}

pub fn lower(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    faults: &mut Vec<Fault>,
) -> Edits {
    let &Lowering {
        input: Input {
            module,
            environment,
            ..
        },
        plan,
        spelling,
        ..
    } = lowering;
    let (mut edits, mut changes, item) = (Edits::default(), Changes::default(), scope.item);
    let mentions = &module.host_mentions[module
        .host_mentions
        .partition_point(|mention| mention.at < item.span.start)..];
    for mention in mentions
        .iter()
        .take_while(|mention| mention.at < item.span.end)
    {
        let text = spelling.hosts.spell(&Type::Struct(
            environment.structs.structs[mention.position].clone(),
        ));
        edits.replace(
            Span::of(mention.at),
            if mention.is_tag {
                text.trim_start_matches("struct ").to_owned()
            } else {
                text
            },
        );
    }
    let from_here = &plan.references[plan
        .references
        .partition_point(|it| it.used.name < item.expressions.start)..];
    let own = &from_here[..from_here.partition_point(|it| item.expressions.contains(it.used.name))];
    let plain = own
        .iter()
        .filter(|it| !selections::is_selection(module, it));
    for reference in plain.clone() {
        references::lower(lowering, reference, &mut changes);
    }
    aliasing::lower(lowering, scope, &mut changes);
    bounds::expressions(lowering, scope, printer, &mut changes);
    for reference in plain {
        references::restore_variety(module, reference, printer, &mut changes);
        references::take_address(module, reference, printer, &mut changes);
    }
    for id in item.expressions.ids() {
        faults.extend(expression(lowering, scope, id, &mut changes).err());
        threads::expression(lowering, id, &mut changes);
        borders::expression(lowering, id, &mut changes);
        caches::expression(lowering, scope, id, &mut changes);
        positions::expression(lowering, id, &mut changes);
        maxima::expression(lowering, id, printer, &mut changes);
        private_alignment::expression(lowering, scope, id, &mut changes);
        cleared_pointers::expression(lowering, scope, id, &mut changes);
        faults.extend(nulls::expression(lowering, scope, id, &mut changes).err());
        workarounds::expression(lowering, id, &mut changes);
        printing::supply_result(lowering, id, &mut changes);
        calls::copy_struct(lowering, scope, id, printer, &mut changes);
        disguises::arguments(lowering, scope, id, printer, &mut changes);
    }
    calls::hide_results(lowering, scope, printer, &mut changes);
    super::faults::expressions(lowering, scope, printer, &mut changes);
    selections::groups(module, own)
        .for_each(|group| selections::lower(lowering, group, &mut changes));
    if lowering.is_template {
        template::choices(lowering, item, printer, &mut changes);
        template::guard_divisors(lowering, item, printer, &mut changes);
    }
    for &conversion in scope
        .specialisation
        .and_then(|specialisation| plan.pointers.conversions.get(&specialisation))
        .into_iter()
        .flatten()
    {
        convert(lowering, scope, printer, conversion, &mut changes);
    }
    let formats = &plan.printing.formats[plan
        .printing
        .formats
        .partition_point(|&format| format < item.expressions.start)..];
    for &format in formats
        .iter()
        .take_while(|&&format| item.expressions.contains(format))
    {
        let before = format!("({}text + ((__global const uchar *)(", spelling.prefix);
        changes.wrap(
            format,
            module[format].span,
            before,
            format!(") - {}))", tables(lowering, format)),
        );
    }
    bounds::end_conditions(lowering, scope, &mut changes);
    for (cast, operand) in changed_splats(module, &changes) {
        changes.wrap(
            cast,
            module[operand].span,
            "__extension__ ".to_owned(),
            String::new(),
        );
    }
    changes.0.sort_by_key(|&(owner, _)| owner);
    for (_, change) in changes.0 {
        match change {
            Change::Replace(span, text) => edits.replace(span, text),
            Change::Wrap(span, before, after) => edits.wrap(span, before, &after),
        }
    }
    edits
}

/// The casts to vectors whose operands get another start, each with its operand. A `(` there would open a vector literal.
fn changed_splats(module: &Module, changes: &Changes) -> BTreeSet<(ExprId, ExprId)> {
    let splat = |&(owner, Change::Replace(span, _) | Change::Wrap(span, ..)): &(ExprId, Change)| {
        let outwards = std::iter::successors(Some(owner), |&id| module[id].parent);
        let operand = outwards
            .take_while(|&id| module[id].span.start == span.start)
            .last()?;
        let cast = module[operand]
            .parent
            .filter(|&id| matches!(module[id].kind, ExprKind::Cast(..)))?;
        let ty = module[cast].ty;
        (matches!(module.types.kind(ty), TypeKind::Vector(..)) || module.types.is_unknown(ty))
            .then_some((cast, operand))
    };
    BTreeSet::from_iter(changes.0.iter().filter_map(splat))
}

/// A hidden parameter, for use in an expression.
fn argument(
    Lowering {
        input: Input { module, .. },
        spelling,
        ..
    }: &Lowering<'_>,
    hidden: Option<Hidden>,
    user: ExprId,
) -> String {
    let caller = module
        .caller(user)
        .filter(|_| !module[user].context.is_unevaluated)
        .map(|caller| &module.families[caller]);
    hidden
        .map(|hidden| spelling.argument(hidden, caller, false))
        .unwrap_or_default()
}

/// The pointer to the lifted tables.
fn tables(lowering: &Lowering<'_>, user: ExprId) -> String {
    argument(
        lowering,
        lowering.plan.placement.tables.map(Hidden::Pointer),
        user,
    )
}

#[inline]
fn expression(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    id: ExprId,
    changes: &mut Changes,
) -> Result<()> {
    let &Lowering {
        input: Input { module, facts, .. },
        plan,
        ..
    } = lowering;
    // Where the driver sees other types than the user wrote, it must not be the one to compare them.
    // The one with generic pointers in every language takes `int` in `_Generic` for another type than that of `1`.
    let is_unreliable = module.language.driver_space != module.language.default_space;
    let (span, changes_types) = (
        module[id].span,
        plan.lifting.moves || facts.spaces.infers || is_unreliable,
    );
    match module[id].kind {
        ExprKind::Call { callee, .. } => {
            match (module.family(callee), plan.printing.prints.get(&id)) {
                (Some(family), _) => functions::call(lowering, scope, id, family, changes)?,
                (_, Some(print)) => printing::lower(lowering, id, print, changes),
                _ => {}
            }
        }
        ExprKind::String | ExprKind::FunctionName(_) => text(lowering, scope, id, changes),
        ExprKind::Length(array) => length(lowering, id, array, changes),
        ExprKind::Choice {
            chosen: Some(chosen),
            ..
        } if changes_types => changes.keep_only(id, span, module[chosen].span, "(".to_owned(), ")"),
        ExprKind::Choice { .. }
            if plan.lifting.moves && names_pointer_type(lowering, scope, span) =>
        {
            return Err(module.fault(
                id,
                "cannot tell which branch this selects, and lifting the tables could change it; cast what decides it",
            ));
        }
        ExprKind::Query {
            value: Some(value), ..
        } if changes_types && module[id].ty == Types::INT => {
            changes.replace(id, span, value.to_string())
        }
        ExprKind::Binary(operator, a, b) if facts.spaces.infers && operator.is_comparison() => {
            compare(lowering, scope, id, operator, [a, b], changes)
        }
        _ => {}
    }
    Ok(())
}

fn names_pointer_type(lowering: &Lowering<'_>, scope: Scope<'_>, span: Span) -> bool {
    let module = lowering.input.module;
    let is_type_name =
        |declaration: Id<Declaration>| module.declarations[declaration].site == Site::TypeName;
    module.declarators[scope.item.declarators].iter().any(|it| {
        span.contains(it.span) && is_type_name(it.declaration) && module.types.is_pointer(it.ty)
    })
}

fn text(lowering: &Lowering<'_>, scope: Scope<'_>, id: ExprId, changes: &mut Changes) {
    let module = lowering.input.module;
    match (
        lowering.plan.placement.offsets_bytes.get(&Target::Text(id)),
        module[id].kind,
    ) {
        (Some(offset_bytes), _) => {
            let size_bytes = module.types.size_bytes(module[id].ty).unwrap_or(1);
            changes.replace(
                id,
                module[id].span,
                format!(
                    "(*(__global const char (*)[{size_bytes}])({} + {offset_bytes}))",
                    tables(lowering, id)
                ),
            );
        }
        (_, ExprKind::FunctionName(name))
            if scope
                .specialisation
                .and_then(|specialisation| functions::new_name(lowering, specialisation))
                .is_some() =>
        {
            changes.replace(id, module[id].span, quote(module.spelling(name)));
        }
        _ => {}
    }
}

/// `symbol_len` of an array whose length is fixed. One that is set at run time is a use of its symbol.
fn length(lowering: &Lowering<'_>, call: ExprId, array: ExprId, changes: &mut Changes) {
    let module = lowering.input.module;
    let is_symbol = || {
        module.subtree(array).ids().any(|id| {
            matches!(module[id].kind, ExprKind::Slot(_))
                && crate::analysis::Access::of(module, id).whole == array
        })
    };
    match module.types.kind(module[array].ty) {
        TypeKind::Array(_, Length::Known(length)) => {
            changes.replace(call, module[call].span, format!("((size_t){length})"))
        }
        TypeKind::Array(element, _) if !is_symbol() => {
            let divisor = module.types.size_bytes(element).map_or_else(
                || format!("sizeof({}[0])", module.text.spell(module[array].span)),
                |bytes| bytes.to_string(),
            );
            changes.keep_only(
                call,
                module[call].span,
                module[array].span,
                "(sizeof(".to_owned(),
                &format!(") / {divisor})"),
            );
        }
        _ => {}
    }
}

/// Pointers into different memory are equal only if both are null. Their order is up to the implementation.
fn compare(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    id: ExprId,
    operator: Name,
    operands: [ExprId; 2],
    changes: &mut Changes,
) {
    let &Lowering {
        input: Input { module, facts, .. },
        plan,
        ..
    } = lowering;
    let [Some(a), Some(b)] = operands.map(|operand| {
        facts
            .spaces
            .of_target(module, scope.specialisation, operand)
            .map(|space| plan.lifting.lowered(space))
    }) else {
        return;
    };
    let is_inside = |outer, inner| outer == Space::Generic && inner != Space::Constant;
    if a == b
        || is_inside(a, b)
        || is_inside(b, a)
        || operands.iter().any(|&operand| is_null(module, operand))
    {
        return;
    }
    let (before, between, after) = match operator {
        n::EQ => ("(!(", ") & !(".to_owned(), "))"),
        n::NE => ("(!!(", ") | !!(".to_owned(), "))"),
        _ => (
            "((uintptr_t)(",
            format!(") {} (uintptr_t)(", module.spelling(operator)),
            "))",
        ),
    };
    changes.replace(id, Span::of(module[operands[0]].span.end), between);
    changes.wrap(id, module[id].span, before.to_owned(), after.to_owned());
}

fn convert(
    lowering: &Lowering<'_>,
    scope: Scope<'_>,
    printer: &mut TypePrinter<'_>,
    conversion: Conversion,
    changes: &mut Changes,
) {
    let &Lowering {
        input: Input { module, facts, .. },
        plan,
        spelling,
        ..
    } = lowering;
    let regions = |user| {
        argument(
            lowering,
            regions(&plan.lifting, plan.placement.tables),
            user,
        )
    };
    match conversion {
        Conversion::Decode(id) => {
            let ty = printer.name(
                module.types.bare(module[id].ty),
                &facts.spaces.of_expression(scope.specialisation, id),
            );
            changes.wrap(
                id,
                module[id].span,
                format!("(({ty}){}decode((uintptr_t)(", spelling.prefix),
                format!("), {}))", regions(id)),
            );
        }
        Conversion::Encode(id) => changes.wrap(
            id,
            module[id].span,
            format!("{}encode((uintptr_t)(", spelling.prefix),
            format!("), {})", regions(id)),
        ),
        Conversion::Parameter(_) => {}
    }
}
