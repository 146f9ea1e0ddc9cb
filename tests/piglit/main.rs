//! Runs piglit's OpenCL execute tests twice: through the library, with a symbol forced into nearly every function,
//! and on the bare driver. The library must pass every test that the driver passes.

mod child;
mod data;
mod driver;
mod header;
mod library;

use std::path::{Path, PathBuf};

use symbols_runtime::Runtime;

use crate::header::{Test, TestFile};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str =
    "usage: cargo test --test piglit -- [--quick] CORPUS_ROOT [part of a file's name]";

/// Between them these have every kind of argument, grids with offsets, structs and chains of calls.
const QUICK_FILES: [&str; 10] = [
    "atomic_add-local.cl",
    "calls-struct.cl",
    "global-offset.cl",
    "image-read-2d.cl",
    "image-write-2d.cl",
    "local-memory.cl",
    "program-scope-arrays.cl",
    "sampler.cl",
    "scalar-load-uchar.program_test",
    "vector-load-int4.cl",
];

/// If fewer tests than these pass on both sides, then the corpus, the driver or this runner is broken.
const LEAST_PASSES: usize = 1000;
const LEAST_QUICK_PASSES: usize = 40;

/// One way of running a file's tests.
trait Runner: Sized {
    fn build(rt: Runtime, file: &TestFile) -> Result<Self>;
    fn run(&self, test: &Test) -> Result<()>;
}

#[derive(Default)]
struct Counts {
    both: usize,
    neither: usize,
    library_only: usize,
    driver_only: usize,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--library", path, first] => child::serve::<library::Library>(path, first),
        ["--driver", path, first] => child::serve::<driver::Driver>(path, first),
        ["--quick", root] | [root, "--quick"] => {
            compare(root, |name| QUICK_FILES.contains(&name), LEAST_QUICK_PASSES)
        }
        [root] if !root.starts_with('-') => compare(root, |_| true, LEAST_PASSES),
        [root, part] => compare(root, |name| name.contains(part), 1),
        _ => Err(USAGE.into()),
    }
}

fn compare(root: &str, is_wanted: impl Fn(&str) -> bool, least_passes: usize) -> Result<()> {
    println!("piglit on {}", Runtime::new()?.device());
    let (mut counts, mut files) = (Counts::default(), 0);
    for path in test_files(&execute_dir(root)?)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !is_wanted(&name) {
            continue;
        }
        files += 1;
        let tests = TestFile::read(&path)
            .map_err(|error| format!("{}: {error}", path.display()))?
            .tests;
        let [ours, theirs] =
            ["--library", "--driver"].map(|side| child::outcomes(side, &path, tests.len()));
        let mut driver_errors = Vec::new();
        for ((test, ours), theirs) in tests.iter().zip(ours?).zip(theirs?) {
            match (ours, &theirs) {
                (Ok(()), Ok(())) => counts.both += 1,
                (Ok(()), Err(_)) => counts.library_only += 1,
                (Err(_), Err(_)) => counts.neither += 1,
                (Err(error), Ok(())) => {
                    counts.driver_only += 1;
                    println!("FAILED {name}, {} ({}): {error}", test.name, test.kernel);
                }
            }
            driver_errors.extend(theirs.err());
        }
        if let Some(first) = driver_errors.first() {
            println!(
                "note: {name}: the bare driver fails {} of {}; {first:.160}",
                driver_errors.len(),
                tests.len()
            );
        }
    }

    let Counts {
        both,
        neither,
        library_only,
        driver_only,
    } = counts;
    println!(
        "{} tests in {files} files: {both} pass both ways, {neither} neither way, {library_only} only through the \
         library, {driver_only} only on the bare driver",
        both + neither + library_only + driver_only
    );
    if driver_only > 0 {
        return Err("the library fails tests that the bare driver passes".into());
    }
    if both < least_passes {
        return Err(format!("at least {least_passes} tests should pass both ways").into());
    }
    Ok(())
}

/// Debian keeps piglit in a directory that is named after the architecture.
fn execute_dir(root: &str) -> Result<PathBuf> {
    let entries = Path::new(root)
        .join("usr/lib")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let mut candidates = entries.map(|entry| entry.path().join("piglit/tests/cl/program/execute"));
    Ok(candidates
        .find(|dir| dir.is_dir())
        .ok_or(format!("piglit is not unpacked in {root}"))?)
}

fn test_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in dir.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(test_files(&path)?);
        } else if path
            .extension()
            .is_some_and(|extension| extension == "cl" || extension == "program_test")
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
