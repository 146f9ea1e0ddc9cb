//! Gives each variable that is taken from the driver its bytes, and works out what they start as.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Input;
use super::bytes::no_address;
use super::initial::{Deferred, Evaluation, Link};
use super::lifting::{Fate, Lifting, MOST_ALIGN_BYTES};
use super::pointers::encoded;
use crate::analysis::{Access, Effect};
use crate::check::{reach, text_bytes};
use crate::interface::catalog::{LARGE_BYTES, Member, Slot, Storage, pack};
use crate::interface::launch::{ProgramSlot, Relocation};
use crate::layout::{Layout, Scalar, Type};
use crate::settings::options::Host;
use crate::syntax::{
    Class, Exporter, ExprId, ExprKind, Id, Init, Length, Module, Table, Target, TypeId, TypeKind,
    Variable,
};
use crate::text::diagnostic::Fault;
use crate::text::names::{UNIT_PREFIX, as_written, numbered};

/// Tables are often read as vectors.
const TABLE_ALIGN_BYTES: usize = 16;

/// Where a variable that has been taken over is.
#[derive(Clone, Copy)]
pub struct Home {
    pub slot: usize,
    /// From the start of the buffer that holds the slot.
    pub offset_bytes: usize,
}

pub struct Placement {
    pub homes: Table<Variable, Option<Home>>,
    /// They follow the catalog's.
    pub slots: Vec<ProgramSlot>,
    /// The slot that holds the lifted tables.
    pub tables: Option<usize>,
    /// Where each table, string and compound literal is in that slot.
    pub offsets_bytes: FxHashMap<Target, usize>,
    /// How many of that slot's first bytes are text.
    pub text_bytes: usize,
    /// The values that only the device can work out, by the variable whose initialiser has them.
    pub deferred: BTreeMap<Id<Variable>, Vec<Deferred>>,
}

pub fn place(
    input: Input<'_>,
    lifting: &Lifting,
    progress: &dyn Fn(f32),
    faults: &mut Vec<Fault>,
) -> Placement {
    let module = input.module;
    let (slots, tables, offsets_bytes, text_bytes, deferred) = Default::default();
    let mut placement = Placement {
        homes: module.variables.blank(),
        slots,
        tables,
        offsets_bytes,
        text_bytes,
        deferred,
    };
    let mut with_fate = |fate| -> Vec<_> {
        let variables = lifting.fates.iter().filter(|&(_, &other)| other == fate);
        variables
            .filter_map(|(id, _)| {
                Some((
                    id,
                    layout(input, id, fate)
                        .map_err(|fault| faults.push(fault))
                        .ok()?,
                ))
            })
            .collect()
    };
    let (symbols, tables) = (with_fate(Fate::Symbol), with_fate(Fate::Lifted));
    let mut evaluation = Evaluation::new(module);
    let literals = symbols
        .iter()
        .flat_map(|&(owner, _)| literals(module, owner))
        .collect();
    let large_bytes = large_bytes(input, lifting, &symbols);
    place_symbols(
        input,
        symbols,
        large_bytes,
        &mut placement,
        &mut evaluation,
        faults,
    );
    number_namesakes(input, &mut placement);
    if faults.is_empty() {
        faults.extend(
            place_tables(
                input,
                tables,
                literals,
                lifting.moves,
                &mut placement,
                &mut evaluation,
                progress,
            )
            .err(),
        );
    }
    if faults.is_empty() {
        faults.extend(
            evaluation
                .links
                .iter()
                .filter_map(|link| resolve(input, lifting, link, &mut placement).err()),
        );
    }
    placement.deferred = evaluation.deferred;
    placement
}

