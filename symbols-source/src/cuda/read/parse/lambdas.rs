//! Reads lambda expressions. Each is an object of a class of its own, whose members are the captures and whose
//! `operator()` is read from the lambda's tokens when it is first called.
//!
//! So the captures must be known before the body is read. A default capture takes every variable of the function whose
//! name is among the body's tokens, except where `hiding` finds that they hide the name or only ask for its type.
//! If it has missed a declaration, and a copy was made for that, the declaration is refused when it is read.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{BRACKETS, Parser, expressions, hiding, packs};
use crate::cuda::failure::{Failure, Result};
use crate::cuda::read::build::initializers::Initializer;
use crate::cuda::read::build::operand::{Entity, Form, Operand};
use crate::cuda::read::build::{Builder, construction, initializers, places};
use crate::cuda::read::unit::classes::Class;
use crate::cuda::read::unit::layouts::Field;
use crate::cuda::read::unit::lookup::Query;
use crate::cuda::read::unit::scopes::{Binding, Found};
use crate::cuda::read::unit::types::{Kind, Type};
use crate::cuda::read::unit::{classes, layouts, lookup};
use crate::cuda::skim::items::{self, Item};
use crate::cuda::skim::tokens::At;
use crate::cuda::tree::{Expr, ExprKind, Storage};
use crate::syntax::Id;

/// What a name of the function around a lambda means in its body.
#[derive(Clone)]
pub struct Capture {
    /// A token that spells the name, which may be `this`.
    name: At,
    is_pack: bool,
    /// One meaning, or one for each element of a pack.
    meanings: Vec<Meaning>,
}

#[derive(Clone)]
enum Meaning {
    /// The member at this position of the lambda's class, and the type with which its variable is declared.
    Member(usize, Type),
    /// A value that needs no member, such as a constant, or a variable that is not captured.
    Outside(Operand),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum By {
    Copy,
    Reference,
}

/// How a token of the body names a variable. Only a use needs a capture.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occurrence {
    Use,
    Mention,
}

/// The captures so far, and the members that they need, each with its initial value.
#[derive(Default)]
struct Captures<'a> {
    list: Vec<Capture>,
    names: FxHashSet<&'a str>,
    members: Vec<(Field, Operand)>,
}

pub fn lambda(parser: &mut Parser<'_, '_>) -> Result<Operand> {
    let tokens = parser.cursor.tokens;
    let at = parser.cursor.at;
    let item = items::lambda(tokens, at).ok_or_else(|| parser.cursor.unexpected("a lambda"))?;
    if tokens.text(tokens.skip(at)) == "<" {
        return Err(Failure::refused(
            at,
            "a lambda with a list of template parameters",
        ));
    }
    let mut captures = Captures::default();
    let default = capture_list(parser, &mut captures)?;
    let end = tokens.skip(item.body.unwrap_or(at));
    let occurrences = hiding::occurrences(parser, parser.cursor.at..end);
    for name in occurrences.uses {
        implicit_capture(parser, &mut captures, name, default, Occurrence::Use)?;
    }
    for name in occurrences.mentions {
        implicit_capture(parser, &mut captures, name, default, Occurrence::Mention)?;
    }
    parser.cursor.at = end;

    let (fields, values): (Vec<_>, Vec<_>) = captures.members.into_iter().unzip();
    let builder = &mut parser.builder;
    let class = closure_class(builder, item, captures.list, fields)?;
    let ty = Type::from(Kind::Class(class));
    if values.is_empty() {
        return construction::temporary(builder, &ty, Initializer::Direct(Vec::new()), at);
    }
    let body = layouts::body(builder.unit, class, at)?;
    construction::in_place(builder, &ty, at, |builder, object| {
        let mut statements = Vec::new();
        for (field, value) in body.fields.iter().zip(values) {
            let place = places::member_to_initialize(builder.unit, &object.expr, field);
            statements.extend(construction::copy_into(builder, place, value, at)?);
        }
        Ok(statements)
    })
}

/// Reads the `[...]`, and returns its default capture.
fn capture_list<'a>(
    parser: &mut Parser<'_, 'a>,
    captures: &mut Captures<'a>,
) -> Result<Option<By>> {
    let mut default = None;
    parser.listed_as_written(BRACKETS, |parser| {
        if parser.cursor.eat("=") {
            default = Some(By::Copy);
        } else if matches!(parser.cursor.ahead(1), "," | "]") && parser.cursor.eat("&") {
            default = Some(By::Reference);
        } else {
            explicit_capture(parser, captures)?;
        }
        Ok(Vec::<()>::new())
    })?;
    Ok(default)
}

