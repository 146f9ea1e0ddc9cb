//! How hidden things are written. A hidden name is the prefix, a lower-case role, `_`, and the user's own name,
//! which is the part that messages show.

use super::hosts::HostNames;
use crate::interface::catalog::{Slot, Storage};
use crate::interface::launch::Hidden;
use crate::layout::{Scalar, Type};
use crate::plan::{Input, Plan, Qualifiers, Slots, is_aggregate};
use crate::syntax::{Declarator, Family, Id, Module};
use crate::text::names::Names;

/// A prefix that no word of the source contains.
fn unused_prefix(names: &Names) -> String {
    let longest = names
        .words()
        .flat_map(|word| word.split("__sym").skip(1))
        .map(|rest| rest.bytes().take_while(|&byte| byte == b'x').count());
    format!(
        "__sym{}_",
        "x".repeat(longest.max().map_or(0, |count| count + 1))
    )
}

pub struct Spelling<'a> {
    pub prefix: String,
    pub slots: Slots<'a>,
    pub hosts: HostNames<'a>,
}

impl<'a> Spelling<'a> {
    pub fn new(input: Input<'a>, plan: &'a Plan<'a>) -> Self {
        let prefix = unused_prefix(&input.module.text.names);
        let slots = Slots {
            rust: &input.environment.catalog.slots,
            own: &plan.placement.slots,
        };
        Self {
            hosts: HostNames::new(input, &prefix),
            prefix,
            slots,
        }
    }

    pub fn struct_type(&self) -> String {
        format!("struct {}struct", self.prefix)
    }

    /// A slot's name in the symbol struct.
    pub fn member(&self, slot: usize) -> String {
        let name = &self.slots[slot].name;
        if name.contains('.') || name.starts_with('_') {
            self.hidden("field", slot)
        } else {
            name.clone()
        }
    }

    /// The name of something that belongs to a slot.
    pub fn hidden(&self, role: &str, slot: usize) -> String {
        format!(
            "{}{role}{slot}_{}",
            self.prefix,
            self.slots[slot]
                .name
                .replace("::", "_")
                .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        )
    }

    /// What a slot's buffer holds an array of. The prelude declares a typedef of it.
    pub fn pointee(&self, slot: usize) -> &Type {
        let Slot { ty, storage, .. } = &self.slots[slot];
        match (storage, ty) {
            (Storage::Ragged, Type::Array(row, _)) => match &**row {
                Type::Array(element, _) => element,
                other => other,
            },
            (Storage::Slice | Storage::Buffer { .. }, Type::Array(element, _)) => element,
            (Storage::PerGroup | Storage::PerItem, Type::Array(element, None)) => element,
            _ => ty,
        }
    }

    /// The type of a pointer into a slot's buffer, ending with its `*`.
    pub fn pointer_type(&self, slot: usize) -> String {
        let pointee = self.hidden("type", slot);
        format!(
            "__global {}{pointee} *",
            if self.slots[slot].is_constant {
                "const "
            } else {
                ""
            }
        )
    }

    /// The typedef that a variable's declaration becomes.
    pub fn variable_type(&self, module: &Module, id: Id<Declarator>) -> String {
        format!(
            "{}var{}_{}",
            self.prefix,
            id.index(),
            module.text.spelling(module.name_token(id))
        )
    }

    /// Declares `declarator` as a `ty`.
    pub fn declare(&self, ty: &Type, declarator: &str) -> String {
        let declarator = format!("{declarator}{}", ty.dimensions());
        match ty.innermost() {
            Type::Pointer(target, _) => match &*target.ty.resolved() {
                array @ Type::Array(..) => {
                    self.declare(array, &format!("__global (*{declarator})"))
                }
                // Its typedef may come later.
                Type::Struct(record) => format!(
                    "__global struct {} *{declarator}",
                    self.hosts.tag_of(record)
                ),
                target => self.declare(target, &format!("__global *{declarator}")),
            },
            Type::Enum(named) => format!("{} {declarator}", named.scalar.name()),
            Type::Vector(Scalar::Half, lanes) => {
                format!("{} {declarator}", self.half_vector(*lanes))
            }
            element => format!("{} {declarator}", self.hosts.spell(element)),
        }
    }

    /// Only devices that compute with halves have `half4` and its like, but any can store them.
    pub fn half_vector(&self, lanes: usize) -> String {
        format!("{}vector_half{lanes}", self.prefix)
    }

    pub fn name(&self, hidden: Hidden) -> String {
        match hidden {
            Hidden::Struct => self.prefix.clone(),
            Hidden::Variables => format!("{}variables", self.prefix),
            Hidden::Regions => format!("{}regions", self.prefix),
            Hidden::Fault => format!("{}fault", self.prefix),
            Hidden::ThreadLocals => format!("{}threadlocals", self.prefix),
            Hidden::Extents => format!("{}extents", self.prefix),
            Hidden::Bounds => format!("{}bounds", self.prefix),
            Hidden::Caller => format!("{}caller", self.prefix),
            Hidden::Stopped => format!("{}stopped", self.prefix),
            Hidden::GroupStopped => format!("{}groupstopped", self.prefix),
            Hidden::Pointer(slot) => self.hidden("data", slot),
            Hidden::Length(slot) => self.hidden("length", slot),
            Hidden::Image(slot, access) => {
                self.hidden(["read", "write", "update"][access as usize], slot)
            }
            Hidden::Sampler(slot) => self.hidden("sampler", slot),
            Hidden::Value(slot) => self.hidden("value", slot),
            Hidden::Table(slot) => self.hidden("table", slot),
        }
    }

