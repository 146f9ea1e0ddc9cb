//! Template argument deduction: finds a template's arguments by matching its patterns against types.
//!
//! A pattern is a type in which the template's parameters stand for themselves. Matching the pattern `T (&)[N]` against
//! an `int[4]` finds `T = int` and `N = 4`. Each method returns whether its match has succeeded.
//!
//! Deduction does not have to be strict. The declaration is read again with the arguments, which rejects any that are
//! not valid.

use std::collections::BTreeSet;

use super::bases;
use super::classes::Class;
use super::signatures::Parameter;
use super::types::{Argument, Kind, Type};
use crate::cuda::read::build::operand::{Form, Operand};
use crate::syntax::Arena;

pub struct Deduction<'c> {
    classes: &'c Arena<Class>,
    /// The argument that is known for each parameter, by position. An `auto` counts as the first parameter.
    pub found: Vec<Option<Argument>>,
    /// How many of the first arguments were written out, and so are not deduced.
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

    /// Records an argument, and returns whether it agrees with what was deduced before.
    fn set(&mut self, position: usize, argument: Argument) -> bool {
        let position = if position == Type::AUTO { 0 } else { position };
        self.found.resize(self.found.len().max(position + 1), None);
        if position < self.given {
            return true;
        }
        let known = self.found[position].get_or_insert_with(|| argument.clone());
        known.is_like(&argument)
    }

    /// Whether all that could be deduced from it has been given, so that a conversion may take place.
    pub fn is_settled(&self, pattern: &Type) -> bool {
        pattern.layers().all(|ty| match &ty.kind {
            Kind::Parameter(position) | Kind::ArrayOf(_, position) => *position < self.given,
            Kind::Applied(_, arguments) => arguments.iter().all(|it| self.is_argument_settled(it)),
            Kind::Function(own) => {
                self.is_settled(&own.result) && own.parameters.iter().all(|it| self.is_settled(it))
            }
            _ => true,
        })
    }

    fn is_argument_settled(&self, pattern: &Argument) -> bool {
        match pattern {
            Argument::Type(ty) => self.is_settled(ty),
            Argument::Expansion(pattern, _) => self.is_argument_settled(pattern),
            _ => true,
        }
    }

    /// Matches a function's parameters against the arguments of a call. A pack that is last takes all that are left.
    pub fn calls(&mut self, parameters: &[Parameter], values: &[Operand]) -> bool {
        for (position, (parameter, value)) in parameters.iter().zip(values).enumerate() {
            if !parameter.packs.is_empty() {
                let each = |own: &mut Self, value| own.call(&parameter.ty, value);
                return position + 1 < parameters.len()
                    || self.expansion(&parameter.packs, &values[position..], each);
            }
            if !self.call(&parameter.ty, value) {
                return false;
            }
        }
        true
    }

    /// Matches one pattern against each item, and gives the packs at these positions what that finds.
    fn expansion<'i, T>(
        &mut self,
        positions: &[usize],
        items: &'i [T],
        mut matches: impl FnMut(&mut Self, &'i T) -> bool,
    ) -> bool {
        let open: BTreeSet<_> = positions
            .iter()
            .copied()
            .filter(|&it| it >= self.given)
            .collect();
        if let Some(&last) = open.last()
            && self.found.len() <= last
        {
            self.found.resize(last + 1, None);
        }
        let earlier: Vec<_> = open
            .iter()
            .map(|&position| self.found[position].take())
            .collect();
        let mut packs = vec![Vec::new(); open.len()];
        for item in items {
            if !matches(self, item) {
                return false;
            }
            for (pack, &position) in packs.iter_mut().zip(&open) {
                pack.extend(self.found[position].take());
            }
        }
        for ((&position, earlier), pack) in open.iter().zip(earlier).zip(packs) {
            self.found[position] = earlier;
            // A pack that lacks elements only occurs in a non-deduced context.
            if pack.len() == items.len() && !self.set(position, Argument::Pack(pack.into())) {
                return false;
            }
        }
        true
    }

    /// Matches the arguments of a template. The patterns may leave out those that have defaults.
    pub fn arguments(&mut self, patterns: &[Argument], arguments: &[Argument]) -> bool {
        let arguments = Argument::flattened(arguments);
        let is_expansion = |argument: &Argument| matches!(argument, Argument::Expansion(..));
        for (position, pattern) in patterns.iter().enumerate() {
            if let Argument::Expansion(pattern, packs) = pattern {
                return self.expansion(
                    packs,
                    &arguments[position..],
                    |own, argument| match argument {
                        Argument::Expansion(inner, _) => own.argument(pattern, inner),
                        _ => own.argument(pattern, argument),
                    },
                );
            }
            if !arguments
                .get(position)
                .is_some_and(|it| !is_expansion(it) && self.argument(pattern, it))
            {
                return false;
            }
        }
        !arguments[patterns.len()..].iter().any(is_expansion)
    }

    /// Matches a parameter against what it is initialised with.
    pub fn call(&mut self, parameter: &Type, value: &Operand) -> bool {
        if self.is_settled(parameter) {
            return true;
        }
        match (&parameter.kind, &value.form) {
            (_, Form::List(_) | Form::Overloads(_)) => true,
            // A forwarding reference, `T &&`, deduces an lvalue reference from an lvalue.
            (
                Kind::Reference {
                    target,
                    is_rvalue: true,
                },
                _,
            ) if (value.is_lvalue || value.is_function())
                && matches!(target.kind, Kind::Parameter(_))
                && !target.is_const =>
            {
                self.types(target, &value.own_type().reference(false))
            }
            (Kind::Reference { target, .. }, _) => self.type_or_base(target, value.own_type()),
            (Kind::Pointer(target), _) => value
                .ty
                .target()
                .is_some_and(|own| self.type_or_base(target, own)),
            _ => self.type_or_base(&parameter.unqualified(), &value.ty.decayed()),
        }
    }

    /// Matches a type, or any base of it if it is a class. The class must be open.
    fn type_or_base(&mut self, pattern: &Type, ty: &Type) -> bool {
        let (Kind::Applied(..), Some(class)) = (&pattern.kind, ty.class()) else {
            return self.types(pattern, ty);
        };
        let before = self.found.clone();
        for (base, _) in bases::ancestors(self.classes, class) {
            self.found = before.clone();
            if self.types(pattern, &Kind::Class(base).into()) {
                return true;
            }
        }
        false
    }

    fn argument(&mut self, pattern: &Argument, argument: &Argument) -> bool {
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
            _ => pattern.is_like(argument),
        }
    }

    /// Matches two types, of which the second must have every qualifier that the pattern has.
    pub fn exactly(&mut self, pattern: &Type, ty: &Type) -> bool {
        let agrees = |(pattern, ty): (&Type, &Type)| match pattern.kind {
            Kind::Parameter(_) | Kind::Dependent | Kind::Array(..) | Kind::ArrayOf(..) => {
                ty.extra_qualifiers(pattern).is_some()
            }
            _ => ty.extra_qualifiers(pattern) == Some(0),
        };
        pattern.layers().zip(ty.layers()).all(agrees) && self.types(pattern, ty)
    }

    fn types(&mut self, pattern: &Type, ty: &Type) -> bool {
        match (&pattern.kind, &ty.kind) {
            (Kind::Dependent, _) => true,
            (Kind::Parameter(position), _) => {
                // `const T` matches a `const int` with `T = int`.
                let is_const = ty.is_const && !pattern.is_const;
                let is_volatile = ty.is_volatile && !pattern.is_volatile;
                self.set(
                    *position,
                    Argument::Type(ty.with_qualifiers(is_const, is_volatile)),
                )
            }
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
                    id == template && self.arguments(patterns, arguments)
                })
            }
            (Kind::Function(pattern), Kind::Function(own)) => {
                let mut pairs = pattern.parameters.iter().zip(&own.parameters);
                pattern.parameters.len() == own.parameters.len()
                    && self.exactly(&pattern.result, &own.result)
                    && pairs.all(|(pattern, ty)| self.exactly(pattern, ty))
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
        ty.add_qualifiers(pattern.is_const, pattern.is_volatile)
    }
    let mut deduction = Deduction::new(classes, Vec::new());
    match (deduction.call(pattern, value), deduction.found.first()) {
        (true, Some(Some(Argument::Type(ty)))) => Some(replace(pattern, ty)),
        _ => None,
    }
}
