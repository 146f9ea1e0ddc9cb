//! Recognises the headers of the CUDA toolkit and of the host's libraries, which only their own compilers can read.

use super::is_c_header;

/// Whether `header` is one of the words of `stems`, with `.h` after it.
fn is_listed(stems: &str, header: &str) -> bool {
    header
        .strip_suffix(".h")
        .is_some_and(|stem| stems.split(' ').any(|own| own == stem))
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
        || is_listed(NAMES, name)
}

/// Whether CUDA's device code can do without a header that is not found.
pub fn is_of_host_or_toolkit(name: &str) -> bool {
    const NAMES: &str = "dirent dlfcn fcntl getopt malloc memory omp pthread strings windows";
    is_of_toolkit(name)
        || !name.contains('.')
        || name.starts_with("sys/")
        || is_c_header(name)
        || is_listed(NAMES, name)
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
        || is_listed(NAMES, name)
}
