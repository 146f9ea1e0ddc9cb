//! The kernels of translated programs.
//!
//! One kernel of the application's can be several of the driver's: each device has a program of its own, and may have a
//! second form with copies of constants. These are its *twins*. The application holds the first, and each argument that it
//! sets is set on all.

mod info;
mod launch;

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use opencl_sys::*;
use parking_lot::{Mutex, ReentrantMutex};

pub use self::info::{argument_info, group_info, info, sub_group_info};
pub use self::launch::{check_recordable, enqueue_range, enqueue_task};
use crate::driver::{Id, Kind, Owned, Raw, call, create, give, position_of, string};
use crate::error::{Error, Result, fail};
use crate::program::{self, Code, Executable, KernelPlan, Program};
use crate::registry::Registry;

static KERNELS: Registry<Kernel> = Registry::new();

struct Kernel {
    /// There is at least one.
    devices: Vec<OnDevice>,
    /// What each of the application's arguments has been given.
    given: Mutex<Vec<Given>>,
    /// The references to all twins but the first, whose references are the application's.
    _twins: Vec<Owned>,
    program: Attachment,
}

struct OnDevice {
    plain: Twin,
    copying: Option<Twin>,
    executable: Arc<Executable>,
}

struct Twin {
    handle: Id,
    plan: Arc<KernelPlan>,
    version: ReentrantMutex<Cell<u64>>,
    /// Intel's runtime does not let a program be reached through its kernel once it has been released.
    code: Arc<Code>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Given {
    Other,
    NullBuffer,
    Buffer(Id),
    /// A pointer to shared virtual memory, or the like.
    Address,
}

/// A kernel's reference to the application's program.
struct Attachment(Arc<Program>);

impl Attachment {
    fn new(program: &Arc<Program>) -> Result<Self> {
        // SAFETY: the application, or another kernel, has a reference to the program.
        unsafe { program::retain(program.handle.raw()) }?;
        program.kernel_count.fetch_add(1, Ordering::AcqRel);
        Ok(Self(program.clone()))
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.0.kernel_count.fetch_sub(1, Ordering::AcqRel);
        // SAFETY: this is the reference that `new` took.
        let _ = unsafe { program::release(self.0.handle.raw()) };
    }
}

impl OnDevice {
    fn twins(&self) -> impl Iterator<Item = &Twin> {
        std::iter::once(&self.plain).chain(&self.copying)
    }
}

impl Kernel {
    fn plan(&self) -> &KernelPlan {
        &self.devices[0].plain.plan
    }

    fn twins(&self) -> impl Iterator<Item = &Twin> {
        self.devices.iter().flat_map(OnDevice::twins)
    }

    /// The twins for a device, if the program was built for it.
    unsafe fn on(&self, device: Raw) -> Option<&OnDevice> {
        let devices = self.devices.iter().map(|it| it.executable.store.device);
        // SAFETY: the device is null or alive.
        Some(&self.devices[unsafe { position_of(devices, device) }?])
    }

    /// The hidden arguments are out of the application's reach.
    fn check_index(&self, index: cl_uint) -> Result<usize> {
        let KernelPlan {
            title, parameters, ..
        } = self.plan();
        if index as usize >= parameters.len() {
            fail!(
                CL_INVALID_ARG_INDEX,
                "the kernel `{title}` has {} arguments",
                parameters.len()
            );
        }
        Ok(index as usize)
    }

    /// Has `set` give an argument to each twin.
    fn set(&self, index: usize, given: Given, set: impl Fn(Raw) -> Result) -> Result {
        self.twins().try_for_each(|twin| set(twin.handle.raw()))?;
        if self.plan().parameters[index].is_buffer {
            self.given.lock()[index] = given;
        }
        Ok(())
    }
}

/// Gathers the driver's kernels while one of the application's is being made.
#[derive(Default)]
struct Assembly {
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

