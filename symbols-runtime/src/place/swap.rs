//! Exchanges two symbols' values.
//!
//! Whole slots exchange their cells, which costs nothing. Parts of slots, small symbols, and memory that stored pointers
//! lead to must stay where they are, so those exchange their bytes.

use super::Place;
use super::selection::Selection;
use crate::queue::{Encoder, Memory, overlap};
use crate::store::{Cell, Storage};
use crate::{Error, Result};

impl Storage {
    /// Both symbols have `parts` slots, of the same types.
    pub fn swap(
        &mut self,
        encoder: &mut Encoder,
        a: &Place,
        b: &Place,
        parts: usize,
    ) -> Result<()> {
        if parts == 1 {
            return self.swap_part(encoder, a, b);
        }
        for part in 0..parts {
            self.swap_part(encoder, &a.nth_part(part)?, &b.nth_part(part)?)?;
        }
        Ok(())
    }

    fn swap_part(&mut self, encoder: &mut Encoder, a: &Place, b: &Place) -> Result<()> {
        let is_same_slot = a.slot()?.0 == b.slot()?.0;
        check_bools(a, b)?;
        check_bools(b, a)?;
        if self.can_swap_cells(a, b)? {
            return if is_same_slot {
                Ok(())
            } else {
                self.swap_cells(a, b)
            };
        }
        let a_bytes = self.extent(a)?;
        let b_bytes = self.extent(b)?;
        if a_bytes.len() != b_bytes.len() {
            return Err(Error::out_of_bounds(format!(
                "they have {} and {} bytes",
                a_bytes.len(),
                b_bytes.len()
            )));
        }
        if !is_same_slot || !overlap(&a_bytes, &b_bytes) {
            self.swap_bytes(encoder, Selection::all::<u8>(a), Selection::all::<u8>(b))
        } else if a_bytes == b_bytes {
            Ok(())
        } else {
            Err(Error::invalid("they overlap"))
        }
    }

    /// Whether the two places are whole slots whose cells can change places.
    fn can_swap_cells(&mut self, a: &Place, b: &Place) -> Result<bool> {
        let slot = a.slot()?.1;
        if !a.is_whole() || !b.is_whole() || slot.storage != b.slot()?.1.storage {
            return Ok(false);
        }
        let first = Movable::of(self.cell(a)?.0);
        let second = Movable::of(self.cell(b)?.0);
        let (Some(first), Some(second)) = (first, second) else {
            return Ok(false);
        };
        if first.size_bytes == second.size_bytes && first.rows == second.rows {
            Ok(!first.is_pointed_to && !second.is_pointed_to)
        } else {
            // The swap then resizes both, which ends the pointers to them in any case.
            Ok(slot.ty.size_bytes().is_none())
        }
    }

    fn swap_cells(&mut self, a: &Place, b: &Place) -> Result<()> {
        // Only one cell can be borrowed at a time, so the values go round through a third.
        let mut held = Cell::Bound(None);
        for place in [a, b, a] {
            std::mem::swap(&mut held, self.cell(place)?.0);
        }
        Ok(())
    }

    fn swap_bytes(
        &mut self,
        encoder: &mut Encoder,
        a: Selection<'_>,
        b: Selection<'_>,
    ) -> Result<()> {
        if let Some((first, second)) = self.on_host(a)?.zip(self.on_host(b)?) {
            // Both are small, so the writes are only noted and there is nothing to wait for.
            self.write(encoder, a, &second)?.wait()?;
            return self.write(encoder, b, &first)?.wait();
        }
        let (memory, bytes) = self.source(encoder, a)?;
        let held = Memory::allocate(encoder.context, bytes.len())?;
        encoder.copy(&memory, bytes.clone(), &held, 0)?;
        let (memory, others) = self.source(encoder, b)?;
        self.copy_in(encoder, a, &memory, others)?;
        self.copy_in(encoder, b, &held, 0..bytes.len())
    }
}

/// What decides whether a cell can go to another slot.
#[derive(Default)]
struct Movable {
    size_bytes: usize,
    rows: usize,
    is_pointed_to: bool,
}

impl Movable {
    /// Returns `None` for a small symbol, which is a member of a struct.
    fn of(cell: &Cell) -> Option<Self> {
        match cell {
            Cell::Member(_) => None,
            Cell::Direct(direct) => Some(Self {
                size_bytes: direct.size_bytes,
                rows: direct.rows,
                is_pointed_to: direct.address().is_some(),
            }),
            Cell::Bound(_) | Cell::Scratch(_) => Some(Self::default()),
        }
    }
}

/// Refuses to give a `bool` of the source a byte that is no `bool` itself.
fn check_bools(to: &Place, from: &Place) -> Result<()> {
    let (address, to_slot) = to.slot()?;
    let (_, from_slot) = from.slot()?;
    if address.program.is_none() || !to.holds_bool() {
        return Ok(());
    }
    let Some(size_bytes) = to_slot.ty.size_bytes() else {
        return Ok(());
    };
    let bytes = to.select(size_bytes, 0, None, 1)?;
    if bytes.start == from.offset_bytes() && to_slot.ty.is_identical(&from_slot.ty) {
        return Ok(());
    }
    let element = from_slot.ty.innermost();
    let element_bytes = element.size_bytes().unwrap_or(1).max(1);
    let gets_no_bool = |offset_bytes: usize| {
        let at_bytes = (from.offset_bytes() + offset_bytes - bytes.start) % element_bytes;
        element
            .find_bool(at_bytes..at_bytes + 1, &|_| true)
            .is_none()
    };
    let Some(offset_bytes) = to_slot.ty.find_bool(bytes.clone(), &gets_no_bool) else {
        return Ok(());
    };
    Err(Error::invalid(format!(
        "byte {offset_bytes} of `{}` is a `bool` of the source, which can only be 0 or 1, and `{}` has none there",
        to_slot.name,
        from.name()
    )))
}
