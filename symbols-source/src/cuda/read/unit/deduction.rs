//! Finds a template's arguments by matching its patterns against types.
//!
//! It only has to find them. The declaration is then read again with them, which shows whether they do.

use super::classes::Class;
use super::types::{Argument, Kind, Type};
use crate::cuda::read::build::operand::{Form, Operand};
use crate::syntax::Arena;

pub struct Deduction<'c> {
    classes: &'c Arena<Class>,
    /// By position. `auto` is the first.
    pub found: Vec<Option<Argument>>,
    /// How many were given, and so are not deduced.
    given: usize,
}

impl<'c> Deduction<'c> {
    pub fn new(classes: &'c Arena<Class>, given: Vec<Argument>) -> Self {
        Self {
            classes,
            given: given.len(),
            found: given.into_iter().map(Some).collect(),
        }
    }

    fn set(&mut self, position: usize, argument: Argument) -> bool {
        let position = if position == Type::AUTO { 0 } else { position };
        self.found.resize(self.found.len().max(position + 1), None);
        position < self.given
            || *self.found[position].get_or_insert_with(|| argument.clone()) == argument
    }

    /// Whether all that could be deduced from it has been given, so that a conversion may take place.
    fn is_settled(&self, pattern: &Type) -> bool {
        pattern.layers().all(|ty| match &ty.kind {
            Kind::Parameter(position) | Kind::ArrayOf(_, position) => *position < self.given,
            Kind::Applied(_, arguments) => arguments
                .iter()
                .all(|it| !matches!(it, Argument::Type(ty) if !self.is_settled(ty))),
            _ => true,
        })
    }

    /// Matches a parameter against what it is initialised with.
    pub fn call(&mut self, parameter: &Type, value: &Operand) -> bool {
        if self.is_settled(parameter) {
            return true;
        }
        match (&parameter.kind, &value.form) {
            (_, Form::List(_)) => true,
            (
                Kind::Reference {
                    target,
                    is_rvalue: true,
                },
                _,
            ) if value.is_lvalue
                && matches!(target.kind, Kind::Parameter(_))
                && !target.is_const =>
            {
                self.types(target, &value.ty.reference(false))
            }
            (Kind::Reference { target, .. }, _) => self.types(target, &value.ty),
            _ => self.types(&parameter.bare(), &value.ty.decayed()),
        }
    }

    /// The same, but the type must have every qualifier that the pattern has.
    pub fn argument(&mut self, pattern: &Argument, argument: &Argument) -> bool {
        match (pattern, argument) {
            (Argument::Type(pattern), Argument::Type(ty)) => self.exactly(pattern, ty),
            (
                Argument::Type(Type {
                    kind: Kind::Parameter(position),
                    ..
                }),
                _,
            ) => self.set(*position, argument.clone()),
            (Argument::Type(pattern), _) => pattern.kind == Kind::Dependent,
            _ => pattern == argument,
        }
    }

    pub fn exactly(&mut self, pattern: &Type, ty: &Type) -> bool {
        let agrees = |(pattern, ty): (&Type, &Type)| match pattern.kind {
            Kind::Parameter(_) | Kind::Dependent | Kind::Array(..) | Kind::ArrayOf(..) => {
                ty.excess(pattern).is_some()
            }
            _ => ty.excess(pattern) == Some(0),
        };
        pattern.layers().zip(ty.layers()).all(agrees) && self.types(pattern, ty)
    }

    fn types(&mut self, pattern: &Type, ty: &Type) -> bool {
        match (&pattern.kind, &ty.kind) {
            (Kind::Dependent, _) => true,
            (Kind::Parameter(position), _) => self.set(
                *position,
                Argument::Type(ty.with(
                    ty.is_const && !pattern.is_const,
                    ty.is_volatile && !pattern.is_volatile,
                )),
            ),
            (Kind::Pointer(pattern), Kind::Pointer(ty)) => self.types(pattern, ty),
            (
                Kind::Reference {
                    target: pattern,
                    is_rvalue,
                },
                Kind::Reference {
                    target,
                    is_rvalue: other,
                },
            ) => is_rvalue == other && self.types(pattern, target),
            (Kind::Array(pattern, length), Kind::Array(ty, other)) => {
                length == other && self.types(pattern, ty)
            }
            (Kind::ArrayOf(pattern, position), Kind::Array(ty, Some(length))) => {
                self.set(*position, Argument::Value(*length as i128)) && self.types(pattern, ty)
            }
            (Kind::ArrayOf(pattern, position), Kind::ArrayOf(ty, other)) => {
                self.set(*position, Argument::Type(Kind::Parameter(*other).into()))
                    && self.types(pattern, ty)
            }
            (Kind::Applied(template, patterns), kind) => {
                let classes = self.classes;
                let origin = match kind {
                    Kind::Class(class) => classes[*class]
                        .origin
                        .as_ref()
                        .map(|(id, arguments)| (id, &arguments[..])),
                    Kind::Applied(id, arguments) => Some((id, &arguments[..])),
                    _ => None,
                };
                origin.is_some_and(|(id, arguments)| {
                    id == template
                        && patterns
                            .iter()
                            .zip(arguments)
                            .all(|(a, b)| self.argument(a, b))
                })
            }
            (a, b) => a == b,
        }
    }
}

/// The type that one with `auto` in it has, for this initialiser.
pub fn deduce_auto(classes: &Arena<Class>, pattern: &Type, value: &Operand) -> Option<Type> {
    fn replace(pattern: &Type, with: &Type) -> Type {
        let ty = match &pattern.kind {
            Kind::Pointer(target) => replace(target, with).pointer(),
            Kind::Reference { target, is_rvalue } => replace(target, with).reference(*is_rvalue),
            Kind::Array(element, length) => replace(element, with).array(*length),
            _ => with.clone(),
        };
        ty.and(pattern.is_const, pattern.is_volatile)
    }
    let mut deduction = Deduction::new(classes, Vec::new());
    match (deduction.call(pattern, value), deduction.found.first()) {
        (true, Some(Some(Argument::Type(ty)))) => Some(replace(pattern, ty)),
        _ => None,
    }
}
