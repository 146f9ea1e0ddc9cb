//! Finds the instantiation that host code means by the name of a function template.

use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::build::overloads::{self, Call};
use crate::cuda::read::parse::names::Named;
use crate::cuda::read::parse::{Parser, expressions, names};
use crate::cuda::read::unit::deduction::Deduction;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::scopes::ItemId;
use crate::cuda::read::unit::types::{Argument, Kind, Type};
use crate::cuda::read::unit::{Unit, functions, signatures, templates};
use crate::syntax::Id;
use crate::text::names::as_written;

pub enum Mention {
    /// An instantiation of a kernel template, with the name by which the host can ask for it.
    Kernel(Id<Function>, String),
    Host(Id<Function>),
    /// Something that is no instantiation.
    Other,
}

/// Where the name of a template stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// In an expression, where the arguments of a call help to choose the instantiation.
    Expression,
    /// In an explicit instantiation, where any parentheses hold parameters.
    Instantiation,
}

/// Reads a name, and the arguments of any call of it.
pub fn read(parser: &mut Parser<'_, '_>, context: Context) -> Result<Mention> {
    let named = names::name(parser)?;
    skip_configuration(parser);
    let is_called = context == Context::Expression && parser.cursor.peek() == "(";
    let operands = is_called.then(|| operands(parser));
    let Some(function) = choose(parser, &named, operands.as_deref())? else {
        return Ok(Mention::Other);
    };
    let unit = &mut *parser.builder.unit;
    let item = unit.item_of(function);
    if item.template_head.is_none() || item.flags.is_device {
        return Ok(Mention::Other);
    }
    if !item.flags.is_kernel {
        return Ok(Mention::Host(function));
    }
    let output = functions::reach(unit, function, None, named.at)?;
    let name = as_written(&unit.program.functions[output].name);
    if name.contains("<...>") || !can_be_named(unit, &unit.functions[function].arguments) {
        let message = format!("device code cannot name the arguments of `{name}`");
        return Err(Failure::new(named.at, Cause::Refused, message));
    }
    Ok(Mention::Kernel(function, name))
}

/// Passes over any `<<<...>>>`.
fn skip_configuration(parser: &mut Parser<'_, '_>) {
    let cursor = &mut parser.cursor;
    if cursor.peek() != "<<" {
        return;
    }
    loop {
        cursor.at = cursor.tokens.find(cursor.at, &[">", ";"]);
        if !cursor.eat(">") {
            return;
        }
        // A template's `>` can come just before the `>>>`, so only the `(` shows where that ends.
        if cursor.eat(">") && cursor.peek() == ">" && cursor.ahead(1) == "(" {
            cursor.advance();
            return;
        }
    }
}

/// The arguments in the parentheses, each with why it cannot be read if it cannot.
fn operands(parser: &mut Parser<'_, '_>) -> Vec<Result<Operand>> {
    let tokens = parser.cursor.tokens;
    let mut all = Vec::new();
    let mut before = parser.cursor.at;
    while matches!(tokens.text(before), "(" | ",") && tokens.text(before + 1) != ")" {
        let mut ahead = parser.lookahead();
        ahead.cursor.at = before + 1;
        let operand = expressions::clause(&mut ahead);
        let end = ahead.cursor.at;
        if operand.is_ok() && matches!(tokens.text(end), "," | ")") {
            all.push(operand);
            before = end;
        } else {
            let unread = Failure::invalid(end, "an argument cannot be read");
            all.push(operand.and(Err(unread)));
            before = parser.builder.unit.skimmed.end_of_value(tokens, before + 1);
        }
    }
    all
}

