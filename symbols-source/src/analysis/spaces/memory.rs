//! The pointers in memory that outlives a launch, and the variables that turn out to be tables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{Term, Terms, of_pointee};
use super::flows::{Flows, NO_CAUSE};
use crate::analysis::{Access, Effect};
use crate::layout::Space;
use crate::settings::device::Device;
use crate::syntax::{Declarator, ExprId, ExprKind, Id, Module, TypeId, Variable};

#[derive(Default)]
pub struct Memory {
    /// The variables that could have been symbols, but that nothing writes to.
    pub read_only: FxHashSet<Id<Variable>>,
    /// The tables that point to variables in `global` memory.
    pub pointing_out: FxHashSet<Id<Variable>>,
    pub storing: Storing,
    /// Whether a pointer that outlives a launch is written as `constant`.
    pub stores_constant: bool,
    /// The kernels' parameters that hold pointers to `private` or `local` memory, which the host cannot give.
    pub unstorable: FxHashSet<Id<Declarator>>,
}

/// Whether pointers are kept where the host or a later launch can find them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Storing {
    #[default]
    No,
    /// Only in buffers of structs, which the driver would also take as they are.
    InBuffers,
    Yes,
}

/// Tells tables from symbols, and makes each pointer that outlives a launch `global`. All functions must be solved.
///
/// `statics` are the static variables that hold pointers, and `parameters` are all those of kernels.
pub fn settle_memory(
    flows: &mut Flows<'_>,
    device: &Device,
    statics: &[(Id<Variable>, Terms)],
    parameters: &[(Id<Declarator>, Terms)],
) -> Memory {
    let module = flows.module;
    let mut memory = Memory {
        read_only: read_only(flows),
        ..Memory::default()
    };
    let in_symbols = memory.settle_statics(flows, device, statics);
    if has_rust_pointers(module) {
        memory.storing = Storing::Yes;
    }
    let in_arguments = memory.add_parameters(flows, parameters);
    // Such a program may count on a pointer's bits being its address.
    if memory.storing == Storing::InBuffers && has_union_of_pointer_and_integer(module) {
        memory.storing = Storing::No;
    }
    if memory.storing != Storing::No {
        for &term in &in_arguments {
            give_global(flows, term, NO_CAUSE);
        }
        let constant = Term::Fixed(Space::Constant);
        memory.stores_constant = in_symbols.contains(&constant) || in_arguments.contains(&constant);
    }
    memory
}

impl Memory {
    /// Returns the slots of the pointers in symbols.
    fn settle_statics(
        &mut self,
        flows: &mut Flows<'_>,
        device: &Device,
        statics: &[(Id<Variable>, Terms)],
    ) -> Vec<Term> {
        if statics.is_empty() {
            return Vec::new();
        }
        let module = flows.module;
        let mentions = last_mentions(module);
        let mut in_symbols = Vec::new();
        for &(id, terms) in statics {
            let variable = &module.variables[id];
            let slots = flows.reachable(variable.ty, terms);
            let initializer = variable
                .initializer
                .map_or(NO_CAUSE, |it| it.expressions.start);
            if variable.class.is_symbol() && !self.read_only.contains(&id) {
                self.storing = Storing::Yes;
                let cause = mentions.get(&id).copied().unwrap_or(initializer);
                for &term in &slots {
                    give_global(flows, term, cause);
                }
                in_symbols.extend(slots);
                continue;
            }
            self.add_targets(module, id);
            // A pointer that is only ever null must not be `private`, since the bits of that null are the driver's.
            for term in slots {
                if !device.has_zero_nulls && flows.classes.is_empty(term) {
                    flows.unify(term, Term::Fixed(Space::Constant), initializer);
                }
            }
        }
        in_symbols
    }

