//! Images and samplers.

mod copies;
mod pixel;
mod sampler;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use symbols_source::layout::Dimensions;

pub use self::pixel::{Normalized, Pixel};
pub use self::sampler::{Addressing, Filter, Sampler, SamplerOptions};
use crate::queue::ImageObject;

/// An image of [`Pixel`]s with `D` dimensions. A clone is another handle to the same image.
///
/// Sizes are `[width]`, `[width, height]` or `[width, height, depth]`. On the host, pixels go row by row.
pub struct Image<P, const D: usize> {
    pub(crate) object: ImageObject,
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

    /// The object's pixels must be `P`s.
    pub(crate) fn new(object: ImageObject) -> Self {
        // Anyone can implement `Pixel`.
        const { assert!(P::FORMAT.size_bytes() == size_of::<P>()) };
        Self {
            object,
            pixel: PhantomData,
        }
    }

    /// Its size in pixels.
    pub fn size(&self) -> [usize; D] {
        std::array::from_fn(|axis| self.object.size[axis])
    }
}

impl<P, const D: usize> Clone for Image<P, D> {
    fn clone(&self) -> Self {
        Self {
            object: self.object.clone(),
            pixel: PhantomData,
        }
    }
}

impl<P, const D: usize> fmt::Debug for Image<P, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Image<{}>({:?})",
            std::any::type_name::<P>(),
            &self.object.size[..D]
        )
    }
}

/// Layers of one size, which a sampler never blends. The last of its `D` axes counts the layers.
///
/// It dereferences to an [`Image`] of those axes, so every copy takes it.
#[derive(Clone, Debug)]
pub struct ImageArray<P, const D: usize>(pub(crate) Image<P, D>);

/// An `image1d_array_t`, of the size `[width, layers]`.
pub type Image1dArray<P> = ImageArray<P, 2>;
/// An `image2d_array_t`, of the size `[width, height, layers]`.
pub type Image2dArray<P> = ImageArray<P, 3>;

impl<P: Pixel, const D: usize> ImageArray<P, D> {
    pub(crate) const DIMENSIONS: Dimensions = match D {
        2 => Dimensions::OneLayered,
        3 => Dimensions::TwoLayered,
        _ => panic!("an image array's size is `[width, layers]` or `[width, height, layers]`"),
    };
}

impl<P, const D: usize> Deref for ImageArray<P, D> {
    type Target = Image<P, D>;

    fn deref(&self) -> &Image<P, D> {
        &self.0
    }
}
