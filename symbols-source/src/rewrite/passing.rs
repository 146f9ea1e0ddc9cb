//! Chooses, for each function, which small `constant` symbols it takes by value.
//!
//! A value among a kernel's arguments needs no transfer, and on NVIDIA's GPUs it is read from the constant bank, as
//! CUDA's `__constant__` is. That is the fastest memory when work-items read the same address, and 25 times slower
//! than global memory when they do not, or when a helper that is not inlined forces a copy of it. Nothing changes a
//! `constant` symbol during a launch, so one function can take the value while another takes the pointer.
//!
//! A table that is read divergently gets a copy in a buffer of its own there: look-ups from a pointer that is itself
//! an argument are 2% faster than from any offset into the symbol struct.

use std::collections::{BTreeMap, BTreeSet};

use super::Rewriter;
use super::access::Effect;
use super::uniformity::Uniformity;
use super::uses::{Form, Use};
use crate::catalog::{CACHE_LINE_BYTES, Storage};
use crate::layout::{Scalar, Type};
use crate::options::Options;
use crate::parse::Target;
use crate::plan::{Hidden, Passing, Reason};

/// Whether it is more than one number or vector, and so reaches helpers through a pointer to the kernel's copy.
pub fn is_aggregate(ty: &Type) -> bool {
    matches!(ty, Type::Array(..) | Type::Struct(_))
}

/// Whether the prelude can declare a kernel parameter that holds it.
fn can_be_argument(ty: &Type) -> bool {
    match ty.innermost() {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => *scalar != Scalar::Half && ty.size_bytes() != Some(0),
        Type::Struct(record) => {
            record.origin().is_some() && record.fields().iter().all(|field| can_be_argument(&field.ty))
        }
        _ => false,
    }
}

/// The parameter that holds a copy of the slot, if `reason` calls for one.
fn copy_for(slot: usize, reason: Reason) -> Option<Hidden> {
    match reason {
        Reason::OwnCopy => Some(Hidden::Table(slot)),
        _ => (reason.passing() == Passing::Value).then_some(Hidden::Value(slot)),
    }
}

