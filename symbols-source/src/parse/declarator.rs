//! Declarators, parameter lists and type names (C99 6.7.5 and 6.7.6).

use super::Parser;
use super::attribute::Said;
use super::keyword::Keyword;
use super::specifier::{Specifiers, marker_qualifiers};
use crate::check::{Attributes, Binding, Declaring, integer};
use crate::diagnostic::Result;
use crate::names::{Name, n};
use crate::syntax::{
    At, Declaration, Declarator, Declared, Id, Length, Parameters, Prototype, Qualifiers, Site,
    Span, SpecifierKind, TypeId, TypeKind, Types,
};

/// A declarator that has been read, and not yet given its meaning.
pub struct Read {
    pub id: Id<Declarator>,
    /// Its own and the specifiers'.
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
    /// With the qualifiers in its brackets, which a parameter's pointer gets.
    Array(Length, Qualifiers),
    Function(Box<ParameterList>),
}

struct ParameterList {
    parameters: Parameters,
    bindings: Vec<(Name, Binding)>,
}

/// The parts of a declarator so far.
struct Shape {
    declaration: Id<Declaration>,
    core: Option<Span>,
    steps: Vec<Derivation>,
    attributes: Vec<Span>,
    said: Said,
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Result<Read> {
        let (start, declaration) = (self.at, specifiers.declaration);
        let mut shape = Box::new(Shape {
            declaration,
            core: None,
            steps: Vec::new(),
            attributes: Vec::new(),
            said: specifiers.said,
        });
        self.derivations(&mut shape)?;
        let span = self.since(start);
        if self.check.module.declarations[declaration].site != Site::TypeName {
            self.trailing_attributes(&mut shape.said)?;
        }
        self.finish_declarator(specifiers, *shape, span)
    }

    #[inline(never)]
    fn finish_declarator(
        &mut self,
        specifiers: &Specifiers,
        shape: Shape,
        span: Span,
    ) -> Result<Read> {
        let Shape {
            declaration,
            core,
            steps,
            attributes,
            said,
        } = shape;
        let (mut core, written) = (
            core.unwrap_or_default(),
            &self.check.module.declarations[declaration],
        );
        let (name, site) = ((!core.is_empty()).then_some(core.start), written.site);
        let is_static = site == Site::File
            || written.has(SpecifierKind::Static)
            || written.has(SpecifierKind::Extern);
        let is_on_variable = is_static && !written.has(SpecifierKind::Typedef);
        let is_function = matches!(steps.first(), Some(Derivation::Function(_)));
        let (mut ty, mut list, mut in_brackets) = (
            self.changed(specifiers.ty, said),
            None,
            Qualifiers::default(),
        );
        let holds_pointer = steps
            .iter()
            .any(|step| matches!(step, Derivation::Pointer { .. }))
            || self.check.module.types.is_pointer(ty);
        if let Some(marker) = specifiers
            .marker
            .filter(|_| !(is_function || (is_on_variable && holds_pointer)))
        {
            ty = self.check.module.types.qualified(ty, marker);
        }
        for step in steps.into_iter().rev() {
            let types = &mut self.check.module.types;
            (list, in_brackets) = (None, Qualifiers::default());
            ty = match step {
                Derivation::Pointer { own, is_block } => {
                    let pointer = types.plain(if is_block {
                        TypeKind::Block(ty)
                    } else {
                        TypeKind::Pointer(ty)
                    });
                    types.qualified(pointer, own)
                }
                Derivation::Array(length, own) => {
                    in_brackets = own;
                    types.array(ty, length)
                }
                Derivation::Function(read) => {
                    let declarators = &self.check.module.declarators;
                    let parameters = read.parameters.declarators.iter().map(|&id| {
                        let (bare, access) = (
                            types.bare(declarators[id].ty),
                            types.qualifiers(declarators[id].ty).access,
                        );
                        types.qualified(
                            bare,
                            Qualifiers {
                                access,
                                ..Qualifiers::default()
                            },
                        )
                    });
                    let prototype = Prototype {
                        result: ty,
                        parameters: parameters.collect(),
                        is_variadic: read.parameters.is_variadic,
                    };
                    list = Some(read);
                    types.function(prototype)
                }
            };
            self.check.within_limits(ty, span.start)?;
        }
        let types = &mut self.check.module.types;
        if site == Site::Parameter && types.is_array(ty) {
            let pointer = types.value(ty);
            ty = types.qualified(pointer, in_brackets);
        }
        let (parameters, bindings) = list.map(|list| (list.parameters, list.bindings)).unzip();
        if let Some(Parameters { open, .. }) = parameters {
            // In `(name)(void)`, the parentheses around the name go with it.
            core = Span::new(
                core.start.saturating_sub(open - core.end).max(span.start),
                self.text().skip(open),
            );
        }
        let (declares, end) = (Declared::Type, self.at);
        let declarator = Declarator {
            declaration,
            declares,
            ty,
            name,
            span,
            core,
            attributes,
            end,
            separator: end,
            parameters,
        };
        let id = self.check.module.declarators.push(declarator);
        self.check.module.declarations[declaration]
            .declarators
            .push(id);
        Ok(Read {
            id,
            attributes: said.attributes,
            bindings: bindings.unwrap_or_default(),
        })
    }

