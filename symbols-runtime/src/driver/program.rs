//! Programs and kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use cl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
use cl3::kernel::*;
use cl3::program::CL_PROGRAM_BUILD_LOG;
use symbols_source::Options;

use super::call::{call, create, number, query, sizes, text};
use super::context::{Context, Mem};
use super::environment::CACHE_KEY_OPTION;
use super::handle::{self, Handle};
use super::image::Sampler;
use super::registers::RegisterLimits;
use super::warnings;
use crate::{Error, ErrorKind, Result};

/// Drivers compile on the calling thread, and recurse as deeply as the source nests.
const COMPILER_STACK_BYTES: usize = if usize::BITS < 64 {
    32 << 20
} else {
    512 << 20
};

#[derive(Clone)]
pub struct Program(pub(super) Arc<Handle<handle::Program>>);

/// How a build that the driver attempted came out.
pub struct Build {
    /// `None` if the source has errors.
    pub program: Option<Program>,
    pub log: String,
}

impl Context {
    pub fn build(&self, source: &str, options: &str) -> Result<Build> {
        let _alone = self.take_compiler();
        if !may_nest_deeply(source) {
            return self.build_here(source, options);
        }
        std::thread::scope(|scope| {
            let compiler = std::thread::Builder::new()
                .name("OpenCL build".into())
                .stack_size(COMPILER_STACK_BYTES);
            match compiler.spawn_scoped(scope, || self.build_here(source, options)) {
                Ok(thread) => thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(_) => self.build_here(source, options),
            }
        })
    }

    /// Builds a second time, from the first build's PTX, if a kernel's registers must be limited.
    pub fn build_limited(
        &self,
        source: &str,
        options: &str,
        limits: &RegisterLimits,
    ) -> Result<Build> {
        let first = self.build(source, options)?;
        let has_limits = self.device.for_translator.has_ptx && !limits.is_empty();
        let Some(program) = first.program.as_ref().filter(|_| has_limits) else {
            return Ok(first);
        };
        let ptx = limits.add_to(program.binary()?);
        let mut second = self.build_binary(&ptx, options)?;
        if second.program.is_some() {
            second.log = first.log;
        }
        Ok(second)
    }

    /// Held during a build, on a driver whose builds interfere.
    pub(super) fn take_compiler(&self) -> Option<parking_lot::MutexGuard<'static, ()>> {
        static ONE_AT_A_TIME: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let profile = &self.device.profile;
        profile.builds_interfere.then(|| ONE_AT_A_TIME.lock())
    }

    fn with_own_options(&self, options: &str) -> String {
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

    fn build_here(&self, source: &str, options: &str) -> Result<Build> {
        let mut start = source.as_ptr().cast();
        let length = source.len();
        // SAFETY: the context is alive, the list is one string with its length, and the call makes a program.
        let program = Program(Arc::new(unsafe {
            create!(clCreateProgramWithSource(
                self.handle.raw(),
                1,
                &raw mut start,
                &raw const length
            ))
        }?));
        let build = self.compile(program, options)?;
        if !self.device.profile.keeps_warning_options {
            return Ok(build);
        }
        let (log, has_new_errors) = warnings::apply_options(&build.log, options);
        let program = build.program.filter(|_| !has_new_errors);
        Ok(Build { program, log })
    }

    pub(super) fn compile(&self, program: Program, options: &str) -> Result<Build> {
        let device = self.device.raw();
        let (raw, c_options) = (program.0.raw(), c_string(&self.with_own_options(options))?);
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
        match built {
            Ok(()) => Ok(Build {
                program: Some(program),
                log: log?,
            }),
            Err(error) if error.driver_code() == Some(CL_BUILD_PROGRAM_FAILURE) => Ok(Build {
                program: None,
                log: log?,
            }),
            Err(error) if error.driver_code() == Some(CL_INVALID_BUILD_OPTIONS) => {
                let message = format!(
                    "the driver refuses the build options `{options}`. {}",
                    log.unwrap_or_default()
                );
                Err(Error::new(ErrorKind::Build, message.trim_end())
                    .with_code(CL_INVALID_BUILD_OPTIONS))
            }
            Err(error) => Err(error),
        }
    }
}

