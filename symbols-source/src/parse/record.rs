//! Struct and union specifiers (C99 6.7.2.1 and 6.7.2.3).

use super::Parser;
use super::attribute::ParsedAttributes;
use super::keyword::Keyword;
use super::specifier::Specifiers;
use crate::check::{MemberDeclaration, TagUse};
use crate::syntax::{
    Alignment, At, Declaration, Declared, Id, Record, RecordDefinition, Site, TypeId, TypeKind,
};
use crate::text::diagnostic::Result;
use crate::text::names::n;

impl Parser<'_> {
    /// Reads the attributes and the tag after `struct`, `union` or `enum`.
    pub(super) fn tag(&mut self, attributes: &mut ParsedAttributes) -> Result<Option<At>> {
        self.attributes(attributes)?;
        while self.is_driver_word(self.at)
            && self.is_identifier(self.after_macro(self.at))
            && self.name(self.after_macro(self.at) + 1) == n::LBRACE
        {
            self.driver_macro(attributes)?;
        }
        if self.is_driver_word(self.at) {
            self.refuse_foreign_word(self.at)?;
        }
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
        let start = self.at - 1;
        let mut attributes = ParsedAttributes::default();
        let tag = self.tag(&mut attributes)?;
        let open = self.at;
        let usage = match self.peek() {
            n::LBRACE => TagUse::Definition,
            n::SEMICOLON => TagUse::Declaration,
            _ => TagUse::Reference,
        };
        let ty = self.check.record(tag, is_union, usage);
        self.check.module.declarations[declaration].says_tag = true;
        let Some(record) = self.check.module.types.record(ty) else {
            return Ok(ty);
        };
        if usage != TagUse::Definition {
            self.check
                .mention_attributes(record, attributes.values, usage, start);
            return Ok(ty);
        }
        let earlier = self.definitions;
        let members = self.members(record)?;
        self.attributes(&mut attributes)?;
        let span = self.since(start);
        let site = self.check.module.declarations[declaration].site;
        let definition = RecordDefinition {
            span,
            open,
            is_at_file_scope: self.check.scopes.is_at_file_scope(),
            is_in_function: self.check.enclosing_function.is_some(),
            is_nested: !matches!(site, Site::File | Site::Block),
            has_definitions: self.definitions > earlier,
            is_anonymous: tag.is_none() && site == Site::Member && self.peek() == n::SEMICOLON,
        };
        if !definition.is_anonymous {
            self.definitions += 1;
        }
        self.check.module.declarations[declaration].definition = Some(span);
        self.check
            .define_record(record, &members, attributes.values, definition);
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
            if self.defines_anonymous_record(&specifiers) {
                members.push(MemberDeclaration {
                    name: None,
                    ty: specifiers.ty,
                    attributes: specifiers.attributes.values,
                    is_bit_field: false,
                });
            }
            return Ok(());
        }
        loop {
            let mut parsed = self.declarator(&specifiers)?;
            let is_bit_field = self.take(n::COLON);
            if is_bit_field {
                self.assignment()?;
                self.attributes(&mut ParsedAttributes::default())?;
                parsed.attributes.alignment = Alignment::Unknown;
            }
            let declarator = &mut self.check.module.declarators[parsed.id];
            declarator.declares = Declared::Member(record, members.len());
            declarator.separator = self.at;
            let ty = declarator.ty;
            let name = declarator.name;
            if matches!(self.check.module.types.kind(ty), TypeKind::Function(_)) {
                let at = self.check.module.name_token(parsed.id);
                return Err(self.text().fault(
                    at,
                    "a member function is C++, and the source must be OpenCL C",
                ));
            }
            members.push(MemberDeclaration {
                name: name.map(|at| self.name(at)),
                ty,
                attributes: parsed.attributes,
                is_bit_field,
            });
            if !self.take(n::COMMA) {
                // Compilers only warn if the last `;` is missing.
                if self.peek() != n::RBRACE {
                    self.expect(n::SEMICOLON)?;
                }
                return Ok(());
            }
        }
    }

    fn defines_anonymous_record(&self, specifiers: &Specifiers) -> bool {
        let module = &self.check.module;
        let Some(record) = module.types.record(specifiers.ty) else {
            return false;
        };
        let is_defined_here = module.declarations[specifiers.declaration]
            .definition
            .is_some();
        let definition = module.types.records[record].definition();
        is_defined_here && definition.is_some_and(|it| it.is_anonymous)
    }
}
