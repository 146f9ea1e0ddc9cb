//! This package only owns the tests and benchmarks. The library is `symbols-runtime`.

/// Makes each Rust snippet of a page under `docs/` a doctest.
macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(#[cfg(doctest)] #[doc = include_str!($path)] mod $name {})*
    };
}

pages! {
    readme: "../README.md",
    c: "../docs/c.md",
    cuda: "../docs/cuda.md",
    cuda_library: "../docs/cuda-library.md",
    debugging: "../docs/debugging.md",
    freezing: "../docs/freezing.md",
    kernels: "../docs/kernels.md",
    libraries: "../docs/libraries.md",
    snapshots: "../docs/snapshots.md",
    performance: "../docs/performance.md",
    pointers: "../docs/pointers.md",
    porting: "../docs/porting.md",
    source_globals: "../docs/source-globals.md",
    interop: "../docs/interop.md",
    ordering: "../docs/ordering.md",
    symbols: "../docs/symbols.md",
    types: "../docs/types.md",
}
