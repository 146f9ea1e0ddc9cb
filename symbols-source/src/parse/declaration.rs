//! Declarations and function definitions (C99 6.7 and 6.9).

use super::Parser;
use super::declarator::Read;
use super::keyword::Keyword;
use super::specifier::Specifiers;
use crate::check::Declaring;
use crate::diagnostic::Result;
use crate::names::n;
use crate::syntax::{
    Class, Context, Declarator, Function, Id, Init, Initializer, Site, SpecifierKind, TypeKind,
    Variable,
};

impl Parser<'_> {
    /// Returns the function that it defines, if it is a definition.
    pub(super) fn external_declaration(&mut self) -> Result<Option<Id<Function>>> {
        if self.keyword(self.at) == Some(Keyword::Asm) {
            return self
                .assembly()
                .and_then(|_| self.expect(n::SEMICOLON))
                .map(|()| None);
        }
        if !self.is_identifier(self.at)
            && self.keyword(self.at).is_none()
            && !matches!(self.peek(), n::SEMICOLON | n::LBRACKET)
        {
            let found = self
                .text()
                .spelling(self.at)
                .chars()
                .take(40)
                .collect::<String>();
            return Err(self.text().fault(
                self.at,
                format!("expected a declaration, but found `{found}`"),
            ));
        }
        self.declaration(Site::File)
    }

    /// Whether a statement that starts here is a declaration. Of an unknown word, `U x` and `U *x;` are.
    pub(super) fn starts_declaration(&self) -> bool {
        if self.starts_type(self.at) || self.keyword(self.at) == Some(Keyword::StaticAssert) {
            return true;
        }
        let word = (self.at + 1..)
            .find(|&at| self.name(at) != n::STAR)
            .unwrap_or(self.at);
        let is_declared = self.is_identifier(word)
            && (word == self.at + 1
                || matches!(
                    self.name(word + 1),
                    n::SEMICOLON | n::ASSIGN | n::COMMA | n::LBRACKET
                ));
        (is_declared || self.starts_type(word)) && self.is_unknown(self.at)
    }

    /// Reads up to and past the `;`, or the body of the function that it returns.
    pub(super) fn declaration(&mut self, site: Site) -> Result<Option<Id<Function>>> {
        if self.keyword(self.at) == Some(Keyword::StaticAssert) {
            return self.static_assertion().map(|()| None);
        }
        let specifiers = self.specifiers(site)?;
        if self.take(n::SEMICOLON) {
            return Ok(None);
        }
        if self.check.module.declarations[specifiers.declaration]
            .specifiers
            .is_empty()
        {
            self.refusal(self.at).map_or(Ok(()), Err)?;
        }
        loop {
            let read = self.declarator(&specifiers)?;
            let (module, declaring) = (&self.check.module, self.declaring(&specifiers, &read));
            if module.declarations[specifiers.declaration].has(SpecifierKind::Typedef) {
                self.check.declare_typedef(read.id, read.attributes);
            } else if matches!(
                module.types.kind(module.declarators[read.id].ty),
                TypeKind::Function(_)
            ) {
                let is_old_style = module.declarators[read.id]
                    .parameters
                    .as_ref()
                    .is_some_and(|list| list.is_old_style);
                let has_body = site == Site::File && (self.peek() == n::LBRACE || is_old_style);
                let function = self.check.declare_function(read.id, declaring, has_body);
                if has_body {
                    return self.function_body(function, read).map(|()| Some(function));
                }
            } else {
                self.variable(read.id, &specifiers, declaring)?;
            }
            if !self.take(n::COMMA) {
                return self.expect(n::SEMICOLON).map(|()| None);
            }
        }
    }

    pub(super) fn static_assertion(&mut self) -> Result<()> {
        self.at += 1;
        self.expect(n::LPAREN)?;
        self.unevaluated(|this| this.arguments(false))?;
        self.expect(n::SEMICOLON)
    }

    fn variable(
        &mut self,
        declarator: Id<Declarator>,
        specifiers: &Specifiers,
        declaring: Declaring,
    ) -> Result<()> {
        let Some(id) = self
            .check
            .declare_variable(declarator, declaring)
            .filter(|_| self.take(n::ASSIGN))
        else {
            return Ok(());
        };
        let outer = (self.check.context, self.check.in_static_initializer);
        let class = self.check.module.variables[id].class;
        if class.is_static() || class == Class::ThreadLocal {
            (
                self.check.context.function,
                self.check.in_static_initializer,
            ) = (None, true);
        }
        let start = self.check.module.expressions.next_id();
        let value = self.initializer()?;
        (self.check.context, self.check.in_static_initializer) = outer;
        self.check.module.declarators[declarator].separator = self.at;
        if specifiers.is_auto {
            self.deduce(id, declarator, value);
        }
        self.check.initialize(
            id,
            Initializer {
                value,
                expressions: self.check.module.expressions.since(start),
            },
        );
        Ok(())
    }

    /// Gives an `__auto_type` variable the type of its value.
    fn deduce(&mut self, id: Id<Variable>, declarator: Id<Declarator>, value: Init) {
        let Init::Expr(value) = value else { return };
        let (ty, module) = (self.check.value_type(value), &mut self.check.module);
        let ty = module
            .types
            .qualified(ty, module.types.qualifiers(module.variables[id].ty));
        (module.variables[id].ty, module.declarators[declarator].ty) = (ty, ty);
    }

    #[inline(never)]
    fn function_body(&mut self, function: Id<Function>, read: Read) -> Result<()> {
        let outer = self.check.scopes.push();
        self.check.context = Context {
            function: Some(function),
            ..Context::default()
        };
        self.check.enclosing_function = Some(function);
        for (name, binding) in read.bindings {
            self.check.scopes.declare(name, binding);
        }
        // An old-style definition declares its parameters here.
        while self.peek() != n::LBRACE {
            if !self.starts_type(self.at) {
                return Err(self.expected("`{`"));
            }
            self.declaration(Site::Block)?;
        }
        let start = self.at;
        self.block_items()?;
        self.check.module.functions[function].body = Some(self.since(start));
        (self.check.context, self.check.enclosing_function) = Default::default();
        self.check.scopes.pop_to(outer);
        Ok(())
    }
}
