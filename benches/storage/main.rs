//! What large tables, unused symbols and per-item scratch memory cost. `SYMBOLS_DEVICE` picks the device.

mod crowd;
mod heap;
mod layout;
mod state;
mod table;

use support::bench::{Result, Table};
use symbols_runtime::Runtime;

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
