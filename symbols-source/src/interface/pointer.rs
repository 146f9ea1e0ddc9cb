//! The form in which a pointer is kept in memory, since device addresses can change between launches.
//!
//! | Bits | Hold |
//! |---|---|
//! | 63 to 56 | [`MARK`] |
//! | 55 to 43 | Which runtime made it |
//! | 42 to 40 | Its *region*: one of the few buffers that a kernel is given for following pointers |
//! | 39 to 0 | Its offset. A region starts in the middle of this range, so that `table - 1` stays in it. |
//!
//! Anything that leads to no live region of the runtime is kept as it is: null, `(void *)-1`, and any other number.

/// No driver's addresses start with this byte.
pub const MARK: u64 = 0x5b;
pub(crate) const MARK_SHIFT: u32 = 56;
/// How many regions there can be. Region 0 is the symbol struct of a runtime's first instance.
pub const REGIONS: usize = 8;
pub(crate) const OFFSET_BITS: u32 = 40;
pub(crate) const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;
/// The offset that a region's first byte has.
pub(crate) const BIAS: u64 = 1 << (OFFSET_BITS - 1);
/// No region can be larger.
pub const MOST_REGION_BYTES: u64 = BIAS / 2;

/// A byte of one of a runtime's regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stored {
    /// The runtime's number. Only its low 13 bits count.
    pub runtime: u16,
    /// The region's number, which is below [`REGIONS`].
    pub region: usize,
    /// The distance from the region's first byte.
    pub offset_bytes: i64,
}

impl Stored {
    const RUNTIME_SHIFT: u32 = OFFSET_BITS + REGIONS.ilog2();
    /// How many runtimes can be told apart.
    pub const RUNTIMES: u16 = 1 << (MARK_SHIFT - Self::RUNTIME_SHIFT);

    /// What memory holds for it.
    pub const fn bits(self) -> u64 {
        let runtime = (self.runtime % Self::RUNTIMES) as u64;
        let region = self.region as u64;
        (MARK << MARK_SHIFT | runtime << Self::RUNTIME_SHIFT | region << OFFSET_BITS | BIAS)
            .wrapping_add_signed(self.offset_bytes)
    }

    /// Reads what memory holds. Returns `None` if the bits lack the mark.
    pub fn from_bits(bits: u64) -> Option<Self> {
        (bits >> MARK_SHIFT == MARK).then_some(Self {
            runtime: (bits >> Self::RUNTIME_SHIFT) as u16 % Self::RUNTIMES,
            region: (bits >> OFFSET_BITS) as usize % REGIONS,
            offset_bytes: (bits & OFFSET_MASK) as i64 - BIAS as i64,
        })
    }

    /// What a kernel is told of this region: the bits that its pointers start with, and then its size.
    pub fn extent(self, size_bytes: usize) -> u64 {
        self.bits() & !OFFSET_MASK | size_bytes as u64
    }
}

/// Moves a stored pointer by some bytes. It stops at either end of its region's range, where no memory is.
pub const fn moved(bits: u64, by_bytes: i64) -> u64 {
    if bits >> MARK_SHIFT != MARK {
        return bits.wrapping_add_signed(by_bytes);
    }
    let offset = ((bits & OFFSET_MASK) as i64).saturating_add(by_bytes);
    if offset < 0 {
        bits & !OFFSET_MASK
    } else if offset as u64 > OFFSET_MASK {
        bits | OFFSET_MASK
    } else {
        bits & !OFFSET_MASK | offset as u64
    }
}
