//! The symbols and structs of the whole executable, which the linker gathers.

use std::sync::OnceLock;

use linkme::distributed_slice;
use symbols_source::layout::Type;
use symbols_source::{Catalog, Declaration, Part};

use crate::store::Initial;

/// What `#[device_symbol]` records.
#[allow(missing_docs)]
pub struct Descriptor {
    pub name: &'static str,
    pub path: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub is_constant: bool,
    pub is_scratch: bool,
    pub is_frozen: bool,
    pub parts: fn() -> Vec<Part>,
    pub initial: Initial,
    /// Set when the registry is made.
    pub first_slot: OnceLock<usize>,
}

/// Every `#[device_symbol]`.
#[distributed_slice]
pub static DEVICE_SYMBOLS: [&'static Descriptor];

/// Every `#[derive(DeviceType)]`.
#[distributed_slice]
pub static DEVICE_TYPES: [fn() -> Type];

// lld-link has crashed on an empty slice, so each has one entry that stands for nothing.
#[distributed_slice(DEVICE_SYMBOLS)]
static NO_SYMBOL: &Descriptor = &PLACEHOLDER;
#[distributed_slice(DEVICE_TYPES)]
static NO_TYPE: fn() -> Type = || Type::Void;

static PLACEHOLDER: Descriptor = Descriptor {
    name: "",
    path: "",
    file: "",
    line: 0,
    is_constant: false,
    is_scratch: false,
    is_frozen: false,
    parts: Vec::new,
    initial: Initial::Zero,
    first_slot: OnceLock::new(),
};

pub struct Registry {
    pub catalog: Catalog,
    /// For each of the catalog's slots.
    pub initials: Vec<Initial>,
    pub types: Vec<Type>,
}

pub fn registry() -> &'static Registry {
    static REGISTRY: OnceLock<Registry> = OnceLock::new();
    REGISTRY.get_or_init(|| {
        // The linker's order changes with its options. Generated text should not.
        let mut descriptors = DEVICE_SYMBOLS.to_vec();
        descriptors.retain(|&descriptor| !std::ptr::eq(descriptor, &PLACEHOLDER));
        descriptors.sort_by_key(|descriptor| (descriptor.path, descriptor.file, descriptor.line));
        let mut types: Vec<_> = DEVICE_TYPES.iter().map(|device_type| device_type()).collect();
        types.retain(|ty| !matches!(ty, Type::Void));
        types.sort_by_cached_key(|ty| match ty {
            Type::Struct(record) => record.origin(),
            _ => None,
        });
        let catalog = Catalog::new(descriptors.iter().map(|descriptor| descriptor.declaration()).collect());
        let mut initials = Vec::new();
        for (descriptor, symbol) in descriptors.iter().zip(&catalog.symbols) {
            descriptor.first_slot.get_or_init(|| symbol.slots.start);
            initials.resize(symbol.slots.end, descriptor.initial.clone());
        }
        Registry { catalog, initials, types }
    })
}

impl Descriptor {
    fn declaration(&self) -> Declaration {
        Declaration {
            name: self.name,
            origin: format!("`{}` ({}:{})", self.path, self.file, self.line),
            is_constant: self.is_constant,
            is_scratch: self.is_scratch,
            is_frozen: self.is_frozen,
            parts: (self.parts)(),
        }
    }
}