    fn create(
        &mut self,
        executable: &Executable,
        (code, position): &(Arc<Code>, usize),
    ) -> Result<Twin> {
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
            for (index, _) in (0..)
                .zip(given)
                .filter(|(_, given)| **given == Given::NullBuffer)
            {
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

    /// Returns the application's handle.
    fn finish(mut self, program: &Arc<Program>, given: Vec<Given>) -> Result<Raw> {
        let program = Attachment::new(program)?;
        let handle = self.twins.remove(0).into_raw();
        let kernel = Kernel {
            devices: self.devices,
            given: Mutex::new(given),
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
        let found = executable
            .kernel(name)
            .map_err(|error| match assembly.devices.is_empty() {
                true => error,
                false => Error::new(CL_INVALID_KERNEL_DEFINITION, error.message),
            })?;
        let plain = assembly.create(&executable, &found.plain)?;
        let copying = found
            .copying
            .map(|it| assembly.create(&executable, &it))
            .transpose()?;
        assembly.devices.push(OnDevice {
            plain,
            copying,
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
        let mut made = Vec::new();
        let outcome = names
            .iter()
            .try_for_each(|name| create_named(&program, name).map(|it| made.push(it)));
        // SAFETY: the kernels have just been made, and the application has room for them.
        unsafe {
            if outcome.is_err() {
                return made
                    .into_iter()
                    .try_for_each(|kernel| release(kernel))
                    .and(outcome);
            }
            kernels.copy_from_nonoverlapping(made.as_ptr(), made.len());
        }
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
    let given = kernel.given.lock().clone();
    let mut assembly = Assembly::default();
    for device in &kernel.devices {
        let executable = device.executable.clone();
        let mut duplicate = |twin| assembly.duplicate(&executable, twin, &given);
        let plain = duplicate(&device.plain)?;
        let copying = device.copying.as_ref().map(duplicate).transpose()?;
        assembly.devices.push(OnDevice {
            plain,
            copying,
            executable,
        });
    }
    assembly.finish(&kernel.program.0, given)
}

/// `clRetainKernel`.
pub unsafe fn retain(handle: Raw) -> Result {
    // SAFETY: the argument is the application's.
    unsafe { call!(clRetainKernel(handle)) }?;
    KERNELS.retain(handle);
    Ok(())
}

/// `clReleaseKernel`.
pub unsafe fn release(handle: Raw) -> Result {
    let last = KERNELS.release(handle);
    // SAFETY: the argument is the application's.
    let outcome = unsafe { call!(clReleaseKernel(handle)) };
    drop(last);
    outcome
}

/// `clSetKernelArg`.
#[inline]
pub unsafe fn set_argument(
    handle: Raw,
    index: cl_uint,
    size_bytes: usize,
    value: *const c_void,
) -> Result {
    // SAFETY: the arguments are the application's, and a twin has the same parameters.
    let set = |kernel| unsafe { call!(clSetKernelArg(kernel, index, size_bytes, value)) };
    let Some(kernel) = KERNELS.get(handle) else {
        return set(handle);
    };
    let index = kernel.check_index(index)?;
    let given = match kernel.plan().parameters[index].is_buffer && size_bytes == size_of::<Raw>() {
        false => Given::Other,
        true if value.is_null() => Given::NullBuffer,
        // SAFETY: the application says that the value has this size.
        true => match unsafe { value.cast::<Raw>().read_unaligned() } {
            buffer if buffer.is_null() => Given::NullBuffer,
            buffer => Given::Buffer(Id::of(buffer)),
        },
    };
    kernel.set(index, given, set)
}

/// Has `set` give an argument an address of the application's. It is called with each twin.
pub fn set_address(handle: Raw, index: cl_uint, set: impl Fn(Raw) -> Result) -> Result {
    match KERNELS.get(handle) {
        Some(kernel) => kernel.set(kernel.check_index(index)?, Given::Address, set),
        None => set(handle),
    }
}

/// `clSetKernelArgSVMPointer`.
pub unsafe fn set_shared_pointer(handle: Raw, index: cl_uint, address: *const c_void) -> Result {
    // SAFETY: the arguments are the application's, and a twin has the same parameters.
    set_address(handle, index, |kernel| unsafe {
        call!(clSetKernelArgSVMPointer(kernel, index, address))
    })
}

/// `clSetKernelExecInfo`.
pub unsafe fn set_execution_info(
    handle: Raw,
    name: cl_uint,
    size_bytes: usize,
    value: *const c_void,
) -> Result {
    // SAFETY: the arguments are the application's.
    let set = |kernel| unsafe { call!(clSetKernelExecInfo(kernel, name, size_bytes, value)) };
    match KERNELS.get(handle) {
        Some(kernel) => kernel.twins().try_for_each(|twin| set(twin.handle.raw())),
        None => set(handle),
    }
}
