//! One symbol of each kind. `version-1.safetensors` holds them as `fill` leaves them, so they must not change.

use support::*;
use symbols_runtime::*;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C, u32)]
#[allow(dead_code)]
pub enum Shade {
    Off,
    Tinted { colour: Float3, is_glossy: bool },
}

#[derive(DeviceState)]
pub struct World {
    pub time: f32,
    pub bodies: Buffer<i32>,
}

#[device_symbol]
pub static COUNT: i32 = 1;
#[device_symbol]
pub static SHADE: Shade;
#[device_symbol]
pub static LARGE: [u8; 70_000];
#[device_symbol]
pub static UNTOUCHED: [f32; 1 << 20];
#[device_symbol]
pub static POINTS: [Float2];
#[device_symbol]
pub static ROWS: Ragged<i16>;
#[device_symbol]
pub static WORLD: World;
#[device_symbol]
pub static TAIL: Buffer<i32>;
#[device_symbol]
pub static ABSENT: Option<Buffer<i32>>;
#[device_symbol]
pub static TEXTURES: [Image2d<Int4>; 2];
#[device_symbol]
pub static WRAP: Sampler;
#[device_symbol]
pub static SEEDS: PerItem<[i32; 2]>;
#[device_symbol]
pub static LINKS: [Ptr<i32>; 3];

pub const SOURCE: &str = r#"
    __device__ int steps = 5;
    __device__ int *to_steps;
    constant char *constant words[] = { "zero", "one" };
    kernel void fill() {
        int id = get_global_id(0);
        SEEDS[0] = 10 + id;
        SEEDS[1] = 20 + id;
        if (id) return;
        steps = 6;
        to_steps = &steps;
        LINKS[0] = &COUNT;
    }
    kernel void show(global int *out) {
        int id = get_global_id(0);
        out[id] = SEEDS[0] * SEEDS[1];
        if (id) return;
        out[2] = *LINKS[0] + *LINKS[1] + (LINKS[2] == 0);
        out[3] = ++*to_steps;
        out[3] += words[steps % 2][0];
        out[4] = read_imagei(TEXTURES[1], WRAP, (float2)(1.75f, 0.5f)).x;
        out[5] = ++TAIL[0] + WORLD.bodies[0] + (ABSENT == 0);
    }"#;

const TINTED: Shade = Shade::Tinted {
    colour: Float3::new(0.25, 0.5, 1.0),
    is_glossy: true,
};

pub fn setup() -> (Runtime, Program) {
    let rt = runtime();
    let program = rt.build(SOURCE).unwrap();
    (rt, program)
}

pub fn fill(rt: &Runtime, program: &Program) -> Result<()> {
    rt.memcpy_to_symbol(&COUNT, &700)?;
    rt.memcpy_to_symbol(&SHADE, &TINTED)?;
    rt.memcpy_to_symbol_at(&LARGE, 69_998, &[8, 9])?;
    rt.memcpy_to_symbol(&POINTS, &[Float2::new(1.0, 2.0), Float2::new(3.0, 4.0)])?;
    rt.memcpy_to_symbol(&ROWS, &[&[1, 2][..], &[], &[3]].into_iter().collect())?;
    let bodies = rt.upload(&[30, 40, 50])?;
    rt.bind(&TAIL, &bodies.slice(1..)?)?;
    rt.memcpy_to_symbol(&LINKS.at(1)?, &bodies.ptr()?.offset(2))?;
    rt.memcpy_to_symbol(&WORLD, &World { time: 0.5, bodies })?;
    let pixels = [61, 62].map(|value| Int4::new(value, 0, 0, 0));
    rt.memcpy_to_symbol(
        &TEXTURES,
        &[rt.zero_image([1, 1])?, rt.upload_image([2, 1], &pixels)?],
    )?;
    rt.bind(
        &WRAP,
        &rt.sampler(
            SamplerOptions::default()
                .normalized()
                .addressing(Addressing::Repeat),
        )?,
    )?;
    try_launch(program, "fill", 2, ())
}

/// Asserts that all is as `fill` leaves it. It changes some symbols.
pub fn check(rt: &Runtime, program: &Program) -> Result<()> {
    let out = rt.zeros::<i32>(6)?;
    try_launch(program, "show", 2, &out)?;
    assert_eq!(
        rt.download(&out)?,
        [200, 231, 751, 7 + i32::from(b'o'), 62, 72]
    );
    assert_eq!(rt.download(&rt.bound(&WORLD.bodies)?)?, [30, 41, 50]);
    assert_eq!(
        (
            rt.memcpy_from_symbol(&SHADE)?,
            rt.memcpy_from_symbol(&WORLD.time)?
        ),
        (TINTED, 0.5)
    );
    assert_eq!(rt.memcpy_from_symbol(&LARGE.slice(69_997..)?)?, [0, 8, 9]);
    assert_eq!(rt.memcpy_from_symbol(&UNTOUCHED.at(9)?)?, 0.0);
    assert_eq!(
        rt.memcpy_from_symbol(&POINTS)?,
        [Float2::new(1.0, 2.0), Float2::new(3.0, 4.0)]
    );
    assert!(
        rt.memcpy_from_symbol(&ROWS)?
            .rows()
            .eq([&[1, 2][..], &[], &[3]])
    );
    Ok(())
}

pub fn filled() -> Snapshot {
    let (rt, program) = setup();
    fill(&rt, &program).unwrap();
    rt.snapshot().unwrap()
}
