//! A device buffer of small symbols, with a copy on the host.
//!
//! Each byte is in one of three states. It is *dirty* if only the host has its value, *stale* if a kernel may have
//! changed it since the host last knew it, and otherwise the same on both sides. Dirty ranges are sent together,
//! across gaps of the third kind, and never across a stale byte.

use std::ops::Range;
use std::sync::Arc;

use super::utility::Utility;
use crate::Result;
use crate::heap::Allocation;
use crate::queue::{Encoder, Fetch, Loan, RangeSet, unique_id};

/// Sending this many needless bytes costs less than another transfer.
const MOST_GAP_BYTES: usize = 4096;

/// On an H100, one more launch costs about as much as four transfers.
const LEAST_SCATTERED_RUNS: usize = 5;

/// A read also takes the stale bytes that are this near, since a transfer of a few kilobytes costs what one of a word does.
const REFRESHED_BYTES: usize = 2048;

pub struct Mirrored {
    host: Vec<u8>,
    /// `None` until the device first needs it.
    allocation: Option<Arc<Allocation>>,
    /// The bytes that stored pointers may lead to.
    exposed: RangeSet,
    dirty: RangeSet,
    stale: RangeSet,
    /// The bytes that have been stale since the host last set them.
    from_device: RangeSet,
    version: Version,
    /// Reads of stale bytes that have not changed since.
    fetches: Vec<(Range<usize>, Fetch)>,
}

/// Tells one value of one mirror from every other.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Version {
    mirror: u64,
    changes: u64,
}

/// Says what a read from the device saw.
pub struct Receipt {
    version: Version,
    bytes: Range<usize>,
    /// The part of what was read that the caller asked for.
    pub wanted: Range<usize>,
}

impl Mirrored {
    pub fn new(initial: Vec<u8>) -> Self {
        Self {
            host: initial,
            allocation: None,
            exposed: RangeSet::default(),
            dirty: RangeSet::default(),
            stale: RangeSet::default(),
            from_device: RangeSet::default(),
            version: Version {
                mirror: unique_id(),
                changes: 0,
            },
            fetches: Vec::new(),
        }
    }

    /// Bytes for the caller to overwrite, all of them.
    #[inline]
    pub fn stage(&mut self, bytes: Range<usize>) -> &mut [u8] {
        self.change(&bytes);
        self.stale.remove(bytes.clone());
        self.from_device.remove(bytes.clone());
        self.dirty.insert(bytes.clone());
        &mut self.host[bytes]
    }

    /// Notes that the device may have changed these bytes. They must not be dirty.
    #[inline]
    pub fn invalidate(&mut self, bytes: Range<usize>) {
        self.change(&bytes);
        self.from_device.insert(bytes.clone());
        self.stale.insert(bytes);
    }

    /// The value of `bytes`, unless the device may have set them since the host did. Unlike [`known`](Self::known), the answer
    /// does not depend on which reads have ended.
    #[inline]
    pub fn set_by_host(&self, bytes: Range<usize>) -> Option<&[u8]> {
        (!self.from_device.overlaps(&bytes)).then(|| &self.host[bytes])
    }

    #[cfg(feature = "snapshots")]
    pub fn size_bytes(&self) -> usize {
        self.host.len()
    }

    /// What memory holds for a pointer to the first of `bytes`, if pointers may lead there.
    #[cfg(feature = "snapshots")]
    pub fn address(&self, bytes: &Range<usize>) -> Option<u64> {
        if !self.exposed.overlaps(bytes) {
            return None;
        }
        let start = self.allocation.as_ref()?.address()?;
        Some(start + bytes.start as u64)
    }

    #[inline]
    fn change(&mut self, bytes: &Range<usize>) {
        self.version.changes += 1;
        self.fetches
            .retain(|(fetched, _)| fetched.end <= bytes.start || bytes.end <= fetched.start);
    }

    /// Notes that stored pointers may lead to these bytes from now on.
    pub fn expose(&mut self, encoder: &Encoder, bytes: Range<usize>) -> Result<&Arc<Allocation>> {
        self.exposed.insert(bytes);
        self.allocation(encoder)
    }

