//! Chooses which static variables are taken from the driver, and whether the `constant` address space moves.
//!
//! Each variable first gets the fate that it needs by itself. A lifted table is in `global` memory, so if a `constant`
//! pointer could lead to one, all such pointers must become `global const`. That in turn lifts every other table that a
//! pointer can lead to.

use super::Input;
use super::risks::{has_risky_hidden_table, is_risky};
use crate::analysis::{Effect, Object, Storing, is_printed, parent_kind};
use crate::interface::catalog::CACHE_LINE_BYTES;
use crate::layout::Space;
use crate::settings::options::{Host, Options};
use crate::syntax::{
    Class, ExprId, ExprKind, Id, Length, Module, Table, TypeKind, Value, Variable,
};
use crate::text::diagnostic::{Fault, nearest};

/// Tables above this size in all are lifted even where they would fit, since drivers compile them so slowly.
const LARGE_TABLES_BYTES: usize = 64 << 10;

/// A table up to this size stays with the driver if nothing points into it. Compilers can fold it.
const SMALL_BYTES: usize = 256;

/// Every buffer starts on a multiple of this, so nothing in one can be sure of more.
pub const MOST_ALIGN_BYTES: usize = CACHE_LINE_BYTES;

/// What becomes of a variable.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Fate {
    /// The driver keeps it.
    #[default]
    Kept,
    /// It is a number that needs no storage, and each use becomes its value.
    Folded,
    /// It becomes a symbol of the program.
    Symbol,
    /// It goes into the buffer of tables.
    Lifted,
}

pub struct Lifting {
    pub fates: Table<Variable, Fate>,
    /// Whether the `constant` address space becomes `global const`.
    pub moves: bool,
    /// Whether that space moves only for speed.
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
        options,
        ..
    } = input;
    let variables = module.variables.iter();
    let faults: Vec<_> = variables.filter_map(|(id, _)| mistake(input, id)).collect();
    if !faults.is_empty() {
        return Err(faults);
    }
    let has_regions = match facts.spaces.memory.storing {
        Storing::No => false,
        // Under the layer, the pointers in an application's buffers are its own, such as those of shared virtual memory.
        Storing::InBuffers => is_free && options.host == Host::Runtime,
        Storing::Yes => true,
    };
    let may_lift = !options.has(Options::KEEP_CONSTANTS);
    let usage = usage(input);
    let mut fates = module.variables.map(|id, _| own_fate(input, id, usage[id]));

    let must_move = options.has(Options::GLOBAL_CONSTANTS)
        || (may_lift && needs_move(input, &fates, &usage, has_regions));
    let is_by_choice =
        !must_move && may_lift && is_free && tables_bytes(module) > LARGE_TABLES_BYTES;
    let moves = must_move || is_by_choice;
    if !moves && let Some(mixed) = &facts.spaces.found.mixed {
        return Err(vec![mixed.clone()]);
    }
    if has_regions && let Some(fault) = cannot_store_pointers(input, moves) {
        return Err(vec![fault]);
    }
    if moves {
        lift_with_space(input, &usage, &mut fates);
    }
    if may_lift {
        lift_dependents(module, &usage, &mut fates);
    }
    Ok(Lifting {
        fates,
        moves,
        is_by_choice,
        has_regions,
    })
}

/// What all the uses of a static variable come to.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// Whether a pointer to it is made, whose address space matters.
    escapes: bool,
    /// Whether it is the operand of `&`.
    is_addressed: bool,
    /// Whether it is an array that is used before its length is known, of which rusticl dies.
    is_used_early: bool,
}

