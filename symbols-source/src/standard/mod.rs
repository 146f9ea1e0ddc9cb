//! C's standard headers, and the library behind them.

pub mod parts;

use crate::sources::{Dialect, Source};

/// What the library's names start with.
pub const LIBRARY_PREFIX: &str = "__unitlib_";

/// The header that every C unit starts with.
pub const PREDEFINED: &str = "__predefined.h";

/// The header that every CUDA unit starts with, and its last word.
pub const CUDA: &str = "__cuda.h";
pub const END_OF_CUDA: &str = "__end_of_cuda";

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("include/", $name)))),*] };
}

const HEADERS: &[(&str, &str)] = headers! {
    "__constants.h" "__math.h" "__predefined.h" "assert.h" "complex.h" "ctype.h" "errno.h" "fenv.h" "float.h" "inttypes.h"
    "iso646.h" "limits.h" "locale.h" "math.h" "memory.h" "setjmp.h" "signal.h" "stdarg.h" "stdbool.h"
    "stddef.h" "stdint.h" "stdio.h" "stdlib.h" "string.h" "sys/types.h" "time.h" "wchar.h"
};

#[cfg(feature = "cuda")]
const CUDA_HEADERS: &[(&str, &str)] = headers! {
    "__cuda.h" "__cuda_atomics.h" "__cuda_formulas.h" "__cuda_integers.h" "__cuda_lockstep.h" "__cuda_math.h" "__cuda_std.h"
    "__cuda_ptx.h" "__cuda_sines.h" "__cuda_vectors.h" "__cuda_warps.h" "cooperative_groups.h" "math_constants.h" "unistd.h"
    "cub/cub.h" "cublas_v2.h" "cuComplex.h" "cufft.h" "cuda_bf16.h" "cuda_fp16.h" "curand_kernel.h"
    "parts/bessel.h" "parts/caches.h" "parts/complex.h" "parts/cub.h" "parts/curand.h" "parts/directed.h" "parts/functional.h"
    "parts/half_format.h" "parts/halves.h" "parts/lanes.h" "parts/limits.h" "parts/lists.h" "parts/math.h" "parts/rounding.h" "parts/simd.h" "parts/traits.h"
    "parts/utility.h"
};
#[cfg(not(feature = "cuda"))]
const CUDA_HEADERS: &[(&str, &str)] = &[];

/// Those of C's that CUDA reads as they are. What it has of the others is in its own.
const SHARED_WITH_CUDA: [&str; 7] = [
    "__constants.h",
    "assert.h",
    "float.h",
    "inttypes.h",
    "iso646.h",
    "limits.h",
    "stdint.h",
];

/// The header of ours that has all that device code can use of one of the toolkit's.
fn stand_in(name: &str) -> &str {
    match name.trim_end_matches(".h") {
        "cublas" | "cublas_api" | "cublasLt" | "cusolverDn" | "cusparse" => "cublas_v2.h",
        "cuda_fp8" | "mma" | "nccl" => "cuda_bf16.h",
        "curand_normal" | "curand_philox4x32_x" | "curand_uniform" => "curand_kernel.h",
        _ if name.starts_with("cub/") => "cub/cub.h",
        _ => name,
    }
}

/// A header, without what OpenCL C has of its own if it is for that. A macro could not say which: one that the source
/// has not defined would cost a question to the driver.
pub fn header(name: &str, dialect: Dialect) -> Option<Source> {
    let name = stand_in(name);
    let is_named = |own: &str| {
        own == name
            || (dialect == Dialect::Cuda
                && name
                    .strip_prefix('c')
                    .is_some_and(|rest| own.strip_suffix(".h") == Some(rest)))
    };
    let of_c = HEADERS
        .iter()
        .filter(|(own, _)| dialect != Dialect::Cuda || SHARED_WITH_CUDA.contains(own));
    let (own, text) = of_c
        .chain(CUDA_HEADERS.iter().filter(|_| dialect == Dialect::Cuda))
        .find(|(own, _)| is_named(own))?;
    let digit = |is_so: bool| if is_so { "1" } else { "0" };
    let text = text
        .replace("__IS_C__", digit(dialect != Dialect::OpenCl))
        .replace("__IS_CUDA__", digit(dialect == Dialect::Cuda));
    Some(own_source(&format!("<{own}>"), &text))
}

fn own_source(name: &str, text: &str) -> Source {
    Source {
        is_standard: true,
        ..Source::new(name, text)
    }
}

/// Whether a header is one of the CUDA toolkit's, which are never read from disk.
pub fn is_of_toolkit(name: &str) -> bool {
    const NAMES: &str = "cuda cudaEGL cudaGL cuda_runtime cuda_runtime_api cuda_profiler_api cuda_device_runtime_api cuda_gl_interop \
        cuda_egl_interop cuda_fp16 cuda_bf16 cuda_fp8 cuda_pipeline cuda_texture_types cuComplex builtin_types channel_descriptor \
        cooperative_groups device_atomic_functions device_functions device_launch_parameters device_types driver_functions \
        driver_types host_defines math_constants math_functions mma nvml nvrtc nvToolsExt surface_functions surface_types \
        texture_fetch_functions texture_types vector_functions vector_types cublas cublas_v2 cudnn cufft curand curand_kernel \
        cusolverDn cusparse nccl npp";
    let folder = name.split_once('/').map(|(folder, _)| folder);
    matches!(
        folder,
        Some("cooperative_groups" | "crt" | "cub" | "nvtx3" | "thrust")
    ) || name.starts_with("cuda/std/")
        || NAMES
            .split(' ')
            .any(|own| name.strip_suffix(".h") == Some(own))
}

/// Whether CUDA's device code can do without a header that is not found.
pub fn is_of_host_or_toolkit(name: &str) -> bool {
    const NAMES: &str = "dirent dlfcn fcntl getopt malloc memory omp pthread strings windows";
    is_of_toolkit(name)
        || !name.contains('.')
        || name.starts_with("sys/")
        || HEADERS.iter().any(|(own, _)| *own == name)
        || NAMES
            .split(' ')
            .any(|own| name.strip_suffix(".h") == Some(own))
}

/// Headers that only a directory of the host's standard library has together: glibc's or musl's two, libstdc++'s,
/// libc++'s, Apple's and Microsoft's two.
pub const SIGNS_OF_HOST: [[&str; 2]; 7] = [
    ["features.h", "stdio.h"],
    ["bits/types.h", "sys/types.h"],
    ["bits/stl_vector.h", "vector"],
    ["__config", "vector"],
    ["_stdio.h", "stdio.h"],
    ["corecrt.h", "stdio.h"],
    ["yvals.h", "vector"],
];

/// Whether a header of this name, in such a directory, is of C's, C++'s or the operating system's library.
pub fn is_of_host(name: &str) -> bool {
    const NAMES: &str = "aio alloca byteswap cpio elf endian err error execinfo features fnmatch ftw glob grp iconv ifaddrs \
        langinfo libgen libintl link mqueue netdb poll pwd regex sched search semaphore spawn stdc-predef syscall sysexits syslog \
        termios tgmath threads uchar ucontext unistd utime values wait wctype";
    let folder = name.split_once('/').map(|(folder, _)| folder);
    matches!(folder, Some("arpa" | "bits" | "net" | "netinet" | "sys"))
        || (folder.is_none() && is_of_host_or_toolkit(name))
        || NAMES
            .split(' ')
            .any(|own| name.strip_suffix(".h") == Some(own))
}

/// A unit of OpenCL C.
pub fn library() -> Source {
    own_source("library.cl", include_str!("library.cl"))
}
