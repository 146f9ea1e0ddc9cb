//! Tells a checked kernel how much memory it may use. `symbols_source::extents` describes the table.

use std::ops::Range;

use crate::Result;
use crate::queue::{Access, Bindings, Encoder, Memory};
use crate::store::Storage;

/// The stored addresses of all that a pointer may lead to. Of a struct of small symbols, that is only those whose address
/// has been taken.
pub fn live_addresses(storage: &mut Storage) -> Vec<Range<u64>> {
    let mut live = Vec::new();
    for allocation in storage.regions.allocations() {
        let Some(start) = allocation.address() else {
            continue;
        };
        let place = |bytes: &Range<usize>| start + bytes.start as u64..start + bytes.end as u64;
        let mut stores = storage.stores.all();
        match stores.find(|(_, store)| store.small.is_in(&allocation)) {
            Some((_, store)) => live.extend(store.small.exposed().iter().map(place)),
            None => live.push(place(&(0..allocation.size_bytes))),
        }
    }
    live
}

/// Sets the table at `index`, once all the other arguments are set. The last launch's table is used again if it is equal.
/// It is never changed, since that launch may still read it.
pub fn set_extents(
    index: usize,
    live: Vec<Range<u64>>,
    encoder: &mut Encoder,
    bindings: &mut Bindings,
) -> Result<()> {
    let table = symbols_source::extents::table(&bindings.extents, live, false);
    let memory = match bindings.last_table.take() {
        Some((last, memory)) if last == table => memory,
        _ => {
            let memory = Memory::allocate(encoder.context, table.len())?;
            encoder.internal().write_staged(&memory, 0, &table)?;
            memory
        }
    };
    bindings.touch(&memory, 0..table.len(), Access::Read);
    bindings.set_untouched(index, &memory, 0)?;
    bindings.last_table = Some((table, memory));
    Ok(())
}
