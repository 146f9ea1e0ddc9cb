//! What a snapshot says of its bytes. This is the stored format of version 1, so names and meanings here must not change.
//!
//! A pointer is saved as the byte `0x5b`, 16 bits that number one of the manifest's targets, and 40 of an offset in that.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use symbols_source::layout::Type;
use symbols_source::pointer::MARK;
use symbols_source::{Slot, Storage};

use super::shape::Shape;
use crate::driver::SamplerSettings;
use crate::{Error, ErrorKind};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub symbols: Vec<Entry>,
    pub programs: Vec<Program>,
    pub blocks: Vec<Block>,
    pub targets: Vec<Target>,
}

/// One slot.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// How kernels spell it.
    pub name: String,
    pub owner: Owner,
    pub kind: Kind,
    /// Its type in OpenCL C, for messages.
    pub type_name: String,
    pub shape: Shape,
    pub value: Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_forgotten: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    /// Rust declares it, in the `static` with this path.
    Rust(String),
    /// The program with this number in the manifest declares it.
    Program(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Value,
    Slice,
    Ragged,
    Buffer,
    /// With OpenCL's numbers for the channel order and type of its pixel type.
    Image([u32; 2]),
    Sampler,
    PerGroup,
    PerItem,
}

impl Manifest {
    /// The entries that have not been forgotten, each with its number.
    pub fn remembered(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.symbols
            .iter()
            .enumerate()
            .filter(|(_, entry)| !entry.is_forgotten)
    }
}

impl Entry {
    /// The error for a file in which the entry makes no sense.
    pub fn corrupt(&self) -> Error {
        Error::new(
            ErrorKind::InvalidData,
            format!(
                "the file is corrupt: what it has for `{}` does not fit its type",
                self.name
            ),
        )
    }
}

impl Kind {
    pub fn of(slot: &Slot) -> Self {
        match slot.storage {
            Storage::Member(_) | Storage::Own => Self::Value,
            Storage::Slice => Self::Slice,
            Storage::Ragged => Self::Ragged,
            Storage::Buffer { .. } => Self::Buffer,
            Storage::Image { format, .. } => Self::Image(format),
            Storage::Sampler => Self::Sampler,
            Storage::PerGroup => Self::PerGroup,
            Storage::PerItem => Self::PerItem,
        }
    }
}

/// What a slot holds. Each `block` is the number of one of the manifest's blocks.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    /// Nothing is bound, or an array has never had a length.
    Unset,
    Zeros {
        size_bytes: usize,
    },
    /// A ragged table's bytes start with the index of each row's first element, and of the end, as `u64`s.
    Bytes {
        block: usize,
        rows: usize,
    },
    /// Symbols that are bound to overlapping memory share a block.
    Buffer {
        block: usize,
        bytes: Range<usize>,
    },
    Image {
        block: usize,
        size: [usize; 3],
        order: u32,
    },
    Sampler(SamplerSettings),
    /// There is no block before the first launch.
    Scratch {
        block: Option<usize>,
        value_bytes: usize,
        count: usize,
        is_interleaved: bool,
    },
}

impl Value {
    pub fn block(&self) -> Option<usize> {
        match *self {
            Self::Bytes { block, .. } | Self::Buffer { block, .. } | Self::Image { block, .. } => {
                Some(block)
            }
            Self::Scratch { block, .. } => block,
            Self::Unset | Self::Zeros { .. } | Self::Sampler(_) => None,
        }
    }

    /// Where its elements are in a block of `size_bytes`.
    pub fn elements(&self, size_bytes: usize, element_bytes: usize) -> Range<usize> {
        match *self {
            Self::Buffer { ref bytes, .. } => bytes.clone(),
            Self::Bytes {
                rows: rows @ 1.., ..
            } => {
                let header_bytes = rows.saturating_add(1).saturating_mul(size_of::<u64>());
                header_bytes
                    .checked_next_multiple_of(element_bytes)
                    .unwrap_or(usize::MAX)..size_bytes
            }
            _ => 0..size_bytes,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    /// The name of its main file.
    pub name: String,
    /// A hash of that file and its options, which tells it from others that have the same symbols.
    pub identity: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Block {
    /// Its name in the file.
    pub tensor: String,
    /// How far its first byte is from a multiple of [`MOST_ALIGN_BYTES`] in its buffer.
    pub skew_bytes: usize,
}

/// No type needs a larger alignment.
pub const MOST_ALIGN_BYTES: usize = 128;

/// What a pointer leads to. Numbers of symbols are among the manifest's.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Symbol(usize),
    /// The end of one symbol or the start of the next, which cannot be told apart.
    Between(usize, usize),
    /// A program's lifted tables, with a hash of their bytes.
    Tables {
        program: usize,
        checksum: u64,
    },
}

const OFFSET_BITS: u32 = 40;
pub const MOST_TARGETS: usize = 1 << 16;

pub fn saved_pointer(target: usize, offset_bytes: u64) -> u64 {
    MARK << 56 | (target as u64) << OFFSET_BITS | offset_bytes
}

/// The target and the offset of a saved pointer. Returns `None` for null, and for any other bits that are kept as they are.
pub fn read_pointer(bits: u64) -> Option<(usize, u64)> {
    if bits >> 56 != MARK {
        return None;
    }
    let target = (bits >> OFFSET_BITS) as usize % MOST_TARGETS;
    Some((target, bits & ((1 << OFFSET_BITS) - 1)))
}

/// Where the pointers that need saving are among a slot's bytes in `block`.
pub fn pointer_offsets(slot: &Slot, value: &Value, block: &[u8]) -> Vec<usize> {
    let mut element = &slot.ty;
    while let Type::Array(inner, None) = element {
        element = inner;
    }
    let elements = value.elements(block.len(), element.size_bytes().unwrap_or(1));
    let elements = block.get(elements).unwrap_or_default();
    let mut offsets = Vec::new();
    slot.ty.for_each_pointer(elements, &mut |bytes| {
        let is_marked = bytes
            .try_into()
            .is_ok_and(|bytes| read_pointer(u64::from_ne_bytes(bytes)).is_some());
        if is_marked {
            offsets.push(bytes.as_ptr().addr() - block.as_ptr().addr());
        }
    });
    offsets
}
