//! Samplers.

use std::fmt;
use std::sync::Arc;

use cl3::memory::*;

use crate::driver::{self, Context};
use crate::queue::SamplerObject;
use crate::{Result, Stream};

/// How a kernel reads an image at given coordinates. A clone is another handle to the same sampler.
#[derive(Clone)]
pub struct Sampler(pub(crate) Arc<SamplerObject>);

impl Sampler {
    pub(crate) fn new(context: &Arc<Context>, handle: driver::Sampler) -> Self {
        Self(Arc::new(SamplerObject {
            handle,
            context: context.clone(),
        }))
    }
}

/// What a coordinate outside the image gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Addressing {
    /// The nearest pixel of the edge.
    #[default]
    ClampToEdge,
    /// Zeros, but with an alpha of 1 if the pixels have only one or two channels. PoCL 3.1 gives those 0 too.
    Border,
    /// The image, tiled. It needs normalised coordinates.
    Repeat,
    /// The image, tiled with every other copy mirrored. It needs normalised coordinates.
    MirroredRepeat,
}

/// What a coordinate between pixels gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    #[default]
    Nearest,
    /// A blend of the pixels around it. It needs `read_imagef`.
    Linear,
}

/// A sampler's settings. The default takes coordinates in pixels, clamps to the edge, and does not blend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct SamplerOptions {
    is_normalized: bool,
    addressing: Addressing,
    filter: Filter,
}

impl SamplerOptions {
    /// Takes coordinates from 0 to 1.
    pub fn normalized(self) -> Self {
        Self {
            is_normalized: true,
            ..self
        }
    }

    /// Sets what a coordinate outside the image gives.
    pub fn addressing(self, addressing: Addressing) -> Self {
        Self { addressing, ..self }
    }

    /// Sets what a coordinate between pixels gives.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }
}

/// # Samplers
impl Stream {
    /// A new sampler.
    pub fn sampler(&self, options: SamplerOptions) -> Result<Sampler> {
        let addressing = match options.addressing {
            Addressing::ClampToEdge => CL_ADDRESS_CLAMP_TO_EDGE,
            Addressing::Border => CL_ADDRESS_CLAMP,
            other if !options.is_normalized => {
                return Err(crate::Error::invalid(format!(
                    "`Addressing::{other:?}` needs `SamplerOptions::normalized`"
                )));
            }
            Addressing::Repeat => CL_ADDRESS_REPEAT,
            Addressing::MirroredRepeat => CL_ADDRESS_MIRRORED_REPEAT,
        };
        let filter = if options.filter == Filter::Linear {
            CL_FILTER_LINEAR
        } else {
            CL_FILTER_NEAREST
        };
        let handle = self
            .context()
            .sampler([options.is_normalized.into(), addressing, filter])?;
        Ok(Sampler::new(self.context(), handle))
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").finish_non_exhaustive()
    }
}
