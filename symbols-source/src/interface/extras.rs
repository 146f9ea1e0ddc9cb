//! What the host must know of a program's CUDA units, and cannot learn from the OpenCL C that they become.

use rustc_hash::FxHashMap;

use crate::interface::catalog::Slot;
use crate::interface::launch::LaunchBounds;
use crate::layout::Scalar;
use crate::text::diagnostic::Fault;
use crate::text::sources::Pos;

/// What CUDA units have that their OpenCL C does not show.
#[derive(Default)]
pub struct Extras {
    /// Whether any unit is CUDA or C.
    pub divides_exactly: bool,
    /// Whether the text has a fence that OpenCL C 1.2 lacks.
    pub has_device_fence: bool,
    /// The textures and surfaces that are variables. The later phases take them for symbols of the catalog.
    pub textures: Vec<Slot>,
    pub surfaces: Vec<SurfaceParameter>,
    /// The launch bounds of each CUDA kernel, by its name as the translation spells it.
    pub bounds: Vec<(String, LaunchBounds)>,
    /// The names of the kernel templates.
    pub templates: Vec<String>,
    /// The names of their instantiations that host code launches.
    pub launched: Vec<String>,
    /// The names among `launched` that have a signature only because they are launched.
    pub only_launched: Vec<String>,
    /// For each instantiation that the options ask for, the position at which messages show that name.
    pub request_places: Vec<Pos>,
    /// For each of those, the kernel's own name, once it is found.
    pub requested: Vec<Option<String>>,
    pub warnings: Vec<Fault>,
    /// A caller that wants the units' types sets this to `Some` beforehand.
    pub named_types: Option<NamedTypes>,
}

/// The types that a CUDA unit declares.
#[derive(Default)]
pub struct NamedTypes {
    /// The tag of a record in the translation, with a name that the source has for it.
    pub records: Vec<(String, String)>,
    /// The classes that cannot be read, each with the reason.
    pub refused: Vec<(String, String)>,
    pub enums: Vec<Enumeration>,
    /// The translation has each enumeration as a plain integer. This has the position among `enums` of the one that a
    /// declaration was made of.
    pub enum_uses: FxHashMap<DeclarationName, usize>,
}

/// Names a member, a kernel's parameter or a symbol, alike in a CUDA unit and in its translation.
#[derive(PartialEq, Eq, Hash)]
pub struct DeclarationName {
    /// The identifier of the record or the kernel that has it. It is empty for a symbol.
    pub owner: String,
    pub name: String,
}

impl DeclarationName {
    pub fn new(owner: &str, name: &str) -> Self {
        Self {
            owner: owner.to_owned(),
            name: name.to_owned(),
        }
    }
}

pub struct Enumeration {
    /// Its tag and its typedefs.
    pub names: Vec<String>,
    pub scalar: Scalar,
    pub values: Vec<(String, i128)>,
}

/// A kernel's parameter that only images of one format suit.
pub struct SurfaceParameter {
    /// The kernel's name, as the translation spells it.
    pub kernel: String,
    pub name: String,
    /// OpenCL's numbers for the channel order and type.
    pub format: [u32; 2],
}
