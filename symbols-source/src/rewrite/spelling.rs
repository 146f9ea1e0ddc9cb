//! How hidden things are written. A hidden name is the prefix, a lower-case role, `_`, and the user's own name,
//! which is the part that messages show.

use super::structs::HostStructs;
use crate::catalog::Slot;
use crate::layout::{Scalar, Type};
use crate::names::Names;
use crate::parse::Context;
use crate::plan::Hidden;

/// A prefix that no word of the source contains.
pub fn unused_prefix(names: &Names) -> String {
    let longest = names
        .words()
        .flat_map(|word| word.split("__sym").skip(1))
        .map(|rest| rest.bytes().take_while(|&byte| byte == b'x').count());
    format!("__sym{}_", "x".repeat(longest.max().map_or(0, |count| count + 1)))
}

pub struct Spelling<'a> {
    pub prefix: String,
    pub slots: &'a [Slot],
    pub structs: HostStructs,
}

impl Spelling<'_> {
    pub fn struct_type(&self) -> String {
        format!("struct {}struct", self.prefix)
    }

    /// A slot's name in the symbol struct.
    pub fn member(&self, slot: usize) -> String {
        self.slots[slot].name.clone()
    }

    /// Declares `declarator` as a `ty`.
    pub fn declare(&self, ty: &Type, declarator: &str) -> String {
        let element = match ty.innermost() {
            Type::Vector(Scalar::Half, lanes) => self.half_vector(*lanes),
            element => self.structs.spell(element),
        };
        format!("{element} {declarator}{}", ty.dimensions())
    }

    /// Only devices that compute with halves have `half4` and its like, but any can store them.
    pub fn half_vector(&self, lanes: usize) -> String {
        format!("{}vector_half{lanes}", self.prefix)
    }

    fn name(&self, hidden: Hidden) -> String {
        match hidden {
            Hidden::Struct => self.prefix.clone(),
        }
    }

    fn declaration(&self, hidden: Hidden, name: &str) -> String {
        match hidden {
            Hidden::Struct => format!("__global {} *{name}", self.struct_type()),
        }
    }

    pub fn parameter(&self, hidden: Hidden) -> String {
        self.declaration(hidden, &self.name(hidden))
    }

    /// The parameter's value. Outside a function, which can only be in `sizeof` or the like, just its type counts.
    pub fn argument(&self, hidden: Hidden, context: Context) -> String {
        match context.function {
            Some(_) => self.name(hidden),
            None => format!("(({})0)", self.declaration(hidden, "")),
        }
    }
}
