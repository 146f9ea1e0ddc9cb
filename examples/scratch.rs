//! Counts the different peaks of Collatz sequences, in working memory that the host never allocates, sizes or copies.

mod common;

use std::collections::BTreeSet;
use std::process::ExitCode;

use common::Result;
use symbols_runtime::{Grid, PerGroup, PerItem, Runtime, device_symbol, kernels};

const GROUPS: usize = 4;
const GROUP_ITEMS: usize = 64;
const WORDS: usize = 1 << 15;

/// The highest number in this work-item's sequence. It carries over from one kernel to the next.
#[device_symbol(scratch)]
static PEAK: PerItem<u32>;
/// A bit for each peak that this work-group has met: 128 KiB, more than a GPU's usual local memory.
#[device_symbol(scratch)]
static SEEN: PerGroup<[u32; WORDS]>;

kernels! {
    struct Peaks = "../kernels/examples/scratch.cl";
}

fn main() -> ExitCode {
    common::main(run)
}

fn run() -> Result<()> {
    let rt = Runtime::new()?;
    println!("Device: {}", rt.device());
    let kernels = Peaks::new(&rt)?;
    let peaks: Vec<_> = (1..=GROUPS * GROUP_ITEMS).map(peak).collect();
    if peaks.iter().any(|&peak| peak >= 32 * WORDS) {
        return Err("SEEN is too small for these peaks".into());
    }

    let (grid, counts) = (
        Grid::new(peaks.len()).local(GROUP_ITEMS),
        rt.zeros::<u32>(GROUPS)?,
    );
    // SAFETY: there is a count for each work-group, and SEEN has a bit for every peak.
    unsafe {
        kernels.find_peaks(grid)?;
        kernels.count_peaks(grid, &counts)?;
    }
    let counts = rt.download(&counts)?;
    println!("Different peaks in each run of {GROUP_ITEMS} starting numbers: {counts:?}");

    let expected: Vec<_> = peaks
        .chunks(GROUP_ITEMS)
        .map(|group| BTreeSet::from_iter(group).len() as u32)
        .collect();
    if counts != expected {
        return Err(format!("the CPU counts {expected:?}").into());
    }
    println!("The counts match the CPU's.");
    Ok(())
}

fn peak(n: usize) -> usize {
    if n == 1 {
        1
    } else {
        n.max(peak(if n % 2 == 1 { 3 * n + 1 } else { n / 2 }))
    }
}
