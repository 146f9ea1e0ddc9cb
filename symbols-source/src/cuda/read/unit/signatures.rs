//! Reads functions' declarations, and tells which of them declare one function.

use std::rc::Rc;

use super::scopes::{Declared, ItemId, ScopeId};
use super::types::{Kind, Type};
use super::{Unit, templates};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::parse;
use crate::cuda::read::parse::attributes::Attributes;
use crate::cuda::read::parse::specifiers::{Qualifiers, Specifiers};
use crate::cuda::read::parse::{PARENTHESES, Parser, attributes, declarators, specifiers};
use crate::cuda::skim::items::{CONSTRUCTOR, CONVERSION, Item};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;

/// What follows a function's name.
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// Whether it is a `const` member function, or a `volatile` one.
    pub is_const: bool,
    pub is_volatile: bool,
    /// The token after that.
    pub rest: At,
}

#[derive(Clone)]
pub struct Parameter {
    /// An array has become a pointer.
    pub ty: Type,
    pub name: Option<At>,
    pub default: Option<At>,
    pub is_restrict: bool,
}

impl Signature {
    pub fn agrees_with(&self, other: &Self) -> bool {
        let types = |it: &Self| {
            it.parameters
                .iter()
                .map(|it| it.ty.bare())
                .collect::<Vec<_>>()
        };
        self.is_const == other.is_const
            && self.is_volatile == other.is_volatile
            && types(self) == types(other)
    }
}

pub fn signature(unit: &mut Unit<'_>, item: &Item<'_>, scope: ScopeId) -> Result<Signature> {
    parse::outside(
        unit,
        scope,
        item.parameter_list(unit.tokens),
        read_signature,
    )
}

/// The signature in which a template's parameters stand for themselves.
pub fn pattern(unit: &mut Unit<'_>, id: ItemId) -> Result<Rc<Signature>> {
    if let Some(known) = unit.functions.patterns.get(&id) {
        return known.clone();
    }
    let Declared { item, scope, .. } = unit.scopes[id];
    let pattern = templates::pattern_scope(unit, scope, item.head).and_then(|scope| {
        parse::outside(unit, scope, item.parameter_list(unit.tokens), |parser| {
            parser.builder.mode.is_pattern = item.head.is_some();
            read_signature(parser).map(Rc::new)
        })
    });
    unit.functions.patterns.entry(id).or_insert(pattern).clone()
}

fn read_signature(parser: &mut Parser<'_, '_>) -> Result<Signature> {
    let mut parameters = parser.in_block(|parser| parser.listed(PARENTHESES, parameter))?;
    parameters.retain(|it| it.ty.kind != Kind::Void);
    let mut qualifiers = Qualifiers::default();
    qualifiers.read(&mut parser.cursor);
    if matches!(parser.cursor.peek(), "&" | "&&") {
        return Err(Failure::refused(
            parser.cursor.at,
            "a member function that is qualified with a reference",
        ));
    }
    parser.cursor.skip_attributes();
    Ok(Signature {
        parameters,
        is_const: qualifiers.is_const,
        is_volatile: qualifiers.is_volatile,
        rest: parser.cursor.at,
    })
}

fn parameter(parser: &mut Parser<'_, '_>) -> Result<Parameter> {
    let start = parser.cursor.at;
    if parser.cursor.peek() == "..." {
        return Err(Failure::refused(start, "a variable number of arguments"));
    }
    let end = parser.builder.unit.skimmer(None).end_of_parameter(start);
    let equals = parser.cursor.tokens.find(start, &["="]);
    let default = (equals < end).then_some(equals + 1);
    let is_pattern = parser.builder.mode.is_pattern;
    let (specifiers, declarator) = match declarators::with_specifiers(parser) {
        // In a pattern, this may be valid once the arguments are known.
        Err(failure) if is_pattern && failure.cause == Cause::Invalid => {
            parser.cursor.at = end;
            return Ok(Parameter {
                ty: Kind::Dependent.into(),
                name: None,
                default,
                is_restrict: false,
            });
        }
        read => read?,
    };
    if parser.cursor.peek() == "(" {
        return Err(Failure::refused(start, "a function pointer"));
    }
    if !is_pattern && declarator.ty.is_pattern() {
        return Err(Failure::refused(start, "an `auto` parameter"));
    }
    let is_array = matches!(declarator.ty.kind, Kind::Array(..) | Kind::ArrayOf(..));
    let parameter = Parameter {
        ty: if is_array {
            declarator.ty.decayed()
        } else {
            declarator.ty
        },
        name: declarator.name,
        default,
        is_restrict: specifiers.attributes.is_restrict || declarator.attributes.is_restrict,
    };
    define_for_decltype(parser, &parameter);
    if default.is_some() || parameter.ty.kind == Kind::Dependent {
        parser.cursor.at = end;
    }
    Ok(parameter)
}

