//! Declarators and type names (C99 6.7.5 and 6.7.6).
//!
//! A declarator is read into a list of derivations, from its name outwards: `*a[3]` is an array, and then a pointer.
//! Its type is then built by applying them to the base type, the last one first.

use super::Parser;
use super::attribute::ParsedAttributes;
use super::keyword::Keyword;
use super::parameter::ParameterList;
use super::specifier::{Specifiers, marker_qualifiers};
use crate::check::{Attributes, Binding, Declaring, integer};
use crate::syntax::{
    Declaration, Declarator, Declared, Id, Length, Parameters, Qualifiers, Site, Span,
    SpecifierKind, TypeId, TypeKind,
};
use crate::text::diagnostic::Result;
use crate::text::names::{Name, n};

/// A declarator that has been read, and not yet given its meaning.
pub struct ParsedDeclarator {
    pub id: Id<Declarator>,
    /// The attributes of the declarator and of the specifiers.
    pub attributes: Attributes,
    /// What a function's parameter list declares, to be in scope again in its body.
    pub bindings: Vec<(Name, Binding)>,
}

/// One step from the declared name towards the base type.
enum Derivation {
    Pointer {
        own: Qualifiers,
        is_block: bool,
    },
    /// An array, with the qualifiers in its brackets, which a parameter's pointer gets.
    Array(Length, Qualifiers),
    Function(Box<ParameterList>),
}

/// The parts of a declarator so far.
struct Shape {
    declaration: Id<Declaration>,
    /// The name, or the empty span where it would be.
    core: Option<Span>,
    steps: Vec<Derivation>,
    /// The attributes that stand in front of the name.
    attribute_spans: Vec<Span>,
    attributes: ParsedAttributes,
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Result<ParsedDeclarator> {
        let start = self.at;
        let declaration = specifiers.declaration;
        let mut shape = Box::new(Shape {
            declaration,
            core: None,
            steps: Vec::new(),
            attribute_spans: Vec::new(),
            attributes: specifiers.attributes,
        });
        self.derivations(&mut shape)?;
        let span = self.since(start);
        if self.check.module.declarations[declaration].site != Site::TypeName {
            self.trailing_attributes(&mut shape.attributes)?;
        }
        self.finish_declarator(specifiers, *shape, span)
    }

    /// Adds the declarator to the module. This is kept out of the frames that recurse.
    #[inline(never)]
    fn finish_declarator(
        &mut self,
        specifiers: &Specifiers,
        shape: Shape,
        span: Span,
    ) -> Result<ParsedDeclarator> {
        let ty = self.declared_type(specifiers, &shape, span)?;
        let mut core = shape.core.unwrap_or_default();
        let name = (!core.is_empty()).then_some(core.start);
        let mut parameters = None;
        let mut bindings = Vec::new();
        if let Some(Derivation::Function(list)) = shape.steps.into_iter().next() {
            let Parameters { open, .. } = list.parameters;
            // In `(name)(void)`, the parentheses around the name go with it.
            let parentheses = open - core.end;
            let start = core.start.saturating_sub(parentheses).max(span.start);
            core = Span::new(start, self.text().skip(open));
            parameters = Some(list.parameters);
            bindings = list.bindings;
        }
        let module = &mut self.check.module;
        let id = module.declarators.push(Declarator {
            declaration: shape.declaration,
            declares: Declared::Type,
            ty,
            name,
            span,
            core,
            attributes: shape.attribute_spans,
            end: self.at,
            separator: self.at,
            parameters,
        });
        module.declarations[shape.declaration].declarators.push(id);
        Ok(ParsedDeclarator {
            id,
            attributes: shape.attributes.values,
            bindings,
        })
    }

    fn declared_type(
        &mut self,
        specifiers: &Specifiers,
        shape: &Shape,
        span: Span,
    ) -> Result<TypeId> {
        let mut ty = self.changed(specifiers.ty, shape.attributes);
        if let Some(marker) = specifiers.marker
            && self.is_marker_on_base_type(shape, ty)
        {
            ty = self.check.module.types.qualified(ty, marker);
        }
        for step in shape.steps.iter().rev() {
            ty = self.derive(ty, step);
            self.check.within_limits(ty, span.start)?;
        }
        let site = self.check.module.declarations[shape.declaration].site;
        let types = &mut self.check.module.types;
        if site == Site::Parameter && types.is_array(ty) {
            ty = types.value(ty);
            if let Some(&Derivation::Array(_, in_brackets)) = shape.steps.first() {
                ty = types.qualified(ty, in_brackets);
            }
        }
        Ok(ty)
    }

    /// Whether `__device__` qualifies the base type. On a function, or on a static variable that holds pointers, it
    /// says where that is, and nothing of what it returns or points to.
    fn is_marker_on_base_type(&self, shape: &Shape, base: TypeId) -> bool {
        let module = &self.check.module;
        let declaration = &module.declarations[shape.declaration];
        let is_static = declaration.site == Site::File
            || declaration.has(SpecifierKind::Static)
            || declaration.has(SpecifierKind::Extern);
        let is_static_variable = is_static && !declaration.has(SpecifierKind::Typedef);
        let is_function = matches!(shape.steps.first(), Some(Derivation::Function(_)));
        let is_pointer = |step: &Derivation| matches!(step, Derivation::Pointer { .. });
        let holds_pointer = shape.steps.iter().any(is_pointer) || module.types.is_pointer(base);
        !(is_function || (is_static_variable && holds_pointer))
    }

