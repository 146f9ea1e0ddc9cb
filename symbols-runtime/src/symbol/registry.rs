//! The symbols and structs of the whole executable, which the linker gathers.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use linkme::distributed_slice;
use symbols_source::layout::Type;
use symbols_source::{Catalog, Declaration, Part};

use crate::store::Initial;
use crate::{Error, ErrorKind, Result};

/// What `#[device_symbol]` records.
#[allow(missing_docs)]
pub struct Descriptor {
    pub name: &'static str,
    pub path: &'static str,
    /// Tells its crate from all others, and starts with that one's name and a space.
    pub home: &'static str,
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

/// Every `#[derive(DeviceType)]` that is not generic, with its home.
#[distributed_slice]
pub static DEVICE_TYPES: [(&'static str, fn() -> Type)];

// lld-link has crashed on an empty slice, so each has one entry that stands for nothing.
#[distributed_slice(DEVICE_SYMBOLS)]
static NO_SYMBOL: &Descriptor = &PLACEHOLDER;
#[distributed_slice(DEVICE_TYPES)]
static NO_TYPE: (&str, fn() -> Type) = ("", || Type::Void);

static PLACEHOLDER: Descriptor = Descriptor {
    name: "",
    path: "",
    home: "",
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
    pub initials: Arc<[Initial]>,
    /// For each of its symbols.
    pub descriptors: Vec<&'static Descriptor>,
    /// Each with its home.
    pub types: Vec<(&'static str, Type)>,
}

pub fn registry() -> &'static Registry {
    static REGISTRY: OnceLock<Registry> = OnceLock::new();
    REGISTRY.get_or_init(|| {
        // The linker's order changes with its options. Generated text should not.
        let mut descriptors = DEVICE_SYMBOLS.to_vec();
        descriptors.retain(|&descriptor| !std::ptr::eq(descriptor, &PLACEHOLDER));
        descriptors.sort_by_key(|descriptor| {
            (
                descriptor.path,
                descriptor.file,
                descriptor.line,
                descriptor.home,
            )
        });
        let mut types: Vec<_> = DEVICE_TYPES
            .iter()
            .map(|&(home, device_type)| (home, device_type()))
            .collect();
        types.retain(|(_, ty)| !matches!(ty, Type::Void));
        types.sort_by_cached_key(|(home, ty)| match ty {
            Type::Struct(record) => (record.origin(), *home),
            Type::Enum(named) => (Some(named.origin), *home),
            _ => (None, *home),
        });
        let catalog = Catalog::new(
            descriptors
                .iter()
                .map(|descriptor| descriptor.declaration())
                .collect(),
        );
        let mut initials = Vec::new();
        for (descriptor, symbol) in descriptors.iter().zip(&catalog.symbols) {
            descriptor.first_slot.get_or_init(|| symbol.slots.start);
            initials.resize(symbol.slots.end, descriptor.initial.clone());
        }
        Registry {
            catalog,
            initials: initials.into(),
            descriptors,
            types,
        }
    })
}

/// Writes a header that declares every symbol and type of this executable, so that an editor can check kernels that
/// use them. It needs no device.
///
/// The header is for `clang -fsyntax-only -cl-std=CL2.0 -include symbols.h kernels.cl`, and for clangd with those
/// options. Programs are built without it.
pub fn write_header(path: impl AsRef<Path>) -> Result<()> {
    let (path, types): (_, Vec<_>) = (
        path.as_ref(),
        registry().types.iter().map(|(_, ty)| ty.clone()).collect(),
    );
    std::fs::write(path, symbols_source::header(&registry().catalog, &types)).map_err(|cause| {
        Error::new(
            ErrorKind::Io,
            format!("cannot write `{}`: {cause}", path.display()),
        )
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
