//! A runtime's regions, and which of them an allocation goes to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use symbols_source::pointer::{MOST_REGION_BYTES, REGIONS, Stored};

use super::allocation::{Allocation, Home};
use super::region::Region;
use crate::driver::Device;
use crate::queue::{Encoder, Memory};
use crate::{Error, Result};

/// An allocation of this size is not worth copying while regions are to spare.
const LARGE_BYTES: usize = 64 << 20;

/// How many regions such allocations leave for the others.
const SPARE_REGIONS: usize = 3;

/// The size and the alignment of a `long16`.
const WIDEST_TYPE_BYTES: usize = 128;

pub struct Regions {
    /// The number that tells this runtime's pointers from another's.
    runtime: u16,
    /// The first is the struct of Rust's small symbols.
    all: [Region; REGIONS],
    most_bytes: usize,
    /// Each allocation starts at a multiple of this, so that a sub-buffer can start there and any type is aligned.
    align_bytes: usize,
}

impl Regions {
    pub fn new(device: &Device) -> Self {
        static RUNTIMES: AtomicU16 = AtomicU16::new(0);
        let runtime = RUNTIMES.fetch_add(1, Ordering::Relaxed) % Stored::RUNTIMES;
        Self {
            runtime,
            all: Default::default(),
            most_bytes: (device.most_allocation_bytes as u64).min(MOST_REGION_BYTES) as usize,
            align_bytes: device.base_align_bytes.max(WIDEST_TYPE_BYTES),
        }
    }

    fn at(&self, region: usize, offset_bytes: usize) -> Stored {
        Stored {
            runtime: self.runtime,
            region,
            offset_bytes: offset_bytes as i64,
        }
    }

    /// Makes the struct of Rust's small symbols the first region.
    pub fn set_first(&mut self, allocation: &Arc<Allocation>) {
        let mut home = allocation.home.lock();
        if home.address.is_none() {
            self.all[0] = Region::of(allocation, &home.memory);
            home.address = Some(self.at(0, 0));
        }
    }

    /// What memory holds for a pointer to one of an allocation's bytes. The first call gives it a place.
    pub fn address(&mut self, allocation: &Arc<Allocation>, offset_bytes: usize) -> Result<u64> {
        let mut home = allocation.home.lock();
        let start = match home.address {
            Some(start) => start,
            None => self.place(allocation, &mut home)?,
        };
        home.address = Some(start);
        Ok(start.bits() + offset_bytes as u64)
    }

    /// Finds the allocation a place among others if it may move, or else makes its own memory a region.
    fn place(&mut self, allocation: &Arc<Allocation>, home: &mut Home) -> Result<Stored> {
        let (unused, used): (Vec<_>, Vec<_>) =
            (1..REGIONS).partition(|&region| self.all[region].is_unused());
        let is_too_large_to_copy =
            allocation.size_bytes >= LARGE_BYTES && unused.len() > SPARE_REGIONS;
        if !home.is_pinned && !is_too_large_to_copy {
            for &region in used.iter().chain(unused.first()) {
                if let Some(start_bytes) =
                    self.all[region].admit(allocation, self.most_bytes, self.align_bytes)
                {
                    home.shares_region = true;
                    return Ok(self.at(region, start_bytes));
                }
            }
        }
        let &region = unused.first().ok_or_else(exhausted)?;
        self.all[region] = Region::of(allocation, &home.memory);
        Ok(self.at(region, 0))
    }

    /// Moves every allocation to where its address says that it is.
    #[inline]
    pub fn settle(&mut self, encoder: &mut Encoder) -> Result<()> {
        let settled = self
            .all
            .iter_mut()
            .try_for_each(|region| region.settle(encoder));
        settled
            .map_err(|error| error.context("cannot gather the buffers whose addresses were taken"))
    }

    /// Keeps an allocation that shares a region where it is for good.
    pub fn export(&mut self, encoder: &mut Encoder, allocation: &Arc<Allocation>) -> Result<()> {
        self.settle(encoder)?;
        let address = allocation.home.lock().address;
        if let Some(address) = address {
            self.all[address.region].export(allocation);
        }
        Ok(())
    }

    /// A region's memory and what a kernel is told of it, if it is in use.
    #[inline]
    pub fn get(&self, region: usize) -> Option<(Arc<Memory>, u64)> {
        let memory = self.all[region].memory.upgrade()?;
        let extent = self.at(region, 0).extent(memory.size_bytes);
        Some((memory, extent))
    }

    /// The live allocations that have a place.
    pub fn allocations(&self) -> impl Iterator<Item = Arc<Allocation>> {
        self.all.iter().flat_map(Region::allocations)
    }

    /// The live allocation that a stored pointer leads to, and the offset in that.
    pub fn find(&self, bits: u64) -> Option<(Arc<Allocation>, usize)> {
        let stored = Stored::from_bits(bits)?;
        if stored.runtime != self.runtime {
            return None;
        }
        self.all[stored.region].find(stored.offset_bytes.try_into().ok()?)
    }
}

fn exhausted() -> Error {
    Error::limit(format!(
        "all {} regions that pointers can lead to are in use. A buffer that is shared with opencl3 takes a region of its \
         own, since it cannot move; drop one of those, or copy it to a buffer that is not shared",
        REGIONS - 1
    ))
}
