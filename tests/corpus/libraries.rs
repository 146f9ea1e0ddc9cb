//! C libraries, unchanged, compute on the device what they do on the host.

use std::path::Path;

use support::libraries::{INPUTS, Library};
use symbols_runtime::Runtime;

const TOLERANCE: f64 = 1e-10;

/// Prints how each library with all of `parts` in its name fares. Returns how many there were, if all agree.
pub fn check(root: &Path, parts: &[String]) -> Option<usize> {
    let rt = Runtime::new().unwrap();
    println!("running on {}", rt.device());
    let mut libraries = vec![
        Library::xraylib(root),
        Library::erfa(root),
        Library::gsl(root),
    ];
    libraries.retain(|library| parts.iter().all(|part| library.name.contains(part)));
    let failed = libraries.iter().filter(|library| {
        let outcome = compare(&rt, library);
        println!(
            "{}: {}",
            library.name,
            outcome.as_ref().unwrap_or_else(|message| message)
        );
        outcome.is_err()
    });
    (failed.count() == 0).then_some(libraries.len())
}

fn compare(rt: &Runtime, library: &Library) -> Result<String, String> {
    let (got, want) = (
        library
            .on_the_device(rt)
            .map_err(|error| format!("FAILED\n{error}"))?,
        library.on_the_host(),
    );
    assert_eq!(got.len(), want.len());
    let (mut worst, is_same) = (0.0_f64, |a: f64, b: f64| {
        a == b || (a.is_nan() && b.is_nan())
    });
    for (function, (got, want)) in got.chunks(INPUTS).zip(want.chunks(INPUTS)).enumerate() {
        // A library gives zero or NaN for an input that it has no data for.
        if want.iter().filter(|value| value.is_normal()).count() < INPUTS / 2 {
            return Err(format!(
                "FAILED: function {function} gives few numbers on the host"
            ));
        }
        for (input, (got, want)) in got
            .iter()
            .zip(want)
            .enumerate()
            .filter(|(_, (got, want))| !is_same(**got, **want))
        {
            let error = ((got - want) / want).abs();
            if error.is_nan() || error > TOLERANCE {
                return Err(format!(
                    "FAILED: function {function} of input {input} is {got}, and {want} on the host"
                ));
            }
            worst = worst.max(error);
        }
    }
    Ok(format!(
        "{} results from {} units agree with the host's to {worst:.1e}",
        got.len(),
        library.units.len()
    ))
}
