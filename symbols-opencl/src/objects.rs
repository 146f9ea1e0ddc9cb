//! Checks that an object of the application's suits a symbol or a parameter. Drivers check little of this themselves.

use opencl_sys::*;
use serde::{Deserialize, Serialize};
use symbols_runtime::__layer::pixel_suffix;
use symbols_source::layout::Dimensions;
use symbols_source::surface_pixel;

use crate::driver::{Id, Raw, get};
use crate::error::{Result, fail};

/// The images that the source can take in one place.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageType {
    kind: cl_mem_object_type,
    /// The end of the name of the function that reads or writes it, as `f` is of `read_imagef`. If it is empty, any pixels do.
    suffix: String,
    /// The channel order and type that a CUDA surface needs. Any other image has `Storage::ANY_FORMAT`.
    format: [u32; 2],
}

impl ImageType {
    pub fn new(dimensions: Dimensions, suffix: &str, format: [u32; 2]) -> Self {
        let kind = match dimensions {
            Dimensions::One => CL_MEM_OBJECT_IMAGE1D,
            Dimensions::Two => CL_MEM_OBJECT_IMAGE2D,
            Dimensions::Three => CL_MEM_OBJECT_IMAGE3D,
            Dimensions::OneLayered => CL_MEM_OBJECT_IMAGE1D_ARRAY,
            Dimensions::TwoLayered => CL_MEM_OBJECT_IMAGE2D_ARRAY,
        };
        Self {
            kind,
            suffix: suffix.to_owned(),
            format,
        }
    }
}

fn check_context(own: Id, of_program: Id) -> Result {
    if own != of_program {
        fail!(
            CL_INVALID_CONTEXT,
            "the object belongs to another context than the program"
        );
    }
    Ok(())
}

unsafe fn check_memory(object: Raw, context: Id, kind: cl_mem_object_type, what: &str) -> Result {
    // SAFETY: the application's object is null, which the driver refuses, or alive.
    unsafe {
        if get!(clGetMemObjectInfo(object, CL_MEM_TYPE)).ok() != Some(kind) {
            fail!(CL_INVALID_MEM_OBJECT, "it takes {what}");
        }
        check_context(get!(clGetMemObjectInfo(object, CL_MEM_CONTEXT))?, context)
    }
}

pub unsafe fn check_buffer(object: Raw, context: Id) -> Result {
    // SAFETY: the object is the application's.
    unsafe { check_memory(object, context, CL_MEM_OBJECT_BUFFER, "a buffer") }
}

pub unsafe fn check_image(object: Raw, context: Id, wanted: &ImageType) -> Result {
    let ImageType {
        kind,
        suffix,
        format,
    } = wanted;
    // SAFETY: the object is the application's, and is asked for its format only once it is known to be an image.
    let [order, channel_type] = unsafe {
        check_memory(
            object,
            context,
            *kind,
            "an image with the dimensions that the source uses",
        )?;
        get!(clGetImageInfo(object, CL_IMAGE_FORMAT))?
    };
    let given = pixel_suffix(channel_type);
    if !suffix.is_empty() && suffix != given {
        fail!(
            CL_INVALID_MEM_OBJECT,
            "the image has pixels for `read_image{given}`, and the source needs those of `read_image{suffix}`"
        );
    }
    if let Some(pixel) = surface_pixel(*format)
        && *format != [order, channel_type]
    {
        fail!(
            CL_INVALID_MEM_OBJECT,
            "the source takes the surface's pixels to be `{pixel}`, but the image has another format"
        );
    }
    Ok(())
}

pub unsafe fn check_sampler(object: Raw, context: Id) -> Result {
    // SAFETY: the application's object is alive.
    unsafe {
        // PoCL answers for an object of any kind, so the answer itself must show that this is a sampler.
        let filter = get!(clGetSamplerInfo(object, CL_SAMPLER_FILTER_MODE));
        if !matches!(filter, Ok(CL_FILTER_NEAREST | CL_FILTER_LINEAR)) {
            fail!(CL_INVALID_SAMPLER, "it takes a sampler");
        }
        check_context(get!(clGetSamplerInfo(object, CL_SAMPLER_CONTEXT))?, context)
    }
}
