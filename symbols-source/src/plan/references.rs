//! The uses that go through a hidden parameter, and the form that each takes.

use rustc_hash::FxHashSet;

use super::lifting::{Fate, Lifting, literal_value};
use super::{Input, Placement, Slots};
use crate::analysis::{Effect, Object, Use};
use crate::interface::catalog::Storage;
use crate::interface::launch::{Hidden, Reason};
use crate::layout::{ImageAccess, Type};
use crate::settings::options::Options;
use crate::syntax::{ExprKind, Family, Id, Module, Span, Value};
use crate::text::diagnostic::Fault;

/// A use of a symbol, or of a variable that has been taken from the driver.
pub struct Reference<'a> {
    pub used: &'a Use,
    pub form: Form,
    /// What the use does. That is nothing outside a function, and for a number that is folded.
    pub effect: Effect,
    /// The function that the use is in, if it does anything.
    pub caller: Option<Id<Family>>,
    /// `None` for a number that is folded.
    pub slot: Option<usize>,
    /// Whether an index may differ between work-items.
    pub is_divergent: bool,
    /// Why the slot is passed as it is.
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
        let slot = self.slot?;
        let access = &self.used.access;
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

    /// The [hidden parameter](Self::hidden), and the length that it takes to find a group's or an item's part of scratch memory.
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
    let module = input.module;
    // The initialiser of a variable that is taken from the driver is removed, but for the values left to the device.
    let variables = module.variables.iter();
    let taken = variables.filter(|&(id, _)| lifting.fates[id] != Fate::Kept);
    let declarators = taken.map(|(_, it)| &module.declarators[it.declarator]);
    let removed = Spans::new(declarators.map(|it| Span::new(it.end, it.separator)));
    let deferred = Spans::new(placement.deferred.values().flatten().map(|it| it.span));

    let mut references = Vec::new();
    for used in &input.facts.uses {
        let name = &module[used.name];
        if removed.contain(name.span) && !deferred.contain(name.span) {
            continue;
        }
        let Some(mut reference) = reference(input, lifting, placement, used) else {
            continue;
        };
        if reference.effect != Effect::None {
            reference.caller = module.caller(used.name);
            if reference.caller.is_none() && !name.context.in_block {
                faults.push(outside_function(module, used));
            }
        }
        references.push(reference);
    }
    if input.environment.device.is_gpu && !input.options.has(Options::NO_OPTIMIZE) {
        interleave(module, slots, &mut references);
    }
    references
}

/// Finds a use's slot, form and effect. There is no reference to a variable that the driver keeps.
fn reference<'a>(
    Input { module, facts, .. }: Input<'_>,
    lifting: &Lifting,
    placement: &Placement,
    used: &'a Use,
) -> Option<Reference<'a>> {
    let mut reference = Reference {
        used,
        form: Form::Plain,
        effect: used.access.effect,
        caller: None,
        slot: None,
        is_divergent: false,
        reason: Reason::OwnArgument,
    };
    match used.object {
        Object::Slot(slot) => reference.slot = Some(slot),
        Object::Variable(id) => {
            let is_foldable = match lifting.fates[id] {
                Fate::Kept => return None,
                Fate::Folded => true,
                Fate::Lifted => reference.effect == Effect::Read,
                Fate::Symbol => false,
            };
            if is_foldable && let Some(value) = literal_value(module, id) {
                reference.form = Form::Literal(value);
                reference.effect = Effect::None;
            } else {
                reference.slot = placement.homes[id].map(|home| home.slot);
            }
        }
    }
    if let Some(slot) = reference.slot
        && let Some(image) = facts.images.get(&(used.name, slot))
    {
        reference.form = Form::Image(image.access);
        reference.effect = if image.writes {
            Effect::Write
        } else {
            Effect::Read
        };
    }
    Some(reference)
}

fn outside_function(module: &Module, used: &Use) -> Fault {
    let name = module.text.spell(module[used.name].span);
    let what = match used.object {
        Object::Variable(id) if module.variables[id].class.is_table() => "the lifted table",
        _ => "the device symbol",
    };
    let message = format!(
        "{what} `{name}` has no value or address until a kernel runs; use it inside a function"
    );
    module.fault(used.name, message)
}

/// Interleaves each per-item array that the program only ever subscripts, so that work-items in step touch
/// neighbouring addresses. A pointer into the array would need its elements side by side.
fn interleave(module: &Module, slots: Slots<'_>, references: &mut [Reference<'_>]) {
    let mut contiguous = FxHashSet::default();
    for reference in references.iter() {
        if let Some(slot) = per_item_slot(slots, reference)
            && !is_element(module, reference)
        {
            contiguous.insert(slot);
        }
    }
    for reference in references {
        if per_item_slot(slots, reference).is_some_and(|slot| !contiguous.contains(&slot)) {
            reference.form = Form::Interleaved;
        }
    }
}

/// The slot whose memory the reference reaches, if that is one that could be interleaved.
fn per_item_slot(slots: Slots<'_>, reference: &Reference<'_>) -> Option<usize> {
    let slot = reference.slot?;
    let is_suited = slots[slot].storage == Storage::PerItem
        && !matches!(slots[slot].ty.innermost(), Type::Pointer(..));
    let is_reached =
        reference.effect != Effect::None && reference.used.access.length_call.is_none();
    (is_suited && is_reached).then_some(slot)
}

/// Whether the reference subscripts each dimension, as in `A[i][j]`, and makes no pointer to the element.
fn is_element(module: &Module, reference: &Reference<'_>) -> bool {
    let mut array = reference.used.name;
    while module.types.is_array(module[array].ty) {
        let Some(above) = module[array].parent else {
            return false;
        };
        let is_subscript =
            matches!(module[above].kind, ExprKind::Index { base, .. } if base == array);
        // The array is not first in `i[A]`.
        let is_first = module[above].span.start == module[array].span.start;
        if !is_subscript || !is_first {
            return false;
        }
        array = above;
    }
    array != reference.used.name && reference.effect != Effect::Escape
}
