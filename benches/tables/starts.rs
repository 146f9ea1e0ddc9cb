//! What the cache of builds gives a new process, and what it costs when it has nothing.

use std::ffi::OsStr;
use std::path::Path;

use support::bench::{Result, Table, medians};

use crate::{child_command, cost_of};

const ROUNDS: usize = 5;

/// `arguments` are those of the child that does the work. The driver's own cache is warm throughout.
pub fn compare(table: &Table, work: &str, arguments: &[&OsStr]) -> Result<()> {
    let drivers_cache = tempfile::tempdir()?;
    let warm_cache = tempfile::tempdir()?;
    let start_with = |cache: &Path| {
        let mut child = child_command(arguments)?;
        child.env("POCL_CACHE_DIR", drivers_cache.path());
        child.env("SYMBOLS_CACHE_DIR", cache);
        Ok(cost_of(child)?.elapsed)
    };
    start_with(warm_cache.path())?;
    let [hit, miss, without] = medians(
        ROUNDS,
        [
            &mut || start_with(warm_cache.path()),
            &mut || start_with(tempfile::tempdir()?.path()),
            &mut || start_with(Path::new("")),
        ],
    )?;
    let against = "only the driver's cache";
    let warm = format!("{work}: a warm start");
    table.times(&warm, against, [hit, without], Some(0.15));
    let missing = format!("{work}: a start that misses");
    table.times(&missing, against, [miss, without], Some(1.1));
    Ok(())
}
