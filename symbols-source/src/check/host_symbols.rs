//! Rust's symbols, which are in scope before the source's first line.
//!
//! A symbol has one slot, or several if it is program state or an array of images or samplers. Those slots have names
//! such as `STATE.positions` and `LAYERS[2]`. An expression that has got only as far as `STATE` is an
//! [`ExprKind::State`]: it holds the first slot whose name starts so, and the length of that start.

use super::constant::integer;
use super::{Binding, Checker};
use crate::interface::catalog::Slot;
use crate::layout::{self, Space};
use crate::syntax::{At, ExprId, ExprKind, Length, Qualifiers, Selection, Span, TypeId, Types};
use crate::text::diagnostic::nearest;

impl Checker<'_> {
    /// Declares the preferred symbols, or the others.
    pub(super) fn declare_symbols(&mut self, is_preferred: bool) {
        let environment = self.environment;
        let is_of_rank = |index: &usize| {
            environment.preferred_symbols.binary_search(index).is_ok() == is_preferred
        };
        for &index in environment.symbols.iter().filter(|index| is_of_rank(index)) {
            let symbol = &environment.catalog.symbols[index];
            let Some(name) = self.module.text.names.find(&symbol.name) else {
                continue;
            };
            if let Some((Binding::Symbol(other), _)) = self.scopes.lookup(name)
                && is_of_rank(&other)
            {
                let namesakes = self.hosts.namesakes.entry(name);
                namesakes.or_insert_with(|| vec![other]).push(index);
            } else {
                self.hosts.namesakes.remove(&name);
            }
            self.scopes.declare(name, Binding::Symbol(index));
        }
    }

    /// The expression that the name of a symbol is.
    pub(super) fn symbol(&mut self, at: At, index: usize) -> (ExprKind, TypeId) {
        let symbols = &self.environment.catalog.symbols;
        if let Some(namesakes) = self.hosts.namesakes.remove(&self.module.text.name(at)) {
            let origins: Vec<_> = namesakes
                .iter()
                .map(|&index| symbols[index].origin.as_str())
                .collect();
            let message = format!(
                "more than one device symbol is called `{}`: {}; give one another name with \
                 `#[device_symbol(name = \"...\")]`, or choose with `ProgramBuilder::symbols` or \
                 `ProgramBuilder::prefer_crate`",
                symbols[index].name,
                origins.join(" and ")
            );
            self.error(at, message);
        }
        if symbols[index].slots.is_empty() {
            self.error(
                at,
                format!("`{}` is program state with no fields", symbols[index].name),
            );
            return (ExprKind::Code, Types::UNKNOWN);
        }
        self.slot_or_state(symbols[index].slots.start, symbols[index].name.len())
    }

    /// What the first `name_bytes` of a slot's name stand for.
    fn slot_or_state(&mut self, slot: usize, name_bytes: usize) -> (ExprKind, TypeId) {
        if self.environment.catalog.slots[slot].name.len() <= name_bytes {
            return (ExprKind::Slot(slot), self.slot_type(slot));
        }
        let ty = match self.object_count(slot, name_bytes) {
            0 => Types::UNKNOWN,
            count => self
                .module
                .types
                .array(Types::UNKNOWN, Length::Known(count)),
        };
        let name_bytes = name_bytes as u16;
        (ExprKind::State { slot, name_bytes }, ty)
    }

    fn slot_type(&mut self, index: usize) -> TypeId {
        if let Some(&ty) = self.hosts.slots.get(&index) {
            return ty;
        }
        let slot = &self.environment.catalog.slots[index];
        let mut ty = self.import(&slot.ty);
        if !matches!(slot.ty, layout::Type::Image(_) | layout::Type::Sampler) {
            let qualifiers = Qualifiers {
                is_const: slot.is_constant,
                ..Qualifiers::in_space(Space::Global)
            };
            ty = self.module.types.qualified(ty, qualifiers);
        }
        self.hosts.slots.insert(index, ty);
        ty
    }

    /// The length of the array of objects whose name the slot `first` starts with, or 0 if that is no such array.
    fn object_count(&self, first: usize, name_bytes: usize) -> usize {
        let catalog = self.environment.catalog;
        let name = &catalog.slots[first].name[..name_bytes];
        let end = catalog.symbol_of(first).slots.end;
        let is_element = |slot: &&Slot| {
            slot.name
                .strip_prefix(name)
                .is_some_and(|rest| rest.starts_with('['))
        };
        catalog.slots[first..end]
            .iter()
            .take_while(is_element)
            .count()
    }

    /// Adds an element of such an array. That is its own slot if the index is a constant, and else the first,
    /// with a selection.
    pub(super) fn object(
        &mut self,
        first: usize,
        name_bytes: usize,
        index: ExprId,
        span: Span,
    ) -> ExprId {
        let count = self.object_count(first, name_bytes);
        let slots = &self.environment.catalog.slots;
        let (slot, selection) = match integer(&self.module, index) {
            Some(known) if (0..count as i128).contains(&known) => (first + known as usize, None),
            Some(known) => {
                let message = format!(
                    "`{}` has {count} elements, and so no index {known}",
                    &slots[first].name[..name_bytes]
                );
                self.error(self.module[index].span.start, message);
                (first, None)
            }
            None => (first, Some(Selection { index, count })),
        };
        let types = &self.module.types;
        if !types.is_integer(self.module[index].ty) && !types.is_unknown(self.module[index].ty) {
            self.error(
                self.module[index].span.start,
                "an array's subscript must be an integer",
            );
        }
        let (kind, ty) = self.slot_or_state(slot, slots[slot].name.len());
        let element = self.push(kind, ty, span, true);
        if let Some(selection) = selection {
            self.module.selections.insert(element, selection);
        }
        element
    }

    /// The field of a state symbol that the word at `at` names. `first` is the state's first slot.
    pub(super) fn state_field(
        &mut self,
        first: usize,
        name_bytes: usize,
        at: At,
    ) -> (ExprKind, TypeId) {
        let catalog = self.environment.catalog;
        let name = &catalog.slots[first].name[..name_bytes];
        let field = self.module.text.spelling(at);
        let end = catalog.symbol_of(first).slots.end;
        let fields = (first..end).map_while(|slot| {
            let rest = catalog.slots[slot].name.strip_prefix(name)?;
            let field = rest.strip_prefix('.')?.split(['.', '[']).next()?;
            Some((slot, field))
        });
        if let Some((slot, field)) = fields.clone().find(|&(_, other)| other == field) {
            return self.slot_or_state(slot, name_bytes + 1 + field.len());
        }
        let mut fields: Vec<_> = fields.map(|(_, field)| field).collect();
        fields.dedup();
        let message = match nearest(field, fields.iter().copied()) {
            Some(nearest) => format!("`{name}` has no field `{field}`; did you mean `{nearest}`?"),
            None => format!(
                "`{name}` has no field `{field}`; it has `{}`",
                fields.join("`, `")
            ),
        };
        self.error(at, message);
        (ExprKind::Code, Types::UNKNOWN)
    }
}