/// Completes a pointer in an initial value, or leaves that to the runtime if it chooses the regions.
fn resolve(
    Input {
        module,
        environment,
        ..
    }: Input<'_>,
    lifting: &Lifting,
    link: &Link,
    placement: &mut Placement,
) -> Result<(), Fault> {
    let in_tables = placement
        .tables
        .zip(placement.offsets_bytes.get(&link.target).copied());
    let found = in_tables.or_else(|| match link.target {
        _ if !lifting.has_regions => None,
        Target::Variable(id) => placement.homes[id].map(|home| (home.slot, 0)),
        Target::Slot(slot) => matches!(
            environment.catalog.slots[slot].storage,
            Storage::Member(_) | Storage::Own
        )
        .then_some((slot, 0)),
        _ => None,
    });
    let (target, start_bytes) = found.ok_or_else(|| no_address(module, link.token))?;
    let (own, size_bytes) = (
        &mut placement.slots[link.slot],
        module.types.pointer_size_bytes,
    );
    let (bytes, mut given) = (&mut own.initial[link.at_bytes..][..size_bytes], [0; 8]);
    given[..size_bytes].copy_from_slice(bytes);
    let offset_bytes = i64::from_le_bytes(given).wrapping_add(start_bytes as i64);
    let bits = if lifting.has_regions {
        offset_bytes as u64
    } else {
        encoded(offset_bytes, size_bytes)
    };
    bytes.copy_from_slice(&bits.to_le_bytes()[..size_bytes]);
    own.relocations
        .extend(lifting.has_regions.then_some(Relocation {
            at_bytes: link.at_bytes,
            target,
        }));
    Ok(())
}

fn layout(
    Input { module, facts, .. }: Input<'_>,
    id: Id<Variable>,
    fate: Fate,
) -> Result<Layout, Fault> {
    let shows_addresses = facts.spaces.found.shows_addresses;
    let (variable, types, name) = (
        &module.variables[id],
        &module.types,
        module.variable_name(id),
    );
    let layout = types.layout(variable.ty).and_then(|layout| {
        Some(Layout {
            align_bytes: variable.alignment.at_least(layout.align_bytes)?,
            ..layout
        })
    });
    let (element, reach_bytes) = (
        types.innermost(variable.ty),
        flexible_reach_bytes(module, variable),
    );
    let overflows = layout.is_some_and(|layout| reach_bytes > layout.size_bytes);
    let layout = layout.map(|layout| Layout {
        size_bytes: layout.size_bytes.max(reach_bytes),
        ..layout
    });
    let message = match (layout, fate) {
        (_, Fate::Symbol) if overflows => format!("the initialiser of `{name}` goes past its size; give its last member a length"),
        (_, Fate::Symbol) if matches!(types.kind(element), TypeKind::LongLong { .. }) => {
            format!("`{name}` is a `long long`, which OpenCL C reserves; its `long` has 64 bits")
        }
        (Some(layout), _) if layout.align_bytes <= MOST_ALIGN_BYTES => return Ok(layout),
        // Only an address that becomes an integer could show that it has less.
        (Some(layout), _) if types.layout(variable.ty).is_some_and(|own| own.align_bytes <= MOST_ALIGN_BYTES) && !shows_addresses => {
            return Ok(Layout { align_bytes: MOST_ALIGN_BYTES, ..layout });
        }
        (Some(_), _) => format!("`{name}` asks for more than the {MOST_ALIGN_BYTES} bytes of alignment that a buffer is sure to have"),
        (None, _) if types.holds_bit_field(element) => {
            format!("the type of `{name}` has bit-fields, which OpenCL C lacks; use whole integers, with masks and shifts")
        }
        (None, _) => crate::builtins::advice::advice(&Exporter::describe(module, element)).unwrap_or_else(|| {
            // A mistake in the initialiser is why an array has no length.
            let cause = variable.initializer.and_then(|initializer| Evaluation::check(module, variable.ty, initializer.value));
            let ty = Exporter::describe(module, variable.ty);
            cause.map_or_else(
                || format!("cannot work out the size and alignment of `{name}`, a `{ty}`; use types, lengths and alignments that the source defines"),
                |cause| cause.message.into(),
            )
        }),
    };
    Err(module
        .text
        .fault(module.name_token(variable.declarator), message))
}

