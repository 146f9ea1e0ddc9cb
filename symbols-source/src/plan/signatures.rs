//! Each function's hidden parameters, and how strictly their pointers can be qualified.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Input, Lifting, Placement, Printing, Reference, Slots, StoredPointers, regions};
use crate::analysis::{Effect, parent_kind};
use crate::builtins::is_builtin_function;
use crate::interface::catalog::Storage;
use crate::interface::launch::Hidden;
use crate::settings::options::{Host, Options};
use crate::syntax::{Declared, ExprId, ExprKind, Family, Id, Module, Table, Target};
use crate::text::diagnostic::Fault;

/// Each table counts what a function's callees do.
pub struct Signatures {
    /// The hidden parameters of each function.
    pub needs: Table<Family, BTreeSet<Hidden>>,
    /// The parameters through which a function may write.
    writes: Table<Family, BTreeSet<Hidden>>,
    /// Whether nothing but a function's own accesses can bear on the memory that it is given.
    is_alone: Table<Family, bool>,
    is_optimized: bool,
    /// Whether each kernel's first parameter is the pointer to the symbol struct.
    pub has_struct: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_restrict: bool,
}

/// The hidden parameters that come after the user's.
pub fn trailing(family: &Family, needs: &BTreeSet<Hidden>) -> impl Iterator<Item = Hidden> {
    let is_left_out =
        |hidden: Hidden| family.is_kernel && (hidden == Hidden::Struct || hidden.is_kernels_own());
    needs
        .iter()
        .copied()
        .filter(move |&hidden| !is_left_out(hidden))
}

/// What each function needs because it converts pointers, or reads the lifted tables without naming one.
pub fn implied_needs(
    input @ Input { module, facts, .. }: Input<'_>,
    lifting: &Lifting,
    placement: &Placement,
    pointers: &StoredPointers,
    printing: &Printing,
) -> Table<Family, BTreeSet<Hidden>> {
    let mut needs: Table<Family, BTreeSet<Hidden>> = module.families.blank();
    let texts = facts.spaces.found.texts.iter().filter(|&&text| {
        placement.offsets_bytes.contains_key(&Target::Text(text))
            && !module[text].context.is_unevaluated
    });
    for &text in texts.chain(&printing.formats) {
        if let Some(caller) = module.caller(text)
            && let Some(tables) = placement.tables
        {
            needs[caller].insert(Hidden::Pointer(tables));
        }
    }
    for (family, &converts) in pointers.converting(input, |_| true).iter() {
        if converts {
            needs[family].extend(regions(lifting, placement.tables));
        }
    }
    needs
}

