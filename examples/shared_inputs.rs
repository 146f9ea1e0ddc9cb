//! Two programs read one input, which is copied to the device once and has its length set at run time. The first
//! finds its range, and the second sorts it into bins over that range.

mod common;

use std::process::ExitCode;

use common::Result;
use symbols_runtime::{Runtime, device_symbol};

#[device_symbol(constant)]
static INPUT: [i32];
#[device_symbol]
static LOWEST: i32 = i32::MAX;
#[device_symbol]
static HIGHEST: i32 = i32::MIN;
#[device_symbol]
static BINS: [u32; 8];

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let find_range = rt
        .build(include_str!("../kernels/examples/shared_inputs_range.cl"))?
        .kernel("find_range")?;
    let count = rt
        .build(include_str!(
            "../kernels/examples/shared_inputs_histogram.cl"
        ))?
        .kernel("count")?;

    let mut random = fastrand::Rng::with_seed(1);
    for length in [100, 10_000] {
        let input: Vec<i32> = (0..length)
            .map(|_| random.i32(-500..500) + random.i32(-500..500))
            .collect();
        rt.reset()?;
        rt.memcpy_to_symbol(&INPUT, &input[..])?;
        // SAFETY: `find_range` has a work-item for each input, and within that range every value has a bin.
        unsafe {
            find_range.launch(length, ())?;
            count.launch(256, ())?;
        }
        let (lowest, highest) = (
            rt.memcpy_from_symbol(&LOWEST)?,
            rt.memcpy_from_symbol(&HIGHEST)?,
        );
        let bins = rt.memcpy_from_symbol(&BINS)?;
        println!("{length} values from {lowest} to {highest}: {bins:?}");

        let expected = on_cpu(&input);
        if (lowest, highest, bins) != expected {
            return Err(format!("the CPU finds {expected:?}").into());
        }
    }
    println!("The ranges and bins match the CPU's.");
    Ok(())
}

fn on_cpu(input: &[i32]) -> (i32, i32, [u32; 8]) {
    let (lowest, highest) = input.iter().fold((i32::MAX, i32::MIN), |(low, high), &v| {
        (low.min(v), high.max(v))
    });
    let mut bins = [0; 8];
    input
        .iter()
        .for_each(|value| bins[((value - lowest) * 8 / (highest - lowest + 1)) as usize] += 1);
    (lowest, highest, bins)
}
