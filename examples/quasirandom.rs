//! Generates Sobol points from a constant table of direction numbers, and measures a ball with them.
//!
//! The kernel is a CUDA template, and its file declares the symbols, with `__constant__` and `__device__`.
//!
//! Usage: `quasirandom [points]`.

mod common;

use std::process::ExitCode;

use common::Result;
use symbols_runtime::{Grid, Runtime};

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let count = common::size_argument("points", 4096, 1 << 24)?;
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let program = rt
        .program(include_str!("../kernels/examples/quasirandom.cu"))
        .options("-x cuda")
        .build()?;

    // Van der Corput's sequence, and then those of x + 1 and x^2 + x + 1.
    let table = [
        std::array::from_fn(|bit| 1 << (31 - bit)),
        directions(0b11, &[1]),
        directions(0b111, &[1, 3]),
    ];
    rt.memcpy_to_symbol(&program.symbol("directions")?, &table)?;
    let coordinates = rt.zeros::<u32>(table.len() * count)?;
    // SAFETY: each work-item has its own coordinate in each dimension, and `inside` is changed atomically.
    unsafe {
        program
            .kernel("generate<3>")?
            .launch(Grid::covering(count, 64), (&coordinates, count as u32))?
    };
    let inside = rt.memcpy_from_symbol(&program.symbol::<u32>("inside")?)?;
    let volume = 8.0 * f64::from(inside) / count as f64;
    println!(
        "{count} points give the unit ball a volume of {volume:.4}; it is {:.4}.",
        std::f64::consts::PI / 0.75
    );

    let axes = table.map(|directions| sequence(&directions, count));
    if rt.download(&coordinates)? != axes.concat() {
        return Err("the device's points differ from the CPU's".into());
    }
    let expected = (0..count)
        .filter(|&n| axes.iter().map(|axis| (axis[n] >> 17).pow(2)).sum::<u32>() < 1 << 30)
        .count();
    if inside as usize != expected {
        return Err(
            format!("{inside} points are inside on the device, and {expected} on the CPU").into(),
        );
    }
    println!("The points and their count match the CPU's.");
    Ok(())
}

/// The direction numbers of a primitive polynomial over GF(2), from one odd number for each degree.
fn directions(polynomial: u32, first: &[u32]) -> [u32; 32] {
    let degree = first.len();
    let mut numbers = [0; 32];
    for bit in 0..32 {
        numbers[bit] = match first.get(bit) {
            Some(odd) => odd << (31 - bit),
            None => (1..=degree)
                .filter(|back| polynomial >> (degree - back) & 1 == 1)
                .fold(numbers[bit - degree] >> degree, |number, back| {
                    number ^ numbers[bit - back]
                }),
        };
    }
    numbers
}

/// One coordinate of the first `count` points. Each differs from the one before by a single direction number.
fn sequence(directions: &[u32; 32], count: usize) -> Vec<u32> {
    let mut coordinates = vec![0; count];
    for n in 1..count {
        coordinates[n] = coordinates[n - 1] ^ directions[n.trailing_zeros() as usize];
    }
    coordinates
}
