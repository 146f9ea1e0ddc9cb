//! Each function's hidden parameters, and how strictly their pointers can be qualified.

use std::collections::BTreeSet;

use super::Rewriter;
use super::access::Effect;
use super::uses::Use;
use crate::catalog::Storage;
use crate::options::Options;
use crate::parse::Target;
use crate::plan::Hidden;

/// By function, counting what its callees do.
pub struct Signatures {
    pub needs: Vec<BTreeSet<Hidden>>,
    /// The parameters through which it may write.
    writes: Vec<BTreeSet<Hidden>>,
    /// Not empty if it waits for, or publishes to, other work-items.
    synchronizes: Vec<BTreeSet<()>>,
    is_optimized: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_restrict: bool,
}

impl Rewriter<'_> {
    pub(super) fn signatures(&self, uses: &[Use]) -> Signatures {
        let count = self.unit.functions.len();
        let (mut needs, mut writes, mut synchronizes) =
            (vec![BTreeSet::new(); count], vec![BTreeSet::new(); count], vec![BTreeSet::new(); count]);
        for used in uses.iter().filter(|used| used.access.effect != Effect::None) {
            let Some(function) = used.context.function else { continue };
            needs[function].insert(self.hidden_for(used));
            // A row comes from a function that serves readers and writers alike.
            let is_row = self.slots[used.slot].storage == Storage::Ragged;
            if (used.access.effect != Effect::Read || is_row) && !self.slots[used.slot].is_constant {
                writes[function].insert(self.hidden_for(used));
            }
        }
        for reference in &self.unit.references {
            let is_builtin_call = reference.target == Target::Undeclared
                && self.unit.name(reference.token + 1) == crate::names::n::LPAREN;
            let name = self.unit.text(reference.token);
            let orders_memory = || {
                ["barrier", "fence", "atomic_load", "atomic_store", "_explicit"].iter().any(|part| name.contains(part))
            };
            if let Some(function) = reference.context.function
                && is_builtin_call
                && (orders_memory()
                    || (name.contains("group_") && !name.starts_with("get_"))
                    || !crate::builtins::is_builtin_function(name))
            {
                synchronizes[function].insert(());
            }
        }
        // Assembly can hold a barrier.
        let has_assembly = ["asm", "__asm", "__asm__"].iter().any(|word| self.unit.names.find(word).is_some());
        synchronizes.iter_mut().filter(|_| has_assembly).for_each(|set| set.extend([()]));
        Signatures {
            needs: self.graph.spread(needs),
            writes: self.graph.spread(writes),
            synchronizes: self.graph.spread(synchronizes),
            is_optimized: !self.input.options.has(Options::NO_OPTIMIZE),
        }
    }

    /// Nothing else points to a symbol's own memory, so `restrict` is true of it. But compilers take it to mean that a
    /// barrier cannot change the memory either, so a kernel that both writes and synchronises goes without.
    pub(super) fn qualifiers(&self, signatures: &Signatures, function: usize, hidden: Hidden) -> Qualifiers {
        let is_const = !signatures.writes[function].contains(&hidden);
        let may_alias = hidden.slot().is_some_and(|slot| self.slots[slot].storage == Storage::Buffer);
        // Oclgrind cannot run what inlining makes of a `restrict` parameter.
        let is_restrict = self.unit.functions[function].is_kernel
            && !self.graph.is_called(function)
            && !may_alias
            && (is_const || signatures.synchronizes[function].is_empty());
        if signatures.is_optimized { Qualifiers { is_const, is_restrict } } else { Qualifiers::default() }
    }
}
