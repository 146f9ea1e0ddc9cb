//! One runtime's values of all symbols.

mod mirrored;
mod ranges;

use std::ops::Range;
use std::sync::Arc;

use self::mirrored::{Mirrored, Receipt};
use crate::memory::Memory;
use crate::stream::{Borrowed, Lane};
use crate::symbol::{Place, Registry, registry};
use crate::{Error, Result};

/// Some elements of a symbol.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    place: &'a Place,
    index: usize,
    /// `None` for all of them.
    count: Option<usize>,
    element_bytes: usize,
}

impl<'a> Selection<'a> {
    pub fn all<T>(place: &'a Place) -> Self {
        Self { place, index: 0, count: None, element_bytes: size_of::<T>() }
    }

    pub fn some<T>(place: &'a Place, index: usize, count: usize) -> Self {
        Self { place, index, count: Some(count), element_bytes: size_of::<T>() }
    }
}

pub struct Storage {
    /// The symbol struct.
    pub symbols: Mirrored,
}

fn initial_struct(Registry { catalog, descriptors, .. }: &Registry) -> Vec<u8> {
    let mut bytes = vec![0; catalog.struct_size_bytes];
    for (descriptor, symbol) in descriptors.iter().zip(&catalog.symbols) {
        let symbols_source::Storage::Member(member) = &catalog.slots[symbol.slots.start].storage;
        descriptor.initial.write(&mut bytes[member.clone()]);
    }
    bytes
}

impl Storage {
    pub fn new() -> Self {
        Self { symbols: Mirrored::new(initial_struct(registry())) }
    }

    pub fn reset(&mut self) {
        let initial = initial_struct(registry());
        self.symbols.stage(0..initial.len()).copy_from_slice(&initial);
    }

    fn find(
        &mut self,
        Selection { place, index, count, element_bytes }: Selection<'_>,
    ) -> Result<(&mut Mirrored, Range<usize>)> {
        let symbols_source::Storage::Member(member) = &place.slot()?.1.storage;
        let bytes = place.select(member.len(), index, count, element_bytes)?;
        Ok((&mut self.symbols, member.start + bytes.start..member.start + bytes.end))
    }

    fn find_sized(&mut self, selection: Selection<'_>, size_bytes: usize) -> Result<(&mut Mirrored, Range<usize>)> {
        let (block, bytes) = self.find(selection)?;
        if bytes.len() != size_bytes {
            let (name, has, given) =
                (selection.place.name(), bytes.len() / selection.element_bytes, size_bytes / selection.element_bytes);
            return Err(Error::out_of_bounds(format!("`{name}` has {has} elements, but was given {given}")));
        }
        Ok((block, bytes))
    }

    pub fn size_bytes(&mut self, place: &Place) -> Result<usize> {
        Ok(self.find(Selection::all::<u8>(place))?.1.len())
    }

    pub fn set<'a>(&mut self, lane: &mut Lane, selection: Selection<'_>, value: &'a [u8]) -> Result<Borrowed<'a>> {
        self.write(lane, selection, value)
    }

    pub fn write<'a>(&mut self, _: &mut Lane, selection: Selection<'_>, value: &'a [u8]) -> Result<Borrowed<'a>> {
        let (block, bytes) = self.find_sized(selection, value.len())?;
        block.stage(bytes).copy_from_slice(value);
        Ok(Borrowed::default())
    }

    pub fn fill(&mut self, _: &mut Lane, selection: Selection<'_>, byte: u8) -> Result<()> {
        let (block, bytes) = self.find(selection)?;
        block.stage(bytes).fill(byte);
        Ok(())
    }

    pub fn read<'a>(
        &mut self,
        lane: &mut Lane,
        selection: Selection<'_>,
        out: &'a mut [u8],
    ) -> Result<(Borrowed<'a>, Option<Receipt>)> {
        let (block, bytes) = self.find(selection)?;
        block.read(lane, bytes, out)
    }

    pub fn remember(&mut self, selection: Selection<'_>, receipt: Receipt, value: &[u8]) -> Result<()> {
        self.find(selection).map(|(block, bytes)| block.remember(bytes, receipt, value))
    }

    /// Where the device has the selection's current value.
    pub fn source(&mut self, lane: &mut Lane, selection: Selection<'_>) -> Result<(Arc<Memory>, Range<usize>)> {
        let (block, bytes) = self.find(selection)?;
        Ok((block.flushed(lane)?.clone(), bytes))
    }

    pub fn copy_in(
        &mut self,
        lane: &mut Lane,
        selection: Selection<'_>,
        from: &Memory,
        from_bytes: Range<usize>,
    ) -> Result<()> {
        let (block, bytes) = self.find_sized(selection, from_bytes.len())?;
        let to = block.flushed(lane)?.clone();
        block.invalidate(bytes.clone());
        lane.copy(from, from_bytes, &to, bytes.start)
    }
}
