//! A whole job: an all-pairs n-body loop, whose parameters change at every step.
//!
//! Only the sampled bodies have mass. The kernels work just as hard, and the host can follow those bodies alone.

use opencl3::memory::ClMem;
use symbols_runtime::{DeviceType, Grid, device_symbol};

use crate::data::{SAMPLES, fraction, sample_indices, series, widen};
use crate::race::{Race, Rig, Round, Times, Work};
use support::bench::Result;

const TILE: usize = 128;

#[derive(Clone, Copy, Default, DeviceType)]
#[repr(C)]
struct Physics {
    step: f32,
    softening: f32,
    gravity: f32,
}

#[device_symbol(constant)]
static PHYSICS: Physics;

/// A place, then a mass.
type Body = [f32; 4];

pub fn steps(rig: &Rig, race: Race) -> Result<Times> {
    let Rig { rt, program, hand } = rig;
    let count = rig.pick(1 << 15, 1 << 10);
    let mut bodies: Vec<Body> = series(
        |seed, body| [0, 1, 2].map(|axis| fraction(seed, 4 * body + axis)),
        0,
        count,
    )
    .into_iter()
    .map(|[x, y, z]| [x, y, z, 0.0])
    .collect();
    sample_indices(count).for_each(|body| bodies[body][3] = 1.0 / SAMPLES as f32);
    let (start, at_rest) = (bodies.as_flattened(), vec![0.0_f32; 4 * count]);

    let kernel = program.kernel("move_bodies")?;
    let (places, velocities) = ([rt.upload(start)?, rt.upload(start)?], rt.upload(&at_rest)?);
    let ours = |round| {
        let physics = physics(round);
        rt.upload_at(&places[0], 0, start)?;
        rt.upload_at(&velocities, 0, &at_rest)?;
        let step = |step: usize| {
            rt.memcpy_to_symbol(&PHYSICS, &physics[step])?;
            let arguments = (
                &places[step % 2],
                &places[1 - step % 2],
                &velocities,
                count as i32,
            );
            // SAFETY: a group is one tile, each buffer holds all the bodies, and a work-item writes only its own.
            unsafe { kernel.launch(Grid::new(count).local(TILE), arguments) }
        };
        let (time, end) = (
            round.time(step, || rt.synchronize())?,
            rt.download(&places[round.repeats % 2])?,
        );
        Ok((
            time,
            widen(
                sample_indices(count)
                    .flat_map(|body| &end[4 * body..][..4])
                    .copied(),
            ),
        ))
    };

    let mut parameters = hand.upload(&[Physics::default()])?;
    let (mut places, mut velocities) = (
        [hand.upload(start)?, hand.upload(start)?],
        hand.upload(&at_rest)?,
    );
    let kernel = |from: usize| {
        let buffers = [
            parameters.get(),
            places[from].get(),
            places[1 - from].get(),
            velocities.get(),
        ];
        // SAFETY: the kernel takes four pointers and an `int`.
        unsafe { hand.kernel("move_bodies", &buffers, Some(count)) }
    };
    let kernels = [kernel(0)?, kernel(1)?];
    let by_hand = |round| {
        let physics = physics(round);
        hand.write(&mut places[0], start)?;
        hand.write(&mut velocities, &at_rest)?;
        // SAFETY: the parameters outlive the round, and the kernels are as ours.
        let step = |step: usize| unsafe {
            hand.send(&mut parameters, 0, &physics[step..=step])?;
            hand.launch(&kernels[step % 2], [count], [TILE])
        };
        let time = round.time(step, || hand.finish())?;
        let end = sample_indices(count).map(|body| hand.read(&places[round.repeats % 2], 4 * body));
        Ok((
            time,
            widen(
                end.collect::<opencl3::Result<Vec<Body>>>()?
                    .into_flattened(),
            ),
        ))
    };

    let reference = &|round| {
        let massive = sample_indices(count).map(|body| bodies[body]).collect();
        widen(simulate(massive, &physics(round)).into_flattened())
    };
    // `rsqrt` is not exact.
    race.run(
        Work {
            size: count,
            repeats: rig.pick(32, 8),
            reference,
            tolerance: 2e-5,
        },
        ours,
        by_hand,
    )
}

/// Each step's.
fn physics(round: Round) -> Vec<Physics> {
    let at_step = |seed, step| {
        let varied = |field| 1.0 + fraction(seed, 3 * step + field);
        Physics {
            step: varied(0) / 128.0,
            softening: varied(1) / 16.0,
            gravity: varied(2),
        }
    };
    series(at_step, round.seed, round.repeats)
}

fn simulate(mut bodies: Vec<Body>, steps: &[Physics]) -> Vec<Body> {
    let mut velocities = vec![[0.0; 3]; bodies.len()];
    for physics in steps {
        let before = bodies.clone();
        for (body, velocity) in bodies.iter_mut().zip(&mut velocities) {
            let pull = before.iter().fold([0.0; 3], |pull, other| {
                let [x, y, z] = [other[0] - body[0], other[1] - body[1], other[2] - body[2]];
                let scale = other[3] / (x * x + y * y + z * z + physics.softening).sqrt().powi(3);
                [
                    pull[0] + x * scale,
                    pull[1] + y * scale,
                    pull[2] + z * scale,
                ]
            });
            for axis in 0..3 {
                velocity[axis] += pull[axis] * physics.gravity * physics.step;
                body[axis] += velocity[axis] * physics.step;
            }
        }
    }
    bodies
}
