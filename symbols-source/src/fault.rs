//! The record in which a launch leaves its first fault, such as a failed `assert`.
//!
//! A kernel that can fault takes [`Hidden::Fault`](crate::Hidden::Fault), which points to [`RECORD_BYTES`] bytes of
//! `global` memory. The host zeroes them before the launch, reads them after it, and gives them to [`describe`].
//!
//! | Bytes | Hold |
//! |---|---|
//! | 0 to 3 | Zero, or one more than the number of the [`Site`]. The first work-item to set it writes the rest. |
//! | 8 to 31 | That work-item's group, as three `ulong`s |
//! | 32 to 55 | Its place in the group, likewise |

use std::fmt;
use std::ops::Range;

use crate::location::Location;

/// The size of a record.
pub const RECORD_BYTES: usize = 56;

pub(crate) const GROUP_BYTES: Range<usize> = 8..32;
pub(crate) const ITEM_BYTES: Range<usize> = 32..56;

/// A place in the source where a kernel can fault.
#[derive(Clone, Debug)]
pub struct Site {
    /// What has gone wrong, such as "assertion failed: i < 8".
    pub message: String,
    /// Where it is.
    pub location: Option<Location>,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{}:{}: ", location.file, location.line)?;
        }
        f.write_str(&self.message)
    }
}

/// The message for the fault that a launch of `kernel` has left in `record`, if it has left one.
pub fn describe(kernel: &str, sites: &[Site], record: &[u8; RECORD_BYTES]) -> Option<String> {
    let [a, b, c, d, ..] = *record;
    let number = u32::from_le_bytes([a, b, c, d]).checked_sub(1)?;
    let Some(site) = sites.get(number as usize) else {
        return Some(format!(
            "the kernel `{kernel}` has written outside its memory"
        ));
    };
    let block = coordinates(&record[GROUP_BYTES]);
    let thread = coordinates(&record[ITEM_BYTES]);
    Some(format!(
        "{site}, in the kernel `{kernel}`, block {block:?}, thread {thread:?}"
    ))
}

fn coordinates(bytes: &[u8]) -> Vec<u64> {
    let (words, _) = bytes.as_chunks();
    words.iter().copied().map(u64::from_le_bytes).collect()
}
