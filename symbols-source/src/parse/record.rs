//! Struct, union and enum specifiers (C99 6.7.2.1 to 6.7.2.3).

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::attribute::Attributes;
use super::declarator::Naming;
use super::expression::Until;
use super::scope::{Binding, Tag};
use super::specifier::Keyword;
use super::{Parser, StructDefinition, Target};
use crate::diagnostic::Result;
use crate::layout::{Member, Qualified, Scalar, Struct, Type};
use crate::names::{Name, n};
use crate::token::Kind;

impl Parser {
    /// The tags that the source defines at file scope. A mention of one before its definition is not Rust's struct.
    pub(super) fn file_scope_tags(&self) -> FxHashSet<Name> {
        let (mut tags, mut at) = (FxHashSet::default(), 0);
        while at < self.unit.tokens.len() {
            let is_function_body = self.unit.name(at) == n::LBRACE && self.unit.name_before(at) == n::RPAREN;
            if matches!(self.keyword(at), Some(Keyword::Struct | Keyword::Union | Keyword::Enum)) {
                at += 1;
                while self.keyword(at) == Some(Keyword::Attribute) {
                    at = self.unit.skip(at + 1);
                }
                if self.unit.name(at + 1) == n::LBRACE {
                    tags.insert(self.unit.name(at));
                }
                at += usize::from(self.unit.name(at) == n::LBRACE);
            } else {
                at = if is_function_body || self.unit.name_before(at) == n::ASSIGN {
                    self.unit.skip(at)
                } else {
                    at + 1
                };
            }
        }
        tags
    }

    fn tag(&mut self, attributes: &mut Attributes) -> Result<Option<Name>> {
        self.attributes(attributes)?;
        let token = self.peek();
        self.at += usize::from(token.kind == Kind::Word);
        Ok((token.kind == Kind::Word).then_some(token.name))
    }

    /// Reads what follows `struct` or `union`.
    pub(super) fn record(&mut self, is_union: bool) -> Result<Type> {
        let (start, mut attributes) = (self.at - 1, Attributes::default());
        let tag = self.tag(&mut attributes)?;
        let has_body = self.peek().name == n::LBRACE;
        let is_new = has_body || self.peek().name == n::SEMICOLON;
        let record = match tag.and_then(|tag| self.scopes.lookup_tag(tag)) {
            Some((Tag::Host(index, record), _)) if !has_body && (!is_new || self.scopes.depth() == 1) => {
                let (index, record) = (*index, record.clone());
                self.refer(self.at - 1, Target::HostType { index, is_tag: true });
                record
            }
            Some((Tag::Source(Type::Struct(record)), is_here)) if is_here || !is_new => record.clone(),
            _ => {
                let record = Struct::incomplete(is_union);
                if let Some(tag) = tag {
                    record.name_once(self.unit.names.text(tag));
                    self.scopes.declare_tag(tag, Tag::Source(Type::Struct(record.clone())));
                }
                record
            }
        };
        if has_body {
            let members = self.bracketed(Self::members)?;
            self.attributes(&mut attributes)?;
            self.define(&record, members, attributes);
            if self.scopes.depth() == 1 {
                self.unit.struct_definitions.push(StructDefinition {
                    record: record.clone(),
                    tag,
                    tokens: start..self.at,
                });
            }
        }
        self.checked(Type::Struct(record))
    }

    fn define(&self, record: &Struct, members: Vec<(String, Type, Attributes)>, whole: Attributes) {
        let member = |(name, ty, own): (String, Type, Attributes)| {
            let natural =
                if whole.is_packed || own.is_packed { Some(1) } else { ty.layout().map(|layout| layout.align_bytes) };
            Member {
                name,
                ty: storable(&ty).unwrap_or(ty),
                align_bytes: natural.zip(own.least_align_bytes).map(|(a, b)| a.max(b)),
            }
        };
        let is_understood = self.packed_from.is_none_or(|from| self.at <= from);
        record.define(members.into_iter().map(member).collect(), whole.least_align_bytes.filter(|_| is_understood));
    }

