//! Prices a book of options on binomial trees, and then prices part of it again after a move in the market.
//!
//! The kernel is CUDA. The options are a constant array of structs and the prices a device array. Only the parts
//! in use are copied.
//!
//! Usage: `binomial [options]`.

mod common;

use std::process::ExitCode;

use common::Result;
use symbols_runtime::{DeviceType, Grid, Runtime, device_symbol, kernels};

const CAPACITY: usize = 4096;
const GROUP_ITEMS: usize = 32;
/// The depth of a tree, as in the kernel.
const STEPS: i32 = 128;
const INTEREST_PER_YEAR: f64 = 0.03;
const VOLATILITY: f64 = 0.25;

/// A European call, with what one step of its tree needs.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Call {
    spot: f32,
    strike: f32,
    /// The logarithm of the factor by which the spot price rises or falls.
    log_up: f32,
    /// The risk-neutral chances of the two moves, discounted by one step.
    up_weight: f32,
    down_weight: f32,
}

#[device_symbol(constant)]
static CALLS: [Call; CAPACITY];
#[device_symbol]
static PRICES: [f32; CAPACITY];

kernels! {
    struct Binomial = "../kernels/examples/binomial.cu";
}

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let count = common::size_argument("options", 16, CAPACITY)?;
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let binomial = Binomial::new(&rt)?;

    let mut calls = Vec::new();
    let mut prices = vec![0.0; count];
    for (first, spot) in [(0, 100.0), (count / 2, 110.0)] {
        calls.truncate(first);
        calls.extend(
            (first..count)
                .map(|n| Call::new(spot, 80.0 + (7 * n % 41) as f32, 0.25 * (1 + n % 8) as f64)),
        );
        rt.memcpy_to_symbol_at(&CALLS, first, &calls[first..])?;
        let grid = Grid::groups(count - first, GROUP_ITEMS);
        // SAFETY: the groups' indices end at `count`, which is at most CAPACITY, and each writes its own price.
        unsafe { binomial.price(grid, first as u32)? };
        rt.memcpy_from_symbol_into(&PRICES, first, &mut prices[first..])?;
        println!(
            "With a spot price of {spot}, the last option is worth {:.3}.",
            prices[count - 1]
        );
    }

    common::check_close(
        &prices,
        &calls.iter().map(Call::price).collect::<Vec<_>>(),
        2e-3,
    )?;
    println!("The {count} prices match the CPU's.");
    Ok(())
}

impl Call {
    fn new(spot: f32, strike: f32, years: f64) -> Self {
        let step_years = years / f64::from(STEPS);
        let (log_up, growth) = (
            VOLATILITY * step_years.sqrt(),
            (INTEREST_PER_YEAR * step_years).exp(),
        );
        let chance = (growth - (-log_up).exp()) / (2.0 * log_up.sinh());
        let [up_weight, down_weight] =
            [chance, 1.0 - chance].map(|chance| (chance / growth) as f32);
        Self {
            spot,
            strike,
            log_up: log_up as f32,
            up_weight,
            down_weight,
        }
    }

    /// The sum over the tree's leaves, which the kernel reaches level by level.
    fn price(&self) -> f64 {
        let [spot, strike, log_up, up, down] = [
            self.spot,
            self.strike,
            self.log_up,
            self.up_weight,
            self.down_weight,
        ]
        .map(f64::from);
        let (mut paths, mut sum) = (1.0, 0.0);
        for ups in 0..=STEPS {
            let payoff = (spot * (log_up * f64::from(2 * ups - STEPS)).exp() - strike).max(0.0);
            sum += paths * up.powi(ups) * down.powi(STEPS - ups) * payoff;
            paths *= f64::from(STEPS - ups) / f64::from(ups + 1);
        }
        sum
    }
}
