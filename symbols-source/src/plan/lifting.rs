//! Chooses which static variables are taken from the driver, and whether the `constant` address space moves.

use super::Input;
use super::printing::is_printed;
use crate::analysis::{Access, Effect, Object, Storing};
use crate::check::{Constant, evaluate};
use crate::interface::catalog::CACHE_LINE_BYTES;
use crate::layout::Space;
use crate::settings::options::{Host, Options};
use crate::syntax::{
    Address, Class, ExprId, ExprKind, Id, Length, Module, Table, Target, TypeId, TypeKind, Value,
    Variable,
};
use crate::text::diagnostic::{Fault, nearest};

/// Tables above this size in all are lifted even where they would fit, since drivers compile them so slowly.
const LARGE_TABLES_BYTES: usize = 64 << 10;

/// A table up to this size stays with the driver if nothing points into it. Compilers can fold it.
const SMALL_BYTES: usize = 256;

/// Every buffer starts on a multiple of this, so nothing in one can be sure of more.
pub const MOST_ALIGN_BYTES: usize = CACHE_LINE_BYTES;

/// SPIR-V has no longer constant, and a driver that goes through it ends the process.
const MOST_ELEMENTS: usize = 65_532;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Fate {
    /// The driver keeps it.
    #[default]
    Kept,
    /// It is a number that needs no storage, and each use becomes its value.
    Folded,
    Symbol,
    /// It goes into the buffer of tables.
    Lifted,
}

pub struct Lifting {
    pub fates: Table<Variable, Fate>,
    /// Whether the `constant` address space becomes `global const`.
    pub moves: bool,
    /// Whether it moves only for speed.
    pub is_by_choice: bool,
    /// Whether pointers in memory are all in the stored form, and can lead to any region.
    pub has_regions: bool,
}

impl Lifting {
    /// Where the driver is told that something in `space` is.
    pub fn lowered(&self, space: Space) -> Space {
        if self.moves && space == Space::Constant {
            Space::Global
        } else {
            space
        }
    }
}

/// A variable's value, if a literal can stand for it.
pub fn literal_value(module: &Module, id: Id<Variable>) -> Option<Value> {
    module.variables[id]
        .value
        .filter(|value| module.language.has_double_literals || !matches!(value, Value::Double(_)))
}

