//! The uses that go through a hidden parameter, and the form that each takes.

use rustc_hash::FxHashSet;

use super::lifting::{Fate, Lifting, literal_value};
use super::{Input, Placement, Slots};
use crate::analysis::{Effect, Object, Use};
use crate::interface::catalog::{Slot, Storage};
use crate::interface::launch::{Hidden, Reason};
use crate::layout::{ImageAccess, Type};
use crate::settings::options::Options;
use crate::syntax::{ExprKind, Family, Id, Module, Span, Value};
use crate::text::diagnostic::Fault;

pub struct Reference<'a> {
    pub used: &'a Use,
    pub form: Form,
    /// What it does. That is nothing outside a function, and for a number that is folded.
    pub effect: Effect,
    /// The function that it is in, if it does anything.
    pub caller: Option<Id<Family>>,
    /// `None` for a number that is folded.
    pub slot: Option<usize>,
    /// Whether an index may differ between work-items.
    pub is_divergent: bool,
    pub reason: Reason,
}

/// What a use turns into, where the slot's storage does not settle that.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// The value of a `const` number.
    Literal(Value),
    Image(ImageAccess),
    /// An element of an interleaved array.
    Interleaved,
    /// A read of the copy among the arguments.
    Value,
    /// A read of the copy in a buffer of its own.
    Table,
}

impl Reference<'_> {
    /// The hidden parameter that it goes through.
    pub fn hidden(&self, slots: Slots<'_>) -> Option<Hidden> {
        let (slot, access) = (self.slot?, &self.used.access);
        Some(match (self.form, &slots[slot].storage) {
            (Form::Image(access), _) => Hidden::Image(slot, access),
            (Form::Value, _) => Hidden::Value(slot),
            (Form::Table, _) => Hidden::Table(slot),
            _ if matches!(slots[slot].ty, Type::Array(_, None))
                && access.length_call.is_some()
                && access.subscripts.is_empty() =>
            {
                Hidden::Length(slot)
            }
            (_, Storage::Member(_)) if slot >= slots.rust.len() => Hidden::Variables,
            (_, Storage::Member(_)) => Hidden::Struct,
            (_, Storage::Sampler) => Hidden::Sampler(slot),
            _ => Hidden::Pointer(slot),
        })
    }

    /// That, and the length that it takes to find a group's or an item's part of scratch memory.
    pub fn all_hidden(&self, slots: Slots<'_>) -> impl Iterator<Item = Hidden> {
        let needs_length = |&slot: &usize| {
            slots[slot].storage.is_per_launch()
                && matches!(slots[slot].ty, Type::Array(_, None))
                && self.form != Form::Interleaved
        };
        self.hidden(slots)
            .into_iter()
            .chain(self.slot.filter(needs_length).map(Hidden::Length))
    }
}

/// Spans that do not overlap, in order.
struct Spans(Vec<Span>);

impl Spans {
    fn new(spans: impl Iterator<Item = Span>) -> Self {
        let mut spans: Vec<_> = spans.collect();
        spans.sort_by_key(|span| span.start);
        Self(spans)
    }

    fn contain(&self, inner: Span) -> bool {
        self.0[..self.0.partition_point(|span| span.start <= inner.start)]
            .last()
            .is_some_and(|span| span.contains(inner))
    }
}

pub fn find<'a>(
    input: Input<'a>,
    lifting: &Lifting,
    placement: &Placement,
    slots: Slots<'_>,
    faults: &mut Vec<Fault>,
) -> Vec<Reference<'a>> {
    let Input { module, facts, .. } = input;
    let taken = module
        .variables
        .iter()
        .filter(|&(id, _)| lifting.fates[id] != Fate::Kept);
    let removed = Spans::new(
        taken
            .map(|(_, it)| &module.declarators[it.declarator])
            .map(|it| Span::new(it.end, it.separator)),
    );
    let deferred = Spans::new(
        placement
            .deferred
            .values()
            .flatten()
            .map(|deferred| deferred.span),
    );
    let mut references = Vec::new();
    for used in facts.uses.iter().filter(|used| {
        !removed.contain(module[used.name].span) || deferred.contain(module[used.name].span)
    }) {
        let mut reference = Reference {
            used,
            form: Form::Plain,
            effect: used.access.effect,
            caller: module.caller(used.name),
            slot: None,
            is_divergent: false,
            reason: Reason::OwnArgument,
        };
        match used.object {
            Object::Slot(slot) => reference.slot = Some(slot),
            Object::Variable(id) => match (
                lifting.fates[id],
                literal_value(module, id),
                reference.effect,
            ) {
                (Fate::Kept, ..) => continue,
                (Fate::Folded, Some(value), _) | (Fate::Lifted, Some(value), Effect::Read) => {
                    (reference.form, reference.effect) = (Form::Literal(value), Effect::None);
                }
                _ => reference.slot = placement.homes[id].map(|home| home.slot),
            },
        }
        if let Some(image) = reference
            .slot
            .and_then(|slot| facts.images.get(&(used.name, slot)))
        {
            (reference.form, reference.effect) = (
                Form::Image(image.access),
                if image.writes {
                    Effect::Write
                } else {
                    Effect::Read
                },
            );
        }
        if reference.effect != Effect::None
            && reference.caller.is_none()
            && !module[used.name].context.in_block
        {
            let name = module.text.spell(module[used.name].span);
            let is_table = matches!(used.object, Object::Variable(id) if module.variables[id].class.is_table());
            let what = if is_table {
                "the lifted table"
            } else {
                "the device symbol"
            };
            faults.push(module.fault(
                used.name,
                format!("{what} `{name}` has no value or address until a kernel runs; use it inside a function"),
            ));
        }
        reference.caller = reference
            .caller
            .filter(|_| reference.effect != Effect::None);
        references.push(reference);
    }
    if input.environment.device.is_gpu && !input.options.has(Options::NO_OPTIMIZE) {
        interleave(module, slots, &mut references);
    }
    references
}

/// Interleaves each per-item array that the program only ever subscripts, so that work-items in step touch
/// neighbouring addresses. A pointer into the array would need its elements side by side.
fn interleave(module: &Module, slots: Slots<'_>, references: &mut [Reference<'_>]) {
    let is_element = |reference: &Reference<'_>| {
        let mut array = reference.used.name;
        while module.types.is_array(module[array].ty) {
            let is_subscript = |&above: &_| {
                matches!(module[above].kind, ExprKind::Index { base, .. } if base == array)
                    && module[above].span.start == module[array].span.start
            };
            let Some(element) = module[array].parent.filter(is_subscript) else {
                return false;
            };
            array = element;
        }
        array != reference.used.name && reference.effect != Effect::Escape
    };
    let candidate = |reference: &Reference<'_>| {
        let is_candidate = |slot: &Slot| {
            slot.storage == Storage::PerItem && !matches!(slot.ty.innermost(), Type::Pointer(..))
        };
        let is_reached =
            reference.effect != Effect::None && reference.used.access.length_call.is_none();
        reference
            .slot
            .filter(|&slot| is_candidate(&slots[slot]) && is_reached)
    };
    let contiguous: FxHashSet<_> = references
        .iter()
        .filter_map(|reference| candidate(reference).filter(|_| !is_element(reference)))
        .collect();
    for reference in references
        .iter_mut()
        .filter(|reference| candidate(reference).is_some_and(|slot| !contiguous.contains(&slot)))
    {
        reference.form = Form::Interleaved;
    }
}