/// Lets the rest of a declaration name a parameter.
fn define_for_decltype(parser: &mut Parser<'_, '_>, parameter: &Parameter) {
    if let Some(at) = parameter.name {
        let name = parser.cursor.tokens.text(at);
        parser.builder.define(
            name,
            0,
            Operand::automatic(&parameter.ty, Expr::unevaluated()),
        );
    }
}

/// Its result, which may still have `auto` in it, and its attributes.
pub fn result(
    unit: &mut Unit<'_>,
    item: &Item<'_>,
    scope: ScopeId,
    signature: &Signature,
) -> Result<(Type, Attributes)> {
    let tokens = unit.tokens;
    parse::outside(unit, scope, item.start, |parser| {
        let stop = (item.name == CONSTRUCTOR).then_some(item.name_at);
        let Specifiers {
            ty,
            attributes: mut own,
            ..
        } = specifiers::up_to(parser, stop)?;
        parser.cursor.at = item.declarator.unwrap_or(parser.cursor.at);
        let mut result = declarators::indirections(parser, ty, &mut own)?;
        if item.name == CONVERSION {
            result = converted_type(parser.builder.unit, item, scope)?;
        }
        parser.cursor.at = tokens.skip(item.parameter_list(tokens));
        attributes::read(parser, &mut own)?;
        if tokens.text(signature.rest) == "->" {
            parser.cursor.at = signature.rest + 1;
            result = parser.in_block(|parser| {
                for parameter in &signature.parameters {
                    define_for_decltype(parser, parameter);
                }
                specifiers::type_id(parser)
            })?;
        }
        Ok((result, own))
    })
}

/// The type that a conversion function is named for.
pub fn converted_type(unit: &mut Unit<'_>, item: &Item<'_>, scope: ScopeId) -> Result<Type> {
    parse::outside(unit, scope, item.name_at + 1, |parser| {
        let base = specifiers::read(parser)?.ty;
        declarators::indirections(parser, base, &mut Attributes::default())
    })
}

/// Every declaration of the same function in its scope, in order.
pub fn redeclarations(unit: &mut Unit<'_>, id: ItemId) -> Result<Rc<[ItemId]>> {
    if let Some(known) = unit.functions.redeclarations.get(&id) {
        return Ok(known.clone());
    }
    let own = pattern(unit, id)?;
    let Declared { item, scope, .. } = unit.scopes[id];
    let tokens = unit.tokens;
    let parameter_count =
        |item: &Item<'_>| Some(templates::parameters(tokens, item.head?).ok()?.len());
    let mut all = Vec::new();
    for other in unit.scopes.functions(scope, item.name, At::MAX) {
        let theirs = unit.item(other);
        // Two templates can differ in what a pattern does not show, so two bodies are two functions.
        let is_same = unit.is_for_device(other)
            && item.name != CONVERSION
            && !(theirs.body.is_some() && item.body.is_some())
            && parameter_count(&theirs) == parameter_count(&item)
            && pattern(unit, other).is_ok_and(|pattern| pattern.agrees_with(&own));
        if other == id || is_same {
            all.push(other);
        }
    }
    if all.is_empty() {
        all.push(id);
    }
    Ok(unit
        .functions
        .redeclarations
        .entry(id)
        .or_insert(all.into())
        .clone())
}
