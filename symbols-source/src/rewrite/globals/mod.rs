//! Takes over the variables that the source declares outside any stack frame.
//!
//! A `__device__`, `__constant__` or `global` variable becomes a symbol of the program. `constant` tables are left to
//! the driver while they are small. Otherwise they are *lifted* into one read-only buffer, and the program's whole
//! `constant` address space becomes `global const`, so that every pointer into a table keeps working.
//!
//! Either way the initialiser is evaluated here, and the declaration stays as a typedef, which spells the type in the
//! user's own terms:
//!
//! ```text
//! __device__ Cell cells[] = { {1}, {2} };     typedef __global Cell __sym_var0_cells[2];
//! ... cells[i] ...                            ... (*(__sym_var0_cells *)(__sym_variables + 16))[i] ...
//! ```

mod classify;
mod declarations;
mod flow;
mod image;
mod infer;
mod lift;
mod pointers;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;

pub use self::classify::table_bytes;
use self::classify::{Class, classify, named_numbers};
use self::flow::{Flow, Holder};
use self::image::Deferred;
use super::Rewriter;
use crate::catalog::{CACHE_LINE_BYTES, Slot, Storage};
use crate::layout::{Scalar, Type};
use crate::parse::{Place, Unit};
use crate::plan::{ProgramSlot, Stage};

/// Where a variable that has been taken over is.
#[derive(Clone, Copy)]
pub struct Home {
    pub slot: usize,
    /// From the start of the buffer that holds the slot.
    pub offset_bytes: usize,
    /// The declaration with the complete type.
    pub definition: usize,
}

#[derive(Default)]
pub struct Globals {
    /// By variable. Every declaration of one has an entry.
    pub homes: BTreeMap<usize, Home>,
    /// They follow the catalog's.
    pub slots: Vec<ProgramSlot>,
    /// Whether the `constant` address space has moved.
    pub is_lifted: bool,
    /// Whether `constant char *` is exempt from the move, so that it can point to string literals.
    keeps_strings: bool,
    /// The tables that the driver keeps.
    kept: BTreeSet<usize>,
    /// By variable, the pointers whose address space is inferred.
    holders: BTreeMap<usize, Holder>,
    flows: Vec<Flow>,
    /// The values that only the device can work out, by the variable whose initialiser has them.
    deferred: BTreeMap<usize, Vec<Deferred>>,
    /// The initialisers that are cut out of the text, in order.
    removed: Vec<Range<usize>>,
    /// The size of all deferred values so far.
    evaluated_bytes: usize,
    /// The names of all tables, lifted or not.
    pub table_names: Vec<String>,
}

/// All declarations of one variable.
struct Group {
    class: Class,
    declarations: Vec<usize>,
    /// The one with the initialiser, or else the last that is not `extern`.
    definition: Option<usize>,
}

