//! The copies that reach a symbol's value.

use std::ops::Range;
use std::sync::Arc;

use super::Place;
use crate::queue::{Encoder, Loan, Memory};
use crate::store::{Address, Cell, Direct, Mirrored, Object, Origin, Receipt, Storage};
use crate::{Error, Result};

/// Some elements of a symbol.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    place: &'a Place,
    index: usize,
    /// With `None`, all the elements from `index` on are selected.
    count: Option<usize>,
    element_bytes: usize,
}

impl<'a> Selection<'a> {
    pub fn all<T>(place: &'a Place) -> Self {
        Self {
            place,
            index: 0,
            count: None,
            element_bytes: size_of::<T>(),
        }
    }

    pub fn some<T>(place: &'a Place, index: usize, count: usize) -> Self {
        Self {
            place,
            index,
            count: Some(count),
            element_bytes: size_of::<T>(),
        }
    }

    /// The selected bytes, in a slot that has `whole_bytes`.
    #[inline]
    fn bytes(self, whole_bytes: usize) -> Result<Range<usize>> {
        self.place
            .select(whole_bytes, self.index, self.count, self.element_bytes)
    }

    /// Refuses to give a `bool` a value other than 0 or 1. `byte` gives what each selected byte is to become.
    fn check_bools(self, byte: impl Fn(usize) -> Option<u8>) -> Result<()> {
        let ty = &self.place.slot()?.1.ty;
        if !ty.holds_bool() {
            return Ok(());
        }
        let Some(whole_bytes) = ty.size_bytes() else {
            return Ok(());
        };
        let bytes = self.bytes(whole_bytes)?;
        let given = |offset_bytes: usize| byte(offset_bytes - bytes.start).unwrap_or(0);
        match ty.find_bool(bytes.clone(), &|offset_bytes| given(offset_bytes) > 1) {
            Some(offset_bytes) => Err(Error::invalid(format!(
                "cannot write to `{}`: the `bool` at byte {offset_bytes} can only be 0 or 1, but was given {}",
                self.place.name(),
                given(offset_bytes)
            ))),
            None => Ok(()),
        }
    }
}

