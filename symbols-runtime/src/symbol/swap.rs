//! Exchanges two symbols' values.

use super::place::Place;
use super::selection::Selection;
use crate::queue::{Encoder, Memory, overlap};
use crate::store::{Cell, Storage};
use crate::{Error, Result};

impl Storage {
    /// Each has `parts` slots, of the same types.
    pub fn swap(
        &mut self,
        encoder: &mut Encoder,
        a: &Place,
        b: &Place,
        parts: usize,
    ) -> Result<()> {
        (0..parts).try_for_each(|part| match parts {
            1 => self.swap_part(encoder, a, b),
            _ => self.swap_part(encoder, &a.nth_part(part)?, &b.nth_part(part)?),
        })
    }

    fn swap_part(&mut self, encoder: &mut Encoder, a: &Place, b: &Place) -> Result<()> {
        let ((first, of_first), (second, of_second)) = (a.slot()?, b.slot()?);
        check_bools(a, b)?;
        check_bools(b, a)?;
        let can_move = a.is_whole() && b.is_whole() && of_first.storage == of_second.storage;
        if can_move && self.move_cells(a, b, of_first.ty.size_bytes().is_none())? {
            return Ok(());
        }
        let (bytes, others) = (self.extent(a)?, self.extent(b)?);
        if bytes.len() != others.len() {
            return Err(Error::out_of_bounds(format!(
                "they have {} and {} bytes",
                bytes.len(),
                others.len()
            )));
        }
        match first == second && overlap(&bytes, &others) {
            true if bytes == others => Ok(()),
            true => Err(Error::invalid("they overlap")),
            false => self.swap_bytes(encoder, Selection::all::<u8>(a), Selection::all::<u8>(b)),
        }
    }

    /// Returns whether the cells could change places.
    fn move_cells(&mut self, a: &Place, b: &Place, is_resizable: bool) -> Result<bool> {
        let mut state = |place| {
            self.cell(place).map(|(cell, _)| match cell {
                Cell::Member(_) => None,
                Cell::Direct(direct) => {
                    Some(((direct.size_bytes, direct.rows), direct.address().is_some()))
                }
                Cell::Bound(_) | Cell::Scratch(_) => Some(((0, 0), false)),
            })
        };
        let Some(((length, is_pointed_to), (other_length, is_other_pointed_to))) =
            state(a)?.zip(state(b)?)
        else {
            return Ok(false);
        };
        let can_move = if length == other_length {
            !is_pointed_to && !is_other_pointed_to
        } else {
            is_resizable
        };
        if can_move && a.slot()?.0 != b.slot()?.0 {
            let mut held = Cell::Bound(None);
            for place in [a, b, a] {
                std::mem::swap(&mut held, self.cell(place)?.0);
            }
        }
        Ok(can_move)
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

/// Refuses to give a `bool` of the source a byte that is no `bool` itself.
fn check_bools(to: &Place, from: &Place) -> Result<()> {
    let ((address, own), (_, other)) = (to.slot()?, from.slot()?);
    let Some(size_bytes) = own
        .ty
        .size_bytes()
        .filter(|_| address.program.is_some() && to.holds_bool())
    else {
        return Ok(());
    };
    let (bytes, start_bytes) = (to.select(size_bytes, 0, None, 1)?, from.offset_bytes());
    if bytes.start == start_bytes && own.ty.is_identical(&other.ty) {
        return Ok(());
    }
    let element = other.ty.innermost();
    let is_no_bool = |offset_bytes: usize| {
        let at_bytes =
            (start_bytes + offset_bytes - bytes.start) % element.size_bytes().unwrap_or(1).max(1);
        element
            .find_bool(at_bytes..at_bytes + 1, &|_| true)
            .is_none()
    };
    own.ty.find_bool(bytes.clone(), &is_no_bool).map_or(Ok(()), |offset_bytes| {
        Err(Error::invalid(format!(
            "byte {offset_bytes} of `{}` is a `bool` of the source, which can only be 0 or 1, and `{}` has none there",
            own.name,
            from.name()
        )))
    })
}
