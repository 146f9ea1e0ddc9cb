//! A runtime's regions, and which of them an allocation goes to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use symbols_source::pointer::{MOST_REGION_BYTES, REGIONS, Stored};

use super::allocation::Allocation;
use super::region::Region;
use crate::driver::Device;
use crate::queue::{Encoder, Memory};
use crate::{Error, Result};

/// An allocation of this size is not worth copying while regions are to spare.
const LARGE_BYTES: usize = 64 << 20;

/// How many regions such allocations leave for the others.
const SPARE_REGIONS: usize = 3;

/// That of a `long16`.
const WIDEST_TYPE_BYTES: usize = 128;

pub struct Regions {
    /// Tells its pointers from another runtime's.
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
            (self.all[0], home.address) =
                (Region::of(allocation, &home.memory), Some(self.at(0, 0)));
        }
    }

    /// What memory holds for a pointer to one of an allocation's bytes. The first call gives it a place.
    pub fn address(&mut self, allocation: &Arc<Allocation>, offset_bytes: usize) -> Result<u64> {
        let mut home = allocation.home.lock();
        let start = match home.address {
            Some(start) => start,
            None => {
                let unused: Vec<_> = (1..REGIONS)
                    .filter(|&region| self.all[region].is_unused())
                    .collect();
                let stays = home.is_shared
                    || (allocation.size_bytes >= LARGE_BYTES && unused.len() > SPARE_REGIONS);
                let others = (1..REGIONS).filter(|region| !unused.contains(region));
                let admit = |region: usize| {
                    Some((
                        region,
                        self.all[region].admit(allocation, self.most_bytes, self.align_bytes)?,
                    ))
                };
                let place = others
                    .chain(unused.first().copied())
                    .filter(|_| !stays)
                    .find_map(admit);
                home.is_lodger = place.is_some();
                let (region, start_bytes) = place
                    .or(unused.first().map(|&region| (region, 0)))
                    .ok_or_else(exhausted)?;
                if !home.is_lodger {
                    self.all[region] = Region::of(allocation, &home.memory);
                }
                *home.address.insert(self.at(region, start_bytes))
            }
        };
        Ok(start.bits() + offset_bytes as u64)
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
        address
            .into_iter()
            .for_each(|address| self.all[address.region].export(allocation));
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
        let Stored {
            region,
            offset_bytes,
            ..
        } = Stored::from_bits(bits).filter(|it| it.runtime == self.runtime)?;
        self.all[region].find(offset_bytes.try_into().ok()?)
    }
}

fn exhausted() -> Error {
    Error::limit(format!(
        "all {} regions that pointers can lead to are in use. A buffer that is shared with opencl3 takes a region of its \
         own, since it cannot move; drop one of those, or copy it to a buffer that is not shared",
        REGIONS - 1
    ))
}
