//! Decides where everything is kept and how it reaches each function. It makes no text.
//!
//! A `__device__`, `__constant__` or `global` variable becomes a symbol of the program. `constant` tables are left to
//! the driver while they are small and it can take them. Otherwise they are *lifted* into one read-only buffer, and
//! the program's whole `constant` address space *moves* to `global const`, so that every pointer keeps working.

mod aliasing;
mod bounds;
mod budget;
mod faults;
mod following;
mod freezing;
mod granting;
mod guards;
mod initial;
mod inlining;
mod kernels;
mod lifting;
mod linkage;
mod passing;
mod pixels;
mod placement;
mod pointers;
mod printing;
mod references;
mod risks;
mod signatures;
mod stack;
mod stopping;
mod threads;
mod warnings;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::bounds::{
    Allowed, Amount, Bounds, Check, CheckedAccess, Limit, Memory, PointerCheck, Subscript,
    Substitute, Test, Touch, symbols_in_reach,
};
pub use self::faults::Faults;
pub use self::freezing::{Freezing, Pick, Site};
pub use self::guards::Guards;
pub use self::initial::Deferred;
pub use self::kernels::{parameters, short_name};
pub use self::lifting::{Fate, Lifting, choose_lifting};
pub use self::passing::is_aggregate;
pub use self::placement::Placement;
pub use self::pointers::{Conversion, POINTER_BIAS_BITS, SENTINELS, StoredPointers, regions};
pub use self::printing::{Piece, Print, Printing};
pub use self::references::{Form, Reference};
pub use self::signatures::{Qualifiers, Signatures, trailing};
pub use self::stopping::{Exit, Meetings, Run, calls_kernel};
pub use self::threads::ThreadLocals;
pub use self::warnings::shared_statics;

use self::following::Following;
use self::kernels::Summary;
use self::passing::Reach;
use crate::analysis::{Facts, varying};
use crate::check::Environment;
use crate::interface::catalog::Slot;
use crate::interface::fault::Legend;
use crate::interface::launch::{Hidden, KernelPlan, ProgramSlot};
use crate::settings::options::Options;
use crate::syntax::{ExprId, Family, Module, Table};
use crate::text::diagnostic::Fault;
use crate::text::sources::Sources;

/// What a plan is made from.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a Module,
    pub facts: &'a Facts,
    pub environment: &'a Environment<'a>,
    pub options: &'a Options,
}

pub struct Plan<'a> {
    pub lifting: Lifting,
    pub placement: Placement,
    pub references: Vec<Reference<'a>>,
    pub pointers: StoredPointers,
    pub printing: Printing,
    pub faults: Faults,
    pub bounds: Bounds,
    pub guards: Guards,
    pub thread_locals: ThreadLocals,
    /// The accesses that may be to memory of another type, each with its pointer.
    pub punned: BTreeMap<ExprId, ExprId>,
    pub signatures: Signatures,
    /// Whether each `static` function is made `extern`.
    pub is_exported: Table<Family, bool>,
    /// Whether each function is made `always_inline`.
    pub is_inlined: Table<Family, bool>,
    pub kernels: Vec<KernelPlan>,
    pub freezing: Freezing,
}

/// The catalog's slots, and then the program's own.
#[derive(Clone, Copy)]
pub struct Slots<'a> {
    pub rust: &'a [Slot],
    pub own: &'a [ProgramSlot],
}

impl std::ops::Index<usize> for Slots<'_> {
    type Output = Slot;

    fn index(&self, slot: usize) -> &Slot {
        match slot.checked_sub(self.rust.len()) {
            Some(own) => &self.own[own].slot,
            None => &self.rust[slot],
        }
    }
}

/// Ends a step of the plan, if it has found mistakes.
fn checked(faults: &mut Vec<Fault>) -> Result<(), Vec<Fault>> {
    if faults.is_empty() {
        Ok(())
    } else {
        Err(std::mem::take(faults))
    }
}

