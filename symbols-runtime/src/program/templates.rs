//! Builds the instantiations of a CUDA program's kernel templates, as the host asks for them.
//!
//! Each takes a further build of the whole source, which uses the first build's symbols.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::{Options, Parameter, ProgramSlot, Recording, Translation, as_written};
use xxhash_rust::xxh3::Xxh3;

use super::job::{Compiled, Inputs, Job};
use super::progress::Reporter;
use super::target::Target;
use super::{Built, cached};
use crate::{Error, ErrorKind, Kernel, Result};

pub struct Templates {
    pub names: Vec<String>,
    /// The instantiations that host code launches, but for those that the first build has.
    pub launched: Vec<String>,
    inputs: Inputs,
    options: Options,
    /// The [`fingerprint`] of the program's slots.
    fingerprint: u64,
    /// The instantiations that have been built, by what the translator was asked for.
    instantiations: Mutex<HashMap<String, Instantiation>>,
}

/// A kernel with its signature.
#[derive(Clone)]
pub struct Instantiation {
    pub kernel: Kernel,
    pub parameters: Arc<[Parameter]>,
}

/// A hash of a program's own slots, by which two builds are known to agree on them.
pub fn fingerprint(slots: &[ProgramSlot]) -> u64 {
    let mut hasher = Xxh3::new();
    for own in slots {
        let slot = &own.slot;
        let description = format!(
            "{} {} {:?} {:?}",
            slot.name, slot.ty, slot.storage, own.relocations
        );
        hasher.update(description.as_bytes());
        hasher.update(&own.initial);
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

/// Builds a program again with the instantiations `names`, and returns each kernel's position too. `slots` is the
/// [`fingerprint`] of the first build.
pub fn compile_instantiations(
    job: &Job<'_, '_>,
    options: Options,
    names: Vec<String>,
    slots: u64,
) -> Result<(Compiled, Vec<usize>)> {
    let compiled = cached::compile(job, options.with_instantiations(names))?;
    let translation = &compiled.translation;
    let position = |name: &Option<String>| {
        let mut titles = translation.kernels.iter().map(|it| as_written(&it.name));
        let position = titles.position(|title| Some(&title) == name.as_ref());
        position
            .ok_or_else(|| Error::new(ErrorKind::NotFound, "no template has such an instantiation"))
    };
    let positions = translation.requested.iter().map(position);
    let positions = positions.collect::<Result<_>>()?;
    if fingerprint(&translation.slots) != slots {
        return Err(has_own_slots(translation));
    }
    Ok((compiled, positions))
}

/// The error for an instantiation that needs slots which the first build does not have.
fn has_own_slots(translation: &Translation) -> Error {
    let mut names = translation.requested.iter().flatten();
    let remedy = if names.clone().all(|it| translation.launched.contains(it)) {
        format!("build with `{}`, or ", Options::LAUNCHED)
    } else {
        String::new()
    };
    let message = format!(
        "it has a `static` variable, a texture or a table that the rest of the program does not; {remedy}instantiate it \
         in the source, as with `template __global__ void {}(...);`",
        names.next().map_or("", String::as_str)
    );
    Error::new(ErrorKind::Build, message)
}

impl Templates {
    pub fn new(
        (names, files): (Vec<String>, Recording),
        launched: Vec<String>,
        mut inputs: Inputs,
        options: Options,
        slots: &[ProgramSlot],
    ) -> Self {
        files.replay([&mut inputs.source].into_iter().chain(&mut inputs.linked));
        Self {
            names,
            launched,
            inputs,
            options,
            fingerprint: fingerprint(slots),
            instantiations: Mutex::default(),
        }
    }

    /// What the translator is asked for. The arguments in a name that it has found itself are the global namespace's.
    fn request(&self, name: &str) -> String {
        let own = self.launched.iter().find(|it| is_kernel_named(it, name));
        own.map_or_else(|| name.to_owned(), |title| format!("::{title}"))
    }

    /// The instantiation, if it has been built.
    pub fn known(&self, name: &str) -> Option<Instantiation> {
        self.instantiations.lock().get(&self.request(name)).cloned()
    }

    /// Builds the instantiations that are not known yet, all at once. No lock is held meanwhile, so two threads may both do that.
    pub fn build(&self, program: &Built, names: &[&str]) -> Result<()> {
        let mut requests: Vec<_> = names.iter().map(|name| self.request(name)).collect();
        requests.retain(|request| !self.instantiations.lock().contains_key(request));
        if requests.is_empty() {
            return Ok(());
        }
        let job = Job {
            target: Target::of(&program.runtime),
            inputs: &self.inputs,
            reporter: &Reporter::default(),
        };
        let (compiled, numbers) = compile_instantiations(
            &job,
            self.options.clone(),
            requests.clone(),
            self.fingerprint,
        )?;
        let code = Arc::new(compiled.code);
        let translation = compiled.translation;
        program.warnings.add(&translation.warnings);
        for (request, number) in requests.into_iter().zip(numbers) {
            let plan = &translation.kernels[number];
            let instantiation = Instantiation {
                kernel: Kernel::new(&program.runtime, &code, number, plan, &program.globals)?,
                parameters: plan.parameters.as_slice().into(),
            };
            self.instantiations
                .lock()
                .entry(request)
                .or_insert(instantiation);
        }
        Ok(())
    }
}
