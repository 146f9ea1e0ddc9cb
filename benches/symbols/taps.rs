//! Two kernels that read one constant table: all work-items at the same index, and each at its own.

use opencl3::memory::ClMem;
use symbols_runtime::{Grid, device_symbol};

use crate::data::{GROUP, fraction, sample_indices, series, widen};
use crate::race::{Race, Rig, Round, Times, Work};
use support::bench::Result;

#[device_symbol(constant)]
static TAPS: [f32; 64];

type Taps = [f32; 64];

pub fn uniform(rig: &Rig, race: Race) -> Result<Times> {
    compare(rig, race, "uniform_taps", |taps, _, input| {
        (0..8).fold(input, |x, _| {
            taps.iter().fold(x, |sum, tap| tap.mul_add(x, sum))
        })
    })
}

pub fn divergent(rig: &Rig, race: Race) -> Result<Times> {
    compare(rig, race, "divergent_taps", |taps, index, input| {
        let mut hash = (index as u32).wrapping_mul(2_654_435_761);
        (0..32).fold(input, |sum, _| {
            hash = hash.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            sum + taps[(hash >> 26) as usize]
        })
    })
}

fn taps(round: Round) -> Taps {
    std::array::from_fn(|index| fraction(round.seed, index) / 256.0)
}

fn compare(
    rig: &Rig,
    race: Race,
    name: &str,
    output: fn(&Taps, usize, f32) -> f32,
) -> Result<Times> {
    let Rig { rt, program, hand } = rig;
    let size = rig.pick(1 << 26, 1 << 16);
    let inputs = series(fraction, 0, size);

    let (kernel, input, out) = (
        program.kernel(name)?,
        rt.upload(&inputs)?,
        rt.zeros::<f32>(size)?,
    );
    let ours = |round| {
        rt.memcpy_to_symbol(&TAPS, &taps(round))?;
        // SAFETY: each work-item touches its own element of both buffers.
        let launch = |_| unsafe { kernel.launch(Grid::new(size).local(GROUP), (&input, &out)) };
        Ok((round.time(launch, || rt.synchronize())?, rig.samples(&out)?))
    };

    let (mut table, input, out) = (
        hand.upload(&[0.0; 64])?,
        hand.upload(&inputs)?,
        hand.upload(&inputs)?,
    );
    // SAFETY: the kernel takes three pointers.
    let kernel = unsafe { hand.kernel(name, &[table.get(), input.get(), out.get()], None)? };
    let by_hand = |round| {
        hand.write(&mut table, &taps(round))?;
        // SAFETY: as for ours.
        let launch = |_| unsafe { hand.launch(&kernel, [size], [GROUP]) };
        Ok((
            round.time(launch, || hand.finish())?,
            hand.samples(&out, size)?,
        ))
    };

    let reference = &|round| {
        let taps = taps(round);
        widen(sample_indices(size).map(|index| output(&taps, index, inputs[index])))
    };
    race.run(
        Work {
            size,
            repeats: rig.pick(20, 4),
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}
