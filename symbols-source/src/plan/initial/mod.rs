//! A program's initial values. A number that the host is not sure of is left for the device to work out.

mod bytes;
mod numbers;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub use self::bytes::no_address;
use self::bytes::{Late, Writer, too_many_deferred};
use crate::check::{Part, Sink, walk};
use crate::interface::catalog::{Slot, Storage};
use crate::interface::launch::{Patch, ProgramSlot};
use crate::layout::{Scalar, Type};
use crate::limits;
use crate::syntax::{At, Exporter, Id, Init, Module, Span, Target, TypeId, Variable};
use crate::text::diagnostic::{Fault, Result};

/// An expression that the device evaluates.
pub struct Deferred {
    pub span: Span,
    pub ty: TypeId,
    /// Where the value is in the output of the kernel that evaluates it.
    pub offset_bytes: usize,
}

/// A pointer in an initial value, whose bytes so far are an offset into `target`.
pub struct Link {
    /// The position of the pointer's slot among the program's own.
    pub slot: usize,
    pub at_bytes: usize,
    pub target: Target,
    pub token: At,
}

/// An object that has an initialiser.
#[derive(Clone, Copy)]
pub struct Initialized {
    /// The variable whose declaration has the initialiser.
    pub owner: Id<Variable>,
    pub ty: TypeId,
    pub init: Init,
    /// Where the object starts in its slot.
    pub base_bytes: usize,
}

/// The work on all of a program's initialisers.
pub struct Evaluation<'a> {
    module: &'a Module,
    pub deferred: BTreeMap<Id<Variable>, Vec<Deferred>>,
    pub links: Vec<Link>,
    /// The size of the output of the kernel that evaluates the deferred values.
    output_bytes: usize,
    patches: usize,
    /// What ranges have filled, and designators cleared, which a short source can multiply.
    filled_bytes: usize,
}

struct Discard;

impl Sink for Discard {
    type Position = ();

    fn leaf(&mut self, _: Part<()>, _: Init) -> Result<()> {
        Ok(())
    }
}

impl<'a> Evaluation<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self {
            module,
            deferred: BTreeMap::new(),
            links: Vec::new(),
            output_bytes: 0,
            patches: 0,
            filled_bytes: 0,
        }
    }

    /// What is wrong with the shape of an initialiser.
    pub fn check(module: &Module, ty: TypeId, init: Init) -> Option<Fault> {
        walk(module, ty, (), init, &mut Discard).err()
    }

    /// Writes an object's value into `own`, which has the position `slot` among the program's own slots.
    pub fn write(&mut self, object: Initialized, slot: usize, own: &mut ProgramSlot) -> Result<()> {
        let module = self.module;
        let mut writer = Writer {
            module,
            bytes: &mut own.initial,
            base_bytes: object.base_bytes,
            deferred: BTreeMap::new(),
            filled_bytes: &mut self.filled_bytes,
        };
        walk(module, object.ty, (), object.init, &mut writer)?;
        // An expression that a range repeats is evaluated once.
        let mut outputs = FxHashMap::default();
        for (to_bytes, late) in writer.deferred {
            match late {
                Late::Address(target, token) => self.links.push(Link {
                    slot,
                    at_bytes: to_bytes,
                    target,
                    token,
                }),
                Late::Value(span, ty) => {
                    check_deferrable(module, span, ty)?;
                    let size_bytes = module.types.size_bytes(ty).unwrap_or(0);
                    let from_bytes = *outputs
                        .entry(span)
                        .or_insert_with(|| self.defer(object.owner, span, ty, size_bytes));
                    own.patches.push(Patch {
                        from: from_bytes..from_bytes + size_bytes,
                        to_bytes,
                    });
                    self.patches += 1;
                    if self.patches > limits::DEFERRED_VALUES {
                        return Err(too_many_deferred(module, span.start));
                    }
                }
            }
        }
        Ok(())
    }

    /// Leaves an expression to the device. Returns the offset of its value in the output.
    fn defer(&mut self, owner: Id<Variable>, span: Span, ty: TypeId, size_bytes: usize) -> usize {
        let offset_bytes = self.output_bytes.next_multiple_of(size_bytes.max(1));
        self.output_bytes = offset_bytes + size_bytes;
        let deferred = Deferred {
            span,
            ty,
            offset_bytes,
        };
        self.deferred.entry(owner).or_default().push(deferred);
        offset_bytes
    }
}

/// Refuses an expression that the device cannot evaluate either.
fn check_deferrable(module: &Module, span: Span, ty: TypeId) -> Result<()> {
    // The expression is moved out of its function, where the names around it mean nothing, or something else.
    let next_local = module.local_names.partition_point(|&at| at < span.start);
    let has_local_name = module
        .local_names
        .get(next_local)
        .is_some_and(|&at| at < span.end);
    if !has_local_name && !module.types.has_lanes_of(ty, Scalar::Half) {
        return Ok(());
    }
    let text = module.text.spell(span);
    let ty = Exporter::describe(module, ty);
    let message = format!("cannot work out `{text}` as a constant `{ty}`; write a number");
    Err(module.text.fault(span.start, message))
}

/// A slot of the program's own that is no symbol. Its first bytes are `initial`.
pub fn invisible_slot(name: &str, ty: Type, initial: Vec<u8>) -> ProgramSlot {
    let slot = Slot {
        name: name.to_owned(),
        is_constant: true,
        is_scratch: false,
        is_frozen: false,
        ty,
        storage: Storage::Own,
    };
    ProgramSlot {
        slot,
        initial,
        patches: Vec::new(),
        relocations: Vec::new(),
        is_visible: false,
    }
}
