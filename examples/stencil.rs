//! Spreads heat through a periodic box by finite differences, with the stencil's weights in a constant symbol and
//! the size of the box in a frozen one.
//!
//! Usage: `stencil [scale]`. The box has 6 x 5 x 4 cells, times the scale along each side.

mod common;

use std::process::ExitCode;

use common::Result;
use symbols_runtime::{Int3, Runtime, device_symbol, kernels};

const STEPS: usize = 8;
/// The sixth-order central difference for a second derivative, from the centre outwards.
const SECOND_DERIVATIVE: [f64; 4] = [-49.0 / 18.0, 3.0 / 2.0, -3.0 / 20.0, 1.0 / 90.0];
/// Diffusivity times the time step, over the square of the spacing. Above 0.11 the scheme is unstable.
const RATE: f64 = 0.05;

/// The weight of the cell itself, and then of its six neighbours at each distance.
#[device_symbol(constant)]
static WEIGHTS: [f32; 4];

/// Each cell takes 57 remainders by these. Once they are compiled in, those are multiplications.
#[device_symbol(constant, frozen)]
static SIZE: Int3;

kernels! {
    struct Stencil = "../kernels/examples/stencil.cl";
}

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let scale = common::size_argument("scale", 2, 50)?;
    let size = [6 * scale, 5 * scale, 4 * scale];
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let stencil = Stencil::new(&rt)?;

    let mut weights = SECOND_DERIVATIVE.map(|coefficient| RATE * coefficient);
    weights[0] = 1.0 + 3.0 * weights[0];
    rt.memcpy_to_symbol(&WEIGHTS, &weights.map(|weight| weight as f32))?;
    rt.memcpy_to_symbol(&SIZE, &size.map(|side| side as i32).into())?;

    let mut random = fastrand::Rng::with_seed(1);
    let start: Vec<_> = (0..size.iter().product()).map(|_| random.f32()).collect();
    let (mut before, mut after) = (rt.upload(&start)?, rt.zeros::<f32>(start.len())?);
    for _ in 0..STEPS {
        // SAFETY: each work-item has a cell in both buffers, and no side is shorter than the stencil's reach.
        unsafe { stencil.diffuse(size, &before, &after)? };
        std::mem::swap(&mut before, &mut after);
    }
    let end = rt.download(&before)?;
    let [was, is] = [&start, &end].map(|field| field.iter().copied().fold(0.0, f32::max));
    println!("In {STEPS} steps, the hottest of {size:?} cells went from {was:.3} to {is:.3}.");

    let start = start.into_iter().map(f64::from).collect();
    common::check_close(
        &end,
        &(0..STEPS).fold(start, |field: Vec<_>, _| step_on_cpu(&field, size)),
        1e-5,
    )?;
    println!("The temperatures match the CPU's.");
    Ok(())
}

fn step_on_cpu(field: &[f64], size: [usize; 3]) -> Vec<f64> {
    let mut next = field.to_vec();
    for (length, stride) in size.into_iter().zip([1, size[0], size[0] * size[1]]) {
        for (cell, heat) in next.iter_mut().enumerate() {
            let at = cell / stride % length;
            for away in -3..=3_isize {
                let other = (at + length).wrapping_add_signed(away) % length;
                *heat += RATE
                    * SECOND_DERIVATIVE[away.unsigned_abs()]
                    * field[cell - at * stride + other * stride];
            }
        }
    }
    next
}
