//! This package only owns the tests, examples and benchmarks. The library is `symbols-runtime`.