/// `is_free` says whether to do what the program could do without: lift for speed, and store the pointers in buffers.
pub fn choose_lifting(input: Input<'_>, is_free: bool) -> Result<Lifting, Vec<Fault>> {
    let Input {
        module,
        facts,
        environment,
        options,
    } = input;
    let (types, device, may_lift) = (
        &module.types,
        environment.device,
        !options.has(Options::KEEP_CONSTANTS),
    );
    let memory = &facts.spaces.memory;
    // Under the layer, the pointers in an application's buffers are its own, such as those of shared virtual memory.
    let stores_in_buffers = is_free && options.host == Host::Runtime;
    let has_regions = memory.storing == Storing::Yes
        || (stores_in_buffers && memory.storing == Storing::InBuffers);
    let (mut escapes, mut is_addressed) = (
        module.variables.blank::<bool>(),
        module.variables.blank::<bool>(),
    );
    // rusticl dies on the use of an array whose length comes later.
    let mut is_used_early = module.variables.blank::<bool>();
    for used in &facts.uses {
        let Object::Variable(id) = used.object else {
            continue;
        };
        is_used_early[id] |= matches!(
            types.kind(module[used.name].ty),
            TypeKind::Array(_, Length::Missing)
        );
        escapes[id] |= used.access.effect == Effect::Escape && !is_printed(module, used.name);
        // Even in `sizeof`, an argument must be in its parameter's address space.
        escapes[id] |= module[used.name].context.is_unevaluated && is_in_call(module, used.name);
        is_addressed[id] |= module[used.access.whole]
            .parent
            .is_some_and(|it| matches!(module[it].kind, ExprKind::AddressOf(_)));
    }
    let mut fates = module.variables.map(|id, variable| {
        let is_number = literal_value(module, id).is_some() && !is_addressed[id];
        match variable.class {
            _ if !variable.is_defined => Fate::Kept,
            Class::Constant if is_number && types.qualifiers(variable.ty).space.is_none() => {
                Fate::Folded
            }
            Class::Table {
                is_in_portable_scope: false,
            } if is_number => Fate::Folded,
            _ if memory.read_only.contains(&id) || memory.pointing_out.contains(&id) => {
                Fate::Lifted
            }
            Class::Mutable | Class::Constant => Fate::Symbol,
            Class::Table { .. } if may_lift && (is_used_early[id] || is_risky(input, variable)) => {
                Fate::Lifted
            }
            _ => Fate::Kept,
        }
    });
    let faults: Vec<_> = module
        .variables
        .iter()
        .filter_map(|(id, _)| mistake(input, id))
        .collect();
    if !faults.is_empty() {
        return Err(faults);
    }

    let tables = || {
        module
            .variables
            .iter()
            .filter(|(_, variable)| variable.class.is_table() && variable.is_defined)
    };
    let size_bytes = tables()
        .filter_map(|(_, table)| types.size_bytes(table.ty))
        .fold(0, usize::saturating_add);
    let is_needed = size_bytes > device.most_constant_bytes
        || facts.spaces.found.mixed.is_some()
        || (facts.spaces.found.has_mismatch && tables().next().is_some())
        || tables().any(|(id, table)| {
            fates[id] == Fate::Lifted && (escapes[id] || types.holds_pointer(table.ty))
        })
        || (has_regions && memory.stores_constant)
        || memory
            .read_only
            .iter()
            .any(|&id| types.holds_pointer(module.variables[id].ty))
        || has_risky_pointers(input);
    let is_by_choice = may_lift
        && is_free
        && !is_needed
        && size_bytes > LARGE_TABLES_BYTES
        && !options.has(Options::GLOBAL_CONSTANTS);
    let moves = options.has(Options::GLOBAL_CONSTANTS) || (may_lift && is_needed) || is_by_choice;
    if let Some(mixed) = facts.spaces.found.mixed.as_ref().filter(|_| !moves) {
        return Err(vec![mixed.clone()]);
    }
    if has_regions
        && (types.pointer_size_bytes != size_of::<u64>() || (memory.stores_constant && !moves))
    {
        let message = match types.pointer_size_bytes {
            8 => format!(
                "a symbol or a buffer cannot hold a `constant` pointer with `{}`",
                Options::KEEP_CONSTANTS
            ),
            bytes => format!(
                "a symbol or a buffer cannot hold a pointer on this device, whose addresses have {} bits",
                8 * bytes
            ),
        };
        let holder = module
            .declarators
            .iter()
            .find(|(_, it)| it.name.is_some() && types.holds_pointer(it.ty));
        return Err(vec![
            module
                .text
                .fault(holder.map_or(0, |(id, _)| module.name_token(id)), message),
        ]);
    }
    let mut room_bytes = device.most_constant_bytes / 4;
    for (id, table) in tables().filter(|_| moves) {
        let size_bytes = types.size_bytes(table.ty).unwrap_or(0);
        let can_stay = size_bytes <= SMALL_BYTES.min(room_bytes)
            && !escapes[id]
            && !types.holds_pointer(table.ty);
        match fates[id] {
            Fate::Kept if can_stay => room_bytes -= size_bytes,
            Fate::Kept
                if !escapes[id] && !types.holds_pointer(table.ty) && !can_place(module, table) => {}
            Fate::Kept => fates[id] = Fate::Lifted,
            _ => {}
        }
    }
    // The driver cannot work out an initialiser that names what has been taken from it.
    for (id, table) in tables().filter(|_| may_lift) {
        let names_taken = |inner: ExprId| match module[inner].kind {
            ExprKind::Variable(other, _) if !module[inner].context.is_unevaluated => {
                fates[other] == Fate::Lifted
                    && (literal_value(module, other).is_none() || is_addressed[other])
            }
            _ => false,
        };
        if fates[id] == Fate::Kept
            && !escapes[id]
            && table
                .initializer
                .is_some_and(|it| it.expressions.ids().any(names_taken))
        {
            fates[id] = Fate::Lifted;
        }
    }
    Ok(Lifting {
        fates,
        moves,
        is_by_choice,
        has_regions,
    })
}