/// The memory that holds a selection.
enum Block<'a> {
    Mirrored(&'a mut Mirrored),
    Direct(&'a mut Direct),
}

impl Storage {
    /// The cell of a place's slot, and the struct of small symbols of the same store.
    pub(super) fn cell(&mut self, place: &Place) -> Result<(&mut Cell, &mut Mirrored)> {
        let address = place.slot()?.0;
        let foreign = || {
            Error::invalid(format!(
                "`{}` belongs to a program of another runtime",
                place.name()
            ))
        };
        let store = self.stores.of(address).ok_or_else(foreign)?;
        Ok((&mut store.cells[address.index], &mut store.small))
    }

    /// The memory that holds a selection, and the selected bytes in that.
    fn find(&mut self, selection: Selection<'_>) -> Result<(Block<'_>, Range<usize>)> {
        let place = selection.place;
        let (block, whole) = match self.cell(place)? {
            (Cell::Member(bytes), small) => (Block::Mirrored(small), bytes.clone()),
            (Cell::Direct(direct), _) => {
                let whole = 0..direct.size_bytes;
                (Block::Direct(direct), whole)
            }
            _ => {
                return Err(Error::invalid(format!(
                    "`{}` has no bytes of its own to copy",
                    place.name()
                )));
            }
        };
        let bytes = selection.bytes(whole.len())?;
        Ok((block, whole.start + bytes.start..whole.start + bytes.end))
    }

    fn direct(&mut self, place: &Place) -> Result<&mut Direct> {
        match self.cell(place)? {
            (Cell::Direct(direct), _) => Ok(direct),
            _ => Err(Error::invalid(format!(
                "`{}` has a fixed size",
                place.name()
            ))),
        }
    }

    /// Lets `write` set the selection to `size_bytes` bytes on the device. All of a slice symbol takes that size.
    fn overwrite<T>(
        &mut self,
        encoder: &mut Encoder,
        origin: Origin,
        selection: Selection<'_>,
        size_bytes: usize,
        write: impl FnOnce(&mut Encoder, &Arc<Memory>, usize) -> Result<T>,
    ) -> Result<T> {
        let place = selection.place;
        let result = if selection.count.is_none() && place.is_resizable() {
            self.direct(place)?
                .replace(encoder, origin, size_bytes, write)
        } else {
            match self.find_sized(selection, size_bytes)? {
                (Block::Direct(direct), bytes) => direct.update(encoder, origin, bytes, write),
                (Block::Mirrored(small), bytes) => {
                    let allocation = small.flushed(encoder).map_err(cannot_write(place))?;
                    let (memory, located) = allocation.locate(bytes.clone());
                    small.invalidate(bytes);
                    write(encoder, &memory, located.start)
                }
            }
        };
        result.map_err(cannot_write(place))
    }

    /// Like [`find`](Self::find), but the selection must have exactly `size_bytes`.
    fn find_sized(
        &mut self,
        selection: Selection<'_>,
        size_bytes: usize,
    ) -> Result<(Block<'_>, Range<usize>)> {
        let (block, bytes) = self.find(selection)?;
        if bytes.len() != size_bytes {
            let name = selection.place.name();
            let has = bytes.len() / selection.element_bytes;
            let given = size_bytes / selection.element_bytes;
            return Err(Error::out_of_bounds(format!(
                "`{name}` has {has} elements, but was given {given}"
            )));
        }
        Ok((block, bytes))
    }

    /// The place's bytes in the memory that holds it.
    pub(super) fn extent(&mut self, place: &Place) -> Result<Range<usize>> {
        Ok(self.find(Selection::all::<u8>(place))?.1)
    }

    /// The selection's value, if it is in a small symbol and the host was the last to set it.
    pub(super) fn on_host(&mut self, selection: Selection<'_>) -> Result<Option<Vec<u8>>> {
        Ok(match self.find(selection)? {
            (Block::Mirrored(small), bytes) => small.set_by_host(bytes).map(Vec::from),
            (Block::Direct(_), _) => None,
        })
    }

    pub fn size_bytes(&mut self, place: &Place) -> Result<usize> {
        Ok(self.extent(place)?.len())
    }

    pub fn write<'a>(
        &mut self,
        encoder: &mut Encoder,
        selection: Selection<'_>,
        value: &'a [u8],
    ) -> Result<Loan<'a>> {
        selection.place.check_transferable()?;
        if selection.place.holds_bool() {
            selection.check_bools(|at| value.get(at).copied())?;
        }
        if let (Block::Mirrored(small), bytes) = self.find(selection)?
            && bytes.len() == value.len()
        {
            small.stage(bytes).copy_from_slice(value);
            return Ok(Loan::default());
        }
        self.overwrite(
            encoder,
            Origin::Host,
            selection,
            value.len(),
            |encoder, memory, start| encoder.internal().write(memory, start, value),
        )
    }

    pub fn undo_first_write(&mut self, selection: Selection<'_>) -> Result<()> {
        self.direct(selection.place).map(Direct::undo_first_write)
    }

    /// Repeats `pattern` over `size_bytes` bytes, or else over as many as there are.
    pub fn fill(
        &mut self,
        encoder: &mut Encoder,
        selection: Selection<'_>,
        size_bytes: Option<usize>,
        pattern: &[u8],
    ) -> Result<()> {
        selection.check_bools(|at| Some(pattern[at % pattern.len()]))?;
        let (block, bytes) = self.find(selection)?;
        if let Block::Mirrored(small) = block
            && size_bytes.is_none()
        {
            for chunk in small.stage(bytes).chunks_exact_mut(pattern.len()) {
                chunk.copy_from_slice(pattern);
            }
            return Ok(());
        }
        let size_bytes = size_bytes.unwrap_or(bytes.len());
        self.overwrite(
            encoder,
            Origin::Host,
            selection,
            size_bytes,
            |encoder, memory, start| {
                encoder
                    .internal()
                    .repeat(memory, start..start + size_bytes, pattern)
            },
        )
    }

    /// Makes the selection `size_bytes` zeros, or gives scratch memory that size for each group or item.
    pub fn resize(
        &mut self,
        encoder: &mut Encoder,
        selection: Selection<'_>,
        size_bytes: usize,
    ) -> Result<()> {
        match self.cell(selection.place)? {
            (Cell::Scratch(scratch), _) if selection.place.is_whole() => scratch.resize(size_bytes),
            _ => self.fill(encoder, selection, Some(size_bytes), &[0])?,
        }
        Ok(())
    }

    pub fn copy_in(
        &mut self,
        encoder: &mut Encoder,
        selection: Selection<'_>,
        from: &Arc<Memory>,
        bytes: Range<usize>,
    ) -> Result<()> {
        self.overwrite(
            encoder,
            Origin::Device,
            selection,
            bytes.len(),
            |encoder, memory, start| encoder.copy(from, bytes, memory, start),
        )
    }

    pub fn set_rows<'a>(
        &mut self,
        encoder: &mut Encoder,
        place: &Place,
        rows: usize,
        header: &[u8],
        elements: &'a [u8],
    ) -> Result<Loan<'a>> {
        place.check_transferable()?;
        let result = self
            .direct(place)?
            .set_rows(encoder, rows, header, elements);
        result.map_err(cannot_write(place))
    }

    pub fn rows(&mut self, place: &Place) -> Result<usize> {
        Ok(self.direct(place)?.rows)
    }

    pub fn bind(&mut self, place: &Place, object: Option<Object>) -> Result<()> {
        match self.cell(place)? {
            (Cell::Bound(bound), _) => *bound = object,
            _ => {
                return Err(Error::invalid(format!(
                    "`{}` cannot be bound",
                    place.name()
                )));
            }
        }
        Ok(())
    }

    pub fn bound(&mut self, place: &Place) -> Result<Option<Object>> {
        Ok(match self.cell(place)? {
            (Cell::Bound(object), _) => object.clone(),
            _ => None,
        })
    }

    /// Starts reading the selection into `out`. [`Mirrored::read`] explains `spare` and the receipt.
    pub fn read<'a>(
        &mut self,
        encoder: &mut Encoder,
        selection: Selection<'_>,
        out: &'a mut [u8],
        spare: Option<&'a mut Vec<u8>>,
    ) -> Result<(Loan<'a>, Option<Receipt>)> {
        selection.place.check_transferable()?;
        let explain = cannot_read(selection.place);
        match self.find_sized(selection, out.len())? {
            (Block::Mirrored(small), bytes) => {
                small.read(encoder, bytes, out, spare).map_err(explain)
            }
            (Block::Direct(direct), bytes) => {
                let allocation = direct.allocation(encoder).map_err(&explain)?;
                let (memory, located) = allocation.locate(bytes);
                let loan = encoder.read(&memory, located.start, out).map_err(explain)?;
                Ok((loan, None))
            }
        }
    }

    pub fn remember(
        &mut self,
        selection: Selection<'_>,
        receipt: Receipt,
        value: &[u8],
    ) -> Result<()> {
        let (_, small) = self.cell(selection.place)?;
        small.remember(receipt, value);
        Ok(())
    }

    /// Where the device has the selection's current value.
    pub fn source(
        &mut self,
        encoder: &mut Encoder,
        selection: Selection<'_>,
    ) -> Result<(Arc<Memory>, Range<usize>)> {
        let (allocation, bytes) = match self.find(selection)? {
            (Block::Mirrored(small), bytes) => (small.flushed(encoder), bytes),
            (Block::Direct(direct), bytes) => (direct.allocation(encoder), bytes),
        };
        let allocation = allocation.map_err(cannot_read(selection.place))?;
        Ok(allocation.locate(bytes))
    }

    /// The slot that holds a place, and the place's bytes in that.
    pub fn bytes_in_slot(&mut self, place: &Place) -> Result<(Address, Range<usize>)> {
        let whole_bytes = match self.cell(place)?.0 {
            Cell::Member(bytes) => bytes.len(),
            Cell::Direct(direct) if !direct.is_unset() => direct.size_bytes,
            _ => return Err(Direct::unset_error()),
        };
        Ok((place.slot()?.0, place.select(whole_bytes, 0, None, 1)?))
    }
}

fn cannot_read(place: &Place) -> impl Fn(Error) -> Error {
    |error| error.context(format_args!("cannot read `{}`", place.name()))
}

fn cannot_write(place: &Place) -> impl Fn(Error) -> Error {
    |error| error.context(format_args!("cannot write to `{}`", place.name()))
}
