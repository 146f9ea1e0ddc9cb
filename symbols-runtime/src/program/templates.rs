//! Builds the instances of a CUDA program's kernel templates, as the host asks for them.
//!
//! Each is a further build of the whole source, which uses the first one's symbols.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::{Options, ProgramSlot, Recording, as_written};
use xxhash_rust::xxh3::Xxh3;

use super::Built;
use super::job::{Compiled, Inputs, Job, Target};
use super::progress::Reporter;
use crate::{Error, ErrorKind, Kernel, Result};

pub struct Templates {
    pub names: Vec<String>,
    inputs: Inputs,
    options: Options,
    /// That of the program's slots.
    fingerprint: u64,
    /// By the names that they were asked for with.
    instances: Mutex<HashMap<String, Kernel>>,
}

/// A hash of a program's own slots, by which two builds are known to agree on them.
pub fn fingerprint(slots: &[ProgramSlot]) -> u64 {
    let mut hasher = Xxh3::new();
    for ProgramSlot {
        slot,
        initial,
        relocations,
        ..
    } in slots
    {
        hasher.update(
            format!(
                "{} {} {:?} {relocations:?}",
                slot.name, slot.ty, slot.storage
            )
            .as_bytes(),
        );
        hasher.update(initial);
    }
    hasher.digest()
}

/// Whether `name` asks for the kernel that the source calls `title`. Spaces among arguments do not count.
pub fn is_kernel_named(title: &str, name: &str) -> bool {
    let has_arguments = title.ends_with([')', '>']);
    let wanted = name.bytes().filter(|&it| it != b' ' || !has_arguments);
    title.bytes().filter(|&it| it != b' ').eq(wanted)
}

/// Whether `name` is that of one of the `templates`, with or without arguments.
pub fn is_template_named(templates: &[String], name: &str) -> bool {
    let name = name.split('<').next().unwrap_or_default();
    let name = name.trim().trim_start_matches("::");
    templates.iter().any(|own| own == name)
}

/// Builds a program again with the instance `name`, and returns that kernel's position too. `slots` is the
/// [`fingerprint`] of the first build.
pub fn compile_instance(
    job: &Job<'_, '_>,
    options: Options,
    name: &str,
    slots: u64,
) -> Result<(Compiled, usize)> {
    let compiled = job.compile(options.with_instance(name))?;
    let translation = &compiled.translation;
    if fingerprint(&translation.slots) != slots {
        let message = format!(
            "it has a `static` variable, a texture or a table that the rest of the program does not; instantiate it in \
             the source, with `template __global__ void {name}(...);`"
        );
        return Err(Error::new(ErrorKind::Build, message));
    }
    let position = translation
        .kernels
        .iter()
        .position(|plan| Some(as_written(&plan.name)) == translation.requested)
        .ok_or_else(|| Error::new(ErrorKind::NotFound, "no template has such an instance"))?;
    Ok((compiled, position))
}

impl Templates {
    pub fn new(
        names: Vec<String>,
        mut inputs: Inputs,
        files: Recording,
        options: Options,
        slots: &[ProgramSlot],
    ) -> Self {
        files.replay([&mut inputs.source].into_iter().chain(&mut inputs.linked));
        Self {
            names,
            inputs,
            options,
            fingerprint: fingerprint(slots),
            instances: Mutex::default(),
        }
    }

    /// No lock is held while it builds, so two threads may both do that.
    pub fn instance(&self, program: &Built, name: &str) -> Result<Kernel> {
        if let Some(known) = self.instances.lock().get(name) {
            return Ok(known.clone());
        }
        let job = Job {
            target: Target::of(&program.runtime),
            inputs: &self.inputs,
            reporter: &Reporter::default(),
        };
        let (compiled, number) =
            compile_instance(&job, self.options.clone(), name, self.fingerprint)?;
        let Compiled {
            code, translation, ..
        } = compiled;
        let plan = &translation.kernels[number];
        let kernel = Kernel::new(
            &program.runtime,
            &Arc::new(code),
            number,
            plan,
            &program.globals,
        )?;
        Ok(self
            .instances
            .lock()
            .entry(name.to_owned())
            .or_insert(kernel)
            .clone())
    }
}
