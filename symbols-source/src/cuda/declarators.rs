//! Reads the declarators of objects and types. A function's is read with its signature.

use std::rc::Rc;

use super::failure::Result;
use super::skim::Item;
use super::specifiers::{Attributes, Specifiers};
use super::tokens::{At, Role, role};
use super::translator::Translator;
use super::types::{Argument, Kind, Type};
use crate::limits;

pub struct Declarator {
    pub ty: Type,
    pub name: Option<At>,
    pub attributes: Attributes,
}

impl<'a> Translator<'a> {
    /// Reads the specifiers of a skimmed declaration, and the item's own declarator.
    pub fn declaration_of(&mut self, item: &Item<'a>) -> Result<(Specifiers, Declarator)> {
        let specifiers = self.specifiers(None)?;
        self.cursor.at = item.declarator.unwrap_or(self.cursor.at);
        let declarator = self.declarator(specifiers.ty.clone())?;
        Ok((specifiers, declarator))
    }

    /// The type that a typedef's name stands for.
    pub fn aliased(&self, specifiers: &Specifiers, declarator: Declarator) -> Result<Type> {
        match specifiers
            .attributes
            .align_bytes
            .or(declarator.attributes.align_bytes)
        {
            _ if self.peek() == "(" => Err(self.refuse(
                self.cursor.at,
                "a function's type, as in a function pointer,",
            )),
            Some(_) => Err(self.refuse(
                self.cursor.at - 1,
                "an alignment on a typedef, and not on its struct,",
            )),
            None => Ok(declarator.ty),
        }
    }

    /// Reads the `*` and `&` in front of a name.
    pub fn indirections(&mut self, mut ty: Type, attributes: &mut Attributes) -> Result<Type> {
        loop {
            let at = self.cursor.at;
            self.attributes(attributes)?;
            ty = match self.peek() {
                "*" if ty.is_reference() => {
                    return Err(self.invalid(at, "there are no pointers to references"));
                }
                "&" | "&&" if ty.kind == Kind::Void => {
                    return Err(self.invalid(at, "there are no references to `void`"));
                }
                "*" => {
                    self.advance();
                    ty.pointer()
                }
                "&" | "&&" => ty.reference(self.advance() == "&&"),
                "..." => return Err(self.refuse(at, "a variable number of arguments")),
                word if role(word) == Some(Role::Specifier) => {
                    self.advance();
                    ty
                }
                word if role(word) == Some(Role::Qualifier) => {
                    let (mut is_const, mut is_volatile) = (false, false);
                    self.qualifier(&mut is_const, &mut is_volatile, attributes);
                    ty.and(is_const, is_volatile)
                }
                _ => return Ok(ty),
            };
            self.check_depth(&ty)?;
        }
    }

    fn check_depth(&self, ty: &Type) -> Result<()> {
        match ty.layers().nth(limits::NESTING) {
            Some(_) => Err(self.refuse(
                self.cursor.at,
                &format!("a type of more than {} layers", limits::NESTING),
            )),
            None => Ok(()),
        }
    }

    pub fn declarator(&mut self, base: Type) -> Result<Declarator> {
        let mut attributes = Attributes::default();
        let ty = self.indirections(base, &mut attributes)?;
        let start = self.cursor.at;
        if self.peek() == "[" && ty.referred().kind == Kind::Parameter(Type::AUTO) {
            return Err(self.refuse(start, "a structured binding"));
        }
        if self.peek() == "(" && matches!(self.ahead(1), "*" | "&" | "&&") {
            self.cursor.at = self.tokens.skip(start);
            if self.peek() == "(" {
                return Err(self.refuse(start, "a function pointer"));
            }
            let (outer, mut inside) = (self.dimensions(ty)?, self.cursor);
            inside.at = start + 1;
            return self.visit(inside, |this| this.declarator(outer));
        }
        let name = self.tokens.is_name(start).then_some(start);
        if name.is_some() {
            self.advance();
        }
        if self.peek() == "::" && self.ahead(1) == "*" {
            return Err(self.refuse(start, "a pointer to a member"));
        }
        self.attributes(&mut attributes)?;
        let ty = self.dimensions(ty)?;
        self.attributes(&mut attributes)?;
        Ok(Declarator {
            ty,
            name,
            attributes,
        })
    }

    fn dimensions(&mut self, element: Type) -> Result<Type> {
        let at = self.cursor.at;
        if self.peek() != "[" || self.ahead(1) == "[" {
            return Ok(element);
        }
        let length = self.bracketed(["[", "]"], |this| {
            (this.peek() != "]")
                .then(|| this.value_argument())
                .transpose()
        })?;
        let element = self.nested(|this| this.dimensions(element))?;
        let ty = match length {
            _ if element.is_reference() || element.kind == Kind::Void => {
                return Err(self.invalid(at, "an array cannot hold references or `void`"));
            }
            None => element.array(None),
            Some(Argument::Value(length)) => {
                let length = usize::try_from(length).ok().filter(|&length| length > 0);
                element.array(Some(length.ok_or_else(|| {
                    self.invalid(at, "an array's length must be above zero")
                })?))
            }
            Some(Argument::Type(Type {
                kind: Kind::Parameter(position),
                ..
            })) => Type {
                kind: Kind::ArrayOf(Rc::new(element.clone()), position),
                ..element
            },
            Some(Argument::Type(dependent)) => dependent,
        };
        self.check_depth(&ty).map(|()| ty)
    }
}
