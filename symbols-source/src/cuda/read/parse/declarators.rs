//! Reads the declarators of objects and types. A function's is read with its signature.

use std::rc::Rc;

use super::attributes::Attributes;
use super::specifiers::{Qualifiers, Specifiers};
use super::{BRACKETS, Parser, attributes, lambdas, names, specifiers};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::unit::types::{Argument, FunctionType, Kind, Type, TypedefAlignment};
use crate::cuda::read::unit::{layouts, signatures};
use crate::cuda::skim::items::{Item, ItemKind};
use crate::cuda::skim::keywords::{Role, role};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::Placement;
use crate::limits;

pub struct Declarator {
    pub ty: Type,
    /// The token of the declared name, or the `[` of a structured binding.
    pub name: Option<At>,
    pub attributes: Attributes,
}

impl Declarator {
    /// What its own attributes and those among the specifiers ask for.
    pub fn placement(&self, specifiers: &Specifiers) -> Placement {
        let [own, shared] = [&self.attributes, &specifiers.attributes].map(|it| it.placement);
        Placement {
            align_bytes: own.align_bytes.max(shared.align_bytes),
            is_packed: own.is_packed || shared.is_packed,
        }
    }
}

pub fn with_specifiers(parser: &mut Parser<'_, '_>) -> Result<(Specifiers, Declarator)> {
    let specifiers = specifiers::read(parser)?;
    let declarator = read(parser, specifiers.ty.clone())?;
    Ok((specifiers, declarator))
}

/// Reads the specifiers of a skimmed declaration, and the item's own declarator.
pub fn of_item(parser: &mut Parser<'_, '_>, item: &Item<'_>) -> Result<(Specifiers, Declarator)> {
    let specifiers = specifiers::read(parser)?;
    parser.cursor.at = item.declarator.unwrap_or(parser.cursor.at);
    let declarator = read(parser, specifiers.ty.clone())?;
    Ok((specifiers, declarator))
}

/// The type that a typedef or an alias stands for.
pub fn aliased_type(parser: &mut Parser<'_, '_>, item: &Item<'_>) -> Result<Type> {
    if item.kind == ItemKind::Alias {
        parser.cursor.at = item.name_at + 2;
    }
    let (specifiers, declarator) = of_item(parser, item)?;
    let Some(bytes) = declarator.placement(&specifiers).align_bytes else {
        let is_function = parser.cursor.peek() == "(";
        return if is_function {
            function(parser, declarator.ty)
        } else {
            Ok(declarator.ty)
        };
    };
    let at = item.name_at;
    if bytes < layouts::layout(parser.builder.unit, &declarator.ty, at)?.align_bytes {
        return Err(Failure::refused(
            at,
            "a typedef that lowers its type's alignment",
        ));
    }
    Ok(Type {
        alignment: TypedefAlignment(Some(bytes.ilog2() as u8)),
        ..declarator.ty
    })
}

/// Reads the parameters of a function's type.
pub fn function(parser: &mut Parser<'_, '_>, result: Type) -> Result<Type> {
    let parameters = signatures::parameter_list(parser)?.parameters;
    let parameters = parameters.iter().map(|it| it.ty.unqualified()).collect();
    parser.cursor.skip_attributes();
    Ok(Kind::Function(FunctionType { result, parameters }.into()).into())
}

/// Reads the `*` and `&` in front of a name.
pub fn indirections(
    parser: &mut Parser<'_, '_>,
    mut ty: Type,
    own: &mut Attributes,
) -> Result<Type> {
    loop {
        let at = parser.cursor.at;
        attributes::read(parser, own)?;
        let cursor = &mut parser.cursor;
        match cursor.peek() {
            "*" if ty.is_reference() => {
                return Err(Failure::invalid(at, "there are no pointers to references"));
            }
            "&" | "&&" if ty.kind == Kind::Void => {
                return Err(Failure::invalid(at, "there are no references to `void`"));
            }
            "*" => {
                cursor.advance();
                ty = ty.pointer();
            }
            "&" | "&&" => ty = ty.reference(cursor.advance() == "&&"),
            "..." if cursor.tokens.is_name(cursor.at + 1) => _ = cursor.advance(),
            word if role(word) == Some(Role::Specifier) => _ = cursor.advance(),
            word if role(word) == Some(Role::Qualifier) => {
                let mut qualifiers = Qualifiers::default();
                qualifiers.read(cursor);
                own.is_restrict |= qualifiers.is_restrict;
                ty = qualifiers.apply(&ty);
            }
            _ => return Ok(ty),
        }
        check_depth(&ty, at)?;
    }
}

