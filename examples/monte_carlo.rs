//! Estimates pi from random darts, with each work-item's generator kept in a symbol from one launch to the next.
//!
//! Usage: `monte_carlo [generators]`.

mod common;

use std::process::ExitCode;

use common::Result;
use symbols_runtime::{DeviceType, Runtime, device_symbol, kernels};

const LAUNCHES: u32 = 4;
/// How many darts each generator throws in a launch.
const DARTS: u32 = 100;

#[derive(Clone, Copy, PartialEq, DeviceType)]
#[repr(C)]
struct Generator {
    state: u64,
    /// An odd number, which gives each generator its own sequence.
    increment: u64,
}

#[device_symbol]
static GENERATORS: [Generator];
/// How many darts of all launches have landed in the circle.
#[device_symbol]
static HITS: u32;

kernels! {
    struct MonteCarlo = "../kernels/examples/monte_carlo.cl";
}

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let count = common::size_argument("generators", 256, 1 << 20)?;
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let monte_carlo = MonteCarlo::new(&rt)?;

    let mut seeds = fastrand::Rng::with_seed(1);
    let mut generators: Vec<_> = (0..count)
        .map(|_| Generator {
            state: seeds.u64(..),
            increment: seeds.u64(..) | 1,
        })
        .collect();
    rt.memcpy_to_symbol(&GENERATORS, &generators[..])?;
    for launch in 1..=LAUNCHES {
        // SAFETY: each work-item has its own generator, and HITS is changed atomically.
        unsafe { monte_carlo.throw_darts(count, DARTS)? };
        let darts = count as f64 * f64::from(launch * DARTS);
        println!(
            "After {darts:9} darts, pi is about {:.4}.",
            4.0 * f64::from(rt.memcpy_from_symbol(&HITS)?) / darts
        );
    }

    // The CPU runs each generator without a break.
    let hits: u32 = generators
        .iter_mut()
        .map(|generator| generator.hits(LAUNCHES * DARTS))
        .sum();
    if rt.memcpy_from_symbol(&HITS)? != hits {
        return Err(format!("the CPU counts {hits} hits, and the device does not").into());
    }
    if rt.memcpy_from_symbol(&GENERATORS)? != generators {
        return Err("the device's generators ended in other states than the CPU's".into());
    }
    println!("The hits and the generators match the CPU's.");
    Ok(())
}

impl Generator {
    /// A number of 31 bits.
    fn coordinate(&mut self) -> u64 {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(self.increment);
        self.state >> 33
    }

    fn hits(&mut self, darts: u32) -> u32 {
        (0..darts)
            .map(|_| u32::from(self.coordinate().pow(2) + self.coordinate().pow(2) < 1 << 62))
            .sum()
    }
}