fn usage(Input { module, facts, .. }: Input<'_>) -> Table<Variable, Usage> {
    let mut all: Table<Variable, Usage> = module.variables.blank();
    for used in &facts.uses {
        let Object::Variable(id) = used.object else {
            continue;
        };
        let usage = &mut all[id];
        let kind = module.types.kind(module[used.name].ty);
        usage.is_used_early |= matches!(kind, TypeKind::Array(_, Length::Missing));
        usage.escapes |= used.access.effect == Effect::Escape && !is_printed(module, used.name);
        // Even in `sizeof`, an argument must be in its parameter's address space.
        usage.escapes |= is_in_unevaluated_call(module, used.name);
        let above = parent_kind(module, used.access.whole);
        usage.is_addressed |= matches!(above, Some(ExprKind::AddressOf(_)));
    }
    all
}

/// The fate that a variable has whether or not the address space moves.
fn own_fate(input: Input<'_>, id: Id<Variable>, usage: Usage) -> Fate {
    let module = input.module;
    let memory = &input.facts.spaces.memory;
    let variable = &module.variables[id];
    let may_lift = || !input.options.has(Options::KEEP_CONSTANTS);
    let is_number = literal_value(module, id).is_some() && !usage.is_addressed;
    let has_space = module.types.qualifiers(variable.ty).space.is_some();
    match variable.class {
        _ if !variable.is_defined => Fate::Kept,
        Class::Constant if is_number && !has_space => Fate::Folded,
        Class::Table {
            is_in_portable_scope,
        } if is_number && !is_in_portable_scope => Fate::Folded,
        _ if memory.read_only.contains(&id) || memory.pointing_out.contains(&id) => Fate::Lifted,
        Class::Mutable | Class::Constant => Fate::Symbol,
        Class::Table { .. } if may_lift() && (usage.is_used_early || is_risky(input, variable)) => {
            Fate::Lifted
        }
        _ => Fate::Kept,
    }
}

/// The tables that the source defines.
fn tables(module: &Module) -> impl Iterator<Item = (Id<Variable>, &Variable)> {
    let variables = module.variables.iter();
    variables.filter(|(_, variable)| variable.class.is_table() && variable.is_defined)
}

fn tables_bytes(module: &Module) -> usize {
    tables(module)
        .filter_map(|(_, table)| module.types.size_bytes(table.ty))
        .fold(0, usize::saturating_add)
}

/// Whether the program only works if the `constant` address space moves.
fn needs_move(
    input: Input<'_>,
    fates: &Table<Variable, Fate>,
    usage: &Table<Variable, Usage>,
    has_regions: bool,
) -> bool {
    let module = input.module;
    let spaces = &input.facts.spaces;
    let holds_pointer = |id: Id<Variable>| module.types.holds_pointer(module.variables[id].ty);
    let is_too_large = tables_bytes(module) > input.environment.device.most_constant_bytes;
    let mixes_spaces = spaces.found.mixed.is_some()
        || (spaces.found.has_mismatch && tables(module).next().is_some());
    let points_into_lifted = tables(module)
        .any(|(id, _)| fates[id] == Fate::Lifted && (usage[id].escapes || holds_pointer(id)));
    let stores_pointers = (has_regions && spaces.memory.stores_constant)
        || spaces.memory.read_only.iter().any(|&id| holds_pointer(id));
    is_too_large
        || mixes_spaces
        || points_into_lifted
        || stores_pointers
        || has_risky_hidden_table(input)
}

/// The error for a program with stored pointers, if this device or these options rule them out.
fn cannot_store_pointers(Input { module, facts, .. }: Input<'_>, moves: bool) -> Option<Fault> {
    let types = &module.types;
    let message = if types.pointer_size_bytes != size_of::<u64>() {
        format!(
            "a symbol or a buffer cannot hold a pointer on this device, whose addresses have {} bits",
            8 * types.pointer_size_bytes
        )
    } else if facts.spaces.memory.stores_constant && !moves {
        format!(
            "a symbol or a buffer cannot hold a `constant` pointer with `{}`",
            Options::KEEP_CONSTANTS
        )
    } else {
        return None;
    };
    let mut declarators = module.declarators.iter();
    let holder = declarators.find(|(_, it)| it.name.is_some() && types.holds_pointer(it.ty));
    let at = holder.map_or(0, |(id, _)| module.name_token(id));
    Some(module.text.fault(at, message))
}

