//! The symbols that Rust declares, and where each symbol is stored.
//!
//! Placement is a pure function of the declarations, so every program and every runtime agrees on it.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::interface::interning::{self, FixedStr};
use crate::layout::{Layout, Type};

/// A value above this size gets a buffer of its own, which is only allocated if it is used.
pub const LARGE_BYTES: usize = 64 << 10;

/// A table starts on one of these, so that scattered look-ups touch as few as they can.
pub const CACHE_LINE_BYTES: usize = 128;

/// A `#[device_symbol]`.
pub struct Declaration {
    /// Its name in kernels.
    pub name: &'static str,
    /// Its Rust path and place, for messages.
    pub origin: String,
    /// Whether kernels can only read it.
    pub is_constant: bool,
    /// Whether the host never sees it.
    pub is_scratch: bool,
    /// Whether its value is compiled in, unless a build says otherwise.
    pub is_frozen: bool,
    /// One, or one for each field of a state struct.
    pub parts: Vec<Part>,
}

/// What Rust knows of a [`Slot`].
pub struct Part {
    /// What follows the symbol's name, such as `.positions`.
    pub path: String,
    /// The type that kernels see.
    pub ty: Type,
    /// `None` for a plain value, whose size decides.
    pub storage: Option<Storage>,
}

impl Part {
    /// The parts of a symbol that has just one.
    pub fn only(ty: Type, storage: Option<Storage>) -> Vec<Self> {
        vec![Self {
            path: String::new(),
            ty,
            storage,
        }]
    }

    /// The parts of a state struct, from each field's name and parts.
    pub fn of_fields(fields: impl IntoIterator<Item = (&'static str, Vec<Self>)>) -> Vec<Self> {
        let inside = |(field, parts): (&'static str, Vec<Self>)| {
            parts.into_iter().map(move |part| Self {
                path: format!(".{field}{}", part.path),
                ..part
            })
        };
        fields.into_iter().flat_map(inside).collect()
    }

    /// The parts of an array of objects, each of which has those that `element` gives.
    pub fn of_elements(length: usize, element: fn() -> Vec<Self>) -> Vec<Self> {
        let inside = |index| {
            element().into_iter().map(move |part| Self {
                path: format!("[{index}]{}", part.path),
                ..part
            })
        };
        (0..length).flat_map(inside).collect()
    }
}

/// A symbol that has been placed.
#[derive(Clone, Serialize)]
pub struct Symbol {
    /// Its name in kernels.
    pub name: String,
    /// Its Rust path and place, for messages.
    pub origin: String,
    /// Indices into [`Catalog::slots`].
    pub slots: Range<usize>,
}

/// One separately stored part of a symbol.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slot {
    /// How kernels spell it.
    pub name: String,
    /// Whether kernels can only read it.
    pub is_constant: bool,
    /// Whether the host never sees it.
    pub is_scratch: bool,
    /// Whether its value is compiled in, unless a build says otherwise.
    pub is_frozen: bool,
    /// The type that kernels see. [`Stored`](crate::stored::Stored) keeps it apart from the rest.
    #[serde(skip)]
    pub ty: Type,
    /// Where it is.
    pub storage: Storage,
}

/// Where a [`Slot`] is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Storage {
    /// These bytes of the symbol struct.
    Member(Range<usize>),
    /// A buffer of its own, of the type's size.
    Own,
    /// A buffer of its own, whose length is set at run time.
    Slice,
    /// A buffer of its own that starts with a `ulong` for each row and one more. Each is the index, counted in
    /// elements from the buffer's start, at which a row starts or the last one ends.
    Ragged,
    /// A buffer that the host binds.
    Buffer {
        /// Whether it is null while nothing is bound to it.
        is_optional: bool,
    },
    /// An image that the host binds.
    Image {
        /// Of the functions that suit its pixels: `f`, `i` or `ui`.
        #[serde(deserialize_with = "interning::one")]
        suffix: FixedStr,
        /// OpenCL's numbers for their channel order and type.
        format: [u32; 2],
    },
    /// A sampler that the host binds.
    Sampler,
    /// A buffer with one value for each work-group. If that is an array of no fixed length, the host sets the length.
    PerGroup,
    /// The same for each work-item.
    PerItem,
}

impl Storage {
    /// The format of an image that the source declares, other than a CUDA surface. It takes any pixels that suit its functions.
    pub const ANY_FORMAT: [u32; 2] = [0; 2];

    /// The suffix of an image that the source declares, if its uses do not settle on one.
    pub const ANY_SUFFIX: &str = "";

