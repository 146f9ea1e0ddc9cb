//! The pointers in memory that outlives a launch, and the variables that turn out to be tables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Terms;
use super::classes::Term;
use super::flows::{Flows, part_of};
use crate::analysis::access::{Access, Effect};
use crate::layout::Space;
use crate::settings::device::Device;
use crate::syntax::{Declarator, Expr, ExprId, ExprKind, Id, Module, Record, TypeId, Variable};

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

/// Marks the classes that an expression may write through.
pub fn note_writes(flows: &mut Flows<'_>, id: ExprId) {
    let module = flows.module;
    match module[id].kind {
        _ if module[id].context.is_unevaluated => {}
        ExprKind::Assign(_, target, _) | ExprKind::Step(target) => {
            let place = flows.place(target);
            flows.classes.mark_written(place);
        }
        ExprKind::Cast(_, operand)
            if module.types.is_wide(module[id].ty) || module.types.is_unknown(module[id].ty) =>
        {
            flows.lose_track(operand)
        }
        ExprKind::Call {
            callee,
            arguments,
            function: None,
        } if !module.only_reads(callee) => {
            let is_macro = module.may_be_macro(callee);
            for &argument in &module.lists[arguments] {
                flows.lose_track(argument);
                if is_macro
                    && module[argument].is_lvalue
                    && module.types.target(module[argument].ty).is_none()
                {
                    let place = flows.place(argument);
                    flows.classes.mark_written(place);
                }
            }
        }
        ExprKind::Opaque(operands)
        | ExprKind::Choice {
            options: operands,
            chosen: None,
        } => {
            for &operand in &module.lists[operands] {
                flows.lose_track(operand);
                if module.types.target(module[operand].ty).is_none() {
                    let place = flows.place(operand);
                    flows.classes.mark_written(place);
                }
            }
        }
        _ => {}
    }
}

/// Comes last. `statics` are the static variables that hold pointers, and `parameters` are all those of kernels.
pub fn settle_memory(
    flows: &mut Flows<'_>,
    device: &Device,
    statics: &[(Id<Variable>, Terms)],
    parameters: &[(Id<Declarator>, Terms)],
) -> Memory {
    let (module, types) = (flows.module, &flows.module.types);
    let is_written = |id| {
        flows
            .homes
            .get(&id)
            .and_then(|&home| flows.classes.class(home))
            .is_some_and(|it| it.is_written)
    };
    let candidates = module
        .variables
        .iter()
        .filter(|&(id, it)| it.may_be_table && it.is_defined && !is_written(id));
    let mut memory = Memory {
        read_only: candidates.map(|(id, _)| id).collect(),
        ..Memory::default()
    };
    let is_symbol = |id: Id<Variable>| module.variables[id].class.is_symbol();

    let named = |(id, it): (ExprId, &Expr)| {
        if let ExprKind::Variable(variable, _) = it.kind {
            Some((variable, id))
        } else {
            None
        }
    };
    let mentions: FxHashMap<_, _> = module
        .expressions
        .iter()
        .take_while(|_| !statics.is_empty())
        .filter_map(named)
        .collect();
    let mut kept = Vec::new();
    for &(id, terms) in statics {
        let Variable {
            ty, initializer, ..
        } = module.variables[id];
        let (slots, cause) = (
            flows.reachable(ty, terms),
            initializer.map_or(Id::new(0), |it| it.expressions.start),
        );
        if is_symbol(id) && !memory.read_only.contains(&id) {
            memory.storing = Storing::Yes;
            slots.iter().for_each(|&term| {
                give_global(flows, term, mentions.get(&id).copied().unwrap_or(cause))
            });
            kept.extend(slots);
            continue;
        }
        let named = initializer.into_iter().flat_map(|it| it.expressions.ids());
        for inner in named.filter(|&inner| Access::of(module, inner).effect == Effect::Escape) {
            let is_table = match module[inner].kind {
                ExprKind::Variable(target, _) if is_symbol(target) => {
                    memory.read_only.contains(&target)
                }
                ExprKind::Slot(_) => false,
                _ => continue,
            };
            memory.pointing_out.insert(id);
            memory.storing = if is_table {
                memory.storing
            } else {
                Storing::Yes
            };
        }
        // A pointer that is only ever null must not be `private`, since the bits of that null are the driver's.
        for term in slots.into_iter().filter(|_| !device.has_zero_nulls) {
            if flows
                .classes
                .class(term)
                .is_some_and(|class| class.is_empty())
            {
                flows.unify(term, Term::Fixed(Space::Constant), cause);
            }
        }
    }
    let has_rust_pointers = types
        .records
        .iter()
        .any(|(_, record)| record.holds_pointer && record.host().is_some())
        || module
            .expressions
            .iter()
            .any(|(_, it)| matches!(it.kind, ExprKind::Slot(_)) && types.holds_pointer(it.ty));
    if has_rust_pointers {
        memory.storing = Storing::Yes;
    }

    let mut given = Vec::new();
    for &(id, terms) in parameters {
        let Some(held) = held_by_parameter(module, module.declarators[id].ty) else {
            continue;
        };
        let is_pointer = types.is_pointer(module.declarators[id].ty);
        let slots = flows.reachable(held, part_of(terms, is_pointer.into(), usize::MAX));
        let is_transient = |&term: &Term| {
            [Space::Private, Space::Local].into_iter().any(|space| {
                match flows.classes.class(term) {
                    Some(class) => class.origins[space as usize].is_some(),
                    None => term == Term::Fixed(space),
                }
            })
        };
        if slots.iter().any(is_transient) {
            memory.unstorable.insert(id);
            continue;
        }
        let is_plain = is_pointer && types.record(held).is_some();
        memory.storing = memory.storing.max(if is_plain {
            Storing::InBuffers
        } else {
            Storing::Yes
        });
        given.extend(slots);
    }
    // Such a program may count on a pointer's bits being its address.
    let mixes_with_integers = |record: &Record| {
        record.is_union
            && record.holds_pointer
            && record.members.iter().any(|member| types.is_wide(member.ty))
    };
    if memory.storing == Storing::InBuffers
        && types
            .records
            .iter()
            .any(|(_, record)| mixes_with_integers(record))
    {
        memory.storing = Storing::No;
    }
    if memory.storing != Storing::No {
        given
            .iter()
            .for_each(|&term| give_global(flows, term, Id::new(0)));
        memory.stores_constant = kept
            .iter()
            .chain(&given)
            .any(|&term| term == Term::Fixed(Space::Constant));
    }
    memory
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