impl Rewriter<'_> {
    /// Notes which uses have an index that differs between work-items.
    pub(super) fn find_divergence(&self, uses: &mut [Use]) {
        if uses.iter().all(|used| used.access.subscripts.is_empty() || self.slots[used.slot].storage.member().is_none())
        {
            return;
        }
        let symbols = &self.environment.catalog.symbols;
        let uniformity = Uniformity::new(
            self.unit,
            |reference| matches!(reference.target, Target::Symbol(index) if self.slots[symbols[index].slots.start].storage == Storage::PerItem),
        );
        for used in uses {
            used.is_divergent =
                used.access.subscripts.iter().any(|&open| !uniformity.is_uniform(open..self.unit.skip(open)));
        }
    }

    /// Sets each use's reason, and its form if it is by value.
    pub(super) fn choose_passing(&self, uses: &mut [Use]) {
        let uninlined = self.uninlined_functions();
        let mut reasons: BTreeMap<(usize, usize), Reason> = BTreeMap::new();
        let key = |used: &Use| {
            used.context.function.filter(|_| used.access.effect != Effect::None).map(|function| (used.slot, function))
        };
        for (used, key) in uses.iter().filter_map(|used| Some((used, key(used)?))) {
            let reason = self.reason(used, !uninlined[key.1].is_empty());
            reasons.entry(key).and_modify(|worst| *worst = reason.max(*worst)).or_insert(reason);
        }
        self.fit_arguments(uses, &mut reasons);
        for used in uses {
            let Some(&reason) = key(used).and_then(|key| reasons.get(&key)) else { continue };
            used.reason = reason;
            match copy_for(used.slot, reason) {
                Some(Hidden::Table(_)) => used.form = Form::Table,
                Some(_) => used.form = Form::Value,
                None => {}
            }
        }
    }

    fn reason(&self, used: &Use, is_uninlined: bool) -> Reason {
        let (slot, options, device) = (&self.slots[used.slot], self.input.options, self.environment.device);
        let (asked, size_bytes) = (options.passing(&slot.name), slot.ty.size_bytes().unwrap_or(usize::MAX));
        match () {
            () if slot.storage.member().is_none() => Reason::OwnArgument,
            () if options.has(Options::NO_OPTIMIZE) => Reason::Disabled,
            () if !slot.is_constant => Reason::Mutable,
            () if used.access.effect != Effect::Read || used.context.in_block => Reason::Escapes,
            () if !can_be_argument(&slot.ty) => Reason::Type,
            () if asked == Some(Passing::Pointer) => Reason::AskedForPointer,
            () if asked == Some(Passing::Value) => Reason::AskedForValue,
            () if used.is_divergent && (CACHE_LINE_BYTES..=device.most_value_bytes).contains(&size_bytes) => {
                Reason::OwnCopy
            }
            () if used.is_divergent => Reason::Divergent,
            () if !is_aggregate(&slot.ty) => Reason::Uniform,
            () if size_bytes > device.most_value_bytes => Reason::NoGain,
            () if is_uninlined || options.has("-cl-opt-disable") => Reason::NotInlined,
            () => Reason::Uniform,
        }
    }

    /// Non-empty for each function that is under a call that may stay a call.
    fn uninlined_functions(&self) -> Vec<BTreeSet<()>> {
        let recursive = self.graph.in_or_under_cycles();
        let stays = |(id, function): (usize, &crate::parse::Function)| {
            let is_barrier = if function.is_kernel { self.graph.is_called(id) } else { function.is_noinline };
            (is_barrier || recursive[id]).then_some(()).into_iter().collect()
        };
        self.graph.spread_down(self.unit.functions.iter().enumerate().map(stays).collect())
    }

    /// Grants copies, smallest first, while every kernel that would get one has room for it.
    fn fit_arguments(&self, uses: &[Use], reasons: &mut BTreeMap<(usize, usize), Reason>) {
        let functions = &self.unit.functions;
        let (mut wanted, mut others) = (vec![BTreeSet::new(); functions.len()], vec![BTreeSet::new(); functions.len()]);
        for (&(slot, function), &reason) in reasons.iter() {
            wanted[function].extend(copy_for(slot, reason));
        }
        let mut copies: Vec<_> = wanted.iter().flatten().copied().collect::<BTreeSet<_>>().into_iter().collect();
        if copies.is_empty() {
            return;
        }
        for used in uses {
            others
                .get_mut(used.context.function.unwrap_or(usize::MAX))
                .into_iter()
                .for_each(|needs| needs.extend([self.hidden_for(used)]));
        }
        let (wanted, others) = (self.graph.spread(wanted), self.graph.spread(others));
        let kernels = (0..functions.len()).filter(|&id| functions[id].is_kernel);
        let mut spent: Vec<_> = kernels.map(|id| (id, self.spent_by(&functions[id], &others[id]))).collect();
        let rank = |slot: usize| {
            (self.input.options.passing(&self.slots[slot].name).is_none(), self.slots[slot].ty.size_bytes())
        };
        copies.sort_by_key(|copy| copy.slot().map(rank));
        let mut refused = BTreeSet::new();
        for copy in copies {
            let mut after = spent.clone();
            let mut takers = after.iter_mut().filter(|(id, _)| wanted[*id].contains(&copy));
            if takers.all(|(_, spent)| self.spend_hidden(spent, copy).is_none()) {
                spent = after;
            } else {
                refused.insert(copy);
            }
        }
        for (&(slot, _), reason) in reasons {
            if copy_for(slot, *reason).is_some_and(|copy| refused.contains(&copy)) {
                *reason = Reason::NoRoom;
            }
        }
    }
}
