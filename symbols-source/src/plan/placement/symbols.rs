//! Gives each of the source's symbols a slot. The small ones share a buffer, and each large one has its own.

use std::ops::Range;

use super::{Home, Placement};
use crate::interface::catalog::{LARGE_BYTES, Member, Slot, Storage, pack};
use crate::interface::launch::ProgramSlot;
use crate::layout::Layout;
use crate::plan::Input;
use crate::plan::initial::{Evaluation, Initialized};
use crate::plan::lifting::{Lifting, MOST_ALIGN_BYTES};
use crate::settings::options::Host;
use crate::syntax::{Class, Exporter, Id, Module, Variable};
use crate::text::diagnostic::Fault;
use crate::text::names::{UNIT_PREFIX, as_written, numbered};

pub fn place(
    input: Input<'_>,
    lifting: &Lifting,
    mut symbols: Vec<(Id<Variable>, Layout)>,
    placement: &mut Placement,
    evaluation: &mut Evaluation<'_>,
    faults: &mut Vec<Fault>,
) {
    let Input {
        module,
        environment,
        ..
    } = input;
    symbols.sort_by_key(|&(id, _)| !is_constant(module, id));
    let places = places(input, lifting, &symbols);
    let mut exporter = Exporter::new(module, &environment.structs.structs);
    for ((id, _), bytes) in symbols.into_iter().zip(places) {
        let variable = &module.variables[id];
        let position = placement.slots.len();
        placement.homes[id] = Some(Home {
            slot: environment.catalog.slots.len() + position,
            offset_bytes: bytes.as_ref().map_or(0, |bytes| bytes.start),
        });
        let slot = Slot {
            name: host_name(module, id),
            is_constant: is_constant(module, id),
            is_scratch: false,
            is_frozen: false,
            ty: exporter.ty(variable.ty),
            storage: bytes.map_or(Storage::Own, Storage::Member),
        };
        let mut own = ProgramSlot {
            slot,
            initial: Vec::new(),
            patches: Vec::new(),
            relocations: Vec::new(),
            is_visible: true,
        };
        if let Some(initializer) = variable.initializer {
            let object = Initialized {
                owner: id,
                ty: variable.ty,
                init: initializer.value,
                base_bytes: 0,
            };
            if let Err(fault) = evaluation.write(object, position, &mut own) {
                faults.push(fault);
            }
        }
        placement.slots.push(own);
    }
    number_namesakes(input, placement);
}

fn is_constant(module: &Module, id: Id<Variable>) -> bool {
    module.variables[id].class == Class::Constant
}

/// The bytes that each symbol has in the shared buffer. A large symbol has none there.
fn places(
    input: Input<'_>,
    lifting: &Lifting,
    symbols: &[(Id<Variable>, Layout)],
) -> Vec<Option<Range<usize>>> {
    let large_bytes = large_bytes(input, lifting, symbols);
    let mut positions = Vec::new();
    let mut members = Vec::new();
    for (position, &(id, layout)) in symbols.iter().enumerate() {
        if layout.size_bytes <= large_bytes {
            positions.push(position);
            members.push(Member {
                layout,
                is_constant: is_constant(input.module, id),
            });
        }
    }
    let mut places = vec![None; symbols.len()];
    for (position, bytes) in positions.into_iter().zip(pack(&members)) {
        places[position] = Some(bytes);
    }
    places
}

/// The size above which a symbol gets a buffer of its own. Under the layer each buffer that a pointer leads into takes
/// one of the few regions, so there a program that stores pointers keeps its symbols together if they fit.
fn large_bytes(input: Input<'_>, lifting: &Lifting, symbols: &[(Id<Variable>, Layout)]) -> usize {
    let total_bytes = symbols
        .iter()
        .map(|(_, layout)| layout.size_bytes.saturating_add(MOST_ALIGN_BYTES))
        .fold(0, usize::saturating_add);
    let fits = total_bytes <= input.environment.device.most_allocation_bytes;
    if input.options.host != Host::Runtime && lifting.has_regions && fits {
        usize::MAX
    } else {
        LARGE_BYTES
    }
}

/// The name by which the host asks for a symbol. Units can each have a `static` of one name, which then has its unit's too.
fn host_name(module: &Module, id: Id<Variable>) -> String {
    let name = module.symbol_name(id);
    let is_renamed = name
        .strip_prefix(UNIT_PREFIX)
        .is_some_and(|rest| rest.starts_with(char::is_numeric));
    match module
        .text
        .unit(module.name_token(module.variables[id].declarator))
    {
        Some(unit) if is_renamed => format!("{}::{}", unit.name, as_written(&name)),
        _ => as_written(&name),
    }
}

/// Blocks of one function can each have a `static` of one name. They become `f::n#1`, `f::n#2` and so on, in the order of
/// the source.
fn number_namesakes(input: Input<'_>, placement: &mut Placement) {
    let first = input.environment.catalog.slots.len();
    let homes = placement.homes.iter().filter_map(|(_, home)| *home);
    let indices: Vec<_> = homes.map(|home| home.slot - first).collect();
    let names = indices
        .iter()
        .map(|&index| placement.slots[index].slot.name.clone());
    for (index, name) in indices.iter().zip(numbered(names.collect())) {
        placement.slots[*index].slot.name = name;
    }
}
