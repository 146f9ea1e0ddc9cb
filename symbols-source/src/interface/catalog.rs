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

/// A table starts on a cache line, so that scattered look-ups touch as few lines as they can.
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
    /// A plain symbol has one part, and a state struct has one for each field.
    pub parts: Vec<Part>,
}

/// What Rust knows of a [`Slot`].
pub struct Part {
    /// What follows the symbol's name, such as `.positions`.
    pub path: String,
    /// The type that kernels see.
    pub ty: Type,
    /// Where it must be. A plain value has `None`, and its size decides.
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
        let mut all = Vec::new();
        for (field, parts) in fields {
            for part in parts {
                let path = format!(".{field}{}", part.path);
                all.push(Self { path, ..part });
            }
        }
        all
    }

    /// The parts of an array of objects, each of which has those that `element` gives.
    pub fn of_elements(length: usize, element: fn() -> Vec<Self>) -> Vec<Self> {
        let mut all = Vec::new();
        for index in 0..length {
            for part in element() {
                let path = format!("[{index}]{}", part.path);
                all.push(Self { path, ..part });
            }
        }
        all
    }
}

/// A symbol that has been placed.
#[derive(Clone, Serialize)]
pub struct Symbol {
    /// Its name in kernels.
    pub name: String,
    /// Its Rust path and place, for messages.
    pub origin: String,
    /// Its parts, as indices into [`Catalog::slots`].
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
        /// What follows `read_image` in the name of the function that suits its pixels: `f`, `i` or `ui`.
        #[serde(deserialize_with = "interning::one")]
        suffix: FixedStr,
        /// OpenCL's numbers for their channel order and type.
        format: [u32; 2],
    },
    /// A sampler that the host binds.
    Sampler,
    /// A buffer with one value for each work-group. If that is an array of no fixed length, the host sets the length.
    PerGroup,
    /// A buffer like that of `PerGroup`, with one value for each work-item.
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

    /// Where a plain value goes. A member still has to be given its bytes by [`pack`].
    fn for_value(ty: &Type, is_scratch: bool) -> Self {
        let is_small = ty.size_bytes().is_some_and(|bytes| bytes <= LARGE_BYTES);
        if is_small && !is_scratch {
            Self::Member(0..0)
        } else {
            Self::Own
        }
    }
}

/// Everything that Rust declares.
#[derive(Clone, Default, Serialize)]
pub struct Catalog {
    /// The symbols, in the order of their declarations.
    pub symbols: Vec<Symbol>,
    /// The parts of all symbols.
    pub slots: Vec<Slot>,
}

impl Catalog {
    /// Places the symbols.
    pub fn new(declarations: Vec<Declaration>) -> Self {
        let mut catalog = Self::default();
        for declaration in declarations {
            catalog.add(declaration);
        }
        catalog.place_members();
        catalog
    }

    fn add(&mut self, declaration: Declaration) {
        let first = self.slots.len();
        for Part { path, ty, storage } in declaration.parts {
            self.slots.push(Slot {
                name: format!("{}{path}", declaration.name),
                is_constant: declaration.is_constant,
                is_scratch: declaration.is_scratch,
                is_frozen: declaration.is_frozen,
                storage: storage.unwrap_or_else(|| Storage::for_value(&ty, declaration.is_scratch)),
                ty,
            });
        }
        self.symbols.push(Symbol {
            name: declaration.name.to_owned(),
            origin: declaration.origin,
            slots: first..self.slots.len(),
        });
    }

    /// Gives each member of the symbol struct its bytes.
    fn place_members(&mut self) {
        const EMPTY: Layout = Layout {
            size_bytes: 0,
            align_bytes: 1,
        };
        let is_member = |slot: &&mut Slot| slot.storage.member().is_some();
        let slots: Vec<_> = self.slots.iter_mut().filter(is_member).collect();
        let members: Vec<_> = slots
            .iter()
            .map(|slot| Member {
                layout: slot.ty.layout().unwrap_or(EMPTY),
                is_constant: slot.is_constant,
            })
            .collect();
        for (slot, bytes) in slots.into_iter().zip(pack(&members)) {
            slot.storage = Storage::Member(bytes);
        }
    }

    /// A copy with a further symbol for each texture, image or sampler that the source declares, or array of them.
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
        let index = self.symbols.partition_point(|it| it.slots.end <= slot);
        &self.symbols[index]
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
    let is_table = |member: &Member| member.layout.size_bytes >= CACHE_LINE_BYTES;
    let mut order: Vec<_> = members.iter().enumerate().collect();
    order.sort_by_key(|(_, it)| {
        (
            !it.is_constant,
            is_table(it),
            Reverse(it.layout.align_bytes),
        )
    });

    let mut places = vec![0..0; members.len()];
    let mut end_bytes = 0_usize;
    for (index, member) in order {
        let align_bytes = if is_table(member) {
            CACHE_LINE_BYTES
        } else {
            member.layout.align_bytes
        };
        let start_bytes = end_bytes.next_multiple_of(align_bytes);
        end_bytes = start_bytes + member.layout.size_bytes;
        places[index] = start_bytes..end_bytes;
    }
    places
}
