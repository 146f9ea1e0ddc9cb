//! Making images, and copies to and from them.

use symbols_source::layout::Dimensions;

use super::{Image, ImageArray, Pixel};
use crate::driver::Block;
use crate::queue::ImageObject;
use crate::types::{Blank, Subject, bytes_of_slice, read_vec};
use crate::{Buffer, Error, Result, Stream};

fn check_count(size: &[usize], given: usize) -> Result<()> {
    let count = size.iter().copied().try_fold(1, usize::checked_mul);
    if count != Some(given) {
        return Err(Error::out_of_bounds(format!(
            "an image of size {size:?} cannot be filled with {given} pixels"
        )));
    }
    Ok(())
}

/// # Images
///
/// A *part* of an image is given by the coordinates of its first pixel and by its size. Its pixels go row by row.
impl Stream {
    /// A new image with a copy of `pixels`.
    pub fn upload_image<P: Pixel, const D: usize>(
        &self,
        size: [usize; D],
        pixels: &[P],
    ) -> Result<Image<P, D>> {
        self.new_image(Image::<P, D>::DIMENSIONS, size, Some(pixels))
    }

    /// A new image of zeros.
    pub fn zero_image<P: Pixel, const D: usize>(&self, size: [usize; D]) -> Result<Image<P, D>> {
        self.new_image(Image::<P, D>::DIMENSIONS, size, None)
    }

    /// A new image array with a copy of `pixels`, which go layer by layer.
    pub fn upload_image_array<P: Pixel, const D: usize>(
        &self,
        size: [usize; D],
        pixels: &[P],
    ) -> Result<ImageArray<P, D>> {
        self.new_image(ImageArray::<P, D>::DIMENSIONS, size, Some(pixels))
            .map(ImageArray)
    }

    /// A new image array of zeros.
    pub fn zero_image_array<P: Pixel, const D: usize>(
        &self,
        size: [usize; D],
    ) -> Result<ImageArray<P, D>> {
        self.new_image(ImageArray::<P, D>::DIMENSIONS, size, None)
            .map(ImageArray)
    }

    /// Replaces all of an image's pixels.
    pub fn upload_to_image<P: Pixel, const D: usize>(
        &self,
        image: &Image<P, D>,
        pixels: &[P],
    ) -> Result<()> {
        self.upload_to_image_part(image, [0; D], image.size(), pixels)
    }

    /// Replaces a part of an image.
    pub fn upload_to_image_part<P: Pixel, const D: usize>(
        &self,
        image: &Image<P, D>,
        origin: [usize; D],
        size: [usize; D],
        pixels: &[P],
    ) -> Result<()> {
        let block = self.part(image, origin, size)?;
        check_count(&size, pixels.len())?;
        let Some(block) = block else {
            return Ok(());
        };
        let bytes = bytes_of_slice(pixels);
        self.ordered(|_, encoder| encoder.write_image(&image.object, block, &bytes))?
            .wait()
    }

    /// An image's pixels, once all earlier work has ended.
    pub fn download_image<P: Pixel, const D: usize>(&self, image: &Image<P, D>) -> Result<Vec<P>> {
        self.download_image_part(image, [0; D], image.size())
    }

    /// The pixels of a part of an image, once all earlier work has ended.
    pub fn download_image_part<P: Pixel, const D: usize>(
        &self,
        image: &Image<P, D>,
        origin: [usize; D],
        size: [usize; D],
    ) -> Result<Vec<P>> {
        let Some(block) = self.part(image, origin, size)? else {
            return Ok(Vec::new());
        };
        read_vec(size.iter().product(), Subject::array("image"), |out| {
            self.ordered(|_, encoder| encoder.read_image(&image.object, block, out))?
                .wait()
        })
    }

    /// Fills a part of an image from the start of a buffer or a [slice](Buffer::slice) of one, on the device.
    pub fn memcpy_buffer_to_image<P: Pixel, const D: usize>(
        &self,
        to: &Image<P, D>,
        origin: [usize; D],
        size: [usize; D],
        from: &Buffer<P>,
    ) -> Result<()> {
        let Some(block) = self.part(to, origin, size)? else {
            return Ok(());
        };
        self.ordered(|_, encoder| {
            let (memory, bytes) = from.select(encoder, 0, Some(size.iter().product()))?;
            encoder.copy_to_image(&memory, bytes, &to.object, block)
        })
    }

    /// Copies a part of an image to the start of a buffer or a [slice](Buffer::slice) of one, on the device.
    pub fn memcpy_image_to_buffer<P: Pixel, const D: usize>(
        &self,
        to: &Buffer<P>,
        from: &Image<P, D>,
        origin: [usize; D],
        size: [usize; D],
    ) -> Result<()> {
        let Some(block) = self.part(from, origin, size)? else {
            return Ok(());
        };
        self.ordered(|_, encoder| {
            let (memory, bytes) = to.select(encoder, 0, Some(size.iter().product()))?;
            encoder.copy_from_image(&from.object, block, &memory, bytes)
        })
    }

    /// Checks that the image has this part. Returns `None` if the part is empty.
    fn part<P: Pixel, const D: usize>(
        &self,
        image: &Image<P, D>,
        origin: [usize; D],
        size: [usize; D],
    ) -> Result<Option<Block>> {
        image.object.memory.check_context(self.context())?;
        let whole = image.size();
        if (0..D).any(|axis| origin[axis].saturating_add(size[axis]) > whole[axis]) {
            return Err(Error::out_of_bounds(format!(
                "an image of size {whole:?} has no part of size {size:?} at {origin:?}"
            )));
        }
        if size.contains(&0) {
            return Ok(None);
        }
        let padded = |numbers: [usize; D], unused| {
            std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(unused))
        };
        Ok(Some(Block {
            origin: padded(origin, 0),
            size: padded(size, 1),
        }))
    }

    /// Makes an image that holds `pixels`, or else zeros.
    fn new_image<P: Pixel, const D: usize>(
        &self,
        dimensions: Dimensions,
        size: [usize; D],
        pixels: Option<&[P]>,
    ) -> Result<Image<P, D>> {
        if let Some(pixels) = pixels {
            check_count(&size, pixels.len())?;
        }
        let explain = |error: Error| {
            error.context(format_args!(
                "cannot make an image of size {size:?} with `{}` pixels",
                P::NAME
            ))
        };
        let object =
            ImageObject::allocate(self.context(), dimensions, &size, P::FORMAT).map_err(explain)?;
        let write = |bytes: &[u8]| {
            self.ordered(|_, encoder| {
                encoder
                    .internal()
                    .write_image(&object, object.whole(), bytes)
            })?
            .wait()
        };
        match pixels {
            Some(pixels) => write(&bytes_of_slice(pixels))?,
            None => write(Blank::<P>::new(size.iter().product())?.bytes())?,
        }
        Ok(Image::new(object))
    }
}
