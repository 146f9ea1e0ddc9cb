//! What the lock-step pass costs: on the device, and in the length and the time of a translation.

use std::time::{Duration, Instant};

use support::bench::{LINEAR_AT_TEN_TIMES, Result, Table, check, medians, time};
use support::front_end::input;
use symbols_runtime::{Grid, Program, Runtime};
use symbols_source::{Device, Options};

const SOURCE: &str = include_str!("../kernels/benches/threads.cu");
const ITEMS: usize = 4_000_000 - 6;
const BLOCK: usize = 256;
const ROUNDS: usize = 21;
const LAUNCHES: u32 = 3;

/// The times of two kernels that must give the same.
fn race(rt: &Runtime, program: &Program, names: [&str; 2]) -> Result<[Duration; 2]> {
    let values: Vec<_> = (0..ITEMS).map(|index| (index % 7) as f32).collect();
    let input = rt.upload(&values)?;
    let outputs = [rt.zeros::<f32>(ITEMS)?, rt.zeros::<f32>(ITEMS)?];
    let run = |side: usize| {
        let kernel = program.kernel(names[side])?;
        let arguments = (&input, &outputs[side], ITEMS as i32);
        // SAFETY: each kernel tests its index against the length, and is written for blocks of this size.
        let launch = || unsafe { kernel.launch(Grid::covering(ITEMS, BLOCK), arguments) };
        time(LAUNCHES, launch, || rt.synchronize())
    };
    let times = medians(ROUNDS, [&mut || run(0), &mut || run(1)])?;
    check(
        names[0],
        &rt.download(&outputs[0])?,
        &rt.download(&outputs[1])?,
    )?;
    Ok(times)
}

fn kernel_with(body: &str) -> String {
    format!("__global__ void k(int *out) {{ int t = threadIdx.x, v = t;\n{body} out[t] = v; }}")
}

fn long_kernel(branches: usize) -> String {
    let branch = |index| {
        format!("if (t % 7 == {index}) {{ v += __shfl_xor_sync(~0u, v, 1); }} __syncthreads();\n")
    };
    kernel_with(&(0..branches).map(branch).collect::<String>())
}

fn deep_kernel(levels: usize) -> String {
    let open = |level| {
        format!(
            "for (int i{level} = t; i{level} < 9; i{level}++) {{ if (v & {level}) {{ __syncthreads(); v++;\n"
        )
    };
    kernel_with(&((0..levels).map(open).collect::<String>() + &"} }".repeat(levels)))
}

/// Compares the translation of the kernel of this size with that of a tenth of it.
fn growth(table: &Table, work: &str, size: usize, kernel: fn(usize) -> String) -> Result<()> {
    let translate = |size| input(&kernel(size)).options("-x cuda").text();
    let timed = |size| {
        let start = Instant::now();
        translate(size);
        Ok(start.elapsed())
    };
    let against = format!("{} of them", size / 10);
    let times = medians(5, [&mut || timed(size), &mut || timed(size / 10)])?;
    table.times(
        &format!("{size} {work}: time"),
        &against,
        times,
        Some(LINEAR_AT_TEN_TIMES),
    );
    let lengths = [size, size / 10].map(|size| translate(size).len());
    table.bytes(
        &format!("{size} {work}: text"),
        &against,
        lengths,
        Some(LINEAR_AT_TEN_TIMES),
    );
    Ok(())
}

/// The text of the kernels whose barriers are uniform, with the pass and without.
fn uniform_texts() -> [String; 2] {
    let source = include_str!("../kernels/benches/same_text.cu");
    let device = Device {
        has_ptx: true,
        ..Device::default()
    };
    [Options::LOCKSTEP, ""].map(|option| {
        input(source)
            .options("-x cuda")
            .options(option)
            .device(device.clone())
            .text()
    })
}

fn main() -> Result<()> {
    let rt = Runtime::new()?;
    let program = rt.program(SOURCE).options("-x cuda").build()?;
    let table = Table::new(rt.device());
    let tiles = race(&rt, &program, ["returning_tile", "guarded_tile"])?;
    table.times(
        "A tile with an early return",
        "One guarded by hand",
        tiles,
        Some(1.1),
    );
    let sums = race(&rt, &program, ["shuffle_sum", "tree_sum"])?;
    table.times(
        "A block's sum by shuffles",
        "A tree in shared memory",
        sums,
        Some(1.3),
    );
    let sums = race(&rt, &program, ["leaving_sum", "tree_sum"])?;
    table.times(
        "A tree whose threads leave its loop early",
        "One where all stay",
        sums,
        None,
    );

    let texts = uniform_texts();
    check(
        "the text of uniform kernels",
        texts[0].as_bytes(),
        texts[1].as_bytes(),
    )?;
    table.bytes(
        "Kernels whose barriers are uniform",
        "The same text without the pass",
        texts.map(|text| text.len()),
        Some(1.0),
    );
    growth(&table, "branches with a shuffle", 5000, long_kernel)?;
    growth(&table, "loops in each other", 200, deep_kernel)
}
