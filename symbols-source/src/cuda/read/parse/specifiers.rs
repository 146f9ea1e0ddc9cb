//! Reads the specifiers of a declaration, and the names of types.

use super::attributes::Attributes;
use super::{PARENTHESES, Parser, attributes, declarators, expressions, names, packs};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::unit::lookup::{Query, Wanted};
use crate::cuda::read::unit::scopes::{Binding, Found, ScopeId, Scopes};
use crate::cuda::read::unit::types::{Kind, Number, Type};
use crate::cuda::read::unit::{classes, lookup};
use crate::cuda::skim::cursor::Cursor;
use crate::cuda::skim::items;
use crate::cuda::skim::items::{Flags, ItemKind};
use crate::cuda::skim::keywords::{Role, role};
use crate::cuda::skim::tokens::At;
use crate::text::token::Kind as TokenKind;

#[derive(Clone)]
pub struct Specifiers {
    pub ty: Type,
    pub flags: Flags,
    pub attributes: Attributes,
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

impl Qualifiers {
    /// Adds all the qualifiers that follow.
    pub fn read(&mut self, cursor: &mut Cursor<'_>) {
        while role(cursor.peek()) == Some(Role::Qualifier) {
            match cursor.advance() {
                "const" => self.is_const = true,
                "volatile" | "__volatile__" => self.is_volatile = true,
                _ => self.is_restrict = true,
            }
        }
    }

