//! What the layer keeps of a translation. It is plain data, so that a binary can carry it to another process.

use std::sync::Arc;

use opencl_sys::*;
use serde::{Deserialize, Serialize};
use symbols_source::fault::Legend;
use symbols_source::layout::{Space, Type};
use symbols_source::{Hidden, LaunchBounds, ProgramSlot, Storage, Translation, as_written};

use super::unit::Unit;
use crate::error::{Result, fail};
use crate::objects::ImageType;
use crate::symbols::Types;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    /// By slot.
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

/// What it takes to build an instance of a kernel template.
#[derive(Serialize, Deserialize)]
pub struct Templates {
    pub names: Vec<String>,
    pub units: Vec<Arc<Unit>>,
    /// The options of the first build that are not the preprocessor's.
    pub flags: Vec<String>,
    /// The hash of the first build's slots, which an instance must have too.
    pub fingerprint: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    /// False for the buffer of lifted tables.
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
    /// Where its initial value has an offset that is to become a pointer, and into which slot.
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

#[derive(Serialize, Deserialize)]
pub struct KernelPlan {
    /// What the driver calls it.
    pub name: String,
    /// What the source calls it.
    pub title: String,
    /// What it asks of its blocks, if it is written in CUDA.
    pub block_bounds: Option<LaunchBounds>,
    /// What the private arrays of one work-item take.
    pub private_bytes: usize,
    pub parameters: Vec<Parameter>,
    /// The hidden arguments follow the parameters.
    pub hidden: Vec<Argument>,
    /// The symbols that it may store a pointer to.
    pub stored_symbols: Vec<usize>,
    /// The parameters that it may store a pointer to.
    pub stored_parameters: Vec<usize>,
    /// Whether it may write through a stored pointer, or to a buffer that holds pointers.
    pub may_store: bool,
    /// Whether it can leave a pointer where the symbols' types do not show one.
    pub exports_pointers: bool,
    /// What the numbers in its record of faults stand for.
    pub fault_legend: Arc<Legend>,
}

/// A parameter as the source declares it.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub type_name: String,
    /// Its `CL_KERNEL_ARG_ADDRESS_QUALIFIER`, if the source writes one for a pointer.
    pub space: Option<cl_uint>,
    pub points_to_const: bool,
    pub takes: Takes,
    /// Whether the kernel takes the pointers that it finds there to be in the stored form.
    pub holds_pointers: bool,
}

/// What the layer knows of the arguments that suit a parameter.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub enum Takes {
    /// The `cl_mem` of a buffer, or null.
    Buffer,
    /// A size of `local` memory.
    Local,
    /// The image of a CUDA texture or surface. The images of OpenCL C keep the driver's rules.
    Texture(ImageType),
    /// A struct or a `bool`, whose size not every driver checks.
    Value { size_bytes: usize },
    /// Anything that the driver accepts.
    Other,
}

/// A hidden argument. Numbers are slots.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Argument {
    /// The buffer that the small symbols share.
    Shared,
    /// The buffer of a symbol that has its own.
    Own(usize),
    /// Each region, and then all their extents.
    Regions,
    /// The buffer, image or sampler that is bound to a symbol.
    Bound(usize),
    /// The number of elements in the buffer that is bound to a symbol.
    Length(usize),
    /// A copy of a small `constant` symbol.
    Copy(usize),
    /// The launch's record of faults.
    Fault,
    /// The table that tells a checked kernel how much memory it may use.
    Extents,
}

impl Argument {
    /// How many of a kernel's arguments it is.
    pub fn count(self) -> usize {
        if self == Self::Regions {
            Hidden::Regions.argument_count()
        } else {
            1
        }
    }

