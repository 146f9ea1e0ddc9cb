//! Adds subscripts, member accesses and calls to the module, with their types (C99 6.5.2).

use super::constant::integer;
use super::overload::{Argument, resolve};
use super::{Checker, builtin, operators};
use crate::builtins::is_builtin_function;
use crate::syntax::{
    At, ExprId, ExprKind, Family, Function, Id, Module, Span, TypeId, TypeKind, Types,
};
use crate::text::names::Name;

impl Checker<'_> {
    pub fn index(&mut self, left: ExprId, right: ExprId, end: At) -> ExprId {
        if let ExprKind::State { slot, name_bytes } = self.module[self.module.inner(left)].kind
            && self.module.types.is_array(self.module[left].ty)
        {
            let element = self.object(slot, name_bytes.into(), right, self.from(left, end));
            self.module.expressions[left].parent = Some(element);
            return element;
        }
        let is_reversed = self.module.types.target(self.module[right].ty).is_some();
        let (base, index) = if is_reversed {
            (right, left)
        } else {
            (left, right)
        };
        let whole = self.module[base].ty;
        let value = self.value_type(base);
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
        let name = self.module.text.name(at);
        let span = self.from(base, at + 1);
        if let ExprKind::State { slot, name_bytes } = self.module[self.module.inner(base)].kind
            && !is_arrow
            && !self.module.types.is_array(self.module[base].ty)
        {
            let (kind, ty) = self.state_field(slot, name_bytes.into(), at);
            let field = self.push(kind, ty, span, true);
            self.module.expressions[base].parent = Some(field);
            return field;
        }
        let whole = if is_arrow {
            let pointer = self.value_type(base);
            self.module.types.target(pointer).unwrap_or(Types::UNKNOWN)
        } else {
            self.module[base].ty
        };
        let ty = self.member_type(whole, name);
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
        if let Some(id) = self.operator_call(callee, operands, span) {
            return id;
        }
        let module = &self.module;
        let mut function = None;
        let result = if let Some(family) = module.family(callee) {
            let arguments: Vec<_> = operands
                .iter()
                .map(|&value| Argument::as_written(module, value))
                .collect();
            function = resolve(module, family, &arguments);
            result_type(module, family, function)
        } else if let Some(builtin) = module.builtin(callee) {
            let arguments: Vec<_> = operands
                .iter()
                .map(|&operand| self.value_type(operand))
                .collect();
            builtin::result(&mut self.module.types, builtin.returns, &arguments)
        } else {
            module
                .types
                .prototype(module[callee].ty)
                .map(|it| it.result)
        };
        let ty = self.module.types.bare(result.unwrap_or(Types::UNKNOWN));
        let arguments = self.list(operands);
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

    /// Adds what looks like a call, if it is one of the operators that are written as one.
    fn operator_call(&mut self, callee: ExprId, operands: &[ExprId], span: Span) -> Option<ExprId> {
        let name = self.module.driver_name(callee)?;
        Some(match (self.module.spelling(name), operands) {
            ("symbol_len", &[array]) => {
                self.value(ExprKind::Length(array), self.module.types.size(), span)
            }
            ("__builtin_addressof", &[operand]) => self.address_of(operand, span),
            ("__builtin_choose_expr", &[condition, a, b]) => {
                let chosen =
                    integer(&self.module, condition).map(|value| if value != 0 { a } else { b });
                self.choice(&[a, b], chosen, span)
            }
            _ => return None,
        })
    }

    /// The type of a member of a record, or of some lanes of a vector. It has the qualifiers of the whole.
    fn member_type(&mut self, whole: TypeId, name: Name) -> TypeId {
        let types = &mut self.module.types;
        let ty = match types.kind(whole) {
            TypeKind::Record(record) => types.member_type(record, name).unwrap_or(Types::UNKNOWN),
            TypeKind::Vector(scalar, lanes) => {
                operators::swizzle(types, scalar, lanes, self.module.text.names.text(name))
            }
            _ => Types::UNKNOWN,
        };
        if ty == Types::UNKNOWN {
            return ty;
        }
        types.qualified(ty, types.qualifiers(whole))
    }
}

/// The type of a call of one of the source's functions. `function` is the overload, unless that is in doubt.
fn result_type(
    module: &Module,
    family: Id<Family>,
    function: Option<Id<Function>>,
) -> Option<TypeId> {
    let result_of = |function: Id<Function>| Some(module.prototype(function)?.result);
    if let Some(function) = function {
        return result_of(function);
    }
    // The type is still sure if all overloads have the same, and the driver has none of its own.
    if is_builtin_function(module.family_name(family)) {
        return None;
    }
    let mut results = module.families[family]
        .functions
        .iter()
        .copied()
        .filter_map(result_of);
    let first = results.next()?;
    results.all(|other| other == first).then_some(first)
}
