//! What the layer keeps of a translation. It is plain data, so that a binary can carry it to another process.

mod kernel;
mod types;

use std::sync::Arc;

use opencl_sys::CL_BUILD_PROGRAM_FAILURE;
use serde::{Deserialize, Serialize};
use symbols_source::layout::Type;
use symbols_source::{ProgramSlot, Storage, Translation};

pub use self::kernel::{Argument, KernelPlan, Takes};
use self::types::Types;
pub use self::types::{Described, Part, TypeKind};
use crate::error::{Result, fail};
use crate::objects::ImageType;
use crate::unit::Unit;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    /// A symbol's position here is called its slot.
    pub symbols: Vec<Symbol>,
    pub types: Types,
    /// The names of the `constant` tables, which are no symbols.
    pub table_names: Vec<String>,
    /// What the error for a missing kernel ends with.
    pub skipped_headers: String,
    /// Whether a symbol can lead to an application's buffer that holds pointers, where the layer cannot look for them.
    pub exports_pointers: bool,
    pub templates: Option<Templates>,
}

/// What it takes to build an instantiation of a kernel template.
#[derive(Serialize, Deserialize)]
pub struct Templates {
    pub names: Vec<String>,
    pub units: Vec<Arc<Unit>>,
    /// The options of the first build that are not the preprocessor's.
    pub flags: Vec<String>,
    /// The hash of the first build's slots, which an instantiation must have too.
    pub fingerprint: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    /// Whether the host can name the symbol. It cannot name the buffer of lifted tables.
    pub is_visible: bool,
    pub is_constant: bool,
    /// An index into the plan's types.
    pub ty: usize,
    pub size_bytes: usize,
    pub holds_pointer: bool,
    pub home: Home,
    /// Its initial bytes, but for any zeros at the end.
    #[serde(with = "serde_bytes")]
    pub initial: Vec<u8>,
    /// The pointers in its initial value, each as its offset in bytes and the slot that it points into.
    pub relocations: Vec<(usize, usize)>,
}

/// Where a symbol's value is.
#[derive(Serialize, Deserialize)]
pub enum Home {
    /// In the buffer that the small symbols share.
    Shared {
        offset_bytes: usize,
    },
    /// In a buffer of its own.
    Own,
    /// In a buffer that the application binds, as that of a CUDA texture is.
    Buffer {
        element_bytes: usize,
    },
    /// In an image that the application binds.
    Image(ImageType),
    Sampler,
}

impl Symbol {
    fn new(own: ProgramSlot, types: &mut Types) -> Result<Self> {
        let slot = own.slot;
        let home = match (&slot.storage, &slot.ty) {
            (Storage::Member(bytes), _) => Home::Shared {
                offset_bytes: bytes.start,
            },
            (Storage::Own, _) => Home::Own,
            (Storage::Buffer { .. }, Type::Array(element, _)) => Home::Buffer {
                element_bytes: element.size_bytes().unwrap_or(1).max(1),
            },
            (Storage::Image { suffix, format }, Type::Image(Some(dimensions))) => {
                Home::Image(ImageType::new(*dimensions, suffix, *format))
            }
            (Storage::Sampler, _) => Home::Sampler,
            _ => fail!(
                CL_BUILD_PROGRAM_FAILURE,
                "error: only Rust can keep a symbol such as `{}`",
                slot.name
            ),
        };
        Ok(Self {
            is_visible: own.is_visible,
            is_constant: slot.is_constant,
            ty: match home {
                Home::Buffer { .. } => types.add_buffer(&slot.ty),
                _ => types.add(&slot.ty),
            },
            size_bytes: slot.ty.size_bytes().unwrap_or(0),
            holds_pointer: slot.ty.holds_pointer() || !own.relocations.is_empty(),
            home,
            initial: own.initial,
            relocations: own
                .relocations
                .iter()
                .map(|it| (it.at_bytes, it.target))
                .collect(),
            name: slot.name,
        })
    }
}

/// Whether memory that a pointer in a value of this type leads to may hold pointers too.
fn leads_to_pointers(ty: &Type) -> bool {
    match ty.innermost() {
        Type::Pointer(target, _) => {
            target.ty.holds_pointer()
                || matches!(target.ty.innermost(), Type::Void | Type::Opaque(_))
        }
        Type::Struct(record) if ty.holds_pointer() => record
            .fields()
            .iter()
            .any(|field| leads_to_pointers(&field.ty)),
        _ => false,
    }
}

impl Plan {
    /// Makes the plan, moving the slots and the names of tables out of the translation.
    pub fn new(translation: &mut Translation, templates: Option<Templates>) -> Result<Self> {
        let exports_pointers = translation
            .slots
            .iter()
            .any(|it| leads_to_pointers(&it.slot.ty));
        let mut types = Types::default();
        let slots = std::mem::take(&mut translation.slots).into_iter();
        let symbols = slots
            .map(|own| Symbol::new(own, &mut types))
            .collect::<Result<_>>()?;
        Ok(Self {
            symbols,
            types,
            table_names: std::mem::take(&mut translation.table_names),
            skipped_headers: std::mem::take(&mut translation.skipped_headers),
            exports_pointers,
            templates,
        })
    }

    /// What `CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE` reports.
    pub fn variable_bytes(&self) -> usize {
        let visible = self.symbols.iter().filter(|it| it.is_visible);
        visible.map(|it| it.size_bytes).sum()
    }
}
