//! What a build asks of the reader and the passes.

use crate::check::Environment;
use crate::settings::nvcc::NvccOptions;
use crate::settings::options::Options;
use crate::settings::purpose::Purpose;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub environment: &'a Environment<'a>,
    pub options: &'a Options,
    pub purpose: Purpose,
    /// Whether the device's own warps are used, and not the lock-step pass.
    pub has_warps: bool,
    pub nvcc: NvccOptions,
    /// Whether the instantiations that host code launches are built with the rest.
    pub builds_launched: bool,
    /// Whether device functions that no kernel reaches are built too. Templates and members are not among them.
    pub builds_all_functions: bool,
}

impl<'a> Settings<'a> {
    pub fn new(environment: &'a Environment<'a>, options: &'a Options, purpose: Purpose) -> Self {
        // Signatures do not depend on how threads run.
        let has_warps = purpose == Purpose::Signatures
            || (environment.device.has_ptx && !options.has(Options::LOCKSTEP));
        Self {
            environment,
            options,
            purpose,
            has_warps,
            nvcc: options.nvcc(),
            builds_launched: options.has(Options::LAUNCHED),
            builds_all_functions: options.has(Options::ALL_FUNCTIONS),
        }
    }
}
