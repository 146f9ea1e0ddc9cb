//! A progressive path tracer, with materials in an enum and an array of textures.
//!
//! Usage: `path_tracer [height]`. Each run adds samples to `path_tracer.png`, and goes on from `path_tracer.safetensors`
//! if an earlier run left it. Every run also checks that resuming from a snapshot gives the same bits as not stopping.

mod common;
#[path = "common/picture.rs"]
mod picture;

use std::path::Path;
use std::process::ExitCode;

use bytemuck::{Pod, Zeroable};
use common::Result;
use glam::{Vec3A, Vec4};
use picture::Picture;
use symbols_runtime::{
    DeviceType, Image2d, Normalized, Runtime, Snapshot, UChar4, device_symbol, kernels,
};

const CHECKPOINT: &str = "path_tracer.safetensors";
/// How many samples a run adds before its checkpoint, and again after it.
const SAMPLES: usize = 4;

#[derive(Clone, Copy, DeviceType)]
#[repr(C, u32)]
enum Material {
    Matte { texture: u32, scale: f32 },
    Metal { tint: Vec3A, fuzz: f32 },
    Glass { index: f32 },
    Lamp(Vec3A),
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Ball {
    centre: Vec3A,
    radius: f32,
    material: Material,
}

/// A struct that other code needs as `Pod` can be a device type too.
#[derive(Clone, Copy, Pod, Zeroable, DeviceType)]
#[repr(C)]
struct Camera {
    position: [f32; 3],
    zoom: f32,
    size: [u32; 2],
    bounces: i32,
}

#[device_symbol(constant)]
static CAMERA: Camera;
#[device_symbol(constant)]
static BALLS: [Ball];
#[device_symbol(constant)]
static TEXTURES: [Image2d<Normalized<UChar4>>; 2];
/// The sum of each pixel's samples, and their number.
#[device_symbol]
static LIGHT: [Vec4];
#[device_symbol]
static SEEDS: [u32];

kernels! {
    struct Tracer = "../kernels/examples/path_tracer.cl";
}

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let height = common::size_argument("height", 24, 4000)?;
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let tracer = Tracer::new(&rt)?;
    match Path::new(CHECKPOINT).exists() {
        true => rt.restore(&Snapshot::load(CHECKPOINT)?)?,
        false => set_scene(&rt, [2 * height, height])?,
    }
    let [width, height] = rt
        .memcpy_from_symbol(&CAMERA.size)?
        .map(|side| side as usize);
    let render = |rt: &Runtime| -> Result<Vec<Vec4>> {
        for _ in 0..SAMPLES {
            // SAFETY: `LIGHT` and `SEEDS` have an element for each work-item, and materials name only textures that exist.
            unsafe { tracer.add_sample_on(rt, [width, height])? };
        }
        Ok(rt.memcpy_from_symbol(&LIGHT)?)
    };

    render(&rt)?;
    rt.snapshot()?.save(CHECKPOINT)?;
    let resumed = rt.instance()?;
    resumed.restore(&Snapshot::load(CHECKPOINT)?)?;
    let light = render(&rt)?;
    let bits = |light: &[Vec4]| {
        light
            .iter()
            .map(|sum| sum.to_array().map(f32::to_bits))
            .collect::<Vec<_>>()
    };
    if bits(&render(&resumed)?) != bits(&light) {
        return Err("the picture that was resumed is not the same".into());
    }
    println!("Resuming from the snapshot gave the same bits.");

    rt.snapshot()?.save(CHECKPOINT)?;
    let shown = |sum: Vec4| {
        (sum / sum.w)
            .to_array()
            .map(|mean| (255.0 * mean.sqrt()) as u8)
    };
    Picture::from_fn(width, height, |x, y| shown(light[y * width + x]))
        .write(Path::new("path_tracer.png"))?;
    println!(
        "Wrote path_tracer.png, of {width} x {height} pixels with {} samples each.",
        light[0].w
    );
    Ok(())
}

fn set_scene(rt: &Runtime, [width, height]: [usize; 2]) -> Result<()> {
    let size = [width as u32, height as u32];
    rt.memcpy_to_symbol(
        &CAMERA,
        &Camera {
            position: [0.0, 1.2, 7.0],
            zoom: 1.7,
            size,
            bounces: 8,
        },
    )?;
    let ball = |centre: [f32; 3], radius, material| Ball {
        centre: centre.into(),
        radius,
        material,
    };
    let balls = [
        ball(
            [0.0, -100.0, 0.0],
            100.0,
            Material::Matte {
                texture: 0,
                scale: 0.5,
            },
        ),
        ball(
            [-2.2, 0.98, 0.0],
            1.0,
            Material::Matte {
                texture: 1,
                scale: 2.0,
            },
        ),
        ball([0.0, 1.0, 0.5], 1.0, Material::Glass { index: 1.5 }),
        ball(
            [2.2, 0.98, 0.0],
            1.0,
            Material::Metal {
                tint: Vec3A::new(0.9, 0.7, 0.4),
                fuzz: 0.05,
            },
        ),
        ball(
            [-1.0, 0.28, 1.8],
            0.3,
            Material::Lamp(Vec3A::new(5.0, 3.5, 1.5)),
        ),
    ];
    rt.memcpy_to_symbol(&BALLS, &balls)?;
    let [white, grey, red] = [[220, 220, 220], [50, 55, 65], [200, 40, 30]]
        .map(|[red, green, blue]| Normalized(UChar4::new(red, green, blue, 255)));
    rt.bind(
        &TEXTURES.at(0)?,
        &rt.upload_image([2, 2], &[white, grey, grey, white])?,
    )?;
    rt.bind(
        &TEXTURES.at(1)?,
        &rt.upload_image([3, 1], &[red, red, white])?,
    )?;
    rt.resize_symbol(&LIGHT, width * height)?;
    let mut random = fastrand::Rng::with_seed(1);
    Ok(rt.memcpy_to_symbol(
        &SEEDS,
        &(0..width * height)
            .map(|_| random.u32(..))
            .collect::<Vec<_>>(),
    )?)
}
