//! Symbols against hand-written opencl3 and, given `nvcc` and an NVIDIA device, against CUDA's own.
//!
//! `SYMBOLS_DEVICE` picks the device. Words on the command line keep the rows whose names contain one of them.

mod bodies;
mod convolution;
mod cuda;
mod data;
mod hand;
mod large;
mod pointers;
mod race;
mod reads;
mod rows;
mod settings;
mod taps;
mod writes;

use cuda::Cuda;
use race::{Race, Rig};
use rows::{FROZEN, ROWS};
use support::bench::Result;
use symbols_runtime::Runtime;

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let rows: Vec<_> = ROWS.iter().filter(|row| is_wanted(row.name)).collect();
    if rows.is_empty() && !is_wanted("variants") {
        return Err(format!(
            "no row matches. The rows are {} and variants",
            ROWS.map(|row| row.name).join(", ")
        )
        .into());
    }

    // A failure does not cost the rest of the table.
    let mut failures = Vec::new();
    let mut fail = |name, error| {
        eprintln!("{name}: {error}");
        failures.push(name);
    };
    let rig = Rig::new(Runtime::new()?)?;
    let mut cuda = Cuda::start(rig.rt.device())
        .map_err(|error| fail("CUDA", error))
        .ok()
        .flatten();
    println!("Device: {}", rig.rt.device());
    println!(
        "CUDA: {}\n\n{}",
        cuda.as_ref().map_or("not compared", Cuda::description),
        rows::HEADER
    );
    let mut frozen = Vec::new();
    for row in rows {
        match (row.run)(
            &rig,
            Race {
                name: row.name,
                cuda: cuda.as_mut(),
            },
        ) {
            Ok(times) => {
                println!("{}", row.line(&times));
                frozen.extend(
                    times
                        .cuda
                        .filter(|_| FROZEN.0.contains(&row.name))
                        .map(|cuda| times.ours.div_duration_f64(cuda)),
                );
            }
            Err(error) => fail(row.name, error),
        }
    }
    if frozen.len() == FROZEN.0.len() {
        let mean = frozen
            .iter()
            .product::<f64>()
            .powf(1.0 / frozen.len() as f64);
        let verdict = if mean <= FROZEN.1 { "met" } else { "missed" };
        println!(
            "| | The four with settings: geometric mean | | | | | {mean:.3} | | ≤ {:.2} of CUDA | {verdict} |",
            FROZEN.1
        );
    }
    if is_wanted("variants") {
        println!();
        settings::costs(&rig).unwrap_or_else(|error| fail("variants", error));
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(format!("failed: {}", failures.join(", ")).into())
    }
}
