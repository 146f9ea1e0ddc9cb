//! Adds each kind of expression to the module, with its type.

use super::constant::{integer, is_null, text_bytes};
use super::overload::{Argument, resolve};
use super::{Binding, Checker, builtin, operators};
use crate::builtins::{builtin_function, macro_type};
use crate::layout::{Scalar, Space};
use crate::names::{Name, n};
use crate::syntax::{
    At, Declarator, Expr, ExprId, ExprKind, Id, Init, Length, List, Naming, Qualifiers, Span,
    TypeId, TypeKind, Types, Variety,
};
use crate::token::Kind;

impl Checker<'_> {
    fn push(&mut self, kind: ExprKind, ty: TypeId, span: Span, is_lvalue: bool) -> ExprId {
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
        operands
            .iter()
            .for_each(|&operand| _ = self.module.lists.push(operand));
        self.module.lists.since(start)
    }

    pub fn value_type(&mut self, id: ExprId) -> TypeId {
        self.module.types.value(self.module[id].ty)
    }

    fn from(&self, first: ExprId, end: At) -> Span {
        Span::new(self.module[first].span.start, end)
    }

    fn up_to(&self, start: At, last: ExprId) -> Span {
        Span::new(start, self.module[last].span.end)
    }

    /// A number, a character, `true` or `false`.
    pub fn literal(&mut self, at: At) -> ExprId {
        let (token, module) = (self.module.text.token(at), &mut self.module);
        let (kind, ty) = match token.kind {
            Kind::Number => {
                let has_doubles = module.language.has_double_literals;
                (
                    ExprKind::Number,
                    operators::number(
                        &mut module.types,
                        module.text.names.text(token.name),
                        has_doubles,
                    ),
                )
            }
            Kind::Char => (ExprKind::Character, Types::INT),
            _ => (ExprKind::Boolean(token.name == n::TRUE), Types::BOOL),
        };
        self.value(kind, ty, Span::of(at))
    }

    /// `kind` is a string or `__func__`.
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
        self.push(
            kind,
            ty,
            Span::of(at),
            matches!(kind, ExprKind::Variable(..) | ExprKind::Slot(_)),
        )
    }

    fn driver_name(&mut self, at: At, name: Name) -> ExprId {
        let (module, mut ty) = (&mut self.module, Types::UNKNOWN);
        if !module.builtins.contains_key(&name) {
            match builtin_function(module.spelling(name)) {
                Some(builtin) => _ = module.builtins.insert(name, builtin),
                None => {
                    let is_certain = |&scalar: &Scalar| {
                        scalar != Scalar::Double || module.language.has_double_literals
                    };
                    ty = macro_type(module.spelling(name))
                        .filter(is_certain)
                        .map_or(ty, Types::scalar);
                }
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
        let (operator, span, ty) = (
            self.module.text.name(at),
            self.up_to(at, operand),
            self.value_type(operand),
        );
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

    fn address_of(&mut self, operand: ExprId, span: Span) -> ExprId {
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
        let (a, b) = (self.value_type(left), self.value_type(right));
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
        let ty = match () {
            () if self.module.types.is_pointer(a) && is_null(&self.module, otherwise) => a,
            () if self.module.types.is_pointer(b) && is_null(&self.module, first) => b,
            () => operators::conditional(&mut self.module.types, deciding, a, b),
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

    pub fn index(&mut self, left: ExprId, right: ExprId, end: At) -> ExprId {
        if let ExprKind::State { slot, name_bytes } = self.module[self.module.inner(left)].kind
            && self.module.types.is_array(self.module[left].ty)
        {
            let (kind, ty, selection) = self.object(slot, name_bytes.into(), right);
            let element = self.push(kind, ty, self.from(left, end), true);
            self.module.expressions[left].parent = Some(element);
            self.module
                .selections
                .extend(selection.map(|selection| (element, selection)));
            return element;
        }
        let is_reversed = self.module.types.target(self.module[right].ty).is_some();
        let (base, index) = if is_reversed {
            (right, left)
        } else {
            (left, right)
        };
        let (whole, value) = (self.module[base].ty, self.value_type(base));
        let types = &mut self.module.types;
        let (ty, is_lvalue) = match types.kind(value) {
            TypeKind::Pointer(target) => (target, true),
            TypeKind::Vector(scalar, _) => (
                types.qualified(Types::scalar(scalar), types.qualifiers(whole)),
                self.module[base].is_lvalue,
            ),
            _ => (Types::UNKNOWN, true),
        };
        self.push(
            ExprKind::Index { base, index },
            ty,
            self.from(left, end),
            is_lvalue,
        )
    }

    /// The member's name is at `at`.
    pub fn member(&mut self, base: ExprId, at: At, is_arrow: bool) -> ExprId {
        let (name, span) = (self.module.text.name(at), self.from(base, at + 1));
        if let (ExprKind::State { slot, name_bytes }, false) =
            (self.module[self.module.inner(base)].kind, is_arrow)
            && !self.module.types.is_array(self.module[base].ty)
        {
            let (kind, ty) = self.state_field(slot, name_bytes.into(), at);
            let field = self.push(kind, ty, span, true);
            self.module.expressions[base].parent = Some(field);
            return field;
        }
        let whole = if is_arrow {
            self.value_type(base)
        } else {
            self.module[base].ty
        };
        let types = &mut self.module.types;
        let whole = if is_arrow {
            types.target(whole).unwrap_or(Types::UNKNOWN)
        } else {
            whole
        };
        let ty = match types.kind(whole) {
            TypeKind::Record(record) => types
                .path(record, name)
                .last()
                .map(|(record, index)| types.records[record].members[index].ty),
            TypeKind::Vector(scalar, lanes) => Some(operators::swizzle(
                types,
                scalar,
                lanes,
                self.module.text.names.text(name),
            )),
            _ => None,
        };
        let ty = ty
            .filter(|&ty| ty != Types::UNKNOWN)
            .map_or(Types::UNKNOWN, |ty| {
                types.qualified(ty, types.qualifiers(whole))
            });
        self.push(
            ExprKind::Member {
                base,
                name,
                is_arrow,
            },
            ty,
            span,
            is_arrow || self.module[base].is_lvalue,
        )
    }

    pub fn call(&mut self, callee: ExprId, operands: &[ExprId], end: At) -> ExprId {
        let span = self.from(callee, end);
        match (
            self.module
                .driver_name(callee)
                .map(|name| self.module.spelling(name)),
            operands,
        ) {
            (Some("symbol_len"), &[array]) => {
                return self.value(ExprKind::Length(array), self.module.types.size(), span);
            }
            (Some("__builtin_addressof"), &[operand]) => return self.address_of(operand, span),
            (Some("__builtin_choose_expr"), &[condition, a, b]) => {
                let chosen =
                    integer(&self.module, condition).map(|value| if value != 0 { a } else { b });
                return self.choice(&[a, b], chosen, span);
            }
            _ => {}
        }
        let (mut function, mut ty) = (
            None,
            self.module
                .types
                .prototype(self.module[callee].ty)
                .map(|it| it.result),
        );
        if let Some(family) = self.module.family(callee) {
            let module = &self.module;
            let arguments: Vec<_> = operands
                .iter()
                .map(|&value| Argument::as_written(module, value))
                .collect();
            function = resolve(module, family, &arguments);
            // Where the overload is in doubt, the type is still sure if all have the same.
            let is_open = builtin_function(module.family_name(family)).is_some();
            let candidates = module.families[family]
                .functions
                .iter()
                .filter(|&&id| function.map_or(!is_open, |it| it == id));
            let mut results = candidates.filter_map(|&id| Some(module.prototype(id)?.result));
            ty = results
                .next()
                .filter(|&first| results.all(|other| other == first));
        } else if let Some(builtin) = self.module.builtin(callee) {
            let arguments: Vec<_> = operands
                .iter()
                .map(|&operand| self.value_type(operand))
                .collect();
            ty = builtin::result(&mut self.module.types, builtin.returns, &arguments);
        }
        let (arguments, ty) = (
            self.list(operands),
            self.module.types.bare(ty.unwrap_or(Types::UNKNOWN)),
        );
        self.value(
            ExprKind::Call {
                callee,
                arguments,
                function,
            },
            ty,
            span,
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
        let qualifiers = self.module.types.qualifiers(ty).and(Qualifiers::in_space(
            if self.in_static_initializer {
                Space::Constant
            } else {
                Space::Private
            },
        ));
        let ty = self.module.types.qualified(ty, qualifiers);
        self.push(ExprKind::CompoundLiteral(type_name, init), ty, span, true)
    }

    pub fn choice(&mut self, options: &[ExprId], chosen: Option<ExprId>, span: Span) -> ExprId {
        let (ty, is_lvalue) = chosen.map_or((Types::UNKNOWN, true), |id| {
            (self.module[id].ty, self.module[id].is_lvalue)
        });
        let options = self.list(options);
        self.push(ExprKind::Choice { options, chosen }, ty, span, is_lvalue)
    }

    /// Whether two types are compatible (C99 6.2.7), if the host is sure.
    pub fn are_compatible(&self, mut a: TypeId, mut b: TypeId) -> Option<bool> {
        let types = &self.module.types;
        loop {
            let implied = Qualifiers::in_space(self.module.language.default_space);
            if types.qualifiers(a).and(implied) != types.qualifiers(b).and(implied) {
                return Some(false);
            }
            (a, b) = match (types.kind(a), types.kind(b)) {
                _ if types.is_unknown(a) || types.is_unknown(b) => return None,
                (TypeKind::Pointer(a), TypeKind::Pointer(b)) => (a, b),
                (TypeKind::Array(_, Length::Known(m)), TypeKind::Array(_, Length::Known(n)))
                    if m != n =>
                {
                    return Some(false);
                }
                (TypeKind::Array(_, Length::Unknown(_)), _)
                | (_, TypeKind::Array(_, Length::Unknown(_))) => {
                    return None;
                }
                (TypeKind::Array(a, _), TypeKind::Array(b, _)) => (a, b),
                (TypeKind::Record(a), TypeKind::Record(b))
                    if types.records[a].host().is_some() != types.records[b].host().is_some() =>
                {
                    return None;
                }
                (of_a, of_b) => {
                    // An enumeration is compatible with its integer type.
                    let is_same = match (types.get(a).variety, types.get(b).variety) {
                        (Some(Variety::Enumeration { .. }), None)
                        | (None, Some(Variety::Enumeration { .. })) => true,
                        (a, b) => a == b,
                    };
                    return Some(of_a == of_b && is_same);
                }
            };
        }
    }
}