    /// Reads what can stand before or after a `*`.
    fn pointer_qualifiers(
        &mut self,
        shape: &mut Shape,
        own: Option<&mut Qualifiers>,
    ) -> Result<()> {
        let (is_after_star, mut ignored) = (own.is_some(), Qualifiers::default());
        let own = own.unwrap_or(&mut ignored);
        loop {
            let start = self.at;
            if let (true, Some(Keyword::Marker { is_constant })) =
                (is_after_star, self.keyword(start))
            {
                (*own, self.at) = (marker_qualifiers(is_constant).and(*own), start + 1);
                self.check.module.declarations[shape.declaration].has_marker = true;
            } else if is_after_star
                && self.is_driver_word(start)
                && (self.is_identifier(start + 1) || self.starts_type(start + 1))
            {
                self.driver_macro(&mut shape.said)?;
            } else if self.keyword(start) == Some(Keyword::Attribute)
                && self.attribute(&mut shape.said)?
            {
                shape.attributes.push(self.since(start));
            } else if !(is_after_star && self.qualifier(own)) {
                return Ok(());
            }
        }
    }

    fn derivations(&mut self, shape: &mut Shape) -> Result<()> {
        let (mut pointers, site) = (
            Vec::new(),
            self.check.module.declarations[shape.declaration].site,
        );
        self.pointer_qualifiers(shape, None)?;
        while let star @ (n::STAR | n::CARET) = self.peek() {
            let mut own = Qualifiers::default();
            self.at += 1;
            self.pointer_qualifiers(shape, Some(&mut own))?;
            pointers.push(Derivation::Pointer {
                own,
                is_block: star == n::CARET,
            });
        }
        let needs_name = !matches!(site, Site::Parameter | Site::TypeName);
        if site != Site::TypeName && self.is_identifier(self.at) {
            (shape.core, self.at) = (Some(Span::of(self.at)), self.at + 1);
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
            shape
                .steps
                .push(match (self.peek(), self.name(self.at + 1)) {
                    (n::LPAREN, _) => Derivation::Function(self.parameters()?),
                    (n::LBRACKET, next) if next != n::LBRACKET => self.array_length()?,
                    _ => break,
                });
        }
        shape.steps.extend(pointers.into_iter().rev());
        Ok(())
    }

    fn starts_parameters(&self) -> bool {
        let first = self.at + 1;
        self.name(first) == n::RPAREN
            || (self.starts_type(first) && self.keyword(first) != Some(Keyword::Attribute))
    }

    fn array_length(&mut self) -> Result<Derivation> {
        let mut own = Qualifiers::default();
        self.at += 1;
        while self.qualifier(&mut own)
            || (self.keyword(self.at) == Some(Keyword::Static) && self.take(self.peek()))
        {}
        self.at += At::from(self.peek() == n::STAR && self.name(self.at + 1) == n::RBRACKET);
        let mut length = Length::Missing;
        if self.peek() != n::RBRACKET {
            let given = self.expression()?;
            let known =
                integer(&self.check.module, given).and_then(|length| usize::try_from(length).ok());
            length = known.map_or(
                Length::Unknown(self.check.module[given].span),
                Length::Known,
            );
        }
        self.expect(n::RBRACKET)
            .map(|()| Derivation::Array(length, own))
    }

