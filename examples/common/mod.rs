//! What all the examples share. It needs no crate but the library, so the files beside it are modules of their own.
// No example uses all of it.
#![allow(dead_code)]

use std::process::ExitCode;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Is `main`. Returning the error itself would print a message in quotes, with escapes.
///
/// With the one argument `--header`, it writes `symbols.h` for an editor instead of running the example.
pub fn main(run: fn() -> Result<()>) -> ExitCode {
    let wants_header = std::env::args_os().skip(1).eq(["--header"]);
    match if wants_header {
        symbols_runtime::write_header("symbols.h").map_err(Into::into)
    } else {
        run()
    } {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// The program's one optional argument: a number from 1 to `most`, which the usage line calls `what`.
pub fn size_argument(what: &str, default: usize, most: usize) -> Result<usize> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let size = match &args[..] {
        [] => Some(default),
        [text] => text
            .to_str()
            .and_then(|text| text.parse().ok())
            .filter(|size| (1..=most).contains(size)),
        _ => None,
    };
    size.ok_or_else(|| {
        format!(
            "usage: {} [{what}, from 1 to {most}]",
            env!("CARGO_CRATE_NAME")
        )
        .into()
    })
}

/// Checks that each of the device's numbers is within `tolerance` of the CPU's.
pub fn check_close(device: &[f32], cpu: &[f64], tolerance: f64) -> Result<()> {
    assert_eq!(device.len(), cpu.len());
    match device
        .iter()
        .zip(cpu)
        .position(|(&got, want)| got.is_nan() || (f64::from(got) - want).abs() > tolerance)
    {
        Some(at) => Err(format!(
            "value {at} is {} on the device and {} on the CPU",
            device[at], cpu[at]
        )
        .into()),
        None => Ok(()),
    }
}
