//! The application's programs.
//!
//! Each program that is made from source has an entry here, but the driver answers for it until a build finds that it
//! needs translating. From then on it has a [`Build`] of ours for each device that it was built for, and the driver's
//! object only keeps its source, its context and its count of references.

mod binary;
mod build;
mod code;
mod compile;
mod executable;
mod info;
mod link;
mod need;

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::ptr::null;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use opencl_sys::*;
use parking_lot::Mutex;

use self::binary::Contents;
pub use self::binary::from_binaries;
pub use self::build::build;
pub use self::code::Code;
pub use self::compile::compile;
pub use self::executable::{Executable, Form, Forms};
pub use self::info::{build_info, info};
pub use self::link::link;
use crate::driver::{Id, Raw, call, create, get, list, position_of, slice};
use crate::error::{Error, Result, fail};
use crate::registry::Registry;
use crate::unit::Unit;

/// What the application wants called when a build has ended.
pub type Notify = Option<unsafe extern "C" fn(Raw, *mut c_void)>;

static PROGRAMS: Registry<Program> = Registry::new();

pub struct Program {
    pub handle: Id,
    pub context: Id,
    devices: Vec<Id>,
    /// Whether its context has just one device, so that any queue of the context is that device's.
    has_one_device: bool,
    origin: Origin,
    state: Mutex<State>,
    is_building: AtomicBool,
    /// How many kernels have been made from our builds, and are still alive.
    pub kernel_count: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Source,
    Binaries,
    Link,
}

#[derive(Default)]
struct State {
    /// The layer's builds, one for each device that it has built for. There is none while the driver answers for the program.
    builds: Vec<Arc<Build>>,
    /// What the driver has compiled it from, for each device, in case it is linked with a unit that needs translating.
    units: BTreeMap<Id, Vec<Arc<Unit>>>,
}

/// What the layer has made of a program for one device.
struct Build {
    device: Id,
    /// The options as the application gave them.
    options: String,
    /// The build log. It is empty for an executable, which keeps its own.
    log: String,
    product: Product,
    /// The binary is made once, since the application asks for its size and for its bytes apart.
    binary: Mutex<Option<Arc<Vec<u8>>>>,
}

enum Product {
    Failure,
    /// A binary that has not been built yet.
    Loaded(Arc<Contents>),
    /// Units that wait for a link, with the kind of binary that they count as.
    Units(Vec<Arc<Unit>>, cl_program_binary_type),
    Executable(Arc<Executable>),
}

impl Build {
    fn new(device: Id, options: &str, log: String, product: Product) -> Arc<Self> {
        Arc::new(Self {
            device,
            options: options.to_owned(),
            log,
            product,
            binary: Mutex::default(),
        })
    }

    fn log(&self) -> String {
        self.executable()
            .map_or_else(|| self.log.clone(), |it| it.log())
    }

    fn executable(&self) -> Option<&Arc<Executable>> {
        match &self.product {
            Product::Executable(executable) => Some(executable),
            _ => None,
        }
    }
}

/// Marks a program as being built, for as long as it lives.
struct Building<'a>(&'a Program);

impl Drop for Building<'_> {
    fn drop(&mut self) {
        self.0.is_building.store(false, Ordering::Release);
    }
}

