//! Reads functions' declarations, and tells which of them declare one function.

use std::rc::Rc;

use super::scopes::{Declared, ItemId, ScopeId};
use super::types::{Argument, Kind, Type};
use super::{Unit, templates};
use crate::cuda::failure::{Cause, Failure, Result};
use crate::cuda::read::build::Builder;
use crate::cuda::read::build::operand::Operand;
use crate::cuda::read::parse;
use crate::cuda::read::parse::attributes::Attributes;
use crate::cuda::read::parse::specifiers::{Qualifiers, Specifiers};
use crate::cuda::read::parse::{PARENTHESES, Parser, attributes, declarators, packs, specifiers};
use crate::cuda::skim::items::{self, CONSTRUCTOR, CONVERSION, DESTRUCTOR, Item};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Expr;

/// What follows a function's name.
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// The names of its parameter packs. Each element of a pack is a parameter with that name.
    pub pack_names: Vec<At>,
    /// Whether it is a `const` member function, or a `volatile` one.
    pub is_const: bool,
    pub is_volatile: bool,
    /// The token after the parameters and these qualifiers.
    pub rest: At,
}

#[derive(Clone)]
pub struct Parameter {
    /// The type, after an array or a function has decayed to a pointer.
    pub ty: Type,
    pub name: Option<At>,
    pub default: Option<At>,
    pub is_restrict: bool,
    /// In a pattern, the positions of the template's packs that it expands.
    pub packs: Vec<usize>,
}

impl Signature {
    /// Its parameters' types, as a list of a template's arguments has them.
    pub fn as_arguments(&self) -> Vec<Argument> {
        let one = |parameter: &Parameter| {
            let ty = Argument::Type(parameter.ty.unqualified());
            if parameter.packs.is_empty() {
                return ty;
            }
            Argument::Expansion(ty.into(), parameter.packs.as_slice().into())
        };
        self.parameters.iter().map(one).collect()
    }

    pub fn is_variadic(&self) -> bool {
        self.parameters.iter().any(|it| !it.packs.is_empty())
    }

    /// Gives each parameter's name its value.
    pub fn define(&self, builder: &mut Builder<'_, '_>, values: Vec<Operand>) {
        let named: Vec<_> = self
            .parameters
            .iter()
            .map(|it| it.name)
            .zip(values)
            .collect();
        for &name in &self.pack_names {
            let elements = named.iter().filter(|(own, _)| *own == Some(name));
            let elements = elements.map(|(_, value)| value.clone()).collect();
            packs::define_pack(builder, name, elements);
        }
        for (name, value) in named {
            if let Some(name) = name
                && !self.pack_names.contains(&name)
            {
                packs::define_single(builder, name, value);
            }
        }
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.is_const == other.is_const
            && self.is_volatile == other.is_volatile
            && self.as_arguments() == other.as_arguments()
    }
}

pub fn signature(unit: &mut Unit<'_>, item: &Item<'_>, scope: ScopeId) -> Result<Signature> {
    let open = item.parameter_list(unit.tokens);
    parse::outside(unit, scope, open, |parser| read_signature(parser, item))
}

/// The signature in which a template's parameters stand for themselves.
pub fn pattern(unit: &mut Unit<'_>, id: ItemId) -> Result<Rc<Signature>> {
    if let Some(known) = unit.functions.patterns.get(&id) {
        return known.clone();
    }
    let Declared { item, scope, .. } = unit.scopes[id];
    let pattern = templates::pattern_scope(unit, scope, item.template_head).and_then(|scope| {
        parse::outside(unit, scope, item.parameter_list(unit.tokens), |parser| {
            parser.builder.mode.is_pattern = item.template_head.is_some();
            read_signature(parser, &item).map(Rc::new)
        })
    });
    unit.functions.patterns.entry(id).or_insert(pattern).clone()
}

fn read_signature(parser: &mut Parser<'_, '_>, item: &Item<'_>) -> Result<Signature> {
    let is_lambda = item.flags.is_lambda;
    let list = if is_lambda && parser.cursor.peek() != "(" {
        ParameterList::default()
    } else {
        parameter_list(parser)?
    };
    let mut qualifiers = Qualifiers::default();
    qualifiers.read(&mut parser.cursor);
    if matches!(parser.cursor.peek(), "&" | "&&") {
        return Err(Failure::refused(
            parser.cursor.at,
            "a member function that is qualified with a reference",
        ));
    }
    parser.cursor.skip_attributes();
    if is_lambda {
        parser.cursor.at = items::after_specifiers(parser.cursor.tokens, parser.cursor.at);
        qualifiers.is_const = !item.flags.is_mutable;
    }
    Ok(Signature {
        parameters: list.parameters,
        pack_names: list.pack_names,
        is_const: qualifiers.is_const,
        is_volatile: qualifiers.is_volatile,
        rest: parser.cursor.at,
    })
}

/// The part of a [`Signature`] that stands in parentheses.
#[derive(Default)]
pub struct ParameterList {
    pub parameters: Vec<Parameter>,
    pack_names: Vec<At>,
}