    #[inline]
    pub fn exposed(&self) -> &[Range<usize>] {
        self.exposed.ranges()
    }

    pub fn is_in(&self, allocation: &Arc<Allocation>) -> bool {
        self.allocation
            .as_ref()
            .is_some_and(|own| Arc::ptr_eq(own, allocation))
    }

    /// Takes over the memory of `old`, if pointers may lead there.
    pub fn take_over(&mut self, old: &Self) {
        if !old.exposed().is_empty() {
            self.allocation = old.allocation.clone();
            self.exposed = old.exposed.clone();
            self.dirty.insert(0..self.host.len());
        }
    }

    #[inline]
    fn allocation(&mut self, encoder: &Encoder) -> Result<&Arc<Allocation>> {
        let allocation = match self.allocation.take() {
            Some(allocation) => allocation,
            None => {
                let new = Allocation::allocate(encoder.context, self.host.len())?;
                self.dirty.insert(0..self.host.len());
                new
            }
        };
        Ok(self.allocation.insert(allocation))
    }

    /// The device's memory, with every staged write on its way. If this fails, they are sent again next time.
    #[inline]
    pub fn flushed(&mut self, encoder: &mut Encoder) -> Result<&Arc<Allocation>> {
        self.allocation(encoder)?
            .clone()
            .with(|memory, start_bytes| {
                let send = |bytes: Range<usize>| {
                    encoder.internal().write_staged(
                        memory,
                        start_bytes + bytes.start,
                        &self.host[bytes],
                    )
                };
                merged(self.dirty.ranges(), &self.stale).try_for_each(send)
            })?;
        self.dirty.clear();
        self.allocation(encoder)
    }

    /// The device's memory, in which at least `needed` is up to date. Other staged writes can go on waiting.
    #[inline]
    pub fn flushed_for(
        &mut self,
        encoder: &mut Encoder,
        utility: &mut Utility,
        needed: &[Range<usize>],
    ) -> Result<&Arc<Allocation>> {
        let is_needed = !self.dirty.ranges().is_empty()
            && needed.iter().any(|bytes| self.dirty.overlaps(bytes));
        if is_needed {
            self.try_to_scatter(encoder, utility)?;
        }
        if is_needed || self.allocation.is_none() {
            self.flushed(encoder)
        } else {
            self.allocation(encoder)
        }
    }

    /// Sends all staged writes with one launch, if they would take many transfers and the kernel can be used.
    #[inline]
    fn try_to_scatter(&mut self, encoder: &mut Encoder, utility: &mut Utility) -> Result<()> {
        let Some(allocation) = &self.allocation else {
            return Ok(());
        };
        let mut runs = merged(self.dirty.ranges(), &self.stale);
        if runs.nth(LEAST_SCATTERED_RUNS - 1).is_none() {
            return Ok(());
        }
        drop(runs);
        let (memory, place) = allocation.locate(0..0);
        // The kernel takes offsets from the start of the buffer.
        if place.start == 0 && utility.scatter(encoder, &memory, &self.host, self.dirty.ranges())? {
            self.dirty.clear();
        }
        Ok(())
    }

    /// The device's memory for a kernel that follows pointers, and that is taken to be about to run.
    pub fn flushed_where_exposed(
        &mut self,
        encoder: &mut Encoder,
        utility: &mut Utility,
        may_write: bool,
    ) -> Result<&Arc<Allocation>> {
        let exposed = std::mem::take(&mut self.exposed);
        let flushed = self
            .flushed_for(encoder, utility, exposed.ranges())
            .map(drop);
        if flushed.is_ok() && may_write {
            for bytes in exposed.ranges() {
                self.invalidate(bytes.clone());
            }
        }
        self.exposed = exposed;
        flushed?;
        self.allocation(encoder)
    }

