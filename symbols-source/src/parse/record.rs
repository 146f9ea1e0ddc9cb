//! Struct, union and enum specifiers (C99 6.7.2.1 to 6.7.2.3).

use super::Parser;
use super::attribute::Said;
use super::keyword::Keyword;
use crate::check::{MemberDeclaration, Tag};
use crate::diagnostic::Result;
use crate::names::n;
use crate::syntax::{
    Alignment, At, Declaration, Declared, Id, Naming, Record, RecordDefinition, Site, TypeId,
    TypeKind, Variety,
};

impl Parser<'_> {
    /// Reads the attributes and the tag after `struct`, `union` or `enum`.
    fn tag(&mut self, said: &mut Said) -> Result<Option<At>> {
        self.attributes(said)?;
        while self.is_driver_word(self.at)
            && self.is_identifier(self.after_macro(self.at))
            && self.name(self.after_macro(self.at) + 1) == n::LBRACE
        {
            self.driver_macro(said)?;
        }
        self.refusal(self.at)
            .filter(|_| self.is_driver_word(self.at))
            .map_or(Ok(()), Err)?;
        match self.peek() {
            n::LBRACE => Ok(None),
            _ => self.member_name().map(Some),
        }
    }

    /// Reads what follows `struct` or `union`.
    pub(super) fn record(
        &mut self,
        is_union: bool,
        declaration: Id<Declaration>,
    ) -> Result<TypeId> {
        let (start, mut said) = (self.at - 1, Said::default());
        let tag = self.tag(&mut said)?;
        let (open, has_body) = (self.at, self.peek() == n::LBRACE);
        let ty = self.check.record(
            tag,
            is_union,
            has_body || self.peek() == n::SEMICOLON,
            has_body,
        );
        self.check.module.declarations[declaration].says_tag = true;
        let Some(record) = self.check.module.types.record(ty) else {
            return Ok(ty);
        };
        if !has_body {
            let is_declaration = self.peek() == n::SEMICOLON;
            self.check
                .mention_attributes(record, said.attributes, is_declaration, start);
            return Ok(ty);
        }
        let earlier = self.definitions;
        let members = self.members(record)?;
        self.attributes(&mut said)?;
        let (span, site) = (
            self.since(start),
            self.check.module.declarations[declaration].site,
        );
        let definition = RecordDefinition {
            span,
            open,
            is_at_file_scope: self.check.scopes.is_at_file_scope(),
            is_in_function: self.check.enclosing_function.is_some(),
            is_nested: !matches!(site, Site::File | Site::Block),
            has_definitions: self.definitions > earlier,
            is_anonymous: tag.is_none() && site == Site::Member && self.peek() == n::SEMICOLON,
        };
        self.definitions += usize::from(!definition.is_anonymous);
        self.check.module.declarations[declaration].definition = Some(span);
        self.check
            .define_record(record, &members, said.attributes, definition);
        self.check.within_limits(ty, start)
    }

    fn members(&mut self, record: Id<Record>) -> Result<Vec<MemberDeclaration>> {
        let mut members = Vec::new();
        self.enter()?;
        self.at += 1;
        while !self.take(n::RBRACE) {
            if self.keyword(self.at) == Some(Keyword::StaticAssert) {
                self.static_assertion()?;
            } else if !self.take(n::SEMICOLON) {
                self.member_declaration(record, &mut members)?;
            }
        }
        self.leave();
        Ok(members)
    }

    fn member_declaration(
        &mut self,
        record: Id<Record>,
        members: &mut Vec<MemberDeclaration>,
    ) -> Result<()> {
        let specifiers = self.specifiers(Site::Member)?;
        if self.take(n::SEMICOLON) {
            let module = &self.check.module;
            let inner = module
                .types
                .record(specifiers.ty)
                .and_then(|inner| module.types.records[inner].definition());
            if inner.is_some_and(|inner| inner.is_anonymous)
                && module.declarations[specifiers.declaration]
                    .definition
                    .is_some()
            {
                members.push(MemberDeclaration {
                    name: None,
                    ty: specifiers.ty,
                    attributes: specifiers.said.attributes,
                    is_bit_field: false,
                });
            }
            return Ok(());
        }
        loop {
            let mut read = self.declarator(&specifiers)?;
            let is_bit_field = self.take(n::COLON);
            if is_bit_field {
                self.assignment()?;
                self.attributes(&mut Said::default())?;
                read.attributes.alignment = Alignment::Unknown;
            }
            let declarator = &mut self.check.module.declarators[read.id];
            (declarator.declares, declarator.separator) =
                (Declared::Member(record, members.len()), self.at);
            let (ty, name) = (declarator.ty, declarator.name);
            if matches!(self.check.module.types.kind(ty), TypeKind::Function(_)) {
                let at = self.check.module.name_token(read.id);
                return Err(self.text().fault(
                    at,
                    "a member function is C++, and the source must be OpenCL C",
                ));
            }
            members.push(MemberDeclaration {
                name: name.map(|at| self.name(at)),
                ty,
                attributes: read.attributes,
                is_bit_field,
            });
            if !self.take(n::COMMA) {
                // Compilers only warn if the last `;` is missing.
                return if self.peek() == n::RBRACE {
                    Ok(())
                } else {
                    self.expect(n::SEMICOLON)
                };
            }
        }
    }

    /// Reads what follows `enum`.
    pub(super) fn enumeration(&mut self, declaration: Id<Declaration>) -> Result<TypeId> {
        let (start, mut said) = (self.at - 1, Said::default());
        let tag = self.tag(&mut said)?;
        let (variety, mut fixed) = (
            Variety::Enumeration {
                tag: tag.map(|at| self.name(at)),
                body: self.at,
            },
            None,
        );
        if self.peek() == n::COLON && self.starts_type(self.at + 1) {
            self.at += 1;
            fixed = Some(self.type_name()?.id);
        }
        let spelling = format!("enum {}", tag.map_or("", |at| self.text().spelling(at)));
        let module = &mut self.check.module;
        let opaque = module.types.plain(TypeKind::Opaque(
            module.text.names.word(spelling.trim_end()),
        ));
        if self.peek() != n::LBRACE {
            let Some((at, (Tag::Source(ty), depth))) =
                tag.and_then(|at| Some((at, self.check.scopes.lookup_tag(self.name(at))?)))
            else {
                return Ok(opaque);
            };
            self.check.mention(at, depth, Naming::Tag);
            return Ok(ty);
        }
        let (mut names, mut enumerators) = (Vec::new(), Vec::new());
        self.enter()?;
        self.at += 1;
        while !self.take(n::RBRACE) {
            let name = self.member_name()?;
            self.attributes(&mut Said::default())?;
            let given = if self.take(n::ASSIGN) {
                Some(self.assignment()?)
            } else {
                None
            };
            let enumerator =
                self.check
                    .enumerator(self.name(name), given, enumerators.last().copied());
            self.check.mention(
                name,
                self.check.scopes.depth(),
                Naming::Enumerator(enumerator),
            );
            names.push(self.name(name));
            enumerators.push(enumerator);
            if !self.take(n::COMMA) && self.peek() != n::RBRACE {
                return Err(self.expected("`,` or `}`"));
            }
        }
        self.leave();
        self.attributes(&mut said)?;
        let fixed = fixed.map(|name| self.type_of_name(name));
        let ty = self
            .check
            .finish_enumeration(&enumerators, fixed, said.attributes);
        let ty = ty.map_or(opaque, |integer| {
            self.check.module.types.variety(integer, variety)
        });
        if self.check.enclosing_function.is_none() {
            let named = names.into_iter().zip(enumerators).collect();
            self.check.module.enumerations.push((ty, named));
        }
        if let Some(at) = tag {
            self.check
                .scopes
                .declare_tag(self.name(at), Tag::Source(ty));
            self.check
                .mention(at, self.check.scopes.depth(), Naming::DefinedTag);
        }
        self.definitions += 1;
        self.check.module.declarations[declaration].definition = Some(self.since(start));
        Ok(ty)
    }
}