pub fn parameter_list(parser: &mut Parser<'_, '_>) -> Result<ParameterList> {
    let mut pack_names = Vec::new();
    let one = |parser: &mut Parser<'_, '_>| {
        let Some(expansion) = packs::in_list(parser) else {
            return Ok(vec![parameter(parser)?]);
        };
        let name = expansion.dots + 1;
        if parser.cursor.tokens.is_name(name) {
            pack_names.push(name);
        }
        expansion.read(parser, |parser| {
            let packs = expansion.positions.clone();
            Ok(Parameter {
                packs,
                ..parameter(parser)?
            })
        })
    };
    let mut parameters = parser.in_block(|parser| parser.listed_as_written(PARENTHESES, one))?;
    parameters.retain(|it| it.ty.kind != Kind::Void);
    Ok(ParameterList {
        parameters,
        pack_names,
    })
}

fn parameter(parser: &mut Parser<'_, '_>) -> Result<Parameter> {
    let start = parser.cursor.at;
    if parser.cursor.peek() == "..." {
        return Err(Failure::refused(start, "a variable number of arguments"));
    }
    let skimmed = &parser.builder.unit.skimmed;
    let end = skimmed.end_of_parameter(parser.cursor.tokens, start);
    let equals = parser.cursor.tokens.find(start, &["="]);
    let default = (equals < end).then_some(equals + 1);
    let is_pattern = parser.builder.mode.is_pattern;
    let (specifiers, mut declarator) = match declarators::with_specifiers(parser) {
        // In a pattern, this may be valid once the arguments are known.
        Err(failure) if is_pattern && failure.cause == Cause::Invalid => {
            parser.cursor.at = end;
            return Ok(Parameter {
                ty: Kind::Dependent.into(),
                name: None,
                default,
                is_restrict: false,
                packs: Vec::new(),
            });
        }
        read => read?,
    };
    if parser.cursor.peek() == "(" {
        declarator.ty = declarators::function(parser, declarator.ty)?;
    }
    if !is_pattern && declarator.ty.is_pattern() {
        return Err(Failure::refused(start, "an `auto` parameter"));
    }
    let parameter = Parameter {
        ty: match declarator.ty.kind {
            Kind::Array(..) | Kind::ArrayOf(..) => declarator.ty.decayed(),
            Kind::Function(_) => declarator.ty.pointer(),
            _ => declarator.ty,
        },
        packs: Vec::new(),
        name: declarator.name,
        default,
        is_restrict: specifiers.attributes.is_restrict || declarator.attributes.is_restrict,
    };
    if let Some(name) = parameter.name {
        packs::define_single(&mut parser.builder, name, for_decltype(&parameter));
    }
    if default.is_some() || parameter.ty.kind == Kind::Dependent {
        parser.cursor.at = end;
    }
    Ok(parameter)
}

/// What the rest of a declaration sees of a parameter.
fn for_decltype(parameter: &Parameter) -> Operand {
    Operand::automatic(&parameter.ty, Expr::unevaluated())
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
        let (mut result, own) = if item.flags.is_lambda {
            (Type::auto(), Attributes::default())
        } else {
            leading_result(parser, item)?
        };
        if tokens.text(signature.rest) == "->" {
            parser.cursor.at = signature.rest + 1;
            result = parser.in_block(|parser| {
                let values = signature.parameters.iter().map(for_decltype);
                signature.define(&mut parser.builder, values.collect());
                specifiers::type_id(parser)
            })?;
        }
        Ok((result, own))
    })
}

/// The type in front of a function's name, and the function's attributes.
fn leading_result(parser: &mut Parser<'_, '_>, item: &Item<'_>) -> Result<(Type, Attributes)> {
    let tokens = parser.cursor.tokens;
    let stop = match item.name {
        CONSTRUCTOR => Some(item.name_at),
        DESTRUCTOR => Some(item.qualifier.unwrap_or(item.name_at - 1)),
        _ => None,
    };
    let Specifiers {
        ty,
        attributes: mut own,
        ..
    } = specifiers::up_to(parser, stop)?;
    parser.cursor.at = item.declarator.unwrap_or(parser.cursor.at);
    let mut result = declarators::indirections(parser, ty, &mut own)?;
    while parser.cursor.at < item.name_at && tokens.starts_indirect_declarator(parser.cursor.at) {
        let open = parser.cursor.at;
        result = declarators::after_parentheses(parser, result)?;
        parser.cursor.at = open + 1;
        result = declarators::indirections(parser, result, &mut own)?;
    }
    if item.name == CONVERSION {
        result = converted_type(parser.builder.unit, item, parser.builder.scope)?;
    }
    parser.cursor.at = tokens.skip(item.parameter_list(tokens));
    attributes::read(parser, &mut own)?;
    Ok((result, own))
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
    let parameter_count = |item: &Item<'_>| {
        Some(
            templates::parameters(tokens, item.template_head?)
                .ok()?
                .len(),
        )
    };
    let mut all = Vec::new();
    for other in unit.scopes.functions(scope, item.name, At::MAX) {
        let theirs = unit.item(other);
        // Two templates can differ in what a pattern does not show, so two bodies are two functions.
        let is_same = (unit.is_for_device(other) || !unit.is_for_device(id))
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
    let entry = unit.functions.redeclarations.entry(id);
    Ok(entry.or_insert(all.into()).clone())
}
