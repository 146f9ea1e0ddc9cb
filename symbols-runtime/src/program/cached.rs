//! Takes a whole build from the cache, or leaves it there for the next process.

use std::sync::Arc;

use symbols_source::stored::{self, Lookups, Stored};
use symbols_source::{Host, Options, Stage, Translation};

use super::job::{Compiled, Inputs, Job, with_option};
use crate::Result;
use crate::cache::{self, Entry, tells_time};
use crate::launch::{Code, StoredCode};

/// Whether the environment asks for checks in every build.
pub fn is_checking_all() -> bool {
    std::env::var_os("SYMBOLS_CHECK").is_some_and(|value| !value.is_empty() && value != "0")
}

/// Every build starts here. This does what [`Job::compile_anew`] does, unless the cache has the result.
pub fn compile(job: &Job<'_, '_>, mut options: Options) -> Result<Compiled> {
    if is_checking_all() && !options.has(Options::CHECK) {
        options = with_option(options, Options::CHECK)?;
    }
    job.reporter.report(Stage::Preprocessing, 0.0);
    let Some(entry) = entry_of(job, &options) else {
        return job.compile_anew(options);
    };
    if let Some(compiled) = load(&entry, job, &options)? {
        log::debug!("the build of {} is cached", job.inputs.source.name());
        return Ok(compiled);
    }
    let (inputs, lookups) = watched(job.inputs);
    let watched_job = Job {
        inputs: &inputs,
        ..*job
    };
    let compiled = watched_job.compile_anew(options.clone())?;
    // The macros of the date are the driver's, so however the source spells them, they end in its text or in a probe.
    if !tells_time(&compiled.code.text.text) && !job.target.macros.has_told_time() {
        let translation = Stored::new(&compiled.translation, &lookups);
        // A program that is made from a binary need not tell its kernels' arguments, which an application may ask the layer for.
        let may_have_binary = options.host() == Host::Runtime;
        let code = compiled.code.stored(job.target.context, may_have_binary);
        entry.save(&(translation, code, &compiled.options));
    }
    Ok(compiled)
}

fn entry_of(job: &Job<'_, '_>, options: &Options) -> Option<Entry> {
    // With the cache off, the sources need no hashing.
    cache::chosen_path()?;
    let request = stored::key(&job.request(options))?;
    let compiler = job.target.context.device.compiler_identity();
    Entry::new(("build", compiler, request))
}

fn load(entry: &Entry, job: &Job<'_, '_>, asked: &Options) -> Result<Option<Compiled>> {
    let contents: Option<(Stored<Translation>, StoredCode, Options)> = entry.load();
    let Some((translation, code, options)) = contents else {
        return Ok(None);
    };
    let Some(translation) = translation.restore(&job.request(asked)) else {
        return Ok(None);
    };
    job.reporter.report(Stage::Compiling, 0.0);
    let code = Code::restore(code, job.target.context)?;
    Ok(code.map(|code| Compiled {
        code,
        translation,
        options,
    }))
}

/// A copy of the inputs whose units note each search for a header, and the lists in which they do so.
fn watched(inputs: &Inputs) -> (Inputs, Vec<Arc<Lookups>>) {
    let mut copy = inputs.clone();
    let units = [&mut copy.source].into_iter().chain(&mut copy.linked);
    let lookups = units.map(|unit| unit.watch()).collect();
    (copy, lookups)
}