    /// Whether it is the same in every launch.
    pub fn is_fixed(self) -> bool {
        matches!(self, Self::Shared | Self::Own(_))
    }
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
    /// Takes the translation's slots.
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

impl Parameter {
    fn new(parameter: &symbols_source::Parameter, is_cuda: bool) -> Self {
        let ty = &parameter.ty.ty;
        let target = match ty {
            Type::Pointer(target, _) => Some(target),
            _ => None,
        };
        let space = target.and_then(|target| match target.space? {
            Space::Constant => Some(CL_KERNEL_ARG_ADDRESS_CONSTANT),
            Space::Local => Some(CL_KERNEL_ARG_ADDRESS_LOCAL),
            _ => Some(CL_KERNEL_ARG_ADDRESS_GLOBAL),
        });
        let takes = match ty {
            Type::Pointer(..) if space == Some(CL_KERNEL_ARG_ADDRESS_LOCAL) => Takes::Local,
            Type::Pointer(..) => Takes::Buffer,
            Type::Image(Some(dimensions)) if is_cuda => Takes::Texture(ImageType::new(
                *dimensions,
                parameter
                    .image_suffixes
                    .first()
                    .unwrap_or(&Storage::ANY_SUFFIX),
                parameter.surface_format.unwrap_or(Storage::ANY_FORMAT),
            )),
            Type::Struct(_) | Type::Bool => match ty.size_bytes() {
                Some(size_bytes @ 1..) => Takes::Value { size_bytes },
                _ => Takes::Other,
            },
            _ => Takes::Other,
        };
        let held = target.map_or(ty, |target| &target.ty);
        Self {
            name: parameter.name.clone().unwrap_or_default(),
            type_name: as_written(&ty.to_string()).replace(" *", "*"),
            space,
            points_to_const: target
                .is_some_and(|it| it.is_const || it.space == Some(Space::Constant)),
            takes,
            holds_pointers: parameter.takes_pointers && held.holds_pointer(),
        }
    }
}

impl KernelPlan {
    pub fn new(
        kernel: &symbols_source::KernelPlan,
        translation: &Translation,
        plan: &Plan,
    ) -> Result<Self> {
        let title = as_written(&kernel.name);
        let argument = |&hidden: &Hidden| {
            Ok(match hidden {
                Hidden::Variables => Argument::Shared,
                Hidden::Regions => Argument::Regions,
                Hidden::Pointer(slot) if matches!(plan.symbols[slot].home, Home::Own) => {
                    Argument::Own(slot)
                }
                Hidden::Pointer(slot) | Hidden::Image(slot, _) | Hidden::Sampler(slot) => {
                    Argument::Bound(slot)
                }
                Hidden::Length(slot) => Argument::Length(slot),
                Hidden::Value(slot) => Argument::Copy(slot),
                Hidden::Fault => Argument::Fault,
                Hidden::Extents => Argument::Extents,
                Hidden::Struct
                | Hidden::Bounds
                | Hidden::Caller
                | Hidden::Table(_)
                | Hidden::Stopped
                | Hidden::GroupStopped
                | Hidden::ThreadLocals => {
                    fail!(
                        CL_BUILD_PROGRAM_FAILURE,
                        "error: the kernel `{title}` needs a Rust program's runtime"
                    )
                }
            })
        };
        let pointers = kernel.pointers.clone().unwrap_or_default();
        let has_targets =
            !pointers.stored_slots.is_empty() || !pointers.stored_parameters.is_empty();
        Ok(Self {
            name: kernel.driver_name.clone(),
            block_bounds: kernel.block_bounds(),
            private_bytes: kernel.private_bytes,
            parameters: kernel
                .parameters
                .iter()
                .map(|it| Parameter::new(it, kernel.is_cuda))
                .collect(),
            hidden: kernel.hidden.iter().map(argument).collect::<Result<_>>()?,
            may_store: pointers.may_write || has_targets,
            exports_pointers: translation.hides_pointers
                || kernel
                    .parameters
                    .iter()
                    .any(|it| leads_to_pointers(&it.ty.ty)),
            fault_legend: kernel.fault_legend.clone().unwrap_or_default(),
            stored_symbols: pointers.stored_slots,
            stored_parameters: pointers.stored_parameters,
            title,
        })
    }

    /// Whether it may store a pointer to a symbol or to one of its arguments.
    pub fn stores_new_pointers(&self) -> bool {
        !self.stored_symbols.is_empty() || !self.stored_parameters.is_empty()
    }

    pub fn takes_copies(&self) -> bool {
        self.hidden.iter().any(|it| matches!(it, Argument::Copy(_)))
    }
}
