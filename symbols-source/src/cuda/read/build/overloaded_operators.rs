//! Finds and calls the functions with which a program overloads operators.

use super::calls::invoke;
use super::operand::Operand;
use super::overloads::Call;
use super::sequences::{Rank, UserConversions};
use super::{Builder, adl, overloads, sequences};
use crate::cuda::failure::Result;
use crate::cuda::read::unit::functions::Function;
use crate::cuda::read::unit::lookup::Query;
use crate::cuda::read::unit::scopes::{Found, ItemId};
use crate::cuda::read::unit::{classes, lookup};
use crate::cuda::skim::tokens::At;
use crate::syntax::Id;

/// Calls the function that the program has for an operator, if one takes these operands.
pub fn call<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    operands: &[Operand],
    at: At,
) -> Result<Option<Operand>> {
    match find(builder, symbol, operands, at)? {
        Some(function) => invoke(builder, function, operands.to_vec(), at).map(Some),
        None => Ok(None),
    }
}

/// The program's function for an operator, unless none takes these operands or the built-in operator is preferred.
pub fn find<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    operands: &[Operand],
    at: At,
) -> Result<Option<Id<Function>>> {
    if !operands.iter().any(|operand| operand.ty.is_user_defined()) {
        return Ok(None);
    }
    let items = operator_candidates(builder, symbol, operands, at)?;
    let has_class = operands.iter().any(|operand| operand.ty.class().is_some());
    let call = Call {
        user_conversions: if has_class {
            UserConversions::Implicit
        } else {
            UserConversions::None
        },
        ..Call::new(at, operands)
    };
    let Some(chosen) = overloads::choose(builder, &items, call)? else {
        return Ok(None);
    };
    let mut ranks = Vec::new();
    for (operand, sequence) in operands.iter().zip(&chosen.sequences) {
        if let Some(sequence) = sequence
            && operand.ty.is_user_defined()
        {
            ranks.push(sequence.rank);
        }
    }
    if !has_class {
        return Ok(ranks.contains(&Rank::Exact).then_some(chosen.function));
    }
    if ranks.iter().any(|&rank| rank != Rank::UserDefined) {
        return Ok(Some(chosen.function));
    }
    // A built-in operator competes if it too can take every operand.
    for operand in operands {
        if operand.ty.class().is_some()
            && sequences::conversion_functions(
                builder.unit,
                &operand.ty,
                UserConversions::Implicit,
                at,
            )?
            .is_empty()
        {
            return Ok(Some(chosen.function));
        }
    }
    Ok(None)
}

fn operator_candidates<'a>(
    builder: &mut Builder<'_, 'a>,
    symbol: &'a str,
    operands: &[Operand],
    at: At,
) -> Result<Vec<ItemId>> {
    let mut items = Vec::new();
    if let Some(class) = operands[0].ty.class() {
        items = classes::visible_members(builder.unit, class, symbol, at)?;
    }
    if matches!(symbol, "=" | "[]" | "()" | "->") {
        return Ok(items);
    }
    // Members do not hide the operators of namespaces, so the search starts outside all classes.
    let scopes = &builder.unit.scopes;
    let inside_namespace = scopes
        .outwards(builder.scope)
        .take_while(|&it| !scopes[it].is_namespace);
    let outermost_class = inside_namespace
        .filter(|&it| scopes[it].class.is_some())
        .last();
    let scope = outermost_class
        .and_then(|it| scopes[it].parent)
        .unwrap_or(builder.scope);
    if let Some(Found::Functions(more)) =
        lookup::unqualified(builder.unit, scope, Query::new(symbol, at))?
    {
        items.extend(more);
    }
    items.extend(adl::associated(builder, symbol, operands, at));
    Ok(items)
}