fn check_depth(ty: &Type, at: At) -> Result<()> {
    match ty.layers().nth(limits::NESTING) {
        Some(_) => Err(Failure::refused(
            at,
            &format!("a type of more than {} layers", limits::NESTING),
        )),
        None => Ok(()),
    }
}

pub fn read(parser: &mut Parser<'_, '_>, base: Type) -> Result<Declarator> {
    let mut own = Attributes::default();
    let ty = indirections(parser, base, &mut own)?;
    let start = parser.cursor.at;
    if parser.cursor.peek() == "[" && ty.referred().kind == Kind::Parameter(Type::AUTO) {
        parser.cursor.at = parser.cursor.tokens.skip(start);
        return Ok(Declarator {
            ty,
            name: Some(start),
            attributes: own,
        });
    }
    if parser.cursor.tokens.starts_indirect_declarator(start) {
        return parenthesized(parser, ty);
    }
    let name = parser.cursor.tokens.is_name(start).then_some(start);
    if name.is_some() {
        lambdas::check_declared(parser, start)?;
        // The specialisation of a variable template has its arguments here, and may have its namespace.
        let cursor = &mut parser.cursor;
        while cursor.ahead(1) == "::" && cursor.tokens.is_name(cursor.at + 2) {
            cursor.at += 2;
        }
        cursor.at = cursor.tokens.skip_arguments(cursor.at + 1);
    }
    if parser.cursor.peek() == "::" && parser.cursor.ahead(1) == "*" {
        return Err(Failure::refused(start, "a pointer to a member"));
    }
    attributes::read(parser, &mut own)?;
    let ty = dimensions(parser, ty)?;
    attributes::read(parser, &mut own)?;
    Ok(Declarator {
        ty,
        name,
        attributes: own,
    })
}

/// Reads a declarator such as `(*p)[3]`. What follows the parentheses applies first.
fn parenthesized(parser: &mut Parser<'_, '_>, base: Type) -> Result<Declarator> {
    let open = parser.cursor.at;
    let outer = after_parentheses(parser, base)?;
    let mut inside = parser.lookahead();
    inside.cursor.at = open + 1;
    inside.nested(|parser| read(parser, outer))
}

/// Passes over the parentheses of such a declarator, and reads what follows them.
pub fn after_parentheses(parser: &mut Parser<'_, '_>, base: Type) -> Result<Type> {
    parser.cursor.at = parser.cursor.tokens.skip(parser.cursor.at);
    match parser.cursor.peek() {
        "(" => function(parser, base),
        _ => dimensions(parser, base),
    }
}

fn dimensions(parser: &mut Parser<'_, '_>, element: Type) -> Result<Type> {
    let at = parser.cursor.at;
    if parser.cursor.peek() != "[" || parser.cursor.ahead(1) == "[" {
        return Ok(element);
    }
    let length = parser.bracketed(BRACKETS, |parser| match parser.cursor.peek() {
        "]" => Ok(None),
        _ => names::value_argument(parser).map(Some),
    })?;
    let element = parser.nested(|parser| dimensions(parser, element))?;
    if element.is_reference() || element.kind == Kind::Void {
        return Err(Failure::invalid(
            at,
            "an array cannot hold references or `void`",
        ));
    }
    let ty = match length {
        None => element.array(None),
        Some(Argument::Value(length)) => match usize::try_from(length) {
            Ok(length) if length > 0 => element.array(Some(length)),
            _ => return Err(Failure::invalid(at, "an array's length must be above zero")),
        },
        Some(Argument::Type(Type {
            kind: Kind::Parameter(position),
            ..
        })) => Type {
            kind: Kind::ArrayOf(Rc::new(element.clone()), position),
            ..element
        },
        Some(_) => Kind::Dependent.into(),
    };
    check_depth(&ty, at)?;
    Ok(ty)
}