    fn parameters(&mut self) -> Result<Box<ParameterList>> {
        let (open, close) = (self.at, self.text().partner(self.at));
        let mut parameters = Parameters {
            open,
            declarators: Vec::new(),
            is_old_style: false,
            is_variadic: false,
        };
        let is_name_or_comma = |at| {
            if (at - open) % 2 == 1 {
                self.is_identifier(at) && !self.starts_type(at)
            } else {
                self.name(at) == n::COMMA
            }
        };
        parameters.is_old_style = close > open + 1
            && (open + 1..close).all(is_name_or_comma)
            && self.starts_type(close + 1)
            && self.keyword(close + 1) != Some(Keyword::Attribute);
        self.at = if parameters.is_old_style {
            close
        } else {
            open + 1
        };
        self.enter()?;
        let outer = self.check.scopes.push();
        while self.at < close {
            parameters.is_variadic = self.take(n::ELLIPSIS);
            if !parameters.is_variadic {
                parameters.declarators.extend(self.parameter()?);
            }
            match self.peek() {
                n::RPAREN => {}
                n::COMMA if self.at + 1 < close => self.at += 1,
                n::COMMA => {
                    self.at += 1;
                    return Err(self.expected("a parameter"));
                }
                n::SEMICOLON => {
                    return Err(self
                        .text()
                        .fault(self.at, "unexpected `;` in a parameter list"));
                }
                n::ASSIGN => {
                    return Err(self
                        .text()
                        .fault(self.at, "a parameter cannot have a default value"));
                }
                _ => return Err(self.expected("`,` or `)`")),
            }
        }
        self.at = close + 1;
        let bindings = self.check.scopes.innermost();
        self.check.scopes.pop_to(outer);
        self.leave();
        Ok(Box::new(ParameterList {
            parameters,
            bindings,
        }))
    }

    /// Gives nothing for a lone `void`.
    fn parameter(&mut self) -> Result<Option<Id<Declarator>>> {
        let start = self.at;
        let specifiers = self.specifiers(Site::Parameter)?;
        if self.at == start && !self.is_identifier(start) {
            return Err(self.expected("a parameter"));
        }
        let read = self.declarator(&specifiers)?;
        let declarator = &self.check.module.declarators[read.id];
        if self.check.module.types.bare(declarator.ty) == Types::VOID && declarator.name.is_none() {
            return Ok(None);
        }
        let declaring = self.declaring(&specifiers, &read);
        self.check.declare_variable(read.id, declaring);
        Ok(Some(read.id))
    }

    pub(super) fn declaring(&self, specifiers: &Specifiers, read: &Read) -> Declaring {
        let declaration = &self.check.module.declarations[specifiers.declaration];
        Declaring {
            site: declaration.site,
            is_static: declaration.has(SpecifierKind::Static),
            is_extern: declaration.has(SpecifierKind::Extern),
            is_thread_local: declaration.has(SpecifierKind::ThreadLocal),
            is_kernel: specifiers.is_kernel,
            is_marked_constant: specifiers.marker.is_some_and(|marker| marker.is_const),
            has_initializer: self.peek() == n::ASSIGN,
            attributes: read.attributes,
        }
    }

    pub(super) fn type_name(&mut self) -> Result<Read> {
        self.enter()?;
        let specifiers = self.specifiers(Site::TypeName)?;
        let read = self.declarator(&specifiers)?;
        self.leave();
        Ok(read)
    }

    pub(super) fn parenthesized_type(&mut self) -> Result<Id<Declarator>> {
        self.expect(n::LPAREN)?;
        let read = self.type_name()?;
        self.expect(n::RPAREN).map(|()| read.id)
    }

    pub(super) fn type_of_name(&self, name: Id<Declarator>) -> TypeId {
        self.check.module.declarators[name].ty
    }
}
