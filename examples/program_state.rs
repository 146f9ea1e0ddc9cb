//! Moves particles through a field image and draws their trails. The kernel has no arguments: one symbol holds all of
//! the program's state.

mod common;
#[path = "common/picture.rs"]
mod picture;

use std::f32::consts::TAU;
use std::path::Path;
use std::process::ExitCode;

use common::Result;
use picture::Picture;
use symbols_runtime::{
    Buffer, DeviceState, Filter, Float2, Float4, Image2d, Runtime, Sampler, SamplerOptions,
    device_symbol,
};

#[derive(DeviceState)]
struct State {
    dt: f32,
    /// In the unit square.
    positions: Buffer<Float2>,
    field: Image2d<Float4>,
    blend: Sampler,
    /// The visits to each of `side` × `side` pixels.
    trails: Buffer<u32>,
    side: i32,
}

#[device_symbol]
static STATE: State;

const PARTICLES: usize = 400;
const STEPS: usize = 100;
const FIELD_SIDE: usize = 128;
const SIDE: usize = 512;
const DT: f32 = 0.002;

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let advance = rt
        .build(include_str!("../kernels/examples/program_state.cl"))?
        .kernel("advance")?;

    let centre = |index: usize| (index as f32 + 0.5) / FIELD_SIDE as f32;
    let field: Vec<_> = (0..FIELD_SIDE.pow(2))
        .map(|i| eddies(centre(i % FIELD_SIDE), centre(i / FIELD_SIDE)))
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut coordinate = || 0.02 + 0.96 * random.f32();
    let starts: Vec<_> = (0..PARTICLES)
        .map(|_| Float2::new(coordinate(), coordinate()))
        .collect();
    let state = State {
        dt: DT,
        positions: rt.upload(&starts)?,
        field: rt.upload_image([FIELD_SIDE; 2], &field)?,
        blend: rt.sampler(
            SamplerOptions::default()
                .normalized()
                .filter(Filter::Linear),
        )?,
        trails: rt.zeros(SIDE * SIDE)?,
        side: SIDE as i32,
    };
    rt.memcpy_to_symbol(&STATE, &state)?;

    // SAFETY: there is a position for each work-item, and the kernel clamps its index into the trails.
    let run_steps = || (0..STEPS).try_for_each(|_| unsafe { advance.launch(PARTICLES, ()) });
    run_steps()?;
    let ends = starts
        .iter()
        .map(|&start| (0..STEPS).fold(start, |position, _| step_on_cpu(position)));
    check(&rt.download(&state.positions)?, ends)?;
    println!("After {STEPS} steps, {PARTICLES} particles match the CPU's.");

    rt.memcpy_to_symbol(&STATE.dt, &-DT)?;
    run_steps()?;
    check(&rt.download(&state.positions)?, starts)?;
    println!("With `STATE.dt` negated, they are back where they started.");

    let trails = rt.download(&state.trails)?;
    if trails.iter().sum::<u32>() as usize != 2 * STEPS * PARTICLES {
        return Err("the trails do not have one visit for each step".into());
    }
    let colour = |visits: u32| {
        [(15, 35), (20, 65), (45, 70), (255, 0)]
            .map(|(dark, gain)| (dark + gain * visits).min(255) as u8)
    };
    Picture::from_fn(SIDE, SIDE, |x, y| colour(trails[y * SIDE + x]))
        .write(Path::new("particles.png"))?;
    println!("Wrote particles.png");
    Ok(())
}

/// The velocity in four eddies that fill the unit square.
fn eddies(x: f32, y: f32) -> Float4 {
    let ((sin_x, cos_x), (sin_y, cos_y)) = ((TAU * x).sin_cos(), (TAU * y).sin_cos());
    Float4::new(sin_x * cos_y, -cos_x * sin_y, 0.0, 0.0)
}

fn step_on_cpu(Float2 { x, y }: Float2) -> Float2 {
    let first = eddies(x, y);
    let middle = eddies(x + DT / 2.0 * first.x, y + DT / 2.0 * first.y);
    Float2::new(x + DT * middle.x, y + DT * middle.y)
}

/// The device blends samples of the field, so it may be off by a pixel.
fn check(positions: &[Float2], expected: impl IntoIterator<Item = Float2>) -> Result<()> {
    let is_near =
        |got: &Float2, want: &Float2| (got.x - want.x).hypot(got.y - want.y) < 1.0 / SIDE as f32;
    match positions
        .iter()
        .zip(expected)
        .find(|(got, want)| !is_near(got, want))
    {
        Some((got, want)) => Err(format!("a particle is at {got:?}, not {want:?}").into()),
        None => Ok(()),
    }
}
