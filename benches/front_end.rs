//! The front end's speed against `clang -E`, and how its time and memory grow. It needs no device.
//!
//! Each time is the least of several interleaved rounds. The run fails if a ratio is past its bound.

use std::alloc::{GlobalAlloc, Layout, System};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use symbols_source::{Options, Source};

use support::clang::{self, Clang};
use support::corpus::{FORCE_SYMBOL, HASHCAT, HASHCAT_OPTIONS};

const ROUNDS: usize = 15;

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
    for _ in 0..ROUNDS {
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
    println!("{what:<44} {ours:8.1} {unit} / {other:6.1} {unit} = {ratio:5.2} (at most {bound})");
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
    report("m00000_a3-pure.cl / clang -E", plain.ms, clang.ms, "ms", 1.0)
        & report("the same with a symbol throughout / clang -E", forced.ms, clang.ms, "ms", 1.0)
}

/// The corpus's largest file, once and ten times over. Each copy's functions have names of their own.
fn growth() -> bool {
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
    let copies = |count| format!("{FORCE_SYMBOL}{}kernel void k() {{}}", (0..count).map(copy).collect::<String>());
    let (one, ten) = (copies(1), copies(10));
    // Jobs of the same length suffer alike from whatever else the machine is doing.
    let mut translate_one = translation(&one);
    let [one, ten] = measure([&mut || (0..10).for_each(|_| translate_one()), &mut translation(&ten)]);
    // A vector's capacity is anything up to twice its length, and the larger input does not fit in the caches.
    report("inc_common.cl, 10 copies / 1: time", ten.ms, one.ms / 10.0, "ms", 15.0)
        & report(
            "inc_common.cl, 10 copies / 1: peak heap",
            ten.peak_bytes as f64 / 1e6,
            one.peak_bytes as f64 / 1e6,
            "MB",
            15.0,
        )
}

fn main() -> ExitCode {
    let fetched = Command::new("scripts/fetch-corpus").stderr(Stdio::inherit()).output().unwrap();
    assert!(fetched.status.success(), "cannot fetch the corpus");
    std::env::set_current_dir(String::from_utf8(fetched.stdout).unwrap().trim_end()).unwrap();
    if against_clang() & growth() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