    /// Its bytes in the struct, if it is a member.
    pub fn member(&self) -> Option<Range<usize>> {
        if let Self::Member(bytes) = self {
            Some(bytes.clone())
        } else {
            None
        }
    }

    /// Whether each work-group or work-item has a value of its own.
    pub fn is_per_launch(&self) -> bool {
        matches!(self, Self::PerGroup | Self::PerItem)
    }

    /// A member still has to be given its bytes by [`pack`].
    fn for_value(ty: &Type) -> Self {
        if ty
            .size_bytes()
            .is_some_and(|size_bytes| size_bytes <= LARGE_BYTES)
        {
            Self::Member(0..0)
        } else {
            Self::Own
        }
    }
}

/// Everything that Rust declares.
#[derive(Clone, Default, Serialize)]
pub struct Catalog {
    /// In the order that they were given.
    pub symbols: Vec<Symbol>,
    /// The parts of all symbols.
    pub slots: Vec<Slot>,
}

impl Catalog {
    /// Places the symbols.
    pub fn new(declarations: Vec<Declaration>) -> Self {
        let mut catalog = Self::default();
        for Declaration {
            name,
            origin,
            is_constant,
            is_scratch,
            is_frozen,
            parts,
        } in declarations
        {
            let first = catalog.slots.len();
            for Part { path, ty, storage } in parts {
                let storage = storage.unwrap_or_else(|| {
                    if is_scratch {
                        Storage::Own
                    } else {
                        Storage::for_value(&ty)
                    }
                });
                catalog.slots.push(Slot {
                    name: format!("{name}{path}"),
                    is_constant,
                    is_scratch,
                    is_frozen,
                    ty,
                    storage,
                });
            }
            catalog.symbols.push(Symbol {
                name: name.to_owned(),
                origin,
                slots: first..catalog.slots.len(),
            });
        }
        let mut members: Vec<_> = catalog
            .slots
            .iter_mut()
            .filter(|slot| slot.storage.member().is_some())
            .collect();
        let layout = |slot: &Slot| {
            slot.ty.layout().unwrap_or(Layout {
                size_bytes: 0,
                align_bytes: 1,
            })
        };
        let wanted: Vec<_> = members
            .iter()
            .map(|slot| Member {
                layout: layout(slot),
                is_constant: slot.is_constant,
            })
            .collect();
        for (slot, bytes) in members.iter_mut().zip(pack(&wanted)) {
            slot.storage = Storage::Member(bytes);
        }
        catalog
    }

    /// The same, with a further symbol for each texture, image or sampler that the source declares, or array of them.
    pub(crate) fn with_objects(&self, slots: &[Slot]) -> Self {
        fn symbol_name(slot: &Slot) -> &str {
            slot.name.split('[').next().unwrap_or_default()
        }
        let mut catalog = self.clone();
        for parts in slots.chunk_by(|a, b| symbol_name(a) == symbol_name(b)) {
            let first = catalog.slots.len();
            catalog.symbols.push(Symbol {
                name: symbol_name(&parts[0]).to_owned(),
                origin: "a texture".to_owned(),
                slots: first..first + parts.len(),
            });
            catalog.slots.extend_from_slice(parts);
        }
        catalog
    }

    /// The symbol that a slot is part of.
    pub fn symbol_of(&self, slot: usize) -> &Symbol {
        &self.symbols[self
            .symbols
            .partition_point(|symbol| symbol.slots.end <= slot)]
    }
}

/// A small symbol that needs a place in a struct.
pub(crate) struct Member {
    pub layout: Layout,
    pub is_constant: bool,
}

/// Gives each member its bytes.
///
/// Constant symbols go together because kernels never change the bytes between them, so writes to any number of
/// them merge into one transfer.
pub(crate) fn pack(members: &[Member]) -> Vec<Range<usize>> {
    let mut order: Vec<_> = members.iter().enumerate().collect();
    order.sort_by_key(
        |(
            _,
            Member {
                layout,
                is_constant,
            },
        )| {
            (
                !is_constant,
                layout.size_bytes >= CACHE_LINE_BYTES,
                Reverse(layout.align_bytes),
            )
        },
    );
    let (mut places, mut end) = (vec![0..0; members.len()], 0_usize);
    for (
        index,
        &Member {
            layout: Layout {
                size_bytes,
                align_bytes,
            },
            ..
        },
    ) in order
    {
        let start = end.next_multiple_of(if size_bytes >= CACHE_LINE_BYTES {
            CACHE_LINE_BYTES
        } else {
            align_bytes
        });
        end = start + size_bytes;
        places[index] = start..end;
    }
    places
}
