//! Splits a count of primes over every device. Each has a runtime, and so its own value of each symbol.

mod common;

use std::process::ExitCode;

use common::Result;
use symbols_runtime::{Device, Runtime, device_symbol};

const END: u32 = 100_000;

/// The primes up to the square root of `END`. The same on every device.
#[device_symbol(constant)]
static DIVISORS: [u32];
/// Where this device's share starts.
#[device_symbol(constant)]
static FIRST: u32;
/// The primes in this device's share, by their last digit.
#[device_symbol]
static COUNTS: [u32; 10];

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let runtimes = Device::all()?
        .iter()
        .map(Runtime::on_device)
        .collect::<symbols_runtime::Result<Vec<_>>>()?;
    let (first, others) = runtimes.split_first().ok_or("no device can be used")?;
    first.memcpy_to_symbol(&DIVISORS, &primes(END.isqrt() + 1).collect::<Vec<_>>())?;
    for rt in others {
        rt.memcpy_peer(&DIVISORS, first, &DIVISORS)?;
    }

    // Every device is started before any is waited for.
    let (share, mut reads) = (END.div_ceil(runtimes.len() as u32), Vec::new());
    for (rt, index) in runtimes.iter().zip(0..) {
        let numbers = index * share..END.min((index + 1) * share);
        let kernel = rt
            .build(include_str!("../kernels/examples/all_devices.cl"))?
            .kernel("count_primes")?;
        rt.memcpy_to_symbol(&FIRST, &numbers.start)?;
        // SAFETY: the kernel stays within DIVISORS, and changes COUNTS atomically.
        unsafe { kernel.launch(numbers.len(), ())? };
        reads.push((rt.device(), numbers, rt.memcpy_from_symbol_async(&COUNTS)?));
    }

    let mut totals = [0; 10];
    for (device, numbers, read) in reads {
        let counts = read.wait()?;
        println!(
            "{} primes in {numbers:?}, on {device}",
            counts.iter().sum::<u32>()
        );
        totals
            .iter_mut()
            .zip(counts)
            .for_each(|(total, count)| *total += count);
    }
    println!("By last digit: {totals:?}");

    let mut expected = [0; 10];
    primes(END).for_each(|prime| expected[prime as usize % 10] += 1);
    if totals != expected {
        return Err(format!("the CPU counts {expected:?}").into());
    }
    println!(
        "The counts of {} device(s) match the CPU's.",
        runtimes.len()
    );
    Ok(())
}

fn primes(end: u32) -> impl Iterator<Item = u32> {
    (2..end).filter(|n| (2..=n.isqrt()).all(|divisor| n % divisor != 0))
}
