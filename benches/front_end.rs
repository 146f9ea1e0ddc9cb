//! The front end's speed against `clang -E`, and how its time and memory grow. It needs no device.
//!
//! Each time is the least of several interleaved rounds. The run fails if a ratio is past its bound.

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use symbols_source::{Options, Source};

use support::bench::LINEAR_AT_TEN_TIMES;
use support::clang::{self, Clang};
use support::corpus::{FORCE_SYMBOL, HASHCAT, HASHCAT_OPTIONS};
use support::generate::growth::{call_chain, wide_struct};

const ROUNDS: usize = 15;
/// No further round of a measurement starts after this long.
const PATIENCE: Duration = Duration::from_secs(20);
const MOST_OF_CLANG: f64 = 0.8;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

struct Cost {
    ms: f64,
    peak_bytes: usize,
}

fn measure<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [Cost; N] {
    let mut costs = [(); N].map(|()| Cost {
        ms: f64::INFINITY,
        peak_bytes: 0,
    });
    let begun = Instant::now();
    for _ in (0..ROUNDS).take_while(|&round| round < 2 || begun.elapsed() < PATIENCE) {
        for (job, cost) in jobs.iter_mut().zip(&mut costs) {
            let (start, before_bytes) = (Instant::now(), HEAP.current_usage());
            HEAP.reset_peak_usage();
            job();
            cost.ms = cost.ms.min(start.elapsed().as_secs_f64() * 1e3);
            cost.peak_bytes = HEAP.peak_usage() - before_bytes;
        }
    }
    costs
}

/// Translates `text`, reading its headers each time. The driver's answers are kept after the first round.
fn translation(text: &str) -> impl FnMut() {
    let (options, name) = (
        Options::parse(HASHCAT_OPTIONS).unwrap(),
        if text.contains("__global__") {
            "main.cu"
        } else {
            "main.cl"
        },
    );
    let mut driver = Clang::new(&options.for_driver());
    move || {
        let result = support::front_end::translate_with(
            &Source::new(name, text),
            &[],
            &options,
            &mut driver,
        );
        assert!(
            !result
                .unwrap_or_else(|errors| panic!("{}", errors[0]))
                .kernels
                .is_empty()
        );
    }
}

fn report(what: &str, ours: f64, other: f64, unit: &str, bound: f64) -> bool {
    let ratio = ours / other;
    println!("{what:<60} {ours:8.1} {unit} / {other:6.1} {unit} = {ratio:5.2} (at most {bound})");
    ratio <= bound
}

fn against_clang() -> bool {
    let path = Path::new(HASHCAT).join("m00000_a3-pure.cl");
    let plain = format!("#include \"{}\"", path.display());
    let forced = format!("{FORCE_SYMBOL}{plain}");
    let mut command = clang::command(HASHCAT_OPTIONS);
    command.arg(&path).stdout(Stdio::null());
    let mut run_clang = || assert!(command.status().unwrap().success());
    let [plain, forced, clang] = measure([
        &mut translation(&plain),
        &mut translation(&forced),
        &mut run_clang,
    ]);
    report(
        "m00000_a3-pure.cl / clang -E",
        plain.ms,
        clang.ms,
        "ms",
        MOST_OF_CLANG,
    ) & report(
        "the same with a symbol throughout / clang -E",
        forced.ms,
        clang.ms,
        "ms",
        MOST_OF_CLANG,
    )
}

/// The corpus's largest file, many times over. Each copy's functions have names of their own.
fn copies_of_largest(count: usize) -> String {
    let largest = std::fs::read_to_string(Path::new(HASHCAT).join("inc_common.cl")).unwrap();
    let names = largest.lines().filter_map(|line| {
        line.strip_prefix("DECLSPEC ")?
            .split(" (")
            .next()?
            .rsplit(' ')
            .next()
    });
    let names: std::collections::BTreeSet<_> = names.collect();
    let copy = |index: usize| {
        let words = largest.split_inclusive(' ');
        let rename = |word: &str| {
            format!(
                "{}{word}",
                if names.contains(word.trim_end()) {
                    format!("c{index}_")
                } else {
                    String::new()
                }
            )
        };
        words.map(rename).collect::<String>()
    };
    format!(
        "{FORCE_SYMBOL}{}kernel void k() {{}}",
        (0..count).map(copy).collect::<String>()
    )
}

/// Each class has an operator, and is given to a template.
fn cuda_classes(count: usize) -> String {
    let class = |index| {
        format!(
            "struct S{index} {{ int v; __device__ S{index} operator+(const S{index} &o) const {{ return {{ v + o.v }}; }} }};
            __device__ int f{index}(int v) {{ return twice(S{index}{{ v }}).v; }}\n"
        )
    };
    let calls: String = (0..count)
        .map(|index| format!("*out += f{index}(*out);\n"))
        .collect();
    let classes: String = (0..count).map(class).collect();
    format!(
        "template <class T> __device__ T twice(T v) {{ return v + v; }}\n{classes}__global__ void k(int *out) {{ {calls} }}"
    )
}

/// Compares the source of this size with the one of a tenth of it.
fn growth(what: &str, size: usize, source: impl Fn(usize) -> String) -> bool {
    let (small, large) = (source(size / 10), source(size));
    // Jobs of the same length suffer alike from whatever else the machine is doing.
    let mut translate_small = translation(&small);
    let [small, large] = measure([
        &mut || (0..10).for_each(|_| translate_small()),
        &mut translation(&large),
    ]);
    let row = |unit| format!("{what}, {size} / {}: {unit}", size / 10);
    let [small_mb, large_mb] = [small.peak_bytes, large.peak_bytes].map(|bytes| bytes as f64 / 1e6);
    report(
        &row("time"),
        large.ms,
        small.ms / 10.0,
        "ms",
        LINEAR_AT_TEN_TIMES,
    ) & report(
        &row("peak heap"),
        large_mb,
        small_mb,
        "MB",
        LINEAR_AT_TEN_TIMES,
    )
}

fn main() -> ExitCode {
    let fetched = Command::new("scripts/fetch-corpus")
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(fetched.status.success(), "cannot fetch the corpus");
    std::env::set_current_dir(String::from_utf8(fetched.stdout).unwrap().trim_end()).unwrap();
    let is_good = against_clang()
        & growth("copies of inc_common.cl", 10, copies_of_largest)
        & growth("CUDA classes and their instantiations", 2000, cuda_classes)
        & growth("members of a struct", 40_000, wide_struct)
        & growth("a call chain, a variable at each level", 3000, |levels| {
            call_chain(levels, "__device__")
        })
        & growth("a call chain, a constant at each level", 3000, |levels| {
            call_chain(levels, "__constant__")
        });
    if is_good {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
