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
//! | `accesses`, `calls` | Go through a function, and choose a [`Check`] for each use of memory |
//! | `checks` | What is chosen |
//! | `chain`, `lanes`, `builtins` | What an lvalue is made of, and what a built-in function touches |
//! | `subscripts` | The indices to check, and their limits |
//! | `origins`, `pointers` | Where each pointer may have come from, and the [`Test`] that follows from that |
//! | `memories`, `tables` | The numbers of the memories, and where those of `constant` tables are noted |
//! | `sites` | The words for a check's message |

mod accesses;
mod builtins;
mod calls;
mod chain;
mod checks;
mod lanes;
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
    Allowed, Check, CheckedAccess, Limit, PointerCheck, Subscript, Substitute, Test,
};
use self::memories::Memories;
pub use self::memories::Memory;
use self::origins::Origins;
use self::pointers::Pointers;
use super::{Faults, Input, Placement, Reference, Slots};
use crate::analysis::Specialisation;
use crate::builtins::is_builtin_function;
use crate::interface::fault::Site;
use crate::interface::launch::{Hidden, KernelPlan, Passing, Reason, SlotUse};
use crate::layout::Layout;
use crate::settings::options::Options;
use crate::standard::LOCKSTEP;
use crate::syntax::{Declared, ExprId, ExprKind, Family, Function, Id, Module, Statement, Table};
use crate::text::names::{UNIT_PREFIX, as_written};
use crate::text::sources::Sources;

#[derive(Default)]
pub struct Bounds {
    /// What each specialisation of a function checks.
    pub checks: FxHashMap<Id<Specialisation>, Vec<Check>>,
    /// The different tests of pointers.
    pub tests: Vec<Test>,
    pub memories: Memories,
    /// The names that have a [`Check::Choice`].
    pub choices: BTreeSet<ExprId>,
    /// That of a work-item's one object for [`Substitute::Spare`], if any check has that.
    pub spare: Option<Layout>,
    /// The loops, and the `goto`s that make one, which end once the launch has faulted.
    pub loops: BTreeSet<Id<Statement>>,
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
        let own = self.memories.own[kernel]
            .iter()
            .map(|it| (it.memory, module.variable_name(it.variable)));
        let symbols = symbols_in_reach(self, plan)
            .map(|slot| (Memory::Symbol(slot), slots[slot].name.as_str()));
        let tables = self.memories.tables.iter();
        let tables = tables.map(|&table| (Memory::Table(table), module.variable_name(table)));
        own.chain(symbols)
            .chain(tables)
            .map(|(memory, name)| (self.memories.number(memory), as_written(name)))
            .collect()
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

/// What the checks are planned from.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub input: Input<'a>,
    pub sources: &'a Sources,
    pub placement: &'a Placement,
    pub slots: Slots<'a>,
    pub references: &'a [Reference<'a>],
    pub moves_constants: bool,
}

