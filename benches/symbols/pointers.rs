//! Kernels that follow stored pointers. By hand, where there are none, they follow indices and arguments.

use opencl3::memory::ClMem;
use symbols_runtime::{DeviceType, Grid, Ptr, device_symbol};

use crate::data::{GROUP, fraction, sample_indices, series, widen, word};
use crate::race::{Race, Rig, Round, Times, Work};
use support::bench::Result;

const KERNELS: &str = include_str!("../../kernels/benches/pointers.cl");
const STEPS: usize = 64;
const BUFFERS: usize = 2000;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Hop {
    next: Ptr<Hop>,
    value: u32,
}

#[device_symbol]
static HOPS: Ptr<Hop>;
#[device_symbol]
static SOURCE: Ptr<f32>;
#[device_symbol]
static PARTS: [Ptr<u32>; BUFFERS];

pub fn chase(rig: &Rig, race: Race) -> Result<Times> {
    let (Rig { rt, hand, .. }, program) = (rig, rig.rt.build(KERNELS)?);
    let size = rig.pick(1 << 20, 1 << 14);
    let (next, value) = (
        |index| word(0, index) as usize % size,
        |index| word(1, index),
    );
    let grid = Grid::new(size).local(GROUP);

    let (kernel, hops, out) = (
        program.kernel("chase")?,
        rt.zeros::<Hop>(size)?,
        rt.zeros::<u32>(size)?,
    );
    let first = hops.ptr()?;
    let linked = (0..size).map(|index| Hop {
        next: first.offset(next(index) as isize),
        value: value(index),
    });
    rt.upload_at(&hops, 0, &linked.collect::<Vec<_>>())?;
    rt.memcpy_to_symbol(&HOPS, &first)?;
    let ours = |round: Round| {
        // SAFETY: every hop leads to another, and each work-item writes its own element of `out`.
        let launch = |_| unsafe { kernel.launch(grid, (&out, round.seed as i32)) };
        Ok((round.time(launch, || rt.synchronize())?, rig.samples(&out)?))
    };

    let indexed: Vec<_> = (0..size)
        .map(|index| [next(index) as u32, 0, value(index), 0])
        .collect();
    let (hops, out) = (hand.upload(&indexed)?, hand.upload(&vec![0_u32; size])?);
    let by_hand = |round: Round| {
        // SAFETY: the kernel takes two pointers and an `int`.
        let kernel =
            unsafe { hand.kernel("chase", &[hops.get(), out.get()], Some(round.seed as usize))? };
        // SAFETY: as for ours.
        let launch = |_| unsafe { hand.launch(&kernel, [size], [GROUP]) };
        Ok((
            round.time(launch, || hand.finish())?,
            hand.samples(&out, size)?,
        ))
    };

    let reference = &|round: Round| {
        let path =
            |start| std::iter::successors(Some(start), |&index| Some(next(index))).take(STEPS);
        widen(
            sample_indices(size)
                .map(|start| path(start).map(value).fold(round.seed, u32::wrapping_add)),
        )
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

pub fn through(rig: &Rig, race: Race) -> Result<Times> {
    let (Rig { rt, hand, .. }, program) = (rig, rig.rt.build(KERNELS)?);
    let size = rig.pick(1 << 26, 1 << 16);
    let inputs = series(fraction, 0, size);

    let (kernel, input, out) = (
        program.kernel("through")?,
        rt.upload(&inputs)?,
        rt.zeros::<f32>(size)?,
    );
    rt.memcpy_to_symbol(&SOURCE, &input.ptr()?)?;
    let ours = |round: Round| {
        // SAFETY: each work-item touches its own element of both buffers.
        let launch =
            |_| unsafe { kernel.launch(Grid::new(size).local(GROUP), (&out, round.seed as i32)) };
        Ok((round.time(launch, || rt.synchronize())?, rig.samples(&out)?))
    };

    let (bare_input, out) = (hand.upload(&inputs)?, hand.upload(&inputs)?);
    let by_hand = |round: Round| {
        // SAFETY: the kernel takes two pointers and an `int`.
        let kernel = unsafe {
            hand.kernel(
                "through",
                &[bare_input.get(), out.get()],
                Some(round.seed as usize),
            )?
        };
        // SAFETY: as for ours.
        let launch = |_| unsafe { hand.launch(&kernel, [size], [GROUP]) };
        Ok((
            round.time(launch, || hand.finish())?,
            hand.samples(&out, size)?,
        ))
    };

    let reference =
        &|round: Round| widen(sample_indices(size).map(|index| inputs[index] + round.seed as f32));
    race.run(
        Work {
            size,
            repeats: 20,
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}

/// By hand it is a plain launch, with all the values in one buffer.
pub fn reach(rig: &Rig, race: Race) -> Result<Times> {
    let (Rig { rt, hand, .. }, program) = (rig, rig.rt.build(KERNELS)?);
    let values = series(word, 0, BUFFERS);

    let (kernel, out) = (program.kernel("reach")?, rt.zeros::<u32>(GROUP)?);
    let parts = values
        .iter()
        .map(|&value| rt.upload(&[value]))
        .collect::<symbols_runtime::Result<Vec<_>>>()?;
    let pointers = parts
        .iter()
        .map(|part| part.ptr())
        .collect::<symbols_runtime::Result<Vec<_>>>()?;
    rt.memcpy_to_symbol_at(&PARTS, 0, &pointers)?;
    let ours = |round: Round| {
        // SAFETY: the parts are alive, and each work-item writes its own element of `out`.
        let launch =
            |_| unsafe { kernel.launch(Grid::new(GROUP).local(GROUP), (&out, round.seed as i32)) };
        Ok((
            round.time(launch, || rt.synchronize())?,
            widen(rt.download(&out)?),
        ))
    };

    let (all, out) = (hand.upload(&values)?, hand.upload(&[0_u32; GROUP])?);
    let by_hand = |round: Round| {
        // SAFETY: the kernel takes two pointers and an `int`.
        let kernel =
            unsafe { hand.kernel("reach", &[all.get(), out.get()], Some(round.seed as usize))? };
        // SAFETY: as for ours.
        let launch = |_| unsafe { hand.launch(&kernel, [GROUP], [GROUP]) };
        Ok((
            round.time(launch, || hand.finish())?,
            widen(hand.read::<u32, GROUP>(&out, 0)?),
        ))
    };

    let reference = &|round: Round| {
        widen((0..GROUP).map(|index| values[(7 * index + round.seed as usize) % BUFFERS]))
    };
    race.run(
        Work {
            size: BUFFERS,
            repeats: rig.pick(2000, 200),
            reference,
            tolerance: 0.0,
        },
        ours,
        by_hand,
    )
}
