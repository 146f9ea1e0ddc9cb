//! Which kernels follow stored pointers, and what they may do through them.

use super::pointers::{Conversion, StoredPointers};
use super::{Input, Lifting};
use crate::analysis::{Indirection, indirection};
use crate::interface::launch::{PointerUse, SlotUse};
use crate::syntax::{Declarator, Declared, Family, Function, Id, Table};

pub struct Following {
    indirection: Indirection,
    /// Each counts what its callees do.
    converts: Table<Family, bool>,
    encodes: Table<Family, bool>,
    /// Whether it runs in a kernel that may write through a stored pointer, and so to any symbol.
    pub is_aliased: Table<Family, bool>,
}

impl Following {
    /// `None` for a program with no regions.
    pub fn new(input: Input<'_>, lifting: &Lifting, pointers: &StoredPointers) -> Option<Self> {
        let Input { module, facts, .. } = input;
        lifting.has_regions.then(|| {
            let indirection = indirection(module, &facts.graph, &facts.spaces);
            let converts = facts.graph.above(&pointers.converting(input, |_| true));
            let encodes = facts
                .graph
                .above(&pointers.converting(input, |it| !matches!(it, Conversion::Decode(_))));
            let is_aliased = facts
                .graph
                .below(&converts.map(|id, &converts| converts && indirection.writes[id]));
            Self {
                indirection,
                converts,
                encodes,
                is_aliased,
            }
        })
    }

    /// `tables` is the slot of the lifted tables, if the kernel is given them.
    pub fn of_kernel(
        &self,
        Input { module, .. }: Input<'_>,
        kernel: Id<Function>,
        uses: &[SlotUse],
        tables: Option<usize>,
    ) -> Option<PointerUse> {
        let family = module.functions[kernel].family;
        let mut used = PointerUse {
            may_write: self.indirection.writes[family],
            ..PointerUse::default()
        };
        if self.encodes[family] && self.indirection.keeps[family] {
            let escapes = |id: Id<Declarator>| match module.declarators[id].declares {
                Declared::Variable(variable) => self.indirection.escapes[variable],
                _ => false,
            };
            let parameters = module.parameters(kernel).iter().enumerate();
            used.stored_parameters = parameters
                .filter(|&(_, &id)| escapes(id))
                .map(|(position, _)| position)
                .collect();
            used.stored_slots = uses
                .iter()
                .filter(|it| it.escapes)
                .map(|it| it.slot)
                .chain(tables)
                .collect();
        }
        self.converts[family].then_some(used)
    }
}
