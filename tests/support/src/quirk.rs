//! The faults of particular drivers, as `docs/drivers.md` lists them. No test compares a platform's name itself.

use symbols_runtime::{Device, Runtime};

use crate::skip;

const NVIDIA: &str = "NVIDIA CUDA";
const OCLGRIND: &str = "Oclgrind";
const POCL: &str = "Portable Computing Language";
/// No platform has this name. It stands for PoCL from version 4 on, whose device is `cpu` and no longer `pthread`.
const NEWER_POCL: &str = "PoCL 4 or later";
const RUSTICL: &str = "rusticl";

/// A fault, and the platforms that have it.
#[derive(Clone, Copy)]
pub struct Quirk {
    platforms: &'static [&'static str],
    /// Goes on from the platform's name.
    fault: &'static str,
}

macro_rules! quirks {
    ($($name:ident: $platforms:expr, $fault:literal;)*) => {
        impl Quirk {
            $(#[doc = concat!("The driver ", $fault, ".")]
            pub const $name: Self = Self { platforms: &$platforms, fault: $fault };)*
        }
    };
}

quirks! {
    CALLED_IN_TURNS: [OCLGRIND], "is not thread-safe, so that one call holds up every other thread";
    CANNOT_HOLD_A_QUEUE: [OCLGRIND], "never returns from a flush while a command waits for a user event";
    DROPS_RELAXED_MATH: [OCLGRIND], "drops `-cl-fast-relaxed-math`";
    ENDS_LONG_LOOPS: [RUSTICL], "ends every loop after 65,535 rounds";
    FAULT_ENDS_CONTEXT: [NVIDIA], "stops all work when a command fails on the device";
    GENERIC_BY_DEFAULT: [NVIDIA, NEWER_POCL], "takes a pointer with no address space to be generic, even in OpenCL C 1.2";
    HAS_WARPS: [NVIDIA], "has warps, and takes inline PTX";
    INFINITY_IS_NOT_CONSTANT: [NVIDIA], "has an `INFINITY` that is no constant expression";
    INTERPRETS: [OCLGRIND], "interprets kernels, and takes minutes over large grids";
    LEAVES_PADDING: [OCLGRIND], "does not zero the padding of a `constant` variable";
    LIMITS_ALL_CONSTANTS: [OCLGRIND], "limits what a launch's `constant` arguments take together";
    LOW_PRIVATE_ADDRESSES: [RUSTICL, NVIDIA], "may count `private` addresses from zero, so that checks cannot tell null";
    REPORTS_OPEN_ARRAYS: [OCLGRIND], "reports a subscript of an array whose type has no length";
    REPORTS_RACES: [OCLGRIND], "reports a race on a `volatile` flag";
    IGNORES_WERROR: [OCLGRIND], "ignores `-Werror`";
    LOSES_THIRD_LANE: [NVIDIA], "can lose the last lane of a `constant` vector of three";
    MAKES_UP_TIMES: [RUSTICL], "gives every command the same made-up times";
    MISCALLS_KERNELS: [POCL, OCLGRIND], "cannot give each group the `local` variables of a kernel that is called";
    MISREADS_PACKED_STRUCTS: [RUSTICL], "misreads packed structs in `private` and `local` memory";
    NO_EMPTY_ARRAYS: [RUSTICL], "ends the process on a struct with a flexible array member";
    NO_GENERIC_POINTERS: [OCLGRIND], "builds generic pointers, but cannot run them";
    NO_IMAGES_IN_VERSION_1_1: [NEWER_POCL], "has no image functions in OpenCL C 1.1";
    NO_INDEXED_ARGUMENTS: [RUSTICL], "crashes on a run-time index into an array that is a kernel argument";
    NO_LOG_ON_SUCCESS: [RUSTICL], "keeps no log of a build that succeeds";
    NO_LONG_LONG: [RUSTICL], "ends the process on an integer of 128 bits";
    NO_OVERFLOW_CHECKS: [OCLGRIND], "lacks `__builtin_umulll_overflow` and its relatives";
    NO_POINTER_TABLES: [NVIDIA, OCLGRIND, RUSTICL], "cannot initialise every `constant` table of pointers";
    NO_SUBNORMALS: [RUSTICL], "takes subnormal floats for zero";
    NO_VERSION_2_0: [NEWER_POCL], "refuses OpenCL C 2.0";
    NULL_IS_NOT_ZERO: [RUSTICL], "has null pointers to `private` and `local` memory whose bits are not zero";
    QUEUE_STAYS_FAILED: [NVIDIA], "fails every command of a queue that has waited for an event that failed";
    RUNS_EVERY_QUEUE_IN_ORDER: [NVIDIA], "runs the commands of an out-of-order queue in order";
    SLOW_ON_LONG_KERNELS: [RUSTICL], "takes a time to compile that grows with the square of a kernel's length";
    STACKS_PRIVATE_ARRAYS: [POCL], "keeps the private arrays of a whole group on one stack";
    TIMES_EVERY_QUEUE: [OCLGRIND, RUSTICL], "gives times even for a queue that was not asked to keep them";
    WAITS_LOCK_QUEUE: [RUSTICL], "locks a queue in every wait for one of its events";
}

impl Quirk {
    pub fn affects(self, rt: &Runtime) -> bool {
        let device = rt.device();
        let is_newer_pocl = device.platform() == POCL && device.name().starts_with("cpu");
        self.platforms.contains(&device.platform())
            || (is_newer_pocl && self.platforms.contains(&NEWER_POCL))
    }
}

/// Skips the calling test if the driver has this fault.
pub fn skip_on(rt: &Runtime, quirk: Quirk) {
    if quirk.affects(rt) {
        skip(format_args!("{} {}", rt.device().platform(), quirk.fault));
    }
}

/// Whether CUDA can run on the same device.
pub fn has_cuda(device: &Device) -> bool {
    device.platform() == NVIDIA
}
