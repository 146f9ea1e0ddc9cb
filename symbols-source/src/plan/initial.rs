//! A program's initial values. A number that the host is not sure of is left for the device to work out.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::bytes::{Late, Writer, too_many_deferred};
use crate::check::{Part, Sink, walk};
use crate::interface::launch::{Patch, ProgramSlot};
use crate::layout::Scalar;
use crate::limits;
use crate::syntax::{At, Exporter, Id, Init, Module, Span, Target, TypeId, Variable};
use crate::text::diagnostic::{Fault, Result};

/// An expression that the device evaluates.
pub struct Deferred {
    pub span: Span,
    pub ty: TypeId,
    /// In the output of the kernel that evaluates it.
    pub offset_bytes: usize,
}

/// A pointer in an initial value, whose bytes so far are an offset into `target`.
pub struct Link {
    /// Among the program's own slots.
    pub slot: usize,
    pub at_bytes: usize,
    pub target: Target,
    pub token: At,
}

/// The work on all of a program's initialisers.
pub struct Evaluation<'a> {
    module: &'a Module,
    pub deferred: BTreeMap<Id<Variable>, Vec<Deferred>>,
    pub links: Vec<Link>,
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

    /// Writes the value of an object at `base_bytes` of `own`. `owner` is the variable whose declaration has `init`.
    pub fn write(
        &mut self,
        owner: Id<Variable>,
        ty: TypeId,
        init: Init,
        base_bytes: usize,
        (slot, own): (usize, &mut ProgramSlot),
    ) -> Result<()> {
        let (module, bytes, filled_bytes) = (self.module, &mut own.initial, &mut self.filled_bytes);
        let mut writer = Writer {
            module,
            bytes,
            base_bytes,
            deferred: BTreeMap::new(),
            filled_bytes,
        };
        walk(module, ty, (), init, &mut writer)?;
        let mut outputs = FxHashMap::default();
        for (to_bytes, late) in writer.deferred {
            let (span, ty) = match late {
                Late::Value(span, ty) => (span, ty),
                Late::Address(target, token) => {
                    self.links.push(Link {
                        slot,
                        at_bytes: to_bytes,
                        target,
                        token,
                    });
                    continue;
                }
            };
            let (size_bytes, next_local) = (
                module.types.size_bytes(ty).unwrap_or(0),
                module.local_names.partition_point(|&at| at < span.start),
            );
            // The expression is moved out of its function, where the names around it mean nothing, or something else.
            let is_local = module
                .local_names
                .get(next_local)
                .is_some_and(|&at| at < span.end);
            if is_local || module.types.has_lanes_of(ty, Scalar::Half) {
                let (text, ty) = (module.text.spell(span), Exporter::describe(module, ty));
                return Err(module.text.fault(
                    span.start,
                    format!("cannot work out `{text}` as a constant `{ty}`; write a number"),
                ));
            }
            let from_bytes = *outputs.entry(span).or_insert_with(|| {
                let offset_bytes = self.output_bytes.next_multiple_of(size_bytes.max(1));
                self.output_bytes = offset_bytes + size_bytes;
                self.deferred.entry(owner).or_default().push(Deferred {
                    span,
                    ty,
                    offset_bytes,
                });
                offset_bytes
            });
            own.patches.push(Patch {
                from: from_bytes..from_bytes + size_bytes,
                to_bytes,
            });
            self.patches += 1;
            if self.patches > limits::DEFERRED_VALUES {
                return Err(too_many_deferred(module, span.start));
            }
        }
        Ok(())
    }
}