fn closure_class<'a>(
    builder: &mut Builder<'_, 'a>,
    item: Item<'a>,
    captures: Vec<Capture>,
    fields: Vec<Field>,
) -> Result<Id<Class>> {
    let unit = &mut *builder.unit;
    // The same tokens can be read more than once, and must then give the same type.
    let key = (builder.scope, item.name_at);
    if let Some(known) = unit.tags.defined.get(&key).and_then(Type::class) {
        return Ok(known);
    }
    let class = classes::new_class(unit, "lambda".into(), builder.scope, None)?;
    unit.tags.defined.insert(key, Kind::Class(class).into());
    let scope = unit.classes[class].scope;
    let id = unit.scopes.add_item(item, scope);
    unit.scopes.bind(scope, item.name, 0, Binding::Item(id));
    unit.classes[class].captures = Some(Rc::from(captures));
    layouts::complete_with(unit, class, fields, item.name_at)?;
    Ok(class)
}

fn explicit_capture<'a>(parser: &mut Parser<'_, 'a>, captures: &mut Captures<'a>) -> Result<()> {
    let is_reference = parser.cursor.eat("&");
    let is_whole_object = parser.cursor.eat("*");
    let at = parser.cursor.at;
    if parser.cursor.eat("this") {
        let by = if is_whole_object {
            By::Copy
        } else {
            By::Reference
        };
        return capture_this(&parser.builder, captures, at, by);
    }
    let by = if is_reference {
        By::Reference
    } else {
        By::Copy
    };
    let name = parser.cursor.unqualified_name()?;
    parser.cursor.eat("...");
    let has_equals = parser.cursor.peek() == "=";
    let value = match expressions::initializer(parser)? {
        Initializer::Copy(value) if value.is_list() && has_equals => {
            return Err(initializers::list_for_auto(at));
        }
        Initializer::Default => {
            let builder = &mut parser.builder;
            let found = lookup::unqualified(builder.unit, builder.scope, Query::new(name, at))?;
            let found = found.ok_or_else(|| lookup::undeclared(builder.unit, name, at))?;
            return captures.add(name, at, &found, Some(by));
        }
        Initializer::Copy(Operand {
            form: Form::List(mut items),
            ..
        }) if items.len() == 1 => items.remove(0).value,
        Initializer::Copy(value) => value,
        Initializer::Direct(mut values) if values.len() == 1 => values.remove(0),
        Initializer::Direct(_) => return Err(Failure::invalid(at, "a capture takes one value")),
    };
    let ty = match by {
        By::Copy => value.ty.decayed(),
        By::Reference => value.own_type().reference(false),
    };
    let meaning = Meaning::Member(captures.member(name, ty.clone(), value, at)?, ty);
    captures.push(name, at, vec![meaning], false);
    Ok(())
}

/// Looks at one token of the lambda's parameters and body.
fn implicit_capture<'a>(
    parser: &mut Parser<'_, 'a>,
    captures: &mut Captures<'a>,
    at: At,
    default: Option<By>,
    occurrence: Occurrence,
) -> Result<()> {
    let is_use = occurrence == Occurrence::Use;
    let tokens = parser.cursor.tokens;
    let name = tokens.text(at);
    let is_member = matches!(tokens.text(at - 1), "." | "->" | "::");
    // Lookup would find the lambda's own.
    if name == "operator" && tokens.text(at + 1) == "(" && is_use && !is_member {
        return Err(Failure::refused(
            at,
            "`operator()` with no object in a lambda",
        ));
    }
    if is_member || captures.names.contains(name) || !(tokens.is_name(at) || name == "this") {
        return Ok(());
    }
    let builder = &mut parser.builder;
    // The body may declare the name itself, so nothing that is wrong with it outside is an error yet.
    let found = lookup::unqualified(builder.unit, builder.scope, Query::new(name, at));
    let needs_object = match found.unwrap_or_default() {
        Some(found @ (Found::Value(_) | Found::Pack(_))) => {
            let count = captures.members.len();
            let by = if is_use { default } else { None };
            captures.add(name, at, &found, by)?;
            if default == Some(By::Copy) && captures.members.len() > count {
                builder.unit.implicit_captures.insert(at);
            }
            return Ok(());
        }
        Some(Found::Functions(ids)) => ids.iter().any(|&id| builder.unit.owner(id).is_some()),
        Some(Found::Field(_)) => true,
        // It may lead to a member, as in `Base::f()`.
        Some(Found::Type(ty)) => ty.class().is_some() && tokens.text(at + 1) == "::",
        _ => name == "this",
    };
    if needs_object && default.is_some() && builder.frame.object.is_some() {
        capture_this(builder, captures, parser.cursor.at - 1, By::Reference)?;
    }
    Ok(())
}

