//! The kinds of images.

use serde::{Deserialize, Serialize};

/// An image's access qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl ImageAccess {
    pub(crate) fn keyword(self) -> &'static str {
        ["__read_only", "__write_only", "__read_write"][self as usize]
    }
}

/// How many dimensions an image has, and whether it is an array of such layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Dimensions {
    One,
    Two,
    Three,
    OneLayered,
    TwoLayered,
}

impl Dimensions {
    /// Every kind.
    pub const ALL: [Self; 5] = [
        Self::One,
        Self::Two,
        Self::Three,
        Self::OneLayered,
        Self::TwoLayered,
    ];

    /// The type's name in OpenCL C.
    pub fn name(self) -> &'static str {
        [
            "image1d_t",
            "image2d_t",
            "image3d_t",
            "image1d_array_t",
            "image2d_array_t",
        ][self as usize]
    }

    /// The type's name in Rust.
    pub fn rust_name(self) -> &'static str {
        [
            "Image1d",
            "Image2d",
            "Image3d",
            "Image1dArray",
            "Image2dArray",
        ][self as usize]
    }

    /// How many numbers its size has. The last counts the layers, if it has those.
    pub fn axes(self) -> usize {
        [1, 2, 3, 2, 3][self as usize]
    }

    /// Whether it is an array of layers.
    pub fn is_layered(self) -> bool {
        matches!(self, Self::OneLayered | Self::TwoLayered)
    }
}
