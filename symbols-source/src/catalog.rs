//! The symbols and types that Rust declares, and where each symbol is stored.
//!
//! Placement is a pure function of the declarations, so every program and every runtime agrees on it.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use crate::layout::{Layout, Struct, Type};

/// A `#[device_symbol]`.
pub struct Declaration {
    /// Its name in kernels.
    pub name: &'static str,
    /// Its Rust path and place, for messages.
    pub origin: String,
    /// Whether kernels can only read it.
    pub is_constant: bool,
    /// Its type.
    pub ty: Type,
}

/// A symbol that has been placed.
pub struct Symbol {
    /// Its name in kernels.
    pub name: &'static str,
    /// Its Rust path and place, for messages.
    pub origin: String,
    /// Indices into [`Catalog::slots`].
    pub slots: Range<usize>,
}

/// One separately stored part of a symbol.
#[derive(Clone, Debug)]
pub struct Slot {
    /// How kernels spell it.
    pub name: String,
    /// Whether kernels can only read it.
    pub is_constant: bool,
    /// The type that kernels see.
    pub ty: Type,
    /// Where it is.
    pub storage: Storage,
}

/// Where a [`Slot`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// These bytes of the symbol struct.
    Member(Range<usize>),
}

/// Everything that Rust declares.
#[derive(Default)]
pub struct Catalog {
    /// In the order that they were given.
    pub symbols: Vec<Symbol>,
    /// The parts of all symbols.
    pub slots: Vec<Slot>,
    /// The size of the symbol struct.
    pub struct_size_bytes: usize,
}

impl Catalog {
    /// Places the symbols.
    pub fn new(declarations: Vec<Declaration>) -> Self {
        let mut catalog = Self::default();
        for Declaration { name, origin, is_constant, ty } in declarations {
            let first = catalog.slots.len();
            catalog.slots.push(Slot { name: name.to_owned(), is_constant, ty, storage: Storage::Member(0..0) });
            catalog.symbols.push(Symbol { name, origin, slots: first..catalog.slots.len() });
        }
        catalog.struct_size_bytes = pack(catalog.slots.iter_mut());
        catalog
    }
}

/// Gives members their offsets, and returns the total size.
///
/// Constant symbols go together because kernels never change the bytes between them, so writes to any number of
/// them merge into one transfer.
fn pack<'a>(members: impl Iterator<Item = &'a mut Slot>) -> usize {
    let layout = |slot: &Slot| slot.ty.layout().unwrap_or(Layout { size_bytes: 0, align_bytes: 1 });
    let mut members: Vec<_> = members.collect();
    members.sort_by_key(|slot| (!slot.is_constant, layout(slot).size_bytes > 256, Reverse(layout(slot).align_bytes)));
    members.into_iter().fold(0, |end: usize, slot| {
        let Layout { size_bytes, align_bytes } = layout(slot);
        let start = end.next_multiple_of(align_bytes);
        slot.storage = Storage::Member(start..start + size_bytes);
        start + size_bytes
    })
}

/// Adds the Rust structs in `ty` that `found` lacks, each after the structs that it contains.
pub(crate) fn collect_structs(ty: &Type, found: &mut Vec<Arc<Struct>>) {
    let ty = ty.innermost();
    let Type::Struct(record) = ty else { return };
    if record.origin.is_some() && position_of(record, found).is_none() {
        for field in record.fields() {
            collect_structs(&field.ty, found);
        }
        found.push(record.clone());
    }
}

pub(crate) fn position_of(record: &Arc<Struct>, among: &[Arc<Struct>]) -> Option<usize> {
    let ty = Type::Struct(record.clone());
    among.iter().position(|other| other.name() == record.name() && ty.is_identical(&Type::Struct(other.clone())))
}