/// Checks that `[=]` has not taken the name which is being declared for a use of an outer variable.
pub fn check_declared(parser: &Parser<'_, '_>, name: At) -> Result<()> {
    if !parser.builder.unit.implicit_captures.contains(&name) {
        return Ok(());
    }
    let what = "hiding a variable in a `[=]` lambda by a declaration that reads like an expression";
    Err(Failure::refused(name, what))
}

fn capture_this(
    builder: &Builder<'_, '_>,
    captures: &mut Captures<'_>,
    at: At,
    by: By,
) -> Result<()> {
    let object = builder.frame.object.clone();
    let object = object.ok_or_else(|| Failure::invalid(at, "there is no `this` here"))?;
    if captures.names.contains("this") {
        return Ok(());
    }
    captures.add("this", at, &Found::Value(object), Some(by))
}

/// Whether it lives only as long as the call of its function does.
fn is_local(value: &Operand) -> bool {
    let is_automatic = |part: &Expr| match &part.kind {
        ExprKind::Variable(variable) => variable.storage == Storage::Automatic,
        _ => false,
    };
    value.expr.contains(&is_automatic)
}

impl<'a> Captures<'a> {
    /// Captures what a name means, unless any function could name that. With no `by`, a use of it is an error.
    fn add(&mut self, name: &'a str, at: At, found: &Found, by: Option<By>) -> Result<()> {
        let elements = match found {
            Found::Pack(elements) => &elements[..],
            _ => std::slice::from_ref(found),
        };
        let mut meanings = Vec::new();
        for element in elements {
            let value = match element {
                Found::Value(value) if is_local(value) => value.clone(),
                _ => return Ok(()),
            };
            // An outer lambda's body sees its copies as `const`, but they are not declared so.
            let declared = value.entity.as_ref().map_or(&value.ty, |it| &it.ty).clone();
            meanings.push(match (value.constant, by) {
                (Some(constant), _) => Meaning::Outside(Operand::known(value.ty, constant)),
                (None, Some(by)) => {
                    let ty = if by == By::Copy && !value.is_function() {
                        declared.referred().clone()
                    } else {
                        value.own_type().reference(false)
                    };
                    Meaning::Member(self.member(name, ty, value, at)?, declared)
                }
                (None, None) => {
                    let unreachable = Operand::lvalue(value.ty, Expr::unevaluated());
                    Meaning::Outside(Operand {
                        entity: value.entity,
                        ..unreachable.with_form(Form::Uncaptured)
                    })
                }
            });
        }
        self.push(name, at, meanings, matches!(found, Found::Pack(_)));
        Ok(())
    }

    fn push(&mut self, name: &'a str, at: At, meanings: Vec<Meaning>, is_pack: bool) {
        self.names.insert(name);
        self.list.push(Capture {
            name: at,
            is_pack,
            meanings,
        });
    }

    /// Returns the new member's position.
    fn member(&mut self, name: &str, ty: Type, value: Operand, at: At) -> Result<usize> {
        if matches!(value.form, Form::Texture(_)) {
            return Err(Failure::refused(
                at,
                "a lambda that captures a texture or a surface",
            ));
        }
        let position = self.members.len();
        let field = Field::new(&format!("{name}_{position}"), ty, 0);
        self.members.push((field, value));
        Ok(position)
    }
}

/// Starts the body of a lambda, whose own object is the frame's. From then on `this` is the one that it has captured.
pub fn define_captures(builder: &mut Builder<'_, '_>, at: At) -> Result<()> {
    let class = builder.frame.object.as_ref().and_then(|it| it.ty.class());
    let captures = class.and_then(|class| builder.unit.classes[class].captures.clone());
    let (Some(class), Some(captures)) = (class, captures) else {
        return Ok(());
    };
    let body = layouts::body(builder.unit, class, at)?;
    let Some(closure) = builder.frame.object.take() else {
        return Ok(());
    };
    for capture in captures.iter() {
        let mut values = Vec::new();
        for meaning in &capture.meanings {
            values.push(match meaning {
                Meaning::Outside(value) => value.clone(),
                Meaning::Member(position, declared) => {
                    let name = &body.fields[*position].name;
                    Operand {
                        entity: Some(Entity::of(declared.clone()).into()),
                        ..places::field(builder, closure.clone(), class, name, at)?
                    }
                }
            });
        }
        let tokens = builder.unit.tokens;
        if !tokens.is_name(capture.name) {
            builder.frame.object = values.pop();
        } else if capture.is_pack {
            packs::define_pack(builder, capture.name, values);
        } else if let Some(value) = values.pop() {
            packs::define_single(builder, capture.name, value);
        }
    }
    builder.scope = builder.unit.scopes.inside(builder.scope);
    Ok(())
}
