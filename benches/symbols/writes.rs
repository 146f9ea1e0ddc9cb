//! Small writes, each set followed by a launch of one work-group that folds them into a digest.

use opencl3::memory::ClMem;
use symbols_runtime::{Grid, Symbol, device_symbol};

use crate::data::{GROUP, fold, series, widen, word};
use crate::race::{Race, Rig, Round, Times, Work};
use support::bench::Result;

/// Declares symbols, and a list of them.
macro_rules! words {
    (#[$attribute:meta] $list:ident: $($name:ident)*) => {
        $(#[$attribute] static $name: u32;)*
        pub static $list: [&Symbol<u32>; 8] = [$(&$name),*];
    };
}

words!(#[device_symbol(constant)] CONSTANTS:
    CONSTANT_0 CONSTANT_1 CONSTANT_2 CONSTANT_3 CONSTANT_4 CONSTANT_5 CONSTANT_6 CONSTANT_7);
words!(#[device_symbol] MUTABLES: MUTABLE_0 MUTABLE_1 MUTABLE_2 MUTABLE_3 MUTABLE_4 MUTABLE_5 MUTABLE_6 MUTABLE_7);
// Symbols of one type are placed in the order of their names, so these two lists alternate.
words!(#[device_symbol] WOVEN_INPUTS:
    WOVEN_0_HOST WOVEN_1_HOST WOVEN_2_HOST WOVEN_3_HOST WOVEN_4_HOST WOVEN_5_HOST WOVEN_6_HOST WOVEN_7_HOST);
words!(#[device_symbol] WOVEN_TOTALS:
    WOVEN_0_KERNEL WOVEN_1_KERNEL WOVEN_2_KERNEL WOVEN_3_KERNEL
    WOVEN_4_KERNEL WOVEN_5_KERNEL WOVEN_6_KERNEL WOVEN_7_KERNEL);

struct Case<'a> {
    kernel: &'a str,
    hand_kernel: &'a str,
    inputs: &'a [&'a Symbol<u32>],
    /// How many inputs are set before each launch. The first is also set before the round.
    writes: usize,
    /// The kernel adds each input to its total, which lies just after it.
    totals: &'a [&'a Symbol<u32>],
}

const EIGHT: Case = Case {
    kernel: "",
    hand_kernel: "eight",
    inputs: &[],
    writes: 8,
    totals: &[],
};

pub fn constant(rig: &Rig, race: Race) -> Result<Times> {
    compare(
        rig,
        race,
        Case {
            kernel: "eight_constant",
            inputs: &CONSTANTS,
            ..EIGHT
        },
    )
}

pub fn mutable(rig: &Rig, race: Race) -> Result<Times> {
    compare(
        rig,
        race,
        Case {
            kernel: "eight_mutable",
            inputs: &MUTABLES,
            ..EIGHT
        },
    )
}

pub fn woven(rig: &Rig, race: Race) -> Result<Times> {
    let kernel = "eight_woven";
    compare(
        rig,
        race,
        Case {
            kernel,
            hand_kernel: kernel,
            inputs: &WOVEN_INPUTS,
            writes: 8,
            totals: &WOVEN_TOTALS,
        },
    )
}

pub fn one(rig: &Rig, race: Race) -> Result<Times> {
    compare(
        rig,
        race,
        Case {
            kernel: "one_constant",
            hand_kernel: "one",
            inputs: &[&CONSTANT_0],
            writes: 1,
            totals: &[],
        },
    )
}

pub fn none(rig: &Rig, race: Race) -> Result<Times> {
    compare(
        rig,
        race,
        Case {
            kernel: "one_mutable",
            hand_kernel: "one",
            inputs: &[&MUTABLE_0],
            writes: 0,
            totals: &[],
        },
    )
}

fn compare(
    rig: &Rig,
    race: Race,
    Case {
        kernel,
        hand_kernel,
        inputs,
        writes,
        totals,
    }: Case,
) -> Result<Times> {
    let Rig { rt, program, hand } = rig;
    let values = |round: Round| series(word, round.seed, round.repeats * inputs.len());

    let (kernel, out) = (program.kernel(kernel)?, rt.zeros::<u32>(GROUP)?);
    let ours = |round| {
        let values = values(round);
        rt.upload_at(&out, 0, &[0; GROUP])?;
        totals
            .iter()
            .try_for_each(|total| rt.memcpy_to_symbol(total, &0))?;
        rt.memcpy_to_symbol(inputs[0], &values[0])?;
        let step = |repeat| {
            for (input, value) in inputs.iter().zip(&values[repeat * writes..][..writes]) {
                rt.memcpy_to_symbol(input, value)?;
            }
            // SAFETY: each work-item touches its own element of `out`, and only the first touches the totals.
            unsafe { kernel.launch(Grid::new(GROUP).local(GROUP), &out) }
        };
        let (time, mut results) = (round.time(step, || rt.synchronize())?, rt.download(&out)?);
        for total in totals {
            results.push(rt.memcpy_from_symbol(total)?);
        }
        Ok((time, widen(results)))
    };

    let stride = if totals.is_empty() { 1 } else { 2 };
    let (mut globals, mut out) = (hand.upload(&[0; 16])?, hand.upload(&[0_u32; GROUP])?);
    // SAFETY: the kernel takes two pointers.
    let kernel = unsafe { hand.kernel(hand_kernel, &[globals.get(), out.get()], None)? };
    let by_hand = |round| {
        let values = values(round);
        hand.write(&mut out, &[0; GROUP])?;
        hand.write(&mut globals, &[0; 16])?;
        hand.write(&mut globals, &values[..1])?;
        // SAFETY: the values outlive the round, and the kernel is as ours.
        let step = |repeat| unsafe {
            for input in 0..writes {
                hand.send(
                    &mut globals,
                    input * stride,
                    &values[repeat * writes + input..][..1],
                )?;
            }
            hand.launch(&kernel, [GROUP], [GROUP])
        };
        let time = round.time(step, || hand.finish())?;
        let (digests, words): ([_; GROUP], [_; 16]) =
            (hand.read(&out, 0)?, hand.read(&globals, 0)?);
        Ok((
            time,
            widen(
                digests
                    .into_iter()
                    .chain((0..totals.len()).map(|total| words[2 * total + 1])),
            ),
        ))
    };

    let reference = &|round: Round| {
        let seen = if writes == 0 {
            vec![word(round.seed, 0); round.repeats]
        } else {
            values(round)
        };
        let total = |input| {
            seen.iter()
                .copied()
                .skip(input)
                .step_by(writes)
                .fold(0, u32::wrapping_add)
        };
        widen(
            [seen.iter().copied().fold(0, fold); GROUP]
                .into_iter()
                .chain((0..totals.len()).map(total)),
        )
    };
    race.run(
        Work {
            size: writes,
            repeats: rig.pick(2000, 200),
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}