impl Program {
    /// The handle must be that of a program of this live context.
    unsafe fn register(handle: Raw, context: Raw, devices: Vec<Id>, origin: Origin) -> Arc<Self> {
        // SAFETY: the context is alive.
        let device_count: Result<cl_uint> =
            unsafe { get!(clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES)) };
        let program = Arc::new(Self {
            handle: Id::of(handle),
            context: Id::of(context),
            devices,
            has_one_device: matches!(device_count, Ok(1)),
            origin,
            state: Mutex::default(),
            is_building: AtomicBool::new(false),
            kernel_count: AtomicUsize::new(0),
        });
        PROGRAMS.insert(handle, program.clone());
        program
    }

    /// A program of the layer's own making. The driver's object for it has no meaningful source.
    unsafe fn stand_in(context: Raw, devices: Vec<Id>, origin: Origin) -> Result<Arc<Self>> {
        let mut text = c" ".as_ptr();
        // SAFETY: the context is the application's, and the list is one string that ends with a NUL.
        let handle =
            unsafe { create!(clCreateProgramWithSource(context, 1, &raw mut text, null())) }?;
        // SAFETY: the program has just been made in the context.
        Ok(unsafe { Self::register(handle, context, devices, origin) })
    }

    /// The program, if the layer answers for it.
    pub fn translated(handle: Raw) -> Option<Arc<Self>> {
        PROGRAMS
            .get(handle)
            .filter(|it| !it.state.lock().builds.is_empty())
    }

    /// The executable of a translated program whose context has one device.
    #[inline]
    pub unsafe fn only_executable(handle: Raw) -> Option<Arc<Executable>> {
        // SAFETY: the application has a reference to its program throughout the call.
        let program = unsafe { PROGRAMS.borrow(handle) }.filter(|it| it.has_one_device)?;
        let state = program.state.lock();
        state.builds.first()?.executable().cloned()
    }

    /// Whether the layer saw the program being made from source.
    pub fn is_known(handle: Raw) -> bool {
        PROGRAMS.get(handle).is_some()
    }

    /// Our build for a device, or for the device that it is a part of.
    unsafe fn build_for(&self, device: Raw) -> Option<Arc<Build>> {
        let state = self.state.lock();
        // SAFETY: the device is null or alive.
        let position = unsafe { position_of(state.builds.iter().map(|it| it.device), device) }?;
        Some(state.builds[position].clone())
    }

    pub unsafe fn executable_for(&self, device: Raw) -> Result<Arc<Executable>> {
        // SAFETY: the device is null or alive.
        let build = unsafe { self.build_for(device) };
        build
            .and_then(|it| it.executable().cloned())
            .ok_or_else(not_built)
    }

    /// The executables of all devices, of which there is at least one.
    pub fn executables(&self) -> Result<Vec<Arc<Executable>>> {
        let state = self.state.lock();
        let built = state.builds.iter().filter_map(|it| it.executable());
        let executables: Vec<_> = built.cloned().collect();
        if executables.is_empty() {
            return Err(not_built());
        }
        Ok(executables)
    }

    fn set_build(&self, build: Arc<Build>) {
        let mut state = self.state.lock();
        let old = state.builds.iter().position(|it| it.device == build.device);
        let old = old.map(|position| state.builds.remove(position));
        state.builds.push(build);
        // Releasing a build can wait for the device.
        drop(state);
        drop(old);
    }

    /// Whether it has a build of ours for a device that is not among these.
    fn has_other_builds(&self, devices: &[Id]) -> bool {
        let state = self.state.lock();
        state.builds.iter().any(|it| !devices.contains(&it.device))
    }

    /// Lets the driver answer for the program again. Returns the layer's builds.
    fn take_builds(&self) -> Vec<Arc<Build>> {
        std::mem::take(&mut *self.state.lock()).builds
    }

    fn start_building(&self) -> Result<Building<'_>> {
        if self.kernel_count.load(Ordering::Acquire) > 0 {
            fail!(
                CL_INVALID_OPERATION,
                "a program cannot be built again while it has kernels"
            );
        }
        if self.is_building.swap(true, Ordering::AcqRel) {
            fail!(
                CL_INVALID_OPERATION,
                "another thread is building the program"
            );
        }
        Ok(Building(self))
    }
}

fn not_built() -> Error {
    let message = "the program has not been built for the device";
    Error::new(CL_INVALID_PROGRAM_EXECUTABLE, message)
}

/// The devices of the application's list, which must be among `all`. An empty list means all of them.
unsafe fn chosen_devices(all: &[Id], count: cl_uint, devices: *const Raw) -> Result<Vec<Id>> {
    let mut chosen = Vec::new();
    // SAFETY: the list is the application's.
    for &device in unsafe { slice(devices, count, "devices") }? {
        // SAFETY: the application's device is null or alive.
        let Some(position) = (unsafe { position_of(all.iter().copied(), device) }) else {
            fail!(
                CL_INVALID_DEVICE,
                "a device of the list is not one of the program's"
            );
        };
        if !chosen.contains(&all[position]) {
            chosen.push(all[position]);
        }
    }
    Ok(if chosen.is_empty() {
        all.to_vec()
    } else {
        chosen
    })
}

/// The function to call when a build has ended, with its data.
#[derive(Clone, Copy)]
struct Callback(Notify, *mut c_void);

impl Callback {
    fn new(notify: Notify, data: *mut c_void) -> Result<Self> {
        if notify.is_none() && !data.is_null() {
            fail!(
                CL_INVALID_VALUE,
                "there is data for a callback, but no callback"
            );
        }
        Ok(Self(notify, data))
    }

    unsafe fn call(self, program: Raw) {
        if let Some(notify) = self.0 {
            // SAFETY: the application gave the function for this.
            unsafe { notify(program, self.1) };
        }
    }
}

/// `clCreateProgramWithSource`.
pub unsafe fn from_source(
    context: Raw,
    count: cl_uint,
    texts: *mut *const c_char,
    lengths: *const usize,
) -> Result<Raw> {
    // SAFETY: the arguments are the application's, and the new program is alive.
    unsafe {
        let handle = create!(clCreateProgramWithSource(context, count, texts, lengths))?;
        let devices = list!(clGetProgramInfo(handle, CL_PROGRAM_DEVICES)).inspect_err(|_| {
            let _ = call!(clReleaseProgram(handle));
        })?;
        Program::register(handle, context, devices, Origin::Source);
        Ok(handle)
    }
}

/// `clRetainProgram`.
pub unsafe fn retain(handle: Raw) -> Result {
    // SAFETY: the argument is the application's.
    unsafe { call!(clRetainProgram(handle)) }?;
    PROGRAMS.retain(handle);
    Ok(())
}

/// `clReleaseProgram`.
pub unsafe fn release(handle: Raw) -> Result {
    drop(PROGRAMS.release(handle));
    // SAFETY: the argument is the application's.
    unsafe { call!(clReleaseProgram(handle)) }
}
