//! Rust's symbols and types, as C++ sees them. They keep their names, which the later phases then resolve.

use std::rc::Rc;
use std::sync::Arc;

use super::classes::{Body, Class, Field};
use super::code::{Expr, Form};
use super::failure::Result;
use super::scopes::{Binding, Found, Scopes};
use super::skim::What;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Kind, Number, Type};
use crate::catalog::Storage;
use crate::layout::{self, Layout, Scalar, Struct};
use crate::syntax::{Id, Value};

impl<'a> Translator<'a> {
    /// What Rust declares by this name.
    pub fn rust_name(&mut self, name: &'a str, at: At) -> Result<Option<Found>> {
        let environment = self.environment;
        if self.tokens.is_built_in(at) || !self.tokens.is_name(at) {
            return Ok(None);
        }
        if environment
            .symbols
            .iter()
            .any(|&index| environment.catalog.symbols[index].name == name)
        {
            return self
                .rust_value(name.to_owned(), at)
                .map(|value| Some(Found::Value(value)));
        }
        if let Some(&position) = environment.structs.named(name).first() {
            return self
                .import(
                    &layout::Type::Struct(environment.structs.structs[position].clone()),
                    at,
                )
                .map(|ty| Some(Found::Type(ty)));
        }
        for named in environment
            .structs
            .enums
            .iter()
            .filter(|named| name.starts_with(named.prefix) || named.name == name)
        {
            let number = Number::of(named.scalar).unwrap_or(Number::Int);
            if let Some((_, value)) = named.constants().find(|(own, _)| own == name) {
                return Ok(Some(Found::Value(Expr::known(
                    number,
                    Value::Integer(value, named.scalar),
                ))));
            }
            if named.name == name {
                return Ok(Some(Found::Type(number.into())));
            }
        }
        Ok(None)
    }

