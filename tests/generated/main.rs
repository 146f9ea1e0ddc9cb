//! Random programs, initialisers and layouts, each against an oracle.

#[macro_use]
extern crate test_attribute;

mod classes;
mod cpp;
mod host;
mod initializers;
mod layouts;
mod plain_c;
mod programs;
mod scoping;
mod threads;

/// Runs the calling test again in a process of its own, and returns whether this is that one. Thousands of programs
/// would fill the driver's cache, so that process has none that lasts.
fn in_process_without_cache() -> bool {
    let cache = tempfile::tempdir().unwrap();
    support::in_child_process(&[
        ("POCL_CACHE_DIR", cache.path().as_os_str()),
        ("CUDA_CACHE_DISABLE", "1".as_ref()),
        ("MESA_SHADER_CACHE_DISABLE", "1".as_ref()),
    ])
}

fn main() -> std::process::ExitCode {
    support::harness::run(programs::trials().into_iter().chain(threads::trials()))
}
