//! Images and samplers.

mod pixel;
mod sampler;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use symbols_source::layout::Dimensions;

pub use self::pixel::{Normalized, Pixel};
pub use self::sampler::{Addressing, Filter, Sampler, SamplerOptions};
use crate::driver::{Context, Mem};
use crate::queue::{Memory, Role};
use crate::types::{bytes_of_slice, fill, zeroed_vec};
use crate::{Error, Result, Stream};

/// An image of [`Pixel`]s with `D` dimensions. A clone is another handle to the same image.
///
/// Sizes are `[width]`, `[width, height]` or `[width, height, depth]`. On the host, pixels go row by row.
pub struct Image<P, const D: usize> {
    pub(crate) memory: Arc<Memory>,
    size: [usize; D],
    pixel: PhantomData<fn() -> P>,
}

/// An `image1d_t`.
pub type Image1d<P> = Image<P, 1>;
/// An `image2d_t`.
pub type Image2d<P> = Image<P, 2>;
/// An `image3d_t`.
pub type Image3d<P> = Image<P, 3>;

impl<P: Pixel, const D: usize> Image<P, D> {
    pub(crate) const DIMENSIONS: Dimensions = match D {
        1 => Dimensions::One,
        2 => Dimensions::Two,
        3 => Dimensions::Three,
        _ => panic!("an image has 1, 2 or 3 dimensions"),
    };

    pub(crate) fn new(context: &Arc<Context>, mem: Mem, size: [usize; D]) -> Self {
        // Anyone can implement `Pixel`, and transfers trust the format's size.
        const { assert!(P::FORMAT.size_bytes == size_of::<P>()) };
        Self {
            memory: Memory::new(context, mem, size.iter().product::<usize>() * size_of::<P>()),
            size,
            pixel: PhantomData,
        }
    }

    /// Its size in pixels.
    pub fn size(&self) -> [usize; D] {
        self.size
    }

    fn region(&self) -> [usize; 3] {
        std::array::from_fn(|axis| self.size.get(axis).copied().unwrap_or(1))
    }
}

impl<P, const D: usize> Clone for Image<P, D> {
    fn clone(&self) -> Self {
        Self { memory: self.memory.clone(), size: self.size, pixel: PhantomData }
    }
}

impl<P, const D: usize> fmt::Debug for Image<P, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image<{}>({:?})", std::any::type_name::<P>(), self.size)
    }
}

fn check_count(size: &[usize], given: usize) -> Result<()> {
    if size.iter().try_fold(1_usize, |count, &side| count.checked_mul(side)) != Some(given) {
        return Err(Error::out_of_bounds(format!("an image of size {size:?} cannot be filled with {given} pixels")));
    }
    Ok(())
}

/// # Images
impl Stream {
    /// A new image with a copy of `pixels`.
    pub fn upload_image<P: Pixel, const D: usize>(&self, size: [usize; D], pixels: &[P]) -> Result<Image<P, D>> {
        check_count(&size, pixels.len())?;
        let image = self.blank_image(size)?;
        self.write_image(Role::Upkeep, &image, pixels).map(|()| image)
    }

    /// A new image of zeros.
    pub fn zero_image<P: Pixel, const D: usize>(&self, size: [usize; D]) -> Result<Image<P, D>> {
        let image = self.blank_image(size)?;
        self.write_image(Role::Upkeep, &image, &zeroed_vec(size.iter().product())?).map(|()| image)
    }

    /// Replaces all of an image's pixels.
    pub fn upload_to_image<P: Pixel, const D: usize>(&self, image: &Image<P, D>, pixels: &[P]) -> Result<()> {
        self.write_image(Role::Work, image, pixels)
    }

    fn write_image<P: Pixel, const D: usize>(&self, role: Role, image: &Image<P, D>, pixels: &[P]) -> Result<()> {
        image.memory.check_context(self.context())?;
        check_count(&image.size, pixels.len())?;
        let bytes = bytes_of_slice(pixels);
        // SAFETY: the bytes are those of as many pixels as the region has.
        self.ordered(|_, lane| unsafe { lane.write_image(role, &image.memory, image.region(), &bytes) })?.wait()
    }

    /// An image's pixels, once all earlier work has ended.
    pub fn download_image<P: Pixel, const D: usize>(&self, image: &Image<P, D>) -> Result<Vec<P>> {
        image.memory.check_context(self.context())?;
        let mut pixels = zeroed_vec(image.size.iter().product())?;
        fill(&mut pixels, |out| {
            // SAFETY: the bytes are those of as many pixels as the region has.
            self.ordered(|_, lane| unsafe { lane.read_image(&image.memory, image.region(), out) })?.wait()
        })?;
        Ok(pixels)
    }

    fn blank_image<P: Pixel, const D: usize>(&self, size: [usize; D]) -> Result<Image<P, D>> {
        let name = || format!("cannot make an image of size {size:?} with `{}` pixels", P::NAME);
        let mem =
            self.context().image(Image::<P, D>::DIMENSIONS, &size, P::FORMAT).map_err(|error| error.context(name()))?;
        Ok(Image::new(self.context(), mem, size))
    }
}
