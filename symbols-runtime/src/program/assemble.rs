//! Makes a [`Program`] of a build, and gives the runtime the program's symbols.

use std::sync::{Arc, OnceLock};

use symbols_source::{KernelPlan, Options, ProgramSlot, Source, Stage, as_written};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::job::{Compiled, Inputs, Job};
use super::progress::Reporter;
use super::target::Target;
use super::templates::Templates;
use super::warnings::Warnings;
use super::{Built, Entry, Program, cached};
use crate::place::{Globals, registry};
use crate::{Result, Runtime};

pub fn build(
    runtime: &Runtime,
    inputs: Inputs,
    options: Options,
    reporter: Reporter<'_>,
) -> Result<Program> {
    let job = Job {
        target: Target::of(runtime),
        inputs: &inputs,
        reporter: &reporter,
    };
    let Compiled {
        code,
        translation,
        options,
    } = cached::compile(&job, options)?;

    let kernels: Vec<_> = translation.kernels.into_iter().map(entry).collect();
    let mut kernel_names: Vec<_> = kernels.iter().map(|it| it.title.clone()).collect();
    let mut launched = translation.launched;
    launched.retain(|name| !kernel_names.contains(name));
    kernel_names.extend_from_slice(&launched);

    let source = inputs.source.clone();
    let slots = translation.slots;
    let templates = translation
        .templates
        .map(|own| Templates::new(own, launched, inputs, options.clone(), &slots));

    let visible_slots = visible(&slots).chain(translation.rust_slots).collect();
    let globals = Globals::new(&runtime.shared.storage, &slots);
    if !slots.is_empty() {
        let identity = identity(&source, &options, &slots);
        let recipe = globals.recipe(slots, source.name(), identity, translation.has_regions);
        runtime.ordered(|storage, encoder| storage.add_program(encoder, globals.id, recipe))?;
    }

    let built = Built {
        kernels,
        kernel_names,
        templates,
        code: Arc::new(code),
        globals,
        visible_slots,
        directory: OnceLock::new(),
        table_names: translation.table_names,
        warnings: Warnings::new(translation.warnings),
        skipped_headers: translation.skipped_headers,
        runtime: runtime.clone(),
    };
    reporter.report(Stage::Done, 1.0);
    Ok(Program(Arc::new(built)))
}

fn entry(plan: KernelPlan) -> Entry {
    Entry {
        title: as_written(&plan.name),
        plan,
        kernel: OnceLock::new(),
    }
}

/// The numbers of those of a program's own slots that are symbols. They follow the numbers of Rust's slots.
fn visible(slots: &[ProgramSlot]) -> impl Iterator<Item = usize> {
    let numbered = (registry().catalog.slots.len()..).zip(slots);
    numbered
        .filter(|(_, slot)| slot.is_visible)
        .map(|(number, _)| number)
}

/// The hash by which a snapshot tells a program from others that have the same symbols. Without symbols it needs none.
fn identity(source: &Source, options: &Options, slots: &[ProgramSlot]) -> u64 {
    if !slots.iter().any(|slot| slot.is_visible) {
        return 0;
    }
    let seed = xxh3_64(options.summary().as_bytes());
    xxh3_64_with_seed(source.text().as_bytes(), seed)
}