    pub fn apply(self, ty: &Type) -> Type {
        ty.add_qualifiers(self.is_const, self.is_volatile)
    }
}

pub fn read(parser: &mut Parser<'_, '_>) -> Result<Specifiers> {
    up_to(parser, None)
}

/// Reads specifiers up to the token `stop` at most. The type is `void` if they have none, as a constructor's do.
pub fn up_to(parser: &mut Parser<'_, '_>, stop: Option<At>) -> Result<Specifiers> {
    let Cursor {
        tokens, at: start, ..
    } = parser.cursor;
    let mut flags = Flags::default();
    let mut own = Attributes::default();
    let mut qualifiers = Qualifiers::default();
    let mut named = None;
    let mut words = Vec::new();
    while Some(parser.cursor.at) != stop {
        let at = parser.cursor.at;
        let word = tokens.text(at);
        match role(word) {
            _ if tokens.skip_attribute(at).is_some() => attributes::read(parser, &mut own)?,
            Some(Role::Fundamental) if word == "auto" => named = Some(auto_type(parser)?),
            Some(Role::Fundamental) if named.is_none() => words.push(parser.cursor.advance()),
            Some(Role::Qualifier) => qualifiers.read(&mut parser.cursor),
            _ if word == "thread_local" => return Err(Failure::refused(at, "`thread_local`")),
            _ if word == "extern" && tokens.kind(at + 1) == TokenKind::String => {
                parser.cursor.at += 2
            }
            Some(Role::Specifier) => flags.note(parser.cursor.advance()),
            _ if named.is_some() || !words.is_empty() || word == "operator" => break,
            Some(Role::TypeStart) => named = Some(keyword_type(parser)?),
            _ if parser.cursor.starts_name() => named = Some(type_name(parser)?),
            _ => return Err(parser.cursor.unexpected("a type")),
        }
    }
    let ty = match named {
        Some(ty) => ty,
        None => fundamental(&words, start)?,
    };
    own.is_restrict = qualifiers.is_restrict;
    Ok(Specifiers {
        ty: qualifiers.apply(&ty),
        flags,
        attributes: own,
    })
}

/// Reads `auto`. Among a lambda's parameters it is a parameter of a template, and elsewhere it is deduced later.
fn auto_type(parser: &mut Parser<'_, '_>) -> Result<Type> {
    let at = parser.cursor.at;
    let word = parser.cursor.advance();
    let scopes = &parser.builder.unit.scopes;
    if let Some(Binding::Known(found)) = scopes.nearest(parser.builder.scope, word, at)
        && let Found::Type(ty) = packs::element(parser, found.clone(), at)?
    {
        return Ok(ty);
    }
    Ok(Type::auto())
}

/// The type that words such as `unsigned long` name.
pub fn fundamental(words: &[&str], at: At) -> Result<Type> {
    use Number::*;
    let has = |word| words.contains(&word);
    let longs = words.iter().filter(|&&word| word == "long").count();
    let base = ["void", "auto", "double", "float", "bool", "char", "short"]
        .into_iter()
        .find(|word| has(word));
    let [signed, unsigned] = match base {
        Some("void") => return Ok(Kind::Void.into()),
        None if words.is_empty() => return Ok(Kind::Void.into()),
        Some("auto") => return Ok(Type::auto()),
        Some("double") if longs > 0 => return Err(Failure::refused(at, "`long double`")),
        Some("double") => [Double; 2],
        Some("float") => [Float; 2],
        Some("bool") => [Bool; 2],
        Some("char") => [if has("signed") { SChar } else { Char }, UChar],
        Some(_) => [Short, UShort],
        None => [[Int, UInt], [Long, ULong], [LongLong, ULongLong]][longs.min(2)],
    };
    Ok(if has("unsigned") { unsigned } else { signed }.into())
}

fn type_name(parser: &mut Parser<'_, '_>) -> Result<Type> {
    let named = names::name(parser)?;
    let unit = &mut *parser.builder.unit;
    if named.found.is_none() && !named.is_qualified && unit.settings.purpose.guesses_types() {
        return Ok(classes::opaque_class(unit, named.name));
    }
    match named.declared(unit)? {
        Found::Type(ty) => Ok(ty),
        Found::Template(_) => Err(Failure::refused(
            named.at,
            "leaving out the arguments of a class template",
        )),
        _ => Err(Failure::invalid(
            named.at,
            format!("`{}` is no type", named.name),
        )),
    }
}

/// Reads a type that starts with `typename`, `decltype`, `struct` or the like.
pub fn keyword_type(parser: &mut Parser<'_, '_>) -> Result<Type> {
    let keyword = parser.cursor.at;
    match parser.cursor.peek() {
        "decltype" if parser.cursor.starts_typed_qualifier() => type_name(parser),
        "decltype" | "typeof" | "__typeof__" => type_of_operand(parser),
        _ if parser.cursor.eat("typename") => type_name(parser),
        _ => {
            parser.cursor.advance();
            tag_type(parser, keyword)
        }
    }
}

/// Reads `decltype(...)` or `typeof(...)`.
pub fn type_of_operand(parser: &mut Parser<'_, '_>) -> Result<Type> {
    let at = parser.cursor.at;
    let is_decltype = parser.cursor.advance() == "decltype";
    if parser.cursor.ahead(1) == "auto" {
        return Err(Failure::refused(at, "`decltype(auto)`"));
    }
    parser.bracketed(PARENTHESES, |parser| {
        if names::is_dependent(parser, parser.cursor.at) {
            parser.cursor.at = parser.cursor.tokens.skip(at + 1) - 1;
            return Ok(Kind::Dependent.into());
        }
        parser.builder.mode.is_unevaluated = true;
        match try_type(parser)? {
            Some(ty) => Ok(ty),
            None if is_decltype => declared_type(parser),
            None => Ok(expressions::expression(parser)?.ty),
        }
    })
}

/// Reads the operand of `decltype`. A name gives its declared type, and any other expression shows its value
/// category.
fn declared_type(parser: &mut Parser<'_, '_>) -> Result<Type> {
    let Cursor {
        tokens, at: start, ..
    } = parser.cursor;
    let operand = expressions::expression(parser)?;
    let end = parser.cursor.at;
    // A name or an access to a member is a postfix expression that ends with a name.
    let mut again = parser.lookahead();
    again.cursor.at = start;
    let is_entity = (tokens.is_name(end - 1) || tokens.text(end - 1) == ">")
        && expressions::postfix_expression(&mut again).is_ok()
        && again.cursor.at == end;
    Ok(if is_entity {
        operand
            .entity
            .map_or(operand.ty, |entity| entity.ty.clone())
    } else if operand.is_function() {
        operand.own_type().reference(false)
    } else if operand.is_temporary() {
        operand.ty
    } else {
        operand.ty.reference(!operand.is_lvalue)
    })
}

/// Reads what follows `struct`, `class`, `union` or `enum`.
fn tag_type(parser: &mut Parser<'_, '_>, keyword: At) -> Result<Type> {
    let tokens = parser.cursor.tokens;
    let head = items::tag_head(tokens, keyword);
    if let Some(name_at) = head.name
        && head.body.is_none()
    {
        return elaborated_type(parser, name_at, head.end);
    }
    parser.cursor.at = head.end;
    let scope = parser.builder.scope;
    let unit = &mut *parser.builder.unit;
    if let Some(name_at) = head.name {
        for id in unit.scopes.items(scope, tokens.text(name_at)) {
            if unit.item(id).kind == ItemKind::Class(keyword) {
                return classes::declared_tag(unit, id);
            }
        }
    }
    classes::tag_at(unit, scope, keyword)
}

/// Reads the name of `struct Name` where no body follows. `end` is the token after that name.
fn elaborated_type(parser: &mut Parser<'_, '_>, name_at: At, end: At) -> Result<Type> {
    let scope = parser.builder.scope;
    let name = parser.cursor.tokens.text(name_at);
    parser.cursor.skip_attributes();
    let is_one_word = parser.cursor.at == name_at && end == name_at + 1;
    let found = if is_one_word {
        parser.cursor.advance();
        let query = Query {
            name,
            at: end,
            wanted: Wanted::Tag,
        };
        lookup::unqualified(parser.builder.unit, scope, query)?
    } else {
        names::name(parser)?.found
    };
    if let Some(Found::Type(ty)) = found {
        return Ok(ty);
    }
    // Naming the class declares it, and the nearest namespace may define it later.
    let unit = &mut *parser.builder.unit;
    let is_namespace = |&it: &ScopeId| unit.scopes[it].is_namespace;
    let home = unit.scopes.outwards(scope).find(is_namespace);
    for id in unit.scopes.items(home.unwrap_or(Scopes::GLOBAL), name) {
        if let ItemKind::Class(_) = unit.item(id).kind {
            return classes::declared_tag(unit, id);
        }
    }
    Ok(classes::opaque_class(unit, name))
}

fn starts_with_type_keyword(cursor: &Cursor<'_>) -> bool {
    matches!(
        role(cursor.peek()),
        Some(Role::Fundamental | Role::Qualifier | Role::TypeStart)
    ) && !cursor.starts_typed_qualifier()
}

/// If a type's specifiers start here, the token after its name, or after its first keyword.
pub fn starts_type(parser: &mut Parser<'_, '_>) -> Result<Option<At>> {
    let cursor = parser.cursor;
    if starts_with_type_keyword(&cursor) {
        let has_operand = matches!(cursor.peek(), "decltype" | "typeof" | "__typeof__");
        return Ok(Some(if has_operand {
            cursor.tokens.skip(cursor.at + 1)
        } else {
            cursor.at + 1
        }));
    }
    if !cursor.starts_name() {
        return Ok(None);
    }
    let mut ahead = parser.lookahead();
    let is_type = matches!(names::name(&mut ahead)?.found, Some(Found::Type(_)));
    Ok(is_type.then_some(ahead.cursor.at))
}

/// Reads a type, unless an expression is here. That may start with a type too, as `int(x) + 1` does.
pub fn try_type(parser: &mut Parser<'_, '_>) -> Result<Option<Type>> {
    let start = parser.cursor.at;
    match try_specifiers(parser)? {
        Some(base) if !starts_functional_cast(&parser.cursor) => {
            Ok(Some(declarators::read(parser, base)?.ty))
        }
        _ => {
            parser.cursor.at = start;
            Ok(None)
        }
    }
}

fn try_specifiers(parser: &mut Parser<'_, '_>) -> Result<Option<Type>> {
    if starts_with_type_keyword(&parser.cursor) {
        return Ok(Some(read(parser)?.ty));
    }
    if !parser.cursor.starts_name() {
        return Ok(None);
    }
    let Some(Found::Type(ty)) = names::name(parser)?.found else {
        return Ok(None);
    };
    let mut qualifiers = Qualifiers::default();
    qualifiers.read(&mut parser.cursor);
    Ok(Some(qualifiers.apply(&ty)))
}

/// Whether the brackets after a type have its value in them, and are no declarator as in `int (*)[3]`.
fn starts_functional_cast(cursor: &Cursor<'_>) -> bool {
    let is_sign = |word| matches!(word, "*" | "&" | "&&") || role(word) == Some(Role::Qualifier);
    let signs = (1..)
        .take_while(|&count| is_sign(cursor.ahead(count)))
        .count();
    let is_declarator = signs > 0 && matches!(cursor.ahead(signs + 1), ")" | "[");
    cursor.peek() == "{" || (cursor.peek() == "(" && !is_declarator)
}

pub fn type_id(parser: &mut Parser<'_, '_>) -> Result<Type> {
    let (_, declarator) = declarators::with_specifiers(parser)?;
    Ok(declarator.ty)
}