/// Runs the steps of the plan in turn. `progress` hears how much of the tables has been evaluated.
pub fn plan<'a>(
    input: Input<'a>,
    sources: &Sources,
    lifting: Lifting,
    progress: &dyn Fn(f32),
) -> Result<Plan<'a>, Vec<Fault>> {
    let mut faults = Vec::new();
    let placement = placement::place(input, &lifting, progress, &mut faults);
    checked(&mut faults)?;
    let slots = Slots {
        rust: &input.environment.catalog.slots,
        own: &placement.slots,
    };
    let mut references = references::find(input, &lifting, &placement, slots, &mut faults);
    let pointers = pointers::find(input, &lifting, &mut faults);
    let printing = printing::find(input, &lifting, &mut faults);
    checked(&mut faults)?;

    // Each step adds the hidden parameters that it needs, apart from those of the references.
    let mut needs = signatures::implied_needs(input, &lifting, &placement, &pointers, &printing);
    let mut kernel_faults = faults::find(input, &mut needs, &mut faults);
    let context = bounds::Context {
        input,
        sources,
        placement: &placement,
        slots,
        references: &references,
        moves_constants: lifting.moves,
    };
    let bounds = bounds::find(context, &mut kernel_faults, &mut needs);
    let thread_locals = threads::place(input, &mut needs, &mut faults);

    let following = Following::new(input, &lifting, &pointers);
    let varies = LazyCell::new(|| varying(input.module, input.environment.catalog));
    passing::find_divergence(input, slots, &mut references, &varies);
    passing::choose_reasons(input, slots, &mut references, following.as_ref());
    let reaches = passing::reaches(input, &references);
    granting::grant_copies(input, slots, &mut references, &reaches, &needs, &mut faults);
    checked(&mut faults)?;

    let mut signatures = Signatures::new(input, slots, &references, needs, &mut faults);
    // Unlike the other hidden parameters, this one is not passed on from the callers.
    for &family in &bounds.library_functions {
        signatures.needs[family].insert(Hidden::Caller);
    }
    let is_exported = linkage::exported(input, &signatures);
    linkage::refuse_called_kernels(input, &mut faults);
    checked(&mut faults)?;
    let is_inlined = inlining::find(input, slots, &signatures);

    let summary = Summary {
        input,
        slots,
        references: &references,
        signatures: &signatures,
        lifting: &lifting,
        thread_local_bytes: thread_locals.size_bytes,
    };
    let mut kernels = summary.of_kernels(&reaches);
    add_faults(
        input.module,
        slots,
        sources,
        &kernel_faults,
        &bounds,
        &reaches,
        &mut kernels,
    );
    if let Some(following) = &following {
        for (plan, reach) in kernels.iter_mut().zip(&reaches) {
            plan.pointers = following.of_kernel(input, reach.kernel, plan, placement.tables);
        }
    }
    let freezing = freezing::choose(
        input,
        slots,
        &references,
        || &varies,
        &reaches,
        &mut kernels,
    );
    Ok(Plan {
        lifting,
        placement,
        references,
        pointers,
        printing,
        guards: guards::find(input, &kernel_faults.stopping),
        faults: kernel_faults,
        bounds,
        thread_locals,
        punned: aliasing::find(input),
        signatures,
        is_exported,
        is_inlined,
        kernels,
        freezing,
    })
}

/// Gives each kernel that can fault the legend of its reports, and counts the memory that its checks take.
fn add_faults(
    module: &Module,
    slots: Slots<'_>,
    sources: &Sources,
    faults: &Faults,
    bounds: &Bounds,
    reaches: &[Reach],
    kernels: &mut [KernelPlan],
) {
    let sites = LazyCell::new(|| faults.sites_by_function(module, sources));
    for (plan, reach) in kernels.iter_mut().zip(reaches) {
        if plan.hidden.contains(&Hidden::Fault) {
            let reached = reach.families.iter();
            plan.fault_legend = Some(Arc::new(Legend {
                sites: reached.flat_map(|&it| sites[it].clone()).collect(),
                memories: bounds.names(module, slots, reach.kernel, plan),
            }));
        }
        if plan.hidden.contains(&Hidden::Extents) {
            plan.private_bytes = plan.private_bytes.saturating_add(bounds.private_bytes());
        }
    }
}
