//! Declarations and function definitions (C99 6.7 and 6.9).

use super::Parser;
use super::declarator::ParsedDeclarator;
use super::keyword::Keyword;
use super::specifier::Specifiers;
use crate::check::Declaring;
use crate::syntax::{
    Class, Context, Declarator, Function, Id, Init, Initializer, Site, SpecifierKind, TypeKind,
    Variable,
};
use crate::text::diagnostic::Result;
use crate::text::names::n;

impl Parser<'_> {
    /// Reads one item of the file scope. Returns the function, if the item defines one.
    pub(super) fn external_declaration(&mut self) -> Result<Option<Id<Function>>> {
        if self.keyword(self.at) == Some(Keyword::Asm) {
            self.assembly()?;
            self.expect(n::SEMICOLON)?;
            return Ok(None);
        }
        if !self.is_identifier(self.at)
            && self.keyword(self.at).is_none()
            && !matches!(self.peek(), n::SEMICOLON | n::LBRACKET)
        {
            let found = self.shown(self.at);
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
            self.static_assertion()?;
            return Ok(None);
        }
        let specifiers = self.specifiers(site)?;
        if self.take(n::SEMICOLON) {
            return Ok(None);
        }
        let declaration = &self.check.module.declarations[specifiers.declaration];
        let is_typedef = declaration.has(SpecifierKind::Typedef);
        if declaration.specifiers.is_empty() {
            self.refuse_foreign_word(self.at)?;
        }
        loop {
            let parsed = self.declarator(&specifiers)?;
            let declaring = self.declaring(&specifiers, &parsed);
            let declarator = &self.check.module.declarators[parsed.id];
            if is_typedef {
                self.check.declare_typedef(parsed.id, parsed.attributes);
            } else if let TypeKind::Function(_) = self.check.module.types.kind(declarator.ty) {
                let is_old_style = declarator
                    .parameters
                    .as_ref()
                    .is_some_and(|list| list.is_old_style);
                let has_body = site == Site::File && (self.peek() == n::LBRACE || is_old_style);
                let function = self.check.declare_function(parsed.id, declaring, has_body);
                if has_body {
                    self.function_body(function, parsed)?;
                    return Ok(Some(function));
                }
            } else {
                self.variable(parsed.id, &specifiers, declaring)?;
            }
            if !self.take(n::COMMA) {
                self.expect(n::SEMICOLON)?;
                return Ok(None);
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
        let Some(id) = self.check.declare_variable(declarator, declaring) else {
            return Ok(());
        };
        if !self.take(n::ASSIGN) {
            return Ok(());
        }
        let outer_context = self.check.context;
        let was_in_static_initializer = self.check.in_static_initializer;
        let class = self.check.module.variables[id].class;
        if class.is_static() || class == Class::ThreadLocal {
            self.check.context.function = None;
            self.check.in_static_initializer = true;
        }
        let start = self.check.module.expressions.next_id();
        let value = self.initializer()?;
        self.check.context = outer_context;
        self.check.in_static_initializer = was_in_static_initializer;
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
        let ty = self.check.value_type(value);
        let module = &mut self.check.module;
        let ty = module
            .types
            .qualified(ty, module.types.qualifiers(module.variables[id].ty));
        module.variables[id].ty = ty;
        module.declarators[declarator].ty = ty;
    }

    #[inline(never)]
    fn function_body(&mut self, function: Id<Function>, parsed: ParsedDeclarator) -> Result<()> {
        let outer = self.check.scopes.push();
        self.check.context = Context {
            function: Some(function),
            ..Context::default()
        };
        self.check.enclosing_function = Some(function);
        for (name, binding) in parsed.bindings {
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
        self.check.context = Context::default();
        self.check.enclosing_function = None;
        self.check.scopes.pop_to(outer);
        Ok(())
    }
}