/// How far the initialiser reaches, if it is of a struct, whose last member can be an array of any length.
fn flexible_reach_bytes(module: &Module, variable: &Variable) -> usize {
    let types = &module.types;
    let last = |&ty: &TypeId| Some(types.records[types.record(ty)?].members.last()?.ty);
    let is_flexible = std::iter::successors(Some(variable.ty), last)
        .any(|ty| matches!(types.kind(ty), TypeKind::Array(_, Length::Missing)));
    variable
        .initializer
        .filter(|_| is_flexible)
        .map_or(0, |initializer| {
            reach(module, variable.ty, initializer.value).end_bytes
        })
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

fn place_symbols(
    Input {
        module,
        environment,
        ..
    }: Input<'_>,
    mut symbols: Vec<(Id<Variable>, Layout)>,
    large_bytes: usize,
    placement: &mut Placement,
    evaluation: &mut Evaluation<'_>,
    faults: &mut Vec<Fault>,
) {
    let is_constant = |id: Id<Variable>| module.variables[id].class == Class::Constant;
    symbols.sort_by_key(|&(id, _)| !is_constant(id));
    let small = symbols
        .iter()
        .filter(|(_, layout)| layout.size_bytes <= large_bytes);
    let members: Vec<_> = small
        .map(|&(id, layout)| Member {
            layout,
            is_constant: is_constant(id),
        })
        .collect();
    let (mut places, mut exporter) = (
        pack(&members).into_iter(),
        Exporter::new(module, &environment.structs.structs),
    );
    for (id, layout) in symbols {
        let (variable, bytes) = (
            &module.variables[id],
            (layout.size_bytes <= large_bytes)
                .then(|| places.next())
                .flatten(),
        );
        let index = environment.catalog.slots.len() + placement.slots.len();
        placement.homes[id] = Some(Home {
            slot: index,
            offset_bytes: bytes.as_ref().map_or(0, |bytes| bytes.start),
        });
        let name = module.symbol_name(id);
        // Units can each have a `static` of one name.
        let is_renamed = name
            .strip_prefix(UNIT_PREFIX)
            .is_some_and(|rest| rest.starts_with(char::is_numeric));
        let unit = module
            .text
            .unit(module.name_token(variable.declarator))
            .filter(|_| is_renamed);
        let name = unit
            .map(|unit| format!("{}::", unit.name))
            .unwrap_or_default()
            + &as_written(&name);
        let (ty, storage) = (
            exporter.ty(variable.ty),
            bytes.map_or(Storage::Own, Storage::Member),
        );
        let slot = Slot {
            name,
            is_constant: is_constant(id),
            is_scratch: false,
            is_frozen: false,
            ty,
            storage,
        };
        let mut own = ProgramSlot {
            slot,
            initial: Vec::new(),
            patches: Vec::new(),
            relocations: Vec::new(),
            is_visible: true,
        };
        if let Some(initializer) = variable.initializer {
            faults.extend(
                evaluation
                    .write(
                        id,
                        variable.ty,
                        initializer.value,
                        0,
                        (placement.slots.len(), &mut own),
                    )
                    .err(),
            );
        }
        placement.slots.push(own);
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

/// A variable or a compound literal in the buffer of tables.
struct Entry {
    /// The variable that it is, or in whose initialiser it is.
    owner: Id<Variable>,
    target: Target,
    ty: TypeId,
    init: Option<Init>,
    layout: Layout,
}

/// The compound literals that a variable points into.
fn literals(module: &Module, owner: Id<Variable>) -> impl Iterator<Item = Entry> {
    let inside = module.variables[owner]
        .initializer
        .into_iter()
        .flat_map(|initializer| initializer.expressions.ids());
    inside.filter_map(move |id: ExprId| match module[id].kind {
        ExprKind::CompoundLiteral(_, init)
            if module.types.holds_pointer(module.variables[owner].ty)
                && Access::of(module, id).effect == Effect::Escape =>
        {
            Some(Entry {
                owner,
                target: Target::Literal(id),
                ty: module[id].ty,
                init: Some(init),
                layout: module.types.layout(module[id].ty)?,
            })
        }
        _ => None,
    })
}

/// Text comes first, so that `printf` can have a copy of just that.
fn place_tables(
    Input {
        module,
        facts,
        environment,
        ..
    }: Input<'_>,
    variables: Vec<(Id<Variable>, Layout)>,
    mut tables: Vec<Entry>,
    moves: bool,
    placement: &mut Placement,
    evaluation: &mut Evaluation<'_>,
    progress: &dyn Fn(f32),
) -> Result<(), Fault> {
    let (mut initial, mut known) = (Vec::new(), FxHashMap::default());
    for &text in facts.spaces.found.texts.iter().filter(|_| moves) {
        let bytes = text_bytes(module, text).ok_or_else(|| {
            module.fault(
                text,
                "cannot work out the bytes of this string, which must be lifted with the tables",
            )
        })?;
        let offset_bytes = *known.entry(bytes).or_insert_with_key(|bytes| {
            initial.extend(bytes);
            initial.len() - bytes.len()
        });
        placement
            .offsets_bytes
            .insert(Target::Text(text), offset_bytes);
    }
    for (owner, layout) in variables {
        let Variable {
            ty, initializer, ..
        } = module.variables[owner];
        tables.push(Entry {
            owner,
            target: Target::Variable(owner),
            ty,
            init: initializer.map(|it| it.value),
            layout,
        });
        tables.extend(literals(module, owner));
    }
    if tables.is_empty() && initial.is_empty() {
        return Ok(());
    }
    let is_text = |table: &Entry| {
        module.types.kind(module.types.innermost(table.ty)) == TypeKind::Scalar(Scalar::Char)
    };
    tables.sort_by_key(|table| !is_text(table));
    let (slot, mut end_bytes) = (
        environment.catalog.slots.len() + placement.slots.len(),
        initial.len(),
    );
    placement.text_bytes = end_bytes;
    for table in &tables {
        let (offset_bytes, most_bytes) = (
            end_bytes.next_multiple_of(table.layout.align_bytes.max(TABLE_ALIGN_BYTES)),
            environment.device.most_allocation_bytes,
        );
        end_bytes = offset_bytes.saturating_add(table.layout.size_bytes);
        if end_bytes > most_bytes {
            let message = format!(
                "with this one the tables have {end_bytes} bytes, and do not fit the {most_bytes} that the device allows in one allocation"
            );
            return Err(module.text.fault(
                module.name_token(module.variables[table.owner].declarator),
                message,
            ));
        }
        placement.offsets_bytes.insert(table.target, offset_bytes);
        placement.text_bytes = if is_text(table) {
            end_bytes
        } else {
            placement.text_bytes
        };
        if table.target == Target::Variable(table.owner) {
            placement.homes[table.owner] = Some(Home { slot, offset_bytes });
        }
    }
    let ty = Type::array(Type::Scalar(Scalar::UChar), end_bytes.max(1));
    let whole = Slot {
        name: "constants".to_owned(),
        is_constant: true,
        is_scratch: false,
        is_frozen: false,
        ty,
        storage: Storage::Own,
    };
    let mut own = ProgramSlot {
        slot: whole,
        initial,
        patches: Vec::new(),
        relocations: Vec::new(),
        is_visible: false,
    };
    for (table, init) in tables.iter().filter_map(|table| Some((table, table.init?))) {
        let offset_bytes = placement.offsets_bytes[&table.target];
        progress(offset_bytes as f32 / end_bytes.max(1) as f32);
        evaluation.write(
            table.owner,
            table.ty,
            init,
            offset_bytes,
            (placement.slots.len(), &mut own),
        )?;
    }
    placement.tables = Some(slot);
    placement.slots.push(own);
    Ok(())
}
