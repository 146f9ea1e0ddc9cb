//! Plans the checks of a build with `-symbols-check`.
//!
//! A subscript of an array is checked against the array's length. An access through a pointer is checked against the
//! *memories* that the pointer may have come from: the kernel's arguments, its `local` variables, symbols and
//! tables. So `p = table; p[4]` fails although another symbol lies there. A pointer whose origin cannot be told is checked against
//! all of the kernel's memories, and against the live allocations that stored pointers can lead to.
//!
//! A work-item whose check fails records the fault, skips that one access, and goes on. A read gives zeros. It does not
//! stop as it does at an `assert`, so it comes to every barrier, and no program is refused for having a check where its
//! group cannot meet. The zeros could keep a loop from ever ending, which `loops.rs` prevents.
//!
//! | File | Job |
//! |---|---|
//! | `accesses`, `calls`, `finder` | Go through a function, and choose a [`Check`] for each use of memory |
//! | `checks` | The kinds of check, as lowering reads them |
//! | `chain`, `lanes`, `builtins` | What an lvalue is made of, and what a built-in function touches |
//! | `subscripts` | The indices to check, and their limits |
//! | `origins`, `pointers` | Where each pointer may have come from, and the [`Test`] that follows from that |
//! | `memories`, `tables` | The numbers of the memories, and where those of `constant` tables are noted |
//! | `context`, `exemptions` | What the checks are planned from, and the functions that get none |
//! | `library`, `loops` | The user's calls that messages name in place of the library's code, and the loops that a fault must end |
//! | `sites` | The words for a check's message |

mod accesses;
mod builtins;
mod calls;
mod chain;
mod checks;
mod context;
mod exemptions;
mod finder;
mod lanes;
mod library;
mod loops;
mod memories;
mod origins;
mod pointers;
mod sites;
mod subscripts;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

pub use self::builtins::{Amount, Touch};
pub use self::checks::{
    Allowed, Check, CheckedAccess, Limit, Memory, PointerCheck, Subscript, Substitute, Test,
};
pub use self::context::Context;
use self::memories::Memories;
use self::origins::Origins;
use self::pointers::Pointers;
use super::{Faults, Input, Slots};
use crate::analysis::Specialisation;
use crate::interface::launch::{Hidden, KernelPlan, Passing, Reason, SlotUse};
use crate::layout::Layout;
use crate::settings::options::Options;
use crate::syntax::{ExprId, Family, Function, Id, Item, Module, Statement, Table};
use crate::text::names::as_written;

#[derive(Default)]
pub struct Bounds {
    /// What each specialisation of a function checks.
    pub checks: FxHashMap<Id<Specialisation>, Vec<Check>>,
    /// The different tests of pointers.
    pub tests: Vec<Test>,
    pub memories: Memories,
    /// The names that have a [`Check::Choice`].
    pub choices: BTreeSet<ExprId>,
    /// The layout of a work-item's one object for [`Substitute::Spare`], if any check needs that object.
    pub spare: Option<Layout>,
    /// The loops, and the `goto`s that make one, which end once the launch has faulted.
    pub loops: BTreeSet<Id<Statement>>,
    /// Those of them whose look at the record is a call, and not a branch.
    pub unbranched_loops: BTreeSet<Id<Statement>>,
    /// The site of each of the user's calls of a function of the library's that has checks.
    pub library_calls: FxHashMap<ExprId, u32>,
    /// The functions that take such a site, as [`Hidden::Caller`].
    pub library_functions: Vec<Id<Family>>,
}

impl Bounds {
    /// The `private` memory that a work-item needs for its checks.
    pub fn private_bytes(&self) -> usize {
        self.memories.size_bytes() + self.spare.map_or(0, |layout| layout.size_bytes)
    }

    /// What messages call a kernel's memories, by their numbers.
    pub fn names(
        &self,
        module: &Module,
        slots: Slots<'_>,
        kernel: Id<Function>,
        plan: &KernelPlan,
    ) -> BTreeMap<usize, String> {
        if !plan.hidden.contains(&Hidden::Extents) {
            return BTreeMap::new();
        }
        let mut names = BTreeMap::new();
        let mut add = |memory, name: &str| {
            names.insert(self.memories.number(memory), as_written(name));
        };
        for own in &self.memories.own[kernel] {
            add(own.memory, module.variable_name(own.variable));
        }
        for slot in symbols_in_reach(self, plan) {
            add(Memory::Symbol(slot), &slots[slot].name);
        }
        for &table in &self.memories.tables {
            add(Memory::Table(table), module.variable_name(table));
        }
        names
    }
}

/// The slots among the memories that a kernel has a pointer to.
pub fn symbols_in_reach<'a>(
    bounds: &'a Bounds,
    kernel: &'a KernelPlan,
) -> impl Iterator<Item = usize> + 'a {
    bounds.memories.symbols.iter().copied().filter(|&slot| {
        let is_in_struct = |used: &SlotUse| {
            used.slot == slot
                && used.reason.passing() == Passing::Pointer
                && !matches!(used.reason, Reason::OwnCopy | Reason::OwnArgument)
        };
        kernel.hidden.contains(&Hidden::Pointer(slot)) || kernel.uses.iter().any(is_in_struct)
    })
}

