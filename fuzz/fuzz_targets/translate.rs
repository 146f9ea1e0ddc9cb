//! Any bytes give a translation or errors: no panic, no overflow of the stack, no endless loop.
//!
//! The input is the source, then optionally a form feed and the header `a.h`, then another and the options. Headers
//! are looked for only in memory, so no file is read. A source that says `__global__` is CUDA.
#![no_main]

use support::front_end::translate_with;
use symbols_source::{DriverMacros, Options, Source, limits};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(3, |&byte| byte == b'\x0c');
    let [source, header, options] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    let Ok(options) = Options::parse(&String::from_utf8_lossy(options)) else {
        return;
    };
    let name = if source.windows(10).any(|word| word == b"__global__") {
        "main.cu"
    } else {
        "main.cl"
    };
    let source = Source::from_bytes(name, source.to_vec());
    let headers = [Source::from_bytes("a.h", header.to_vec())];
    let macros = [
        ("__V__", "120"),
        ("__E__", ""),
        ("M_PI", "(3.14 + 0)"),
        ("__has_builtin(b)", "1"),
    ];
    let mut driver =
        DriverMacros::from(macros.map(|(question, answer)| (question.into(), Some(answer.into()))));

    let diagnostics = match translate_with(&source, &headers, &options.memory_only(), &mut driver) {
        Ok(translation) => translation.warnings,
        Err(errors) => {
            assert!((1..=limits::ERRORS).contains(&errors.len()));
            errors
        }
    };
    for diagnostic in diagnostics {
        assert!(diagnostic.location.is_some(), "{diagnostic}");
        assert!(diagnostic.to_string().contains(&diagnostic.message));
    }
});
