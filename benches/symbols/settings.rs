//! Kernels that are governed by integer settings, under `-symbols-freeze`.
//!
//! Each has two rows. In one, CUDA has the settings in `__constant__` memory and opencl3 passes them by value. In the
//! other, both have the values compiled in.

use std::time::Instant;

use opencl3::memory::ClMem;
use symbols_runtime::{Grid, Kernel, Passing, device_symbol};

use crate::data::{GROUP, fraction, sample_indices, series};
use crate::race::{Race, Rig, Round, Times, Work};
use support::bench::{Result, Table, check, median, medians, time};

pub const SOURCE: &str = include_str!("../../kernels/benches/settings.cl");

const HEAD: &str = "#define ITEM ((int)get_global_id(0))
#define WIDE ulong
#define KERNEL(name) kernel void name(global const float *restrict in, global float *restrict out, int seed MORE)
";

macro_rules! settings {
    ($($name:ident = $gpu:expr, $cpu:expr;)*) => {
        #[derive(Clone, Copy, symbols_runtime::DeviceType)]
        #[repr(C)]
        pub struct Settings { $($name: i32),* }

        impl Settings {
            pub const ON_GPU: Self = Self { $($name: $gpu),* };
            const ON_CPU: Self = Self { $($name: $cpu),* };

            /// A struct of this kind in C, and a macro for each value.
            pub fn declarations(self) -> String {
                let members = concat!($("int ", stringify!($name), "; "),*);
                let known = [$(format!("#define KNOWN_{} {}\n", stringify!($name), self.$name)),*].concat();
                format!("struct Settings {{ {members}}};\n{known}#define ALL_KNOWN {{ {} }}\n", [$(self.$name.to_string()),*].join(", "))
            }
        }
    };
}

settings! {
    items = 1 << 24, 1 << 18;
    side = 1 << 12, 1 << 9;
    edge = 1 << 8, 1 << 6;
    radius = 2, 2;
    centres = 16, 16;
    dimensions = 8, 8;
    exponent = 65_537, 65_537;
    modulus = 1_000_000_007, 1_000_000_007;
}

#[device_symbol(constant)]
static SETTINGS: Settings;

fn expected(kernel: &str, settings: Settings, input: &[f32], item: i32, seed: i32) -> f64 {
    let Settings {
        items,
        side,
        edge,
        radius,
        centres,
        dimensions,
        exponent,
        modulus,
    } = settings;
    let at = |index: i32| f64::from(input[index as usize]);
    let square =
        |reach: i32| (-reach..=reach).flat_map(move |j| (-reach..=reach).map(move |i| (i, j)));
    let value: f64 = match kernel {
        "filter" => {
            let inside = |coordinate: i32| coordinate.clamp(0, side - 1);
            square(radius)
                .map(|(i, j)| at(inside(item / side + j) * side + inside(item % side + i)))
                .sum()
        }
        "stencil" => {
            let moved = |stride: i32, by: i32| (item / stride + by).rem_euclid(edge) * stride;
            let layer = |k| {
                square(1)
                    .map(move |(i, j)| at(moved(1, i) + moved(edge, j) + moved(edge * edge, k)))
            };
            (-1..=1).flat_map(layer).sum()
        }
        "nearest" => {
            let step = |centre, axis| {
                at(item % (items / dimensions) * dimensions + axis) - at(centre * dimensions + axis)
            };
            let distance = |centre| (0..dimensions).map(|axis| step(centre, axis).powi(2)).sum();
            (0..centres).map(distance).fold(f64::MAX, f64::min)
        }
        "power" => {
            let (base, modulus) = (i64::from(item + seed), i64::from(modulus));
            let step = |result: i64, bit| {
                result * result % modulus * if exponent >> bit & 1 == 1 { base } else { 1 }
                    % modulus
            };
            return ((0..31).rev().fold(1, step) % 1000) as f64;
        }
        _ => at(item),
    };
    value + f64::from(seed)
}

