//! Gives meanings to the names that a host function declares: a type to each variable, and a value to each constant.
//!
//! A name whose declaration cannot be read still hides others, and any use of it fails.

use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::initializers;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::parse::declarators::Declarator;
use crate::cuda::read::parse::{self, Parser, declarators, expressions, locals};
use crate::cuda::read::unit::scopes::{Binding, Declared, Found, ItemId, ScopeId};
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{Unit, entering};
use crate::cuda::skim::items::{Item, ItemKind};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;

/// Enters what the statement at `start` declares, if it is a declaration.
pub fn declare(unit: &mut Unit<'_>, scope: ScopeId, start: At) {
    let is_declaration = parse::outside(unit, scope, start, locals::starts_declaration);
    if !is_declaration.unwrap_or(false) {
        return;
    }
    let mut skimmer = unit.skimmer(None);
    skimmer.declaration(start);
    for item in skimmer.items {
        let meaning = match item.kind {
            // `Size size(width);` can look like a function.
            ItemKind::Variable | ItemKind::Function => {
                parse::outside(unit, scope, item.start, |parser| variable(parser, &item))
            }
            // No name that the host could ask for would lead to it.
            ItemKind::Class(_) | ItemKind::Enum(_) => Err(Failure::new(
                item.name_at,
                Cause::Refused,
                format!("`{}` is a type of a host function's own", item.name),
            )),
            _ => {
                let _ = entering::enter(unit, scope, item);
                continue;
            }
        };
        bind(unit, scope, item, meaning);
    }
}

/// Gives a type to a variable of a namespace that only the host has. Device code is refused any use of one.
pub fn declare_global(unit: &mut Unit<'_>, id: ItemId) {
    let Declared { item, scope, .. } = unit.scopes[id];
    let flags = item.flags;
    if item.template_head.is_some() || flags.is_device || flags.is_constant || flags.is_constexpr {
        return;
    }
    let read = parse::outside(unit, scope, item.start, |parser| {
        declarators::of_item(parser, &item)
    });
    if let Ok((_, Declarator { ty, .. })) = read
        && !ty.is_const
        && !ty.is_pattern()
    {
        unit.scopes[id].meaning = Some(Ok(Found::Value(unknown_value(&ty))));
    }
}

/// Enters a function's parameters, one by one.
pub fn declare_parameters<'a>(unit: &mut Unit<'a>, scope: ScopeId, function: &Item<'a>) {
    let tokens = unit.tokens;
    let mut before = function.parameter_list(tokens);
    while matches!(tokens.text(before), "(" | ",") {
        let start = before + 1;
        before = unit.skimmed.end_of_parameter(tokens, start);
        let read = parse::outside(unit, scope, start, declarators::with_specifiers);
        let name_at = match &read {
            Ok((_, declarator)) => declarator.name,
            Err(_) => Some(tokens.find(start, &["=", "["]).min(before) - 1),
        };
        let Some(name_at) = name_at.filter(|&at| at > start && tokens.is_name(at)) else {
            continue;
        };
        let item = Item {
            kind: ItemKind::Variable,
            name: tokens.text(name_at),
            name_at,
            template_head: None,
            ..*function
        };
        let meaning = read.map(|(_, own)| match own.ty.kind {
            Kind::Array(..) => unknown_value(&own.ty.decayed()),
            _ => unknown_value(&own.ty),
        });
        bind(unit, scope, item, meaning);
    }
}

fn bind<'a>(unit: &mut Unit<'a>, scope: ScopeId, item: Item<'a>, meaning: Result<Operand>) {
    let item = Item {
        kind: ItemKind::Variable,
        ..item
    };
    let id = unit.scopes.add_item(item, scope);
    unit.scopes[id].meaning = Some(meaning.map(Found::Value));
    unit.scopes
        .bind(scope, item.name, item.name_at, Binding::Item(id));
}

fn unknown_value(ty: &Type) -> Operand {
    Operand::automatic(ty, Expr::unevaluated())
}

fn variable(parser: &mut Parser<'_, '_>, item: &Item<'_>) -> Result<Operand> {
    let flags = item.flags;
    let at = item.name_at;
    let (_, declarator) = declarators::of_item(parser, item)?;
    let written = declarator.ty;
    let is_fixed = flags.is_constexpr || written.is_const;
    if !is_fixed && !written.is_pattern() {
        return Ok(unknown_value(&written));
    }
    parser.builder.mode.wants_constant = is_fixed;
    parser.builder.mode.is_unevaluated = !is_fixed;
    let initializer = match expressions::initializer(parser) {
        Err(_) if !written.is_pattern() => return Ok(unknown_value(&written)),
        initializer => initializer?,
    };
    let ty = initializers::variable_type(parser.builder.unit, flags, written, &initializer, at)?;
    let initial = initializers::initial(&mut parser.builder, &ty, initializer, at).ok();
    Ok(Operand {
        constant: initial.and_then(|initial| initial.constant_of(parser.builder.unit, &ty)),
        ..unknown_value(&ty)
    })
}
