//! Images and samplers.

use std::ptr::null_mut;

use cl3::memory::*;
use symbols_source::layout::Dimensions;

use super::call::{create, query};
use super::context::{Context, Mem};
use super::handle::{self, Handle};
use crate::{Error, Result};

pub type Sampler = Handle<handle::Sampler>;

/// Whether a sampler's coordinates are normalised, its addressing mode and its filter, as OpenCL's numbers.
pub type SamplerSettings = [u32; 3];

#[cfg(feature = "snapshots")]
impl Sampler {
    pub fn settings(&self) -> Result<SamplerSettings> {
        use cl3::sampler::{
            CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE, CL_SAMPLER_NORMALIZED_COORDS,
        };

        use super::call::number;

        let info = |name| {
            // SAFETY: the sampler is alive.
            unsafe { query!(clGetSamplerInfo(self.raw(), name)) }.map(|bytes| number(bytes) as u32)
        };
        Ok([
            info(CL_SAMPLER_NORMALIZED_COORDS)?,
            info(CL_SAMPLER_ADDRESSING_MODE)?,
            info(CL_SAMPLER_FILTER_MODE)?,
        ])
    }
}

/// The channel order and type of one of the library's pixel types, or the same with its four channels in another order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub(crate) order: u32,
    pub(crate) channel: u32,
}

/// The end of the names of the functions that suit channels of this type: `f` for `read_imagef`, and so on.
pub const fn pixel_suffix(channel_type: u32) -> &'static str {
    match channel_type {
        CL_SIGNED_INT8 | CL_SIGNED_INT16 | CL_SIGNED_INT32 => "i",
        CL_UNSIGNED_INT8 | CL_UNSIGNED_INT16 | CL_UNSIGNED_INT32 => "ui",
        _ => "f",
    }
}

impl Format {
    pub(crate) const fn size_bytes(self) -> usize {
        let channel_bytes = match self.channel {
            CL_FLOAT | CL_SIGNED_INT32 | CL_UNSIGNED_INT32 => 4,
            CL_SIGNED_INT8 | CL_UNSIGNED_INT8 | CL_SNORM_INT8 | CL_UNORM_INT8 => 1,
            _ => 2,
        };
        let channels = match self.order {
            CL_R => 1,
            CL_RG => 2,
            _ => 4,
        };
        channel_bytes * channels
    }

    /// The [`pixel_suffix`] of the functions that read and write this format.
    pub(crate) const fn suffix(self) -> &'static str {
        pixel_suffix(self.channel)
    }

    /// The same pixels in `order`, if that differs only in how kernels see the bytes.
    pub(crate) fn in_order(self, order: u32) -> Option<Self> {
        let is_rgba = |order| [CL_RGBA, CL_BGRA, CL_ARGB].contains(&order);
        (order == self.order || (is_rgba(order) && is_rgba(self.order)))
            .then_some(Self { order, ..self })
    }
}

pub const fn image_type(dimensions: Dimensions) -> cl_mem_object_type {
    match dimensions {
        Dimensions::One => CL_MEM_OBJECT_IMAGE1D,
        Dimensions::Two => CL_MEM_OBJECT_IMAGE2D,
        Dimensions::Three => CL_MEM_OBJECT_IMAGE3D,
        Dimensions::OneLayered => CL_MEM_OBJECT_IMAGE1D_ARRAY,
        Dimensions::TwoLayered => CL_MEM_OBJECT_IMAGE2D_ARRAY,
    }
}

impl Context {
    fn check_images(&self) -> Result<()> {
        if !self.device.has_images {
            return Err(Error::limit("the device has no images"));
        }
        Ok(())
    }

    fn check_image_size(
        &self,
        dimensions: Dimensions,
        size: &[usize],
        format: Format,
    ) -> Result<()> {
        let [width, height] = self.device.most_2d_size;
        let layers = self.device.most_layers;
        let most = match dimensions {
            Dimensions::Three => self.device.most_3d_size,
            Dimensions::OneLayered => [width, layers, 1],
            _ => [width, height, layers],
        };
        let most = &most[..dimensions.axes()];
        if size.contains(&0) {
            return Err(Error::out_of_bounds("an image cannot be empty"));
        }
        if size.iter().zip(most).any(|(side, most)| side > most) {
            return Err(Error::limit(format!("the device's largest is {most:?}")));
        }
        let pixels = size.iter().copied().fold(1, usize::saturating_mul);
        self.check_size(pixels.saturating_mul(format.size_bytes()))
    }

    fn check_format(&self, dimensions: Dimensions, format: Format) -> Result<()> {
        // SAFETY: the context is alive, and each element of the answer is a channel order and a channel type.
        let supported: Vec<[u32; 2]> = unsafe {
            query!(clGetSupportedImageFormats(
                self.handle.raw(),
                CL_MEM_READ_WRITE,
                image_type(dimensions)
            ))
        }?;
        if supported.contains(&[format.order, format.channel]) {
            return Ok(());
        }
        let advice = match format.channel {
            CL_SNORM_INT8 | CL_SNORM_INT16 => "OpenCL 1.2 requires no signed `Normalized` format",
            _ => "four channels are the most widely supported",
        };
        Err(Error::limit(format!(
            "the device does not have this format; {advice}"
        )))
    }

    /// An image that holds garbage.
    pub fn image(&self, dimensions: Dimensions, size: &[usize], format: Format) -> Result<Mem> {
        self.check_images()?;
        self.check_image_size(dimensions, size, format)?;
        self.check_format(dimensions, format)?;
        let format = cl_image_format {
            image_channel_order: format.order,
            image_channel_data_type: format.channel,
        };
        let (sides, layers) = size.split_at(size.len() - usize::from(dimensions.is_layered()));
        let side = |axis: usize| sides.get(axis).copied().unwrap_or(1);
        let description = cl_image_desc {
            image_type: image_type(dimensions),
            image_width: side(0),
            image_height: side(1),
            image_depth: side(2),
            image_array_size: layers.first().copied().unwrap_or(1),
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        };

        // SAFETY: the context and both structs are alive, there is no host memory, and the call makes a memory object.
        unsafe {
            create!(clCreateImage(
                self.handle.raw(),
                CL_MEM_READ_WRITE,
                &raw const format,
                &raw const description,
                null_mut()
            ))
        }
    }

    pub fn sampler(&self, [is_normalized, addressing, filter]: SamplerSettings) -> Result<Sampler> {
        self.check_images()?;
        // SAFETY: the context is alive, and the call makes a sampler.
        unsafe {
            create!(clCreateSampler(
                self.handle.raw(),
                is_normalized,
                addressing,
                filter
            ))
        }
    }
}
