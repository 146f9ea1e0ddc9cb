//! Makes each kernel's [`KernelPlan`], which tells the runtime how to launch it. `kernels!` uses the list of parameters too.

use std::collections::BTreeMap;

use super::passing::Reach;
use super::pixels::Suffixes;
use super::stack::StackUse;
use super::{Form, Input, Lifting, Reference, Signatures, Slots, trailing};
use crate::analysis::Effect;
use crate::interface::launch::{Hidden, KernelPlan, LaunchBounds, Parameter, SlotUse};
use crate::layout::{Space, Type};
use crate::settings::options::Options;
use crate::syntax::{Declarator, Exporter, Family, Function, Id, Module, Span, TypeKind};
use crate::text::names::{DYNAMIC_SHARED, UNIT_PREFIX, as_written};

/// A kernel's parameters as the user wrote them.
pub fn parameters(
    module: &Module,
    exporter: &mut Exporter<'_>,
    kernel: Id<Function>,
) -> Vec<Parameter> {
    let parameter = |&id: &Id<Declarator>| {
        let types = &module.types;
        let declarator = &module.declarators[id];
        let start = module.declarations[declarator.declaration].specifiers.start;
        let name = declarator.name.map(|at| module.text.spelling(at));
        let mut ty = exporter.qualified(declarator.ty);
        // The elements of dynamic shared memory are only there to align it.
        if let (Some(DYNAMIC_SHARED), Type::Pointer(target, _)) = (name, &mut ty.ty) {
            std::sync::Arc::make_mut(target).ty = Type::Void;
        }
        Parameter {
            name: name.map(as_written),
            text: as_written(&module.text.spell(Span::new(start, declarator.end))),
            ty,
            takes_pointers: false,
            image_suffixes: Vec::new(),
            surface_format: None,
            is_constant_memory: types
                .target(declarator.ty)
                .is_some_and(|to| types.qualifiers(to).space == Some(Space::Constant)),
            struct_name: struct_name(module, declarator).map(as_written),
        }
    };
    module.parameters(kernel).iter().map(parameter).collect()
}

/// The name of the struct that a parameter is or points to, as its declaration writes it.
fn struct_name<'a>(module: &'a Module, declarator: &Declarator) -> Option<&'a str> {
    let types = &module.types;
    match types.kind(types.innermost(types.target(declarator.ty).unwrap_or(declarator.ty))) {
        TypeKind::Record(record) if !types.records[record].is_union => {
            let record = &types.records[record];
            let says_tag = module.declarations[declarator.declaration].says_tag;
            let name = match record.typedef_name {
                Some(name) if !says_tag => name,
                _ => record.name()?,
            };
            Some(module.spelling(name))
        }
        // A type of which only the name is known is taken for a struct, unless the name is reserved.
        TypeKind::Opaque(name) => {
            Some(module.spelling(name)).filter(|&name| crate::builtins::reserved(name).is_none())
        }
        _ => None,
    }
}

/// A name that will do in place of a kernel's own, if that is too long. PoCL names files after a kernel.
pub fn short_name(input: Input<'_>, family: Id<Family>) -> Option<String> {
    const MOST_NAME_BYTES: usize = 160;
    let name = input.module.family_name(family);
    let is_long = input.module.families[family].is_kernel && name.len() > MOST_NAME_BYTES;
    is_long.then(|| {
        let start: String = as_written(name)
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .take(64)
            .collect();
        format!("{UNIT_PREFIX}k{}_{start}", family.index())
    })
}

/// The parts of the plan from which kernels are summed up.
pub struct Summary<'a> {
    pub input: Input<'a>,
    pub slots: Slots<'a>,
    pub references: &'a [Reference<'a>],
    pub signatures: &'a Signatures,
    pub lifting: &'a Lifting,
    pub thread_local_bytes: usize,
}

impl Summary<'_> {
    /// Makes a plan for the kernel of each reach. Later steps fill in what it says of faults, stored pointers and freezing.
    pub fn of_kernels(&self, reaches: &[Reach]) -> Vec<KernelPlan> {
        let Input {
            module,
            facts,
            environment,
            ..
        } = self.input;
        let suffixes = Suffixes::new(module);
        let stack = StackUse::new(module, &facts.spaces, &facts.graph);
        let mut exporter = Exporter::new(module, &environment.structs.structs);
        let mut plans = Vec::new();
        for reach in reaches {
            let kernel = reach.kernel;
            let family = module.functions[kernel].family;
            let name = module.family_name(family);
            let needs = &self.signatures.needs[family];
            let mut private_bytes = stack.kernel_bytes(kernel, &reach.families);
            if needs.contains(&Hidden::ThreadLocals) {
                private_bytes = private_bytes.saturating_add(self.thread_local_bytes);
            }
            plans.push(KernelPlan {
                name: name.to_owned(),
                driver_name: short_name(self.input, family).unwrap_or_else(|| name.to_owned()),
                parameters: self.parameters(&mut exporter, &suffixes, kernel),
                hidden: trailing(&module.families[family], needs).collect(),
                uses: self.uses(reach),
                private_bytes,
                is_cuda: module.is_cuda(kernel),
                bounds: LaunchBounds::default(),
                pointers: None,
                fault_legend: None,
                frozen: Vec::new(),
                worth_freezing: Vec::new(),
                unfrozen: Vec::new(),
            });
        }
        plans
    }

    /// A kernel's parameters, with what the plan has found out about them.
    fn parameters(
        &self,
        exporter: &mut Exporter<'_>,
        suffixes: &Suffixes,
        kernel: Id<Function>,
    ) -> Vec<Parameter> {
        let Input { module, facts, .. } = self.input;
        let mut parameters = parameters(module, exporter, kernel);
        for (parameter, id) in parameters.iter_mut().zip(module.parameters(kernel)) {
            // If the `constant` address space moves, the parameter points to `global` memory instead.
            parameter.is_constant_memory &= !self.lifting.moves;
            parameter.image_suffixes = suffixes.of(*id);
            parameter.takes_pointers =
                self.lifting.has_regions && !facts.spaces.memory.unstorable.contains(id);
        }
        parameters
    }

    /// Merges a kernel's references into one use for each slot and each way of passing it.
    fn uses(&self, reach: &Reach) -> Vec<SlotUse> {
        let is_unoptimized = self.input.options.has(Options::NO_OPTIMIZE);
        let mut uses = BTreeMap::new();
        for &index in &reach.references {
            let reference = &self.references[index];
            let Reference {
                slot: Some(slot),
                reason,
                effect,
                ..
            } = *reference
            else {
                continue;
            };
            let used = uses.entry((slot, reason.passing())).or_insert(SlotUse {
                slot,
                reason,
                is_written: false,
                escapes: false,
                is_divergent: false,
                may_write: is_unoptimized,
                is_interleaved: false,
            });
            // Reasons are ordered so that a later one overrides an earlier one.
            used.reason = used.reason.max(reason);
            used.is_written |= effect == Effect::Write;
            used.escapes |= effect == Effect::Escape;
            used.is_divergent |= reference.is_divergent;
            used.is_interleaved |= reference.form == Form::Interleaved;
            used.may_write |= effect != Effect::Read && !self.slots[slot].is_constant;
        }
        uses.into_values().collect()
    }
}
