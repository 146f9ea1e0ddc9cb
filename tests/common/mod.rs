//! What the device tests share. There is no skipping: without a device they fail.
#![allow(dead_code)]

#[cfg(unix)]
pub mod shim;

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use symbols_runtime::{Args, DeviceType, Error, ErrorKind, Grid, Program, Result, Runtime};

pub fn runtime() -> Runtime {
    Runtime::new().unwrap()
}

/// Oclgrind is not thread-safe, so on it a test's threads take turns, by holding this. Elsewhere it does nothing.
pub fn take_turn(rt: &Runtime) -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    (rt.device().platform() == "Oclgrind").then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Whether the driver can initialise a `constant` table of pointers itself. Oclgrind and rusticl cannot.
pub fn keeps_pointers(rt: &Runtime) -> bool {
    !matches!(rt.device().platform(), "Oclgrind" | "rusticl")
}

/// Whether the driver can index an array in a kernel's arguments at run time. rusticl crashes.
pub fn indexes_arguments(rt: &Runtime) -> bool {
    rt.device().platform() != "rusticl"
}

/// A command whose process sees the same drivers as this one.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> std::process::Command {
    let mut command = std::process::Command::new(program);
    command.envs(ICD_FILENAMES.get().map(|value| ("OCL_ICD_FILENAMES", value)));
    command
}

pub fn is_optimizing() -> bool {
    std::env::var_os("SYMBOLS_OPTIMIZE").is_none_or(|value| value != "0")
}

pub fn kernel_path(name: &str) -> PathBuf {
    // Tests run in the package's directory, which a copied test binary can rely on too.
    PathBuf::from("kernels").join(name)
}

pub fn build(rt: &Runtime, name: &str) -> Program {
    rt.build_file(kernel_path(name), "").unwrap()
}

/// Launches one of the suite's own kernels.
pub fn try_launch(program: &Program, kernel: &str, grid: impl Into<Grid>, args: impl Args) -> Result<()> {
    // SAFETY: each test gives its kernels the grid and buffers that they are written for.
    unsafe { program.kernel(kernel)?.launch(grid, args) }
}

#[track_caller]
pub fn launch(program: &Program, kernel: &str, grid: impl Into<Grid>, args: impl Args) {
    try_launch(program, kernel, grid, args).unwrap();
}

/// Runs `kernel(global T *out)` as one work-item on `length` zeros.
#[track_caller]
pub fn output<T: DeviceType>(rt: &Runtime, program: &Program, kernel: &str, length: usize) -> Vec<T> {
    let out = rt.zeros::<T>(length).unwrap();
    launch(program, kernel, 1, (&out,));
    rt.download(&out).unwrap()
}

/// Builds `source`, and runs its `k(global int *out)`.
#[track_caller]
pub fn ints(rt: &Runtime, source: &str, length: usize) -> Vec<i32> {
    output(rt, &rt.build(source).unwrap(), "k", length)
}

/// Asserts that `result` is an error of this kind whose message has all of `parts`.
#[track_caller]
pub fn assert_error<T: Debug>(result: Result<T>, kind: ErrorKind, parts: &[&str]) -> Error {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "{part:?} is not in: {error}");
    }
    error
}

/// A property test's settings. The seed is fixed unless `PROPTEST_RNG_SEED` gives one.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let mut config =
        proptest::test_runner::Config { failure_persistence: None, max_shrink_iters: 64, ..Default::default() };
    if std::env::var_os("PROPTEST_RNG_SEED").is_none() {
        config.rng_seed = proptest::test_runner::RngSeed::Fixed(0x5eed);
    }
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    config
}

/// Khronos's loader cuts this variable's list short where it lies, so child processes get a copy from before `main`.
static ICD_FILENAMES: std::sync::OnceLock<std::ffi::OsString> = std::sync::OnceLock::new();

#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
static SAVE_ICD_FILENAMES: extern "C" fn() = {
    extern "C" fn save() {
        std::env::var_os("OCL_ICD_FILENAMES").map(|value| ICD_FILENAMES.set(value));
    }
    save
};

/// Runs the calling test again in a child process with more environment variables, and checks that it passes there.
/// Returns true in that child, which should then do the test's work.
pub fn in_child_process(variables: &[(&str, &std::ffi::OsStr)]) -> bool {
    if std::env::var_os("SYMBOLS_TEST_CHILD").is_some() {
        return true;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut child = command(std::env::current_exe().unwrap());
    child.args([&test, "--exact", "--include-ignored"]).env("SYMBOLS_TEST_CHILD", "1").envs(variables.iter().copied());
    let output = child.output().unwrap();
    let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).concat();
    assert!(output.status.success() && printed.contains("1 passed"), "{}\n{printed}", output.status);
    false
}

/// An event that the test ends itself, to hold a stream up. Dropping it ends it too.
pub struct Gate(opencl3::event::Event, pub symbols_runtime::Event);

impl Gate {
    /// On Oclgrind, a flush never returns while a command waits for a user event, so there gates are open at once.
    pub fn can_hold(rt: &Runtime) -> bool {
        rt.device().platform() != "Oclgrind"
    }

    pub fn new(rt: &Runtime) -> Self {
        let gate = Self::closed(rt);
        if !Self::can_hold(rt) {
            gate.end(opencl3::event::CL_COMPLETE);
        }
        gate
    }

    pub fn closed(rt: &Runtime) -> Self {
        let raw =
            opencl3::event::Event::new(opencl3::event::create_user_event(rt.opencl3_context().unwrap().get()).unwrap());
        // SAFETY: the event has just been made.
        let event = unsafe { rt.adopt_event(&raw) }.unwrap();
        Self(raw, event)
    }

    /// Gives it this status, unless it has ended.
    pub fn end(&self, status: i32) {
        if matches!(self.1.is_complete(), Ok(false)) {
            opencl3::event::set_user_event_status(self.0.get(), status).unwrap();
        }
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.end(opencl3::event::CL_COMPLETE);
    }
}

/// Polls a future on this thread, sleeping until it is woken.
pub fn block_on<F: Future>(future: F) -> F::Output {
    struct Unpark(std::thread::Thread);
    impl std::task::Wake for Unpark {
        fn wake(self: std::sync::Arc<Self>) {
            self.0.unpark();
        }
    }
    let (mut future, waker) = (std::pin::pin!(future), std::sync::Arc::new(Unpark(std::thread::current())).into());
    loop {
        match future.as_mut().poll(&mut std::task::Context::from_waker(&waker)) {
            std::task::Poll::Ready(output) => return output,
            std::task::Poll::Pending => std::thread::park(),
        }
    }
}
