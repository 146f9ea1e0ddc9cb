//! The symbols and structs of the whole executable, which the linker gathers.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use linkme::distributed_slice;
use symbols_source::layout::Type;
use symbols_source::{Catalog, Declaration, Part};

/// What `#[device_symbol]` records.
#[allow(missing_docs)]
pub struct Descriptor {
    pub name: &'static str,
    pub path: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub is_constant: bool,
    pub is_scratch: bool,
    pub parts: fn() -> Vec<Part>,
    pub initial: Initial,
    /// Set when the registry is made.
    pub first_slot: OnceLock<usize>,
}

/// A symbol's value at the start and after a reset.
#[derive(Clone)]
pub enum Initial {
    /// All zeros.
    Zero,
    /// These bytes, as many times as it takes.
    Repeated(fn() -> Cow<'static, [u8]>),
    /// These bytes, and then zeros.
    Leading(Arc<Vec<u8>>),
}

impl Initial {
    /// What it starts with. Empty for zeros.
    pub(crate) fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Zero => Cow::Borrowed(&[]),
            Self::Repeated(bytes) => bytes(),
            Self::Leading(bytes) => Cow::Borrowed(bytes),
        }
    }

    /// Writes the value over zeros.
    pub(crate) fn write(&self, out: &mut [u8]) {
        let bytes = self.bytes();
        match self {
            Self::Repeated(_) if !bytes.is_empty() => {
                out.chunks_exact_mut(bytes.len()).for_each(|chunk| chunk.copy_from_slice(&bytes))
            }
            _ => out[..bytes.len()].copy_from_slice(&bytes),
        }
    }
}

/// Every `#[device_symbol]`.
#[distributed_slice]
pub static DEVICE_SYMBOLS: [&'static Descriptor];

/// Every `#[derive(DeviceType)]`.
#[distributed_slice]
pub static DEVICE_TYPES: [fn() -> Type];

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
        descriptors.sort_by_key(|descriptor| (descriptor.path, descriptor.file, descriptor.line));
        let mut types: Vec<_> = DEVICE_TYPES.iter().map(|device_type| device_type()).collect();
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
            parts: (self.parts)(),
        }
    }
}