/// Lifts the tables once the address space moves. Only one that has nothing to do with pointers can stay.
fn lift_with_space(
    input: Input<'_>,
    usage: &Table<Variable, Usage>,
    fates: &mut Table<Variable, Fate>,
) {
    let module = input.module;
    let mut room_bytes = input.environment.device.most_constant_bytes / 4;
    for (id, table) in tables(module) {
        if fates[id] != Fate::Kept {
            continue;
        }
        let size_bytes = module.types.size_bytes(table.ty).unwrap_or(0);
        let can_stay = !usage[id].escapes && !module.types.holds_pointer(table.ty);
        if can_stay && size_bytes <= SMALL_BYTES.min(room_bytes) {
            room_bytes -= size_bytes;
        } else if !can_stay || can_place(module, table) {
            fates[id] = Fate::Lifted;
        }
    }
}

/// Lifts each table whose initialiser names a lifted one, since the driver could not work that initialiser out.
fn lift_dependents(
    module: &Module,
    usage: &Table<Variable, Usage>,
    fates: &mut Table<Variable, Fate>,
) {
    for (id, table) in tables(module) {
        let names_lifted = |inner: ExprId| match module[inner].kind {
            ExprKind::Variable(other, _) if !module[inner].context.is_unevaluated => {
                fates[other] == Fate::Lifted
                    && (literal_value(module, other).is_none() || usage[other].is_addressed)
            }
            _ => false,
        };
        if fates[id] == Fate::Kept
            && !usage[id].escapes
            && let Some(initializer) = table.initializer
            && initializer.expressions.ids().any(names_lifted)
        {
            fates[id] = Fate::Lifted;
        }
    }
}

/// Whether the host can give the variable its bytes.
fn can_place(module: &Module, variable: &Variable) -> bool {
    let align_bytes = module
        .types
        .layout(variable.ty)
        .and_then(|layout| variable.alignment.at_least(layout.align_bytes));
    align_bytes.is_some_and(|align_bytes| align_bytes <= MOST_ALIGN_BYTES)
}

fn is_in_unevaluated_call(module: &Module, id: ExprId) -> bool {
    let outward = std::iter::successors(Some(id), |&id| module[id].parent);
    outward
        .take_while(|&id| module[id].context.is_unevaluated)
        .any(|id| matches!(module[id].kind, ExprKind::Call { .. }))
}

/// The error for a static variable that nothing defines, or that is too large.
fn mistake(input: Input<'_>, id: Id<Variable>) -> Option<Fault> {
    let module = input.module;
    let variable = &module.variables[id];
    if !variable.class.is_static() {
        return None;
    }
    let name = module.variable_name(id);
    let most_bytes = input.environment.device.most_allocation_bytes;
    let message = match module.types.size_bytes(variable.ty) {
        _ if !variable.is_defined && !variable.class.is_table() => undefined(input, name),
        Some(size_bytes) if size_bytes > most_bytes && variable.is_defined => format!(
            "`{name}` has {size_bytes} bytes, and does not fit the {most_bytes} that the device allows in one allocation"
        ),
        _ => return None,
    };
    Some(
        module
            .text
            .fault(module.name_token(variable.declarator), message),
    )
}

fn undefined(
    Input {
        environment,
        options,
        ..
    }: Input<'_>,
    name: &str,
) -> String {
    if options.host != Host::Runtime {
        return format!("`{name}` is declared `extern`, but no source of the program defines it");
    }
    // The declaration is probably meant for a Rust symbol.
    let symbols = &environment.catalog.symbols;
    let known = environment
        .symbols
        .iter()
        .map(|&index| symbols[index].name.as_str());
    let hint = nearest(name, known)
        .map(|nearest| format!("; did you mean `{nearest}`?"))
        .unwrap_or_default();
    format!("`{name}` is declared `extern`, but neither the source nor Rust defines it{hint}")
}
