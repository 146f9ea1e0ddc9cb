//! What `-symbols-check` costs. Given `nvcc` and an NVIDIA device, also what compute-sanitizer costs on the same text.

use std::time::Duration;

use support::bench::{NvccProgram, Result, Table, check, geometric_means, medians, time};
use symbols_runtime::{Grid, Kernel, Runtime};

const SOURCE: &str = concat!(
    include_str!("../kernels/benches/checks.cu"),
    include_str!("../kernels/benches/threads.cu"),
    include_str!("../kernels/benches/same_text.cu")
);
const ROUNDS: usize = 9;
const LAUNCHES: u32 = 10;
const TARGET: f64 = 2.0;

const KERNELS: [(&str, &str); 12] = [
    ("reduce", "A reduction in shared memory"),
    ("histogram", "A histogram by float atomics"),
    ("attract", "`float3` arithmetic through operators"),
    ("evaluate", "A class template, with division and `sqrtf`"),
    ("multiply", "A tiled matrix product"),
    ("guarded_tile", "A tile, guarded by hand"),
    ("returning_tile", "A tile, with an early return"),
    ("tree_sum", "A block sum by a tree"),
    ("shuffle_sum", "A block sum by shuffles"),
    ("convolve", "A convolution in a helper"),
    ("look_up", "Divergent look-ups in a symbol"),
    ("follow", "A read through a stored pointer"),
];

fn main() -> Result<()> {
    let rt = Runtime::new()?;
    let has_cuda = support::has_cuda(rt.device());
    let count: usize = if has_cuda { 1 << 24 } else { 1 << 18 };
    let table = Table::new(rt.device());
    let ours = with_and_without_checks(&rt, count)?;
    print_rows(&table, "no checks", &ours, Some(TARGET));
    if has_cuda {
        let names = KERNELS.map(|(name, _)| name).join(", ");
        let program = NvccProgram::new(&format!("#define KERNELS {names}\n{SOURCE}"))?;
        let sanitized = program.run(Some("compute-sanitizer"), count, 2)?;
        let plain = program.run(None, count, LAUNCHES)?;
        let pairs = sanitized.iter().zip(&plain);
        let times = Vec::from_iter(pairs.map(|(slow, fast)| [slow.0, fast.0]));
        print_rows(&table, "nvcc, without compute-sanitizer", &times, None);
    }
    Ok(())
}

fn with_and_without_checks(rt: &Runtime, count: usize) -> Result<Vec<[Duration; 2]>> {
    let build = |options| rt.program(SOURCE).options(options).build();
    let programs = [build("-x cuda -symbols-check")?, build("-x cuda")?];
    let input = rt.zeros::<f32>(count)?;
    let outputs = [rt.zeros::<f32>(count)?, rt.zeros::<f32>(count)?];
    let launch = |kernel: &Kernel, side: usize| {
        let arguments = (&input, &outputs[side], count as i32);
        // SAFETY: both buffers have an element for each thread, and there are at least 256 rows of 256.
        unsafe { kernel.launch(Grid::covering(count, 256), arguments) }
    };
    let mut times = Vec::new();
    for (name, _) in KERNELS {
        let kernels = [programs[0].kernel(name)?, programs[1].kernel(name)?];
        for side in 0..2 {
            launch(&programs[side].kernel("fill")?, side)?;
            launch(&kernels[side], side)?;
        }
        check(name, &rt.download(&outputs[0])?, &rt.download(&outputs[1])?)?;
        let run = |side: usize| {
            time(
                LAUNCHES,
                || launch(&kernels[side], side),
                || rt.synchronize(),
            )
        };
        times.push(medians(ROUNDS, [&mut || run(0), &mut || run(1)])?);
    }
    Ok(times)
}

fn print_rows(table: &Table, against: &str, times: &[[Duration; 2]], target: Option<f64>) {
    for ((_, work), &pair) in KERNELS.iter().zip(times) {
        table.times(work, against, pair, None);
    }
    table.times("Geometric mean", against, geometric_means(times), target);
}