    /// The current value of `bytes`, if the host has it.
    #[inline]
    pub fn known(&mut self, encoder: &Encoder, bytes: Range<usize>) -> Option<&[u8]> {
        if !self.fetches.is_empty() {
            self.take_fetched(encoder);
        }
        (!self.stale.overlaps(&bytes)).then(|| &self.host[bytes])
    }

    /// Copies the fetches that have succeeded into the host's bytes, and forgets all that have ended.
    fn take_fetched(&mut self, encoder: &Encoder) {
        self.fetches.retain(|(bytes, fetch)| {
            let fetched = encoder.fetched(fetch);
            if let Some(Ok(value)) = fetched {
                self.host[bytes.clone()].copy_from_slice(value);
                self.stale.remove(bytes.clone());
            }
            fetched.is_none()
        });
    }

    /// Starts reading the current value of `bytes`. Once that has ended, it is [`known`](Self::known).
    pub fn fetch(&mut self, encoder: &mut Encoder, bytes: Range<usize>) -> Result<Fetch> {
        let (memory, place) = self.flushed(encoder)?.locate(bytes.clone());
        let fetch = encoder.fetch(&memory, place)?;
        if !self.is_fetching(&bytes) {
            self.fetches.push((bytes, fetch.clone()));
        }
        Ok(fetch)
    }

    pub fn is_fetching(&self, bytes: &Range<usize>) -> bool {
        self.fetches.iter().any(|(fetched, _)| fetched == bytes)
    }

    /// Reads from the host's copy, or else from the device, in which case there is a receipt. Given `spare`, a read from
    /// the device may also take other stale bytes, and then goes there in place of `out`.
    pub fn read<'a>(
        &mut self,
        encoder: &mut Encoder,
        wanted: Range<usize>,
        out: &'a mut [u8],
        spare: Option<&'a mut Vec<u8>>,
    ) -> Result<(Loan<'a>, Option<Receipt>)> {
        if !self.stale.overlaps(&wanted) {
            out.copy_from_slice(&self.host[wanted]);
            return Ok((Loan::default(), None));
        }
        let reach = wanted.start.saturating_sub(REFRESHED_BYTES)..wanted.end + REFRESHED_BYTES;
        let near = self.stale.hull(reach);
        let wider = near.start.min(wanted.start)..near.end.max(wanted.end);
        // Work that is held, or has failed, must not bear on a read of what it does not write.
        let (bytes, out) = match spare {
            Some(spare) if wider != wanted && encoder.is_unobstructed() => {
                spare.resize(wider.len(), 0);
                (wider, &mut spare[..])
            }
            _ => (wanted.clone(), out),
        };
        let wanted = wanted.start - bytes.start..wanted.end - bytes.start;
        let receipt = Receipt {
            version: self.version,
            bytes: bytes.clone(),
            wanted,
        };
        let (memory, place) = self.flushed(encoder)?.locate(bytes);
        Ok((encoder.read(&memory, place.start, out)?, Some(receipt)))
    }

    /// Keeps what a read returned, unless the value has changed since.
    pub fn remember(&mut self, Receipt { version, bytes, .. }: Receipt, value: &[u8]) {
        if version == self.version {
            self.host[bytes.clone()].copy_from_slice(value);
            self.stale.remove(bytes);
        }
    }
}

/// Joins dirty ranges that are near each other, unless a stale byte lies between them.
fn merged<'a>(
    dirty: &'a [Range<usize>],
    stale: &'a RangeSet,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut dirty = dirty.iter().cloned().peekable();
    std::iter::from_fn(move || {
        let mut run = dirty.next()?;
        while let Some(next) = dirty.next_if(|next| {
            next.start - run.end <= MOST_GAP_BYTES && !stale.overlaps(&(run.end..next.start))
        }) {
            run.end = next.end;
        }
        Some(run)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_merge_across_clean_bytes_only() {
        let mut stale = RangeSet::default();
        stale.insert(21..22);
        let dirty = [0..4, 8..12, 16..20, 24..28, 40..44, 10_000..10_004];
        assert_eq!(
            merged(&dirty, &stale).collect::<Vec<_>>(),
            [0..20, 24..44, 10_000..10_004]
        );
    }
}
