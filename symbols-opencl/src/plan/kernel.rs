//! What the layer keeps of one translated kernel: its parameters, and the hidden arguments that follow them.

use std::sync::Arc;

use opencl_sys::*;
use serde::{Deserialize, Serialize};
use symbols_source::fault::Legend;
use symbols_source::layout::{Space, Type};
use symbols_source::{Hidden, LaunchBounds, Storage, Translation, as_written};

use super::{Home, Plan, leads_to_pointers};
use crate::error::{Result, fail};
use crate::objects::ImageType;

#[derive(Serialize, Deserialize)]
pub struct KernelPlan {
    /// The kernel's name in the translated text, by which the driver knows it.
    pub name: String,
    /// The kernel's name in the source, by which the application knows it.
    pub title: String,
    /// The bounds on the size of a block, if the kernel is written in CUDA.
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

/// A hidden argument. A variant's number is the slot of its symbol.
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
    /// How many of the driver's kernel arguments this one takes up.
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