impl Context<'_> {
    /// The uses of symbols that an expression makes. A choice among an array of objects has several.
    fn references_of(&self, name: ExprId) -> &[Reference<'_>] {
        let rest = &self.references[self.references.partition_point(|it| it.used.name < name)..];
        &rest[..rest.partition_point(|it| it.used.name == name)]
    }

    /// Those functions use only memory of their own. Checks there would put branches beside every barrier, and PoCL 5
    /// ends the process on that.
    fn is_of_lockstep(&self, function: Id<Function>) -> bool {
        let module = self.input.module;
        let body = module.functions[function].body;
        let file = body.and_then(|body| self.sources.file_of(module.text.pos(body.start)));
        file.is_some_and(|file| file.source.is_standard && file.source.name.contains(LOCKSTEP))
    }

    fn is_of_library(&self, function: Id<Function>) -> bool {
        let module = self.input.module;
        let body = module.functions[function].body;
        // The functions for CUDA's atomics are made by a pass, so their tokens have no file of their own.
        let tag = module.function_name(function).strip_prefix(UNIT_PREFIX);
        tag.is_some_and(|rest| rest.starts_with("cp_"))
            || body.is_some_and(|body| self.sources.is_standard(module.text.pos(body.start)))
    }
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
    let mut is_unchecked = facts.graph.below(&with_fixed_signatures(context.input));
    for (id, function) in module.functions.iter() {
        is_unchecked[function.family] |= context.is_of_lockstep(id);
    }
    let mut pointers = Pointers::new(context, Origins::new(context, &is_unchecked));
    let mut specialisations = Vec::new();
    for item in &module.items {
        let Some(function) = item.function else {
            continue;
        };
        let family = module.functions[function].family;
        if is_unchecked[family] {
            continue;
        }
        for &specialisation in facts.spaces.specialisations(function) {
            let own = accesses::find(context, item, specialisation, &mut pointers, faults);
            specialisations.push((specialisation, item, family, own));
        }
    }
    let tests = pointers.tests();
    let memories = Memories::new(context, &tests);
    let mut checks = FxHashMap::default();
    let mut has_check: Table<Family, bool> = module.families.blank();
    for (specialisation, item, family, mut own) in specialisations {
        own.extend(tables::notes(&pointers.origins, &memories, item));
        needs[family].extend(own.iter().flat_map(lengths_from_host));
        has_check[family] |= !own.is_empty();
        checks.insert(specialisation, own);
    }
    let reaches_check = facts.graph.above(&has_check);
    let may_see_fault = facts.graph.below(&reaches_check);
    let loops = loops::find(context.input, |family| {
        may_see_fault[family] && !is_unchecked[family]
    });
    for &(_, family) in &loops {
        has_check[family] = true;
    }
    let takes_bounds = facts.graph.above(&has_check);
    for (id, family) in module.families.iter().filter(|&(id, _)| takes_bounds[id]) {
        needs[id].insert(Hidden::Bounds);
        if family.is_kernel {
            needs[id].extend([Hidden::Fault, Hidden::Extents]);
        }
    }
    let is_library = |id: Id<Family>| {
        let mut functions = module.families[id].functions.iter();
        reaches_check[id] && functions.any(|&function| context.is_of_library(function))
    };
    let library_functions = module.families.iter().map(|(id, _)| id);
    Bounds {
        choices: checks.values().flatten().filter_map(chosen_name).collect(),
        spare: spare_layout(checks.values().flatten()),
        checks,
        memories,
        tests,
        loops: loops.into_iter().map(|(statement, _)| statement).collect(),
        library_calls: library_calls(context, is_library, faults)
            .into_iter()
            .collect(),
        library_functions: library_functions.filter(|&id| is_library(id)).collect(),
    }
}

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

/// Gives a site to each call that the user's code makes of a function for which `is_library`.
fn library_calls(
    context: Context<'_>,
    is_library: impl Fn(Id<Family>) -> bool,
    faults: &mut Faults,
) -> BTreeMap<ExprId, u32> {
    let Input { module, facts, .. } = context.input;
    let mut sites = BTreeMap::new();
    for &(name, family) in &facts.graph.mentions {
        let caller = module[name].context.function;
        if is_library(family)
            && caller.is_some_and(|caller| !context.is_of_library(caller))
            && let Some(call) = module[module.outer(name)].parent
        {
            let site = Site {
                message: as_written(module.family_name(family)),
                ..Site::default()
            };
            sites.insert(call, faults.add_site(call, site));
        }
    }
    sites
}

/// The functions that cannot be given hidden parameters, for the reasons that `Signatures` has errors for. They and what
/// they call go unchecked, so that checks never stop a program from building.
fn with_fixed_signatures(Input { module, facts, .. }: Input<'_>) -> Table<Family, bool> {
    let mut is_fixed = module
        .families
        .map(|id, family| family.is_overloadable && is_builtin_function(module.family_name(id)));
    for (_, declarator) in module.declarators.iter() {
        if let Declared::Function(function) = declarator.declares {
            let count = module.parameters(function).len();
            is_fixed[module.functions[function].family] |=
                declarator.parameters.as_ref().is_none_or(|list| {
                    list.is_old_style || list.is_variadic || list.declarators.len() != count
                });
        }
    }
    for &(name, family) in &facts.graph.mentions {
        let parent = module[module.outer(name)].parent;
        let is_called = parent.is_some_and(|call| {
            matches!(module[call].kind, ExprKind::Call { callee, .. } if module.inner(callee) == name)
        });
        is_fixed[family] |= !is_called || module[name].context.in_block;
    }
    is_fixed
}
