//! What large tables, unused symbols and per-item scratch memory cost. `SYMBOLS_DEVICE` picks the device.

mod crowd;
mod layout;
mod state;
mod table;

use support::bench::{Result, Table};
use symbols_runtime::Runtime;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// The most memory that Rust code takes at one time during `work`. A driver's own is not seen.
fn peak_bytes(work: impl FnOnce() -> Result<()>) -> Result<usize> {
    let before_bytes = HEAP.current_usage();
    HEAP.reset_peak_usage();
    work().map(|()| HEAP.peak_usage() - before_bytes)
}

fn main() -> Result<()> {
    let rt = Runtime::new()?;
    if crowd::is_worker() {
        return crowd::serve(&rt);
    }
    let report = Table::new(rt.device());
    table::compare(&rt, &report)?;
    state::compare(rt.device(), &report)?;
    crowd::compare(&report)?;
    layout::compare(rt.device(), &report)
}
