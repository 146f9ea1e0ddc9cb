//! Enumerations. Each is an integer in the tree, and its enumerators are numbers.

use super::lookup::Query;
use super::scopes::{Found, ScopeId};
use super::types::{Kind, Number, Type};
use super::{Unit, classes, lookup};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::parse;
use crate::cuda::read::parse::{BRACES, Parser, attributes, expressions, specifiers};
use crate::cuda::skim::items;
use crate::cuda::skim::items::Item;
use crate::cuda::skim::tokens::At;
use crate::syntax::{Id, Value};

pub struct Enum {
    pub name: String,
    /// The scope that holds its enumerators.
    pub scope: ScopeId,
    /// The type that it was given, or else the first that holds its values: from `int` on, unless it is packed.
    pub stored: Number,
    /// The type that it was given, or else `stored`, made unsigned if no value is negative. Its bit-fields have this sign.
    pub underlying: Number,
    pub is_fixed: bool,
    pub is_scoped: bool,
}

/// Reads the enumeration that is declared at this keyword.
pub fn enumeration(unit: &mut Unit<'_>, outer: ScopeId, keyword: At) -> Result<Type> {
    let head = items::tag_head(unit.tokens, keyword);
    let given = match head.colon {
        Some(colon) => parse::outside(unit, outer, colon + 1, specifiers::type_id)?.number(),
        None => None,
    };
    let placement = attributes::of_tag(unit, outer, keyword)?;
    if placement.align_bytes.is_some() {
        return Err(Failure::refused(keyword, "an alignment on an enumeration"));
    }
    let scope = unit.scopes.inside(outer);
    let id = unit.enums.push(Enum {
        name: format!(
            "{}{}",
            unit.scopes.path(outer),
            head.name_or_declarator(unit.tokens).unwrap_or("enum")
        ),
        scope,
        stored: given.unwrap_or(Number::Int),
        underlying: given.unwrap_or(Number::Int),
        is_fixed: head.is_scoped || given.is_some(),
        is_scoped: head.is_scoped,
    });
    unit.tags
        .defined
        .insert((outer, keyword), Kind::Enum(id).into());
    if let Some(open) = head.body {
        let values = parse::outside(unit, scope, open, |parser| enumerators(parser, id));
        let finished =
            values.and_then(|values| finish(unit, id, &values, placement.is_packed, head.end - 1));
        if let Err(failure) = finished {
            unit.tags.defined.remove(&(outer, keyword));
            return Err(failure);
        }
    }
    Ok(Kind::Enum(id).into())
}

/// Reads the list. Until it ends, each enumerator has the type of its value.
fn enumerators<'a>(parser: &mut Parser<'_, 'a>, id: Id<Enum>) -> Result<Vec<(&'a str, i128)>> {
    let Enum {
        scope,
        is_fixed,
        stored: mut number,
        ..
    } = parser.builder.unit.enums[id];
    let mut next = 0;
    parser.listed(BRACES, |parser| {
        let name = parser.cursor.unqualified_name()?;
        parser.cursor.skip_attributes();
        let mut value = next;
        if parser.cursor.eat("=") {
            let (given, given_number) = expressions::integer(parser)?;
            value = given;
            if !is_fixed {
                number = given_number;
            }
        }
        let own = if fits(value, number) {
            number
        } else {
            Number::Long
        };
        let operand = Operand::known(own, Value::Integer(value, own.scalar()));
        parser
            .builder
            .unit
            .scopes
            .define(scope, name, Found::Value(operand));
        next = value + 1;
        Ok((name, value))
    })
}

/// Chooses the type that holds the values, and gives each enumerator the enumeration's type.
fn finish<'a>(
    unit: &mut Unit<'a>,
    id: Id<Enum>,
    values: &[(&'a str, i128)],
    is_packed: bool,
    at: At,
) -> Result<()> {
    use Number::*;
    let Enum {
        scope,
        is_fixed,
        stored,
        ..
    } = unit.enums[id];
    let choices: &[Number] = match (is_fixed, is_packed) {
        (true, _) => &[stored],
        (false, true) => &[UChar, SChar, UShort, Short, Int, UInt, Long, ULong],
        (false, false) => &[Int, UInt, Long, ULong],
    };
    let holds_all = |&number: &Number| values.iter().all(|&(_, value)| fits(value, number));
    let Some(stored) = choices.iter().copied().find(holds_all) else {
        return Err(Failure::invalid(at, "an enumerator does not fit its type"));
    };
    let is_unsigned = !is_fixed && values.iter().all(|&(_, value)| value >= 0);
    unit.enums[id].stored = stored;
    unit.enums[id].underlying = match stored {
        Int if is_unsigned => UInt,
        Long if is_unsigned => ULong,
        _ => stored,
    };
    unit.scopes[scope].names.clear();
    for &(name, value) in values {
        let operand = Operand::known(Kind::Enum(id), Value::Integer(value, stored.scalar()));
        unit.scopes.define(scope, name, Found::Value(operand));
    }
    Ok(())
}

/// An enumerator of the enumeration at this keyword.
pub fn enumerator<'a>(
    unit: &mut Unit<'a>,
    outer: ScopeId,
    keyword: At,
    item: &Item<'a>,
) -> Result<Found> {
    let ty = classes::tag_at(unit, outer, keyword)?;
    let scope = lookup::scope_of(unit, &ty, item.name_at)?;
    let found = lookup::qualified(unit, scope, Query::new(item.name, item.name_at))?;
    found
        .ok_or_else(|| Failure::invalid(item.name_at, format!("`{}` depends on itself", item.name)))
}

fn fits(value: i128, number: Number) -> bool {
    let exact = Value::Integer(value, number.scalar());
    exact.convert(number.scalar()) == Some(exact)
}
