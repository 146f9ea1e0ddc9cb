//! The table that tells a checked kernel how much memory it may use.
//!
//! Such a kernel takes [`Hidden::Extents`](crate::Hidden::Extents), which points to these `ulong`s:
//!
//! | Words | Hold |
//! |---|---|
//! | 1 | Whether the kernel may also follow pointers into memory that the host knows nothing of |
//! | 1 | The number of live allocations |
//! | 2 for each of the kernel's arguments | Its [`Extent`] |
//! | 2 for each live allocation, in order | Its first byte as a [stored pointer](crate::interface::pointer), and its size |
//!
//! The sizes are not arguments themselves, since a kernel may have no room for that many.

use std::ops::Range;

pub(crate) const IS_OPEN_WORD: usize = 0;
pub(crate) const LIVE_COUNT_WORD: usize = 1;

/// Where the extent of an argument starts. The live allocations follow the last.
pub(crate) const fn word_of(argument: usize) -> usize {
    2 + 2 * argument
}

/// The memory that a pointer argument leads into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    /// How much of the memory comes before the pointer.
    pub before_bytes: u64,
    /// The size of the whole memory.
    pub size_bytes: u64,
}

impl Extent {
    /// The extent of a pointer of which the host knows nothing. It holds every address.
    pub const UNKNOWN: Self = Self {
        before_bytes: 1 << 63,
        size_bytes: u64::MAX,
    };

    /// The extent of a pointer to the first of so many bytes.
    pub fn of(size_bytes: usize) -> Self {
        Self {
            before_bytes: 0,
            size_bytes: size_bytes as u64,
        }
    }
}

/// The table's bytes. `live` are the stored addresses of the allocations, which do not overlap. `is_open` says that the
/// kernel may also follow pointers into memory that the host knows nothing of.
pub fn table(arguments: &[Extent], mut live: Vec<Range<u64>>, is_open: bool) -> Vec<u8> {
    live.sort_by_key(|allocation| allocation.start);
    let is_open = is_open || arguments.contains(&Extent::UNKNOWN);
    let mut words = vec![u64::from(is_open), live.len() as u64];
    for extent in arguments {
        words.extend([extent.before_bytes, extent.size_bytes]);
    }
    for allocation in live {
        words.extend([allocation.start, allocation.end - allocation.start]);
    }
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}
