//! Runs the driver's compiler, with the options and the precautions that each driver needs.

use std::ptr::null_mut;
use std::sync::Arc;

use cl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
use cl3::program::CL_PROGRAM_BUILD_LOG;
use parking_lot::{Mutex, MutexGuard};
use symbols_source::Options;

use super::call::{call, create, query, text};
use super::context::Context;
use super::environment::CACHE_KEY_OPTION;
use super::handle::Handle;
use super::program::{Program, c_string};
use super::registers::RegisterLimits;
use super::warnings;
use crate::{Error, ErrorKind, Result};

/// Drivers compile on the calling thread, and recurse as deeply as the source nests.
const COMPILER_STACK_BYTES: usize = if usize::BITS < 64 {
    32 << 20
} else {
    512 << 20
};

/// How a build that the driver attempted came out.
pub struct Build {
    /// This is `None` if the source has errors.
    pub program: Option<Program>,
    pub log: String,
}

impl Context {
    pub fn build(&self, source: &str, options: &str) -> Result<Build> {
        let _alone = self.take_compiler();
        if !may_nest_deeply(source) {
            return self.build_on_this_thread(source, options);
        }
        std::thread::scope(|scope| {
            let compiler = std::thread::Builder::new()
                .name("OpenCL build".into())
                .stack_size(COMPILER_STACK_BYTES);
            match compiler.spawn_scoped(scope, || self.build_on_this_thread(source, options)) {
                Ok(thread) => thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(_) => self.build_on_this_thread(source, options),
            }
        })
    }

    /// Builds the source, and builds a second time from the first build's PTX if a kernel's registers must be limited.
    pub fn build_limited(
        &self,
        source: &str,
        options: &str,
        limits: &RegisterLimits,
    ) -> Result<Build> {
        let first = self.build(source, options)?;
        if !self.device.for_translator.has_ptx || limits.is_empty() {
            return Ok(first);
        }
        let Some(program) = &first.program else {
            return Ok(first);
        };
        let ptx = limits.add_to(program.binary()?);
        let mut second = self.build_binary(&ptx, options)?;
        if second.program.is_some() {
            second.log = first.log;
        }
        Ok(second)
    }

    /// Builds what [`Program::binary`] has given for this kind of device. `options` are those of the first build.
    pub fn build_binary(&self, binary: &[u8], options: &str) -> Result<Build> {
        let device = self.device.raw();
        let length = binary.len();
        let mut start = binary.as_ptr();
        let _alone = self.take_compiler();
        // SAFETY: the context and the device are alive, each list has one entry, and the call makes a program.
        let program = Program(Arc::new(unsafe {
            create!(clCreateProgramWithBinary(
                self.handle.raw(),
                1,
                &raw const device,
                &raw const length,
                &raw mut start,
                null_mut()
            ))
        }?));
        self.compile(program, options)
    }

    /// Keeps other builds out, on a driver whose builds interfere.
    fn take_compiler(&self) -> Option<MutexGuard<'static, ()>> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let profile = &self.device.profile;
        profile.builds_interfere.then(|| ONE_AT_A_TIME.lock())
    }

    /// Drops the options that this driver mishandles, and adds those that it needs.
    fn adapt_options(&self, options: &str) -> String {
        let profile = &self.device.profile;
        let is_passed = |word: &&str| match *word {
            Options::DEBUG => !profile.refuses_debug_option,
            Options::NO_WARNINGS | Options::WARNINGS_AS_ERRORS => !profile.keeps_warning_options,
            _ => true,
        };
        let mut all = Vec::from_iter(options.split(' ').filter(is_passed)).join(" ");
        if profile.miscompiles_when_optimizing {
            // What is forced inline then gets calls that Oclgrind lacks, so the attribute becomes one that does nothing.
            all += " -cl-opt-disable -Dalways_inline=__unused__ -D__always_inline__=__unused__";
        }
        if profile.loses_inlined_lines && options.split(' ').any(|word| word == Options::DEBUG) {
            all += " -cl-opt-disable";
        }
        if profile.reloads_after_barriers {
            all = format!("{all} {CACHE_KEY_OPTION}");
        }
        all
    }

    fn build_on_this_thread(&self, source: &str, options: &str) -> Result<Build> {
        let mut start = source.as_ptr().cast();
        let length = source.len();
        // SAFETY: the context is alive, the list is one string with its length, and the call makes a program.
        let handle = unsafe {
            create!(clCreateProgramWithSource(
                self.handle.raw(),
                1,
                &raw mut start,
                &raw const length
            ))
        }?;
        let mut build = self.compile(Program(Arc::new(handle)), options)?;
        if self.device.profile.keeps_warning_options {
            let applied = warnings::apply_options(&build.log, options);
            build.log = applied.log;
            if applied.has_new_errors {
                build.program = None;
            }
        }
        Ok(build)
    }

    fn compile(&self, program: Program, options: &str) -> Result<Build> {
        let device = self.device.raw();
        let raw = program.0.raw();
        let c_options = c_string(&self.adapt_options(options))?;
        // SAFETY: the program and the one device are alive, the options end with a NUL, and there is no callback.
        let built = unsafe {
            call!(clBuildProgram(
                raw,
                1,
                &raw const device,
                c_options.as_ptr(),
                None,
                null_mut()
            ))
        };
        // SAFETY: the program and the device are alive.
        let log =
            unsafe { query!(clGetProgramBuildInfo(raw, device, CL_PROGRAM_BUILD_LOG)) }.map(text);
        let program = match built {
            Ok(()) => Some(program),
            Err(error) if error.driver_code() == Some(CL_BUILD_PROGRAM_FAILURE) => None,
            Err(error) if error.driver_code() == Some(CL_INVALID_BUILD_OPTIONS) => {
                let log = log.unwrap_or_default();
                let message = format!("the driver refuses the build options `{options}`. {log}");
                return Err(Error::new(ErrorKind::Build, message.trim_end())
                    .with_code(CL_INVALID_BUILD_OPTIONS));
            }
            Err(error) => return Err(error),
        };
        Ok(Build { program, log: log? })
    }
}

/// Whether the compiler may need a large stack for this source. A new thread costs a build a tenth of its time in fresh
/// heap, so only such a source gets one.
fn may_nest_deeply(source: &str) -> bool {
    const SHALLOW: usize = 256;
    let count = |word: &str| source.matches(word).count();
    count("else if") + count("case ") > SHALLOW
        || count("else") > 4 * SHALLOW
        || source
            .split(';')
            .any(|statement| operator_count(statement) > SHALLOW)
        || deepest_block(source) > SHALLOW / 8
}

fn operator_count(statement: &str) -> usize {
    let is_operator = |byte: &u8| b"+-*/%&|^?<>,!~=([".contains(byte);
    statement.bytes().filter(is_operator).count()
}

fn deepest_block(source: &str) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    for byte in source.bytes() {
        match byte {
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

#[cfg(test)]
mod tests {
    use super::may_nest_deeply;

    #[test]
    fn only_long_chains_and_deep_blocks_need_a_large_stack() {
        assert!(!may_nest_deeply(
            &"void f() { if (a) { b = c + d; } else { e(); } }".repeat(500)
        ));
        for deep in ["if (a) b; else if (c) d;", "case 1: ;", "1 + ", "{ a;"] {
            assert!(may_nest_deeply(&deep.repeat(300)), "{deep}");
        }
    }
}
