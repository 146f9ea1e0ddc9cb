//! Swaps, snapshots of 1 GB, and what it costs to check values that come from the device.

use std::fs::File;
use std::io::Write;

use support::bench::{Result, Table, check, medians, time};
use symbols_runtime::{Device, DeviceType, Runtime, Snapshot, device_symbol};

use crate::peak_bytes;

/// Each of two symbols has this many bytes. Few devices allow one allocation of twice that.
const HALF_BYTES: usize = 500_000_000;

#[device_symbol]
static FIRST: [u8];
#[device_symbol]
static SECOND: [u8];

pub fn compare(device: &Device, report: &Table) -> Result<()> {
    let (rt, small) = (Runtime::on_device(device)?, Runtime::on_device(device)?);
    for (rt, length) in [(&rt, HALF_BYTES), (&small, 4)] {
        for (symbol, byte) in [(&FIRST, 1), (&SECOND, 2)] {
            rt.resize_symbol(symbol, length)
                .and_then(|()| rt.memset_symbol(symbol, byte))?;
        }
    }
    let swaps = |rt: &Runtime| {
        time(
            1000,
            || rt.swap_symbols(&FIRST, &SECOND),
            || rt.synchronize(),
        )
    };
    let times = medians(21, [&mut || swaps(&rt), &mut || swaps(&small)])?;
    report.times(
        "Swap two symbols of 500 MB",
        "two of 4 bytes",
        times,
        Some(1.1),
    );
    snapshots(&rt, report)?;
    checks(&rt, report)
}

fn snapshots(rt: &Runtime, report: &Table) -> Result<()> {
    let dir = tempfile::tempdir()?;
    let (path, raw) = (
        dir.path().join("snapshot"),
        [dir.path().join("first"), dir.path().join("second")],
    );
    let save = || -> Result<()> { Ok(rt.snapshot()?.save(&path)?) };
    let restore = || -> Result<()> { Ok(rt.restore(&Snapshot::load(&path)?)?) };
    let write = || -> Result<()> {
        for (symbol, path) in [&FIRST, &SECOND].into_iter().zip(&raw) {
            let mut file = File::create(path)?;
            file.write_all(&rt.memcpy_from_symbol(symbol)?)?;
            file.sync_all()?;
        }
        Ok(())
    };
    let read = || -> Result<()> {
        let mut pairs = [&FIRST, &SECOND].into_iter().zip(&raw);
        pairs.try_for_each(|(symbol, path)| Ok(rt.memcpy_to_symbol(symbol, &std::fs::read(path)?)?))
    };
    let row =
        |work: &str, ours: &dyn Fn() -> Result<()>, plain: &dyn Fn() -> Result<()>| -> Result<()> {
            let once = |call| time(1, call, || Ok(rt.synchronize()?));
            let times = medians(5, [&mut || once(ours), &mut || once(plain)])?;
            report.times(
                work,
                "the transfers and the file's own I/O",
                times,
                Some(1.5),
            );
            report.bytes(
                "Host memory allocated for that",
                "1 GB",
                [peak_bytes(ours)?, 2 * HALF_BYTES],
                Some(1.01),
            );
            Ok(())
        };
    row("Take a snapshot of 1 GB, and save it", &save, &write)?;
    row("Load it, and restore it", &restore, &read)?;
    rt.memset_symbol(&SECOND, 0)?;
    restore()?;
    check(
        "the restored symbol",
        &[rt.memcpy_from_symbol(&SECOND.at(HALF_BYTES - 1)?)?],
        &[2],
    )
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Unchecked(u8, u8);

fn checks(rt: &Runtime, report: &Table) -> Result<()> {
    let bytes = rt.zeros::<u8>(20_000_000)?;
    let (structs, flags) = (bytes.cast::<Unchecked>()?, bytes.cast::<bool>()?);
    let [plain, unchecked, checked] = medians(
        51,
        [
            &mut || time(1, || rt.download(&bytes).map(drop), || Ok(())),
            &mut || time(1, || rt.download(&structs).map(drop), || Ok(())),
            &mut || time(1, || rt.download(&flags).map(drop), || Ok(())),
        ],
    )?;
    report.times(
        "Download 20 MB of structs that need no check",
        "bytes",
        [unchecked, plain],
        Some(1.05),
    );
    report.times("Download 20 MB of `bool`s", "bytes", [checked, plain], None);
    Ok(())
}
