//! Random kernels whose threads diverge and meet compute what CUDA's rules say. `CONTRIBUTING.md` has the settings.
//!
//! A batch of kernels is one source and one test. It has a process of its own, which a wrong translation can end.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use support::generate::setting;
use support::generate::threads::{self, ARGUMENT, BLOCKS, Kernel};
use support::harness::{Trial, trial};
use support::{Quirk, launch, runtime};
use symbols_runtime::Grid;

/// The seed of a kernel that never ends on Intel's runtime, unless its helpers are inlined.
const NEEDS_INLINING: u64 = 1013;

/// Each kernel's output, from the host's C++ compiler or from nvcc.
fn expected_outputs(kernels: &[Kernel], dir: &Path) -> Vec<Vec<u32>> {
    std::fs::write(dir.join("oracle.h"), threads::ORACLE).unwrap();
    std::fs::write(dir.join("batch.cu"), threads::whole_program(kernels)).unwrap();
    let compiler = std::env::var("CXX").unwrap_or("c++".into());
    let options: &[&str] = if compiler.ends_with("nvcc") {
        &["-arch=native"]
    } else {
        &["-x", "c++"]
    };
    let mut command = Command::new(compiler);
    command
        .current_dir(dir)
        .args(options)
        .args(["-std=c++17", "-w", "batch.cu", "-o", "batch"]);
    let built = command.output().unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    let ran = Command::new(dir.join("batch")).output().unwrap();
    assert!(
        ran.status.success(),
        "the oracle has ended with {}",
        ran.status
    );
    let numbers = |line: &str| {
        line.split_whitespace()
            .map(|it| it.parse().unwrap())
            .collect()
    };
    String::from_utf8(ran.stdout)
        .unwrap()
        .lines()
        .map(numbers)
        .collect()
}

fn check_batch(seeds: Range<u64>) {
    let kernels: Vec<_> = seeds.clone().map(threads::generate).collect();
    let prefix = format!("threads-{}-", seeds.start);
    let dir = tempfile::Builder::new()
        .prefix(&prefix)
        .tempdir()
        .unwrap()
        .keep();
    eprintln!("the source is kept in {}", dir.display());
    let expected = expected_outputs(&kernels, &dir);
    assert_eq!(expected.len(), kernels.len());

    let rt = runtime();
    let modes: &[&str] = if Quirk::HAS_WARPS.affects(&rt) {
        &["", "-symbols-lockstep -DIS_IN_LOCKSTEP"]
    } else {
        &["-DIS_IN_LOCKSTEP"]
    };
    let more = std::env::var("GENERATOR_OPTIONS").unwrap_or_default();
    let mut report = String::new();
    for mode in modes {
        let builder = rt.program(&threads::device_source(&kernels)).symbols(&[]);
        let program = builder
            .options("-x cuda")
            .options(mode)
            .options(&more)
            .build()
            .unwrap();
        for (kernel, expected) in kernels.iter().zip(&expected) {
            // If the process ends, this is the last that it has said.
            eprintln!("running seed {} {mode}", kernel.seed);
            let out = rt.zeros::<u32>(kernel.output_length()).unwrap();
            launch(
                &program,
                &kernel.name(),
                Grid::groups([BLOCKS, 1, 1], kernel.block),
                (&out, ARGUMENT),
            );
            let got = rt.download(&out).unwrap();
            if let Some(index) = got
                .iter()
                .zip(expected)
                .position(|(got, expected)| got != expected)
            {
                report += &format!(
                    "THREADS_SEED={} {mode}: element {index} differs\n",
                    kernel.seed
                );
            }
        }
    }
    assert!(
        report.is_empty(),
        "{report}The source is in {}",
        dir.display()
    );
    std::fs::remove_dir_all(dir).unwrap();
}

pub fn trials() -> Vec<Trial> {
    let first = setting("THREADS_SEED", 0);
    let end = first + setting("THREADS_PROGRAMS", 12);
    let batch = setting("THREADS_BATCH", 6);
    assert!(
        first < end && batch > 0,
        "THREADS_PROGRAMS or THREADS_BATCH is 0"
    );
    let one = |seeds: Range<u64>| {
        let name = format!(
            "{}::seeds_{:04}_to_{:04}",
            module_path!(),
            seeds.start,
            seeds.end - 1
        );
        trial(name, move || {
            if crate::in_process_without_cache() {
                check_batch(seeds);
            }
        })
    };
    let starts = (first..end).step_by(batch as usize);
    let mut batches: Vec<_> = starts.map(|start| start..end.min(start + batch)).collect();
    if std::env::var_os("THREADS_PROGRAMS").is_none() {
        batches.push(NEEDS_INLINING..NEEDS_INLINING + 1);
    }
    batches.into_iter().map(one).collect()
}
