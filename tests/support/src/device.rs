//! Building and running kernels. Without a device these fail; they never skip.

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::OnceLock;

use symbols_runtime::__private::{beside, with_profile};
use symbols_runtime::{Args, DeviceType, Error, ErrorKind, Grid, Program, Result, Runtime};

use crate::Quirk;
use crate::process::is_child_process;

/// A way of building that must not change what a program computes.
#[derive(Clone, Copy)]
pub struct Mode {
    pub name: &'static str,
    pub options: &'static str,
}

pub const MODES: [Mode; 3] = [
    Mode {
        name: "default",
        options: "",
    },
    Mode {
        name: "unoptimised",
        options: "-symbols-no-optimize",
    },
    Mode {
        name: "lifted",
        options: "-symbols-global-constants",
    },
];

/// A valid program must also give its result with checks, and no fault. They make a build slower, so only a sample gets them.
pub const CHECKED: Mode = Mode {
    name: "checked",
    options: "-symbols-check",
};

pub fn runtime() -> Runtime {
    // A context of its own would take about a second on PoCL, which loads its built-ins, and on NVIDIA's driver.
    static FIRST: OnceLock<Runtime> = OnceLock::new();
    if is_child_process() {
        return Runtime::new().unwrap();
    }
    let first = FIRST.get_or_init(|| Runtime::new().unwrap());
    beside(first, first.device()).unwrap()
}

/// A runtime that queues and waits as it does on NVIDIA's driver, on whatever device there is.
pub fn like_nvidia() -> Runtime {
    let rt = runtime();
    let scatters = !Quirk::NO_INDEXED_ARGUMENTS.affects(&rt);
    let device = with_profile(rt.device(), |profile| {
        profile.copying_threads = 8;
        (profile.fault_ends_context, profile.blocking_is_faster) = (true, true);
        profile.copies_contents_late = true;
        profile.scatters_after = scatters.then_some(64);
        profile.queue_capacity = Some(1020);
    });
    beside(&rt, &device).unwrap()
}

/// Whether the environment gives every build checks.
pub use symbols_runtime::__layer::is_checking_all;

/// For a test of what only an unchecked launch promises. If this returns `false`, the test has run in a process that has no checks.
pub fn is_without_checks() -> bool {
    !is_checking_all() || crate::in_child_process(&[("SYMBOLS_CHECK", "0".as_ref())])
}

pub fn is_optimizing() -> bool {
    std::env::var_os("SYMBOLS_OPTIMIZE").is_none_or(|value| value != "0")
}

pub fn kernel_path(name: &str) -> PathBuf {
    // Tests run in the package's directory, which a copied test binary can rely on too.
    PathBuf::from("kernels/tests").join(name)
}

pub fn build(rt: &Runtime, name: &str) -> Program {
    rt.build_file(kernel_path(name), "").unwrap()
}

/// Launches one of the suite's own kernels.
pub fn try_launch(
    program: &Program,
    kernel: &str,
    grid: impl Into<Grid>,
    args: impl Args,
) -> Result<()> {
    // SAFETY: each test gives its kernels the grid and buffers that they are written for.
    unsafe { program.kernel(kernel)?.launch(grid, args) }
}

#[track_caller]
pub fn launch(program: &Program, kernel: &str, grid: impl Into<Grid>, args: impl Args) {
    try_launch(program, kernel, grid, args).unwrap();
}

/// Runs `kernel(global T *out)` as one work-item on `length` zeros.
#[track_caller]
pub fn output<T: DeviceType>(
    rt: &Runtime,
    program: &Program,
    kernel: &str,
    length: usize,
) -> Vec<T> {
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
        assert!(
            error.to_string().contains(part),
            "{part:?} is not in: {error}"
        );
    }
    error
}

/// A property test's settings. The seed is fixed unless `PROPTEST_RNG_SEED` gives one.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let mut config = proptest::test_runner::Config {
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Default::default()
    };
    if std::env::var_os("PROPTEST_RNG_SEED").is_none() {
        config.rng_seed = proptest::test_runner::RngSeed::Fixed(0x5eed);
    }
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    config
}
