//! What the layer costs a program in C, against the bare driver, and its 64-tap filter against CUDA's.
//!
//! `overhead.c` runs in several processes, half of them under the layer, and they take turns. `SYMBOLS_DEVICE` picks the
//! device.

#[path = "../tests/layer/compiler.rs"]
#[allow(dead_code)]
mod compiler;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use compiler::{compile, library, own_file};
use support::bench::{Result, Table, medians, time};
use symbols_runtime::{Grid, Runtime};

const FILTER_ITEMS: usize = 1 << 26;

const FILTER: &str = concat!(
    "__constant__ float TAPS[64];\n",
    include_str!("../../kernels/benches/filter.cl")
);

/// How many processes each side has. The same program can be a few percent faster in one process than in the next, for
/// as long as it lives, which is more than the layer may cost.
const PROCESSES: usize = 8;

/// A process that does some work for each line that it is sent, and answers with a number.
struct Worker(Child, BufReader<ChildStdout>);

impl Worker {
    fn start(command: &mut Command) -> Result<Self> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("no output")?);
        Ok(Self(child, output))
    }

    fn ask(&mut self, work: &str) -> Result<u64> {
        writeln!(self.0.stdin.as_mut().ok_or("no input")?, "{work}")?;
        let mut line = String::new();
        self.1.read_line(&mut line)?;
        Ok(line
            .trim()
            .parse()
            .map_err(|_| format!("`{work}` has failed"))?)
    }

    fn time(&mut self, work: &str) -> Result<Duration> {
        self.ask(work).map(Duration::from_nanos)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        let _ = self.0.wait();
    }
}

/// For each side's workers and their work, the mean of the workers' median times.
fn compare(sides: [(&mut [Worker], &str); 2], rounds: usize) -> Result<[Duration; 2]> {
    let [(layers, under_layer), (bares, on_bare)] = sides;
    let mut totals = [Duration::ZERO; 2];
    for (layer, bare) in layers.iter_mut().zip(bares) {
        let times = medians(
            rounds,
            [&mut || layer.time(under_layer), &mut || bare.time(on_bare)],
        )?;
        totals = [totals[0] + times[0], totals[1] + times[1]];
    }
    Ok(totals.map(|total| total / layers.len() as u32))
}

fn filter_against_cuda(
    table: &Table,
    rt: &Runtime,
    layer: &mut Worker,
    folder: &std::path::Path,
) -> Result<()> {
    let executable = folder.join("filter");
    let mut nvcc = Command::new("nvcc");
    nvcc.args(["-O3", "-arch=native", "-o"])
        .arg(&executable)
        .arg(own_file("benches/filter.cu"));
    if !rt.device().platform().contains("NVIDIA") || !nvcc.status().is_ok_and(|it| it.success()) {
        println!("\nThe filter is left out, since it needs NVIDIA's driver and nvcc.");
        return Ok(());
    }
    let mut cuda = Worker::start(&mut Command::new(executable))?;
    let program = rt.build(FILTER)?;
    let kernel = program.kernel("uniform_taps")?;
    let taps = [1.0 / 512.0; 64];
    rt.memcpy_to_symbol(&program.symbol::<[f32; 64]>("TAPS")?, &taps)?;
    let input = rt.upload(&vec![0.5_f32; FILTER_ITEMS])?;
    let out = rt.zeros::<f32>(FILTER_ITEMS)?;
    // SAFETY: each work-item touches its own element of both buffers.
    let launch = || unsafe { kernel.launch(Grid::new(FILTER_ITEMS).local(256), (&input, &out)) };
    let work = format!("filter {FILTER_ITEMS}");
    let [from_c, from_rust, by_cuda] = medians(
        21,
        [
            &mut || layer.time(&work),
            &mut || time(10, launch, || rt.synchronize()),
            &mut || cuda.time(&work),
        ],
    )?;
    let pass = |x: f32, _| taps.iter().fold(x, |sum, tap: &f32| tap.mul_add(x, sum));
    support::bench::check(
        "the filter",
        &rt.download(&out.slice(..1)?)?,
        &[(0..8).fold(0.5, pass)],
    )?;
    table.times(
        "64 taps in a `__constant__` table, from C",
        "CUDA",
        [from_c, by_cuda],
        Some(1.05),
    );
    table.times(
        "The same from Rust",
        "CUDA",
        [from_rust, by_cuda],
        Some(1.05),
    );
    Ok(())
}

fn main() -> Result<()> {
    let rt = Runtime::new()?;
    let folder = tempfile::tempdir()?;
    let executable = folder.path().join("overhead");
    compile(
        "benches/overhead.c",
        &executable,
        &["-lOpenCL".to_owned(), "-lm".to_owned()],
    );
    let command = || {
        let mut command = support::command(&executable);
        command
            .args([rt.device().platform(), FILTER])
            .env_remove("OPENCL_LAYERS");
        command
            .env("SYMBOLS_CACHE_DIR", "")
            .env("POCL_CACHE_DIR", folder.path());
        command
    };
    let (mut bares, mut layers) = (Vec::new(), Vec::new());
    for _ in 0..PROCESSES {
        bares.push(Worker::start(&mut command())?);
        layers.push(Worker::start(command().env("LD_PRELOAD", library()))?);
    }
    for (bare, layer) in bares.iter_mut().zip(&mut layers) {
        assert_eq!(
            [bare.ask("has-layer 0")?, layer.ask("has-layer 0")?],
            [0, 1]
        );
    }

    let table = Table::new(rt.device());
    let mut row = |work, [under_layer, on_bare]: [&str; 2], processes: usize, rounds, target| {
        let sides = [
            (&mut layers[..processes], under_layer),
            (&mut bares[..processes], on_bare),
        ];
        compare(sides, rounds)
            .map(|times| table.times(work, "The bare driver", times, Some(target)))
    };
    row(
        "An untouched program's launch",
        ["buffer 0"; 2],
        PROCESSES,
        31,
        1.02,
    )?;
    row("Its cold build", ["build 0"; 2], 1, 11, 1.1)?;
    row(
        "A write to a symbol and a launch",
        ["symbol 1", "buffer 1"],
        PROCESSES,
        31,
        1.05,
    )?;
    row(
        "The same with a write that blocks",
        ["symbol 2", "buffer 2"],
        PROCESSES,
        11,
        1.05,
    )?;
    let (some, others) = bares.split_at_mut(PROCESSES / 2);
    let times = compare([(some, "buffer 0"), (others, "buffer 0")], 31)?;
    table.times(
        "The noise: a launch on the bare driver",
        "Itself",
        times,
        None,
    );
    filter_against_cuda(&table, &rt, &mut layers[0], folder.path())
}
