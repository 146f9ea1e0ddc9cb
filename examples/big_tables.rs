//! Factorises numbers with a 20 MB constant table, far above any device's constant memory, and a ragged one.

mod common;

use std::process::ExitCode;

use common::Result;
use symbols_runtime::{Ragged, Runtime, device_symbol, kernels};

const LIMIT: usize = 5_000_000;
const ROWS: usize = 200;

/// Each number's smallest prime factor. It takes no room in the executable.
#[device_symbol(constant)]
static SMALLEST_FACTOR: [u32; LIMIT];
/// Rows of numbers to factorise.
#[device_symbol(constant)]
static FAMILIES: Ragged<u32>;

kernels! {
    struct Factors = "../kernels/examples/big_tables.cl";
}

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let factors = Factors::new(&rt)?;

    let mut random = fastrand::Rng::with_seed(1);
    let families: Ragged<u32> = (0..ROWS)
        .map(|row| {
            (0..row % 7)
                .map(|_| random.u32(2..LIMIT as u32))
                .collect::<Vec<_>>()
        })
        .collect();
    rt.memcpy_to_symbol(&FAMILIES, &families)?;
    // As a slice, the table never crosses the stack.
    rt.memcpy_to_symbol_at(&SMALLEST_FACTOR, 0, &sieve())?;
    println!("The table has {} bytes.", rt.symbol_size(&SMALLEST_FACTOR)?);

    let out = rt.zeros::<u32>(ROWS)?;
    // SAFETY: there is a row and an output for each work-item, and all numbers are indices of the table.
    unsafe { factors.largest_in_family(ROWS, &out)? };
    let largest = rt.download(&out)?;
    for (family, &got) in families.rows().zip(&largest) {
        let want = family
            .iter()
            .copied()
            .map(largest_factor)
            .max()
            .unwrap_or(0);
        if got != want {
            return Err(
                format!("{family:?} gives {got} on the device and {want} on the CPU").into(),
            );
        }
    }
    println!(
        "The largest prime factor in {:?} is {}.",
        &families[3], largest[3]
    );
    println!("All {ROWS} rows match the CPU's.");
    Ok(())
}

fn sieve() -> Vec<u32> {
    let mut smallest: Vec<_> = (0..LIMIT as u32).collect();
    for prime in 2..=LIMIT.isqrt() {
        if smallest[prime] == prime as u32 {
            smallest[prime * prime..]
                .iter_mut()
                .step_by(prime)
                .for_each(|entry| *entry = (prime as u32).min(*entry));
        }
    }
    smallest
}

/// By trial division, so that the check does not depend on the table.
fn largest_factor(n: u32) -> u32 {
    (2..=n.isqrt())
        .find(|&divisor| n.is_multiple_of(divisor))
        .map_or(n, |divisor| largest_factor(n / divisor))
}