    /// Notes what a table's initialiser points to in `global` memory.
    fn add_targets(&mut self, module: &Module, table: Id<Variable>) {
        let Some(initializer) = module.variables[table].initializer else {
            return;
        };
        for name in initializer.expressions.ids() {
            let is_table = match module[name].kind {
                ExprKind::Variable(target, _) if module.variables[target].class.is_symbol() => {
                    self.read_only.contains(&target)
                }
                ExprKind::Slot(_) => false,
                _ => continue,
            };
            if Access::of(module, name).effect == Effect::Escape {
                self.pointing_out.insert(table);
                if !is_table {
                    self.storing = Storing::Yes;
                }
            }
        }
    }

    /// Returns the slots of the pointers in what the host gives kernels.
    fn add_parameters(
        &mut self,
        flows: &Flows<'_>,
        parameters: &[(Id<Declarator>, Terms)],
    ) -> Vec<Term> {
        let module = flows.module;
        let is_transient = |&term: &Term| {
            flows.classes.has_space(term, Space::Private)
                || flows.classes.has_space(term, Space::Local)
        };
        let mut in_arguments = Vec::new();
        for &(id, terms) in parameters {
            let ty = module.declarators[id].ty;
            let Some(held) = held_by_parameter(module, ty) else {
                continue;
            };
            let is_buffer = module.types.is_pointer(ty);
            let slots = flows.reachable(held, if is_buffer { of_pointee(terms) } else { terms });
            if slots.iter().any(is_transient) {
                self.unstorable.insert(id);
                continue;
            }
            let storing = if is_buffer && module.types.record(held).is_some() {
                Storing::InBuffers
            } else {
                Storing::Yes
            };
            self.storing = self.storing.max(storing);
            in_arguments.extend(slots);
        }
        in_arguments
    }
}

/// The variables that may be tables, and to which no written pointer leads.
fn read_only(flows: &Flows<'_>) -> FxHashSet<Id<Variable>> {
    let is_written = |id| {
        let class = flows
            .homes
            .get(&id)
            .and_then(|&home| flows.classes.class(home));
        class.is_some_and(|class| class.is_written)
    };
    let variables = flows.module.variables.iter();
    variables
        .filter(|&(id, it)| it.may_be_table && it.is_defined && !is_written(id))
        .map(|(id, _)| id)
        .collect()
}

/// The last expression that names each variable, for messages.
fn last_mentions(module: &Module) -> FxHashMap<Id<Variable>, ExprId> {
    let mut mentions = FxHashMap::default();
    for (id, expression) in module.expressions.iter() {
        if let ExprKind::Variable(variable, _) = expression.kind {
            mentions.insert(variable, id);
        }
    }
    mentions
}

/// Whether the source names a Rust struct or a Rust symbol that holds a pointer.
fn has_rust_pointers(module: &Module) -> bool {
    let mut records = module.types.records.iter();
    let mut expressions = module.expressions.iter();
    records.any(|(_, record)| record.holds_pointer && record.host().is_some())
        || expressions.any(|(_, it)| {
            matches!(it.kind, ExprKind::Slot(_)) && module.types.holds_pointer(it.ty)
        })
}

fn has_union_of_pointer_and_integer(module: &Module) -> bool {
    let types = &module.types;
    types.records.iter().any(|(_, record)| {
        record.is_union
            && record.holds_pointer
            && record.members.iter().any(|member| types.is_wide(member.ty))
    })
}

fn give_global(flows: &mut Flows<'_>, term: Term, cause: ExprId) {
    if let Term::Variable(_) = term {
        flows.unify(term, Term::Fixed(Space::Global), cause);
    }
}

/// The type of what the host gives a kernel's parameter, if that holds a pointer.
pub fn held_by_parameter(module: &Module, ty: TypeId) -> Option<TypeId> {
    let types = &module.types;
    let held = if types.is_pointer(ty) {
        types.target(ty)?
    } else {
        ty
    };
    (types.holds_pointer(held) && types.qualifiers(held).space != Some(Space::Local))
        .then_some(held)
}
