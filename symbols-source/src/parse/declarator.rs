//! Declarators, parameter lists and type names (C99 6.7.5 and 6.7.6).

use std::sync::Arc;

use super::attribute::Attributes;
use super::expression::Until;
use super::scope::Binding;
use super::specifier::{Keyword, Specifiers};
use super::{Parser, Place, Target, TypeName, Variable};
use crate::diagnostic::{Fault, Result};
use crate::layout::{Qualified, Type};
use crate::limits;
use crate::names::{Name, n};
use crate::token::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Required,
    Optional,
    Abstract,
}

pub struct Declarator {
    pub name: Option<usize>,
    pub ty: Qualified,
    /// Its own and the specifiers'.
    pub attributes: Attributes,
    /// Present if it declares a function.
    pub parameters: Option<Parameters>,
}

pub struct Parameters {
    pub open: usize,
    pub variables: Vec<usize>,
    /// What the list declares, to be in scope again in the function's body.
    pub bindings: Vec<(Name, Binding)>,
}

/// One step from the declared name towards the base type.
enum Derivation {
    /// Holds the pointer's own qualifiers.
    Pointer(Qualified),
    Array(Option<usize>),
    Function(Parameters),
}

impl Parser {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Result<Declarator> {
        let mut found =
            Declarator { name: None, ty: specifiers.ty.clone(), attributes: specifiers.attributes, parameters: None };
        let mut steps = Vec::new();
        self.derivations(naming, &mut found, &mut steps)?;
        if self.keyword(self.at) == Some(Keyword::Asm) && self.unit.name(self.at + 1) == n::LPAREN {
            self.at = self.unit.skip(self.at + 1);
        }
        self.attributes(&mut found.attributes)?;
        if found.attributes.changes_type && !matches!(found.ty.ty, Type::Opaque(_)) {
            found.ty.ty = Type::Opaque(format!("{} with an attribute", found.ty.ty.innermost()).into());
        }
        for step in steps.into_iter().rev() {
            found.parameters = None;
            found.ty = match step {
                Derivation::Pointer(own) => Qualified { ty: self.pointer_to(found.ty), ..own },
                Derivation::Array(length) => Qualified { ty: Type::Array(Arc::new(found.ty.ty), length), ..found.ty },
                Derivation::Function(parameters) => {
                    found.parameters = Some(parameters);
                    Type::Function.into()
                }
            };
            found.ty.ty = self.checked(found.ty.ty)?;
        }
        Ok(found)
    }

    fn pointer_to(&self, target: Qualified) -> Type {
        Type::Pointer(Arc::new(target), self.unit.pointer_size_bytes)
    }

    pub(super) fn checked(&self, ty: Type) -> Result<Type> {
        if ty.depth() > limits::NESTING { Err(Fault::too_deep(self.peek().pos, "types")) } else { Ok(ty) }
    }

    fn derivations(&mut self, naming: Naming, found: &mut Declarator, steps: &mut Vec<Derivation>) -> Result<()> {
        let mut pointers = Vec::new();
        self.attributes(&mut found.attributes)?;
        while self.take(n::STAR) || self.take(n::CARET) {
            let mut own = Type::Void.into();
            while self.qualifier(&mut own, &mut found.attributes)? {}
            pointers.push(Derivation::Pointer(own));
        }
        if naming != Naming::Abstract && self.peek().kind == Kind::Word && self.keyword(self.at).is_none() {
            found.name = Some(self.at);
            self.at += 1;
        } else if self.peek().name == n::LPAREN && (naming == Naming::Required || !self.starts_parameters()) {
            self.bracketed(|this| this.derivations(naming, found, steps))?;
        }
        loop {
            let open = self.at;
            steps.push(match self.peek().name {
                n::LPAREN => Derivation::Function(self.bracketed(|this| this.parameters(open))?),
                n::LBRACKET => Derivation::Array(self.bracketed(Self::array_length)?),
                _ => break,
            });
        }
        steps.extend(pointers.into_iter().rev());
        Ok(())
    }

    fn starts_parameters(&self) -> bool {
        let first = self.at + 1;
        self.unit.name(first) == n::RPAREN
            || (self.starts_type(first) && self.keyword(first) != Some(Keyword::Attribute))
    }

    fn array_length(&mut self) -> Result<Option<usize>> {
        while matches!(self.keyword(self.at), Some(Keyword::Static | Keyword::Const | Keyword::Inert)) {
            self.at += 1;
        }
        let start = self.at;
        self.scan_all()?;
        Ok(self.unit.length(start..self.at))
    }

    fn parameters(&mut self, open: usize) -> Result<Parameters> {
        let outer = self.scopes.push();
        let mut variables = Vec::new();
        while !self.is_at_end() {
            let specifiers = self.specifiers()?;
            let Declarator { name, mut ty, .. } = self.declarator(&specifiers, Naming::Optional)?;
            if let Type::Array(element, _) = &ty.ty {
                ty = self.pointer_to(Qualified { ty: (**element).clone(), ..ty }).into();
            }
            self.scan(Until::Comma)?;
            if !matches!((&ty.ty, name), (Type::Void, None)) {
                let id = self.unit.variables.len();
                if let Some(name) = name {
                    self.scopes.declare(self.unit.name(name), Binding::Value(Target::Variable(id)));
                }
                variables.push(id);
                self.unit.variables.push(Variable {
                    name_token: name,
                    ty,
                    place: Place::Parameter,
                    declarator: specifiers.tokens.start..self.at,
                    initializer: None,
                    least_align_bytes: Some(1),
                    redeclares: None,
                    value: None,
                });
            }
            self.at += usize::from(!self.is_at_end());
        }
        let bindings = self.scopes.innermost();
        self.scopes.pop_to(outer);
        Ok(Parameters { open, variables, bindings })
    }

    pub(super) fn type_name(&mut self) -> Result<()> {
        let specifiers = self.specifiers()?;
        let ty = self.declarator(&specifiers, Naming::Abstract)?.ty;
        self.unit.type_names.insert(specifiers.tokens.start, TypeName { ty, end: self.at });
        Ok(())
    }
}