/// The checks of one specialisation of a function.
struct Checked<'a> {
    specialisation: Id<Specialisation>,
    item: &'a Item,
    family: Id<Family>,
    checks: Vec<Check>,
}

/// Adds the sites of the checks to `faults`, and the hidden parameters that they take to `needs`.
pub fn find(
    context: Context<'_>,
    faults: &mut Faults,
    needs: &mut Table<Family, BTreeSet<Hidden>>,
) -> Bounds {
    let Input { module, facts, .. } = context.input;
    if !context.input.options.has(Options::CHECK) {
        return Bounds::default();
    }
    let is_unchecked = exemptions::unchecked_functions(context);
    let mut pointers = Pointers::new(context, Origins::new(context, &is_unchecked));
    let checked = check_functions(context, &is_unchecked, &mut pointers, faults);

    // Only the tests say which tables must be memories, and so where those must be noted.
    let memories = Memories::new(context, &pointers.tests);
    let mut has_check: Table<Family, bool> = module.families.blank();
    let mut checks = FxHashMap::default();
    for mut own in checked {
        own.checks
            .extend(table_notes(&pointers.origins, &memories, own.item));
        needs[own.family].extend(own.checks.iter().flat_map(lengths_from_host));
        has_check[own.family] |= !own.checks.is_empty();
        checks.insert(own.specialisation, own.checks);
    }

    let reaches_check = facts.graph.above(&has_check);
    let may_see_fault = facts.graph.below(&reaches_check);
    let loops = loops::find(context.input, |id| may_see_fault[id] && !is_unchecked[id]);
    let mut uses_bounds = has_check;
    for &family in loops.values() {
        uses_bounds[family] = true;
    }
    add_hidden_parameters(context.input, &uses_bounds, needs);

    let library_functions = library::checked_functions(context, &reaches_check);
    Bounds {
        choices: checks.values().flatten().filter_map(chosen_name).collect(),
        spare: spare_layout(checks.values().flatten()),
        checks,
        memories,
        tests: pointers.tests,
        unbranched_loops: loops::with_unbranched_tests(context.input, &loops),
        loops: loops.into_keys().collect(),
        library_calls: library::call_sites(context, &library_functions, faults),
        library_functions: library_functions.into_iter().collect(),
    }
}

/// Chooses the checks of each specialisation of each function that is not exempt.
fn check_functions<'a>(
    context: Context<'a>,
    is_unchecked: &Table<Family, bool>,
    pointers: &mut Pointers<'a>,
    faults: &mut Faults,
) -> Vec<Checked<'a>> {
    let Input { module, facts, .. } = context.input;
    let mut checked = Vec::new();
    for item in &module.items {
        let Some(function) = item.function else {
            continue;
        };
        let family = module.functions[function].family;
        if is_unchecked[family] {
            continue;
        }
        for &specialisation in facts.spaces.specialisations(function) {
            let checks = accesses::find(context, item, specialisation, pointers, faults);
            checked.push(Checked {
                specialisation,
                item,
                family,
                checks,
            });
        }
    }
    checked
}

/// The places in a function where a table among these memories must be noted.
fn table_notes(origins: &Origins<'_>, memories: &Memories, item: &Item) -> Vec<Check> {
    let note = |name| {
        let table = origins.table(name)?;
        memories
            .tables
            .contains(&table)
            .then_some(Check::Table { name, table })
    };
    item.expressions.ids().filter_map(note).collect()
}

/// Gives the struct of memories to the functions that use it and to their callers. A kernel also needs what fills it in.
fn add_hidden_parameters(
    input: Input<'_>,
    uses_bounds: &Table<Family, bool>,
    needs: &mut Table<Family, BTreeSet<Hidden>>,
) {
    let takes_bounds = input.facts.graph.above(uses_bounds);
    for (id, family) in input.module.families.iter() {
        if !takes_bounds[id] {
            continue;
        }
        needs[id].insert(Hidden::Bounds);
        if family.is_kernel {
            needs[id].extend([Hidden::Fault, Hidden::Extents]);
        }
    }
}

/// The hidden parameters that give the lengths which a check needs and which only the host knows.
fn lengths_from_host(check: &Check) -> impl Iterator<Item = Hidden> {
    check.subscripts().iter().filter_map(|it| match it.limit {
        Limit::Slot(slot) | Limit::Rows(slot) => Some(Hidden::Length(slot)),
        _ => None,
    })
}

fn chosen_name(check: &Check) -> Option<ExprId> {
    match check {
        Check::Choice(subscript) => Some(subscript.element),
        _ => None,
    }
}

/// A layout that suits every [`Substitute::Spare`] among the checks.
fn spare_layout<'c>(checks: impl Iterator<Item = &'c Check>) -> Option<Layout> {
    let wanted = checks.filter_map(|check| match *check {
        Check::Value {
            substitute: Substitute::Spare(layout),
            ..
        } => Some(layout),
        _ => None,
    });
    wanted.reduce(|a, b| Layout {
        size_bytes: a.size_bytes.max(b.size_bytes),
        align_bytes: a.align_bytes.max(b.align_bytes),
    })
}
