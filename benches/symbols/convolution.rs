//! A whole job: a separable convolution of a square picture, with new weights for every frame.

use opencl3::memory::ClMem;
use symbols_runtime::{Grid, device_symbol};

use crate::data::{fraction, sample_indices, series, widen};
use crate::race::{Race, Rig, Round, Times, Work};
use support::bench::Result;

const RADIUS: usize = 8;
const WIDTH: usize = 2 * RADIUS + 1;
const GROUP: [usize; 2] = [32, 8];

#[device_symbol(constant)]
static WEIGHTS: [f32; WIDTH];

pub fn frames(rig: &Rig, race: Race) -> Result<Times> {
    let Rig { rt, program, hand } = rig;
    let side = rig.pick(4096, 512);
    let picture = series(fraction, 0, side * side);

    let (rows, columns) = (
        program.kernel("convolve_rows")?,
        program.kernel("convolve_columns")?,
    );
    let (input, between, out) = (
        rt.upload(&picture)?,
        rt.upload(&picture)?,
        rt.upload(&picture)?,
    );
    let ours = |round| {
        let (weights, grid) = (weights(round), Grid::new([side; 2]).local(GROUP));
        let frame = |frame: usize| {
            rt.memcpy_to_symbol(&WEIGHTS, &weights[frame])?;
            // SAFETY: each work-item reads within one picture, and writes its own pixel of another.
            unsafe {
                rows.launch(grid, (&input, &between, side as i32))?;
                columns.launch(grid, (&between, &out, side as i32))
            }
        };
        Ok((round.time(frame, || rt.synchronize())?, rig.samples(&out)?))
    };

    let mut table = hand.upload(&[0.0; WIDTH])?;
    let (input, between, out) = (
        hand.upload(&picture)?,
        hand.upload(&picture)?,
        hand.upload(&picture)?,
    );
    // SAFETY: both kernels take three pointers and an `int`.
    let kernel =
        |name, from, to| unsafe { hand.kernel(name, &[table.get(), from, to], Some(side)) };
    let rows = kernel("convolve_rows", input.get(), between.get())?;
    let columns = kernel("convolve_columns", between.get(), out.get())?;
    let by_hand = |round| {
        let weights = weights(round);
        // SAFETY: the weights outlive the round, and the kernels are as ours.
        let frame = |frame: usize| unsafe {
            hand.send(&mut table, 0, &weights[frame])?;
            hand.launch(&rows, [side; 2], GROUP)?;
            hand.launch(&columns, [side; 2], GROUP)
        };
        Ok((
            round.time(frame, || hand.finish())?,
            hand.samples(&out, picture.len())?,
        ))
    };

    let reference = &|round: Round| {
        let last = weights(round)[round.repeats - 1];
        let pixel = |x, y| {
            convolved(&last, y, side, |y| {
                convolved(&last, x, side, |x| picture[y * side + x])
            })
        };
        widen(sample_indices(picture.len()).map(|index| pixel(index % side, index / side)))
    };
    race.run(
        Work {
            size: side,
            repeats: rig.pick(100, 8),
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}

/// Each frame's.
fn weights(round: Round) -> Vec<[f32; WIDTH]> {
    series(
        |seed, frame| std::array::from_fn(|tap| fraction(seed, frame * WIDTH + tap)),
        round.seed,
        round.repeats,
    )
}

fn convolved(weights: &[f32; WIDTH], at: usize, side: usize, line: impl Fn(usize) -> f32) -> f32 {
    (0..WIDTH).fold(0.0, |sum, tap| {
        weights[tap].mul_add(line((at + tap).saturating_sub(RADIUS).min(side - 1)), sum)
    })
}
