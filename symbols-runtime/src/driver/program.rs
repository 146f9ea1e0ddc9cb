//! Programs and kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use cl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
use cl3::kernel::{CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, get_kernel_work_group_data};
use cl3::program::{CL_PROGRAM_BUILD_LOG, get_program_build_data};

use super::handle::{self, Handle};
use super::{Context, Mem, Sampler, call, create, failure, number, text};
use crate::{Error, ErrorKind, Result};

/// Drivers compile on the calling thread, and recurse as deeply as the source nests.
const COMPILER_STACK_BYTES: usize = if usize::BITS < 64 { 32 << 20 } else { 512 << 20 };

pub struct Program(Handle<handle::Program>);

/// How a build that the driver attempted came out.
pub struct Build {
    /// `None` if the source has errors.
    pub program: Option<Program>,
    pub log: String,
}

impl Context {
    pub fn build(&self, source: &str, options: &str) -> Result<Build> {
        // NVIDIA's compiler applies one build's options to another that runs at the same time.
        static NVIDIA: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let _alone = self.device.is_nvidia().then(|| NVIDIA.lock());
        if !may_nest_deeply(source) {
            return self.build_here(source, options);
        }
        std::thread::scope(|scope| {
            let compiler = std::thread::Builder::new().name("OpenCL build".into()).stack_size(COMPILER_STACK_BYTES);
            match compiler.spawn_scoped(scope, || self.build_here(source, options)) {
                Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(_) => self.build_here(source, options),
            }
        })
    }

    fn build_here(&self, source: &str, options: &str) -> Result<Build> {
        let (start, length, device) = (source.as_ptr().cast(), source.len(), self.device.raw());
        let program =
            Program(create!(clCreateProgramWithSource(self.handle.raw(), 1, &raw const start, &raw const length))?);
        let c_options = c_string(options)?;
        let built = call!(clBuildProgram(program.0.raw(), 1, &raw const device, c_options.as_ptr(), None, null_mut()));
        let log = get_program_build_data(program.0.raw(), device, CL_PROGRAM_BUILD_LOG)
            .map(|bytes| text(&bytes))
            .map_err(|code| failure("clGetProgramBuildInfo", code));
        match built {
            Ok(()) => Ok(Build { program: Some(program), log: log? }),
            Err(error) if error.driver_code() == Some(CL_BUILD_PROGRAM_FAILURE) => {
                Ok(Build { program: None, log: log? })
            }
            Err(error) if error.driver_code() == Some(CL_INVALID_BUILD_OPTIONS) => {
                let message = format!("the driver refuses the build options `{options}`. {}", log.unwrap_or_default());
                Err(Error::new(ErrorKind::Build, message.trim_end()).with_code(CL_INVALID_BUILD_OPTIONS))
            }
            Err(error) => Err(error),
        }
    }
}

/// A new thread costs a build a tenth of its time in fresh heap, so only such a source gets one.
fn may_nest_deeply(source: &str) -> bool {
    const SHALLOW: usize = 256;
    let operators = |statement: &str| statement.bytes().filter(|byte| b"+-*/%&|^?<>,!~=([".contains(byte)).count();
    let mut depths = source.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    source.matches("else if").chain(source.matches("case ")).count() > SHALLOW
        || source.matches("else").count() > 4 * SHALLOW
        || source.split(';').any(|statement| operators(statement) > SHALLOW)
        || depths.any(|depth| depth > SHALLOW / 8)
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::invalid(format!("{text:?} contains a NUL character")))
}

pub struct Kernel(pub(super) Handle<handle::Kernel>);

pub struct KernelLimits {
    /// From `reqd_work_group_size`.
    pub required_group: Option<[usize; 3]>,
    /// What its own `local` variables take.
    pub local_bytes: usize,
}

impl Program {
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string(name)?;
        create!(clCreateKernel(self.0.raw(), name.as_ptr())).map(Kernel)
    }
}

impl Kernel {
    /// Must be asked before any `local` argument is set, since the driver counts those in.
    pub fn limits(&self, context: &Context) -> Result<KernelLimits> {
        let query = |name| {
            get_kernel_work_group_data(self.0.raw(), context.device.raw(), name)
                .map_err(|code| failure("clGetKernelWorkGroupInfo", code))
        };
        let required = query(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
        let required = std::array::from_fn(|axis| required.chunks(size_of::<usize>()).nth(axis).map_or(0, number));
        Ok(KernelLimits {
            required_group: (!required.contains(&0)).then_some(required),
            local_bytes: number(&query(CL_KERNEL_LOCAL_MEM_SIZE)?),
        })
    }

    /// # Safety
    ///
    /// The parameter must be a plain value. For any other, the driver would take the bytes for an object's address.
    pub unsafe fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        call!(clSetKernelArg(self.0.raw(), index as u32, bytes.len(), bytes.as_ptr().cast()))
    }

    /// The kernel does not retain `mem`: it must be alive when the kernel is enqueued.
    pub fn set_mem(&mut self, index: usize, mem: Option<&Mem>) -> Result<()> {
        let raw = mem.map_or(null_mut(), Mem::raw);
        call!(clSetKernelArg(self.0.raw(), index as u32, size_of_val(&raw), (&raw const raw).cast()))
    }

    /// The kernel does not retain `sampler`, and on some drivers nor does a launch.
    pub fn set_sampler(&mut self, index: usize, sampler: &Sampler) -> Result<()> {
        let raw = sampler.raw();
        call!(clSetKernelArg(self.0.raw(), index as u32, size_of_val(&raw), (&raw const raw).cast()))
    }

    pub fn set_local(&mut self, index: usize, size_bytes: usize) -> Result<()> {
        call!(clSetKernelArg(self.0.raw(), index as u32, size_bytes, null()))
    }
}

#[cfg(test)]
mod tests {
    use super::may_nest_deeply;

    #[test]
    fn only_long_chains_and_deep_blocks_need_a_large_stack() {
        assert!(!may_nest_deeply(&"void f() { if (a) { b = c + d; } else { e(); } }".repeat(500)));
        for deep in ["if (a) b; else if (c) d;", "case 1: ;", "1 + ", "{ a;"] {
            assert!(may_nest_deeply(&deep.repeat(300)), "{deep}");
        }
    }
}