/// A new thread costs a build a tenth of its time in fresh heap, so only such a source gets one.
fn may_nest_deeply(source: &str) -> bool {
    const SHALLOW: usize = 256;
    let operators = |statement: &str| {
        statement
            .bytes()
            .filter(|byte| b"+-*/%&|^?<>,!~=([".contains(byte))
            .count()
    };
    let mut depths = source.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    source
        .matches("else if")
        .chain(source.matches("case "))
        .count()
        > SHALLOW
        || source.matches("else").count() > 4 * SHALLOW
        || source
            .split(';')
            .any(|statement| operators(statement) > SHALLOW)
        || depths.any(|depth| depth > SHALLOW / 8)
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::invalid(format!("{text:?} contains a NUL character")))
}

pub struct Kernel {
    pub(super) handle: Handle<handle::Kernel>,
    /// Intel's runtime does not let a program be reached through its kernel once it has been released.
    program: Program,
    name: String,
}

pub struct KernelLimits {
    /// From `reqd_work_group_size`.
    pub required_group: Option<[usize; 3]>,
    /// What its own `local` variables take.
    pub local_bytes: usize,
    /// The most work-items in one of its groups, which can be fewer or more than the device reports.
    pub most_group_items: usize,
    /// What the driver says of that, which it may understate.
    pub sure_group_items: usize,
    pub preferred_multiple: usize,
}

impl Program {
    /// A new reference, for someone else to release.
    pub fn share(&self) -> Result<*mut std::ffi::c_void> {
        self.0.share()
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let c_name = c_string(name)?;
        // SAFETY: the program is alive, the name ends with a NUL, and the call makes a kernel.
        let handle = unsafe { create!(clCreateKernel(self.0.raw(), c_name.as_ptr())) }?;
        Ok(Kernel {
            handle,
            program: self.clone(),
            name: name.to_owned(),
        })
    }
}

impl Kernel {
    /// The same kernel, with arguments of its own.
    pub fn twin(&self) -> Result<Self> {
        self.program.kernel(&self.name)
    }

    /// Must be asked before any `local` argument is set, since the driver counts those in.
    pub fn limits(&self, context: &Context) -> Result<KernelLimits> {
        let device = &context.device;
        // SAFETY: the kernel and the device are alive.
        let info = |name| unsafe {
            query!(clGetKernelWorkGroupInfo(
                self.handle.raw(),
                device.raw(),
                name
            ))
        };
        let required =
            sizes(info(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?).map(|size| size.unwrap_or(0));
        let sure_group_items = number(info(CL_KERNEL_WORK_GROUP_SIZE)?);
        Ok(KernelLimits {
            required_group: (!required.contains(&0)).then_some(required),
            local_bytes: device
                .profile
                .local_bytes(number(info(CL_KERNEL_LOCAL_MEM_SIZE)?)),
            most_group_items: if device.profile.understates_group_limit {
                device.most_group_items
            } else {
                sure_group_items
            },
            sure_group_items,
            preferred_multiple: number(info(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?).max(1),
        })
    }

    /// # Safety
    ///
    /// The parameter must be a plain value. For any other, the driver would take the bytes for an object's address.
    pub unsafe fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        // SAFETY: no other thread has the kernel, and the driver only copies the bytes, by the caller's promise.
        unsafe {
            call!(clSetKernelArg(
                self.handle.raw(),
                index as u32,
                bytes.len(),
                bytes.as_ptr().cast()
            ))
        }
    }

    /// The kernel does not retain `mem`: it must be alive when the kernel is enqueued.
    pub fn set_mem(&mut self, index: usize, mem: Option<&Mem>) -> Result<()> {
        self.set_object(index, mem)
    }

    /// The kernel does not retain `sampler`, and on some drivers nor does a launch.
    pub fn set_sampler(&mut self, index: usize, sampler: &Sampler) -> Result<()> {
        self.set_object(index, Some(sampler))
    }

    fn set_object<K: handle::Kind>(
        &mut self,
        index: usize,
        object: Option<&Handle<K>>,
    ) -> Result<()> {
        let raw = object.map_or(null_mut(), Handle::raw);
        // SAFETY: no other thread has the kernel, and the value is null or a live object, whose kind the driver checks.
        unsafe {
            call!(clSetKernelArg(
                self.handle.raw(),
                index as u32,
                size_of_val(&raw),
                (&raw const raw).cast()
            ))
        }
    }

    pub fn set_local(&mut self, index: usize, size_bytes: usize) -> Result<()> {
        // SAFETY: no other thread has the kernel, and there is no value to read.
        unsafe {
            call!(clSetKernelArg(
                self.handle.raw(),
                index as u32,
                size_bytes,
                null()
            ))
        }
    }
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
