//! A 20 MiB write from ordinary host memory, timed until the device has it.

use symbols_runtime::device_symbol;

use crate::data::{SAMPLES, sample_indices, series, widen, word};
use crate::race::{Race, Rig, Round, Times, Work};
use support::bench::Result;

pub const LENGTH: usize = 5 << 20;

#[device_symbol(constant)]
static LARGE: [u32; LENGTH];

pub fn write(rig: &Rig, race: Race) -> Result<Times> {
    let Rig { rt, program, hand } = rig;
    let marks = |round: Round| series(word, round.seed, SAMPLES);
    let mark = |values: &mut [u32], round| {
        sample_indices(LENGTH).zip(marks(round)).for_each(|(index, mark)| values[index] = mark);
    };

    let mut values = series(word, 0, LENGTH);
    let (kernel, out) = (program.kernel("sample_large")?, rt.zeros::<u32>(SAMPLES)?);
    let ours = |round| {
        mark(&mut values, round);
        let write = |_| rt.memcpy_to_symbol_at(&LARGE, 0, &values).and_then(|()| rt.synchronize());
        let time = round.time(write, || rt.synchronize())?;
        // A kernel takes the samples, because a read might be answered on the host.
        // SAFETY: each work-item reads within the symbol, and writes its own element of `out`.
        unsafe { kernel.launch(SAMPLES, &out)? };
        Ok((time, widen(rt.download(&out)?)))
    };

    let mut values = series(word, 0, LENGTH);
    let mut buffer = hand.upload(&values)?;
    let by_hand = |round| {
        mark(&mut values, round);
        // SAFETY: the queue finishes before the values change.
        let write = |_| unsafe { hand.send(&mut buffer, 0, &values) }.and_then(|()| hand.finish());
        Ok((round.time(write, || hand.finish())?, hand.samples(&buffer, LENGTH)?))
    };

    let reference = &|round| widen(marks(round));
    race.run(Work { size: LENGTH, repeats: rig.pick(8, 4), reference, tolerance: 0.0 }, ours, by_hand)
}
