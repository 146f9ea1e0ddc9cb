//! Enumerations. Each is an integer in the output, and its enumerators are numbers.

use super::code::Expr;
use super::failure::Result;
use super::scopes::{Binding, Found, ScopeId};
use super::skim::tag_head;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Kind, Number, Type};
use crate::syntax::{Id, Value};

pub struct Enum {
    pub name: String,
    /// It has the enumerators.
    pub scope: ScopeId,
    /// The type that it was given, or else the first that holds its values: from `int` on, unless it is packed.
    pub stored: Number,
    pub is_fixed: bool,
    pub is_scoped: bool,
}

impl<'a> Translator<'a> {
    /// The enumeration that is declared at this keyword, in the cursor's scope.
    pub fn enumeration(&mut self, keyword: At) -> Result<Type> {
        let (outer, head) = (self.cursor.scope, tag_head(self.tokens, keyword));
        if let Some(known) = self.tags.get(&(outer, keyword)) {
            return Ok(known.clone());
        }
        let given = head
            .colon
            .map(|colon| self.elsewhere(outer, colon + 1, Self::type_id))
            .transpose()?;
        let (is_scoped, scope, attributes) = (
            head.is_scoped,
            self.scopes.inside(outer),
            self.tag_attributes(keyword)?,
        );
        if attributes.align_bytes.is_some() {
            return Err(self.refuse(keyword, "an alignment on an enumeration"));
        }
        let name = head
            .name
            .or(Some(head.end).filter(|&at| self.tokens.is_name(at)))
            .map_or("enum", |at| self.tokens.text(at));
        let (name, stored) = (
            format!("{}{name}", self.scopes.path(outer)),
            given.as_ref().and_then(Type::number),
        );
        let is_fixed = is_scoped || stored.is_some();
        let id = self.enums.push(Enum {
            name,
            scope,
            stored: stored.unwrap_or(Number::Int),
            is_fixed,
            is_scoped,
        });
        self.tags.insert((outer, keyword), Kind::Enum(id).into());
        if let Some(open) = head.body {
            self.elsewhere(scope, open, |this| {
                this.enumerators(id, attributes.is_packed)
            })
            .inspect_err(|_| _ = self.tags.remove(&(outer, keyword)))?;
        }
        Ok(Kind::Enum(id).into())
    }

    fn enumerators(&mut self, id: Id<Enum>, is_packed: bool) -> Result<()> {
        let (scope, is_fixed, mut next) = (
            self.enums[id].scope,
            self.enums[id].is_fixed,
            (0, self.enums[id].stored),
        );
        // Until the list ends, each has the type of its value.
        let values = self.listed(["{", "}"], |this| {
            let name = this.unqualified_name()?;
            this.cursor.at = this.tokens.skip_attributes(this.cursor.at);
            if this.eat("=") {
                let (value, number) = this.integer()?;
                next = (value, if is_fixed { next.1 } else { number });
            }
            let (value, number) = (
                next.0,
                if fits(next.0, next.1) {
                    next.1
                } else {
                    Number::Long
                },
            );
            this.scopes.bind(
                scope,
                name,
                0,
                Binding::Known(Found::Value(Expr::known(
                    number,
                    Value::Integer(value, number.scalar()),
                ))),
            );
            next.0 += 1;
            Ok((name, value))
        })?;
        let narrow = [Number::UChar, Number::SChar, Number::UShort, Number::Short]
            .into_iter()
            .filter(|_| is_packed);
        let choices = match is_fixed {
            true => vec![self.enums[id].stored],
            false => narrow
                .chain([Number::Int, Number::UInt, Number::Long, Number::ULong])
                .collect(),
        };
        let stored = choices
            .into_iter()
            .find(|&number| values.iter().all(|&(_, value)| fits(value, number)));
        let stored = stored.ok_or_else(|| {
            self.invalid(self.cursor.at - 1, "an enumerator does not fit its type")
        })?;
        self.enums[id].stored = stored;
        self.scopes[scope].names.clear();
        for (name, value) in values {
            let value = Expr::known(Kind::Enum(id), Value::Integer(value, stored.scalar()));
            self.scopes
                .bind(scope, name, 0, Binding::Known(Found::Value(value)));
        }
        Ok(())
    }

    pub fn enumerator(&mut self, keyword: At, name: &'a str, at: At) -> Result<Found> {
        let ty = self.enumeration(keyword)?;
        let scope = self.scope_of(&ty, at)?;
        self.lookup_in(scope, name, at)?
            .ok_or_else(|| self.invalid(at, format!("`{name}` depends on itself")))
    }

    /// The number that a type is, or converts to without a cast.
    pub fn arithmetic(&self, ty: &Type) -> Option<Number> {
        match ty.kind {
            Kind::Enum(id) if self.enums[id].is_scoped => None,
            _ => self.stored(ty),
        }
    }

    /// The number that a type is held as.
    pub fn stored(&self, ty: &Type) -> Option<Number> {
        if let Kind::Enum(id) = ty.kind {
            Some(self.enums[id].stored)
        } else {
            ty.number()
        }
    }
}

fn fits(value: i128, number: Number) -> bool {
    Value::Integer(value, number.scalar()).convert(number.scalar())
        == Some(Value::Integer(value, number.scalar()))
}
