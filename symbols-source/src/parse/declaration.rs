//! Declarations and function definitions (C99 6.7 and 6.9).

use super::declarator::{Declarator, Naming};
use super::expression::Until;
use super::scope::Binding;
use super::specifier::Specifiers;
use super::{Context, Declaration, Function, Parser, Place, Signature, Target, Variable};
use crate::diagnostic::Result;
use crate::layout::{Space, Type};
use crate::names::n;

impl Parser {
    pub(super) fn external_declaration(&mut self) -> Result<()> {
        match self.peek().name {
            // Only malformed code has this. Reading it as a body keeps its names from being taken for declarations.
            n::LBRACE => self.block(),
            _ => self.declaration(),
        }
    }

    pub(super) fn declaration(&mut self) -> Result<()> {
        let specifiers = self.specifiers()?;
        let id = self.unit.declarations.len();
        self.unit.declarations.push(Declaration {
            specifiers: specifiers.tokens.clone(),
            function: self.context.function,
            is_static: specifiers.is_static,
            is_extern: specifiers.is_extern,
            separators: Vec::new(),
        });
        loop {
            let start = self.at;
            let declarator = self.declarator(&specifiers, Naming::Required)?;
            match (declarator.name, &declarator.ty.ty) {
                (None, _) => {}
                (Some(name), _) if specifiers.is_typedef => self.typedef(name, declarator),
                (Some(name), Type::Function) => {
                    if self.function(name, &specifiers, declarator)? {
                        return Ok(());
                    }
                }
                (Some(name), _) => self.variable(name, start, id, declarator)?,
            }
            self.unit.declarations[id].separators.push(self.at);
            if !self.take(n::COMMA) {
                return self.finish_statement();
            }
        }
    }

    fn typedef(&mut self, name: usize, Declarator { mut ty, attributes, .. }: Declarator) {
        if let Type::Struct(record) = &ty.ty {
            record.name_once(self.unit.text(name));
        }
        // An aligned typedef has an alignment that does not follow from its size or members.
        let natural = ty.ty.layout().map(|layout| layout.align_bytes);
        if attributes.least_align_bytes != Some(1) && attributes.least_align_bytes != natural {
            ty.ty = Type::Opaque(self.unit.text(name).into());
        }
        self.unit.typedefs.insert(self.unit.name(name), ty.ty.clone());
        self.scopes.declare(self.unit.name(name), Binding::Typedef(ty));
    }

    fn variable(&mut self, name_token: usize, start: usize, declaration: usize, declarator: Declarator) -> Result<()> {
        let (name, id) = (self.unit.name(name_token), self.unit.variables.len());
        let is_extern = self.unit.declarations[declaration].is_extern && self.peek().name != n::ASSIGN;
        let linked = if is_extern { self.scopes.lookup_outermost(name).cloned() } else { None };
        let target = match linked {
            Some(Binding::Value(target @ (Target::Symbol(_) | Target::Variable(_)))) => target,
            _ => Target::Variable(id),
        };
        self.scopes.declare(name, Binding::Value(target));
        self.unit.variables.push(Variable {
            name_token: Some(name_token),
            ty: declarator.ty,
            place: Place::Declaration(declaration),
            declarator: start..self.at,
            initializer: None,
            least_align_bytes: declarator.attributes.least_align_bytes,
            redeclares: (target != Target::Variable(id)).then_some(target),
            value: None,
        });
        if self.take(n::ASSIGN) {
            let start = self.at;
            self.scan(Until::Comma)?;
            if let ty @ Type::Array(element, None) = &self.unit.variables[id].ty.ty {
                self.unit.variables[id].ty.ty =
                    Type::Array(element.clone(), self.unit.inferred_length(ty, start..self.at));
            }
            let ty = &self.unit.variables[id].ty;
            let is_const = if let Some(space) = ty.space { space == Space::Constant } else { ty.is_const };
            let value = is_const.then(|| self.unit.evaluate_for(&ty.ty, start..self.at)?.cast(&ty.ty)).flatten();
            let variable = &mut self.unit.variables[id];
            (variable.initializer, variable.value) = (Some(start..self.at), value);
        }
        Ok(())
    }

    /// Returns whether it was a definition.
    fn function(&mut self, name_token: usize, specifiers: &Specifiers, declarator: Declarator) -> Result<bool> {
        let name = self.unit.name(name_token);
        let functions = &mut self.unit.functions;
        let id = *self.function_ids.entry(name).or_insert_with(|| {
            functions.push(Function {
                name,
                is_kernel: false,
                is_overloadable: false,
                is_noinline: false,
                signatures: Vec::new(),
            });
            functions.len() - 1
        });
        self.scopes.declare(name, Binding::Value(Target::Function(id)));
        let body = (self.peek().name == n::LBRACE).then(|| self.at..self.unit.skip(self.at));
        let (open, parameters, bindings) = match declarator.parameters {
            Some(list) => (Some(list.open), list.variables, list.bindings),
            None => (None, Vec::new(), Vec::new()),
        };
        let is_definition = body.is_some();
        let returns_pointer = name_token == specifiers.tokens.end + 1
            && self.unit.name_before(name_token) == n::STAR
            && !matches!(specifiers.ty.ty, Type::Pointer(..));
        let function = &mut self.unit.functions[id];
        function.is_kernel |= specifiers.is_kernel;
        function.is_overloadable |= declarator.attributes.is_overloadable;
        function.is_noinline |= declarator.attributes.is_noinline;
        function.signatures.push(Signature {
            first_token: specifiers.tokens.start,
            name_token,
            open,
            parameters,
            body,
            returns_pointer,
        });
        if is_definition {
            let outer = (
                self.scopes.push(),
                std::mem::replace(&mut self.context, Context { function: Some(id), ..Context::default() }),
            );
            for (name, binding) in bindings {
                self.scopes.declare(name, binding);
            }
            self.block()?;
            self.scopes.pop_to(outer.0);
            self.context = outer.1;
        }
        Ok(is_definition)
    }
}
