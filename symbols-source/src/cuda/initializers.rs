//! Initialises objects: by a copy, a constructor or a list in braces.

use std::iter::Peekable;

use super::classes::{Class, Field};
use super::code::{Expr, Form, grouped};
use super::conversions::Custom;
use super::failure::Result;
use super::functions::Function;
use super::overloads::Call;
use super::skim::{CONSTRUCTOR, Item};
use super::tokens::At;
use super::translator::{Cursor, Translator};
use super::types::{Kind, Type};
use crate::syntax::{Id, Value};

/// An array's elements are constructed one by one, in text that grows with their number.
const MOST_CONSTRUCTED: usize = 4096;

/// As it is written.
#[derive(Clone)]
pub enum Initializer {
    Default,
    /// `= value`, `= {...}` or `{...}`.
    Copy(Expr),
    /// `(values)`.
    Direct(Vec<Expr>),
}

/// What it comes to.
pub enum Initial {
    Nothing,
    Value(Expr),
    /// C's initialiser in braces, with the number of elements that it gives an array.
    Braces(String, usize),
}

type Items = Peekable<std::vec::IntoIter<(Option<String>, Expr)>>;

impl<'a> Translator<'a> {
    /// Reads whatever follows a declarator.
    pub fn initializer(&mut self) -> Result<Initializer> {
        Ok(match self.peek() {
            "=" => {
                self.advance();
                Initializer::Copy(self.clause()?)
            }
            "{" => Initializer::Copy(self.clause()?),
            "(" => Initializer::Direct(self.listed(["(", ")"], Self::clause)?),
            _ => Initializer::Default,
        })
    }

    /// An expression, or a list in braces.
    pub fn clause(&mut self) -> Result<Expr> {
        if self.peek() != "{" {
            return self.assignment();
        }
        let items = self.listed(["{", "}"], |this| {
            let name = this.eat(".").then(|| this.advance().to_owned());
            if name.is_some() {
                this.eat("=");
            }
            Ok((name, this.clause()?))
        })?;
        Ok(Expr::rvalue(Kind::Void, String::new()).with(Form::List(items)))
    }

    pub fn initial(&mut self, ty: &Type, initializer: Initializer, at: At) -> Result<Initial> {
        let (is_direct, items) = match (&ty.kind, initializer) {
            (_, Initializer::Default) if !self.needs_construction(ty, at)? => {
                return Ok(Initial::Nothing);
            }
            (_, Initializer::Default) => (false, Vec::new()),
            (Kind::Reference { .. }, Initializer::Copy(value)) if !matches!(&value.form, Form::List(items) if items.len() == 1) =>
            {
                return Ok(Initial::Value(Expr::rvalue(
                    ty.referred().pointer(),
                    self.argument(value, ty, Custom::Implicit, at)?,
                )));
            }
            (
                _,
                Initializer::Copy(Expr {
                    form: Form::List(items),
                    ..
                }),
            ) => (false, items),
            (Kind::Array(..), Initializer::Copy(value)) if is_text_for(ty, &value) => {
                (false, vec![(None, value)])
            }
            (&Kind::Class(class), Initializer::Copy(value)) if value.ty.class() == Some(class) => {
                (false, vec![(None, value)])
            }
            (_, Initializer::Copy(value)) => {
                return self
                    .convert(value, ty, Custom::Implicit, at)
                    .map(Initial::Value);
            }
            (_, Initializer::Direct(values)) => (
                true,
                values.into_iter().map(|value| (None, value)).collect(),
            ),
        };
        let mut items: Items = items.into_iter().peekable();
        let is_alone = items.len() == 1;
        match &ty.kind {
            Kind::Class(class) => return self.class_initial(ty, *class, items, is_direct, at),
            Kind::Array(..) => return self.braces(ty, &mut items, at),
            _ => {}
        }
        match items.next() {
            None if self.stored(ty).is_some() => Ok(Initial::Value(self.converted_number(
                Expr::known(super::types::Number::Int, Value::int(0)),
                &ty.bare(),
            ))),
            None => Ok(Initial::Value(Expr::rvalue(
                ty.bare(),
                self.cast(ty, "0".to_owned()),
            ))),
            Some((None, value)) if is_alone && ty.is_reference() => {
                self.initial(ty, Initializer::Copy(value), at)
            }
            Some((None, value)) if is_alone => self
                .convert(value, ty, Custom::Explicit, at)
                .map(Initial::Value),
            _ => Err(self.invalid(at, format!("`{}` takes one value", self.describe(ty)))),
        }
    }

