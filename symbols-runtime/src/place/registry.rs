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
    /// This tells the symbol's crate from all others. It starts with the crate's name and a space.
    pub home: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub is_constant: bool,
    pub is_scratch: bool,
    pub is_frozen: bool,
    pub parts: fn() -> Vec<Part>,
    pub initial: Initial,
    /// The index of its first slot in the catalog. It is set when the registry is made.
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
    /// The initial value of each of the catalog's slots.
    pub initials: Arc<[Initial]>,
    /// The descriptor of each of the catalog's symbols.
    pub descriptors: Vec<&'static Descriptor>,
    /// The derived types, each with the [`home`](Descriptor::home) of its crate.
    pub types: Vec<(&'static str, Type)>,
}

pub fn registry() -> &'static Registry {
    static REGISTRY: OnceLock<Registry> = OnceLock::new();
    REGISTRY.get_or_init(Registry::new)
}

impl Registry {
    fn new() -> Self {
        let descriptors = sorted_descriptors();
        let declarations = descriptors.iter().map(|it| it.declaration());
        let catalog = Catalog::new(declarations.collect());
        let mut initials = Vec::new();
        for (descriptor, symbol) in descriptors.iter().zip(&catalog.symbols) {
            descriptor.first_slot.get_or_init(|| symbol.slots.start);
            initials.resize(symbol.slots.end, descriptor.initial.clone());
        }
        Self {
            catalog,
            initials: initials.into(),
            descriptors,
            types: sorted_types(),
        }
    }

    /// Each of the catalog's slots, with the path of the `static` that it belongs to.
    #[cfg(feature = "snapshots")]
    pub fn slots_with_paths(&self) -> impl Iterator<Item = (&symbols_source::Slot, &'static str)> {
        let symbols = self.catalog.symbols.iter().zip(&self.descriptors);
        let paths = symbols.flat_map(|(symbol, it)| symbol.slots.clone().map(|_| it.path));
        self.catalog.slots.iter().zip(paths)
    }
}

/// The linker's order changes with its options, and generated text should not.
fn sorted_descriptors() -> Vec<&'static Descriptor> {
    let mut descriptors = DEVICE_SYMBOLS.to_vec();
    descriptors.retain(|&descriptor| !std::ptr::eq(descriptor, &PLACEHOLDER));
    descriptors.sort_by_key(|it| (it.path, it.file, it.line, it.home));
    descriptors
}

fn sorted_types() -> Vec<(&'static str, Type)> {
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
    types
}

/// Writes a header that declares every symbol and type of this executable, so that an editor can check kernels that
/// use them. It needs no device.
///
/// The header is for `clang -fsyntax-only -cl-std=CL2.0 -include symbols.h kernels.cl`, and for clangd with those
/// options. Programs are built without it.
pub fn write_header(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let types: Vec<_> = registry().types.iter().map(|(_, ty)| ty.clone()).collect();
    let text = symbols_source::header(&registry().catalog, &types);
    std::fs::write(path, text).map_err(|cause| {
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