/// The row's name is `frozen-` or `known-`, and then the kernel's.
pub fn compare(rig: &Rig, race: Race) -> Result<Times> {
    let (Rig { rt, hand, .. }, (rival, name)) = (
        rig,
        race.name.split_once('-').ok_or("the row names no kernel")?,
    );
    let settings = if rt.device().is_gpu() {
        Settings::ON_GPU
    } else {
        Settings::ON_CPU
    };
    let size = settings.items as usize;
    let inputs = series(fraction, 0, size);

    let source = format!("#define MORE\n#define SET(name) SETTINGS.name\n{HEAD}{SOURCE}");
    let kernel = rt
        .program(&source)
        .options("-symbols-freeze")
        .build()?
        .kernel(name)?;
    let (input, out) = (rt.upload(&inputs)?, rt.zeros::<f32>(size)?);
    let ours = |round: Round| {
        rt.memcpy_to_symbol(&SETTINGS, &settings)?;
        // SAFETY: each work-item reads within the input, and writes its own element.
        let launch = |_| unsafe {
            kernel.launch(
                Grid::new(size).local(GROUP),
                (&input, &out, round.seed as i32),
            )
        };
        Ok((round.time(launch, || rt.synchronize())?, rig.samples(&out)?))
    };

    let set = if rival == "known" {
        "KNOWN_##name"
    } else {
        "settings.name"
    };
    let head = format!(
        "{}#define MORE , struct Settings settings\n#define SET(name) {set}\n",
        settings.declarations()
    );
    let (kernel, input, out) = (
        hand.build(&format!("{head}{HEAD}{SOURCE}"), name)?,
        hand.upload(&inputs)?,
        hand.upload(&inputs)?,
    );
    let by_hand = |round: Round| {
        // SAFETY: these are the kernel's parameters.
        unsafe {
            kernel
                .set_arg(0, &input.get())
                .and(kernel.set_arg(1, &out.get()))?;
            kernel
                .set_arg(2, &round.seed)
                .and(kernel.set_arg(3, &settings))?;
        }
        // SAFETY: as for ours.
        let launch = |_| unsafe { hand.launch(&kernel, [size], [GROUP]) };
        Ok((
            round.time(launch, || hand.finish())?,
            hand.samples(&out, size)?,
        ))
    };

    let reference = &|round: Round| {
        sample_indices(size)
            .map(|item| expected(name, settings, &inputs, item as i32, round.seed as i32))
            .collect()
    };
    race.run(
        Work {
            size,
            repeats: rig.pick(20, 2),
            reference,
            tolerance: 1e-3,
        },
        ours,
        by_hand,
    )
}

/// What freezing costs: in each launch, and for each new value.
pub fn costs(Rig { rt, .. }: &Rig) -> Result<()> {
    let (table, out) = (Table::new(rt.device()), rt.zeros::<i32>(GROUP)?);
    // No driver has a build with this value in its cache.
    let fresh = || fastrand::i32(1..1 << 30);
    let source = |salt: i32| {
        format!(
            "kernel void k(global int *out) {{ out[get_global_id(0)] = {salt} % SETTINGS.modulus; }}"
        )
    };
    let kernel = |salt, passing| {
        rt.program(&source(salt))
            .passing("SETTINGS", passing)
            .build()?
            .kernel("k")
    };
    // SAFETY: each work-item writes its own element.
    let launch = |kernel: &Kernel| unsafe { kernel.launch(Grid::new(GROUP).local(GROUP), &out) };
    let (frozen, plain) = (
        kernel(i32::MAX, Passing::Frozen)?,
        kernel(i32::MAX, Passing::Value)?,
    );

    rt.memcpy_to_symbol(&SETTINGS.modulus, &1000)?;
    let launches = |kernel| time(1000, || launch(kernel), || rt.synchronize());
    table.times(
        "Launch of a frozen kernel",
        "Not frozen",
        medians(21, [&mut || launches(&frozen), &mut || launches(&plain)])?,
        Some(1.05),
    );

    let (mut variants, mut programs) = (Vec::new(), Vec::new());
    for modulus in std::iter::repeat_with(fresh).take(5) {
        rt.memcpy_to_symbol(&SETTINGS.modulus, &modulus)?;
        variants.push(time(1, || launch(&frozen), || rt.synchronize())?);
        check(
            "the variant",
            &rt.download(&out)?[..1],
            &[i32::MAX % modulus],
        )?;
        let start = Instant::now();
        launch(&kernel(fresh(), Passing::Value)?).and_then(|()| rt.synchronize())?;
        programs.push(start.elapsed());
    }
    table.times(
        "First launch with a new value",
        "Building the program and launching",
        [median(&mut variants), median(&mut programs)],
        None,
    );
    Ok(())
}