/// Chooses the instantiation. Returns `None` if the name means no template, or is neither called nor given arguments.
fn choose(
    parser: &mut Parser<'_, '_>,
    named: &Named<'_>,
    operands: Option<&[Result<Operand>]>,
) -> Result<Option<Id<Function>>> {
    let unit = &mut *parser.builder.unit;
    let mut candidates = Vec::new();
    for id in named.functions() {
        if unit.is_specialization(id)
            || (named.arguments.is_some() && unit.item(id).template_head.is_none())
        {
            continue;
        }
        let first = signatures::redeclarations(unit, id)?[0];
        let fits = operands.is_none_or(|operands| takes_count(unit, first, operands.len()));
        if fits && !candidates.contains(&first) {
            candidates.push(first);
        }
    }
    let has_template = candidates
        .iter()
        .any(|&id| unit.item(id).template_head.is_some());
    if !has_template || (named.arguments.is_none() && operands.is_none()) {
        return Ok(None);
    }
    if let [only] = candidates[..] {
        return deduce(unit, only, named, operands.unwrap_or_default()).map(Some);
    }
    let ambiguous = || Failure::invalid(named.at, "no one overload suits it");
    let operands = operands.ok_or_else(ambiguous)?;
    let operands = operands.iter().cloned().collect::<Result<Vec<_>>>()?;
    let call = Call {
        arguments: named.arguments.as_deref(),
        ..Call::new(named.at, &operands)
    };
    let chosen = overloads::choose(&mut parser.builder, &candidates, call)?;
    Ok(Some(chosen.ok_or_else(ambiguous)?.function))
}

/// Whether a function may take this many arguments.
fn takes_count(unit: &mut Unit<'_>, id: ItemId, count: usize) -> bool {
    let Ok(pattern) = signatures::pattern(unit, id) else {
        return true;
    };
    let rest = pattern.parameters.get(count..);
    pattern.is_variadic() || rest.is_some_and(|rest| rest.iter().all(|it| it.default.is_some()))
}

/// The instantiation of one template. An operand that cannot be read matters only if nothing else gives what it would.
fn deduce(
    unit: &mut Unit<'_>,
    id: ItemId,
    named: &Named<'_>,
    operands: &[Result<Operand>],
) -> Result<Id<Function>> {
    let at = named.at;
    let pattern = signatures::pattern(unit, id)?;
    let given = templates::grouped(unit, id, named.arguments.as_deref().unwrap_or_default())?;
    // Nothing is deduced from a list.
    let or_list = |operand: &Result<Operand>| operand.clone().unwrap_or(Operand::list(Vec::new()));
    let values: Vec<_> = operands.iter().map(or_list).collect();
    overloads::open_classes(unit, &values, at);
    let mut deduction = Deduction::new(&unit.classes, given);
    let agrees = deduction.calls(&pattern.parameters, &values);
    let found = deduction.found;
    let known = Deduction::new(
        &unit.classes,
        found.iter().map_while(Clone::clone).collect(),
    );
    for (position, operand) in operands.iter().enumerate() {
        let parameter = pattern.parameters.get(position);
        if parameter.is_none_or(|it| !it.packs.is_empty() || !known.is_settled(&it.ty)) {
            operand.clone()?;
        }
    }
    if !agrees {
        return Err(Failure::invalid(
            at,
            "its arguments do not suit the template",
        ));
    }
    functions::declared_by(unit, id, found, at)
}

/// Whether the arguments can be written again. A type that only a skipped header declares cannot, and nor can a lambda's.
fn can_be_named(unit: &Unit<'_>, arguments: &[Argument]) -> bool {
    let is_known = |ty: &Type| match ty.kind {
        Kind::Class(class) => {
            let own = &unit.classes[class];
            let inner = own.origin.as_ref().map_or(&[][..], |(_, inner)| inner);
            let is_declared = own.keyword.is_some() || own.body.is_some();
            is_declared && own.captures.is_none() && can_be_named(unit, inner)
        }
        Kind::Function(_) => false,
        _ => true,
    };
    let arguments = Argument::flattened(arguments);
    let mut types = arguments.iter().filter_map(Argument::as_type);
    types.all(|ty| ty.layers().all(is_known))
}