impl Signatures {
    pub fn new(
        input: Input<'_>,
        slots: Slots<'_>,
        references: &[Reference<'_>],
        mut needs: Table<Family, BTreeSet<Hidden>>,
        faults: &mut Vec<Fault>,
    ) -> Self {
        let Input {
            module,
            facts,
            options,
            ..
        } = input;
        let mut writes: Table<Family, BTreeSet<Hidden>> = module.families.blank();
        for reference in references {
            let (Some(slot), Some(caller), Some(hidden)) =
                (reference.slot, reference.caller, reference.hidden(slots))
            else {
                continue;
            };
            needs[caller].extend(reference.all_hidden(slots));
            // A row comes from a function that serves readers and writers alike.
            if (reference.effect != Effect::Read || slots[slot].storage == Storage::Ragged)
                && !slots[slot].is_constant
            {
                writes[caller].insert(hidden);
            }
        }
        let has_struct = options.host == Host::Runtime;
        // Whoever calls a kernel must give it the pointer to the symbol struct.
        for (id, family) in module.families.iter() {
            if has_struct && family.is_kernel && facts.graph.is_called(id) {
                needs[id].insert(Hidden::Struct);
            }
        }
        let needs = facts.graph.spread_up(needs);
        let signatures = Self {
            writes: facts.graph.spread_up(writes),
            // Oclgrind cannot run what inlining makes of a `restrict` parameter.
            is_alone: module.families.map(|id, family| {
                family.is_kernel
                    && !facts.graph.is_called(id)
                    && !facts.synchronizing[id]
                    && !needs[id].contains(&Hidden::Regions)
            }),
            needs,
            has_struct,
            is_optimized: !options.has(Options::NO_OPTIMIZE),
        };
        signatures.check_declarations(module, faults);
        for &(name, family) in &facts.graph.mentions {
            if signatures.is_changed(module, family) {
                faults.extend(check_call(module, name, family));
            }
        }
        signatures.check_blocks(input, references, faults);
        signatures
    }

    /// Whether the functions of a family get hidden parameters.
    pub fn is_changed(&self, module: &Module, family: Id<Family>) -> bool {
        (self.has_struct && module.families[family].is_kernel) || !self.needs[family].is_empty()
    }

    /// Unless a kernel follows stored pointers, nothing else points to a symbol's own memory, so `restrict` is true of
    /// it. But compilers take it to mean that no other work-item changes the memory either, so a kernel that can
    /// synchronise goes without.
    pub fn qualifiers(&self, family: Id<Family>, hidden: Hidden, slots: Slots<'_>) -> Qualifiers {
        if !self.is_optimized {
            return Qualifiers::default();
        }
        let may_alias = hidden
            .slot()
            .is_some_and(|slot| matches!(slots[slot].storage, Storage::Buffer { .. }));
        Qualifiers {
            is_const: !self.writes[family].contains(&hidden),
            is_restrict: self.is_alone[family] && !may_alias,
        }
    }

    /// Refuses the declarations to which no hidden parameter can be added.
    fn check_declarations(&self, module: &Module, faults: &mut Vec<Fault>) {
        for (id, declarator) in module.declarators.iter() {
            let Declared::Function(function) = declarator.declares else {
                continue;
            };
            let family = module.functions[function].family;
            let name = module.function_name(function);
            let message = match &declarator.parameters {
                _ if !self.is_changed(module, family) => continue,
                _ if module.families[family].is_overloadable
                    && !self.needs[family].is_empty()
                    && is_builtin_function(name) =>
                {
                    format!(
                        "this overload of the built-in `{name}` uses a device symbol, but its calls cannot be told from the built-in's; give it another name"
                    )
                }
                None => {
                    format!(
                        "`{name}` cannot reach device symbols if a typedef declares it; write out its parameters"
                    )
                }
                Some(list) if list.is_old_style => format!(
                    "`{name}` cannot reach device symbols with an old-style definition; give each parameter its type in the list"
                ),
                Some(list) if list.is_variadic => {
                    format!("`{name}` has `...`, which OpenCL C does not allow")
                }
                Some(list) if list.declarators.len() != module.parameters(function).len() => {
                    format!(
                        "conflicting types for `{name}`: its declarations have {} and {} parameters",
                        list.declarators.len(),
                        module.parameters(function).len()
                    )
                }
                Some(_) => continue,
            };
            faults.push(module.text.fault(module.name_token(id), message));
        }
    }

    /// A block can capture the hidden parameters only from an enclosing function, and a kernel that the device
    /// enqueues is out of the host's sight.
    fn check_blocks(
        &self,
        Input { module, facts, .. }: Input<'_>,
        references: &[Reference<'_>],
        faults: &mut Vec<Fault>,
    ) {
        let direct = references
            .iter()
            .filter(|reference| reference.effect != Effect::None)
            .map(|reference| reference.used.name);
        let calls = facts
            .graph
            .mentions
            .iter()
            .filter(|&&(_, family)| !self.needs[family].is_empty())
            .map(|&(name, _)| name);
        let enqueuers = LazyCell::new(|| enqueuers(module));
        for name in direct.chain(calls) {
            if !module[name].context.in_block {
                continue;
            }
            let block = match module.caller(name) {
                None => "at file scope",
                Some(caller) if enqueuers.contains(&caller) => "passed to `enqueue_kernel`",
                _ => continue,
            };
            let text = module.text.spell(module[name].span);
            let message = format!(
                "a block {block} cannot reach device symbols, which `{text}` needs; give the block the value or a pointer in a variable"
            );
            faults.push(module.fault(name, message));
        }
    }
}

/// Checks that a function with hidden parameters is called by name, and with enough arguments.
fn check_call(module: &Module, mention: ExprId, family: Id<Family>) -> Option<Fault> {
    let name = module.family_name(family);
    let given = match parent_kind(module, module.outer(mention)) {
        Some(ExprKind::Call {
            callee, arguments, ..
        }) if module.inner(callee) == mention => arguments.ids().len(),
        _ => {
            let message = format!(
                "`{name}` cannot reach device symbols through a pointer or attribute; call it by name"
            );
            return Some(module.fault(mention, message));
        }
    };
    // The driver's message would count the hidden arguments.
    let functions = &module.families[family].functions;
    if functions
        .iter()
        .any(|&function| module.parameters(function).len() == given)
    {
        return None;
    }
    let wanted = module.parameters(functions[0]).len();
    let amount = if given < wanted { "few" } else { "many" };
    let plural = if wanted == 1 { "" } else { "s" };
    let message = format!(
        "too {amount} arguments: `{name}` takes {wanted} argument{plural}, but was given {given}"
    );
    Some(module.fault(mention, message))
}

/// The functions that name `enqueue_kernel`.
fn enqueuers(module: &Module) -> FxHashSet<Id<Family>> {
    let mut enqueuers = FxHashSet::default();
    for (id, _) in module.expressions.iter() {
        if let Some(name) = module.driver_name(id)
            && module.spelling(name) == "enqueue_kernel"
        {
            enqueuers.extend(module.caller(id));
        }
    }
    enqueuers
}