    fn members(&mut self) -> Result<Vec<(String, Type, Attributes)>> {
        let mut members = Vec::new();
        while !self.is_at_end() {
            let specifiers = self.specifiers()?;
            let has_body = specifiers.tokens.clone().any(|at| self.unit.name(at) == n::LBRACE);
            while !specifiers.tokens.is_empty() {
                let mut declarator = self.declarator(&specifiers, Naming::Optional)?;
                if self.take(n::COLON) {
                    self.scan(Until::Comma)?;
                    declarator.attributes.least_align_bytes = None;
                }
                let name = declarator.name.map(|at| self.unit.text(at).to_owned());
                let is_anonymous = self.unit.name_before(self.at) != n::COMMA
                    && has_body
                    && matches!(&declarator.ty.ty, Type::Struct(record) if record.name().is_none());
                if name.is_some() || is_anonymous {
                    members.push((name.unwrap_or_default(), declarator.ty.ty, declarator.attributes));
                }
                if !self.take(n::COMMA) {
                    break;
                }
            }
            self.finish_statement()?;
        }
        Ok(members)
    }

    /// Reads what follows `enum`.
    pub(super) fn enumeration(&mut self) -> Result<Type> {
        let mut attributes = Attributes::default();
        let tag = self.tag(&mut attributes)?;
        if self.peek().name != n::LBRACE {
            return Ok(match tag.and_then(|tag| self.scopes.lookup_tag(tag)) {
                Some((Tag::Source(ty), _)) => ty.clone(),
                _ => Type::Opaque("enum".into()),
            });
        }
        let scalar = self.bracketed(Self::enumerators)?;
        self.attributes(&mut attributes)?;
        let is_plain = !attributes.is_packed && attributes.least_align_bytes == Some(1);
        let ty = scalar.filter(|_| is_plain).map_or_else(|| Type::Opaque("enum".into()), Type::Scalar);
        if let Some(tag) = tag {
            self.scopes.declare_tag(tag, Tag::Source(ty.clone()));
        }
        Ok(ty)
    }

    /// Returns the enumeration's integer type, if the host can tell.
    fn enumerators(&mut self) -> Result<Option<Scalar>> {
        let (mut value, mut scalar) = (Some(0), Some(Scalar::UInt));
        while self.peek().kind == Kind::Word {
            let name = self.peek().name;
            self.at += 1;
            self.attributes(&mut Attributes::default())?;
            if self.take(n::ASSIGN) {
                let start = self.at;
                self.scan(Until::Comma)?;
                value = self.unit.integer(start..self.at).and_then(|value| i32::try_from(value).ok());
            }
            scalar = scalar.zip(value).map(|(scalar, value)| if value < 0 { Scalar::Int } else { scalar });
            self.scopes.declare(name, Binding::Value(Target::Constant(value)));
            value = value.and_then(|value| value.checked_add(1));
            self.take(n::COMMA);
        }
        Ok(scalar)
    }
}

/// What to keep in place of a member's type, if it links to a struct that is still incomplete, through which a struct
/// could own itself. A pointer to a deep type is cut too, so that any number of structs can each point to the last.
fn storable(ty: &Type) -> Option<Type> {
    const FOLLOWED_DEPTH: usize = 16;
    match ty {
        Type::Struct(record) if !record.is_defined() => Some(Type::Opaque(ty.to_string().into())),
        Type::Array(element, length) => Some(Type::Array(Arc::new(storable(element)?), *length)),
        Type::Pointer(target, size_bytes) => {
            let is_deep = target.ty.depth() > FOLLOWED_DEPTH;
            let ty = if is_deep { Type::Opaque(target.ty.to_string().into()) } else { storable(&target.ty)? };
            Some(Type::Pointer(Arc::new(Qualified { ty, ..(**target).clone() }), *size_bytes))
        }
        _ => None,
    }
}
