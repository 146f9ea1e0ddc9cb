//! Small reads. A value that has been read may be remembered, so an untimed launch comes before each is read again.

use std::time::{Duration, Instant};

use opencl3::memory::ClMem;
use symbols_runtime::{Grid, device_symbol};

use crate::data::{GROUP, fold, series, widen, word};
use crate::race::{Outcome, Race, Rig, Round, Times, Work};
use crate::writes::MUTABLES;
use support::bench::Result;

#[device_symbol]
static COUNTER: u32;

/// Eight symbols are timed together, since one read can take no longer than reading the clock.
pub fn clean(rig: &Rig, race: Race) -> Result<Times> {
    let Rig { rt, program, hand } = rig;
    let values = |round: Round| series(word, round.seed, MUTABLES.len());

    let (kernel, out) = (program.kernel("eight_mutable")?, rt.zeros::<u32>(GROUP)?);
    let ours = |round| {
        MUTABLES
            .iter()
            .zip(values(round))
            .try_for_each(|(symbol, value)| rt.memcpy_to_symbol(symbol, &value))?;
        let launch = || {
            // SAFETY: each work-item touches its own element of `out`.
            unsafe { kernel.launch(Grid::new(GROUP).local(GROUP), &out) }
                .and_then(|()| rt.synchronize())
        };
        time_reads(round, MUTABLES.len(), launch, |index| {
            rt.memcpy_from_symbol(MUTABLES[index])
        })
    };

    let (mut globals, out) = (hand.upload(&[0; 8])?, hand.upload(&[0_u32; GROUP])?);
    // SAFETY: the kernel takes two pointers.
    let kernel = unsafe { hand.kernel("eight", &[globals.get(), out.get()], None)? };
    let by_hand = |round| {
        hand.write(&mut globals, &values(round))?;
        // SAFETY: as for ours.
        let launch =
            || unsafe { hand.launch(&kernel, [GROUP], [GROUP]) }.and_then(|()| hand.finish());
        time_reads(round, MUTABLES.len(), launch, |index| {
            hand.read(&globals, index).map(|[value]| value)
        })
    };

    let reference = &|round: Round| {
        widen([values(round)
            .repeat(round.repeats)
            .into_iter()
            .fold(0, fold)])
    };
    race.run(
        Work {
            size: MUTABLES.len(),
            repeats: rig.pick(250, 50),
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}

pub fn written(rig: &Rig, race: Race) -> Result<Times> {
    let Rig { rt, program, hand } = rig;

    let kernel = program.kernel("count")?;
    let ours = |round: Round| {
        rt.memcpy_to_symbol(&COUNTER, &word(round.seed, 0))?;
        let launch = || {
            // SAFETY: only the first work-item touches the counter.
            unsafe { kernel.launch(Grid::new(GROUP).local(GROUP), ()) }
                .and_then(|()| rt.synchronize())
        };
        time_reads(round, 1, launch, |_| rt.memcpy_from_symbol(&COUNTER))
    };

    let mut counter = hand.upload(&[0])?;
    // SAFETY: the kernel takes one pointer.
    let kernel = unsafe { hand.kernel("count", &[counter.get()], None)? };
    let by_hand = |round: Round| {
        hand.write(&mut counter, &[word(round.seed, 0)])?;
        // SAFETY: as for ours.
        let launch =
            || unsafe { hand.launch(&kernel, [GROUP], [GROUP]) }.and_then(|()| hand.finish());
        time_reads(round, 1, launch, |_| {
            hand.read(&counter, 0).map(|[value]| value)
        })
    };

    let reference = &|Round { seed, repeats }| {
        widen([(1..=repeats as u32)
            .map(|launches| word(seed, 0).wrapping_add(launches))
            .fold(0, fold)])
    };
    race.run(
        Work {
            size: 1,
            repeats: rig.pick(1000, 200),
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}

/// The launch is timed too, and nothing waits for it but the first read.
pub fn eight_written(rig: &Rig, race: Race) -> Result<Times> {
    let Rig { rt, program, hand } = rig;
    let (values, grid) = (
        |round: Round| series(word, round.seed, MUTABLES.len()),
        Grid::new(GROUP).local(GROUP),
    );

    let kernel = program.kernel("count_eight")?;
    let ours = |round: Round| {
        MUTABLES
            .iter()
            .zip(values(round))
            .try_for_each(|(symbol, value)| rt.memcpy_to_symbol(symbol, &value))?;
        let mut digest = 0;
        let work = |_| {
            // SAFETY: only the first work-item touches the counters.
            unsafe { kernel.launch(grid, ())? };
            MUTABLES.iter().try_for_each(|symbol| {
                rt.memcpy_from_symbol(symbol)
                    .map(|value| digest = fold(digest, value))
            })
        };
        Ok((round.time(work, || rt.synchronize())?, widen([digest])))
    };

    let mut counters = hand.upload(&[0; 8])?;
    // SAFETY: the kernel takes one pointer.
    let kernel = unsafe { hand.kernel("count_eight", &[counters.get()], None)? };
    let by_hand = |round: Round| {
        hand.write(&mut counters, &values(round))?;
        let mut digest = 0;
        let work = |_| {
            // SAFETY: as for ours.
            unsafe { hand.launch(&kernel, [GROUP], [GROUP])? };
            (0..MUTABLES.len()).try_for_each(|index| {
                hand.read(&counters, index)
                    .map(|[value]| digest = fold(digest, value))
            })
        };
        Ok((round.time(work, || hand.finish())?, widen([digest])))
    };

    let reference = &|round: Round| {
        let after = |launches| {
            values(round)
                .into_iter()
                .map(move |value| value.wrapping_add(launches))
        };
        widen([(1..=round.repeats as u32).flat_map(after).fold(0, fold)])
    };
    race.run(
        Work {
            size: MUTABLES.len(),
            repeats: rig.pick(250, 50),
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}

/// The result is a digest of everything that was read.
fn time_reads<E: std::error::Error + 'static>(
    round: Round,
    symbols: usize,
    launch: impl Fn() -> std::result::Result<(), E>,
    read: impl Fn(usize) -> std::result::Result<u32, E>,
) -> Outcome {
    let (mut time, mut digest) = (Duration::ZERO, 0);
    for _ in 0..round.repeats {
        launch()?;
        let start = Instant::now();
        for index in 0..symbols {
            digest = fold(digest, read(index)?);
        }
        time += start.elapsed();
    }
    Ok((time, widen([digest])))
}
