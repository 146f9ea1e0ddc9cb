//! How hidden things are written. A hidden name is the prefix, a lower-case role, `_`, and the user's own name,
//! which is the part that messages show.

use super::hosts::HostNames;
use crate::interface::catalog::{Slot, Storage};
use crate::interface::launch::Hidden;
use crate::layout::{Scalar, Type};
use crate::plan::{Input, Plan, Qualifiers, Slots, is_aggregate};
use crate::syntax::{Declarator, Family, Id, Module};
use crate::text::names::Names;

/// A prefix that no word of the source contains: `__sym_`, or else one with enough `x`s, such as `__symxx_`.
fn unused_prefix(names: &Names) -> String {
    let mut count = 0;
    for rest in names.words().flat_map(|word| word.split("__sym").skip(1)) {
        let taken = rest.bytes().take_while(|&byte| byte == b'x').count();
        count = count.max(taken + 1);
    }
    format!("__sym{}_", "x".repeat(count))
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
        let name = self.slots[slot].name.replace("::", "_");
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("{}{role}{slot}_{name}", self.prefix)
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
        let qualifier = if self.slots[slot].is_constant {
            "const "
        } else {
            ""
        };
        format!("__global {qualifier}{} *", self.hidden("type", slot))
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

    /// Whether the prelude has a typedef for what the slot's buffer holds, which its pointer can then point to.
    fn is_typed(&self, slot: usize) -> bool {
        slot < self.slots.rust.len() && self.slots[slot].storage != Storage::PerItem
    }

    /// Whether the slot's pointer would point to a pointer. OpenCL C 1.2 lets no kernel take one, so it points to `void`.
    fn points_to_void(&self, slot: usize) -> bool {
        self.is_typed(slot) && matches!(self.pointee(slot), Type::Pointer(..))
    }

    /// The parameter, with the type that its uses need.
    pub fn typed(&self, hidden: Hidden) -> String {
        self.retyped(hidden, self.name(hidden))
    }

    fn retyped(&self, hidden: Hidden, text: String) -> String {
        match hidden {
            Hidden::Pointer(slot) if self.points_to_void(slot) => {
                format!("(({}){text})", self.pointer_type(slot))
            }
            _ => text,
        }
    }

    /// Declares a hidden parameter as `name`. A kernel holds the copy of an array or struct, and its helpers point to that.
    pub fn declaration(
        &self,
        hidden: Hidden,
        name: &str,
        is_kernel: bool,
        qualifiers: Qualifiers,
    ) -> String {
        let is_constant = hidden.slot().is_some_and(|it| self.slots[it].is_constant);
        let constness = if qualifiers.is_const || is_constant {
            "const "
        } else {
            ""
        };
        let restrict = if qualifiers.is_restrict {
            "restrict "
        } else {
            ""
        };
        let pointer = |pointee: String| format!("__global {constness}{pointee} *{restrict}{name}");
        let is_named = |slot: usize| {
            matches!(
                self.slots[slot].storage,
                Storage::Slice | Storage::Buffer { .. }
            )
        };
        match hidden {
            Hidden::Struct => pointer(self.struct_type()),
            Hidden::Pointer(slot) if self.points_to_void(slot) => pointer("void".to_owned()),
            // The source names this pointer itself, and must not be able to assign to it.
            Hidden::Pointer(slot) if is_named(slot) => {
                let pointee = self.hidden("type", slot);
                format!("__global {constness}{pointee} *const {restrict}{name}")
            }
            Hidden::Pointer(slot) if self.is_typed(slot) => pointer(self.hidden("type", slot)),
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

    /// The parameter of `caller`, in the form that a kernel or a helper takes it. Outside a function, and in `sizeof`
    /// and the like, there is no caller and just its type counts.
    pub fn argument(&self, hidden: Hidden, caller: Option<&Family>, is_for_kernel: bool) -> String {
        let Some(caller) = caller else {
            let ty = self.declaration(hidden, "", false, Qualifiers::default());
            return self.retyped(hidden, format!("(({ty})0)"));
        };
        let operator = match (hidden, caller.is_kernel, is_for_kernel) {
            (Hidden::Value(slot), true, false) if is_aggregate(&self.slots[slot].ty) => "&",
            (Hidden::Value(slot), false, true) if is_aggregate(&self.slots[slot].ty) => "*",
            _ => "",
        };
        format!("{operator}{}", self.typed(hidden))
    }
}