    /// Whether an object with no initialiser has code to run. A constructor that does nothing is none.
    fn needs_construction(&mut self, ty: &Type, at: At) -> Result<bool> {
        let Some(class) = ty.innermost().class() else {
            return Ok(false);
        };
        let body = self.body(class, at)?;
        if !body.needs_construction {
            return Ok(false);
        }
        if let Some(constructor) =
            self.choose(&self.members_named(class, CONSTRUCTOR), Call::new(at, &[]))?
        {
            let (tokens, definition) = (self.tokens, self.definition(constructor.function)?);
            let is_empty = |(item, _): (Item<'a>, _)| {
                let rest = tokens.find(tokens.skip(self.parameter_list(&item)), &[":", "{"]);
                [tokens.text(rest), tokens.text(rest + 1)] == ["{", "}"]
            };
            if !self.functions[constructor.function].defaults.is_empty()
                || !definition.is_some_and(is_empty)
            {
                return Ok(true);
            }
        }
        // Members can double at each level.
        self.spend(16);
        for field in &body.fields {
            if field.default.is_some()
                || self.nested(|this| this.needs_construction(&field.ty, at))?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn class_initial(
        &mut self,
        ty: &Type,
        class: Id<Class>,
        mut items: Items,
        is_direct: bool,
        at: At,
    ) -> Result<Initial> {
        let (body, is_alone) = (self.body(class, at)?, items.len() == 1);
        let (constructors, has_copier) = (
            self.members_named(class, CONSTRUCTOR),
            self.copies_by(class, CONSTRUCTOR),
        );
        let is_temporary = |value: &Expr| !value.is_lvalue && !matches!(value.form, Form::Expiring);
        if let Some((_, value)) =
            items.next_if(|(_, value)| is_alone && value.ty.class() == Some(class))
        {
            if has_copier
                && !is_temporary(&value)
                && let Some(copier) =
                    self.own_copier(class, CONSTRUCTOR, std::slice::from_ref(&value), at)?
            {
                return self.invoke(copier, vec![value], at).map(Initial::Value);
            }
            return match value.form {
                Form::Constructed(..) => Ok(Initial::Value(value)),
                _ if body.has_inner_copying && !is_temporary(&value) => {
                    Err(self.implicit_copy(class, at))
                }
                _ if has_copier && body.holds_pointer && is_temporary(&value) => Err(self.refuse(
                    at,
                    "moving an object that has both a copy constructor and pointers",
                )),
                _ => Ok(Initial::Value(Expr::rvalue(
                    ty.bare(),
                    self.read(value, at)?,
                ))),
            };
        }
        if constructors.is_empty() && !(is_direct && items.len() > 0) {
            return self.braces(ty, &mut items, at);
        }
        let mut values: Vec<_> = items.map(|(_, value)| value).collect();
        let call = Call::new(at, &values);
        match self.choose(&constructors, call)? {
            Some(chosen)
                if !values.is_empty()
                    || self.frame.function.is_some()
                    || self.needs_construction(ty, at)? =>
            {
                self.invoke(chosen.function, values, at).map(Initial::Value)
            }
            _ if values.is_empty() => self.braces(ty, &mut Vec::new().into_iter().peekable(), at),
            None if is_alone => self
                .convert(values.remove(0), ty, Custom::Explicit, at)
                .map(Initial::Value),
            _ => Err(self.no_overload(&self.describe(&ty.bare()), &constructors, call)),
        }
    }

    /// Initialises an aggregate from all the items.
    fn braces(&mut self, ty: &Type, items: &mut Items, at: At) -> Result<Initial> {
        let is_alone = items.len() == 1;
        let initial = match items.next_if(|(_, value)| is_alone && is_text_for(ty, value)) {
            Some((
                _,
                Expr {
                    form: Form::Text(bytes),
                    text,
                    ..
                },
            )) => Initial::Braces(text, bytes.len() + 1),
            _ => self.aggregate(ty, items, at)?,
        };
        match items.next() {
            Some(_) => Err(self.invalid(
                at,
                format!(
                    "there are too many values for `{}`, or they are out of order",
                    self.describe(ty)
                ),
            )),
            None => Ok(initial),
        }
    }

    /// Takes as many items as the aggregate has room for.
    fn aggregate(&mut self, ty: &Type, items: &mut Items, at: At) -> Result<Initial> {
        let mut texts = Vec::new();
        if let Kind::Array(element, length) = &ty.kind {
            while items.peek().is_some_and(|(name, _)| name.is_none())
                && Some(texts.len()) != *length
            {
                texts.push(self.element(element, items, at)?);
            }
            let (count, missing) = (texts.len(), length.unwrap_or(0).saturating_sub(texts.len()));
            if missing > 0 && self.needs_construction(element, at)? {
                if self.layout(ty, at)?.size_bytes
                    / self.layout(element.innermost(), at)?.size_bytes
                    > MOST_CONSTRUCTED
                {
                    return Err(self.refuse(
                        at,
                        &format!("constructing an array of more than {MOST_CONSTRUCTED} objects"),
                    ));
                }
                for _ in 0..missing {
                    texts.push(
                        self.initial(element, Initializer::Default, at)
                            .and_then(|it| self.initial_text(it, at))?,
                    );
                }
            }
            return Ok(Initial::Braces(format!("{{{}}}", texts.join(", ")), count));
        }
        let class = ty.class().ok_or_else(|| self.unexpected("an aggregate"))?;
        let (body, is_vector) = (self.body(class, at)?, self.classes[class].is_vector);
        for field in &body.fields {
            let is_given = items.peek_mut().is_some_and(|(name, _)| {
                name.take_if(|name| *name == field.name);
                name.is_none()
            });
            let text = match is_given {
                true => self.element(&field.ty, items, at)?,
                false if body.is_union && (field.default.is_none() || items.len() > 0) => continue,
                false => self.missing(class, field, at)?,
            };
            if body.is_union {
                let name = if field.name.is_empty() {
                    String::new()
                } else {
                    format!(".{} = ", super::naming::member(&field.name))
                };
                texts.push(name + &text);
                break;
            }
            texts.push(text);
        }
        Ok(match texts.join(", ") {
            list if is_vector => Initial::Value(Expr::rvalue(
                ty.bare(),
                format!("(({})({list}))", self.classes[class].spelling),
            )),
            list => Initial::Braces(format!("{{{list}}}"), 0),
        })
    }

    fn missing(&mut self, class: Id<Class>, field: &Field, at: At) -> Result<String> {
        self.spend(4);
        let initializer = match field.default {
            Some(default) => {
                let object = self.frame.object.take();
                let read = self.visit(
                    Cursor {
                        at: default,
                        scope: self.classes[class].scope,
                        ..self.cursor
                    },
                    Self::initializer,
                );
                self.frame.object = object;
                read?
            }
            None => Initializer::Direct(Vec::new()),
        };
        let initial = self.nested(|this| this.initial(&field.ty, initializer, at))?;
        self.initial_text(initial, at)
    }

    /// The next member or element. One that is an aggregate needs no braces of its own.
    fn element(&mut self, ty: &Type, items: &mut Items, at: At) -> Result<String> {
        let is_whole = match (items.peek(), &ty.kind) {
            (Some((_, value)), _) if value.is_list() => true,
            (Some((_, value)), Kind::Array(..)) => is_text_for(ty, value),
            (Some((_, value)), &Kind::Class(class)) => {
                let is_empty = self.body(class, at)?.fields.is_empty();
                is_empty
                    || !self.members_named(class, CONSTRUCTOR).is_empty()
                    || self.route(value, ty, Custom::Implicit, at)?.is_some()
            }
            _ => true,
        };
        let initial = match items.next_if(|_| is_whole) {
            Some((_, value)) => {
                self.nested(|this| this.initial(ty, Initializer::Copy(value), at))?
            }
            None => self.nested(|this| this.aggregate(ty, items, at))?,
        };
        self.initial_text(initial, at)
    }

    /// What C takes after the `=` of a declaration.
    pub fn initial_text(&mut self, initial: Initial, at: At) -> Result<String> {
        match initial {
            Initial::Nothing => Ok("{}".to_owned()),
            Initial::Value(value) => self.read(value, at),
            Initial::Braces(text, _) => Ok(text),
        }
    }

    /// A temporary.
    pub fn object_from(&mut self, ty: &Type, initializer: Initializer, at: At) -> Result<Expr> {
        match self.nested(|this| this.initial(ty, initializer, at))? {
            Initial::Value(value) => Ok(value),
            initial => {
                let text = self.initial_text(initial, at)?;
                // C's compound literals are lvalues, and only so can an array be used.
                Ok(Expr {
                    is_lvalue: ty.is_array(),
                    ..Expr::rvalue(ty.clone(), format!("(({}){text})", self.declare(ty, "")))
                })
            }
        }
    }

    /// The call of a constructor, which returns `address`.
    pub fn construction(
        &self,
        constructor: Id<Function>,
        address: &str,
        arguments: &str,
    ) -> String {
        format!("{}({address}{arguments})", self.functions[constructor].name)
    }

    /// Statements that construct an object with no initialiser. Each part is made where it lies, so it may point to itself.
    pub fn default_place(&mut self, place: Expr, at: At) -> Result<String> {
        if !self.needs_construction(&place.ty, at)? {
            return Ok(String::new());
        }
        if let Kind::Array(element, Some(length)) = &place.ty.kind {
            let index = self.local_name("index");
            let body = self.default_place(
                Expr::lvalue((**element).clone(), format!("{}[{index}]", place.text)),
                at,
            )?;
            return Ok(format!(
                "for (uint {index} = 0; {index} < {length}; {index}++) {{\n{body}}}\n"
            ));
        }
        let class = place.ty.class().ok_or_else(|| self.unexpected("a class"))?;
        if self
            .choose(&self.members_named(class, CONSTRUCTOR), Call::new(at, &[]))?
            .is_some()
        {
            return self.initialize_place(place, Initializer::Direct(Vec::new()), at);
        }
        let object = Expr {
            ty: place.ty.bare(),
            ..place
        };
        let outer = self.frame.object.replace(object.clone());
        let text = self.nested(|this| this.initialize_members(&object, class, &[], at));
        self.frame.object = outer;
        text
    }

    /// Statements that initialise an object that exists.
    pub fn initialize_place(
        &mut self,
        place: Expr,
        initializer: Initializer,
        at: At,
    ) -> Result<String> {
        if matches!(initializer, Initializer::Default) {
            return self.default_place(place, at);
        }
        let Expr { ty, text: name, .. } = place;
        Ok(match self.initial(&ty, initializer, at)? {
            Initial::Nothing => String::new(),
            Initial::Value(Expr {
                form: Form::Constructed(constructor, arguments),
                ..
            }) => self.construction(constructor, &format!("&{name}"), &arguments) + ";\n",
            Initial::Value(value) => format!("{name} = {};\n", grouped(self.read(value, at)?)),
            Initial::Braces(text, _) if !ty.is_array() => {
                format!("{name} = ({}){text};\n", self.declare(&ty, ""))
            }
            Initial::Braces(text, _) => {
                let (values, index, element) = (
                    self.local_name("values"),
                    self.local_name("index"),
                    ty.innermost().bare(),
                );
                let count =
                    self.layout(&ty, at)?.size_bytes / self.layout(&element, at)?.size_bytes;
                let [to, from] =
                    [name, values.clone()].map(|array| self.cast(&element.pointer(), array));
                let declaration = self.declare(&ty, &values);
                format!(
                    "{{\n{declaration} = {text};\nfor (uint {index} = 0; {index} < {count}; {index}++) {to}[{index}] = {from}[{index}];\n}}\n"
                )
            }
        })
    }
}

/// Whether it is a string literal that fills an array of this type.
fn is_text_for(ty: &Type, value: &Expr) -> bool {
    matches!(value.form, Form::Text(_))
        && ty.is_array()
        && ty
            .target()
            .and_then(Type::number)
            .is_some_and(|it| it.scalar().size_bytes() == 1)
}
