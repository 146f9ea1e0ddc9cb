//! What the library adds to a build: real files through it, with the driver's macros cached, against the bare
//! driver. The driver's own cache is off, and the two take turns so that both meet the same load.
//!
//! Each file is built as it is, and with a symbol forced into nearly every function. The bare driver has a constant
//! zero in the symbol's place, which it folds away, so there it has less to compile.
//!
//! Usage: `cargo bench --bench building [-- CORPUS_ROOT]`

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use symbols_runtime::{Runtime, device_symbol};

use support::bare::Bare;
use support::corpus::{FORCE_SYMBOL, PLAIN_ZERO};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[device_symbol]
static ZERO: i32;

const MOST_RATIO: f64 = 1.10;
const ROUNDS: usize = 7;
/// For a file that takes long.
const LEAST_ROUNDS: usize = 3;

/// Each file is under `usr/share`, and is built with its directory on the include path.
const FILES: [&str; 3] = [
    "darktable/kernels/sharpen.cl",
    "darktable/kernels/demosaic_markesteijn.cl",
    "darktable/kernels/basic.cl",
];

fn corpus_root() -> Result<PathBuf> {
    if let Some(root) = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with("--"))
    {
        return Ok(root.into());
    }
    let fetched = Command::new("scripts/fetch-corpus")
        .stderr(Stdio::inherit())
        .output()?;
    if !fetched.status.success() {
        return Err("scripts/fetch-corpus failed".into());
    }
    Ok(String::from_utf8(fetched.stdout)?.trim().into())
}

/// Leaves out the time that the result takes to drop.
fn seconds<T>(build: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    let _program = build()?;
    Ok(start.elapsed().as_secs_f64())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The library's time and the bare driver's, for each round.
fn measure(rt: &Runtime, path: &Path, has_symbol: bool) -> Result<Vec<[f64; 2]>> {
    let context = Bare::on(rt.device())?.context;
    let text =
        std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let dir = path.parent().ok_or("the file has no directory")?.display();
    let options = format!("-I {dir}");
    let mut rounds = Vec::new();
    let start = Instant::now();
    for round in
        (0..=ROUNDS).take_while(|&round| round <= LEAST_ROUNDS || start.elapsed().as_secs() < 20)
    {
        // No two sources are alike, in case the driver has a cache that is not turned off.
        let unique = format!("constant int build_{}_{round} = 0;\n", std::process::id());
        let source = [
            unique.as_str(),
            if has_symbol { FORCE_SYMBOL } else { "" },
            &text,
        ]
        .concat();
        let ours = || seconds(|| Ok(rt.program(&source).options(&options).build()?));
        let source = [PLAIN_ZERO, &source].concat();
        let theirs = || {
            seconds(|| {
                Ok(opencl3::program::Program::create_and_build_from_source(
                    &context, &source, &options,
                )?)
            })
        };
        rounds.push(if round % 2 == 0 {
            [ours()?, theirs()?]
        } else {
            let theirs = theirs()?;
            [ours()?, theirs]
        });
    }
    // The first round loads the compiler and asks the driver for its macros.
    Ok(rounds.split_off(1))
}

fn main() -> Result<()> {
    for (name, value) in [
        ("POCL_KERNEL_CACHE", "0"),
        ("CUDA_CACHE_DISABLE", "1"),
        ("MESA_SHADER_CACHE_DISABLE", "1"),
    ] {
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var(name, value) };
    }
    let (root, rt) = (corpus_root()?, Runtime::new()?);
    println!(
        "Cold builds on {}; medians of {LEAST_ROUNDS} to {ROUNDS} rounds\n",
        rt.device()
    );
    println!("| File | Library | Bare driver | Ratio |\n|---|--:|--:|--:|");
    let mut slow = Vec::new();
    for (has_symbol, file) in [false, true]
        .into_iter()
        .flat_map(|has_symbol| FILES.map(|file| (has_symbol, file)))
    {
        let rounds = measure(&rt, &root.join("usr/share").join(file), has_symbol)?;
        let file = format!(
            "{file}{}",
            if has_symbol {
                ", with a symbol throughout"
            } else {
                ""
            }
        );
        let [ours, theirs] =
            [0, 1].map(|side| 1e3 * median(rounds.iter().map(|round| round[side])));
        let ratio = median(rounds.iter().map(|[ours, theirs]| ours / theirs));
        println!("| {file} | {ours:.0} ms | {theirs:.0} ms | {ratio:.2} |");
        if ratio > MOST_RATIO {
            slow.push(file);
        }
    }
    if slow.is_empty() {
        Ok(())
    } else {
        Err(format!("the ratio is over {MOST_RATIO:.2} for {}", slow.join(", ")).into())
    }
}
