//! Finds the loads and stores of stored pointers in one specialisation of a function.

use super::{Conversion, StoredSpaces};
use crate::analysis::{Spaces, Specialisation, addressed, declared_variable};
use crate::check::{integer, is_null, items};
use crate::plan::Input;
use crate::syntax::{
    Declarator, ExprId, ExprKind, Id, Init, Item, Module, Table, TypeKind, Variable,
};
use crate::text::names::n;

pub struct Finder<'a> {
    module: &'a Module,
    spaces: &'a Spaces,
    stored: StoredSpaces,
    has_regions: bool,
    is_addressed: Table<Variable, bool>,
}

impl<'a> Finder<'a> {
    pub fn new(input: Input<'a>, stored: StoredSpaces, has_regions: bool) -> Self {
        Self {
            module: input.module,
            spaces: &input.facts.spaces,
            stored,
            has_regions,
            is_addressed: addressed(input.module),
        }
    }

    /// Lists the conversions in a definition. Those of parameters come first, and inner expressions before outer ones.
    pub fn conversions(&self, item: &Item, specialisation: Id<Specialisation>) -> Vec<Conversion> {
        let mut found = Vec::new();
        for id in item.expressions.ids() {
            if self.is_evaluated(id) && self.module.types.is_pointer(self.module[id].ty) {
                self.add_expression(specialisation, id, &mut found);
            }
        }
        let placed = &self.spaces.found.placed;
        let start = placed.partition_point(|it| it.value < item.expressions.start);
        let end = placed.partition_point(|it| it.value < item.expressions.end);
        for &placed in &placed[start..end] {
            let space = self.spaces.of_placed(Some(specialisation), placed);
            if self.is_evaluated(placed.value) && self.stored.contains(space) {
                found.push(Conversion::Encode(placed.value));
            }
        }
        for id in item.declarators.ids() {
            found.extend(self.of_declarator(item, specialisation, id));
        }
        // Null is the same in both forms.
        found.retain(|it| !matches!(*it, Conversion::Encode(value) if is_null(self.module, value)));
        found.sort_by_key(|conversion| match *conversion {
            Conversion::Decode(id) => Some((id, false)),
            Conversion::Encode(id) => Some((id, true)),
            Conversion::Parameter(_) => None,
        });
        found
    }

    fn is_evaluated(&self, id: ExprId) -> bool {
        let context = self.module[id].context;
        context.function.is_some() && !context.is_unevaluated
    }

    fn add_expression(
        &self,
        specialisation: Id<Specialisation>,
        id: ExprId,
        found: &mut Vec<Conversion>,
    ) {
        let module = self.module;
        match module[id].kind {
            ExprKind::Paren(_) | ExprKind::Choice { .. } => {}
            ExprKind::Cast(_, operand) if self.may_be_punned(specialisation, id, operand) => {
                found.push(Conversion::Decode(id))
            }
            ExprKind::Assign(_, target, _) | ExprKind::Step(target)
                if self.is_in_memory(specialisation, target) =>
            {
                if let ExprKind::Assign(n::ASSIGN, _, value) = module[id].kind {
                    found.push(Conversion::Encode(value));
                }
                found.push(Conversion::Decode(id));
            }
            _ if self.is_in_memory(specialisation, id) && is_loaded(module, id) => {
                found.push(Conversion::Decode(id))
            }
            _ => {}
        }
    }

    /// A pointer variable whose address is taken is stored, so its first value is encoded.
    fn of_declarator(
        &self,
        item: &Item,
        specialisation: Id<Specialisation>,
        id: Id<Declarator>,
    ) -> Option<Conversion> {
        let module = self.module;
        let declared = declared_variable(module, id)?;
        let variable = &module.variables[declared];
        if !self.is_addressed[declared]
            || !module.types.is_pointer(variable.ty)
            || variable.class.is_static()
        {
            return None;
        }
        let space = *self
            .spaces
            .of_declarator(Some(specialisation), id)
            .first()?;
        if !self.stored.contains(space) {
            return None;
        }
        match variable.initializer {
            Some(initializer) => sole_value(module, initializer.value).map(Conversion::Encode),
            None if module.parameters(item.function?).contains(&id) => {
                Some(Conversion::Parameter(id))
            }
            None => None,
        }
    }

    /// Whether a pointer leads into a space whose pointers are stored.
    fn has_stored_form(&self, specialisation: Id<Specialisation>, pointer: ExprId) -> bool {
        let space = self
            .spaces
            .of_target(self.module, Some(specialisation), pointer);
        space.is_some_and(|space| self.stored.contains(space))
    }

    /// Whether a cast makes a pointer of an integer that may have been read from the bytes of a stored one. Decoding
    /// leaves an address as it is. A `void *` is left alone, since people keep plain numbers in those.
    fn may_be_punned(
        &self,
        specialisation: Id<Specialisation>,
        cast: ExprId,
        operand: ExprId,
    ) -> bool {
        let module = self.module;
        let types = &module.types;
        self.has_regions
            && self.spaces.found.shows_addresses
            && types.is_wide(module[operand].ty)
            && integer(module, operand).is_none()
            && types
                .target(module[cast].ty)
                .is_some_and(|target| types.kind(target) != TypeKind::Void)
            && self.has_stored_form(specialisation, cast)
    }

    /// Whether the expression is a stored pointer, as it lies in memory.
    fn is_in_memory(&self, specialisation: Id<Specialisation>, id: ExprId) -> bool {
        let module = self.module;
        let is_object = match module[id].kind {
            ExprKind::Variable(variable, _) => {
                self.is_addressed[variable] || module.variables[variable].class.is_static()
            }
            ExprKind::Deref(_)
            | ExprKind::Index { .. }
            | ExprKind::Member { .. }
            | ExprKind::CompoundLiteral(..)
            | ExprKind::Slot(_) => true,
            ExprKind::Paren(inner)
            | ExprKind::Choice {
                chosen: Some(inner),
                ..
            } => {
                return self.is_in_memory(specialisation, inner);
            }
            _ => false,
        };
        is_object
            && module.types.is_pointer(module[id].ty)
            && self.has_stored_form(specialisation, id)
    }
}

/// Whether the value of an lvalue is taken, and not its address.
fn is_loaded(module: &Module, mut id: ExprId) -> bool {
    while let Some(parent) = module[id].parent {
        match module[parent].kind {
            ExprKind::Paren(_) | ExprKind::Choice { .. } => id = parent,
            ExprKind::AddressOf(_) => return false,
            ExprKind::Assign(_, target, _) | ExprKind::Step(target) => return target != id,
            _ => break,
        }
    }
    true
}

/// The expression in the initialiser of a scalar, which may have braces.
fn sole_value(module: &Module, init: Init) -> Option<ExprId> {
    match init {
        Init::Expr(value) => Some(value),
        _ => sole_value(module, items(module, init).next()?.1),
    }
}
