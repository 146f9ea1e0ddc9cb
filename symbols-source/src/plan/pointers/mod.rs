//! Where pointers are converted to and from the form in which memory holds them, which [`crate::interface::pointer`] describes.
//!
//! Which form a pointer is in follows from its type alone: every one that can point into a region is *stored* in that
//! form, wherever it is, unless it is a plain variable whose address is never taken. Loads decode and stores encode, so
//! a struct can be copied, returned or seen through `void *` as it is.
//!
//! If only its own lifted tables hold pointers, a program has those as its one region.

mod conversions;
mod refusals;

use rustc_hash::FxHashMap;

use self::conversions::Finder;
use super::Input;
use super::lifting::{Fate, Lifting};
use crate::analysis::Specialisation;
use crate::interface::launch::Hidden;
use crate::interface::pointer::Stored;
use crate::layout::Space;
use crate::syntax::{Declarator, ExprId, Family, Id, Module, Table, TypeId};
use crate::text::diagnostic::Fault;

/// The stored form of the tables' first byte, where they are the one region, for pointers of 4 and of 8 bytes.
pub const POINTER_BIAS_BITS: [u64; 2] = [
    1 << 31,
    Stored {
        runtime: 0,
        region: 1,
        offset_bytes: 0,
    }
    .bits(),
];

/// A pointer that is made of an integer this close to 0, such as `(void *)-1`, is stored as it is.
pub const SENTINELS: i64 = 4096;

/// The stored form of a pointer into the tables, where they are the one region.
pub fn encoded(offset_bytes: i64, pointer_size_bytes: usize) -> u64 {
    POINTER_BIAS_BITS[usize::from(pointer_size_bytes == 8)].wrapping_add_signed(offset_bytes)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    /// The expression gives a stored pointer.
    Decode(ExprId),
    /// The expression's value is stored.
    Encode(ExprId),
    /// The parameter is stored, so it is encoded as the function starts.
    Parameter(Id<Declarator>),
}

#[derive(Default)]
pub struct StoredPointers {
    /// The conversions in each specialisation. Inner expressions come first.
    pub conversions: FxHashMap<Id<Specialisation>, Vec<Conversion>>,
    /// Whether a stored pointer can also lead outside the tables.
    pub can_leave: bool,
}

impl StoredPointers {
    /// The functions that themselves have a conversion for which `is_wanted`.
    pub fn converting(
        &self,
        Input { module, facts, .. }: Input<'_>,
        is_wanted: fn(&Conversion) -> bool,
    ) -> Table<Family, bool> {
        let mut marked = module.families.blank();
        for (&specialisation, conversions) in &self.conversions {
            if conversions.iter().any(is_wanted) {
                let function = facts.spaces.specialisation(specialisation).function;
                marked[module.functions[function].family] = true;
            }
        }
        marked
    }
}

/// The hidden parameter that conversions go by. `tables` is the slot of the lifted tables.
pub fn regions(lifting: &Lifting, tables: Option<usize>) -> Option<Hidden> {
    if lifting.has_regions {
        Some(Hidden::Regions)
    } else {
        tables.map(Hidden::Pointer)
    }
}

/// The address spaces whose pointers are stored.
#[derive(Clone, Copy)]
struct StoredSpaces {
    has_constant: bool,
    has_global: bool,
}

impl StoredSpaces {
    fn contains(self, space: Space) -> bool {
        match space {
            Space::Constant => self.has_constant,
            Space::Global | Space::Generic => self.has_global,
            Space::Local | Space::Private => false,
        }
    }
}

pub fn find(input: Input<'_>, lifting: &Lifting, faults: &mut Vec<Fault>) -> StoredPointers {
    let module = input.module;
    let spaces = &input.facts.spaces;
    let tables_hold_pointers = module.variables.iter().any(|(id, variable)| {
        lifting.fates[id] == Fate::Lifted && module.types.holds_pointer(variable.ty)
    });
    if !lifting.has_regions && !tables_hold_pointers {
        return StoredPointers::default();
    }
    // Where `constant` pointers mingle with others, they must all be stored alike.
    let is_mixed = lifting.has_regions
        || spaces.found.mixed.is_some()
        || spaces.found.has_mismatch
        || !spaces.memory.read_only.is_empty();
    let stored = StoredSpaces {
        has_constant: lifting.moves,
        has_global: is_mixed,
    };
    refusals::find(input, lifting, stored, faults);

    let finder = Finder::new(input, stored, lifting.has_regions);
    let mut conversions = FxHashMap::default();
    for item in &module.items {
        let Some(function) = item.function else {
            continue;
        };
        for &specialisation in spaces.specialisations(function) {
            conversions.insert(specialisation, finder.conversions(item, specialisation));
        }
    }
    StoredPointers {
        conversions,
        can_leave: is_mixed || has_constant_buffers(module),
    }
}

/// Whether any kernel takes a pointer to `constant` memory.
fn has_constant_buffers(module: &Module) -> bool {
    let types = &module.types;
    let is_constant_buffer = |&ty: &TypeId| {
        types
            .target(ty)
            .is_some_and(|target| types.qualifiers(target).space == Some(Space::Constant))
    };
    let mut prototypes = module.kernels().filter_map(|id| module.prototype(id));
    prototypes.any(|prototype| prototype.parameters.iter().any(is_constant_buffer))
}