    /// A symbol, or a field of program state.
    pub fn rust_value(&mut self, path: String, at: At) -> Result<Expr> {
        let (environment, first) = (self.environment, path.split('.').next().unwrap_or_default());
        let mut symbols = environment
            .preferred_symbols
            .iter()
            .chain(environment.symbols)
            .map(|&index| &environment.catalog.symbols[index]);
        let slots = symbols
            .find(|symbol| symbol.name == first)
            .map_or(&[][..], |symbol| {
                &environment.catalog.slots[symbol.slots.clone()]
            });
        let Some((slot, rest)) = slots.iter().find_map(|slot| {
            Some((
                slot,
                slot.name
                    .strip_prefix(&path)
                    .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))?,
            ))
        }) else {
            return Err(self.invalid(at, format!("there is no field `{path}`")));
        };
        let ty = match (rest.chars().next(), &slot.storage) {
            (Some('.'), _) => return Ok(Expr::rvalue(Kind::Void, path).with(Form::State)),
            (_, Storage::Image { .. } | Storage::Sampler) => {
                return Err(self.refuse(
                    at,
                    "naming one of Rust's images or samplers, and not a texture that the source declares,",
                ));
            }
            (Some(_), _) => self.import(&slot.ty, at)?.array(None),
            (None, _) => self.import(&slot.ty, at)?,
        };
        Ok(Expr::lvalue(ty.and(slot.is_constant, false), path))
    }

    fn import(&mut self, ty: &layout::Type, at: At) -> Result<Type> {
        let unknown = |this: &Self| this.refuse(at, &format!("Rust's `{ty}`"));
        Ok(match ty {
            layout::Type::Bool => Number::Bool.into(),
            layout::Type::Scalar(scalar) => {
                Number::of(*scalar).ok_or_else(|| unknown(self))?.into()
            }
            layout::Type::Enum(named) => {
                return self.import(&layout::Type::Scalar(named.scalar), at);
            }
            layout::Type::Array(element, length) => self.import(element, at)?.array(*length),
            layout::Type::Pointer(target, _) => self.import(&target.ty.resolved(), at)?.pointer(),
            &layout::Type::Vector(scalar, lanes @ ..=4) => {
                let own = self.built_in_type(&ty.to_string()).filter(|own| {
                    own.class()
                        .is_some_and(|class| self.classes[class].is_vector)
                });
                match own {
                    Some(own) => own,
                    None => self.padded_vector(scalar, lanes, ty, at)?,
                }
            }
            layout::Type::Struct(record) => self.import_struct(record, at)?,
            _ => return Err(unknown(self)),
        })
    }

    /// A vector that is laid out as none of CUDA's is.
    fn padded_vector(
        &mut self,
        scalar: Scalar,
        lanes: usize,
        ty: &layout::Type,
        at: At,
    ) -> Result<Type> {
        let lane = self.import(&layout::Type::Scalar(scalar), at)?;
        let fields = (0..lanes)
            .map(|index| {
                Field::new(
                    &"xyzw"[index..=index],
                    lane.clone(),
                    index * scalar.size_bytes(),
                )
            })
            .collect();
        let class = self.foreign_class(ty.to_string());
        (self.classes[class].is_vector, self.classes[class].name) =
            (true, format!("{scalar:?}{lanes}"));
        self.give_body(class, fields, ty.layout(), false);
        Ok(Kind::Class(class).into())
    }

    fn import_struct(&mut self, record: &Arc<Struct>, at: At) -> Result<Type> {
        let name = record.name().unwrap_or_default();
        // The source's own definition is checked against Rust's later.
        let own = self
            .scopes
            .items(Scopes::GLOBAL, name)
            .into_iter()
            .find(|&id| matches!(self.scopes[id].item.what, What::Class(_) | What::Typedef));
        if let Some(Found::Type(ty)) = own.map(|id| self.resolve(id)).transpose()? {
            let ours = self
                .export(&ty, at)
                .is_ok_and(|ours| ours.has_same_members(&layout::Type::Struct(record.clone())));
            let has_pointers = ty
                .class()
                .is_some_and(|class| self.body(class, at).is_ok_and(|body| body.holds_pointer));
            return (ours || has_pointers).then_some(ty).ok_or_else(|| {
                self.invalid(
                    at,
                    format!("the source's `{name}` is not the same as Rust's"),
                )
            });
        }
        let is_new = !self.imported.contains_key(name);
        let class = self.foreign_class(name.to_owned());
        if is_new {
            let members = record.fields().iter().flat_map(|field| match &field.ty {
                layout::Type::Struct(union) if field.name.is_empty() => union.fields(),
                _ => std::slice::from_ref(field),
            });
            let fields = members
                .map(|it| {
                    Ok(Field::new(
                        &it.name,
                        self.import(&it.ty, at)?,
                        it.offset_bytes,
                    ))
                })
                .collect::<Result<_>>();
            let fields = fields.inspect_err(|_| _ = self.imported.remove(name))?;
            self.give_body(
                class,
                fields,
                record.layout(),
                layout::Type::Struct(record.clone()).holds_pointer(),
            );
        }
        Ok(Kind::Class(class).into())
    }

    fn give_body(
        &mut self,
        class: Id<Class>,
        fields: Vec<Field>,
        layout: Option<Layout>,
        holds_pointer: bool,
    ) {
        let scope = self.classes[class].scope;
        // A field that the source never spells needs no binding.
        for name in fields
            .iter()
            .filter_map(|field| self.tokens.spelling(&field.name))
        {
            self.scopes
                .bind(scope, name, 0, Binding::Known(Found::Field(class)));
        }
        let body = Body {
            fields,
            layout: layout.unwrap_or(Layout {
                size_bytes: 1,
                align_bytes: 1,
            }),
            is_union: false,
            needs_construction: false,
            has_own_copying: false,
            has_inner_copying: false,
            holds_pointer,
            text: String::new(),
        };
        self.classes[class].body = Some(Ok(Rc::new(body)));
    }

    /// A type of plain data, as the host sees it.
    pub fn export(&mut self, ty: &Type, at: At) -> Result<layout::Type> {
        Ok(match (&ty.kind, self.stored(ty)) {
            (_, Some(Number::Bool)) => layout::Type::Bool,
            (_, Some(number)) => layout::Type::Scalar(number.scalar()),
            (Kind::Array(element, length), _) => {
                layout::Type::Array(self.export(element, at)?.into(), *length)
            }
            (&Kind::Class(class), _) => {
                let body = self.body(class, at)?;
                let fields = body.fields.iter().map(|it| {
                    Ok((
                        it.name.as_str(),
                        self.nested(|this| this.export(&it.ty, at))?,
                    ))
                });
                let (fields, name) = (
                    fields.collect::<Result<Vec<_>>>()?,
                    super::naming::member(&self.classes[class].name),
                );
                let made = match fields.first() {
                    Some((_, layout::Type::Scalar(lane))) if self.classes[class].is_vector => {
                        layout::Type::Vector(*lane, fields.len())
                    }
                    _ => {
                        Struct::from_rust("the source", [&name; 2], fields, body.layout.align_bytes)
                    }
                };
                Some(made)
                    .filter(|made| made.layout() == Some(body.layout) && !body.is_union)
                    .ok_or_else(|| self.refuse(at, "a union or a packed struct here"))?
            }
            _ => return Err(self.refuse(at, &format!("`{}` here", self.describe(ty)))),
        })
    }
}
