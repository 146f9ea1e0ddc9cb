//! Adds each kind of expression to the module, with its type.

use super::constant::{is_null, text_bytes};
use super::{Binding, Checker, operators};
use crate::builtins::{builtin_function, macro_type};
use crate::layout::{Scalar, Space};
use crate::syntax::{
    At, Declarator, Expr, ExprId, ExprKind, Id, Init, Length, List, Naming, Qualifiers, Span,
    TypeId, TypeKind, Types,
};
use crate::text::names::{Name, n};
use crate::text::token::Kind;

impl Checker<'_> {
    /// Adds an expression, and makes it the parent of its operands.
    pub(super) fn push(
        &mut self,
        kind: ExprKind,
        ty: TypeId,
        span: Span,
        is_lvalue: bool,
    ) -> ExprId {
        let expressions = &mut self.module.expressions;
        let id = expressions.push(Expr {
            kind,
            ty,
            span,
            parent: None,
            is_lvalue,
            context: self.context,
        });
        kind.for_each_operand(&self.module.lists, |operand| {
            expressions[operand].parent = Some(id)
        });
        id
    }

    /// Adds an expression that is no lvalue.
    pub fn value(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        self.push(kind, ty, span, false)
    }

    pub fn list(&mut self, operands: &[ExprId]) -> List {
        let start = self.module.lists.next_id();
        for &operand in operands {
            self.module.lists.push(operand);
        }
        self.module.lists.since(start)
    }

    /// The type of an expression's value, in which an array has decayed to a pointer.
    pub fn value_type(&mut self, id: ExprId) -> TypeId {
        self.module.types.value(self.module[id].ty)
    }

    /// The tokens from the start of `first` up to `end`.
    pub(super) fn from(&self, first: ExprId, end: At) -> Span {
        Span::new(self.module[first].span.start, end)
    }

    /// The tokens from `start` to the end of `last`.
    fn up_to(&self, start: At, last: ExprId) -> Span {
        Span::new(start, self.module[last].span.end)
    }

    /// A number, a character, `true` or `false`.
    pub fn literal(&mut self, at: At) -> ExprId {
        let token = self.module.text.token(at);
        let module = &mut self.module;
        let (kind, ty) = match token.kind {
            Kind::Number => {
                let has_doubles = module.language.has_double_literals;
                let text = module.text.names.text(token.name);
                let ty = operators::number(&mut module.types, text, has_doubles);
                (ExprKind::Number, ty)
            }
            Kind::Char => (ExprKind::Character, Types::INT),
            _ => (ExprKind::Boolean(token.name == n::TRUE), Types::BOOL),
        };
        self.value(kind, ty, Span::of(at))
    }

    /// A string or `__func__`, as `kind` says.
    pub fn text(&mut self, kind: ExprKind, span: Span) -> ExprId {
        let id = self.push(kind, Types::UNKNOWN, span, true);
        let length = text_bytes(&self.module, id)
            .map_or(Length::Missing, |bytes| Length::Known(bytes.len()));
        let character = self.module.types.qualified(
            Types::scalar(Scalar::Char),
            Qualifiers::in_space(Space::Constant),
        );
        self.module.expressions[id].ty = self.module.types.array(character, length);
        id
    }

    /// A word that names no type.
    pub fn name(&mut self, at: At) -> ExprId {
        let name = self.module.text.name(at);
        let Some((binding, depth)) = self.scopes.lookup(name) else {
            return self.driver_name(at, name);
        };
        self.mention(at, depth, Naming::Ordinary);
        let (kind, ty) = match binding {
            Binding::Variable(id, declarator) => {
                let variable = &self.module.variables[id];
                let qualifiers = self
                    .module
                    .types
                    .qualifiers(variable.ty)
                    .and(Qualifiers::in_space(variable.class.space()));
                (
                    ExprKind::Variable(id, declarator),
                    self.module.types.qualified(variable.ty, qualifiers),
                )
            }
            Binding::Symbol(index) => self.symbol(at, index),
            Binding::Function(family) => (ExprKind::Function(family), Types::UNKNOWN),
            Binding::Enumerator(id) => (ExprKind::Enumerator(id), self.module.enumerators[id].ty),
            Binding::Typedef(_) | Binding::HostType(_) => (ExprKind::Driver(name), Types::UNKNOWN),
        };
        let is_lvalue = matches!(kind, ExprKind::Variable(..) | ExprKind::Slot(_));
        self.push(kind, ty, Span::of(at), is_lvalue)
    }

    /// A word that nothing declares. It has a type only if it is one of the specification's macros.
    fn driver_name(&mut self, at: At, name: Name) -> ExprId {
        let module = &mut self.module;
        let mut ty = Types::UNKNOWN;
        if !module.builtins.contains_key(&name) {
            if let Some(builtin) = builtin_function(module.spelling(name)) {
                module.builtins.insert(name, builtin);
            } else if let Some(scalar) = macro_type(module.spelling(name))
                && (scalar != Scalar::Double || module.language.has_double_literals)
            {
                ty = Types::scalar(scalar);
            }
        }
        self.value(ExprKind::Driver(name), ty, Span::of(at))
    }

    pub fn paren(&mut self, inner: ExprId, span: Span) -> ExprId {
        self.push(
            ExprKind::Paren(inner),
            self.module[inner].ty,
            span,
            self.module[inner].is_lvalue,
        )
    }

    /// Whether `at` is `__real` before a number that is not complex.
    pub fn is_own_real_part(&self, at: At, operand: ExprId) -> bool {
        let module = &self.module;
        module.text.spelling(at).starts_with("__real")
            && matches!(module.types.kind(module[operand].ty), TypeKind::Scalar(_))
    }

    /// An operator before its operand.
    pub fn prefix(&mut self, at: At, operand: ExprId) -> ExprId {
        let operator = self.module.text.name(at);
        let span = self.up_to(at, operand);
        let ty = self.value_type(operand);
        let types = &mut self.module.types;
        let (kind, ty) = match operator {
            n::AMP => return self.address_of(operand, span),
            n::STAR => {
                let ty = types.target(ty).unwrap_or(Types::UNKNOWN);
                return self.push(ExprKind::Deref(operand), ty, span, true);
            }
            n::INCREMENT | n::DECREMENT => (ExprKind::Step(operand), ty),
            n::BANG => (
                ExprKind::Unary(operator, operand),
                operators::truth(types, ty),
            ),
            _ => (
                ExprKind::Unary(operator, operand),
                operators::promoted(types, ty),
            ),
        };
        self.value(kind, ty, span)
    }

    pub(super) fn address_of(&mut self, operand: ExprId, span: Span) -> ExprId {
        let target = self.module[operand].ty;
        let ty = if target == Types::UNKNOWN {
            target
        } else {
            self.module.types.pointer(target)
        };
        self.value(ExprKind::AddressOf(operand), ty, span)
    }

    /// `++` or `--` after its operand.
    pub fn step(&mut self, operand: ExprId, end: At) -> ExprId {
        let ty = self.value_type(operand);
        self.value(ExprKind::Step(operand), ty, self.from(operand, end))
    }

    /// Any operator between two operands, `=` and `,` too.
    pub fn infix(&mut self, operator: Name, left: ExprId, right: ExprId) -> ExprId {
        let a = self.value_type(left);
        let b = self.value_type(right);
        let (kind, ty) = match operator {
            n::COMMA => (ExprKind::Comma(left, right), b),
            _ if operator.is_assignment() => (ExprKind::Assign(operator, left, right), a),
            _ => (
                ExprKind::Binary(operator, left, right),
                operators::binary(&mut self.module.types, operator, a, b),
            ),
        };
        self.value(kind, ty, self.from(left, self.module[right].span.end))
    }

    pub fn conditional(
        &mut self,
        condition: ExprId,
        then: Option<ExprId>,
        otherwise: ExprId,
    ) -> ExprId {
        let first = then.unwrap_or(condition);
        let [deciding, a, b] = [condition, first, otherwise].map(|id| self.value_type(id));
        let ty = if self.module.types.is_pointer(a) && is_null(&self.module, otherwise) {
            a
        } else if self.module.types.is_pointer(b) && is_null(&self.module, first) {
            b
        } else {
            operators::conditional(&mut self.module.types, deciding, a, b)
        };
        self.value(
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            },
            ty,
            self.from(condition, self.module[otherwise].span.end),
        )
    }

    pub fn cast(&mut self, start: At, type_name: Id<Declarator>, operand: ExprId) -> ExprId {
        let ty = self
            .module
            .types
            .bare(self.module.declarators[type_name].ty);
        self.value(
            ExprKind::Cast(type_name, operand),
            ty,
            self.up_to(start, operand),
        )
    }

    pub fn compound_literal(
        &mut self,
        type_name: Id<Declarator>,
        init: Init,
        span: Span,
    ) -> ExprId {
        let ty = self.completed(self.module.declarators[type_name].ty, init, span.start);
        let space = if self.in_static_initializer {
            Space::Constant
        } else {
            Space::Private
        };
        let qualifiers = self
            .module
            .types
            .qualifiers(ty)
            .and(Qualifiers::in_space(space));
        let ty = self.module.types.qualified(ty, qualifiers);
        self.push(ExprKind::CompoundLiteral(type_name, init), ty, span, true)
    }

    /// `_Generic` or the like. `chosen` is the option that it comes to, if the host is sure.
    pub fn choice(&mut self, options: &[ExprId], chosen: Option<ExprId>, span: Span) -> ExprId {
        let (ty, is_lvalue) = chosen.map_or((Types::UNKNOWN, true), |id| {
            (self.module[id].ty, self.module[id].is_lvalue)
        });
        let options = self.list(options);
        self.push(ExprKind::Choice { options, chosen }, ty, span, is_lvalue)
    }
}