impl Rewriter<'_> {
    pub(super) fn take_over_variables(&mut self, lifts: bool) {
        let mut groups = self.groups();
        groups.retain(|group| self.is_defined(group));
        let (tables, mut symbols): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| group.class == Class::Table);
        self.globals.table_names = tables
            .iter()
            .map(|group| self.unit.text(name_token(self.unit, group.declarations[0])).to_owned())
            .collect();
        let (lifted, kept) = if lifts { self.choose_lifted(tables) } else { (Vec::new(), tables) };
        self.globals.is_lifted = lifts;
        self.globals.kept = kept.into_iter().flat_map(|group| group.declarations).collect();

        symbols.sort_by_key(|group| group.class != Class::Constant);
        let mut end_bytes = 0;
        for group in &symbols {
            self.place_symbol(group, &mut end_bytes);
        }
        self.place_tables(&lifted);

        self.globals.removed.sort_by_key(|tokens| tokens.start);
    }

    fn groups(&mut self) -> Vec<Group> {
        let (unit, mut groups, mut by_name) = (self.unit, Vec::new(), FxHashMap::default());
        let numbers = named_numbers(unit);
        for (id, variable) in unit.variables.iter().enumerate() {
            let (Some(class), Some(name), Place::Declaration(declaration)) =
                (classify(unit, id, self.input), variable.name_token, variable.place)
            else {
                continue;
            };
            let class = if numbers.contains(&declaration) { Class::Table } else { class };
            let declaration = &unit.declarations[declaration];
            let is_linked = declaration.function.is_none() || declaration.is_extern;
            let index = if is_linked { *by_name.entry(unit.name(name)).or_insert(groups.len()) } else { groups.len() };
            if index == groups.len() {
                groups.push(Group { class, declarations: Vec::new(), definition: None });
            }
            let group: &mut Group = &mut groups[index];
            group.declarations.push(id);
            let has_value = group.definition.is_some_and(|other| unit.variables[other].initializer.is_some());
            if has_value && variable.initializer.is_some() {
                self.error(name, format!("`{}` is defined twice", unit.text(name)));
            } else if !has_value && (variable.initializer.is_some() || !declaration.is_extern) {
                (group.definition, group.class) = (Some(id), class);
            }
        }
        groups
    }

    /// An `extern` declaration with no definition is probably meant for a Rust symbol.
    fn is_defined(&mut self, group: &Group) -> bool {
        if group.definition.is_none() && group.class != Class::Table {
            let (catalog, token) = (self.environment.catalog, name_token(self.unit, group.declarations[0]));
            let (name, known) =
                (self.unit.text(token), self.environment.symbols.iter().map(|&index| catalog.symbols[index].name));
            let hint =
                crate::nearest(name, known).map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default();
            self.error(
                token,
                format!("`{name}` is declared `extern`, but neither the source nor Rust defines it{hint}"),
            );
        }
        group.definition.is_some()
    }

    /// Gives a variable its bytes after `end_bytes`.
    fn allot(&mut self, id: usize, least_align_bytes: usize, end_bytes: &mut usize) -> Option<Range<usize>> {
        let (variable, token) = (&self.unit.variables[id], name_token(self.unit, id));
        let (name, ty, most_bytes) =
            (self.unit.text(token), &variable.ty.ty, self.environment.device.most_allocation_bytes);
        let advice = crate::cuda::advice(&ty.innermost().to_string());
        let message = match ty.layout().zip(variable.least_align_bytes.filter(|&bytes| bytes <= 128)) {
            Some((layout, asked_bytes)) => {
                let start = end_bytes.next_multiple_of(layout.align_bytes.max(asked_bytes).max(least_align_bytes));
                if let Some(end) = start.checked_add(layout.size_bytes).filter(|&end| end <= most_bytes) {
                    *end_bytes = end;
                    return Some(start..end);
                }
                format!(
                    "`{name}` has {} bytes, and does not fit the {most_bytes} that the device allows in one allocation",
                    layout.size_bytes
                )
            }
            None if ty.innermost().to_string() == "long long" => {
                format!("`{name}` is a `long long`, which OpenCL C reserves; its `long` has 64 bits")
            }
            None if advice.is_some() => advice.unwrap_or_default(),
            None => format!(
                "cannot work out the size and alignment of `{name}`, a `{ty}`; use lengths that the source defines, \
                 ordinary members, and no `#pragma pack` or alignment above 128"
            ),
        };
        self.error(token, message);
        None
    }

    fn place_symbol(&mut self, group: &Group, end_bytes: &mut usize) -> Option<()> {
        let (unit, id) = (self.unit, group.definition?);
        let (ty, token) = (&unit.variables[id].ty.ty, name_token(unit, id));
        if ty.holds_pointer() {
            let advice = "store an index, or declare a `Buffer` symbol in Rust";
            self.error(
                token,
                format!(
                    "`{}` holds a pointer, but device addresses change between launches; {advice}",
                    unit.text(token)
                ),
            );
            return None;
        }
        let is_large = Storage::for_value(ty) == Storage::Own;
        let least_align_bytes = if ty.size_bytes() >= Some(CACHE_LINE_BYTES) { CACHE_LINE_BYTES } else { 1 };
        let bytes = if is_large { self.allot(id, 1, &mut 0) } else { self.allot(id, least_align_bytes, end_bytes) }?;
        let home =
            Home { slot: self.slots.len() + self.globals.slots.len(), offset_bytes: bytes.start, definition: id };
        self.settle(group, home);
        let mut image = Vec::new();
        self.evaluate(id, 0, &mut image);
        let name = match function_of(unit, id) {
            Some(function) => format!("{}::{}", unit.names.text(unit.functions[function].name), unit.text(token)),
            None => unit.text(token).to_owned(),
        };
        let storage = if is_large { Storage::Own } else { Storage::Member(bytes) };
        let slot =
            Slot { name, is_constant: group.class == Class::Constant, is_scratch: false, ty: ty.clone(), storage };
        self.globals.slots.push(ProgramSlot { slot, initial: image, patches: Vec::new(), is_visible: true });
        Some(())
    }

    fn place_tables(&mut self, tables: &[Group]) {
        let (slot, mut end_bytes, mut placed) = (self.slots.len() + self.globals.slots.len(), 0, Vec::new());
        for (group, id) in tables.iter().filter_map(|group| Some((group, group.definition?))) {
            if let Some(bytes) = self.allot(id, 16, &mut end_bytes) {
                self.settle(group, Home { slot, offset_bytes: bytes.start, definition: id });
                placed.push((id, bytes.start));
            }
        }
        if placed.is_empty() {
            return;
        }
        let mut image = Vec::new();
        for (id, offset_bytes) in placed {
            self.input.driver.progress(Stage::Tables, offset_bytes as f32 / end_bytes.max(1) as f32);
            self.evaluate(id, offset_bytes, &mut image);
        }
        let ty = Type::array(Type::Scalar(Scalar::UChar), end_bytes.max(1));
        let slot =
            Slot { name: "constants".to_owned(), is_constant: true, is_scratch: false, ty, storage: Storage::Own };
        self.globals.slots.push(ProgramSlot { slot, initial: image, patches: Vec::new(), is_visible: false });
    }

    fn settle(&mut self, group: &Group, home: Home) {
        let unit = self.unit;
        for &id in &group.declarations {
            self.globals.homes.insert(id, home);
            if id != home.definition {
                self.check_redeclaration(id, &unit.variables[home.definition].ty.ty, "its definition");
            }
        }
    }
}

pub fn name_token(unit: &Unit, variable: usize) -> usize {
    let variable = &unit.variables[variable];
    variable.name_token.unwrap_or(variable.declarator.start)
}

fn function_of(unit: &Unit, variable: usize) -> Option<usize> {
    match unit.variables[variable].place {
        Place::Declaration(declaration) => unit.declarations[declaration].function,
        Place::Parameter => None,
    }
}
