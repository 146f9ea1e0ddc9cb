//! Sums up each kernel for the runtime, and for `kernels!`.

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
        let (declarator, types) = (&module.declarators[id], &module.types);
        let start = module.declarations[declarator.declaration].specifiers.start;
        let (name, mut ty) = (
            declarator.name.map(|at| module.text.spelling(at)),
            exporter.qualified(declarator.ty),
        );
        // Its elements are only there to align it.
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

fn struct_name<'a>(module: &'a Module, declarator: &Declarator) -> Option<&'a str> {
    let types = &module.types;
    match types.kind(types.innermost(types.target(declarator.ty).unwrap_or(declarator.ty))) {
        TypeKind::Record(record) if !types.records[record].is_union => {
            let (record, says_tag) = (
                &types.records[record],
                module.declarations[declarator.declaration].says_tag,
            );
            record
                .typedef_name
                .filter(|_| !says_tag)
                .or(record.name())
                .map(|name| module.spelling(name))
        }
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

pub fn sum_up(
    input @ Input {
        module,
        facts,
        environment,
        options,
    }: Input<'_>,
    slots: Slots<'_>,
    references: &[Reference<'_>],
    reaches: &[Reach],
    signatures: &Signatures,
    lifting: &Lifting,
    thread_local_bytes: usize,
) -> Vec<KernelPlan> {
    let suffixes = Suffixes::new(module);
    let stack = StackUse::new(module, &facts.spaces, &facts.graph);
    let (mut exporter, is_unoptimized) = (
        Exporter::new(module, &environment.structs.structs),
        options.has(Options::NO_OPTIMIZE),
    );
    let plan = |Reach {
                    kernel,
                    references: reached,
                }: &Reach| {
        let mut uses = BTreeMap::new();
        for reference in reached.iter().map(|&index| &references[index]) {
            let &Reference {
                slot: Some(slot),
                reason,
                effect,
                is_divergent,
                form,
                ..
            } = reference
            else {
                continue;
            };
            let is_interleaved = form == Form::Interleaved;
            let blank = SlotUse {
                slot,
                reason,
                is_written: false,
                escapes: false,
                is_divergent,
                may_write: false,
                is_interleaved,
            };
            let used = uses.entry((slot, reason.passing())).or_insert(blank);
            used.reason = used.reason.max(reason);
            used.is_written |= effect == Effect::Write;
            used.escapes |= effect == Effect::Escape;
            used.is_divergent |= is_divergent;
            used.is_interleaved |= is_interleaved;
            used.may_write |=
                (effect != Effect::Read && !slots[slot].is_constant) || is_unoptimized;
        }
        let family = module.functions[*kernel].family;
        let mut parameters = parameters(module, &mut exporter, *kernel);
        for (parameter, id) in parameters.iter_mut().zip(module.parameters(*kernel)) {
            parameter.is_constant_memory &= !lifting.moves;
            parameter.image_suffixes = suffixes.of(*id);
            parameter.takes_pointers =
                lifting.has_regions && !facts.spaces.memory.unstorable.contains(id);
        }
        let name = module.family_name(family).to_owned();
        let has_thread_locals = signatures.needs[family].contains(&Hidden::ThreadLocals);
        let own_bytes = if has_thread_locals {
            thread_local_bytes
        } else {
            0
        };
        let stack_bytes = stack.kernel_bytes(module, &facts.graph, *kernel);
        KernelPlan {
            driver_name: short_name(input, family).unwrap_or_else(|| name.clone()),
            private_bytes: stack_bytes.saturating_add(own_bytes),
            is_cuda: module.is_cuda(*kernel),
            bounds: LaunchBounds::default(),
            pointers: None,
            fault_legend: None,
            frozen: Vec::new(),
            worth_freezing: Vec::new(),
            unfrozen: Vec::new(),
            name,
            parameters,
            hidden: trailing(&module.families[family], &signatures.needs[family]).collect(),
            uses: uses.into_values().collect(),
        }
    };
    reaches.iter().map(plan).collect()
}
