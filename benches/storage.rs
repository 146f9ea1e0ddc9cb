//! What large tables, unused symbols and per-item scratch memory cost. `SYMBOLS_DEVICE` picks the device.

mod common;
#[path = "storage/crowd.rs"]
mod crowd;
#[path = "storage/heap.rs"]
mod heap;
#[path = "storage/layout.rs"]
mod layout;
#[path = "storage/table.rs"]
mod table;

use common::{Result, Table};
use symbols_runtime::Runtime;

fn main() -> Result<()> {
    let rt = Runtime::new()?;
    if crowd::is_worker() {
        return crowd::serve(&rt);
    }
    let report = Table::new(rt.device());
    table::compare(&rt, &report)?;
    crowd::compare(&report)?;
    layout::compare(rt.device(), &report)
}
