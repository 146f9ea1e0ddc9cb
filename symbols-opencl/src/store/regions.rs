//! The buffers that stored pointers lead into.
//!
//! A buffer's address may change between launches, so memory holds a pointer as a *region* and an offset, and a kernel
//! that follows pointers is given every region's buffer. An application's buffers cannot be moved together, so each takes
//! one of the few regions for as long as a pointer may lead into it.
//!
//! Kernels copy pointers, so what the host last bound to a symbol says nothing of that. A region is taken back only after
//! a look at the symbols themselves has found no pointer into it. If the program can also put pointers into the
//! application's buffers, where the layer cannot look, the application must have released the buffer too.

use std::ops::Range;

use opencl_sys::*;
use symbols_source::pointer::{REGIONS, Stored};

use super::buffers::read;
use super::{Place, State, Store};
use crate::driver::{Id, Kind, Owned, Raw, get};
use crate::error::{Error, Result, fail};
use crate::events;

#[derive(Default)]
pub struct Regions {
    all: [Option<Region>; REGIONS],
    /// Whether one of the kernels so far can put a pointer into an application's buffer.
    pub are_exported: bool,
    /// How many times a buffer has been given a region.
    pub given: u64,
}

struct Region {
    buffer: Owned,
    size_bytes: usize,
    /// Whether it holds symbols, and so is never taken back.
    is_own: bool,
}

fn start_of(region: usize) -> Stored {
    Stored {
        runtime: 0,
        region,
        offset_bytes: 0,
    }
}

/// Adds a stored address to the offset that these bytes start with.
pub fn relocate(bytes: &mut [u8], address: u64) {
    if let Some(offset) = bytes.first_chunk_mut() {
        *offset = address
            .wrapping_add(u64::from_le_bytes(*offset))
            .to_le_bytes();
    }
}

pub fn exhausted() -> Error {
    let message = format!(
        "the program's stored pointers already lead into {REGIONS} buffers, which is the limit; put the data in fewer \
         buffers, or set a pointer to null and release its buffer"
    );
    Error::new(CL_OUT_OF_RESOURCES, message)
}

impl Regions {
    /// Each region's buffer, and what a kernel is told of its extent.
    pub fn arguments(&self) -> impl Iterator<Item = Option<(Id, u64)>> {
        self.all.iter().enumerate().map(|(number, region)| {
            let region = region.as_ref()?;
            Some((
                region.buffer.id(),
                start_of(number).extent(region.size_bytes),
            ))
        })
    }

    /// The stored addresses of each region's bytes.
    pub fn addresses(&self) -> impl Iterator<Item = Range<u64>> {
        self.all.iter().enumerate().filter_map(|(number, region)| {
            let start = start_of(number).bits();
            Some(start..start + region.as_ref()?.size_bytes as u64)
        })
    }

    pub fn are_in_use(&self) -> bool {
        self.all.iter().any(Option::is_some)
    }

    fn find(&mut self, buffer: Id) -> Option<(usize, &mut Region)> {
        let mut all = self.all.iter_mut().enumerate();
        all.find_map(|(number, region)| {
            let region = region.as_mut().filter(|it| it.buffer.id() == buffer)?;
            Some((number, region))
        })
    }
}

impl State {
    /// The stored address of a live buffer's first byte, or `None` if it has no region and none is free.
    pub(super) unsafe fn address(&mut self, buffer: Id, is_own: bool) -> Result<Option<u64>> {
        if let Some((number, region)) = self.regions.find(buffer) {
            region.is_own |= is_own;
            return Ok(Some(start_of(number).bits()));
        }
        // Kernels on a GPU are quickest with regions 1 and 2.
        let Some(number) = (1..REGIONS)
            .chain([0])
            .find(|&it| self.regions.all[it].is_none())
        else {
            return Ok(None);
        };
        // SAFETY: the caller's promise.
        self.regions.all[number] = Some(unsafe {
            Region {
                size_bytes: get!(clGetMemObjectInfo(buffer.raw(), CL_MEM_SIZE))?,
                buffer: Owned::retain(Kind::Memory, buffer.raw())?,
                is_own,
            }
        });
        self.regions.given += 1;
        self.version += 1;
        Ok(Some(start_of(number).bits()))
    }

