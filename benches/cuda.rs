//! The same CUDA text through this library and, given `nvcc` and an NVIDIA device, through that.

use std::process::Command;
use std::time::Duration;

use support::bench::{Result, Table, median, time};
use symbols_runtime::{Grid, Runtime};

const SOURCE: &str = include_str!("../kernels/benches/same_text.cu");
const ROUNDS: usize = 7;
const LAUNCHES: u32 = 20;

/// In the order of the file's `main`.
const KERNELS: [(&str, &str); 5] = [
    ("reduce", "A reduction in shared memory"),
    ("histogram", "A histogram by float atomics"),
    ("attract", "`float3` arithmetic through operators"),
    ("evaluate", "A class template, with division and `sqrtf`"),
    ("multiply", "A tiled matrix product"),
];

fn main() -> Result<()> {
    let (rt, dir) = (Runtime::new()?, tempfile::tempdir()?);
    let (has_cuda, executable) = (support::has_cuda(rt.device()), dir.path().join("cuda"));
    if has_cuda {
        std::fs::write(dir.path().join("cuda.cu"), SOURCE)?;
        let status = Command::new("nvcc")
            .current_dir(&dir)
            .args(["-O3", "-arch=native", "-o", "cuda", "cuda.cu"])
            .status()?;
        status.success().then_some(()).ok_or("nvcc failed")?;
    }
    let count: usize = if has_cuda { 1 << 24 } else { 1 << 16 };
    let (program, grid) = (
        rt.program(SOURCE).options("-x cuda").build()?,
        Grid::covering(count, 256),
    );
    let (input, out) = (rt.zeros::<f32>(count)?, rt.zeros::<f32>(count)?);
    let mut samples = KERNELS.map(|_| [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        let theirs = has_cuda.then(|| {
            Command::new(&executable)
                .args([count.to_string(), LAUNCHES.to_string()])
                .output()
        });
        let printed = String::from_utf8(
            theirs
                .transpose()?
                .map(|output| output.stdout)
                .unwrap_or_default(),
        )?;
        let mut numbers = printed.split_whitespace().map(str::parse::<f64>);
        for ((name, _), [own, cuda]) in KERNELS.iter().zip(&mut samples) {
            let (fill, kernel, args) = (
                program.kernel("fill")?,
                program.kernel(name)?,
                (&input, &out, count as i32),
            );
            // SAFETY: both buffers have an element for each thread, and there are at least 256 rows of 256.
            let launch = |kernel: &symbols_runtime::Kernel| unsafe { kernel.launch(grid, args) };
            launch(&fill).and_then(|()| launch(&kernel))?;
            let sum: f64 = rt
                .download(&out.slice(..256)?)?
                .into_iter()
                .map(f64::from)
                .sum();
            own.push(time(LAUNCHES, || launch(&kernel), || rt.synchronize())?);
            if has_cuda {
                let mut next =
                    || -> Result<f64> { Ok(numbers.next().ok_or("the CUDA program failed")??) };
                cuda.push(Duration::from_nanos(next()? as u64));
                let expected = next()?;
                ((sum / expected - 1.0).abs() < 1e-4)
                    .then_some(())
                    .ok_or(format!("{name} gives {sum}, and not {expected}"))?;
            }
        }
    }
    if !has_cuda {
        println!("Device: {}, which CUDA cannot be compared on", rt.device());
        KERNELS
            .iter()
            .zip(&mut samples)
            .for_each(|((_, work), [own, _])| println!("{work}: {:.2?}", median(own)));
        return Ok(());
    }
    let (table, times) = (
        Table::new(rt.device()),
        samples.map(|both| both.map(|mut it| median(&mut it))),
    );
    KERNELS
        .iter()
        .zip(times)
        .for_each(|((_, work), times)| table.times(work, "nvcc", times, Some(1.2)));
    let mean = |side: usize| {
        times
            .iter()
            .map(|it| it[side].as_secs_f64().powf(1.0 / times.len() as f64))
            .product()
    };
    table.times(
        "Geometric mean",
        "nvcc",
        [0, 1].map(|side| Duration::from_secs_f64(mean(side))),
        Some(1.05),
    );
    Ok(())
}
