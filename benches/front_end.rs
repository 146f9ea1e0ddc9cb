//! The front end's speed against `clang -E`, and how its time and memory grow. It needs no device.
//!
//! Each time is the least of several interleaved rounds. The run fails if a ratio is past its bound.

use std::alloc::{GlobalAlloc, Layout, System};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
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

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);
static PEAK_BYTES: AtomicUsize = AtomicUsize::new(0);

/// The benchmark has one thread, so plain loads and stores will do, and cost next to nothing.
fn count(freed_bytes: usize, taken_bytes: usize) {
    let live_bytes = LIVE_BYTES.load(Relaxed) - freed_bytes + taken_bytes;
    LIVE_BYTES.store(live_bytes, Relaxed);
    PEAK_BYTES.store(PEAK_BYTES.load(Relaxed).max(live_bytes), Relaxed);
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size_bytes: usize) -> *mut u8 {
        count(layout.size(), size_bytes);
        // SAFETY: the caller's contract is the same.
        unsafe { System.realloc(pointer, layout, size_bytes) }
    }
}

struct Cost {
    ms: f64,
    peak_bytes: usize,
}

fn measure<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [Cost; N] {
    let mut costs = [(); N].map(|()| Cost { ms: f64::INFINITY, peak_bytes: 0 });
    let begun = Instant::now();
    for _ in (0..ROUNDS).take_while(|&round| round < 2 || begun.elapsed() < PATIENCE) {
        for (job, cost) in jobs.iter_mut().zip(&mut costs) {
            let (start, before_bytes) = (Instant::now(), LIVE_BYTES.load(Relaxed));
            PEAK_BYTES.store(before_bytes, Relaxed);
            job();
            cost.ms = cost.ms.min(start.elapsed().as_secs_f64() * 1e3);
            cost.peak_bytes = PEAK_BYTES.load(Relaxed) - before_bytes;
        }
    }
    costs
}

/// Translates `text`, reading its headers each time. The driver's answers are kept after the first round.
fn translation(text: &str) -> impl FnMut() {
    let options = Options::parse(HASHCAT_OPTIONS).unwrap();
    let mut driver = Clang::new(&options.for_driver());
    move || {
        let result = support::front_end::translate_with(&Source::new("main.cl", text), &[], &options, &mut driver);
        assert!(!result.unwrap_or_else(|errors| panic!("{}", errors[0])).kernels.is_empty());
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
    let [plain, forced, clang] = measure([&mut translation(&plain), &mut translation(&forced), &mut run_clang]);
    report("m00000_a3-pure.cl / clang -E", plain.ms, clang.ms, "ms", MOST_OF_CLANG)
        & report("the same with a symbol throughout / clang -E", forced.ms, clang.ms, "ms", MOST_OF_CLANG)
}

/// The corpus's largest file, many times over. Each copy's functions have names of their own.
fn copies_of_largest(count: usize) -> String {
    let largest = std::fs::read_to_string(Path::new(HASHCAT).join("inc_common.cl")).unwrap();
    let names =
        largest.lines().filter_map(|line| line.strip_prefix("DECLSPEC ")?.split(" (").next()?.rsplit(' ').next());
    let names: std::collections::BTreeSet<_> = names.collect();
    let copy = |index: usize| {
        let words = largest.split_inclusive(' ');
        let rename = |word: &str| {
            format!("{}{word}", if names.contains(word.trim_end()) { format!("c{index}_") } else { String::new() })
        };
        words.map(rename).collect::<String>()
    };
    format!("{FORCE_SYMBOL}{}kernel void k() {{}}", (0..count).map(copy).collect::<String>())
}

/// Compares the source of this size with the one of a tenth of it.
fn growth(what: &str, size: usize, source: impl Fn(usize) -> String) -> bool {
    let (small, large) = (source(size / 10), source(size));
    // Jobs of the same length suffer alike from whatever else the machine is doing.
    let mut translate_small = translation(&small);
    let [small, large] = measure([&mut || (0..10).for_each(|_| translate_small()), &mut translation(&large)]);
    let row = |unit| format!("{what}, {size} / {}: {unit}", size / 10);
    let [small_mb, large_mb] = [small.peak_bytes, large.peak_bytes].map(|bytes| bytes as f64 / 1e6);
    report(&row("time"), large.ms, small.ms / 10.0, "ms", LINEAR_AT_TEN_TIMES)
        & report(&row("peak heap"), large_mb, small_mb, "MB", LINEAR_AT_TEN_TIMES)
}

fn main() -> ExitCode {
    let fetched = Command::new("scripts/fetch-corpus").stderr(Stdio::inherit()).output().unwrap();
    assert!(fetched.status.success(), "cannot fetch the corpus");
    std::env::set_current_dir(String::from_utf8(fetched.stdout).unwrap().trim_end()).unwrap();
    let is_good = against_clang()
        & growth("copies of inc_common.cl", 10, copies_of_largest)
        & growth("members of a struct", 40_000, wide_struct)
        & growth("a call chain, a variable at each level", 3000, |levels| call_chain(levels, "__device__"))
        & growth("a call chain, a constant at each level", 3000, |levels| call_chain(levels, "__constant__"));
    if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