    /// Refuses to let a kernel that stores pointers run before a launch that was enqueued with fewer regions, which could
    /// not follow those pointers. Only a user event can make an earlier launch wait for a later one.
    pub(super) unsafe fn check_overtaking(&self, queue: Raw) -> Result {
        if !events::may_hold_commands() {
            return Ok(());
        }
        for launch in &self.launches {
            let lacks_region = launch
                .regions_given
                .is_some_and(|it| it < self.regions.given);
            // SAFETY: the queue is the application's.
            if lacks_region && !unsafe { events::comes_before(&launch.event, queue) }? {
                fail!(
                    CL_INVALID_OPERATION,
                    "the kernel may store a pointer that an earlier launch could not follow, and a user event may hold that \
                     launch until after this one; set the event first, or enqueue this kernel first"
                );
            }
        }
        Ok(())
    }
}

impl Store {
    /// The stored address of a symbol.
    pub(super) fn address_of(&self, state: &mut State, slot: usize) -> Result<u64> {
        let Some(place) = self.place(slot) else {
            fail!(
                CL_INVALID_OPERATION,
                "a pointer to `{}` cannot be stored",
                self.plan.symbols[slot].name
            );
        };
        // SAFETY: the store keeps its buffers alive.
        let start = unsafe { state.address(place.buffer, true) }?.ok_or_else(exhausted)?;
        Ok(start + place.offset_bytes as u64)
    }

    /// Takes back the regions that nothing leads into, after waiting for the launches that follow pointers. The pointer at
    /// `replaced` does not count, since it is about to be replaced. The `wanted` buffers stay. The caller
    /// must hold the gate for writing.
    pub(super) fn reclaim_regions(
        &self,
        state: &mut State,
        replaced: Option<Place>,
        wanted: &[Id],
    ) -> Result {
        for launch in std::mem::take(&mut state.launches) {
            events::wait(&launch.event);
        }
        let are_exported = self.plan.exports_pointers || state.regions.are_exported;
        let may_go = |region: &Region| {
            // SAFETY: the region keeps its buffer alive.
            let references = unsafe {
                get!(clGetMemObjectInfo(
                    region.buffer.raw(),
                    CL_MEM_REFERENCE_COUNT
                ))
            };
            let is_released = references.is_ok_and(|count: cl_uint| count == 1);
            !region.is_own
                && !wanted.contains(&region.buffer.id())
                && (is_released || !are_exported)
        };
        let mut is_unused = state
            .regions
            .all
            .each_ref()
            .map(|it| it.as_ref().is_some_and(may_go));
        self.mark_used_regions(state, replaced, &mut is_unused)?;
        for (region, is_unused) in state.regions.all.iter_mut().zip(is_unused) {
            if is_unused {
                *region = None;
                state.version += 1;
            }
        }
        Ok(())
    }

    /// Reads the symbols, and clears `is_unused` for each region that one of them points into. The pointer at `replaced`
    /// does not count.
    fn mark_used_regions(
        &self,
        state: &mut State,
        replaced: Option<Place>,
        is_unused: &mut [bool; REGIONS],
    ) -> Result {
        for (slot, symbol) in self.plan.symbols.iter().enumerate() {
            let is_worth_reading =
                symbol.holds_pointer && symbol.is_visible && is_unused.contains(&true);
            if !is_worth_reading {
                continue;
            }
            let Some(place) = self.place(slot) else {
                continue;
            };
            let mut bytes = vec![0; place.size_bytes];
            read(
                self.queue(state)?,
                place.buffer,
                place.offset_bytes,
                &mut bytes,
            )?;
            if let Some(replaced) = replaced.filter(|it| it.slot == slot) {
                bytes[replaced.offset_bytes - place.offset_bytes..][..replaced.size_bytes].fill(0);
            }
            // A pointer in a packed struct can start at any byte. A number that looks like one only keeps a region longer.
            let words = bytes
                .windows(size_of::<u64>())
                .filter_map(|it| it.try_into().ok());
            for pointer in words.map(u64::from_le_bytes).filter_map(Stored::from_bits) {
                if pointer.runtime == 0 {
                    is_unused[pointer.region] = false;
                }
            }
        }
        Ok(())
    }
}
