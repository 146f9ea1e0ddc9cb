//! Makes a kernel's twins, from a name or from another kernel.

use std::ffi::c_char;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use opencl_sys::*;
use parking_lot::ReentrantMutex;

use super::{Attachment, Given, GivenCell, KERNELS, Kernel, Limits, OnDevice, Twin, release};
use crate::driver::{Id, Kind, Owned, Raw, call, create, give, string};
use crate::error::{Result, fail};
use crate::plan::KernelPlan;
use crate::program::{Code, Executable, Form, Forms, Program};

/// Gathers the driver's kernels while one of the application's is being made.
#[derive(Default)]
struct Assembly {
    has_indirect_memory: bool,
    twins: Vec<Owned>,
    devices: Vec<OnDevice>,
}

impl Assembly {
    /// Takes over a new kernel, which must be the one of `code` that `plan` describes.
    unsafe fn twin(
        &mut self,
        executable: &Executable,
        handle: Raw,
        code: &Arc<Code>,
        plan: &Arc<KernelPlan>,
    ) -> Result<Twin> {
        // SAFETY: the caller's promise.
        unsafe {
            self.twins.push(Owned::adopt(Kind::Kernel, handle));
            executable.store.prepare(Id::of(handle), plan)?;
        }
        Ok(Twin {
            handle: Id::of(handle),
            plan: plan.clone(),
            version: ReentrantMutex::default(),
            code: code.clone(),
        })
    }

    fn create(&mut self, executable: &Executable, Form { code, position }: &Form) -> Result<Twin> {
        let plan = &code.kernels[*position];
        let name = [plan.name.as_bytes(), &[0]].concat();
        // SAFETY: the program is alive, the name ends with a NUL, and the kernel is the plan's.
        unsafe {
            let handle = create!(clCreateKernel(code.program.raw(), name.as_ptr().cast()))?;
            self.twin(executable, handle, code, plan)
        }
    }

    fn duplicate(&mut self, executable: &Executable, twin: &Twin, given: &[Given]) -> Result<Twin> {
        // SAFETY: the twin is alive, its clone is the same kernel, and a null is set only where there was one.
        unsafe {
            let handle = create!(clCloneKernel(twin.handle.raw()))?;
            let copy = self.twin(executable, handle, &twin.code, &twin.plan)?;
            // PoCL crashes on a null buffer that a clone has inherited.
            let null: Raw = null_mut();
            for (index, given) in (0..).zip(given) {
                if *given != Given::NullBuffer {
                    continue;
                }
                call!(clSetKernelArg(
                    handle,
                    index,
                    size_of::<Raw>(),
                    (&raw const null).cast()
                ))?;
            }
            Ok(copy)
        }
    }

    /// Registers the kernel, and returns its first twin, which is the application's handle.
    fn finish(mut self, program: &Arc<Program>, given: Vec<Given>) -> Result<Raw> {
        let program = Attachment::new(program)?;
        let handle = self.twins.remove(0).into_raw();
        let kernel = Kernel {
            devices: self.devices,
            given: given.into_iter().map(GivenCell::new).collect(),
            has_indirect_memory: self.has_indirect_memory.into(),
            _twins: self.twins,
            program,
        };
        KERNELS.insert(handle, Arc::new(kernel));
        Ok(handle)
    }
}

fn create_named(program: &Arc<Program>, name: &str) -> Result<Raw> {
    let mut assembly = Assembly::default();
    for executable in program.executables()? {
        let Forms { plain, copying } = executable.kernel(name).map_err(|mut error| {
            if !assembly.devices.is_empty() {
                error.code = CL_INVALID_KERNEL_DEFINITION;
            }
            error
        })?;
        let plain = assembly.create(&executable, &plain)?;
        let limits = Limits::of_new(&plain, &executable)?;
        let copying = copying
            .map(|it| assembly.create(&executable, &it))
            .transpose()?;
        assembly.devices.push(OnDevice {
            plain,
            copying,
            limits,
            executable,
        });
    }
    let parameters = &assembly.devices[0].plain.plan.parameters;
    if assembly
        .devices
        .iter()
        .any(|it| it.plain.plan.parameters != *parameters)
    {
        fail!(
            CL_INVALID_KERNEL_DEFINITION,
            "the kernel `{name}` has other parameters on one device than on another"
        );
    }
    let given = vec![Given::Other; parameters.len()];
    assembly.finish(program, given)
}

/// Makes a kernel for each name. If one fails, the earlier ones are released.
fn create_each(program: &Arc<Program>, names: &[&str]) -> Result<Vec<Raw>> {
    let mut made = Vec::new();
    for name in names {
        match create_named(program, name) {
            Ok(kernel) => made.push(kernel),
            Err(error) => {
                for kernel in made {
                    // SAFETY: the kernel has just been made, and nobody else has its one reference.
                    unsafe { release(kernel) }?;
                }
                return Err(error);
            }
        }
    }
    Ok(made)
}

/// `clCreateKernel`.
pub unsafe fn create(program: Raw, name: *const c_char) -> Result<Raw> {
    match Program::translated(program) {
        Some(_) if name.is_null() => fail!(CL_INVALID_VALUE, "the kernel's name is null"),
        // SAFETY: the name is the application's.
        Some(program) => create_named(&program, &unsafe { string(name) }),
        // SAFETY: the arguments are the application's.
        None => unsafe { create!(clCreateKernel(program, name)) },
    }
}

/// `clCreateKernelsInProgram`.
pub unsafe fn create_all(
    handle: Raw,
    capacity: cl_uint,
    kernels: *mut Raw,
    count: *mut cl_uint,
) -> Result {
    let Some(program) = Program::translated(handle) else {
        // SAFETY: the arguments are the application's.
        return unsafe { call!(clCreateKernelsInProgram(handle, capacity, kernels, count)) };
    };
    let executables = program.executables()?;
    let is_on_all = |name: &&str| {
        executables
            .iter()
            .all(|it| it.kernel_names().any(|own| own == *name))
    };
    let names: Vec<_> = executables[0].kernel_names().filter(is_on_all).collect();
    if !kernels.is_null() {
        if (capacity as usize) < names.len() {
            fail!(
                CL_INVALID_VALUE,
                "the program has {} kernels, and there is room for {capacity}",
                names.len()
            );
        }
        let made = create_each(&program, &names)?;
        // SAFETY: the application has room for this many kernels, as was checked above.
        unsafe { kernels.copy_from_nonoverlapping(made.as_ptr(), made.len()) };
    }
    // SAFETY: the room is the application's.
    unsafe { give(count, names.len() as cl_uint) };
    Ok(())
}

/// `clCloneKernel`.
pub unsafe fn clone(handle: Raw) -> Result<Raw> {
    let Some(kernel) = KERNELS.get(handle) else {
        // SAFETY: the argument is the application's.
        return unsafe { create!(clCloneKernel(handle)) };
    };
    let given: Vec<_> = kernel.given.iter().map(GivenCell::get).collect();
    let mut assembly = Assembly {
        has_indirect_memory: kernel.has_indirect_memory.load(Ordering::Relaxed),
        ..Assembly::default()
    };
    for device in &kernel.devices {
        let executable = device.executable.clone();
        let mut duplicate = |twin| assembly.duplicate(&executable, twin, &given);
        let plain = duplicate(&device.plain)?;
        let copying = device.copying.as_ref().map(duplicate).transpose()?;
        assembly.devices.push(OnDevice {
            plain,
            copying,
            limits: device.limits,
            executable,
        });
    }
    assembly.finish(&kernel.program.0, given)
}