    fn derive(&mut self, ty: TypeId, step: &Derivation) -> TypeId {
        let module = &mut self.check.module;
        match step {
            Derivation::Pointer { own, is_block } => {
                let kind = if *is_block {
                    TypeKind::Block(ty)
                } else {
                    TypeKind::Pointer(ty)
                };
                let pointer = module.types.plain(kind);
                module.types.qualified(pointer, *own)
            }
            Derivation::Array(length, _) => module.types.array(ty, *length),
            Derivation::Function(list) => list.function_type(module, ty),
        }
    }

    /// Reads a GNU attribute in front of the name, if one is next.
    fn inner_attribute(&mut self, shape: &mut Shape) -> Result<bool> {
        let start = self.at;
        if self.keyword(start) != Some(Keyword::Attribute) {
            return Ok(false);
        }
        self.attribute(&mut shape.attributes)?;
        shape.attribute_spans.push(self.since(start));
        Ok(true)
    }

    /// Reads what can stand after a `*`, and returns the pointer's own qualifiers.
    fn pointer_qualifiers(&mut self, shape: &mut Shape) -> Result<Qualifiers> {
        let mut own = Qualifiers::default();
        loop {
            let start = self.at;
            if let Some(Keyword::Marker { is_constant }) = self.keyword(start) {
                self.at += 1;
                own = marker_qualifiers(is_constant).and(own);
                self.check.module.declarations[shape.declaration].has_marker = true;
            } else if self.is_driver_word(start)
                && (self.is_identifier(start + 1) || self.starts_type(start + 1))
            {
                self.driver_macro(&mut shape.attributes)?;
            } else if !self.inner_attribute(shape)? && !self.qualifier(&mut own) {
                return Ok(own);
            }
        }
    }

    fn derivations(&mut self, shape: &mut Shape) -> Result<()> {
        let mut pointers = Vec::new();
        let site = self.check.module.declarations[shape.declaration].site;
        while self.inner_attribute(shape)? {}
        while let star @ (n::STAR | n::CARET) = self.peek() {
            self.at += 1;
            let own = self.pointer_qualifiers(shape)?;
            pointers.push(Derivation::Pointer {
                own,
                is_block: star == n::CARET,
            });
        }
        let needs_name = !matches!(site, Site::Parameter | Site::TypeName);
        if site != Site::TypeName && self.is_identifier(self.at) {
            shape.core = Some(Span::of(self.at));
            self.at += 1;
        } else if self.peek() == n::LPAREN && (needs_name || !self.starts_parameters()) {
            self.at += 1;
            self.derivations(shape)?;
            self.expect(n::RPAREN)?;
        } else if self.peek() == n::AMP && self.is_identifier(self.at + 1) {
            return Err(self.text().fault(
                self.at,
                "a reference is C++, and the source must be OpenCL C; use a pointer",
            ));
        } else if needs_name && !(site == Site::Member && self.peek() == n::COLON) {
            return Err(self.expected("a name"));
        }
        shape.core.get_or_insert(self.since(self.at));
        loop {
            let step = match (self.peek(), self.name(self.at + 1)) {
                (n::LPAREN, _) => Derivation::Function(self.parameters()?),
                (n::LBRACKET, next) if next != n::LBRACKET => self.array_length()?,
                _ => break,
            };
            shape.steps.push(step);
        }
        shape.steps.extend(pointers.into_iter().rev());
        Ok(())
    }

    /// Whether the `(` that is next opens a parameter list, and not a nested declarator.
    fn starts_parameters(&self) -> bool {
        let first = self.at + 1;
        self.name(first) == n::RPAREN
            || (self.starts_type(first) && self.keyword(first) != Some(Keyword::Attribute))
    }

    fn array_length(&mut self) -> Result<Derivation> {
        let mut own = Qualifiers::default();
        self.at += 1;
        loop {
            if self.keyword(self.at) == Some(Keyword::Static) {
                self.at += 1;
            } else if !self.qualifier(&mut own) {
                break;
            }
        }
        if self.peek() == n::STAR && self.name(self.at + 1) == n::RBRACKET {
            self.at += 1;
        }
        let mut length = Length::Missing;
        if self.peek() != n::RBRACKET {
            let given = self.expression()?;
            length = match integer(&self.check.module, given).map(usize::try_from) {
                Some(Ok(known)) => Length::Known(known),
                _ => Length::Unknown(self.check.module[given].span),
            };
        }
        self.expect(n::RBRACKET)?;
        Ok(Derivation::Array(length, own))
    }

    pub(super) fn declaring(
        &self,
        specifiers: &Specifiers,
        parsed: &ParsedDeclarator,
    ) -> Declaring {
        let declaration = &self.check.module.declarations[specifiers.declaration];
        Declaring {
            site: declaration.site,
            is_static: declaration.has(SpecifierKind::Static),
            is_extern: declaration.has(SpecifierKind::Extern),
            is_thread_local: declaration.has(SpecifierKind::ThreadLocal),
            is_kernel: specifiers.is_kernel,
            is_marked_constant: specifiers.marker.is_some_and(|marker| marker.is_const),
            has_initializer: self.peek() == n::ASSIGN,
            attributes: parsed.attributes,
        }
    }

    pub(super) fn type_name(&mut self) -> Result<ParsedDeclarator> {
        self.enter()?;
        let specifiers = self.specifiers(Site::TypeName)?;
        let parsed = self.declarator(&specifiers)?;
        self.leave();
        Ok(parsed)
    }

    pub(super) fn parenthesized_type(&mut self) -> Result<Id<Declarator>> {
        self.expect(n::LPAREN)?;
        let parsed = self.type_name()?;
        self.expect(n::RPAREN)?;
        Ok(parsed.id)
    }

    pub(super) fn type_of_name(&self, name: Id<Declarator>) -> TypeId {
        self.check.module.declarators[name].ty
    }
}
