//! Copies of 20 MiB, timed until the data has arrived. The host's memory is pinned if the row's name says so.

use symbols_runtime::device_symbol;

use crate::data::{SAMPLES, sample_indices, series, widen, word};
use crate::race::{Race, Rig, Round, Times, Work};
use support::bench::Result;

pub const LENGTH: usize = 5 << 20;

#[device_symbol(constant)]
static LARGE: [u32; LENGTH];

fn marks(round: Round) -> Vec<u32> {
    series(word, round.seed, SAMPLES)
}

fn mark(values: &mut [u32], round: Round) {
    sample_indices(LENGTH)
        .zip(marks(round))
        .for_each(|(index, mark)| values[index] = mark);
}

pub fn write(rig: &Rig, race: Race) -> Result<Times> {
    let (Rig { rt, program, hand }, is_pinned) = (rig, race.name.contains("pinned"));

    let (mut pinned, mut ordinary) = (rt.pinned(LENGTH)?, series(word, 0, LENGTH));
    let values = if is_pinned {
        &mut pinned[..]
    } else {
        &mut ordinary
    };
    let (kernel, out) = (program.kernel("sample_large")?, rt.zeros::<u32>(SAMPLES)?);
    let ours = |round| {
        mark(values, round);
        let write = |_| {
            rt.memcpy_to_symbol_at(&LARGE, 0, values)
                .and_then(|()| rt.synchronize())
        };
        let time = round.time(write, || rt.synchronize())?;
        // A kernel takes the samples, because a read might be answered on the host.
        // SAFETY: each work-item reads within the symbol, and writes its own element of `out`.
        unsafe { kernel.launch(SAMPLES, &out)? };
        Ok((time, widen(rt.download(&out)?)))
    };

    let mut ordinary = series(word, 0, LENGTH);
    let values = if is_pinned {
        hand.pinned(LENGTH)?
    } else {
        &mut ordinary
    };
    let mut buffer = hand.upload(values)?;
    let by_hand = |round| {
        mark(values, round);
        // SAFETY: the queue finishes before the values change.
        let write = |_| unsafe { hand.send(&mut buffer, 0, values) }.and_then(|()| hand.finish());
        Ok((
            round.time(write, || hand.finish())?,
            hand.samples(&buffer, LENGTH)?,
        ))
    };

    let reference = &|round| widen(marks(round));
    race.run(
        Work {
            size: LENGTH,
            repeats: rig.pick(8, 4),
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}

pub fn read(rig: &Rig, race: Race) -> Result<Times> {
    let (Rig { rt, hand, .. }, is_pinned) = (rig, race.name.contains("pinned"));
    let samples = |values: &[u32]| widen(sample_indices(LENGTH).map(|index| values[index]));

    let (mut pinned, mut ordinary, mut source) =
        (rt.pinned(LENGTH)?, series(word, 0, LENGTH), vec![0; LENGTH]);
    let values = if is_pinned {
        &mut pinned[..]
    } else {
        &mut ordinary
    };
    let ours = |round| {
        mark(&mut source, round);
        rt.memcpy_to_symbol_at(&LARGE, 0, &source)?;
        Ok((
            round.time(
                |_| rt.memcpy_from_symbol_into(&LARGE, 0, values),
                || rt.synchronize(),
            )?,
            samples(values),
        ))
    };

    let (mut ordinary, mut source) = (series(word, 0, LENGTH), vec![0; LENGTH]);
    let values = if is_pinned {
        hand.pinned(LENGTH)?
    } else {
        &mut ordinary
    };
    let mut buffer = hand.upload(values)?;
    let by_hand = |round| {
        mark(&mut source, round);
        hand.write(&mut buffer, &source)?;
        Ok((
            round.time(|_| hand.read_into(&buffer, 0, values), || hand.finish())?,
            samples(values),
        ))
    };

    let reference = &|round| widen(marks(round));
    race.run(
        Work {
            size: LENGTH,
            repeats: rig.pick(8, 4),
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}