    /// The slot, if the parameter would be a pointer to a pointer. OpenCL C 1.2 lets no kernel take one, so it points to
    /// `void` instead.
    fn untyped(&self, hidden: Hidden) -> Option<usize> {
        let Hidden::Pointer(slot) = hidden else {
            return None;
        };
        let is_typed = slot < self.slots.rust.len() && self.slots[slot].storage != Storage::PerItem;
        (is_typed && matches!(self.pointee(slot), Type::Pointer(..))).then_some(slot)
    }

    /// The parameter, with the type that its uses need.
    pub fn typed(&self, hidden: Hidden) -> String {
        self.retyped(hidden, self.name(hidden))
    }

    fn retyped(&self, hidden: Hidden, text: String) -> String {
        match self.untyped(hidden) {
            Some(slot) => format!("(({}){text})", self.pointer_type(slot)),
            None => text,
        }
    }

    /// A kernel holds the copy of an array or struct, and its helpers point to that.
    fn declaration(
        &self,
        hidden: Hidden,
        name: &str,
        is_kernel: bool,
        qualifiers: Qualifiers,
    ) -> String {
        let pointer = |pointee: String| {
            let is_const = qualifiers.is_const
                || hidden
                    .slot()
                    .is_some_and(|slot| self.slots[slot].is_constant);
            let (constness, restrict) = (
                if is_const { "const " } else { "" },
                if qualifiers.is_restrict {
                    "restrict "
                } else {
                    ""
                },
            );
            format!("__global {constness}{pointee} *{restrict}{name}")
        };
        match hidden {
            Hidden::Struct => pointer(self.struct_type()),
            Hidden::Pointer(_) if self.untyped(hidden).is_some() => pointer("void".to_owned()),
            Hidden::Pointer(slot)
                if matches!(
                    self.slots[slot].storage,
                    Storage::Slice | Storage::Buffer { .. }
                ) =>
            {
                // The source names this pointer itself, and must not be able to assign to it.
                pointer(self.hidden("type", slot)).replacen('*', "*const ", 1)
            }
            Hidden::Pointer(slot)
                if slot < self.slots.rust.len() && self.slots[slot].storage != Storage::PerItem =>
            {
                pointer(self.hidden("type", slot))
            }
            Hidden::Pointer(_) | Hidden::Variables => pointer("uchar".to_owned()),
            Hidden::Regions => format!("const __private {}regiontable *{name}", self.prefix),
            Hidden::Fault => format!("__global ulong *{name}"),
            Hidden::ThreadLocals => format!("__private uchar *{name}"),
            Hidden::Extents => format!("__global const ulong *{name}"),
            Hidden::Bounds => format!("__private {}memories *{name}", self.prefix),
            Hidden::Caller => format!("uint {name}"),
            Hidden::Stopped => format!("__private int *{name}"),
            Hidden::GroupStopped => format!("__local int *{name}"),
            Hidden::Table(slot) => pointer(self.hidden("copy", slot)),
            Hidden::Length(_) => format!("ulong {name}"),
            Hidden::Image(slot, access) => {
                format!("{} {} {name}", access.keyword(), self.slots[slot].ty)
            }
            Hidden::Sampler(_) => format!("sampler_t {name}"),
            Hidden::Value(slot) if !is_aggregate(&self.slots[slot].ty) => {
                self.declare(&self.slots[slot].ty, name)
            }
            Hidden::Value(slot) if is_kernel => {
                format!("const {} {name}", self.hidden("copy", slot))
            }
            Hidden::Value(slot) => format!("const __private {} *{name}", self.hidden("copy", slot)),
        }
    }

    pub fn parameter(&self, hidden: Hidden, is_kernel: bool, qualifiers: Qualifiers) -> String {
        self.declaration(hidden, &self.name(hidden), is_kernel, qualifiers)
    }

    /// The parameter of `caller`, in the form that a kernel or a helper takes it. Outside a function, and in `sizeof`
    /// and the like, there is no caller and just its type counts.
    pub fn argument(&self, hidden: Hidden, caller: Option<&Family>, is_for_kernel: bool) -> String {
        let Some(caller) = caller else {
            return self.retyped(
                hidden,
                format!(
                    "(({})0)",
                    self.declaration(hidden, "", false, Qualifiers::default())
                ),
            );
        };
        let operator = match (hidden, caller.is_kernel, is_for_kernel) {
            (Hidden::Value(slot), true, false) if is_aggregate(&self.slots[slot].ty) => "&",
            (Hidden::Value(slot), false, true) if is_aggregate(&self.slots[slot].ty) => "*",
            _ => "",
        };
        format!("{operator}{}", self.typed(hidden))
    }
}
