//! Builds the instances of a CUDA program's kernel templates, as the host asks for them.
//!
//! Each is a further build of the whole source, which uses the first one's symbols.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::{Options, ProgramSlot, Recording, as_written};
use xxhash_rust::xxh3::Xxh3;

use super::Built;
use super::job::{Compiled, Inputs, Job};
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

fn fingerprint(slots: &[ProgramSlot]) -> u64 {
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

    /// Whether `name` is one of the templates', with or without arguments.
    pub fn has(&self, name: &str) -> bool {
        let name = name
            .split('<')
            .next()
            .unwrap_or_default()
            .trim()
            .trim_start_matches("::");
        self.names.iter().any(|own| own == name)
    }

    /// No lock is held while it builds, so two threads may both do that.
    pub fn instance(&self, program: &Built, name: &str) -> Result<Kernel> {
        if let Some(known) = self.instances.lock().get(name) {
            return Ok(known.clone());
        }
        let job = Job {
            runtime: &program.runtime,
            inputs: &self.inputs,
            reporter: &Reporter::default(),
        };
        let Compiled {
            code, translation, ..
        } = job.compile(self.options.clone().with_instance(name))?;
        if fingerprint(&translation.slots) != self.fingerprint {
            let message = format!(
                "it has a `static` variable, a texture or a table that the rest of the program does not; instantiate it in \
                 the source, with `template __global__ void {name}(...);`"
            );
            return Err(Error::new(ErrorKind::Build, message));
        }
        let found = translation
            .kernels
            .iter()
            .enumerate()
            .find(|(_, plan)| Some(as_written(&plan.name)) == translation.requested);
        let (number, plan) = found
            .ok_or_else(|| Error::new(ErrorKind::NotFound, "no template has such an instance"))?;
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
