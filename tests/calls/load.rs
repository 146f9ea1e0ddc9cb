//! Many threads on several streams, and long runs. `scripts/soak` runs the long ones.

use std::sync::Mutex;

use support::*;
use symbols_runtime::{Buffer, Kernel, Pending, Result, Stream, device_symbol};

const LENGTH: usize = 20_000;

#[device_symbol]
static SMALL: u32;
#[device_symbol]
static ADDEND: u32;
#[device_symbol(constant)]
static SALT: u32;
#[device_symbol]
static BULK: [u32; LENGTH];

/// What the device should hold: `SMALL`, and the first of `BULK`.
#[derive(Default)]
struct Model {
    small: u32,
    large: u32,
}

impl Model {
    /// Makes random calls and follows them. Returns a read that is under way, and what it should start with.
    fn step(
        &mut self,
        random: &mut fastrand::Rng,
        stream: &Stream,
        kernels: &[Kernel; 3],
        out: &Buffer<u32>,
    ) -> Result<(Pending<u32>, u32)> {
        let (choice, value) = (random.usize(..9), random.u32(..));
        let mix = |old: u32, factor, salt| old.wrapping_mul(factor).wrapping_add(salt);
        match choice {
            0..6 => {
                stream.memcpy_to_symbol(&SALT, &value)?;
                // SAFETY: one work-item writes one element.
                unsafe { kernels[choice / 2].launch_on(stream, 1, out) }?;
                let (changed, factor, salt) = match choice / 2 {
                    0 => (&mut self.small, 31, value),
                    1 => (&mut self.large, 37, value),
                    _ => (&mut self.large, 41, self.small),
                };
                *changed = mix(*changed, factor, salt);
                return Ok((stream.download_async(out)?, *changed));
            }
            6 => {
                stream.memcpy_to_symbol(&SMALL, &value)?;
                self.small = value;
            }
            7 => {
                drop(stream.memcpy_to_symbol_async(&BULK, vec![value; LENGTH])?);
                self.large = value;
            }
            _ => {
                stream.memcpy_symbol_to_symbol(&SMALL, &BULK.at(0)?)?;
                self.small = self.large;
            }
        }
        Ok(if random.bool() {
            (stream.memcpy_from_symbol_async(&SMALL)?, self.small)
        } else {
            (stream.memcpy_from_symbol_async(&BULK)?, self.large)
        })
    }
}

#[test]
fn eight_threads_on_four_streams_match_a_model() {
    let rt = runtime();
    let (program, model) = (build(&rt, "load.cl"), Mutex::new(Model::default()));
    let kernels = ["mix_small", "mix_large", "mix_both"].map(|name| program.kernel(name).unwrap());
    let streams = [
        (*rt).clone(),
        rt.stream().unwrap(),
        rt.stream().unwrap(),
        rt.stream().unwrap(),
    ];
    let thread = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let out = rt.zeros(1).unwrap();
        for round in 0..25 {
            let step = |_| {
                let stream = &streams[random.usize(..streams.len())];
                // Only `atomically` keeps two threads from wanting the model at once.
                stream
                    .atomically(|| {
                        model
                            .try_lock()
                            .unwrap()
                            .step(&mut random, stream, &kernels, &out)
                    })
                    .unwrap()
            };
            for (read, expected) in (0..8).map(step).collect::<Vec<_>>() {
                assert_eq!(
                    read.wait().unwrap()[0],
                    expected,
                    "seed {seed}, round {round}"
                );
            }
            // Outside a step, this races with the others' writes. It must not leave an old value in the host's copy.
            rt.memcpy_from_symbol(&SMALL).unwrap();
        }
    };
    std::thread::scope(|scope| {
        for seed in 0..8 {
            scope.spawn(move || thread(seed));
        }
    });
    let Model { small, large } = model.into_inner().unwrap();
    assert_eq!(
        [&SMALL, &BULK.at(0).unwrap()].map(|symbol| rt.memcpy_from_symbol(symbol).unwrap()),
        [small, large]
    );
}

#[cfg(target_os = "linux")]
mod soak {
    use nix::sys::resource::{UsageWho, getrusage};

    use super::*;

    /// Checks that the process's peak memory grows by less than `most_kib` after the first fifth of the steps.
    /// So each test has a process of its own.
    fn assert_flat(what: &str, steps: u32, most_kib: u64, mut step: impl FnMut(u32)) {
        let peak_kib = || getrusage(UsageWho::RUSAGE_SELF).unwrap().max_rss() as u64;
        (0..steps / 5).for_each(&mut step);
        let early_kib = peak_kib();
        (steps / 5..steps).for_each(step);
        let report = format!(
            "{steps} {what}: peak memory {early_kib} KiB after a fifth, {} at the end",
            peak_kib()
        );
        assert!(peak_kib() - early_kib < most_kib, "{report}");
        println!("\nmeasured: {report}");
    }

    /// Nothing here waits for the device, so the host runs as far ahead as it is allowed to.
    fn launches(stream_count: usize) {
        if !in_child_process(&[]) {
            return;
        }
        const LAUNCHES: u32 = 1_000_000;
        let rt = runtime();
        let add = build(&rt, "load.cl").kernel("add").unwrap();
        let streams: Vec<_> = (1..stream_count)
            .map(|_| rt.stream().unwrap())
            .chain([(*rt).clone()])
            .collect();
        assert_flat("launches", LAUNCHES, 32 << 10, |index| {
            let stream = &streams[index as usize % stream_count];
            stream
                .memcpy_to_symbol(&SALT, &1)
                .and_then(|()| stream.memcpy_to_symbol(&ADDEND, &index))
                .unwrap();
            // SAFETY: one work-item changes one symbol.
            unsafe { add.launch_on(stream, 1, ()) }.unwrap();
        });
        assert_eq!(
            rt.memcpy_from_symbol(&SMALL).unwrap(),
            (1..=LAUNCHES).fold(0, u32::wrapping_add)
        );
    }

    #[test]
    #[ignore = "run scripts/soak"]
    fn launches_on_one_stream() {
        launches(1);
    }

    #[test]
    #[ignore = "run scripts/soak"]
    fn launches_on_two_streams() {
        launches(2);
    }

    #[test]
    #[ignore = "run scripts/soak"]
    fn builds() {
        if !in_child_process(&[]) {
            return;
        }
        let rt = runtime();
        // Were a program's own variable kept, this would grow by 100 kB a build.
        let source = "__device__ int own[25000]; kernel void k(global int *out) { *out = ++own[1] + SMALL; }";
        assert_flat("builds", 1000, 32 << 10, |index| {
            rt.memcpy_to_symbol(&SMALL, &index).unwrap();
            assert_eq!(ints(&rt, source, 1), [index as i32 + 1]);
        });
    }
}