/// Whether the host can give the variable its bytes.
fn can_place(module: &Module, variable: &Variable) -> bool {
    let align_bytes = module
        .types
        .layout(variable.ty)
        .and_then(|layout| variable.alignment.at_least(layout.align_bytes));
    align_bytes.is_some_and(|align_bytes| align_bytes <= MOST_ALIGN_BYTES)
}

fn is_in_call(module: &Module, id: ExprId) -> bool {
    let outward = std::iter::successors(Some(id), |&id| module[id].parent);
    outward
        .take_while(|&id| module[id].context.is_unevaluated)
        .any(|id| matches!(module[id].kind, ExprKind::Call { .. }))
}

/// Whether some driver refuses the table or dies of it, or this one may.
fn is_risky(
    Input {
        module,
        environment,
        ..
    }: Input<'_>,
    table: &Variable,
) -> bool {
    let Some(initializer) = table.initializer.filter(|_| {
        table.class
            == Class::Table {
                is_in_portable_scope: true,
            }
    }) else {
        return true;
    };
    let is_pointed_into = |id| {
        matches!(module[id].kind, ExprKind::CompoundLiteral(..))
            && Access::of(module, id).effect == Effect::Escape
    };
    let is_triple = matches!(
        module.types.kind(module.types.innermost(table.ty)),
        TypeKind::Vector(_, 3)
    );
    has_long_array(module, table.ty)
        || (is_triple && environment.device.misreads_constant_triples)
        || (module.types.holds_pointer(table.ty)
            && (!environment.device.initializes_pointers
                || initializer.expressions.ids().any(is_pointed_into)))
}

fn has_long_array(module: &Module, ty: TypeId) -> bool {
    let types = &module.types;
    types
        .size_bytes(ty)
        .is_some_and(|size_bytes| size_bytes > MOST_ELEMENTS)
        && match types.kind(ty) {
            TypeKind::Array(element, Length::Known(length)) => {
                length > MOST_ELEMENTS || has_long_array(module, element)
            }
            // Its members need not be searched: nothing is lost by lifting one so large.
            _ => true,
        }
}

/// A compiler makes a hidden table of a local array or struct whose initialiser is constant, and of a string.
fn has_risky_pointers(
    Input {
        module,
        facts,
        environment,
        ..
    }: Input<'_>,
) -> bool {
    let is_address = |value| match evaluate(module, value) {
        Some(Constant::Address(Address {
            target: Target::Variable(id),
            ..
        })) => module.variables[id].class.is_table(),
        Some(Constant::Address(Address { target, .. })) => matches!(target, Target::Text(_)),
        _ => false,
    };
    facts
        .spaces
        .found
        .texts
        .iter()
        .any(|&text| has_long_array(module, module[text].ty))
        || (!environment.device.initializes_pointers
            && facts.spaces.found.placed.iter().any(|placed| {
                module[placed.value].context.function.is_some() && is_address(placed.value)
            }))
}

fn mistake(
    Input {
        module,
        environment,
        options,
        ..
    }: Input<'_>,
    id: Id<Variable>,
) -> Option<Fault> {
    let variable = Some(&module.variables[id]).filter(|variable| variable.class.is_static())?;
    let (name, most_bytes) = (
        module.variable_name(id),
        environment.device.most_allocation_bytes,
    );
    let message = match module.types.size_bytes(variable.ty) {
        _ if !variable.is_defined
            && !variable.class.is_table()
            && options.host != Host::Runtime =>
        {
            format!("`{name}` is declared `extern`, but no source of the program defines it")
        }
        // It is probably meant for a Rust symbol.
        _ if !variable.is_defined && !variable.class.is_table() => {
            let known = environment
                .symbols
                .iter()
                .map(|&index| environment.catalog.symbols[index].name.as_str());
            let hint = nearest(name, known)
                .map(|nearest| format!("; did you mean `{nearest}`?"))
                .unwrap_or_default();
            format!(
                "`{name}` is declared `extern`, but neither the source nor Rust defines it{hint}"
            )
        }
        Some(size_bytes) if size_bytes > most_bytes && variable.is_defined => {
            format!(
                "`{name}` has {size_bytes} bytes, and does not fit the {most_bytes} that the device allows in one allocation"
            )
        }
        _ => return None,
    };
    Some(
        module
            .text
            .fault(module.name_token(variable.declarator), message),
    )
}
