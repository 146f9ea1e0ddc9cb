//! C's standard headers, and the library behind them.

pub mod foreign;
pub mod parts;

use crate::text::sources::{Dialect, Source};

/// What the library's names start with.
pub const LIBRARY_PREFIX: &str = "__unitlib_";

/// The header that every C unit starts with.
pub const PREDEFINED: &str = "__predefined.h";

/// The header that every CUDA unit starts with, and its last word.
pub const CUDA: &str = "__cuda.h";
pub const END_OF_CUDA: &str = "__end_of_cuda";

/// The header through which the threads of a block exchange values, on a device that has no warps.
pub const LOCKSTEP: &str = "__cuda_lockstep.h";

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

/// The headers of C that CUDA reads as they are. What device code has of the others is in CUDA's own header.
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

/// The standard header with this name, as a unit of this dialect sees it.
///
/// The text tests for its dialect with `__IS_C__` and `__IS_CUDA__`, which are replaced here. They cannot be macros,
/// since each test of a macro that the source has not defined costs a question to the driver.
pub fn header(name: &str, dialect: Dialect) -> Option<Source> {
    let name = stand_in(name);
    let (own, text) = if dialect == Dialect::Cuda {
        // C++ calls `stdint.h` `cstdint` too.
        let is_named = |own: &str| {
            own == name
                || name
                    .strip_prefix('c')
                    .is_some_and(|stem| own.strip_suffix(".h") == Some(stem))
        };
        let shared = HEADERS
            .iter()
            .filter(|(own, _)| SHARED_WITH_CUDA.contains(own));
        shared.chain(CUDA_HEADERS).find(|(own, _)| is_named(own))?
    } else {
        HEADERS.iter().find(|(own, _)| *own == name)?
    };
    let digit = |is_so: bool| if is_so { "1" } else { "0" };
    let text = text
        .replace("__IS_C__", digit(dialect != Dialect::OpenCl))
        .replace("__IS_CUDA__", digit(dialect == Dialect::Cuda));
    Some(own_source(&format!("<{own}>"), &text))
}

fn is_c_header(name: &str) -> bool {
    HEADERS.iter().any(|(own, _)| *own == name)
}

fn own_source(name: &str, text: &str) -> Source {
    Source {
        is_standard: true,
        ..Source::new(name, text)
    }
}

/// The unit of OpenCL C that defines what the headers declare.
pub fn library() -> Source {
    own_source("library.cl", include_str!("library.cl"))
}
