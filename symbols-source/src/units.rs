//! What passes between the reader of a program and the translation of its CUDA units.

use crate::catalog::Slot;

/// What CUDA units have that their OpenCL C does not show.
#[derive(Default)]
pub struct Extras {
    /// Whether any unit is CUDA or C.
    pub divides_exactly: bool,
    /// Whether the text has a fence that OpenCL C 1.2 lacks.
    pub has_device_fence: bool,
    /// The later phases take these for symbols of the catalog.
    pub textures: Vec<Slot>,
    pub surfaces: Vec<SurfaceParameter>,
    /// The names of the kernel templates.
    pub templates: Vec<String>,
    /// The name of the instance that the options ask for, as the translation spells it.
    pub requested: Option<String>,
}

/// A kernel's parameter that only images of one format suit.
pub struct SurfaceParameter {
    /// As the translation spells it.
    pub kernel: String,
    pub name: String,
    /// OpenCL's numbers for the channel order and type.
    pub format: [u32; 2],
}

/// What a unit is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Alone,
    Linked,
    /// Only its kernels' signatures are wanted, and Rust's names are not known.
    Signatures,
}

#[cfg(feature = "cuda")]
impl Purpose {
    pub fn is_linked(self) -> bool {
        self != Self::Alone
    }

    pub fn guesses_types(self) -> bool {
        self == Self::Signatures
    }
}
