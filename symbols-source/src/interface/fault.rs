//! The record in which a launch leaves its first fault, such as a failed `assert` or a failed check of an access.
//!
//! A kernel that can fault takes [`Hidden::Fault`](crate::Hidden::Fault), which points to [`RECORD_BYTES`] bytes of
//! `global` memory. The host zeroes them before the launch, reads them after it, and gives them to [`Legend::describe`].
//!
//! | Bytes | Hold |
//! |---|---|
//! | 0 to 3 | Zero, or the number of the [`Site`]. The first work-item to set it writes the rest. |
//! | 8 to 31 | That work-item's group, as three `ulong`s |
//! | 32 to 55 | Its place in the group, likewise |
//! | 56 to 95 | For a failed check, the five `ulong`s of a `Miss` |

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::interface::pointer::Stored;

/// The size of a record.
pub const RECORD_BYTES: usize = 96;

pub(crate) const GROUP_BYTES: Range<usize> = 8..32;
pub(crate) const ITEM_BYTES: Range<usize> = 32..56;
pub(crate) const MISS_BYTES: Range<usize> = 56..RECORD_BYTES;

/// What a `Miss` has for its memory if the check was of a subscript.
pub(crate) const SUBSCRIPT: u64 = 1;
/// What a `Miss` has for the first of the kernel's memories. The others follow.
pub(crate) const FIRST_MEMORY: u64 = 2;
/// A `Miss` has this added to its memory if the pointer could have led into any, and the one named is only the nearest.
pub(crate) const GUESSED: u64 = 1 << 32;

/// An address below this is taken to be an offset from a null pointer.
pub(crate) const NULL_BYTES: u64 = 1 << 16;

/// A memory that is further than this from a stray address is not worth naming.
const NEAR_BYTES: i64 = 1 << 20;

/// A place in the source where a kernel can fault.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Site {
    /// The file and line, such as "main.cu:12". It is empty if they are not known.
    pub place: String,
    /// What has gone wrong, such as "assertion failed: i < 8". For a check, it is the kind of access, such as "write".
    /// For a call of one of the library's functions, it is the function's name.
    pub message: String,
    /// For a check, the array or the pointer, if it has a name.
    pub name: String,
    /// For a check of a pointer, the size of what that points to.
    pub element_bytes: usize,
}

/// What the numbers in a kernel's record stand for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Legend {
    /// The sites that the kernel can reach.
    pub sites: BTreeMap<u32, Site>,
    /// The names of the memories that it checks pointers against.
    pub memories: BTreeMap<usize, String>,
}

/// What a failed check leaves.
struct Miss {
    /// Zero if the fault is not a check's, or else [`SUBSCRIPT`] or a memory.
    memory: u64,
    /// An index, or bytes from the memory's start.
    offset: i64,
    /// A length, or the memory's bytes.
    size: u64,
    /// All ones for a `local` pointer, whose address says nothing.
    address: u64,
    /// The site of the user's call, if the check is in one of the library's functions.
    caller: u64,
}

impl Legend {
    /// The message for the fault that a launch of `kernel` has left in `record`, if it has left one.
    pub fn describe(&self, kernel: &str, record: &[u8; RECORD_BYTES]) -> Option<String> {
        let [a, b, c, d, ..] = *record;
        let number = u32::from_le_bytes([a, b, c, d]);
        if number == 0 {
            return None;
        }
        let Some(site) = self.sites.get(&number) else {
            return Some(format!(
                "the kernel `{kernel}` has written outside its memory"
            ));
        };
        let [memory, offset, size, address, caller] = words(record, MISS_BYTES);
        let miss = Miss {
            memory,
            offset: offset.cast_signed(),
            size,
            address,
            caller,
        };
        let caller = self.sites.get(&(miss.caller as u32));
        let message = match miss.memory {
            0 => site.message.clone(),
            _ => self.describe_miss(site, caller, &miss),
        };
        let place = &caller.unwrap_or(site).place;
        let separator = if place.is_empty() { "" } else { ": " };
        let block: [u64; 3] = words(record, GROUP_BYTES);
        let thread: [u64; 3] = words(record, ITEM_BYTES);
        Some(format!(
            "{place}{separator}{message}, in the kernel `{kernel}`, block {block:?}, thread {thread:?}"
        ))
    }

    fn describe_miss(&self, site: &Site, caller: Option<&Site>, miss: &Miss) -> String {
        let access = match caller {
            Some(call) => format!("{} by `{}`", site.message, call.message),
            None => site.message.clone(),
        };
        // The library's own names would mean nothing to the user.
        let own = Some(site.name.as_str()).filter(|name| caller.is_none() && !name.is_empty());
        if miss.memory == SUBSCRIPT {
            let index = index_of(miss.offset, own, "an array", miss.size);
            return format!("out-of-bounds {access}: {index}");
        }
        let is_guessed = miss.memory >= GUESSED;
        let is_null_argument = !is_guessed && miss.size == 0 && miss.address == miss.offset as u64;
        if miss.address < NULL_BYTES || is_null_argument {
            let pointer = own.map_or("a null pointer".to_owned(), |name| {
                format!("the null pointer `{name}`")
            });
            return format!("{access} through {pointer}");
        }
        let number = (miss.memory % GUESSED).wrapping_sub(FIRST_MEMORY);
        let name = self.memories.get(&(number as usize)).map(String::as_str);
        let through = match own {
            Some(pointer) if own != name => format!(" through `{pointer}`"),
            _ => String::new(),
        };
        let element_bytes = site.element_bytes.max(1);
        let index = index_of(
            miss.offset.div_euclid(element_bytes as i64),
            name,
            "a buffer",
            miss.size / element_bytes as u64,
        );
        if !is_guessed {
            return format!("out-of-bounds {access}{through}: {index}");
        }
        let stray = format!(
            "{access}{through} outside all live memory, so the pointer is dangling or out of bounds"
        );
        let near = -NEAR_BYTES..miss.size.cast_signed().saturating_add(NEAR_BYTES);
        if Stored::from_bits(miss.address).is_none() && near.contains(&miss.offset) {
            format!("{stray}: it would be {index}")
        } else {
            stray
        }
    }
}

fn index_of(index: i64, name: Option<&str>, unnamed: &str, length: u64) -> String {
    match name {
        Some(name) => format!("index {index} of `{name}`, whose length is {length}"),
        None => format!("index {index} of {unnamed} whose length is {length}"),
    }
}

fn words<const N: usize>(record: &[u8; RECORD_BYTES], bytes: Range<usize>) -> [u64; N] {
    let (words, _) = record[bytes].as_chunks();
    std::array::from_fn(|index| u64::from_le_bytes(words[index]))
}
