//! The same CUDA text through this library and, given `nvcc` and an NVIDIA device, through that.

use support::bench::{NvccProgram, Result, Table, geometric_means, median, time};
use symbols_runtime::{Grid, Runtime};

const SOURCE: &str = concat!(
    include_str!("../kernels/benches/idioms.cu"),
    include_str!("../kernels/benches/same_text.cu")
);
const ROUNDS: usize = 7;
const LAUNCHES: u32 = 20;

const KERNELS: [(&str, &str); 14] = [
    ("reduce", "A reduction in shared memory"),
    ("histogram", "A histogram by float atomics"),
    ("attract", "`float3` arithmetic through operators"),
    ("evaluate", "A class template, with division and `sqrtf`"),
    ("multiply", "A tiled matrix product"),
    (
        "restricted",
        "Reads through a `__restrict__` pointer that is not `const`",
    ),
    ("hinted", "Reads by `__ldg` between stores by `__stcs`"),
    ("windows", "Subscripts from `blockIdx` in nested loops"),
    ("bounded", "`__launch_bounds__` with a number of blocks"),
    ("permuted", "A hash by `__byte_perm` and funnel shifts"),
    ("waves", "`cos` and `sincos` of a `double`"),
    ("tiles", "Shuffles in a tile of cooperative groups"),
    ("divided", "Subscripts by `/` and `%` of an argument"),
    ("divided", "The same, under `-symbols-freeze`"),
];
/// The position of the row that has its argument compiled in. The mean is of those before it.
const FROZEN_ROW: usize = KERNELS.len() - 1;

fn main() -> Result<()> {
    let rt = Runtime::new()?;
    let has_cuda = support::has_cuda(rt.device());
    let names = KERNELS.map(|(name, _)| name).join(", ");
    let of_nvcc = has_cuda
        .then(|| NvccProgram::new(&format!("#define KERNELS {names}\n{SOURCE}")))
        .transpose()?;
    let count: usize = if has_cuda { 1 << 24 } else { 1 << 16 };
    let plain = rt.program(SOURCE).options("-x cuda").build()?;
    let frozen = rt
        .program(SOURCE)
        .options("-x cuda -symbols-freeze")
        .build()?;
    let grid = Grid::covering(count, 256);
    let (input, out) = (rt.zeros::<f32>(count)?, rt.zeros::<f32>(count)?);
    let mut samples = KERNELS.map(|_| [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        let theirs = of_nvcc.as_ref().map(|it| it.run(None, count, LAUNCHES));
        let mut theirs = theirs.transpose()?.into_iter().flatten();
        for (row, ((name, _), [own, cuda])) in KERNELS.iter().zip(&mut samples).enumerate() {
            let program = if row == FROZEN_ROW { &frozen } else { &plain };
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
            if let Some((time, expected)) = theirs.next() {
                cuda.push(time);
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
    table.times(
        "Geometric mean",
        "nvcc",
        geometric_means(&times[..FROZEN_ROW]),
        Some(1.05),
    );
    Ok(())
}
