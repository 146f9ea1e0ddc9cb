//! Images and samplers.

use std::ptr::null_mut;

use cl3::memory::*;
use symbols_source::layout::Dimensions;

use super::call::{create, query};
use super::context::{Context, Mem};
use super::handle::{self, Handle};
use crate::{Error, Result};

pub type Sampler = Handle<handle::Sampler>;

/// A channel order and type.
#[derive(Clone, Copy)]
pub struct Format {
    pub(crate) order: u32,
    pub(crate) channel: u32,
    pub(crate) size_bytes: usize,
    /// Of the functions that read and write it.
    pub(crate) suffix: &'static str,
}

pub const fn image_type(dimensions: Dimensions) -> cl_mem_object_type {
    [CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D][dimensions as usize - 1]
}

impl Context {
    fn check_images(&self) -> Result<()> {
        if self.device.most_images[0] == 0 { Err(Error::limit("the device has no images")) } else { Ok(()) }
    }

    /// An image that holds garbage.
    pub fn image(&self, dimensions: Dimensions, size: &[usize], format: Format) -> Result<Mem> {
        self.check_images()?;
        let most = if dimensions == Dimensions::Three {
            &self.device.most_3d_size[..]
        } else {
            &self.device.most_2d_size[..size.len()]
        };
        if size.contains(&0) {
            return Err(Error::out_of_bounds("an image cannot be empty"));
        }
        if size.iter().zip(most).any(|(side, most)| side > most) {
            return Err(Error::limit(format!("the device's largest is {most:?}")));
        }
        self.check_size(size.iter().fold(format.size_bytes, |bytes, &side| bytes.saturating_mul(side)))?;
        let image_type = image_type(dimensions);
        // SAFETY: the context is alive, and each element of the answer is a channel order and a channel type.
        let supported: Vec<[u32; 2]> =
            unsafe { query!(clGetSupportedImageFormats(self.handle.raw(), CL_MEM_READ_WRITE, image_type)) }?;
        if !supported.contains(&[format.order, format.channel]) {
            let advice = match format.channel {
                CL_SNORM_INT8 | CL_SNORM_INT16 => "OpenCL 1.2 requires no signed `Normalized` format",
                _ => "four channels are the most widely supported",
            };
            return Err(Error::limit(format!("the device does not have this format; {advice}")));
        }
        let format = cl_image_format { image_channel_order: format.order, image_channel_data_type: format.channel };
        let side = |axis: usize| size.get(axis).copied().unwrap_or(1);
        let description = cl_image_desc {
            image_type,
            image_width: side(0),
            image_height: side(1),
            image_depth: side(2),
            image_array_size: 1,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        };
        let (format, description) = (&raw const format, &raw const description);
        // SAFETY: the context and both structs are alive, there is no host memory, and the call makes a memory object.
        unsafe { create!(clCreateImage(self.handle.raw(), CL_MEM_READ_WRITE, format, description, null_mut())) }
    }

    pub fn sampler(&self, is_normalized: bool, addressing: u32, filter: u32) -> Result<Sampler> {
        self.check_images()?;
        // SAFETY: the context is alive, and the call makes a sampler.
        unsafe { create!(clCreateSampler(self.handle.raw(), is_normalized.into(), addressing, filter)) }
    }
}
